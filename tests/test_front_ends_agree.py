"""Each concept has one owner, so the library, the commands, the hooks, MCP, `watch` and the report all say the same."""

import re
import shlex

import pytest

from board import Refused
from tests.agents.simulated import Agent
from tests.front_ends import in_a_pipe, in_a_pipe_and_on_a_terminal, over_mcp

pytestmark = pytest.mark.slow

IN_SESSION = {"CLAUDE_CODE_SESSION_ID": "s1"}


def hooked_as(project, name, monkeypatch):
    """The briefing of a new session of this agent."""
    with monkeypatch.context() as scope:
        scope.setenv("BOARD_AGENT", name)
        return Agent("claude", project.root, f"session of {name}").start().briefing


@pytest.mark.parametrize("archives", [0, 1, 2])
def test_whether_a_post_is_closed(project, archives):
    ana, ben = project.board("Ana"), project.board("Ben")
    answered, waiting = (ana.post("question", text, to="Ben") for text in ("Which port?", "Which host?"))
    ben.reply(answered.id, "8080.")
    for _ in range(archives):
        ana.archive(carry=True)

    for post, is_closed in ((answered, True), (waiting, False)):
        commands = [("read", post.id, "--archived"), ("read", "--archived", "--grep", post.body)]
        calls = [("read", {"id": post.id, "archived": True})]
        if not archives:
            commands += [("read", post.id), ("read", "--grep", post.body)]
            calls += [("read", {"id": post.id})]
        shown = [text for command in commands for text in in_a_pipe_and_on_a_terminal(project, *command, "--as", "Ben")]
        shown += over_mcp(project, *calls, env={"BOARD_AGENT": "Ben"})
        assert {"question closed" in text for text in shown} == {is_closed}
        assert any("respond:" in text for text in shown) != is_closed
    assert [post.id for post in ben.status().questions] == [waiting.id]


def test_a_list_of_the_latest_posts_shows_what_is_closed(project):
    project.board("Ben").resolve(project.board("Ana").post("blocker", "No account.").id)
    assert "blocker closed" in in_a_pipe(project, "read")


def test_whom_a_request_is_for_after_a_handoff(project, monkeypatch):
    request = project.board("Ana").send("request", "Review the fares.", to="Ben")
    project.board("Ben").send("handoff", "You know them better.", re=request.id, to="Cy")
    command = f"board send result TEXT --re {request.id} --as"

    def shown_to(name):
        return [
            *in_a_pipe_and_on_a_terminal(project, "read", request.id, "--as", name),
            in_a_pipe(project, "read", request.id, "--archived", "--as", name),
            in_a_pipe(project, "inbox", "--peek", "--as", name),
            in_a_pipe(project, "watch", "--once", "--as", name),
            *over_mcp(project, ("read", {"id": request.id}), ("inbox", {"peek": True}), env={"BOARD_AGENT": name}),
            hooked_as(project, name, monkeypatch),
        ]

    assert [text for text in shown_to("Ben") if command in text] == []
    assert [text for text in shown_to("Cy") if f"{command} Cy" not in text] == []
    assert "Ana → Ben request now for Cy" in in_a_pipe(project, "read", request.id)
    assert project.json("status")["questions"][0]["to"] == ["Cy"]
    assert project.json("export", request.id)["path"].endswith("FEEDBACK-cy.md")
    assert "board resolve" in project.run("reply", request.id, "Not mine now.", "--as", "Ben").stderr
    project.run(*shlex.split(command.replace("TEXT", "Fine."))[1:], "Ben", code=3)
    project.run(*shlex.split(command.replace("TEXT", "Fine."))[1:], "Cy")


def test_which_decisions_are_in_force(project, clock):
    ana = project.board("Ana", clock)
    lasting = ana.post("decision", "Prices are in cents.")
    superseded = ana.post("decision", "Use port 80.")
    for number in range(6):
        ana.post("decision", f"Freeze {number}.", ttl="1m", re=None if number else superseded.id)
    # From here on the clock is the real one, long after the freezes.

    briefing = project.board("Ben").join()
    assert ([post.id for post in briefing.decisions.posts], briefing.decisions.omitted) == ([lasting.id], 0)
    for text in (
        in_a_pipe(project, "join", "--as", "Ben"),
        *over_mcp(project, ("join", {"name": "Ben"})),
        Agent("claude", project.root, "s1").start().briefing,
    ):
        listed = text.partition("Decisions in force")[2]
        assert lasting.id in listed and "Freeze" not in listed and "more: board read" not in listed
    states = re.findall(r'class="state (in-force|superseded|lapsed)"', in_a_pipe(project, "report", "-o", "-"))
    assert states == ["in-force", "superseded", *["lapsed"] * 6]
    project.run("archive", "--carry")
    assert [post["id"] for post in project.json("read")["posts"]] == [lasting.id]


