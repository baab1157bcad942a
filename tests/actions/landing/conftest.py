import shlex
import sys

import pytest

from tests.support import Project

CHECK = """\
import os, pathlib, sys, time
while pathlib.Path(sys.argv[1], "hold").exists():
    pathlib.Path(sys.argv[1], "checking").write_text(str(os.getpid()))
    time.sleep(0.02)
with open(pathlib.Path(sys.argv[1], "runs"), "a") as runs:
    runs.write("run\\n")
text = " ".join(path.read_text() for path in pathlib.Path().glob("*.txt"))
if "broken" in text or ("left" in text and "right" in text):
    sys.exit("FAILED: the parts do not fit")
"""


class Worktree(Project):
    """An agent's own checkout."""

    name = ""

    def task(self, *words, code=0):
        return self.run("task", *words, "--as", self.name, code=code)

    @property
    def tasks(self):
        return self.board(self.name).tasks

    def work(self, task, **files):
        """Take a task, and commit these `.txt` files for it."""
        self.tasks.take(task)
        for name, text in files.items():
            self.write(f"{name}.txt", text + "\n")
        return self.commit()


class Site:
    """A project with a job, whose agents each get a worktree."""

    def __init__(self, project):
        self.project, self.folder = project, project.root.parent
        (self.folder / "check.py").write_text(CHECK)
        project.write("a.txt", "first\n")
        project.write("tests/test_old.py", "assert True\n")
        project.write("plan.md", "1. One `a.txt`\n2. Two `b.txt`\n3. Three `c.txt` (after 1)\n4. Four `a.txt`\n")
        self.base = project.commit()
        self.lead = project.board("Lead")

    def begin(self):
        self.lead.tasks.plan("plan.md")
        return self

    def agent(self, name, of=None):
        (of or self.project).git("worktree", "add", "-q", "-b", name.lower(), str(self.folder / name), self.base)
        worktree = Worktree(self.folder / name)
        worktree.name = name
        return worktree

    def set_check(self, project=None):
        command = shlex.join([sys.executable, "-S", str(self.folder / "check.py"), str(self.folder)])
        (project or self.project).git("config", "board.check", command)

    def hold_check(self, is_held=True):
        (self.folder / "hold").touch() if is_held else (self.folder / "hold").unlink()

    @property
    def runs(self):
        return (self.folder / "runs").read_text().count("run") if (self.folder / "runs").exists() else 0

    def tip(self, branch="board/plan"):
        return self.project.git("rev-parse", branch)

    def landed(self, file, branch="board/plan"):
        return self.project.git("show", f"{branch}:{file}", check=False)

    def states(self):
        return [task.state for task in self.project.board().tasks.list()]


@pytest.fixture
def new_site(project):
    return Site(project)


@pytest.fixture
def site(new_site):
    return new_site.begin()
