"""Measures whole processes in interleaved pairs, and prints median ratios as a markdown table.

    uv run benchmarks/run.py [--pairs N] [--only WORD]

It installs this checkout and the peer into fresh environments under a temporary folder. Linux and macOS.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

from boards import board_text
from costs import Costs

HERE = Path(__file__).parent
PEER = "claude-agent-sync==0.4.0"
ME = ("--as", "Web Dev 1")
MORE = {"post": ["status", "Step done."], "claim": ["src/mine.py"], "status": [], "inbox": []}
PARSE = "import sys, time, markdown_it; t = open(sys.argv[1], encoding='utf-8').read(); s = time.perf_counter(); "
PARSE += "markdown_it.MarkdownIt().parse(t); print(time.perf_counter() - s)"
# Started from a small process, because a child's peak includes what its parent held when it forked.
PEAK = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True, check=True); "
PEAK += (
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1024 ** 2 if sys.platform == 'darwin' else 1024))"
)
Timed = Callable[[], float]
Row = tuple[str, float, Callable[[bool], str]]


class Bench:
    def __init__(self, folder: Path, pairs: int) -> None:
        self.folder, self.pairs, self.numbers = folder, pairs, count()
        self.env = {"HOME": str(folder), "PATH": os.defpath, "LANG": "C.UTF-8"}
        self.ours, self.peer = self.install("ours", str(HERE.parent)), self.install("peer", PEER)
        self.projects: dict[tuple[int, bool], Path] = {}

    def install(self, name: str, requirement: str) -> Path:
        subprocess.run(["uv", "venv", "-q", "--python", sys.executable, self.folder / name], check=True)
        options = ["-q", "--compile-bytecode", "--refresh-package", "agent-board", "--python", self.folder / name]
        subprocess.run(["uv", "pip", "install", *options, requirement], check=True)
        return self.folder / name / "bin"

    def run(self, cwd: Path, *command: object, stdin: str = "") -> tuple[float, str]:
        start = time.perf_counter()
        done = subprocess.run([*map(str, command)], cwd=cwd, env=self.env, input=stdin, capture_output=True, text=True)
        assert done.returncode == 0, (command, done.stdout[-2000:], done.stderr)
        return time.perf_counter() - start, done.stdout

    def board(self, cwd: Path, *arguments: str) -> float:
        return self.run(cwd, self.ours / "board", *arguments)[0]

    def empty(self) -> Path:
        root = self.folder / f"project-{next(self.numbers)}"
        subprocess.run(["git", "init", "-q", root], check=True)
        (root / ".agent/temp").mkdir(parents=True)
        # The limit is raised, not turned off, so that its check is still measured.
        (root / ".agent/board.toml").write_text("rate_limit = 100000\n")
        return root

    def project(self, posts: int, sealed: bool, fresh: bool = False) -> Path:
        """A project with a current index."""
        if fresh or (posts, sealed) not in self.projects:
            root = self.projects[posts, sealed] = self.empty()
            (root / ".agent/temp/board.md").write_text(board_text(posts, sealed), encoding="utf-8")
            self.board(root, "join", *ME)
        return self.projects[posts, sealed]

    def ratio(self, first: Timed, second: Timed, pairs: int | None = None) -> str:
        first(), second()
        times = [(first(), second()) if n % 2 else (second(), first())[::-1] for n in range(pairs or self.pairs)]
        return cell(median(a / b for a, b in times), median(a for a, _ in times), median(b for _, b in times))

    def hook(self, program: list[object], root: Path, session: str = "one", command: str = "") -> Timed:
        payload = {"session_id": session, "cwd": str(root), "hook_event_name": "PreToolUse", "tool_name": "Edit"}
        payload |= {"tool_name": "Bash"} if command else {}
        tool_input = {"command": command} if command else {"file_path": str(root / "edited.py")}
        payload_text = json.dumps(payload | {"tool_input": tool_input})
        return lambda: self.run(root, *program, stdin=payload_text)[0]

    def rows(self) -> Iterator[Row]:
        peer_root = self.empty()
        peer_hook = self.hook([self.peer / "agent-sync", "hook", "pre-tool-use"], peer_root)
        our_hook = [self.ours / "board-hook", "claude"]

        def peer_send() -> float:
            return self.run(peer_root, self.peer / "agent-sync", "send", "--to", "all", "--message", "X")[0]

        def held(sealed: bool, by_another: bool) -> str:
            root = self.project(10_000, sealed)
            self.hook(our_hook, root)(), peer_send()
            return self.ratio(self.hook(our_hook, root, "two" if by_another else "one"), peer_hook)

        def shell(command: str, sealed: bool) -> str:
            root = self.project(10_000, sealed)
            self.hook(our_hook, root)(), peer_send()
            return self.ratio(self.hook(our_hook, root, "two", command), peer_hook)

        def small_post(options: list[str], sealed: bool) -> str:
            root = self.project(10, sealed, fresh=True)
            # A new user has no settings file.
            (root / ".agent/board.toml").unlink()
            return self.ratio(
                lambda: self.board(root, "post", "status", "X", *options, "--as", f"agent-{next(self.numbers) % 9}"),
                peer_send,
            )

        yield "edit hook on a file it holds, 10,000 posts, against the peer's", 0.4, lambda sealed: held(sealed, False)
        yield "edit hook denying a file that another holds, likewise", 0.75, lambda sealed: held(sealed, True)
        for command in ("pytest -q", "sed -i s/a/b/ mine.py > log.txt"):
            yield f"shell hook on `{command}` while another holds a file, likewise", 0.45, partial(shell, command)
        yield "`post`, 10 posts, against the peer's send", 1.4, partial(small_post, [])
        yield "`post --to NAME`, 10 posts, against the peer's send", 1.4, partial(small_post, ["--to", "agent-0"])
        for posts, target in ((10_000, 1.3), (100_000, 3.0)):
            for name in ("post", "claim", "status", "inbox"):
                yield (
                    f"`{name}`, {posts:,} posts, against 10",
                    target,
                    lambda sealed, n=name, p=posts: self.growth(n, p, sealed),
                )
        yield "peak MiB of those four, 100,000 posts", 200, self.peak
        yield "library post, 1,000 posts, against a bare write", 3.0, self.library
        yield "`lint`, 10,000 posts, against markdown-it-py's parse", 0.7, self.lint
        for name in ("status", "post"):
            measure = partial(self.hand_edit, name)
            yield f"first `{name}` after a post by hand, 10,000 posts, against the usual", 3.0, measure
        yield "`wait`: slowest wake in ms, 10,000 posts", 250, self.wake
        yield "`wait`: percent of a core while idle, 10,000 posts", 2, self.idle
        yield "32 processes × 25 posts: lost or refused", 0, self.crowd
        yield from Costs(self).rows()

    def growth(self, name: str, posts: int, sealed: bool) -> str:
        small, large = self.project(10, sealed, fresh=True), self.project(posts, sealed)
        return self.ratio(lambda: self.board(large, *arguments(name)), lambda: self.board(small, *arguments(name)))

    def peak(self, sealed: bool) -> str:
        root, start = self.project(100_000, sealed), [self.ours / "python", "-c", PEAK, self.ours / "board"]
        return f"{max(float(self.run(root, *start, *arguments(name))[1]) for name in MORE):.0f}"

    def library(self, sealed: bool) -> str:
        script = (self.ours / "python", HERE / "in_process.py", self.pairs * 5)
        return cell(*map(float, self.run(self.project(1_000, sealed, fresh=True), *script)[1].split()))

    def lint(self, sealed: bool) -> str:
        """Our whole process, against the parse alone."""
        root = self.project(10_000, sealed)
        parse = (self.ours / "python", "-c", PARSE, ".agent/temp/board.md")
        return self.ratio(lambda: self.board(root, "lint"), lambda: float(self.run(root, *parse)[1]), pairs=5)

    def hand_edit(self, name: str, sealed: bool) -> str:
        """A post written at the top of the first section, where it moves every line."""
        root = self.project(10_000, sealed)
        file, heading = root / ".agent/temp/board.md", "## Status Updates\n"

        def after_edit() -> float:
            post = f"\n**Typist {next(self.numbers)} — 2026-03-02 10:00**\nA word by hand.\n"
            text = file.read_text(encoding="utf-8")
            file.write_text(text.replace(heading, heading + post), encoding="utf-8")
            return self.board(root, *arguments(name))

        return self.ratio(after_edit, lambda: self.board(root, *arguments(name)))

    def waiting(self, root: Path, name: str, seconds: int) -> subprocess.Popen[bytes]:
        command = [self.ours / "board", "wait", "--timeout", f"{seconds}s", "--as", name]
        return subprocess.Popen(command, cwd=root, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def wake(self, sealed: bool) -> str:
        """From the moment that the post is in the file to the waiter's first line."""
        root, delays = self.project(10_000, sealed), []
        self.board(root, "inbox", "--all", "--as", "Waiter")
        for _ in range(self.pairs):
            with self.waiting(root, "Waiter", 30) as waiter:
                time.sleep(0.4)
                command = [self.ours / "board", "post", "status", "Wake.", "--to", "Waiter", *ME]
                with subprocess.Popen(
                    command, cwd=root, env=self.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
                ):
                    assert waiter.stdout and b"Wake." in waiter.stdout.readline()
                    delays.append(time.time() - (root / ".agent/temp/board.md").stat().st_ctime)
        return f"{max(delays) * 1000:.0f}"

    def idle(self, sealed: bool) -> str:
        """What ten more seconds of waiting add to the process's CPU time."""
        root, used = self.project(10_000, sealed), []
        self.board(root, "inbox", "--all", "--as", "Waiter")
        for seconds in (1, 11):
            before = os.times()
            self.waiting(root, "Waiter", seconds).communicate()
            used.append(sum(os.times()[2:4]) - sum(before[2:4]))
        return f"{(used[1] - used[0]) * 10:.1f}"

    def crowd(self, sealed: bool) -> str:
        root = self.project(10, sealed, fresh=True)
        (root / ".agent/board.toml").unlink()
        loop = 'for n in $(seq 25); do "$0" post status "crowd $1 $n" --as "agent-$1" || echo refused; done'
        commands = (["sh", "-c", loop, self.ours / "board", str(number)] for number in range(32))
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        running = [subprocess.Popen(command, cwd=root, env=self.env, **pipes) for command in commands]
        refused = sum(process.communicate()[0].count(b"refused") for process in running)
        posts = json.loads(self.run(root, self.ours / "board", "read", "--grep", "crowd", "--all", "--json")[1])[
            "posts"
        ]
        return str(max(refused, 800 - len({post["body"] for post in posts})))


def arguments(name: str) -> list[str]:
    return [name, *MORE[name], *ME]


def cell(ratio: float, first: float, second: float) -> str:
    digits = int(second < 0.01)
    return f"{ratio:.2f}× ({first * 1000:.{digits}f} / {second * 1000:.{digits}f} ms)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=21)
    parser.add_argument("--only", default="", help="run only the measures whose name has this text")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print("| measure | target | sealed posts | handwritten posts |\n|---|---|---|---|")
        for name, target, measure in Bench(Path(folder), options.pairs).rows():
            if options.only in name:
                print(f"| {name} | ≤ {target:g} | {measure(True)} | {measure(False)} |", flush=True)


if __name__ == "__main__":
    main()
