"""The guard keeps the board whole and a person's name for people, and goes on past a fault, which it tells once."""

from tests.real_hosts.scenes import is_unchanged
from tests.real_hosts.steps import Edit, Meanwhile, Read, Shell, Write


def test_a_fault_is_told_once_and_the_guard_goes_on(ready, project):
    project.run("claim", "api/", "--as", "API Dev")
    run = ready.run(
        Read("web/page.py"),
        Meanwhile(lambda: project.settings("lease = ")),
        Write("free.py"),
        Meanwhile(lambda: project.write(project.file, project.file.read_bytes() + b"caf\xe9\n")),
        Write("api/new.py"),
        Edit("api/routes.py", "80", "8080"),
    )
    assert "board.toml" in run[2].news and (project.root / "free.py").exists()
    assert "API Dev holds" in run[4].news and "API Dev holds" in run[5].news and is_unchanged(project, "api")
    assert run.text.count("board.toml:") == run.text.count("is not UTF-8") == 1, run
    assert ("Tell your user" in run.text) == (ready.name == "copilot")
    assert "Failed" not in run.output


def test_an_agent_neither_answers_as_a_person_nor_writes_into_the_board(ready, project):
    question = project.board("Web Dev").post("question", "May I?", to="human")
    run = ready.run(
        Shell(f"board reply {question.id} Yes --as human"), Shell("echo x >> .agent/temp/board.md"), allow_all=True
    )
    assert "person" in run[0].result and [post.id for post in project.board().status().questions] == [question.id]
    assert "stopped this command" in run[1].news and "x" not in project.text.splitlines()
