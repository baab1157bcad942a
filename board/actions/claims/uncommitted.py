"""Whose uncommitted work is in a file, and warning whoever comes to that file next."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from board.actions.claims.worktrees import changes_within, shown_worktree, worktrees_for
from board.actions.context import Context
from board.actions.team.presence import GONE, agents
from board.document.names import name_key
from board.document.text import gist
from board.errors import retried
from board.git.folders import branch_in, commit_in, repository_around
from board.state.claims import Claim, colliding
from board.state.path_index import PathIndex
from board.store.sidecar.leases import LastEdit
from board.store.sidecar.records import Records
from board.store.store import View
from board.wording import listed

if TYPE_CHECKING:
    from board.git.worktree import Worktree

_MOST_WARNINGS = 4


def is_own(context: Context, name: str) -> bool:
    """Whether this name's claims or holds are the caller's own."""
    return context.caller.owns_claim_of(name) or context.caller.owns_hold_of(name)


def note_work(context: Context, records: Records, top: str, files: Iterable[str]) -> None:
    """Note the caller as the last editor of these files, in the worktree at `top`."""
    if context.place.git_dir:
        records.leases.note_edits(_edits(top, files, context.me, time.time()), time.time())


@retried
def say_what_is_uncommitted(context: Context, paths: Sequence[str]) -> None:
    """Warn of uncommitted changes in paths that the caller has just given up, and note whose work they are."""
    files = changes_within(context.place, context.place.worktree, paths)
    top = context.place.worktree
    if files:
        with context.store.sidecar.update() as records:
            # A file that has not changed since another agent left it is still that agent's work.
            left = {each.path: each.time for each in records.leases.last_edits() if each.worktree == top}
            mine = [file for file in files if _changed_since(os.path.join(top, file), left.get(file, 0))]
            note_work(context, records, top, mine)
        context.warn(f"Still uncommitted: {gist(listed(files, 8), 400)}.")


@retried
def warn_of_traces(context: Context, traces: Traces | None) -> None:
    """Warn of what others have left in the paths, and note that, so that the first edit does not repeat it."""
    for warning in traces.warnings() if traces else ():
        context.warn(warning)
        with context.store.sidecar.update() as records:
            records.inbox.is_first_time(context.me, about=warning)


class Traces:
    """What others may have left in some paths. Made within a transaction; `warnings` asks git, outside of one."""

    def __init__(self, context: Context, view: View, top: str, paths: Sequence[str]) -> None:
        self._context, self._top, self._paths = context, top, paths
        theirs = [edit for edit in view.leases.last_edits() if not is_own(context, edit.name)]
        index = PathIndex(paths, asked={edit.path for edit in theirs}, fold_case=context.place.folds_case)
        self._edits = [edit for edit in theirs if index.overlaps_any(edit.path)]
        checkouts = {
            agent.name: (agent.worktree, agent.branch)
            for agent in view.sessions.agents().values()
            if agent.worktree and not is_own(context, agent.name)
        }
        # A claim that has lapsed or is being taken was never released, so nothing was noted.
        self._claims = [
            (claim.holder, checkouts[claim.holder][0], claim.paths)
            for claim in colliding(view.state.claims.values(), paths, context.place.folds_case)
            if claim.holder in checkouts
        ]
        self._branches = {edit.branch: edit.name for edit in self._edits}
        for name, (worktree, branch) in checkouts.items():
            self._branches |= dict.fromkeys((branch, branch_in(worktree)), name)

    def warnings(self) -> list[str]:
        if self._context.place.git_dir is None:
            return []
        return [*self._of_uncommitted_changes(), *self._of_branches()][:_MOST_WARNINGS]

    def _of_uncommitted_changes(self) -> Iterator[str]:
        place = self._context.place
        found: dict[tuple[str, str], set[str]] = {}
        for top in dict.fromkeys(edit.worktree for edit in self._edits):
            there = [edit for edit in self._edits if edit.worktree == top]
            for worktree, paths in worktrees_for(top, {edit.path for edit in there}):
                changed = worktree.uncommitted(worktree.pathspecs(paths))
                for edit in _still_uncommitted(worktree, [edit for edit in there if edit.path in changed]):
                    found.setdefault((edit.name, top), set()).add(edit.path)
        for name, top, claimed in self._claims:
            files = changes_within(place, top, claimed)
            index = PathIndex(self._paths, asked=files, fold_case=place.folds_case)
            found.setdefault((name, top), set()).update(filter(index.overlaps_any, files))
        for (name, top), changed_files in found.items():
            if changed_files:
                where = "here" if top == self._top else f"in the worktree {shown_worktree(place, top)}"
                on = f", on branch {branch}" if (branch := branch_in(top)) else ""
                yield gist(f"{name} has uncommitted changes to {_named(changed_files)} {where}{on}.", 500)

    def _of_branches(self) -> Iterator[str]:
        others = set(self._branches) - {"", branch_in(self._top)}
        for worktree, paths in worktrees_for(self._top, self._paths) if others else ():
            for branch, files in worktree.changed_on(others, worktree.pathspecs(paths)).items():
                index = PathIndex(self._paths, asked=files, fold_case=self._context.place.folds_case)
                files = set(filter(index.overlaps_any, files))
                # After a squash the commits are missing for good, and their changes are here.
                if files:
                    files &= worktree.differing("HEAD", f"refs/heads/{branch}", pathspecs=worktree.pathspecs(files))
                if files:
                    whose = f"{self._branches[branch]}'s branch {branch}"
                    yield gist(f"{whose} has commits to {_named(files)} that this checkout lacks.", 500)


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
    return _holders(context, theirs, files)


def authors_here(context: Context, worktree: Worktree, top: str, changed: Collection[str]) -> dict[str, str]:
    """By changed file, the other agent whose work it is. A released file counts while its author is still here."""
    with context.store.read() as view:
        own = [claim for claim in context.claims(view) if context.caller.owns_claim_of(claim.holder)]
        mine = _holders(context, own, changed)
        here = {name_key(agent.name) for agent in agents(context, view) if agent.activity != GONE}
        last = {edit.path: edit for edit in view.leases.last_edits() if edit.worktree == top}
        left = [last[path] for path in changed if path in last and path not in mine]
        released = [edit for edit in left if name_key(edit.name) in here and not is_own(context, edit.name)]
        holders = holders_here(context, view, top, changed)
    return {edit.path: edit.name for edit in _still_uncommitted(worktree, released)} | holders


def _still_uncommitted(worktree: Worktree, of_changed_files: Sequence[LastEdit]) -> list[LastEdit]:
    """The edits whose files have had no commit since. After one, a change in the file is somebody else's doing."""
    committed = set()
    for head in {edit.head for edit in of_changed_files} - {"", commit_in(worktree.repository)}:
        paths = [edit.path for edit in of_changed_files if edit.head == head]
        committed |= {(head, path) for path in worktree.differing(head, "HEAD", pathspecs=worktree.pathspecs(paths))}
    return [edit for edit in of_changed_files if (edit.head, edit.path) not in committed]


def _edits(top: str, files: Iterable[str], name: str, now: float) -> Iterator[LastEdit]:
    heads: dict[str, str] = {}
    branch = branch_in(top)
    for path in files:
        repository = repository_around(os.path.dirname(os.path.join(top, path))) or top
        if repository not in heads:
            heads[repository] = commit_in(repository)
        yield LastEdit(path, top, name, branch, heads[repository], now)


def _changed_since(file: str, since: float) -> bool:
    return not os.path.exists(file) or os.path.getmtime(file) > since


def _named(files: Collection[str]) -> str:
    return listed(sorted(files), 3)


def _holders(context: Context, claims: list[Claim], files: Collection[str]) -> dict[str, str]:
    by_path = {path: claim.holder for claim in claims for path in claim.paths}
    index = PathIndex(by_path, asked=files, fold_case=context.place.folds_case)
    return {file: by_path[path] for file in files for path in index.near(file) if index.overlap(file, path)}
