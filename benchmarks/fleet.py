"""Measures many agents at once: a fleet over several clones, idle waiters, and `board run`. It prints a table.

    uv run benchmarks/fleet.py [--only WORD]

It runs the `board` that is installed beside this Python, and checks from outside that nothing was done twice.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import NamedTuple

import psutil

BIN = Path(sys.executable).parent
WORKERS, CLONES, TASKS, TASK_SECONDS = 50, 5, 150, 8
OUTAGE_BEGINS, OUTAGE_SECONDS, KILLS = 15, 20, 5
# Stands before git's own program for each call to the remote.
SLOW_REMOTE = """#!/bin/sh
echo "$1" >> "$(dirname "$0")/calls"; sleep 0.3
test -e "$(dirname "$0")/away" && { echo 'Connection refused' >&2; exit 128; }
exec git "$@"
"""
Row = tuple[str, str, str]


class Site:
    """A scratch folder with a bare environment."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.env = {"HOME": str(self.folder), "PATH": f"{BIN}{os.pathsep}{os.defpath}", "LANG": "C.UTF-8"}
        (self.folder / ".gitconfig").write_text("[user]\nname = A\nemail = a@example.com\n")

    def start(self, root: Path, *command: object) -> subprocess.Popen[str]:
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([*map(str, command)], cwd=root, env=self.env, text=True, **pipes)

    def run(self, root: Path, *command: object) -> str:
        process = self.start(root, *command)
        out, err = process.communicate()
        assert process.returncode == 0, (command, out[-2000:], err)
        return out

    def project(self, name: str, plan: str) -> Path:
        root = self.folder / name
        (root / ".agent").mkdir(parents=True)
        (root / "plan.md").write_text(plan)
        self.run(root, "sh", "-c", "git init -q && git add -A && git commit -qm Begin")
        return root


def plan_of(tasks: int, after: Callable[[int], int]) -> str:
    follows = {number: f" (after {after(number)})" if after(number) > 0 else "" for number in range(1, tasks + 1)}
    return "".join(f"{number}. Write `part{number}.txt`{clause}\n" for number, clause in follows.items())


class Command(NamedTuple):
    began: float
    ended: float
    code: int
    error: str


class Fleet:
    """Workers who each take a task, sleep and finish it, until none is left. Each task follows the fiftieth before."""

    def __init__(self, site: Site, has_remote: bool) -> None:
        self._site = site
        plan = plan_of(TASKS, lambda number: number - WORKERS)
        self._clones = [site.project(f"clone-{number}", plan) for number in range(CLONES if has_remote else 1)]
        if has_remote:
            self._connect()
        site.run(self._clones[0], "board", "task", "add", "--plan", "plan.md", "--as", "Lead")
        for clone in self._clones:
            site.run(clone, "board", "status")
        (site.folder / "calls").write_text("")
        self._running: set[subprocess.Popen[str]] = set()
        self._began: list[tuple[int, float]] = []
        self._worked: dict[int, float] = {}
        self.commands: list[Command] = []
        self.outage = (0.0, 0.0)

    def _connect(self) -> None:
        site, slow = self._site, self._site.folder / "slow"
        slow.write_text(SLOW_REMOTE)
        slow.chmod(0o755)
        site.run(site.folder, "git", "init", "-q", "--bare", "remote.git")
        for clone in self._clones:
            (clone / ".agent/board.toml").write_text('remote = "origin"\nland = false\n')
            site.run(clone, "git", "remote", "add", "origin", site.folder / "remote.git")
            for program in ("upload", "receive"):
                site.run(clone, "git", "config", f"remote.origin.{program}pack", f"{slow} {program}-pack")

    @property
    def pushes(self) -> int:
        return (self._site.folder / "calls").read_text().count("receive-pack")

    @property
    def failed(self) -> list[Command]:
        """The commands that failed, other than by a kill or in the outage."""
        begin, end = self.outage
        failed = (each for each in self.commands if each.code not in (0, -9) and each.error != "none-left")
        return [each for each in failed if each.ended < begin or each.began > end]

    def drain(self, has_trouble: bool = False) -> float:
        began = time.monotonic()
        if has_trouble:
            Thread(target=self._make_trouble, daemon=True).start()
        with ThreadPoolExecutor(WORKERS) as pool:
            list(pool.map(self._work, range(WORKERS)))
        seconds = time.monotonic() - began
        self._check()
        return seconds

    def _work(self, number: int) -> None:
        clone, me = self._clones[number % len(self._clones)], ("--as", f"worker-{number}", "--json")
        while (said := self._board(clone, "task", "next", "--wait", *me)).get("error", {}).get("code") != "none-left":
            if task := said.get("task"):
                self._began.append((int(task["label"]), time.monotonic()))
                time.sleep(TASK_SECONDS)
                self._worked[int(task["label"])] = time.monotonic()
                while "task" not in self._board(clone, "task", "done", task["id"], "Written.", *me):
                    time.sleep(1)

    def _board(self, clone: Path, *arguments: str) -> dict:
        began, process = time.monotonic(), self._site.start(clone, "board", *arguments)
        self._running.add(process)
        out, _ = process.communicate()
        self._running.discard(process)
        said = json.loads(out) if process.returncode >= 0 else {}
        self.commands.append(
            Command(began, time.monotonic(), process.returncode, said.get("error", {}).get("code", ""))
        )
        assert len(self.commands) < 20 * TASKS, f"the workers get nowhere: {said}"
        return said

    def _make_trouble(self) -> None:
        away, chance = self._site.folder / "away", random.Random(30)
        time.sleep(OUTAGE_BEGINS)
        self.outage = (time.monotonic(), time.monotonic() + OUTAGE_SECONDS)
        away.touch()
        time.sleep(OUTAGE_SECONDS)
        away.unlink()
        for _ in range(KILLS):
            time.sleep(2)
            while not (running := [psutil.Process(each.pid) for each in list(self._running) if each.poll() is None]):
                time.sleep(0.1)
            with suppress(psutil.Error):
                # Best one that is talking to the remote for others.
                chance.choice([each for each in running if each.children()] or running).kill()

    def _check(self) -> None:
        assert Counter(label for label, _ in self._began) == Counter(range(1, TASKS + 1)), "a task had two owners"
        assert all(self._worked.get(label - WORKERS, 0) < began for label, began in self._began), "out of order"
        for clone in self._clones:
            if len(self._clones) > 1:
                self._site.run(clone, "board", "sync")
            assert json.loads(self._site.run(clone, "board", "status", "--json"))["progress"]["done"] == TASKS
            self._site.run(clone, "board", "lint")


