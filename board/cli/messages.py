from typing import Annotated

import typer

from board.cli import common
from board.cli.common import As, BoardPath, BodyFile, Id, Json, Key, Text, To, opened, show_post, text_from
from board.document.text import gist
from board.errors import InvalidInput
from board.storage.templates import template

Verdict = Annotated[str | None, typer.Option(metavar="V", help="ALL PASSING, ISSUES FOUND or NEED HELP.")]
_FORMS = {"request": "REQUEST_FORM.md", "result": "INTEGRATION-RESPONSE.md"}
_LISTED = 20


def send(
    intent: Annotated[str, typer.Argument(metavar="INTENT", help="request, result, error or handoff.")] = "",
    text: Text = None,
    more_ids: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="ID...")] = None,
    to: To = None,
    re: Annotated[str | None, typer.Option(metavar="ID", help="The request, or the error to retry.")] = None,
    type_: common.Type = None,
    payload: common.Payload = None,
    form: Annotated[str | None, typer.Option(metavar="FILE", help="A filled request or response form.")] = None,
    form_template: Annotated[bool, typer.Option("--form-template", help="Print the blank form.")] = False,
    verdict: Verdict = None,
    code: Annotated[str | None, typer.Option(metavar="C", help="An error's code, as TIMEOUT.")] = None,
    retryable: Annotated[bool, typer.Option("--retryable", help="Trying again may get past the error.")] = False,
    path: Annotated[list[str] | None, typer.Option("--path", metavar="PATH", help="A claim to hand off.")] = None,
    based_on: Annotated[list[str] | None, typer.Option(metavar="ID...", help="The posts that this rests on.")] = None,
    confidence: Annotated[float | None, typer.Option(metavar="0..1", help="How sure you are.")] = None,
    ttl: common.Ttl = None,
    key: Key = None,
    notify_pr: common.NotifyPr = None,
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
            blank = template(_FORMS.get(intent, _FORMS["request"])).rstrip()
            output.show(lambda: {"form": blank}, lambda: blank)
            return
        if more_ids and not based_on:
            raise InvalidInput("bad-usage", "The text is one argument. Put it in quotes.")
        common.check_one_stdin(text, body_file, payload, form)
        posted = board.send(
            intent, text_from(text, body_file), to=to or (), re=re, type=type_, payload=common.payload_from(payload),
            form=None if form is None else common.read_text(form), ttl=ttl, key=key, paths=path or (), code=code,
            retryable=retryable, verdict=verdict, confidence=confidence,
            based_on=" ".join((*(based_on or ()), *(more_ids or ()))).replace(",", " ").split(),
        )  # fmt: skip
        if notify_pr:
            board.notify_pr(posted, notify_pr)
        show_post(output, posted)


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
        output.show(lambda: {"path": paths[0], "paths": paths}, lambda: "\n".join(map(common.shown, paths)))


def import_file(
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
        show_post(output, board.import_file(source, author=author, re=re, verdict=verdict))


def dead_letters(
    everything: common.All = False, name: As = None, board_path: BoardPath = None, as_json: Json = False
) -> None:
    """List the last 100 messages that were rejected on this machine. --json has each one whole.

    \b
    Example:
      board dead-letters --json
    """
    with opened(board_path, name, as_json) as (board, output):
        letters = board.dead_letters()
        shown = letters if everything else letters[-_LISTED:]
        lines = [
            gist(f"{each.time.astimezone():%m-%d %H:%M} {each.sender} {each.type or 'untyped'}: {each.reason}", 400)
            for each in shown
        ]
        lines += [f"… {len(letters) - len(shown)} more: add --all"] * (len(shown) < len(letters))
        output.show(lambda: {"dead_letters": [each.to_json() for each in letters]}, lambda: "\n".join(lines) or "None.")
