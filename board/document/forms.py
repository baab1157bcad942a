"""Work requests and responses, read as agents write them."""

from __future__ import annotations

import re
from datetime import datetime, time, timedelta

from markdown_it import MarkdownIt

from board.document.times import read_duration, read_time
from board.errors import InvalidInput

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
_PLACEHOLDER = r"\{\{(?:[A-Z][a-z]* |ALL PASSING)[^{}]*\}\}"
_LABEL = r"\|?([^:|]{1,40})[:|](.*)"
_MONTH = r"(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = rf"\d{{4}}-\d\d-\d\d|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}|\d\d?(?:st|nd|rd|th)? {_MONTH},? \d{{4}}"
_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?(?: ?(?:[+-]\d\d:?\d\d|(?-i:Z|[A-Z]{3,4})\b))?"
_DEADLINE = r"\b(?:due|deadline|by|before|until|needed|completion|eta)\b"


class Form:
    """A markdown document as its headed parts and its `Label: value` lines. Code hides both."""

    def __init__(self, text: str) -> None:
        # Text pasted from a terminal or a web page brings colour codes and no-break spaces along.
        text = re.sub(r"\x1b\[[\d;]*m", "", text).replace("\xa0", " ")
        self._lines = text.split("\n")
        tokens = MarkdownIt().disable(["inline", "text_join", "lheading"]).parse(text)
        inline = [(tokens[at - 1], token) for at, token in enumerate(tokens) if token.type == "inline"]
        self._paragraphs = [token.content.split("\n") for _, token in inline]
        # Level, words, line, and the text that follows on that line.
        self._headings: list[tuple[int, str, int, str]] = []
        for opener, token in inline:
            if token.map and opener.type == "heading_open":
                self._headings.append((int(opener.tag[1]), words_of(token.content), token.map[0], ""))
        if len(self._headings) < 2:
            self._headings += [
                (7, words_of(bold[1]), token.map[0] + at, bold[2])
                for opener, token in inline
                for at, line in enumerate(token.content.split("\n"))
                if token.map and opener.type == "paragraph_open"
                if (bold := re.match(r"\*\*([^*]{1,60})\*\*:?(.*)", line))
            ]

    @property
    def title(self) -> str:
        return self._headings[0][1] if self._headings else ""

    def parts(self, names: dict[str, str]) -> dict[str, str]:
        """The text under the first heading that matches each name's pattern, subheadings included."""
        found: dict[str, str] = {}
        headings = self._headings[:200]
        has_title = len(headings) > 1 and headings[0][0] == 1 and all(other[0] > 1 for other in headings[1:])
        for at, (level, title, line, rest) in list(enumerate(headings))[has_title:]:
            name = next((name for name, pattern in names.items() if re.search(pattern, title)), None)
            if name and name not in found:
                end = next((start for deeper, _, start, _ in headings[at + 1 :] if deeper <= level), None)
                found[name] = "\n".join([rest, *self._lines[line + 1 : end]]).strip()
        return found

    def fields(self, labels: str) -> list[str]:
        """The value of each `Label: value` line, with the lines that it wraps onto, and under such a heading."""
        values: list[str] = []
        for paragraph in self._paragraphs:
            is_open = False
            for line in paragraph:
                if labelled := re.match(_LABEL, line):
                    is_open = bool(re.fullmatch(labels, words_of(labelled[1])))
                    values += [labelled[2].strip(" *_\\|")] * is_open
                elif is_open:
                    values[-1] = f"{values[-1]} {line.strip()}".strip()
        values = [value for value in values if value] or list(self.parts({"value": f"^(?:{labels})$"}).values())
        return [value for value in values if value and not re.search(_PLACEHOLDER, value)]

    def field(self, labels: str) -> str | None:
        return next(iter(self.fields(labels)), None)


def read_request(text: str) -> dict[str, str]:
    """The parts of a complete request form. Raises `InvalidInput`, listing all that is missing."""
    parts = Form(text).parts(_REQUEST_PARTS)
    said = {name: re.sub(r"(?s)<!--.{0,500}?-->", "", part) for name, part in parts.items()}
    missing = [
        name
        for name in _REQUEST_PARTS
        if re.search(_PLACEHOLDER, said.get(name, "")) or words_of(said.get(name, "")) in ("", "tbd", "todo")
    ]
    if "actions" not in missing:
        if not re.search(r"(?mi)^[ \t#*]{0,9}(?:step )?\d+[.):]", said["actions"]):
            missing.append("numbers on the actions")
        if not re.search(r"`|~~~|\n\n(?: {4}|\t)", said["actions"]):
            missing.append("exact commands in the actions, in backticks")
    if "dependencies" not in missing and not (says_none(said["dependencies"]) or named_ids(said["dependencies"])):
        missing.append('dependencies as post ids, or "none"')
    if missing:
        advice = "Each part has a heading, as `board send request --form-template` shows."
        raise InvalidInput("incomplete-form", f"The form lacks: {'; '.join(missing)}. {advice}")
    return said


def check_filled_in(text: str) -> None:
    if left := re.findall(_PLACEHOLDER, text):
        raise InvalidInput("incomplete-form", f"The form still has placeholders: {', '.join(left[:6])}. Fill them in.")


def says_none(dependencies: str) -> bool:
    return bool(re.match(r"(?:none|nothing|no dependencies|n a)\b", words_of(dependencies)))


def named_ids(text: str) -> list[str]:
    """Words that have the shape of an id, or of the start of one. Some English words have it too."""
    words = re.findall(r"(?<![\w/.-])[0-9a-hjkmnp-tv-z]{4,8}(?![\w/-])", text)
    return list(dict.fromkeys(word for word in words if len(word) == 8 or not (word.isalpha() or word.isdigit())))


def read_due(timeline: str, now: datetime) -> datetime | None:
    """The deadline, if the timeline gives one that can be read. Of several times, it is the one called so."""
    text = re.sub(r"[*_`]", "", timeline[:1000])
    clauses = [text[named.start() :].partition("\n")[0] for named in re.finditer(_DEADLINE, text, re.IGNORECASE)]
    found = [due for clause in clauses if (due := _time_in(clause, now))]
    return found[0] if found else max(filter(None, (_time_in(line, now) for line in text.split("\n"))), default=None)


def _time_in(text: str, now: datetime) -> datetime | None:
    if dated := re.search(rf"({_DATE})(?:(?:T|,? | at )({_CLOCK}))?", text, re.IGNORECASE):
        # A day without a time lasts until its end.
        return read_time(f"{dated[1]} {dated[2] or '23:59'}")[0]
    clock, day = re.search(_CLOCK, text, re.IGNORECASE), re.search(r"(?i)\b(?:today|tomorrow|end of day|eod)\b", text)
    if clock or day:
        date = now.date() + timedelta(days="tomorrow" in text.lower())
        due = read_time(f"{date} {clock[0]}")[0] if clock else datetime.combine(date, time(23, 59))
        # The sender means their own clock, unless they name a zone.
        return (
            due if not due or (clock and re.search(r"[+-]\d|[A-Z]{3}|Z", clock[0])) else due.replace(tzinfo=now.tzinfo)
        )
    spans = re.findall(r"(?i)\b(?:\d{1,6}(?:\.\d+)? ?[smhdw][a-z]*+)+", re.sub(r"(?i)\ban? ", "1 ", text))
    try:
        return now + timedelta(seconds=round(read_duration(spans[-1]))) if spans else None
    except InvalidInput:
        return None


def words_of(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text[:400].lower()))
