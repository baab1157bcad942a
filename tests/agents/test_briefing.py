"""One call tells an agent all that it needs, through any front end."""

import pytest

from tests.agents.simulated import Agent
from tests.front_ends import over_mcp
from tests.support import eventually, long_board


@pytest.fixture(params=["command", "hook", "mcp"])
def briefing(request, project, monkeypatch):
    def for_wren():
        if request.param == "command":
            return project.run("join", "--as", "Wren").stdout
        if request.param == "mcp":
            return over_mcp(project, ("join", {"name": "Wren"}))[0]
        with monkeypatch.context() as patch:
            patch.setenv("BOARD_AGENT", "Wren")
            return Agent("claude", project.root, "s1").start().briefing

    return for_wren


def test_it_has_all_that_a_returning_agent_needs_and_nothing_twice(project, briefing):
    wren, ana, ben = map(project.board, ("Wren", "Ana", "Ben"))
    ana.join("the fares endpoint")
    ana.claim("api/")
    ana.post("decision", "Prices are whole cents.", re=ana.post("decision", "Prices are floats.").id)
    wren.claim("web/form.py")
    wren.post("status", "The form renders.")
    ana.reply(wren.post("question", "Which port?", to="Ana").id, "It is 8080.")
    wren.wait(timeout=1)
    wren.post("question", "Which logo?", to="human")
    wren.post("status", "Next: validate the date.", to="Wren")
    ana.post("question", "Is the date optional?", to="Wren")
    ben.post("blocker", "No sandbox account.")
    with project.start("claim", "web/form.py", "--wait", "--as", "Ben") as queued:
        eventually(lambda: ana.status().waiting)
        text = briefing()
        queued.kill()

    once = [
        *(
            "Ana: the fares endpoint (working, branch main)",
            "Ben (waiting, branch main)",
            "Ana: api/",
            "You hold web/form.py.",
        ),
        *("Is the date optional?", "Ben: queued for web/form.py", "Which logo?", "No sandbox account."),
        *("The form renders.", "Which port?", "It is 8080.", "Next: validate the date.", "Prices are whole cents."),
    ]
    assert {words: text.count(words) for words in once} == dict.fromkeys(once, 1), text
    assert "floats" not in text and "more: board" not in text
    assert "new post" not in project.run("heartbeat", "--as", "Wren").stderr


def test_a_last_word_on_leaving_is_there_on_return(project, briefing):
    project.board().init()
    project.board("Wren").leave(note="Next: the date.")
    assert "Next: the date." in briefing().partition("Your note to yourself")[2]


@pytest.mark.parametrize("filler", ["word ", "</x>\n", "🚢"])
def test_it_fits_at_any_size_and_what_it_leaves_out_stays_unread(project, briefing, filler):
    project.write(project.file, long_board(600, padding=300))
    wren, other = project.board("Wren"), project.board("A" * 64)
    wren.claim([f"{'deep/' * 30}{number}.py" for number in range(50)])
    for number in range(3):
        wren.post("question", filler * 300, to="human")
        wren.post("status", f"Note {number}. {filler * 300}", to="Wren")
    sent = [other.post("status", filler * 300, to="Wren").id for _ in range(12)]
    text = briefing()
    assert len(text) <= 2000
    assert all(title in text for title in ("You hold", "For you", "note to yourself", "Here", "Decisions in force"))
    unread = {post.id for post in wren.inbox(limit=0).posts}
    assert all((post_id in text) != (post_id in unread) for post_id in sent)


def test_its_json_has_the_readers_own_parts(project):
    wren = project.board("Wren")
    wren.claim("a.py")
    wren.post("status", "Half done.")
    wren.post("status", "Next: the rest.", to="Wren")
    project.board("Ana").post("blocker", "I need a.py.", to="Wren")
    own = project.json("join", "--as", "Wren")["own"]
    assert (own["claims"][0]["paths"], own["waiting_on_you"]) == (["a.py"], ["Ana"])
    assert [post["body"] for post in own["last_said"] + own["notes"]] == ["Half done.", "Next: the rest."]
