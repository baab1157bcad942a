"""Small pieces of wording that messages share: lists, counts, suggestions, and commands to paste."""

from collections.abc import Sequence

# Paths that take more characters than this are not repeated in a suggested command.
_LONGEST_ARGUMENTS = 400
_PLAIN_IN_SHELL = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./")


def listed(names: Sequence[str], limit: int = 5, between: str = ", ") -> str:
    """The names joined by commas, at most `limit` of them: `a, b and 3 more`."""
    shown = between.join(names[:limit])
    if len(names) > limit:
        return f"{shown} and {len(names) - limit} more"
    return shown


def alternatives(names: Sequence[str]) -> str:
    """The names as a choice: `a, b or c`."""
    return f"{', '.join(names[:-1])} or {names[-1]}"


def counted(number: int, noun: str) -> str:
    """The number with its noun: `1 post` or `2 posts`."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def counted_posts(ids: Sequence[str]) -> str:
    """The number of posts, with at most five of their ids: `2 posts (k3f9x2mq, w8d1c5sa)`."""
    shown = ", ".join(ids[:5])
    if len(ids) > 5:
        shown += ", …"
    return f"{counted(len(ids), 'post')} ({shown})"


def suggestion(word: str, known: Sequence[str]) -> str:
    """` Did you mean X?` for the nearest of `known`, or nothing."""
    from difflib import get_close_matches

    by_lower = {name.lower(): name for name in known}
    nearest = get_close_matches(word.lower(), by_lower, n=1)
    return f" Did you mean {by_lower[nearest[0]]}?" if nearest else ""


def quoted(word: str) -> str:
    """A word as it can be pasted into a shell."""
    if word and _PLAIN_IN_SHELL.issuperset(word):
        # The usual case, for which a hook need not load shlex.
        return word
    import shlex

    return shlex.quote(word)


def as_option(name: str | None) -> str:
    """` --as NAME` to end a suggested command, so that it also works in a shell that does not know the name."""
    return f" --as {quoted(name)}" if name else ""


def path_arguments(paths: Sequence[str]) -> str:
    """Paths for a suggested command. Too many to repeat become a placeholder, since a part would mislead."""
    not_like_options = [f"./{path}" if path.startswith("-") else path for path in paths]
    written = " ".join(quoted(path) for path in not_like_options)
    return written if len(written) <= _LONGEST_ARGUMENTS else "PATH..."


def without_colour(output: str) -> str:
    """What a program has printed, without the codes that colour it or move the cursor."""
    import re

    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)
