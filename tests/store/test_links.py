"""Links that come with a repository lead nowhere outside it. Those that its user made are followed."""

import os
import sqlite3

import pytest

from tests.agents.simulated import Agent
from tests.support import Project, needs_git, needs_posix
from tests.sync.network import Network

pytestmark = [needs_posix, needs_git]
PRIVATE = "**Me — 2026-03-02 10:00**\nMy private diary\n"


@pytest.fixture
def network(tmp_path):
    return Network(tmp_path)


@pytest.fixture
def outside(tmp_path):
    folder = tmp_path / "outside"
    folder.mkdir()
    for name in ("diary.md", "board.md", "board-2026-01-01.md"):
        (folder / name).write_text(PRIVATE)
    return folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def link(project, name, target):
    path = project.root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def clone_with_link(network, name, target):
    stranger = network.clone("stranger")
    if name == ".agent":
        (stranger.root / ".agent/board.toml").unlink(), (stranger.root / ".agent").rmdir()
    (stranger.root / name).unlink(missing_ok=True)
    link(stranger, name, target)
    stranger.commit(), stranger.git("push", "-q", "origin", "main")
    network.remote.git("symbolic-ref", "HEAD", "refs/heads/main")
    mine = Project(network.folder / "mine")
    mine.git("clone", "-q", str(network.remote.root), ".")
    return mine


FILES = [
    *(
        f".agent/temp/board.md{ending}"
        for ending in ("", ".lock", ".db", ".sqlite", ".sqlite-wal", ".sync", ".tmp", ".html", ".told")
    ),
    ".agent/temp/.gitignore",
    ".agent/archive/board-2026-01-01.md",
    ".agent/board.toml",
    "AGENTS.md",
    "plan.md",
]
FOLDERS = [".agent", ".agent/temp", ".agent/archive", ".claude"]


@pytest.mark.parametrize("name", [*FILES, *FOLDERS])
def test_nothing_outside_is_read_pushed_or_changed(network, outside, name):
    before = contents(outside)
    mine = clone_with_link(network, name, outside if name in FOLDERS else outside / "diary.md")
    commands = [["setup", "claude"], ["post", "Hello."], ["post", "--body-file", "plan.md"], ["report"], ["sync"]]
    said = [mine.run(*command, "--as", "Ana", code=None) for command in (*commands, ["read", "--archived"])]
    told = Agent("claude", mine.root, "s1").context("SessionStart") or ""

    assert contents(outside) == before
    assert "diary" not in "".join(each.stdout + each.stderr for each in said) + told
    assert "private" not in network.remote.git("log", "--all", "-p")
    assert 70 not in [each.returncode for each in said]
    if name.startswith(".agent/temp/board.md."):
        assert "Hello." in network.shared()


@pytest.mark.parametrize("target", ["../../.env", "../../.git/config"])
def test_a_clones_own_files_are_not_part_of_the_repository(network, target):
    mine = clone_with_link(network, ".agent/temp/board.md", target)
    mine.write(".env", "KEY=1\n")
    assert mine.json("post", "Hello.", "--as", "Ana", code=5)["error"]["code"] == "foreign-link"
    assert "came with the repository" in Agent("claude", mine.root, "s1").start().briefing
    assert "Hello" not in mine.text


def test_a_link_within_the_repository_is_followed(project):
    project.write("docs/BOARD.md", "")
    link(project, ".agent/temp/board.md", "../../docs/BOARD.md")
    project.commit()
    project.run("post", "Hello.", "--as", "Ana")
    assert "Hello." in (project.root / "docs/BOARD.md").read_text()


@pytest.mark.parametrize("name", [".agent/temp/board.md", ".agent/temp", ".agent"])
def test_a_link_that_the_user_made_is_followed(project, outside, name):
    link(project, name, outside / "board.md" if name.endswith(".md") else outside)
    project.run("claim", "a.py", "--as", "Ana")
    assert os.path.realpath(project.file).startswith(str(outside)) and "a.py" in project.text
    assert "Ana" in Agent("claude", project.root, "s1").refusal("a.py")


def test_a_sidecar_that_names_a_file_as_a_waiters_lock_does_it_no_harm(project, outside):
    project.run("post", "Hello.", "--as", "Ana")
    with sqlite3.connect(f"{project.file}.sqlite") as db:
        db.execute("INSERT INTO waiters VALUES (1, 'Ben', '[]', NULL, ?, 0)", (str(outside / "diary.md"),))
    db.close()
    project.run("status")
    assert (outside / "diary.md").read_text() == PRIVATE
