"""Sessions of each host, which send the payloads that the host documents and check the replies against its rules."""

import json
import os
import subprocess

from board import Board
from board.agents import hook
from tests.support import SCRIPTS

HOOK = str(SCRIPTS / "board-hook")
HOSTS = ["claude", "codex", "gemini"]
GEMINI_EVENTS = {
    "UserPromptSubmit": "BeforeAgent",
    "PreToolUse": "BeforeTool",
    "PostToolUse": "AfterTool",
    "Stop": "AfterAgent",
    "PreCompact": "PreCompress",
}
SHELL_VARIABLES = {"claude": "CLAUDE_CODE_SESSION_ID", "codex": "CODEX_THREAD_ID"}


class Agent:
    """With `is_process`, each event starts the real `board-hook`. Otherwise the same code runs in the test."""

    def __init__(self, host, cwd, id, clock=None, is_process=False, process=None, arguments=(), **always):
        self.host = host
        self.cwd = cwd
        self.id = id
        self.clock = clock
        self.is_process = is_process
        self.arguments = [str(process), *arguments] if process else list(arguments)
        self.always = always
        # What the host has shown its user.
        self.warnings = []

    def payload(self, event, **fields):
        name = GEMINI_EVENTS.get(event, event) if self.host == "gemini" else event
        base = {"session_id": self.id, "transcript_path": None, "cwd": str(self.cwd), "hook_event_name": name}
        return {**base, **({"turn_id": "t1"} if self.host == "codex" else {}), **self.always, **fields}

    def send(self, event, **fields):
        data, replies = json.dumps(self.payload(event, **fields)).encode(), []
        if self.is_process:
            done = subprocess.run([HOOK, self.host, *self.arguments], input=data, capture_output=True, cwd=self.cwd)
            assert (done.returncode, done.stderr) == (0, b"")
            replies = [json.loads(done.stdout)] if done.stdout else []
        else:
            hook.run(self.host, lambda: data, replies.append, self.clock, self.arguments)
        assert len(replies) <= 1
        assert '"allow"' not in json.dumps(replies)
        if replies and "systemMessage" in replies[0]:
            self.warnings.append(replies[0].pop("systemMessage"))
        return replies[0] if replies else None

    def context(self, event, **fields):
        reply = self.send(event, **fields)
        if reply is None:
            return None
        text = reply["hookSpecificOutput"]["additionalContext"]
        name = self.payload(event)["hook_event_name"]
        assert reply == {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
        return text

    def start(self, source="startup"):
        # Gemini is told nothing before its first prompt.
        self.briefing = self.context("SessionStart", source=source) or self.prompt()
        self.name = self.briefing.partition("Your name on it is ")[2].partition(".\n")[0]
        return self

    def prompt(self):
        return self.context("UserPromptSubmit", prompt="Go on.")

    def after_tool(self, **fields):
        tool = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": {}}
        return self.context("PostToolUse", **{**tool, **fields})

    def edit_call(self, path, whole=False):
        if self.host == "codex":
            change = f"*** Add File: {path}\n+y" if whole else f"*** Update File: {path}\n@@\n-x\n+y"
            return {"tool_name": "apply_patch", "tool_input": {"command": f"*** Begin Patch\n{change}\n*** End Patch"}}
        change = {"content": "y"} if whole else {"old_string": "x", "new_string": "y"}
        if self.host == "gemini":
            return {"tool_name": "write_file" if whole else "replace", "tool_input": {"file_path": str(path), **change}}
        absolute = os.path.join(self.cwd, path)
        return {"tool_name": "Write" if whole else "Edit", "tool_input": {"file_path": absolute, **change}}

    def refusal(self, path=None, whole=False, **fields):
        """Why the edit is denied, or None if the hook says nothing."""
        reply = self.send("PreToolUse", **{**self.edit_call(path, whole), **fields})
        if reply is None:
            return None
        if self.host == "gemini":
            assert reply == {"decision": "deny", "reason": reply["reason"]}
            return reply["reason"]
        reason = reply["hookSpecificOutput"]["permissionDecisionReason"]
        decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
        assert reply == {"hookSpecificOutput": decision}
        return reason

    def stop(self, **fields):
        """Why the stop is held, or None."""
        reply = self.send("Stop", **{"stop_hook_active": False, **fields})
        assert reply is None or reply == {
            "decision": "deny" if self.host == "gemini" else "block",
            "reason": reply["reason"],
        }
        return reply and reply["reason"]

    def end(self):
        assert self.send("SessionEnd", reason="other") is None

    def shell(self, name=None, id=None):
        """The board as a command in this session's shell finds it."""
        variable = SHELL_VARIABLES[self.host]
        os.environ[variable] = id or self.id
        try:
            return Board(cwd=self.cwd, agent=name, clock=self.clock)
        finally:
            del os.environ[variable]
