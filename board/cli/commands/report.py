import sys
from typing import Annotated

import typer

from board.cli.opening import opened
from board.cli.options import (
    As,
    BoardPath,
    Json,
)
from board.cli.output import shown_path
from board.errors import InvalidInput


def report(
    file: Annotated[str | None, typer.Argument(metavar="FILE", help="An archive. Default: the board.")] = None,
    destination: Annotated[
        str | None,
        typer.Option(
            "-o",
            "--output",
            metavar="PATH",
            help="Where to write, or - for standard output. Default: beside the board; for FILE, in this folder.",
        ),
    ] = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Write the board or an archive as one HTML page that needs no network: open items, a timeline, decisions and
    threads.

    \b
    Example:
      board report --output report.html
    """
    from board.display.report import report_page

    if destination == "-" and as_json:
        raise InvalidInput("bad-usage", "--json prints the page's path, so it does not go with --output -.")
    with opened(board_path, name, as_json) as (board, output):
        found = board.report(file)
        page = report_page(found)
        if destination == "-":
            sys.stdout.buffer.write(page.encode(errors="replace"))
            return
        path = board.save_report(found, page, destination)
        output.show(lambda: {"path": path}, lambda: f"Wrote {shown_path(path)}")
