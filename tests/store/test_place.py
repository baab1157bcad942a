"""Every folder and worktree of a project shares one board."""

import pytest

from board import InvalidInput
from board.lint.runner import check_rule_names
from board.store.settings import load_settings
from tests.support import ROOT, Project


def agent_folders(top):
    return sorted(top.rglob(".agent"))


def test_a_subfolder_and_a_linked_worktree_share_the_main_worktrees_board(project, tmp_path):
    project.write("src/deep/a.py", "")
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "linked"))
    project.run("claim", "a.py", "--as", "Ana", cwd=project.root / "src/deep")
    refused = project.run("claim", "deep/a.py", "--as", "Ben", cwd=tmp_path / "linked/src", code=3)
    assert "Ana holds src/deep/a.py" in refused.stderr
    assert agent_folders(tmp_path) == [project.root / ".agent"]


def test_a_worktree_inside_the_main_one_stores_the_same_paths(project):
    project.commit()
    project.git("worktree", "add", "-q", ".claude/worktrees/one")
    inner = project.root / ".claude/worktrees/one"
    assert project.json("claim", str(inner / "a.py"), "--as", "Ana", cwd=inner)["post"]["paths"] == ["a.py"]


@pytest.mark.parametrize("name", ["bare.git", "holder/.git"])
def test_a_bare_repositorys_worktrees_share_one_board(project, tmp_path, name):
    project.commit()
    project.git("clone", "-q", "--bare", ".", str(tmp_path / name))
    for worktree in ("one", "two"):
        Project(tmp_path / name).git("worktree", "add", "-q", str(tmp_path / worktree))
        project.run("post", "status", worktree, "--as", "Ana", cwd=tmp_path / worktree)
    assert [post["body"] for post in project.json("read", cwd=tmp_path / "one")["posts"]] == ["one", "two"]
    assert len(agent_folders(tmp_path)) == 1


def test_outside_git_the_nearest_agent_folder_is_the_root(tmp_path):
    plain = Project(tmp_path / "plain")
    plain.run("init")
    plain.run("post", "status", "x", "--as", "Ana", cwd=plain.write("a/b/c", "").parent)
    assert agent_folders(tmp_path) == [plain.root / ".agent"]


def test_the_flag_goes_before_the_variable(project):
    variables = {"BOARD_FILE": "from-variable.md", "BOARD_AGENT": "Variable"}
    assert project.json("post", "status", "x", env=variables)["post"]["author"] == "Variable"
    project.run("post", "status", "y", "--board", "from-flag.md", "--as", "Flag", env=variables)
    assert "Flag" in (project.root / "from-flag.md").read_text(encoding="utf-8")
    assert "Flag" not in (project.root / "from-variable.md").read_text(encoding="utf-8")


def test_git_sees_archives_and_a_tracked_board_and_nothing_else(project):
    def untracked():
        return [line[3:] for line in project.git("status", "--porcelain", "-uall").splitlines()]

    assert "--track" in project.run("init").stdout
    project.run("post", "status", "x", "--as", "Ana")
    assert untracked() == []
    archive = f".agent/archive/{project.board().archive().name}"
    assert untracked() == [archive]
    project.run("init", "--track")
    project.run("post", "status", "y", "--as", "Ana")
    assert untracked() == [archive, ".agent/temp/board.md"]


def test_reading_a_board_elsewhere_leaves_nothing_beside_it(project):
    file = project.write("notes/old.md", "## Status Updates\n\n**Ana — 2026-03-02 10:00**\nHello.\n")
    assert "Hello." in project.run("read", "--board", str(file)).stdout
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ('leas = "5m"', "Did you mean lease?"),
        ('lease = "soon"', "not a duration"),
        ("rate_limit = -1", "rate_limit = 60"),
        ('auto_claim = "no"', "auto_claim = true"),
        ("lease = ", "Correct it"),
        ('remote = "é"'.encode("cp1252"), "not UTF-8"),
    ],
)
def test_bad_settings_name_their_cause(project, settings, said):
    project.settings(settings)
    with pytest.raises(InvalidInput, match=said):
        project.board()


def test_settings_saved_on_windows_work(project, clock):
    project.settings(b'\xef\xbb\xbflease = "5m"\r\n')
    post = project.board("Ana", clock).claim("a.py")
    assert (post.until - post.time).total_seconds() == 300


def test_the_frozen_settings_still_open():
    settings = vars(load_settings(str(ROOT / "tests/fixtures/format-1")))
    assert settings == {
        "lease": 2700,
        "rate_limit": 120,
        "lock_timeout": 20,
        "stale_after": 172800,
        "auto_claim": False,
        "hold": 120,
        "remote": "upstream",
        "fetch_every": 30,
        "remote_timeout": 60,
        "rules": {"not-english": "ignore", "long-code": "error"},
    }
    check_rule_names(settings["rules"])
