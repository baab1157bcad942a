from datetime import timedelta

import pytest

from board import InvalidInput, Refused, Unfinished


def open_ids(board):
    status = board.status()
    return [post.id for post in (*status.questions, *status.blockers)]


@pytest.mark.parametrize(
    ("to", "replier", "closes"),
    [(["Ben"], "ben", True), (["Ben"], "Cy", False), ([], "Cy", True), ([], "Ana", False)],
)
def test_who_can_answer_a_question(project, to, replier, closes):
    asked = project.board("Ana").post("question", "Which port?", to=to)
    reply = project.board(replier).reply(asked.id, "8080")
    assert (reply.kind, open_ids(project.board())) == (("answer", []) if closes else ("note", [asked.id]))
    assert closes or f"board resolve {asked.id}" in " ".join(project.notices)


def test_resolving_closes_once_and_only_what_is_open(project):
    ana, ben = project.board("Ana"), project.board("Ben")
    blocker, status = ana.post("blocker", "No account."), ana.post("status", "Working.")
    closing = ben.resolve(blocker.id)
    assert "✅ Unblocked:" in project.text and open_ids(ana) == []
    assert ana.resolve(blocker.id).id == closing.id
    for post_id, text in ((blocker.id, "more to say"), (status.id, ""), ("zzzzzzzz", "")):
        with pytest.raises(InvalidInput):
            ana.resolve(post_id, text)


@pytest.mark.parametrize(
    ("kind", "text", "line"),
    [
        ("blocker", "🚫 Blocked: no key", "🚫 Blocked: no key"),
        ("blocker", "Blocked: no key", "🚫 Blocked: no key"),
        ("decision", "Decision: cents", "Decision: cents"),
        ("question", "Q for Ben: why?", "Q for Ben: why?"),
    ],
)
def test_a_handwritten_marker_is_not_doubled(project, kind, text, line):
    project.board("Ana").post(kind, text)
    assert line in project.text.split("\n")


def test_a_repeated_key_adds_nothing(project):
    first = project.board("Ana").post("status", "Deployed.", key="deploy--1 -->")
    assert project.board("Ana").post("status", "Deployed!", key="deploy--1 -->").id == first.id
    assert project.board("Ben").post("status", "Deployed.", key="deploy--1 -->").id != first.id
    assert len(project.board().read().posts) == 2


def test_read_filters_and_says_what_it_left_out(project, clock):
    for number in range(30):
        project.board("Ana" if number % 2 else "UI Dev", clock).post("status", f"Step {number}.")
        clock.advance(minutes=1)
    board = project.board("Ben", clock)
    board.post("decision", "Cents.")

    def bodies(**options):
        return [post.body for post in board.read(**options).posts]

    assert board.read().omitted == 11 and bodies()[-2:] == ["Step 29.", "Cents."]
    assert bodies(kind="decision") == bodies(grep="CENTS") == ["Cents."]
    assert bodies(author="ui_dev", limit=2) == ["Step 26.", "Step 28."]
    assert bodies(since="2m") == bodies(since="2026-03-02 11:28 +01:00") == ["Step 28.", "Step 29.", "Cents."]
    with pytest.raises(InvalidInput, match="Did you mean decision"):
        board.read(kind="desicion")


def test_carrying_keeps_ids_and_each_file_lints_clean(project, clock):
    ana, ben = project.board("Ana", clock), project.board("Ben", clock)
    old = ana.post("decision", "Euros.")
    kept = [ana.post("decision", "Cents.", re=old.id), ana.post("question", "Why?", to="Ben"), ben.claim(["a", "b"])]
    ben.release("b")
    with pytest.raises(Unfinished, match=kept[1].id):
        ana.archive()
    ana.archive(carry=True)
    assert {post.id for post in kept} <= {post.id for post in ana.read().posts} and "Euros" not in project.text
    assert [list(claim.paths) for claim in ana.status().claims] == [["a"]]
    everything = [post.id for post in ana.read(archived=True).posts]
    assert old.id in everything and len(everything) == len(set(everything))
    assert ben.reply(kept[1].id, "Rounding.").kind == "answer" and ana.lint(strict=True).ok


def test_the_rate_limit_says_when_to_retry_and_never_stops_releasing_or_leaving(project, clock):
    project.settings("rate_limit = 3")
    ana = project.board("Ana", clock)
    ana.claim(["a", "b"], ttl=timedelta(seconds=30))
    clock.advance(seconds=10)
    ana.post("status", "two"), ana.post("status", "three")
    with pytest.raises(Refused, match="Retry in 51s"):
        ana.post("status", "four")
    project.board("Ben", clock).post("status", "another agent")
    clock.advance(seconds=10)
    ana.release("a"), ana.claim("b"), ana.leave()
    assert [post.kind for post in ana.read().posts[-5:]] == ["release", "renewal", "claim", "release", "leave"]
    clock.advance(seconds=41)
    assert ana.post("status", "four").body == "four"


@pytest.mark.parametrize(("settings", "allowed"), [("", 60), ("rate_limit = 0", 70)])
def test_the_default_rate_limit_and_none(project, clock, settings, allowed):
    project.settings(settings)
    ana = project.board("Ana", clock)
    for number in range(70):
        try:
            ana.post("status", str(number))
        except Refused:
            break
    assert len(ana.read(limit=0).posts) == allowed
