"""The board's state as plain text. Each part has its share of characters, so the whole stays under 4,000."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from board.actions.team.presence import GONE, IDLE, Agent
from board.actions.team.status import Request, Status, Waiting
from board.document.headline import headline
from board.document.kinds import KINDS
from board.document.model import Post
from board.document.text import gist, printable
from board.document.times import write_duration
from board.state.claims import Claim
from board.state.needs import UNMERGED, Need
from board.state.plan import describe_each
from board.views.posts import to_paste, who
from board.views.tasks import remark_on
from board.wording import listed

# How many questions, blockers and requests the short view needs at most.
SHORT_LIMIT = 12
_ROOM = 3700
_MOST_ROWS = 40
_MOST_JOBS = 4


class Row(NamedTuple):
    id: str = ""
    who: str = ""
    what: str = ""
    remark: str = ""
    # Further lines, which are indented.
    below: Sequence[str] = ()


class Part(NamedTuple):
    """A titled table."""

    title: str
    rows: list[Row]


def short_parts(status: Status, whole: bool) -> tuple[list[Part], list[str]]:
    """The tables to show, and the lines to put under them."""
    parts = _parts(status, whole)
    shown = parts if whole else _within(parts, _ROOM)
    notes = _footnotes(status)
    if (
        left_out := _row_count(parts)
        - _row_count(shown)
        + (status.omitted or len(status.needs[len(status.for_reader) :]))
    ):
        notes.append(f"… {left_out} more: {to_paste('status --all')}")
    return shown, notes


def status_text(status: Status, whole: bool = False) -> str:
    parts, notes = short_parts(status, whole)
    return "\n".join([*_lines(parts), *notes])


def checkout_of(agent: Agent) -> str:
    """The agent's branch and worktree, as words to put after its activity. The main worktree goes without saying."""
    on = f", branch {gist(agent.branch, 40)}" if agent.branch else ""
    return on + (f" in {gist(agent.worktree, 60)}" if agent.worktree and agent.worktree != "." else "")


def _parts(status: Status, whole: bool) -> list[Part]:
    now = status.time.timestamp()
    # An agent has its inbox for that, and pays for every line.
    needs = status.for_reader if status.reader.is_person else ()
    shown = {each.need.post_id for each in needs}
    parts = [
        Part("Needs you", [_need_row(each.need) for each in needs]),
        Part("Deadlocks", [] if needs else [Row(what=circle.describe()) for circle in status.deadlocks]),
        Part("Blockers", [_open_row(post, now) for post in status.blockers if post.id not in shown]),
        Part("Questions", [_open_row(post, now) for post in status.questions if post.id not in shown]),
        Part(
            "Tasks",
            [Row(task.name, what=gist(task.title, 80), remark=gist(remark_on(task), 80)) for task in status.tasks],
        ),
        Part("Claims", [_claim_row(claim, now, whole) for claim in (*status.claims, *status.holds)]),
        Part("Waiting", [_waiting_row(waiting) for waiting in status.waiting]),
        Part("Requests", [_request_row(request) for request in status.requests]),
        Part("Agents", [_agent_row(agent, now) for agent in status.agents]),
    ]
    return [part for part in parts if part.rows]


def _footnotes(status: Status) -> list[str]:
    notes = []
    if status.tasks:
        notes.append(
            f"{listed(describe_each(status.progress), _MOST_JOBS, between='. ')}. See: {to_paste('task list')}"
        )
    elif not (
        status.questions or status.blockers or status.claims or status.omitted or status.unmerged or status.needs
    ):
        notes.append("Nothing is open.")
    said = {each.need.occasion for each in status.for_reader if each.need.event == UNMERGED}
    unsaid = [each for each in status.unmerged[:_MOST_JOBS] if each.job not in said]
    notes += [printable(each.describe(for_agent=not status.reader.is_person)) for each in unsaid]
    if status.dead_letters:
        notes.append(f"{status.dead_letters} dead letters: {to_paste('dead-letters')}")
    if status.unsent:
        notes.append(f"{len(status.unsent)} unsent ({listed(status.unsent)}): {to_paste('sync')}")
    return notes


