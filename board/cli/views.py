import sys
from typing import Annotated

import typer

from board.cli.common import As, BoardPath, Json, opened, shown
from board.errors import InvalidInput

# How many open posts of each group one frame loads.
_FRAME_LIMIT = 10


def watch(
    once: Annotated[bool, typer.Option("--once", help="Print one frame and exit, as in a pipe.")] = False,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Follow the board live: what needs you (or human), who is active, claims, queues, deadlocks and the latest
    posts. This marks nothing as read. Ctrl-C ends it.

    \b
    Example:
      board watch --as Manager
    """
    from board.cli import live

    if not (once or as_json) and live.is_possible():
        live.run(board_path, name)
        return
    with opened(board_path, name, as_json) as (board, output):
        glance = board._glance(limit=None if as_json else _FRAME_LIMIT)
        output.show(glance.to_json, lambda: live.still_frame(glance))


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
        found = board._report(file)
        page = report_page(found)
        if destination == "-":
            sys.stdout.buffer.write(page.encode(errors="replace"))
            return
        path = str(board._save_report(found, page, destination))
        output.show(lambda: {"path": path}, lambda: f"Wrote {shown(path)}")
