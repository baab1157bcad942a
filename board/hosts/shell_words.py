"""A quick look at a command line, which spares most of them the parser. It may say yes wrongly, and never no."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# What may follow `board` only with the user's consent, even in a host that runs any command unasked by default.
NEEDS_CONSENT = ("setup", "redact", "archive", "sync", "--allow-secret")
_WRITING = frozenset(("sed", "gsed", "perl", "dd", "truncate", "tee", "rm", "mv", "cp"))
_RISKY_GIT_COMMANDS = frozenset(("reset", "clean", "stash", "checkout", "switch", "restore", "commit"))
_WILDCARDS = frozenset("*?[{")
_HARMLESS_REDIRECT = r">&\d|> ?/dev/null"
_BOARD_AS_A_WORD = r"""\bboard['"]?[\s\\]"""
_TEXT_IN_QUOTES = r"""(?<!\S)(?:'[^']*'|"[^"$`\\]*")(?!\S)"""


def may_be_risky_git(line: str) -> bool:
    """Whether the line may run a git command that acts on files which it does not name."""
    words = _words(line)
    return "git" in words and not words.isdisjoint(_RISKY_GIT_COMMANDS)


def may_write(line: str, folder: str, held: Sequence[str]) -> bool:
    """Whether the line may write one of the `held` paths, for which it must name some part of that path.

    `folder` is where it runs, from the worktree's root.
    """
    words = _words(line)
    if not held or (words.isdisjoint(_WRITING) and ">" not in re.sub(_HARMLESS_REDIRECT, "", line)):
        return False
    all_held = "/".join(held)
    if not _WILDCARDS.isdisjoint(line + all_held) or not words.isdisjoint((".", "..")):
        return True
    return not (words | _words(folder)).isdisjoint(_words(all_held)) or not line.isascii()


def may_hide_input(line: str) -> bool:
    """Whether the line may give `board` something that it does not show: a variable, a file or a disguised option."""
    if "board" not in line or not re.search(_BOARD_AS_A_WORD, line):
        return False
    rest = re.sub(_TEXT_IN_QUOTES, "", line.replace("'-'", "-").replace('"-"', "-"))
    return re.search(r"""(?s)[$`<\\'"#{*?\[]|\|.*\s-(?![\w-])|(?<![\w-])\w+=""", rest) is not None


def may_need_consent(line: str) -> bool:
    """Whether the line may have a call of `board` that needs the user's consent."""
    if "board" not in line or not re.search(_BOARD_AS_A_WORD, line):
        return False
    return not _words(re.sub(r"""\\\n|['"\\]""", "", line)).isdisjoint(NEEDS_CONSENT)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w.-]+", text.casefold()))
