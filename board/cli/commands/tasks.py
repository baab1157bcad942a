"""The subcommands of `board task`, and `board takeover`."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

from board import records
from board.cli.options import All, As, BoardPath, BodyFile, Id, Json, Lease, Text, Timeout, text_from
from board.cli.output import Output, opened
from board.errors import InvalidInput
from board.records import unwrap
from board.state.task import Task
from board.views.tasks import (
    cancelled_text,
    changed_text,
    ended_text,
    landed_text,
    list_text,
    plan_text,
    taken_text,
    takeover_text,
)

After = Annotated[list[str] | None, typer.Option(metavar="ID", help="A task, question or blocker to follow.")]
Job = Annotated[str | None, typer.Option(metavar="NAME", help="Only this job's tasks.")]

task = typer.Typer(
    help="""Post a plan, and pull the next piece that is safe to start. Each command takes --as, --board and --json.

    \b
    Example:
      board task add --plan plan.md --as Lead
      board task next --wait --as 'Web Dev'
      board task done plan/3 'The form validates.' --as 'Web Dev'
    """
)


@task.command()
def add(
    text: Text = None,
    after: After = None,
    path: Annotated[list[str] | None, typer.Option("--path", metavar="PATH", help="A file that it changes.")] = None,
    to: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this agent may take it.")] = None,
    priority: Annotated[int, typer.Option(metavar="N", help="A higher one goes first.")] = 0,
    reviews: Annotated[str | None, typer.Option(metavar="ID", help="A task to review. Not for whoever did it.")] = None,
    job: Annotated[str | None, typer.Option(metavar="NAME", help="Its job. A plan's is named after its file.")] = None,
    plan: Annotated[str | None, typer.Option(metavar="FILE", help="A plan in markdown, or -.")] = None,
    order: Annotated[str | None, typer.Option(metavar="listed|free", help="Overrides the plan's layout.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show how the plan is read.")] = False,
    body_file: BodyFile = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Add a task, whose first line is its title, or a whole plan. To change a plan, edit its file and add it again.

    \b
    A plan has checkboxes, numbered items, task headings or table rows. The files that an item names are its paths:
      3. Wire up the CLI `src/cli.py` (after 1, 2) (priority 1) (@Ana)
         Indented lines are its further text.
      4. Review the CLI (reviews 3)
    """
    with opened(board_path, name, as_json) as (board, output):
        if plan is None and (order or dry_run):
            raise InvalidInput("bad-usage", "--order and --dry-run go with --plan FILE.")
        if plan is None:
            terms = {"after": after or (), "paths": path or (), "to": to or ()}
            added = board.tasks.add(text_from(text, body_file), priority=priority, job=job, reviews=reviews, **terms)
            _show_task(output, added, partial(changed_text, "Added"))
        elif text or after or path or to or priority or reviews or body_file:
            raise InvalidInput("bad-usage", "--plan goes alone. Write the rest on its lines: board task add --help")
        else:
            report = board.tasks.plan(plan, job=job, order=order, dry_run=dry_run)
            output.show(report.to_json, lambda: plan_text(unwrap(report)))


@task.command()
def edit(
    task_id: Id,
    text: Text = None,
    after: After = None,
    not_after: Annotated[list[str] | None, typer.Option(metavar="ID", help="One to follow no longer.")] = None,
    path: Annotated[
        list[str] | None, typer.Option("--path", metavar="PATH", help="All its files; '' for none.")
    ] = None,
    to: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Whom it is for, or anyone.")] = None,
    priority: Annotated[int | None, typer.Option(metavar="N", help="A higher one goes first.")] = None,
    body_file: BodyFile = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Change an open task. TEXT replaces all of its text. Whoever has it is told."""
    with opened(board_path, name, as_json) as (board, output):
        order = {"after": after or (), "not_after": not_after or ()}
        edited = board.tasks.edit(task_id, text_from(text, body_file), paths=path, to=to, priority=priority, **order)
        _show_task(output, edited, partial(changed_text, "Amended"))


@task.command("next")
def next_(
    wait: Annotated[bool, typer.Option("--wait", help="Block until one is ready, or none can come.")] = False,
    timeout: Timeout = "10m",
    ttl: Lease = None,
    job: Job = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Take your unfinished task, or else the best ready one, with its files. Exits 3 if there is none."""
    with opened(board_path, name, as_json, is_live=wait) as (board, output):
        _show_task(output, board.tasks.next(wait=wait, timeout=timeout, ttl=ttl, job=job), taken_text)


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


@task.command()
def done(
    task_id: Id,
    text: Text = None,
    timeout: Timeout = "10m",
    body_file: BodyFile = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Finish it. In a worktree, commit first: it is then merged into the job's branch and checked.

    Exits 3 on a conflict or a red check, with what to do. After exit code 4, run it again.
    """
    with opened(board_path, name, as_json, is_live=True) as (board, output):
        ended = board.tasks.done(task_id, text_from(text, body_file), timeout=timeout)
        _show_task(output, ended, lambda task: ended_text(task, board.agent))


@task.command()
def land(timeout: Timeout = "10m", name: As = None, board_path: BoardPath = None, as_json: Json = False) -> None:
    """Carry on with the work that is submitted: merge it, check it, and finish its tasks."""
    with opened(board_path, name, as_json, is_live=True) as (board, output):
        tasks = board.tasks.land(timeout=timeout)
        output.show(
            lambda: {"tasks": [each.to_json() for each in tasks]},
            lambda: landed_text([unwrap(each) for each in tasks]),
        )


_add_ending_command("fail", "Say why it failed. Its author is told, and what follows it keeps waiting.")
_add_ending_command("drop", "Give it back, with a word for whoever takes it next. A person may give back anyone's.")


@task.command()
def cancel(
    words: Annotated[list[str], typer.Argument(metavar="ID... [TEXT]", help="The tasks, and then why.")],
    skip: Annotated[bool, typer.Option("--skip", help="Let what follows them go on.")] = False,
    body_file: BodyFile = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Withdraw tasks. Without --skip, what follows them keeps waiting."""
    with opened(board_path, name, as_json) as (board, output):
        ids, text = board.split_tasks_and_text(words)
        tasks = board.tasks.cancel_all(ids, text_from(text, body_file), skip=skip)
        output.show(
            lambda: {"task": tasks[0].to_json(), "tasks": [each.to_json() for each in tasks]},
            lambda: cancelled_text([unwrap(each) for each in tasks], board.agent),
        )


@task.command()
def redo(
    task_id: Id,
    why: Annotated[str | None, typer.Argument(metavar="WHY", help="What is wrong, or - for standard input.")] = None,
    body_file: BodyFile = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Send back a done, failed or cancelled task, as a person, its author or its reviewer."""
    with opened(board_path, name, as_json) as (board, output):
        _show_task(output, board.tasks.redo(task_id, text_from(why, body_file)), partial(changed_text, "Sent back"))


@task.command("list")
def list_(
    everything: All = False, job: Job = None, name: As = None, board_path: BoardPath = None, as_json: Json = False
) -> None:
    """Show a line for each task, with why it waits."""
    with opened(board_path, name, as_json) as (board, output):
        tasks = board.tasks.list(job=job)
        output.show(
            lambda: {"tasks": [each.to_json() for each in tasks]},
            lambda: list_text([unwrap(each) for each in tasks], everything),
        )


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
