"""Agents in two containers that mount one checkout, and under two users of one group."""

import json
import os

import pytest

from tests.support import BOARD, eventually
from tests.systems.sides import Side, race_for, works

pytestmark = pytest.mark.slow

UNSHARE = ["unshare", "--map-root-user", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
GROUP = 4242


@pytest.fixture
def containers(project, tmp_path):
    """Each has its own process ids, and the project at a path of its own."""
    if not works(*UNSHARE, "true"):
        pytest.skip("needs mount and process namespaces")
    sides = []
    for name in ("Ana", "Ben"):
        (root := tmp_path / f"workspace-of-{name}").mkdir()
        mount = 'mount --bind "$0" "$1" && mount -t tmpfs none "$0" && shift && exec "$@"'
        sides.append(Side(name, root, [*UNSHARE, "sh", "-c", mount, project.root, root]))
    return sides


@pytest.fixture
def users(project):
    def become(user):
        # They may read everything, since Python and the tests' folders may lie in root's home.
        reading = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
        return ["setpriv", f"--reuid={user}", f"--regid={user}", f"--groups={GROUP}", *reading]

    if not works(*become(5001), "true"):
        pytest.skip("needs root and setpriv")
    for folder in (project.root, project.root / ".git"):
        os.chown(folder, -1, GROUP)
        folder.chmod(0o2775)
    project.git("config", "--global", "safe.directory", "*")
    # They see each other's processes, so their host has to be one that lives on.
    return [Side(name, project.root, become(user), os.getpid()) for name, user in (("Ana", 5001), ("Ben", 5002))]


@pytest.fixture(params=["containers", "users"])
def sides(request, project):
    ana, ben = request.getfixturevalue(request.param)
    ana.run("init")
    yield ana, ben
    assert not project.file.with_name("board.md.hook-failures.log").exists()


def test_a_claim_has_one_winner(sides):
    assert race_for("src/cart.py", sides) == [0, 3, 3, 3, 3, 3]


def test_both_post_read_and_archive(sides):
    ana, ben = sides
    question = ana.json("post", "question", "Which port?", "--to", "Ben")["post"]["id"]
    assert "Which port?" in ben.run("inbox").stdout
    assert ben.run("reply", question, "8080.").stderr == ""
    assert ana.json("read", question)["posts"][0]["shown_to"] == ["Ben"]
    for side in sides:
        side.run("post", "status", f"{side.name} is done.")
        side.run("archive")
    assert len(ana.json("read", "--archived")["posts"]) == 4


def test_a_file_that_one_edits_is_refused_to_the_other(sides):
    ana, ben = sides
    for side in sides:
        side.hook("SessionStart", source="startup")
    assert ana.hook("PreToolUse", **ana.session.edit_call("cart.py")) == ""
    assert '"deny"' in ben.hook("PreToolUse", **ben.session.edit_call("cart.py"))


def test_a_waiter_is_seen_from_the_other_side_and_served(sides):
    ana, ben = sides
    ana.run("claim", "cart.py")
    with ben.start(BOARD, "claim", "cart.py", "--wait", "--timeout", "60s") as waiter:
        eventually(lambda: ana.json("status")["waiting"])
        ana.run("release")
        assert waiter.wait(30) == 0
    assert [claim["holder"] for claim in ana.json("status")["claims"]] == ["Ben"]


def test_a_host_in_another_container_is_not_taken_for_dead(containers):
    ana, ben = containers
    ana.run("init")
    with ana.start("sh", "-c", "head -1 | board-hook claude $$ ; echo ; read stop") as host:
        print(json.dumps(ana.session.payload("SessionStart", source="startup")), file=host.stdin, flush=True)
        assert "Your name on it is Ana" in host.stdout.readline()
        activities = {agent["name"]: agent["activity"] for agent in ben.json("status")["agents"]}
        assert activities["Ana"] != "gone"
