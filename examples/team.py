"""What the examples share: a scratch project, and agents that each run as a process."""

import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from multiprocessing import Process
from pathlib import Path
from typing import Any


class Agent:
    def __init__(self, root: Path, name: str) -> None:
        self.root, self.name = root, name
        self._delivered: list[dict[str, Any]] = []

    def run(self, *arguments: str, expect: int = 0, stdin: str = "") -> Any:
        """Run a `board` command as this agent, and return its JSON."""
        print(f"{self.name}$ board {shlex.join(arguments)}", flush=True)
        command = ["board", *arguments, "--as", self.name, "--json"]
        done = subprocess.run(command, cwd=self.root, input=stdin, capture_output=True, encoding="utf-8")
        if done.returncode != expect:
            sys.exit(f"{self.name}: exit {done.returncode}: {done.stderr}")
        result = json.loads(done.stdout)
        if "error" in result:
            print(f"{self.name}: {result['error']['message']}", flush=True)
        self._delivered += result.get("inbox", result).get("posts", [])
        return result

    def next(self, *kinds: str) -> dict[str, Any]:
        """The next post of one of these kinds that reaches this agent."""
        while not (posts := [post for post in self._delivered if post["kind"] in kinds]):
            self.run("wait", "--timeout", "90s")
        self._delivered.remove(posts[0])
        return posts[0]

    def edit(self, path: str, line: str) -> None:
        self.run("check", path)
        (self.root / path).parent.mkdir(exist_ok=True)
        with open(self.root / path, "a", encoding="utf-8") as file:
            print(line, file=file)


def git(root: Path, *arguments: str) -> str:
    identity = ["-c", "user.name=example", "-c", "user.email=example@example.com"]
    return subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True, text=True).stdout


def scratch_project(arguments: list[str]) -> Path:
    root = Path(arguments[0] if arguments else tempfile.mkdtemp(prefix="board-example-")).resolve()
    root.mkdir(parents=True, exist_ok=True)
    if any(root.iterdir()):
        sys.exit(f"{root} is not empty. Name a new folder, or none.")
    git(root, "init", "-q", "-b", "main")
    git(root, "commit", "-q", "--allow-empty", "-m", "Start")
    subprocess.run(["board", "init", "--project", "Ferry Tickets"], cwd=root, check=True, stdout=subprocess.DEVNULL)
    print(f"Working in {root}", flush=True)
    return root


def play(root: Path, roles: dict[str, Callable[[Agent], None]]) -> None:
    processes = [Process(target=role, args=(Agent(root, name),)) for name, role in roles.items()]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    if any(process.exitcode for process in processes):
        sys.exit(1)
