"""Editing, cancelling, sending back and reviewing tasks."""

import random

import pytest

from board import BoardError, InvalidInput, Refused


@pytest.fixture
def lead(project, clock):
    return project.board("Lead", clock)


@pytest.fixture
def human(project, clock):
    return project.board("human", clock)


@pytest.fixture
def chain(lead):
    return lead.tasks.add_plan("1. One `a.py`\n2. Two `a.py` (after 1)\n3. Three (after 2)", job="j")


def states(board):
    return [task.state for task in board.tasks.list()]


def finish(board, name):
    return board.tasks.done(board.tasks.take(name).id, "It works.")


def test_an_edit_replaces_what_it_names_and_tells_the_owner(project, chain, lead, ana):
    ana.tasks.next()
    project.run("task", "edit", "j/1", "Uno\nIn full.", "--path", "b.py", "--priority", "3", "--as", "Lead")
    task = ana.tasks.next()
    assert (task.title, task.text, list(task.paths), task.priority) == ("Uno", "Uno\nIn full.", ["b.py"], 3)
    assert [post.kind for post in ana.inbox().posts] == ["amendment"]
    assert [list(claim.paths) for claim in lead.status().claims] == [["b.py"]]
    assert lead.tasks.edit("j/3", not_after="2", after="1").why == "after 1"
    assert (lead.tasks.edit("j/2", paths=[], to="Ben").paths, lead.tasks.edit("j/2", to="anyone").to) == ((), ())
    ana.tasks.done("j/1")
    with pytest.raises(Refused, match="board task redo j/1"):
        lead.tasks.edit("j/1", "Too late")


def test_a_circle_is_refused(project, chain, lead):
    before = project.text
    for need in ("j/3", "j/1"):
        with pytest.raises(InvalidInput, match="circle"):
            lead.tasks.edit("j/1", after=need)
    assert project.text == before


def test_cancelling_names_what_is_stranded_and_the_command_that_frees_it(project, chain, lead, ana):
    advice = project.run("task", "cancel", "j/2", "Too large.", "--as", "Lead").stderr
    assert "j/3" in advice
    project.run(*advice.partition("board ")[2].split())
    # What followed the skipped task still waits for all before it.
    assert [task.why for task in lead.tasks.list()] == [None, "skipped", "after 1"]
    finish(ana, "j/1")
    assert states(lead) == ["done", "cancelled", "ready"]


@pytest.mark.parametrize("words", [["j/1", "j/2"], ["2", "1", "Not needed."], ["j/1,j/2"]])
def test_several_are_cancelled_at_once(project, chain, lead, words):
    project.run("task", "cancel", *words, "--skip", "--as", "Lead")
    assert states(lead) == ["cancelled", "cancelled", "ready"]


def test_a_wrong_id_among_several_cancels_none(project, chain, lead):
    project.run("task", "cancel", chain[0].id, "j/9", "--as", "Lead", code=2)
    assert "cancelled" not in states(lead)
    project.run("task", "cancel", chain[0].id, chain[1].id, "--as", "Lead")
    assert states(lead) == ["cancelled", "cancelled", "waiting"]


@pytest.mark.usefixtures("both_ways")
def test_work_that_is_sent_back_goes_first_to_whoever_did_it_and_what_follows_waits(chain, lead, human, ana, ben):
    finish(ana, "j/1"), ben.tasks.next()
    with pytest.raises(Refused, match="Only a person"):
        ben.tasks.redo("j/1", "I dislike it.")
    human.tasks.redo("j/1", "It drops the BOM."), human.tasks.redo("j/1", "It drops the BOM.")
    assert states(lead) == ["ready", "waiting", "waiting"] and lead.status().claims == []
    assert any("j/1 was sent back" in post.body for post in ben.inbox().posts)
    with pytest.raises(Refused, match="sent back to Ana"):
        ben.tasks.next()
    lead.tasks.add("Urgent", priority=9, to="Ana")
    again = ana.tasks.next()
    assert (again.label, again.background[-1].body) == ("1", "It drops the BOM.")
    assert ana.tasks.done(again.id, "Now it does.").result == "Now it does."
    assert ben.tasks.next().background[0].body == "Now it does."


def test_what_was_sent_back_is_not_kept_for_one_who_has_left_or_stays_away(clock, lead, ana, ben):
    for away in (ana.leave, lambda: clock.advance(minutes=31)):
        task = finish(ana, lead.tasks.add("One").id)
        lead.tasks.redo(task.id, "No."), away()
        assert ben.tasks.done(ben.tasks.next().id).id == task.id


def test_what_follows_by_way_of_finished_work_waits_again_too(chain, lead, ana):
    finish(ana, "j/1"), finish(ana, "j/2")
    lead.tasks.redo("j/1", "No.")
    assert states(lead) == ["ready", "done", "waiting"]


def test_failed_cancelled_and_handwritten_endings_are_sent_back(project, chain, lead, ana):
    typed = f"\n**Dana — 2026-03-02 10:02**\nResolved: {chain[0].id}\n"
    for end in (
        lambda: ana.tasks.fail("j/1", "No."),
        lambda: lead.tasks.cancel("j/1"),
        lambda: project.handwrite(typed),
    ):
        end()
        assert lead.tasks.redo("j/1", "Once more.").state == "ready"
        assert states(project.copy_of_file(project.root / "copy").board()) == ["ready", "waiting", "waiting"]
    assert lead.read("j/1").posts[0].retracted_by is None


