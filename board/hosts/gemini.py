"""Gemini CLI."""

from __future__ import annotations

import os
import re

from board.hosts.allowed import COMMANDS, OPTIONS_THAT_ASK
from board.hosts.event import AFTER_TOOL, BEFORE_TOOL, COMPACTION, END, PROMPT, START, STOP, Edit
from board.hosts.host import HOOK_TIMEOUT_SECONDS, Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from board.hosts.event import Event
    from board.hosts.headless import CommandLine, Launch, Outcome
    from board.hosts.host import Json
    from board.hosts.project import Plan, Project

_PLAIN_FILE_NAME = r"\w[\w. -]*"
# Gemini itself looks into 50 folders, but skips those that git ignores, which this search does not.
_SEARCHED_FOLDERS = 2000
# It adds about 270 characters to each tool in every request, so the other tools are left to the shell.
_TOOLS = ["post", "reply", "claim", "release"]
# A variable, and an option with a quote or a wildcard in it. In an editor, no hook is there to catch these.
# Gemini matches them against the command as a JSON string.
_HIDDEN_INPUT = (r"\$[A-Za-z_{']", r"""\s['"\\]*-[\w-]*([{*]|('|\\["\\])[^\s"])""")
_OPTIONS_OF_EDITORS = ("--acp", "--experimental-acp")
_IN_AN_EDITOR = (
    "Gemini CLI runs no hooks around its tools when an editor starts it, so this session is not guarded. "
    "It is guarded in a terminal. Tell your user."
)
_POLICY = """\
# The priorities are low, so that your own rules go first.
[[rule]]
toolName = "run_shell_command"
commandPrefix = [{commands}]
decision = "allow"
priority = 1

[[rule]]
toolName = "run_shell_command"
commandRegex = '''board .*({asking})'''
decision = "ask_user"
priority = 2
modes = ["default", "autoEdit", "plan"]

[[rule]]
mcpName = "board"
toolName = "*"
decision = "allow"
priority = 1"""
_LAUNCH_POLICY = """

[[rule]]
toolName = "run_shell_command"
commandPrefix = {looking}
decision = "allow"
priority = 1

[[rule]]
toolName = "run_shell_command"
commandRegex = 'git .* --output'
decision = "deny"
priority = 2
"""
# The commands within a substitution are judged by themselves.
_GIVEN_POLICY = """
[[rule]]
toolName = "run_shell_command"
commandPrefix = {commands}
allowRedirection = true
allowCommandSubstitution = true
decision = "allow"
priority = 1
"""


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    hooks_file = ".gemini/settings.json"
    user_hooks_file = "~/.gemini/settings.json"
    movable_folder = ("~", "GEMINI_CLI_HOME")
    finds_hooks_from_subfolder = False
    is_guarded_in_editors = False
    merges_same_hooks = True
    shows_errors_of_hooks = True
    moments: Mapping[str, str] = {
        "SessionStart": START,
        "BeforeAgent": PROMPT,
        "BeforeTool": BEFORE_TOOL,
        "AfterTool": AFTER_TOOL,
        "PreCompress": COMPACTION,
        "AfterAgent": STOP,
        "SessionEnd": END,
    }
    edit_tools: Mapping[str, bool] = {"write_file": True, "replace": False}
    shell_tool = "run_shell_command"
    shell_folder_argument = "dir_path"
    board_tools_start = "mcp_board_"
    subagent_tool = "invoke_agent"
    allows_by_prefix = True
    # Only its hooks get this one.
    session_variables = ("GEMINI_SESSION_ID",)
    shell_variable = "GEMINI_CLI"
    starts_idle = True
    signs = (".gemini", "GEMINI.md")
    to_trust = "Gemini CLI: trust this folder, and start a new session."
    program = "gemini"
    setup_files = (hooks_file,)
    needs_trust_in = "the folder"

    def edits_by(self, event: Event) -> list[Edit]:
        path = event.tool_input["file_path"]
        if event.tool != "replace" or os.path.isabs(path) or os.path.exists(os.path.join(event.cwd, path)):
            return super().edits_by(event)
        # Gemini then looks for a file whose path ends like this one, and edits that.
        found = _files_ending_in(event.cwd, path.replace(os.sep, "/"))
        return [Edit(each, is_whole=False) for each in found or [path]]

    def why_tools_are_unguarded(self, event: Event) -> str | None:
        if event.moment != PROMPT:
            # In an editor, a session's first step is always a prompt.
            return None
        import psutil

        try:
            # PowerShell does not give the id of the host's process.
            processes = [psutil.Process(event.process_id)] if event.process_id else psutil.Process().parents()
            is_in_editor = any(word in _OPTIONS_OF_EDITORS for process in processes for word in process.cmdline())
        except psutil.Error:
            return None
        return _IN_AN_EDITOR if is_in_editor else None

    def can_inform(self, event: Event) -> bool:
        # What is said at the start goes in front of the first prompt, and a resume then drops both.
        return event.moment not in (START, BEFORE_TOOL)

    def inform(self, event: Event, text: str) -> Json:
        error = event.tool_response.get("error") if isinstance(event.tool_response, dict) else None
        if not error:
            return super().inform(event, text)
        # It drops context after a tool that failed, but takes a refusal's reason for the tool's result.
        return self.refuse(event, f"{event.tool_response.get('llmContent') or error}\n\n{text}")

    def refuse(self, event: Event, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def needs_session_added(self, event: Event) -> bool:
        return True

    def with_input(self, event: Event, tool_input: Json) -> Json:
        return {"hookSpecificOutput": {"hookEventName": event.name, "tool_input": tool_input}}

    def watched_tools(self) -> list[str]:
        return [*super().watched_tools(), self.subagent_tool]

    def matcher(self, moment: str) -> list[str]:
        # Its `auto` comes before every request, whether or not anything is compressed.
        return ["manual"] if moment == COMPACTION else super().matcher(moment)

    def hook_entry(self, moment: str, for_user: bool) -> Json:
        # It would show the whole command of a hook that has no name.
        command = self.hook_command(moment, for_user)
        return {"name": "board", "type": "command", "command": command, "timeout": HOOK_TIMEOUT_SECONDS * 1000}

    def set_up(self, project: Project, plan: Plan) -> None:
        plan.server_in_json(self.hooks_file, entry={"command": "board", "args": ["mcp"], "includeTools": _TOOLS})
        plan.skill(".agents")
        plan.instructions(self._instructions_file(project))

    def allow(self, plan: Plan, for_user: bool) -> None:
        # Not `tools.allowed`: once that names a command, Gemini denies all others without asking.
        policy = _everyday_policy()
        if for_user:
            plan.own_text("~/.gemini/policies/board.toml", policy)
            return
        plan.own_text(".gemini/board-policy.toml", policy)
        # This setting takes the place of the user's own folder of policies, unless it names that too.
        ours = [".gemini/board-policy.toml"]
        plan.json_list_entries(self.hooks_file, ["policyPaths"], ours, beside=["~/.gemini/policies"])

    def command_line(self, launch: Launch) -> CommandLine:
        import json

        from board.hosts.headless import CommandLine
        from board.hosts.headless_commands import LOOKING, parts_of

        # A JSON list of strings is TOML too.
        policy = _everyday_policy() + _LAUNCH_POLICY.format(looking=json.dumps(LOOKING))
        # It judges a line by its start as well as by its parts, and a line may start with `!` or `(`.
        if commands := list(dict.fromkeys([*parts_of(launch.commands), *map(str.strip, launch.commands)])):
            policy += _GIVEN_POLICY.format(commands=json.dumps(commands, ensure_ascii=False))
        path = os.path.join(launch.scratch, "gemini-policy.toml")
        argv = [self.program, "--output-format", "stream-json", "--approval-mode", "auto_edit", "--policy", path]
        # That option takes the place of the user's own folder of policies, unless it names that too.
        argv += ["--policy", os.path.join(os.environ.get("GEMINI_CLI_HOME") or "~", ".gemini", "policies")]
        argv += [f"--resume={launch.resume}"] if launch.resume else []
        return CommandLine(argv, {}, {path: policy})

    def read_output(self, line: Json, outcome: Outcome) -> None:
        from board.hosts.headless import text_at, total_of

        kind = text_at(line, "type")
        is_speaking = kind == "message" and text_at(line, "role") == "assistant"
        if is_speaking:
            outcome.last_words = (outcome.last_words if outcome.is_speaking else "") + text_at(line, "content")
        elif kind == "init":
            outcome.named_session = text_at(line, "session_id") or None
        elif kind == "result":
            outcome.tokens = total_of(line.get("stats"), "input_tokens", "output_tokens", less="cached")
            if text_at(line, "status") == "error":
                outcome.fail(text_at(line, "error", "message"))
        outcome.is_speaking = is_speaking
        if is_speaking or kind == "tool_use":
            # It cannot resume a session in which the model has never replied.
            outcome.session = outcome.named_session

    def read_end(self, code: int, stderr: str, launch: Launch, outcome: Outcome) -> None:
        from board.hosts.headless import LIMIT, LOGIN, UNTRUSTED

        outcome.note_exit(code, stderr)
        if launch.resume:
            outcome.session = outcome.named_session
        # After an error of the API, the code is the HTTP status, which POSIX cuts to a byte.
        troubles = {41: LOGIN, 55: UNTRUSTED, 401: LOGIN, 401 % 256: LOGIN, 429: LIMIT, 429 % 256: LIMIT}
        outcome.trouble = troubles.get(code, outcome.trouble)

    def _instructions_file(self, project: Project) -> str:
        """The file from which Gemini reads instructions. Its setting `context.fileName` has one name or a list."""
        context = project.json_of(self.hooks_file).get("context")
        setting = context.get("fileName") if isinstance(context, dict) else None
        given = setting if isinstance(setting, list) else [setting]
        names = [name for name in given if isinstance(name, str) and re.fullmatch(_PLAIN_FILE_NAME, name)]
        if "AGENTS.md" in names:
            return "AGENTS.md"
        return names[0] if names else "GEMINI.md"


def _everyday_policy() -> str:
    commands = ", ".join(f'"board {command}"' for command in COMMANDS)
    return _POLICY.format(commands=commands, asking="|".join((*OPTIONS_THAT_ASK, *_HIDDEN_INPUT)))


def _files_ending_in(top: str, ending: str) -> list[str]:
    """The files under `top` whose paths have this ending, those in the nearest folders first."""
    name, found, folders = os.path.basename(ending), [], [top]
    for folder in folders:
        candidate = os.path.join(folder, name)
        if candidate.replace(os.sep, "/").endswith(ending) and os.path.isfile(candidate):
            found.append(candidate)
        if len(folders) < _SEARCHED_FOLDERS:
            _, subfolders, _ = next(os.walk(folder), ("", [], []))
            folders += [os.path.join(folder, each) for each in subfolders if each not in (".git", "node_modules")]
    return found


HOST = Gemini()
