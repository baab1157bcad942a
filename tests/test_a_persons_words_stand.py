"""What a person has typed, mended or deleted stays so: through syncs, stale saves and `git clean`."""

import os
import random
import re
import time
from datetime import datetime

import pytest

from board import Refused, TimedOut, Unavailable
from board.actions.posts.inbox import wait
from board.actions.tasks.offers import occasion_of
from board.actions.waiting import Tick, cancellable, is_being_typed
from board.document.parse import Document
from board.state.replay import Replay
from tests.lint.helpers import edit
from tests.support import Project, needs_posix
from tests.sync.network import Network
from tests.test_typing_in_the_file import told, type_under, typed_under

HEADER = "**human — 2026-03-02 10:30**"
CLAIM = f"\n{HEADER}\nCLAIM: `prices.md`\n"


@pytest.fixture
def asked(ana):
    return ana.post("question", "How many?", to="human")


@pytest.fixture
def clones(tmp_path):
    network = Network(tmp_path)
    return network.clone("one", settings="rate_limit = 0"), network.clone("two", settings="rate_limit = 0")


def sync(*clones):
    for clone in clones:
        clone.board().sync()


def answers(project):
    return [post.body for post in project.board().read(kind="answer", limit=0).posts]


def without_answer(text, words):
    new, count = re.subn(rf"\n\*\*human — .*\nA: {words}\n", "", text)
    assert count == 1
    return new


def long_ago(project):
    os.utime(project.file, (time.time() - 60,) * 2)


@pytest.fixture
def answered(clones):
    one, two = clones
    one.board("Ana").post("question", "How many?", to="human")
    type_under(one, "How many?", "A: 1000\n")
    sync(one, two)
    return one, two


@pytest.mark.parametrize("mended", ["100", "10000", "50"])
def test_a_mended_answer_wins_in_every_clone_and_its_reader_is_told(answered, mended):
    one, two = answered
    assert told(two.board("Ana")) == [("human", "answer", "1000")]
    edit(one, "A: 1000", f"A: {mended}")
    two.board("Ben").post("status", "Meanwhile.")
    sync(two, one, two, one)
    assert answers(one) == answers(two) == [mended]
    assert told(two.board("Ana"))[-1] == ("human", "answer", mended)
    assert sum("has changed since you read it" in notice for notice in two.notices) == 1


def test_an_editor_that_drops_the_last_line_end_cuts_nothing_off(clones):
    one, two = clones
    one.board().init()
    one.handwrite(f"\n{HEADER}\nDecision: 1000")
    sync(one, two)
    one.write(one.file, one.text.rstrip("\n").removesuffix("0"))
    sync(one, two, one)
    assert one.text == two.text and one.text.endswith("Decision: 100\n")


def test_a_deleted_answer_goes_from_every_clone_and_its_reader_is_told(answered):
    one, two = answered
    two.board("Ana").inbox()
    one.write(one.file, without_answer(one.text, "1000"))
    two.board("Ben").post("status", "Meanwhile.")
    sync(two, one, two, one)
    assert answers(one) == answers(two) == [] and len(two.board("Ana").status().questions) == 1
    assert sum("has been deleted since you read it" in notice for notice in two.notices) == 1


def test_mending_outweighs_deleting(answered):
    one, two = answered
    one.write(one.file, without_answer(one.text, "1000"))
    edit(two, "A: 1000", "A: 100")
    sync(one, two, one)
    assert answers(one) == answers(two) == ["100"]


@pytest.mark.parametrize("archiver", [0, 1], ids=["archived here", "archived elsewhere"])
def test_a_mended_answer_outlasts_an_archive(answered, archiver):
    one, two = answered
    edit(one, "A: 1000", "A: 100")
    answered[archiver].board("Ana").archive()
    sync(two, one, two)
    assert answers(one) == answers(two) == (["100"] if archiver else [])
    assert "A: 100\n" in "".join(path.read_text("utf-8") for path in (two.file, *two.root.glob(".agent/archive/*")))


