"""One push carries all that waits. Whoever gets the remote leads a round, and the clone's other callers ride along.

The leader fetches, has each caller decide in turn, in its own process, and pushes once. Anyone may lead the next.
"""

import os
import time
from contextlib import suppress
from typing import Any

from board.errors import Unavailable, retried, retrying
from board.store.clone import make_clone_id
from board.store.copies import post_of
from board.store.sidecar.sync import Pace
from board.store.store import Store
from board.sync import pace
from board.sync.errand import Errand, proposed
from board.sync.exchange import Exchange
from board.sync.queue import CALL, REPLY, SERVED, Ticket, tickets
from board.sync.remote import Outrun, SlowDown
from board.sync.wants import AT_ONCE, DECIDE, FETCH, SEND

# All in seconds.
_LOOK_FOR_TURN_EVERY = 0.05
_LOOK_FOR_REPLY_EVERY = 0.003
# A caller who is slower to decide goes with the next round.
_REPLY_WITHIN = 3.0
# Of more posts that are unsent, the authors make no difference.
_MOST_UNSENT = 20


class Round:
    """One round, as its leader sees it. `ticket` and `errand` are the leader's own."""

    def __init__(self, store: Store, exchange: Exchange, ticket: Ticket, errand: Errand[Any] | None) -> None:
        self._store, self._place, self._exchange = store, store.place, exchange
        self._ticket, self._errand = ticket, errand

    def lead(self, known: Pace, since: float, deadline: float) -> bool:
        """Returns whether the leader has what it has waited for `since` that time. `deadline` is monotonic."""
        make_clone_id(self._place)
        authors = self._authors_of_unsent()
        while not (may_push := self._may_push(known, authors)) and not self._waiting_for(FETCH):
            if time.monotonic() > deadline:
                return False
            time.sleep(_LOOK_FOR_TURN_EVERY)
        began, waiting, received = time.monotonic(), self._tickets(), self._exchange.report.received
        fetchers = [each for each in waiting if each.wants == FETCH]
        try:
            retrying(lambda: self._exchange.pull(may_skip=waiting == [self._ticket] and since > known.not_before))
            pace.note_fetched(self._store, known, has_news=self._exchange.report.received > received)
            if not may_push:
                return self._serve(fetchers)
            served, authors = self._push(fetchers)
        except Outrun:
            pace.note_lost(self._store, time.monotonic() - began)
            return self._serve(fetchers)
        except SlowDown as asked:
            pace.note_slow_down(self._store, asked.seconds)
            return False
        except Unavailable as error:
            if error.code == "remote-timeout":
                pace.note_hang(self._store)
            raise
        if authors:
            pace.note_won(self._store, time.monotonic() - began, authors)
        return self._serve(served)

    def _may_push(self, known: Pace, authors: list[str]) -> bool:
        is_urgent = bool(self._waiting_for(DECIDE, AT_ONCE))
        if not (is_urgent or authors):
            return True
        gathering = 0.0 if is_urgent else pace.gathers_until(self._store, known, authors)
        return time.time() >= max(known.not_before, gathering)

    def _push(self, fetchers: list[Ticket]) -> tuple[list[Ticket], list[str]]:
        """Collect the decisions, and push them with what is unsent. Returns whom that serves, and whose posts went."""
        if self._errand and self._tickets() == [self._ticket]:
            called = served = [self._ticket]
            proposal = self._errand.decide_after([], is_pushed=True)
        else:
            texts, called = self._collect_decisions()
            # A caller takes its ticket once it has posted, so these posts are all in what is read next.
            senders = [each for each in self._tickets() if each.wants == SEND]
            served = [*called, *senders, *fetchers]
            served += [self._ticket] if self._ticket.wants == AT_ONCE else []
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
            own = self._errand if ticket == self._ticket else None
            texts += own.posts_after(texts) if own else self._call(ticket, texts)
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

    def _serve(self, served: list[Ticket]) -> bool:
        """Tell the other callers that they are served. Returns whether the leader is."""
        for ticket in served:
            if ticket != self._ticket and ticket.is_held:
                with suppress(OSError):
                    ticket.leave(self._place, SERVED)
        return self._ticket in served and (self._errand is None or self._errand.stands())

    @retried
    def _authors_of_unsent(self) -> list[str]:
        with self._store.sidecar.read() as records:
            return [
                post_of(copy).author for copy in records.copies.with_ids(records.exchanges.unsent()[-_MOST_UNSENT:])
            ]
