from typing import Annotated

import typer

from board.cli.opening import opened
from board.cli.options import As, BoardPath, Json
from board.cli.output import shown_path

_HEADER_HELP = "What a header looks like, with the groups author, time, date, to, subject, number or text."


def adopt(
    source: Annotated[str, typer.Argument(metavar="FILE", help="A board that was kept by hand.")],
    is_dry: Annotated[bool, typer.Option("--dry-run", help="Say what was found, and write nothing.")] = False,
    header: Annotated[str | None, typer.Option(metavar="REGEX", help=_HEADER_HELP)] = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Add the posts of a hand-kept file as history, which reaches no inbox and opens nothing. None is added twice.

    \b
    Example:
      board adopt AGENT_CHAT.md --dry-run
      board adopt LOG.md --header '^(?P<author>\\w+) wrote on (?P<time>.+):$'
    """
    from board.display.adoption import adoption_text

    with opened(board_path, name, as_json) as (board, output):
        adoption = board.adopt(source, header=header, dry_run=is_dry)
        archive = shown_path(adoption.archive) if adoption.archive else None
        output.show(adoption.to_json, lambda: adoption_text(adoption, is_dry, archive))
