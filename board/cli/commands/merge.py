from typing import Annotated

import typer

from board.cli.opening import opened
from board.cli.options import As, BoardPath, Json


def merge(
    ancestor: Annotated[str, typer.Argument(metavar="BASE", help="The common ancestor's file.")],
    ours: Annotated[str, typer.Argument(metavar="OURS", help="Our file, which gets the result.")],
    theirs: Annotated[str, typer.Argument(metavar="THEIRS", help="Their file.")],
    _unused: Annotated[list[str] | None, typer.Argument(metavar="[SIZE PATH]", help="Also given by git.")] = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Merge two versions of a board by post. Git runs this; `board setup git` tells it to.

    \b
    Example:
      git config merge.board.driver 'board merge %O %A %B %L %P'
    """
    with opened(board_path, name, as_json) as (board, output):
        board.merge(ancestor, ours, theirs)
        output.show(lambda: {"path": ours}, lambda: "")
