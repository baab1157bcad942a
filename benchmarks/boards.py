"""Boards of any length with a working team's mix of posts, as the tool writes them or as people write them."""

import random
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta

from board.document.kinds import HOME, SECTIONS
from board.document.markers import write_marker
from board.document.model import Post
from board.document.sealed import write_sealed

AGENTS = [f"{role} Dev {number}" for role in ("Web", "API", "Data", "Test") for number in (1, 2, 3)]
WORDS = "the fares table booking form migration test passes fails `api/routes.py` after review cache retry".split()  # noqa: SIM905
# Each opening kind, how often it comes, and the kind that closes it.
MIX = {"status": (55, None), "decision": (8, None), "question": (16, "answer"), "blocker": (5, "resolution")}
MIX["claim"] = (16, "release")
LEFT_OPEN = 0.02


def board_text(count: int, sealed: bool, days_ago: int = 0) -> str:
    return board_of(_drafts(count, days_ago), sealed)


def board_of(drafts: Iterable[Post], sealed: bool) -> str:
    sections: dict[str, list[str]] = {name: [] for name in SECTIONS}
    last_id = task_id = ""
    for depth, draft in enumerate(drafts, 1):
        if sealed:
            target = task_id if draft.re == "task" else draft.re and last_id
            draft = draft._replace(depth=depth, after=(last_id[:4],) if last_id else (), re=target)
            last_id, lines = write_sealed(draft)
            task_id = last_id if draft.kind == "task" else task_id
        else:
            marker = write_marker("unblocked" if draft.kind == "resolution" else draft.kind, draft.to, draft.paths)
            lines = [f"**{draft.author} — {draft.time:%Y-%m-%d %H:%M:%S}**", f"{marker} {draft.body}".strip()]
        sections["Tasks" if draft.re == task_id else HOME.get(draft.kind, "Blockers")].append("\n".join(lines))
    top = [
        "# Agent Communication Board",
        f"<!-- board format=1 heads={last_id} -->",
        "## Open Now",
        "<!-- end of summary -->",
    ]
    used = [name for name in SECTIONS if sections[name] or name != "Tasks"]
    return "\n\n".join([*top, *(block for name in used for block in ("---", f"## {name}", *sections[name]))]) + "\n"


def plan_text(count: int, done: int) -> str:
    """Each task has a file. One that is done has three posts: itself, its taking and its result."""
    time = datetime.now(UTC).replace(microsecond=0)
    until, drafts = time + timedelta(minutes=30), []
    for number in range(count):
        worker, paths = AGENTS[1 + number % 11], (f"src/part{number % 40}/file{number}.py",)
        drafts.append(Post("", "task", AGENTS[0], time, body=f"Port step {number} of the booking form", paths=paths))
        if number < done:
            drafts += [
                Post("", "taking", worker, time, re="task", paths=paths, until=until),
                Post("", "result", worker, time, re="task", marker="finished", body="Ported, with tests."),
            ]
    return board_of(drafts, sealed=True)


def _drafts(count: int, days_ago: int) -> Iterator[Post]:
    chance = random.Random(count)
    time, closing = datetime.now(UTC).replace(microsecond=0) - timedelta(days_ago, seconds=5 * count + 60), None
    for number in range(count):
        time += timedelta(seconds=5)
        body = " ".join(chance.choices(WORDS, k=chance.randint(8, 36)))
        if closing:
            yield closing._replace(time=time, body=body)
            closing = None
            continue
        kind = chance.choices(list(MIX), [weight for weight, _ in MIX.values()])[0]
        author, other = chance.sample(AGENTS, 2)
        paths = (f"src/part{number % 40}/file{number}.py",) if kind == "claim" else ()
        if chance.random() < 0.1:
            body += "\n\n- one thing\n- another"
        until = time + timedelta(minutes=30) if paths else None
        to = (other,) if kind == "question" else ()
        yield Post(id="", kind=kind, author=author, time=time, to=to, body=body, paths=paths, until=until)
        if (closer := MIX[kind][1]) and chance.random() > LEFT_OPEN:
            marker = "unblocked" if kind == "blocker" else ""
            closing = Post("", closer, author if paths else other, time, re="previous", paths=paths, marker=marker)
