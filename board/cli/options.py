"""The options and arguments that several commands share."""

from contextvars import ContextVar
from typing import Annotated

import typer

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
Id = Annotated[str, typer.Argument(metavar="ID", help="A post's id, or its first characters.")]
To = Annotated[list[str] | None, typer.Option(metavar="NAME", help="A name, human or all. For several: --to Ada,Dee")]
Key = Annotated[str | None, typer.Option(metavar="K", help="A repeat with the same key adds nothing.")]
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