def fleet(folder: str) -> Iterator[Row]:
    alone = Fleet(Site(folder), has_remote=False).drain()
    shared = Fleet(Site(folder), has_remote=True)
    seconds = shared.drain()
    name = f"{WORKERS} workers, {CLONES} clones, {TASKS} tasks of {TASK_SECONDS} s, against one machine"
    yield name, "2", f"{seconds / alone:.2f}× ({seconds:.0f} / {alone:.0f} s)"
    yield "commands that fail in it", "0", f"{len(shared.failed)} of {len(shared.commands)}"
    yield "pushes for each task, won or lost", "1.5", f"{shared.pushes / TASKS:.2f} ({shared.pushes} in all)"


def outage(folder: str) -> Iterator[Row]:
    troubled = Fleet(Site(folder), has_remote=True)
    seconds = troubled.drain(has_trouble=True)
    name = f"commands that fail outside a {OUTAGE_SECONDS} s outage, with {KILLS} kills"
    yield name, "0", f"{len(troubled.failed)} of {len(troubled.commands)} (in {seconds:.0f} s)"


def waiters(folder: str) -> Iterator[Row]:
    site = Site(folder)
    root = site.project("waiting", plan_of(1500, lambda number: min(number - 1, 1)))
    site.run(root, "board", "task", "add", "--plan", "plan.md", "--as", "Lead")
    site.run(root, "board", "task", "next", "--as", "Busy")
    waiting = [site.start(root, "board", "task", "next", "--wait", "--as", f"idle-{n}") for n in range(WORKERS)]
    try:
        while len(json.loads(site.run(root, "board", "status", "--json"))["waiting"]) < WORKERS:
            assert all(each.poll() is None for each in waiting), "a waiter was thrown out"
            time.sleep(2)
        time.sleep(3)
        load = percent_of_a_core([psutil.Process(each.pid) for each in waiting], seconds=60)
        assert all(each.poll() is None for each in waiting), "a waiter was thrown out"
    finally:
        for each in waiting:
            each.kill()
    yield f"percent of a core for {WORKERS} idle waiters, with 1,500 tasks", "15", f"{load:.1f}"


def runner(folder: str) -> Iterator[Row]:
    def run(tasks: int, agents: int, seconds: int) -> tuple[subprocess.Popen[str], Callable[[], float]]:
        site = Site(folder)
        root, began = site.project("run", plan_of(tasks, lambda _: 0)), time.monotonic()
        agent = f'sleep {seconds}; echo x >> "part${{BOARD_TASK#*/}}.txt"'
        process = site.start(root, "board", "run", "plan.md", "--agents", agents, "--check", "true", "--command", agent)

        def finish() -> float:
            said, seconds = process.communicate(), time.monotonic() - began
            assert process.returncode == 0, said
            assert site.run(root, "git", "grep", "-h", "^x", "board/plan").split() == ["x"] * tasks
            return seconds

        return process, finish

    seconds = run(16, 8, 20)[1]()
    yield "`run`: 16 tasks of 20 s on 8 agents, against the ideal", "1.25", f"{seconds / 40:.2f}× ({seconds:.1f} s)"
    yield "`run`: seconds for 200 tasks of 1 s on 50 agents", "", f"{run(200, 50, 1)[1]():.0f}"
    process, finish = run(8, 8, 30)
    time.sleep(8)
    own = [psutil.Process(process.pid)]
    own += [each for each in own[0].children() if "board.runner.process_tree" in each.cmdline()]
    load, memory = percent_of_a_core(own, seconds=20), sum(each.memory_info().rss for each in own) / 2**20
    finish()
    yield "`run`: percent of a core, and MiB, while 8 agents work", "2, 150", f"{load:.1f}, {memory:.0f}"


def percent_of_a_core(processes: list[psutil.Process], seconds: float) -> float:
    def used() -> float:
        return sum(sum(each.cpu_times()[:4]) for each in processes)

    before = used()
    time.sleep(seconds)
    return 100 * (used() - before) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="fleet, outage, waiters or runner")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print("| measure | target | result |\n|---|---|---|")
        for measure in (fleet, outage, waiters, runner):
            for name, target, result in measure(folder) if options.only in measure.__name__ else ():
                print(f"| {name} | {target and f'≤ {target}'} | {result} |", flush=True)


if __name__ == "__main__":
    main()
