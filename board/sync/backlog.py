"""When to pack what exchanges leave in the repository: git stores each version of the board whole at first."""

from contextlib import suppress

from board.errors import Unavailable, retried
from board.git.packing import pack
from board.git.run import Git
from board.store import locks
from board.store.sidecar.records import Records
from board.store.sidecar.sync import Unpacked
from board.store.store import Store
from board.sync.background import PACK, SYNC, start_in_background

# The backlog's size in bytes at which it is packed. Each version is stored whole, and ours are not compressed.
_DUE = 16 * 1024 * 1024
_OVERDUE = 8 * _DUE
# A small board counts as this large, so that its many small files are packed too.
_LEAST_SIZE = _DUE // 128
# Git takes a fetch of more commits than this as a pack, which holds the board whole only once.
_MOST_VERSIONS = 33
_TIMEOUT = 600.0


@retried
def note_commit(store: Store, commit: str, *, after: str | None, board_size: int, versions: int = 1) -> None:
    """Add a commit that was made or fetched to the backlog. It brought roughly so many `versions` of the board."""
    size = max(board_size, _LEAST_SIZE) * min(versions, _MOST_VERSIONS)
    with store.sidecar.update() as records:
        old = records.exchanges.unpacked() or Unpacked(base=after, commits=[], size=0)
        records.exchanges.save_unpacked(old._replace(commits=[*old.commits, commit], size=old.size + size))


@retried
def pack_if_due(store: Store) -> None:
    with store.sidecar.read() as records:
        backlog = records.exchanges.unpacked()
    if backlog is None or backlog.size < _DUE:
        return
    if backlog.size < _OVERDUE:
        start_in_background(store.place, SYNC, PACK)
    else:
        # Some sandboxes end a command's children with it.
        pack_backlog(store)


def pack_backlog(store: Store) -> None:
    """Pack the backlog, unless another process is at it. A failure loses nothing, so it is passed over in silence."""
    place = store.place.project
    with suppress(Unavailable), locks.locked(place.beside("sync-pack"), timeout=0):
        with store.sidecar.read() as records:
            backlog, last = (records.exchanges.unpacked(), records.exchanges.last())
        if backlog is None or not backlog.commits or place.git_dir is None:
            return
        is_packed = False
        with suppress(Unavailable, OSError):
            is_packed = pack(Git(place.worktree, _TIMEOUT), place.git_dir, backlog.commits, base=backlog.base)
        # After a failure the base stays, so that the next try, a whole backlog later, covers these commits too.
        base = last.commit if is_packed else backlog.base
        with store.sidecar.update() as records:
            _take_off(records, backlog, base)


def _take_off(records: Records, done: Unpacked, base: str | None) -> None:
    """Take what is `done` off the backlog, to which exchanges may have added in the meantime."""
    now = records.exchanges.unpacked() or done
    records.exchanges.save_unpacked(Unpacked(base, now.commits[len(done.commits) :], max(0, now.size - done.size)))
