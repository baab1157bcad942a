"""Reads the header of a handwritten post, in each of the forms that people give it."""

import re
from functools import lru_cache
from typing import NamedTuple

from board.document.names import MAX_NAME, addressees, means_everyone, name_key
from board.document.seal import CARRIED, ID

# Only this much of a line can be its header, which bounds the cost of a very long line.
MAX_HEADER_LENGTH = 400
_MAX_TIME_LENGTH = 48
# Ends a header that the tool has put above someone's text.
TYPED_IN_FILE = "typed in the file"

# `**API Dev — 2026-03-02 10:00**`, the form that nearly every header has, and that is quick to read.
USUAL_HEADER = re.compile(
    r"\*\*(?P<author>\w[\w .]{0,62}\w) — (?P<written_time>\d{4}-\d\d-\d\d[ T][\d:+ -]{3,14}\d(?:Z| UTC)?)\*\*\s*"
)
# Between a name and a time: a long dash, or with space around it a hyphen or a sign such as `|`.
_DASH = r"\s*[—–―]\s*|(?:^|\s)(?:-{1,3}|[−‒|·•@])(?:\s+|$)"
_SIGNS_OF_A_TIME = (
    r"\d:\d\d",  # 10:00
    r"\d[-/.]\d\d?[-/.]\d",  # 2026-03-02
    r"\b\d{8}T",  # 20260302T100000Z
    r"\d ?[ap]m\b",  # 10am
    r"\{\{",  # {{TIME}}
    r"^(?:now|today|yesterday)\b",
    r"\b(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)\w*\b.*\d",  # March 2
)
_TIME_LIKE = "(?i)" + "|".join(_SIGNS_OF_A_TIME)
# `2026-03-02`, `March 2` or `Mon, 02 Mar`.
_START_OF_TIME = r"\d|\w+,? \d|\w+, "
_START_OF_ISO_DATE = r"\[?\d{4}-\d\d-\d\d"
# `Ana, 2026-03-02 10:00` or `Ana (2026-03-02)`.
_NAME_AND_ISO_TIME = r"(?P<name>.*?)[\s,(\[-]*\b(?P<time>\d{4}-\d\d-\d\d[\d :.+TZUC-]*)[)\]]?"
# What follows `**Ana**`: `— 10:00`, `(10:00)` or `2026-03-02`.
_TIME_AFTER_BOLD = rf"(?:{_DASH}|(?=[(\[]|\d{{4}}-))(?P<time>.{{1,{_MAX_TIME_LENGTH}}})"
_ARROW = r"\s*(?:→|->|=>)\s*"
# A header that imitates a sealed one goes on with fields and a comment: · re `ah4caw3r` <!-- 6 ah4c -->
_RE_FIELD = rf"· re `(?P<id>{ID})`"
_FIELDS_AND_PUNCTUATION = r"^(?:·[^·<]{1,80})*(?:<!--[^>]{0,200}-->)?[\s:—–]*"


class Header(NamedTuple):
    """A line that may be a header. Unless it is `certain`, its surroundings decide."""

    author: str
    written_time: str
    to: tuple[str, ...] = ()
    re: str | None = None
    # The start of the body, where that is on the header's own line.
    text: str = ""
    certain: bool = True
    # The id and depth in its carried tag.
    carried: tuple[str, int] | None = None
    is_to_all: bool = False
    is_typed_in_file: bool = False


class _Parts(NamedTuple):
    """A header's line taken apart: `**who — written_time** rest`."""

    # The author, and any addressees after an arrow.
    who: str
    written_time: str
    has_dash: bool
    rest: str = ""


def read_header(line: str) -> Header | None:
    """Parse `**Name — time**` or one of its variants. None if the line is no header."""
    if usual := USUAL_HEADER.fullmatch(line):
        return Header(usual["author"], usual["written_time"])
    carried_tag = re.search(CARRIED, line) if "<!-- carried " in line else None
    if carried_tag:
        line = line.replace(carried_tag[0], "")
    line = line.strip().removesuffix("\\")
    is_heading = line.startswith("#")
    parts = _take_apart(line, is_heading)
    if parts is None:
        return None

    author, named = _author_and_addressees(parts.who)
    if len(author) > MAX_NAME or ":" in author or len(parts.written_time) > _MAX_TIME_LENGTH:
        return None
    has_time = _is_time_like(parts.written_time)
    # Without a time, only a bold name with a line to itself can be a header.
    if not has_time and (is_heading or not author or parts.rest):
        return None

    has_only_dash = parts.has_dash and not parts.written_time
    re_field = re.search(_RE_FIELD, parts.rest[:MAX_HEADER_LENGTH])
    return Header(
        author=author,
        written_time=parts.written_time,
        to=addressees(named),
        re=re_field["id"] if re_field else None,
        text=re.sub(_FIELDS_AND_PUNCTUATION, "", parts.rest),
        certain=(has_time and not _is_label(parts)) or has_only_dash or carried_tag is not None,
        carried=_id_and_depth(carried_tag),
        is_to_all=any(map(means_everyone, named)),
        is_typed_in_file=re_field is not None and parts.rest.rstrip().endswith(f"· {TYPED_IN_FILE}"),
    )


