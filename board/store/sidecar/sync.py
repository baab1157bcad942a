"""How the last exchange with the remote went, when it was last tried, and what it left in the repository."""

from collections.abc import Sequence
from typing import NamedTuple

from board.store.sidecar.db import Db
from board.store.sidecar.posts import Copies


class LastExchange(NamedTuple):
    """The remote's commit when it was last merged, the newest copy's number then, and the posts that it lacked."""

    commit: str | None
    seq: int
    lacking: list[str]


class Pace(NamedTuple):
    """How the clone's last pushes went, as of `noted`. Times are the machine's."""

    noted: float = 0.0
    # When it may push again, how crowded the remote seems, and how many pushes in a row it has lost.
    not_before: float = 0.0
    crowd: float = 0.0
    losses: int = 0
    # When it last pushed, and the keys of the names whose posts went.
    pushed: float = 0.0
    authors: Sequence[str] = ()
    # Until when the remote has asked to be left alone, and when it last failed to answer.
    quiet_until: float = 0.0
    hung: float = 0.0


class Clocks(NamedTuple):
    """What posts have shown of other machines' clocks. All times but `ahead_time` are by this machine's."""

    # When the remote's board was last taken in.
    looked: float
    # By the key of a name whose leases arrive backdated, when its last post arrived.
    behind: dict[str, float]
    # The author and date of the last post that came from the future, and when it arrived.
    ahead_name: str = ""
    ahead_time: float = 0.0
    ahead_noted: float = 0.0
    # When, after such a post, one from yet another machine last agreed with this clock.
    seconded: float = 0.0


class Unpacked(NamedTuple):
    """The commits that exchanges have added to the repository since `base`, and about how many bytes they hold."""

    base: str | None
    commits: list[str]
    size: int


class Exchanges:
    def __init__(self, db: Db) -> None:
        self._db = db

    def last(self) -> LastExchange:
        return LastExchange(*self._db.get("exchanged") or (None, 0, []))

    def save(self, exchange: LastExchange) -> None:
        self._db.put("exchanged", exchange)

    def unsent(self) -> list[str]:
        """The ids of the posts that the remote lacked at the last exchange, and of all that were added here since."""
        exchange = self.last()
        return list(dict.fromkeys([*exchange.lacking, *Copies(self._db).ids_since(exchange.seq)]))

    def last_tried(self) -> float:
        return float(self._db.get("tried") or 0.0)

    def note_tried(self, now: float) -> None:
        self._db.put("tried", now)

    def pace(self) -> Pace:
        return Pace(*self._db.get("pace") or ())

    def save_pace(self, pace: Pace) -> None:
        self._db.put("pace", pace)

    def clocks(self) -> Clocks:
        return Clocks(*self._db.get("clocks") or (0.0, {}))

    def save_clocks(self, clocks: Clocks) -> None:
        self._db.put("clocks", clocks)

    def archive_blobs(self) -> dict[str, str]:
        """The blob id of each archive here, by its file's version."""
        return dict(self._db.get("archive blobs") or {})

    def save_archive_blobs(self, blobs: dict[str, str]) -> None:
        self._db.put("archive blobs", blobs)

    def unpacked(self) -> Unpacked | None:
        saved = self._db.get("unpacked")
        return Unpacked(*saved) if saved else None

    def save_unpacked(self, unpacked: Unpacked) -> None:
        self._db.put("unpacked", unpacked)
