from typing import Annotated

import typer

from board.cli.opening import opened
from board.cli.options import As, BoardPath, Json
from board.display.tasks import takeover_text
from board.records import unwrap


def takeover(
    other: Annotated[str, typer.Argument(metavar="NAME", help="The agent who has gone.")],
    force: Annotated[bool, typer.Option("--force", help="Even from an active agent.")] = False,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Move an agent's tasks, its claims and the questions that it owes to you, and say where its work lies.

    \b
    Example:
      board takeover 'API Dev' --as 'Web Dev'
    """
    with opened(board_path, name, as_json) as (board, output):
        found = board.takeover(other, force=force)
        output.show(found.to_json, lambda: takeover_text(unwrap(found), board.agent))
