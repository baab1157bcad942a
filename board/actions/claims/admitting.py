"""Edits that nobody stands in the way of: their holds, their passes, and what their editor should know."""

from collections.abc import Callable, Sequence
from functools import partial

from board.actions.claims.file_to_edit import FileToEdit, Verdict
from board.core.context import Context
from board.core.leases import check_edits
from board.core.traces import Traces, note_work
from board.document.names import name_key
from board.document.text import gist
from board.storage.boardfile.view import View
from board.storage.sidecar.leases import Hold
from board.storage.sidecar.records import Records

# How long a changed setting can go unnoticed by an edit that has a pass.
_PASS_SECONDS = 600.0


def admit(context: Context, view: View, files: Sequence[FileToEdit], warn_later: bool) -> Callable[[], Verdict]:
    """Returns what is left to do after the transaction."""
    confirmed_until = float("inf")
    if context.settings.remote and any(file.my_claims for file in files):
        confirmed_until, unconfirmed = check_edits(context, view, [file.my_claims for file in files])
        if unconfirmed:
            return partial(Verdict, unconfirmed)
    traces = _note_first_edits(context, view, files)
    # Of two edits to one file, that of all of it comes last, so that its hold stays.
    for file in sorted(files, key=lambda file: file.edit.is_whole):
        _hold(context, view, file, confirmed_until)
    of_merges = [_merge_warning(hold) for file in files for hold in file.their_holds]
    return partial(_warn, context, of_merges, traces, warn_later)


def _warn(context: Context, of_merges: list[str], traces: list[Traces], warn_later: bool) -> Verdict:
    found = [warning for each in traces for warning in each.warnings()]

    def settle(records: Records) -> Verdict:
        warnings = [*of_merges, *(each for each in found if records.inbox.is_first_time(context.me, each))]
        if not warn_later:
            return Verdict(warnings=warnings)
        for warning in warnings:
            records.inbox.leave_notice(context.me, about=f"later {warning}", text=warning)
        return Verdict()

    return context.store.sidecar.shim_update(settle) if found or of_merges else Verdict()


def _note_first_edits(context: Context, view: View, files: Sequence[FileToEdit]) -> list[Traces]:
    """Returns what others may have left in the files."""
    if context.place.git_dir is None:
        return []
    traces = []
    for top in {file.worktree for file in files}:
        paths = [file.path for file in files if file.worktree == top]
        if new := [path for path in paths if not view.leases.is_last_editor(context.me, path, top)]:
            traces.append(Traces(context, view, top, new))
        note_work(context, view, top, paths)
    return traces


def _hold(context: Context, view: View, file: FileToEdit, confirmed_until: float) -> None:
    now, seconds = context.now(), context.settings.hold
    if file.is_claimed:
        # A hold is on all of the file, and would keep out those who claim other lines of it.
        view.leases.drop_hold(context.me, file.path)
        renewal = None
    elif context.settings.auto_claim:
        view.leases.add_hold(Hold(file.path, file.worktree, context.me, now + seconds), now)
        renewal = (file.path, file.worktree, name_key(context.me), seconds)
        if context.caller.parent_names:
            _take_over_from_parent(context, view, file)
    else:
        return
    session, stamp = context.caller.session, view.last_seen.version()
    if session and stamp:
        # When a claim runs out, the file may be another's without a change to the board.
        ends = [claim.expires for claim in view.state.claims.values() if claim.expires and claim.expires > now]
        until = min([now + _PASS_SECONDS, confirmed_until, *ends])
        view.hook_cache.allow_edit(session, stamp, file.edit, until=until, renewal=renewal)


def _take_over_from_parent(context: Context, view: View, file: FileToEdit) -> None:
    """While the subagent is in the file, its parent is kept out like anyone else."""
    view.leases.drop_hold(context.caller.parent_names[0], file.path)
    if parent := view.sessions.get(context.caller.session).parent:
        view.hook_cache.forget(parent)


def _merge_warning(hold: Hold) -> str:
    where = f"{gist(hold.path, 200)} in another worktree ({gist(hold.worktree, 200)})"
    return f"{hold.holder} is also editing {where}, so expect a merge."
