"""Reads and writes markers, the words that open a post's body and give its kind."""

import re
from typing import NamedTuple

from board.document.kinds import KINDS, kind_named, kinds_made_by
from board.document.text import code_span, code_spans

# A marker's key is the name of its kind, or a key of `KIND_OF_SECOND_MARKER`.
MARKERS = {kind.name: kind.marker for kind in KINDS.values() if kind.marker}
MARKERS |= {"done": "✅", "unblocked": "✅ Unblocked:", "finished": "🏁 Done:"}
KIND_OF_SECOND_MARKER = {"done": "status", "unblocked": "resolution", "finished": "result"}
# A later kind is told by its post's header, since in format 1 its marker is ordinary text.
_KEY_OF_MARKER = {marker: key for key, marker in MARKERS.items() if kind_named(key).format == 1}

# A formatter that wraps lines may have put a line break for any space.
_SPACE = "[ \n]"
# The longest first, so that `✅ Resolved:` is not read as `✅`.
_FIXED_MARKER = "|".join(sorted(_KEY_OF_MARKER, key=len, reverse=True)).replace(" ", _SPACE)
# `Q for Ana, Ben:`. The bound leaves room for the most addressees with the longest names.
_ADDRESSED_QUESTION = rf"Q{_SPACE}for{_SPACE}(?P<names>[^:]{{1,2200}}):"
_MARKER = re.compile(rf"(?:(?P<fixed>{_FIXED_MARKER})|{_ADDRESSED_QUESTION})(?: |$)", re.MULTILINE)

# The same markers as people type them: in any case, in bold, and with or without the emoji.
_KEY_OF_TYPED_WORD = {word: kind.name for kind in KINDS.values() for word in kind.handwritten}
_KEY_OF_TYPED_WORD |= {"unblocked": "resolution"}
_KEY_OF_LONE_EMOJI = {"✅": "done", "🚫": "blocker", "⛔": "blocker", "❓": "question"}
_TYPED_MARKER = (
    r"(?i)\s*\*{0,2}(?:[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f?\s*)?\*{0,2}"
    rf"(?P<word>(?a:{'|'.join(_KEY_OF_TYPED_WORD)}))"
    r"(?:(?: \(?for | \(?to | ?→ ?| -> )(?P<names>[^:\n]{1,200}?)\)?)?"
    r"\*{0,2} ?:(?:\*\*)?(?![\\/:])"  # but not the path `A:\data`
)
# `desicion` is this much like a kind, and `started` or `testing` is less so.
_LIKE_A_KIND = 0.75


class Marked(NamedTuple):
    """What a text's marker says about it. `text` is what follows the marker and any paths."""

    kind: str
    text: str
    to: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    done: bool = False


def read_typed_marker(text: str) -> Marked:
    """Work out the kind of a text that was given without one, from its marker. With no marker it is a status."""
    if match := re.match(_TYPED_MARKER, text):
        kind, rest = _KEY_OF_TYPED_WORD[match["word"].lower()], text[match.end() :].lstrip()
        if not KINDS[kind].has_paths:
            names = re.split(r",| and | & ", match["names"] or "")
            return Marked(kind, rest, to=tuple(name.strip(" *") for name in names if name.strip(" *")))
        # Without a path, as in `Release: 1.2 is out`, the word is no marker.
        paths, why = split_paths(rest)
        if paths:
            return Marked(kind, why.lstrip().removeprefix("—").removeprefix("- "), paths=paths)
    start = text.lstrip()
    if key := _KEY_OF_LONE_EMOJI.get(start[:1]):
        return Marked(KIND_OF_SECOND_MARKER.get(key, key), start[1:].lstrip("\ufe0f "), done=key == "done")
    return Marked("status", text)


def misspelt_kind(word: str) -> str | None:
    """The kind that a lone word was probably meant to be."""
    if not word.isalpha():
        return None
    from difflib import get_close_matches

    nearest = get_close_matches(word.lower(), kinds_made_by("post"), n=1, cutoff=_LIKE_A_KIND)
    return nearest[0] if nearest else None


def split_marker(text: str) -> tuple[str, tuple[str, ...], str]:
    """The marker's key (empty for none), the names in it, and the text after it.

    `Q for Ana: Why?` gives `("question", ("Ana",), "Why?")`.
    """
    match = _MARKER.match(text)
    if not match:
        return "", (), text
    rest = text[match.end() :]
    if fixed := match["fixed"]:
        return _KEY_OF_MARKER[fixed.replace("\n", " ")], (), rest
    names = match["names"].replace("\n", " ").replace("\\", "")
    return "question", tuple(names.split(", ")), rest


def write_marker(marker_key: str, to: tuple[str, ...], paths: tuple[str, ...]) -> str:
    """The marker, with a question's addressees in it and any paths after it."""
    marker = MARKERS.get(marker_key, "")
    if marker_key == "question" and to:
        marker = f"Q for {', '.join(to)}:"
    if paths:
        marker += " " + ", ".join(map(code_span, paths))
    return marker


def split_paths(text: str) -> tuple[tuple[str, ...], str]:
    """The comma-separated code spans that open a text, and the rest."""
    paths: list[str] = []
    end = 0
    for span_start, span_end, path in code_spans(text):
        allowed_gaps = (", ", ",\n") if paths else ("", "\n")
        if text[end:span_start] not in allowed_gaps:
            break
        paths.append(path.replace("\n", " "))
        end = span_end
    return tuple(paths), text[end:]


def without_own_marker(marker_key: str, text: str) -> tuple[tuple[str, ...], str]:
    """Take off the marker if the poster wrote it too, so that it is not doubled. Returns its names and the rest."""
    marker = MARKERS.get(marker_key, "")
    found_key, names, rest = split_marker(text)
    found_marker = text.removesuffix(rest)
    if marker and found_key == marker_key and "\n" not in found_marker:
        return names, rest.lstrip()
    # The poster may have left out the emoji: `Blocked:` for `🚫 Blocked:`.
    _emoji, _, word = marker.partition(" ")
    if word and text.startswith(word + " "):
        return (), text.removeprefix(word).lstrip()
    return (), text
