"""Whether an agent may edit files now. Deciding and holding are one transaction, so a file has one editor."""

import os
from collections.abc import Sequence

from board.actions.claims.file_to_edit import FileToEdit, Verdict, is_same, refuse
from board.core.context import Context
from board.core.leases import check_edits
from board.core.traces import Traces, note_work
from board.document.names import name_key
from board.document.text import gist
from board.hosts.event import Edit
from board.storage.boardfile.view import View
from board.storage.locate import DEFAULT_BOARD, Place
from board.storage.sidecar.leases import Hold
from board.wording import quoted

# How long a changed setting can go unnoticed by an edit whose verdict is cached.
_CACHE_SECONDS = 600.0


def guard(context: Context, edits: Sequence[Edit], warn_later: bool = False) -> Verdict:
    """Allow all of the edits or none, and hold their files. With `warn_later`, warnings are left as notices."""
    paths = {edit: context.place.inside(edit.path) for edit in edits}
    if any(is_board(context.place, edit.path) for edit in edits):
        return Verdict(why_board_is_not_edited(context))
    with context.store.update() as view:
        view.sessions.update_agent(context.me, seen=context.now())
        claims, live_holds = context.claims(view), view.leases.holds(context.now())
        files = [FileToEdit(context, edit, path, claims, live_holds) for edit, path in paths.items() if path]
        if blocked := [file for file in files if file.obstacles]:
            return Verdict(refuse(context, view, blocked))
        confirmed_until = float("inf")
        if context.settings.remote and any(file.my_claims for file in files):
            confirmed_until, unconfirmed = check_edits(context, view, [file.my_claims for file in files])
            if unconfirmed:
                return Verdict(unconfirmed)
        traces = _note_first_edits(context, view, files)
        # Of two edits to one file, the one that rewrites it comes last, so that its hold stays.
        for file in sorted(files, key=lambda file: file.edit.is_whole):
            _hold(context, view, file, confirmed_until)

    # The traces ask git, which is too slow for a transaction that keeps all other hooks waiting.
    of_traces = [warning for each in traces for warning in each.warnings()]
    of_merges = [_merge_warning(hold) for file in files for hold in file.their_holds]
    if not (of_traces or of_merges):
        return Verdict()
    with context.store.sidecar.update() as records:
        warnings = [*of_merges, *(each for each in of_traces if records.inbox.is_first_time(context.me, each))]
        if not warn_later:
            return Verdict(warnings=warnings)
        for warning in warnings:
            records.inbox.leave_notice(context.me, about=f"later {warning}", text=warning)
    return Verdict()


def is_board(place: Place, real_path: str) -> bool:
    """Whether this is the board's file. The copy in a linked worktree counts too: nobody would read it."""
    usual = DEFAULT_BOARD.replace(os.sep, "/")
    return is_same(place, real_path, place.file) or is_same(place, place.inside(real_path) or "", usual)


def why_board_is_not_edited(context: Context) -> str:
    command = f"board post status TEXT --as {quoted(context.me)}"
    other = "The other kinds are question, decision and blocker; to answer: board reply ID TEXT"
    harm = "can wipe out others' posts, or pass for a person's words"
    return f"A direct edit of the board {harm}. Post with: {command} | {other}"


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
        until = min([now + _CACHE_SECONDS, confirmed_until, *ends])
        view.hook_cache.allow_edit(session, stamp, file.edit, until=until, renewal=renewal)


def _take_over_from_parent(context: Context, view: View, file: FileToEdit) -> None:
    """While the subagent is in the file, its parent is kept out like anyone else."""
    view.leases.drop_hold(context.caller.parent_names[0], file.path)
    if parent := view.sessions.get(context.caller.session).parent:
        view.hook_cache.forget(parent)


def _merge_warning(hold: Hold) -> str:
    where = f"{gist(hold.path, 200)} in another worktree ({gist(hold.worktree, 200)})"
    return f"{hold.holder} is also editing {where}, so expect a merge."
