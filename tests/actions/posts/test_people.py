"""A person's name means a person, and what is theirs to answer or decide stays theirs."""

from datetime import UTC, datetime

import pytest

from board import Refused
from board.document.model import Post
from board.store.write import write
from tests.agents.simulated import Agent

SESSION = {"CLAUDE_CODE_SESSION_ID": "s1"}


@pytest.fixture
def human(project, clock):
    return project.board("human", clock)


@pytest.fixture
def asked(project):
    project.settings('humans = ["Dana"]')
    return project.board("Ana").post("question", "May I drop the table?", to="human")


def open_ids(project):
    return [post.id for post in project.board().status().questions]


def in_force(project):
    return [post.body for post in project.board().read(in_force=True).posts]


@pytest.mark.parametrize(
    ("options", "env"),
    [
        *((["--as", name], SESSION) for name in ("human", "HUMAN", "Human.", "ｈｕｍａｎ", "dana")),
        ([], SESSION | {"BOARD_AGENT": "human"}),
        (["--as=human", "--session", "s1/sub"], {}),
        *(
            (["--as", "human"], {name: "1"})
            for name in ("CODEX_THREAD_ID", "GEMINI_CLI", "OPENCODE_PID", "CURSOR_AGENT")
        ),
    ],
)
def test_an_agent_cannot_answer_as_a_person_however_it_gives_the_name(project, asked, options, env):
    before = project.text
    error = project.json("reply", asked.id, "Yes.", *options, env=env, code=3)["error"]
    assert error["code"] == "persons-name" and "terminal of their own" in error["message"]
    assert project.text == before


def test_under_a_persons_name_an_agent_can_only_look(project, asked):
    shell = Agent("claude", project.root, "s1").start().shell("Dana")
    before = project.text
    attempts = [
        lambda: shell.post("decision", "Drop it."),
        lambda: shell.resolve(asked.id),
        lambda: shell.retract(asked.id),
        lambda: shell.claim("a.py"),
        lambda: shell.send("request", "Drop it.", to="Ana"),
        lambda: shell.tasks.add("Drop it."),
        shell.join,
        shell.inbox,
    ]
    for attempt in attempts:
        with pytest.raises(Refused, match="You are claude-"):
            attempt()
    assert "Dana" not in shell.read(asked.id).posts[0].shown_to and project.text == before


def test_a_file_is_imported_in_a_persons_name_only_at_their_word(project, asked):
    project.write("STATUS-human.md", "Go ahead.")
    assert "is a person" in project.run("import", "STATUS-human.md", code=3).stderr
    assert "person's name" in project.run("import", "STATUS-human.md", "--from", "human", env=SESSION, code=3).stderr
    assert project.json("import", "STATUS-human.md", "--from", "human")["post"]["author"] == "human"


def test_a_session_does_not_inherit_the_name_of_the_person_who_started_it(project, asked, monkeypatch):
    monkeypatch.setenv("BOARD_AGENT", "Dana")
    session = Agent("claude", project.root, "s1").start()
    assert session.name.startswith("claude-") and session.shell().post("status", "Here.").author == session.name


@pytest.mark.parametrize("question", [("Ship it?", "human"), ("@human, ship it?", ())])
def test_an_agents_reply_is_its_note_and_the_wait_goes_on(project, ana, ben, human, question):
    asked = ana.post("question", question[0], to=question[1])
    assert (ben.reply(asked.id, "Yes.").kind, open_ids(project)) == ("note", [asked.id])
    assert 'use --as human, or put this in .agent/board.toml: humans = ["Ben"]' in project.notices[-1]
    with pytest.raises(Refused):
        ben.resolve(asked.id)
    project.run("wait", "--for", asked.id, "--timeout", "0", "--as", "Ana", code=4)
    human.reply(asked.id, "No.")
    assert [(post.author, post.kind) for post in ana.wait(asked.id).posts] == [("Ben", "note"), ("human", "answer")]


@pytest.mark.parametrize("marker", ["A:", "Resolved:"])
def test_an_agents_handwritten_answer_is_a_note_too(project, asked, tmp_path, marker):
    project.handwrite(f"\n**Ben — 2026-03-02 10:01**\n{marker} Yes.\n")
    assert open_ids(project) == open_ids(project.copy_of_file(tmp_path / "ci")) == [asked.id]
    assert [post.kind for post in project.board("Ana").inbox().posts] == ["note"]
    project.handwrite("\n**Dana — 2026-03-02 10:02**\nA: No.\n")
    assert open_ids(project) == open_ids(project.copy_of_file(tmp_path / "ci")) == []


def test_the_asker_and_an_agent_that_is_asked_too_may_close_it(project, ana, ben):
    mine, ours = ana.post("question", "A?", to="human"), ana.post("question", "B?", to=["human", "Ben"])
    assert ana.reply(mine.id, "Yes.").kind == "note"
    ana.resolve(mine.id, "No longer needed."), ben.reply(ours.id, "Yes.")
    assert open_ids(project) == []


def test_no_other_command_is_a_way_round(project, ana, ben, human):
    request = ana.send("request", "Approve the budget.", to="human")
    attempts = [
        lambda: ben.send("result", "Approved.", re=request.id),
        lambda: ben.send("handoff", "Mine.", re=request.id, to="Cy"),
        lambda: ben.resolve(request.id),
        lambda: ben.takeover("human", force=True),
    ]
    for attempt in attempts:
        with pytest.raises(Refused):
            attempt()
    human.send("result", "Approved.", re=request.id)
    assert open_ids(project) == []


def test_an_agents_answer_on_an_old_board_still_closes_its_question(project):
    store, time = project.context().store, datetime(2026, 3, 2, tzinfo=UTC)
    asked = write(store, lambda c: c.append(Post("", "question", "Ana", time, ("human",), body="A?")), create=True)
    assert project.board("Ben").reply(asked.id, "Yes.").kind == "note"
    write(store, lambda c: c.append(Post("", "answer", "Ben", time, re=asked.id, body="Yes.")))
    assert open_ids(project) == []


def test_an_attempt_on_a_persons_decision_is_a_question_for_them(project, ben, human):
    decided = human.post("decision", "Prices are cents.")
    questions = [ben.post("decision", "Prices are euros.", re=decided.id), ben.retract(decided.id, "It is wrong.")]
    assert ben.post("decision", "Prices are euros.", re=decided.id).id == questions[0].id
    assert [(post.kind, post.author, post.to) for post in questions] == [("question", "Ben", ("human",))] * 2
    assert "Prices are euros." in questions[0].body and "stays in force" in " ".join(project.notices)
    assert in_force(project) == ["Prices are cents."] and open_ids(project) == [post.id for post in questions]
    human.post("decision", "Prices are euros.", re=decided.id)
    assert in_force(project) == ["Prices are euros."]


def test_so_is_one_through_the_decision_that_theirs_replaced(project, ben, human):
    first = ben.post("decision", "Euros.")
    theirs = human.post("decision", "Cents.", re=first.id)
    assert ben.post("decision", "Euros after all.", re=first.id).re == theirs.id and in_force(project) == ["Cents."]
    human.retract(theirs.id)
    assert ben.post("decision", "Pounds.", re=first.id).kind == "decision"


def test_so_is_one_in_their_name(project):
    decided = project.board("human").post("decision", "Prices are cents.")
    session = Agent("claude", project.root, "s1").start()
    assert "They have been asked" in project.run("retract", decided.id, "--as", "human", env=SESSION, code=3).stderr
    assert [post.author for post in project.board().status().questions] == [session.name]
    assert in_force(project) == ["Prices are cents."]
