"""`board check`: what stands in the way of editing a path, and how to say so."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from board.actions.arguments import Names, Paths, claimable
from board.actions.claims.worktrees import worktree_at
from board.actions.context import Context
from board.actions.identity import with_whole_family
from board.document.names import name_key
from board.document.text import gist
from board.document.times import write_duration
from board.errors import InvalidInput, Refused
from board.state.claims import Claim, colliding, covered
from board.state.paths import split_range
from board.store.commit_pause import announce_commit
from board.store.store import View
from board.wording import as_option, listed, path_arguments, quoted

if TYPE_CHECKING:
    from board.git.worktree import Worktree

_DESCRIBED_CLAIMS = 3


class Held(Refused):
    """The refusal for paths of which others hold some."""

    def __init__(self, claims: Sequence[Claim], now: float, wanted: Sequence[str], name: str | None) -> None:
        super().__init__("held", refusal(claims, now, wanted, name))
        self.claims = claims


def check(context: Context, given: Paths, resources: Names, staged: bool) -> list[Claim]:
    """The claims and holds that would make a claim of these paths fail. The queue is not looked at."""
    paths = claimable(context.place, given, resources)
    if not paths and not staged:
        raise InvalidInput("bad-usage", "Name what to check: board check src/cart.py, or --staged")
    if staged and not context.store.has_board():
        # A pre-commit hook also runs in clones where nobody uses the board.
        return []
    with context.store.read() as view:
        needed, _ = not_lent(context, view, paths)
        held = obstacles(context, view, needed)
    return held + _in_way_of_commit(context) if staged else held


def obstacles(context: Context, view: View, paths: Sequence[str]) -> list[Claim]:
    """Others' claims and automatic holds on these paths, each cut down to the paths that collide."""
    caller = context.caller
    theirs = [claim for claim in context.claims(view) if not caller.owns_claim_of(claim.holder)]
    for hold in view.leases.holds(context.now()):
        # A hold in another worktree is on another copy of the file.
        if hold.worktree == context.place.worktree and not caller.owns_hold_of(hold.holder):
            theirs.append(hold.as_claim())
    return colliding(theirs, paths, context.place.folds_case)


def _in_way_of_commit(context: Context) -> list[Claim]:
    announce_commit(context.store)
    worktree = worktree_at(context.place.worktree, context.place.cwd)
    with context.store.sidecar.read() as records:
        family = with_whole_family(records, context.caller)
    return obstacles_to_commit(Context(context.store, family), worktree, sorted(worktree.staged()), is_staged=True)


def obstacles_to_commit(context: Context, worktree: Worktree, files: Sequence[str], is_staged: bool) -> list[Claim]:
    """Others' claims and holds on the files to commit. Where the caller holds some lines, only changed lines count."""

    def in_the_way(paths: Sequence[str]) -> list[Claim]:
        with context.store.read() as view:
            return obstacles(context, view, not_lent(context, view, paths)[0])

    held = [path for claim in in_the_way(files) for path in claim.paths]
    if not held:
        return []
    with context.store.read() as view:
        mine = [claim for claim in context.claims(view) if context.caller.owns_claim_of(claim.holder)]
    by_lines = {split_range(path)[0] for claim in mine for path in claim.paths if split_range(path)[1]}
    changed = (worktree.changed_lines(file, is_staged) if file in by_lines else [file] for file in files)
    return in_the_way([path for paths in changed for path in paths])


def not_lent(context: Context, view: View, paths: Sequence[str]) -> tuple[list[str], list[Claim]]:
    """The paths that a subagent must get for itself, and the claims of its parent's that cover the others."""
    fold_case = context.place.folds_case
    parents = [claim for claim in context.claims(view) if context.caller.is_subagent_of(claim.holder)]
    lent = covered(paths, [path for claim in parents for path in claim.paths], fold_case) if parents else []
    return [path for path in paths if path not in lent], colliding(parents, lent, fold_case)


def refusal(claims: Sequence[Claim], now: float, wanted: Sequence[str], name: str | None = None) -> str:
    """The text of a refusal: who holds what, why and until when, and the three ways forward."""
    sentences = [f"{describe(claim, now)}." for claim in claims[:_DESCRIBED_CLAIMS]]
    if len(claims) > _DESCRIBED_CLAIMS:
        sentences.append(f"{len(claims) - _DESCRIBED_CLAIMS} more claims collide.")
    question = quoted(f"May I have {gist(claims[0].paths[0], 200)}?")
    ask = f"board post question {question} --to {quoted(claims[0].holder)}{as_option(name)}"
    again = f"board claim {path_arguments(wanted)}{as_option(name)}"
    return f"{' '.join(sentences)} You can ask: {ask} | wait: {again} --wait | take: {again} --take WHY"


def describe(claim: Claim, now: float) -> str:
    reason = f" ({claim.reason})" if claim.reason else ""
    left = "with no expiry" if claim.expires is None else f"for {write_duration(claim.expires - now)} more"
    until = f", until {claim.until:%H:%M:%S %z}" if claim.until and claim.id else ""
    if claim.is_kept_by_ask(now):
        left, until = "while waiting for a person's answer", ""
    return f"{claim.holder} holds {gist(listed(claim.paths), 400)}{reason} {left}{until}"


def tell_holders(view: View, wanting: str, claims: Sequence[Claim]) -> None:
    """Leave each holder a notice that another agent wants their paths."""
    for claim in claims:
        path = claim.paths[0]
        release = f"board release {path_arguments([path])}{as_option(claim.holder)}"
        text = f"{wanting} wants {listed(claim.paths)}, which you hold. When you are done: {release}"
        view.inbox.leave_notice(claim.holder, f"wanted {claim.id} {path} {name_key(wanting)}", text)
