"""Machines whose clocks disagree still give a file or a task one holder, and none is locked out for good."""

import pytest

from board import Refused
from tests.support import Clock


@pytest.fixture
def machine(network):
    def make(name, **offset):
        clone, clock = network.clone(name), Clock()
        clock.advance(**offset)
        return clone.board(name, clock), clock, clone

    return make


def refusal(act, *arguments, **options):
    with pytest.raises(Refused) as raised:
        act(*arguments, **options)
    assert raised.value.code == "wrong-clock"
    return str(raised.value)


def test_a_clock_that_is_behind_gets_no_lease_until_it_is_set(machine):
    (ana, _, _), (ben, clock, _) = machine("Ana"), machine("Ben", hours=-1)
    ana.tasks.add("The form."), ben.post("status", "A post of its own hides nothing.")
    assert "clock is at least 60m behind that of Ana" in refusal(ben.claim, "a.py")
    refusal(ben.tasks.next)
    clock.advance(minutes=58)
    assert ben.claim("a.py").paths and ben.tasks.next()


def test_one_post_from_the_future_holds_others_up_for_one_lease_and_ends_none(machine):
    (ana, clock, here), (ben, _, _) = machine("Ana"), machine("Ben", days=400)
    ana.claim("a.py"), ben.post("status", "from next year")
    refusal(ana.claim, "b.py")
    clock.advance(minutes=20), here.notices.clear(), ana.heartbeat()
    assert "RENEW" in here.text and "not confirmed" in here.notices[-1] and "clock" in here.notices[-1]
    clock.advance(minutes=10)
    assert ana.claim("b.py").paths


def test_a_third_machine_outvotes_the_one_that_is_ahead(machine):
    (ana, _, _), (ben, _, _), (cy, _, _) = machine("Ana"), machine("Ben", hours=1), machine("Cy")
    ben.post("status", "early"), cy.post("status", "on time"), ben.post("status", "early again")
    assert ana.claim("a.py").paths


def test_a_clock_that_is_ahead_takes_no_lease_that_it_saw_begin(machine):
    (ana, _, _), (ben, clock, _) = machine("Ana"), machine("Ben", hours=1)
    task = ana.tasks.add("The form.")
    ben.sync(), ana.claim("a.py"), ana.tasks.next()
    assert "clock is ahead" in refusal(ben.claim, "a.py") and "Ana" in refusal(ben.tasks.take, task.id)
    clock.advance(minutes=20), ana.post("status", "still here"), ben.sync(), clock.advance(minutes=20)
    refusal(ben.claim, "a.py")
    clock.advance(minutes=10)
    assert ben.claim("a.py").paths
