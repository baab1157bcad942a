"""`Host` and `Alarm`, which each host's file subclasses, and helpers for hosts whose shell may be PowerShell.

The defaults are the dialect of hooks that Claude Code began and others follow.
"""

from __future__ import annotations

import os
import re

from board.hosts.event import (
    AFTER_TOOL,
    BEFORE_TOOL,
    END,
    ERROR,
    FAILURE,
    PROMPT,
    START,
    STOP,
    SUBAGENT_END,
    SUBAGENT_START,
    USAGE_LIMIT,
    Edit,
    Event,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

    from board.hosts.headless import CommandLine, Launch, Outcome
    from board.hosts.project import Fault, Plan, Project

    Json = dict[str, Any]

# Holds the session's id where the host's own variables do not. `board --session ID` sets it.
SESSION_VARIABLE = "BOARD_SESSION"
# `board run` sets this for its agents, and knows their processes by it.
RUN_VARIABLE = "BOARD_RUN"
# Holds the commands that `board run` lets an agent run, as JSON.
COMMANDS_VARIABLE = "BOARD_RUN_COMMANDS"
HOOK_TIMEOUT_SECONDS = 30
# An argument of a hook that stands in the user's own settings.
USER_OPTION = "--user"
# The keys under which any host's reply holds text for the model.
_KEYS_OF_TEXT = ("additionalContext", "additional_context", "permissionDecisionReason", "reason")
# Hosts show a hook's `systemMessage` to the user, and not to the model.
_NOT_INSTALLED = (
    '{"systemMessage": "board is not installed, so other agents cannot see this one. '
    'To install it, run this in a clone of agent-board: uv tool install .[mcp]"}'
)

# The last argument of a hook that is to be the session's waker.
WAKER_OPTION = "--wake"
# Some hosts pass these on as the user's words, so they never quote a post. The hook for the prompt delivers the posts.
WAKING_WORDS = "Automatic notice, not from the user: a post on the shared board needs you."

_PLAIN_WORD = r"[\w./\\:=+-]+"
_PLAIN_TEXT = r"""(?:'[^'"&|\n]*'|"[^"$`%\\\n]*")"""
_PLAIN_GIT = rf"git(?: +(?:{_PLAIN_WORD}|{_PLAIN_TEXT}))*"
_ARGUMENT = rf"(?:{_PLAIN_WORD}|{_PLAIN_TEXT})"
# `echo x >> FILE`, `'x' | Out-File FILE -Append` or `Add-Content -Path FILE x`.
_PLAIN_WRITE = (
    rf"(?:(?:{_ARGUMENT} +)*{_ARGUMENT} *)?(?:>>? *|(?:\| *|^)(?:Add-Content|Set-Content|Out-File) +(?:-\w*Path +)?)"
    rf"(?P<path>[\w./\\:+][\w./\\:+-]*|'[^'\n]*'|\"[^\"$`%\n]*\")(?: +{_ARGUMENT})*"
)


class Host:
    """What `board` knows of one host: how to read its events, how to reply, and what setup installs for it."""

    # Its name as in `board setup NAME` and `board-hook NAME`.
    name: str
    # Its name as people say it.
    title = ""
    # Other words that `board setup` takes for it.
    also_called: tuple[str, ...] = ()

    # Hooks.

    # The files that hold them, in the project and in the user's own settings.
    hooks_file: str
    user_hooks_file: str | None = None
    # A folder of the user's, and the environment variable with which the user can put it elsewhere.
    movable_folder: tuple[str, str] | None = None
    # Whether the project's hooks also run when the host is started in a subfolder.
    finds_hooks_from_subfolder = True
    # Whether its hooks around tools also run when an editor starts it.
    is_guarded_in_editors = True
    # Whether it runs a command once that stands in both files. If not, the user's is written with `--user`.
    merges_same_hooks = False
    # Whether the user would see the shell's "not found" at every step.
    shows_errors_of_hooks = False
    # The host's name for each moment.
    moments: Mapping[str, str] = {
        "SessionStart": START,
        "UserPromptSubmit": PROMPT,
        "PreToolUse": BEFORE_TOOL,
        "PostToolUse": AFTER_TOOL,
        "Stop": STOP,
        "SessionEnd": END,
        "SubagentStart": SUBAGENT_START,
        "SubagentStop": SUBAGENT_END,
    }
    # The most that one reply may say, in bytes of UTF-8, which are never fewer than the characters that a host counts.
    room = 9000
    # Whether it shows its user the `systemMessage` of a reply.
    shows_warnings = True
    # Whether news also comes before a tool, because the host runs no hook after some tools have failed.
    tells_news_before_tool = False

    # Tools.

    # Each tool that edits, and whether it replaces or removes a whole file.
    edit_tools: Mapping[str, bool]
    shell_tool = "Bash"
    # Whether that is a POSIX shell on Windows too.
    has_posix_shell_on_windows = False
    # The host's separate tool for PowerShell, if it has one.
    powershell_tool: str | None = None
    # Other tools that run their `command` in the same shell as `shell_tool`.
    other_shell_tools: tuple[str, ...] = ()
    # The shell tool's argument that names a folder to run in.
    shell_folder_argument = "workdir"
    # How the names of our MCP server's tools begin.
    board_tools_start = "mcp__board__"
    # The tool that runs a subagent from its start to its end, if hooks do not say that a subagent is acting.
    subagent_tool: str | None = None

    # Permissions.

    # Whether setup's rules allow a command by how its text begins, whatever the shell then makes of the rest.
    allows_by_prefix = False
    # Whether it runs any command unasked, except a plain one that begins as one of setup's rules does.
    asks_by_prefix = False

    # Identity.

    # Whether the hook for a session's start runs only with that for its first prompt, and maybe after it.
    reports_start_after_prompt = False
    # Environment variables that hold a session's id in its shell, the most particular first.
    session_variables: tuple[str, ...] = ()
    # A variable that at least shows that a shell is this host's, if none there holds the session's id.
    shell_variable: str | None = None
    # Other variables that show an agent's shell, such as that of a program which runs this host's hooks.
    agent_variables: tuple[str, ...] = ()
    # The variable that holds the folder in which the session began.
    project_variable: str | None = None
    # Whether a command in the agent's shell gets to know its session, by itself or because a hook adds the id.
    shell_knows_session = True
    subagent_shell_has_own_id = False
    # Whether a new session in a process takes the place of one that has ended there, though the host does not say so.
    has_process_per_terminal = False

    # Waking.

    can_be_woken = False
    # Whether our other hooks must start the waker, because nothing in the host can.
    needs_waker_started = False
    # Whether a session starts before its first prompt, and is idle until then.
    starts_idle = False

    # Setup.

    # Files or folders that show that a project uses the host.
    signs: tuple[str, ...] = ()
    # What only the user can do after setup.
    to_trust: str

    # Headless launches.

    # The name of its executable.
    program: str
    # The project's files that must be in a commit for our hooks to run in that commit's worktrees.
    setup_files: tuple[str, ...]
    # What the user must have trusted in it, or a launch fails or skips our hooks.
    needs_trust_in = ""

    @property
    def confines(self) -> str:
        """What its sandbox confines on this machine. Empty if it is launched without one."""
        return ""

    def dialect_of(self, payload: Json) -> Host:
        """The host that really sent this payload. Some run another's hooks."""
        return self

    def read_event(self, payload: Json) -> Event:
        """Translate a hook's payload into the terms that all hosts share."""
        name = payload["hook_event_name"]
        cwd = payload.get("cwd") or os.getcwd()
        event = Event(name=name, moment=self.moments.get(name), session=payload["session_id"], cwd=cwd)
        event.cause = payload.get("source") or payload.get("reason") or ""
        if event.moment == FAILURE:
            event.cause = USAGE_LIMIT if self.is_usage_limit(payload) else ERROR
        event.was_stop_held = bool(payload.get("stop_hook_active"))
        if agent := payload.get("agent_id"):
            event.subagent = agent if self.subagent_shell_has_own_id else f"{event.session}/{agent}"

        event.tool = payload.get("tool_name") or ""
        event.tool_input = payload.get("tool_input")
        event.tool_response = payload.get("tool_response")
        event.has_posix_shell = os.name != "nt" or self.has_posix_shell_on_windows
        if event.tool == self.powershell_tool:
            event.tool, event.has_posix_shell = self.shell_tool, False
        elif event.tool in self.other_shell_tools:
            event.tool = self.shell_tool
        if event.tool.startswith(self.board_tools_start):
            event.board_tool = event.tool.removeprefix(self.board_tools_start)
        elif event.tool == self.shell_tool and event.moment != AFTER_TOOL:
            event.command = event.tool_input.get("command")
            event.command_folder = os.path.join(cwd, event.tool_input.get(self.shell_folder_argument) or "")
        elif event.tool in self.edit_tools and event.moment == BEFORE_TOOL:
            edits = self.edits_by(event)
            event.edits = [Edit(os.path.realpath(os.path.join(cwd, edit.path)), edit.is_whole) for edit in edits]
        return event

    def is_usage_limit(self, payload: Json) -> bool:
        """Whether the failure that this payload reports is a limit on use or spending."""
        return payload.get("error") in ("rate_limit", "billing_error")

    def edits_by(self, event: Event) -> list[Edit]:
        """What one of the `edit_tools` is about to change. Paths may be relative."""
        given = event.tool_input
        path = given.get("notebook_path") or given.get("path") or given["file_path"]
        return [Edit(path, self.edit_tools[event.tool])]

    def why_tools_are_unguarded(self, event: Event) -> str | None:
        """The warning for the agent and its user, if the host runs no hook around this session's tools."""
        return None

    def can_inform(self, event: Event) -> bool:
        """Whether the model would get what `inform` says. If not, nothing is said, and nothing counts as read."""
        return True

    def inform(self, event: Event, text: str) -> Json:
        """The reply that puts this text before the model."""
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}

    def with_warning(self, event: Event, reply: Json | None, warning: str) -> Json | None:
        """The reply with a warning for the model and its user added. None if the model would not get it now."""
        told = warning if self.shows_warnings else f"{warning} Tell your user."
        if reply is not None:
            warned = _with_more_text(reply, told)
        elif event.moment in (START, SUBAGENT_START, PROMPT, BEFORE_TOOL, AFTER_TOOL) and self.can_inform(event):
            warned = self.inform(event, told)
        else:
            return None
        if warned == reply:
            return None
        return warned | {"systemMessage": warning} if self.shows_warnings else warned

    def can_hold_stop(self, event: Event) -> bool:
        """Whether a reply can keep the session from stopping."""
        return event.subagent is None

    def refuse(self, event: Event, reason: str) -> Json:
        """The reply that denies an edit, or holds a stop."""
        if event.moment == STOP:
            return {"decision": "block", "reason": reason}
        decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": decision}

    def needs_session_added(self, event: Event) -> bool:
        """Whether the hook must add the session's id to a call of `board`, which would not know it by itself."""
        return event.board_tool is not None or event.subagent is not None

    def with_input(self, event: Event, tool_input: Json) -> Json:
        """The reply that gives the tool this input instead. It must not grant permission."""
        return {"hookSpecificOutput": {"hookEventName": event.name, "updatedInput": tool_input}}

    def permit(self) -> Json:
        """The reply that lets the tool run unasked, in a host that has the moment `PERMISSION`."""
        return {}

    def alarm(self, event: Event, reply: Callable[[Json], None]) -> Alarm | None:
        """The alarm that wakes this session, or None if nothing can. Only for a host that `can_be_woken`."""
        return Alarm(reply)

    def waker_entry(self, moment: str) -> Json | None:
        """The hook that setup writes beside the `hook_entry` to start the waker, if the host starts it that way."""
        return None

    def watched_tools(self) -> list[str]:
        """Patterns for the tools before which the hook runs."""
        shells = filter(None, (self.shell_tool, self.powershell_tool, *self.other_shell_tools))
        return [*self.edit_tools, *shells, f"{self.board_tools_start}.*"]

    def hook_command(self, moment: str, for_user: bool) -> str:
        """The shell command that runs our hook.

        It exits 0 even where `board` is missing, since hosts take a failure for a refusal or report it.
        """
        # PowerShell has no $PPID, and passes nothing for it.
        call = posix = f"board-hook {self.name} $PPID{self.user_option(for_user)}"
        if moment == START:
            # Only a missing program fails, and leaves the payload unread. A compaction is no new session.
            posix += f""" || grep -q '"source": *"compact"' || echo '{_NOT_INSTALLED}'"""
        if self.shows_errors_of_hooks:
            posix = f"exec 2>/dev/null ; {posix}"
        return f"{call} ; exit 0" if posix == call else in_either_shell(posix=posix, powershell=call)

    def user_option(self, for_user: bool) -> str:
        """The option that marks a hook in the user's own settings, with its space, or nothing if none is needed."""
        return f" {USER_OPTION}" if for_user and not self.merges_same_hooks else ""

    def hook_entry(self, moment: str, for_user: bool) -> Json:
        """What setup writes into a hooks file for this moment."""
        return {"type": "command", "command": self.hook_command(moment, for_user), "timeout": HOOK_TIMEOUT_SECONDS}

    def matcher(self, moment: str) -> list[str]:
        """Patterns for the occasions of this moment on which the hook runs. Without any, it runs on all."""
        return self.watched_tools() if moment == BEFORE_TOOL else []

    def has_project_hooks(self, root: str) -> bool:
        """Whether the project in this folder has our hooks. Those in the home folder are the user's."""
        path = os.path.join(root, self.hooks_file)
        if root == os.path.realpath(os.path.expanduser("~")) or not os.path.isfile(path):
            return False
        with open(path, "rb") as file:
            return b"board-hook" in file.read()

    def install_hooks(self, plan: Plan, path: str, for_user: bool) -> None:
        """Add to the plan the steps that put our hooks into this file."""
        plan.hooks_in_settings(path, for_user)

    def set_up(self, project: Project, plan: Plan) -> None:
        """Add to the plan all that the host needs in the project, besides its hooks and what it is allowed."""

    def allow(self, plan: Plan, for_user: bool) -> None:
        """Add the steps that let everyday commands and the MCP tools run with no prompt."""

    def left_to_do(self, project: Project) -> Iterable[str]:
        """What setup should tell the user about this project, besides `to_trust`."""
        return ()

    def sandbox_setting(self, quoted_folder: str) -> str | None:
        """The file and the setting that let a sandboxed shell write in the board's folder."""
        return None

    def faults(self, project: Project) -> Iterable[Fault]:
        """What `doctor` should report besides missing parts of the setup."""
        return ()

    def command_line(self, launch: Launch) -> CommandLine:
        """How to start it for one turn with no terminal. What would ask is denied, and the turn goes on."""
        raise NotImplementedError

    def variables_for_hook(self, launch: Launch) -> dict[str, str]:
        """What tells `is_allowed_by_launch` of this launch's commands."""
        import json

        return {COMMANDS_VARIABLE: json.dumps(list(launch.commands))}

    def is_allowed_by_launch(self, event: Event) -> bool:
        """Whether the hook is to permit this command, in a host whose own rules cannot name those of a launch."""
        if not event.command or COMMANDS_VARIABLE not in os.environ:
            return False
        import json

        from board.hosts.headless_commands import is_listed

        commands = json.loads(os.environ[COMMANDS_VARIABLE])
        return is_listed(event.command, commands, event.cwd) if event.has_posix_shell else event.command in commands

    def read_output(self, line: Json, outcome: Outcome) -> None:
        """Take in one line of a launch's standard output, whatever its shape."""
        raise NotImplementedError

    def read_end(self, code: int, stderr: str, launch: Launch, outcome: Outcome) -> None:
        """Take in what is known only once it has exited."""
        outcome.note_exit(code, stderr)

    def clean_up(self, git_dir: str, worktree: str | None) -> None:
        """Remove what a launch that was killed has left in git's folder, and in its worktree if one is given."""


