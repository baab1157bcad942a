"""Whether an agent may edit files now. Deciding and holding are one transaction, so a file has one editor."""

import os
from collections.abc import Callable, Sequence
from functools import partial

from board.actions.claims.file_to_edit import FileToEdit, Verdict, is_same, refuse
from board.core.context import Context
from board.hosts.event import Edit
from board.storage.boardfile.view import View
from board.storage.locate import DEFAULT_BOARD, Place
from board.wording import quoted


def guard(context: Context, edits: Sequence[Edit], warn_later: bool = False) -> Verdict:
    """All of the edits or none. With `warn_later`, warnings are left as notices."""
    paths = {edit: context.place.inside(edit.path) for edit in edits}
    if any(is_board(context.place, edit.path) for edit in edits):
        return Verdict(why_board_is_not_edited(context))

    def judge(view: View) -> Callable[[], Verdict]:
        view.sessions.update_agent(context.me, seen=context.now())
        claims, live_holds = context.claims(view), view.leases.holds(context.now())
        files = [FileToEdit(context, edit, path, claims, live_holds) for edit, path in paths.items() if path]
        if blocked := [file for file in files if file.obstacles]:
            return partial(Verdict, refuse(context, view, blocked))

        from board.actions.claims.admitting import admit

        return admit(context, view, files, warn_later)

    # The last step may ask git, so it comes after the transaction, which keeps all other hooks waiting.
    last_step = context.store.shim_update(judge)
    return last_step()


def is_board(place: Place, real_path: str) -> bool:
    """Whether this is the board's file. The copy in a linked worktree counts too: nobody would read it."""
    usual = DEFAULT_BOARD.replace(os.sep, "/")
    return is_same(place, real_path, place.file) or is_same(place, place.inside(real_path) or "", usual)


def why_board_is_not_edited(context: Context) -> str:
    command = f"board post status TEXT --as {quoted(context.me)}"
    other = "The other kinds are question, decision and blocker; to answer: board reply ID TEXT"
    harm = "can wipe out others' posts, or pass for a person's words"
    return f"A direct edit of the board {harm}. Post with: {command} | {other}"
