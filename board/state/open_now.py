"""The Open Now summary: the first thing that a human sees in the file, made from the posts alone."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from enum import IntEnum, auto
from functools import lru_cache

from board.document.kinds import BLOCKING, KINDS
from board.document.model import Item
from board.document.names import HUMAN, may_answer
from board.document.text import code_span, code_spans, gist, has_address_before_backtick, printable
from board.state.claims import Claim, at_offset, in_force
from board.state.decisions import decisions_in_force
from board.state.model import State
from board.state.takings import DONE
from board.wording import listed

MAX_ITEMS = 10
_MAX_CLAIMS = 6
MAX_TASKS = 8
_MAX_PROXY_ANSWERS = 5
_MAX_DECISIONS = 3
HOW_TO_ANSWER = "To answer, type `A: your answer` on a new line under the question, here or further down, and save."
# Limits for one line of the summary.
_MAX_ADDRESSEES = 4
_MAX_PATHS = 3
_PATH_WIDTH = 80
# A backslash, and what opens HTML, a code span, an image or an entity such as `&amp;`.
_MARKUP = r"[\\<`]|(?<=!)\[|&(?=#?\w+;)"
# A heading, its underline, a fence, or the definition of a link or a footnote.
_OPENS_MORE_THAN_A_LIST = r"#|^=|^-(?=[- ]*$)|~(?=~~)|(?<=\]):"


class _Urgency(IntEnum):
    """The groups into which items are sorted, the most urgent first."""

    FOR_READER = auto()
    FOR_HUMAN = auto()
    BLOCKING = auto()
    OTHER = auto()


def summary_lines(state: State) -> list[str]:
    """The summary as of the newest sealed post and in its zone, so that every clone writes the same one."""
    now, utc_offset = state.newest or (0.0, 0.0)
    lines = _list_lines(state, now, utc_offset)
    after = _further_lines(state, now)
    if state.newest is None:
        return [*(lines or ["Nothing is open."]), *after]
    newest = at_offset(now, utc_offset)
    minute = _to_the_minute(newest)
    zone = newest.isoformat(" ", "minutes").removeprefix(minute)
    if not lines:
        return [f"As of {minute} {zone}, nothing is open.", *after]
    return [f"As of {minute} {zone}:", "", *lines, *after]


def by_urgency(items: Sequence[Item], reader: str | None = None) -> list[Item]:
    """Sort the items: those for the reader, then for the human, then blockers, then questions; each oldest first."""
    # Comparing names is slow, and many items have the same kind and addressees.
    urgencies: dict[tuple[str, tuple[str, ...]], _Urgency] = {}

    def urgency_of(item: Item) -> _Urgency:
        key = (item.kind, item.to)
        if key not in urgencies:
            urgencies[key] = _urgency(item, reader)
        return urgencies[key]

    return sorted(items, key=urgency_of)


def _urgency(item: Item, reader: str | None) -> _Urgency:
    if reader and item.is_for(reader):
        return _Urgency.FOR_READER
    if item.needs_human:
        return _Urgency.FOR_HUMAN
    if item.kind in BLOCKING:
        return _Urgency.BLOCKING
    return _Urgency.OTHER


def _list_lines(state: State, now: float, utc_offset: float) -> list[str]:
    items = by_urgency(state.open_items(now))
    claims, _ = in_force(state.claims.values(), now)
    lines = [line for item in items[:MAX_ITEMS] for line in _item_lines(item)]
    lines += [_claim_line(claim, now, utc_offset) for claim in claims[:_MAX_CLAIMS]]
    omitted = len(items[MAX_ITEMS:]) + len(claims[_MAX_CLAIMS:])
    if omitted:
        lines.append(f"- … and {omitted} more: `board status --all`")
    return lines + _task_lines(state, now)


def _further_lines(state: State, now: float) -> list[str]:
    """The paragraphs below the list: how to answer, the proxy answers, and the newest decisions in force."""
    questions = (item for item in state.items.values() if item.kind == "question" and item.is_live(now))
    can_answer = any(item.is_persons_question or may_answer(HUMAN, item.author, item.to) for item in questions)
    proxy_answers = [
        f"- 💬 `{question}` {_escaped(each.asked)} — {_escaped(each.author)} said: {_escaped(each.answered)}"
        for question, each in sorted(state.proxy_answers.items())[:_MAX_PROXY_ANSWERS]
    ]
    terms = [(each.id, each.expires) for each in state.latest_decisions]
    newest = set(decisions_in_force(terms, state.corrections, now)[-_MAX_DECISIONS:])
    decisions = [
        f"- ⚖️ `{each.id}` {_escaped(each.author)}: {_escaped(each.gist)}".rstrip()
        for each in reversed(state.latest_decisions)
        if each.id in newest
    ]
    lines = ["", HOW_TO_ANSWER] if can_answer else []
    for title, group in (
        ("Answered by an agent in your place:", proxy_answers),
        ("Newest decisions in force:", decisions),
    ):
        lines += ["", title, "", *group] if group else []
    return lines


def _task_lines(state: State, now: float) -> list[str]:
    """The lines about tasks: progress, what has failed, and who is on what."""
    left = Counter(item.job for item in state.items.values() if item.kind == "task")
    done = Counter(each.item.job for each in state.takings.ended.values() if each.outcome == DONE) if left else left
    counts = [
        f"- {KINDS['task'].icon} {f'Job `{job}`' if job else 'Tasks'}: {done[job]} of {done[job] + left[job]} done"
        for job in sorted(left)[:MAX_TASKS]
    ]
    lines = []
    for task_id, work in sorted(state.takings.work.items(), key=lambda entry: (not entry[1].has_failed, entry[0])):
        item = state.items[task_id]
        if item.kind == "task" and (work.has_failed or work.is_live(now)):
            icon, verb = ("❌", "failed at") if work.has_failed else ("▶️", "is on")
            icon, verb = ("📤", "submitted") if work.submission else (icon, verb)
            lines.append(f"- {icon} `{item.name}` {_escaped(work.owner)} {verb}: {_escaped(item.gist)}".rstrip())
    more = ["- … and more: `board task list`"] if max(len(lines), len(left)) > MAX_TASKS else []
    return [*counts, *lines[:MAX_TASKS], *more]


@lru_cache(maxsize=256)
def _item_lines(item: Item) -> tuple[str, ...]:
    names = _escaped(item.author)
    if item.to:
        names += " → " + ", ".join(_addressee(name) for name in item.to[:_MAX_ADDRESSEES])
    if item.needs_human and not item.is_for(HUMAN):
        names += f" (needs a **{HUMAN}**)"
    start = f"- {KINDS[item.kind].icon} `{item.id}` {names}:"
    if len(item.in_full) <= 1:
        return (f"{start} {_escaped(''.join(item.in_full) or item.gist)}".rstrip(),)
    return (
        start,
        *(f"  > {re.sub(_OPENS_MORE_THAN_A_LIST, _with_backslash, _escaped(line))}" for line in item.in_full),
    )


def _with_backslash(markup: re.Match[str]) -> str:
    return "\\" + markup[0]


def _addressee(name: str) -> str:
    return f"**{HUMAN}**" if name.lower() == HUMAN else _escaped(name)


def _claim_line(claim: Claim, now: float, utc_offset: float) -> str:
    paths = listed([code_span(gist(path, _PATH_WIDTH)) for path in claim.paths], limit=_MAX_PATHS)
    line = f"- {KINDS['claim'].icon} `{claim.id}` {_escaped(claim.holder)} holds {paths}"
    if claim.expires is None:
        return line
    today = at_offset(now, utc_offset).date()
    end = _to_the_minute(at_offset(claim.expires, utc_offset)).removeprefix(f"{today} ")
    return f"{line} until {end}"


def _to_the_minute(time: datetime) -> str:
    """The time written as `2026-03-02 10:04`."""
    return time.replace(tzinfo=None).isoformat(" ", "minutes")


@lru_cache(maxsize=256)
def _escaped(text: str) -> str:
    """The text on one line, with its code spans as they are and any other markup that could do harm escaped."""
    pieces = []
    done = 0
    for start, end, _ in () if has_address_before_backtick(text) else code_spans(text):
        pieces.append(_escape_markup(text[done:start]))
        pieces.append(text[start:end])
        done = end
    pieces.append(_escape_markup(text[done:]))
    return " ".join(printable("".join(pieces)).split())


def _escape_markup(text: str) -> str:
    return re.sub(_MARKUP, _with_backslash, text)
