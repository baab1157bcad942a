"""What a headless launch allows."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from board.agents.on_call import permit_call
from board.hosts.headless import Launch
from board.hosts.headless_commands import is_listed, parts_of
from board.hosts.registry import NAMES, host_named

CHECK = "uv run pytest -q && (cd web; npm test > log) && lint $(git ls-files)"
LAUNCH = Launch("/work", "/main", "/main/.git", "/main/.agent/temp", "/scratch", [CHECK], resume=None)


def test_a_line_is_cut_only_where_the_shell_cuts_it():
    assert parts_of(["A=1 test -k 'a && b' 2>&1 | tee x", "tee x || echo $(date)"]) == [
        "A=1 test -k 'a && b' 2>&1",
        "A=1 test -k 'a && b'",
        "tee x",
        "echo $(date)",
        "date",
    ]


@pytest.mark.parametrize(
    "line",
    [
        CHECK,
        "uv run pytest -q",
        "uv run pytest -q -k 'a; b' tests/*.py 2>&1 | tail -5",
        "cd /work && npm test > log",
        "lint $(git ls-files) && git diff --stat >/dev/null",
    ],
)
def test_parts_with_plain_arguments_are_listed(line):
    assert is_listed(line, [CHECK], "/work")


@pytest.mark.parametrize(
    "line",
    [
        "uv run python",
        "uv run pytest -quiet",
        "uv run pytest -q; rm x",
        "uv run pytest -q & rm x",
        "uv run pytest -q\nrm x",
        'uv run pytest -q "$(rm x)"',
        "uv run pytest -q `rm x`",
        "uv run pytest -q > x",
        "uv run pytest -q 'open",
        "PATH=. uv run pytest -q",
        "cd /main && uv run pytest -q",
        "git diff --out'put'=x",
        "git commit",
        "rm x && npm test > log",
        "board run",
        "board --json sync",
    ],
)
def test_nothing_else_is_listed(line):
    assert not is_listed(line, [CHECK, "board"], "/work")


@pytest.mark.parametrize("name", ["claude", "copilot"])
def test_the_hook_permits_the_check_only_within_a_launch(name, monkeypatch):
    host, replies = host_named(name), []
    asked = {"hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {"command": CHECK}}
    event = host.read_event(asked | {"session_id": "s"})
    monkeypatch.delenv("BOARD_RUN_COMMANDS", raising=False)
    permit_call(host, event, replies.append)
    assert replies == []
    for variable, value in host.command_line(LAUNCH).env.items():
        monkeypatch.setenv(variable, value)
    permit_call(host, event, replies.append)
    assert replies == [host.permit()]


@pytest.mark.parametrize("name", NAMES)
def test_a_launch_bypasses_nothing_and_writes_only_in_its_own_folder(name):
    host = host_named(name)
    line = host.command_line(LAUNCH._replace(resume="s-1"))
    assert line.argv[0] == host.program and any(word.endswith("s-1") for word in line.argv)
    assert not re.search(r"(?i)danger|bypass|yolo|trust|allow.all|--auto\b", " ".join([*line.argv, *line.env]))
    assert all(Path(path).parent.name == "scratch" for path in line.files)


@pytest.mark.parametrize("name", NAMES)
def test_setup_writes_the_files_that_a_launch_needs(name, project, tmp_path):
    project.run("setup", name, env={"HOME": str(tmp_path)})
    assert all((project.root / path).is_file() for path in host_named(name).setup_files)


def test_a_command_stays_text_in_each_hosts_rules():
    command = "check '''\"(*)\\ é😀 {file:x}'"
    launch = LAUNCH._replace(commands=[command])
    (policy,) = host_named("gemini").command_line(launch).files.values()
    assert tomllib.loads(policy)["rule"][-1]["commandPrefix"] == [command]
    (settings,) = host_named("claude").command_line(launch).files.values()
    assert r"""Bash(check '''"\(\\*\)\\\\ é😀 {file:x}' *)""" in json.loads(settings)["permissions"]["allow"]
    settings = json.loads(host_named("opencode").command_line(launch).env["OPENCODE_CONFIG_CONTENT"])
    assert settings["permission"]["bash*"]["check '''\"(?)\\ é😀 ?file:x}' *"] == "allow"
