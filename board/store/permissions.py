"""Who may read and write the board's files. A copy is as private as the board, and a group keeps its access."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress

from board.store.place import Place

# What `chmod g+ws` sets, which is how a folder is shared.
_SHARED = stat.S_ISGID | stat.S_IWGRP


def mode_for_copies(place: Place) -> int | None:
    """The permissions for a new file with the board's text in it. None if there is no board to go by."""
    for board in filter(None, (place.file, place.spare)):
        with suppress(OSError):
            file, folder = os.stat(board), os.stat(os.path.dirname(place.file))
            mode = file.st_mode & 0o666 | 0o600
            # A folder that others cannot enter hides the board too.
            if not (mode & stat.S_IROTH and folder.st_mode & stat.S_IXOTH):
                mode &= ~stat.S_IRWXO
                if not (mode & stat.S_IRGRP and folder.st_mode & stat.S_IXGRP and file.st_gid == _new_group(folder)):
                    mode &= ~stat.S_IRWXG
            return mode
    return None


def restrict_copies(place: Place, archives: Iterable[str]) -> None:
    """After a `chmod` of the board, close its private files and these archives to those who cannot read it."""
    allowed = mode_for_copies(place)
    if allowed is None or allowed & stat.S_IROTH:
        return
    folder, name = os.path.split(place.file)
    try:
        board = os.stat(place.file)
        is_open_to_group = board.st_mode & stat.S_IRGRP and os.stat(folder).st_mode & stat.S_IXGRP
        private = [os.path.join(folder, each) for each in os.listdir(folder) if each.startswith(f"{name}.")]
    except OSError:
        return
    for path in (*private, *archives, *filter(None, [place.spare])):
        with suppress(OSError):
            found = os.lstat(path)
            mode = stat.S_IMODE(found.st_mode)
            new_mode = mode & (0o770 if is_open_to_group and found.st_gid == board.st_gid else 0o700)
            if stat.S_ISREG(found.st_mode) and new_mode != mode and not os.path.samestat(found, board):
                os.chmod(path, new_mode)


def let_group_write(path: str) -> None:
    """Let the file's group write to it, if its folder is shared and the group may read it."""
    with suppress(OSError):
        if os.stat(os.path.dirname(path)).st_mode & _SHARED == _SHARED:
            mode = os.lstat(path).st_mode
            if mode & stat.S_IRGRP and not mode & stat.S_IWGRP:
                os.chmod(path, mode | stat.S_IWGRP)


def make_folders(path: str) -> None:
    """Make the folder and any that are missing above it. In a shared folder, the group may write to them."""
    if not os.path.isdir(path):
        if (above := os.path.dirname(path)) != path:
            make_folders(above)
        os.makedirs(path, exist_ok=True)
        let_group_write(path)


def _new_group(folder: os.stat_result) -> int:
    """The group that a new file in this folder gets."""
    return folder.st_gid if folder.st_mode & stat.S_ISGID or not hasattr(os, "getegid") else os.getegid()
