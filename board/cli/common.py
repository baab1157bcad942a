"""The options that commands share, and reading text from outside the command line."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from board.api import Board
from board.cli.output import Output
from board.display.posts import receipt
from board.document.model import MAX_BODY_FILE_BYTES, Post
from board.document.text import NotText, decode, printable
from board.errors import BoardError, InvalidInput

As = Annotated[
    str | None, typer.Option("--as", metavar="NAME", help="Your name. Default: BOARD_AGENT, or your session's.")
]
BoardPath = Annotated[
    str | None, typer.Option("--board", metavar="PATH", help="Default: BOARD_FILE, or .agent/temp/board.md.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Text = Annotated[str | None, typer.Argument(metavar="TEXT", help="The text, or - for standard input.")]
BodyFile = Annotated[str | None, typer.Option(metavar="FILE", help="Take the text from a file.")]
Id = Annotated[str, typer.Argument(metavar="ID", help="A post's id, or its first characters.")]
To = Annotated[list[str] | None, typer.Option(metavar="NAME", help="An addressee, or human. Repeat for more.")]
Key = Annotated[str | None, typer.Option(metavar="K", help="A repeat with the same key adds nothing.")]
Ttl = Annotated[str | None, typer.Option(metavar="TIME", help="Let it lapse after this long, as 2h.")]
Timeout = Annotated[str, typer.Option(metavar="TIME", help="Give up after this long, with exit code 4.")]
Limit = Annotated[int | None, typer.Option(metavar="N", min=1, help="Show up to N posts, uncut.")]
All = Annotated[bool, typer.Option("--all", help="Show everything, uncut.")]
Type = Annotated[str | None, typer.Option("--type", metavar="T", help="The payload's schema: review, or review.v1.")]
Payload = Annotated[str | None, typer.Option(metavar="FILE", help="A JSON file, or - for standard input.")]
NotifyPr = Annotated[int | None, typer.Option(metavar="N", min=1, help="Also leave a pointer on this pull request.")]


@contextmanager
def opened(path: str | None, name: str | None, as_json: bool, is_live: bool = False) -> Iterator[tuple[Board, Output]]:
    output = Output(as_json, is_live)
    try:
        yield Board(path, agent=name, notify=output.notify), output
    except BoardError as error:
        output.flush(after=error)
        raise
    output.flush()


def show_post(output: Output, post: Post) -> None:
    output.show(lambda: {"post": post.to_json()}, lambda: receipt(post))


def shown(path: str | os.PathLike[str]) -> str:
    return printable(os.fspath(path).removeprefix(os.getcwd() + os.sep))


def check_one_stdin(*sources: str | None) -> None:
    if sources.count("-") > 1:
        raise InvalidInput("bad-usage", "Only one thing can come from standard input. Put the other in a file.")


def text_from(text: str | None, body_file: str | None) -> str:
    if text is not None and body_file is not None:
        raise InvalidInput("bad-usage", "Give the text as an argument or with --body-file, not both.")
    source = "-" if text == "-" else body_file
    return text or "" if source is None else read_text(source)


def read_text(path: str) -> str:
    """A file, or standard input for `-`. Stops reading soon after the limit of a post."""
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            data = file.read(MAX_BODY_FILE_BYTES + 1)
        if len(data) > MAX_BODY_FILE_BYTES:
            raise InvalidInput("too-large", "A post holds at most 64 KiB. Commit the text and post its path.")
        return decode(data)
    except OSError as error:
        raise InvalidInput("unreadable", f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except NotText as error:
        raise InvalidInput("not-text", f"{path}: line {error.line} {error.cause}.") from None


def payload_from(path: str | None) -> object:
    if path is None:
        return None
    from board.actions.messages import JsonText

    return JsonText(read_text(path))
