"""One holder, also offline: a renewal counts only once the remote has it."""

import pytest

from board import Unavailable
from board.actions.claims.own_claims import append_taking
from board.actions.landing.checkout import checkout_of
from tests.agents.simulated import Agent
from tests.sync.network import AUTOMATIC

NOT_CONFIRMED = "lease on a.py is not confirmed"
# No fetch is due, so a hook starts no process that would outlive an outage, and push.
SELDOM = 'remote = "origin"\nfetch_every = "1h"'


@pytest.fixture
def here(network):
    return network.clone("here")


@pytest.fixture
def session(here, clock):
    """Has just claimed a.py for 20 seconds."""
    here.settings(SELDOM)
    here.board(clock=clock).init()
    session = Agent("claude", here.root, "0199-session", clock).start()
    here.settings(AUTOMATIC)
    session.shell().claim("a.py", ttl="20s")
    return session


def notices_of(clone, command):
    clone.notices.clear()
    command()
    return "\n".join(clone.notices)


def test_a_renewal_made_offline_does_not_make_two_holders(network, here, session, clock):
    holder = here.board(session.name, clock)
    with network.outage():
        clock.advance(seconds=15)
        assert NOT_CONFIRMED not in notices_of(here, holder.heartbeat) and "RENEW" in here.text.upper()
        # The second of these has a pass.
        assert session.refusal("a.py") is None and session.refusal("a.py") is None
    clock.advance(seconds=6)
    network.clone("there").board("Ben", clock).claim("a.py")
    with network.outage():
        assert NOT_CONFIRMED in session.refusal("a.py") and session.refusal("other.py") is None
        assert NOT_CONFIRMED in notices_of(here, holder.status)
        here.notices.clear()
        with pytest.raises(Unavailable):
            holder.claim("b.py")
        assert NOT_CONFIRMED in here.notices[-1]
    told = notices_of(here, holder.sync)
    assert "taken by Ben" in told and NOT_CONFIRMED not in told and "Ben holds" in session.refusal("a.py")


def test_a_sync_confirms_a_lease_that_nobody_took(network, here, session, clock):
    holder = here.board(session.name, clock)
    with network.outage():
        clock.advance(seconds=15), holder.heartbeat(), clock.advance(seconds=6)
        assert NOT_CONFIRMED in session.refusal("a.py")
    assert NOT_CONFIRMED not in notices_of(here, holder.sync) and session.refusal("a.py") is None


def test_the_renewals_that_were_sent_count(network, here, session, clock):
    holder = here.board(session.name, clock)
    clock.advance(seconds=15), holder.heartbeat()
    with network.outage():
        clock.advance(seconds=15), holder.heartbeat(), clock.advance(seconds=4)
        assert session.refusal("a.py") is None
        clock.advance(seconds=1)
        assert NOT_CONFIRMED in session.refusal("a.py")


def test_other_hooks_say_it_once(network, here, session, clock):
    here.settings(SELDOM)
    with network.outage():
        clock.advance(seconds=15), here.board(session.name, clock).heartbeat(), clock.advance(seconds=6)
        assert NOT_CONFIRMED in session.after_tool() and NOT_CONFIRMED not in (session.after_tool() or "")


def test_a_claim_that_was_never_sent_is_not_confirmed(network, clock):
    clone = network.clone("clone", settings="")
    clone.board("Ana", clock).claim("a.py")
    clone.settings('remote = "origin"')
    with network.outage():
        assert NOT_CONFIRMED in notices_of(clone, clone.board("Ana", clock).status)


@pytest.mark.parametrize("end", ["done", "fail", "drop", "cancel"])
def test_a_task_ends_only_once_the_remote_has_accepted_that(network, end):
    ana = network.clone("one").board("Ana")
    task = ana.tasks.add("The form.")
    ana.tasks.next()
    with network.outage():
        with pytest.raises(Unavailable, match="Not granted"):
            getattr(ana.tasks, end)(task.id, "Why.")
        assert [each.state for each in ana.tasks.list()] == ["taken"]


@pytest.mark.parametrize("is_run", [False, True])
def test_a_task_without_paths_is_not_confirmed_either(network, here, clock, is_run):
    ana = here.board("Ana", clock)
    task, context = ana.tasks.add("The form."), here.context("Ana", clock)
    where = checkout_of(context.place)
    context.write(
        lambda tx: append_taking(context, tx, tx.state.items[task.id], (), where, 20, is_run=is_run), exclusive=True
    )
    clock.advance(seconds=15), ana.heartbeat()
    with network.outage():
        clock.advance(seconds=15), ana.heartbeat(), clock.advance(seconds=4)
        assert "not confirmed" not in notices_of(here, ana.status)
        clock.advance(seconds=1)
        assert f"lease on task {task.id} is not confirmed" in notices_of(here, ana.status)
    assert "not confirmed" not in notices_of(here, ana.sync)


@pytest.mark.parametrize("paths", [[], ["a.py"]])
@pytest.mark.parametrize("is_sent", [False, True])
def test_a_submission_extends_a_lease_once_it_is_sent(network, here, clock, paths, is_sent):
    ana, context = here.board("Ana", clock), here.context("Ana", clock)
    task = ana.tasks.add("The form.", paths=paths)
    ana.tasks.next(ttl="20s")

    def submit(tx):
        context.append(tx, "submission", ttl=600, re=task.id, fields={"of": tx.state.takings.of(task.id).taking})

    if is_sent:
        context.write(submit)
    with network.outage():
        ana.post("status", "unsent") if is_sent else context.write(submit)
        clock.advance(seconds=30)
        assert ("not confirmed" in notices_of(here, ana.status)) != is_sent