def test_a_remote_that_has_lost_its_history_brings_no_old_words_back(answered):
    one, _ = answered
    edit(one, "A: 1000", "A: 100")
    root = one.git(
        "commit-tree", "-m", "Squashed", f"{one.git('ls-remote', 'origin', 'agent-board').split()[0]}^{{tree}}"
    )
    one.git("push", "-q", "--force", "origin", f"{root}:refs/heads/agent-board")
    sync(one)
    assert answers(one) == ["100"]


def test_a_hub_takes_in_what_a_spoke_has_mended_or_deleted(clones):
    hub, spoke = clones
    spoke.board("Ana").init(track=True)
    spoke.board("Ana").post("question", "How many?", to="human")
    spoke.handwrite(f"\n{HEADER}\nA: 1000\n")
    for change, expected in [("A: 1000", ["1000"]), ("A: 100", ["100"]), ("", [])]:
        spoke.write(spoke.file, re.sub("A: 10+", change, spoke.text) if change else without_answer(spoke.text, "100"))
        spoke.commit()
        spoke.git("push", "-q", "origin", "HEAD:refs/heads/spoke")
        hub.git("fetch", "-q")
        hub.run("sync", "--from", "origin/spoke")
        assert answers(hub) == expected


@pytest.mark.parametrize("has_posted", [True, False])
def test_a_stale_save_loses_no_typed_answer_or_claim(project, ana, ben, asked, has_posted):
    copy = project.text
    type_under(project, "How many?", "A: 100\n")
    project.handwrite(CLAIM)
    ana.post("status", "Meanwhile.") if has_posted else ana.status()
    project.write(project.file, copy)
    assert sum("has gone, as when" in finding.message for finding in project.board().lint().findings) == 2 + has_posted
    with pytest.raises(Refused):
        ben.claim("prices.md")
    assert "A: 100\n" in project.text and CLAIM in project.text
    assert answers(project) == ["100"] and ana.lint().ok


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_stale_save_brings_no_old_words_back(project, ana, asked, is_deleted):
    type_under(project, "How many?", "A: 1000\n")
    ana.status()
    copy = project.text
    project.write(project.file, without_answer(copy, "1000") if is_deleted else copy.replace("A: 1000", "A: 100"))
    ana.post("status", "Meanwhile.")
    project.write(project.file, copy)
    ana.post("status", "Later.")
    assert answers(project) == ([] if is_deleted else ["100"]) and "A: 1000" not in project.text


@pytest.mark.parametrize("is_stale", [False, True])
def test_a_typed_post_can_be_deleted_on_purpose(project, ana, asked, is_stale):
    type_under(project, "How many?", "A: 100\n")
    ana.post("status", "Before.")
    copy = project.text
    if is_stale:
        ana.post("status", "Meanwhile.")
    project.write(project.file, without_answer(copy, "100"))
    ana.post("status", "After.")
    assert answers(project) == [] and ("Meanwhile." in project.text) == is_stale


def test_an_editor_that_never_reloads_can_go_back_to_an_earlier_wording(project, ana, asked):
    buffer = project.text
    for words in ("10", "100", "10"):
        project.write(project.file, typed_under(buffer, "How many?", f"\n{HEADER}\nA: {words}\n"))
        ana.post("status", "Meanwhile.")
        assert answers(project) == [words]


def test_another_remark_in_a_stale_copy_does_not_replace_the_first(project, ana, asked):
    copy = project.text
    type_under(project, "How many?", "Ask finance.\n")
    ana.post("status", "Meanwhile.")
    project.write(project.file, typed_under(copy, "How many?", "Why do you need to know?\n"))
    assert sorted(body for _, _, body in told(ana)) == ["Ask finance.", "Why do you need to know?"]


@pytest.mark.parametrize("empty", ["A: \n", "a:\n", f"\n{HEADER}\nA:\n"])
def test_an_empty_answer_releases_nobody(project, ana, asked, empty):
    type_under(project, "How many?", empty)
    long_ago(project)
    with pytest.raises(TimedOut):
        ana.wait(asked.id, timeout=0)
    ana.post("status", "Meanwhile.")
    assert told(ana) == [] and len(ana.status().questions) == 1
    edit(project, f"\n{empty.strip(chr(10))}\n", f"\n{empty.strip()} 100\n")
    long_ago(project)
    assert [post.body for post in ana.wait(asked.id, timeout=0).posts] == ["100"]


