"""A briefing as plain text: each thing once, and all of it within a fixed size."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from board.actions.page import Page
from board.actions.team.briefing import Briefing, HeldUp
from board.actions.team.presence import GONE
from board.document.headline import headline
from board.document.model import Post
from board.document.names import name_key
from board.document.text import gist
from board.state.claims import Claim
from board.state.plan import describe_each
from board.views.posts import name_of, outdated_by, page_text, to_paste, who
from board.views.status import checkout_of
from board.wording import as_option, listed, quoted

# A briefing's size in characters, counting whatever a front end puts around it.
BRIEFING_ROOM = 2000
# Where a new post, a note to oneself, and any other post are cut.
_NEW_WIDTH = 400
_NOTE_WIDTH = 300
_WIDTH = 120
_NAMES_WIDTH = 50
_MOST_ROWS = 20

Measure = Callable[[str], int]


class Briefed(NamedTuple):
    text: str
    # The posts that now count as read.
    shown: Page


class _Row(NamedTuple):
    text: str
    # The post that this row is about, and whether it counts as read once the row is shown.
    post: Post | None = None
    delivers: bool = False


class _Part(NamedTuple):
    """A titled section of the briefing."""

    title: str
    rows: list[_Row]
    # The command that shows the rest, and how many more there are than the rows.
    more: str = ""
    omitted: int = 0
    # How many rows it adds in each turn.
    weight: int = 1
    is_shared: bool = False


def briefing_text(briefing: Briefing, shell_knows_name: bool) -> Briefed:
    how = "" if shell_knows_name else f" Give every command{as_option(briefing.name)}"
    greeting = f"You are {briefing.name}.{how}\n"
    # One more for the line break at the end.
    text, shown = briefing_within(briefing, BRIEFING_ROOM - len(greeting) - 1)
    return Briefed(greeting + text, shown)


def briefing_within(briefing: Briefing, room: int, shared_room: int | None = None, measure: Measure = len) -> Briefed:
    """The briefing without the reader's name, cut to fit `room`.

    The parts that every reader gets take no more than `shared_room`.
    """
    parts = _each_post_once([*_own_parts(briefing), *_shared_parts(briefing)])
    counts = [0] * len(parts)

    def fits() -> bool:
        shared = [(part, count) for part, count in zip(parts, counts, strict=True) if part.is_shared]
        whole = _text(zip(parts, counts, strict=True))
        return measure(whole) <= room and measure(_text(shared)) <= (shared_room or room)

    # The parts take turns, so that no long one crowds out the others.
    turns = [number for number, part in enumerate(parts) for _ in range(part.weight)]
    for number in [*range(len(parts)), *turns * _MOST_ROWS]:
        if counts[number] < len(parts[number].rows):
            counts[number] += 1
            if not fits():
                counts[number] -= 1
    rows = [row for part, count in zip(parts, counts, strict=True) for row in part.rows[:count]]
    shown = [row.post for row in rows if row.post and row.delivers]
    return Briefed(_text(zip(parts, counts, strict=True)), Page(shown))


def holding(claims: Sequence[Claim]) -> str:
    """The sentence that tells readers which paths they hold."""
    return f"You hold {gist(_paths_of(claims, limit=8), 200) or 'nothing'}."


def _own_parts(briefing: Briefing) -> list[_Part]:
    own, me = briefing.own, briefing.name
    new = [_Row(page_text(Page([post]), _NEW_WIDTH, "", me), post, delivers=True) for post in own.news.posts]
    told = [_row(post, post.author) for post in own.last_told if not _is_among_decisions(post, briefing)]
    # A closed post stands beside the first response to it, and nowhere else.
    closed = {post.id: post for post in own.responded_to if post.is_closed}
    said = [post for post in own.last_said if post.id not in closed and not _is_among_decisions(post, briefing)]
    new, told = ([_with_question(row, closed) for row in rows] for rows in (new, told))
    tasks = [_row(post, "", _NOTE_WIDTH, is_whole=True) for post in own.tasks]
    mine, status = to_paste(f"read --from {quoted(me)}"), to_paste("status")
    done = to_paste(f"task done {name_of(own.tasks[0]) if len(own.tasks) == 1 else 'ID'} TEXT", me)
    until = "you end your turn with it finished" if briefing.is_of_run else f"you run `{done}`"
    return [
        _Part(holding(own.claims), []),
        _Part(f"Your task, until {until}", tasks, to_paste("task list")),
        _Part("For you", new, to_paste("inbox", me), own.news.omitted, weight=2),
        _Part("Your note to yourself", [_row(post, "", _NOTE_WIDTH, is_whole=True) for post in own.notes], mine),
        _Part("Deadlocks", [_Row(f"  {gist(circle.describe(), 250)}") for circle in briefing.status.deadlocks], status),
        _Part("Waiting on you", [_held(held) for held in own.waiting_on_you], status),
        _Part(
            "You wait for", [_row(post, f"{post.kind} to {listed(post.to) or 'anyone'}") for post in own.open], status
        ),
        _Part("You last said", [_row(post, "") for post in said]),
        _Part("You were last told", told),
    ]


def _shared_parts(briefing: Briefing) -> list[_Part]:
    status, decisions = briefing.status, briefing.decisions
    others = [
        agent for agent in status.agents if agent.activity != GONE and name_key(agent.name) != name_key(briefing.name)
    ]
    here = [
        _Row(f"  {_said(agent.name, gist(agent.task, 60))} ({agent.activity}{checkout_of(agent)})") for agent in others
    ]
    decided = [_row(post, post.author) for post in reversed(decisions.posts)]
    still_open = [
        _row(post, f"{who(post.author, post.to)} {post.kind}") for post in (*status.blockers, *status.questions)
    ]
    more, progress = to_paste("status"), listed(describe_each(status.progress), 3, between=". ")
    take = "" if briefing.is_of_run else f" Take one with `{to_paste('task next', briefing.name)}`."
    parts = [
        _Part("Here", here, more) if here else _Part("No other agent is here.", []),
        _Part(f"{progress}.{take}" if status.tasks else "", []),
        _Part("Held by others", _claims_of_others(briefing), more),
        _Part("Decisions in force, latest first", decided, to_paste("read --in-force"), decisions.omitted, weight=2),
        _Part("Open", still_open, more, status.omitted),
    ]
    return [part._replace(is_shared=True) for part in parts]


def _each_post_once(parts: list[_Part]) -> list[_Part]:
    """The parts, with each post left only in the first that has it.

    A part with no rows stays only if its title is a sentence.
    """
    seen: set[str] = set()
    kept = []
    for part in parts:
        rows = [row for row in part.rows if row.post is None or row.post.id not in seen]
        seen.update(row.post.id for row in rows if row.post)
        if rows or part.omitted or _is_sentence(part):
            kept.append(part._replace(rows=rows))
    return kept


def _is_sentence(part: _Part) -> bool:
    return part.title.endswith(".")


def _text(counted_parts: Iterable[tuple[_Part, int]]) -> str:
    lines = []
    for part, count in counted_parts:
        left_out = len(part.rows) - count + part.omitted if part.more else 0
        if _is_sentence(part):
            lines.append(part.title)
        elif count or left_out:
            lines += [f"{part.title}:", *(row.text for row in part.rows[:count])]
        if left_out:
            lines.append(f"  … {left_out} more: {part.more}")
    return "\n".join(lines)


def _is_among_decisions(post: Post, briefing: Briefing) -> bool:
    return any(post.id == decision.id for decision in briefing.decisions.posts)


def _row(post: Post, names: str, width: int = _WIDTH, is_whole: bool = False) -> _Row:
    """A post as one row. With `is_whole`, its later lines are not left out."""
    words = gist(post.body, width) if is_whole else headline(post, width)
    outdated = f" ({outdated_by(post)})" if outdated_by(post) else ""
    delivers = words.split() == post.body.split() and post.payload_text is None
    return _Row(f"  {name_of(post)} {_said(names, words or gist(listed(post.paths), width))}{outdated}", post, delivers)


def _said(names: str, words: str) -> str:
    return ": ".join(filter(None, (gist(names, _NAMES_WIDTH), words)))


def _with_question(row: _Row, not_quoted_yet: dict[str, Post]) -> _Row:
    """The row, with a quote of the reader's post that it responds to. That post leaves `not_quoted_yet`."""
    asked = not_quoted_yet.pop(row.post.re or "", None) if row.post else None
    if asked is None or not asked.body:
        return row
    return row._replace(text=f"{row.text}\n    to your {asked.kind}: {headline(asked, 60)}")


def _held(held: HeldUp) -> _Row:
    what = f"queued for {gist(listed(held.paths, 3), 80)}" if held.paths else "needs your response"
    return _Row(f"  {_said(held.name, what)}")


def _claims_of_others(briefing: Briefing) -> list[_Row]:
    own = {name_key(claim.holder) for claim in briefing.own.claims}
    by_holder: dict[str, list[Claim]] = {}
    for claim in (*briefing.status.claims, *briefing.status.holds):
        if name_key(claim.holder) not in own:
            by_holder.setdefault(name_key(claim.holder), []).append(claim)
    return [_Row(f"  {_said(claims[0].holder, gist(_paths_of(claims), _WIDTH))}") for claims in by_holder.values()]


def _paths_of(claims: Sequence[Claim], limit: int = 4) -> str:
    return listed(list(dict.fromkeys(path for claim in claims for path in claim.paths)), limit)
