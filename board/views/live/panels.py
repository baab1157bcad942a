"""What `watch` says, as plain rows. Times are whole minutes, so that an idle board is seldom redrawn."""

from collections.abc import Container, Sequence
from datetime import datetime
from typing import NamedTuple

from board.actions.page import Page
from board.actions.team.needs import Needed
from board.actions.team.presence import GONE, Agent
from board.actions.team.watch import Glance, JobTasks, Queued
from board.document.headline import headline
from board.document.kinds import KINDS
from board.document.model import TASK, TITLE, Post
from board.document.names import NO_NAME, is_person, name_key
from board.document.text import gist
from board.document.times import write_duration
from board.state.claims import Claim
from board.state.needs import Need, Unmerged
from board.state.plan import WAITING
from board.state.takings import SKIPPED
from board.state.task import Task
from board.views.live.steps import post_of, step_of
from board.views.posts import addressees_of, outdated_by, who
from board.wording import listed

NEEDS_YOU = "Needs you"
OPEN = "Open"
QUEUES = "Queues"
TASKS = "Tasks"
CLAIMS = "Claims"
AGENTS = "Agents"
LATEST = "Latest"
FOUND = "Found"
# No screen has room for more rows of one panel, or more of one text.
MOST_ROWS = 60
_MOST_TEXT = 400
# About what a narrow terminal leaves for the text of a row.
_SURE_TEXT = 40
# The cells of the bar that shows what is left of a lease.
_GAUGE = 5
_ENDING_SOON = 5 * 60
_MOST_CORRECTIONS = 2


class Row(NamedTuple):
    """One row of a panel.

    `tag` is an id, a task's number or a time. `below` has further lines. `post`, `agent`, `claim` and `need` are what
    the row is about, for a reader who acts on it.
    """

    tag: str = ""
    name: str = ""
    kind: str = ""
    text: str = ""
    remark: str = ""
    is_urgent: bool = False
    below: Sequence[str] = ()
    post: str = ""
    agent: str = ""
    claim: Claim | None = None
    need: Need | None = None

    @property
    def step(self) -> str:
        return step_of(self.need) if self.need else ""

    @property
    def key(self) -> str:
        """What identifies the row from one update of the view to the next."""
        return self.post or (self.claim.paths[0] if self.claim else self.agent or self.text)


class Panel(NamedTuple):
    """A titled list of rows. `total` also counts the rows that were not loaded. `note` stands beside the title."""

    title: str
    rows: list[Row]
    total: int
    note: str = ""


class Screen(NamedTuple):
    title: str
    clock: str
    panels: list[Panel]
    warnings: list[str]


def screen_of(glance: Glance) -> Screen:
    status, others, latest = glance.status, glance.for_others, glance.latest
    now = status.time.timestamp()
    claims = sorted([*status.claims, *status.holds], key=lambda claim: claim.expires or float("inf"))
    needed = {each.need.post_id for each in status.for_reader}
    panels = [
        _needs_you_panel(status.for_reader, len(status.needs), now),
        *(_job_panel(job, status.unmerged, but_for=needed) for job in glance.jobs),
        _panel(OPEN, [_open_row(post, now) for post in others.posts], others.omitted),
        Panel(CLAIMS, [_claim_row(claim, now) for claim in claims[:MOST_ROWS]], total=len(claims)),
        _panel(QUEUES, [_queued_row(queued) for queued in glance.queues]),
        _agents_panel(glance, now),
        _panel(LATEST, [_post_row(post, status.time) for post in reversed(latest.posts)], latest.omitted),
    ]
    return Screen(
        title=gist(glance.project, 60),
        clock=f"as {_name(glance.reader)} · {status.time:%H:%M}",
        panels=[panel for panel in panels if panel.rows or panel.note],
        warnings=_warnings(glance),
    )


