"""How a command gets its `Board`, with the notices going to the output."""

from collections.abc import Iterator
from contextlib import contextmanager

from board.api import Board, FrontEnd
from board.cli.options import ALLOWS_SECRETS
from board.cli.output import Output


@contextmanager
def opened(
    path: str | None, name: str | None, as_json: bool, is_live: bool = False, is_guard: bool = False
) -> Iterator[tuple[Board, Output]]:
    """The board and the output for one command. A guard goes on past broken settings or an unreadable board."""
    with Output(as_json, is_live) as output:
        front_end = FrontEnd(on_fault=output.notify if is_guard else None)
        yield (
            Board(path, agent=name, notify=output.notify, allow_secrets=ALLOWS_SECRETS.get(), _front_end=front_end),
            output,
        )
