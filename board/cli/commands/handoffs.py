"""The commands for typed messages and the files that carry them."""

from typing import Annotated

import typer

from board.actions.arguments import read_text
from board.cli.options import (
    All,
    As,
    BoardPath,
    BodyFile,
    Id,
    Json,
    Key,
    NotifyPr,
    Payload,
    Text,
    To,
    Ttl,
    Type,
    Verdict,
    check_one_stdin,
    payload_from,
    text_from,
)
from board.cli.output import opened, shown_path
from board.document.kinds import kinds_made_by
from board.document.text import gist
from board.errors import InvalidInput
from board.store.templates import template
from board.wording import alternatives

_SEND_FORMS = {"request": "REQUEST_FORM.md", "result": "INTEGRATION-RESPONSE.md"}
_DEAD_LETTERS_LISTED = 20


def send(
    intent: Annotated[str, typer.Argument(metavar="INTENT", help=f"{alternatives(kinds_made_by('send'))}.")] = "",
    text: Text = None,
    more_ids: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="ID...")] = None,
    to: To = None,
    re: Annotated[str | None, typer.Option(metavar="ID", help="The request, or the error to retry.")] = None,
    type_: Type = None,
    payload: Payload = None,
    form: Annotated[str | None, typer.Option(metavar="FILE", help="A filled request or response form.")] = None,
    form_template: Annotated[bool, typer.Option("--form-template", help="Print the blank form.")] = False,
    verdict: Verdict = None,
    code: Annotated[str | None, typer.Option(metavar="C", help="An error's code, as TIMEOUT.")] = None,
    retryable: Annotated[bool, typer.Option("--retryable", help="Trying again may get past the error.")] = False,
    path: Annotated[list[str] | None, typer.Option("--path", metavar="PATH", help="A claim to hand off.")] = None,
    based_on: Annotated[list[str] | None, typer.Option(metavar="ID...", help="The posts that this rests on.")] = None,
    confidence: Annotated[float | None, typer.Option(metavar="0..1", help="How sure you are.")] = None,
    ttl: Ttl = None,
    key: Key = None,
    notify_pr: NotifyPr = None,
    body_file: BodyFile = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Send a checked message. A request is open until its result or error; a handoff passes it or your claims on.

    \b
    Example:
      board send request 'Review the fares' --to QA --type task --payload task.json --as 'API Dev'
    """
    with opened(board_path, name, as_json) as (board, output):
        if form_template:
            blank = template(_SEND_FORMS.get(intent, _SEND_FORMS["request"])).rstrip()
            output.show(lambda: {"form": blank}, lambda: blank)
            return
        if more_ids and not based_on:
            raise InvalidInput("bad-usage", "The text is one argument. Put it in quotes.")
        check_one_stdin(text, body_file, payload, form)
        # Ids may follow one --based-on with spaces or commas between them.
        ids = " ".join([*(based_on or ()), *(more_ids or ())]).replace(",", " ").split()
        posted = board.send(
            intent,
            text_from(text, body_file),
            to=to or (),
            re=re,
            type=type_,
            payload=payload_from(payload),
            form=None if form is None else read_text(form),
            ttl=ttl,
            key=key,
            paths=path or (),
            code=code,
            retryable=retryable,
            verdict=verdict,
            confidence=confidence,
            based_on=ids,
        )
        if notify_pr:
            board.notify_pr(posted, notify_pr)
        output.show_post(posted)


def export(
    post_id: Id,
    folder: Annotated[str, typer.Option("-o", "--output", metavar="FOLDER", help="Where to write it.")] = ".",
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Write a request as FEEDBACK-<name>.md, with the form for its response. An earlier one is kept as -v1, -v2.

    \b
    Example:
      board export k3f9
    """
    with opened(board_path, name, as_json) as (board, output):
        paths = [str(path) for path in board.export(post_id, folder=folder)]
        output.show(lambda: {"path": paths[0], "paths": paths}, lambda: "\n".join(map(shown_path, paths)))


def import_(
    source: Annotated[str, typer.Argument(metavar="FILE", help="A file, or REV:FILE from another branch.")],
    author: Annotated[
        str | None, typer.Option("--from", metavar="NAME", help="Its writer, if it does not say.")
    ] = None,
    re: Annotated[str | None, typer.Option(metavar="ID", help="Its request, if it does not say.")] = None,
    verdict: Verdict = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Post an INTEGRATION-RESPONSE.md, INTEGRATION-QUESTIONS.md or STATUS-<name>.md in its writer's name, once.

    \b
    Example:
      board import origin/docs-worker:INTEGRATION-RESPONSE.md
    """
    with opened(board_path, name, as_json) as (board, output):
        output.show_post(board.import_file(source, author=author, re=re, verdict=verdict))


def dead_letters(everything: All = False, name: As = None, board_path: BoardPath = None, as_json: Json = False) -> None:
    """List the messages that were rejected on this machine. It keeps 100, and --json has each one whole.

    \b
    Example:
      board dead-letters --json
    """
    with opened(board_path, name, as_json) as (board, output):
        letters = board.dead_letters()
        shown = letters if everything else letters[-_DEAD_LETTERS_LISTED:]
        lines = [
            gist(
                f"{letter.time.astimezone():%m-%d %H:%M} {letter.sender} {letter.type or 'untyped'}: {letter.reason}",
                400,
            )
            for letter in shown
        ]
        if len(shown) < len(letters):
            lines.append(f"… {len(letters) - len(shown)} more: add --all")
        output.show(
            lambda: {"dead_letters": [letter.to_json() for letter in letters]}, lambda: "\n".join(lines) or "None."
        )
