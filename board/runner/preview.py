"""`board run --dry-run`: the order of the work, and the command lines. It starts nothing and changes nothing."""

import shlex
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

from board.actions.context import Context
from board.document.secrets import masked
from board.document.text import printable
from board.hosts.headless import CommandLine
from board.runner import standing
from board.runner.options import Options
from board.runner.preflight import Survey, bases_of, survey, workers_for
from board.runner.supervisor import launch_in
from board.runner.workspace import Workspace
from board.state.takings import CANCELLED, DONE
from board.state.task import Task
from board.views.tasks import task_line
from board.wording import counted


class Preview(NamedTuple):
    """The tasks of a round follow only those of earlier rounds. The command lines are those for the first task."""

    survey: Survey
    agents: int
    rounds: list[list[Task]]
    folder: str
    lines: dict[str, CommandLine]

    def to_json(self) -> dict[str, Any]:
        config = self.survey.config
        return {
            "job": self.survey.job.name,
            "branch": config.target,
            "check": config.check or None,
            "prepare": config.prepare or None,
            "rounds": [[task.to_json() for task in tasks] for tasks in self.rounds],
            "commands": {name: line._asdict() | {"cwd": self.folder} for name, line in self.lines.items()},
            "dry_run": True,
        }


def preview(context: Context, options: Options) -> Preview:
    found = survey(context, options)
    rounds = _rounds([task for task in found.tasks if task.state not in (DONE, CANCELLED)])
    if not rounds:
        return Preview(found, options.agents, [], "", {})
    first, job = rounds[0][0], found.job.name
    workspace = Workspace(context, job, first.label or "")
    launch = launch_in(context.place, workspace, found.config, options)
    variables = {"BOARD_AGENT": standing.agent_name(context, job, first.label or ""), "BOARD_TASK": first.name}
    lines = {}
    for worker in workers_for(context, options, bases_of(context, found)[-1]):
        line = worker.command_line(launch)
        lines[worker.name] = line._replace(env=variables | line.env)
    return Preview(found, options.agents, rounds, context.place.shown(workspace.path), lines)


def _rounds(tasks: list[Task]) -> list[list[Task]]:
    places = {task.id: place for place, task in enumerate(tasks)}
    sorter = TopologicalSorter(
        {places[task.id]: [places[each] for each in task.after if each in places] for task in tasks}
    )
    sorter.prepare()
    rounds = []
    while ready := sorter.get_ready():
        rounds.append([tasks[place] for place in sorted(ready, key=lambda place: (-tasks[place].priority, place))])
        sorter.done(*ready)
    return rounds


def preview_text(found: Preview) -> str:
    job, config = found.survey.job.name, found.survey.config
    count = counted(sum(map(len, found.rounds)), "task")
    lines = [f"Job {job}: {count} to do, up to {found.agents} at a time. Tasks that share a file take turns."]
    for number, tasks in enumerate(found.rounds, 1):
        lines += ["First:" if number == 1 else "Then:", *(f"  {task_line(task)}" for task in tasks)]
    lines += [f"In each new worktree: {config.prepare}"] if config.prepare else []
    lines.append(
        f"Work lands on {config.target}, " + (f"if it passes: {config.check}" if config.check else "unchecked.")
    )
    for name, line in found.lines.items():
        variables = " ".join(f"{variable}={shlex.quote(value)}" for variable, value in line.env.items())
        lines += [
            f"{name}, in {found.folder}, with its prompt on standard input:",
            f"  {variables} {shlex.join(line.argv)}",
        ]
        for path, text in line.files.items():
            lines += [f"  where {path} has:", *(f"    {each}" for each in text.splitlines())] if text else []
    return printable(masked("\n".join([*lines, "This was a dry run: nothing was added or started."])))
