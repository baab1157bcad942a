"""How long a task and its files are held: by `--ttl`, and by a question to a person."""

import os

import pytest

from board import InvalidInput, Refused
from tests.support import Project


@pytest.fixture
def task(project, clock):
    return project.board("Lead", clock).tasks.add("Build it.", paths=["a.py"])


@pytest.fixture
def human(project, clock):
    return project.board("human", clock)


@pytest.fixture
def is_held(project, clock, tmp_path):
    """Whether Ana has the task and its file. A reader who has only the board's file must agree."""

    def look():
        found = set()
        for each in (project, project.copy_of_file(tmp_path / f"copy-{clock().timestamp()}")):
            status = each.board(clock=clock).status()
            found |= {bool(status.claims), status.tasks[0].state == "taken"}
        [answer] = found
        return answer

    return look


@pytest.mark.parametrize("has_it", [False, True])
@pytest.mark.parametrize("verb", ["next", "take"])
def test_ttl_is_the_lease_of_the_task_and_its_files(task, ana, clock, is_held, verb, has_it):
    if has_it:
        ana.tasks.next()
    ana.tasks.next(ttl="2h") if verb == "next" else ana.tasks.take(task.id, ttl="2h")
    clock.advance(minutes=119)
    assert is_held()
    clock.advance(minutes=2)
    assert not is_held()


def test_a_bad_ttl_takes_nothing(task, ana, is_held):
    with pytest.raises(InvalidInput):
        ana.tasks.next(ttl="soon")
    assert not is_held()


@pytest.mark.parametrize("closing", ["reply", "resolve", "retract"])
def test_a_question_holds_until_it_is_closed_and_the_lease_then_runs_anew(task, ana, human, clock, is_held, closing):
    ana.tasks.next()
    question = ana.post("question", "Which port?", to="human")
    clock.advance(hours=50)
    assert is_held()
    human.reply(question.id, "8080") if closing == "reply" else getattr(ana, closing)(question.id)
    clock.advance(minutes=29)
    assert is_held()
    clock.advance(minutes=2)
    assert not is_held()


def test_a_handwritten_answer_starts_the_lease_anew(task, project, ana, clock, is_held):
    ana.tasks.next()
    question = ana.post("question", "Which port?", to="human")
    clock.advance(hours=5)
    project.handwrite(f"\n**[human]** — {clock():%Y-%m-%d %H:%M} UTC\nA: {question.id} 8080\n")
    assert project.board(clock=clock).status().questions == []
    clock.advance(minutes=20)
    ana.heartbeat()
    clock.advance(minutes=29)
    assert is_held()
    clock.advance(minutes=2)
    assert not is_held()


def test_an_answer_typed_under_the_question_starts_the_lease_anew(task, project, ana, ben, clock, is_held):
    ana.tasks.next()
    ana.post("question", "Which port?", to="human")
    clock.advance(hours=5)
    above, question, below = project.text.rpartition("Which port?\n")
    project.write(project.file, f"{above}{question}\nA: 8080\n{below}")
    os.utime(project.file, (clock().timestamp(),) * 2)
    clock.advance(minutes=1)
    assert ben.status().questions == [] and is_held()
    clock.advance(minutes=31)
    assert not is_held()


def test_a_question_holds_in_another_clone_and_needs_no_renewal(project, clock, tmp_path):
    project.share(tmp_path / "remote.git")
    ana = project.board("Ana", clock)
    project.board("Lead", clock).tasks.add("Build it.", paths=["a.py"])
    ana.tasks.next()
    ana.post("question", "Which port?", to="human")
    clock.advance(hours=9)
    other = Project(tmp_path / "other")
    other.git("init", "-q")
    other.share(tmp_path / "remote.git")
    other.board("Ben", clock).sync()
    with pytest.raises(Refused, match="is taken by Ana"):
        other.board("Ben", clock).tasks.next()
    with pytest.raises(Refused, match="while waiting for a person's answer"):
        other.board("Ben", clock).claim("a.py")
    project.notices.clear()
    ana.heartbeat()
    assert project.notices == [] and "RENEW" not in project.text


@pytest.mark.parametrize(("ttl", "hours"), [(None, 72), ("2h", 2)])
def test_a_question_holds_for_three_days_or_its_own_lifetime(task, ana, clock, is_held, ttl, hours):
    ana.post("question", "Which port?", to="human", ttl=ttl)
    ana.tasks.next()
    clock.advance(hours=hours, minutes=-1)
    assert is_held()
    clock.advance(minutes=2)
    assert not is_held()


@pytest.mark.parametrize(("to", "minutes_before"), [("Ben", 0), ("human", 31)])
def test_a_question_to_an_agent_or_after_the_lapse_holds_nothing(task, ana, clock, is_held, to, minutes_before):
    ana.tasks.next()
    clock.advance(minutes=minutes_before)
    ana.post("question", "Which port?", to=to)
    clock.advance(minutes=31)
    assert not is_held()


def test_leaving_ends_the_hold(task, ana, is_held):
    ana.tasks.next()
    ana.post("question", "Which port?", to="human")
    ana.leave()
    assert not is_held()


def test_a_retracted_answer_holds_again(task, ana, human, clock, is_held):
    ana.tasks.next()
    answer = human.reply(ana.post("question", "Which port?", to="human").id, "8080")
    human.retract(answer.id)
    clock.advance(hours=5)
    assert is_held()


def test_the_hold_survives_an_archive_after_the_answer(task, ana, human, clock, is_held):
    ana.tasks.next()
    question = ana.post("question", "Which port?", to="human")
    clock.advance(hours=5)
    human.reply(question.id, "8080")
    human.archive(carry=True)
    clock.advance(minutes=29)
    assert is_held()
    clock.advance(minutes=2)
    assert not is_held()


FREEING = {
    "done": lambda ana, task: ana.tasks.done(task.id),
    "drop": lambda ana, task: ana.tasks.drop(task.id),
    "release": lambda ana, task: ana.release("a.py"),
    "leave": lambda ana, task: ana.leave(),
    "nothing": lambda ana, task: ana.heartbeat(),
}


@pytest.mark.parametrize("command", FREEING)
def test_a_holder_is_told_that_a_file_is_wanted_only_if_it_still_has_it(task, project, ana, ben, command):
    ana.tasks.next()
    with pytest.raises(Refused):
        ben.claim("a.py")
    FREEING[command](ana, task)
    ana.heartbeat()
    assert sum("Ben wants a.py" in each for each in project.notices) == (command == "nothing")
