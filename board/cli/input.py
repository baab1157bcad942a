"""Text that comes from a file or from standard input."""

import sys

from board.core.payloads import JsonText
from board.document.model import MAX_BODY_FILE_BYTES
from board.document.text import NotText, decode
from board.errors import InvalidInput
from board.storage.links import check_links


def check_one_stdin(*sources: str | None) -> None:
    if sources.count("-") > 1:
        raise InvalidInput("bad-usage", "Only one thing can come from standard input. Put the other in a file.")


def text_from(text: str | None, body_file: str | None) -> str:
    if text is not None and body_file is not None:
        raise InvalidInput("bad-usage", "Give the text as an argument or with --body-file, not both.")
    if text == "-":
        return read_text("-")
    if body_file is not None:
        return read_text(body_file)
    return text or ""


def payload_from(path: str | None) -> JsonText | None:
    return None if path is None else JsonText(read_text(path))


def read_text(path: str, most_bytes: int = MAX_BODY_FILE_BYTES) -> str:
    """A file, or standard input for `-`. Stops reading soon after the limit."""
    check_links(path)
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            data = file.read(most_bytes + 1)
        if len(data) > most_bytes > MAX_BODY_FILE_BYTES:
            raise InvalidInput("too-large", f"{path} is over {most_bytes // 2**20} MiB. Split it.")
        if len(data) > most_bytes:
            raise InvalidInput("too-large", "A post holds at most 64 KiB. Commit the text and post its path.")
        return decode(data)
    except OSError as error:
        raise InvalidInput("unreadable", f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except NotText as error:
        raise InvalidInput("not-text", f"{path}: line {error.line} {error.cause}.") from None
