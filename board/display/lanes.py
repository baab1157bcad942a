"""The report's timeline, laid out: a lane for each agent, with bars that do not cover each other."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from board.display.axis import Axis
from board.document.names import name_key

if TYPE_CHECKING:
    from board.actions.reporting import Report
    from board.state.timeline import Stretch

# Beyond so many at once, bars share a row, or a backlog of questions would make a lane endless.
_MOST_ROWS = 6
_LEAST_WIDTH = 0.02


class Bar(NamedTuple):
    """`left` and `width` are in percent of the axis, and `renewals` in percent of the bar."""

    stretch: Stretch
    row: int
    left: float
    width: float
    renewals: list[float]


class Lane(NamedTuple):
    """`posts` are the positions at which the agent posted."""

    name: str
    claims: list[Bar]
    waits: list[Bar]
    rows: int
    posts: list[float]


def axis_of(report: Report) -> Axis:
    times = [moment.time for moment in report.moments.values()]
    times += [stretch.end for stretch in (*report.held, *report.waits)]
    return Axis(times or [report.time.timestamp()], report.time.tzinfo)


def lanes(report: Report, axis: Axis) -> list[Lane]:
    """In the order in which the agents first appear."""
    names: dict[str, str] = {}
    posted: dict[str, set[float]] = {}
    authors = {post.id: post.author for thread in report.threads for post in thread}
    for post_id, moment in report.moments.items():
        key = name_key(authors[post_id])
        names.setdefault(key, authors[post_id])
        posted.setdefault(key, set()).add(round(axis.position(moment.time), 2))
    for stretch in report.held:
        names.setdefault(name_key(stretch.agent), stretch.agent)
    held, waits, found = _by_agent(report.held), _by_agent(report.waits), []
    for key, name in names.items():
        claim_bars, claim_rows = _stacked(held.get(key, ()), axis, 0)
        wait_bars, wait_rows = _stacked(waits.get(key, ()), axis, claim_rows)
        found.append(Lane(name, claim_bars, wait_bars, claim_rows + wait_rows, sorted(posted.get(key, ()))))
    return found


def _by_agent(stretches: Iterable[Stretch]) -> dict[str, list[Stretch]]:
    grouped: dict[str, list[Stretch]] = {}
    for stretch in stretches:
        grouped.setdefault(name_key(stretch.agent), []).append(stretch)
    return grouped


def _stacked(stretches: Sequence[Stretch], axis: Axis, first_row: int) -> tuple[list[Bar], int]:
    """The bars, and how many rows they take."""
    bars: list[Bar] = []
    free_from: list[float] = []
    for stretch in sorted(stretches, key=lambda stretch: stretch.start):
        left = axis.position(stretch.start)
        width = max(_LEAST_WIDTH, round(axis.position(stretch.end) - left, 3))
        row = next((row for row, right in enumerate(free_from) if right <= left + 0.001), len(free_from))
        if row == _MOST_ROWS:
            row = free_from.index(min(free_from))
        elif row == len(free_from):
            free_from.append(0.0)
        free_from[row] = max(free_from[row], left + width)
        within = [time for time in stretch.renewals if stretch.start < time < stretch.end]
        renewals = [round(100 * (axis.position(time) - left) / width, 1) for time in within]
        bars.append(Bar(stretch, first_row + row, left, width, renewals))
    return bars, len(free_from)
