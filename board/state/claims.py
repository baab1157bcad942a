"""What a claim is, and which claims hold their paths when several want the same."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta, timezone
from functools import lru_cache
from typing import Any, NamedTuple

from board.document.names import name_key
from board.state.path_index import PathIndex
from board.state.paths import target


class Claim(NamedTuple):
    """Paths held by one agent. Read it by attribute: the fields after `reason` are private."""

    id: str
    holder: str
    paths: Sequence[str]
    reason: str
    # A timestamp, or None for a handwritten claim.
    expires: float | None
    # In seconds: the zone of the post's written time, and how long a renewal makes the claim last.
    utc_offset: float
    lease: float
    # These rank it against other claims. `position` counts the handwritten claims above a handwritten one.
    depth: int
    sealed: bool
    position: int
    # The clone in which its holder made it, if that is known.
    clone: str = ""
    # When it would end if no question to a person held it.
    renewed_to: float = 0.0

    @property
    def until(self) -> datetime | None:
        """When the lease ends, or None for a handwritten claim, which has no end."""
        return None if self.expires is None else at_offset(self.expires, self.utc_offset)

    def is_live(self, now: float) -> bool:
        return self.expires is None or now < self.expires

    def is_kept_by_ask(self, now: float) -> bool:
        """Whether it has more than its lease left because its holder waits for a person."""
        return bool(self.renewed_to) and (self.expires or 0.0) > max(self.renewed_to, now + self.lease)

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
    """The time in the zone that is `utc_offset` seconds ahead of UTC."""
    return datetime.fromtimestamp(timestamp, timezone(timedelta(seconds=utc_offset)))


def in_force(claims: Iterable[Claim], now: float, fold_case: bool = False) -> tuple[list[Claim], list[Overlap]]:
    """The live claims, each cut down to the paths that it really holds, and the paths that lost to another claim.

    The first claim in board order wins a path.
    """
    live = [claim for claim in claims if claim.is_live(now)]
    live.sort(key=lambda claim: (claim.depth, claim.sealed, claim.position, claim.id))
    holders = {name_key(claim.holder) for claim in live}
    if len(holders) <= 1:
        return live, []

    wishes = tuple((name_key(claim.holder), tuple(claim.paths)) for claim in live)
    lost = _lost_paths(wishes, fold_case)
    held = []
    overlaps = []
    for rank, claim in enumerate(live):
        if rank not in lost:
            held.append(claim)
            continue
        overlaps += [Overlap(loser=claim, path=path, winner=live[winner]) for path, winner in lost[rank].items()]
        if won := [path for path in claim.paths if path not in lost[rank]]:
            held.append(claim._replace(paths=won))
    return held, overlaps


# One command asks several times about the same claims.


def colliding(claims: Iterable[Claim], paths: Sequence[str], fold_case: bool = False) -> list[Claim]:
    """The claims that overlap any of `paths`, each cut down to the paths that do."""
    claims = list(claims)
    index = PathIndex(paths, asked=[path for claim in claims for path in claim.paths], fold_case=fold_case)
    found = []
    for claim in claims:
        in_the_way = [path for path in claim.paths if index.overlaps_any(path)]
        if in_the_way:
            found.append(claim._replace(paths=in_the_way))
    return found


def overlap(first: Sequence[str], second: Sequence[str], fold_case: bool = False) -> bool:
    """Whether any path of the first list overlaps any of the second."""
    index = PathIndex(second, asked=first, fold_case=fold_case)
    return any(index.overlaps_any(path) for path in first)


def covered(held: Collection[str], paths: Sequence[str], fold_case: bool = False) -> list[str]:
    """Those of the held paths that lie wholly within one of `paths`."""
    index = PathIndex(paths, asked=held, fold_case=fold_case)
    found = []
    for part in held:
        overlapping = (path for path in index.near(part) if index.overlap(path, part))
        if any(target(path, fold_case).covers(target(part, fold_case)) for path in overlapping):
            found.append(part)
    return found


@lru_cache(maxsize=4)
def _lost_paths(wishes: tuple[tuple[str, tuple[str, ...]], ...], fold_case: bool) -> dict[int, dict[str, int]]:
    """The paths that go to an earlier claim: by the loser's rank and then by path, the winner's rank.

    A wish is a holder's key and paths, and its rank is its index in `wishes`.
    """
    all_paths = [path for _, paths in wishes for path in paths]
    index = PathIndex(all_paths, asked=all_paths, fold_case=fold_case)
    holders = [holder for holder, _ in wishes]
    # The rank of the first wish that won each path.
    awarded: dict[str, int] = {}

    def winner_over(holder: str, path: str) -> int | None:
        if path in awarded:
            return None if holders[awarded[path]] == holder else awarded[path]
        theirs = (other for other in index.near(path) if other in awarded and holders[awarded[other]] != holder)
        return next((awarded[other] for other in theirs if index.overlap(path, other)), None)

    lost: dict[int, dict[str, int]] = {}
    for rank, (holder, paths) in enumerate(wishes):
        for path in paths:
            winner = winner_over(holder, path)
            if winner is None:
                awarded.setdefault(path, rank)
            else:
                lost.setdefault(rank, {})[path] = winner
    return lost
