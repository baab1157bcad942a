from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from board.cli.common import As, BoardPath, Json, opened
from board.cli.output import Output
from board.document.text import printable
from board.errors import InvalidInput
from board.storage.locate import Place

if TYPE_CHECKING:
    from board.agents.doctor import Check
    from board.agents.setup.run import Report

Hosts = Annotated[
    list[str] | None,
    typer.Argument(metavar="HOST...", help="claude, codex, gemini or git. Default: the agents in use."),
]


def setup(
    hosts: Hosts = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take it out again. The board stays.")] = False,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> int:
    """Make the board, and install hooks, the MCP entry, the skill and instructions in the project's shared settings.

    `git` adds a pre-commit guard and the merge driver. Exit code 1 if a file had to be left alone.

    \b
    Example:
      board setup claude codex git
    """
    from board.agents.setup import run

    with opened(board_path, name, as_json) as (board, output):
        report = (run.remove if remove else run.install)(board, hosts or (), dry_run)
        output.show(report.to_json, lambda: _report_text(report))
        if board_path and not remove:
            output.notify("The hooks do not see --board. Set BOARD_FILE where your agents start.")
        return 0 if report.is_complete else 1


def doctor(name: As = None, board_path: BoardPath = None, as_json: Json = False) -> int:
    """Check the board, its lock and all that setup installs, and give the fix for each fault. Exit code 1 if any.

    \b
    Example:
      board doctor
    """
    from board.agents.doctor import FAULT, examine

    checks = examine(Place(board_path))
    is_healthy = all(check.state != FAULT for check in checks)
    Output(as_json).show(
        lambda: {"ok": is_healthy, "checks": [check._asdict() for check in checks]}, lambda: _checks_text(checks)
    )
    return 0 if is_healthy else 1


def mcp(name: As = None, board_path: BoardPath = None, as_json: Json = False) -> None:
    """Serve the board to an MCP client over stdio. Without a name, the agent gives one to the tool `join`.

    \b
    Example:
      board mcp --as 'API Dev'
    """
    try:
        from board.agents.server import serve
    except ImportError as error:
        if (error.name or "").startswith("board"):
            raise
        from board.agents.setup.run import INSTALL_MCP

        raise InvalidInput("no-mcp", f"The MCP server needs its extra: {INSTALL_MCP}") from None
    serve(board_path, name)


def _report_text(report: "Report") -> str:
    verbs = {"added": "would add", "removed": "would remove"} if report.is_dry else {}
    lines = [
        f"{each.path}: left alone: {each.problem}, then run this again"
        if each.problem
        else f"{each.path}: {verbs.get(each.action, each.action)} {each.what}"
        for each in report.outcomes
        if each.action != "unchanged"
    ]
    to_do = ["", "Still to do:", *(f"- {step}" for step in report.to_do)] if report.to_do else []
    return printable("\n".join([*(dict.fromkeys(lines) or ["Nothing to change."]), *to_do]))


def _checks_text(checks: Sequence["Check"]) -> str:
    lines = []
    for check in checks:
        lines.append(f"{check.state:<6}{check.name}: {check.message}")
        lines += [f"      fix: {check.fix}"] if check.fix else []
    return printable("\n".join(lines))
