"""Splicing leaves what the full merge would, or declines. No git is needed to show that."""

import json
import random
from contextlib import suppress

import pytest

from board import Refused
from board.document.generations import Side
from board.document.parse import Document
from board.store.sidecar.sync import LastExchange
from board.store.write import write
from board.sync.splice import splice_in
from board.sync.take_in import take_in

TYPED = "\n**Cy — 2026-03-02 10:00**\nDecision: by hand\n"


@pytest.fixture
def base(project, ana):
    ana.init(), project.handwrite(TYPED)
    ana.post("question", "first"), ana.claim("old.py")
    return project


def level_copy(base, root):
    """A clone that has just exchanged this board."""
    clone = base.copy_of_file(root)
    store = clone.context().store
    with store.update() as view:
        view.exchanges.save(LastExchange("", view.copies.newest_seq(), []))
    return clone


def splice(clone, theirs):
    return write(clone.context().store, lambda tx: splice_in(tx, theirs))


def all_that_is_known(clone):
    def look(view):
        snapshot, state = view.snapshot, view.state
        # Through JSON, since a list and a tuple are the same there.
        facts = [state.to_json(), snapshot.heads, snapshot.depth, snapshot.layout.to_json(), view.copies.everything()]
        return json.loads(json.dumps(facts))

    with clone.context().store.read() as view:
        return clone.text, look(view)


def act(chance, board, text):
    step = chance.choice(["status", "status", "question", "answer", "resolve", "claim", "release", "leave"])
    questions = board.status().questions
    if step in ("status", "question"):
        board.post(step, text)
    elif step in ("answer", "resolve") and questions:
        (board.reply if step == "answer" else board.resolve)(chance.choice(questions).id, text)
    elif step == "claim":
        board.claim(chance.choice(["a.py", "old.py", "*.py"]), take=text, force=True)
    elif step == "release":
        board.release()
    elif step == "leave":
        board.leave()


def test_two_clones_that_post_at_random(base, tmp_path, clock):
    chance, spliced = random.Random(0), 0
    for turn in range(40):
        here, there = level_copy(base, tmp_path / f"here-{turn}"), base.copy_of_file(tmp_path / f"there-{turn}")
        for number, clone in enumerate([there, *chance.choices([here, there], k=3)]):
            clock.advance(seconds=chance.randint(-5, 9))
            with suppress(Refused):
                act(chance, clone.board(chance.choice(["Ana", "Ben", "Dee", "Eve"]), clock), f"text {number}")
        spliced += is_spliced_as_merged(here, there, tmp_path / f"merged-{turn}")
    assert 20 < spliced < 40


def work(chance, board, text):
    step = chance.choice(["next", "next", "done", "done", "drop", "fail", "add", "edit", "note", "renew", "answer"])
    tasks, questions = board.tasks.list(), board.status().questions
    if step == "next":
        board.tasks.next()
    elif step in ("done", "drop", "fail"):
        getattr(board.tasks, step)(chance.choice([task for task in tasks if task.state == "taken"] or tasks).id, text)
    elif step == "add":
        board.tasks.add(f"{text}\n\nWith a gap.\n```\n\n```")
    elif step == "edit":
        board.tasks.edit(chance.choice(tasks).id, priority=chance.randint(1, 9))
    elif step == "renew":
        board.heartbeat()
    else:
        board.reply(chance.choice(questions if step == "answer" and questions else tasks).id, text)


@pytest.fixture
def job(base, ana, ben, clock):
    for number in range(4):
        ana.tasks.add(f"Task {number}", paths=[f"{number}.py"] * (number % 2))
    ana.post("question", "second"), ben.post("blocker", "one"), ben.post("blocker", "two")
    ana.tasks.next(), ben.tasks.next(), clock.advance(minutes=20)
    return base


def is_spliced_as_merged(here, there, root):
    """Whether the splice took their board in. If so, it has left what the full merge does."""
    merged, theirs = here.copy_of_file(root), there.file.read_bytes().replace(b"\r", b"")
    expected = take_in(merged.context().store, Side(Document(theirs), {}), ancestor=None, theirs_leads=True)
    if taken := splice(here, theirs):
        assert all_that_is_known(here) == all_that_is_known(merged)
        assert here.file.read_bytes() == merged.file.read_bytes()
        assert (taken.received, sorted(taken.lacking)) == (expected.received, sorted(expected.lacking))
    return bool(taken)


