"""Who holds what."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from board.document.names import name_key
from board.state.paths import PathIndex, target


class Claim(NamedTuple):
    """Paths held by one agent. Read it by attribute: the fields after `reason` are private."""

    id: str
    holder: str
    paths: Sequence[str]
    reason: str
    expires: float | None
    utc_offset: float
    lease: float
    depth: int
    sealed: bool
    position: int

    @property
    def until(self) -> datetime | None:
        """When the lease ends, or None for a typed claim, which has no end."""
        return None if self.expires is None else at_offset(self.expires, self.utc_offset)

    def is_live(self, now: float) -> bool:
        return self.expires is None or now < self.expires

    def is_held_by(self, name: str) -> bool:
        return name_key(self.holder) == name_key(name)

    def to_json(self) -> dict[str, Any]:
        until = self.until.isoformat() if self.until else None
        return {"id": self.id, "holder": self.holder, "paths": list(self.paths), "until": until, "reason": self.reason}


class Overlap(NamedTuple):
    """A claimed path that an earlier claim by someone else already holds."""

    loser: Claim
    path: str
    winner: Claim


def at_offset(timestamp: float, utc_offset: float) -> datetime:
    return datetime.fromtimestamp(timestamp, timezone(timedelta(seconds=utc_offset)))


def in_force(claims: Iterable[Claim], now: float, fold_case: bool = False) -> tuple[list[Claim], list[Overlap]]:
    """The live claims, each with the paths that it really holds. The first in board order wins a path."""
    live = [claim for claim in claims if claim.is_live(now)]
    live.sort(key=lambda claim: (claim.depth, claim.sealed, claim.position, claim.id))
    if len({name_key(claim.holder) for claim in live}) < 2:
        return live, []
    index, held, overlaps = PathIndex(), [], []
    indexed: set[tuple[str, str]] = set()
    for number, claim in enumerate(live):
        won = []
        for path in claim.paths:
            if (name_key(claim.holder), path) in indexed:
                won.append(path)
                continue
            wanted = target(path, fold_case)
            rivals = (live[at] for at in index.overlapping(wanted))
            if winner := next((rival for rival in rivals if not rival.is_held_by(claim.holder)), None):
                overlaps.append(Overlap(claim, path, winner))
            else:
                won.append(path)
                index.add(wanted, number)
                indexed.add((name_key(claim.holder), path))
        if won:
            held.append(claim if len(won) == len(claim.paths) else claim._replace(paths=won))
    return held, overlaps


def colliding(claims: Iterable[Claim], paths: Sequence[str], fold_case: bool = False) -> list[Claim]:
    """The claims that overlap any of `paths`, each cut down to the paths that do."""
    index = PathIndex()
    for path in paths:
        index.add(target(path, fold_case), 0)
    found = []
    for claim in claims:
        if hit := [path for path in claim.paths if 0 in index.overlapping(target(path, fold_case))]:
            found.append(claim._replace(paths=hit))
    return found


def overlap(first: Iterable[str], second: Sequence[str], fold_case: bool = False) -> bool:
    return any(target(one, fold_case).overlaps(target(two, fold_case)) for one in first for two in second)


def covered(held: Iterable[str], paths: Sequence[str], fold_case: bool = False) -> list[str]:
    """Those of the held paths that lie wholly within one of `paths`."""
    index = PathIndex()
    named = [target(path, fold_case) for path in paths]
    for number, whole in enumerate(named):
        index.add(whole, number)
    parts = ((path, target(path, fold_case)) for path in held)
    return [path for path, part in parts if any(named[at].covers(part) for at in index.overlapping(part))]
