"""`board run`."""

from typing import Annotated

import typer

from board.cli.options import ALLOWS_SECRETS, As, BoardPath, Json
from board.cli.output import Output
from board.document.times import read_duration
from board.runner.display import display_for
from board.runner.options import MOST_AGENTS, Options
from board.runner.preview import preview, preview_text
from board.runner.report import report_text
from board.runner.run import context_for, run_job
from board.runner.scheduler import INTERRUPTED


def run(
    plan: Annotated[
        str | None, typer.Argument(metavar="PLAN", help="A plan in markdown. Default: the open job.")
    ] = None,
    job: Annotated[str | None, typer.Option(metavar="NAME", help="The job to go on with, or the plan's name.")] = None,
    host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="claude, codex, gemini, copilot or opencode. Default: all that are set up."),
    ] = None,
    command: Annotated[
        str | None, typer.Option(metavar="CMD", help="Any other agent. It gets its prompt on standard input.")
    ] = None,
    agents: Annotated[int, typer.Option(metavar="N", min=1, max=MOST_AGENTS, help="How many work at a time.")] = 3,
    check: Annotated[str | None, typer.Option(metavar="CMD", help="What merged work must pass. It is kept.")] = None,
    no_check: Annotated[bool, typer.Option("--no-check", help="Land work unchecked.")] = False,
    prepare: Annotated[str | None, typer.Option(metavar="CMD", help="Run in each new worktree. It is kept.")] = None,
    allow: Annotated[list[str] | None, typer.Option(metavar="CMD", help="A command that hosts may run.")] = None,
    attempts: Annotated[int, typer.Option(metavar="N", min=1, help="A task fails after so many.")] = 3,
    task_timeout: Annotated[str, typer.Option(metavar="TIME", help="The limit on each attempt.")] = "30m",
    timeout: Annotated[str, typer.Option(metavar="TIME", help="The limit on the run.")] = "8h",
    max_tokens: Annotated[int | None, typer.Option(metavar="N", min=1, help="Stop once hosts report so many.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the order and the command lines.")] = False,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Have agents work through a plan, each task in a worktree of its own, and land what passes the check.

    Exits 0 once everything has landed, and 1 if work is left. The same command then goes on.

    \b
    Example:
      board run plan.md --check 'uv run pytest -q'
    """
    options = Options(
        plan=plan,
        job=job,
        hosts=[each.strip() for given in host or () for each in given.split(",")],
        command=command,
        agents=agents,
        check=check,
        no_check=no_check,
        prepare=prepare,
        allow=allow or (),
        attempts=attempts,
        task_timeout=read_duration(task_timeout),
        timeout=read_duration(timeout),
        max_tokens=max_tokens,
    )
    with Output(as_json) as output:
        if dry_run:
            found = preview(context_for(board_path, name, output.notify, ALLOWS_SECRETS.get()), options)
            output.show(found.to_json, lambda: preview_text(found))
            return
        with display_for(as_json) as display:
            report = run_job(context_for(board_path, name, display.notify, ALLOWS_SECRETS.get()), options, display)
        output.show(report.to_json, lambda: report_text(report))
    raise typer.Exit(0 if report.is_complete else 130 if report.stopped == INTERRUPTED else 1)
