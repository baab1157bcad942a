"""Eight processes in worktrees drain a plan, with conflicts, red checks and kills."""

import json
import random
import subprocess
import sys
import time

import psutil
import pytest

from tests.support import Project, needs_posix

pytestmark = [needs_posix, pytest.mark.slow]

TASKS, AGENTS = 60, 8
# Red if any file says so, or if two tasks have taken the same ticket, which shows only once both are merged.
CHECK = "! grep -rq broken work && test -z \"$(cat work/* | grep '^ticket' | sort | uniq -d)\""
WORKER = """
import json, pathlib, re, subprocess, sys
name, notes = sys.argv[1], open(sys.argv[2], "a", buffering=1)

def run(*words):
    return subprocess.run(words, capture_output=True, text=True)

def merge(branch):
    if run("git", "merge", "--no-edit", branch).returncode:
        log = pathlib.Path("log.txt")
        log.write_text("".join(line for line in log.read_text().splitlines(True) if line.startswith("task")))
        commit()

def commit():
    run("git", "add", "-A"), run("git", "commit", "-m", "work")

while True:
    said = run("board", "task", "next", "--wait", "--json", "--as", name)
    if said.returncode == 3:
        break
    if said.returncode:
        continue
    said = json.loads(said.stdout)
    task, number = said["task"], int(said["task"]["label"])
    for branch in re.findall(r"git merge (\\S+)", " ".join(said.get("warnings", []))):
        merge(branch)
    for other in re.findall(r"needs (\\d+)", task["text"]):
        if not pathlib.Path(f"work/{other}.txt").exists():
            print("started without", number, other, file=notes)
    mine = pathlib.Path(f"work/{number}.txt")
    mine.write_text("broken\\n" if number % 7 == 0 else f"ticket {number // 4}\\n" if number % 4 < 2 else "fine\\n")
    if number % 3 == 0:
        with open("log.txt", "a") as log:
            log.write(f"task {number}\\n")
    commit()
    while code := (said := run("board", "task", "done", task["id"], "--json", "--as", name)).returncode:
        print(json.loads(said.stdout)["error"]["code"] if code > 0 else "killed", file=notes)
        if code == 3:
            merge("board/plan"), mine.write_text("mended\\n"), commit()
"""


def kill_one(workers, choose):
    """Kill a `task done` of one of our workers, a lander that it started, or a check."""
    family = [
        child for worker in workers if worker.poll() is None for child in psutil.Process(worker.pid).children(True)
    ]
    victims = [each for each in family if {"done", "board.actions.landing"} & set(each.cmdline())]
    if victims:
        choose(victims).kill()
    return bool(victims)


def test_every_commit_of_the_branch_is_green_and_no_task_starts_without_its_code(project, tmp_path):
    rng = random.Random(1)
    lines = []
    for number in range(1, TASKS + 1):
        needs = rng.sample(range(1, number), 2) if number > 12 else []
        after = f" (after {needs[0]}, {needs[1]})" if needs else ""
        lines.append(
            f"{number}. Make `work/{number}.txt`{after}\n   It " + " and ".join(f"needs {each} there" for each in needs)
        )
    project.write("plan.md", "\n".join(lines)), project.write("work/0.txt", "fine\n"), project.write("log.txt", "")
    project.commit(), project.git("config", "board.check", CHECK)
    project.board("Lead").tasks.plan("plan.md")
    workers, kills = [], 0
    for number in range(AGENTS):
        project.git("worktree", "add", "-q", f"../w{number}")
        command = [sys.executable, "-c", WORKER, f"W{number}", str(tmp_path / "notes")]
        workers.append(subprocess.Popen(command, cwd=tmp_path / f"w{number}"))
    deadline = time.monotonic() + 600
    try:
        while any(worker.poll() is None for worker in workers):
            assert time.monotonic() < deadline, (tmp_path / "notes").read_text()[-500:]
            time.sleep(rng.uniform(0.3, 1.5))
            try:
                kills += kill_one(workers, rng.choice)
            except psutil.Error:
                continue
    finally:
        for worker in workers:
            worker.kill()

    assert [worker.wait() for worker in workers] == [0] * AGENTS
    notes = (tmp_path / "notes").read_text()
    assert "started without" not in notes and "conflict" in notes and "check-failed" in notes and kills >= 5
    tasks = json.loads(project.run("task", "list", "--json").stdout)["tasks"]
    assert [(task["state"], task["landed"], task["checked"]) for task in tasks] == [("done", True, True)] * TASKS
    project.git("worktree", "add", "-q", "--detach", "../audit")
    audit = Project(tmp_path / "audit")
    for commit in reversed(project.git("log", "--walk-reflogs", "--format=%H", "board/plan").split()):
        audit.git("checkout", "-q", commit)
        assert subprocess.run(CHECK, shell=True, cwd=audit.root).returncode == 0, commit
    assert len(list((audit.root / "work").iterdir())) == TASKS + 1
    assert set((audit.root / "log.txt").read_text().split("\n")) >= {f"task {each}" for each in range(3, TASKS + 1, 3)}
    assert project.board().lint().findings == []
