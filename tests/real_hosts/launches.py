"""A host as `board run` starts it: from the product's own command line, in a worktree under the project."""

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path
from unittest import mock

from board.hosts.headless import Launch, Outcome
from board.hosts.registry import host_named
from tests.real_hosts.host import SECONDS_FOR_A_RUN

AGENT = "Wren"


class Launches:
    """The launches of one agent, in a new worktree of the project's last commit."""

    def __init__(self, host, commands=()):
        self.host = host
        self.product = host_named(host.name)
        root = host.project.root
        self.worktree = root / ".agent/worktrees" / host.name
        host.project.write(".agent/worktrees/.gitignore", "*\n")
        host.project.git("worktree", "add", "-q", "-b", host.name, str(self.worktree))
        scratch = host.scratch / "launch"
        scratch.mkdir()
        folders = (self.worktree, root, root / ".git", host.project.file.parent, scratch)
        self.launch = Launch(*map(str, folders), commands, resume=None)
        self.output = ""

    def run(self, *steps, after=None):
        """Launch it, and give its outcome and transcript. With an outcome in `after`, it goes on with that session."""
        script = self.host.expect(*steps, folder=self.worktree)
        outcome = self.outcome_of(script.prompt, after)
        script.transcript.output = self.output
        script.check()
        return outcome, script.transcript

    def outcome_of(self, prompt, after=None, until=lambda outcome: False):
        """Launch it with this prompt, and read its output until it exits, or `until` has it killed."""
        self.host.driver.tidy()
        launch = self.launch._replace(resume=after and after.session)
        # What the machine has must not decide whether a host gets its sandbox.
        with mock.patch.dict(os.environ, PATH=str(self.host.scratch / "bin")):
            line = self.product.command_line(launch)
        for path, text in line.files.items():
            Path(path).write_text(text)
        program = self.host.put_on_path(self.host.scratch / "programs") / line.argv[0]
        out, err = self.host.scratch / "out.txt", self.host.scratch / "err.txt"
        with out.open("w") as stdout, err.open("w") as stderr:
            process = subprocess.Popen(
                [program, *line.argv[1:]],
                cwd=self.worktree,
                env={"BOARD_AGENT": AGENT, **line.env},
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
            )
        process.stdin.write(prompt.encode())
        process.stdin.close()
        for _ in range(SECONDS_FOR_A_RUN * 5):
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
            if process.returncode is not None or until(self._read(out.read_text(), Outcome(after))):
                break
        if process.poll() is None:
            self.host.network.end_programs()
        code = process.wait()
        outcome = self._read(out.read_text(), Outcome(after))
        self.product.read_end(code, err.read_text(), launch, outcome)
        self.product.clean_up(launch.git_dir, launch.worktree)
        self.output = out.read_text() + err.read_text()
        return outcome

    def _read(self, out, outcome):
        for line in out.splitlines():
            try:
                parsed = json.loads(line)
            except ValueError:
                continue
            self.product.read_output(parsed, outcome)
        return outcome
