"""Claude Code, and Cursor, which runs Claude Code's hooks."""

from __future__ import annotations

import os
import re

from board.hosts.allowed import COMMANDS, OPTIONS_THAT_ASK
from board.hosts.event import AFTER_TOOL, FAILURE, PERMISSION, START, STOP
from board.hosts.host import WAKER_OPTION, Alarm, Host, in_either_shell
from board.hosts.registry import host_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping

    from board.hosts.event import Event
    from board.hosts.headless import CommandLine, Launch, Outcome
    from board.hosts.host import Json
    from board.hosts.project import Fault, Plan, Project

_IMPORTS_AGENTS_MD = r"(?m)^@(\./)?AGENTS\.md\s*$"
# The first of these that has a setting decides it.
_SETTINGS = (".claude/settings.local.json", ".claude/settings.json", "~/.claude/settings.json")
_WAKER_SECONDS = 7 * 24 * 3600
_ASKS_PERMISSION = "PermissionRequest"
# Its own ten take three minutes.
_RETRIES = "4"
_COUNTED = ("input_tokens", "cache_creation_input_tokens", "output_tokens")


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
    program = "claude"
    setup_files = (hooks_file,)

    def dialect_of(self, payload: Json) -> Host:
        if "cursor_version" in payload or "conversation_id" in payload:
            return Cursor()
        # Copilot CLI runs the project's hooks for Claude Code too.
        return host_named("copilot") if "timestamp" in payload else self

    def read_event(self, payload: Json) -> Event:
        event = super().read_event(payload)
        if event.name == _ASKS_PERMISSION:
            # It is not among the moments, since only a launch has this hook.
            event.moment = PERMISSION
        return event

    def permit(self) -> Json:
        return {"hookSpecificOutput": {"hookEventName": _ASKS_PERMISSION, "decision": {"behavior": "allow"}}}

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

    @property
    def confines(self) -> str:
        import shutil

        has_sandbox = shutil.which("bwrap") and shutil.which("socat")
        return "commands write only in the worktree, the board and git, with no network" if has_sandbox else ""

    def command_line(self, launch: Launch) -> CommandLine:
        import json

        from board.hosts.headless import CommandLine
        from board.hosts.headless_commands import EVERYDAY, LOOKING, REFUSED, parts_of

        commands = [_as_rule(command) for command in (*EVERYDAY, *LOOKING, *parts_of(launch.commands))]
        allowed = [f"Bash({command}{rest})" for command in commands for rest in ("", " *")]
        refused = [f"Bash({pattern})" for pattern in REFUSED]
        settings: Json = {"permissions": {"allow": [*allowed, "mcp__board"], "deny": refused}}
        # No rule can allow a line that has a subshell, say, so our hook permits those.
        settings["hooks"] = {_ASKS_PERMISSION: [{"matcher": "Bash", "hooks": [self.hook_entry(PERMISSION, False)]}]}
        env = self.variables_for_hook(launch)
        env["CLAUDE_CODE_MAX_RETRIES"] = os.environ.get("CLAUDE_CODE_MAX_RETRIES", _RETRIES)
        if self.confines:
            env |= launch.variables_for_sandbox()
            settings["sandbox"] = {
                "enabled": True,
                "autoAllowBashIfSandboxed": True,
                "allowUnsandboxedCommands": False,
                "failIfUnavailable": True,
                "filesystem": {"allowWrite": [launch.board_folder]},
            }
        path = os.path.join(launch.scratch, "claude-settings.json")
        argv = [self.program, "--print", "--output-format", "stream-json", "--verbose", "--settings", path]
        argv += ["--permission-mode", "acceptEdits", "--permission-prompts", "none"]
        argv += [f"--resume={launch.resume}"] if launch.resume else []
        return CommandLine(argv, env, {path: json.dumps(settings, indent=2)})

    def read_output(self, line: Json, outcome: Outcome) -> None:
        from board.hosts.headless import LOGIN, number_at, text_at, total_of, value_at

        outcome.session = text_at(line, "session_id") or outcome.session
        kind = text_at(line, "type")
        if kind == "assistant":
            usage = value_at(line, "message", "usage")
            outcome.count_reply(text_at(line, "message", "id"), total_of(usage, *_COUNTED))
            blocks = value_at(line, "message", "content")
            if isinstance(blocks, list) and not line.get("parent_tool_use_id") and not line.get("error"):
                outcome.last_words = "".join(text_at(block, "text") for block in blocks) or outcome.last_words
        elif text_at(line, "subtype") == "api_retry" and number_at(line, "error_status") == 401:
            outcome.fail(f"401 {text_at(line, 'error')}", trouble=LOGIN)
        elif kind == "result":
            # The replies' own counts have those of subagents, and this one has all of the output.
            outcome.tokens = max(outcome.tokens, total_of(line.get("usage"), *_COUNTED))
            if cost := number_at(line, "total_cost_usd"):
                outcome.cost = cost - outcome.cost_before if cost >= outcome.cost_before else cost
            if line.get("is_error"):
                errors = line.get("errors")
                said = " ".join(map(str, errors)) if isinstance(errors, list) else text_at(line, "subtype")
                outcome.fail(text_at(line, "result") or said, number_at(line, "api_error_status"))
            else:
                outcome.last_words = text_at(line, "result") or outcome.last_words
                outcome.trouble = outcome.why = ""

    def read_end(self, code: int, stderr: str, launch: Launch, outcome: Outcome) -> None:
        outcome.note_exit(code, stderr)
        if outcome.why.startswith("No conversation found"):
            outcome.session = None

    def clean_up(self, git_dir: str, worktree: str | None) -> None:
        from contextlib import suppress
        from pathlib import Path

        # Its sandbox puts empty, read-only files where a command must make none, and leaves them if it is killed.
        # They would be committed, and one would lock git's config for good.
        in_worktree = (*Path(worktree).glob(".*"), *Path(worktree).glob(".claude/*")) if worktree else ()
        for path in (*in_worktree, Path(git_dir, "config.lock")):
            with suppress(OSError):
                found = path.lstat()
                if found.st_size == 0 and not found.st_mode & 0o222:
                    path.unlink()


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


def _as_rule(command: str) -> str:
    """The command as it stands between a rule's parentheses. Both the rule and its pattern have escapes."""
    pattern = re.sub(r"[\\*]", r"\\\g<0>", command)
    return re.sub(r"[\\()]", r"\\\g<0>", pattern)


HOST = Claude()
