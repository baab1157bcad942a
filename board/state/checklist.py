"""Each job as a checklist, for the summary and for an archive."""

from board.document.model import Item
from board.document.text import code_span
from board.state.markup import escaped
from board.state.model import State
from board.state.outline import ended_tasks, in_plan_order
from board.state.plan import READY, SUBMITTED, TAKEN, Plan
from board.state.takings import DONE, FAILED
from board.wording import listed

# So many jobs get a checklist, the open ones first.
_MOST_JOBS = 4


def checklist_lines(state: State, plan: Plan, is_whole: bool) -> list[str]:
    """A paragraph and a list for each job. Unless it `is_whole`, what is done or far off in a large one is counted."""
    outlines = state.outline.jobs
    jobs = sorted(outlines, key=lambda job: not outlines[job].open)
    lines: list[str] = []
    for job in jobs if is_whole else jobs[:_MOST_JOBS]:
        ids = list(outlines[job].shown)
        if is_whole:
            open_tasks = [task for task in state.items.tasks.all() if task.job == job]
            ids = [task.id for task in in_plan_order([*ended_tasks(job, state.takings), *open_tasks])]
        lines += ["", _heading(state, job), *_rows(state, plan.among(ids), job, ids)]
    if others := [] if is_whole else jobs[_MOST_JOBS:]:
        names = listed([code_span(job) if job else "loose tasks" for job in others], 10)
        lines += ["", f"Also {names}: `board task list`"]
    return lines


def _heading(state: State, name: str) -> str:
    done, job = state.takings.done.get(name, 0), state.jobs.get(name)
    title = f"Job {code_span(name)}" if name else "Other tasks" if state.jobs else "Tasks"
    landed = f" Its work has landed on {code_span(job.landed_on)}." if job and job.landed_on else ""
    return f"{title}: {done} of {done + state.outline.jobs[name].open} done.{landed}"


def _rows(state: State, plan: Plan, job: str, ids: list[str]) -> list[str]:
    tasks = [task for task in map(state.item_of, ids) if task]
    rows = [_row(state, plan, task) for task in tasks]
    if unseen := state.outline.jobs[job].open - sum(task.id in state.items for task in tasks):
        rows.append(f"- … and {unseen} more to do: `board task list{f' --job {job}' if job else ''}`")
    return ["", *rows] if rows else []


def _row(state: State, plan: Plan, task: Item) -> str:
    start = f"{code_span(task.label if task.job else task.id)} {escaped(task.gist)}"
    if ended := state.takings.ended.get(task.id):
        if ended.outcome != DONE:
            return f"- [ ] {start} — {ended.outcome}"
        return f"- [x] {start} — done{f' by {escaped(ended.by)}' if ended.by else ''}"
    found, work = plan.readiness(task), state.takings.of(task.id)
    owner, reason = escaped(work.owner), escaped(work.reason)
    if found.state == FAILED:
        remark = f"❌ failed{'' if work.is_set_aside else f' by {owner}'}{f': {reason}' if reason else ''}"
    elif found.state in (TAKEN, SUBMITTED):
        remark = f"▶️ {found.state} by {owner}{f'. {reason}' if reason else ''}"
    else:
        remark = found.state if found.state == READY else f"{found.state}: {escaped(found.why)}"
        remark += f", for {escaped(listed(task.to))}" if task.to else ""
    return f"- [ ] {start} — {remark}"
