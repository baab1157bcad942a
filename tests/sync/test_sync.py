import json
import os
import shutil
import socket
import subprocess
import sys

import locket
import pytest

from board import Refused, Unavailable
from tests.support import Clock, eventually
from tests.sync.network import archives, bodies

DIES_AT = """
import os, sys
from board import Board
from board.store import files
from board.git import run as git
steps = int(sys.argv[1])
def counted(real):
    def step(*arguments, **options):
        global steps
        result = real(*arguments, **options)
        steps -= 1
        return result if steps else os._exit(9)
    return step
git.Git.run, files.replace = counted(git.Git.run), counted(files.replace)
Board().sync()
"""


def handwritten(name, text, minute=0):
    return f"\n**{name} — 2026-03-02 10:{minute:02}**\n{text}\n"


@pytest.mark.slow
def test_eight_clones_posting_at_once_lose_nothing_and_converge(network):
    clones = [network.clone(f"clone-{n}") for n in range(8)]
    racers = [clone.start("post", "status", f"from {n}", "--as", f"agent-{n}") for n, clone in enumerate(clones)]
    assert [racer.communicate()[1] for racer in racers] == [""] * 8
    assert all(f"from {n}" in network.shared() for n in range(8))
    network.converge(*clones)
    assert bodies(clones[0]) == [f"from {n}" for n in range(8)]


def test_eight_clones_racing_for_a_claim_have_one_winner(network):
    clones = [network.clone(f"clone-{n}") for n in range(8)]
    racers = [clone.start("claim", "a.py", "--as", f"agent-{n}") for n, clone in enumerate(clones)]
    codes = [racer.wait() for racer in racers]
    assert sorted(codes) == [0] + [3] * 7 and network.shared().count("CLAIM:") == 1
    assert {claim.holder for clone in clones for claim in clone.board().status().claims} == {f"agent-{codes.index(0)}"}


@pytest.mark.slow
def test_a_sync_killed_at_any_step_loses_nothing(network):
    here, there = network.clone("here", settings=""), network.clone("there", settings="")
    here.board("Ana").post("status", "archived"), here.board().sync(), there.board().sync()
    there.board().archive(), there.board("Ben").post("status", "theirs"), there.board().sync()
    here.board("Ana").post("status", "ours")
    folders = (here.root, network.remote.root)
    for folder in folders:
        shutil.copytree(folder, f"{folder}.saved")
    for step in range(1, 100):
        code = subprocess.run([sys.executable, "-c", DIES_AT, str(step)], cwd=here.root).returncode
        here.board().sync()
        assert (bodies(here), bodies(here, archived=True)) == (["ours", "theirs"], ["archived", "ours", "theirs"])
        assert here.text == network.shared() and here.board().lint(strict=True).ok
        if code == 0:
            break
        for folder in folders:
            shutil.rmtree(folder)
            shutil.copytree(f"{folder}.saved", folder)
    assert 8 < step < 99


def test_sync_touches_no_branch_index_file_or_hook(network):
    clone = network.clone("clone")
    clone.commit()
    clone.write("staged", "x"), clone.git("add", "staged"), clone.write("loose", "x")
    for hook in ("pre-push", "reference-transaction", "pre-commit"):
        clone.write(f".git/hooks/{hook}", "#!/bin/sh\ntouch hook-ran\n").chmod(0o755)
    before = [clone.git("status", "--porcelain", "--branch", "-uall"), clone.git("for-each-ref", "refs/heads")]
    clone.run("post", "status", "x", "--as", "Ana", env={"GIT_INDEX_FILE": "elsewhere", "GIT_DIR": "nowhere"})
    assert [clone.git("status", "--porcelain", "--branch", "-uall"), clone.git("for-each-ref", "refs/heads")] == before
    assert network.remote.git("ls-tree", "-r", "--name-only", "agent-board") == "board.md"


def test_a_fresh_clone_joins_with_its_first_command_whatever_the_clocks_say(network):
    wrong = Clock()
    wrong.advance(days=3650)
    first = network.clone("first")
    asked = first.board("Ana", wrong).post("question", "Why?", to="Ben")
    second = network.clone("second")
    assert second.board("Ben", Clock()).reply(asked.id, "Because.").kind == "answer"
    assert [post.body for post in first.board("Ana").inbox().posts] == ["Because."] and first.text == second.text


