"""What setup allows and where it installs."""

import json
from pathlib import Path

import pytest

from board.hosts.registry import NAMES
from board.store.clone import was_set_up
from board.store.place import Place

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


def subfolder_states(project):
    checks = project.json("doctor", code=None)["checks"]
    return [check["state"] for check in checks if "starts in a subfolder" in check["message"]]


def test_plain_setup_puts_only_the_hooks_for_subfolders_into_the_home_folder(project):
    before, place = files_in(Path.home()), Place(cwd=str(project.root))
    assert "~/.gemini/settings.json: would add the hooks" in project.run("setup", *NAMES, "--dry-run").stdout
    assert files_in(Path.home()) == before and not was_set_up(place)

    said = project.run("setup", *NAMES).stdout
    assert "~/.claude/settings.json: added the hooks" in said and "--no-user" in said and was_set_up(place)
    added = {path: list(json.loads(text)) for path, text in files_in(Path.home()).items() if path not in before}
    assert added == {Path.home() / SETTINGS: ["hooks"], Path.home() / ".gemini/settings.json": ["hooks"]}
    assert subfolder_states(project) == []

    assert "board setup claude gemini --user --remove" in project.run("setup", "--remove").stdout
    assert set(files_in(Path.home())) == {*before, *added}
    project.run("setup", "claude", "gemini", "--user", "--remove")
    assert files_in(Path.home()) == before


def test_unguarded_subfolders_are_a_fault_unless_that_was_chosen(project):
    before = files_in(Path.home())
    project.run("setup", "claude", "--no-user")
    assert files_in(Path.home()) == before and subfolder_states(project) == ["note"]
    project.run("doctor")
    project.run("setup", "claude")
    project.run("setup", "--user", "--remove")
    assert subfolder_states(project) == ["fault"]
    project.run("doctor", code=1)


def test_a_home_folder_that_cannot_be_written_spoils_nothing_else(project):
    (Path.home() / ".claude").write_text("A file in the folder's place.")
    said = project.run("setup", "claude", "gemini", code=1).stdout
    assert "~/.claude/settings.json: left alone" in said and "--no-user" in said
    assert (project.root / SETTINGS).exists() and (Path.home() / ".gemini/settings.json").exists()


def test_codex_asks_for_consent_even_with_no_allow(project):
    project.run("setup", "codex", "--no-allow")
    assert '"sync", "run", "--allow-secret"' in (project.root / ".codex/rules/board.rules").read_text()


def test_the_schema_of_opencode_goes_only_if_it_came_with_setup(project):
    path = project.root / "opencode.json"
    project.run("setup", "opencode")
    assert "$schema" in json.loads(path.read_text())
    project.run("setup", "--remove")
    assert not path.exists()
    own = project.write(path, '{"$schema": "https://opencode.ai/config.json"}\n').read_text()
    project.run("setup", "opencode")
    project.run("setup", "--remove")
    assert path.read_text() == own
