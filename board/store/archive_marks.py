"""Remembering in git's own folder which posts have been archived, so that none comes back if git takes the archive.

Only a hash of each post is kept, so there is nothing here to redact.
"""

import glob
import os
from contextlib import suppress

from board.document.model import FormatComment, Post
from board.errors import Unavailable
from board.store import archives, files
from board.store.permissions import make_folders, mode_for_copies
from board.store.place import Place
from board.store.stale_save import mark_of_words


def mark_of(post: Post, text: str) -> str:
    """A handwritten post is known by its words, since a new one may have its header and so its id."""
    return post.id if post.sealed else mark_of_words(text)


def remember_archive(place: Place, comment: FormatComment) -> None:
    """Note the posts of the archive that a board with this format comment continues, unless that has been done."""
    path = os.path.join(place.archive_folder, comment.continues or "")
    marks = f"{place.spare}.archived-{comment.generation - 1}"
    if place.spare is None or os.path.exists(marks) or path not in archives.archive_paths(place):
        return
    with suppress(OSError, Unavailable):
        archive = archives.read_archive(path)
        make_folders(os.path.dirname(marks))
        lines = "".join(f"{mark_of(post, archive.text_of(post))}\n" for post in archive.posts)
        files.replace(marks, lines.encode(), mode=mode_for_copies(place))


def remembered_as_archived(place: Place) -> set[str]:
    """The marks of all posts that this clone has seen go into an archive."""
    paths = glob.glob(f"{glob.escape(place.spare)}.archived-*") if place.spare else []
    return {mark for path in paths for mark in files.read(path).decode(errors="replace").split()}
