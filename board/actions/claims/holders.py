"""Who holds which files, by a claim or an automatic hold."""

from collections.abc import Collection

from board.actions.context import Context
from board.state.claims import Claim
from board.state.path_index import PathIndex
from board.store.store import View


def is_own(context: Context, name: str) -> bool:
    """Whether this name's claims or holds are the caller's own."""
    return context.caller.owns_claim_of(name) or context.caller.owns_hold_of(name)


def held_by_others(context: Context, view: View, top: str) -> list[Claim]:
    """Others' claims, and their automatic holds in the worktree at `top`."""
    claims = [claim for claim in context.claims(view) if not is_own(context, claim.holder)]
    live = [hold for hold in view.leases.holds(context.now()) if hold.worktree == top]
    return claims + [hold.as_claim() for hold in live if not is_own(context, hold.holder)]


def holders_here(context: Context, view: View, top: str, files: Collection[str]) -> dict[str, str]:
    """By file, another agent who holds it and works in this worktree."""

    def works_here(name: str) -> bool:
        worktree = view.sessions.agent(name).worktree
        return worktree == top if worktree else not context.settings.remote

    theirs = [claim for claim in held_by_others(context, view, top) if not claim.id or works_here(claim.holder)]
    return holders_of(context, theirs, files)


def holders_of(context: Context, claims: list[Claim], files: Collection[str]) -> dict[str, str]:
    """By file, the holder of one of these claims that covers it."""
    by_path = {path: claim.holder for claim in claims for path in claim.paths}
    index = PathIndex(by_path, asked=files, fold_case=context.place.folds_case)
    return {file: by_path[path] for file in files for path in index.near(file) if index.overlap(file, path)}
