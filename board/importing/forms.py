"""Reads the markdown forms in which agents write work requests and responses, and the deadlines in them."""

import re
from datetime import datetime, time, timedelta
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

from board.document.times import read_duration, read_time
from board.errors import InvalidInput
from board.wording import without_colour

# Each part of a request, and what its heading must contain. The first match decides.
_REQUEST_PARTS = {
    "summary": r"summary|overview",
    "what changed": r"change",
    "how to ask for help": r"help|questions",
    "response format": r"respon",
    "expected results": r"expect",
    "actions": r"action|steps|to do",
    "timeline": r"timeline|deadline|\bdue\b",
    "dependencies": r"depend",
}
# What a template leaves to fill in, such as `{{One sentence}}`. Code such as `{{ name }}` or `{{NAME}}` is not one.
_PLACEHOLDER = r"\{\{(?:[A-Z][a-z]* |ALL PASSING)[^{}]*\}\}"
_MAX_PLACEHOLDERS_SHOWN = 6
_HTML_COMMENT = r"(?s)<!--.{0,500}?-->"
# `Status: done`, or the table row `| Status | done |`.
_LABELLED_LINE = r"\|?(?P<label>[^:|]{1,40})[:|](?P<value>.*)"
# `**Summary:** Add the fares.`
_BOLD_HEADING = r"\*\*(?P<title>[^*]{1,60})\*\*:?(?P<rest>.*)"
# The level of a bold heading: deeper than any real one.
_BOLD_LEVEL = 7
# `1.`, `2)` or `### Step 3:` at the start of a line.
_NUMBERED_STEP = r"(?mi)^[ \t#*]{0,9}(?:step )?\d+[.):]"
# A code span, a fence or an indented block.
_CODE = r"`|~~~|\n\n(?: {4}|\t)"
# Four to eight of an id's characters that are not part of a longer word or a path.
_ID_OR_ITS_START = r"(?<![\w/.-])[0-9a-hjkmnp-tv-z]{4,8}(?![\w/-])"
_ID_LENGTH = 8
# These bound the cost of a very long form.
_MAX_HEADINGS = 200
MAX_PHRASE_LENGTH = 400
_MAX_TIMELINE_LENGTH = 1000

# The patterns below read a deadline.
_DEADLINE_WORD = r"\b(?:due|deadline|by|before|until|needed|completion|eta)\b"

_MONTH = r"(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
# `2026-03-02`, `March 2nd, 2026` or `2 Mar 2026`.
_DATE = rf"\d{{4}}-\d\d-\d\d|{_MONTH} {_DAY},? \d{{4}}|{_DAY} {_MONTH},? \d{{4}}"
# `+01:00`, or in capitals only `Z` or `CET`.
_ZONE = r"[+-]\d\d:?\d\d|(?-i:Z|[A-Z]{3,4})\b"
# `17:00` or `5:00 pm CET`.
_CLOCK = rf"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?(?: ?(?:{_ZONE}))?"
_DATE_AND_CLOCK = rf"(?P<date>{_DATE})(?:(?:T|,? | at )(?P<clock>{_CLOCK}))?"
_SIGN_OF_A_ZONE = r"[+-]\d|[A-Z]{3}|Z"
_NEAR_DAY = r"\b(?:today|tomorrow|end of day|eod)\b"
# `2 hours` or `1h30m`. It also matches `3 dogs`, which `read_duration` then refuses.
_DURATION = r"\b(?:\d{1,6}(?:\.\d+)? ?[smhdw][a-z]*+)+"
# A day without a time lasts until its end.
_END_OF_DAY = time(23, 59)


class _Heading(NamedTuple):
    level: int
    # Its text, as `words_of` gives it.
    title: str
    # The index of its line, counted from 0.
    line_index: int
    # The text that follows a bold heading on its line.
    rest: str = ""


