"""The bookkeeping of claims: what a claim, release, handoff or renewal does to who holds which paths."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from board.document.model import CLONE, TASK, UNSEEN, Post
from board.document.names import name_key
from board.document.text import gist
from board.state.asks import Asks
from board.state.claims import Claim, colliding, covered
from board.state.paths import RESOURCE, tidy

_REASON_WIDTH = 100
# How many of each holder's newest losses are kept.
_LOSSES_KEPT = 8

# The ids of one holder's claims, by path.
_IdsByPath = dict[str, set[str]]


class Loss(NamedTuple):
    """Paths that another agent's claim took from their holder. `claim` is the id of the claim that took them."""

    claim: str
    taker: str
    paths: Sequence[str]
    had_lapsed: bool


def claimed_paths(post: Post) -> Sequence[str]:
    """The post's paths as the tool would have written them: tidied, and each once."""
    if post.sealed:
        return post.paths
    tidied = [path if path.startswith(RESOURCE) else tidy(path) for path in post.paths]
    return list(dict.fromkeys(tidied))


def new_holder(post: Post) -> str | None:
    """Who holds the post's paths because of it, if anyone."""
    if post.kind in ("claim", "taking"):
        return post.author
    if post.kind in ("release", "handoff") and post.sealed and post.to:
        return post.to[0]
    return None


def utc_offset_of(post: Post) -> float:
    """How many seconds the post's written time is ahead of UTC."""
    offset = post.time.utcoffset() if post.time else None
    return offset.total_seconds() if offset else 0.0


