"""`board init`."""

import os

from board.actions.maintenance.archive import start_afresh
from board.core.context import Context
from board.document.secrets import refuse_secrets
from board.storage import files
from board.storage.boardfile.write import create_board
from board.storage.git.run import Git
from board.storage.gitignore import stop_ignoring_board
from board.wording import quoted


def init(context: Context, project: str | None, track: bool, fresh: bool = False) -> bool:
    """Returns whether the board is new. One that exists is left as it is, or with `fresh` archived."""
    refuse_secrets(project or "")
    is_new = fresh or not context.store.has_board()
    if fresh:
        if path := start_afresh(context, project):
            context.notify(f"Archived the board that was there to {context.place.shown(path)}")
    elif not context.store.exists():
        create_board(context.store, project)
    if track:
        _track(context)
    return is_new


def _track(context: Context) -> None:
    place, folder = context.place, os.path.dirname(context.place.file)
    try:
        stop_ignoring_board(place)
    except OSError as error:
        raise files.unwritable(folder, error) from None
    if place.git_dir and Git(place.root).optional("check-ignore", place.file):
        context.notify(f"Git still ignores the board. To see by which rule: git check-ignore -v {quoted(place.file)}")
    if place.worktree != place.root:
        context.notify(f"The board is in the main worktree, so commit it from there: {place.root}")
