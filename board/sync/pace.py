"""When a clone may push next: after its posts have gathered, after others have had a turn, and when the remote likes.

Of pushes that overlap, the quickest wins, which is the one that carries least. So a clone that hears from others, or
loses to them, leaves them room after each win. Each loss in a row shortens its own pause, so none starves.
"""

import random
import time
from collections.abc import Iterable

from board.document.names import name_key
from board.errors import retried
from board.store.sidecar.sync import Pace
from board.store.store import Store

# A crowd is counted in turns, each as long as from the start of a fetch to the end of its push.
_GROWTH = 1.0
_DECAY = 0.75
_LARGEST_CROWD = 4.0
_LONGEST_PAUSE = 10.0
# After so many seconds without a push, the crowd is taken to have gone.
_REMEMBERED = 30.0


@retried
def pace_of(store: Store) -> Pace:
    with store.sidecar.read() as records:
        pace = records.exchanges.pace()
    # One from the future was noted before the clock went back.
    is_current = pace.noted <= time.time() < max(pace.noted + _REMEMBERED, pace.pushed + store.settings.push_every)
    return pace if is_current or pace.noted <= time.time() < pace.quiet_until else Pace()


def gathers_until(store: Store, pace: Pace, authors: Iterable[str]) -> float:
    """Until when posts by these authors wait for more. Those of an agent who posts alone never do."""
    are_several = len({*pace.authors, *map(name_key, authors)}) > 1
    return pace.pushed + store.settings.push_every if are_several else 0.0


def note_won(store: Store, turn: float, authors: Iterable[str]) -> None:
    pace, now = pace_of(store), time.time()
    crowd = pace.crowd * _DECAY if pace.crowd >= _GROWTH else 0.0
    not_before = now + min(crowd * turn, _LONGEST_PAUSE)
    _save(store, Pace(now, not_before, crowd, 0, pushed=now, authors=sorted(set(map(name_key, authors)))))


def note_lost(store: Store, turn: float) -> None:
    pace, now = pace_of(store), time.time()
    crowd, losses = min(pace.crowd + _GROWTH, _LARGEST_CROWD), pace.losses + 1
    pause = random.uniform(0, min(turn / losses, _LONGEST_PAUSE))
    _save(store, pace._replace(noted=now, not_before=now + pause, crowd=crowd, losses=losses))


def note_slow_down(store: Store, seconds: float) -> None:
    _save(store, pace_of(store)._replace(noted=time.time(), quiet_until=time.time() + seconds))


def note_hang(store: Store) -> None:
    _save(store, pace_of(store)._replace(noted=time.time(), hung=time.time()))


def note_fetched(store: Store, known: Pace, has_news: bool) -> None:
    """Note that the remote has answered. If it `has_news` so soon after our own push, others are pushing too."""
    is_crowded = has_news and known.pushed > 0
    if known.hung or is_crowded:
        _save(store, known._replace(hung=0.0, crowd=min(known.crowd + is_crowded * _GROWTH, _LARGEST_CROWD)))


@retried
def _save(store: Store, pace: Pace) -> None:
    with store.sidecar.update() as records:
        records.exchanges.save_pace(pace)
