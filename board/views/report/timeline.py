"""The report's timeline: a lane for each agent, on a time axis that squeezes long silences."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, tzinfo
from itertools import pairwise
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from board.document.names import name_key

if TYPE_CHECKING:
    from board.actions.team.report import Report
    from board.state.timeline import Stretch

ZOOMS = (1, 4, 16)

# Beyond so many at once, bars share a row, or a backlog of questions would make a lane endless.
_MOST_ROWS = 6

_MINUTE = 60
_HOUR = 60 * _MINUTE
_DAY = 24 * _HOUR
# The seconds that may lie between two ticks.
_STEPS = (
    10,
    30,
    *(minutes * _MINUTE for minutes in (1, 2, 5, 10, 15, 30)),
    *(hours * _HOUR for hours in (1, 2, 3, 6, 12)),
    *(days * _DAY for days in (1, 2, 7)),
)

# A gap between posts is squeezed if it is longer than this, and so many times as long as the usual gap.
_LEAST_SILENCE = 2 * _HOUR
_TIMES_THE_USUAL_GAP = 20
_MOST_BREAKS = 12
# In seconds, on either side of a busy period.
_LEAST_MARGIN = 5.0

# In percent of the axis.
_LEAST_BAR_WIDTH = 0.02
_BAR_ROUNDING_ERROR = 0.001
_BREAK_WIDTH = 2.5
_LABEL_WIDTH = 8.5
_LABEL_ROUNDING_ERROR = 0.01


class Bar(NamedTuple):
    """A claim or a wait as it is drawn.

    `left` and `width` are in percent of the axis, and `renewals` in percent of the bar.
    """

    stretch: Stretch
    row: int
    left: float
    width: float
    renewals: list[float]


class Lane(NamedTuple):
    """One agent's part of the timeline. `posts` are the positions at which the agent posted."""

    name: str
    claims: list[Bar]
    waits: list[Bar]
    rows: int
    posts: list[float]


class Tick(NamedTuple):
    left: float
    label: str


class Break(NamedTuple):
    """A squeezed silence. `left` and `width` are in percent of the axis."""

    left: float
    width: float
    seconds: float


class _Period(NamedTuple):
    """The time from one timestamp to another."""

    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


def axis_of(report: Report) -> Axis:
    """An axis that has room for every post, claim and wait."""
    times = [moment.time for moment in report.moments.values()]
    times += [stretch.end for stretch in (*report.held, *report.waits)]
    return Axis(times or [report.time.timestamp()], report.time.tzinfo)


def lanes(report: Report, axis: Axis) -> list[Lane]:
    """A lane for each agent, in the order in which they first appear. In each, the claims lie above the waits."""
    authors = {post.id: post.author for thread in report.threads for post in thread}
    # All by the key of the agent's name.
    names: dict[str, str] = {}
    post_positions: dict[str, set[float]] = {}
    claims = _by_agent(report.held)
    waits = _by_agent(report.waits)
    for post_id, moment in report.moments.items():
        key = name_key(authors[post_id])
        names.setdefault(key, authors[post_id])
        post_positions.setdefault(key, set()).add(round(axis.position(moment.time), 2))
    # An agent may have been handed paths without ever posting.
    for stretch in report.held:
        names.setdefault(name_key(stretch.agent), stretch.agent)

    found = []
    for key, name in names.items():
        claim_bars, claim_rows = _stacked(claims.get(key, ()), axis, first_row=0)
        wait_bars, wait_rows = _stacked(waits.get(key, ()), axis, first_row=claim_rows)
        posts = sorted(post_positions.get(key, ()))
        found.append(Lane(name, claims=claim_bars, waits=wait_bars, rows=claim_rows + wait_rows, posts=posts))
    return found


