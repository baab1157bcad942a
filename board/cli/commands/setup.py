"""The commands that connect the board to coding agents."""

from collections.abc import Sequence
from typing import Annotated

import typer

from board.api import Board, FrontEnd
from board.cli.options import As, BoardPath, Json
from board.cli.output import Output, opened
from board.document.text import printable
from board.errors import InvalidInput
from board.hosts.allowed import OPTIONS_THAT_ASK
from board.hosts.registry import NAMES
from board.setup import run
from board.setup.doctor import FAULT, Check
from board.setup.steps import Outcome
from board.wording import alternatives

Hosts = Annotated[
    list[str] | None,
    typer.Argument(metavar="HOST...", help=f"{alternatives([*NAMES, run.GIT])}. Default: the agents in use."),
]


def setup(
    hosts: Hosts = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take it out again. The board stays.")] = False,
    for_user: Annotated[
        bool, typer.Option("--user", help="Write your own settings, for every project that has a board.")
    ] = False,
    no_user: Annotated[
        bool, typer.Option("--no-user", help="Write no hooks in your home folder, which guard subfolders.")
    ] = False,
    no_allow: Annotated[
        bool, typer.Option("--no-allow", help="Do not let everyday commands run without a prompt.")
    ] = False,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> int:
    """Make the board, and install hooks, the MCP entry, the skill and instructions in the project's shared settings.

    For Claude Code and Gemini CLI the hooks also go into your own settings, so that subfolders are guarded.
    `git` adds a pre-commit guard and the merge driver. Exit code 1 if a file had to be left alone.

    \b
    Example:
      board setup claude codex git
    """
    with opened(board_path, name, as_json) as (board, output):
        report = board.setup(hosts or (), run.SetupOptions(dry_run, remove, for_user, no_user, no_allow))
        output.show(report.to_json, lambda: _setup_text(report))
        if board_path and not remove:
            output.notify("The hooks do not see --board. Set BOARD_FILE where your agents start.")
        return 0 if report.is_complete else 1


def doctor(name: As = None, board_path: BoardPath = None, as_json: Json = False) -> int:
    """Check the board, its lock and all that setup installs, and give the fix for each fault. Exit code 1 if any.

    \b
    Example:
      board doctor
    """
    # The checks report such faults themselves.
    checks = Board(board_path, _front_end=FrontEnd(on_fault=lambda _: None)).doctor()
    is_healthy = all(check.state != FAULT for check in checks)
    output = Output(as_json, name=name, path=board_path)
    output.show(
        lambda: {"ok": is_healthy, "checks": [check._asdict() for check in checks]},
        lambda: output.completed(_doctor_text(checks)),
    )
    return 0 if is_healthy else 1


def mcp(name: As = None, board_path: BoardPath = None, as_json: Json = False) -> None:
    """Serve the board to an MCP client over stdio. Without a name, the agent gives one to the tool `join`.

    \b
    Example:
      board mcp --as 'API Dev'
    """
    try:
        from board.agents.mcp_server import serve
    except ImportError as error:
        if (error.name or "").startswith("board"):
            raise
        raise InvalidInput("no-mcp", f"The MCP server needs its extra: {run.INSTALL_MCP}") from None
    serve(board_path, name)


def _setup_text(report: run.SetupReport) -> str:
    changed = [outcome for outcome in report.outcomes if outcome.action != "unchanged"]
    lines = list(dict.fromkeys(_setup_line(outcome, report.is_dry) for outcome in changed)) or ["Nothing to change."]
    for note in report.notes:
        lines += ["", note]
    if report.allowed:
        asking = alternatives(OPTIONS_THAT_ASK)
        lines += ["", f"Allowed with no prompt: {', '.join(report.allowed)}."]
        lines.append(f"Other commands are not, nor are these with {asking}. To allow nothing, add --no-allow.")
    if report.to_do:
        lines += ["", "Still to do:", *(f"- {step}" for step in report.to_do)]
    return printable("\n".join(lines))


def _setup_line(outcome: Outcome, is_dry: bool) -> str:
    if outcome.problem:
        return f"{outcome.path}: left alone: {outcome.problem}, then run this again"
    verb = {"added": "would add", "removed": "would remove"}[outcome.action] if is_dry else outcome.action
    return f"{outcome.path}: {verb} {outcome.what}"


def _doctor_text(checks: Sequence[Check]) -> str:
    lines = []
    for check in checks:
        lines.append(f"{check.state:<6}{check.name}: {check.message}")
        if check.fix:
            lines.append(f"      fix: {check.fix}")
    return printable("\n".join(lines))
