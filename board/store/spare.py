"""The spare: the board's last version, kept in git's own folder, where `git clean` does not reach."""

import os
from contextlib import suppress

from board.errors import Unavailable
from board.store import files
from board.store.permissions import make_folders
from board.store.place import SIDECAR, Place, is_same_content, version_of


def keep(place: Place, version: str) -> str:
    """Make the file the spare, if allowed and it has this version. Returns its version, which a link changes."""
    if place.spare is None:
        return version
    with suppress(OSError, Unavailable):
        if version_of(os.stat(place.file)) == version:
            _link_or_copy(place.file, place.spare)
            linked = version_of(os.stat(place.file))
            return linked if is_same_content(version, linked) else version
    return version


def is_current(place: Place) -> bool:
    """Whether the spare is the board itself, under a second name."""
    with suppress(OSError):
        return place.spare is not None and os.path.samefile(place.file, place.spare)
    return False


def read(place: Place) -> bytes | None:
    with suppress(Unavailable):
        return files.read(place.spare) if place.spare else None
    return None


def mode(place: Place) -> int | None:
    """The permissions that the board last had. Without a spare, those of the sidecar, which are no more open."""
    for path in filter(None, (place.spare, place.beside(SIDECAR))):
        with suppress(OSError):
            return os.stat(path).st_mode
    return None


def drop_outdated(place: Place) -> list[str]:
    """Delete spares that hold an earlier version of the board. Returns the paths of those that could not be removed."""
    if place.spare is None:
        return []
    outdated = [_next_spare(place.spare)]
    if read(place) != files.read_if_there(place.file):
        outdated.append(place.spare)
    for path in outdated:
        with suppress(OSError):
            os.unlink(path)
    return [path for path in outdated if os.path.exists(path)]


def _link_or_copy(board: str, spare: str) -> None:
    temporary = _next_spare(spare)
    try:
        os.link(board, temporary)
    except OSError:
        # The folder is new, a killed writer has left its link, or the file system has no hard links.
        make_folders(os.path.dirname(spare))
        with suppress(FileNotFoundError):
            os.unlink(temporary)
        try:
            os.link(board, temporary)
        except OSError:
            files.replace(spare, files.read(board), temporary, mode=os.stat(board).st_mode)
            return
    os.replace(temporary, spare)


def _next_spare(spare: str) -> str:
    return f"{spare}.tmp"
