"""What setup allows, where it installs, and how it brings an earlier setup up to date."""

import json
from pathlib import Path

import pytest

from board.hosts.registry import NAMES

SETTINGS = ".claude/settings.json"


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in paths if path.relative_to(folder).parts[0] not in (".git", ".agent")}


def test_setup_lists_what_it_allows(project):
    said = project.run("setup", "claude").stdout
    assert "claim" in said and "--no-allow" in said
    allowed = json.loads((project.root / SETTINGS).read_text())["permissions"]["allow"]
    assert "Bash(board claim *)" in allowed
    assert not [rule for rule in allowed for command in ("setup", "redact", "archive", "sync") if command in rule]


@pytest.mark.parametrize("host", NAMES)
def test_no_allow_takes_back_what_an_earlier_run_allowed(host, project):
    project.run("setup", host, "--no-allow")
    without = files_in(project.root)
    project.run("setup", host)
    assert files_in(project.root) != without
    project.run("setup", host, "--no-allow")
    assert files_in(project.root) == without


def test_remove_keeps_the_users_own_rules(project):
    own = '{"permissions": {"allow": ["Bash(board doctor *)"], "ask": ["Bash(git push *)"]}}\n'
    project.write(SETTINGS, own)
    project.run("setup", "claude")
    project.run("setup", "--remove")
    assert (project.root / SETTINGS).read_text() == own


def test_user_writes_only_in_the_home_folder_and_is_removed_from_there(project):
    before = files_in(Path.home())
    project.run("setup", *NAMES, "--user")
    assert files_in(project.root) == {}
    assert len(files_in(Path.home())) >= len(before) + len(NAMES)
    assert project.run("setup", *NAMES, "--user").stdout.startswith("Nothing to change.")
    project.run("setup", "--user", "--remove")
    assert files_in(Path.home()) == before
