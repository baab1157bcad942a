"""The commands for claims: `claim`, `release`, `check` and `heartbeat`."""

import time
from typing import Annotated

import typer

from board.actions.claims.check import Held
from board.cli.options import As, BoardPath, Json, Key, Lease, Paths, Resources, Timeout, Why
from board.cli.output import opened
from board.document.text import printable
from board.records import unwrap


def claim(
    paths: Paths = None,
    why: Why = "",
    resource: Resources = None,
    ttl: Lease = None,
    wait: Annotated[bool, typer.Option("--wait", help="Queue until the paths are free.")] = False,
    timeout: Timeout = "10m",
    take: Annotated[
        str | None, typer.Option(metavar="WHY", help="Take them from a holder who is idle or gone.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="With --take: even from an active holder.")] = False,
    key: Key = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Reserve paths: all of them, or none and exit code 3. Any command of yours keeps the lease alive.

    \b
    Example:
      board claim src/cart.py 'tests/cart_*.py' -m 'discounts' --as 'Web Dev'
    """
    with opened(board_path, name, as_json, is_live=wait) as (board, output):
        posted = board.claim(
            paths or (),
            why,
            resources=resource or (),
            ttl=ttl,
            wait=wait,
            timeout=timeout,
            take=take,
            force=force,
            key=key,
        )
        output.show_post(posted)


def release(
    paths: Paths = None,
    why: Why = "",
    resource: Resources = None,
    to: Annotated[str | None, typer.Option(metavar="NAME", help="Hand them to this agent instead.")] = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Free these paths, or without any, all of yours.

    \b
    Example:
      board release src/cart.py --to 'API Dev' --as 'Web Dev'
    """
    with opened(board_path, name, as_json) as (board, output):
        if posted := board.release(paths or (), why, resources=resource or (), to=to):
            output.show_post(posted)
        else:
            output.show(lambda: {"post": None}, lambda: "You hold nothing there now." if paths else "You hold nothing.")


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
        message = output.completed(held.message)
        error = {"code": held.code, "message": message}
        output.show(lambda: {"claims": [each.to_json() for each in claims], "error": error}, lambda: printable(message))
        if board.agent is None:
            output.notify("If that is you, say so with --as NAME, or set BOARD_AGENT.")
        return held.exit_code


def heartbeat(name: As = None, board_path: BoardPath = None, as_json: Json = False) -> None:
    """Show that you are alive, and keep your claims. Every other command does so too.

    \b
    Example:
      board heartbeat --as 'Web Dev'
    """
    with opened(board_path, name, as_json) as (board, output):
        board.heartbeat()
        output.show(lambda: {"name": board.agent}, lambda: "")
