"""What each front end shows, as text, for the tests that hold them to one story."""

import asyncio
import os
import re
from contextlib import suppress

import mcp

from tests.support import BOARD, IS_WINDOWS


def in_a_pipe(project, *arguments):
    return project.run(*arguments).stdout


def on_a_terminal(project, *arguments):
    """Without its colours."""
    ours, theirs = os.openpty()
    process = project.start(*arguments, stdout=theirs, env={"COLUMNS": "200", "TERM": "xterm"})
    os.close(theirs)
    shown = b""
    # Linux reports the closed terminal as an error.
    with suppress(OSError):
        while chunk := os.read(ours, 65536):
            shown += chunk
    os.close(ours)
    _, errors = process.communicate()
    assert process.returncode == 0, errors
    return re.sub(r"\x1b\[[\d;]*m", "", shown.decode())


def in_a_pipe_and_on_a_terminal(project, *arguments):
    """Only the first on Windows, where Python cannot make a terminal."""
    shows = [in_a_pipe] if IS_WINDOWS else [in_a_pipe, on_a_terminal]
    return [show(project, *arguments) for show in shows]


def over_mcp(project, *calls, env=None):
    """The text of each call, which is a tool's name and its arguments, on one server."""
    server = mcp.StdioServerParameters(command=BOARD, args=["mcp"], cwd=project.root, env=os.environ | (env or {}))

    async def talk():
        async with mcp.Client(server) as client:
            return [(await client.call_tool(tool, arguments)).content[0].text for tool, arguments in calls]

    return asyncio.run(talk())
