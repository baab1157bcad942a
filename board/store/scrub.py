"""Clearing a redacted post's text from the private files: the sidecar, backups, exports and the report."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress

from board.document.model import REDACTED
from board.document.parse import Document
from board.document.redaction import redact
from board.document.seal import ID
from board.document.text import NotText
from board.errors import Unavailable, retried
from board.store import files, spare
from board.store.archives import archive_paths
from board.store.place import SIDECAR, WORKTREES, Place
from board.store.sidecar.posts import LIVE
from board.store.store import Store

# Shorter text than this could stand in another file by chance.
DISTINCTIVE_LENGTH = 8
_MOST_TELLTALES = 100
# Private files that other processes have open, by what follows the board's name.
_IN_USE = (SIDECAR, "lock", "sync", "tmp", "wait-")


@retried
def scrub(store: Store, post_id: str, secrets: Sequence[str]) -> None:
    """Clear a redacted post's text wherever that can be done, and say where it remains."""
    place, sidecar = store.place, store.sidecar
    spellings = _spellings(secrets)
    with sidecar.update(create=False) as records:
        # The posts about a task have its title.
        thread = records.copies.of_thread(records.copies.thread_of(post_id) or post_id)
        copies = [records.copies.get(post_id), *(copy for copy in thread if " · “" in copy.text.partition("\n")[0])]
        records.copies.forget([copy.id for copy in copies if copy and copy.presence != LIVE])
        records.inbox.remove_dead_letters(post_id, containing=spellings)
    with suppress(OSError):
        # The report holds the text in yet other spellings, and is easily made again.
        os.unlink(place.beside("html"))
    for remains in _scrub_files(place, post_id, [text.encode() for text in spellings], _telltales(secrets)):
        advice = "Redact each post that has it (board read --archived --grep TEXT), and delete any other text by hand."
        store.notify(f"{remains}. {advice}")
    for path in spare.drop_outdated(place):
        store.notify(f"The board's spare could not be changed, and may still hold the text. Delete it: {path}")
    if not sidecar.scrub():
        store.notify(f"{sidecar.path} was in use and may still hold the text. Redact again.")


def _spellings(secrets: Sequence[str]) -> list[str]:
    """Each text as it is, and as it stands inside a JSON string."""
    spellings = []
    for text in secrets:
        if len(text) >= DISTINCTIVE_LENGTH:
            spellings += [text, json.dumps(text, ensure_ascii=False)[1:-1], json.dumps(text)[1:-1]]
    return spellings


def _telltales(secrets: Sequence[str]) -> list[bytes]:
    """The words that look like keys. They show where a reworded copy of the text remains."""
    words = {word for text in secrets for word in re.findall(rf"[\w+/-]{{{DISTINCTIVE_LENGTH},}}", text)}
    keys = [word for word in words if re.search(r"\d", word) and re.search("[A-Za-z]", word)]
    # An id stands in its own post and in every reply.
    return [word.encode() for word in sorted(keys) if not re.fullmatch(ID, word)][:_MOST_TELLTALES]


def _scrub_files(place: Place, post_id: str, secrets: Sequence[bytes], telltales: Sequence[bytes]) -> list[str]:
    """Clear the text from the files around the board. Returns, in words, where it remains."""
    boards = {place.file, place.board, *archive_paths(place)}
    remaining = []
    for path in _files_around_board(place):
        if path not in boards and not path.endswith(".toml"):
            with suppress(NotText, OSError, Unavailable):
                _scrub_file(path, post_id, secrets)
        with suppress(Unavailable):
            data = files.read(path)
            if any(secret in data for secret in secrets):
                remaining.append(f"The same text stands in {place.shown(path)}")
            elif offsets := [data.find(word) for word in telltales if word in data]:
                line = data.count(b"\n", 0, min(offsets)) + 1
                remaining.append(f"A word of the text that looks like a key stands in {place.shown(path)}, line {line}")
    return remaining


def _files_around_board(place: Place) -> list[str]:
    """The files under `.agent/`, and those named after the board wherever it lies, unless they are in use."""
    folder, board_name = os.path.split(place.file)
    paths = {os.path.join(folder, name) for name in os.listdir(folder) if name.startswith(board_name)}
    for top, folders, names in os.walk(place.agent_folder):
        # Worktrees have the user's code.
        folders[:] = [each for each in folders if (top, each) != (place.agent_folder, WORKTREES)]
        paths.update(os.path.join(top, name) for name in names)
    in_use = tuple(place.beside(suffix) for suffix in _IN_USE)
    return sorted(
        path for path in paths if os.path.isfile(path) and not (os.path.islink(path) or path.startswith(in_use))
    )


def _scrub_file(path: str, post_id: str, secrets: Sequence[bytes]) -> None:
    data = files.read(path)
    cleaned = redact(Document(data), {post_id})
    for secret in secrets:
        cleaned = cleaned.replace(secret, REDACTED.encode())
    if cleaned != data:
        files.replace(path, cleaned)
