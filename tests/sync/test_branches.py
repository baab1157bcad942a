"""Boards that travel on ordinary branches: hub and spoke, and the merge driver."""

import pytest

from tests.support import needs_git
from tests.sync.network import bodies

pytestmark = needs_git


def test_a_hub_gathers_its_spokes_and_they_read_its_board(network):
    hub = network.clone("hub", settings="")
    hub.commit(), hub.git("push", "-q", "origin", "main")
    asked = hub.board("Boss").post("question", "Ready?", to=["one", "two"])
    hub.board().sync()
    spokes = {name: network.clone(name, settings="") for name in ("one", "two")}
    for name, spoke in spokes.items():
        spoke.git("checkout", "-q", "-b", f"claude/{name}")
        spoke.run("sync", "--from", "origin/agent-board")
        spoke.run("init", "--track")
        spoke.board(name).reply(asked.id, f"{name} is ready")
        spoke.commit(), spoke.git("push", "-q", "origin", "HEAD")
    gathered = hub.json("sync", "--from", "origin/claude/*")
    assert gathered == {"received": 2, "sent": 0, "branches": ["origin/claude/one", "origin/claude/two"]}
    assert hub.board().status().questions == [] and hub.json("sync", "--from", "origin/claude/*")["received"] == 0
    hub.board().sync()
    spokes["one"].board().sync(sources="origin/agent-board")
    assert bodies(spokes["one"]) == ["Ready?", "one is ready", "two is ready"] and spokes["one"].board().lint().ok
    hub.board().archive()
    assert hub.board().sync(sources="origin/claude/*").received == 0 and bodies(hub) == []
    assert "no branch" in hub.run("sync", "--from", "origin/absent", code=2).stderr


@pytest.mark.parametrize("archives", [False, True])
@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_two_branches_that_both_posted_combine_cleanly(project, tmp_path, how, archives):
    project.run("init", "--track"), project.run("setup", "git")
    old = project.board("Ana").post("question", "Old?", to="Ben")
    project.board("Ana").post("status", "before")
    project.commit()
    other = type(project)(tmp_path / "other")
    other.git("clone", "-q", str(project.root), "."), other.run("setup", "git")
    for text in ("one", "two"):
        other.board("Ben").post("status", f"{text}\n\nthe same last line")
        other.commit()
    other.handwrite("\n**Ben — 2026-03-02 10:00**\nA: Yes.\n")
    other.commit()
    if archives:
        project.board().archive(carry=True)
    project.board("Ana").post("status", "three\n\nthe same last line")
    new = project.board("Ana").post("question", "New?", to="Ben")
    project.commit()
    other.git("fetch", "-q"), other.git(how, "origin/main")
    fresh = other.copy_of_file(tmp_path / "fresh")
    long = [f"{text}\n\nthe same last line" for text in ("one", "three", "two")]
    assert bodies(fresh) == sorted(["New?", "Old?", "Yes.", *["before"] * (not archives), *long])
    assert [post.id for post in fresh.board().status().questions] == [new.id] != [old.id]
    assert fresh.board().lint().ok and other.board().lint().ok and other.git("status", "--porcelain") == ""
