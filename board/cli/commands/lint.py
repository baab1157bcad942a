from typing import Annotated, Literal

import typer

from board.cli.opening import opened
from board.cli.options import All, As, BoardPath, Json
from board.display.findings import report_text
from board.records import unwrap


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
    with opened(board_path, name, as_json) as (board, output):
        report = board.lint(files or (), strict=strict, complete=complete, against=against, fix=fix, ref=ref)
        output.show(report.to_json, lambda: report_text(unwrap(report), style == "github", everything))
        return 0 if report.ok else 1
