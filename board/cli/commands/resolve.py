from functools import partial
from typing import Annotated

import typer

from board.cli.input import text_from
from board.cli.opening import opened
from board.cli.options import As, BoardPath, BodyFile, Json
from board.display.posts import receipt
from board.records import unwrap


def resolve(
    words: Annotated[
        list[str],
        typer.Argument(metavar="ID... [TEXT]", help="The posts to close, then any text, or - for standard input."),
    ],
    body_file: BodyFile = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Close questions, blockers, requests or errors: all of them, or none. Anyone may.

    \b
    Example:
      board resolve w8d1 'The sandbox account exists now.' --as Manager
    """
    with opened(board_path, name, as_json) as (board, output):
        closings = board.resolve_several(words, partial(text_from, body_file=body_file))
        if len(closings) == 1:
            output.show_post(closings[0])
        else:
            output.show(
                lambda: {"post": closings[0].to_json(), "posts": [post.to_json() for post in closings]},
                lambda: "\n".join(f"{receipt(unwrap(post))}, which closes {post.re}" for post in closings),
            )
