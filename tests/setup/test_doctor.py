import json
import shutil
import subprocess

import pytest

from board.api import Board, FrontEnd
from board.hosts.registry import host_named
from board.setup import run
from board.store import locks
from tests.agents.simulated import HOSTS, Agent
from tests.support import HAS_GIT, needs_git

TARGETS = [*HOSTS, "git"] if HAS_GIT else HOSTS


@pytest.fixture
def project(project):
    if not HAS_GIT:
        # A repository that git cannot be asked about is a fault of its own.
        shutil.rmtree(project.root / ".git")
    project.write(".prettierrc", "{}")
    run.install(project.context(), TARGETS, is_dry=False)
    return project


def faults(project):
    return [
        check
        for check in Board(cwd=project.root, _front_end=FrontEnd(on_fault=print)).doctor()
        if check.state == "fault"
    ]


def test_healthy_project_passes(project):
    lines = project.run("doctor").stdout.splitlines()
    passed = {line.split()[1].rstrip(":") for line in lines if line.startswith("ok")}
    assert passed >= {"board", "lock", "sidecar", "programs", "formatters", *TARGETS}


@pytest.mark.parametrize(
    ("lost", "fix"),
    [
        (".claude/settings.json", "board setup claude"),
        (".claude/skills/board/SKILL.md", "board setup claude"),
        (".codex/config.toml", "board setup codex"),
        ("GEMINI.md", "board setup gemini"),
        (".prettierignore", "board setup claude codex gemini"),
        pytest.param(".git/hooks/pre-commit", "board setup git", marks=needs_git),
        pytest.param(".gitattributes", "board setup git", marks=needs_git),
    ],
)
def test_each_missing_part_is_a_fault_that_its_fix_mends(lost, fix, project):
    (project.root / lost).unlink()
    [fault] = faults(project)
    assert (fault.message.partition(":")[0], fault.fix) == (lost, fix)
    run.install(project.context(), fix.split()[2:], is_dry=False)
    assert faults(project) == []


def test_fresh_clone_is_told_what_git_did_not_copy(project, tmp_path):
    project.commit()
    subprocess.run(["git", "clone", "-q", project.root, tmp_path / "clone"], check=True)
    said = project.run("doctor", cwd=tmp_path / "clone", code=1).stdout
    for part in ("board init", "the pre-commit guard", "the merge driver", "fix: board setup git"):
        assert part in said


def test_stuck_lock(project):
    project.settings("lock_timeout = 0.05")
    with locks.locked(f"{project.file}.lock", 1):
        [fault] = [check for check in project.json("doctor", code=1)["checks"] if check["state"] == "fault"]
    assert fault["name"] == "lock"
    assert "end the stuck process" in fault["fix"]


def test_unusable_sidecar(project):
    for path in project.file.parent.glob("board.md.sqlite*"):
        path.unlink()
    project.file.with_name("board.md.sqlite").mkdir()
    assert [fault.name for fault in faults(project)] == ["sidecar"]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        (".claude/settings.local.json", '{"disableAllHooks": true}', "disableAllHooks"),
        (".cursor/hooks.json", '{"hooks": {"stop": [{"command": "board-hook claude"}]}}', "twice"),
        (".mcp.json", "{", "not JSON"),
        (".agent/board.toml", "leese = 1", "Did you mean lease?"),
    ],
)
def test_settings_that_defeat_the_hooks(name, content, said, project):
    project.write(name, content)
    [fault] = faults(project)
    assert said in fault.message + fault.fix


def test_programs_off_the_path(project, monkeypatch):
    monkeypatch.setenv("PATH", str(project.root))
    assert "board-hook is not on the PATH." in [fault.message for fault in faults(project)]


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_outdated_hooks_are_a_fault_and_the_briefing_says_to_run_setup(project, host):
    assert "board setup" not in Agent(host, project.root, "s1").start().briefing
    path = project.root / host_named(host).hooks_file
    settings = json.loads(path.read_text())
    del settings["hooks"]["SessionEnd"]
    path.write_text(json.dumps(settings))
    assert [fault.fix for fault in faults(project)] == [f"board setup {host}"]
    assert f"board setup {host}" in Agent(host, project.root, "s2").start().briefing
