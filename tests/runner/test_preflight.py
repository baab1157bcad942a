"""What is refused before anything is spent, and the dry run."""

import os
import shutil

import pytest

from tests.support import SCRIPTS


@pytest.fixture
def job(job):
    return job.plan("1. One\n2. Two (after 1)\n")


@pytest.fixture
def with_claude(tmp_path):
    """An environment whose only host is a `claude` that is never to be started."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for program in ("git", "sh"):
        (folder / program).symlink_to(shutil.which(program))
    (folder / "claude").write_text("#!/bin/sh\nexit 99\n")
    (folder / "claude").chmod(0o755)
    return {"PATH": os.pathsep.join([str(folder), str(SCRIPTS)])}


def assert_nothing_happened(job):
    assert not job.project.file.exists() and job.turns == [] and job.leftovers() == []
    assert job.project.git("branch", "--list", "board/*") == "" and "board." not in job.project.git("config", "-l")


@pytest.mark.parametrize(
    ("options", "code", "said"),
    [
        ((), 2, "--no-check"),
        (("--check", "echo 1 failed; false"), 3, "before any agent has worked"),
        (("--check", "true", "--prepare", "false"), 3, "The preparation fails"),
        (("--no-check", "--host", "cluade"), 2, "Did you mean claude?"),
        (("--no-check", "--host", "codex"), 2, "`codex` is not on the PATH"),
        (("--no-check", "--host", "claude"), 2, "board setup claude"),
    ],
)
def test_a_run_that_cannot_work_is_refused_and_leaves_nothing(job, with_claude, options, code, said):
    assert said in job.run(*options, check=None, code=code, env=with_claude).stderr
    assert_nothing_happened(job)


def test_a_dry_run_shows_the_order_and_each_command_line(job, project, with_claude):
    project.run("setup", "claude", env=with_claude)
    assert "commit what it writes" in project.run("run", "plan.md", "--no-check", code=2, env=with_claude).stderr
    project.commit()
    shutil.rmtree(project.file.parent, ignore_errors=True)
    said = job.run("--dry-run", "--host", "claude", "--allow", "npm run lint", env=with_claude).stdout
    assert said.index("plan/1 One") < said.index("Then:") < said.index("plan/2 Two")
    assert "claude --print" in said and "Bash(npm run lint)" in said and f"sh -c '{job.command}'" in said
    assert list(project.json(*job.arguments("--dry-run"), env=with_claude)["commands"]) == ["command"]
    assert list(project.json("run", "plan.md", "--no-check", "--dry-run", env=with_claude)["commands"]) == ["claude"]
    assert_nothing_happened(job)


@pytest.mark.slow
def test_a_job_whose_base_was_red_goes_on_from_the_commit_that_mends_it(job, project):
    project.write("old.txt", "broken")
    project.commit()
    project.run("task", "add", "--plan", "plan.md", "--as", "Lead")
    job.run(code=3)
    project.write("old.txt", "mended")
    project.commit()
    job.run()
    assert job.landed("old.txt") == "mended"


@pytest.mark.slow
def test_the_check_is_kept_and_an_agent_cannot_change_it(job, project):
    job.task(1, "board task fail $BOARD_TASK No.")
    job.run(code=1)
    as_agent = {"BOARD_SESSION": "one"}
    assert "only the owner" in job.run("--no-check", check=None, code=3, env=as_agent).stderr
    assert "grep -r broken" in project.run("run", "--command", job.command, code=1, env=as_agent).stdout


@pytest.mark.slow
def test_a_command_that_is_not_there_stops_the_run_and_costs_no_attempt(job, project):
    said = project.run("run", "plan.md", "--no-check", "--command", "./agent.sh", code=1).stdout
    assert "only committed files" in said and not project.board().read(kind="rejection").posts
    job.run()
    assert job.turns == ["1", "2"]
