from typing import Annotated

import typer

from board.cli.input import text_from
from board.cli.opening import opened
from board.cli.options import As, BoardPath, Json
from board.display.briefing import briefing_text
from board.records import Briefing, Page, unwrap


def join(
    task: Annotated[str | None, typer.Argument(metavar="TASK", help="What you are working on.")] = None,
    topic: Annotated[list[str] | None, typer.Option(metavar="T", help="Receive this topic's posts.")] = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Say that you are here, and get a briefing: what you hold and owe, where you left off, who is here, and decisions.

    \b
    Example:
      board join 'booking form' --as 'Web Dev'
    """
    with opened(board_path, name, as_json) as (board, output):

        def show(briefing: Briefing) -> Page | None:
            text, shown = briefing_text(unwrap(briefing))
            output.deliver(briefing.to_json, lambda: text)
            return None if as_json else Page(shown)

        board.join(text_from(task, None), topics=topic or (), show=show)
