import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from board import InvalidInput, Refused
from board.actions.posts.reply import retract
from board.document.parse import Document
from board.state.replay import Replay
from tests.support import Clock, Project, context_of


def take_back(board, post, why=""):
    return retract(context_of(board), post.id, why)


def open_ids(board):
    status = board.status()
    return [post.id for post in (*status.questions, *status.blockers)]


def in_force(board):
    return [post.body for post in board.join().decisions.posts]


def test_a_superseded_decision_is_marked_wherever_it_is_shown(project):
    ana = project.board("Ana")
    old = ana.post("decision", "Prices are floats.")
    for number in range(9):
        ana.post("blocker", f"Blocker {number}.")
    new = ana.post("decision", "Prices are cents.", re=old.id)
    for command in (
        ["inbox", "--peek"],
        ["read", "--kind", "decision"],
        ["read", old.id],
        ["read", "--grep", "floats"],
    ):
        assert f"superseded by {new.id}: Prices are floats." in project.run(*command, "--as", "Ben").stdout
    marks = [post.get("superseded_by") for post in project.json("read", "--kind", "decision")["posts"]]
    assert marks == [new.id, None]
    newest = ana.post("decision", "Prices are whole cents.", re=new.id)
    assert f"superseded by {newest.id}" in project.run("watch", "--once", env={"LINES": "60", "COLUMNS": "160"}).stdout


def test_a_retracted_decision_is_no_longer_in_force_and_everyone_hears(ana, ben, project):
    decision = ana.post("decision", "Prices are floats.")
    ben.inbox()
    retraction = take_back(ana, decision, "They round badly.")
    assert [(post.kind, post.body) for post in ben.inbox().posts] == [("retraction", "They round badly.")]
    assert in_force(ben) == []
    assert ben.read(decision.id).posts[0].to_json()["retracted_by"] == retraction.id
    assert take_back(ana, decision).id == retraction.id
    assert ana.lint().findings == []


def test_retracting_a_successor_brings_back_what_it_superseded(ana, project):
    first = ana.post("decision", "First.")
    second = ana.post("decision", "Second.", re=first.id)
    third = ana.post("decision", "Third.", re=second.id)
    take_back(ana, second)
    assert in_force(ana) == ["Third."]
    assert ana.read(first.id).posts[0].superseded_by == third.id
    take_back(ana, third)
    assert in_force(ana) == ["First."]


@pytest.mark.parametrize("kind", ["question", "blocker", "request"])
def test_a_retracted_closing_opens_its_post_again(kind, ana, ben, project, tmp_path):
    opened = ana.send(kind, "Port it.", to="Ben") if kind == "request" else ana.post(kind, "Which port?", to="Ben")
    later = ana.post("question", "Which host?", to="Ben")
    closers = {
        "question": lambda: ben.reply(opened.id, "80."),
        "blocker": lambda: ben.resolve(opened.id),
        "request": lambda: ben.send("result", "Done.", re=opened.id),
    }
    closer = closers[kind]()
    ana.inbox()
    retraction = take_back(ben, closer, "I was wrong.")
    assert f"The {kind} {opened.id} is open again." in project.notices
    assert set(open_ids(ana)) == {opened.id, later.id}
    assert open_ids(ana) == open_ids(project.copy_of_file(tmp_path / "clone").board())
    assert [(post.id, post.to) for post in ana.inbox().posts] == [(retraction.id, ("Ana",))]
    assert f"`{opened.id}`" in project.text.partition("end of summary")[0]


def test_a_second_answer_keeps_the_question_closed(ana, ben, project, clock):
    question = ana.post("question", "Which port?")
    first = ben.reply(question.id, "80.")
    project.board("Cy", clock).reply(question.id, "8080.")
    take_back(ben, first)
    assert open_ids(ana) == []


def test_a_retracted_question_is_no_longer_owed(ana, ben):
    question = ana.post("question", "Which port?", to="Ben")
    take_back(ana, question, "Found it.")
    assert open_ids(ben) == []
    assert [bool(post.retracted_by) for post in ben.inbox().posts] == [True, False]
    assert ben.inbox().posts == []


def test_whoever_was_only_mentioned_hears_of_the_retraction(ana, ben):
    status = ana.post("status", "@Ben the build is green.")
    ben.inbox()
    take_back(ana, status)
    assert [post.kind for post in ben.inbox().posts] == ["retraction"]


def test_an_answer_written_below_a_retraction_answers_the_question_again(ana, ben, project):
    ana.post("question", "Which host?", to="Ben")
    question = ana.post("question", "Which port?", to="Ben")
    retraction = take_back(ben, ben.reply(question.id, "80."))
    typed = "\n**Ben — 2026-03-02 10:30**\nA: 8080.\n"
    project.write(project.file, project.text.replace("↩️ Retracted:\n", f"↩️ Retracted:\n{typed}"))
    assert [post.body for post in ana.status().questions] == ["Which host?"]
    assert [post.re for post in ana.read(retraction.id).posts if post.body == "8080."] == [question.id]


def test_a_handwritten_answer_can_be_retracted(ana, ben, project):
    question = ana.post("question", "Which port?", to="Ben")
    project.handwrite("\n**Ben — 2026-03-02 10:30**\nA: 80.\n")
    take_back(ben, ben.read(kind="answer").posts[0])
    assert open_ids(ana) == [question.id]


def test_only_ones_own_words_can_be_retracted(ana, ben, project):
    decision, claim = ana.post("decision", "Cents."), ana.claim("a.py")
    before = project.text
    with pytest.raises(Refused, match=f"board reply {decision.id}"):
        take_back(ben, decision)
    with pytest.raises(InvalidInput, match=r"board release a\.py --as Ana"):
        take_back(ana, claim)
    assert project.text == before


def test_an_archive_carries_what_was_opened_again_and_not_what_was_retracted(ana, ben):
    question = ana.post("question", "Which port?", to="Ben")
    take_back(ben, ben.reply(question.id, "80."))
    kept = ana.post("decision", "Cents.")
    take_back(ana, ana.post("decision", "Floats.", re=kept.id))
    ana.archive(carry=True)
    assert (open_ids(ana), in_force(ana)) == ([question.id], ["Cents."])


STEPS = st.tuples(st.sampled_from(["ask", "answer", "resolve", "decide", "retract", "retract"]), st.integers(0, 30))


@settings(max_examples=25)
@given(st.lists(STEPS, min_size=8, max_size=20))
def test_the_state_after_each_write_is_that_of_the_file(tmp_path_factory, steps):
    project, clock = Project(tmp_path_factory.mktemp("retract")), Clock()
    boards = {name: project.board(name, clock) for name in ("Ana", "Ben", "Cy")}
    posts = [boards["Ana"].post("question", "First?")]
    for step, number in steps:
        board, target = list(boards.values())[number % 3], posts[-1 - number % min(len(posts), 4)]
        if step == "ask":
            posts.append(board.post("question", "Which?"))
        elif step == "decide":
            posts.append(board.post("decision", "So.", re=target.id))
        elif step == "answer":
            posts.append(board.reply(target.id, "This."))
        elif step == "resolve" and target.id in open_ids(board):
            posts.append(board.resolve(target.id))
        elif step == "retract":
            take_back(boards[target.author], target)
        with context_of(board).store.read() as view:
            kept = view.state.to_json()
        parsed = Replay(Document(project.file.read_bytes())).state.to_json()
        assert (kept["items"], kept["corrections"]) == (parsed["items"], parsed["corrections"])