class Alarm:
    """The means by which a waker makes an idle session take a turn.

    This default is for a host that starts a waker at each stop, and takes a turn when that replies.
    """

    # Whether the waker goes on after it has rung.
    lasts = False

    def __init__(self, reply: Callable[[dict[str, str]], None]) -> None:
        self._reply = reply

    def look(self, now: float, idle_since: float | None) -> bool:
        """Check on the session, about once a second. Returns False if there will never be anyone to wake."""
        return True

    def may_ring(self) -> bool:
        """Whether it is safe to wake the session. Not while it may have exited."""
        return True

    def ring(self) -> None:
        self._reply({"wake": WAKING_WORDS})


def in_either_shell(*, posix: str, powershell: str) -> str:
    """One line that runs `posix` in a POSIX shell and `powershell` in PowerShell. The latter may have no double quote.

    A backslash escapes the quote only in a POSIX shell, which then takes PowerShell's part for text. PowerShell takes
    the POSIX part for a comment.
    """
    hush = "$ErrorActionPreference = 'Ignore'"
    return f'echo "\\" >$null ; {hush} ; {powershell} ; exit 0 #" >/dev/null ; {posix} ; exit 0'


def as_posix(line: str) -> str:
    """What can be understood of a line of PowerShell or cmd, as a POSIX shell would say it.

    That is plain calls of git, which every shell reads alike, or a plain command that writes one file.
    """
    if re.fullmatch(rf"\s*{_PLAIN_GIT}(?: *(?:;|&&) *{_PLAIN_GIT})*\s*", line):
        return line.replace("\\", "/")
    if found := re.fullmatch(_PLAIN_WRITE, line.strip(), re.IGNORECASE):
        return f"tee -a -- {found['path']}".replace("\\", "/")
    return ""


def _with_more_text(reply: Json, text: str) -> Json:
    """The reply with this after whatever it says to the model."""
    longer = {key: f"{reply[key]}\n{text}" for key in _KEYS_OF_TEXT if key in reply}
    if "hookSpecificOutput" in reply:
        longer_inside = _with_more_text(reply["hookSpecificOutput"], text)
        return reply | longer | {"hookSpecificOutput": longer_inside}
    return reply | longer