def test_a_wait_gets_the_whole_sentence_though_others_post_meanwhile(project, ana, ben, asked):
    def steps():
        type_under(project, "How many?", "A: Yes\n")
        ben.post("status", "This gives it a header.")
        yield from range(3)
        edit(project, "A: Yes\n", "A: Yes, but only after the backup\n")
        long_ago(project)

    person = steps()
    with cancellable(lambda: next(person, None)):
        assert [post.body for post in ana.wait(asked.id).posts] == ["Yes, but only after the backup"]


@pytest.mark.parametrize(("age", "is_settled"), [(1.5, False), (4, True)])
def test_words_settle_for_a_few_seconds(project, asked, monkeypatch, age, is_settled):
    type_under(project, "How many?", "A: Yes\n")
    saved = project.file.stat().st_mtime
    monkeypatch.setattr(time, "time", lambda: saved + age)
    tick = Tick(has_changed=False, is_settled=True, has_just_settled=False, is_beat=True, is_last=False)
    assert is_being_typed(project.context().store, tick) != is_settled


def test_a_mended_answer_of_the_same_length_wakes_again(project, asked):
    def occasion():
        with project.context().store.read() as view:
            return occasion_of(view, view.posts.of_kinds(["answer"])[0].id)

    project.handwrite(f"\n{HEADER}\nA: 100\n")
    first = occasion()
    edit(project, "A: 100", "A: 200")
    assert occasion() != first


@pytest.mark.parametrize("editor", ["reloads", "does not reload", "saves once"])
@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("in_summary", [False, True])
def test_a_remark_and_then_an_answer_below_it(project, ana, asked, editor, gap, in_summary):
    buffer = typed_under(project.text, "How many?", "Let me look.\n", in_summary)
    if editor != "saves once":
        project.write(project.file, buffer)
        ana.post("status", "Meanwhile.")
    buffer = project.text if editor == "reloads" else buffer
    project.write(project.file, typed_under(buffer, "Let me look.", f"{gap}A: 8080\n"))
    assert told(ana) == [("human", "note", "Let me look."), ("human", "answer", "8080")]
    assert ana.status().questions == [] and project.board().lint().findings == []


def test_an_answer_below_an_agents_note_is_to_the_question(project, ana, ben, asked):
    ben.reply(asked.id, "I wonder too.")
    type_under(project, "I wonder too.", "A: 8080\n")
    assert ("human", "answer", "8080") in told(ana) and ana.status().questions == []


@needs_posix
@pytest.mark.parametrize("new_name", ["renamed", "far/away"])
def test_a_wait_follows_a_renamed_project_or_ends_at_once(tmp_path, new_name):
    project = Project(tmp_path / "project")
    asked = project.board("Ana").post("question", "How many?", to="human")
    (tmp_path / "far").mkdir()

    def steps():
        yield
        Project(project.root.rename(tmp_path / new_name)).board("human").reply(asked.id, "100")

    person = steps()
    with cancellable(lambda: next(person, None)):
        if new_name == "renamed":
            assert [post.body for post in wait(project.context("Ana"), asked.id, "30s", None).posts] == ["100"]
        else:
            with pytest.raises(Unavailable, match="was moved or deleted during the wait"):
                project.board("Ana").wait(asked.id, timeout="30s")
    assert not project.root.exists()


