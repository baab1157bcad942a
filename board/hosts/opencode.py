"""OpenCode. It has plugins instead of hooks, and ours, in `templates/opencode/`, speaks Claude Code's dialect."""

from __future__ import annotations

from board.hosts.allowed import COMMANDS, OPTIONS_THAT_ASK
from board.hosts.event import BEFORE_TOOL, COMPACTION, FAILURE, Edit, edits_in_patch
from board.hosts.host import Host
from board.hosts.shell_words import NEEDS_CONSENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from board.hosts.event import Event
    from board.hosts.headless import CommandLine, Launch, Outcome
    from board.hosts.host import Json
    from board.hosts.project import Plan, Project


class OpenCode(Host):
    name = "opencode"
    title = "OpenCode"
    hooks_file = ".opencode/plugins/board.js"
    user_hooks_file = "~/.config/opencode/plugins/board.js"
    movable_folder = ("~/.config", "XDG_CONFIG_HOME")
    moments: Mapping[str, str] = {**Host.moments, "PostCompact": COMPACTION, "StopFailure": FAILURE}
    edit_tools: Mapping[str, bool] = {"edit": False, "write": True, "apply_patch": False}
    shell_tool = "bash"
    board_tools_start = "board_"
    allows_by_prefix = True
    session_variables = ("OPENCODE_BOARD_SESSION",)
    shell_variable = "OPENCODE_PID"
    subagent_shell_has_own_id = True
    can_be_woken = True
    signs = (".opencode", "opencode.json", "opencode.jsonc")
    to_trust = "OpenCode: start it again."
    program = "opencode"
    setup_files = (hooks_file,)

    def read_event(self, payload: Json) -> Event:
        event = super().read_event(payload)
        event.follows = payload.get("follows")
        return event

    def edits_by(self, event: Event) -> list[Edit]:
        if event.tool == "apply_patch":
            return edits_in_patch(event.tool_input["patchText"])
        return [Edit(event.tool_input["filePath"], self.edit_tools[event.tool])]

    def can_inform(self, event: Event) -> bool:
        return event.moment != BEFORE_TOOL

    def can_hold_stop(self, event: Event) -> bool:
        # A plugin hears of a stop only afterwards, when `opencode run` is exiting already.
        return False

    def needs_session_added(self, event: Event) -> bool:
        return event.board_tool is not None

    def install_hooks(self, plan: Plan, path: str, for_user: bool) -> None:
        plan.own_script(path, "opencode/board.js", {"IS_USERS": for_user, "NEEDS_CONSENT": NEEDS_CONSENT})

    def set_up(self, project: Project, plan: Plan) -> None:
        settings = "opencode.jsonc" if project.exists("opencode.jsonc") else "opencode.json"
        # OpenCode writes this into any file of settings that lacks it, which would leave a checkout changed.
        schema = "https://opencode.ai/config.json"
        plan.server_in_json(settings, key="mcp", entry={"type": "local", "command": ["board", "mcp"]}, schema=schema)
        plan.skill(".agents")
        plan.instructions("AGENTS.md")

    def allow(self, plan: Plan, for_user: bool) -> None:
        # As a setting, a table of commands would replace a user's `"bash": "ask"`, and so allow all others.
        folder = "~/.config/opencode" if for_user else ".opencode"
        values = {"COMMANDS": COMMANDS, "OPTIONS_THAT_ASK": OPTIONS_THAT_ASK}
        plan.own_script(f"{folder}/plugins/board-allow.js", "opencode/board-allow.js", values)

    def command_line(self, launch: Launch) -> CommandLine:
        import json
        from pathlib import Path

        from board.hosts.headless import CommandLine
        from board.hosts.headless_commands import EVERYDAY, LOOKING, REFUSED, parts_of

        # The last rule that matches decides. What asks is rejected in a line, where a denial would list every rule.
        shell = {"*": "ask"}
        shell |= {f"{command} *": "allow" for command in (*EVERYDAY, *LOOKING)}
        shell |= {"*>*": "ask"}
        # A pattern has no escapes, so a star becomes any one character. So does a brace, which may begin `{env:NAME}`.
        literal = str.maketrans("*{", "??")
        shell |= {f"{command.translate(literal)} *": "allow" for command in parts_of(launch.commands)}
        shell |= dict.fromkeys(REFUSED, "ask")
        plugin = Path(launch.scratch, "opencode-launch.js").absolute()
        settings = {
            "permission": {"bash*": shell, "webfetch": "deny"},
            "experimental": {"continue_loop_on_deny": True},
            "plugin": [plugin.as_uri()],
        }
        argv = [self.program, "run", "--format", "json"]
        argv += [f"--session={launch.resume}"] if launch.resume else []
        # It takes its folder from PWD.
        env = {"OPENCODE_CONFIG_CONTENT": json.dumps(settings), "PWD": launch.worktree}
        script = Path(__file__).with_name("opencode_launch.js").read_text(encoding="utf-8")
        return CommandLine(argv, env, {str(plugin): script})

    def read_output(self, line: Json, outcome: Outcome) -> None:
        from board.hosts.headless import LIMIT, number_at, text_at, total_of, value_at

        outcome.session = outcome.session or text_at(line, "sessionID") or None
        kind = text_at(line, "type")
        if kind == "text":
            outcome.last_words = text_at(line, "part", "text")
        elif kind == "step_finish":
            tokens = value_at(line, "part", "tokens")
            outcome.tokens += total_of(tokens, "input", "output", "reasoning") + total_of(
                value_at(tokens, "cache"), "write"
            )
            # A model whose price it does not know costs 0.
            if cost := number_at(line, "part", "cost"):
                outcome.cost = (outcome.cost or 0) + cost
        elif kind == "board_limit":
            outcome.fail(text_at(line, "message"), trouble=LIMIT)
        elif kind == "error":
            message = text_at(line, "error", "data", "message") or text_at(line, "error", "name")
            outcome.fail(message, number_at(line, "error", "data", "statusCode"))


HOST = OpenCode()
