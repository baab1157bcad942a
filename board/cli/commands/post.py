from typing import Annotated

import typer

from board.cli.input import check_one_stdin, payload_from, text_from
from board.cli.opening import opened
from board.cli.options import As, BoardPath, BodyFile, Json, Key, NotifyPr, Payload, Text, Timeout, To, Ttl, Type
from board.display.posts import page_text, receipt
from board.document.kinds import KINDS, OPENING, made_by
from board.document.markers import Marked, misspelt_kind, read_typed_marker
from board.document.times import read_duration
from board.errors import InvalidInput
from board.records import Page, unwrap
from board.wording import alternatives, quoted


def post(
    kind: Annotated[str | None, typer.Argument(metavar="KIND", help=f"{alternatives(made_by('post'))}.")] = None,
    text: Text = None,
    to: To = None,
    re: Annotated[
        str | None, typer.Option(metavar="ID", help="The post this follows. A decision supersedes it.")
    ] = None,
    done: Annotated[bool, typer.Option("--done", help="Say that this status is finished work.")] = False,
    ttl: Ttl = None,
    key: Key = None,
    path: Annotated[list[str] | None, typer.Option("--path", metavar="PATH", help="What a claim is for.")] = None,
    topic: Annotated[str | None, typer.Option(metavar="T", help="Deliver it to those who joined this topic.")] = None,
    type_: Type = None,
    payload: Payload = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait until the question or blocker is closed.")] = False,
    timeout: Timeout = "10m",
    notify_pr: NotifyPr = None,
    body_file: BodyFile = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Post a status, decision, question or blocker. The first post makes the board.

    Without a KIND, a marker such as 'Q for Ana:', 'Decision:' or 'Blocked:' gives it. Any other text is a status.

    \b
    Example:
      board post question 'Which port?' --to 'API Dev' --as 'Web Dev'
    """
    with opened(board_path, name, as_json, is_live=wait) as (board, output):
        check_one_stdin(kind, text, body_file, payload)
        given = _kind_and_text(kind, text, body_file)
        if wait:
            # Checked now, so that nothing is posted if the wait cannot follow.
            read_duration(timeout)
            if given.kind.lower() not in OPENING:
                raise InvalidInput("bad-usage", "--wait goes with a question or blocker. For paths: board claim --wait")
        posted = board.post(
            given.kind,
            given.text,
            to=[*(to or ()), *given.to],
            re=re,
            done=done or given.done,
            ttl=ttl,
            key=key,
            paths=[*(path or ()), *given.paths],
            topic=topic,
            type=type_,
            payload=payload_from(payload),
        )
        if notify_pr:
            board.notify_pr(posted, notify_pr)
        if not wait:
            output.show_post(posted)
            return

        def show(page: Page) -> None:
            output.deliver(
                lambda: {"post": posted.to_json(), **page.to_json()},
                lambda: page_text(unwrap(page), None, f"board read {posted.id}"),
            )

        output.notify(f"{receipt(unwrap(posted))}; waiting until it is closed.")
        board.wait(posted.id, timeout=timeout, show=show)


def _kind_and_text(first: str | None, second: str | None, body_file: str | None) -> Marked:
    """A lone argument is the text, unless it is a kind or the text comes from a file."""
    if first is not None and (second is not None or body_file is not None or first.lower() in KINDS):
        return Marked(first, text_from(second, body_file))
    if first and (meant := misspelt_kind(first)):
        advice = f"Did you mean {meant}? To post that one word: board post status {quoted(first)}"
        raise InvalidInput("unknown-kind", f'"{first}" is not a kind, and there is no text. {advice}')
    return read_typed_marker(text_from(first, body_file))