def found_panel(words: str, page: Page, now: datetime) -> Panel:
    rows = [_post_row(post, now) for post in reversed(page.posts)]
    return _panel(FOUND, rows, page.omitted)._replace(note=f"{'' if rows else 'nothing for '}{gist(words, 40)}")


def whole_job_panels(jobs: Sequence[JobTasks]) -> list[Panel]:
    """Every task, in the order of its plan and with its result."""
    panels = [_job_panel(job, ())._replace(rows=[_task_row(task, True) for task in job.others]) for job in jobs]
    return panels or [Panel(TASKS, [], 0, "none")]


def _panel(title: str, rows: list[Row], not_loaded: int = 0) -> Panel:
    return Panel(title, rows[:MOST_ROWS], total=len(rows) + not_loaded)


def _needs_you_panel(needed: Sequence[Needed], in_all: int, now: float) -> Panel:
    return Panel(NEEDS_YOU, [_need_row(each, now) for each in needed[:MOST_ROWS]], in_all, "" if needed else "nothing")


def _need_row(needed: Needed, now: float) -> Row:
    need, post = needed
    later = [f"later: {text}" for text in need.corrections[-_MOST_CORRECTIONS:]]
    below = [gist(line, _MOST_TEXT) for line in (need.matter, *later) if line]
    if post and need.event in KINDS:
        return _open_row(post, now)._replace(tag="", name=_name(need.who), below=below, need=need)
    kind = "deadlock" if need.deadlock else ""
    return Row(gist(need.name, 80), "", kind, gist(need.text, _MOST_TEXT), below=below, post=post_of(need), need=need)


def _job_panel(job: JobTasks, unmerged: Sequence[Unmerged], but_for: Container[str] = ()) -> Panel:
    """A job's latest results and its other tasks, without those that are shown as needs."""
    rows = [_task_row(task, with_result=True) for task in job.just_done]
    rows += [_task_row(task, with_result=False) for task in job.others if task.id not in but_for]
    notes = [f"{job.progress.done} of {sum(job.progress)} done"]
    notes += [f"on {each.branch}, not yet in {each.into}" for each in unmerged if each.job == job.name]
    if unseen := max(0, sum(job.progress) - len(job.just_done) - len(job.others)):
        notes.append(f"{unseen} not listed")
    return Panel(gist(f"Job {job.name}", 60) if job.name else TASKS, rows, 0, gist(" · ".join(notes), _MOST_TEXT))


def _task_row(task: Task, with_result: bool) -> Row:
    remarks = [task.why if task.state == WAITING else "", f"priority {task.priority}" if task.priority else ""]
    return Row(
        tag=gist(task.label or "", 20) if task.job else task.id,
        name=gist(task.owner or listed(task.to), 64),
        kind=SKIPPED if task.why == SKIPPED else task.state,
        text=gist(task.title, _MOST_TEXT),
        remark=gist(", ".join(filter(None, remarks)), 100),
        below=[gist(f"→ {task.result}", _MOST_TEXT)] if with_result and task.result else (),
        post=task.id,
    )


def _agents_panel(glance: Glance, now: float) -> Panel:
    humans = list(glance.status.reader.humans)
    agents = [agent for agent in glance.status.agents if not is_person(agent.name, humans)]
    here = [agent for agent in agents if agent.activity != GONE]
    gone = [agent.name for agent in agents if agent.activity == GONE]
    last_status = {
        name_key(post.author): headline(post, _MOST_TEXT)
        for post in glance.latest.posts
        if post.kind == "status" and not post.retracted_by
    }
    rows = [_agent_row(agent, last_status.get(name_key(agent.name), ""), now) for agent in here[:MOST_ROWS]]
    note = ""
    if gone:
        note = gist(f"gone: {listed(gone, 3)}", 50)
    elif not here:
        note = "nobody yet"
    return Panel(AGENTS, rows, total=len(here), note=note)


