"""The `board-hook` command. It runs at every step of an agent, so the usual step loads next to nothing."""

from __future__ import annotations

import gc
import json
import os
import sys
import time

from board.agents.hosts import AFTER_TOOL, BEFORE_TOOL, HOSTS, PROMPT, Event, read_event
from board.storage import passes
from board.storage.locate import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from datetime import datetime
    from typing import Any

    Reply = Callable[[dict[str, Any]], None]

USAGE = f"Usage: board-hook {'|'.join(HOSTS)} < PAYLOAD. A coding agent runs this; `board setup` installs it."


def main() -> int:
    """Always exits 0: hosts take other codes as an order to block."""
    gc.disable()
    host = sys.argv[1] if sys.argv[1:] else "--help"
    if host not in HOSTS:
        print(USAGE, file=sys.stderr)
    if host not in ("--help", "-h"):
        run(host, lambda: sys.stdin.buffer.read(), _print)
    gc.freeze()
    return 0


def run(host: str, read: Callable[[], bytes], reply: Reply, clock: Callable[[], datetime] | None = None) -> None:
    """Answer one payload. A failure of our own is only recorded, and the agent carries on."""
    event = place = None
    try:
        if host not in HOSTS:
            raise ValueError(USAGE)
        event = read_event(host, json.loads(read().decode("utf-8-sig", errors="surrogateescape")))
        if event.kind is None or (event.kind == BEFORE_TOOL and not event.edits):
            return
        place = _find_board(event)
        if place and not _is_settled(event, place, clock().timestamp() if clock else time.time()):
            from board.agents.responding import respond

            respond(event, place, reply, clock)
    except (Exception, KeyboardInterrupt) as error:
        from board.agents.failures import record

        record(place, f"{host} {event.name}" if event else host, error)


def _find_board(event: Event) -> Place | None:
    """An agent may have changed to a folder outside the project that it was started in."""
    for folder in filter(None, (event.cwd, os.environ.get("CLAUDE_PROJECT_DIR"))):
        place = Place(cwd=folder)
        if os.path.exists(place.file) or _is_set_up(event, place):
            return place
    return None


def _is_set_up(event: Event, place: Place) -> bool:
    """A fresh clone has the hooks but no board yet. Hooks in the user's own settings start no board."""
    for root in {place.worktree, place.root} - {os.path.realpath(os.path.expanduser("~"))}:
        if os.path.isfile(path := os.path.join(root, event.host.hooks_file)):
            with open(path, "rb") as file:
                if b"board-hook" in file.read():
                    return True
    return False


def _is_settled(event: Event, place: Place, now: float) -> bool:
    if not os.path.exists(place.file):
        return False
    if event.kind == BEFORE_TOOL:
        return passes.may_edit_again(place, event.session, event.edits, now)
    if event.may_bind_name or (event.subagent and event.host.subagent_shell_has_own_id):
        return False
    return event.kind in (PROMPT, AFTER_TOOL) and passes.is_still_quiet(place, event.session, now)


def _print(reply: dict[str, Any]) -> None:
    # Flushed at once, so that a closed pipe fails here, before posts count as read, and not again at exit.
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        output.write(json.dumps(reply).encode() + b"\n")
