"""The guard goes on past a broken board or broken settings, and says so once."""

import shutil

import pytest

from board.agents import on_event
from tests.agents.simulated import HOSTS, Agent
from tests.agents.test_shell_guard import refusal
from tests.support import needs_posix


@pytest.fixture
def held(project, ana):
    project.write("a.py", "one\n"), project.commit()
    ana.claim("a.py")
    project.write("a.py", "Ana's\n")


def append_bytes(project, data):
    project.write(project.file, project.file.read_bytes() + data)


BREAKAGES = {
    "is not UTF-8": lambda project: append_bytes(project, b"caf\xe9\n"),
    "NUL bytes": lambda project: append_bytes(project, "A: Yes".encode("utf-16")),
    "no setting leese": lambda project: project.settings('leese = "1h"'),
    "Correct it": lambda project: project.settings("lease = "),
}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("cause", BREAKAGES)
def test_every_guard_holds_and_the_cause_is_told_once(project, held, clock, host, cause):
    session = Agent(host, project.root, "s1", clock).start()
    BREAKAGES[cause](project)
    before = project.file.read_bytes()

    first = session.refusal("a.py")
    assert "Ana" in first and cause in first
    later = [session.refusal("a.py"), *(refusal(session, line) for line in ("rm a.py", "git reset --hard"))]
    assert all("Ana" in each and cause not in each for each in later)
    assert session.refusal("free.py") is session.after_tool() is None
    assert len(session.warnings) == 1 and cause in session.warnings[0]

    other = Agent(host, project.root, "s2", clock).start()
    assert cause in other.briefing and session.name in other.refusal("free.py")
    assert project.file.read_bytes() == before


@pytest.mark.parametrize("cause", BREAKAGES)
def test_the_commit_guard_holds(project, cause):
    project.board("Ana").claim(project.write("a.py", ""))
    project.git("add", "a.py")
    BREAKAGES[cause](project)
    assert cause in project.run("check", "--staged", "--as", "Ben", code=3).stderr


def test_a_board_that_was_never_seen_whole_guards_by_what_can_be_read(project, held, clock):
    append_bytes(project, b"caf\xe9\n")
    for path in project.file.parent.glob("board.md.sqlite*"):
        path.unlink()
    shutil.rmtree(project.root / ".git/board-spare")
    assert "Ana" in Agent("claude", project.root, "s1", clock).refusal("a.py")


def test_the_settings_that_are_right_still_count(project, held, clock):
    project.settings("auto_claim = false\nleese = 1")
    one, two = (Agent("claude", project.root, id, clock).start() for id in ("s1", "s2"))
    assert one.refusal("free.py") is two.refusal("free.py") is None


def test_a_bug_is_told_once(project, held, clock, monkeypatch):
    session = Agent("claude", project.root, "s1", clock).start()
    monkeypatch.setattr(on_event, "why_refused", lambda *_: 1 / 0)
    call = {"tool_name": "Bash", "tool_input": {"command": "rm a.py"}}
    assert "not guarded. ZeroDivisionError" in session.context("PreToolUse", **call)
    assert session.send("PreToolUse", **call) is None and len(session.warnings) == 1


@needs_posix
def test_missing_git_is_told(project, held, clock, monkeypatch, tmp_path):
    session = Agent("claude", project.root, "s1", clock).start()
    monkeypatch.setenv("PATH", str(tmp_path))
    told = session.context("PreToolUse", tool_name="Bash", tool_input={"command": "git reset --hard"})
    assert "git commands are not guarded" in told


def test_a_fault_at_a_step_that_cannot_tell_it_comes_with_the_next(project, held, clock, monkeypatch):
    session, other = (Agent("gemini", project.root, id, clock).start() for id in ("s1", "s2"))
    assert session.after_tool() is None
    monkeypatch.setattr(on_event, "why_refused", lambda *_: 1 / 0)
    assert refusal(session, "rm a.py") is None
    assert other.after_tool() is None
    assert "not guarded. ZeroDivisionError" in session.after_tool()
    assert session.after_tool() is None and len(session.warnings) == 1
