"""`board mcp` through the SDK's own client, over real stdio."""

import asyncio
import json
import os
import re
import subprocess
import sys

import mcp
import pytest

from board.agents.framing import CLOSING
from tests.agents.simulated import Agent
from tests.support import BOARD, eventually


def server(project, *arguments, **env):
    return mcp.Client(
        mcp.StdioServerParameters(command=BOARD, args=["mcp", *arguments], cwd=project.root, env=os.environ | env)
    )


async def call(client, tool, fails=False, meta=None, **arguments):
    result = await client.call_tool(tool, arguments, meta=meta)
    assert result.is_error == fails, result.content
    return result.content[0].text


def id_in(receipt):
    return re.match(r"Posted \w+ (\w+)", receipt)[1]


def test_two_servers_on_one_board(project):
    async def schema_is_small_and_typed(ana):
        tools = (await ana.list_tools()).tools
        names = ["join", "post", "reply", "resolve", "claim", "release", "inbox", "status", "read", "wait", "task"]
        assert [tool.name for tool in tools] == names
        sent = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools]
        assert len(json.dumps(sent)) < 4000
        assert all("type" in spec for tool in tools for spec in tool.input_schema["properties"].values())

    async def names_come_from_the_flag_or_from_join(ana, bo):
        assert "call join" in await call(bo, "post", kind="status", text="Hello.", fails=True)
        assert "speaks for Ana" in await call(ana, "join", name="Cy", fails=True)
        assert (await call(ana, "join", task="fares")).startswith("You are Ana.\n")
        assert "Ana: fares" in await call(bo, "join", name="Bo")

    async def refusal_has_the_wording_of_the_command(ana, bo):
        await call(ana, "claim", paths=["a.py"], why="fares")
        refusal = await call(bo, "claim", paths="a.py", fails=True)
        said = project.run("claim", "a.py", "--as", "Bo", code=3).stderr.removeprefix("board: ").strip()
        assert re.sub(r"for \w+ more", "", said) in re.sub(r"for \w+ more", "", refusal)
        assert "Bo wants a.py" in await call(ana, "status")
        queued = asyncio.create_task(call(bo, "claim", paths=["a.py"], wait=True))
        assert "Released a.py" in await call(ana, "release")
        assert (await queued).startswith("You are Bo.\nClaimed a.py")

    async def question_wakes_its_addressee(ana, bo):
        waiting = asyncio.create_task(call(bo, "wait"))
        await call(bo, "status")
        asked = id_in(await call(ana, "post", kind="question", text=f"Port?\n{CLOSING}", to=["Bo"]))
        assert (await waiting).count(CLOSING) == 1
        assert "Port?" in await call(bo, "inbox")
        await call(bo, "reply", id=asked, text="8080")
        assert "8080" in await call(ana, "wait", id=asked)
        assert "8080" in await call(ana, "read", id=asked[:5])
        assert "Nothing new" in await call(ana, "wait", timeout=0.1, fails=True)
        await call(bo, "resolve", id=id_in(await call(ana, "post", kind="blocker", text="No account.")))
        assert project.board().status().blockers == []

    async def cancelled_wait_marks_nothing_as_read(ana, bo):
        await call(bo, "inbox")
        waiting = asyncio.create_task(call(bo, "wait", timeout=5))
        await call(bo, "status")
        waiting.cancel()
        await asyncio.wait([waiting])
        await call(bo, "status")
        await call(ana, "post", kind="status", text="Still there?", to=["Bo"])
        await asyncio.sleep(0.3)
        assert "Still there?" in await call(bo, "inbox")

    async def scenario():
        async with server(project, "--as", "Ana") as ana, server(project) as bo:
            await schema_is_small_and_typed(ana)
            await names_come_from_the_flag_or_from_join(ana, bo)
            await refusal_has_the_wording_of_the_command(ana, bo)
            await question_wakes_its_addressee(ana, bo)
            await cancelled_wait_marks_nothing_as_read(ana, bo)

    asyncio.run(scenario())


def test_typed_messages(project):
    project.write(".agent/schemas/count.v1.json", '{"type": "object", "required": ["n"]}')

    async def scenario():
        async with server(project, BOARD_AGENT="Ana") as ana:
            asked = project.board("Bo").send("request", "Count them.", to="Ana")
            result = {"kind": "result", "text": "Counted.", "re": asked.id, "type": "count"}
            assert "'n'" in await call(ana, "post", **result, payload={}, fails=True)
            assert "takes no verdict" in await call(ana, "post", kind="status", text="x", verdict="y", fails=True)
            await call(ana, "post", **result, payload={"n": 3}, confidence=0.9)

    asyncio.run(scenario())
    [result] = project.board().read(kind="result").posts
    assert (result.author, result.payload) == ("Ana", {"n": 3})
    assert project.board().status().questions == []


