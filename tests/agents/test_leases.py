"""A lease holds through a long command, and ends with its host."""

import time
from contextlib import closing

import pytest

from board import Board, Refused
from board.actions.claims.release import free
from board.actions.team.watch import follow
from board.store.sidecar import hook_cache
from tests.agents.shell import run
from tests.agents.simulated import Agent
from tests.support import eventually, needs_posix

pytestmark = needs_posix


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


@pytest.fixture
def owner(agent, project, clock, process):
    """A session in a turn, with the board's one task and its file."""
    project.write("a.py", "x\n")
    project.commit()
    task = project.board("Lead", clock).tasks.add("Build it.", paths=["a.py"])
    session = agent(process=process.pid).start()
    session.prompt()
    session.shell().tasks.next()
    session.task = task.id
    return session


def holders(board):
    status = board.status()
    return [claim.holder for claim in status.claims], [task.owner for task in status.tasks if task.state == "taken"]


def kill(process):
    process.kill()
    process.wait()


def refuses_next(ben):
    with pytest.raises(Refused, match="is taken by"):
        ben.tasks.next()
    return True


NOTICING = {
    "task next": lambda other, ben: refuses_next(ben),
    "check": lambda other, ben: ben.check("a.py"),
    "edit": lambda other, ben: other.refusal("a.py"),
    "rm": lambda other, ben: other.refusal("a.py", **bash("rm a.py")),
}


@pytest.mark.parametrize("notices", NOTICING.values(), ids=NOTICING)
def test_work_is_held_through_a_long_command(owner, agent, project, clock, ben, tmp_path, notices):
    other = agent().start()
    owner.send("PreToolUse", **bash("make"))
    other.send("PreToolUse", **bash("ls"))
    other.after_tool()
    clock.advance(hours=3)
    assert notices(other, ben)
    assert holders(project.copy_of_file(tmp_path / "copy").board(clock=clock)) == ([owner.name], [owner.name])
    assert project.text.count("RENEW") == 1
    assert ben.lint().findings == []


def test_a_long_command_that_nobody_noticed_costs_nothing_and_the_lease_then_runs_as_usual(owner, clock, ben):
    owner.send("PreToolUse", **bash("make"))
    clock.advance(hours=3)
    assert owner.after_tool() is None
    clock.advance(minutes=29)
    assert holders(ben) == ([owner.name], [owner.name])
    clock.advance(minutes=2)
    assert holders(ben) == ([], [])


def test_a_command_outlasts_the_record_of_other_steps(owner, agent, clock, ben, monkeypatch):
    owner.send("PreToolUse", **bash("make"))
    later = time.time() + 2 * hook_cache._KEPT_SECONDS
    monkeypatch.setattr(time, "time", lambda: later)
    agent().after_tool()
    clock.advance(hours=2)
    assert refuses_next(ben)


def test_an_agent_in_a_long_command_is_working_and_not_taken_over_unasked(owner, clock, ben):
    owner.send("PreToolUse", **bash("make"))
    clock.advance(hours=2)
    assert {each.name: each.activity for each in ben.status().agents}[owner.name] == "working"
    with pytest.raises(Refused, match="still active"):
        ben.takeover(owner.name)


def test_a_subagents_command_keeps_its_parents_work(owner, clock, ben):
    owner.send("PreToolUse", agent_id="one", **bash("make"))
    clock.advance(hours=2)
    assert refuses_next(ben)


def test_a_command_holds_for_twelve_hours_at_most(owner, clock, ben):
    owner.send("PreToolUse", **bash("make"))
    clock.advance(hours=11, minutes=50)
    assert refuses_next(ben)
    clock.advance(minutes=31)
    assert ben.tasks.next().id == owner.task


def test_a_command_whose_turn_has_ended_holds_nothing(owner, clock, ben):
    owner.send("PreToolUse", **bash("make"))
    assert owner.stop() and not owner.stop(stop_hook_active=True)
    clock.advance(minutes=31)
    assert holders(ben) == ([], [])


def test_a_command_does_not_bring_back_what_had_lapsed_before(owner, clock, ben):
    clock.advance(minutes=31)
    assert "lapsed" in owner.prompt()
    owner.send("PreToolUse", **bash("make"))
    assert holders(ben) == ([], [])


def test_an_agent_that_waits_for_a_person_is_not_nagged_and_keeps_its_task(owner, project, clock, ben):
    question = owner.shell().post("question", "Which port?", to="human")
    assert owner.stop() is None
    clock.advance(hours=9)
    assert refuses_next(ben)
    with pytest.raises(Refused, match="still active"):
        ben.takeover(owner.name)
    project.board("human", clock).reply(question.id, "8080")
    told = owner.prompt()
    assert "8080" in told and "lapsed" not in told and "Stop working" not in told
    assert "not marked as done" in owner.stop()


