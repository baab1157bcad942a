"""The folders and logs that landing keeps beside the board."""

import os
from contextlib import suppress

from board.actions.context import Context
from board.actions.landing.config import git_of
from board.git.scratch import Scratch
from board.store import files
from board.store.links import check_links
from board.store.permissions import make_folders, mode_for_copies
from board.store.place import WORKTREES, Place, without_link


def worktrees_folder(place: Place, create: bool = True) -> str:
    """The folder of the tool's worktrees, which git ignores. It is not the board's, to which a sandbox may write."""
    return _ignored_folder(place, WORKTREES, create)


def logs_folder(place: Place, create: bool = True) -> str:
    """The folder with a log for each agent of `board run`."""
    return _ignored_folder(place, "logs", create)


def scratch_of(place: Place, create: bool = True) -> Scratch:
    path = without_link(os.path.join(worktrees_folder(place, create), f"_{place.board_name}-check"))
    return Scratch(git_of(place).folder, place.project.git_dir or "", path)


def log_of(context: Context, task_id: str) -> str:
    """The file with the whole output of the task's last check, which stays until the task is done."""
    return context.place.beside(f"check-{task_id}.log")


def start_log(place: Place, log: str) -> None:
    files.replace(log, b"", mode=mode_for_copies(place))


def leave_final_word(context: Context, task_id: str, text: str) -> None:
    """Keep what an agent of a run has said with `task done`, until the runner has committed its work."""
    files.replace(context.place.beside(f"done-{task_id}"), text.encode(), mode=mode_for_copies(context.place))


def final_word(context: Context, task_id: str) -> str | None:
    said = files.read_if_there(context.place.beside(f"done-{task_id}"))
    return None if said is None else said.decode(errors="replace")


def forget_final_word(context: Context, task_id: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(context.place.beside(f"done-{task_id}"))


def _ignored_folder(place: Place, name: str, create: bool) -> str:
    folder = os.path.join(place.project.root, ".agent", name)
    check_links(folder)
    ignore = os.path.join(folder, ".gitignore")
    if create and not os.path.exists(without_link(ignore)):
        make_folders(folder)
        files.replace(ignore, b"*\n")
    return folder
