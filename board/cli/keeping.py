from typing import Annotated, Literal

import typer

from board.cli.common import All, As, BoardPath, Id, Json, opened, show_post, shown


def init(
    project: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the project's folder.")] = None,
    track: Annotated[
        bool, typer.Option("--track", help="Do not git-ignore the board, so that it can be committed.")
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
        is_new = board.init(project, track=track)
        reach = (
            "Commit it, and CI can run `board lint`."
            if track
            else "Git ignores a new board: it reaches CI by `board init --track` or `board sync`. Commit archives."
        )
        reach = reach if is_new or track else "It is left as it is."
        done = f"{'Made' if is_new else 'There is already a board at'} {shown(board.path)}"
        output.show(lambda: {"path": str(board.path), "created": is_new}, lambda: f"{done}\n{reach}")


def lint(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE...", help="Default: the board and its archives.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    complete: Annotated[
        bool, typer.Option("--complete", help="Fail while anything is open, unattributed or unstamped.")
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
    from board.display.findings import report_text

    with opened(board_path, name, as_json) as (board, output):
        report = board.lint(files or (), strict=strict, complete=complete, against=against, fix=fix, ref=ref)
        output.show(report.to_json, lambda: report_text(report, style == "github", everything))
        return 0 if report.ok else 1


def archive(
    carry: Annotated[bool, typer.Option("--carry", help="Take open items and decisions in force along.")] = False,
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
        output.show(lambda: {"path": str(path)}, lambda: f"Archived to {shown(path)}")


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
        show_post(output, board.redact(post_id, why))