@pytest.mark.parametrize(
    ("kinds_made_by", "advice"),
    [
        (["send", "error", "Timed out.", "--retryable"], "board send request TEXT --re {id}"),
        (["send", "error", "No such table."], "board resolve {id}"),
        (["send", "request", "Review it."], "board send result TEXT --re {id}"),
        (["post", "question", "Which port?"], "board reply {id} TEXT"),
        (["post", "blocker", "I need your schema."], "board resolve {id}"),
    ],
)
def test_how_to_respond(project, monkeypatch, kinds_made_by, advice):
    post_id = project.json(*kinds_made_by, "--to", "Ben", "--as", "Ana")["post"]["id"]
    advice = advice.format(id=post_id)
    for text in (
        in_a_pipe(project, "inbox", "--peek", "--as", "Ben"),
        *over_mcp(project, ("inbox", {"peek": True}), env={"BOARD_AGENT": "Ben"}),
        *in_a_pipe_and_on_a_terminal(project, "read", post_id, "--as", "Ben"),
        in_a_pipe(project, "watch", "--once", "--as", "Ben"),
        hooked_as(project, "Ben", monkeypatch),
    ):
        assert re.findall(r"(?:↳|respond:) (board .*?) *\r?$", text, re.MULTILINE) == [f"{advice} --as Ben"]
    if "reply" not in advice:
        assert f"To close it: {advice} --as Ben\n" in project.run("reply", post_id, "Looking.", "--as", "Ben").stderr

    project.board("Ben").post("blocker", "I need yours.", to="Ana")
    with pytest.raises(Refused, match=re.escape(advice)):
        project.board("Ana").wait(post_id, timeout=0)
    project.run(*shlex.split(advice.replace("TEXT", "Done."))[1:], "--as", "Ben")
    assert "closed" in in_a_pipe(project, "read", post_id).partition("\n")[0]


@pytest.fixture
def session(project):
    """Lead's session, in which a script has claimed `a.py`, and Lead `b.py` before it had chosen a name."""
    project.run("init")
    session = Agent("claude", project.root, "s1").start()
    session.shell().claim("b.py")
    session.shell("Lead").join()
    session.shell("Helper").claim("a.py")
    return session


@pytest.mark.parametrize(
    ("name", "path", "is_mine"),
    [
        (None, "a.py", True),
        (None, "b.py", True),
        ("Lead", "a.py", False),
        ("Lead", "b.py", True),
        ("Helper", "b.py", False),
        ("Sibling", "a.py", False),
    ],
)
@pytest.mark.parametrize("front_end", ["command", "mcp"])
def test_which_names_are_mine(project, session, front_end, name, path, is_mine):
    environment = IN_SESSION | ({"BOARD_AGENT": name} if name else {})
    assert (session.shell(name).check(path) == []) == is_mine
    project.run("check", path, code=0 if is_mine else 3, env=environment)
    if front_end == "command":
        project.run("claim", path, code=0 if is_mine else 3, env=environment)
    else:
        assert ("Claimed" in over_mcp(project, ("claim", {"paths": [path]}), env=environment)[0]) == is_mine
    holders = [claim.holder for claim in project.board().status().claims if path in claim.paths]
    assert holders == ["Lead" if is_mine or path == "b.py" else "Helper"]
    assert project.board().lint(strict=True).ok


def test_the_guards_speak_for_the_whole_session_and_so_does_a_release(project, session):
    assert session.refusal("a.py") is session.refusal("b.py") is None
    project.write("a.py", "")
    project.git("add", "a.py")
    project.run("check", "--staged", "--as", "Lead", env=IN_SESSION)
    project.run("check", "--staged", "--as", "Lead", code=3)
    session.shell().release(["a.py", "b.py"])
    assert project.board().status().claims == []


def test_which_thread_a_post_is_in(project):
    """Handwritten posts may name a post further down."""
    project.run("init")
    project.handwrite("\n**Ana — 2026-03-02 10:00**\nThe first.\n")
    first = project.json("read")["posts"][0]["id"]
    second = project.json("reply", first, "The second.", "--as", "Ben")["post"]["id"]
    third = f"## Status Updates\n\n**Cy — 2026-03-02 10:02** · re `{second}`\nThe third.\n"
    project.write(project.file, project.text.replace("## Status Updates\n", third))
    fresh = project.copy_of_file(project.root.with_name("fresh"))
    for each in (project, fresh):
        for options in ((), ("--archived",)):
            bodies = {post["body"] for post in each.json("read", first, *options)["posts"]}
            assert bodies == {"The first.", "The second.", "The third."}
        assert in_a_pipe(each, "report", "-o", "-").partition('id="threads"')[2].count("<article>") == 1