@pytest.mark.slow
def test_reads_fetch_at_a_bounded_rate_and_wait_fetches_by_itself(network):
    first, second = network.clone("first"), network.clone("second", 'remote = "origin"\nfetch_every = "1h"')
    first.board("Ana").post("status", "one")
    assert bodies(second) == ["one"]
    first.board("Ana").post("status", "two")
    assert bodies(second) == ["one"]
    second.settings('remote = "origin"\nfetch_every = "1s"')
    waiter = second.start("wait", "--timeout", "60s", "--as", "Ben")
    eventually(lambda: "two" in second.text)
    first.board("Ana").post("question", "Awake?", to="Ben")
    assert "Awake?" in waiter.communicate()[0]


def test_out_of_reach_a_post_is_kept_and_a_claim_is_not_held(network):
    clone = network.clone("clone")
    clone.board("Ana").post("status", "sent")
    with network.outage():
        kept = clone.json("post", "status", "kept", "--as", "Ana")["post"]
        clone.run("claim", "a.py", "--as", "Ana", code=5)
        status = clone.json("status")
        assert (status["unsent"], status["claims"]) == ([kept["id"]], []) and "1 unsent" in clone.run("status").stdout
        clone.run("sync", code=5)
    assert clone.json("sync")["sent"] == 1 and clone.json("status")["unsent"] == [] and "kept" in network.shared()


@pytest.mark.slow
def test_a_hang_times_out_and_the_boards_lock_is_free_meanwhile(network):
    clone = network.clone("clone", 'remote = "origin"\nremote_timeout = "2s"')
    with socket.create_server(("127.0.0.1", 0)) as silent:
        clone.git("remote", "set-url", "origin", f"git://127.0.0.1:{silent.getsockname()[1]}/x")
        process = clone.start("claim", "a.py", "--as", "Ana")
        with silent.accept()[0], locket.lock_file(f"{clone.file}.lock", timeout=0):
            assert "no answer" in process.communicate()[1] and process.returncode == 5
        assert "unsent" in clone.run("post", "status", "kept", "--as", "Ana").stderr


@pytest.mark.skipif(os.name == "nt", reason="the hook is a shell script")
def test_a_remote_that_refuses_the_branch_points_to_hub_and_spoke(network):
    network.remote.write("hooks/pre-receive", "#!/bin/sh\nexit 1\n").chmod(0o755)
    with pytest.raises(Unavailable, match="hub"):
        network.clone("clone").board("Ana").claim("a.py")


def test_settings_can_name_only_a_remote_that_the_clone_has(network):
    with pytest.raises(Unavailable, match="no git remote named"):
        network.clone("clone", f"remote = '{network.remote.root}'").board().sync()


def test_claims_that_meet_in_a_merge_have_one_holder_and_the_other_is_told(network):
    clones = {name: network.clone(name, settings="") for name in ("Ana", "Ben")}
    for name, clone in clones.items():
        clone.board(name).claim("a.py")
    network.converge(*clones.values())
    (winner,) = {claim.holder for clone in clones.values() for claim in clone.board().status().claims}
    loser = "Ben" if winner == "Ana" else "Ana"
    assert f"{winner} claimed it first" in clones[loser].run("status", "--as", loser).stderr
    with pytest.raises(Refused):
        clones[loser].board(loser).claim("a.py")
    clones[winner].board(winner).release()
    network.converge(*clones.values())
    assert clones[winner].board().status().claims == []


