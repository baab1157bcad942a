"""Work requests and responses, read as agents write them."""

from __future__ import annotations

import re
from datetime import datetime, timedelta

from markdown_it import MarkdownIt

from board.document.times import read_duration, read_time
from board.errors import InvalidInput

PASSING, ISSUES, HELP = VERDICTS = ("ALL PASSING", "ISSUES FOUND", "NEED HELP")
# Each part of a request, and what its heading must contain. The first match decides.
_REQUEST_PARTS = {
    "summary": r"summary|overview",
    "what changed": r"change",
    "how to ask for help": r"help|questions",
    "expected results": r"expect",
    "response format": r"respon",
    "actions": r"action|steps|to do",
    "timeline": r"timeline|deadline|\bdue\b",
    "dependencies": r"depend",
}
_PLACEHOLDER = r"\{\{[A-Z][a-z]* [^{}]*\}\}|\{\{ALL PASSING[^{}]*\}\}"
_NOTHING_WRONG = r"\b(?:no|0|zero|without) (?:issues?|problems?|fail\w*|errors?|help)(?: (?:found|needed))?"
_PASS = (
    r"(?:all )?(?:[1-9]\d* )?(?:(?:tests?|checks?) )?(?:are )?(?:pass(?:ing|ed|es)?|green)"
    r"(?: \d+(?: tests)?(?: pass\w*)?)?"
    r"|everything (?:is )?(?:pass\w*|green)"
)


class Form:
    """A markdown document as its headed parts and its `Label: value` lines. Code hides both."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        tokens = MarkdownIt().disable(["inline", "text_join", "lheading"]).parse(text)
        self._headings = [
            (int(token.tag[1]), _words(tokens[at + 1].content), token.map[0])
            for at, token in enumerate(tokens)
            if token.type == "heading_open" and token.level == 0 and token.map
        ]
        self._prose = [line for token in tokens if token.type == "inline" for line in token.content.split("\n")]

    @property
    def title(self) -> str:
        return self._headings[0][1] if self._headings else ""

    def parts(self, names: dict[str, str]) -> dict[str, str]:
        """The text under the first heading that matches each name's pattern, subheadings included."""
        found: dict[str, str] = {}
        for at, (level, title, line) in enumerate(self._headings[:200]):
            name = next((name for name, pattern in names.items() if re.search(pattern, title)), None)
            is_title = at == 0 and level == 1 and all(other[0] > 1 for other in self._headings[1:])
            if name and name not in found and not (is_title and self._headings[1:]):
                end = next((start for deeper, _, start in self._headings[at + 1 :] if deeper <= level), None)
                found[name] = "\n".join(self._lines[line + 1 : end]).strip()
        return found

    def field(self, labels: str) -> str | None:
        """The value on the first `Label: value` line, or else under such a heading."""
        for line in self._prose:
            label, colon, value = line.partition(":")
            if colon and re.fullmatch(labels, _words(label)) and (value := value.strip(" *_\\")):
                return None if re.search(_PLACEHOLDER, value) else value
        return self.parts({"": f"^(?:{labels})$"}).get("") or None


def read_request(text: str) -> dict[str, str]:
    """The parts of a complete request form. Raises `InvalidInput`, listing all that is missing."""
    parts = Form(text).parts(_REQUEST_PARTS)
    said = {name: re.sub(r"(?s)<!--.{0,500}?-->", "", part).strip(" \n-*_") for name, part in parts.items()}
    missing = [
        name
        for name in _REQUEST_PARTS
        if re.search(_PLACEHOLDER, said.get(name, "")) or _words(said.get(name, "")) in ("", "tbd", "todo")
    ]
    if "actions" not in missing:
        missing += ["numbers on the actions"] * (
            not re.search(r"(?mi)^[\s#*]{0,9}(?:step )?\d+[.):]", parts["actions"])
        )
        missing += ["exact commands in the actions, in backticks"] * (not re.search("`|~~~", parts["actions"]))
    if "dependencies" not in missing and not named_ids(parts["dependencies"]):
        says_none = re.match(r"none\b|no dependencies", _words(said["dependencies"]))
        missing += ['dependencies as post ids, or "none"'] * (not says_none)
    if missing:
        advice = "For a blank form: board send request --form-template"
        raise InvalidInput("incomplete-form", f"The form lacks: {'; '.join(missing)}. {advice}")
    return parts


def named_ids(text: str) -> list[str]:
    """Words that have the shape of an id. A few English words have it too."""
    return list(dict.fromkeys(re.findall(r"(?<![\w/.-])[0-9a-hjkmnp-tv-z]{8}(?![\w/-])", text)))


def read_due(timeline: str, now: datetime) -> datetime | None:
    """The deadline, if the timeline gives one that can be read."""
    for line in timeline.split("\n")[:10]:
        line = re.sub(r"[*_`]", "", line[:200]).strip(" -.")
        dated = re.search(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?(?: ?(?:[+-]\d\d:?\d\d|Z|[A-Z]{3,4}\b))?)?", line)
        said = dated[0] if dated else re.sub(r"(?i)^(?:(?:due|deadline|by|before|until|please|respond):? )+", "", line)
        if due := read_time(said)[0]:
            # A day without a time lasts until its end.
            return due if re.search(r"(?i)\d:\d\d|\d ?[ap]m", said) else due + timedelta(hours=23, minutes=59)
        if span := re.search(r"(?i)(?:^|\b(?:with)?in )((?:\d+(?:\.\d+)? ?[smhdw][a-z]*\b ?)+)", said):
            try:
                return now + timedelta(seconds=round(read_duration(span[1])))
            except InvalidInput:
                continue
    return None


def verdict_of(response: Form) -> str:
    """Raises `InvalidInput` if the response gives none, or one that could be read two ways."""
    said = response.field(r"(?:overall |final |integration )?(?:status|verdict)") or response.field("result") or ""
    ticked = re.findall(r"(?m)^\W*\[[xX]\](.*)", said)
    return read_verdict(" / ".join(ticked) if "[ ]" in said or ticked else said.partition("\n\n")[0])


def read_verdict(said: str) -> str:
    """A pass must say nothing but that: "almost all passing" and "should pass" are unclear."""
    plain = re.sub(r"\b(\d+) ?(?:/|of) ?\1\b", r"\1", said[:300].lower().replace("n't", " not"))
    words = _words(re.sub(_NOTHING_WRONG, " ", plain.replace("_", " ").replace("-", " ")))
    negated = r"\bnot (?:\w+ ){0,3}pass\w*|\bno tests (?:are )?pass\w*"
    passes = re.search(r"\bpass", re.sub(negated, "", words)) and not re.search(r"\d+ (?:tests )?pass", words)
    has_issues = re.search(rf"{negated}|\b(?:issues?|problems?) (?:were )?found|\bfound (?:\w+ )?issues?|\bfail", words)
    needs_help = re.search(r"(?<!not )\bneeds? (?:\w+ )?help|\bhelp needed", words)
    if re.fullmatch(_PASS, words) and not re.search("[?❌⚠🚫]", said):
        return PASSING
    if not passes and bool(has_issues) != bool(needs_help) and "?" not in said:
        return ISSUES if has_issues else HELP
    what = f'The verdict "{" ".join(said[:80].split())}" is unclear' if said.strip() else "The response has no verdict"
    raise InvalidInput("unclear-verdict", f"{what}. It must be one of {', '.join(VERDICTS)}.")


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text[:400].lower()))
