"""Reaching someone who is not looking: by the desktop, the terminal, or a command of theirs, with or without a view."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from board.actions.team.watch import PLAN_FINISHED, RUN_STOPPED, Alert, Look
from board.api import Board
from board.document.kinds import KINDS
from board.document.text import gist, printable_json
from board.errors import Unavailable
from board.state import needs
from board.wording import counted

_COMMAND_SECONDS = 60
_NOTIFIER_SECONDS = 5
_MOST_TEXT = 600
_TITLES = {
    "question": "A question needs you",
    "request": "A request needs you",
    "blocker": "An agent is blocked",
    "error": "A request has failed",
    needs.ANSWERED_FOR_YOU: "An agent answered in your place",
    needs.DEADLOCK: "Agents are waiting for each other",
    needs.TASK_FAILED: "A task has failed",
    needs.STRANDED: "A task cannot start",
    needs.AGENT_GONE: "A task's agent has gone",
    needs.TASK_FOR_YOU: "A task is for you",
    needs.LANDING_BLOCKED: "Work cannot land",
    needs.UNMERGED: "Work is ready to merge",
    PLAN_FINISHED: "The plan is finished",
    RUN_STOPPED: "A run has ended with work left",
}


def announce(alerts: Sequence[Alert], write: Callable[[str], None]) -> None:
    """Ring and notify, once for all alerts that came together. `write` writes to the terminal."""
    if alerts:
        write("\a")
        if not notify_desktop(alerts[0]):
            write(notification_sequence(alerts[0]))


def notify_desktop(alert: Alert) -> bool:
    """Show a desktop notification, and return whether the system took it.

    None is sent over SSH, where it would appear on the wrong machine.
    """
    title = _title_of(alert)
    if sys.platform == "darwin":
        command = ["osascript", "-e", f'display notification "{title}" with title "board"']
    else:
        command = ["notify-send", "--app-name=board", "board", title]
    if "SSH_CONNECTION" in os.environ or not shutil.which(command[0]):
        return False
    try:
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_NOTIFIER_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError):
        return False
    return True


def notification_sequence(alert: Alert) -> str:
    """The escape sequence that asks the terminal for a desktop notification. One that does not know it ignores it."""
    sequence = f"\x1b]9;board: {summary_of(alert)}\x07"
    if "TMUX" in os.environ:
        # tmux passes on only what is wrapped for it, with each escape doubled.
        return f"\x1bPtmux;\x1b{sequence}\x1b\\"
    return sequence


class UsersCommand:
    """The command of `--exec`. It runs for one alert after another, beside the watching."""

    def __init__(self, command: str, complain: Callable[[str], None], *, is_quiet: bool) -> None:
        self._command = command
        self._complain = complain
        self._is_quiet = is_quiet
        self._queue = ThreadPoolExecutor(max_workers=1)

    def run_for(self, alert: Alert) -> None:
        self._queue.submit(self._run, alert)

    def _run(self, alert: Alert) -> None:
        event = printable_json(json.dumps(event_json(alert))) + "\n"
        try:
            ended = subprocess.run(
                self._command,
                shell=True,
                input=event.encode(),
                stdout=subprocess.DEVNULL if self._is_quiet else None,
                stderr=subprocess.PIPE if self._is_quiet else None,
                timeout=_COMMAND_SECONDS,
            )
        except subprocess.TimeoutExpired:
            fault = f"was stopped after {_COMMAND_SECONDS} seconds"
        except OSError as error:
            fault = f"did not start ({error.strerror})"
        else:
            if not ended.returncode:
                return
            said = gist((ended.stderr or b"").decode(errors="replace"), 200)
            fault = f"ended with exit code {ended.returncode}" + (f" ({said})" if said else "")
        self._complain(f"The --exec command {fault}, for: {summary_of(alert)}")


def run_without_terminal(board: Board, command: str, notify: Callable[[str], None]) -> None:
    """Follow the board and run the command for each alert, until Ctrl-C or SIGTERM."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    users_command, told = UsersCommand(command, notify, is_quiet=False), None
    with suppress(KeyboardInterrupt):
        for look in board.follow(limit=1):
            trouble = look.seen.message if isinstance(look.seen, Unavailable) else ""
            if trouble != told:
                notify(f"{trouble} Still watching." if trouble else _watching(look))
                told = trouble
            for alert in look.alerts:
                users_command.run_for(alert)


def summary_of(alert: Alert) -> str:
    """The alert as one printable line."""
    need = alert.need
    about = f"{need.who}: {need.text}" if need.event in KINDS else f"{need.name} {need.text}".strip()
    detail = " — ".join(filter(None, (about, need.matter, *(f"later: {text}" for text in need.corrections))))
    return gist(f"{_title_of(alert)}. {detail}", _MOST_TEXT)


def event_json(alert: Alert) -> dict[str, Any]:
    return alert.to_json() | {"summary": summary_of(alert)}


def _title_of(alert: Alert) -> str:
    """The alert's title. It has no text from a post, so it is safe on a command line."""
    return _TITLES.get(alert.event, "Something needs you")


def _watching(look: Look) -> str:
    assert not isinstance(look.seen, Unavailable)
    old = len(look.seen.events) - len(look.alerts)
    unsent = f" It does not run for the {counted(old, 'event')} from before. See: board watch --once" if old else ""
    return f"Watching for {look.seen.reader}. The command runs for each new event.{unsent}"
