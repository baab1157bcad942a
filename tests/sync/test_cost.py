"""What an exchange does, counted: git processes, full merges and files read."""

import sqlite3
from contextlib import closing

import pytest

from board import Refused
from board.actions.claims.claim import claim
from board.document.parse import Document
from board.git.run import Git
from board.store import files
from board.sync import exchange
from tests.support import Project
from tests.sync.network import bodies

TYPED = "\n**Cy — 2026-03-02 10:00**\nDecision: by hand\n"


@pytest.fixture
def git_commands(monkeypatch):
    started, real = [], Git.run

    def run(git, *arguments, **options):
        started.append(arguments[0])
        return real(git, *arguments, **options)

    monkeypatch.setattr(Git, "run", run)
    return started


@pytest.fixture
def full_merges(monkeypatch):
    made, real = [], exchange.take_in
    monkeypatch.setattr(
        exchange, "take_in", lambda *arguments, **options: made.append(1) or real(*arguments, **options)
    )
    return made


@pytest.fixture
def pair(network):
    here, there = network.clone("here"), network.clone("there")
    here.board("Ana").post("status", "first"), there.board().sync()
    return here, there


@pytest.mark.parametrize(("news", "fetch_every"), [("none", 0), ("sealed", 0), ("handwritten", 0), ("sealed", 3600)])
def test_a_claim_starts_at_most_eight_git_processes_and_fetches_once(pair, git_commands, news, fetch_every):
    here, there = pair
    here.settings(f'remote = "origin"\nfetch_every = {fetch_every}')
    if news == "sealed":
        there.board("Ben").post("status", "news")
    if news == "handwritten":
        there.handwrite(TYPED), there.board().sync()
    git_commands.clear()
    here.board("Ana").claim("a.py")
    assert len(git_commands) <= 8 and (git_commands.count("fetch"), git_commands.count("push")) == (1, 1)


def test_a_claim_that_builds_on_an_earlier_fetch_still_has_one_winner(pair):
    here, there = pair
    context = here.context("Ana")
    context.syncer.fetch_if_due()
    there.board("Ben").claim("a.py")
    with pytest.raises(Refused, match="Ben holds"):
        claim(context, "a.py")


def test_sealed_posts_need_no_full_merge_and_no_archive_is_read(network, pair, full_merges, monkeypatch):
    here, there = pair
    monkeypatch.setattr(exchange, "_TICK_SECONDS", 0)
    here.board("Ana").archive(), here.handwrite(TYPED)
    here.write(here.file, here.text.replace("\n", "\r\n"))
    here.board("Ana").post("status", "recorded"), there.board().sync(), there.board().sync()
    assert full_merges
    full_merges.clear()
    read, real = [], files.read
    monkeypatch.setattr(files, "read", lambda path: read.append(path) or real(path))

    asked = here.board("Ana").post("question", "Why?", to="Ben")
    there.board("Ben").post("status", "at the same depth"), there.board("Ben").reply(asked.id, "Because.")
    here.board("Ana").post("status", "two came in"), here.board("Ana").claim("a.py")
    assert [post.body for post in here.board("Ana").inbox().posts if post.author == "Ben"] == ["Because."]
    assert not full_merges and not [path for path in read if "/archive/" in path.replace("\\", "/")]
    network.converge(here, there)


def test_a_typed_answer_is_merged_without_parsing_an_archive_and_a_redaction_is_not(network, pair, monkeypatch):
    here, there = pair
    old = here.board("Ana").post("status", "regretted")
    here.board("Ana").archive(), here.board("Ana").post("question", "Why?"), there.board().sync()
    parsed, real = [], Document.__init__
    monkeypatch.setattr(Document, "__init__", lambda self, data: parsed.append(data) or real(self, data))
    there.write(there.file, there.text.replace("Q: Why?\n", "Q: Why?\n\n**Cy — 2026-03-02 10:00**\nA: Because.\n"))
    there.board().sync(), here.board().sync()
    assert not here.board().status().questions and parsed and not any(b"regretted" in data for data in parsed)
    here.board("Ana").redact(old.id, "Oops.")
    network.converge(here, there)
    assert "regretted" not in bodies(there, archived=True)


def test_a_title_changed_here_gives_way_although_the_remote_has_not_moved(network, pair):
    here, _ = pair
    here.write(here.file, here.text.replace("# Agent", "# Our"))
    here.board("Ana").post("status", "second")
    assert "second" in network.shared() and "# Our" not in network.shared()


def test_a_changed_archive_is_pushed_although_its_blob_was_remembered(network, pair, monkeypatch):
    here, there = pair
    monkeypatch.setattr(exchange, "_TICK_SECONDS", 0)
    here.board("Ana").archive(), here.board().sync()
    (archive,) = here.root.glob(".agent/archive/*")
    here.write(archive, archive.read_text("utf-8") + TYPED)
    here.board().sync()
    assert "by hand" in bodies(there, archived=True)


def test_damaged_records_of_archives_and_of_packing_are_passed_over(network, pair):
    here, _ = pair
    for name in ("archive_blobs", "unpacked"):
        with closing(sqlite3.connect(f"{here.file}.sqlite")) as db, db:
            db.execute("INSERT OR REPLACE INTO meta VALUES (?, '[1, 2')", (name.replace("_", " "),))
    here.board("Ana").post("status", "second")
    assert "second" in network.shared()


def test_a_repository_with_long_ids_syncs(tmp_path, full_merges):
    remote, clone = Project(tmp_path / "remote.git"), Project(tmp_path / "clone")
    remote.git("init", "-q", "--bare", "--object-format=sha256"), clone.git("init", "-q", "--object-format=sha256")
    clone.git("remote", "add", "origin", str(remote.root)), clone.settings('remote = "origin"')
    clone.board("Ana").post("status", "old"), clone.board("Ana").archive(), full_merges.clear()
    clone.board("Ana").post("status", "new")
    assert not full_merges and "new" in remote.git("show", "agent-board:board.md")
