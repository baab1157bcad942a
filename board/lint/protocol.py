"""Rules about how agents deal with each other."""

import re

from board.document.names import HUMAN, name_key
from board.document.text import gist
from board.document.times import write_duration
from board.lint.model import Problems, Subject, rule
from board.lint.samples import board, handwritten, sealed
from board.state.claims import in_force
from board.state.waits import deadlocks, posted_waits
from board.wording import suggestion

# Looking for a similar name is slow, so only so many unknown names get a suggestion.
_MAX_SUGGESTIONS = 20
_PATH_WIDTH = 80
# Starts with `/`, `~`, a drive letter or `../`.
_OUTSIDE_PROJECT = r"[/~]|\w:[/\\]|\.\./"

_QUESTION = "Ana: Q for Ben: Which port?"
_ANSWER = "Ben: A: 8080."
_ANSWERED = handwritten("Questions", _QUESTION, _ANSWER)


def _board_with_task(payload: str) -> str:
    post_id, text = sealed("request", "Ana", "Port the form.", fields={"type": "task.v1"}, payload_text=payload)
    return board(post_id, text, section="Questions")


def _board_with_blockers(*pairs: tuple[str, str]) -> str:
    posts = [f"{blocked} → {awaited}: 🚫 Blocked: need your part." for blocked, awaited in pairs]
    return handwritten("Blockers", *posts)


@rule(
    severity="warning",
    reason=(
        "An `A:` or `Unblocked:` closes the latest open post above it that its author could close. Here there is none."
    ),
    remedy="name the id on its first line, or use `board reply ID TEXT`",
    passes=_ANSWERED,
    fails=handwritten("Questions", _ANSWER),
)
def answer_to_nothing(subject: Subject) -> Problems:
    document = subject.document
    for post_id, meaning in subject.replay.meanings.items():
        post = document.by_id[post_id]
        # A carried post's target may have stayed in the archive, and releasing nothing does no harm.
        if post.carried or post.kind == "release":
            continue
        if not any(target in document.by_id for target in meaning.targets):
            yield post.line, f"this {post.kind} finds nothing open above it that {post.author or 'it'} could close"


@rule(
    severity="warning",
    reason="Several posts were open, and the latest was taken to be the one meant.",
    remedy="name the id on its first line, or use `board reply ID TEXT`",
    passes=_ANSWERED,
    fails=handwritten("Questions", "Ana: Q for Ben: Which host?", _QUESTION, _ANSWER),
)
def ambiguous_answer(subject: Subject) -> Problems:
    for post_id, meaning in subject.replay.meanings.items():
        if meaning.rival:
            line = subject.document.by_id[post_id].line
            yield line, f"this closes {meaning.targets[0]}, but could mean {meaning.rival}"


@rule(
    severity="warning",
    reason="Nobody of that name has posted, so the name may be misspelled. The post is delivered if they come.",
    remedy="check the name, and ask again if it is wrong",
    passes=_ANSWERED,
    fails=handwritten("Questions", "Ben: Q for human: Which host?", "Ana: Q for Benn: Which port?"),
)
def unknown_addressee(subject: Subject) -> Problems:
    if subject.is_archive:
        return
    state = subject.replay.state
    known_names = [member.name for member in state.members.values()]
    suggestions: dict[str, str] = {}
    for item in state.items.all():
        for name in item.to:
            if name_key(name) in state.members or name_key(name) == HUMAN:
                continue
            if name not in suggestions and len(suggestions) < _MAX_SUGGESTIONS:
                suggestions[name] = suggestion(name, known_names).strip()
            problem = f"nobody named {name} has posted here"
            if suggestions.get(name):
                problem += f" ({suggestions[name]})"
            yield subject.document.by_id[item.id].line, problem


@rule(
    severity="warning",
    reason="Someone has been waiting for longer than `stale_after`, a day by default. Archives are exempt.",
    remedy="answer it with `board reply`, or close it with `board resolve`",
    passes=handwritten("Blockers", "Ana: 🚫 Blocked: no sandbox account."),
    fails=handwritten("Blockers", "Ana: 🚫 Blocked: no sandbox account.").replace("03-02", "02-20"),
)
def left_open(subject: Subject) -> Problems:
    if subject.is_archive:
        return
    for item in subject.replay.state.open_items(subject.now):
        post = subject.document.by_id[item.id]
        if post.time is None:
            continue
        age = subject.now - post.time.timestamp()
        if age > subject.stale_after:
            yield post.line, f"the {item.kind} {item.id} has been open for {write_duration(age)}"


