"""Checking what callers pass to several actions: names, paths, texts, keys and durations."""

import os
import sys
from collections.abc import Iterable, Sequence
from datetime import timedelta

from board.document.body import check_body
from board.document.markers import without_own_marker
from board.document.model import MAX_BODY_FILE_BYTES, TO_ALL, Post
from board.document.names import MAX_ADDRESSEES, addressees, check_label, check_name, means_everyone
from board.document.seal import short_hash
from board.document.secrets import ALLOWED, refuse_secrets, secrets_in
from board.document.text import NotText, decode
from board.document.times import read_duration
from board.errors import InvalidInput
from board.state import paths as globs
from board.state.paths import MAX_PATH, RESOURCE, split_range, tidy
from board.store.links import check_links
from board.store.place import Place

Duration = str | float | timedelta
Names = str | Iterable[str]
PathName = str | os.PathLike[str]
Paths = PathName | Iterable[PathName]

_MAX_PATHS = 1000
# Of all the paths together, with their braces spelled out.
_MAX_PATTERNS = 8000
_MAX_KEY = 200
# What stands in a suggested command for the reader's own words.
_PLACEHOLDERS = {"TEXT": "what you have to say", "WHY": "your reason", "TASK": "what you work on"}


def several(values: Paths | None) -> list[str]:
    """One name or path, or any number of them, as a list."""
    if isinstance(values, str | os.PathLike):
        return [os.fspath(values)]
    return [os.fspath(value) for value in values or ()]


def lifetime(ttl: Duration | None) -> float | None:
    """A `--ttl` in whole seconds, since that is how times are written."""
    if ttl is None:
        return None
    seconds = read_duration(ttl)
    if seconds < 1:
        raise InvalidInput("bad-duration", "A lifetime is at least 1s. Try --ttl 30m.")
    return round(seconds)


def recipients(names: Sequence[str]) -> tuple[str, ...]:
    """The addressees who are named one by one. A word such as `all` is left to `all_field`."""
    if "NAME" in names:
        raise _placeholder("NAME", "an agent's name")
    unique = addressees(check_name(name) for name in _split(names) if not means_everyone(name))
    if len(unique) > MAX_ADDRESSEES:
        raise InvalidInput("too-large", f"A post names at most {MAX_ADDRESSEES} agents. To reach everyone: --to all")
    return unique


def all_field(names: Sequence[str]) -> dict[str, str]:
    """The field that sends a post to everyone, if one of the names is a word such as `all`."""
    return dict(TO_ALL) if any(map(means_everyone, _split(names))) else {}


def _split(names: Sequence[str]) -> list[str]:
    """Split at commas, and strip any `@`. No name holds a comma, so `Ada,Dee` is two."""
    lists = [[name for name in given.split(",") if name.strip(" ")] or [given] for given in names]
    return [name.strip(" ").removeprefix("@") for each in lists for name in each]


def own_words(text: str) -> str:
    """The text as it will read back, unless it is the placeholder of a command that was pasted unchanged."""
    body = check_body(text)
    if body in _PLACEHOLDERS:
        raise _placeholder(body, _PLACEHOLDERS[body])
    return body


def _placeholder(word: str, meant: str) -> InvalidInput:
    return InvalidInput("placeholder", f"{word} is a placeholder, so nothing was posted. Put {meant} in its place.")


def optional_body(marker: str, text: str) -> str:
    """The text as a body, without the marker if the poster wrote that too."""
    _, body = without_own_marker(marker, own_words(text))
    return body


def required_body(marker: str, text: str) -> str:
    body = optional_body(marker, text)
    if not body:
        raise InvalidInput("empty-text", "The text is empty. Give it as an argument, as - or with --body-file.")
    return body


def without_secrets(draft: Post, are_allowed: bool) -> Post:
    """The draft, if no part of it looks like a secret. If such text is allowed, the draft gets a flag that says so."""
    parts = (draft.body, draft.payload_text or "", draft.author, *draft.to, *draft.paths, *draft.fields.values())
    text = "\n".join(parts)
    if not are_allowed:
        refuse_secrets(text)
    elif secrets_in(text):
        return draft._replace(fields={**draft.fields, ALLOWED: ""})
    return draft


