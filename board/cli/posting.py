from typing import Annotated

import typer

from board.cli import common
from board.cli.common import As, BoardPath, BodyFile, Id, Json, Key, Text, To, opened, show_post, text_from
from board.display.posts import page_text, receipt
from board.errors import InvalidInput


def post(
    kind: Annotated[str, typer.Argument(metavar="KIND", help="status, decision, question, blocker or claim.")],
    text: Text = None,
    to: To = None,
    re: Annotated[
        str | None, typer.Option(metavar="ID", help="The post this follows. A decision supersedes it.")
    ] = None,
    done: Annotated[bool, typer.Option("--done", help="Mark a status as finished work.")] = False,
    ttl: common.Ttl = None,
    key: Key = None,
    path: Annotated[list[str] | None, typer.Option("--path", metavar="PATH", help="What a claim is for.")] = None,
    topic: Annotated[str | None, typer.Option(metavar="T", help="Deliver it to those who joined this topic.")] = None,
    type_: common.Type = None,
    payload: common.Payload = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait until the question or blocker is closed.")] = False,
    timeout: common.Timeout = "10m",
    notify_pr: common.NotifyPr = None,
    body_file: BodyFile = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Post a status, decision, question or blocker. The first post makes the board.

    \b
    Example:
      board post question 'Which port?' --to 'API Dev' --as 'Web Dev'
    """
    with opened(board_path, name, as_json, is_live=wait) as (board, output):
        if wait:
            from board.document.times import read_duration

            read_duration(timeout)
            if kind.lower() not in ("question", "blocker"):
                raise InvalidInput("bad-usage", "--wait goes with a question or blocker. For paths: board claim --wait")
        common.check_one_stdin(text, body_file, payload)
        posted = board.post(
            kind, text_from(text, body_file), to=to or (), re=re, done=done, ttl=ttl, key=key, paths=path or (),
            topic=topic, type=type_, payload=common.payload_from(payload),
        )  # fmt: skip
        if notify_pr:
            board.notify_pr(posted, notify_pr)
        if not wait:
            show_post(output, posted)
            return
        output.notify(f"{receipt(posted)}; waiting until it is closed.")
        board.wait(
            posted.id,
            timeout=timeout,
            show=lambda page: output.deliver(
                lambda: {"post": posted.to_json(), **page.to_json()},
                lambda: page_text(page, None, f"board read {posted.id}"),
            ),
        )


def reply(
    post_id: Id,
    text: Text = None,
    to: To = None,
    key: Key = None,
    notify_pr: common.NotifyPr = None,
    body_file: BodyFile = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Answer a question that is for you, which closes it, or comment on any other post.

    \b
    Example:
      board reply k3f9 'Port 8080.' --as 'API Dev'
    """
    with opened(board_path, name, as_json) as (board, output):
        posted = board.reply(post_id, text_from(text, body_file), to=to or (), key=key)
        if notify_pr:
            board.notify_pr(posted, notify_pr)
        show_post(output, posted)


def resolve(
    post_id: Id,
    text: Text = None,
    body_file: BodyFile = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Close a question, blocker, request or error. Anyone may.

    \b
    Example:
      board resolve w8d1 'The sandbox account exists now.' --as Manager
    """
    with opened(board_path, name, as_json) as (board, output):
        show_post(output, board.resolve(post_id, text_from(text, body_file)))
