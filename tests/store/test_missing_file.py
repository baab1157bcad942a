"""A board whose file has gone is no clean slate: it is restored or archived."""

import errno
import os
import shutil
import stat
import threading
import time

import pytest

from board import InvalidInput, Refused, Unavailable
from tests.agents.simulated import Agent
from tests.lint.helpers import bodies, handwritten
from tests.support import IS_WINDOWS, Project
from tests.sync.network import Network


def remove(project):
    project.file.unlink()


def clean(project):
    project.git("clean", "-fdxq")


def stash_all(project):
    project.git("commit", "-q", "--allow-empty", "-m", "first")
    project.git("stash", "-aq")


def remove_with_the_spare(project):
    shutil.rmtree(project.root / ".git" / "board-spare")
    remove(project)


WAYS = pytest.mark.parametrize("take_away", [remove, clean, stash_all, remove_with_the_spare])


def everything(board):
    return [post.body for post in board.read(archived=True).posts]


def spares_holding(project, text):
    return [path for path in project.root.glob(".git/board-spare/*") if text.encode() in path.read_bytes()]


@WAYS
def test_claims_hold_and_the_next_write_restores_the_board(project, ana, ben, visitor, take_away):
    ana.claim("a.py")
    first, _ = ana.post("question", "First?", to="Cy"), ana.post("status", "Next.")
    project.write(project.file, project.text.replace("First?\n\n---", f"First?\n{handwritten('Cy', 'A: Yes.')}\n---"))
    ana.post("question", "Second?", to="Cy")
    before = project.text
    take_away(project)
    assert [claim.holder for claim in ben.check("a.py")] == ["Ana"]
    assert first.id not in [post.id for post in visitor.status().questions]
    assert not project.file.exists()
    with pytest.raises(Refused):
        ben.claim("a.py")
    assert project.text == before
    assert sum("board init --fresh" in notice for notice in project.notices) == 1
    assert visitor.lint().ok and project.git("status", "--porcelain") == ""


def test_outside_git_the_sidecar_is_enough(tmp_path):
    project = Project(tmp_path / "plain")
    question = project.board("Ana").post("question", "Which port?")
    project.file.chmod(0o600)
    project.file.with_name("board.md.sqlite").chmod(0o600)
    remove(project)
    project.board("Ben").reply(question.id, "8080")
    assert bodies(project.board()) == ["Which port?", "8080"]
    assert os.name == "nt" or stat.S_IMODE(project.file.stat().st_mode) == 0o600


def test_a_checkout_of_a_branch_without_the_board_and_back(project, ana, ben):
    project.commit()
    project.git("branch", "old")
    ana.init(track=True)
    ana.claim("a.py")
    project.commit()
    project.git("checkout", "-q", "old")
    with pytest.raises(Refused):
        ben.claim("a.py")
    ben.claim("b.py")
    project.git("checkout", "-q", "main")
    assert [claim.holder for claim in ana.status().claims] == ["Ana", "Ben"]


def test_a_reset_and_a_clean_together_lose_no_claim(project, ana, ben):
    ana.init(track=True)
    project.commit()
    ana.claim("a.py")
    project.git("reset", "-q", "--hard")
    clean(project)
    with pytest.raises(Refused):
        ben.claim("a.py")


def test_another_board_put_in_a_cleaned_folder_gets_none_of_the_posts(project, ana):
    ana.claim("a.py")
    clean(project)
    project.write(project.file, "## Status Updates\n" + handwritten("Cy", "From elsewhere."))
    assert bodies(ana) == ["From elsewhere."]
    ana.post("status", "Next.")
    assert [post.paths for post in ana.read(kind="claim", archived=True).posts] == [("a.py",)]
    assert len(list(project.root.glob(".agent/archive/*"))) == 1 and ana.lint().ok


def test_a_later_board_that_comes_without_its_archive_loses_no_post(project, ana, tmp_path):
    ana.post("status", "Shared.")
    elsewhere = project.copy_of_file(tmp_path / "elsewhere")
    elsewhere.board().archive()
    ana.post("decision", "Only here.")
    project.write("saved.md", elsewhere.text).replace(project.file)
    ana.post("status", "Next.")
    assert everything(ana) == ["Shared.", "Only here.", "Next."]


@WAYS
def test_a_decision_in_force_brings_the_board_back(project, ana, take_away):
    decision = ana.post("decision", "Use TOML.")
    take_away(project)
    ana.post("status", "Next.")
    assert [post.id for post in ana.read(in_force=True).posts] == [decision.id]


