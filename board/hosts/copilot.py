"""GitHub Copilot CLI. Its payloads are close to Claude Code's if the events are spelled as there."""

from __future__ import annotations

import re

from board.hosts.event import AFTER_TOOL, COMPACTION, FAILURE, PERMISSION, START, STOP, edits_in_patch
from board.hosts.host import HOOK_TIMEOUT_SECONDS, Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from board.hosts.event import Edit, Event
    from board.hosts.headless import CommandLine, Launch, Outcome
    from board.hosts.host import Json
    from board.hosts.project import Plan, Project

_ASKS_PERMISSION = "permissionRequest"
# It passes on only the provider's own words.
_USAGE_LIMIT = r"(?i)(rate|usage)[ _-]?limit|quota|too many requests|\b429\b"
_ALLOWING_HOOKS = ".github/hooks/board-allow.json"
_USAGE_FILE = "copilot-usage.json"
_SESSION_FILE = "copilot-session"


class Copilot(Host):
    name = "copilot"
    title = "Copilot CLI"
    hooks_file = ".github/hooks/board.json"
    user_hooks_file = "~/.copilot/hooks/board.json"
    movable_folder = ("~/.copilot", "COPILOT_HOME")
    moments: Mapping[str, str] = {
        **Host.moments,
        "PostToolUseFailure": AFTER_TOOL,
        "PreCompact": COMPACTION,
        # Also before a retry. If that works, the next step shows the session at work again.
        "ErrorOccurred": FAILURE,
        _ASKS_PERMISSION: PERMISSION,
    }
    edit_tools: Mapping[str, bool] = {"Edit": False, "Write": True}
    board_tools_start = "board-"
    session_variables = ("COPILOT_AGENT_SESSION_ID",)
    project_variable = "COPILOT_PROJECT_DIR"
    shows_warnings = False
    has_process_per_terminal = True
    reports_start_after_prompt = True
    can_be_woken = True
    signs = (".github/copilot-instructions.md", ".github/copilot")
    to_trust = "Copilot CLI: trust this folder, and start a new session. It can be woken only with /experimental on."
    program = "copilot"
    setup_files = (hooks_file, _ALLOWING_HOOKS)
    needs_trust_in = "the folder"

    def read_event(self, payload: Json) -> Event:
        # Some events come in Copilot's own spelling whatever the file has, or in a mixture.
        session = payload.get("session_id") or payload["sessionId"]
        if payload.get("hookName") == _ASKS_PERMISSION:
            tool = payload["toolName"].replace("board/", self.board_tools_start)
            tool = self.shell_tool if tool == "bash" else tool
            payload = payload | {"hook_event_name": _ASKS_PERMISSION, "tool_name": tool}
            payload["tool_input"] = payload.get("toolInput")
        event = super().read_event(payload | {"session_id": session})
        event.tool_response = payload.get("tool_result")
        if event.moment == FAILURE and payload.get("error_context") != "model_call":
            # The turn goes on after a tool's error.
            event.moment = None
        if agent := payload.get("agent_id"):
            # Inside a subagent, `session_id` is the subagent's own.
            event.session = payload.get("parent_agent_id") or session
            event.subagent = agent
        return event

    def is_usage_limit(self, payload: Json) -> bool:
        return re.search(_USAGE_LIMIT, payload["error"].get("message") or "") is not None

    def edits_by(self, event: Event) -> list[Edit]:
        if isinstance(event.tool_input, str):
            return edits_in_patch(event.tool_input)
        return super().edits_by(event)

    def can_inform(self, event: Event) -> bool:
        # The hook for the first prompt runs at the same time, and would say it all again.
        return event.moment != START

    def inform(self, event: Event, text: str) -> Json:
        return {"additionalContext": text}

    def refuse(self, event: Event, reason: str) -> Json:
        if event.moment == STOP:
            return super().refuse(event, reason)
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}

    def needs_session_added(self, event: Event) -> bool:
        return event.subagent is not None

    def with_input(self, event: Event, tool_input: Json) -> Json:
        return {"modifiedArgs": tool_input}

    def permit(self) -> Json:
        return {"behavior": "allow"}

    def install_hooks(self, plan: Plan, path: str, for_user: bool) -> None:
        events = {name: moment for name, moment in self.moments.items() if moment != PERMISSION}
        plan.own_json_file(path, self._hooks(events, for_user))
        folder = "~/.copilot" if for_user else ".github"
        plan.own_script(f"{folder}/extensions/board/extension.mjs", "copilot/extension.mjs", {"IS_USERS": for_user})

    def set_up(self, project: Project, plan: Plan) -> None:
        plan.server_in_json(".mcp.json")
        plan.skill(".agents")
        plan.instructions("AGENTS.md")

    def allow(self, plan: Plan, for_user: bool) -> None:
        # No setting in a project allows a command, but a hook can answer the prompt.
        path = "~/.copilot/hooks/board-allow.json" if for_user else _ALLOWING_HOOKS
        plan.own_json_file(path, self._hooks({_ASKS_PERMISSION: PERMISSION}, for_user))

    def command_line(self, launch: Launch) -> CommandLine:
        import uuid

        from board.hosts.headless import CommandLine

        # It names its session only in its last line, which one that is ended never prints.
        session = launch.resume or str(uuid.uuid4())
        usage = f"{launch.scratch}/{_USAGE_FILE}"
        argv = [self.program, "--output-format", "json", "--no-ask-user", f"--session-id={session}"]
        argv += ["--usage-output-file", usage, "--allow-tool=write"]
        files = {usage: "", f"{launch.scratch}/{_SESSION_FILE}": session}
        # Our hook permits the commands. Its own rules see only a program's name, and so would allow all of `uv`.
        return CommandLine(argv, self.variables_for_hook(launch), files)

    def read_output(self, line: Json, outcome: Outcome) -> None:
        from board.hosts.headless import number_at, text_at

        kind = text_at(line, "type")
        if kind == "assistant.message":
            outcome.last_words = text_at(line, "data", "content") or outcome.last_words
        elif kind == "session.error":
            outcome.fail(text_at(line, "data", "message"), number_at(line, "data", "statusCode"))
        elif kind == "result":
            outcome.session = text_at(line, "sessionId") or outcome.session

    def read_end(self, code: int, stderr: str, launch: Launch, outcome: Outcome) -> None:
        import json
        from contextlib import suppress
        from pathlib import Path

        from board.hosts.headless import total_of, value_at

        outcome.note_exit(code, stderr)
        with suppress(OSError, ValueError):
            outcome.session = outcome.session or Path(launch.scratch, _SESSION_FILE).read_text(encoding="utf-8")
            models = value_at(json.loads(Path(launch.scratch, _USAGE_FILE).read_bytes()), "modelMetrics")
            if isinstance(models, dict):
                usages = [value_at(model, "usage") for model in models.values()]
                counts = [total_of(usage, "inputTokens", "outputTokens", less="cacheReadTokens") for usage in usages]
                outcome.count_session(sum(counts))

    def _hooks(self, events: Mapping[str, str], for_user: bool) -> Json:
        """The content of a hooks file for these events."""
        hooks = {}
        for name, moment in events.items():
            # It shows the user nothing that a hook says, so there is no word on installing.
            command = f"board-hook {self.name} $PPID{self.user_option(for_user)} ; exit 0"
            entry = {"type": "command", "command": command, "timeoutSec": HOOK_TIMEOUT_SECONDS}
            if patterns := self.matcher(moment):
                entry["matcher"] = "|".join(patterns)
            hooks[name] = [entry]
        return {"version": 1, "hooks": hooks}


HOST = Copilot()
