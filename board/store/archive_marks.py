"""Remembering in git's own folder which posts have been archived, so that none comes back if git takes the archive.

Only a hash of each post is kept, so there is nothing here to redact.
"""

import glob
import os
from collections.abc import Mapping
from contextlib import suppress

from board.document.edit import Editor
from board.document.model import FormatComment, Post
from board.document.parse import Document
from board.errors import Unavailable
from board.state.replay import Replay
from board.store import archives, files
from board.store.permissions import make_folders, mode_for_copies
from board.store.place import Place
from board.store.sidecar.posts import LIVE, Copy
from board.store.stale_save import mark_of_words


def _mark_of(post: Post, text: str) -> str:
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
        lines = "".join(f"{_mark_of(post, archive.text_of(post))}\n" for post in archive.posts)
        files.replace(marks, lines.encode(), mode=mode_for_copies(place))


def lost_archive(place: Place, old: Document, known: Mapping[str, Copy]) -> Document | None:
    """What an old version of the board has of archives that are not here, if any of that would be open work again."""
    paths = glob.glob(f"{glob.escape(place.spare)}.archived-*") if place.spare else []
    marks = {mark for path in paths for mark in files.read(path).decode(errors="replace").split()}
    archived = {post.id for post in old.posts if _mark_of(post, old.text_of(post)) in marks}
    carried = {copy.id for copy in known.values() if copy.presence == LIVE}
    state = Replay(old).state
    finished = (archived - carried).intersection([*state.items, *state.claims])
    if not finished or finished <= archives.archived_ids(place):
        return None
    editor = Editor(old)
    for post in old.posts:
        if post.id not in archived:
            editor.remove(post)
    kept = Document(editor.result())
    editor = Editor(kept)
    editor.set_format_comment(old.format_comment._replace(heads=tuple(post.id for post in kept.heads)))
    return Document(editor.result())
