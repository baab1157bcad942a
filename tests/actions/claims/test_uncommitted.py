"""What claims and commits know of git."""

import os
import shutil
import subprocess
import sys

import pytest

from board import Board
from tests.agents.simulated import Agent
from tests.support import Project, eventually, git_is_before

LINES = "".join(f"line {number}\n" for number in range(1, 71))


@pytest.fixture(autouse=True)
def files(project):
    project.write("a.py", LINES), project.write("src/b.py", "b\n")
    project.commit()
    project.git("branch", "-M", "main")


@pytest.fixture
def other(project, tmp_path):
    project.git("worktree", "add", "-q", "-b", "feature", str(tmp_path / "other"))
    return Project(tmp_path / "other")


def warnings(where, *arguments):
    return where.json(*arguments, "--as", "Ben")["warnings"]


def commit_as(where, name, *arguments):
    environment = os.environ | {"BOARD_AGENT": name}
    command = ["git", "commit", "-m", "work", *arguments]
    return subprocess.run(command, cwd=where.root, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("ending", ["release", "leave", "task done", "lapse"])
def test_whoever_comes_next_is_told_of_uncommitted_changes(project, other, ana, clock, ending):
    task = ana.tasks.add("Edit", paths=["src/", "a.py"])
    ana.tasks.next()
    project.write("src/b.py", "Ana's\n")
    endings = {"release": ana.release, "leave": ana.leave, "task done": lambda: ana.tasks.done(task.id), "lapse": list}
    endings[ending]()
    assert ("Still uncommitted: src/b.py." in project.notices) == (ending != "lapse")
    assert warnings(other, "claim", "src/*.py") == [
        "Ana has uncommitted changes to src/b.py in the worktree ., on branch main."
    ]
    assert warnings(project, "claim", "a.py") == []


def test_a_change_that_was_committed_is_no_longer_theirs(project, ana):
    ana.claim("a.py"), project.write("a.py", "Ana's\n"), ana.release()
    assert warnings(project, "claim", "a.py") == ["Ana has uncommitted changes to a.py here, on branch main."]
    project.run("release", "--as", "Ben")
    assert not any("Ben" in each for each in project.json("claim", "a.py", "--as", "Cy")["warnings"])
    project.run("release", "--as", "Cy")
    project.commit(), project.write("a.py", "somebody's\n")
    assert not any("Ana" in each for each in warnings(project, "claim", "a.py"))


def test_commits_on_anothers_branch_are_named_until_they_are_here(project, other):
    other.run("claim", "a.py", "--as", "Ana"), other.write("a.py", "Ana's\n"), other.commit()
    assert other.json("release", "--as", "Ana")["warnings"] == []
    assert warnings(project, "claim", "**") == ["Ana's branch feature has commits to a.py that this checkout lacks."]
    project.git("merge", "--squash", "feature"), project.commit("squashed")
    assert warnings(project, "claim", "a.py") == []


def told_on_claiming(project, path):
    project.notices.clear()
    ben = project.board("Ben")
    ben.claim(path), ben.release()
    return [notice for notice in project.notices if "this checkout lacks" in notice]


@pytest.mark.parametrize("has_hooks", [False, True])
@pytest.mark.parametrize("ending", ["release", "leave", "task done"])
def test_a_branch_is_named_after_its_agent_has_gone_on_to_the_next(project, other, ending, has_hooks):
    task = project.board("Lead").tasks.add("Edit")
    session = Agent("claude", other.root, "s1").start() if has_hooks else None
    ana = session.shell("Ana") if session else other.board("Ana")
    ana.tasks.next() if ending == "task done" else ana.claim("a.py")
    other.git("switch", "-c", "first")
    assert not session or session.refusal("a.py") is None
    other.write("a.py", "Ana's\n"), other.commit()
    {"release": ana.release, "leave": ana.leave, "task done": lambda: ana.tasks.done(task.id)}[ending]()
    other.git("switch", "-c", "second", "main"), ana.claim("src/b.py")
    assert not session or session.refusal("a.py") is None
    session and session.stop()
    assert told_on_claiming(project, "a.py") == ["Ana's branch first has commits to a.py that this checkout lacks."]
    project.git("branch", "-D", "first")
    assert told_on_claiming(project, "a.py") == []


def test_a_branch_is_named_that_its_agent_left_before_releasing(project, other):
    ana = other.board("Ana")
    ana.claim("src/*.py"), other.write("src/b.py", "Ana's\n"), other.commit()
    other.git("switch", "-c", "second", "main"), ana.release()
    assert told_on_claiming(project, "src/") == [
        "Ana's branch feature has commits to src/b.py that this checkout lacks."
    ]


@pytest.mark.parametrize("way", ["merge feature", "merge --squash feature", "cherry-pick ..feature"])
def test_a_branch_whose_changes_came_here_is_not_named_even_after_further_changes(project, other, way):
    ana = other.board("Ana")
    ana.claim("**")
    for word in ("draft", "five"):
        other.write("a.py", LINES.replace("line 5\n", f"{word}\n")), other.write("é b.bin", f"\0{word}"), other.commit()
    ana.release()
    project.write("a.py", LINES.replace("line 60\n", "sixty\n")), project.commit()
    assert "a.py and é b.bin" in told_on_claiming(project, "**")[0].replace(", ", " and ")
    project.git(*way.split()), project.commit()
    project.write("a.py", "rewritten\n"), project.write("é b.bin", "\0again"), project.commit()
    assert told_on_claiming(project, "**") == []
    other.write("é b.bin", "\0more"), other.commit()
    assert told_on_claiming(project, "**") == ["Ana's branch feature has commits to é b.bin that this checkout lacks."]


@pytest.mark.parametrize("host", ["claude", "gemini"])
def test_a_first_edit_is_told_once(project, ana, clock, host):
    ana.init()
    first, second = (Agent(host, project.root, f"session-{number}", clock).start() for number in (1, 2))
    assert first.refusal("a.py") is None
    project.write("a.py", "changed\n"), first.stop()
    said = str([(second.send("PreToolUse", **second.edit_call("a.py")), second.after_tool()) for _ in range(2)])
    assert said.count(f"{first.name} has uncommitted changes to a.py here") == 1


def test_status_and_the_briefing_show_where_each_agent_works(project, other, tmp_path):
    other.run("join", "--as", "Ana")
    assert "(working, branch feature in ../other)" in project.run("join", "--as", "Ben").stdout
    assert "Ben (working, branch main)" in project.run("status").stdout
    agents = {each["name"]: (each["branch"], each["worktree"]) for each in project.json("status")["agents"]}
    assert agents == {"Ana": ("feature", "../other"), "Ben": ("main", ".")} and str(tmp_path) not in project.text


def test_a_claim_works_without_git(project, ana, monkeypatch):
    ana.claim("a.py"), project.write("a.py", "Ana's\n"), ana.release()
    monkeypatch.setenv("PATH", "")
    assert project.board("Ben").claim("a.py").paths == ("a.py",)


def test_a_change_within_my_lines_may_be_committed(project):
    project.run("setup", "git"), project.commit()
    project.board("Ana").claim("a.py:1-10"), project.board("Ben").claim("a.py:50-60")
    project.write("a.py", LINES.replace("line 5\n", "five\nand more\n"))
    assert commit_as(project, "Cy", "-a").returncode and not commit_as(project, "Ana", "-a").returncode
    project.write("a.py", LINES.replace("line 55\n", ""))
    assert "Ben holds" in commit_as(project, "Ana", "-a").stderr


@pytest.mark.parametrize(
    "way", [["merge", "main"], ["cherry-pick", "main"], ["merge", "--squash", "main"], ["rebase", "main"]]
)
def test_what_merely_arrives_may_be_committed(project, other, way):
    # An older git keeps no record of what it has merged by itself. The guard then goes by the arriving commit's files.
    has_record = not git_is_before(2, 34)
    if "--squash" in way and not has_record:
        pytest.skip("before git 2.34, nothing says what a squash brings")
    project.run("setup", "git")
    mine, theirs = (other, project) if way[0] != "rebase" else (project, other)
    theirs.write("a.py", LINES.replace("line 1\n", "Ana's\n")), theirs.write("src/b.py", "one\n"), theirs.commit()
    mine.write("a.py", LINES + "older\n"), mine.write("src/b.py", "two\n"), mine.commit()
    project.board("Ana").claim("a.py")
    other.git(*way, check=False)
    merged = (other.root / "a.py").read_text()
    other.write("src/b.py", "resolved\n")
    if has_record:
        other.write("a.py", merged + "slipped in\n")
        assert "Ana holds" in commit_as(other, "Ben", "-a").stderr
    other.write("a.py", merged)
    assert commit_as(other, "Ben", "-a").returncode == 0


@pytest.mark.parametrize("has_own_board", [False, True])
def test_a_submodule_shares_the_board_unless_it_has_its_own(project, tmp_path, has_own_board):
    library = Project(tmp_path / "library")
    library.git("init", "-q"), library.write("c.py", "c\n"), library.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "lib")
    if has_own_board:
        project.write("lib/.agent/temp/board.md", "# Board\n")
    project.board("Ana").claim("lib/c.py")
    project.run("claim", "c.py", "--as", "Ben", cwd=project.root / "lib", code=0 if has_own_board else 3)
    if not has_own_board:
        project.write("lib/c.py", "Ana's\n"), project.git("-C", "lib", "add", "c.py")
        assert Board(cwd=project.root / "lib", agent="Ben").check(staged=True)[0].paths == ["lib/c.py"]
        assert project.json("release", "--as", "Ana")["warnings"] == ["Still uncommitted: lib/c.py."]


