"""What lint looks at: files on disk or in a commit, those files at an earlier revision, and the sidecar's copies."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from board.document.parse import Document
from board.document.text import NotText
from board.git.run import Git
from board.lint.model import Known
from board.store import files
from board.store.archives import archive_paths, is_in_archive_folder, refuse_if_too_large
from board.store.copies import post_of
from board.store.place import Place
from board.store.sidecar.posts import Copy
from board.sync.revisions import in_repository, read_commit


class Source(NamedTuple):
    """A file to check. Its path is empty if it comes from a commit."""

    name: str
    path: str
    data: bytes
    is_archive: bool

    def is_live_board(self, place: Place) -> bool:
        return bool(self.path) and os.path.realpath(self.path) == place.file


def from_disk(place: Place, given: Sequence[str]) -> list[Source]:
    """Read these files, or without any the board and its archives."""
    if not given:
        board = [place.board] if os.path.lexists(place.board) else []
        given = board + archive_paths(place)
    sources = []
    for path in dict.fromkeys(os.path.normpath(os.path.join(place.cwd, path)) for path in given):
        refuse_if_too_large(path)
        sources.append(Source(place.shown(path), path, files.read(path), is_in_archive_folder(path)))
    return sources


def from_commit(place: Place, ref: str) -> list[Source]:
    git = Git(place.worktree)
    stored = read_commit(git, place, git.resolve(ref))
    sources = []
    if stored.board is not None:
        sources.append(Source(f"{ref}:{stored.board_path}", "", stored.board, is_archive=False))
    for name, data in stored.archives.items():
        sources.append(Source(f"{ref}:{stored.archive_folder}{name}", "", data, is_archive=True))
    return sources


def all_at_revision(place: Place, revision: str, sources: Sequence[Source]) -> dict[str, bytes]:
    """The board and archives of a revision, each by the name that it has now, or would have if it had not gone."""
    git = Git(place.worktree)
    stored = read_commit(git, place, git.resolve(revision))
    names_now = {os.path.basename(source.name): source.name for source in sources if source.is_archive}
    old = {}
    for name, data in stored.archives.items():
        old[names_now.get(name) or place.shown(os.path.join(place.archive_folder, name))] = data
    if stored.board is not None:
        live_names = (source.name for source in sources if not source.is_archive)
        old[next(live_names, place.shown(place.board))] = stored.board
    return old


def same_at_revision(place: Place, revision: str, sources: Sequence[Source]) -> dict[str, bytes]:
    """What these files held at a revision, by their names."""
    git = Git(place.worktree)
    commit = git.resolve(revision)
    names = {}
    for source in sources:
        if path := in_repository(place, source.path):
            names[path] = source.name
    if not names:
        return {}
    return {names[path]: data for path, data in git.files(commit, list(names)).items()}


def readable_archives(place: Place) -> list[Document]:
    documents = (parsed(files.read(path)) for path in archive_paths(place))
    return [document for document in documents if document]


def parsed(data: bytes) -> Document | None:
    """The bytes as a document, or None if they are not text."""
    try:
        return Document(data)
    except NotText:
        return None


def as_known(copy: Copy) -> Known:
    return Known(post_of(copy), copy.text, copy.heading, copy.line)


def handwritten_posts_gone(document: Document, copies: Iterable[Copy]) -> list[Known]:
    """The handwritten copies whose text is nowhere in the document, not even under a mended header."""
    absent = [as_known(copy) for copy in copies if not copy.sealed and copy.id not in document.by_id]
    if not absent:
        return []
    bodies = {"", *(post.body for post in document.posts if not post.sealed)}
    return [old for old in absent if old.post.body not in bodies]