def test_a_refused_post_archives_a_deleted_board_only_once(project, ana):
    ana.post("status", "Old.")
    remove(project)
    for _ in range(2):
        with pytest.raises(InvalidInput):
            ana.tasks.add("Tidy up", after="zzzzzzzz")
    ana.post("status", "New.")
    assert everything(ana) == ["Old.", "New."] and len(list(project.root.glob(".agent/archive/*"))) == 1


@pytest.mark.parametrize("settings", ['remote = "origin"', ""])
def test_a_post_that_was_not_sent_outlasts_a_clean(tmp_path, settings):
    network = Network(tmp_path)
    clone = network.clone("one", settings=settings)
    clone.commit()
    clone.board("Ana").post("status", "Sent.")
    clone.board().sync()
    clone.git("remote", "set-url", "origin", str(tmp_path / "nowhere"))
    clone.board("Ana").post("status", "Not sent.")
    clean(clone)
    clone.git("remote", "set-url", "origin", str(network.remote.root))
    clone.board("Ana").post("status", "Next.")
    clone.board().sync()
    other = network.clone("two").board()
    assert everything(other) == ["Sent.", "Not sent.", "Next."] and other.lint().ok


def stash(project):
    project.git("stash", "-uq")


def check_out_the_old_commit(project):
    project.git("branch", "old")
    project.commit()
    project.git("checkout", "-q", "old")


def reset_and_clean(project):
    project.git("reset", "-q", "--hard")
    clean(project)


@pytest.mark.parametrize("set_back", [stash, stash_all, check_out_the_old_commit, reset_and_clean])
@pytest.mark.parametrize("archives", [1, 2])
def test_finished_work_does_not_come_back_with_an_old_commit(project, ana, ben, set_back, archives):
    ana.init(track=True)
    task = ana.tasks.add("Tidy up")
    project.handwrite(handwritten("Cy", "Q: Which port?"))
    question = ana.status().questions[0]
    project.commit()
    ben.tasks.done(task.id), ben.resolve(question.id)
    for number in range(archives):
        ana.archive()
        ana.post("status", f"After archive {number}.")
    set_back(project)
    with pytest.raises(Refused, match="no tasks"):
        ben.tasks.next()
    assert ben.status().questions == [] and bodies(ben) == [f"After archive {archives - 1}."]
    ben.post("status", "Next.")
    report = ben.lint(against="HEAD")
    assert report.ok and "no-format-comment" not in [finding.rule for finding in report.findings]


def test_a_handwritten_claim_that_was_only_read_outlasts_a_clean(project, ana, ben):
    ana.init()
    saved = project.write("saved.md", project.text + handwritten("Cy", "CLAIM: `a.py`"))
    saved.replace(project.file)
    ana.status()
    clean(project)
    assert [claim.holder for claim in ben.check("a.py")] == ["Cy"]


@pytest.mark.parametrize("take_away", [remove, clean])
def test_the_edit_hook_and_the_git_guard_honour_its_claims(project, take_away):
    project.board("Ana").claim("a.py")
    take_away(project)
    assert "Ana" in Agent("claude", project.root, "s1").refusal("a.py")
    project.write("a.py", "")
    project.git("add", "a.py")
    assert [claim.holder for claim in project.board("Ben").check(staged=True)] == ["Ana"]


def test_a_hook_that_is_not_set_up_here_starts_no_board_after_a_finished_one(project):
    project.board("Ana").post("status", "Done.")
    remove(project)
    assert Agent("claude", project.root, "s1").refusal("a.py") is None
    assert not project.file.exists()


def test_lint_says_so_and_fix_restores_it(project, ana, visitor):
    ana.post("blocker", "No account.")
    remove(project)
    with pytest.raises(Unavailable, match="has gone while it is in use"):
        visitor.lint()
    assert "No account." in project.run("report", "-o", "-").stdout
    assert visitor.lint(fix=True).ok and "No account." in project.text


@WAYS
def test_with_nothing_open_a_new_board_starts_and_the_old_one_can_come_back(project, ana, visitor, take_away):
    ana.claim("a.py", "first")
    buffer = project.text
    ana.release(why="second")
    take_away(project)
    with pytest.raises(Unavailable, match="no board"):
        visitor.status()
    ana.claim("a.py", "third")
    assert bodies(visitor) == ["third"] and visitor.lint(strict=True).ok
    assert everything(visitor) == ["first", "second", "third"]
    assert any("The last is in .agent/archive/".replace("/", os.sep) in notice for notice in project.notices)

    project.write(project.file, buffer + handwritten("Cy", "typed"))
    ana.post("status", "fourth")
    assert bodies(visitor) == ["third", "typed", "fourth"]
    assert [claim.reason for claim in visitor.status().claims] == ["third"]
    assert visitor.lint().ok


