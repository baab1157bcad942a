"""The commands that write and read posts."""

from functools import partial
from typing import Annotated

import typer

from board.actions.posts.read import UnreadHeaders
from board.cli.options import (
    All,
    As,
    BoardPath,
    BodyFile,
    Id,
    Json,
    Key,
    Limit,
    NotifyPr,
    Payload,
    Text,
    Timeout,
    To,
    Ttl,
    Type,
    check_one_stdin,
    payload_from,
    text_from,
)
from board.cli.output import Output, opened
from board.document.kinds import KINDS, OPENING, kinds_made_by
from board.document.markers import Marked, misspelt_kind, read_typed_marker
from board.document.times import read_duration
from board.errors import InvalidInput
from board.records import Page, unwrap
from board.views.posts import LISTED_BODY, inbox_text, page_text, receipt, to_paste
from board.wording import alternatives, quoted

Several = list[str] | None


def post(
    kind: Annotated[str | None, typer.Argument(metavar="KIND", help=f"{alternatives(kinds_made_by('post'))}.")] = None,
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
    job: Annotated[str | None, typer.Option(metavar="NAME", help="Let a decision end with this job.")] = None,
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
        given = _post_kind_and_text(kind, text, body_file)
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
            job=job,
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
                lambda: page_text(unwrap(page), None, to_paste(f"read {posted.id}")),
            )

        output.notify(f"{receipt(unwrap(posted))}; waiting until it is closed.")
        board.wait(posted.id, timeout=timeout, show=show)


def reply(
    post_id: Id,
    text: Text = None,
    to: To = None,
    key: Key = None,
    notify_pr: NotifyPr = None,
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
        output.show_post(posted)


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


def retract(
    post_id: Id,
    why: Annotated[str | None, typer.Argument(metavar="WHY", help="The reason, or - for standard input.")] = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Withdraw a post of yours. A decision is no longer in force, and what an answer had closed is open again.

    \b
    Example:
      board retract k3f9 'That port is taken.' --as 'API Dev'
    """
    with opened(board_path, name, as_json) as (board, output):
        output.show_post(board.retract(post_id, text_from(why, None)))


def inbox(
    peek: Annotated[bool, typer.Option("--peek", help="Mark nothing as read.")] = False,
    limit: Limit = None,
    everything: All = False,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Show the questions that you owe, then what is new for you. What is shown counts as read.

    \b
    Example:
      board inbox --as 'API Dev'
    """
    with opened(board_path, name, as_json) as (board, output):
        whole = bool(everything or limit)

        def show(page: Page) -> None:
            output.deliver(page.to_json, lambda: inbox_text(unwrap(page), board.agent or "", whole))

        board.inbox(peek=peek, limit=0 if everything else limit, show=show)


def read(
    post_id: Annotated[str | None, typer.Argument(metavar="ID", help="Show this post's thread, uncut.")] = None,
    grep: Annotated[Several, typer.Option(metavar="WORDS", help="Only posts with all these words.")] = None,
    kind: Annotated[Several, typer.Option(metavar="K", help="Only these kinds, as decision,question.")] = None,
    author: Annotated[Several, typer.Option("--from", metavar="NAME", help="Only these authors.")] = None,
    to: Annotated[Several, typer.Option(metavar="NAME", help="Only posts to these names.")] = None,
    path: Annotated[Several, typer.Option("--path", metavar="PATH", help="Only posts that claim or name it.")] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="As 2h, yesterday or 2026-03-02 10:00.")] = None,
    only_open: Annotated[bool, typer.Option("--open", help="Only what is not closed yet.")] = False,
    in_force: Annotated[bool, typer.Option("--in-force", help="Only the decisions in force.")] = False,
    trace: Annotated[str | None, typer.Option(metavar="T", help="Only one run of typed messages.")] = None,
    archived: Annotated[bool, typer.Option("--archived", help="Search the archives too.")] = False,
    limit: Limit = None,
    everything: All = False,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Show the latest 20 posts, oldest first. A thread that you read leaves your inbox; a list marks nothing as read.

    \b
    Example:
      board read --grep 'toml extra' --since yesterday
    """
    with opened(board_path, name, as_json) as (board, output):
        width = None if post_id or limit or everything else LISTED_BODY
        reader = board.agent if post_id else None
        board.read(
            post_id,
            kind=kind,
            author=author,
            to=to or (),
            paths=path or (),
            since=since,
            grep=" ".join(grep) if grep else None,
            trace=trace,
            open=only_open,
            in_force=in_force,
            archived=archived,
            limit=0 if everything else limit,
            show=lambda page: _show_read_page(output, page, width, reader),
        )


def wait(
    post_id: Annotated[str | None, typer.Option("--for", metavar="ID", help="Wait until this post is closed.")] = None,
    timeout: Timeout = "10m",
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Block until your inbox has something new, and show it. Your claims stay alive meanwhile.

    \b
    Example:
      board wait --for k3f9 --timeout 5m --as 'Web Dev'
    """
    with opened(board_path, name, as_json, is_live=True) as (board, output):

        def show(page: Page) -> None:
            output.deliver(page.to_json, lambda: inbox_text(unwrap(page), board.agent or "", whole=bool(post_id)))

        board.wait(post_id, timeout=timeout, show=show)


def _post_kind_and_text(first: str | None, second: str | None, body_file: str | None) -> Marked:
    """The kind and the text that the arguments of `post` give.

    A lone argument is the text, unless it is a kind or the text comes from a file.
    """
    if first is not None and (second is not None or body_file is not None or first.lower() in KINDS):
        return Marked(first, text_from(second, body_file))
    if first and (meant := misspelt_kind(first)):
        advice = f"Did you mean {meant}? To post that one word: board post status {quoted(first)}"
        raise InvalidInput("unknown-kind", f'"{first}" is not a kind, and there is no text. {advice}')
    return read_typed_marker(text_from(first, body_file))


def _show_read_page(output: Output, page: Page, width: int | None, reader: str | None) -> None:
    more = "add --limit N or --all"
    if output.is_terminal and page.posts:
        from board.views.terminal import print_page

        print_page(unwrap(page), width, more, reader)
    else:
        if_empty = "" if output.has_warned(UnreadHeaders) else "No posts."
        output.deliver(page.to_json, lambda: page_text(unwrap(page), width, more, reader) or if_empty)
