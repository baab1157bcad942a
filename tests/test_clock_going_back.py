"""What was put off until some time is not put off for another hour when the clock goes back by one."""

import time

import pytest

from board import Refused
from board.store.clone import note_setup
from board.store.place import Place
from board.store.sidecar.sync import Pace
from tests.agents.simulated import Agent
from tests.sync.network import Network, bodies

HOUR = 3600


def test_a_remote_that_hung_is_tried_again(tmp_path):
    network = Network(tmp_path)
    here, there = network.clone("here"), network.clone("there")
    here.board("Ana").post("status", "first")

    def hang(ahead):
        then = time.time() + ahead
        with here.context().store.sidecar.update() as records:
            records.exchanges.note_tried(then)
            records.exchanges.save_pace(Pace(noted=then, not_before=then if ahead else 0, hung=then))

    hang(ahead=0), here.board("Ana").post("status", "held back")
    assert "held back" not in network.shared()
    hang(ahead=HOUR), here.board("Ana").post("status", "goes out")
    assert "goes out" in network.shared()
    hang(ahead=HOUR), there.board("Ben").post("status", "comes in")
    assert "comes in" in bodies(here)


def test_a_quiet_hook_goes_on_fetching(tmp_path, clock, monkeypatch):
    fetches = []
    monkeypatch.setattr("board.sync.syncer.Syncer.fetch_in_background", lambda syncer: fetches.append(1))
    clone = Network(tmp_path).clone("clone", 'remote = "origin"')
    note_setup(Place(cwd=str(clone.root)))
    session = Agent("claude", clone.root, "0199-session", clock)
    clone.board(clock=clock).init()
    session.start(), session.after_tool(), fetches.clear(), session.after_tool()
    assert not fetches
    clock.advance(hours=-1), session.after_tool()
    assert fetches


def test_the_rate_limit_ends(project, clock):
    project.settings("rate_limit = 1")
    ana = project.board("Ana", clock)
    ana.post("status", "one")
    with pytest.raises(Refused):
        ana.post("status", "two")
    clock.advance(hours=-1)
    ana.post("status", "two")


def test_a_waiter_that_hangs_loses_its_place(project, ana, monkeypatch):
    ana.init()
    sidecar, before = project.context().store.sidecar, time.time() + HOUR
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: before)
        with sidecar.update() as records:
            records.leases.add_waiter("Ben", paths=["a.py"], post=None, lock=None)
        assert ana.status().waiting
    ana.claim("a.py")
