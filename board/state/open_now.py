"""The Open Now summary: the first thing that a human sees in the file, made from the posts alone."""

import re
from collections.abc import Sequence
from datetime import datetime
from enum import IntEnum, auto
from functools import lru_cache

from board.document.kinds import BLOCKING, KINDS
from board.document.model import Item
from board.document.names import HUMAN, may_answer
from board.document.text import code_span, gist
from board.state.checklist import checklist_lines
from board.state.claims import Claim, at_offset, in_force
from board.state.decisions import decisions_in_force
from board.state.markup import escaped, with_backslash
from board.state.model import State
from board.state.needs import AGENT_GONE, ANSWERED_FOR_YOU, STRANDED, TASK_FAILED, Local, Need, Reader, needs_of
from board.state.plan import Plan
from board.wording import listed

MAX_ITEMS = 10
_MAX_CLAIMS = 6
_LEAST_OTHERS = 3
_MAX_DECISIONS = 3
_ICONS = {TASK_FAILED: "❌", STRANDED: "⛔", AGENT_GONE: "💤", ANSWERED_FOR_YOU: "💬"}
HOW_TO_ANSWER = "To answer, type `A: your answer` on a new line under the question, here or further down, and save."
# Limits for one line of the summary.
_MAX_ADDRESSEES = 4
_MAX_PATHS = 3
_PATH_WIDTH = 80
# A heading, its underline, a fence, or the definition of a link or a footnote.
_OPENS_MORE_THAN_A_LIST = r"#|^=|^-(?=[- ]*$)|(?<=\]):"


class _Urgency(IntEnum):
    """The groups into which items are sorted, the most urgent first."""

    FOR_READER = auto()
    FOR_HUMAN = auto()
    BLOCKING = auto()
    OTHER = auto()


def summary_lines(state: State, is_whole: bool = False) -> list[str]:
    """The summary as of the newest sealed post and in its zone, so that every clone writes the same one.

    If it `is_whole`, as for an archive, it lists every task.
    """
    now, utc_offset = state.newest or (0.0, 0.0)
    claims, _ = in_force(state.claims.values(), now)
    needs = needs_of(state, now, Reader(), Local())
    yours = _needs_lines(state, needs)
    others = _other_lines(state, {need.post_id for need in needs}, claims, now, utc_offset)
    questions = (item for item in state.open_items(now) if item.kind == "question")
    can_answer = any(item.is_persons_question or may_answer(HUMAN, item.author, item.to) for item in questions)
    lines = [
        *(["", "Needs you:", "", *yours] if yours else []),
        *(["", "Also open:"] if yours and others else []),
        *(["", *others] if others else []),
        *(["", HOW_TO_ANSWER] if can_answer else []),
        *checklist_lines(state, Plan(state, now, claims), is_whole),
    ]
    decisions = _decision_lines(state, now)
    if state.newest is None:
        return [*(lines[1:] or ["Nothing is open."]), *decisions]
    newest = at_offset(now, utc_offset)
    minute = _to_the_minute(newest)
    zone = newest.isoformat(" ", "minutes").removeprefix(minute)
    return [f"As of {minute} {zone}{':' if lines else ', nothing is open.'}", *lines, *decisions]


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


def _needs_lines(state: State, needs: Sequence[Need]) -> list[str]:
    lines: list[str] = []
    for need in needs[:MAX_ITEMS]:
        item = state.items.others.get(need.post_id)
        if item and need.event == item.kind:
            lines += _item_lines(item)
            lines += [f"  > {_quotable(need.matter)}"] if need.matter else []
        else:
            icon = _ICONS.get(need.event, KINDS["task"].icon)
            lines.append(f"- {icon} {code_span(need.name)} {escaped(need.text)} — {escaped(need.matter)}")
        lines += [f"  > Later: {escaped(text)}" for text in need.corrections]
        # A question is answered by typing, as the summary says.
        if need.event not in ("question", ANSWERED_FOR_YOU):
            lines.append(f"  > To deal with it: {code_span(need.command)}")
    more = len(needs[MAX_ITEMS:])
    return lines + ([f"- … and {more} more: `board status --all`"] if more else [])


def _other_lines(state: State, shown: set[str], claims: Sequence[Claim], now: float, utc_offset: float) -> list[str]:
    """The lines for the other open posts, and for the claims that no task's line stands for."""
    items = by_urgency([item for item in state.open_items(now) if item.id not in shown])
    room = max(MAX_ITEMS - len(shown), _LEAST_OTHERS)
    takings = {work.taking for task_id, work in state.takings.work.items() if task_id in state.items.tasks}
    claims = [claim for claim in claims if claim.id not in takings]
    lines = [line for item in items[:room] for line in _item_lines(item)]
    lines += [_claim_line(claim, now, utc_offset) for claim in claims[:_MAX_CLAIMS]]
    if omitted := len(items[room:]) + len(claims[_MAX_CLAIMS:]):
        lines.append(f"- … and {omitted} more: `board status --all`")
    return lines


def _decision_lines(state: State, now: float) -> list[str]:
    terms = [(each.id, each.expires) for each in state.latest_decisions]
    newest = set(decisions_in_force(terms, state, now)[-_MAX_DECISIONS:])
    decisions = [
        f"- ⚖️ `{each.id}` {escaped(each.author)}: {escaped(each.gist)}".rstrip()
        for each in reversed(state.latest_decisions)
        if each.id in newest
    ]
    return ["", "Newest decisions in force:", "", *decisions] if decisions else []


def _quotable(line: str) -> str:
    return re.sub(_OPENS_MORE_THAN_A_LIST, with_backslash, escaped(line))


@lru_cache(maxsize=256)
def _item_lines(item: Item) -> tuple[str, ...]:
    names = escaped(item.author)
    if item.to:
        names += " → " + ", ".join(_addressee(name) for name in item.to[:_MAX_ADDRESSEES])
    if item.needs_human and not item.is_for(HUMAN):
        names += f" (needs a **{HUMAN}**)"
    start = f"- {KINDS[item.kind].icon} `{item.id}` {names}:"
    if len(item.in_full) <= 1:
        return (f"{start} {escaped(''.join(item.in_full) or item.gist)}".rstrip(),)
    return (start, *(f"  > {_quotable(line)}" for line in item.in_full))


def _addressee(name: str) -> str:
    return f"**{HUMAN}**" if name.lower() == HUMAN else escaped(name)


def _claim_line(claim: Claim, now: float, utc_offset: float) -> str:
    paths = listed([code_span(gist(path, _PATH_WIDTH)) for path in claim.paths], limit=_MAX_PATHS)
    line = f"- {KINDS['claim'].icon} `{claim.id}` {escaped(claim.holder)} holds {paths}"
    if claim.expires is None:
        return line
    today = at_offset(now, utc_offset).date()
    end = _to_the_minute(at_offset(claim.expires, utc_offset)).removeprefix(f"{today} ")
    return f"{line} until {end}"


def _to_the_minute(time: datetime) -> str:
    """The time written as `2026-03-02 10:04`."""
    return time.replace(tzinfo=None).isoformat(" ", "minutes")
