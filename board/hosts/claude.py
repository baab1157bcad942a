"""Claude Code, and Cursor, which runs Claude Code's hooks."""

from __future__ import annotations

import os
import re

from board.hosts.allowed import COMMANDS, OPTIONS_THAT_ASK
from board.hosts.event import AFTER_TOOL, FAILURE, START, STOP
from board.hosts.host import WAKER_OPTION, Alarm, Host, in_either_shell
from board.hosts.registry import host_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping

    from board.hosts.event import Event
    from board.hosts.host import Json
    from board.hosts.project import Fault, Plan, Project

_IMPORTS_AGENTS_MD = r"(?m)^@(\./)?AGENTS\.md\s*$"
# The first of these that has a setting decides it.
_SETTINGS = (".claude/settings.local.json", ".claude/settings.json", "~/.claude/settings.json")
_WAKER_SECONDS = 7 * 24 * 3600


class Claude(Host):
    name = "claude"
    title = "Claude Code"
    also_called = ("cursor",)
    hooks_file = ".claude/settings.json"
    user_hooks_file = "~/.claude/settings.json"
    movable_folder = ("~/.claude", "CLAUDE_CONFIG_DIR")
    finds_hooks_from_subfolder = False
    merges_same_hooks = True
    moments: Mapping[str, str] = {**Host.moments, "PostToolUseFailure": AFTER_TOOL, "StopFailure": FAILURE}
    edit_tools: Mapping[str, bool] = {"Edit": False, "Write": True, "MultiEdit": False, "NotebookEdit": False}
    has_posix_shell_on_windows = True
    powershell_tool = "PowerShell"
    other_shell_tools = ("Monitor",)
    allows_by_prefix = True
    session_variables = ("CLAUDE_CODE_SESSION_ID",)
    agent_variables = ("CURSOR_AGENT",)
    project_variable = "CLAUDE_PROJECT_DIR"
    can_be_woken = True
    starts_idle = True
    signs = (".claude", "CLAUDE.md", ".cursor")
    to_trust = "Claude Code: start a new session, and trust this folder."

    def dialect_of(self, payload: Json) -> Host:
        if "cursor_version" in payload or "conversation_id" in payload:
            return Cursor()
        # Copilot CLI runs the project's hooks for Claude Code too.
        return host_named("copilot") if "timestamp" in payload else self

    def alarm(self, event: Event, reply: Callable[[Json], None]) -> Alarm | None:
        # A headless session waits for the waker's end, and so does a release that has no such hooks.
        started_as = os.environ.get("CLAUDE_CODE_ENTRYPOINT")
        is_attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"
        if started_as and (started_as.startswith("sdk") or not is_attended):
            return None
        return Alarm(reply)

    def waker_entry(self, moment: str) -> Json | None:
        if moment not in (START, STOP):
            return None
        # Exit code 2 wakes the session, so no failure may give it.
        call = f"board-hook {self.name} $PPID {WAKER_OPTION}"
        ring = "[Console]::Error.WriteLine($_) ; exit 2"
        command = in_either_shell(
            posix=f"""{call} | grep '^{{"wake"' >&2 && exit 2""",
            powershell=f"{call} | where {{ $_ -like '??wake*' }} | foreach {{ {ring} }}",
        )
        return {"type": "command", "command": command, "asyncRewake": True, "timeout": _WAKER_SECONDS}

    def set_up(self, project: Project, plan: Plan) -> None:
        plan.server_in_json(".mcp.json")
        plan.skill(".claude")
        own_text = project.text_of("CLAUDE.md")
        if project.is_link("CLAUDE.md") or (own_text and not re.search(_IMPORTS_AGENTS_MD, own_text)):
            # A CLAUDE.md of the user's is not made to import an AGENTS.md that it has done without.
            plan.instructions("CLAUDE.md")
        else:
            plan.instructions("AGENTS.md")
            plan.markdown_line("CLAUDE.md", "an import of AGENTS.md", "@AGENTS.md", _IMPORTS_AGENTS_MD)

    def allow(self, plan: Plan, for_user: bool) -> None:
        path = self.user_hooks_file if for_user else self.hooks_file
        allowed = [*(f"Bash(board {command} *)" for command in COMMANDS), "mcp__board"]
        plan.json_list_entries(path, ["permissions", "allow"], allowed)
        # A rule that asks goes before one that allows.
        asking = [f"Bash(board *{option}*)" for option in OPTIONS_THAT_ASK]
        plan.json_list_entries(path, ["permissions", "ask"], asking)
        if not for_user:
            plan.json_list_entries(path, ["enabledMcpjsonServers"], ["board"])

    def sandbox_setting(self, quoted_folder: str) -> str:
        return '.claude/settings.local.json: {"sandbox": {"filesystem": {"allowWrite": [' + quoted_folder + "]}}}"

    def faults(self, project: Project) -> Iterator[Fault]:
        for path in _SETTINGS:
            is_off = project.json_of(path).get("disableAllHooks")
            if is_off:
                fix = f"Remove disableAllHooks from {project.full_path(path)}."
                yield "fault", self.name, "All hooks are switched off.", fix
            if is_off is not None:
                break
        if "board-hook" in project.text_of(".cursor/hooks.json"):
            twice = "Cursor runs Claude Code's hooks as well as its own, so ours run twice."
            yield "fault", "cursor", twice, "Remove board-hook from .cursor/hooks.json."


class Cursor(Claude):
    """Cursor, whose payloads reach the hooks that were installed for Claude Code."""

    name = "cursor"
    # It may send `PreToolUse` or its own `preToolUse`.
    moments: Mapping[str, str] = {
        **Claude.moments,
        **{name[0].lower() + name[1:]: moment for name, moment in Claude.moments.items()},
    }
    edit_tools: Mapping[str, bool] = {**Claude.edit_tools, "Delete": True}
    has_posix_shell_on_windows = False
    allows_by_prefix = False
    shell_knows_session = False
    shows_warnings = False
    can_be_woken = False

    def read_event(self, payload: Json) -> Event:
        roots = payload.get("workspace_roots") or [None]
        as_claude_says_it = {
            "session_id": payload.get("session_id") or payload["conversation_id"],
            "cwd": payload.get("cwd") or roots[0],
            "stop_hook_active": payload.get("stop_hook_active") or payload.get("loop_count"),
        }
        return super().read_event(payload | as_claude_says_it)

    def can_inform(self, event: Event) -> bool:
        return not event.edits

    def needs_session_added(self, event: Event) -> bool:
        return False

    def inform(self, event: Event, text: str) -> Json:
        return {**super().inform(event, text), "additional_context": text}


HOST = Claude()
