from typing import Annotated

import typer

from board.cli.opening import opened
from board.cli.options import All, As, BoardPath, Json, Limit
from board.cli.output import Output
from board.core.unread import UnreadHeaders
from board.display.posts import LISTED_BODY, page_text
from board.records import Page, unwrap

Several = list[str] | None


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
            show=lambda page: _show(output, page, width, reader),
        )


def _show(output: Output, page: Page, width: int | None, reader: str | None) -> None:
    more = "add --limit N or --all"
    if output.is_terminal and page.posts:
        from board.cli.terminal import print_page

        print_page(unwrap(page), width, more, reader)
    else:
        if_empty = "" if output.has_warned(UnreadHeaders) else "No posts."
        output.deliver(page.to_json, lambda: page_text(unwrap(page), width, more, reader) or if_empty)
