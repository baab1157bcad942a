import time
from typing import Annotated

import typer

from board.actions.claims.obstacles import Held
from board.cli.opening import opened
from board.cli.options import As, BoardPath, Json, Paths, Resources
from board.document.text import printable
from board.records import unwrap


def check(
    paths: Paths = None,
    resource: Resources = None,
    staged: Annotated[bool, typer.Option("--staged", help="Check the files staged in git.")] = False,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> int:
    """Ask whether others hold these paths, without claiming them. Exit code 3 if so.

    \b
    Example:
      board check src/cart.py --as 'API Dev'
    """
    with opened(board_path, name, as_json, is_guard=staged) as (board, output):
        claims = board.check(paths or (), resources=resource or (), staged=staged)
        if not claims:
            output.show(lambda: {"claims": []}, lambda: "" if staged else "Free.")
            return 0
        held = Held(
            [unwrap(each) for each in claims],
            time.time(),
            paths or [path for each in claims for path in each.paths],
            board.agent,
        )
        error = {"code": held.code, "message": held.message}
        output.show(
            lambda: {"claims": [each.to_json() for each in claims], "error": error}, lambda: printable(held.message)
        )
        if board.agent is None:
            output.notify("If that is you, say so with --as NAME, or set BOARD_AGENT.")
        return held.exit_code
