"""A quick look at a command line, which spares most of them the parser. It may say yes wrongly, and never no."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_WRITING = frozenset(("sed", "gsed", "perl", "dd", "truncate", "tee", "rm", "mv", "cp"))
_SWEEPING = frozenset(("reset", "clean", "stash", "checkout", "switch", "restore", "commit"))
_WILDCARDS = frozenset("*?[{")
_HARMLESS_REDIRECT = r">&\d|> ?/dev/null"


def may_sweep(line: str) -> bool:
    """Whether it may run a git command that acts on files which it does not name."""
    words = _words(line)
    return "git" in words and not words.isdisjoint(_SWEEPING)


def may_write(line: str, folder: str, held: Sequence[str]) -> bool:
    """Whether it may write one of these paths, for which it must name some part of it.

    `folder` is where it runs, from the worktree's root.
    """
    words = _words(line)
    if not held or (words.isdisjoint(_WRITING) and ">" not in re.sub(_HARMLESS_REDIRECT, "", line)):
        return False
    all_held = "/".join(held)
    if not _WILDCARDS.isdisjoint(line + all_held) or not words.isdisjoint((".", "..")):
        return True
    return not (words | _words(folder)).isdisjoint(_words(all_held)) or not line.isascii()


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w.-]+", text.casefold()))
