import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import HAS_GIT, SCRIPTS, Clock, Project

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """Apart from pytest's own folders, all of which it lists each time that it makes one."""
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def bare_environment(homes, monkeypatch):
    """No test sees the home folder, git settings or agent session of whoever runs it."""
    hosts = ("CLAUDE", "CODEX", "COPILOT", "CURSOR", "GEMINI", "OPENCODE")
    for name in list(os.environ):
        if name.startswith(("BOARD_", "GIT_", "XDG_", "NO_COLOR", "FORCE_COLOR", *hosts)):
            monkeypatch.delenv(name)
    # Or each of several thousand commands would compile the package anew.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    home = Path(tempfile.mkdtemp(dir=homes))
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
    for name, value in {"HOME": home, "USERPROFILE": home, "GIT_CONFIG_NOSYSTEM": 1, "BOARD_DEBUG": 1}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("PATH", str(SCRIPTS), prepend=os.pathsep)


@pytest.fixture
def project(tmp_path):
    """An empty git repository. Without git, it has only the folder by which the board knows one."""
    project = Project(tmp_path / "ferry")
    if HAS_GIT:
        project.git("init", "-q")
    else:
        project.write(".git/HEAD", "ref: refs/heads/main\n")
    return project


@pytest.fixture(params=["alone", pytest.param("with a remote", marks=pytest.mark.slow)])
def both_ways(project, request, tmp_path):
    """Runs a test twice, since a remote must not change what a command does."""
    if request.param == "with a remote":
        project.share(tmp_path / "remote.git")


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def ana(project, clock):
    return project.board("Ana", clock)


@pytest.fixture
def ben(project, clock):
    return project.board("Ben", clock)


@pytest.fixture
def visitor(project, clock):
    """Has no name, so its commands renew and repair nothing on the side."""
    return project.board(clock=clock)
