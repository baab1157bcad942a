import re
import shlex
import shutil
import subprocess
import sys

from tests.support import ROOT, eventually

SKILL = (ROOT / "templates/SKILL.md").read_text(encoding="utf-8")


def fenced(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", SKILL, re.DOTALL))


def test_skill_is_short_and_passes_the_validator(tmp_path):
    (tmp_path / "board").mkdir()
    shutil.copy(ROOT / "templates/SKILL.md", tmp_path / "board")
    assert subprocess.run([sys.executable, "-m", "skills_ref.cli", "validate", tmp_path / "board"]).returncode == 0
    assert len(SKILL.split()) < 600


def test_its_commands_run_in_order(project):
    other = project.board("API Dev")
    other.post("question", "Which port?", to="Web Dev")
    task = other.tasks.add("Validate the form.")
    for line in fenced("sh").splitlines():
        program, *arguments = shlex.split(line.replace("TASK", task.id))
        assert program == "board"
        if "ID" in arguments:
            status = other.status()
            arguments[arguments.index("ID")] = (status.blockers or status.questions)[0].id
        if arguments[0] == "wait":
            other.post("status", "The API is up.", to="Web Dev")
        with project.start(*arguments) as command:
            if arguments[1] == "question":
                other.reply(eventually(lambda: other.status().questions)[0].id, "Euros.")
            assert command.wait() == 0, command.stderr.read()
    status = other.status()
    assert (status.claims, status.blockers, status.questions) == ([], [], [])
    assert status.to_json()["progress"]["done"] == 1
    assert other.lint().findings == []


def test_its_posts_by_hand_take_effect(project):
    board = project.board("API Dev")
    board.init()
    claim, question, release = fenced("markdown").split("\n\n")
    project.handwrite(f"\n{claim}\n\n{question}\n")
    assert [held.holder for held in board.check("src/form.py")] == ["Web Dev"]
    assert [post.body for post in board.inbox().posts] == ["Which port?"]
    project.handwrite(f"\n{release}")
    assert board.check("src/form.py") == []
