"""What keeps a hook from guarding: told once to each agent and its user, and logged for `board doctor`."""

import json
import os
import traceback
from binascii import crc32
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from board.agents.framing import defused
from board.document.text import gist
from board.errors import BoardError
from board.hosts.event import PROMPT, START, Event
from board.hosts.host import Host
from board.store.hook_log import append_lines, log_failures, read_lines
from board.store.place import Place
from board.store.sidecar.hook_cache import hook_cache

# The logs of the faults that sessions have been told, and of those that they have yet to hear.
_TOLD = "told"
_UNTOLD = "untold"
_LONGEST_FAULT = 450
_MOST_TOLD_AT_ONCE = 2


def cause_of(error: BaseException) -> str:
    """Describe a failure of the hook as a fault. For a bug, that has its kind and the line at which it was raised."""
    cause = str(error)
    if not isinstance(error, BoardError):
        calls = traceback.extract_tb(error.__traceback__)
        where = f" ({os.path.basename(calls[-1].filename)}:{calls[-1].lineno})" if calls else ""
        cause = f"{type(error).__name__}: {cause[:200]}{where}. See: board doctor"
    return f"A hook failed, so its step was not guarded. {cause}"


def with_faults(host: Host, event: Event, place: Place | None, reply: dict[str, Any] | None) -> dict[str, Any] | None:
    """The reply with those of the event's faults that its session has yet to hear, if it can hear them now."""
    marks = {fault: _mark(place, event, fault) for fault in event.faults}
    told = read_lines(place, _TOLD)
    new = [fault for fault, mark in marks.items() if mark not in told][:_MOST_TOLD_AT_ONCE]
    log_failures(place, f"{host.name} {event.name}", new)

    warning = "The shared board has a fault. " + " ".join(defused(gist(fault, _LONGEST_FAULT)) for fault in new)
    warned = host.with_warning(event, reply, warning) if new and not event.is_waker else None
    if warned is None:
        if new and place and not event.is_waker:
            _keep_for_next_step(place, event, [f"{marks[fault]} {json.dumps(fault)}" for fault in new])
        return reply
    is_remembered = append_lines(place, _TOLD, [marks[fault] for fault in new])
    # What cannot be remembered would come at every step, so it comes with every prompt instead.
    return warned if is_remembered or event.moment in (START, PROMPT) else reply


def untold_faults(place: Place, event: Event) -> list[str]:
    """The faults of earlier steps at which this session could not be told anything."""
    faults, told = [], read_lines(place, _TOLD)
    for line in dict.fromkeys(read_lines(place, _UNTOLD)):
        mark, _, text = line.partition(" ")
        with suppress(ValueError):
            fault = str(json.loads(text))
            if mark not in told and mark == _mark(place, event, fault):
                faults.append(fault)
    return faults


def _keep_for_next_step(place: Place, event: Event, lines: Sequence[str]) -> None:
    append_lines(place, _UNTOLD, lines)
    # With a cached verdict, the next hook would not look. The sidecar may be what is at fault.
    with suppress(Exception), hook_cache(place) as cache:
        cache.forget(event.actor)


def _mark(place: Place | None, event: Event, fault: str) -> str:
    """A key that stays the same while one session has one fault. A file mended and broken again gets another."""
    files = (place.file, os.path.join(place.agent_folder, "board.toml")) if place else ()
    times = [os.path.getmtime(path) for path in files if fault.startswith(f"{path}:") and os.path.exists(path)]
    return str(crc32(repr((event.actor, fault, times)).encode(errors="replace")))
