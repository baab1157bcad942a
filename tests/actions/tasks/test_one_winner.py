"""Many workers on one plan, and the same state however it is arrived at."""

import random
import subprocess
import sys
from contextlib import suppress

import pytest

from board import BoardError, Refused
from tests.sync.network import Network

pytestmark = pytest.mark.slow

# It logs the start and the end of its work on each task. One that is to die does so in the middle of its third.
WORKER = """
import os, sys
import locket
from board import Board, Refused
name, dies = sys.argv[1], sys.argv[2] == "True"
board = Board(agent=name)
def log(what):
    with locket.lock_file("log.lock"), open("log", "a") as file:
        print(what, task.id, name, file=file)
for count in range(1000):
    try:
        task = board.tasks.next(wait=True, timeout=100)
    except Refused as refusal:
        sys.exit(refusal.code != "none-left")
    log("start")
    if dies and count == 2:
        log("died")
        os._exit(9)
    log("end")
    try:
        board.tasks.done(task.id)
    except Refused:
        log("lost")
"""


def random_plan(chance, count):
    lines = []
    for number in range(1, count + 1):
        paths = " ".join(f"`src/f{file}.py`" for file in chance.sample(range(40), chance.randint(0, 2)))
        after = chance.sample(range(1, number), min(number - 1, chance.randint(0, 3)))
        lines.append(f"{number}. Task {number} {paths}" + (f" (after {str(after)[1:-1]})" if after else ""))
    return "\n".join(lines)


def test_16_processes_drain_a_plan_though_some_are_killed(project):
    project.settings('lease = "6s"\nlock_timeout = "60s"')
    plan = random_plan(random.Random(1), 200)
    tasks = {task.id: task for task in project.board("Lead").tasks.add_plan(plan)}
    workers = [
        subprocess.Popen([sys.executable, "-c", WORKER, f"w{number}", str(number < 4)], cwd=project.root)
        for number in range(16)
    ]
    codes = [worker.wait(200) for worker in workers]
    assert set(codes[4:]) == {0} and 9 in codes[:4]

    ended, busy = set(), {}
    for what, task_id, name in map(str.split, (project.root / "log").read_text().splitlines()):
        if what == "start":
            assert ended.issuperset(tasks[task_id].after)
            assert not any(set(tasks[task_id].paths) & set(tasks[other].paths) for other in busy.values())
            busy[name] = task_id
        else:
            busy.pop(name, None)
            ended |= {task_id} if what == "end" else set()
    results = project.board().read(kind="result", limit=0).posts
    assert sorted(post.re for post in results) == sorted(tasks) == sorted(ended)
    assert project.board().lint().ok


def test_two_clones_have_one_winner(tmp_path):
    network = Network(tmp_path)
    one, other = network.clone("one"), network.clone("other")
    task = one.board("Lead").tasks.add("Only.", paths="a.py")
    other.run("sync")
    racers = [clone.start("task", "next", "--as", name) for clone, name in ((one, "Ana"), (other, "Ben"))]
    assert sorted(racer.communicate() and racer.returncode for racer in racers) == [0, 3]
    assert [clone.board().tasks.list()[0].id for clone in (one, other)] == [task.id] * 2


def test_clones_that_took_a_task_apart_agree_afterwards_and_the_loser_is_told(tmp_path):
    network = Network(tmp_path)
    clones = {name: network.clone(name, settings="") for name in ("Ana", "Ben")}
    task = clones["Ana"].board("Lead").tasks.add("Only.")
    for clone in clones.values():
        clone.run("sync")
    for name, clone in clones.items():
        clone.board(name).tasks.next()
    for clone in (*clones.values(), clones["Ana"]):
        clone.run("sync")
    (winner,) = {clone.board().tasks.list()[0].owner for clone in clones.values()}
    (loser,) = set(clones) - {winner}
    with pytest.raises(Refused):
        clones[loser].board(loser).tasks.done(task.id)
    assert f"{winner} has the task" in "".join(clones[loser].notices)


@pytest.mark.parametrize("seed", range(6))
def test_the_file_alone_gives_the_same_tasks_also_after_an_archive(project, clock, tmp_path, seed):
    chance = random.Random(seed)
    agents = [project.board(name, clock) for name in ("Ana", "Ben", "Cy")]
    ids = [task.id for task in agents[0].tasks.add_plan(random_plan(chance, 12))]
    ids.append(agents[0].send("request", "Anyone?").id)
    moves = [
        *[lambda agent: agent.tasks.next()] * 3,
        *[lambda agent: agent.tasks.done(agent.tasks.next().id)] * 2,
        lambda agent: agent.tasks.take(chance.choice(ids)),
        lambda agent: agent.tasks.fail(agent.tasks.next().id, "No."),
        lambda agent: agent.tasks.drop(agent.tasks.next().id),
        lambda agent: agent.tasks.cancel(chance.choice(ids[8:])),
        lambda agent: [agent.retract(post.id) for post in agent.read(kind="result", limit=1).posts],
        lambda agent: agent.takeover(chance.choice(["Ana", "Ben", "Cy"]), force=True),
        lambda agent: agent.leave(),
        lambda agent: clock.advance(minutes=17),
    ]
    for _ in range(60):
        with suppress(BoardError):
            chance.choice(moves)(chance.choice(agents))
    visitor = project.board(clock=clock)
    tasks, copy = visitor.tasks.list(), project.copy_of_file(tmp_path / "copy").board(clock=clock)
    assert copy.tasks.list() == tasks and copy.status().to_json()["progress"] == visitor.status().to_json()["progress"]
    visitor.archive(carry=True)
    still_open = [task for task in tasks if task.state not in ("done", "cancelled")]
    assert [task for task in visitor.tasks.list() if task.state not in ("done", "cancelled")] == still_open
