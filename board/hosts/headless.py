"""What `board run` hands to a host's file, and gets from it. The hook never loads this."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from board.wording import without_colour

# Why a launch did not get to work, or to its end.
LIMIT = "limit"
LOGIN = "login"
UNTRUSTED = "untrusted"
ERROR = "error"

_LONGEST_WHY = 200
_TOO_MUCH = 1e15
_STATUSES = {401: LOGIN, 402: LIMIT, 429: LIMIT}
# For hosts that pass on only the provider's words.
_WORDS = {
    LIMIT: r"(usage|rate|spend|spending)[ _-]?(limit|cap)|quota|too many requests|credit balance|out of credits",
    LOGIN: r"unauthori[sz]ed|authenticat|api[ _-]?key|\b(log|logged|sign|signed) ?in\b|refresh token",
}


class Launch(NamedTuple):
    """One start of an agent with no terminal."""

    worktree: str
    # The main checkout.
    root: str
    # The one that all worktrees share.
    git_dir: str
    board_folder: str
    # For this agent's settings. It lies outside the worktree, and outside all else that the agent may write.
    scratch: str
    # Shell commands that it may run, whole or in parts, each with any further arguments.
    commands: Sequence[str]
    # The session to go on with.
    resume: str | None

    def variables_for_sandbox(self) -> dict[str, str]:
        """What lets a check run where the home folder cannot be written. uv makes git ignore its cache."""
        return {"UV_CACHE_DIR": os.path.join(self.worktree, ".uv_cache")}


class CommandLine(NamedTuple):
    """How to start a host. It runs in the worktree, and reads its prompt from standard input."""

    argv: list[str]
    # Variables to add.
    env: dict[str, str]
    # Files to write first: the text of each path.
    files: dict[str, str]


class Outcome:
    """What a launch's output has shown so far. `earlier` is that of the same session's last launch."""

    def __init__(self, earlier: Outcome | None = None) -> None:
        # The session to go on with. If it is None at the end, the next launch has to begin a new one.
        self.session: str | None = None
        # One that the host has named, and may not have saved yet.
        self.named_session: str | None = None
        # Input and output of this launch, without what was read from the cache.
        self.tokens = 0
        # In dollars, if the host says.
        self.cost: float | None = None
        self.last_words = ""
        self.trouble = ""
        self.why = ""
        # What the session had spent before. Some hosts report only its totals.
        self.tokens_before: int = earlier.tokens_before + earlier.tokens if earlier else 0
        self.cost_before: float = earlier.cost_before + (earlier.cost or 0) if earlier else 0
        # Whether the model's next words go on from `last_words`.
        self.is_speaking = False
        self._tokens_by_reply: dict[str, int] = {}

    def count_reply(self, reply: str, tokens: int) -> None:
        """Count the tokens of one of the model's replies, which may be reported several times."""
        self.tokens += tokens - self._tokens_by_reply.get(reply, 0)
        self._tokens_by_reply[reply] = tokens

    def count_session(self, tokens: int) -> None:
        """Take this launch's tokens from the session's total."""
        self.tokens = tokens - self.tokens_before if tokens >= self.tokens_before else tokens

    def fail(self, message: str, status: float = 0, trouble: str = "") -> None:
        """Note a failure. Unless `trouble` says its kind, the HTTP status does, or else the host's words."""
        trouble = trouble or _STATUSES.get(int(status)) or _trouble_in(message)
        # The first known cause stands: what follows it is mostly its effect.
        if not self.trouble or (self.trouble == ERROR and trouble != ERROR):
            self.trouble, self.why = trouble, _one_line(message) or "The host gave no reason."

    def note_exit(self, code: int, stderr: str) -> None:
        """Note a failure that only the exit code shows, with the last thing that the host said of it."""
        if code and not self.trouble:
            lines = [line for line in without_colour(stderr).splitlines() if line.strip()]
            # Indented lines are a stack trace, or advice.
            said = [line for line in lines if not line[0].isspace()]
            errors = [line for line in said if line.lower().startswith("error")]
            # What a host that was ended by a signal said last is not why it ended.
            is_signal = code < 0 or code in (130, 137, 143)
            self.fail((errors or said)[-1] if said and not is_signal else f"It exited with code {code}.")


def value_at(value: Any, *keys: str) -> Any:
    """What nested JSON objects have under these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *keys: str) -> str:
    """The text under these keys. Empty if there is none."""
    found = value_at(value, *keys)
    return found if isinstance(found, str) else ""


def number_at(value: Any, *keys: str) -> float:
    """The amount under these keys. 0 if there is none."""
    found = value_at(value, *keys)
    return found if type(found) in (int, float) and 0 < found < _TOO_MUCH else 0


def total_of(value: Any, *keys: str, less: str = "") -> int:
    """The sum of an object's counts under these keys, without the one under `less`."""
    return max(0, sum(int(number_at(value, key)) for key in keys) - int(number_at(value, less)))


def _trouble_in(message: str) -> str:
    if status := re.search(r"(?i)(?:status|code|error)\W{1,3}(401|402|429)\b", message):
        return _STATUSES[int(status[1])]
    return next((trouble for trouble, words in _WORDS.items() if re.search(words, message, re.IGNORECASE)), ERROR)


def _one_line(message: str) -> str:
    words = without_colour(message).split()
    line = "".join(filter(str.isprintable, " ".join(words)))
    return line if len(line) <= _LONGEST_WHY else f"{line[: _LONGEST_WHY - 1]}…"
