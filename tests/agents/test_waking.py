"""What wakes an idle session, and holds the stop of a busy one. The wakers are real processes."""

import json
import os
import subprocess
import sys

import pytest

from board import Refused
from board.actions.team.waking import lacks_waker
from board.hosts.host import WAKER_OPTION
from board.hosts.registry import host_named
from tests.agents.simulated import HOSTS, Agent
from tests.support import IS_WINDOWS, eventually, needs_posix


@pytest.fixture
def clock():
    """Other processes go by the real one."""


def own_question(session):
    return session.shell().post("question", "Which port?", to="Bo")


PRESSING = {
    "status": lambda session, bo, human: bo.post("status", "News.", to=session.name),
    "blocker": lambda session, bo, human: bo.post("blocker", "News.", to=session.name),
    "mention": lambda session, bo, human: bo.post("status", f"News. See, @{session.name}"),
    "answer": lambda session, bo, human: bo.reply(own_question(session).id, "News."),
    "person to all": lambda session, bo, human: human.post("status", "News.", to="all"),
    "person's decision": lambda session, bo, human: human.post("decision", "News."),
}


def broadcast(bo):
    bo.post("decision", "Cents.")
    bo.post("blocker", "No account.")
    bo.post("question", "Anyone?")
    bo.post("status", "Freeze.", to="all")
    bo.post("status", "For another.", to="Cy")
    bo.leave()


def waker_command():
    """As setup installs it for Claude Code. On Windows it goes without the shell's part, which test_shells.py runs."""
    if IS_WINDOWS:
        return ["board-hook", "claude", WAKER_OPTION]
    return ["sh", "-c", host_named("claude").waker_entry("stop")["command"]]


@pytest.fixture
def waker(project):
    started = []

    def start(session, **env):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(waker_command(), env=os.environ | env, text=True, **pipes)
        process.stdin.write(json.dumps(session.payload("Stop")))
        process.stdin.close()
        started.append((session, process))
        return process

    yield start
    for session, process in started:
        session.end()
        with process:
            process.wait(30)


def ring_of(process):
    """Waits for a waker's end, and gives the words with which it wakes the session, if it does."""
    code = process.wait(30)
    words = (process.stdout if IS_WINDOWS else process.stderr).read()
    assert code == (2 if words and not IS_WINDOWS else 0)
    assert not words or words.startswith('{"wake"')
    return words


def has_waker(project, session):
    return not lacks_waker(project.context().store, session.id)


def idle(agent, **options):
    session = agent(**options).start()
    session.prompt()
    session.stop()
    return session


def stays_silent(process):
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(1.3)


@pytest.mark.parametrize("post", PRESSING.values(), ids=PRESSING)
def test_what_needs_the_agent_holds_its_stop_once(agent, project, post):
    session = agent().start()
    post(session, project.board("Bo"), project.board("human"))
    assert "News." in session.stop()
    assert session.stop() is None


@pytest.mark.parametrize("host", HOSTS)
def test_other_broadcasts_do_not_hold_a_stop(agent, project, host):
    session = agent(host).start()
    broadcast(project.board("Bo"))
    assert session.stop() is None


def test_the_stop_of_a_woken_turn_is_held_too(agent, project):
    """Claude Code reports it like a stop that has been held."""
    session = idle(agent)
    session.prompt()
    project.board("Bo").post("status", "News.", to=session.name)
    assert "News." in session.stop(stop_hook_active=True)


def test_an_answer_wakes_it_with_fixed_words_and_broadcasts_do_not(agent, project, waker):
    session, bo = idle(agent), project.board("Bo")
    asked = own_question(session)
    process = waker(session)
    eventually(lambda: has_waker(project, session))
    broadcast(bo)
    assert not ring_of(waker(session))
    stays_silent(process)
    bo.reply(asked.id, "8080.")
    words = ring_of(process)
    assert words and "8080" not in words
    assert "8080." in session.prompt()


def test_a_session_in_a_turn_is_woken_only_once_that_is_over(agent, project, waker):
    session = idle(agent)
    process = waker(session)
    session.prompt()
    project.board("Bo").post("question", "Holds the stop.", to=session.name)
    assert session.stop()
    project.board("Bo").post("status", "Too late for that.", to=session.name)
    stays_silent(process)
    assert session.stop(stop_hook_active=True) is None
    assert ring_of(process)


def test_the_cap_stops_it_and_is_shown(agent, project, waker):
    project.settings("wakes_per_hour = 1")
    session, bo = idle(agent), project.board("Bo")
    bo.post("status", "First.", to=session.name)
    assert ring_of(waker(session))
    session.prompt(), session.stop()
    process = waker(session)
    bo.post("status", "Second.", to=session.name)
    stays_silent(process)
    assert "cap of 1 wake an hour" in project.notices[-1] and "cap of 1 wake an hour" in project.run("status").stdout
    project.settings("wakes_per_hour = 2")
    assert ring_of(process)