class Holdings:
    """Every claim that has not been released or taken, lapsed ones too. `in_force` says which of them count.

    The methods that apply a post return the ids of the earlier claims that it changed.
    """

    def __init__(self, claims: dict[str, Claim], losses: dict[str, list[Loss]], asks: Asks) -> None:
        self.claims = claims
        self._asks = asks
        # By the key of the name of the agent who lost the paths.
        self.losses = losses
        # By the key of the holder's name. Built on first use, since most commands only read the claims.
        self._index: dict[str, _IdsByPath] | None = None

    def move_paths(self, post: Post, position: int) -> list[str]:
        """Apply a claim, taking, release or handoff. `position` is as in `Claim`."""
        paths = claimed_paths(post)
        holder = new_holder(post)
        # Look for the reason first: it may come from a claim that this post replaces.
        reason = self._reason_for(post) if holder else ""
        changed = []
        # Two tasks of one owner may have a file in common, which each then holds.
        if post.sealed and post.kind != "taking":
            changed += self._free_own_paths(post)
        if post.sealed and post.kind in ("claim", "taking"):
            changed += self._take_from_named_claims(post)
        if holder:
            expires = post.expires
            claim = Claim(
                id=post.id,
                holder=holder,
                paths=paths,
                reason=reason,
                expires=expires,
                utc_offset=utc_offset_of(post),
                lease=expires - post.time.timestamp() if expires and post.time else 0.0,
                depth=post.depth,
                sealed=post.sealed,
                position=position,
                clone=post.fields.get(CLONE, ""),
            )
            self.claims[claim.id] = claim
            self._set_end(claim, expires or 0.0)
            if self._index is not None:
                self._add_to_index(claim)
        return changed

    def end(self, claim_id: str) -> list[str]:
        """Free what is left of a claim."""
        if claim := self.claims.get(claim_id):
            self._drop_paths(claim, claim.paths)
        return [claim_id] if claim else []

    def last_until(self, claim_id: str, end: float) -> list[str]:
        if claim := self.claims.get(claim_id):
            self._set_end(claim, end)
        return [claim_id] if claim else []

    def renew(self, post: Post) -> list[str]:
        """Give each claim that the renewal lists its own lease again. Without a list, all of the author's."""
        claim_ids = set(post.listed("of"))
        if not claim_ids:
            claim_ids.update(*self._held_by(post.author).values())
        renewed = []
        for claim_id in sorted(claim_ids):
            claim = self.claims.get(claim_id)
            if claim and claim.is_held_by(post.author) and claim.expires is not None and post.time:
                self._set_end(claim, max(claim.renewed_to, post.time.timestamp() + claim.lease))
                renewed.append(claim_id)
        return renewed

    def follow_asks(self, name: str) -> None:
        """Work out again when this agent's claims end, after one of its asks has opened or closed."""
        for claim in self._leased_to(name):
            self._set_end(claim, claim.renewed_to)

    def end_leases(self, name: str, but: Container[str]) -> list[str]:
        """Let the agent's claims lapse. Unlike released ones, they still say who was at work in their paths."""
        claims = [claim for claim in self._leased_to(name) if claim.id not in but]
        for claim in claims:
            self._set_end(claim, 0.0)
        return [claim.id for claim in claims]

    def release_handwritten(self, post: Post, claim_ids: Iterable[str]) -> list[str]:
        """Apply a handwritten release to the claims that it means. If it gives paths, it frees only what they cover."""
        # An id in backticks is read as a path too, but it names the claim.
        paths = [path for path in claimed_paths(post) if path != post.re]
        changed = []
        for claim_id in claim_ids:
            claim = self.claims.get(claim_id)
            if claim is None or not claim.is_held_by(post.author):
                continue
            freed = covered(claim.paths, paths) if paths else claim.paths
            if freed:
                self._drop_paths(claim, freed)
                changed.append(claim.id)
        return changed

    def rank_claims_seen_by(self, post: Post) -> None:
        """Give this sealed post's depth to the handwritten claims that it is the first to record.

        Until a sealed post records it, a handwritten claim ranks last.
        """
        for entry in post.listed("saw"):
            claim = self.claims.get(entry)
            if claim and claim.depth == UNSEEN:
                self.claims[entry] = claim._replace(depth=post.depth)

    def _leased_to(self, name: str) -> list[Claim]:
        return [claim for claim in self.claims.values() if claim.expires is not None and claim.is_held_by(name)]

    def _set_end(self, claim: Claim, renewed_to: float) -> None:
        if claim.expires is not None:
            expires = self._asks.end_of(claim.holder, renewed_to, claim.lease)
            self.claims[claim.id] = claim._replace(renewed_to=renewed_to, expires=expires)

    def _reason_for(self, post: Post) -> str:
        """The reason to show for a new claim, which is the post's text.

        A sealed claim without any keeps the reason for which its author already held a path.
        """
        if post.kind == "taking":
            return f"for task {post.fields.get(TASK, post.re)}"
        reason = gist(post.body, _REASON_WIDTH)
        if reason or not post.sealed or post.kind != "claim":
            return reason
        held = self._held_by(post.author)
        for path in post.paths:
            for claim_id in sorted(held.get(path, ())):
                if self.claims[claim_id].sealed:
                    return self.claims[claim_id].reason
        return ""

    def _free_own_paths(self, post: Post) -> list[str]:
        """Take a sealed post's paths out of its author's earlier claims.

        The tool writes the exact paths that it frees, so they are looked up, not matched.
        """
        held = self._held_by(post.author)
        freed: dict[str, list[str]] = {}
        for path in post.paths:
            for claim_id in sorted(held.get(path, ())):
                if self.claims[claim_id].depth <= post.depth:
                    freed.setdefault(claim_id, []).append(path)
        for claim_id, paths in freed.items():
            self._drop_paths(self.claims[claim_id], paths)
        return list(freed)

    def _take_from_named_claims(self, post: Post) -> list[str]:
        """Take the paths in a new claim's way out of the claims that it names in `re` and `of`."""
        named_ids = dict.fromkeys([post.re or "", *post.listed("of")])
        named = [self.claims[claim_id] for claim_id in named_ids if claim_id in self.claims]
        if not named:
            return []
        changed = []
        for taken in colliding(named, post.paths, fold_case=True):
            self._drop_paths(self.claims[taken.id], taken.paths)
            changed.append(taken.id)
            if not taken.is_held_by(post.author):
                self._record_loss(taken, post)
        return changed

    def _record_loss(self, taken: Claim, taking: Post) -> None:
        had_lapsed = taking.time is not None and not taken.is_live(taking.time.timestamp())
        loss = Loss(claim=taking.id, taker=taking.author, paths=taken.paths, had_lapsed=had_lapsed)
        loser = name_key(taken.holder)
        losses = [*self.losses.get(loser, []), loss]
        self.losses[loser] = losses[-_LOSSES_KEPT:]

    def _drop_paths(self, claim: Claim, paths: Sequence[str]) -> None:
        """Take paths out of a claim. A claim with none left is gone."""
        held = self._held_by(claim.holder)
        for path in paths:
            if path in held:
                held[path].discard(claim.id)
                if not held[path]:
                    del held[path]
        dropped = set(paths)
        kept = [path for path in claim.paths if path not in dropped]
        if kept:
            self.claims[claim.id] = claim._replace(paths=kept)
        else:
            del self.claims[claim.id]

    def _held_by(self, name: str) -> _IdsByPath:
        if self._index is None:
            self._index = {}
            for claim in self.claims.values():
                self._add_to_index(claim)
        return self._index.setdefault(name_key(name), {})

    def _add_to_index(self, claim: Claim) -> None:
        held = self._held_by(claim.holder)
        for path in claim.paths:
            held.setdefault(path, set()).add(claim.id)
