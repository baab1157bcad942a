"""The commands that setup writes, under PowerShell and cmd."""

import json
import os
import shutil
import subprocess

import pytest

from board.actions.team.waking import lacks_waker
from board.agents.shell_line import with_session_for_powershell
from board.hosts.host import as_posix
from board.hosts.registry import host_named
from tests.agents.simulated import Agent
from tests.support import IS_WINDOWS, eventually

POWERSHELL = shutil.which("pwsh")
SETTINGS = {"claude": ".claude/settings.json", "gemini": ".gemini/settings.json", "codex": ".codex/hooks.json"}


def needs_powershell(test):
    return pytest.mark.slow(pytest.mark.skipif(not POWERSHELL, reason="needs PowerShell")(test))


def installed(project, host, event):
    """The hooks that setup has written for the event."""
    project.run("setup", host)
    hooks = json.loads((project.root / SETTINGS[host]).read_bytes())["hooks"]
    return [hook for group in hooks[event] for hook in group["hooks"]]


def in_powershell(command):
    return [POWERSHELL, "-NoProfile", "-NonInteractive", "-Command", command]


def output_of(command, payload, project, **variables):
    environment = os.environ | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"} | variables
    data = json.dumps(payload, ensure_ascii=False).encode()
    done = subprocess.run(command, input=data, capture_output=True, cwd=project.root, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode(), done.stderr.decode()


def held_edit(project, host):
    project.board("Zoë").claim("größe.py")
    session = Agent(host, project.root, "session-1")
    return session.payload("PreToolUse", **session.edit_call("größe.py"))


@needs_powershell
@pytest.mark.parametrize("host", ["claude", "gemini"])
def test_powershell_briefs_and_refuses(project, host):
    event = "UserPromptSubmit" if host == "gemini" else "SessionStart"
    start = Agent(host, project.root, "session-1").payload(event, source="startup")
    command = installed(project, host, start["hook_event_name"])[0]["command"]
    briefing, errors = output_of(in_powershell(command), start, project)
    assert "Your name on it is" in json.loads(briefing)["hookSpecificOutput"]["additionalContext"] and not errors

    edit = held_edit(project, host)
    command = installed(project, host, edit["hook_event_name"])[0]["command"]
    refusal, errors = output_of(in_powershell(command), edit, project)
    assert "Zoë holds größe.py" in str(json.loads(refusal)) and not errors


@needs_powershell
def test_powershell_runs_copilots_hook(project):
    project.run("setup", "copilot")
    (hook,) = json.loads((project.root / ".github/hooks/board.json").read_bytes())["hooks"]["PreToolUse"]
    refusal, _ = output_of(in_powershell(hook["command"]), held_edit(project, "claude"), project)
    assert json.loads(refusal)["permissionDecision"] == "deny"


@needs_powershell
@pytest.mark.parametrize("host", ["claude", "gemini"])
def test_without_board_powershell_steps_aside(project, host):
    start = Agent(host, project.root, "session-1").payload("SessionStart", source="startup")
    for hook in installed(project, host, "SessionStart"):
        assert output_of(in_powershell(hook["command"]), start, project, PATH=os.defpath) == ("", "")


@needs_powershell
def test_the_waker_rings_through_powershell(project):
    (command,) = [hook["command"] for hook in installed(project, "claude", "Stop") if hook.get("asyncRewake")]
    session = Agent("claude", project.root, "session-1").start()
    session.prompt()
    session.stop()
    with subprocess.Popen(in_powershell(command), stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as waker:
        try:
            waker.stdin.write(json.dumps(session.payload("Stop")))
            waker.stdin.close()
            eventually(lambda: not lacks_waker(project.context().store, session.id))
            project.board("Bo").post("status", "News.", to=session.name)
            assert waker.wait(30) == 2 and '"wake"' in waker.stderr.read()
        finally:
            session.end()


@pytest.mark.skipif(not IS_WINDOWS, reason="needs cmd")
def test_cmd_runs_the_hook_of_codex_and_steps_aside_without_board(project):
    line = f'cmd /d /s /c "{installed(project, "codex", "PreToolUse")[0]["commandWindows"]}"'
    refusal, errors = output_of(line, held_edit(project, "codex"), project)
    assert "Zoë holds größe.py" in str(json.loads(refusal)) and not errors
    assert output_of(line, {}, project, PATH=os.path.dirname(os.environ["COMSPEC"])) == ("", "")


@needs_powershell
@pytest.mark.parametrize("line", ["board post status 'It is done.'", "echo first; board post status Done"])
def test_a_call_in_powershell_is_signed(project, line):
    project.run("init")
    session = Agent("claude", project.root, "it's-session-1").start()
    signed = with_session_for_powershell(line, session.id)
    assert with_session_for_powershell(signed, session.id) == signed
    output_of(in_powershell(signed), {}, project)
    assert [post.author for post in project.board().read().posts] == [session.name]


@pytest.mark.parametrize(
    ("line", "read_as"),
    [
        ("git reset --hard", "git reset --hard"),
        (r"git add src\cart.py; git commit -m 'Fares'", "git add src/cart.py; git commit -m 'Fares'"),
        (r"echo 'A: Yes' >> .agent\temp\board.md", "tee -a -- .agent/temp/board.md"),
        ("Add-Content -Path 'my notes.md' -Value x", "tee -a -- 'my notes.md'"),
        ("'x' | Out-File a.md -Append", "tee -a -- a.md"),
        ("echo 'a > b.md'", ""),
        ("Get-Content a.md", ""),
        ("git checkout $file", ""),
        ("rm cart.py -WhatIf", ""),
        ("echo 'a'' ; git reset --hard ; ''b'", ""),
    ],
)
def test_only_plain_git_and_plain_writes_are_read_outside_a_posix_shell(line, read_as):
    assert as_posix(line) == read_as


def test_the_powershell_tool_is_refused_a_reset_and_nothing_that_is_unclear(project):
    project.write("cart.py", "old\n")
    project.commit()
    project.board("Ana").claim("cart.py")
    project.write("cart.py", "new\n")
    session = Agent("claude", project.root, "session-1").start()
    assert "PowerShell" in host_named("claude").watched_tools()
    assert "Ana" in session.refusal("", tool_name="PowerShell", tool_input={"command": "git reset --hard"})
    assert session.refusal("", tool_name="PowerShell", tool_input={"command": "rm cart.py -WhatIf"}) is None