def test_a_waker_ends_in_silence_where_it_cannot_or_may_not_wake(agent, project, waker):
    session = idle(agent)
    project.board("Bo").post("status", "News.", to=session.name)
    assert not ring_of(waker(session, CLAUDE_CODE_ENTRYPOINT="sdk-cli", CLAUDE_CODE_SESSION_ATTENDED="0"))
    assert not ring_of(waker(Agent("claude", project.root, session.id, timestamp="as Copilot sends")))
    project.settings("wake = false")
    assert not ring_of(waker(session))


def test_a_waker_ends_when_its_host_is_killed(agent, project):
    program = "import subprocess, sys; subprocess.run(sys.argv[1:], input=input(), text=True)"
    with subprocess.Popen([sys.executable, "-c", program, *waker_command()], stdin=subprocess.PIPE, text=True) as host:
        session = idle(agent, process=host.pid)
        try:
            print(json.dumps(session.payload("Stop")), file=host.stdin, flush=True)
            eventually(lambda: has_waker(project, session))
            host.kill()
            host.wait()
            eventually(lambda: not has_waker(project, session))
        finally:
            session.end()


@needs_posix
def test_codex_is_woken_by_its_own_command_and_its_waker_ends_with_it(agent, project, process, tmp_path, monkeypatch):
    proxy_answer = tmp_path / "bin/codex"
    proxy_answer.parent.mkdir()
    proxy_answer.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\n')
    proxy_answer.chmod(0o755)
    monkeypatch.setenv("PATH", str(proxy_answer.parent), prepend=os.pathsep)
    session = idle(agent, host="codex", process=process.pid, is_process=True)
    project.board("Bo").post("status", "News.", to=session.name)
    call = eventually(lambda: (tmp_path / "calls").exists() and (tmp_path / "calls").read_text())
    assert call.startswith(f"queue --thread {session.id} --message ") and "News." not in call
    process.kill()
    process.wait()
    eventually(lambda: not has_waker(project, session))
    assert (tmp_path / "calls").read_text() == call


def test_what_a_wait_printed_elsewhere_still_reaches_the_session(agent, project):
    session, bo = agent().start(), project.board("Bo")
    for step in (session.after_tool, session.stop):
        assert session.after_tool() is None
        bo.post("status", "Only in the log.", to=session.name)
        session.shell().wait(timeout=1)
        assert "Only in the log." in step()
        assert step() is None
    posted = bo.post("status", "Its id alone is not enough.", to=session.name)
    session.shell().wait(timeout=1)
    assert posted.body in session.after_tool(tool_response={"stdout": f"Posted status {posted.id}"})


def test_what_a_wait_printed_for_the_model_does_not_come_again(agent, project):
    session = agent().start()
    project.board("Bo").post("status", "News.", to=session.name)
    printed = project.run("wait", env={"CLAUDE_CODE_SESSION_ID": session.id}).stdout
    assert session.after_tool(tool_response={"stdout": printed}) is None
    assert session.stop() is None


def test_the_sender_is_told_of_a_session_that_has_ended_or_cannot_be_woken(agent, project):
    ended, unwakeable, renamed = idle(agent), idle(agent, host="gemini"), agent().start()
    ended.end()
    renamed.shell("Wren").join()
    project.board("Bo").post("status", "News.", to=[ended.name, unwakeable.name, renamed.name])
    left, not_woken = project.notices
    assert f"{ended.name} has left" in left and "Gemini CLI cannot be woken" in not_woken
    assert "News." in renamed.after_tool()


def test_an_unfinished_task_holds_the_stop_once_and_is_in_the_briefing(agent, project):
    session = agent().start()
    task = project.board("Lead").tasks.add("Write the parser.", paths="a.py")
    session.shell("Wren").tasks.next()
    assert session.refusal("a.py") is None and agent().refusal("a.py")
    held = session.stop()
    assert "not marked as done" in held and f"board task done {task.id}" in held
    assert session.stop() is None
    assert "Write the parser." in session.start("compact").briefing.partition("Your task")[2]


def test_ready_work_is_told_to_all_and_wakes_only_one_who_asked(agent, project, waker):
    lead, asking, other = project.board("Lead"), idle(agent), idle(agent)
    gate = lead.post("blocker", "No account.")
    task = lead.tasks.add("Pay.", after=gate.id)
    with pytest.raises(Refused):
        asking.shell().tasks.next()
    wakers = waker(asking), waker(other)
    lead.resolve(gate.id)
    assert ring_of(wakers[0])
    stays_silent(wakers[1])
    for session in (asking, other):
        assert f"board task take {task.id}" in session.prompt()
        assert session.after_tool() is None


@needs_posix
def test_a_waker_frees_the_work_of_its_killed_host(agent, project, process, waker):
    session = agent(process=process.pid).start()
    session.shell().claim("a.py")
    waker(session)
    eventually(lambda: not lacks_waker(project.context().store, session.id))
    process.kill()
    eventually(lambda: "its host has stopped" in project.text)
