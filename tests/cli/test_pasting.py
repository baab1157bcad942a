"""A suggested command works as it is printed, with the reader's own words in place of its placeholder."""

import re
import shlex

import pytest
import typer

from board import Board, InvalidInput
from board.cli.commands import claims, handoffs, posts, tasks, team, upkeep
from board.cli.suggestions import completed
from board.cli.words import with_text_joined


def joined(line):
    """The arguments that a command gets for this line."""
    name, *arguments = shlex.split(line)
    app = tasks.task
    if name != "task":
        app = typer.Typer()
        app.command(name)(
            next(vars(each)[name] for each in (posts, claims, team, handoffs, upkeep) if name in vars(each))
        )
    return shlex.join([name, *with_text_joined(typer.main.get_command(app), arguments)])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("reply k3f9 Yes please --as human", "reply k3f9 'Yes please' --as human"),
        ("reply k3f9 TEXT --as human Yes please", "reply k3f9 --as human 'Yes please'"),
        ("task redo plan/1 it is wrong", "task redo plan/1 'it is wrong'"),
        ("task done --json plan/1 a - b", "task done --json plan/1 'a - b'"),
        ("task fail plan/1 no such table", "task fail plan/1 'no such table'"),
        ("post question WHY is it slow --to Ana", "post question 'WHY is it slow' --to Ana"),
        ("post all green", "post 'all green'"),
        ("post desicion whole cents", "post desicion 'whole cents'"),
        ("post remark 'All is green.'", "post remark 'All is green.'"),
        ("join the booking form", "join 'the booking form'"),
        ("send result it passes --re k3f9", "send result 'it passes' --re k3f9"),
        ("send result Passes --based-on k3f9 w8d1", "send result Passes --based-on k3f9 w8d1"),
        ("claim a.py --take Ana has gone. --force", "claim a.py --take 'Ana has gone.' --force"),
        ("claim a.py -m export b.py", "claim a.py -m export b.py"),
        ("claim -m build Makefile", "claim -m build Makefile"),
        ("redact k3f9 -m a secret", "redact k3f9 -m 'a secret'"),
        ("leave -m all finished", "leave -m 'all finished'"),
    ],
)
def test_words_without_quotes_are_one_text(typed, meant):
    assert joined(typed) == meant


@pytest.mark.parametrize(
    "typed",
    [
        "post question Ready? --to API Dev",
        "post status Ana 'It is up.'",
        "reply k3f9 - no",
        "task edit plan/1 --path a.py b.py c.py",
    ],
)
def test_words_that_may_be_something_else_are_refused(typed):
    with pytest.raises(InvalidInput, match="quotes"):
        joined(typed)


def test_no_placeholder_is_posted(project, ana, ben):
    asked, task = ben.post("question", "Which port?", to="Ana").id, ana.tasks.take(ben.tasks.add("Parse.").id).id
    before = project.text
    for paste in (
        lambda: ana.reply(asked, "TEXT"),
        lambda: ana.resolve(asked, "TEXT"),
        lambda: ben.retract(asked, "WHY"),
        lambda: ben.redact(asked, "WHY"),
        lambda: ana.post("status", "TEXT"),
        lambda: ana.post("status", "Hello.", to="NAME"),
        lambda: ana.send("request", "TEXT", to="Ben"),
        lambda: ana.claim("a.py", "for the parser", take="WHY"),
        lambda: ana.claim("PATH..."),
        lambda: ana.tasks.done(task, "TEXT"),
        lambda: ana.tasks.fail(task, "WHY"),
        lambda: ben.tasks.redo(task, "WHY"),
        lambda: ana.join("TASK"),
        lambda: ana.leave(note="TEXT"),
    ):
        with pytest.raises(InvalidInput, match="is a placeholder"):
            paste()
    assert project.text == before


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("To add to it: board reply k3f9 TEXT", "To add to it: board reply k3f9 TEXT --as Ana --board b"),
        ("Run `board init`, or post.", "Run `board init --board b`, or post."),
        ("Run: board claim a.py. Then wait.", "Run: board claim a.py --as Ana --board b. Then wait."),
        (
            "See: board task list | or: board wait --as Cy",
            "See: board task list --board b | or: board wait --as Cy --board b",
        ),
        ("Ask: board post 'a. b | c' --to Cy", "Ask: board post 'a. b | c' --to Cy --as Ana --board b"),
        ("The board status is old. Run: board setup git", "The board status is old. Run: board setup git"),
    ],
)
def test_a_suggestion_gets_the_callers_name_and_board(said, meant):
    assert completed(said, "Ana", " --board b") == meant


def test_suggestions_reach_a_board_at_another_path(project):
    other = "notes/my board.md"
    lead = Board(other, cwd=project.root, agent="Lead")
    task, asked = lead.tasks.add("Parse."), lead.post("question", "Which port?", to="Web Dev")

    def paste(said, start, words="TEXT", code=0):
        command = re.search(rf"board ({start}[^`\n]*)", said.stdout + said.stderr)[1]
        return project.run(*shlex.split(command.replace("TEXT", words)), code=code)

    briefing = project.run("--board", other, "--as", "Web Dev", "join", "--", "the form")
    assert briefing.stdout.startswith("You are Web Dev. Give every command --as 'Web Dev'\n")
    assert "placeholder" in paste(briefing, "reply", code=2).stderr
    paste(briefing, "reply", "Port 8080")
    paste(paste(briefing, "task next"), "task done", "It parses now")
    refusal = project.run("resolve", asked.id, "it", "is", "over", "--board", other, "--as", "Lead", code=2)
    paste(refusal, "reply", "Thanks")
    assert [post.body for post in lead.read(asked.id).posts] == ["Which port?", "Port 8080", "Thanks"]
    assert [(each.id, each.result) for each in lead.tasks.list()] == [(task.id, "It parses now")]
    assert not project.file.exists()
