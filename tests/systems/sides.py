"""One project as two containers, two users or two mounts see it."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.agents.simulated import HOOK, Agent
from tests.support import BOARD


class Side:
    """`enter` is the command that runs a program there, and `root` is the project's path there."""

    def __init__(self, name, root, enter=(), host_process="$$"):
        self.host_process = host_process
        self.name, self.root, self.enter = name, root, list(map(str, enter))
        self.session = Agent("claude", root, f"session-of-{name}")

    def start(self, *command):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        there = ["sh", "-c", 'cd "$0" && umask 022 && "$@"', self.root, *command]
        environment = os.environ | {"BOARD_AGENT": self.name}
        return subprocess.Popen([*self.enter, *there], env=environment, encoding="utf-8", **pipes)

    def run(self, *arguments, code=0):
        process = self.start(BOARD, *arguments)
        out, err = process.communicate(timeout=60)
        assert code is None or process.returncode == code, out + err
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def hook(self, event, **fields):
        """By default the host's process is the shell that starts the hook, and ends with it."""
        process = self.start("sh", "-c", f'"$0" claude {self.host_process} ; exit 0', HOOK)
        out, err = process.communicate(json.dumps(self.session.payload(event, **fields)), timeout=60)
        assert not err
        return out


def race_for(path, sides):
    """The exit codes of six agents who claim the path at once."""

    def claim(number):
        return sides[number % len(sides)].run("claim", path, "--as", f"Racer {number}", code=None).returncode

    with ThreadPoolExecutor(6) as pool:
        return sorted(pool.map(claim, range(6)))


def works(*command):
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except FileNotFoundError:
        return False