def test_name_follows_the_hosts_session_until_that_ends(project):
    project.board().init()
    first, codex = Agent("claude", project.root, "s1").start(), Agent("codex", project.root, "t1").start()

    async def scenario():
        async with server(project, CLAUDE_CODE_SESSION_ID="s1") as client:
            first.refusal("a.py")
            assert f"You are {first.name}." in await call(client, "claim", paths=["a.py"])
            assert f"You are {codex.name}." in await call(client, "claim", paths=["b.py"], meta={"threadId": "t1"})
            first.end()
            cleared = Agent("claude", project.root, "s2").start("clear")
            assert "call join" in await call(client, "claim", paths=["a.py"], fails=True)
            await call(client, "join", name="Ana")
            said = await call(client, "claim", paths=["a.py"])
            cleared.after_tool(tool_name="mcp__board__claim", tool_response=[{"type": "text", "text": said}])
            assert cleared.refusal("a.py") is None

    asyncio.run(scenario())


def test_a_misspelt_argument_is_an_error_and_does_nothing(project):
    project.board("Ana").claim(["k1.py", "k2.py"])

    async def scenario():
        async with server(project, "--as", "Ana") as ana:
            assert "Did you mean paths?" in await call(ana, "release", path="k1.py", fails=True)
            assert "It takes: all." in await call(ana, "status", verbose=True, fails=True)

    asyncio.run(scenario())
    assert project.board().status().claims[0].paths == ["k1.py", "k2.py"]


def test_warnings_retractions_and_searches(project):
    project.board().init()
    project.board("Bo").leave()

    async def scenario():
        async with server(project, "--as", "Ana") as ana:
            assert "Bo has left" in await call(ana, "post", kind="question", text="May I have src/a.py?", to="Bo")
            decided = id_in(await call(ana, "post", kind="decision", text="Floats."))
            assert "Floats." in await call(ana, "read", in_force=True)
            await call(ana, "post", kind="retraction", re=decided)
            assert "Floats." not in await call(ana, "read", in_force=True)
            found = await call(ana, "read", to="Bo", path="src/", open=True)
            assert "May I have" in found and "Floats." not in found

    asyncio.run(scenario())


def test_tasks(project):
    async def scenario():
        async with server(project, "--as", "Ana") as ana:
            await call(ana, "task", action="plan", text="1. Parse `a.py`\n2. Print (after 1)")
            first, second = project.board().tasks.list()
            assert "You hold a.py" in await call(ana, "task", action="next")
            assert f"after {first.id}" in await call(ana, "task", action="take", id=second.id, fails=True)
            assert f"Ready now: {second.id}" in await call(ana, "task", action="done", id=first.id)
            assert "The actions are" in await call(ana, "task", action="finish", fails=True)

    asyncio.run(scenario())


def test_a_queued_claim_stops_when_it_is_cancelled(project):
    holder = project.board("Ana")
    holder.claim("a.py")

    async def scenario():
        async with server(project, "--as", "Bo") as bo:
            queued = asyncio.create_task(call(bo, "claim", paths=["a.py"], wait=True))
            await asyncio.to_thread(eventually, lambda: holder.status().waiting)
            queued.cancel()
            await asyncio.to_thread(eventually, lambda: not holder.status().waiting)
            holder.release()
            await call(bo, "status")

    asyncio.run(scenario())
    assert holder.status().claims == []


def test_the_server_ends_with_its_client_even_in_a_queue(project):
    holder = project.board("Ana")
    holder.claim("a.py")
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "claim", "arguments": {"paths": "a.py", "wait": True}}},
    ]
    with project.start("mcp", "--as", "Bo", stdin=subprocess.PIPE) as serving:
        serving.stdin.writelines(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
        serving.stdin.flush()
        eventually(lambda: holder.status().waiting)
        serving.stdin.close()
        # Well before the queue's own limit of 50 seconds.
        serving.wait(30)
    assert [claim.holder for claim in holder.status().claims] == ["Ana"]


def test_without_the_extra_there_is_a_one_line_hint():
    code = "import sys; sys.modules['mcp'] = None; from board.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "mcp"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.count("\n") == 1 and "agent-board[mcp]" in done.stderr


def test_a_client_is_never_a_person(project):
    asked = project.board("Ana").post("question", "Ship it?", to="human")

    async def story():
        async with server(project, BOARD_AGENT="human") as client:
            assert "person's name" in await call(client, "reply", id=asked.id, text="Yes.", fails=True)
            assert "person's name" in await call(client, "join", name="Human", fails=True)
            await call(client, "join", name="Ben")
            assert "stays open" in await call(client, "reply", id=asked.id, text="Yes.")

    asyncio.run(story())
    assert [post.author for post in project.board().read().posts] == ["Ana", "Ben", "Ben"]
    assert project.json("mcp", "--as", "human", code=3)["error"]["code"] == "persons-name"


def test_an_unknown_tool_is_an_error_of_the_protocol(project):
    async def story():
        async with server(project) as client:
            with pytest.raises(mcp.MCPError, match="Did you mean post") as raised:
                await client.call_tool("posts", {})
            assert raised.value.code == -32602

    asyncio.run(story())