def _within(parts: Sequence[Part], room: int) -> list[Part]:
    """Cut the parts down to `room` characters. They take turns adding their next row, if it fits."""
    kept = [Part(part.title, []) for part in parts]
    room -= sum(len(f"{part.title}:\n") for part in parts)
    for _ in range(_MOST_ROWS):
        for part, short in zip(parts, kept, strict=True):
            if len(short.rows) == len(part.rows):
                continue
            row = part.rows[len(short.rows)]
            length = len(f"{_line(row)}\n")
            if length <= room:
                room -= length
                short.rows.append(row)
    return [part for part in kept if part.rows]


def _row_count(parts: Iterable[Part]) -> int:
    return sum(len(part.rows) for part in parts)


def _lines(parts: Iterable[Part]) -> list[str]:
    return [line for part in parts for line in (f"{part.title}:", *map(_line, part.rows))]


def _line(row: Row) -> str:
    said = _joined(": ", row.who, row.what)
    return "\n    ".join(["  " + _joined(" ", row.id, said, f"({row.remark})" if row.remark else ""), *row.below])


def _joined(separator: str, *pieces: str | None) -> str:
    """Join the pieces that are not empty."""
    return separator.join(filter(None, pieces))


def _need_row(need: Need) -> Row:
    is_post = need.event in KINDS
    below = [need.matter, *(f"later: {text}" for text in need.corrections), f"↳ {need.command}" if need.command else ""]
    who_asks = gist(need.who, 64) if is_post else ""
    remark = need.event if is_post else ""
    return Row(need.name, who_asks, gist(need.text, 200), remark, [printable(line) for line in below if line])


def _open_row(post: Post, now: float) -> Row:
    age = ""
    if post.time and post.time.timestamp() <= now:
        age = f"{write_duration(now - post.time.timestamp())} ago"
    kind = ""
    # The titles of the tables name these two already.
    if post.kind not in ("question", "blocker"):
        retryable = "retryable" if "retryable" in post.fields else ""
        kind = _joined(" ", post.kind, post.fields.get("code"), retryable, "invalid" if post.invalid else "")
    return Row(post.id, gist(who(post.author, post.to), 100), headline(post, 140), _joined(", ", kind, age))


def _claim_row(claim: Claim, now: float, whole: bool) -> Row:
    left = "no expiry" if claim.expires is None else f"{write_duration(claim.expires - now)} left"
    if claim.is_kept_by_ask(now):
        left = "waits for a person"
    reason = f" — {gist(claim.reason, 60)}" if claim.reason and claim.sealed else ""
    paths = printable(", ".join(claim.paths)) if whole else gist(listed(claim.paths), 300)
    return Row(claim.id, gist(claim.holder, 64), paths + reason, left)


def _waiting_row(waiting: Waiting) -> Row:
    what = f"queued for {listed(waiting.paths)}" if waiting.paths else f"waits for {waiting.post or 'a task'}"
    return Row(who=waiting.name, what=gist(what, 200))


def _request_row(request: Request) -> Row:
    state = _joined(", ", request.state, request.verdict, "overdue" if request.overdue else "")
    return Row(request.id, gist(f"→ {listed(request.to) or 'anyone'}", 100), gist(request.summary, 60), gist(state, 60))


def _agent_row(agent: Agent, now: float) -> Row:
    remark = agent.activity
    if agent.activity == IDLE and agent.seen and agent.seen.timestamp() <= now:
        remark += f" {write_duration(now - agent.seen.timestamp())}"
    remark += checkout_of(agent)
    if agent.why_not_woken:
        remark += f", not woken: {agent.why_not_woken}"
    return Row(who=gist(agent.name, 64), what="" if agent.activity == GONE else agent.task, remark=remark)