def test_the_guard_outlasts_huskys_install(project):
    def install():
        shutil.rmtree(project.root / ".husky/_", ignore_errors=True)
        project.write(".husky/_/pre-commit", '#!/bin/sh\nsh -e "$(dirname "$0")/../pre-commit"\n').chmod(0o755)

    project.write(".husky/pre-commit", "echo linted\n"), project.git("config", "core.hooksPath", ".husky/_")
    install(), project.run("setup", "git"), install()
    project.board("Ana").claim("a.py"), project.write("a.py", "x\n")
    assert "Ana holds" in commit_as(project, "Ben", "-a").stderr and "linted" in commit_as(project, "Ana", "-a").stderr
    project.run("setup", "git", "--remove")
    assert (project.root / ".husky/pre-commit").read_text() == "echo linted\n"


def test_a_global_hooks_folder_is_warned_of(project, tmp_path):
    project.git("config", "--global", "core.hooksPath", str(tmp_path / "hooks"))
    done = project.run("setup", "git")
    assert "runs in every repository" in done.stdout + done.stderr


def test_without_board_a_merge_ends_in_markers(project):
    project.run("setup", "git"), project.run("init", "--track"), project.commit()
    project.git("checkout", "-qb", "side"), project.handwrite("\nTheirs.\n"), project.commit()
    project.git("checkout", "-q", "main"), project.handwrite("\nOurs.\n"), project.commit()
    path = os.path.dirname(shutil.which("git"))
    assert subprocess.run(["git", "merge", "side"], cwd=project.root, env=os.environ | {"PATH": path}).returncode
    assert all(words in project.text for words in ("<<<<<<<", "Theirs.", "Ours."))


def test_pre_commit_passes_a_tracked_board_while_agents_post(project):
    project.run("init", "--track")
    hooks = [("lint", "board lint .agent/temp/board.md"), ("slow", "sh -c 'touch .git/running; sleep 1'")]
    entries = (
        f"{{id: {id}, name: {id}, entry: {entry}, language: system, pass_filenames: false}}" for id, entry in hooks
    )
    project.write(".pre-commit-config.yaml", f"repos: [{{repo: local, hooks: [{', '.join(entries)}]}}]\n")
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], cwd=project.root, check=True)
    ana = project.board("Ana")
    ana.post("status", "Staged."), project.git("add", "-A"), ana.post("status", "Not staged.")
    with subprocess.Popen(["git", "commit", "-m", "work"], cwd=project.root) as committing:
        eventually(lambda: (project.root / ".git/running").exists() or committing.poll() is not None)
        ana.post("status", "Meanwhile.")
    assert committing.returncode == 0 and ana.lint().findings == []
    assert all(words in project.text for words in ("Staged.", "Not staged.", "Meanwhile."))