def test_a_lapsed_claim_is_not_open_work(project, ana, ben, clock):
    ana.claim("a.py")
    remove(project)
    clock.advance(hours=1)
    ben.claim("a.py", "mine")
    assert bodies(ben) == ["mine"]


@pytest.mark.parametrize("take_away", [lambda project: None, remove, clean])
@pytest.mark.parametrize("kind", ["status", "question"])
def test_init_fresh_archives_whatever_was_there(project, ana, visitor, take_away, kind):
    ana.post(kind, "Old.")
    take_away(project)
    assert visitor.init("Next", fresh=True)
    assert bodies(visitor) == [] and "**Project:** Next" in project.text
    assert [post.body for post in visitor.read(archived=True).posts] == ["Old."]
    assert [notice.split()[0] for notice in project.notices] == ["Archived"]


def test_init_fresh_without_a_board_and_init_with_a_missing_one(project):
    assert project.json("init", "--fresh")["created"] and not (project.root / ".agent/archive").exists()
    project.board("Ana").claim("a.py")
    remove(project)
    assert not project.json("init")["created"] and "a.py" in project.text


def test_a_claim_that_the_remote_never_got_is_restored_and_sent(tmp_path):
    network = Network(tmp_path)
    clone = network.clone("one", settings="")
    clone.board("Ana").post("status", "Sent.")
    clone.board().sync()
    clone.board("Ana").claim("a.py")
    clean(clone)
    clone.board().sync()
    assert "CLAIM: `a.py`" in network.shared()


@pytest.mark.skipif(IS_WINDOWS, reason="Windows moves no open file")
def test_an_editor_that_moves_the_file_aside_loses_no_post(project):
    project.settings("lock_timeout = 120\nrate_limit = 0")
    project.board("Ana").post("status", "first")

    def post_many(name):
        for number in range(20):
            project.board(name).post("status", f"{name} {number}")

    posters = [threading.Thread(target=post_many, args=(name,)) for name in "ABC"]
    for poster in posters:
        poster.start()
    while any(poster.is_alive() for poster in posters):
        buffer = project.text
        time.sleep(0.03)
        project.file.replace(project.root / "board.md~")
        time.sleep(0.005)
        project.write(project.file, buffer)
    project.board("Ana").post("status", "last")
    posted = [f"{name} {number}" for name in "ABC" for number in range(20)]
    assert sorted(bodies(project.board())) == sorted(["first", *posted, "last"])


def test_a_formatter_that_looks_into_gits_folder_finds_no_second_name_for_the_board(project, ana):
    ana.post("status", "Sealed.")
    assert spares_holding(project, "Sealed.")
    assert list(project.root.rglob("*.md")) == [project.file]


def test_redaction_reaches_the_spare_and_a_deleted_board(project, ana):
    old = ana.post("status", "key OLD-SECRET")
    remove(project)
    new = ana.post("blocker", "key NEW-SECRET")
    assert spares_holding(project, "NEW-SECRET")
    ana.redact(new.id, "a key")
    ana.redact(old.id, "a key")
    assert [path for path in project.root.rglob("*") if path.is_file() and b"-SECRET" in path.read_bytes()] == []


def test_where_gits_folder_cannot_be_written_all_goes_on_and_redaction_warns(project, ana, ben, monkeypatch):
    secret = ana.post("blocker", "key SECRET-123")

    def refusing_git_folder(real):
        def call(*paths, **options):
            if any("board-spare" in str(path) for path in paths):
                raise OSError(errno.EROFS, "Read-only file system")
            return real(*paths, **options)

        return call

    for name in ("link", "unlink", "replace"):
        monkeypatch.setattr(os, name, refusing_git_folder(getattr(os, name)))
    ana.claim("a.py")
    ana.redact(secret.id, "a key")
    assert any("spare could not be changed" in notice for notice in project.notices)
    remove(project)
    with pytest.raises(Refused):
        ben.claim("a.py")
    assert "SECRET-123" not in project.text


def test_without_hard_links_the_spare_is_a_copy(project, ana, ben, monkeypatch):
    def refuse(source, target):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    monkeypatch.setattr(os, "link", refuse)
    ana.claim("a.py")
    clean(project)
    assert [claim.holder for claim in ben.check("a.py")] == ["Ana"]
