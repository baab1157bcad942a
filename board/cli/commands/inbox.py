from typing import Annotated

import typer

from board.cli.opening import opened
from board.cli.options import All, As, BoardPath, Json, Limit
from board.display.posts import inbox_text
from board.records import Page, unwrap


def inbox(
    peek: Annotated[bool, typer.Option("--peek", help="Mark nothing as read.")] = False,
    limit: Limit = None,
    everything: All = False,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Show the questions that you owe, then what is new for you. What is shown counts as read.

    \b
    Example:
      board inbox --as 'API Dev'
    """
    with opened(board_path, name, as_json) as (board, output):
        whole = bool(everything or limit)

        def show(page: Page) -> None:
            output.deliver(page.to_json, lambda: inbox_text(unwrap(page), board.agent or "", whole))

        board.inbox(peek=peek, limit=0 if everything else limit, show=show)