def _warnings(glance: Glance) -> list[str]:
    warnings = []
    if glance.is_damaged:
        warnings.append("The file has lost posts or has a conflict. See: board lint")
    if glance.status.dead_letters:
        warnings.append(f"Dead letters: {glance.status.dead_letters}. See: board dead-letters")
    if glance.status.unsent:
        warnings.append(f"Unsent posts: {len(glance.status.unsent)}. Run: board sync")
    return warnings


def _name(name: str) -> str:
    return gist(name, 64) or NO_NAME


def _minutes(seconds: float) -> str:
    if seconds < 60:
        return "<1m"
    # Up to here, a duration would be written in seconds.
    return "1m" if seconds < 90 else write_duration(seconds)


def _open_row(post: Post, now: float) -> Row:
    age = _minutes(now - post.time.timestamp()) if post.time and post.time.timestamp() <= now else ""
    name = gist(who(post.author, post.to), 100)
    text = headline(post, _MOST_TEXT, _SURE_TEXT)
    return Row(tag=post.id, name=name, kind=post.kind, text=text, remark=age, post=post.id)


def _claim_row(claim: Claim, now: float) -> Row:
    text = gist(_joined(listed(claim.paths, 3), claim.reason if claim.sealed else ""), _MOST_TEXT)
    row = Row(tag=claim.id or "(auto)", name=_name(claim.holder), text=text, post=claim.id, claim=claim)
    if claim.expires is None:
        return row._replace(remark="no expiry")
    if claim.is_kept_by_ask(now):
        return row._replace(remark="waits for a person")
    left = claim.expires - now
    if not claim.lease:
        # An automatic hold has no lease to measure against.
        return row._replace(remark=f"{_minutes(left)} left {' ' * _GAUGE}")
    full_cells = min(_GAUGE, max(1, round(_GAUGE * left / claim.lease)))
    gauge = ("━" * full_cells).ljust(_GAUGE, "┄")
    return row._replace(remark=f"{_minutes(left)} left {gauge}", is_urgent=left < _ENDING_SOON)


def _queued_row(queued: Queued) -> Row:
    text = f"waits for {listed(queued.paths, 3) if queued.paths else queued.post or 'a task'}"
    if queued.behind:
        text += f", {'held by' if queued.paths else 'which is with'} {listed(queued.behind, 3)}"
    return Row(name=_name(queued.name), text=gist(text, _MOST_TEXT), agent=queued.name)


def _agent_row(agent: Agent, last_status: str, now: float) -> Row:
    quiet = now - agent.seen.timestamp() if agent.seen else 0
    seen = "now" if quiet < 60 else f"{_minutes(quiet)} ago"
    return Row(
        name=_name(agent.name),
        kind=agent.activity,
        text=gist(agent.task or last_status, _MOST_TEXT),
        remark=f"{agent.stopped_by}, {seen}" if agent.stopped_by else seen,
        agent=agent.name,
    )


def _post_row(post: Post, now: datetime) -> Row:
    # The paths come last, where they crowd nothing out.
    said = _joined(headline(post, _MOST_TEXT, _SURE_TEXT), post.fields.get(TITLE, ""))
    text = _joined(f"{post.fields.get(TASK, '')} {said}".strip(), listed(post.paths, 3) if post.sealed else "")
    text = text or post.fields.get("type", "")
    if not text and post.re:
        text = f"re {post.re}"
    if outdated := outdated_by(post):
        text = f"({outdated}) {text}"
    return Row(
        tag=_time_or_day(post.time, now),
        name=gist(who(post.author, addressees_of(post)), 100),
        kind="done" if post.done else gist(post.kind, 12),
        text=gist(text, _MOST_TEXT),
        post=post.id,
    )


def _joined(*pieces: str) -> str:
    return " — ".join(filter(None, pieces))


def _time_or_day(time: datetime | None, now: datetime) -> str:
    if time is None:
        return "--:--"
    local = time.astimezone(now.tzinfo)
    return f"{local:%H:%M}" if local.date() == now.date() else f"{local:%b %d}"
