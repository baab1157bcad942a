"""Telling which archives differ from the remote's, without reading those that have not changed."""

import os
import time
from collections.abc import Iterable, Mapping

from board.storage import files
from board.storage.boardfile.archives import archive_paths
from board.storage.boardfile.store import Store
from board.storage.git.revisions import blob_id
from board.storage.locate import Place
from board.storage.stamp import stamp_of
from board.sync.merge import normalised

# A second edit within one tick of the file system's clock may leave the stamp as it is.
_TICK_SECONDS = 0.05


def blobs(store: Store, like: str) -> dict[str, str]:
    """By name, the blob id of each archive here as it would travel. `like` is any id of the repository."""
    with store.sidecar.read() as records:
        known = records.exchanges.archive_blobs()
    by_name, by_stamp = {}, {}
    for path in archive_paths(store.place):
        stat = os.stat(path)
        stamp = stamp_of(stat)
        blob = known.get(stamp) or blob_id(normalised(files.read(path)), like)
        by_name[os.path.basename(path)] = blob
        if abs(time.time() - stat.st_ctime) > _TICK_SECONDS:
            by_stamp[stamp] = blob
    if by_stamp != known:
        with store.sidecar.update(create=False) as records:
            records.exchanges.save_archive_blobs(by_stamp)
    return by_name


def changed(store: Store, theirs: Mapping[str, str]) -> dict[str, bytes]:
    """By name, those that a commit with these blobs lacks, or has in another version."""
    if not theirs:
        return read(store.place, map(os.path.basename, archive_paths(store.place)))
    ours = blobs(store, like=next(iter(theirs.values())))
    return read(store.place, [name for name, blob in ours.items() if blob != theirs.get(name)])


def read(place: Place, names: Iterable[str]) -> dict[str, bytes]:
    return {name: normalised(files.read(os.path.join(place.archive_folder, name))) for name in names}
