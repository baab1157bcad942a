"""Keeping one winner for each claim where the board's lock may not keep out an agent on another machine."""

import math
import os
from binascii import crc32
from contextlib import suppress

from board.errors import Unavailable, retried
from board.store.mounts import doubtful_type, lock_domain, mount_name
from board.store.place import Place
from board.store.sidecar.records import Records
from board.store.store import Store

ADVICE = 'Give each machine a clone of its own, and sync through git: remote = "origin" in .agent/board.toml.'
# How long a turn lasts. NFS shows what another machine has changed after this many seconds at the latest.
_TURN_SECONDS = 60


def risk_on(file_system: str) -> str:
    return (
        f"The board is on a file system ({file_system}) whose locks may not reach other machines or mounts. "
        "So claims are refused on one side of it for a minute after a claim on another, and only claims guard files."
    )


def take_turn(place: Place, records: Records) -> None:
    """Take this side's turn to make claims in a folder that other machines may share.

    Raises `Unavailable` if a side that this one's locks may not reach has just made a claim. Each side leaves its mark
    before it looks for the others', so of two at once at least one sees the other.
    """
    folder = os.path.dirname(place.file)
    file_system = records.last_seen.file_system(mount_name(folder))
    is_doubtful = doubtful_type(folder) if file_system is None else file_system
    side = f"{crc32(lock_domain(folder).encode()):08x}" if is_doubtful else "local"
    # Always a new file, so that no machine has an earlier time of it cached, and this one lists the folder afresh.
    mine = place.beside(f"turn-{side}-{os.urandom(4).hex()}")
    with open(mine, "xb") as file:
        now = os.fstat(file.fileno()).st_mtime

    start = f"{os.path.basename(place.file)}.turn-"
    marks = {entry.path: entry.name for entry in os.scandir(folder) if entry.name.startswith(start)}
    theirs = [mark for mark, name in marks.items() if not name.startswith(f"{start}{side}-")]
    left = max((_TURN_SECONDS - abs(now - _time_of(mark, now)) for mark in theirs), default=0)
    for mark in [mine] if left > 0 else marks.keys() - {mine}:
        with suppress(OSError):
            os.unlink(mark)
    if left > 0:
        why = "Another machine or mount is making claims in this folder, and locks may not reach it"
        raise Unavailable("other-machine", f"Not granted. {why}. Try again in {math.ceil(left)}s. {ADVICE}")


def is_known_to_be_local(place: Place, records: Records) -> bool:
    return records.last_seen.file_system(mount_name(os.path.dirname(place.file))) == ""


@retried
def untold_risk(store: Store, name: str) -> str | None:
    """A warning about the board's file system, once for each agent and mount."""
    sidecar, folder = store.sidecar, os.path.dirname(store.place.file)
    if not os.path.isdir(folder):
        return None
    mount = mount_name(folder)
    with sidecar.read() as records:
        file_system = records.last_seen.file_system(mount)
    if file_system is None:
        file_system = doubtful_type(folder) or ""
        # The sidecar may have been made on the other side, where the folder is an ordinary one.
        if not file_system or sidecar.leave_write_ahead_log():
            with sidecar.update(create=False) as records:
                records.last_seen.save_file_system(mount, file_system)
    if not file_system:
        return None
    with sidecar.update() as records:
        return f"{risk_on(file_system)} {ADVICE}" if records.inbox.is_first_time(name, mount) else None


def _time_of(mark: str, now: float) -> float:
    """When a mark was made, by the server's clock. One that has just gone was replaced by a newer one."""
    try:
        return os.lstat(mark).st_mtime
    except FileNotFoundError:
        return now