def _take_apart(line: str, is_heading: bool) -> _Parts | None:
    """Split a line into a header's parts. None unless the line is a heading or starts in bold."""
    if is_heading:
        line = line.strip("# ")
    bold_sign = line[:2]
    if bold_sign in ("**", "__"):
        bold, closing_sign, _ = line[2:MAX_HEADER_LENGTH].partition(bold_sign)
        if closing_sign:
            rest = line.removeprefix(bold_sign + bold + closing_sign)
            return _split_bold(bold, rest.strip())
    if is_heading and len(line) <= MAX_HEADER_LENGTH:
        return _split_name_and_time(line)
    return None


def _split_bold(bold: str, rest: str) -> _Parts:
    """Split a line that starts in bold. The time is in the bold text or else, as in `**Ana** — 10:00`, after it."""
    parts = _split_name_and_time(bold)
    if not parts.written_time and not bold.endswith(":"):
        after_bold = re.fullmatch(_TIME_AFTER_BOLD, rest) if len(rest) <= MAX_HEADER_LENGTH else None
        if after_bold and _is_time_like(after_bold["time"]):
            # A bracket sets the time apart as well as a dash does.
            return _Parts(parts.who, _bare(after_bold["time"].strip("*_`")), has_dash=not rest[0].isdigit())
    return parts._replace(rest=rest)


def _split_name_and_time(text: str) -> _Parts:
    dashes = list(re.finditer(_DASH, text))
    if not dashes:
        if dated := re.fullmatch(_NAME_AND_ISO_TIME, text):
            return _Parts(dated["name"], dated["time"], has_dash=False)
        return _Parts(text, "", has_dash=False)
    # A name may hold a dash too, so look for the one at which a time starts.
    for dash in dashes:
        after = _bare(text[dash.end() :])
        if _is_time_like(after) and (dash is dashes[-1] or re.match(_START_OF_TIME, after)):
            return _Parts(text[: dash.start()], after, has_dash=True)
    before = text[: dashes[0].start()]
    after = text[dashes[0].end() :]
    if re.match(_START_OF_ISO_DATE, before):
        return _Parts(after, _bare(before), has_dash=True)
    return _Parts(before, _bare(after), has_dash=True)


def _is_time_like(text: str) -> bool:
    return re.search(_TIME_LIKE, text) is not None


def _is_label(parts: _Parts) -> bool:
    """Whether the bold text is more likely a line of the post above than a header.

    `**Deadline: 2026-03-05**` and `**Shipped 2026-03-05**` are such lines.
    """
    if parts.has_dash or not parts.who:
        return False
    has_time_of_day = ":" in parts.written_time
    return parts.who.endswith(":") or not has_time_of_day


def _author_and_addressees(who: str) -> tuple[str, list[str]]:
    """Split `QA` or `QA → Ana, Ben` into the author and the addressees."""
    author, *after_arrow = re.split(_ARROW, who, maxsplit=1)
    to = _words_for_names(after_arrow[0]) if after_arrow else []
    return _bare(author).removeprefix("@"), to


def _id_and_depth(carried_tag: re.Match[str] | None) -> tuple[str, int] | None:
    if carried_tag and carried_tag["carried_id"]:
        return carried_tag["carried_id"], int(carried_tag["carried_depth"])
    return None


def _bare(text: str) -> str:
    """The text without escapes, a closing colon, or brackets around it."""
    text = text.replace("\\", "").strip().removesuffix(":")
    outer_signs = text[:1] + text[-1:]
    return text[1:-1].strip() if outer_signs in ("[]", "()") else text


@lru_cache(maxsize=256)
def read_names(text: str) -> tuple[str, ...]:
    """The names in a list such as `Ana, @Ben and **Cy**`."""
    return addressees(_words_for_names(text))


def _words_for_names(text: str) -> list[str]:
    return [_bare(name.strip(" *")).lstrip("@") for name in re.split(r",| and | & ", text)]


def identity(header: Header) -> str:
    """The text that, with an ordinal, is hashed into a handwritten post's id. A formatter does not change it."""
    written_time = " ".join(header.written_time.split())
    text = f"{name_key(header.author)}\n{written_time}"
    for name in header.to:
        text += f"\n{name_key(name)}"
    return text
