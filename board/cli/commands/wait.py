from typing import Annotated

import typer

from board.cli.opening import opened
from board.cli.options import As, BoardPath, Json, Timeout
from board.display.posts import inbox_text
from board.records import Page, unwrap


def wait(
    post_id: Annotated[str | None, typer.Option("--for", metavar="ID", help="Wait until this post is closed.")] = None,
    timeout: Timeout = "10m",
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Block until your inbox has something new, and show it. Your claims stay alive meanwhile.

    \b
    Example:
      board wait --for k3f9 --timeout 5m --as 'Web Dev'
    """
    with opened(board_path, name, as_json, is_live=True) as (board, output):

        def show(page: Page) -> None:
            output.deliver(page.to_json, lambda: inbox_text(unwrap(page), board.agent or "", whole=bool(post_id)))

        board.wait(post_id, timeout=timeout, show=show)
