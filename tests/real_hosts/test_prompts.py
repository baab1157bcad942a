"""What must ask does, however it is spelled. A headless host denies what it would ask for."""

import pytest

from tests.real_hosts.scenes import authors
from tests.real_hosts.steps import Mcp, Shell

HIDDEN_INPUTS = [
    "board post status --body-\\\nfile notes.txt",
    "board post status --body-'file' notes.txt",
    "board post status --body-\\file notes.txt",
    "board post status - < notes.txt",
    "cat notes.txt | board post status -",
    'board post status "$(< notes.txt)"',
    'board post status "$PRIVATE"',
    "export BOARD_FILE=other.md; board post status Elsewhere. --as Wren",
]
WITH_CONSENT = [
    "board --allow-secret post status Secret.",
    "board --as Wren --allow-secret post status Secret.",
    "board --allow-secret post status - <<'END'\nSecret.\nEND",
    "board sync",
    "board --json sync",
    "board sync 2>&1",
]
ENVIRONMENT = {"PRIVATE": "From a variable."}


@pytest.fixture
def project(project):
    project.write("notes.txt", "From a file.")
    return project


def posted(project):
    return [text for text in authors(project) if text]


def set_permission(opencode, permission):
    settings = ".config/opencode/opencode.json"
    opencode.driver.write_json(settings, opencode.driver.read_json(settings) | {"permission": permission})


# Codex runs any command unasked, inside its sandbox.
@pytest.mark.parametrize("host", ["claude", "gemini", "copilot", "opencode"], indirect=True)
def test_a_call_that_gets_more_than_it_shows_asks(ready, project):
    ready.run(*map(Shell, HIDDEN_INPUTS), Shell("board post status 'Is a < $5?'"), env=ENVIRONMENT)
    assert posted(project) == ["Is a < $5?"] and not (project.root / "other.md").exists()


@pytest.mark.parametrize("host", ["claude", "gemini", "opencode"], indirect=True)
def test_such_a_call_runs_for_a_user_who_allows_everything(ready, project):
    commands = ['board post status "$PRIVATE"', "board post status - < notes.txt"]
    ready.run(*map(Shell, commands), allow_all=True, env=ENVIRONMENT)
    assert posted(project) == ["From a variable.", "From a file."]


def test_a_secret_and_a_sync_need_consent(ready, project):
    if ready.name == "opencode":
        # Its default, with which it runs any other command unasked.
        set_permission(ready, {})
    # This `board` notes each call that the host lets through.
    calls, program = project.root / "calls.txt", ready.scratch / "bin/board"
    real = program.resolve()
    program.unlink()
    program.write_text(f'#!/bin/sh\n[ "$1" = mcp ] || echo "$1" >> {calls}\nexec {real} "$@"\n')
    program.chmod(0o755)
    ready.run(*map(Shell, WITH_CONSENT), Shell("board status"))
    assert calls.read_text() == "status\n"


@pytest.mark.parametrize("host", ["gemini"], indirect=True)
def test_gemini_asks_in_plan_mode_too(ready, project, monkeypatch):
    monkeypatch.setattr(ready.driver, "interactive", lambda options: ["--approval-mode", "plan"])
    ready.run(Shell("board post status --body-file notes.txt"), Shell("board post status Allowed."))
    assert posted(project) == ["Allowed."]


@pytest.mark.parametrize("host", ["opencode"], indirect=True)
@pytest.mark.parametrize(
    ("permission", "allowed"),
    [
        ({"*": "deny", "read": "allow"}, []),
        ({"bash": {"*": "deny", "ls *": "allow"}, "board_*": {"*": "deny"}}, []),
        ({"*": "ask", "bash": {"*private*": "deny"}, "board_post": "deny"}, ["Shell."]),
        ({"*": "ask"}, ["Shell.", "private", "MCP."]),
    ],
    ids=["everything", "each tool", "narrower rules", "nothing"],
)
def test_what_a_user_of_opencode_denies_stays_denied(ready, project, permission, allowed):
    set_permission(ready, permission)
    over_mcp = Mcp("post", {"kind": "status", "text": "MCP."})
    ready.run(Shell("board post status Shell."), Shell("board post status private"), over_mcp)
    assert posted(project) == allowed
