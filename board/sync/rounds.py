"""One push carries all that waits. Whoever gets the remote leads a round, and the clone's other callers ride along.

The leader fetches, has each caller decide in turn, in its own process, and pushes once. Anyone may lead the next.
"""

import math
import os
import time
from contextlib import ExitStack, suppress
from typing import Any

from board.errors import Unavailable, retried, retrying
from board.store import locks
from board.store.clone import make_clone_id
from board.store.copies import post_of
from board.store.sidecar.sync import Pace
from board.store.store import Store
from board.sync import pace
from board.sync.backlog import pack_if_due
from board.sync.errand import Errand, proposed
from board.sync.exchange import Exchange
from board.sync.queue import CALL, REPLY, SERVED, Ticket, ticket_for, tickets
from board.sync.remote import Outrun, SlowDown
from board.sync.wants import AT_ONCE, DECIDE, FETCH, SEND, WAIT_ENDS

# A caller waits for this many times `remote_timeout`.
_PATIENCE = 4
# All in seconds.
_LOOK_EVERY = 0.01
_LOOK_FOR_REPLY_EVERY = 0.003
_TRY_TO_LEAD_EVERY = 0.1
# A caller who is slower to decide goes with the next round.
_REPLY_WITHIN = 3.0
_FAIR_TRY = 5.0
# Of more posts that are unsent, the authors make no difference.
_MOST_UNSENT = 20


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
                if call := self._ticket.collect(CALL):
                    self._ticket.leave(self._place, REPLY, [call[0], self._decide(call[1])])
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

    def _decide(self, earlier: list[str]) -> list[str]:
        assert self._errand is not None
        proposal = self._errand.decide_after(earlier, is_pushed=False)
        return [text for text in proposal.texts if text not in earlier] if proposal else []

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
                self._lead(known)
                return True
        self._sit_out(known.quiet_until - time.time())
        return True

    def _sit_out(self, seconds: float) -> None:
        if self._wants in (FETCH, SEND) or time.monotonic() + seconds > min(self._deadline, self._wait_ends):
            asked = f"{self._exchange.origin} is busy, and has asked for fewer requests."
            raise Unavailable("remote-busy", f"{asked} Try again in {math.ceil(seconds)}s.")
        time.sleep(max(0.0, seconds))

    def _lead(self, known: Pace) -> None:
        make_clone_id(self._place)
        authors = self._authors_of_unsent()
        while not (may_push := self._may_push(known, authors)) and not self._waiting_for(FETCH):
            if time.monotonic() > self._deadline:
                return
            time.sleep(_TRY_TO_LEAD_EVERY / 2)
        began, waiting, received = time.monotonic(), self._tickets(), self._exchange.report.received
        try:
            retrying(lambda: self._exchange.pull(may_skip=waiting == [self._ticket] and self._began > known.not_before))
            pace.note_fetched(self._store, known, has_news=self._exchange.report.received > received)
            if not may_push:
                self._serve([each for each in waiting if each.wants == FETCH])
                return
            served, authors = self._push(waiting)
        except Outrun:
            pace.note_lost(self._store, time.monotonic() - began)
            self._serve([each for each in waiting if each.wants == FETCH])
        except SlowDown as asked:
            pace.note_slow_down(self._store, asked.seconds)
        except Unavailable as error:
            if error.code == "remote-timeout":
                pace.note_hang(self._store)
            raise
        else:
            if authors:
                pace.note_won(self._store, time.monotonic() - began, authors)
            self._serve(served)

    def _may_push(self, known: Pace, authors: list[str]) -> bool:
        is_urgent = bool(self._waiting_for(DECIDE, AT_ONCE))
        if not (is_urgent or authors):
            return True
        gathering = 0.0 if is_urgent else pace.gathers_until(self._store, known, authors)
        return time.time() >= max(known.not_before, gathering)

    def _push(self, before_fetch: list[Ticket]) -> tuple[list[Ticket], list[str]]:
        """Collect the decisions, and push them with what is unsent. Returns whom that serves, and whose posts went."""
        if self._errand and self._tickets() == [self._ticket]:
            called = served = [self._ticket]
            proposal = self._errand.decide_after([], is_pushed=True)
        else:
            texts, called = self._collect_decisions()
            # A caller takes its ticket once it has posted, so these posts are all in what is read next.
            senders = [each for each in self._tickets() if each.wants == SEND]
            served = [*called, *senders, *(each for each in before_fetch if each.wants == FETCH)]
            served += [self._ticket] if self._wants == AT_ONCE else []
            proposal = proposed(self._store, texts, [], create=True) if texts else None
        authors = self._authors_of_unsent()
        if proposal:
            self._exchange.push_proposal(proposal)
            authors += [post.author for post in proposal.posts]
        elif authors or len(served) > len(called):
            self._exchange.push_unsent()
        return served, authors

    def _collect_decisions(self) -> tuple[list[str], list[Ticket]]:
        """Have each caller decide, in the order of their coming. Returns their posts, and their tickets."""
        texts: list[str] = []
        called = self._waiting_for(DECIDE)
        for ticket in called:
            texts += self._decide(texts) if ticket == self._ticket else self._call(ticket, texts)
        return texts, called

    def _call(self, ticket: Ticket, earlier: list[str]) -> list[str]:
        number, deadline = os.urandom(4).hex(), time.monotonic() + _REPLY_WITHIN
        ticket.leave(self._place, CALL, [number, earlier])
        while True:
            # One whose decision stands leaves at once, and takes its reply along: it has no posts.
            is_there = os.path.exists(ticket.path)
            if (reply := ticket.collect(REPLY)) and reply[0] == number:
                return list(reply[1])
            if not is_there or time.monotonic() > deadline:
                ticket.collect(CALL)
                return []
            time.sleep(_LOOK_FOR_REPLY_EVERY)

    def _tickets(self) -> list[Ticket]:
        # Its own file may have been cleaned away.
        return sorted({self._ticket, *tickets(self._place)})

    def _waiting_for(self, *wants: str) -> list[Ticket]:
        found = (each for each in self._tickets() if each.wants in wants)
        return [each for each in found if each == self._ticket or each.is_held]

    def _serve(self, served: list[Ticket]) -> None:
        for ticket in served:
            if ticket == self._ticket:
                self._is_served = self._errand is None or self._errand.stands()
            elif ticket.is_held:
                with suppress(OSError):
                    ticket.leave(self._place, SERVED)

    @retried
    def _authors_of_unsent(self) -> list[str]:
        with self._store.sidecar.read() as records:
            return [
                post_of(copy).author for copy in records.copies.with_ids(records.exchanges.unsent()[-_MOST_UNSENT:])
            ]
