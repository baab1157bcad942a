"""What must not grow with history: syncing, comparing many claims, and taking a task. `run.py` runs these."""

import json
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from boards import AGENTS, board_of, board_text, plan_text

from board.document.model import Post

if TYPE_CHECKING:
    from run import Bench, Row

ME = ("--as", "Web Dev 1")
POST = ("post", "status", "Step done.", *ME)
BOARD = ".agent/temp/board.md"
# Each pair here starts git, or a fresh project, so there are fewer of them.
MOST_PAIRS = 11
GROWTH_POSTS = 40


class Costs:
    def __init__(self, bench: "Bench") -> None:
        self.bench = bench
        self.ratio = partial(bench.ratio, pairs=min(bench.pairs, MOST_PAIRS))

    def rows(self) -> Iterator["Row"]:
        yield "sync: `post` with a local remote, 10,000 posts against 10", 2, self.long_board
        yield "sync: the same when one new post has come in", 3, self.one_came_in
        yield "sync: `post` with 20 archives of 1,000 posts, against none", 1.3, self.archives
        yield "sync: git processes for a claim, when a post has come in", 8, partial(self.git_processes, only="")
        yield "sync: fetches among them", 1, partial(self.git_processes, only="fetch")
        yield f"sync: MiB that `.git` grows by at most in {GROWTH_POSTS} posts, at 10,000", 20, self.growth
        for command in (("status",), ("claim", "src/mine.py")):
            name = f"globs: `{command[0]}` with 2,000 live claims, a tenth of them globs, against 200"
            yield name, 5, partial(self.many_claims, command)
        yield "globs: 1,000 claimed against 1,000, against a plain claim", 10, self.many_globs
        yield "tasks: `next` with 10,000 tasks, 95% of them done, against 10", 1.5, self.next_task
        yield "tasks: `post` with a plan of 10,000 open tasks, against 10", 1.5, self.post_beside_plan
        yield "landing: `done` with an instant check among 5,000 files, against a post", 5, partial(self.landing, 0)
        yield "landing: the same with three landings ahead of it", 20, partial(self.landing, 3)
        for has_work in (False, True):
            name = f"git: `claim` among 50,000 files{', warned of changes and commits,' * has_work} against no git"
            yield name, 1.5, partial(self.claim_in_large_repository, has_work)

    def claim_in_large_repository(self, has_work: bool, sealed: bool) -> str:
        """Another agent is on a branch of its own. With `has_work`, it has changed the file there, and committed it."""
        bench, root, without_git = (
            self.bench,
            self.bench.project(10, sealed, fresh=True),
            self.bench.project(10, sealed, fresh=True),
        )
        shutil.rmtree(without_git / ".git")
        for number in range(50_000):
            file = root / f"src/{number % 500}/{number}.py"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("one\n")
        other, commit = (
            root.with_name(f"{root.name}-other"),
            ("git", "-c", "user.name=A", "-c", "user.email=a", "commit", "-qam."),
        )
        bench.run(root, "git", "add", "src"), bench.run(root, *commit)
        bench.run(root, "git", "worktree", "add", "-q", other)
        path = "src/0/0.py" if has_work else "src/1/1.py"
        (other / path).write_text("two\n"), bench.run(other, *commit), (other / path).write_text("three\n")
        bench.board(other, "claim", path, "--as", "Other"), bench.board(other, "release", "--as", "Other")
        claim = ("claim", "src/0/0.py", *ME)
        return self.ratio(partial(bench.board, root, *claim), partial(bench.board, without_git, *claim))

    def synced(self, posts: int, sealed: bool, archives: int = 0) -> Path:
        """A project that is level with a bare remote of its own."""
        root = self.bench.empty()
        self.bench.run(root, "git", "init", "-q", "--bare", f"{root}.git")
        (root / BOARD).write_text(board_text(posts, sealed), encoding="utf-8")
        for number in range(archives):
            archive = root / f".agent/archive/board-2026-01-{number + 1:02}.md"
            archive.parent.mkdir(exist_ok=True)
            archive.write_text(board_text(1_000 + number, sealed, days_ago=number + 1), encoding="utf-8")
        return self.connect(root, to=root)

    def connect(self, root: Path, to: Path) -> Path:
        self.bench.run(root, "git", "remote", "add", "origin", f"{to}.git")
        with (root / ".agent/board.toml").open("a") as settings:
            settings.write('remote = "origin"\nfetch_every = 0\n')
        self.bench.board(root, "join", "--as", f"Dev {next(self.bench.numbers)}")
        # What was there before `remote` was set waits for this.
        self.bench.board(root, "sync")
        return root

    def posting(self, root: Path) -> Callable[[], float]:
        def post() -> float:
            seconds = self.bench.board(root, *POST)
            wait_for_packing(root)
            return seconds

        return post

    def long_board(self, sealed: bool) -> str:
        return self.ratio(self.posting(self.synced(10_000, sealed)), self.posting(self.synced(10, sealed)))

    def one_came_in(self, sealed: bool) -> str:
        """Against a post at 10 posts when nothing has."""
        root = self.synced(10_000, sealed)
        other = self.connect(self.bench.empty(), to=root)

        def after_another() -> float:
            self.bench.board(other, "post", "status", "From elsewhere.", "--as", "API Dev 1")
            wait_for_packing(other)
            return self.posting(root)()

        return self.ratio(after_another, self.posting(self.synced(10, sealed)))

    def archives(self, sealed: bool) -> str:
        return self.ratio(self.posting(self.synced(10, sealed, archives=20)), self.posting(self.synced(10, sealed)))

    def git_processes(self, sealed: bool, only: str) -> str:
        """Those that `board` starts, counted by a `git` that stands in front of the real one."""
        root = self.synced(10, sealed)
        self.connect(self.bench.empty(), to=root)
        shim, log = root / "shim/git", root / "shim/log"
        shim.parent.mkdir()
        shim.write_text(f'#!/bin/sh\necho "$*" >> "{log}"\nexec "{shutil.which("git")}" "$@"\n')
        shim.chmod(0o755)
        path = f"PATH={shim.parent}:{self.bench.env['PATH']}"
        self.bench.run(root, "env", path, self.bench.ours / "board", "claim", "src/mine.py", *ME)
        return str(sum(not only or only in line.split() for line in log.read_text().splitlines()))

    def growth(self, sealed: bool) -> str:
        root = self.synced(10_000, sealed)
        sizes = [bytes_in(root / ".git")]
        for _ in range(GROWTH_POSTS):
            self.posting(root)()
            sizes.append(bytes_in(root / ".git"))
        return f"{(max(sizes) - sizes[0]) / 2**20:.1f}"

    def with_claims(self, claims: list[tuple[str, ...]], sealed: bool) -> Path:
        """A project in which these are live, each held by the next agent."""
        now = datetime.now(UTC).replace(microsecond=0)
        drafts = [
            Post("", "claim", AGENTS[-1 - number % 11], now, paths=paths, until=now + timedelta(hours=1))
            for number, paths in enumerate(claims)
        ]
        root = self.bench.empty()
        (root / BOARD).write_text(board_of(drafts, sealed), encoding="utf-8")
        self.bench.board(root, "join", *ME)
        return root

    def many_claims(self, command: tuple[str, ...], sealed: bool) -> str:
        paths = [(f"src/part{n % 40}/file{n}.py" if n % 10 else f"**/f{n}.py",) for n in range(2_000)]
        many, few = self.with_claims(paths, sealed), self.with_claims(paths[:200], sealed)
        return self.ratio(lambda: self.bench.board(many, *command, *ME), lambda: self.bench.board(few, *command, *ME))

    def many_globs(self, sealed: bool) -> str:
        theirs, mine = (tuple(f"src/{letter}{number}_*.py" for number in range(1_000)) for letter in "ab")
        return self.ratio(
            lambda: self.bench.board(self.with_claims([theirs], sealed), "claim", *mine, *ME),
            lambda: self.bench.board(self.with_claims([("src/a.py",)], sealed), "claim", "src/b.py", *ME),
        )

    def next_task(self, sealed: bool) -> str:
        """Nobody finishes tasks by hand, so both columns are of sealed posts."""

        def taking(count: int, done: int) -> Callable[[], float]:
            root = self.bench.empty()
            (root / BOARD).write_text(plan_text(count, done), encoding="utf-8")
            self.bench.board(root, "join", *ME)

            def take() -> float:
                me = ("--as", f"Worker {next(self.bench.numbers)}")
                seconds = self.bench.board(root, "task", "next", *me)
                # An agent is not offered again what it gave back, so each has a name of its own.
                said = self.bench.run(root, self.bench.ours / "board", "task", "next", "--json", *me)[1]
                self.bench.board(root, "task", "drop", json.loads(said)["task"]["id"], *me)
                return seconds

            return take

        return self.ratio(taking(10_000, done=9_500), taking(10, done=8))

    def post_beside_plan(self, sealed: bool) -> str:
        def with_plan(count: int) -> Path:
            root = self.bench.project(10, sealed, fresh=True)
            items = (
                f"{n}. Do step {n} in `src/m{n}.py`{f' (after {n - 1})' * (n % 3 == 0)}" for n in range(1, count + 1)
            )
            (root / "plan.md").write_text("\n".join(items))
            self.bench.board(root, "task", "add", "--plan", "plan.md", "--as", "Lead")
            return root

        large, small = with_plan(10_000), with_plan(10)
        return self.ratio(lambda: self.bench.board(large, *POST), lambda: self.bench.board(small, *POST))

    def landing(self, ahead: int, sealed: bool) -> str:
        """The slowest of several `done` that start together. Each needs a merge, since the branch has moved."""
        bench, root = self.bench, self.bench.project(10, sealed, fresh=True)
        for number in range(5_000):
            (root / f"src/{number // 100}").mkdir(parents=True, exist_ok=True)
            (root / f"src/{number // 100}/m{number}.py").write_text(f"VALUE = {number}\n")
        for setting in (("user.name", "Bench"), ("user.email", "bench@example.com"), ("board.check", "true")):
            bench.run(root, "git", "config", *setting)
        bench.run(root, "git", "add", "src"), bench.run(root, "git", "commit", "-qm", "Begin")
        (root / "plan.md").write_text("".join(f"- Write part {number}\n" for number in range(200)))
        bench.board(root, "task", "add", "--plan", "plan.md", "--as", "Lead")
        worktrees = [root.with_name(f"{root.name}-{number}") for number in range(ahead + 1)]
        for worktree in worktrees:
            bench.run(root, "git", "worktree", "add", "-q", worktree)
        # Git looks again at files that are as new as its index.
        time.sleep(1.1)

        def land() -> float:
            commands = []
            for worktree in worktrees:
                me = ("--as", worktree.name)
                task = json.loads(bench.run(worktree, bench.ours / "board", "task", "next", "--json", *me)[1])["task"]
                (worktree / f"{task['id']}.py").write_text("")
                bench.run(worktree, "git", "add", "-A"), bench.run(worktree, "git", "commit", "-qm", "Work")
                commands.append((worktree, "task", "done", task["id"], *me))
            with ThreadPoolExecutor(len(commands)) as pool:
                return max(pool.map(lambda command: bench.board(*command), commands))

        return self.ratio(land, lambda: bench.board(root, *POST))


def wait_for_packing(root: Path) -> None:
    """A post may leave a process behind that packs, which would slow down whatever is timed next."""
    command = ["pgrep", "-f", f"board.sync {(root / BOARD).resolve()}"]
    while subprocess.run(command, capture_output=True).returncode == 0:
        time.sleep(0.05)


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
