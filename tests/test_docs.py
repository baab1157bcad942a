"""The manual's commands, code and links are run, so that they stay true."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from board import Board
from board.cli.main import COMMANDS
from board.store.settings import Settings
from tests.support import ROOT, Project, eventually, needs_git, needs_posix
from tests.sync.network import Network

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"))


def shell(script, cwd, **variables):
    done = subprocess.run(
        ["sh", "-ec", script], cwd=cwd, env=os.environ | variables, capture_output=True, encoding="utf-8"
    )
    return done.returncode, done.stdout + done.stderr


@needs_posix
def test_the_readmes_session_gives_the_board_that_it_shows(tmp_path):
    _installing, session = blocks("README.md", "sh")
    code, said = shell(session, tmp_path, TMPDIR=str(tmp_path))
    assert code == 0 and "Refused, with who" in said

    def shape(text):
        return set(re.sub(r"`\w{8}`|<!--.*?-->|[-+]?\d+", "", text).splitlines())

    (shown,) = blocks("README.md", "markdown")
    assert shape(shown) <= shape(said)
    (tmp_path / "shown.md").write_text(shown, encoding="utf-8")
    assert Board(cwd=tmp_path).lint("shown.md").ok


class Transcript:
    """Runs the commands of a page, and holds them to the output that it shows, with today's ids and times."""

    ID = r"\b(?=[a-z]*\d)[0-9a-z]{8}\b"

    def __init__(self, root):
        self.root, self.ids = root, {}

    def with_real_ids(self, text):
        return re.sub(self.ID, lambda shown: self.ids.get(shown[0], shown[0]), text)

    def play(self, block):
        for command, shown in re.findall(r"(?m)^(\$ .*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", block):
            _, said = shell("exec 2>&1\n" + self.with_real_ids(re.sub(r"(?m)^[$>] ", "", command)), self.root)
            self.compare(command, shown, said)

    def compare(self, command, shown, said):
        new_ids = [each for each in re.findall(self.ID, shown) if each not in self.ids]
        pattern = re.sub(self.ID, lambda each: self.ids.get(each[0], r"(\w{8})"), self.loosened(shown))
        match = re.fullmatch(pattern, said)
        assert match, f"{command}shows:\n{shown}but says:\n{said}"
        self.ids.update(zip(new_ids, match.groups(), strict=True))

    def loosened(self, shown):
        pattern = re.escape(shown).replace("\\\n", "\n")
        pattern = re.sub(r"(?m)^…\n", lambda _: r"(?:.*\n)*", pattern).replace("…", ".*")
        return re.sub(r"\d\d:\d\d:\d\d|(?<=board\\-)[\d\\-]+\d", lambda _: r"[\d:-]+", pattern)


@pytest.mark.slow
@needs_posix
@needs_git
def test_the_guide_goes_as_it_is_written(tmp_path):
    shutil.copytree(ROOT / "examples/site", tmp_path, dirs_exist_ok=True)
    project, transcript = Project(tmp_path), Transcript(tmp_path)
    for block in blocks("docs/guide.md", "console"):
        if block.startswith("$ board run"):
            run_and_answer(project, transcript, block)
        else:
            transcript.play(block)
    assert len(project.board().read(archived=True, kind="result").posts) == 5


def run_and_answer(project, transcript, block):
    """The guide's run waits for an answer, and the page shows its output in two parts."""
    command, _, shown = block.removeprefix("$ ").partition("\n")
    (typed,), (rest,) = blocks("docs/guide.md", "markdown"), blocks("docs/guide.md", "text")
    arguments = [*shlex.split(command), "--timeout", "1m"]
    with subprocess.Popen(arguments, cwd=project.root, stdout=subprocess.PIPE, encoding="utf-8") as run:
        said = ""
        while "--as human" not in said and (line := run.stdout.readline()):
            said += line
        transcript.compare(command, shown, said)
        # Once the other task has landed, the rest happens in one order.
        eventually(lambda: "1 of 3 done" in project.text)
        question, answer = transcript.with_real_ids(typed).splitlines()
        project.write(project.file, project.text.replace(question, f"{question}\n{answer}"))
        transcript.compare(command, rest, run.stdout.read())
    assert run.returncode == 0


