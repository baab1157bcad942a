"""Noting uncommitted work, and warning whoever comes to its file next."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Iterator, Sequence

from board.actions.claims.holders import is_own
from board.actions.claims.worktrees import (
    changed_among,
    changes_within,
    edits_of,
    shown_worktree,
    worktree_at,
    worktrees_for,
)
from board.actions.context import Context
from board.document.names import name_key
from board.document.text import gist
from board.errors import retried
from board.git.folders import branch_in
from board.state.claims import colliding, overlap
from board.state.path_index import PathIndex
from board.state.paths import split_range
from board.store.sidecar.leases import LastEdit
from board.store.sidecar.records import Records
from board.store.store import View
from board.wording import listed, quoted

_MOST_WARNINGS = 4
_MOST_BRANCHES = 100
_ANY_PATH = ""


def note_work(context: Context, records: Records, top: str, files: Sequence[str]) -> None:
    """Note the caller as the last editor of these files, in the worktree at `top`."""
    if context.place.git_dir:
        records.leases.note_edits(edits_of(top, files, context.me, time.time()), time.time())
        records.leases.note_branch(context.me, branch_in(top), files, time.time())


@retried
def say_what_is_uncommitted(context: Context, paths: Sequence[str]) -> None:
    """Warn of uncommitted changes in paths that the caller has just given up, and note whose work they are."""
    files = changes_within(context.place, context.place.worktree, paths)
    top = context.place.worktree
    if context.place.git_dir:
        with context.store.sidecar.update() as records:
            # The caller may go on to another branch, and its commits here need not lie within the paths.
            records.leases.note_branch(context.me, branch_in(top), [_ANY_PATH], time.time())
            # A file that has not changed since another agent left it is still that agent's work.
            left = {each.path: each.time for each in records.leases.last_edits() if each.worktree == top}
            mine = [file for file in files if _changed_since(os.path.join(top, file), left.get(file, 0))]
            # So is one that came with a takeover, and was never claimed here by the caller.
            claimed = [(is_own(context, each[0]), each[2]) for each in records.leases.unreleased() if each[1] == top]
            for file in mine:
                owners = [is_mine for is_mine, path in claimed if overlap([path], [file], context.place.folds_case)]
                if any(owners) or not owners:
                    note_work(context, records, top, [file])
            records.leases.note_released(context.me, top, paths)
    if files:
        context.warn(f"Still uncommitted: {gist(listed(files, 8), 400)}.")


@retried
def warn_of_traces(context: Context, traces: Traces | None, of_branches: bool = True) -> None:
    """Warn of what others have left in paths that the caller has just claimed, and tell those who left it here."""
    if traces is None:
        return
    warnings = traces.warnings(of_branches)
    for warning in warnings:
        context.warn(warning)
    with context.store.sidecar.update() as records:
        for warning in warnings:
            # So that the first edit does not repeat it.
            records.inbox.is_first_time(context.me, about=warning)
        records.leases.note_claimed(context.me, traces.top, traces.paths, time.time())
        records.leases.note_branch(context.me, branch_in(traces.top), traces.paths, time.time())
        whole = [path for path in traces.paths if not split_range(path)[1]]
        folds_case = context.place.folds_case
        tell_authors(context, records, [each for each in traces.work_here if overlap([each.path], whole, folds_case)])


def warn_of_work_left_by(context: Context, name: str, but_paths: Sequence[str]) -> None:
    """Warn of all that an agent has left uncommitted, except in paths of which the caller has been warned."""
    from board.actions.claims.authors import work_in

    place = context.place
    with context.store.sidecar.read() as records:
        top = records.sessions.agent(name).worktree
    if place.git_dir is None or top is None or not os.path.isdir(top):
        return
    work = work_in(context, top, worktree_at(top, top).uncommitted())
    theirs = [edit.path for edit in work if name_key(edit.name) == name_key(name)]
    if files := [path for path in theirs if not overlap([path], but_paths, place.folds_case)]:
        where = "here" if top == place.worktree else f"in the worktree {shown_worktree(place, top)}"
        context.warn(
            gist(f"{name}, who had this task, has uncommitted changes to {listed(sorted(files), 8)} {where}.", 500)
        )


def tell_authors(context: Context, records: Records, work: Sequence[LastEdit]) -> None:
    """Tell agents, once for each change, that the caller has claimed files with their uncommitted work."""
    untold: dict[str, list[str]] = {}
    for edit in work:
        if records.inbox.is_first_time(edit.name, ascii(f"claimed by {context.me} {edit.path} {edit.time}")):
            untold.setdefault(edit.name, []).append(edit.path)
    for name, files in untold.items():
        what = f"{context.me} has claimed {gist(_named(files), 150)}, and may overwrite your uncommitted changes there."
        text = f"{what} If you need them: board post TEXT --to {quoted(context.me)}"
        records.inbox.leave_notice(name, f"claimed by {context.me} {time.time()}", text)


class Traces:
    """What others may have left in some paths. Made within a transaction; `warnings` asks git, outside of one."""

    def __init__(self, context: Context, view: View, top: str, paths: Sequence[str], are_files: bool = False) -> None:
        """With `are_files`, the paths are files that are about to be edited, and not those of a claim."""
        self._context, self.top, self.paths, self._are_files = context, top, paths, are_files
        # Others' uncommitted work in this worktree, once `warnings` has found it.
        self.work_here: list[LastEdit] = []
        self._all_edits = view.leases.last_edits()
        theirs = [edit for edit in self._all_edits if not is_own(context, edit.name)]
        index = PathIndex(paths, asked={edit.path for edit in theirs}, fold_case=context.place.folds_case)
        self._edits = [edit for edit in theirs if index.overlaps_any(edit.path)]
        # A claim that has lapsed or was freed by another was never released, so nothing was noted.
        self._unreleased = [
            (name, worktree, path, since)
            for name, worktree, path, since in view.leases.unreleased()
            if not is_own(context, name) and overlap([path], paths, context.place.folds_case)
        ]
        # Git is asked only about worktrees in which another may have left something.
        self._tops = {edit.worktree for edit in self._edits} | {each[1] for each in self._unreleased}
        session = context.caller.session or ""
        for worktree in view.leases.worktrees_with_runs(but_session=session):
            files = (os.path.join(worktree, path) for path in paths)
            if not are_files or any(view.hook_cache.was_changed_in_others_run(session, file) for file in files):
                self._tops.add(worktree)
        checkouts = {
            agent.name: (agent.worktree, agent.branch)
            for agent in view.sessions.agents().values()
            if agent.worktree and not is_own(context, agent.name)
        }
        # A claim that was handwritten is known only from the board.
        noted = {each[:3] for each in self._unreleased}
        for claim in colliding(view.state.claims.values(), paths, context.place.folds_case):
            if claim.holder in checkouts:
                worktree = checkouts[claim.holder][0]
                claimed = [(claim.holder, worktree, path) for path in claim.paths]
                self._unreleased += [(*each, 0.0) for each in claimed if each not in noted]
                self._tops.add(worktree)
        self._branches = {edit.branch: edit.name for edit in self._edits}
        for name, (worktree, branch) in checkouts.items():
            self._branches |= dict.fromkeys((branch, branch_in(worktree)), name)
        # Whoever has worked on a branch comes before one who merely has it checked out.
        self._branches |= _branches_worked_on(context, view, paths)
        jobs = view.state.jobs.values()
        self._landed = {job.landed_on for job in jobs if job.landed_on and not view.state.is_finished(job.name)}

    def warnings(self, of_branches: bool = True) -> list[str]:
        if self._context.place.git_dir is None:
            return []
        return [*self._of_uncommitted_changes(), *(self._of_branches() if of_branches else ())][:_MOST_WARNINGS]

    def _of_uncommitted_changes(self) -> Iterator[str]:
        for top in sorted(self._tops):
            from board.actions.claims.authors import work_in

            context, place = self._context, self._context.place
            claims = [(name, path, since) for name, worktree, path, since in self._unreleased if worktree == top]
            changed = self._changed_in(top)
            work = [
                edit
                for edit in work_in(context, top, changed, edits=self._all_edits, claims=claims)
                if not is_own(context, edit.name)
            ]
            if top == self.top:
                self.work_here = work
            where = "here" if top == self.top else f"in the worktree {shown_worktree(place, top)}"
            on = f", on branch {branch}" if (branch := branch_in(top)) else ""
            for name in dict.fromkeys(edit.name for edit in work):
                files = _named([edit.path for edit in work if edit.name == name])
                yield gist(f"{name} has uncommitted changes to {files} {where}{on}.", 500)

    def _changed_in(self, top: str) -> Collection[str]:
        if not (self._are_files and top == self.top):
            return changes_within(self._context.place, top, self.paths)
        changed = changed_among(top, self.paths)
        if changed is not None:
            with self._context.store.sidecar.update() as records:
                # Whoever undid their edit has no part in the change that is coming.
                records.leases.forget_edits(top, set(self.paths) - changed, but_name=self._context.me)
        return changed or ()

    def _of_branches(self) -> Iterator[str]:
        others = {*self._branches, *self._landed} - {"", branch_in(self.top)}
        for worktree, paths in worktrees_for(self.top, self.paths) if others else ():
            # What has landed is on its agent's branch too, and is got from the job's.
            in_landed = [worktree.changed_on([each], worktree.pathspecs(paths)) for each in others & self._landed]
            changed = {branch: files for each in in_landed for branch, files in each.items()}
            said: set[str] = set()
            changed |= (
                worktree.changed_on(others - self._landed, worktree.pathspecs(paths)) if others - self._landed else {}
            )
            for branch, files in changed.items():
                files -= said
                index = PathIndex(self.paths, asked=files, fold_case=self._context.place.folds_case)
                files = set(filter(index.overlaps_any, files))
                # After a squash the commits are missing for good, and their changes are here.
                if files:
                    files &= worktree.differing("HEAD", f"refs/heads/{branch}", pathspecs=worktree.pathspecs(files))
                if files:
                    files &= worktree.with_changes_missing(branch, files)
                if files and branch in self._landed:
                    said |= files
                    step = f"First run: git merge {quoted(branch)}"
                    yield f"Your checkout lacks what has landed in {_named(files)}. {step}"
                elif files:
                    whose = f"{self._branches[branch]}'s branch {branch}"
                    yield gist(f"{whose} has commits to {_named(files)} that this checkout lacks.", 500)


def _branches_worked_on(context: Context, view: View, paths: Sequence[str]) -> dict[str, str]:
    """The latest branches on which others may have committed to these paths, each with the agent's name."""
    theirs = [(name, branch, path) for name, branch, path in view.leases.branches() if not is_own(context, name)]
    index = PathIndex(paths, asked={path for _, _, path in theirs if path}, fold_case=context.place.folds_case)
    found: dict[str, str] = {}
    for name, branch, path in reversed(theirs):
        if branch not in found and len(found) < _MOST_BRANCHES and (path == _ANY_PATH or index.overlaps_any(path)):
            found[branch] = name
    return found


def _changed_since(file: str, since: float) -> bool:
    return not os.path.exists(file) or os.path.getmtime(file) > since


def _named(files: Collection[str]) -> str:
    return listed(sorted(files), 3)
