"""What may be pushed unasked: neither text from before the remote was agreed to, nor a secret."""

import os
from collections.abc import Mapping

from board.document.model import FormatComment
from board.document.redaction import how_to_remove
from board.document.secrets import secrets_in
from board.document.title import project_of
from board.errors import Unavailable, retried
from board.git.run import Git
from board.store import archives, files
from board.store.blank import blank_board
from board.store.place import Place
from board.store.store import Store
from board.sync.revisions import ARCHIVES, BOARD, blob_id, in_repository
from board.sync.take_in import normalised


@retried
def has_unpublished_text(store: Store, remote: str) -> bool:
    """Whether the board or an archive here holds anything that is not known to be on the remote. Needs no network."""
    place = store.place.project
    if store.exists():
        with store.read() as view:
            # Lost posts would be put back before a push.
            if view.snapshot.repairs:
                return True
    elif place.has_spare() or _has_seen_posts(store):
        return True

    texts = [normalised(files.read(path)) for path in archives.archive_paths(place)]
    if store.exists() and not _is_blank(store):
        texts.append(normalised(files.read(place.file)))
    published = _published_blobs(store, remote) if texts else set()
    like = next(iter(published), "")
    return any(blob_id(text, like) not in published for text in texts)


def _has_seen_posts(store: Store) -> bool:
    with store.sidecar.read() as records:
        return records.copies.newest_seq() > 0


def _is_blank(store: Store) -> bool:
    if _has_seen_posts(store):
        return False
    board = archives.parse(store.place.file, files.read(store.place.file))
    blank = blank_board(project_of(board), store.time(), FormatComment())
    return all(line.startswith(("**Started:**", "<!-- board ")) for line in {*board.lines} - {*blank.lines})


def _published_blobs(store: Store, remote: str) -> set[str]:
    """The ids of the board and the archives as of the last exchange, and as committed, if the remote has those."""
    place = store.place.project
    git = Git(place.root, store.settings.remote_timeout)
    folder = in_repository(place, place.archive_folder)
    tracked = [path for path in (in_repository(place, place.board), folder and f"{folder}/") if path]
    last_change = git.optional("rev-list", "-1", "HEAD", "--", *tracked) if tracked else None
    with store.sidecar.read() as records:
        last = records.exchanges.last()
    last_exchange = git.commit_of(last.commit or "")

    blobs: set[str] = set()
    for commit, paths in ((last_change, tracked), (last_exchange, [BOARD, ARCHIVES])):
        if commit and git.optional("rev-list", "-1", commit, "--not", f"--remotes={remote}") == "":
            blobs.update(git.blobs(commit, paths).values())
    return blobs


def hold_back_secrets(place: Place, outgoing: Mapping[str, bytes], remotes_board: bytes) -> None:
    """Raise `Unavailable` if one of these files, by its path on the branch, has a secret that is new to the remote."""
    # Searching all of a long board takes longer than pushing it, so the first look is at the new lines.
    # A private key has several, of which the first may be old.
    may_begin_key = b"PRIVATE KEY" in remotes_board or b"Private-Lines" in remotes_board
    published = set() if may_begin_key else set(remotes_board.split(b"\n"))
    for name, data in outgoing.items():
        new_lines = b"\n".join(line for line in data.split(b"\n") if line not in published)
        if not secrets_in(new_lines.decode(errors="replace")):
            continue
        document = archives.parse(name, data)
        for line, secret in document.secrets():
            if secret.text.encode() not in remotes_board:
                path = place.board if name == BOARD else os.path.join(place.archive_folder, os.path.basename(name))
                found = f"line {line} of {place.shown(path)} looks like {secret.name}"
                ways = f"{how_to_remove(document, line)} | or, only if it is no secret: board --allow-secret sync"
                raise Unavailable("secret", f"Nothing is pushed while {found}; {ways}")
