"""File locks for writers and waiters. The operating system keeps them, and frees them when their holder dies."""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from board.errors import Unavailable
from board.store.permissions import let_group_write
from board.store.place import Place, without_link

if sys.platform != "win32":
    import fcntl

_RETRY_SECONDS = 0.01


@contextmanager
def locked(path: str, timeout: float) -> Iterator[None]:
    import locket

    lock = locket.lock_file(path, timeout=timeout, retry_period=_RETRY_SECONDS)
    try:
        lock.acquire()
    except locket.LockError:
        raise _still_locked(path, timeout) from None
    except OSError as error:
        advice = "The board needs a writable folder on a file system with locks. Run: board doctor"
        raise Unavailable("no-lock", f"Cannot lock {path}: {error.strerror}. {advice}") from None
    try:
        let_group_write(path)
        yield
    finally:
        lock.release()


@contextmanager
def locked_for_writing(path: str, timeout: float) -> Iterator[None]:
    """Hold the lock file, and its folder too, since whoever comes after the file is deleted would lock a new one."""
    deadline = time.monotonic() + timeout
    with locked(path, timeout), ExitStack() as stack:
        # Windows deletes no open file. Elsewhere, a file system that cannot lock a folder has the lock file alone.
        if sys.platform != "win32":
            with suppress(OSError):
                folder = os.open(os.path.dirname(path), os.O_RDONLY)
                stack.callback(os.close, folder)
                while not _try_to_lock(folder):
                    if time.monotonic() > deadline:
                        raise _still_locked(path, timeout)
                    time.sleep(_RETRY_SECONDS)
                # Closing would not free it while a forked child has it open too.
                stack.callback(fcntl.flock, folder, fcntl.LOCK_UN)
        yield


@contextmanager
def sign_of_life(place: Place) -> Iterator[str | None]:
    """Hold a new lock while the block runs, to show that this process lives. Yields its path, or None if that fails."""
    path = place.beside(f"wait-{os.urandom(6).hex()}")
    with ExitStack() as stack:
        stack.callback(_remove, path)
        try:
            stack.enter_context(locked(path, 0))
        except Unavailable:
            has_lock = False
        else:
            has_lock = True
        yield path if has_lock else None


def is_held(path: str) -> bool:
    """Whether this `sign_of_life` is still held. If not, it is what a killed process left, and is removed."""
    # A sidecar that came with a repository could name any file.
    if not re.search(r"\.wait-[0-9a-f]{12}$", path) or not os.path.exists(without_link(path)):
        return False
    if is_locked(path):
        return True
    _remove(path)
    return False


def is_locked(path: str) -> bool:
    try:
        with locked(path, 0):
            return False
    except Unavailable:
        return True


def try_to_hold(stack: ExitStack, path: str) -> bool:
    """Take the lock until the stack closes, unless another has it."""
    try:
        stack.enter_context(locked(path, 0))
    except Unavailable as error:
        if error.code != "locked":
            raise
        return False
    return True


def _try_to_lock(folder: int) -> bool:
    try:
        fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _still_locked(path: str, timeout: float) -> Unavailable:
    advice = "Try again; if it stays so, end the stuck process. Do not delete the lock."
    return Unavailable("locked", f"Another process held the lock {path} for {timeout:g}s. {advice}")


def _remove(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)
