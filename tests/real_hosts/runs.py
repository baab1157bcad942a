"""The real `board run`, whose PATH has our copies of the hosts and no others."""

import json
import os
import subprocess

from tests.real_hosts import installed
from tests.support import BOARD, eventually

CHECK = "! grep -rn broken web"
SECONDS_FOR_A_JOB = 100


class Runs:
    def __init__(self, project, scratch):
        self.project, self.hosts = project, []
        self._programs, self._out, self._err = scratch / "programs", scratch / "out.txt", scratch / "err.txt"
        self._process = None

    def plan(self, text, *hosts):
        """Commit the plan, and the setup of the hosts that are to work on it."""
        self.project.write("plan.md", text)
        self.hosts = hosts
        for host in hosts:
            host.set_up_for_launches()
            host.put_on_path(self._programs)
        self.base = self.project.commit()

    def expect(self, host, label, *steps, cue=None, after=None):
        """Add the script of a turn at this task. A later turn needs a `cue` that comes later in its prompt."""
        folder = self.project.root / f".agent/worktrees/run-plan-{label}"
        return host.expect(*steps, folder=folder, cue=cue or f"You are run-plan-{label}.", after=after)

    def start(self, *options):
        named = [f"--host={host.name}" for host in self.hosts]
        path = os.pathsep.join([str(self._programs), "/usr/bin", "/bin"])
        environment = {"HOME": os.environ["HOME"], "PATH": path, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
        with self._out.open("w") as out, self._err.open("w") as err:
            self._process = subprocess.Popen(
                [BOARD, "run", "plan.md", "--json", "--check", CHECK, *named, *options],
                cwd=self.project.root,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
            )

    def interrupt(self):
        self._process.terminate()

    def install(self, host, *programs):
        """Put tools of a sandbox on the PATHs of the runner and of the host."""
        for program in programs:
            for folder in (self._programs, host.scratch / "bin"):
                (folder / program).symlink_to(installed.SANDBOX_TOOLS / program)

    def finish(self, code=0):
        """Wait for the run's end, see that it has left no process, and give its report."""
        eventually(lambda: self._process.poll() is not None, SECONDS_FOR_A_JOB)
        assert self._process.returncode == code and "Traceback" not in self.said, self.said + self._out.read_text()
        assert self.processes() == []
        return json.loads(self._out.read_text())

    def run(self, *options, code=0):
        self.start(*options)
        return self.finish(code)

    @property
    def said(self):
        """Its lines of progress so far."""
        return self._err.read_text()

    def await_line(self, text):
        eventually(lambda: text in self.said or self._process.poll() is not None, SECONDS_FOR_A_JOB)
        assert text in self.said

    def processes(self):
        """The command lines of all that runs in the hosts' networks."""
        found = (each for host in self.hosts for each in host.network.programs().values())
        return [" ".join(arguments) for arguments in found]

    def landed(self):
        """The files in which the job's branch differs from its base."""
        return self.project.git("diff", "--name-only", self.base, "board/plan").split()

    def close(self):
        if self._process:
            self._process.kill()
            self._process.wait()
            print(self.said)
