"""Shell commands of a simulated session, with the hooks around them."""

import os
import subprocess
import tempfile
import time


def call(session, command):
    tool = "run_shell_command" if session.host == "gemini" else "Bash"
    return {"tool_name": tool, "tool_input": {"command": command}}


def refusal(session, command):
    reply = session.send("PreToolUse", **call(session, command)) or {}
    return reply.get("reason") or reply.get("hookSpecificOutput", {}).get("permissionDecisionReason")


def begin(session, command):
    """Run a command, and do not report its end."""
    assert refusal(session, command) is None
    # Files take their times from a coarser clock. A real host needs more than one of its ticks to start a shell.
    began = time.time()
    with tempfile.TemporaryFile(buffering=0) as probe:
        while os.fstat(probe.fileno()).st_mtime <= began:
            probe.write(b".")
    subprocess.run(command, shell=True, cwd=session.cwd, check=True, capture_output=True)


def run(session, command, meanwhile=lambda: None):
    """What the model is told afterwards."""
    begin(session, command)
    meanwhile()
    return session.after_tool(**call(session, command)) or ""


def lines(text):
    return [line.replace("⏎", "\n") for line in text.strip().split("\n")]
