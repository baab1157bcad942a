"""Showing a run: a line for each thing that happens, and on a terminal the agents at work below those."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TextIO

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from board.actions.team.watch import Alert
from board.document.secrets import masked
from board.document.text import gist, printable
from board.runner.report import clock_text, spent_text
from board.runner.scheduler import Spent
from board.runner.turn import Turn
from board.state.plan import Progress
from board.views.live.alerts import announce, notify_desktop, summary_of

_BAR_WIDTH = 20


class Lines:
    """For a pipe or a file. A reader who goes away does not end the run."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._told: set[str] = set()

    def say(self, about: str, text: str) -> None:
        self._print(_line(about, text), "")

    def notify(self, notice: str) -> None:
        if notice not in self._told:
            self._told.add(notice)
            self.say("", notice)

    def alert(self, alerts: Sequence[Alert]) -> None:
        for each in alerts:
            self._print(_line("", summary_of(each)), "bold yellow")
            if each.need.command:
                self._print(printable(f"{'':9}{each.need.command}"), "yellow")
        self.ring(alerts)

    def ring(self, alerts: Sequence[Alert]) -> None:
        if alerts:
            notify_desktop(alerts[0])

    def show(self, job: str, progress: Progress, turns: Sequence[Turn], spent: Spent) -> None:
        pass

    def _print(self, line: str, style: str) -> None:
        with suppress(OSError):
            self._stream.write(f"{line}\n")
            self._stream.flush()


class Screen(Lines):
    def __init__(self, live: Live) -> None:
        super().__init__(sys.stdout)
        self._live, self._began = live, time.monotonic()

    def ring(self, alerts: Sequence[Alert]) -> None:
        with suppress(OSError):
            announce(alerts, self._write)

    def show(self, job: str, progress: Progress, turns: Sequence[Turn], spent: Spent) -> None:
        head = Table.grid(padding=(0, 1))
        bar = ProgressBar(total=max(1, sum(progress)), completed=progress.done, width=_BAR_WIDTH)
        head.add_row(Text(job, "bold"), bar, Text(progress.describe()))
        room = max(1, self._live.console.height - 8)
        rows: list[Text] = [_row(turn) for turn in turns[:room]]
        rows += [Text(f"  … and {len(turns) - room} more")] if len(turns) > room else []
        foot = f"{spent_text(spent, time.monotonic() - self._began)} · Ctrl-C stops, and the same command goes on"
        with suppress(OSError):
            self._live.update(Group(Text(), head, *rows, Text(foot, "dim")), refresh=True)

    def _print(self, line: str, style: str) -> None:
        with suppress(OSError):
            self._live.console.print(Text(line, style), soft_wrap=True)

    def _write(self, text: str) -> None:
        self._stream.write(text)
        self._stream.flush()


@contextmanager
def display_for(as_json: bool) -> Iterator[Lines]:
    """The display that suits standard output. With JSON, that is kept for the result."""
    if as_json or not sys.stdout.isatty():
        yield Lines(sys.stderr if as_json else sys.stdout)
        return
    console = Console(highlight=False)
    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
        yield Screen(live)


def _line(about: str, text: str) -> str:
    return f"{time.strftime('%H:%M:%S')} {gist(masked(f'{about} {text}'), 1000)}"


def _row(turn: Turn) -> Text:
    attempt = f", attempt {turn.attempt}" if turn.attempt > 1 else ""
    state = f"{turn.doing}{turn.worker.on}{attempt}, {clock_text(time.monotonic() - turn.began)}"
    row = Text.assemble(f"  {turn.item.label} ", (state, "cyan"), f"  {gist(turn.item.gist, 200)}")
    row.no_wrap, row.overflow = True, "ellipsis"
    return row