def test_a_review_is_never_for_whoever_did_the_work_and_can_send_it_back(lead, human, ana, ben):
    lead.tasks.add_plan("1. Write it\n2. Review it (reviews 1)", job="j")
    finish(ana, "j/1")
    for act in (ana.tasks.next, lambda: ana.tasks.take("j/2"), lambda: ana.tasks.done("j/2")):
        with pytest.raises(Refused, match="your own work"):
            act()
    with pytest.raises(Refused, match="Name another"):
        human.tasks.edit("j/2", to="Ana")
    ben.tasks.next()
    assert ana.takeover("Ben", force=True).tasks == []
    ben.tasks.redo("j/1", "No tests.")
    assert states(lead) == ["ready", "waiting"]
    finish(ana, "j/1")
    assert ben.tasks.next().reviews == lead.tasks.list()[0].id


def test_whoever_works_on_what_follows_is_told_of_a_retracted_result(chain, ana, ben):
    finish(ana, "j/1"), ben.tasks.next()
    ana.retract(ana.read(kind="result").posts[0].id)
    assert "j/1, whose result is retracted" in ben.inbox().posts[-1].body


@pytest.mark.parametrize("names", ["ABC", "AAA"])
def test_a_task_that_three_owners_leave_is_set_aside(project, clock, lead, human, ana, names):
    lead.tasks.add_plan("1. Huge\n2. Small", job="j")
    for name in names:
        session = project.board(name, clock)
        assert session.tasks.next().label == "1"
        session.leave()
    assert "3 owners" in human.inbox().posts[0].body
    assert ana.tasks.next().label == "2" and states(lead) == ["failed", "taken"]
    lead.tasks.redo("j/1", "It is smaller now.")
    project.board("D", clock).tasks.next(), project.board("D", clock).leave()
    assert states(lead) == ["ready", "taken"]


def test_three_lapses_set_it_aside_and_one_owners_own_do_not(project, clock, lead, human, ana):
    lead.tasks.add("Huge")
    for name in ("Ana", "Ana", "Ana", "Ana", "Ben", "Cy"):
        assert states(lead) == ["ready"]
        project.board(name, clock).tasks.next()
        clock.advance(minutes=31)
    assert states(lead) == ["failed"] and [post.kind for post in human.inbox().posts] == ["failure"]


def test_a_person_gives_back_or_reassigns_anyones_task(chain, lead, human, ana, ben):
    ana.tasks.next(), ana.claim("a.py")
    for act in (lambda: ben.tasks.drop("j/1"), lambda: ben.tasks.edit("j/1", to="Ben")):
        with pytest.raises(Refused):
            act()
    assert human.tasks.drop("j/1").state == "ready" and lead.status().claims == []
    assert any("no longer yours" in post.body for post in ana.inbox().posts)
    ana.tasks.next()
    human.tasks.edit("j/1", to="Ben")
    assert ben.tasks.next().label == "1" and [claim.holder for claim in lead.status().claims] == ["Ben"]


@pytest.mark.parametrize("seed", range(4))
def test_the_file_alone_gives_the_same_plan_after_any_changes(project, clock, lead, tmp_path, seed):
    choose = random.Random(seed).choice
    lead.tasks.add_plan(
        "1. A `a`\n2. B `b.py` (after 1)\n3. C `b.py`\n4. D (reviews 3)\n5. E `c.py` (after 2)", job="j"
    )
    boards = [project.board(name, clock) for name in ("Ana", "Ben", "human")]
    steps = [
        *[lambda board, _: board.tasks.next(), lambda board, name: board.tasks.done(name)] * 3,
        lambda board, name: board.tasks.fail(name, "No."),
        lambda board, name: board.tasks.drop(name),
        lambda board, name: board.tasks.cancel(name, skip=choose([True, False])),
        lambda _, name: lead.tasks.redo(name, "Again."),
        lambda _, name: lead.tasks.redo(name, "Once more."),
        lambda board, name: board.tasks.edit(name, "New", after=choose("12345"), paths=choose(["b.py", "d.py"])),
        lambda board, _: [board.retract(post.id) for post in board.read(kind="result", author=board.agent).posts[-1:]],
        lambda board, _: board.leave(),
        lambda *_: clock.advance(minutes=choose([5, 31])),
    ]

    def seen(board):
        return [task.to_json() for task in board.tasks.list()], [claim.to_json() for claim in board.status().claims]

    for round_ in range(6):
        for _ in range(20):
            try:
                choose(steps)(choose(boards), f"j/{choose('12345')}")
            except BoardError as error:
                assert error.exit_code in (2, 3)
        here = seen(project.board(clock=clock))
        assert seen(project.copy_of_file(tmp_path / str(round_)).board(clock=clock)) == here
        if round_ % 2 and any(task["state"] not in ("done", "cancelled") for task in here[0]):
            lead.archive(carry=True)
            assert seen(project.board(clock=clock)) == here
