from typing import Annotated

import typer

from board.cli.common import As, BoardPath, Json, opened, show_post, text_from
from board.display.status import briefing_text


def join(
    task: Annotated[str | None, typer.Argument(metavar="TASK", help="What you are working on.")] = None,
    topic: Annotated[list[str] | None, typer.Option(metavar="T", help="Receive this topic's posts.")] = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Say that you are here, and get a briefing: who does what, claims, decisions, and what awaits you.

    \b
    Example:
      board join 'booking form' --as 'Web Dev'
    """
    with opened(board_path, name, as_json) as (board, output):
        board.join(
            text_from(task, None),
            topics=topic or (),
            show=lambda briefing: output.deliver(briefing.to_json, lambda: briefing_text(briefing)),
        )


def leave(
    changed: Annotated[list[str] | None, typer.Argument(metavar="PATH...", help="The files you changed.")] = None,
    note: Annotated[str, typer.Option("-m", "--message", metavar="TEXT", help="A last word.")] = "",
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Release everything, and tell everyone which files you changed.

    \b
    Example:
      board leave src/cart.py tests/test_cart.py --as 'Web Dev'
    """
    with opened(board_path, name, as_json) as (board, output):
        show_post(output, board.leave(changed or (), note))


def heartbeat(name: As = None, board_path: BoardPath = None, as_json: Json = False) -> None:
    """Show that you are alive, and keep your claims. Every other command does so too.

    \b
    Example:
      board heartbeat --as 'Web Dev'
    """
    with opened(board_path, name, as_json) as (board, output):
        board.heartbeat()
        output.show(lambda: {"name": board.agent}, lambda: "")