@rule(
    severity="warning",
    reason="A handwritten task follows posts by their ids. With any other word it is never ready.",
    remedy="write it as `(after k3f9x2mq)`, or use `board task add TEXT --after ID`",
    passes=handwritten("Tasks", "Ana: Task: Write the docs."),
    fails=handwritten("Tasks", "Ana: Task: Write the docs (after the parser)"),
)
def unknown_dependency(subject: Subject) -> Problems:
    document = subject.document
    for item in subject.replay.state.items.all():
        post = document.by_id[item.id]
        for need in () if post.sealed or post.carried else item.needs:
            if need not in document.by_id:
                yield post.line, f'this task follows "{gist(need, _PATH_WIDTH)}", which is no post on this board'


@rule(
    severity="warning",
    reason="Two agents believe that they hold one path. The first in board order does.",
    remedy="the later one should release it, then ask or wait",
    passes=handwritten("Claims", "Ana: 📌 CLAIM: `src/`", "Ben: 📌 CLAIM: `docs/`"),
    fails=handwritten("Claims", "Ana: 📌 CLAIM: `src/`", "Ben: 📌 CLAIM: `src/cart.py`"),
)
def overlapping_claims(subject: Subject) -> Problems:
    _, overlaps = in_force(subject.replay.state.claims.values(), subject.as_of, subject.fold_case)
    for loser, path, winner in overlaps:
        line = subject.document.by_id[loser.id].line
        yield line, f"{loser.holder} claims {gist(path, _PATH_WIDTH)}, which {winner.holder} holds by {winner.id}"


@rule(
    severity="warning",
    reason="A handwritten claim holds only the paths in backticks on its `CLAIM:` line.",
    remedy="put each path in backticks, relative to the project's root",
    passes=handwritten("Claims", "Ana: 📌 CLAIM: `src/cart.py`"),
    fails=handwritten("Claims", "Ana: 📌 CLAIM: src/cart.py"),
)
def empty_claim(subject: Subject) -> Problems:
    for post in subject.document.posts:
        if post.kind != "claim":
            continue
        if not post.paths and post.id not in subject.redacted:
            yield post.line, "this claim holds nothing"
        outside = [path for path in post.paths if re.match(_OUTSIDE_PROJECT, path)]
        if outside:
            yield post.line, f"{outside[0]} is not a path from the project's root"


@rule(
    severity="warning",
    reason="Open blockers and dependencies form a circle, so these agents would wait for ever.",
    remedy="`board status` also shows waits that are not on the board",
    passes=_board_with_blockers(("Ana", "Ben"), ("Ben", "human")),
    fails=_board_with_blockers(("Ana", "Ben"), ("Ben", "Ana")),
)
def deadlock(subject: Subject) -> Problems:
    if subject.is_archive:
        return
    for circle in deadlocks(posted_waits(subject.replay.state, subject.now)):
        yield subject.document.by_id[circle.posts[0]].line, circle.describe()


@rule(
    severity="warning",
    reason="A typed message may come from a clone with other schemas. One that fails here is not delivered.",
    remedy="its sender should send it again, or commit the schema to .agent/schemas/",
    passes=_board_with_task('{"goal": "Port the form"}'),
    fails=_board_with_task('{"goal": ""}'),
)
def invalid_payload(subject: Subject) -> Problems:
    for post in subject.document.posts:
        if "type" in post.fields and post.id not in subject.redacted:
            fault = subject.payload_fault(post)
            if fault:
                yield post.line, fault


@rule(
    severity="error",
    reason=(
        "With `--complete`: the job is finished only when no question, blocker, task or claim is open. "
        "`no-author` and `unclear-time` are errors then, too."
    ),
    remedy="answer, resolve, finish, cancel or release it",
    passes=_ANSWERED,
    fails=handwritten("Questions", _QUESTION),
)
def still_open(subject: Subject) -> Problems:
    if not subject.complete:
        return
    state = subject.replay.state
    posts = subject.document.by_id
    for item in state.open_items(subject.now, with_tasks=True):
        yield posts[item.id].line, f"the {item.kind} {item.id} by {item.author} is open"
    claims, _ = in_force(state.claims.values(), subject.now, subject.fold_case)
    for claim in claims:
        yield posts[claim.id].line, f"the claim {claim.id} by {claim.holder} is open"


@rule(
    severity="ignore",
    reason="With `--complete`: for projects in which every finished job has to record a decision.",
    remedy="record what was decided with `board post decision TEXT`",
    passes=handwritten("Decision Log", "Ana: Decision: prices are in cents."),
    fails="## Decision Log",
)
def no_decisions(subject: Subject) -> Problems:
    if subject.complete and not any(post.kind == "decision" for post in subject.document.posts):
        yield 1, "the decision log is empty"
