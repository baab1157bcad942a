"""A caller's wait for the remote. It rides along in the round that another leads, or leads one itself."""

import math
import time
from contextlib import ExitStack
from typing import Any

from board.errors import Unavailable
from board.store import locks
from board.store.store import Store
from board.sync import pace
from board.sync.backlog import pack_if_due
from board.sync.errand import Errand
from board.sync.exchange import Exchange
from board.sync.queue import CALL, REPLY, SERVED, ticket_for
from board.sync.rounds import Round
from board.sync.wants import FETCH, SEND, WAIT_ENDS

# A caller waits for this many times `remote_timeout`.
_PATIENCE = 4
# All in seconds.
_LOOK_EVERY = 0.01
_TRY_TO_LEAD_EVERY = 0.1
_FAIR_TRY = 5.0


class Rider:
    """One caller's wait for what it `wants` of the remote. It rides along, or leads if nobody does."""

    def __init__(self, store: Store, exchange: Exchange, wants: str, errand: Errand[Any] | None = None) -> None:
        self._store, self._place, self._exchange = store, store.place, exchange
        self._wants, self._errand = wants, errand
        timeout, self._wait_ends = store.settings.remote_timeout, WAIT_ENDS.get()
        # Even a wait whose time is up gets one fair try.
        self._patience = min(_PATIENCE * timeout, max(self._wait_ends - time.monotonic(), min(timeout, _FAIR_TRY)))
        self._began, self._deadline = time.time(), time.monotonic() + self._patience
        self._is_served = False

    def wait(self) -> None:
        """Lead or ride until it is done. Raises `Unavailable` if the remote is away, or stays busy."""
        with ticket_for(self._place, self._wants) as self._ticket:
            tried = -math.inf
            while not self._is_done():
                if time.monotonic() > self._deadline:
                    raise self._out_of_patience()
                if self._errand and (call := self._ticket.collect(CALL)):
                    self._ticket.leave(self._place, REPLY, [call[0], self._errand.posts_after(call[1])])
                elif time.monotonic() - tried < _TRY_TO_LEAD_EVERY:
                    time.sleep(_LOOK_EVERY)
                elif not self._lead_if_free():
                    tried = time.monotonic()

    def _out_of_patience(self) -> Unavailable:
        origin, seconds = self._exchange.origin, f"{self._patience:.0f}s"
        if pace.pace_of(self._store).noted >= self._began:
            return Unavailable("remote-busy", f"{origin} is busy: other pushes came first for {seconds}. Try again.")
        busy = f"{origin} is busy with another command of this clone, which has not finished in {seconds}."
        return Unavailable("remote-busy", f"{busy} Try again. If one was suspended, as by Ctrl-Z, resume it.")

    def _is_done(self) -> bool:
        is_told = bool(self._ticket.collect(SERVED))
        if self._errand:
            return self._errand.outcome is not None or (is_told and self._errand.stands())
        self._is_served |= is_told
        return self._is_served

    def _lead_if_free(self) -> bool:
        """Lead one round, unless another caller has the remote. Returns whether it was free."""
        with ExitStack() as stack:
            if not locks.try_to_hold(stack, self._place.beside("sync")):
                return False
            # An exchange that has failed may have left commits behind too.
            stack.push(lambda *_: pack_if_due(self._store))
            if self._is_done():
                return True
            known = pace.pace_of(self._store)
            # Or each caller would wait out a hang of its own, and a wait would sit out one more than it has time for.
            timeout = self._store.settings.remote_timeout
            is_short_of_time = self._wait_ends - time.monotonic() < timeout
            if known.hung > (self._began - timeout if is_short_of_time else self._began):
                raise Unavailable("remote-timeout", f"{self._exchange.origin} did not answer a moment ago.")
            if time.time() >= known.quiet_until:
                led = Round(self._store, self._exchange, self._ticket, self._errand)
                self._is_served = led.lead(known, self._began, self._deadline)
                return True
        self._sit_out(known.quiet_until - time.time())
        return True

    def _sit_out(self, seconds: float) -> None:
        if self._wants in (FETCH, SEND) or time.monotonic() + seconds > min(self._deadline, self._wait_ends):
            asked = f"{self._exchange.origin} is busy, and has asked for fewer requests."
            raise Unavailable("remote-busy", f"{asked} Try again in {math.ceil(seconds)}s.")
        time.sleep(max(0.0, seconds))
