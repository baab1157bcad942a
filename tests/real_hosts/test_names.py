"""A name means one agent: among subagents, among sessions, and across /clear, compaction and a resume."""

import threading

import pytest

from tests.real_hosts.scenes import authors, holders, is_unchanged, name_in
from tests.real_hosts.script import Conversation
from tests.real_hosts.steps import Edit, Mcp, Meanwhile, Read, Shell, Siblings, Subagent, Tool
from tests.support import eventually


def test_a_subagent_is_an_agent_of_its_own(ready, project):
    subagent = [
        Meanwhile(lambda: project.board("Web Dev").post("status", "For the parent.", to="Lead")),
        Shell("board post status 'From its shell.'"),
        Shell("board join tests --as Tester"),
        Mcp("post", {"kind": "status", "text": "Over its MCP."}),
        Shell("board claim docs/"),
        Edit("api/routes.py", "80", "8080"),
        Meanwhile(lambda: holders(project)),
    ]
    run = ready.run(
        Shell("board join --as Lead"),
        Shell("board claim api/"),
        Subagent(subagent),
        Shell("board post status 'From the parent.'"),
        Meanwhile(lambda: eventually(lambda: holders(project) == {"api/": "Lead"})),
        Edit("api/routes.py", "8080", "443"),
    )
    inner, wrote = run[2].subagent, authors(project)
    assert name_in(inner.first_request + inner.text) == "Lead-sub1" and "a subagent of Lead" in inner.text
    assert [wrote[text] for text in ("From its shell.", "Over its MCP.", "From the parent.")] == [
        "Lead-sub1",
        "Tester",
        "Lead",
    ]
    assert inner[6].result == {"api/": "Lead", "docs/": "Tester"}
    assert "For the parent." not in inner.text and "For the parent." in run.text
    assert (project.root / "api/routes.py").read_text() == "PORT = 443\n"


@pytest.mark.parametrize("host", ["claude", "codex", "copilot", "opencode"], indirect=True)
def test_siblings_are_kept_apart(ready, project):
    together = Meanwhile(threading.Barrier(2, timeout=60).wait)
    first = [Edit("api/routes.py", "80", "8080"), together, together]
    second = [together, Edit("api/routes.py", "PORT", "HOST"), together]
    run = ready.run(Shell("board claim api/"), Siblings([first, second]))
    one, other = run[1].subagents
    assert f"{name_in(one.first_request)} holds api/routes.py" in other[1].news
    assert (project.root / "api/routes.py").read_text() == "PORT = 8080\n"


def test_two_sessions_never_share_a_name(ready, new_host, project):
    other = new_host(ready.name)
    has_claimed, is_over = threading.Event(), threading.Event()
    first = ready.start(
        Shell("board claim api/"),
        Meanwhile(lambda: (has_claimed.set(), is_over.wait(80))),
        env={"BOARD_AGENT": "Dev"},
    )
    assert has_claimed.wait(80)
    try:
        second = other.run(
            Shell("board join --as Dev"),
            Shell("board claim api/"),
            Edit("api/routes.py", "80", "8080"),
            Shell("board post status 'From the second.'"),
            env={"BOARD_AGENT": "Dev"},
        )
        eventually(lambda: project.board().read(kind="leave").posts)
        assert holders(project) == {"api/": "Dev"}
    finally:
        is_over.set()
    assert name_in(first.finish().first_request) == "Dev"
    assert name_in(second.first_request) == authors(project)["From the second."] == "Dev-2"
    assert "Another session is called Dev" in second.first_request
    assert "another agent whose session is still running" in second[0].result
    assert "Dev holds api/" in second[1].result and is_unchanged(project, "api")


def test_after_compaction_and_clear_the_agent_is_itself(ready, project):
    # Or the post below would wake the session while it is being cleared.
    project.settings("wake = false")
    terminal = ready.terminal()
    assert "New MCP server found" not in terminal.dialogs
    terminal.run(Shell("board join --as Wren"), Shell("board claim api/"), Edit("web/page.py", "Ferry", "Boat"))

    terminal.compact()
    run = terminal.run(Read("web/page.py"))
    assert name_in(run.opening_news) == "Wren" and "You hold api/." in run.opening_news

    project.board("Web Dev").post("status", "Across the clear.", to="Wren")
    terminal.clear()
    run = terminal.run(Edit("api/routes.py", "80", "8080"), Mcp("post", {"kind": "status", "text": "After it."}))
    assert name_in(run.first_request) == authors(project)["After it."] == "Wren"
    # Copilot reports /clear as an exit, so there the claim has been released.
    holding = "Your claim on api/ was released" if ready.name == "copilot" else "You hold api/."
    assert holding in run.first_request and "Across the clear." in run.first_request
    assert not is_unchanged(project, "api")

    terminal.exit()
    eventually(lambda: holders(project) == {})


def test_after_a_resume_the_agent_is_told_what_it_has_lost(ready, project):
    ready.run(Shell("board join --as Wren"), Shell("board claim api/"))
    first_prompt = ready.model.scripts[0].prompt
    eventually(lambda: holders(project) == {})
    run = ready.run(Shell("board claim api/"), Meanwhile(lambda: holders(project)), resume=True)
    assert name_in(run.opening_news) == "Wren" and "You hold nothing." in run.opening_news
    assert "Your claim on api/ was released" in run.opening_news
    assert run[1].result == {"api/": "Wren"}
    assert first_prompt in run.first_request


@pytest.mark.parametrize("host", ["claude"], indirect=True)
def test_a_subagent_in_the_background_keeps_its_holds_when_its_parent_stops(ready, project):
    terminal, may_end = ready.terminal(), threading.Event()
    inner = ready.add_script(
        [Edit("api/routes.py", "80", "8080"), Meanwhile(lambda: may_end.wait(60))], Conversation(project.root)
    )
    task = {"description": "A task", "prompt": inner.prompt, "subagent_type": "general-purpose"}
    try:
        run = terminal.run(
            Tool("Agent", {**task, "run_in_background": True}),
            Meanwhile(lambda: eventually(lambda: project.board().status().holds)),
        )
        assert [hold.holder for hold in project.board().status().holds] == [f"{name_in(run.first_request)}-sub1"]
    finally:
        may_end.set()
    eventually(lambda: not project.board().status().holds)


@pytest.mark.parametrize("host", ["codex"], indirect=True)
def test_terminals_that_share_the_daemon_of_codex_are_two_agents(ready, project):
    first = ready.terminal(daemon=True, env={"BOARD_AGENT": "Ana"})
    first.run(Shell("board claim api/"))
    second = ready.terminal(daemon=True, env={"BOARD_AGENT": "Bob"})
    run = second.run(Edit("api/routes.py", "80", "8080"), Shell("board post status 'From the second.'"))
    assert name_in(run.first_request) == authors(project)["From the second."] != "Ana"
    assert is_unchanged(project, "api")