class Form:
    """A markdown document as its headed parts and its `Label: value` lines. Neither counts inside a code block."""

    def __init__(self, text: str) -> None:
        # Text pasted from a terminal or a web page brings colour codes and no-break spaces along.
        text = without_colour(text).replace("\xa0", " ")
        self._lines = text.split("\n")
        # The lines of each paragraph and heading.
        self._paragraphs: list[list[str]] = []
        self._headings: list[_Heading] = []
        bold_headings = []
        tokens = MarkdownIt().disable(["inline", "text_join", "lheading"]).parse(text)
        for opener, token in pairwise(tokens):
            if token.type != "inline":
                continue
            lines = token.content.split("\n")
            self._paragraphs.append(lines)
            if token.map and opener.type == "heading_open":
                level = int(opener.tag.removeprefix("h"))
                self._headings.append(_Heading(level, words_of(token.content), line_index=token.map[0]))
            elif token.map and opener.type == "paragraph_open":
                bold_headings += _bold_headings(lines, first_index=token.map[0])
        # In a form with no headings but perhaps a title, bold text stands for them.
        if len(self._headings) < 2:
            self._headings += bold_headings

    @property
    def title(self) -> str:
        return self._headings[0].title if self._headings else ""

    def parts(self, names: dict[str, str]) -> dict[str, str]:
        """The text under the first heading that matches each name's pattern, subheadings included."""
        headings = self._headings[:_MAX_HEADINGS]
        if _starts_with_title(headings):
            headings = headings[1:]
        found: dict[str, str] = {}
        for index, heading in enumerate(headings):
            name = next((name for name, pattern in names.items() if re.search(pattern, heading.title)), None)
            if name and name not in found:
                found[name] = self._text_under(heading, later_headings=headings[index + 1 :])
        return found

    def fields(self, labels: str) -> list[str]:
        """The values of the `Label: value` lines whose label matches, or else the text under such a heading."""
        values = []
        for paragraph in self._paragraphs:
            values += _labelled_values(paragraph, labels)
        if not values:
            values = list(self.parts({"value": f"^(?:{labels})$"}).values())
        return [value for value in values if value and not re.search(_PLACEHOLDER, value)]

    def field(self, labels: str) -> str | None:
        values = self.fields(labels)
        return values[0] if values else None

    def _text_under(self, heading: _Heading, later_headings: list[_Heading]) -> str:
        end = next((later.line_index for later in later_headings if later.level <= heading.level), None)
        lines = self._lines[heading.line_index + 1 : end]
        return "\n".join([heading.rest, *lines]).strip()


def _bold_headings(paragraph: list[str], first_index: int) -> list[_Heading]:
    headings = []
    for index, line in enumerate(paragraph, first_index):
        if bold := re.match(_BOLD_HEADING, line):
            headings.append(_Heading(_BOLD_LEVEL, words_of(bold["title"]), line_index=index, rest=bold["rest"]))
    return headings


def _starts_with_title(headings: list[_Heading]) -> bool:
    """Whether the first of several headings is the only one of level 1."""
    if len(headings) < 2:
        return False
    first, *others = headings
    return first.level == 1 and all(other.level > 1 for other in others)


def _labelled_values(paragraph: list[str], labels: str) -> list[str]:
    """Each value that has a matching label and is not empty, with the lines that it wraps onto."""
    values = []
    is_in_value = False
    for line in paragraph:
        if labelled := re.match(_LABELLED_LINE, line):
            is_in_value = re.fullmatch(labels, words_of(labelled["label"])) is not None
            if is_in_value:
                values.append(labelled["value"].strip(" *_\\|"))
        elif is_in_value:
            values[-1] = f"{values[-1]} {line.strip()}".strip()
    return [value for value in values if value]


def read_request(text: str) -> dict[str, str]:
    """The parts of a complete request form. Raises `InvalidInput`, listing all that is missing."""
    with_comments = Form(text).parts(_REQUEST_PARTS)
    parts = {name: re.sub(_HTML_COMMENT, "", part) for name, part in with_comments.items()}
    if missing := _missing_from(parts):
        advice = "Each part has a heading, as `board send request --form-template` shows."
        raise InvalidInput("incomplete-form", f"The form lacks: {'; '.join(missing)}. {advice}")
    return parts


