import os
import subprocess
import sys

import pytest

from board.setup import run
from tests.agents.simulated import Agent
from tests.support import needs_git

pytestmark = needs_git


def install(project):
    return run.install(project.context(), ["git"], is_dry=False)


def commit(project, **env):
    project.git("add", "-A")
    command = ["git", "commit", "-q", "--allow-empty", "-m", "work"]
    return subprocess.run(command, cwd=project.root, env={**os.environ, **env}, capture_output=True, text=True)


def test_commit_of_a_held_file_is_refused_except_for_its_holder(project):
    install(project)
    Agent("claude", project.root, "s1").refusal("a.py")
    project.write("a.py", "through a shell")
    assert "holds a.py" in commit(project, BOARD_AGENT="Cy").stderr
    assert commit(project, CLAUDE_CODE_SESSION_ID="s1").returncode == 0


@pytest.mark.parametrize("held", ["old.py", "new.py"])
def test_both_names_of_a_rename_count(held, project):
    project.write("old.py", "content\n" * 20)
    project.commit()
    install(project)
    project.board("Bo").claim(held)
    project.git("mv", "old.py", "new.py")
    refused = commit(project, BOARD_AGENT="Cy")
    assert refused.returncode == 1
    assert f"Bo holds {held}" in refused.stderr


def test_failure_of_the_tool_does_not_stop_a_commit(project):
    install(project)
    project.settings("not toml")
    assert commit(project).returncode == 0


@pytest.mark.parametrize(
    ("folder", "script"),
    [
        (".git/hooks", "#!/bin/sh -e\necho theirs ran >&2\nexit 1\n"),
        ("my hooks", f"#!{sys.executable}\nraise SystemExit('theirs ran')\n"),
    ],
)
def test_existing_hook_still_runs_and_comes_back(folder, script, project):
    hook = project.write(f"{folder}/pre-commit", script)
    hook.chmod(0o755)
    project.git("config", "core.hooksPath", folder)
    install(project)
    assert {outcome.action for outcome in install(project).outcomes} == {"unchanged"}
    theirs = commit(project)
    assert (theirs.returncode, theirs.stderr) == (1, "theirs ran\n")
    project.board("Bo").claim("a.py")
    project.write("a.py", "")
    assert "Bo holds a.py" in commit(project).stderr
    run.remove(project.context(), ["git"], is_dry=False)
    assert (hook.read_text(), os.access(hook, os.X_OK)) == (script, True)
    assert not hook.with_name("pre-commit.before-board").exists()


def test_merge_driver_is_installed_and_removed(project):
    config = (project.root / ".git/config").read_text()
    run.install(project.context(), ["git"], is_dry=True)
    assert (project.root / ".git/config").read_text() == config
    install(project)
    assert project.git("config", "merge.board.driver").startswith("board merge %O %A %B %L %P || git merge-file ")
    for path in (".agent/temp/board.md", ".agent/archive/2026-03-02.md"):
        assert project.git("check-attr", "merge", path).endswith(": board")
    run.remove(project.context(), [], is_dry=False)
    assert (project.root / ".git/config").read_text() == config
    assert not (project.root / ".gitattributes").exists()
    assert not (project.root / ".git/hooks/pre-commit").exists()
