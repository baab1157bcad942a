"""Reading a file, and replacing one so that nobody ever sees half of it."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from board.document.model import MAX_BOARD_BYTES
from board.errors import Unavailable
from board.store.links import check_links
from board.store.permissions import let_group_write
from board.store.place import version_of

T = TypeVar("T")
# Less than the time for which other writers wait for the lock.
_BUSY_SECONDS = 5.0
_RETRY_SECONDS = 0.01
# A board can pass its limit by hand and is then archived as it is, so there is room for more than one board.
_MAX_FILE_BYTES = 4 * MAX_BOARD_BYTES


class ChangedMeanwhile(Exception):
    """Someone who takes no lock, such as an editor, changed the file during a write."""


def replace(
    path: str,
    data: bytes | bytearray,
    temporary: str | None = None,
    check: Callable[[], None] = lambda: None,
    *,
    mode: int | None = None,
) -> str:
    """Replace a file atomically: write, fsync, `check` and rename.

    Returns the new file's version, which is empty if it has changed again already. Without a `mode`, the file keeps
    the one that it has. It keeps its group, where that is allowed.
    """
    # Not named by the process's id, which one in another container may have too.
    temporary = temporary or f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        written = _write(temporary, data, mode, old=_stat_of(path))
        _rename(temporary, path, check)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
    with suppress(OSError):
        now = os.stat(path)
        if now.st_mtime_ns == written.st_mtime_ns and now.st_size == written.st_size:
            return version_of(now)
    return ""


def read(path: str) -> bytes:
    data = read_if_there(path)
    if data is None:
        raise Unavailable("unreadable", f"Cannot read {path}: No such file or directory. Check the path.")
    return data


def read_if_there(path: str) -> bytes | None:
    """The file's bytes, or None if it is missing.

    A file that is far too large, or has no end, is refused, and so is a link that is not the user's.
    """
    check_links(path)
    try:
        with past_a_rename(lambda: open(path, "rb")) as file:
            size = os.fstat(file.fileno()).st_size
            if size > _MAX_FILE_BYTES:
                raise _too_large(path, _MAX_FILE_BYTES)
            # A device or a pipe tells no size.
            data = file.read() if size else file.read(MAX_BOARD_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Unavailable("unreadable", f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if not size and len(data) > MAX_BOARD_BYTES:
        raise _too_large(path, MAX_BOARD_BYTES)
    return data


def unwritable(folder: str, error: OSError) -> Unavailable:
    advice = "Nothing was lost. Make room or allow writing there (for a sandbox, `board doctor` has the setting)."
    return Unavailable("unwritable", f"Cannot write in {folder}: {error.strerror or error}. {advice}")


def past_a_rename(look: Callable[[], T]) -> T:
    """Call `look`, and retry if Windows denies access, as it does in the moment in which a file is replaced."""
    return _while_denied(look) if sys.platform == "win32" else look()


def _too_large(path: str, limit: int) -> Unavailable:
    advice = "Check the path. If it is a board, move what does not belong there out of it."
    return Unavailable(
        "board-too-large", f"{path} holds more than {limit >> 20} MiB, which is too much to read. {advice}"
    )


def _rename(temporary: str, path: str, check: Callable[[], None]) -> None:
    """Check and rename, with retries: Windows refuses while another program has the file open."""

    def attempt() -> None:
        check()
        os.replace(temporary, path)

    try:
        _while_denied(attempt)
    except PermissionError as error:
        advice = "Nothing was lost. If another program has it open, close that; if it is read-only, allow writing."
        raise Unavailable("unwritable", f"Cannot replace {path}: {error.strerror}. {advice}") from None


def _while_denied(attempt: Callable[[], T]) -> T:
    deadline = time.monotonic() + _BUSY_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return attempt()
        time.sleep(_RETRY_SECONDS)
    return attempt()


def _stat_of(path: str) -> os.stat_result | None:
    """The file's status. None if it is missing, or is a link, since that is replaced and not followed."""
    with suppress(FileNotFoundError):
        return None if os.path.islink(path) else os.stat(path)
    return None


def _write(temporary: str, data: bytes | bytearray, mode: int | None, old: os.stat_result | None) -> os.stat_result:
    if mode is None and old:
        mode = old.st_mode
    # What a killed writer left is removed, not opened, in case it is a link.
    if os.path.lexists(temporary):
        os.unlink(temporary)
    # Nobody else may open it before it has its mode.
    with open(temporary, "xb", opener=partial(os.open, mode=0o666 if mode is None else 0o600)) as file:
        if old and sys.platform != "win32":
            with suppress(OSError):
                os.chown(temporary, -1, old.st_gid)
        if mode is not None:
            os.chmod(temporary, mode & 0o7777)
        else:
            let_group_write(temporary)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    # Dated a moment back, so that even an edit within the same tick of the clock changes the version.
    before = os.stat(temporary).st_mtime_ns - 1000
    with suppress(OSError):
        os.utime(temporary, ns=(before, before))
    return os.stat(temporary)
