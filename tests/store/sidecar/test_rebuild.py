"""The sidecar is only an index: after any commands, every view is the same with it as after a rebuild from the file."""

import random
from contextlib import suppress

import pytest

from board import BoardError
from tests.lint.helpers import handwritten

NAMES = ("Ana", "Ben", "Cy", "human")
PATHS = ("a.py", "src/b.py", "src/", "*.py")


def one_command(project, clock, chance):
    me, other = chance.sample(NAMES, 2)
    board, path, text = project.board(me, clock), chance.choice(PATHS), f"Text {chance.randrange(10**6)}."
    posts = project.board(clock=clock).read(limit=0).posts

    def one_of(*kinds, by=None):
        fitting = [post.id for post in posts if post.kind in kinds and by in (None, post.author)]
        return chance.choice(fitting[-4:] or ["none"])

    said = ("question", "answer", "request", "result", "resolution", "decision", "blocker", "error")
    commands = [
        lambda: board.post(chance.choice(["status", "question", "blocker"]), text, to=chance.choice([(), other])),
        lambda: board.post("question", text, ttl="10m"),
        lambda: board.post("decision", text),
        lambda: board.post("decision", text, re=one_of("decision")),
        lambda: board.reply(one_of("question", "blocker", "task"), text),
        lambda: board.resolve(one_of("question", "blocker", "request", "task")),
        *[lambda: board.retract(one_of(*said, by=me))] * 3,
        lambda: board.send("request", text, to=chance.choice([(), other])),
        *[lambda: board.send(chance.choice(["result", "error"]), text, re=one_of("request"))] * 2,
        lambda: board.send("handoff", text, re=one_of("request"), to=other),
        lambda: board.claim(path),
        lambda: board.claim(path, take="Needed.", force=True),
        lambda: board.release(to=chance.choice([None, other])),
        *[lambda: board.tasks.add(text, paths=chance.choice([(), path]))] * 2,
        lambda: board.tasks.add(text, after=one_of("task", "question")),
        *[board.tasks.next] * 2,
        *[lambda: getattr(board.tasks, chance.choice(["done", "done", "fail", "drop", "cancel"]))(one_of("task"), text)]
        * 3,
        lambda: board.takeover(other, force=True),
        lambda: board.join(text),
        board.leave,
        lambda: board.archive(carry=True),
        lambda: project.handwrite(handwritten(me, chance.choice(["Q: ", "A: ", "Blocked: ", "Unblocked: "]) + text)),
        lambda: clock.advance(minutes=17),
    ]
    with suppress(BoardError):
        chance.choice(commands)()
    clock.advance(seconds=61)


def views(project, clock):
    """All but who is here and who has been shown what, which only this machine knows."""
    board = project.board(clock=clock)
    status = board.status().to_json()
    return {
        **{part: status[part] for part in ("questions", "blockers", "claims", "requests", "tasks", "progress")},
        "deadlocks": status["deadlocks"],
        "posts": board.read(limit=0).to_json(),
        "open": board.read(open=True, limit=0).to_json(),
        "in force": board.read(in_force=True, limit=0).to_json(),
        "all tasks": [task.to_json() for task in board.tasks.list()],
    }


@pytest.mark.parametrize("seed", range(8))
def test_every_view_is_the_same_after_a_rebuild(project, clock, tmp_path, seed):
    chance = random.Random(seed)
    project.board(clock=clock).init()
    for step in range(120):
        one_command(project, clock, chance)
        if step % 10 == 9:
            rebuilt = project.copy_of_file(tmp_path / f"rebuilt-{step}")
            assert views(project, clock) == views(rebuilt, clock), f"after step {step}"


def test_a_request_that_is_retracted_stays_so_when_its_result_is(project, clock, tmp_path, ana, ben):
    request = ana.send("request", "Port it.", to="Ben")
    later = ana.tasks.add("Ship it.", after=request.id)
    result = ben.send("result", "Ported.", re=request.id)
    ana.retract(request.id), ben.retract(result.id)
    assert [(task.id, task.state) for task in ana.tasks.list()] == [(later.id, "waiting")]
    assert views(project, clock) == views(project.copy_of_file(tmp_path / "rebuilt"), clock)


def test_a_result_that_was_retracted_before_an_archive_stays_so(project, clock, tmp_path, ana, ben):
    task = ana.tasks.add("Ship it.")
    ana.tasks.done(task.id, "Too soon.")
    ana.retract(ana.read(kind="result").posts[0].id), ana.archive(carry=True)
    assert ben.tasks.done(task.id, "Now.").owner == "Ben"
    assert views(project, clock) == views(project.copy_of_file(tmp_path / "rebuilt"), clock)
