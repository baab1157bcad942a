"""Reads the posts that people and agents write without the tool, accepting many spellings."""

import re
from functools import cache

from board.document.headers import Header, read_header, read_names
from board.document.kinds import BLOCKERS, CLAIMS, DECISIONS, KINDS, QUESTIONS
from board.document.markers import KIND_OF_SECOND_MARKER
from board.document.model import NO_FIELDS, TO_ALL, TYPED, UNSEEN, Post
from board.document.names import addressees
from board.document.seal import ID
from board.document.task_line import read_task_line
from board.document.text import code_spans
from board.document.times import read_time

# Each word that people write for a marker, and that marker's key in `MARKERS`.
_KEY_OF_WORD = {word: kind.name for kind in KINDS.values() for word in kind.handwritten} | {"unblocked": "unblocked"}
_ANY_WORD = "|".join(sorted(_KEY_OF_WORD, key=len, reverse=True))
_EMOJI = "⛔❓" + "".join(kind.marker[0] for kind in KINDS.values() if kind.handwritten and not kind.marker.isascii())
_BOLD = r"(?:\*\*|__)"
# ` for Ana, Ben`, ` (to Ana)` or ` → Ana`.
_ADDRESSEES = r"(?: \(?for | \(?to | ?→ ?| -> )(?P<names>[^:\n]{1,200}?)\)?"
# ` ah4caw3r` or ` (re ah4caw3r)`, with or without backticks.
_TARGET = rf" \(?(?:re )?`?(?P<id>{ID})`?\)?"
# `Decision:`, `🚫 **BLOCKER:**` or `**Q for Ben**:`.
_MARKER_WITH_COLON = (
    rf"(?>{_BOLD}?(?:[{_EMOJI}]\ufe0f?[\s\xa0]*)?{_BOLD}?)"
    rf"(?P<word>{_ANY_WORD})"
    rf"(?:{_ADDRESSEES}|{_TARGET})?"
    rf"{_BOLD}? ?:{_BOLD}?"
    r"(?![\\/])\s*"  # but not the path `A:\data`
)
# `🚫 Blocked —` or `📌 CLAIM`: with its own emoji, a word is a marker even without the colon.
_MARKER_WITH_EMOJI = (
    r"(?=🚫\W*b|✅\W*u|📌\W*c|🔓\W*r)"  # each emoji, and the first letter of its word
    r"\W{1,6}(?P<word_after_emoji>blocked|unblocked|claim|release)\b[*.:—– -]*"
)
_KEY_OF_LONE_EMOJI = {"✅": "done", "🚫": "blocker"}
_KIND_WITHOUT_MARKER = {DECISIONS: "decision", QUESTIONS: "question", BLOCKERS: "blocker", CLAIMS: "note"}


def find_marker(text: str) -> re.Match[str] | None:
    """The marker that opens a text, in any of the ways that people write one."""
    return _marker_pattern().match(text)


@cache
def _marker_pattern() -> re.Pattern[str]:
    """The pattern of a handwritten marker. Compiled on first use, because most commands read no handwritten post."""
    return re.compile(f"{_MARKER_WITH_COLON}|{_MARKER_WITH_EMOJI}", re.IGNORECASE | re.ASCII)


def read_copy(header_line: str, post_id: str, lines: list[str], section: str, where: tuple[int, int, int]) -> Post:
    """Like `read_handwritten`, for a post that was found earlier and is now read on its own."""
    return read_handwritten(read_header(header_line) or Header("", ""), post_id, lines, section, where)


def read_handwritten(header: Header, post_id: str, lines: list[str], section: str, where: tuple[int, int, int]) -> Post:
    """The post with this header and these lines under it. `where` is its line, last line and section's index."""
    line, last_line, section_index = where
    if header.text:
        lines = [header.text, *lines]
    text = "\n".join(lines).strip()

    marker_key = ""
    to = header.to
    target = header.re
    paths: tuple[str, ...] = ()
    if marker := _marker_pattern().match(text):
        word, names, named_id, word_after_emoji = marker.groups()
        marker_key = _KEY_OF_WORD[(word or word_after_emoji).lower()]
        text = text[marker.end() :].lstrip()
        if named_id:
            target = named_id.lower()
        if names:
            to = addressees(to + read_names(names)) if to else read_names(names)
        # Paths count only on the marker's own line.
        if marker_key in ("claim", "release") and "\n" not in marker[0]:
            paths = _paths_on_first_line(text)
    elif text[:1] in _KEY_OF_LONE_EMOJI:
        marker_key = _KEY_OF_LONE_EMOJI[text[0]]
        text = text[1:].lstrip("\ufe0f ")

    kind = _kind_of(marker_key, section)
    fields = TO_ALL if header.is_to_all else NO_FIELDS
    if header.is_typed_in_file:
        fields, kind = TYPED, kind if marker_key else "note"
    if kind == "task":
        fields, paths = read_task_line(text.partition("\n")[0])
    time, _ = read_time(header.written_time)
    post_id, depth = header.carried or (post_id, UNSEEN)
    return Post(
        post_id,
        kind,
        header.author,
        time,
        to=to,
        re=target,
        body=text,
        line=line,
        sealed=False,
        paths=paths,
        done=marker_key == "done" and kind == "status",
        depth=depth,
        fields=fields,
        carried=header.carried is not None,
        last_line=last_line,
        section=section_index,
        marker=marker_key,
        written_time=header.written_time,
    )


def _kind_of(marker_key: str, section: str) -> str:
    if not marker_key:
        return _KIND_WITHOUT_MARKER.get(section, "status")
    if marker_key == "done" and section == BLOCKERS:
        return "note"
    return KIND_OF_SECOND_MARKER.get(marker_key, marker_key)


def _paths_on_first_line(text: str) -> tuple[str, ...]:
    first_line, _, _ = text.partition("\n")
    paths = [path for _, _, path in code_spans(first_line) if path]
    return tuple(dict.fromkeys(paths))
