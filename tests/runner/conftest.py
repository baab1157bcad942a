import os
import signal
import sys
from contextlib import suppress

import psutil
import pytest

from tests.support import eventually

CHECK = "! grep -r broken --include=*.txt . && ! { test -f left.txt && test -f right.txt; }"
# Keeps each prompt, and then does what the test has written for the task. `$TURN` counts the task's turns from 1.
AGENT = """\
LABEL=${BOARD_TASK#*/}; OUT=$(dirname "$0")
echo "$LABEL" >> "$OUT/turns"; TURN=$(grep -cx "$LABEL" "$OUT/turns")
cat > "$OUT/prompt-$LABEL-$TURN"
await() { until test -e "$OUT/$1"; do sleep 0.05; done; }
if test -f "$OUT/task-$LABEL"; then . "$OUT/task-$LABEL"; else echo "$LABEL" > "$LABEL.txt"; echo "Wrote $LABEL."; fi
"""


class Job:
    """A project with a plan, and a scripted agent that is told what to do for each task."""

    def __init__(self, project):
        self.project, self.out = project, project.root.parent / "out"
        self.out.mkdir()
        (self.out / "agent.sh").write_text(AGENT)
        (self.out / "turns").write_text("")
        self.command = f"sh {self.out / 'agent.sh'}"
        self.started = []

    def plan(self, text, **files):
        self.project.write("plan.md", text)
        for name, content in files.items():
            self.project.write(f"{name}.txt", content)
        self.base = self.project.commit()
        return self

    def task(self, label, script):
        (self.out / f"task-{label}").write_text(script)

    def arguments(self, *options, check=CHECK):
        return ("run", "plan.md", "--command", self.command, *(("--check", check) if check else ()), *options)

    def run(self, *options, code=0, check=CHECK, **more):
        return self.project.run(*self.arguments(*options, check=check), code=code, **more)

    def start(self, *options, check=CHECK, **more):
        # A shell starts its background jobs with SIGINT ignored, and this test may be one of those.
        heeding = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.default_int_handler)}
        self.started.append(self.project.start(*self.arguments(*options, check=check), **heeding, **more))
        return self.started[-1]

    def finish(self, process, code=0):
        process.wait(90)
        out = process.stdout.read()
        assert process.returncode == code, out + process.stderr.read()
        return out

    @property
    def turns(self):
        return (self.out / "turns").read_text().split()

    def prompt(self, label, turn=1):
        return (self.out / f"prompt-{label}-{turn}").read_text()

    def release(self, name):
        (self.out / name).touch()

    def await_file(self, name):
        return eventually(lambda: (self.out / name).exists() and (self.out / name).read_text().strip())

    def landed(self, path):
        return self.project.git("show", f"board/plan:{path}", check=False)

    def tasks(self):
        return {task.label: task for task in self.project.board().tasks.list()}

    def await_state(self, label, state):
        eventually(lambda: self.project.file.exists() and label in (all := self.tasks()) and all[label].state == state)

    def await_post(self, kind):
        return eventually(lambda: self.project.file.exists() and self.project.board().read(kind=kind).posts)[-1]

    def leftovers(self):
        """The worktrees and branches that there are besides the person's and the job's."""
        worktrees = self.project.git("worktree", "list").splitlines()[1:]
        return worktrees + self.project.git("branch", "--list", "board-work/*", "--format=%(refname:short)").split()


def is_alive(pid):
    with suppress(psutil.Error):
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def job(project):
    if sys.platform == "win32":
        pytest.skip("the scripted agent needs sh")
    found = Job(project)
    yield found
    for process in found.started:
        if process.poll() is None:
            os.kill(process.pid, signal.SIGKILL)
        process.communicate()
