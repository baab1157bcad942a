from typing import Annotated

import typer

from board.actions.reading import Page
from board.cli.common import All, As, BoardPath, Json, Limit, Timeout, opened
from board.cli.output import Output
from board.display.posts import LISTED_BODY, inbox_text, page_text


def status(everything: All = False, name: As = None, board_path: BoardPath = None, as_json: Json = False) -> None:
    """Show open blockers and questions, claims, queues, deadlocks, your requests, and who is here.

    \b
    Example:
      board status
    """
    from board.display.status import SHORT_LIMIT, status_text

    with opened(board_path, name, as_json) as (board, output):
        found = board.status(limit=None if everything or as_json else SHORT_LIMIT)
        if output.is_terminal:
            from board.cli.terminal import print_status

            print_status(found, everything)
        else:
            output.show(found.to_json, lambda: status_text(found, everything))


def read(
    post_id: Annotated[str | None, typer.Argument(metavar="ID", help="Show this post's thread, uncut.")] = None,
    kind: Annotated[str | None, typer.Option(metavar="K", help="Only this kind, as decision.")] = None,
    author: Annotated[str | None, typer.Option("--from", metavar="NAME", help="Only this author.")] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="As 2h, or 2026-03-02 10:00 +01:00.")] = None,
    grep: Annotated[str | None, typer.Option(metavar="TEXT", help="Only posts with this text, in any case.")] = None,
    trace: Annotated[str | None, typer.Option(metavar="T", help="Only one run of typed messages.")] = None,
    archived: Annotated[bool, typer.Option("--archived", help="Search the archives too.")] = False,
    limit: Limit = None,
    everything: All = False,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Show the latest 20 posts, oldest first. This marks nothing as read.

    \b
    Example:
      board read --kind decision --since 2h
    """
    with opened(board_path, name, as_json) as (board, output):
        page = board.read(
            post_id, kind=kind, author=author, since=since, grep=grep, trace=trace, archived=archived,
            limit=0 if everything else limit,
        )  # fmt: skip
        width = None if post_id or limit or everything else LISTED_BODY
        more, reader = "add --limit N or --all", board.agent if post_id else None
        if output.is_terminal and page.posts:
            from board.cli.terminal import print_page

            print_page(page, width, more, reader)
        else:
            output.show(page.to_json, lambda: page_text(page, width, more, reader) or "No posts.")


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
        board.inbox(
            peek=peek, limit=0 if everything else limit, show=lambda page: _show(output, page, board.agent, whole)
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
        board.wait(post_id, timeout=timeout, show=lambda page: _show(output, page, board.agent, bool(post_id)))


def _show(output: Output, page: Page, reader: str | None, whole: bool) -> None:
    output.deliver(page.to_json, lambda: inbox_text(page, reader or "", whole))
