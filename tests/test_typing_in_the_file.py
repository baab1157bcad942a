"""The person in charge answers in `board.md` itself."""

import re

import pytest
from markdown_it import MarkdownIt

from board import InvalidInput, Refused
from board.actions.team.watch import glance
from tests.support import eventually


@pytest.fixture
def ana(project):
    return project.board("Ana")


@pytest.fixture
def asked(project, ana):
    question = ana.post("question", "A or B?", to="human")
    project.board("Ben").join()
    ana.post("question", "And later?", to="Ben")
    return question


def typed_under(text, line, typed, in_summary=False):
    start = text.index(line) if in_summary else text.rindex(line)
    end = text.index("\n", start) + 1
    return text[:end] + typed + text[end:]


def type_under(project, line, typed, **options):
    project.write(project.file, typed_under(project.text, line, typed, **options))


def summary(project):
    return project.text.partition("<!-- end of summary")[0]


def told(board):
    return [(post.author, post.kind, post.body) for post in board.inbox().posts]


@pytest.mark.parametrize("in_summary", [False, True], ids=["under the post", "in Open Now"])
@pytest.mark.parametrize(
    "typed", ["A: Go with A.\n", "\nA: Go with A.\n", "  a: Go with A.  \n", "**Answer:** Go with A.\n"]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_bare_answer_closes_the_question_and_reaches_the_asker(
    project, ana, asked, typed, in_summary, newline, tmp_path
):
    project.write(project.file, typed_under(project.text, "A or B?", typed, in_summary).replace("\n", newline))
    assert told(ana) == [("human", "answer", "Go with A.")]
    header = rf"\*\*human — [-\d :+]+\*\* · re `{asked.id}` · typed in the file\\{newline}"
    assert re.search(rf"Q for human: A or B\?\s+{header}{re.escape(typed.strip(chr(10)))}", project.text)
    assert ana.lint().findings == [] and not any("epaired" in notice for notice in project.notices)
    assert [post.body for post in project.copy_of_file(tmp_path / "copy").board().status().questions] == ["And later?"]


@pytest.mark.parametrize("line", ["A or B?", "No account.", "Half done.", "`a.py`"])
def test_other_text_is_a_note_to_the_author(project, ana, asked, line):
    ana.post("blocker", "No account."), ana.post("status", "Half done."), ana.claim("a.py")
    type_under(project, line, "Why, <b>really</b>?\n\n- tell me\n")
    assert told(ana) == [("human", "note", "Why, <b>really</b>?\n\n- tell me")]
    status = ana.status()
    assert (len(status.questions), len(status.blockers), ana.lint().findings) == (2, 1, [])


def test_an_answer_under_a_handwritten_question(project, ana):
    ana.init()
    project.handwrite("\n**Ana — 2026-03-02 10:00**\nQ for human: A or B?\n")
    (asked,) = ana.status().questions
    project.handwrite("A: Go with A.\n")
    assert [post.body for post in ana.read(asked.id).posts] == ["A or B?", "Go with A."]
    assert ana.status().questions == []


def test_an_answer_to_a_question_for_an_agent_closes_nothing(project, ana, asked):
    type_under(project, "And later?", "A: Ask me.\n")
    assert [body for _, _, body in told(ana)] == ["Ask me."] and len(ana.status().questions) == 2


@pytest.mark.parametrize("has_reloaded", [False, True])
@pytest.mark.parametrize("half", ["A: Go wi", "A"])
def test_half_a_sentence_and_then_the_rest_are_one_post(project, ana, asked, half, has_reloaded):
    buffer = typed_under(project.text, "A or B?", f"{half}\n")
    project.write(project.file, buffer)
    assert len(told(ana)) == 1
    ana.post("status", "Meanwhile.")
    buffer = project.text if has_reloaded else buffer
    project.write(project.file, buffer.replace(f"\n{half}\n", "\nA: Go with B.\n"))
    assert told(ana) == [("human", "answer", "Go with B.")]
    assert len(ana.read(asked.id).posts) == 2 and "Meanwhile." in project.text and ana.lint().findings == []


def test_loose_text_that_a_board_had_stays_as_it_is(project, ana, asked, tmp_path):
    type_under(project, "A or B?", "A: an old remark\n")
    other = project.copy_of_file(tmp_path / "copy")
    ana = other.board("Ana")
    ana.post("status", "Hello.")
    other.write(other.file, other.text.replace("an old remark", "an *old*\nremark"))
    assert told(ana) == [] and "typed in the file" not in other.text
    type_under(other, "remark", "A: Go with A.\n")
    assert told(ana) == [("human", "answer", "Go with A.")]


def test_a_comment_is_no_note(project, ana, asked):
    type_under(project, "A or B?", "<!-- think about it -->\n")
    assert told(ana) == []


@pytest.mark.slow
def test_a_waiting_asker_gets_it(project, ana, asked):
    with project.start("wait", "--for", asked.id, "--as", "Ana") as waiting:
        eventually(lambda: ana.status().waiting)
        type_under(project, "A or B?", "A: Go with A.\n")
        assert "(typed in the file): Go with A." in waiting.stdout.read()


def test_open_now_says_how_to_answer_with_the_whole_question_and_the_newest_decisions(project, ana):
    ana.post("decision", "Floats.")
    assert "To answer" not in summary(project)
    question = f"# Context\n{'Some background. ' * 20}\n\n- A: keep it\n- B: drop it\n\nWhich shall it be?"
    ana.post("question", question, to="human")
    ana.post("question", f"{'Much more. ' * 300}So which?", to="human")
    old = ana.post("decision", "Euros.")
    for text in ("One.", "Two."):
        ana.post("decision", text)
    ana.post("decision", "Cents.", re=old.id)
    shown = summary(project)
    assert all(
        words in shown for words in ("To answer, type", "B: drop it", "Which shall it be?", "So which?", "Cents.")
    )
    assert "Euros." not in shown and "Floats." not in shown and MarkdownIt().render(shown).count("<h1") == 1
    type_under(project, "Which shall it be?", "A: B.\n", in_summary=True)
    assert told(ana) == [("human", "answer", "B.")] and ana.lint().findings == []


def test_an_answer_stands_under_its_question(project, ana, asked):
    blocked = ana.post("blocker", "No account.")
    ana.post("blocker", "No key.")
    project.board("human").reply(asked.id, "B.")
    ana.resolve(blocked.id, "Got one.")
    posts = project.text.partition("end of summary")[2]
    in_order = ["A or B?", "A: B.", "And later?", "No account.", "Got one.", "No key."]
    assert sorted(in_order, key=posts.index) == in_order
    assert all(f"`{post.id}`" in project.text.split("\n")[post.line - 1] for post in ana.read().posts)


@pytest.mark.parametrize("seeing", [["read", "ID"], ["inbox"], ["reply", "ID", "No, A."]], ids=lambda words: words[0])
def test_an_agents_answer_needs_the_person_until_they_have_seen_it(project, ana, seeing):
    ana.init()
    project.handwrite(
        "\n**Ana — 2026-03-02 10:00**\nQ for human: A or B?\n\n**Ben — 2026-03-02 10:00**\nA: I think B.\n"
    )
    ana.post("status", "Asked.")
    (asked,) = project.board().read(kind="question").posts
    assert "by the agent Ben, not by a person" in project.run("inbox", "--peek", "--as", "Ana").stdout
    assert project.json("inbox", "--as", "Ana")["posts"][0]["on_behalf_of"] == "human"
    assert "Ben answered in your place: I think B." in summary(project)
    assert "Ben answered in your" in project.run("watch", "--once", env={"COLUMNS": "120"}).stdout.partition("Open")[0]
    project.run(*(asked.id if word == "ID" else word for word in seeing), "--as", "human")
    assert glance(project.context()).proxy_answers == []
    assert ("Ben answered" in summary(project)) == (seeing[0] != "reply")


@pytest.mark.slow
def test_with_humans_set_they_are_one_reader_and_only_they_close_a_question(project):
    project.settings('humans = ["Dana"]')
    ana, ben, dana, human = map(project.board, ("Ana", "Ben", "Dana", "human"))
    first, second, third = (ana.post("question", f"For {name}?", to=name) for name in ("human", "Dana", "dana"))
    assert project.notices == [] and len(glance(project.context()).status.needs) == 3
    assert ben.reply(first.id, "I think so.").kind == "note"
    with pytest.raises(Refused):
        ben.resolve(first.id)
    assert len(dana.inbox().posts) == 4 and len(human.inbox().posts) == 3
    assert (
        "on_behalf_of" not in dana.reply(first.id, "Yes.").to_json() and human.reply(second.id, "Yes.").kind == "answer"
    )
    type_under(project, "For dana?", "A: Yes.\n")
    assert ana.status().questions == [] and ana.wait(third.id).posts[0].body == "Yes."


@pytest.mark.parametrize("setting", ['humans = "Dana"', "humans = [1]", 'humans = ["a, b"]'])
def test_a_bad_list_of_humans_is_named(project, setting):
    project.settings(setting)
    with pytest.raises(InvalidInput, match=r'humans = \["Dana"\]'):
        project.board()


def test_a_mention_of_human_needs_one(project, ana):
    ana.post("question", "First?", to="Ben")
    ana.post("question", "@human, may we?")
    assert [need.text for need in glance(project.context()).status.needs] == ["@human, may we?"]
    assert summary(project).index("needs a **human**") < summary(project).index("First?")


@pytest.mark.parametrize(
    "body",
    [
        "See.\n\n[^1]: the text of a note",
        "# Form\n\n## Summary\ntext",
        "Title\n===",
        "http://a.b/`x <details> ` and on",
    ],
)
def test_what_github_would_hide_enlarge_or_run_is_fenced(project, ana, body):
    posted = ana.post("question", body)
    assert ana.read(posted.id).posts[0].body == body and "> ```text" in project.text
    assert not re.search(r"(?<!\\)<details", summary(project))


def test_the_project_and_its_start_are_two_paragraphs(project, ana):
    ana.init("Ferry")
    assert "Ferry</p>" in MarkdownIt().render(project.text)
