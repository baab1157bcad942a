"""How a command gets its seat at the board, with its notices going to the output."""

from collections.abc import Iterator
from contextlib import contextmanager

from board.actions.seat import Seat
from board.actions.team.guarded import why_unguarded, with_sandbox_named
from board.actions.writing import WritingContext
from board.cli.options import ALLOWS_SECRETS
from board.cli.output import Output
from board.errors import BoardError


@contextmanager
def seated(
    path: str | None, name: str | None, as_json: bool, is_live: bool = False
) -> Iterator[tuple[WritingContext, Output]]:
    """For a command that calls its action itself, without loading the public library."""
    with Output(as_json, is_live) as output:
        context = Seat(path, name=name, notify=output.notify, allow_secrets=ALLOWS_SECRETS.get()).context()
        with telling_of_session(context):
            yield context, output


@contextmanager
def telling_of_session(context: WritingContext) -> Iterator[None]:
    if warning := why_unguarded(context):
        context.notify(str(warning))
    try:
        yield
    except BoardError as error:
        raise with_sandbox_named(context, error) from None
