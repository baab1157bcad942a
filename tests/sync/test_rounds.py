"""Several callers in one clone, and one push for all of them."""

import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from board import Refused, Unavailable
from board.store.place import Place
from board.sync import pace
from board.sync.queue import tickets
from tests.support import eventually
from tests.sync.network import AUTOMATIC, bodies

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the gate needs sh")
# Stands before git's own program. A call waits while its file is there, and fails with the words in `refusal`.
GATE = """#!/bin/sh
cd "$(dirname "$0")"; echo "$1" >> calls
while test -e "$1"; do sleep 0.02; done
test -e refusal && { cat refusal >&2; exit 128; }
exec git "$@"
"""
SELDOM = AUTOMATIC.replace("fetch_every = 0", "fetch_every = 600")


class Gate:
    """A clone whose calls to the remote can be counted, held up and refused."""

    def __init__(self, network, settings=SELDOM):
        self.clone, self.folder = network.clone("gated", settings), network.folder / "gate"
        self.folder.mkdir()
        (self.folder / "gate").write_text(GATE)
        (self.folder / "gate").chmod(0o755)
        for program in ("upload", "receive"):
            self.clone.git("config", f"remote.origin.{program}pack", f"{self.folder / 'gate'} {program}-pack")
        self.clone.board("Lead").tasks.add_plan("1. One\n2. Two\n3. Three\n")
        (self.folder / "calls").write_text("")

    def calls(self, program):
        return (self.folder / "calls").read_text().split().count(f"{program}-pack")

    def hold(self, program):
        (self.folder / f"{program}-pack").touch()

    def let_go(self, program):
        (self.folder / f"{program}-pack").unlink()

    def queue(self, start):
        """Start something, and return once it stands in the queue."""
        place = Place(cwd=self.clone.root)
        before = len(tickets(place))
        started = start()
        eventually(lambda: len(tickets(place)) > before)
        return started


@pytest.fixture
def gate(network):
    return Gate(network)


def test_all_that_waits_goes_in_one_push_in_order_and_each_caller_has_its_own_result(gate, network):
    board = gate.clone.board
    actions = [
        lambda: board("Ana").claim("a.py"),
        lambda: board("Ben").claim(["b.py", "a.py"]),
        lambda: board("Cy").post("status", "Along."),
        lambda: board("Dee").tasks.next(),
        lambda: board("Eve").tasks.next(),
    ]
    gate.hold("upload")
    with ThreadPoolExecutor(len(actions)) as pool:
        ana, ben, cy, dee, eve = [gate.queue(lambda action=action: pool.submit(action)) for action in actions]
        gate.let_go("upload")
    assert (gate.calls("upload"), gate.calls("receive")) == (1, 1)
    assert ana.result().paths == ("a.py",) and ana.result().line and cy.result().id in network.shared()
    assert (dee.result().title, eve.result().title) == ("One", "Two")
    with pytest.raises(Refused, match="Ana"):
        ben.result()
    assert "b.py" not in network.shared() and gate.clone.text == network.shared() and board().lint().ok


def test_a_refusal_counts_only_if_what_caused_it_has_won(gate, network):
    other, board = network.clone("other"), gate.clone.board
    gate.hold("upload"), gate.hold("receive")
    with ThreadPoolExecutor(2) as pool:
        ana = gate.queue(lambda: pool.submit(board("Ana").claim, ["a.py", "b.py"]))
        ben = gate.queue(lambda: pool.submit(board("Ben").claim, "b.py"))
        gate.let_go("upload")
        eventually(lambda: gate.calls("receive"))
        other.board("Cy").claim("a.py")
        gate.let_go("receive")
    with pytest.raises(Refused, match="Cy"):
        ana.result()
    assert ben.result().id in network.shared()
    network.converge(gate.clone, other)


