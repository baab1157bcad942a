"""Nothing reaches a remote that the clone's owner has not let go there."""

import pytest

from board import Board, Unavailable
from tests.actions.test_secrets import TOKEN, TYPED
from tests.agents.simulated import Agent
from tests.support import needs_posix
from tests.sync.network import AUTOMATIC, bodies


def published(network):
    return network.remote.git("log", "--all", "-p")


@pytest.mark.parametrize("how", ["posted", "archived", "typed", "overwritten"])
def test_what_was_written_before_the_setting_waits_for_a_sync(network, how):
    clone = network.clone("clone", settings="")
    clone.board().init()
    blank = clone.text
    if how == "typed":
        clone.handwrite("\nPrivate.\n")
    else:
        clone.board("Ana").post("status", "Private.")
    if how == "archived":
        clone.board().archive()
    elif how == "overwritten":
        clone.write(clone.file, blank)
    clone.settings(AUTOMATIC)

    Agent("claude", clone.root, "s1").start().end()
    for command in (["status"], ["post", "Later.", "--as", "Ana"]):
        assert clone.run(*command).stderr.count("board sync") == 1
    assert clone.json("claim", "a.py", "--as", "Ana", code=5)["error"]["code"] == "not-synced"
    assert published(network) == ""

    clone.run("sync")
    assert clone.run("claim", "--resource", "gpu", "--as", "Ana").stderr == ""
    assert "Private." in published(network) and "gpu" in network.shared()


def test_so_does_what_was_written_while_it_was_unset_and_all_for_another_remote(network):
    clone = network.clone("clone")
    clone.board("Ana").post("status", "Shared.")
    clone.settings(""), clone.run("status"), clone.settings(AUTOMATIC)
    clone.board("Ana").post("status", "Still shared.")
    clone.settings(""), clone.board("Ana").post("status", "Private."), clone.settings(AUTOMATIC)
    clone.run("status")
    assert "Still shared." in published(network) and "Private." not in published(network)

    clone.run("sync")
    stranger = network.clone("stranger")
    clone.git("remote", "add", "other", str(stranger.root))
    clone.settings('remote = "other"')
    assert "board sync" in clone.run("status").stderr and stranger.git("branch", "--all", "--list", "agent*") == ""


def test_a_fresh_clone_joins_by_itself_with_its_committed_archives_and_even_offline(network):
    first = network.clone("first", settings="")
    first.board("Ana").post("status", "Old."), first.board().archive()
    first.commit(), first.git("push", "-q", "origin", "main")
    second = network.clone("second")
    second.board().init()
    with network.outage():
        second.board("Ben").post("status", "New.")
    second.run("status")
    assert "New." in network.shared()


def test_an_archive_that_is_committed_only_here_waits(network):
    clone = network.clone("clone")
    clone.write(".agent/archive/board-2026-03-02.md", "**Ana — 2026-03-02 10:00**\nPrivate.\n"), clone.commit()
    clone.run("post", "Hello.", "--as", "Ana")
    assert published(network) == ""


@pytest.mark.parametrize("path", ["notes/board.md", "board-two.md", ".agent/temp/second.md"])
def test_a_second_board_stays_here_and_then_has_a_branch_of_its_own(network, path):
    one, two = network.clone("one"), network.clone("two")

    def second(clone):
        return Board(path, cwd=clone.root, agent="Ana")

    one.board("Ana").post("status", "Main.")
    second(one).post("status", "Apart, archived."), second(one).archive(), second(one).post("status", "Apart.")
    one.board().sync()
    assert "Apart" not in published(network) and bodies(one, archived=True) == ["Main."]

    second(one).sync(), second(two).sync(), second(two).post("status", "Apart too.")
    assert [post.body for post in second(one).read(archived=True).posts] == ["Apart, archived.", "Apart.", "Apart too."]
    assert bodies(two, archived=True) == bodies(one, archived=True) == ["Main."]


def test_another_projects_board_goes_to_that_projects_remote(network, project):
    clone = network.clone("clone")
    project.git("remote", "add", "origin", str(network.clone("stranger").root))
    Board(clone.file, cwd=project.root, agent="Ana").post("status", "Theirs.")
    assert "Theirs." in network.shared()


@pytest.mark.parametrize("way_on", ["redact", "override"])
def test_a_typed_secret_holds_back_the_push(network, way_on):
    clone = network.clone("clone")
    clone.board("Ana").post("status", "First.")
    clone.handwrite(TYPED)
    said = clone.run("post", "Second.", "--as", "Ana").stderr + clone.run("claim", "a", "--as", "Ana", code=5).stderr
    assert said.count("looks like a GitHub token") >= 2 and TOKEN[:12] not in said + published(network)

    if way_on == "redact":
        clone.run("redact", said.partition("board redact ")[2][:8], "-m", "A secret.", "--as", "Ana")
    else:
        clone.run("--allow-secret", "sync")
    clone.board("Ana").claim("a.py"), network.clone("other").board("Ben").claim("b.py")
    assert "Second." in network.shared() and (TOKEN in published(network)) == (way_on == "override")


@needs_posix
def test_a_remote_that_finds_a_secret_is_answered_with_redact(network):
    network.remote.write("hooks/pre-receive", "#!/bin/sh\necho 'Push cannot contain secrets'; exit 1\n").chmod(0o755)
    with pytest.raises(Unavailable, match="board redact"):
        network.clone("clone").board("Ana").claim("a.py")


@pytest.mark.parametrize("is_begun", [False, True])
def test_a_fork_as_push_url_wins_no_claim(network, is_begun):
    if is_begun:
        network.clone("owner").board("Cy").post("status", "Begun.")
    for name in ("Ana", "Ben"):
        clone = network.clone(name)
        clone.git("clone", "-q", "--bare", str(network.remote.root), f"../{name}.git")
        clone.git("remote", "set-url", "--push", "origin", f"../{name}.git")
        for path in ("a.py", "b.py"):
            with pytest.raises(Unavailable, match=r"Not granted.*go elsewhere"):
                clone.board(name).claim(path)
        assert "a.py" not in str(clone.run("status", code=None).stdout)


def test_another_address_of_the_same_remote_works(network):
    one, two = network.clone("one"), network.clone("two")
    one.git("remote", "set-url", "--push", "origin", network.remote.root.as_uri())
    one.board("Ana").claim("a.py")
    two.run("claim", "a.py", "--as", "Ben", code=3)
