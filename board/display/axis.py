"""The time axis of the report. Long silences are squeezed, so that a night or an invented date does not fill it."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo
from itertools import pairwise
from statistics import median
from typing import NamedTuple

ZOOMS = (1, 4, 16)
_LEAST_SILENCE = 2 * 3600
_MOST_BREAKS = 12
# In percent of the axis.
_BREAK_WIDTH = 2.5
_LABEL_WIDTH = 8.5
_DAY = 86400
_STEPS = (10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, _DAY, 2 * _DAY, 7 * _DAY)


class Tick(NamedTuple):
    left: float
    label: str


class Axis:
    """Turns times into positions from 0 to 100."""

    def __init__(self, times: Iterable[float], zone: tzinfo | None) -> None:
        self._zone = zone
        self._runs = _busy_runs(sorted(set(times)))
        busy = sum(end - start for start, end in self._runs)
        self._scale = (100 - _BREAK_WIDTH * (len(self._runs) - 1)) / busy
        self._lefts = [0.0]
        for start, end in self._runs[:-1]:
            self._lefts.append(self._lefts[-1] + (end - start) * self._scale + _BREAK_WIDTH)

    def position(self, time: float) -> float:
        """For one of the times that the axis was made from."""
        at = max(0, bisect_right(self._runs, (time, float("inf"))) - 1)
        return round(self._lefts[at] + (time - self._runs[at][0]) * self._scale, 3)

    def breaks(self) -> list[tuple[float, float, float]]:
        """The left edge, width and seconds of each silence."""
        silences = (after[0] - before[1] for before, after in pairwise(self._runs))
        return [
            (round(left - _BREAK_WIDTH, 3), _BREAK_WIDTH, seconds)
            for left, seconds in zip(self._lefts[1:], silences, strict=True)
        ]

    def ticks(self, zoom: float) -> list[Tick]:
        """Round times, far enough apart for their labels. The first of each day has the date."""
        room = _LABEL_WIDTH / zoom
        step = next((step for step in _STEPS if step * self._scale >= room), room / self._scale)
        ticks: list[Tick] = []
        day = None
        for time in self._round_times(step):
            left, local = self.position(time), datetime.fromtimestamp(time, self._zone)
            if (not ticks or left - ticks[-1].left >= room - 0.01) and left <= 100 - room / 2:
                clock = "" if step >= _DAY else f"{local:%H:%M:%S}" if step < 60 else f"{local:%H:%M}"
                ticks.append(Tick(left, f"{local:%b %d} {clock}".strip() if local.date() != day else clock))
                day = local.date()
        return ticks

    def _round_times(self, step: float) -> Iterator[float]:
        for start, end in self._runs:
            offset = datetime.fromtimestamp(start, self._zone).utcoffset()
            time = start + -(start + (offset.total_seconds() if offset else 0)) % step
            if time > end:
                yield start
            while time <= end:
                yield time
                time += step


def _busy_runs(times: list[float]) -> list[tuple[float, float]]:
    """The stretches between silences, each with a margin so that none is without width."""
    gaps = [(after - before, before, after) for before, after in pairwise(times)]
    usual = median([0.0, *(gap for gap, _, _ in gaps)])
    longest = sorted(gaps)[-_MOST_BREAKS:]
    silences = sorted(gap[1:] for gap in longest if gap[0] > max(_LEAST_SILENCE, 20 * usual))
    edges = [times[0], *(edge for silence in silences for edge in silence), times[-1]]
    runs = list(zip(edges[::2], edges[1::2], strict=True))
    margin = max(5.0, sum(end - start for start, end in runs) / 100)
    margin = min([margin, *((after - before) / 4 for before, after in silences)])
    return [(start - margin, end + margin) for start, end in runs]