class Axis:
    """Turns times into positions from 0 to 100. Busy periods share one scale, and a narrow break parts them."""

    def __init__(self, times: Iterable[float], zone: tzinfo | None) -> None:
        self._zone = zone
        self._periods = _busy_periods(sorted(set(times)))
        self._starts = [period.start for period in self._periods]
        width_of_breaks = _BREAK_WIDTH * (len(self._periods) - 1)
        self._percent_per_second = (100 - width_of_breaks) / sum(period.seconds for period in self._periods)
        # The position at which each period starts.
        self._lefts = [0.0]
        for period in self._periods[:-1]:
            self._lefts.append(self._lefts[-1] + period.seconds * self._percent_per_second + _BREAK_WIDTH)

    def position(self, time: float) -> float:
        """Where a time lies on the axis. It must be one of the times that the axis was made from."""
        period = max(0, bisect_right(self._starts, time) - 1)
        seconds_into_period = time - self._starts[period]
        return round(self._lefts[period] + seconds_into_period * self._percent_per_second, 3)

    def breaks(self) -> list[Break]:
        found = []
        for (before, after), right in zip(pairwise(self._periods), self._lefts[1:], strict=True):
            found.append(
                Break(left=round(right - _BREAK_WIDTH, 3), width=_BREAK_WIDTH, seconds=after.start - before.end)
            )
        return found

    def ticks(self, zoom: float) -> list[Tick]:
        """The ticks: round times, far enough apart for their labels. The first of each day has the date."""
        label_width = _LABEL_WIDTH / zoom
        step = self._step_for(label_width)
        ticks: list[Tick] = []
        previous_day = None
        for time in self._round_times(step):
            left = self.position(time)
            clears_previous = not ticks or left - ticks[-1].left >= label_width - _LABEL_ROUNDING_ERROR
            fits_on_axis = left <= 100 - label_width / 2
            if clears_previous and fits_on_axis:
                local = datetime.fromtimestamp(time, self._zone)
                ticks.append(Tick(left, _label(local, step, with_date=local.date() != previous_day)))
                previous_day = local.date()
        return ticks

    def _step_for(self, label_width: float) -> float:
        """The fewest seconds between ticks that leave room for a label: a round number, if one is large enough."""
        for step in _STEPS:
            if step * self._percent_per_second >= label_width:
                return step
        return label_width / self._percent_per_second

    def _round_times(self, step: float) -> Iterator[float]:
        """The local times in each busy period that are multiples of `step`, or its start if there is none."""
        for start, end in self._periods:
            offset = datetime.fromtimestamp(start, self._zone).utcoffset()
            local_start = start + (offset.total_seconds() if offset else 0)
            seconds_to_next_multiple = -local_start % step
            time = start + seconds_to_next_multiple
            if time > end:
                yield start
            while time <= end:
                yield time
                time += step


def _by_agent(stretches: Iterable[Stretch]) -> dict[str, list[Stretch]]:
    grouped: dict[str, list[Stretch]] = {}
    for stretch in stretches:
        grouped.setdefault(name_key(stretch.agent), []).append(stretch)
    return grouped


def _stacked(stretches: Sequence[Stretch], axis: Axis, first_row: int) -> tuple[list[Bar], int]:
    """Stack the stretches as bars in rows. Returns the bars, and how many rows they take."""
    bars: list[Bar] = []
    # For each row, the position at which its bars end.
    row_ends: list[float] = []
    for stretch in sorted(stretches, key=lambda stretch: stretch.start):
        left = axis.position(stretch.start)
        width = max(_LEAST_BAR_WIDTH, round(axis.position(stretch.end) - left, 3))
        row = _row_for(left, row_ends)
        if row == len(row_ends):
            row_ends.append(0.0)
        row_ends[row] = max(row_ends[row], left + width)
        renewal_times = [time for time in stretch.renewals if stretch.start < time < stretch.end]
        renewals = [round(100 * (axis.position(time) - left) / width, 1) for time in renewal_times]
        bars.append(Bar(stretch, row=first_row + row, left=left, width=width, renewals=renewals))
    return bars, len(row_ends)


def _row_for(left: float, row_ends: list[float]) -> int:
    """The first row that is free from `left` on, else a new one. With too many rows, the one that is free soonest."""
    for row, end in enumerate(row_ends):
        if end <= left + _BAR_ROUNDING_ERROR:
            return row
    if len(row_ends) < _MOST_ROWS:
        return len(row_ends)
    return row_ends.index(min(row_ends))


def _label(time: datetime, step: float, *, with_date: bool) -> str:
    """A tick's label, as exact as the step between ticks calls for."""
    parts = []
    if with_date:
        parts.append(f"{time:%b %d}")
    if step < _MINUTE:
        parts.append(f"{time:%H:%M:%S}")
    elif step < _DAY:
        parts.append(f"{time:%H:%M}")
    return " ".join(parts)


def _busy_periods(times: list[float]) -> list[_Period]:
    """The periods between silences, each with a margin so that none is without width. `times` are sorted."""
    silences = _silences(times)
    starts = [times[0], *(silence.end for silence in silences)]
    ends = [*(silence.start for silence in silences), times[-1]]
    periods = [_Period(start, end) for start, end in zip(starts, ends, strict=True)]
    # One percent of the busy time, but never so much that the margins fill more than half of a silence.
    margin = max(_LEAST_MARGIN, sum(period.seconds for period in periods) / 100)
    for silence in silences:
        margin = min(margin, silence.seconds / 4)
    return [_Period(period.start - margin, period.end + margin) for period in periods]


def _silences(times: list[float]) -> list[_Period]:
    """The gaps that are long enough to squeeze, in the order of time."""
    gaps = [_Period(before, after) for before, after in pairwise(times)]
    # The zero gives a single time a median too.
    usual = median([0.0, *(gap.seconds for gap in gaps)])
    threshold = max(_LEAST_SILENCE, _TIMES_THE_USUAL_GAP * usual)
    longest = sorted(gaps, key=lambda gap: gap.seconds)[-_MOST_BREAKS:]
    return sorted(gap for gap in longest if gap.seconds > threshold)
