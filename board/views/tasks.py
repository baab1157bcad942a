"""Tasks as plain text: lists of them, and what is said on taking one, ending one, or taking over from an agent."""

from collections.abc import Sequence

from board.actions.page import Page
from board.actions.team.takeover import Takeover
from board.document.text import gist, printable
from board.state.plan import DONE, WAITING, Task
from board.state.takings import CANCELLED, FAILED
from board.views.posts import LISTED_BODY, page_text, post_text
from board.wording import as_option, listed

_MOST_LINES = 50


def remark_on(task: Task) -> str:
    """The task's state, with who has it or what it waits for."""
    if task.state == WAITING:
        return f"{WAITING}: {task.why}"
    if task.owner:
        return f"{task.state} by {task.owner}"
    return f"{task.state} for {listed(task.to)}" if task.to and task.state != CANCELLED else task.state


def task_line(task: Task) -> str:
    priority = f", priority {task.priority}" if task.priority and task.state not in (DONE, CANCELLED) else ""
    cause = f": {gist(task.result, 80)}" if task.state == FAILED and task.result else ""
    title = gist(task.title, 100)
    if task.paths and len(task.title) > 100 and task.state not in (DONE, CANCELLED):
        # A plan's paths stand at the end of the line, where the cut would hide them.
        title = f"{gist(task.title, 60)} [{gist(listed(task.paths), 120)}]"
    return f"{task.id} {title} ({gist(remark_on(task), 160)}{cause}{priority})"


def list_text(tasks: Sequence[Task], whole: bool = False) -> str:
    """The tasks, one to a line. A long list leaves out the done and cancelled ones first."""
    shown = list(tasks)
    if not whole and len(shown) > _MOST_LINES:
        shown = ([task for task in shown if task.state not in (DONE, CANCELLED)] or shown[-_MOST_LINES:])[:_MOST_LINES]
    lines = [task_line(task) for task in shown]
    if len(shown) < len(tasks):
        lines.append(f"… {len(tasks) - len(shown)} more: board task list --all")
    return "\n".join(lines) or "No tasks."


def taken_text(task: Task) -> str:
    """What is said to someone who has taken a task: all that they need in order to start."""
    lines = [printable(f"Your task is {task.id}: {task.text}").replace("\n", "\n  ")]
    if task.paths:
        lines.append(printable(f"You hold {listed(task.paths, 20)}."))
    if task.background:
        lines += ["Before it:", *(post_text(post, LISTED_BODY) for post in task.background)]
    lines.append(f"When it is finished: board task done {task.id} TEXT{as_option(task.owner)} (or fail, or drop)")
    return "\n".join(lines)


def ended_text(task: Task, reader: str | None) -> str:
    """What is said once a task is done, failed, cancelled or given back."""
    at = (
        printable(f" The checkout is on {task.branch or 'no branch'} at {task.commit}.")
        if task.commit and task.state == DONE
        else ""
    )
    said = {DONE: "Done", FAILED: "Failed", CANCELLED: "Cancelled"}.get(task.state, "Gave back")
    lines = [f"{said}: {task.id}.{at}"]
    if task.became_ready:
        ready = [f"{each} (not for you)" if each in task.ready_for_others else each for each in task.became_ready]
        lines.append(f"Ready now: {listed(ready, 10)}.")
    if task.was_last:
        lines.append("No task is left.")
    elif task.state != CANCELLED:
        lines.append(f"For your next: board task next --wait{as_option(reader)}")
    return "\n".join(lines)


def takeover_text(found: Takeover, reader: str | None) -> str:
    has_moved = found.tasks or found.paths or found.questions
    lines = [f"Took over from {found.name}." if has_moved else f"{found.name} had no tasks, claims or questions."]
    if found.tasks:
        lines += ["Tasks:", *(f"  {line}" for line in list_text(found.tasks).split("\n"))]
    if found.paths:
        lines.append(f"You hold {listed(found.paths, 20)}.")
    if found.questions:
        owed = Page(found.questions[:10], omitted=len(found.questions[10:]))
        lines += ["You owe:", page_text(owed, LISTED_BODY, f"board inbox{as_option(reader)}", reader)]
    if found.last_said:
        lines += ["Its last word:", post_text(found.last_said, LISTED_BODY)]
    return printable("\n".join([*lines, _where(found)]))


def _where(found: Takeover) -> str:
    """A sentence on where the work of the agent who was taken over can be found."""
    places = {"in": found.worktree, "on the branch": found.branch, "at": found.commit}
    known = " ".join(f"{word} {gist(place, 300)}" for word, place in places.items() if place)
    if not known:
        return "Where it worked is not known on this machine."
    uncommitted = f" Not committed there: {gist(listed(found.uncommitted, 10), 600)}." if found.uncommitted else ""
    return f"Its work is {known}.{uncommitted}"