@pytest.mark.parametrize("killed", [0, 1], ids=["leader", "rider"])
def test_a_caller_that_is_killed_costs_the_others_nothing_and_leaves_only_a_lease(gate, network, killed):
    names = ("Ana", "Ben", "Cy")
    gate.hold("upload"), gate.hold("receive")
    callers = [gate.queue(lambda name=name: gate.clone.start("task", "next", "--as", name)) for name in names]
    gate.let_go("upload")
    eventually(lambda: gate.calls("receive"))
    # A leader's push goes on without it, and races with that of the next.
    callers[killed].kill()
    gate.let_go("receive")
    assert [bool(each.communicate()) and each.returncode for each in callers].count(0) == 2
    gate.clone.board().sync()
    takings = gate.clone.board().read(kind="taking").posts
    assert len({post.re for post in takings}) == len({post.author for post in takings}) == len(takings) >= 2
    for post in takings:
        told = "To give it up: board task drop" in gate.clone.run("heartbeat", "--as", post.author).stderr
        assert post.until and told == (post.author == names[killed])


def test_posts_of_several_agents_are_gathered_and_are_out_when_their_commands_end(network):
    gate = Gate(network, SELDOM.replace("push_every = 0", "push_every = 600"))
    board = gate.clone.board
    board("Lead").post("status", "Alone."), board("Lead").post("status", "Still alone.")
    with ThreadPoolExecutor(2) as pool:
        posts = [gate.queue(lambda n=name: pool.submit(board(n).post, "status", f"By {n}.")) for name in ("Ana", "Ben")]
        network.clone("other").board("Far").post("status", "From afar.")
        gate.clone.settings(AUTOMATIC.replace("push_every = 0", "push_every = 600"))
        assert "From afar." in bodies(gate.clone)
        assert gate.calls("receive") == 2 and not any(each.done() for each in posts)
        board("Cy").claim("c.py")
    assert gate.calls("receive") == 3 and all(each.result().id in network.shared() for each in posts)


def test_a_remote_that_asks_for_fewer_requests_is_left_alone(gate, network):
    board, refusal = gate.clone.board, gate.folder / "refusal"
    refusal.write_text("fatal: unable to access the remote: The requested URL returned error: 429\nRetry-After: 900")
    with pytest.raises(Unavailable, match=r"is busy.*Try again in \d{3}s") as raised:
        board("Ana").claim("a.py")
    refusal.unlink()
    board("Ben").post("status", "Later.")
    assert raised.value.code == "remote-busy" and "is busy" in "".join(gate.clone.notices) and gate.calls("upload") == 1
    pace.note_slow_down(gate.clone.context().store, 0.3)
    assert board("Ana").claim("a.py").id in network.shared() and "Later." in network.shared()


def test_who_waits_too_long_is_told_that_the_remote_is_busy(gate):
    gate.hold("upload")
    with ThreadPoolExecutor(1) as pool:
        gate.queue(lambda: pool.submit(gate.clone.board("Ana").claim, "a.py"))
        eventually(lambda: gate.calls("upload"))
        gate.clone.settings(SELDOM.replace("remote_timeout = 60", "remote_timeout = 0.1"))
        said = gate.clone.run("claim", "b.py", "--as", "Ben", code=5).stderr
        gate.let_go("upload")
    assert "is busy with another command" in said and "stuck" not in said


@pytest.mark.parametrize("words", [("task", "next"), ("claim", "a.py")], ids=lambda words: words[0])
def test_a_wait_outlasts_an_outage(gate, words):
    (gate.folder / "refusal").write_text("Connection refused")
    waiting = gate.clone.start(*words, "--wait", "--as", "Ana")
    assert "Still waiting." in waiting.stderr.readline()
    (gate.folder / "refusal").unlink()
    assert waiting.communicate()[0] and waiting.returncode == 0


def test_a_clone_that_keeps_losing_waits_ever_less_and_leaves_room_after_a_win(project):
    project.board().init()
    store = project.context().store

    def pause():
        return pace.pace_of(store).not_before - time.time()

    pace.note_won(store, turn=1, authors=["Ana"])
    assert pause() <= 0
    for _ in range(30):
        pace.note_lost(store, turn=1)
    assert pause() < 0.5
    pace.note_won(store, turn=1, authors=["Ana"])
    assert pause() > 2


def test_a_wait_does_not_sit_out_a_pause_that_is_longer_than_its_timeout(gate):
    (gate.folder / "refusal").write_text("remote: You have exceeded a secondary rate limit. Please wait 50 seconds.")
    said = gate.clone.run("task", "next", "--wait", "--timeout", "0.1s", "--as", "Ana", code=4).stderr
    assert re.search(r"Try again in (50|4\d)s", said) and gate.calls("upload") == 1
