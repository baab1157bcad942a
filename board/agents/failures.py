"""What keeps a hook from guarding: told once to each agent and its user, and logged for `board doctor`."""

from __future__ import annotations

import json
import os
import traceback
from binascii import crc32
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from board.agents.framing import defused
from board.document.text import gist
from board.errors import BoardError
from board.hosts.event import PROMPT, START, Event
from board.hosts.host import Host
from board.storage.gitignore import ignore_private_files
from board.storage.group import let_group_write
from board.storage.links import check_place
from board.storage.locate import Place
from board.storage.sidecar.hook_cache import hook_cache

_LOG = "hook-failures.log"
# Not in the sidecar, which may be what is at fault.
_TOLD = "told"
_UNTOLD = "untold"
_MOST_BYTES = 64 * 1024
_LONGEST_FAULT = 450
_MOST_TOLD_AT_ONCE = 2


def cause_of(error: BaseException) -> str:
    """A failure of the hook as a fault. For a bug, that has its kind and the line at which it was raised."""
    cause = str(error)
    if not isinstance(error, BoardError):
        calls = traceback.extract_tb(error.__traceback__)
        where = f" ({os.path.basename(calls[-1].filename)}:{calls[-1].lineno})" if calls else ""
        cause = f"{type(error).__name__}: {cause[:200]}{where}. See: board doctor"
    return f"A hook failed, so its step was not guarded. {cause}"


def with_faults(host: Host, event: Event, place: Place | None, reply: dict[str, Any] | None) -> dict[str, Any] | None:
    """The reply with those of the event's faults that its session has yet to hear, if it can hear them now."""
    marks = {fault: _mark(place, event, fault) for fault in event.faults}
    told = _lines(place, _TOLD)
    new = [fault for fault, mark in marks.items() if mark not in told][:_MOST_TOLD_AT_ONCE]
    record(place, f"{host.name} {event.name}", new)

    warning = "The shared board has a fault. " + " ".join(defused(gist(fault, _LONGEST_FAULT)) for fault in new)
    warned = host.with_warning(event, reply, warning) if new and not event.is_waker else None
    if warned is None:
        if new and place and not event.is_waker:
            _keep_for_next_step(place, event, [f"{marks[fault]} {json.dumps(fault)}" for fault in new])
        return reply
    is_remembered = _append(place, _TOLD, [marks[fault] for fault in new])
    # What cannot be remembered would come at every step, so it comes with every prompt instead.
    return warned if is_remembered or event.moment in (START, PROMPT) else reply


def untold(place: Place, event: Event) -> list[str]:
    """The faults of earlier steps at which this session could not be told anything."""
    faults, told = [], _lines(place, _TOLD)
    for line in dict.fromkeys(_lines(place, _UNTOLD)):
        mark, _, text = line.partition(" ")
        with suppress(ValueError):
            fault = str(json.loads(text))
            if mark not in told and mark == _mark(place, event, fault):
                faults.append(fault)
    return faults


def record(place: Place | None, during: str, faults: Sequence[str]) -> None:
    """Log one line for each. Never raises, and makes no folder."""
    time = f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S %z}"
    with suppress(Exception):
        place = place or Place()
        check_place(place)
        _append(place, _LOG, [f"{time} {gist(f'{during}: {fault}', 600)}" for fault in faults])


def log_path(place: Place) -> str:
    return place.beside(_LOG)


def recorded(place: Place) -> list[str]:
    return _lines(place, _LOG)


def _keep_for_next_step(place: Place, event: Event, lines: Sequence[str]) -> None:
    _append(place, _UNTOLD, lines)
    # With a pass, the next hook would not look. The sidecar may be what is at fault.
    with suppress(Exception), hook_cache(place) as cache:
        cache.forget(event.actor)


def _mark(place: Place | None, event: Event, fault: str) -> str:
    """The same for as long as one session has one fault. A file that is mended and broken again gives another."""
    files = (place.file, os.path.join(place.agent_folder, "board.toml")) if place else ()
    times = [os.path.getmtime(path) for path in files if fault.startswith(f"{path}:") and os.path.exists(path)]
    return str(crc32(repr((event.actor, fault, times)).encode(errors="replace")))


def _lines(place: Place | None, suffix: str) -> list[str]:
    if place:
        with suppress(OSError), open(place.beside(suffix), encoding="utf-8", errors="replace") as file:
            return file.read().splitlines()
    return []


def _append(place: Place | None, suffix: str, lines: Sequence[str]) -> bool:
    """Add lines to one of the board's private files, which starts afresh when it is full. False if that fails."""
    if place is None or not lines:
        return False
    try:
        path = place.beside(suffix)
        is_full = os.path.exists(path) and os.path.getsize(path) > _MOST_BYTES
        with open(path, "w" if is_full else "a", encoding="utf-8", errors="backslashreplace") as file:
            file.writelines(f"{line}\n" for line in lines)
        let_group_write(path)
        ignore_private_files(place)
    except OSError:
        return False
    return True