def _missing_from(parts: dict[str, str]) -> list[str]:
    missing = [name for name in _REQUEST_PARTS if not _is_filled_in(parts.get(name, ""))]
    if "actions" not in missing:
        if not re.search(_NUMBERED_STEP, parts["actions"]):
            missing.append("numbers on the actions")
        if not re.search(_CODE, parts["actions"]):
            missing.append("exact commands in the actions, in backticks")
    if "dependencies" not in missing:
        dependencies = parts["dependencies"]
        if not says_none(dependencies) and not named_ids(dependencies):
            missing.append('dependencies as post ids, or "none"')
    return missing


def _is_filled_in(part: str) -> bool:
    return not re.search(_PLACEHOLDER, part) and words_of(part) not in ("", "tbd", "todo")


def check_filled_in(text: str) -> None:
    """Raises `InvalidInput` if the text still has placeholders from a template."""
    if placeholders := re.findall(_PLACEHOLDER, text):
        shown = ", ".join(placeholders[:_MAX_PLACEHOLDERS_SHOWN])
        raise InvalidInput("incomplete-form", f"The form still has placeholders: {shown}. Fill them in.")


def says_none(dependencies: str) -> bool:
    # `n a` is what `words_of` makes of `N/A`.
    return bool(re.match(r"(?:none|nothing|no dependencies|n a)\b", words_of(dependencies)))


def named_ids(text: str) -> list[str]:
    """Words that have the shape of an id, or of the start of one, each once. Some English words have it too."""
    ids = []
    for word in re.findall(_ID_OR_ITS_START, text):
        mixes_letters_and_digits = not word.isalpha() and not word.isdigit()
        if len(word) == _ID_LENGTH or mixes_letters_and_digits:
            ids.append(word)
    return list(dict.fromkeys(ids))


def words_of(text: str) -> str:
    """The words at the start of a text, in lower case: `**To-Do:**` gives `to do`."""
    return " ".join(re.findall(r"[^\W_]+", text[:MAX_PHRASE_LENGTH].lower()))


def read_due(timeline: str, now: datetime) -> datetime | None:
    """The deadline in a timeline: the first time after a word such as `due` or `by`, or else the latest, or None."""
    text = re.sub(r"[*_`]", "", timeline[:_MAX_TIMELINE_LENGTH])
    for word in re.finditer(_DEADLINE_WORD, text, re.IGNORECASE):
        rest_of_line, _, _ = text[word.start() :].partition("\n")
        if due := _time_in(rest_of_line, now):
            return due
    times = [_time_in(line, now) for line in text.split("\n")]
    return max((due for due in times if due), default=None)


def _time_in(text: str, now: datetime) -> datetime | None:
    if dated := re.search(_DATE_AND_CLOCK, text, re.IGNORECASE):
        time_of_day = dated["clock"] or f"{_END_OF_DAY:%H:%M}"
        due, _ = read_time(f"{dated['date']} {time_of_day}")
        return due
    day = now.date()
    if "tomorrow" in text.lower():
        day += timedelta(days=1)
    if clock := re.search(_CLOCK, text, re.IGNORECASE):
        due, _ = read_time(f"{day} {clock[0]}")
        # The sender means their own clock, unless they name a zone.
        if due and not re.search(_SIGN_OF_A_ZONE, clock[0]):
            return due.replace(tzinfo=now.tzinfo)
        return due
    if re.search(_NEAR_DAY, text, re.IGNORECASE):
        return datetime.combine(day, _END_OF_DAY, now.tzinfo)
    return _after_duration(text, now)


def _after_duration(text: str, now: datetime) -> datetime | None:
    """The time that `within 2 hours` or `in an hour` means. Of several durations, the last counts."""
    text = re.sub(r"\ban? ", "1 ", text, flags=re.IGNORECASE)
    durations = re.findall(_DURATION, text, re.IGNORECASE)
    if not durations:
        return None
    try:
        seconds = read_duration(durations[-1])
    except InvalidInput:
        return None
    return now + timedelta(seconds=round(seconds))
