"""A scratch project in which tests run the real commands."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from board import Board
from board.store.files import past_a_rename

ROOT = Path(__file__).parent.parent
SCRIPTS = Path(sysconfig.get_path("scripts"))
BOARD = str(SCRIPTS / "board")
IS_WINDOWS = sys.platform == "win32"
HAS_GIT = shutil.which("git") is not None

needs_git = pytest.mark.skipif(not HAS_GIT, reason="needs git")
needs_posix = pytest.mark.skipif(IS_WINDOWS, reason="needs a POSIX shell, signals, file modes or links")
needs_windows = pytest.mark.skipif(not IS_WINDOWS, reason="needs Windows")


def git_is_before(major, minor):
    said = subprocess.check_output(["git", "--version"], text=True)
    return tuple(map(int, said.split()[2].split(".")[:2])) < (major, minor)


class Clock:
    def __init__(self):
        self.time = datetime(2026, 3, 2, 10, 0, tzinfo=UTC)

    def __call__(self):
        return self.time

    def advance(self, **delta):
        self.time += timedelta(**delta)


class Project:
    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        self.file = self.root / ".agent" / "temp" / "board.md"
        self.notices = []
        self._shared_settings = ""

    def board(self, agent=None, clock=None):
        return Board(cwd=self.root, agent=agent, clock=clock, notify=self.notices.append)

    def context(self, agent=None, clock=None):
        """For the actions that `Board` does not offer."""
        return context_of(self.board(agent, clock))

    def start(self, *arguments, cwd=None, env=None, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        environment = {**os.environ, **(env or {})}
        return subprocess.Popen([BOARD, *arguments], cwd=cwd or self.root, env=environment, encoding="utf-8", **pipes)

    def run(self, *arguments, code=0, input=None, **options):
        """Run `board`, and check its exit code unless `code` is None."""
        process = self.start(*arguments, stdin=subprocess.DEVNULL if input is None else subprocess.PIPE, **options)
        out, err = process.communicate(input, timeout=120)
        assert "Traceback" not in err, err
        assert code is None or process.returncode == code, f"exit {process.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def git(self, *arguments, check=True):
        if not HAS_GIT:
            pytest.skip("needs git")
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, encoding="utf-8")
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self, message="work"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        past_a_rename(lambda: path.write_bytes(content.encode() if isinstance(content, str) else content))
        return path

    def settings(self, text):
        self.write(".agent/board.toml", self._shared_settings + text if self._shared_settings else text)

    def share(self, remote):
        """Sync the board with a new bare repository at this path, whatever else the settings come to say."""
        self.git("init", "-q", "--bare", str(remote))
        self.git("remote", "add", "origin", str(remote))
        self._shared_settings = 'remote = "origin"\nremote_timeout = 60\npush_every = 0\n'
        self.settings("")

    def handwrite(self, text):
        """Append to the board without the tool."""
        self.write(self.file, self.file.read_bytes() + text.encode())

    @property
    def text(self):
        return past_a_rename(self.file.read_bytes).decode()

    def copy_of_file(self, root):
        """Another project that has the board's file and nothing else."""
        other = Project(root)
        other.write(other.file, self.file.read_bytes())
        return other


def context_of(board):
    return board._context()


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def long_board(count, padding):
    """Handwritten posts with hundreds of items open, the oldest of them a question to agent-1."""
    texts = [
        "Q for agent-{other}: question {n}",
        "Decision: choice {n}",
        "🚫 Blocked: blocker {n}",
        "📌 CLAIM: `src/module{n}.py`",
        *["✅ Step {n}"] * 6,
    ]
    posts = ["**Ana — 2026-03-02 09:00**\nQ for agent-1: The oldest question"]
    for n in range(count):
        text = texts[n % len(texts)].format(n=n, other=n % 7)
        posts.append(f"**agent-{n % 53} — 2026-03-02 10:00:{n % 60:02}**\n{text} {'word ' * (padding // 5)}")
    return "## Status Updates\n\n" + "\n\n".join(posts) + "\n"
