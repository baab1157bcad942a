"""What the board learns of a session that is busy, or whose model fails."""

import time

import pytest

from board import Refused
from tests.real_hosts.scenes import name_in
from tests.real_hosts.steps import Say, Shell
from tests.support import eventually


def test_a_task_is_held_through_a_command_that_outlasts_its_lease(ready, project):
    project.board("Lead").tasks.add("Build it.", paths=["api/routes.py"])
    waiting = "touch began; until [ -e asked ]; do sleep 0.2; done"
    running = ready.start(Shell("board task next --ttl 6s"), Shell(waiting), allow_all=True)
    eventually((project.root / "began").exists, seconds=90)
    time.sleep(7)
    with pytest.raises(Refused, match="is taken by"):
        project.board("Ben").tasks.next()
    project.write("asked", "")
    assert "Your lease" not in running.finish().text


@pytest.mark.parametrize("host", ["claude", "copilot", "opencode"], indirect=True)
def test_a_turn_that_fails_is_shown_so(ready, project):
    def stopped_by():
        return next(agent.stopped_by for agent in project.board().status().agents if agent.name == name)

    terminal = ready.terminal()
    name = name_in(terminal.run(Say()).first_request)
    for status, cause in ((400, "error"), (429, "usage limit")):
        ready.model.failing_with = status
        terminal.type(f"Fail with {status}.")
        eventually(lambda cause=cause: stopped_by() == cause)
