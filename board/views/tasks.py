"""Tasks as plain text: lists of them, and what is said on taking one, ending one, or taking over from an agent."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from board.actions.page import Page
from board.actions.team.takeover import Takeover
from board.document.model import Post
from board.document.names import HUMAN, name_key
from board.document.secrets import masked
from board.document.text import gist, printable
from board.state.plan import SUBMITTED, WAITING
from board.state.takings import CANCELLED, DONE, FAILED
from board.state.task import Task
from board.views.posts import LISTED_BODY, page_text, post_text, text_of, to_paste
from board.wording import listed

if TYPE_CHECKING:
    from board.actions.tasks.plans import PlanReport

_MOST_LINES = 50
_MOST_WIDE_LINES = 20
# Where a line cuts a title or a result: in a long list, in a short one, and with `--all`.
_NARROW, _WIDE, _WIDEST = 100, 240, 2000
# For all the posts that come with a task.
_RESULTS_ROOM = 6000


def remark_on(task: Task) -> str:
    """The task's state, with who has it or what it waits for."""
    if task.state == WAITING:
        return f"{WAITING}: {task.why}"
    if task.owner:
        return f"{task.state} by {task.owner}"
    if task.why:
        return f"{task.state}, {task.why}"
    return f"{task.state} for {listed(task.to)}" if task.to and task.state != CANCELLED else task.state


