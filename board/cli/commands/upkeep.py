"""The commands that look after the board's files."""

from typing import Annotated, Literal

import typer

from board.cli.options import All, As, BoardPath, Id, Json
from board.cli.output import opened, shown_path
from board.document.text import printable
from board.records import unwrap
from board.views.upkeep import lint_text
from board.wording import listed

_ADOPT_HEADER_HELP = "What a header looks like, with the groups author, time, date, to, subject, number or text."


def init(
    project: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the project's folder.")] = None,
    track: Annotated[
        bool, typer.Option("--track", help="Do not git-ignore the board, so that it can be committed.")
    ] = False,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Archive whatever is there, even open work, and start an empty board.")
    ] = False,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Make the board. One that exists is left as it is. The first post makes one too.

    \b
    Example:
      board init --project 'Ferry Tickets'
    """
    with opened(board_path, name, as_json) as (board, output):
        was_there = board.path.exists()
        is_new = board.init(project, track=track, fresh=fresh)
        if track:
            reach = "Commit it, and CI can run `board lint`."
        elif fresh:
            reach = "Nothing is open on it."
        elif is_new:
            reach = "Git ignores a new board: it reaches CI by `board init --track` or `board sync`. Commit archives."
        else:
            reach = "It is left as it is." if was_there else "Its file had gone, and is back."
        done = f"{'Made' if is_new else 'There is already a board at'} {shown_path(board.path)}"
        output.show(lambda: {"path": str(board.path), "created": is_new}, lambda: f"{done}\n{reach}")


def adopt(
    source: Annotated[str, typer.Argument(metavar="FILE", help="A board that was kept by hand.")],
    is_dry: Annotated[bool, typer.Option("--dry-run", help="Say what was found, and write nothing.")] = False,
    header: Annotated[str | None, typer.Option(metavar="REGEX", help=_ADOPT_HEADER_HELP)] = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Add the posts of a hand-kept file as history, which reaches no inbox and opens nothing. None is added twice.

    \b
    Example:
      board adopt AGENT_CHAT.md --dry-run
      board adopt LOG.md --header '^(?P<author>\\w+) wrote on (?P<time>.+):$'
    """
    from board.views.upkeep import adoption_text

    with opened(board_path, name, as_json) as (board, output):
        adoption = board.adopt(source, header=header, dry_run=is_dry)
        archive = shown_path(adoption.archive) if adoption.archive else None
        output.show(adoption.to_json, lambda: adoption_text(adoption, is_dry, archive))


def lint(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE...", help="Default: the board and its archives.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    complete: Annotated[
        bool, typer.Option("--complete", help="Fail while anything is open, or lacks an author or a time.")
    ] = False,
    against: Annotated[
        str | None, typer.Option(metavar="REV", help="Fail if a post at this revision is gone or rewritten.")
    ] = None,
    ref: Annotated[
        str | None, typer.Option(metavar="REV", help="Check the board in this commit, with no checkout.")
    ] = None,
    fix: Annotated[bool, typer.Option("--fix", help="Mend what is mechanical, and keep a backup.")] = False,
    style: Annotated[Literal["text", "github"], typer.Option("--format", help="github prints annotations.")] = "text",
    everything: All = False,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> int:
    """Check for damage to the record (errors, exit code 1) and lapses of protocol (warnings).

    \b
    Example:
      board lint --against origin/main --format github
    """
    with opened(board_path, name, as_json) as (board, output):
        report = board.lint(files or (), strict=strict, complete=complete, against=against, fix=fix, ref=ref)
        output.show(report.to_json, lambda: output.completed(lint_text(unwrap(report), style == "github", everything)))
        return 0 if report.ok else 1


def archive(
    carry: Annotated[bool, typer.Option("--carry", help="Take open items along too.")] = False,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Move a finished board to .agent/archive/, and start the next. With open items: exit code 1.

    \b
    Example:
      board archive --carry
    """
    with opened(board_path, name, as_json) as (board, output):
        path = board.archive(carry=carry)
        output.show(lambda: {"path": str(path)}, lambda: f"Archived to {shown_path(path)}")


def redact(
    post_id: Id,
    why: Annotated[str, typer.Option("-m", "--message", metavar="WHY", help="The reason, without the secret.")],
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Remove a post's text from everything under .agent/, and leave a tombstone. Git history is not cleaned.

    \b
    Example:
      board redact k3f9 -m 'an API key' --as Manager
    """
    with opened(board_path, name, as_json) as (board, output):
        output.show_post(board.redact(post_id, why))


def sync(
    sources: Annotated[
        list[str] | None, typer.Option("--from", metavar="BRANCHES", help="Gather from these, as 'origin/claude/*'.")
    ] = None,
    remote: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: `remote` in settings, or origin.")
    ] = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Exchange the board and its archives with the remote's agent-board branch. Your own branch is not touched.

    \b
    Example:
      board sync
    """
    with opened(board_path, name, as_json) as (board, output):
        report = board.sync(sources=sources or (), remote=remote)
        said = f"Received {report.received}, sent {report.sent}"
        if report.branches:
            said += f" ({listed(report.branches)})"
        output.show(report.to_json, lambda: printable(said))


def merge(
    ancestor: Annotated[str, typer.Argument(metavar="BASE", help="The common ancestor's file.")],
    ours: Annotated[str, typer.Argument(metavar="OURS", help="Our file, which gets the result.")],
    theirs: Annotated[str, typer.Argument(metavar="THEIRS", help="Their file.")],
    _unused: Annotated[list[str] | None, typer.Argument(metavar="[SIZE PATH]", help="Also given by git.")] = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Merge two versions of a board by post. Git runs this; `board setup git` tells it to.

    \b
    Example:
      git config merge.board.driver 'board merge %O %A %B %L %P'
    """
    with opened(board_path, name, as_json) as (board, output):
        board.merge(ancestor, ours, theirs)
        output.show(lambda: {"path": ours}, lambda: "")