class People:
    """A person and an agent in each of two clones.

    The model is `latest`: by question, the last words typed under it, or None once they are deleted. Each question
    is answered in the clone where it was asked, so that is the truth there at all times.
    """

    def __init__(self, clones, seed):
        self.clones = clones
        self.random = random.Random(seed)
        self.latest = {clone: {} for clone in clones}
        self.unanswered = {clone: [] for clone in clones}
        self.old_copies = {}
        self.numbers = iter(range(100, 1000))
        self.log = ""
        for clone in clones:
            clone.board("Ana").post("blocker", "This stays open.")
            self.ask(clone)

    def step(self):
        moves = [self.ask, self.answer, self.mend, self.sync, self.copy, self.save_old_copy] * 2
        move, clone = (
            self.random.choice([*moves, self.answer, self.delete, self.clean]),
            self.random.choice(self.clones),
        )
        self.log += f"{move.__name__} in {clone.root.name}\n"
        move(clone)
        found = self.answers_in(clone)
        assert {asked: found.get(asked) for asked in self.latest[clone]} == self.latest[clone], self.log

    def ask(self, clone):
        self.unanswered[clone].append(clone.board("Ana").post("question", f"Q{next(self.numbers)}?", to="human"))

    def answer(self, clone):
        if self.unanswered[clone]:
            asked, words = self.unanswered[clone].pop(), f"{next(self.numbers)}00000"
            header = self.random.choice(["", f"\n**human — 2026-03-02 10:{words[1:3]}**\n"])
            type_under(clone, asked.body, f"{header}A: {words}\n")
            # No two answers are typed in the same second.
            os.utime(clone.file, (1_700_000_000 + int(words[:3]),) * 2)
            self.typed(clone, asked.id, words)

    def mend(self, clone):
        if asked := self.an_answered_question(clone):
            old = self.latest[clone][asked]
            new = self.random.choice([old[:-1], f"{next(self.numbers)}00000"])
            edit(clone, f"A: {old}\n", f"A: {new}\n")
            self.typed(clone, asked, new)

    def delete(self, clone):
        if asked := self.an_answered_question(clone):
            clone.write(clone.file, without_answer(clone.text, self.latest[clone][asked]))
            self.typed(clone, asked, None)

    def an_answered_question(self, clone):
        return self.random.choice([asked for asked, words in self.latest[clone].items() if words] or [None])

    def typed(self, clone, asked, words):
        self.latest[clone][asked] = words
        clone.board("Ana").post("status", "At work.")

    def sync(self, clone):
        sync(clone)

    def copy(self, clone):
        self.old_copies[clone] = clone.text

    def save_old_copy(self, clone):
        if clone in self.old_copies:
            clone.write(clone.file, self.old_copies[clone])
            clone.board("Ana").post("status", "After the stale save.")

    def clean(self, clone):
        clone.git("clean", "-fdxq", "-e", "board.toml")
        # With the sidecar goes the memory of former wordings.
        self.old_copies.pop(clone, None)
        clone.board("Ana").post("status", "After the cleaning.")

    def answers_in(self, clone):
        """By question, its answer, from the file alone."""
        found = [post for post in Replay(Document(clone.file.read_bytes())).posts if post.kind == "answer"]
        assert len({post.re for post in found}) == len(found), self.log
        return {post.re: post.body for post in found}


@pytest.mark.parametrize("seed", range(3))
def test_random_answers_corrections_deletions_stale_saves_cleaning_and_syncs(clones, seed):
    people = People(clones, seed)
    for _ in range(45):
        people.step()
    sync(*clones, *clones)
    expected = {asked: words for latest in people.latest.values() for asked, words in latest.items() if words}
    assert people.answers_in(clones[0]) == people.answers_in(clones[1]) == expected, people.log


@pytest.mark.parametrize("has_reloaded", [True, False])
def test_an_answer_that_stood_empty_costs_its_asker_no_lease(project, has_reloaded):
    an_hour_ago = time.time() - 3600
    ana = project.board("Ana", lambda: datetime.fromtimestamp(an_hour_ago))
    ana.claim("a.py"), ana.post("question", "How many?", to="human")
    type_under(project, "How many?", "A: \n")
    buffer = project.text
    os.utime(project.file, (an_hour_ago, an_hour_ago))
    ana.post("status", "This gives it a header.")
    project.write(project.file, (project.text if has_reloaded else buffer).replace("\nA: \n", "\nA: 100\n"))
    with pytest.raises(Refused, match="Ana holds"):
        project.board("Ben").claim("a.py")
    assert answers(project) == ["100"] and project.board().lint().ok
    assert not any("has gone" in notice for notice in project.notices)
