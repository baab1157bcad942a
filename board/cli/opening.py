"""How a command reaches the board through the public library, with its notices going to the output."""

from collections.abc import Iterator
from contextlib import contextmanager

from board.actions.seat import Seat
from board.api import Board, SeatedBoard
from board.cli.options import ALLOWS_SECRETS
from board.cli.output import Output
from board.cli.seating import telling_of_session


@contextmanager
def opened(
    path: str | None, name: str | None, as_json: bool, is_live: bool = False, is_guard: bool = False
) -> Iterator[tuple[Board, Output]]:
    """A guard goes on past broken settings and an unreadable board, and says so."""
    with Output(as_json, is_live) as output:
        on_fault = output.notify if is_guard else None
        seat = Seat(path, name=name, notify=output.notify, allow_secrets=ALLOWS_SECRETS.get(), on_fault=on_fault)
        with telling_of_session(seat.context()):
            yield SeatedBoard(seat), output
