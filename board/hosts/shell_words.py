"""A quick look at a command line, which spares most of them the parser. It may say yes wrongly, and never no."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# What may follow `board` only with the user's consent, even in a host that runs any command unasked by default.
NEEDS_CONSENT = ("setup", "redact", "archive", "sync", "run", "--allow-secret")
_WRITING = frozenset(("sed", "gsed", "perl", "dd", "truncate", "tee", "rm", "mv", "cp"))
_COMMITTING = frozenset(("commit", "merge", "cherry-pick", "revert", "am"))
_RISKY_GIT_COMMANDS = _COMMITTING.union(
    ("reset", "clean", "stash", "checkout", "switch", "restore", "rebase", "pull", "worktree", "bisect")
)
_ON_BRANCHES = frozenset(
    ("branch", "checkout", "switch", "worktree", "rebase", "update-ref", "symbolic-ref", "push", "fetch", "pull")
)
_NAMING_GIT_CONFIG = frozenset(("config", ".config", "gitconfig", ".gitconfig", ".git"))
_CHANGING_FOLDER = frozenset(("cd", "pushd", "git", "env", "sudo", "--directory", "eval", "sh", "bash", "zsh", "dash"))
_MORE_THAN_ONE_CALL = frozenset(";&|>`$\n")
_WILDCARDS = frozenset("*?[{")
_HARMLESS_REDIRECT = r">&\d|> ?/dev/null"
_BOARD_AS_A_WORD = r"""\bboard['"]?[\s\\]"""
_TEXT_IN_QUOTES = r"""(?<!\S)(?:'[^']*'|"[^"$`\\]*")(?!\S)"""


def may_be_risky_git(line: str) -> bool:
    """Whether the line may run a git command that acts on files which it does not name."""
    words = _words(line)
    return "git" in words and not words.isdisjoint(_RISKY_GIT_COMMANDS)


def may_change_landing(line: str, folder: str, is_posix: bool = True) -> bool:
    """Whether the line may change git's config, or move or check out a job's branch. It runs in `folder`."""
    plain = line.replace("\\\n", "").replace("'", "").replace('"', "").replace("\\", "") if is_posix else line
    words = _words(plain)
    names_branch = "board" in words or "*" in line
    if "git" in words and ("config" in words or (names_branch and not words.isdisjoint(_ON_BRANCHES))):
        return True
    return (not is_posix or _has_writer(line, words)) and not _NAMING_GIT_CONFIG.isdisjoint(words | _words(folder))


def may_write(line: str, folder: str, held: Sequence[str]) -> bool:
    """Whether the line may write one of the `held` paths, for which it must name some part of that path.

    `folder` is where it runs, from the worktree's root.
    """
    words = _words(line)
    if not held or not _has_writer(line, words):
        return False
    all_held = "/".join(held)
    if not _WILDCARDS.isdisjoint(line + all_held) or not words.isdisjoint((".", "..")):
        return True
    return not (words | _words(folder)).isdisjoint(_words(all_held)) or not line.isascii()


def paths_written(line: str) -> list[str] | None:
    """All that may be a path which the line writes, from where it starts. None if only the parser can tell."""
    words = _words(line)
    if not _has_writer(line, words):
        return []
    if not words.isdisjoint(_CHANGING_FOLDER) or not _WILDCARDS.union("\\~$`").isdisjoint(line):
        return None
    pieces = re.findall(r"""(?:[^\s'"<>|;&()]|'[^']*'|"[^"]*")+""", line)
    return [piece.replace("'", "").replace('"', "").removeprefix("of=") for piece in pieces]


def what_it_may_make(line: str) -> tuple[set[str] | None, bool, bool]:
    """The words that may name a file which the line writes, and whether it may make a commit, and stash.

    The words are None if the line only waits, and so makes nothing.
    """
    if line.startswith(("board ", "sleep ")) and _MORE_THAN_ONE_CALL.isdisjoint(line):
        return None, False, False
    words = _words(line)
    is_git = "git" in words
    named = words if _has_writer(line, words) else set()
    return named, is_git and not words.isdisjoint(_COMMITTING), is_git and "stash" in words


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


def _has_writer(line: str, words: set[str]) -> bool:
    return not words.isdisjoint(_WRITING) or (">" in line and ">" in re.sub(_HARMLESS_REDIRECT, "", line))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w.-]+", text.casefold()))
