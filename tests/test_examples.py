import subprocess
import sys

import pytest

from tests.support import ROOT, Project, needs_git

pytestmark = [pytest.mark.slow, needs_git]


def run_example(name, folder):
    command = [sys.executable, ROOT / "examples" / name, folder]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return Project(folder), done.stdout


def test_three_agents_finish_their_job(tmp_path):
    project, said = run_example("three_agents.py", tmp_path / "job")
    assert (project.root / "api/routes.py").read_text().split() == ["fares", "booking", "checked"]
    assert "API Dev holds api/routes.py" in said and {post.kind for post in project.board().read().posts} <= {
        "decision",
        "leave",
    }
    kinds = {post.kind for post in project.board().read(archived=True, limit=0).posts}
    assert kinds >= {"claim", "question", "answer", "release", "leave"} and project.board().lint(strict=True).ok


def test_an_integration_agent_coordinates_five_workers(tmp_path):
    project, _ = run_example("integration.py", tmp_path / "job")
    table = [(*each.to, each.state, each.verdict) for each in project.board("Integration").status().requests]
    assert table == [
        ("Fares", "done", None),
        ("Payments", "failed", None),
        ("Booking", "done", "ISSUES FOUND"),
        ("Docs", "done", "ALL PASSING"),
        ("Payments", "done", "ALL PASSING"),
    ]
    assert project.board().lint(complete=True).ok