def key_field(key: str | None) -> dict[str, str]:
    """The field that holds the hash of a `--key`, by which a repeated command finds its earlier post."""
    if key is None:
        return {}
    if not (0 < len(key) <= _MAX_KEY and key.isprintable()):
        raise InvalidInput("bad-usage", f"A key has 1 to {_MAX_KEY} printable characters. Choose another.")
    return {"key": short_hash(key)}


def claimable(place: Place, paths: Paths, resources: Names = ()) -> list[str]:
    """Each path, glob, range or resource once, in the one spelling in which it is stored."""
    given = [*several(paths), *(RESOURCE + check_label("resource", name) for name in several(resources))]
    if len(given) > _MAX_PATHS:
        raise InvalidInput("too-large", f"Name at most {_MAX_PATHS} paths. Use their folder, or a glob.")
    stored = list(dict.fromkeys(_stored_spelling(place, path) for path in given))
    if sum(len(globs.alternatives(path) or ()) for path in stored) > _MAX_PATTERNS:
        raise InvalidInput("too-large", f"These braces spell more than {_MAX_PATTERNS} patterns. Use * instead.")
    return stored


def _stored_spelling(place: Place, given: str) -> str:
    if not given.strip() or given != given.strip(" ") or not given.isprintable() or len(given) > MAX_PATH:
        rule = f"1 to {MAX_PATH} printable characters, with no outer spaces"
        raise InvalidInput("bad-path", f'"{given[:80]}" is not a path: give {rule}.')
    if given in ("PATH", "PATH...") and not os.path.lexists(os.path.join(place.cwd, given)):
        raise _placeholder(given, "the paths")
    if given.startswith(RESOURCE):
        return given
    path, lines = split_range(given.replace("\\", "/"))
    if lines:
        _check_range(given, path, lowest=lines[0])
    if globs.alternatives(path) is None:
        limit = f"{globs.MAX_ALTERNATIVES} patterns, of {globs.MAX_SPELLED_OUT} characters in all"
        advice = f"Its braces may spell at most {limit}. Use * instead."
        raise InvalidInput("bad-path", f"{given[:80]} is too complex to compare. {advice}")
    relative = place.inside(path)
    if relative is None:
        advice = "Claim a path inside it, or name the thing with --resource."
        raise InvalidInput("outside-project", f"{given} is outside the project at {place.worktree}. {advice}")

    if path.endswith("/") or os.path.isdir(os.path.join(place.cwd, path)):
        if lines:
            raise InvalidInput("bad-path", f"{path} is a folder, so it has no lines. Leave out the range.")
        return tidy(f"{relative}/")
    return f"{tidy(relative)}:{lines[0]}-{lines[1]}" if lines else tidy(relative)


def _check_range(given: str, path: str, lowest: int) -> None:
    first_written = int(given.rpartition(":")[2].partition("-")[0])
    if lowest < 1 or first_written != lowest:
        raise InvalidInput("bad-path", f"{given} is not a range of lines. Write it like {path}:1-80.")


def read_text(path: str, most_bytes: int = MAX_BODY_FILE_BYTES) -> str:
    """Read a file that a caller names, or standard input for `-`. Stops reading soon after the limit."""
    check_links(path)
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            data = file.read(most_bytes + 1)
        if len(data) > most_bytes > MAX_BODY_FILE_BYTES:
            raise InvalidInput("too-large", f"{path} is over {most_bytes // 2**20} MiB. Split it.")
        if len(data) > most_bytes:
            raise InvalidInput("too-large", "A post holds at most 64 KiB. Commit the text and post its path.")
        return decode(data)
    except OSError as error:
        raise InvalidInput("unreadable", f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except NotText as error:
        raise InvalidInput("not-text", f"{path}: line {error.line} {error.cause}.") from None