def test_handwritten_posts_and_text_travel_and_keep_their_meaning(network):
    first, second = network.clone("first", settings=""), network.clone("second", settings="")
    old = first.board("Ana").post("question", "Old?", to="Ben")
    network.converge(first, second)
    second.write(second.file, b"\xef\xbb\xbf" + second.text.replace("\n", "\r\n").encode())
    second.handwrite(
        (handwritten("Ben", "A: Yse.") + "\n## Agents\n\n| name |\n|---|\n| Ben |\n").replace("\n", "\r\n")
    )
    new = first.board("Ana").post("question", "New?", to="Ben")
    first.handwrite("A remark.\n" + handwritten("Cy", "Decision: by hand."))
    network.converge(first, second)
    assert all(text in first.text for text in ("A remark.", "| Ben |", "Decision: by hand.")) and "\r\n" in second.text
    assert [post.id for post in first.board().status().questions] == [new.id] != [old.id]
    second.write(second.file, second.text.replace("Yse", "Yes").replace("| Ben |", "| Ben, Cy |"))
    first.board("Ana").post("status", "meanwhile")
    network.converge(first, second)
    assert [first.text.count(text) for text in ("Yse", "A: Yes.", "| Ben |", "| Ben, Cy |")] == [0, 1, 0, 1]


def test_the_same_handwritten_header_in_two_clones_gives_two_posts(network):
    clones = [network.clone(name, settings="") for name in ("first", "second")]
    for clone, text in zip(clones, ("Decision: one", "Decision: two"), strict=True):
        clone.board().init()
        clone.handwrite(handwritten("Dev", text))
    network.converge(*clones)
    assert bodies(clones[0]) == ["one", "two"]


def test_archived_posts_and_redacted_text_do_not_come_back(network):
    first, second = network.clone("first", settings=""), network.clone("second", settings="")
    ana = first.board("Ana")
    ana.post("status", "finished")
    secret = ana.post("question", "the key is sk-12345678")
    network.converge(first, second)
    ana.redact(secret.id, "a key"), ana.archive(carry=True), ana.sync()
    second.board("Ben").post("status", "late")
    network.converge(second, first)
    assert "finished" not in bodies(second) and {"finished", "late"} <= set(bodies(second, archived=True))
    assert not [
        path for path in (second.root / ".agent").rglob("*") if path.is_file() and b"sk-123" in path.read_bytes()
    ]


def test_two_clones_that_archive_on_one_day_keep_both_archives(network):
    first, second = network.clone("first", settings=""), network.clone("second", settings="")
    answered, left = (first.board("Ana").post("question", text) for text in ("Answered?", "Left?"))
    network.converge(first, second)
    second.board("Ben").reply(answered.id, "Yes.")
    first.board("Ana").post("status", "only here")
    for clone in (first, second):
        clone.board().archive(carry=True)
    network.converge(first, second)
    assert len(archives(first)) == 2 and [post.id for post in first.board().status().questions] == [left.id]
    assert bodies(first, archived=True) == ["Answered?", "Left?", "Yes.", "only here"]