@needs_posix
def test_the_page_on_adopting_goes_as_it_is_written(project):
    project.write("AGENT_CHAT.md", *blocks("docs/adopting.md", "markdown"))
    Transcript(project.root).play(*blocks("docs/adopting.md", "console"))
    assert len(project.board().read().posts) == 2


def test_what_a_person_is_told_to_type_reaches_the_agents(project):
    project.board("Ana").post("question", "Do children travel free?", to="human")
    _, answer, new_post = blocks("docs/reading-the-board.md", "markdown")
    project.write(project.file, project.text.replace(answer.splitlines(keepends=True)[0], answer))
    project.handwrite(f"\n{new_post}")
    assert [post.kind for post in project.board("Ana").inbox().posts] == ["answer", "decision"]


@needs_posix
def test_the_session_on_tasks_runs(project):
    code, said = shell("".join(blocks("docs/tasks.md", "sh")), project.root)
    assert code == 0 and "(done by Ana: " in said


def test_the_librarys_example_runs(project):
    assert (
        subprocess.run([sys.executable, "-c", *blocks("docs/library.md", "python")], cwd=project.root).returncode == 0
    )


def test_every_public_name_loads():
    import board

    assert [getattr(board, name).__name__ for name in board.__all__] == board.__all__


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_documented_workflow_and_our_own_pass_actionlint(project):
    workflow = project.write(".github/workflows/board.yml", blocks("docs/ci.md", "yaml")[0])
    ours = ROOT / ".github/workflows/tests.yml"
    done = subprocess.run(["actionlint", workflow, ours], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@needs_posix
def test_the_workflows_steps_pass_a_growing_board_and_fail_a_rewritten_one(tmp_path):
    workflow, network = blocks("docs/ci.md", "yaml")[0], Network(tmp_path)
    steps = [re.search(r"run: (board lint.*)", workflow)[1], workflow.partition("run: |\n")[2]]
    clone = network.clone("clone", settings="")
    clone.run("init", "--track")
    clone.handwrite("\n**Ana — 2026-03-02 10:00**\nDecision: cents\n")
    clone.run("sync"), clone.commit(), clone.git("push", "-q", "origin", "main")
    clone.run("post", "status", "More.", "--as", "Ana"), clone.run("sync")
    assert [shell(step, clone.root, GITHUB_BASE_REF="main")[0] for step in steps] == [0, 0]
    clone.write(clone.file, clone.text.replace("cents", "euros"))
    clone.run("sync")
    for step in steps:
        code, said = shell(step, clone.root, GITHUB_BASE_REF="main")
        assert code == 1 and "::error file=" in said


@needs_posix
def test_the_scheduled_step_passes_before_any_sync_and_sees_a_post_that_came_and_went(tmp_path):
    step, network = blocks("docs/ci.md", "yaml")[0].partition("run: |\n")[2], Network(tmp_path)
    clone = network.clone("clone")
    assert shell(step, clone.root)[0] == 0
    clone.run("post", "status", "First.", "--as", "Ana"), clone.run("post", "status", "Second.", "--as", "Ana")
    network.tamper(lambda other: other.git("checkout", "HEAD~", "--", "board.md"))
    clone.git("fetch", "-q")
    assert shell(step, clone.root)[0] == 1


def test_the_pre_commit_hooks_run(project):
    project.run("init", "--track")
    manifest = (ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8")
    lint, check = (entry.split() for entry in re.findall(r"entry: board (.*)", manifest))
    assert re.search(re.search(r"files: (.*)", manifest)[1], ".agent/temp/board.md")
    assert "clean" in project.run(*lint, ".agent/temp/board.md").stdout
    project.board("Ana").claim(project.write("a.py", ""))
    project.git("add", "a.py")
    project.run(*check, code=3)


def test_the_page_on_commands_lists_every_command_and_setting():
    page = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    names = [*COMMANDS, *(name for name in vars(Settings) if not name.startswith("_"))]
    assert [name for name in names if not re.search(rf"`\[?{name}\b", page)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^(`{3,}).*?^\1|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    broken = []
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor and target.exists() else []
        anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
        broken += [f"{path}#{anchor}"] * (not target.exists() or bool(anchor and anchor not in anchors))
    assert broken == []