def test_a_killed_hosts_work_is_free_for_every_reader(owner, project, clock, process, tmp_path):
    owner.send("PreToolUse", **bash("make"))
    owner.refusal("b.py")
    kill(process)
    status = project.board(clock=clock).status()
    assert (status.claims, status.holds) == ([], [])
    assert {each.name: each.activity for each in status.agents}[owner.name] == "gone"
    assert holders(project.copy_of_file(tmp_path / "copy").board(clock=clock)) == ([], [])
    assert project.board(clock=clock).lint().findings == []
    assert project.text.count("its host has stopped") == 1


def test_a_killed_host_that_nobody_has_reaped_is_dead(owner, process, ben):
    process.kill()
    eventually(lambda: holders(ben) == ([], []))


def test_watch_frees_a_killed_hosts_work(owner, project, clock, process):
    kill(process)
    with closing(follow(project.context("human", clock))) as looks:
        assert next(looks).status.claims == []


def test_watch_does_not_call_a_killed_host_active(owner, project, clock, process):
    context = project.context("human", clock)
    with context.store.read() as view:
        [claim] = context.claims(view)
    kill(process)
    free(context, claim)
    assert holders(project.board(clock=clock))[0] == []


@pytest.mark.parametrize("is_by_shell", [False, True])
def test_whoever_takes_a_killed_hosts_task_is_told_of_its_changes(owner, project, process, ben, is_by_shell):
    if is_by_shell:
        # The host dies in the middle of the command.
        owner.send("PreToolUse", **bash("./generate"))
    else:
        owner.refusal("a.py")
    project.write("a.py", "y\n")
    kill(process)
    assert ben.tasks.next().id == owner.task
    assert any(f"{owner.name} has uncommitted changes to a.py" in each for each in project.notices)


def test_takeover_gets_all_of_a_killed_hosts_work_after_it_was_freed(owner, project, process, ben):
    owner.shell().claim("b.py")
    project.write("b.py", "y\n")
    kill(process)
    ben.status()
    found = ben.takeover(owner.name)
    assert ([task.id for task in found.tasks], sorted(found.paths)) == ([owner.task], ["a.py", "b.py"])
    assert "b.py" in found.uncommitted


@pytest.mark.parametrize("first_event", ["SessionStart", "UserPromptSubmit"])
def test_a_session_that_is_resumed_before_anyone_noticed_keeps_its_work(
    owner, project, clock, process, ben, first_event
):
    kill(process)
    Agent("claude", project.root, owner.id, clock).send(first_event)
    assert holders(ben) == ([owner.name], [owner.name])


def test_a_new_session_of_the_same_name_keeps_the_work(owner, agent, process, ben, monkeypatch):
    kill(process)
    monkeypatch.setenv("BOARD_AGENT", owner.name)
    assert agent().start().name == owner.name
    assert holders(ben) == ([owner.name], [owner.name])


@pytest.mark.parametrize(("error", "cause"), [("rate_limit", "usage limit"), ("server_error", "error")])
def test_a_failed_turn_is_shown_until_the_next_and_a_sender_is_warned(owner, project, ben, error, cause):
    def shown():
        return next((each.activity, each.stopped_by) for each in ben.status().agents if each.name == owner.name)

    owner.after_tool()
    assert owner.send("StopFailure", error=error) is None
    assert shown() == ("idle", cause)
    ben.post("question", "Ready?", to=owner.name)
    assert any(owner.name in each and cause in each for each in project.notices)
    owner.prompt()
    assert shown() == ("working", None)


def test_takeover_finds_a_worktree_that_was_moved(project, clock, ben, tmp_path):
    project.commit()
    old, new = tmp_path / "old", tmp_path / "new"
    project.git("worktree", "add", "-q", str(old))
    Board(cwd=old, agent="Ana", clock=clock).claim("a.py")
    (old / "a.py").write_text("y\n")
    project.git("worktree", "move", str(old), str(new))
    found = ben.takeover("Ana", force=True)
    assert (found.worktree, found.uncommitted) == (str(new.resolve()), ["a.py"])


def test_whoever_takes_a_killed_hosts_task_is_told_of_changes_outside_its_paths(owner, project, process, ben):
    run(owner, "echo new > new.py")
    kill(process)
    ben.tasks.next()
    assert f"{owner.name}, who had this task, has uncommitted changes to new.py here." in project.notices