DAMAGE = {
    "rewritten": lambda clone: (clone.git("checkout", "-q", "--orphan", "new"), clone.write("board.md", "# New\n")),
    "emptied": lambda clone: clone.write("board.md", ""),
    "deleted": lambda clone: clone.git("rm", "-rq", "."),
    "not text": lambda clone: clone.write("board.md", b"\xff\xfe\0"),
    "edited": lambda clone: [
        path.write_text(path.read_text("utf-8").replace("precious", "worthless"), "utf-8")
        for path in clone.root.rglob("*.md")
    ],
    "a later generation": lambda clone: clone.write(
        "board.md", "<!-- board format=1 generation=9 continues=x.md -->\n"
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_remote_deletes_nothing(network, damage):
    clone = network.clone("clone")
    ana = clone.board("Ana")
    ana.post("status", "precious old"), ana.archive(), ana.post("status", "precious new")
    clone.handwrite(handwritten("Ben", "Decision: typed"))
    ana.sync()
    network.tamper(DAMAGE[damage])
    network.converge(clone)
    assert (bodies(clone), len(bodies(clone, archived=True))) == (["precious new", "typed"], 3)
    assert "worthless" not in clone.text + str(archives(clone))


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
def test_nothing_from_a_remote_is_written_outside_the_board_and_archives(network):
    clone = network.clone("clone")
    clone.board("Ana").post("status", "x")

    def plant(tamperer):
        for name in (
            "README.md",
            "archive/board-x/deep.md",
            "archive/.gitignore",
            "archive/..\\board-x.md",
            "archive/run.sh",
        ):
            tamperer.write(name, "planted")
        (tamperer.root / "archive/board-link.md").symlink_to("../README.md")

    network.tamper(plant)
    clone.board("Ana").post("status", "y")
    assert clone.git("status", "--porcelain", "-uall") == "?? .agent/board.toml" and archives(clone) == {}
    assert network.remote.git("show", "agent-board:README.md") == "planted"


def test_lint_checks_the_shared_branch_without_a_checkout(network):
    ana = network.clone("clone").board("Ana")
    ana.post("status", "first")
    before = network.remote.git("rev-parse", "agent-board")
    ana.archive(), ana.post("status", "second")
    ci = network.clone("ci", settings="")
    command = ["lint", "--ref", "origin/agent-board", "--against", before]
    assert "origin/agent-board:board.md" in ci.run(*command).stdout and not ci.file.exists()
    network.tamper(lambda clone: clone.git("rm", "-rq", "archive"))
    ci.git("fetch", "-q")
    assert "rewritten-history" in ci.run(*command, code=1).stdout


def test_through_git_daemon(network):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--listen=127.0.0.1", f"--port={port}", "--export-all", "--enable=receive-pack", "--reuseaddr"]
    # Started directly, so that ending it leaves no child of the `git` wrapper behind.
    program = os.path.join(network.remote.git("--exec-path"), "git-daemon")
    daemon = subprocess.Popen([program, *options, f"--base-path={network.folder}"], stderr=subprocess.DEVNULL)
    try:
        url = f"git://127.0.0.1:{port}/remote.git"
        eventually(lambda: subprocess.run(["git", "ls-remote", url], capture_output=True).returncode == 0)
        first, second = network.clone("first", url=url), network.clone("second", url=url)
        first.run("claim", "a.py", "--as", "Ana")
        second.run("claim", "a.py", "--as", "Ben", code=3)
    finally:
        daemon.terminate()
        daemon.wait()
    assert first.text == second.text == network.shared()


def test_a_redaction_that_arrives_inside_an_archive_clears_the_sidecar(network):
    first, second = network.clone("first", settings=""), network.clone("second", settings="")
    secret = first.board("Ana").post("status", "the key is sk-12345678")
    network.converge(first, second)
    first.board("Ana").redact(secret.id, "a key"), first.board().archive()
    network.converge(first, second)
    assert [path for path in second.root.glob(".agent/**/*") if path.is_file() and b"sk-123" in path.read_bytes()] == []


def test_a_handwritten_post_that_the_remote_cut_short_stays_whole(network):
    clone = network.clone("clone")
    clone.board().init()
    clone.handwrite(handwritten("Ben", "Decision: line one\nline two"))
    clone.board().sync()
    network.tamper(lambda other: other.write("board.md", network.shared()[:-12]))
    network.converge(clone)
    assert bodies(clone) == ["line one\nline two"]


def test_a_stray_fence_from_the_remote_can_be_removed_in_any_clone(network):
    clone = network.clone("clone")
    clone.board("Ana").post("status", "x")
    network.tamper(lambda other: other.write("board.md", network.shared().replace("## Status", "```\n\n## Status")))
    clone.board().sync()
    clone.write(clone.file, clone.text.replace("```\n\n", ""))
    network.converge(clone)
    assert "```" not in network.shared()


def test_an_archive_that_came_by_sync_does_not_block_a_pull(network):
    first = network.clone("first")
    first.commit(), first.git("push", "-q", "origin", "main")
    second = network.clone("second")
    first.board("Ana").post("status", "x"), first.board().archive(), second.board().sync()
    first.commit(), first.git("push", "-q", "origin", "main")
    second.git("pull", "-q")
    assert second.git("ls-files", ".agent/archive").endswith(".md")


def test_a_session_in_a_fresh_clone_is_briefed_from_the_remote(network):
    network.clone("first").board("Ana").claim("a.py")
    clone = network.clone("second")
    clone.run("setup", "claude")
    shutil.rmtree(clone.file.parent)
    payload = json.dumps({"session_id": "s", "cwd": str(clone.root), "hook_event_name": "SessionStart"})
    assert "a.py" in subprocess.run(["board-hook", "claude"], input=payload, capture_output=True, text=True).stdout
