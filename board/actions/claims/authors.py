"""Who made an uncommitted change, a commit or an entry of the stash. Git knows none of that, and the hooks do."""

from __future__ import annotations

import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from board.actions.claims.holders import holders_here, holders_of, is_own
from board.actions.claims.worktrees import changed_among, edits_of, worktree_at, worktrees_for
from board.actions.context import Context
from board.actions.team.presence import GONE, agents
from board.document.names import name_key
from board.git.folders import commit_in
from board.state.claims import overlap
from board.store.sidecar.hook_cache import SLACK, change_time, word_sum
from board.store.sidecar.leases import LastEdit
from board.store.sidecar.records import Records
from board.store.store import View

if TYPE_CHECKING:
    from board.git.worktree import Commit, Worktree

# What commands leave behind by the way is nobody's work, even where git does not ignore it.
CACHE = r"(^|/)(__pycache__|node_modules|\.venv|\.\w+_cache|[^/]+\.egg-info)/|\.(pyc|coverage|DS_Store)$"
BY_PRODUCT = rf"{CACHE}|(^|/)\.agent/|\.log$"


class _Run(NamedTuple):
    """A shell command of an agent. HEAD and the stash are known only around one that may have added to them."""

    name: str
    worktree: str
    began: float
    ended: float
    words: str
    head_before: str | None
    head_after: str | None
    stash_before: str | None
    stash_after: str | None

    def names(self, path: str) -> bool:
        return set(self.words.split()).issuperset(map(word_sum, re.findall(r"[\w.-]+", os.path.basename(path)) or "/"))

    def was_running_for(self, commit: Commit) -> bool:
        # Git cuts a time down to whole seconds.
        return int(self.began - SLACK) <= commit.time <= self.ended


def others_here(context: Context, view: View) -> set[str]:
    """The keys of the other agents who have not gone."""
    here = (agent.name for agent in agents(context, view) if agent.activity != GONE)
    return {name_key(name) for name in here if not is_own(context, name)}


def authors_here(context: Context, top: str, changed: Collection[str], only_last: bool = False) -> dict[str, str]:
    """By changed file, another agent who holds it, or who is still here and has work in it.

    A file that the caller has claimed is the caller's. With `only_last`, so is one on which it worked last.
    """
    with context.store.read() as view:
        mine = holders_of(context, [claim for claim in context.claims(view) if is_own(context, claim.holder)], changed)
        here, holders = others_here(context, view), holders_here(context, view, top, changed)
    work = work_in(context, top, [path for path in changed if path not in mine]) if here else []
    if only_last:
        work = list({edit.path: edit for edit in work}.values())
    return {edit.path: edit.name for edit in work if name_key(edit.name) in here} | holders


def work_in(
    context: Context,
    top: str,
    changed: Collection[str],
    *,
    edits: Sequence[LastEdit] | None = None,
    claims: Sequence[tuple[str, str, float]] = (),
) -> list[LastEdit]:
    """Everyone's work in these files with uncommitted changes, oldest first.

    It goes by the noted `edits`, and then by whose command ran when a file changed. A change that neither explains is
    that of whoever had claimed the file by then: `claims` are names, paths and times, oldest first.
    """
    times = {path: change_time(os.path.join(top, path)) for path in changed}
    known = sorted({time for time in times.values() if time is not None})
    with context.store.sidecar.read() as records:
        edits = records.leases.last_edits() if edits is None else edits
        runs = _by_time(_runs(records, known[0], known[-1]), known) if known else {}
        unhooked = {name for name, _, _ in claims if not records.sessions.with_name(name)}
    work = _still_uncommitted(top, [edit for edit in edits if edit.worktree == top and edit.path in times])
    noted = {(name_key(edit.name), edit.path) for edit in work}
    explained = {edit.path for edit in work}
    found: list[LastEdit] = []
    for path, time in times.items():
        running = runs.get(time, []) if time and not re.search(BY_PRODUCT, path) else []
        before = [each for each in claims if time is None or each[2] <= time + SLACK]
        held = [each[0] for each in before if overlap([each[1]], [path], context.place.folds_case)]
        holder = held[-1] if held and path not in explained else None
        # No hook sees the commands of a holder that has no session, so another's says little.
        name = _who_ran(context, running, top, path, must_name_it=path in explained or holder in unhooked) or holder
        if name and (name_key(name), path) not in noted:
            found += edits_of(top, [path], name, time or context.now())
    if found:
        # A file keeps only the time of its last change, so the next one would hide this.
        with context.store.sidecar.update() as records:
            records.leases.note_edits(found, min(edit.time for edit in found))
    return sorted([*work, *found], key=lambda edit: edit.time)


