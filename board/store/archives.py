"""The folder of finished boards: naming, finding and reading its archives."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date

from board.document.format_comment import FORMAT_COMMENT_START, read_format_comment
from board.document.model import MAX_BOARD_BYTES, Post
from board.document.parse import Document
from board.document.text import NotText
from board.errors import Unavailable
from board.state.replay import Replay
from board.store import files
from board.store.links import may_follow
from board.store.permissions import make_folders
from board.store.place import DEFAULT_BOARD, Place

# The format comment stands within this many bytes of the top.
_HEAD_BYTES = 65536
_DAY = r"\d{4}-\d\d-\d\d"

# Judges an archive by its text, which costs far less than parsing it.
TextTest = Callable[[str], bool]


def archive_paths(place: Place) -> list[str]:
    """This board's archives, oldest first."""
    folder = place.archive_folder
    if not os.path.isdir(folder):
        return []
    names = [name for name in os.listdir(folder) if is_archive_name(place, name)]
    names.sort(key=_order_of_archive)
    paths = [os.path.join(folder, name) for name in names]
    return [path for path in paths if os.path.isfile(path) and may_follow(path)]


def is_archive_name(place: Place, name: str) -> bool:
    """Whether an archive of this name is this board's. `board-two-DATE.md` is that of a `board-two.md`."""
    stems = {_stem(place)}
    if not os.path.exists(os.path.join(place.project.root, DEFAULT_BOARD)):
        # Archives that a second `board.md` made under the main board's name.
        stems.add(_file_stem(place))
    return any(re.fullmatch(rf"{re.escape(stem)}-(?!.+-{_DAY}).*\.md", name) for stem in stems)


def is_in_archive_folder(path: str) -> bool:
    """Whether the file lies in the archive folder of any project."""
    return os.path.dirname(path).endswith(os.path.join(".agent", "archive"))


def refuse_if_too_large(path: str) -> None:
    """Raise `Unavailable` if the file is over a board's size limit. Only an archive may be larger."""
    if os.path.isfile(path) and os.path.getsize(path) > MAX_BOARD_BYTES and not is_in_archive_folder(path):
        advice = "Check the path. If it is the board, run: board archive --carry"
        raise Unavailable("board-too-large", f"{path} is over 64 MiB, the most that a board holds. {advice}")


def containing(place: Place, text: str) -> list[Post]:
    """The posts of those archives in which this text occurs. The others are not parsed."""
    posts = []
    for path in archive_paths(place):
        data = files.read(path)
        if text.encode() in data:
            posts += Replay(parse(path, data)).posts
    return posts


def parse(path: str, data: bytes) -> Document:
    """Parse a board or an archive. Raises `Unavailable`, naming the path, if it is no text."""
    try:
        return Document(data)
    except NotText as error:
        raise Unavailable("not-text", f"{path}: line {error.line} {error.cause}. Nothing was changed.") from None


def read_archive(path: str) -> Document:
    return parse(path, files.read(path))


def read_archives(place: Place) -> dict[str, Document]:
    return {path: read_archive(path) for path in archive_paths(place)}


def read_some(paths: Iterable[str], is_worth_parsing: TextTest | None) -> Iterator[tuple[str, Document]]:
    """Each archive whose text passes the test, parsed and with its path. Without a test, all of them."""
    for path in paths:
        data = files.read(path)
        # UTF-16 has NUL bytes and would pass no test, but its reader must hear that it cannot be searched.
        if is_worth_parsing is None or b"\0" in data or is_worth_parsing(data.decode(errors="replace")):
            yield path, parse(path, data)


def archived_ids(place: Place) -> set[str]:
    return {post_id for archive in read_archives(place).values() for post_id in archive.by_id}


def generation_of(path: str) -> int:
    with open(path, "rb") as file:
        return generation_in(file.read(_HEAD_BYTES))


def generation_in(data: bytes) -> int:
    """The generation that a board's bytes state, found without parsing them."""
    comment = re.search(rb"(?m)^" + FORMAT_COMMENT_START.encode() + rb".*", data[:_HEAD_BYTES])
    return read_format_comment(comment[0].decode(errors="replace")).generation if comment else 1


def keep_replaced(place: Place, board: Document, day: date, *, mode: int | None, suffix: str = "") -> str | None:
    """Archive a board that another takes the place of. Returns the path, unless it is empty or archived already."""
    same_size = [path for path in archive_paths(place) if os.path.getsize(path) == len(board.data)]
    if not board.posts or any(files.read(path) == board.data for path in same_size):
        return None
    make_folders(place.archive_folder)
    path = free_name(place, day, suffix)
    files.replace(path, board.data, mode=mode)
    return path


def free_name(place: Place, day: date, suffix: str = "") -> str:
    """A path for the next archive. The caller holds the lock, or the sidecar's."""
    stem = _stem(place)
    path, number = os.path.join(place.archive_folder, f"{stem}-{day}{suffix}.md"), 1
    while os.path.lexists(path):
        number += 1
        path = os.path.join(place.archive_folder, f"{stem}-{day}{suffix}-{number}.md")
    return path


def _order_of_archive(name: str) -> tuple[str, int, str]:
    """A sort key by day. On one day, shorter names come first, so that `-10` follows `-9`."""
    day = re.search(_DAY, name)
    return day[0] if day else name, len(name), name


def _stem(place: Place) -> str:
    """How the names of the board's archives start. Those of a second `board.md` must not pass for the main board's."""
    stem = _file_stem(place)
    return place.board_name if stem == "board" or place.is_main_board else stem


def _file_stem(place: Place) -> str:
    return re.sub(r"[\s>]", "_", os.path.splitext(os.path.basename(place.board))[0])
