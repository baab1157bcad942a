"""The failures that a caller can expect, and retrying after the sidecar fails. Every message says what to do next."""

from __future__ import annotations

from functools import partial, wraps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import ParamSpec, TypeVar

    P = ParamSpec("P")
    T = TypeVar("T")

_TRIES = 3


class BoardError(Exception):
    """Base of all expected failures. `code` is stable and meant for programs; the message is for people."""

    exit_code = 1
    # For the command line: what the command had warned of before it failed.
    warnings: tuple[str, ...] = ()

    def __init__(self, code: str, message: str, has_lines: bool = False) -> None:
        super().__init__(code, message)
        self.code = code
        # Whether its line breaks are its own. Any other is in something that it quotes, and is printed as `\n`.
        self.has_lines = has_lines
        self.message = message

    def __str__(self) -> str:
        return self.message


class Unfinished(BoardError):
    """The board still has open items."""

    exit_code = 1


class InvalidInput(BoardError):
    """Bad usage or input. Nothing was written."""

    exit_code = 2


class Refused(BoardError):
    """The board said no: held by another, not yours, or over the rate limit."""

    exit_code = 3


class TimedOut(BoardError):
    """A wait ended before anything happened."""

    exit_code = 4


class Unavailable(BoardError):
    """The board or its remote cannot be read, written or locked."""

    exit_code = 5


class Interrupted(Unavailable):
    """The sidecar failed in the middle of a step, and has been mended or set aside. The step can be taken again."""

    def __init__(self, sidecar: str) -> None:
        super().__init__("interrupted", f"{sidecar} failed, and has been seen to. What was posted stands. Try again.")


def retrying(work: Callable[[], T], may_repeat: Callable[[], bool] = lambda: True) -> T:
    """Do the work, and do it again if the sidecar failed under it, unless that is no longer safe."""
    for _ in range(_TRIES - 1):
        try:
            return work()
        except Interrupted:
            if not may_repeat():
                raise
    return work()


def retried(step: Callable[P, T]) -> Callable[P, T]:
    """Decorate a step so that it is done again if the sidecar fails under it.

    For a step that is safe to repeat and follows a write, when the whole command can no longer be repeated.
    """

    @wraps(step)
    def run(*arguments: P.args, **options: P.kwargs) -> T:
        return retrying(partial(step, *arguments, **options))

    return run