def note_authors(context: Context, top: str, files: Collection[str] | None = None) -> None:
    """Work out now whose changes are in these files, or in all, and forget the edits that have been undone.

    A file keeps only the time of its last change, so the next one would hide who made this.
    """
    worktree = worktree_at(top, top)
    changed = set(worktree.uncommitted()) if files is None else changed_among(top, files)
    if changed is None or worktree.failure:
        return
    work_in(context, top, changed)
    head = commit_in(top)
    with context.store.sidecar.update() as records:
        # A file that is held may be about to be written.
        in_use = changed | {hold.path for hold in records.leases.holds(context.now()) if hold.worktree == top}
        edited = {edit.path for edit in records.leases.last_edits() if (edit.worktree, edit.head) == (top, head)}
        records.leases.forget_edits(
            top, (edited if files is None else edited.intersection(files)) - in_use, but_name=""
        )


def _by_time(runs: Sequence[_Run], sorted_times: Sequence[float]) -> dict[float, list[_Run]]:
    """The commands that were running at each of these times."""
    found: dict[float, list[_Run]] = {}
    for run in runs:
        for time in sorted_times[bisect_left(sorted_times, run.began) : bisect_right(sorted_times, run.ended)]:
            found.setdefault(time, []).append(run)
    return found


def _who_ran(context: Context, running: list[_Run], top: str, path: str, must_name_it: bool) -> str | None:
    """The agent who changed the file, given the commands that were running then. None if that is in doubt."""
    here = [run for run in running if run.worktree == top]
    named = [run for run in here if run.names(path)] or [run for run in running if run.names(path)]
    # A command that plainly writes some file is a likelier cause than one that does not.
    likely = named if named or must_name_it else [run for run in here if run.words] or here
    names = {run.name for run in likely}
    if len(names) > 1 and any(is_own(context, name) for name in names):
        return None
    return max(likely, key=lambda run: run.began).name if likely else None


def _still_uncommitted(top: str, of_changed_files: Sequence[LastEdit]) -> list[LastEdit]:
    """The edits whose files have had no commit since. After one, a change in the file is somebody else's doing."""
    committed = set()
    for head in {edit.head for edit in of_changed_files} - {"", commit_in(top)}:
        for worktree, paths in worktrees_for(top, [edit.path for edit in of_changed_files if edit.head == head]):
            if head != commit_in(worktree.repository):
                differing = worktree.differing(head, "HEAD", pathspecs=worktree.pathspecs(paths))
                committed |= {(head, path) for path in differing}
    return [edit for edit in of_changed_files if (edit.head, edit.path) not in committed]


def makers_of_commits(context: Context, worktree: Worktree, commits: Sequence[Commit]) -> dict[str, str]:
    """By id, the agent who made each of these commits in this worktree, as far as that is known."""
    # A commit that has been rebased was first made at its author's time.
    spans = [(commit.time, int(commit.origin.partition(" ")[0] or commit.time)) for commit in commits]
    times = {time for span in spans for time in span}
    by_id, by_origin = {}, {}
    # Of two commands that ran at once, the shorter is the better witness, so it comes later.
    for run in sorted(_runs_around(context, times), key=lambda run: run.began - run.ended):
        if run.head_before is None or run.worktree != worktree.repository:
            continue
        if not any(int(run.began - SLACK) <= time <= run.ended for time in times):
            continue
        before = [f"^{run.head_before}"] if run.head_before else []
        for commit in filter(run.was_running_for, worktree.commits(run.head_after or "HEAD", *before)):
            by_id[commit.id] = by_origin[commit.origin] = run.name
    return {each.id: name for each in commits if (name := by_id.get(each.id) or by_origin.get(each.origin))}


def makers_of_stashes(context: Context, entries: Sequence[Commit]) -> dict[str, str]:
    """By id, the agent who made each of these entries of the stash, as far as that is known."""
    makers: dict[str, str] = {}
    order = [entry.id for entry in entries]
    runs = [run for run in _runs_around(context, [entry.time for entry in entries]) if run.stash_before is not None]
    # An entry is also on top after a later one is popped, so it is made by the first command after which it was.
    for run in sorted(runs, key=lambda run: run.ended):
        if run.stash_after is None:
            # It is still running, as `git stash && make && git stash pop` may be.
            newer = entries[: order.index(run.stash_before)] if run.stash_before in order else entries
        else:
            newer = [entry for entry in entries if run.stash_before != entry.id == run.stash_after]
        for entry in filter(run.was_running_for, newer):
            makers.setdefault(entry.id, run.name)
    return makers


def _runs_around(context: Context, seconds: Collection[int]) -> list[_Run]:
    with context.store.sidecar.read() as records:
        return _runs(records, min(seconds), max(seconds) + 1 + SLACK) if seconds else []


def _runs(records: Records, earliest: float, latest: float) -> list[_Run]:
    rows = records.leases.runs_between(earliest, latest)
    names = {session: records.sessions.get(session).name for session in {row[0] for row in rows}}
    return [_Run(name, *rest) for session, *rest in rows if (name := names[session])]