def task_line(task: Task, width: int = _WIDE, is_under_job: bool = False, all_paths: bool = False) -> str:
    """The task on one line, with its title and its result each cut to `width`.

    Paths that the title shows are not repeated, unless `all_paths` are asked for.
    """
    has_ended = task.state in (DONE, CANCELLED)
    priority = f", priority {task.priority}" if task.priority and not has_ended else ""
    result = f": {gist(task.result, width)}" if task.state in (DONE, FAILED) and task.result else ""
    # What finished work came to matters more than what was asked.
    title = gist(task.title, width // 4 if result and has_ended else width)
    if all_paths and task.paths:
        title += f" [{printable(', '.join(task.paths))}]"
    elif unsaid := [path for path in task.paths if path not in title and not has_ended]:
        title += f" [{gist(listed(unsaid), 200)}]"
    # A loose task is called by its id, whatever its plan called it.
    number = f" {task.label}." if task.label and not task.job else ""
    name = task.label if is_under_job else task.name
    return f"{name}{number} {title} ({gist(remark_on(task), 160)}{result}{priority})"


def list_text(tasks: Sequence[Task], whole: bool = False, all_paths: bool = False) -> str:
    """The tasks, one to a line, under their jobs. A long list has shorter lines, and omits the ended ones first."""
    shown = list(tasks)
    if not whole and len(shown) > _MOST_LINES:
        shown = ([task for task in shown if task.state not in (DONE, CANCELLED)] or shown[-_MOST_LINES:])[:_MOST_LINES]
    width = _WIDEST if whole else _WIDE if len(shown) <= _MOST_WIDE_LINES else _NARROW
    lines = []
    for job, group in groupby(shown, key=lambda task: task.job):
        first, *others = group
        if job and others:
            lines.append(f"Job {job} (ids are as {first.name}):")
            lines += [
                f"  {task_line(task, width, is_under_job=True, all_paths=all_paths)}" for task in (first, *others)
            ]
        else:
            lines += [task_line(task, width, all_paths=all_paths) for task in (first, *others)]
    if len(shown) < len(tasks):
        lines.append(f"… {len(tasks) - len(shown)} more: {to_paste('task list --all')}")
    return "\n".join(lines) or "No tasks."


def plan_text(report: PlanReport) -> str:
    """What adding a plan has changed, and how the plan was read. A dry run shows all, and what was passed over."""
    added, amended = set(report.added), set(report.amended)
    changed = [task for task in report.tasks if task.id in added or task.id in amended]
    counts = [f"{len(ids)} {word}" for word, ids in (("added", added), ("amended", amended)) if ids]
    if same := len(report.tasks) - len(changed):
        counts.append(f"{same} unchanged")
    title = f"Job {report.job}" if report.job else "Loose tasks"
    other = "free" if report.order == "listed" else "listed"
    lines = [f"{title}: {', '.join(counts) or 'nothing is left to do'}."]
    if changed or report.dry_run:
        lines.append(f"Order: {report.order}, since {report.why_order}. For the other reading: --order {other}")
        lines += [list_text(report.tasks, whole=True, all_paths=True)] if report.dry_run and report.tasks else []
    if not report.dry_run:
        return "\n".join([*lines, *([list_text(changed)] if changed else [])])
    if report.skipped:
        lines.append("Passed over:")
        lines += [f"  line {each.line}, {each.why}: {gist(each.text, 80)}" for each in report.skipped]
    return "\n".join([*lines, "This was a dry run: nothing was added."])


def taken_text(task: Task) -> str:
    """What is said to someone who has taken a task: all that they need in order to start."""
    me = task.owner
    if task.state == SUBMITTED:
        return f"Your task {task.name} is submitted. For its verdict: {to_paste(f'task done {task.name}', me)}"
    lines = [*map(printable, task.cautions), printable(f"Your task is {task.name}: {task.text}").replace("\n", "\n  ")]
    if task.plan:
        lines.append(printable(f"The rest of the plan is in {task.plan}."))
    if task.held:
        lines.append(printable(f"You hold {listed(task.held, 20)}."))
    if task.background:
        lines += ["Before it:", *background_lines(task)]
    if task.reviews:
        reviewed = task.name_of(task.reviews)
        lines.append(f"You review {reviewed}. If it is not good enough: {to_paste(f'task redo {reviewed} WHY', me)}")
    if task.check:
        lines.append(f"It has to pass: {gist(masked(task.check), 200)}")
    lines.append(f"When it is finished: {to_paste(f'task done {task.name} TEXT', me)}")
    return "\n".join(lines)


def background_lines(task: Task) -> list[str]:
    """What the task's dependencies came to, and what was said of it. The short posts leave their room to the long."""
    width, room, sizes = _RESULTS_ROOM, _RESULTS_ROOM, sorted(len(post.body) for post in task.background)
    for number, size in enumerate(sizes):
        width = max(LISTED_BODY, room // (len(sizes) - number))
        if size > width:
            break
        room -= size
    lines = []
    for post in task.background:
        if post.kind == "result" and post.re in task.after and not (post.retracted_by or post.invalid):
            lines.append(_result_line(task, post, width))
        else:
            # Why a task was sent back is part of the task, and so is never cut.
            lines.append(post_text(post, None if post.kind in ("redo", "rejection") else width))
    if unshown := len(set(task.after).difference(post.re for post in task.background)):
        lines.append(
            f"… {unshown} more: {to_paste(f'task list --all --job {task.job}' if task.job else 'task list --all')}"
        )
    return lines


def _result_line(task: Task, result: Post, width: int) -> str:
    """A dependency's result. Only work that has not landed needs its branch and commit."""
    fields = {} if "landed" in result.fields else result.fields
    where = "".join(f" {word} {fields[name]}" for word, name in (("on", "branch"), ("at", "commit")) if name in fields)
    head = printable(f"{_short_name(task, result.re or '')} by {result.author}{where}".replace("\n", " "))
    text = text_of(result, width).replace("\n", "\n  ")
    return f"{head}: {text or 'done'}"


def _short_name(task: Task, other_id: str) -> str:
    """The name of another task, without the job if that is the same."""
    name = task.name_of(other_id)
    return name.removeprefix(f"{task.job}/") if task.job else name


def ended_text(task: Task, reader: str | None, others: Sequence[Task] = ()) -> str:
    """What is said once a task is done, failed, cancelled or given back, with any `others` that ended with it."""
    said = {DONE: "Done", FAILED: "Failed", CANCELLED: "Cancelled"}.get(task.state, "Gave back")
    lines = [f"{said}: {listed([each.name for each in (*others, task)], 10)}.{_where_it_is(task)}"]
    if task.became_ready:
        marks = dict.fromkeys(task.ready_for_others, " (not for you)")
        lines.append(
            f"Ready now: {listed([task.name_of(each) + marks.get(each, '') for each in task.became_ready], 10)}."
        )
    if task.is_of_run:
        lines = [lines[0], "End your turn."]
    elif task.was_last:
        lines.append("No task is left.")
    elif task.state != CANCELLED and not (reader and name_key(reader) == HUMAN):
        lines.append(f"For your next: {to_paste('task next --wait', reader)}")
    return "\n".join(lines)


def _where_it_is(task: Task) -> str:
    """Where a finished task's work is, and whether it was checked, as words to add to a line."""
    if task.state != DONE:
        return ""
    if task.landed:
        checked = "The check passed." if task.checked else "It is unchecked, since this clone has no board.check."
        return printable(f" It has landed on {task.branch} at {task.commit}. {checked}")
    if task.is_unchanged:
        return " It changed nothing, so nothing has landed."
    at = f" The checkout is on {task.branch or 'no branch'} at {task.commit}." if task.commit else ""
    return printable(at + (" The check passed." if task.checked else ""))


def landed_text(tasks: Sequence[Task]) -> str:
    lines = [f"{task.name} is {remark_on(task)}.{_where_it_is(task)}" for task in tasks]
    return "\n".join(lines) or "Nothing is submitted that can be landed here."


def cancelled_text(tasks: Sequence[Task], reader: str | None) -> str:
    return ended_text(tasks[-1], reader, others=tasks[:-1])


def changed_text(verb: str, task: Task) -> str:
    """What is said of a task that was added, amended or sent back."""
    return f"{verb} {task_line(task)}"


def takeover_text(found: Takeover, reader: str | None) -> str:
    has_moved = found.tasks or found.paths or found.questions
    lines = [f"Took over from {found.name}." if has_moved else f"{found.name} had no tasks, claims or questions."]
    if found.tasks:
        lines += ["Tasks:", *(f"  {line}" for line in list_text(found.tasks).split("\n"))]
    if found.paths:
        lines.append(f"You hold {listed(found.paths, 20)}.")
    if found.questions:
        owed = Page(found.questions[:10], omitted=len(found.questions[10:]))
        lines += ["You owe:", page_text(owed, LISTED_BODY, to_paste("inbox", reader), reader)]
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
