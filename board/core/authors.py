"""Whose work is in a file: by who holds it, or else by who has worked on it since it was last committed."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from board.core.context import Context
from board.core.presence import GONE, agents
from board.core.traces import is_own, still_uncommitted
from board.document.names import name_key
from board.state.claims import Claim
from board.state.path_index import PathIndex
from board.storage.boardfile.view import View

if TYPE_CHECKING:
    from board.storage.git.worktree import Worktree


def held_by_others(context: Context, view: View, top: str) -> list[Claim]:
    """All claims, and the automatic holds in the worktree at `top`."""
    claims = [claim for claim in context.claims(view) if not is_own(context, claim.holder)]
    live = [hold for hold in view.leases.holds(context.now()) if hold.worktree == top]
    return claims + [hold.as_claim() for hold in live if not is_own(context, hold.holder)]


def holders_here(context: Context, view: View, top: str, files: Collection[str]) -> dict[str, str]:
    """By file, another agent who holds it and works in this worktree."""

    def works_here(name: str) -> bool:
        worktree = view.sessions.agent(name).worktree
        return worktree == top if worktree else not context.settings.remote

    theirs = [claim for claim in held_by_others(context, view, top) if not claim.id or works_here(claim.holder)]
    return _holders(context, theirs, files)


def authors_here(context: Context, worktree: Worktree, top: str, changed: Collection[str]) -> dict[str, str]:
    """By changed file, the other agent whose work it is. A released file counts while its author is still here."""
    with context.store.read() as view:
        own = [claim for claim in context.claims(view) if context.caller.owns_claim_of(claim.holder)]
        mine = _holders(context, own, changed)
        here = {name_key(agent.name) for agent in agents(context, view) if agent.activity != GONE}
        last = {touch.path: touch for touch in view.leases.last_edits() if touch.worktree == top}
        left = [last[path] for path in changed if path in last and path not in mine]
        theirs = [touch for touch in left if name_key(touch.name) in here and not is_own(context, touch.name)]
        holders, released = holders_here(context, view, top, changed), theirs
    return {touch.path: touch.name for touch in still_uncommitted(worktree, released)} | holders


def _holders(context: Context, claims: list[Claim], files: Collection[str]) -> dict[str, str]:
    by_path = {path: claim.holder for claim in claims for path in claim.paths}
    index = PathIndex(by_path, asked=files, fold_case=context.place.folds_case)
    return {file: by_path[path] for file in files for path in index.near(file) if index.overlap(file, path)}
