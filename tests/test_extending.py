"""A new kind of post, and a new host, added to a copy of the package as docs/design.md says."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.agents.simulated import Agent
from tests.support import ROOT

pytestmark = pytest.mark.slow

REVIEW = """
    Kind(
        "review",
        QUESTIONS,
        "🔍 Review:",
        handwritten=("review",),
        opens=Opens.ASKING,
        closed_by=("answer",),
        heard=Heard.BY_ALL_IF_UNADDRESSED,
        icon="🔍",
    ),"""
WREN = """
from board.hosts.host import Host


class Wren(Host):
    name = "wren"
    hooks_file = ".wren/hooks.json"
    edit_tools = {"change_file": False}
    session_variables = ("WREN_SESSION",)
    signs = (".wren",)
    to_trust = "Wren: start a new session."

    def refuse(self, event, reason):
        return {"no": reason}

    def set_up(self, project, plan):
        plan.server_in_json(".wren/mcp.json")
        plan.instructions("AGENTS.md")


HOST = Wren()
"""


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A copy of `board/` that the commands of a test run instead of the real one."""
    compiled = shutil.ignore_patterns("__pycache__")
    for folder in ("board", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / "copy" / folder, ignore=compiled)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "copy"), prepend=os.pathsep)
    return tmp_path / "copy/board"


def add_after(path, anchor, addition):
    before, found, after = path.read_text(encoding="utf-8").partition(anchor)
    assert found
    path.write_text(before + found + addition + after, encoding="utf-8")


def test_a_kind_is_one_row(project, package):
    # An index that was made before the kind was known must not be trusted afterwards.
    project.run("init")
    project.handwrite("\n**Cy — 2026-03-02 10:00**\n🔍 Review: by hand\n")
    assert project.json("status")["questions"] == []
    add_after(package / "document/kinds.py", "_TABLE = (", REVIEW)

    posted = project.json("post", "review", "The fares table.", "--to", "Ben", "--as", "Ana")["post"]
    assert [(post["kind"], post["body"]) for post in project.json("status")["questions"]] == [
        ("review", "by hand"),
        ("review", "The fares table."),
    ]
    assert f"- 🔍 `{posted['id']}` Ana → Ben: The fares table." in project.text
    assert f"board reply {posted['id']} TEXT --as Ben" in project.run("inbox", "--as", "Ben").stdout
    assert f"board reply {posted['id']}" in project.run("watch", "--once", "--as", "Ben").stdout
    assert "review" in project.run("post", "--help").stdout
    assert "review" in project.run("archive", code=1).stderr
    assert project.json("reply", posted["id"], "Fine.", "--as", "Ben")["post"]["kind"] == "answer"
    assert "review closed" in project.run("read", posted["id"]).stdout
    assert "answered by Ben" in project.run("report", "-o", "-").stdout
    assert project.json("lint")["ok"]
    schema = "from board.agents.mcp_server import Kind; print(Kind)"
    assert "review" in subprocess.check_output([sys.executable, "-P", "-c", schema], text=True)


def test_a_host_is_one_file_and_one_line(project, package):
    (package / "hosts/wren.py").write_text(WREN)
    add_after(package / "hosts/registry.py", "NAMES = (", '"wren", ')

    project.run("setup", "wren")
    assert "board-hook wren" in (project.root / ".wren/hooks.json").read_text()
    assert "board" in json.loads((project.root / ".wren/mcp.json").read_text())["mcpServers"]
    assert {check["name"]: check["state"] for check in project.json("doctor", code=None)["checks"]}["wren"] == "ok"

    session = Agent("wren", project.root, "s1", is_process=True).start()
    assert project.json("heartbeat", env={"WREN_SESSION": "s1"})["name"] == session.name
    project.run("claim", "a.py", "--as", "Ana")
    assert "Ana holds a.py" in session.send("PreToolUse", tool_name="change_file", tool_input={"path": "a.py"})["no"]
    project.run("setup", "--remove")
    assert not (project.root / ".wren").exists()
