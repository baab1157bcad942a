"""The options and arguments that several commands share, and reading text from a file or standard input."""

from contextvars import ContextVar
from typing import Annotated

import typer

from board.actions.arguments import read_text
from board.errors import InvalidInput
from board.store.payloads import JsonText

# Set by `board --allow-secret COMMAND`.
ALLOWS_SECRETS = ContextVar("allows_secrets", default=False)

As = Annotated[
    str | None, typer.Option("--as", metavar="NAME", help="Your name. Default: BOARD_AGENT, or your session's.")
]
BoardPath = Annotated[
    str | None, typer.Option("--board", metavar="PATH", help="Default: BOARD_FILE, or .agent/temp/board.md.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Text = Annotated[str | None, typer.Argument(metavar="TEXT", help="The text, or - for standard input.")]
BodyFile = Annotated[str | None, typer.Option(metavar="FILE", help="Take the text from a file.")]
Id = Annotated[str, typer.Argument(metavar="ID", help="A post's id or its first characters, or a task's JOB/NUMBER.")]
To = Annotated[list[str] | None, typer.Option(metavar="NAME", help="A name, human or all. For several: --to Ada,Dee")]
Key = Annotated[str | None, typer.Option(metavar="K", help="A repeat with the same key adds nothing.")]
Lease = Annotated[str | None, typer.Option(metavar="TIME", help="The lease. Default: 30m, or `lease` in settings.")]
Ttl = Annotated[str | None, typer.Option(metavar="TIME", help="Let it lapse after this long, as 2h.")]
Timeout = Annotated[str, typer.Option(metavar="TIME", help="Give up after this long, with exit code 4.")]
Limit = Annotated[int | None, typer.Option(metavar="N", min=1, help="Show up to N posts, uncut.")]
All = Annotated[bool, typer.Option("--all", help="Show everything, uncut.")]
Type = Annotated[str | None, typer.Option("--type", metavar="T", help="The payload's schema: review, or review.v1.")]
Payload = Annotated[str | None, typer.Option(metavar="FILE", help="A JSON file, or - for standard input.")]
NotifyPr = Annotated[int | None, typer.Option(metavar="N", min=1, help="Also leave a pointer on this pull request.")]
Verdict = Annotated[str | None, typer.Option(metavar="V", help="ALL PASSING, ISSUES FOUND or NEED HELP.")]
Paths = Annotated[
    list[str] | None, typer.Argument(metavar="PATH...", help="Files, folders, quoted globs, or ranges as a.py:1-80.")
]
Resources = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Something that is no file, as gpu.")]
Why = Annotated[str, typer.Option("-m", "--message", metavar="WHY", help="The reason, for others to read.")]


def check_one_stdin(*sources: str | None) -> None:
    if sources.count("-") > 1:
        raise InvalidInput("bad-usage", "Only one thing can come from standard input. Put the other in a file.")


def text_from(text: str | None, body_file: str | None) -> str:
    """The text that a command was given: as an argument, on standard input for `-`, or in a file."""
    if text is not None and body_file is not None:
        raise InvalidInput("bad-usage", "Give the text as an argument or with --body-file, not both.")
    if text == "-":
        return read_text("-")
    if body_file is not None:
        return read_text(body_file)
    return text or ""


def payload_from(path: str | None) -> JsonText | None:
    return None if path is None else JsonText(read_text(path))
