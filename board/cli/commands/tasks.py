"""The subcommands of `board task`, and `board takeover`."""

from collections.abc import Callable
from typing import Annotated

import typer

from board import records
from board.cli.options import All, As, BoardPath, BodyFile, Id, Json, Lease, Text, Timeout, read_text, text_from
from board.cli.output import Output, opened
from board.errors import InvalidInput
from board.records import unwrap
from board.state.plan import Task
from board.views.tasks import ended_text, list_text, taken_text, takeover_text, task_line

_MAX_PLAN_BYTES = 4 * 1024 * 1024

task = typer.Typer(
    help="""Post a plan, and pull the next piece that is safe to start. Each command takes --as, --board and --json.

    \b
    Example:
      board task add --plan plan.md --as Lead
      board task next --wait --as 'Web Dev'
      board task done k3f9 'The form validates.' --as 'Web Dev'
    """
)


@task.command()
def add(
    text: Text = None,
    after: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A task, question or blocker to follow.")
    ] = None,
    path: Annotated[list[str] | None, typer.Option("--path", metavar="PATH", help="A file that it changes.")] = None,
    to: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this agent may take it.")] = None,
    priority: Annotated[int, typer.Option(metavar="N", help="A higher one goes first.")] = 0,
    plan: Annotated[str | None, typer.Option(metavar="FILE", help="A markdown list of tasks, or -.")] = None,
    body_file: BodyFile = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Add a task, whose first line is its title, or a whole plan.

    \b
    A plan is a list. On an item's first line, each file or folder in backticks is one of its paths:
      3. Wire up the CLI `src/cli.py` `tests/cli/` (after 1, 2) (priority 1) (@Ana)
         Indented lines are its further text.
    """
    with opened(board_path, name, as_json) as (board, output):
        if plan is None:
            body = text_from(text, body_file)
            added = board.tasks.add(body, after=after or (), paths=path or (), to=to or (), priority=priority)
            _show_task(output, added, lambda task: f"Added {task_line(task)}")
        elif text or after or path or to or priority or body_file:
            raise InvalidInput("bad-usage", "--plan goes alone. Write the rest on its lines: board task add --help")
        else:
            _show_tasks(output, board.tasks.add_plan(read_text(plan, _MAX_PLAN_BYTES)), whole=False)


@task.command("next")
def next_(
    wait: Annotated[bool, typer.Option("--wait", help="Block until one is ready, or none can come.")] = False,
    timeout: Timeout = "10m",
    ttl: Lease = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Take your unfinished task, or else the best ready one, with its files. Exits 3 if there is none."""
    with opened(board_path, name, as_json, is_live=wait) as (board, output):
        _show_task(output, board.tasks.next(wait=wait, timeout=timeout, ttl=ttl), taken_text)


@task.command()
def take(task_id: Id, ttl: Lease = None, name: As = None, board_path: BoardPath = None, as_json: Json = False) -> None:
    """Take this task, even if it has failed. Exits 3 if it is taken, not ready or for another."""
    with opened(board_path, name, as_json) as (board, output):
        _show_task(output, board.tasks.take(task_id, ttl=ttl), taken_text)


def _add_ending_command(verb: str, summary: str) -> None:
    """Register `board task VERB` for one of the ways to end a task, which all take the same arguments."""

    def command(
        task_id: Id,
        text: Text = None,
        body_file: BodyFile = None,
        name: As = None,
        board_path: BoardPath = None,
        as_json: Json = False,
    ) -> None:
        with opened(board_path, name, as_json) as (board, output):
            ended = getattr(board.tasks, verb)(task_id, text_from(text, body_file))
            _show_task(output, ended, lambda task: ended_text(task, board.agent))

    task.command(verb, help=summary)(command)


_add_ending_command("done", "Finish it, free its files, and record the branch and commit.")
_add_ending_command("fail", "Say why it failed. Its author is told, and what follows it keeps waiting.")
_add_ending_command("drop", "Give it back, with a word for whoever takes it next.")
_add_ending_command("cancel", "Withdraw it.")


@task.command("list")
def list_(everything: All = False, name: As = None, board_path: BoardPath = None, as_json: Json = False) -> None:
    """Show a line for each task, with why it waits."""
    with opened(board_path, name, as_json) as (board, output):
        _show_tasks(output, board.tasks.list(), everything)


def takeover(
    other: Annotated[str, typer.Argument(metavar="NAME", help="The agent who has gone.")],
    force: Annotated[bool, typer.Option("--force", help="Even from an active agent.")] = False,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Move an agent's tasks, its claims and the questions that it owes to you, and say where its work lies.

    \b
    Example:
      board takeover 'API Dev' --as 'Web Dev'
    """
    with opened(board_path, name, as_json) as (board, output):
        found = board.takeover(other, force=force)
        output.show(found.to_json, lambda: takeover_text(unwrap(found), board.agent))


def _show_task(output: Output, found: records.Task, text: Callable[[Task], str]) -> None:
    output.show(lambda: {"task": found.to_json()}, lambda: text(unwrap(found)))


def _show_tasks(output: Output, tasks: list[records.Task], whole: bool) -> None:
    output.show(
        lambda: {"tasks": [each.to_json() for each in tasks]},
        lambda: list_text([unwrap(each) for each in tasks], whole),
    )