def test_two_clones_that_work_on_tasks_at_random(job, tmp_path, clock):
    chance, spliced = random.Random(0), 0
    for turn in range(30):
        if turn == 20:
            job.file.write_bytes(b"\xef\xbb\xbf" + job.file.read_bytes().replace(b"\n", b"\r\n"))
        here, there = level_copy(job, tmp_path / f"here-{turn}"), job.copy_of_file(tmp_path / f"there-{turn}")
        there.file.write_bytes(there.file.read_bytes().removeprefix(b"\xef\xbb\xbf"))
        for number, clone in enumerate([there, *chance.choices([here, there], k=3)]):
            clock.advance(seconds=chance.randint(-5, 9))
            with suppress(Refused):
                work(chance, clone.board(chance.choice(["Ana", "Ben", "Dee"]), clock), f"text {number}")
        spliced += is_spliced_as_merged(here, there, tmp_path / f"merged-{turn}")
    assert spliced > 15


def test_posts_in_threads_are_spliced_past_what_is_unsent(job, tmp_path, clock):
    here, there = level_copy(job, tmp_path / "here"), job.copy_of_file(tmp_path / "there")
    ben, ana = here.board("Ben", clock), there.board("Ana", clock)
    first, *_, last = ana.tasks.list()
    status = ana.status()
    ben.post("status", "unsent"), ben.heartbeat(), ben.reply(status.blockers[0].id, "unsent, in a thread")
    ana.tasks.done(first.id, "Done."), ana.tasks.next(), ana.tasks.edit(last.id, priority=3)
    ana.reply(status.questions[0].id, "Yes."), ana.resolve(status.blockers[0].id, "Gone.")
    assert "RENEW" in here.text and is_spliced_as_merged(here, there, tmp_path / "merged")


@pytest.mark.parametrize("later", ["here", "there"])
def test_so_is_a_change_of_format(base, ana, tmp_path, clock, later):
    task = ana.tasks.add("The form.")
    clones = {"here": level_copy(base, tmp_path / "here"), "there": base.copy_of_file(tmp_path / "there")}
    for name, clone in clones.items():
        board = clone.board(name, clock)
        board.tasks.edit(task.id, priority=3) if name == later else board.post("status", "plain")
        assert ("format=2" in clone.text) == (name == later)
    assert is_spliced_as_merged(*clones.values(), tmp_path / "merged") and "format=2" in clones["here"].text


EDITS = {
    "a handwritten post": lambda text: text + TYPED.replace("10:00", "11:00"),
    "a remark": lambda text: text + "\nA remark.\n",
    "a line in the summary": lambda text: text.replace("\n\n<!-- end of summary", "\n\nMine.\n\n<!-- end of summary"),
    "a remark by the format comment": lambda text: text.replace(" -->\n", " --> Mine.\n", 1),
    "a later generation": lambda text: text.replace("format=1", "format=1 generation=2"),
    "a format that is yet to come": lambda text: text.replace("format=1", "format=3"),
    "a head that is gone": lambda text: text.replace("heads=", "heads=00000000,"),
    "an edit of an old post": lambda text: text.replace("by hand", "by foot"),
    "an edit of the new post": lambda text: text.replace("newest", "nwest"),
    "a carried post": lambda text: text.replace(" -->\\\nnewest", " --> <!-- carried -->\\\nnewest"),
    "another title": lambda text: text.replace("# Agent", "# Our"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_anything_but_plain_sealed_posts_is_left_to_the_full_merge(base, ben, tmp_path, edit):
    here = level_copy(base, tmp_path / "here")
    ben.post("status", "newest")
    before = all_that_is_known(here)
    assert splice(here, EDITS[edit](base.text).encode()) is None and all_that_is_known(here) == before
    assert splice(here, base.text.encode()).received == 1


def test_so_is_a_post_that_records_handwritten_text(base, ben, tmp_path):
    base.handwrite("\n**Dee — 2026-03-02 11:00**\nA: Yes.\n")
    here = level_copy(base, tmp_path / "here")
    ben.post("status", "newest")
    assert splice(here, base.text.encode()) is None
