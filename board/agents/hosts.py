"""Each host's dialect: its payloads become an `Event`, and our two kinds of answer become its replies."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar

START, PROMPT, BEFORE_TOOL, AFTER_TOOL, STOP, END = "start", "prompt", "before tool", "after tool", "stop", "end"


class Event:
    """One step of a session, in the same terms for every host."""

    def __init__(self, host: Host, payload: dict[str, Any]) -> None:
        self.host = host
        self.name: str = payload["hook_event_name"]
        self.kind = host.events.get(self.name)
        self.session: str = payload.get("session_id") or payload["conversation_id"]
        self.cwd: str = payload.get("cwd") or (payload.get("workspace_roots") or [os.getcwd()])[0]
        self.subagent: str | None = payload.get("agent_id")
        self.was_held = bool(payload.get("stop_hook_active") or payload.get("loop_count"))
        self.tool: str = payload.get("tool_name") or ""
        self.tool_input: Any = payload.get("tool_input")
        self.tool_response: Any = payload.get("tool_response")
        named = host.edited(self.tool, self.tool_input) if self.kind == BEFORE_TOOL else []
        self.edits = [(os.path.realpath(os.path.join(self.cwd, path)), is_whole) for path, is_whole in named]
        # As `mcp__board__join` or `mcp_board_join`.
        self.may_bind_name = self.tool.replace("__", "_") in ("mcp_board_join", "mcp_board_claim")


class Host:
    """Claude Code's dialect, from which the others differ a little."""

    name = "claude"
    hooks_file = ".claude/settings.json"
    events: ClassVar[dict[str, str]] = {
        "SessionStart": START,
        "UserPromptSubmit": PROMPT,
        "PreToolUse": BEFORE_TOOL,
        "PostToolUse": AFTER_TOOL,
        "Stop": STOP,
        "SessionEnd": END,
    }
    # Each tool that edits, and whether it replaces or removes a whole file.
    edit_tools: ClassVar[dict[str, bool]] = {"Edit": False, "Write": True, "MultiEdit": False, "NotebookEdit": False}
    # In bytes of UTF-8, which are never fewer than the characters that a host counts.
    room = 9000
    shell_knows_session = True
    subagent_shell_has_own_id = False
    takes_context_before_tool = True

    def edited(self, tool: str, given: Any) -> list[tuple[str, bool]]:
        if tool not in self.edit_tools:
            return []
        return [(given.get("notebook_path") or given.get("path") or given["file_path"], self.edit_tools[tool])]

    def context(self, event: Event, text: str) -> dict[str, Any]:
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}

    def refusal(self, event: Event, reason: str) -> dict[str, Any]:
        """Denies an edit, or holds a stop."""
        if event.kind == STOP:
            return {"decision": "block", "reason": reason}
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


class Cursor(Host):
    """Cursor runs Claude Code's hooks, under either spelling of the events."""

    name = "cursor"
    events: ClassVar[dict[str, str]] = {
        **Host.events,
        **{name[0].lower() + name[1:]: kind for name, kind in Host.events.items()},
    }
    edit_tools: ClassVar[dict[str, bool]] = {**Host.edit_tools, "Delete": True}
    shell_knows_session = False
    takes_context_before_tool = False

    def context(self, event: Event, text: str) -> dict[str, Any]:
        return {**super().context(event, text), "additional_context": text}


class Codex(Host):
    name = "codex"
    hooks_file = ".codex/hooks.json"
    edit_tools: ClassVar[dict[str, bool]] = {"apply_patch": False}
    # Codex keeps about 2,500 tokens, and ids and paths take few bytes to a token.
    room = 6000
    subagent_shell_has_own_id = True

    def edited(self, tool: str, given: Any) -> list[tuple[str, bool]]:
        files: list[tuple[str, bool]] = []
        for line in given["command"].split("\n") if tool in self.edit_tools else ():
            action, _, path = line.strip().partition(": ")
            if action == "*** Move to" and files:
                files[-1] = (files[-1][0], True)
            if action in ("*** Update File", "*** Add File", "*** Delete File", "*** Move to"):
                files.append((path.strip(), action != "*** Update File"))
        return files


class Gemini(Host):
    name = "gemini"
    hooks_file = ".gemini/settings.json"
    events: ClassVar[dict[str, str]] = {
        "SessionStart": START,
        "BeforeAgent": PROMPT,
        "BeforeTool": BEFORE_TOOL,
        "AfterTool": AFTER_TOOL,
        "AfterAgent": STOP,
        "SessionEnd": END,
    }
    edit_tools: ClassVar[dict[str, bool]] = {"write_file": True, "replace": False}
    shell_knows_session = False
    takes_context_before_tool = False

    def refusal(self, event: Event, reason: str) -> dict[str, Any]:
        return {"decision": "deny", "reason": reason}


HOSTS = {host.name: host for host in (Host(), Codex(), Gemini())}


def read_event(host_name: str, payload: dict[str, Any]) -> Event:
    is_cursor = host_name == "claude" and ("cursor_version" in payload or "conversation_id" in payload)
    return Event(Cursor() if is_cursor else HOSTS[host_name], payload)
