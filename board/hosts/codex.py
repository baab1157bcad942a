"""Codex CLI."""

from __future__ import annotations

import json

from board.hosts.codex_alarm import CodexAlarm
from board.hosts.event import END, edits_in_patch
from board.hosts.host import Host
from board.hosts.shell_words import NEEDS_CONSENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping

    from board.hosts.event import Edit, Event
    from board.hosts.headless import CommandLine, Launch, Outcome
    from board.hosts.host import Alarm, Json
    from board.hosts.project import Fault, Plan, Project

_LONGEST_END_SECONDS = 3
# Any command runs unasked inside the sandbox. A rule that allowed one would let it out, with all of its options.
_RULES = f'prefix_rule(pattern=["board", {json.dumps(NEEDS_CONSENT)}], decision="prompt")'


class Codex(Host):
    name = "codex"
    title = "Codex"
    hooks_file = ".codex/hooks.json"
    user_hooks_file = "~/.codex/hooks.json"
    movable_folder = ("~/.codex", "CODEX_HOME")
    edit_tools: Mapping[str, bool] = {"apply_patch": False}
    # Codex keeps about 2,500 tokens, and ids and paths take few bytes to a token.
    room = 6000
    # No hook follows a patch that does not apply, or an MCP tool that fails.
    tells_news_before_tool = True
    asks_by_prefix = True
    session_variables = ("CODEX_THREAD_ID", "CODEX_SESSION_ID")
    subagent_shell_has_own_id = True
    can_be_woken = True
    needs_waker_started = True
    signs = (".codex", "AGENTS.override.md")
    to_trust = "Codex: trust this project, then trust the hooks in /hooks. It skips them until you do."
    program = "codex"
    setup_files = (hooks_file, ".codex/config.toml", ".codex/rules/board.rules")
    needs_trust_in = "the folder, and the hooks in /hooks"

    def edits_by(self, event: Event) -> list[Edit]:
        return edits_in_patch(event.tool_input["command"])

    def needs_session_added(self, event: Event) -> bool:
        # Its shells and its MCP calls name their thread.
        return False

    def alarm(self, event: Event, reply: Callable[[Json], None]) -> Alarm:
        return CodexAlarm(event.session, event.process_id)

    def watched_tools(self) -> list[str]:
        return [*self.edit_tools, self.shell_tool, "mcp__.*"]

    def hook_entry(self, moment: str, for_user: bool) -> Json:
        entry = super().hook_entry(moment, for_user)
        # On Windows it gives this to PowerShell or to cmd, and both read it alike.
        entry["commandWindows"] = f'cmd /d /c "board-hook {self.name}{self.user_option(for_user)} 2>nul & exit 0"'
        if moment == END:
            entry["timeout"] = _LONGEST_END_SECONDS
        return entry

    def set_up(self, project: Project, plan: Plan) -> None:
        # Codex gives a server only the variables that are named.
        plan.server_in_toml(".codex/config.toml", passed_variables=["BOARD_AGENT", "BOARD_FILE"])
        plan.own_text(".codex/rules/board.rules", _RULES)
        plan.skill(".agents")
        plan.instructions("AGENTS.md")
        if project.exists("AGENTS.override.md"):
            # Codex reads this instead of AGENTS.md.
            plan.instructions("AGENTS.override.md")

    def allow(self, plan: Plan, for_user: bool) -> None:
        if not for_user:
            plan.server_setting_in_toml(".codex/config.toml", "default_tools_approval_mode", "approve")

    def left_to_do(self, project: Project) -> Iterator[str]:
        if main := project.main_worktree:
            yield f"Codex may read its hooks from the main worktree only. Run `board setup codex` in {main} too."

    def sandbox_setting(self, quoted_folder: str) -> str:
        return f"~/.codex/config.toml, above any table: sandbox_workspace_write.writable_roots = [{quoted_folder}]"

    def faults(self, project: Project) -> Iterator[Fault]:
        yield "note", self.name, "Whether its hooks are trusted cannot be seen from here.", "Look at /hooks in Codex."

    @property
    def confines(self) -> str:
        return "commands write only in the worktree, the board and temporary folders, with no network"

    def command_line(self, launch: Launch) -> CommandLine:
        from board.hosts.headless import CommandLine

        argv = [self.program, "exec", "--json", "--sandbox", "workspace-write", "-c", 'approval_policy="never"']
        argv += ["--add-dir", launch.board_folder]
        argv += ["resume", launch.resume] if launch.resume else []
        return CommandLine([*argv, "-"], launch.variables_for_sandbox(), {})

    def read_output(self, line: Json, outcome: Outcome) -> None:
        from board.hosts.headless import LOGIN, text_at, total_of

        kind = text_at(line, "type")
        if kind == "thread.started":
            outcome.session = text_at(line, "thread_id") or outcome.session
        elif kind == "item.completed" and text_at(line, "item", "type") == "agent_message":
            outcome.last_words = text_at(line, "item", "text")
        elif kind == "turn.completed":
            outcome.count_session(
                total_of(line.get("usage"), "input_tokens", "output_tokens", less="cached_input_tokens")
            )
            outcome.trouble = outcome.why = ""
        elif kind == "turn.failed":
            outcome.fail(text_at(line, "error", "message"))
        elif kind == "error" and "status 401" in text_at(line, "message"):
            # It announces each retry this way.
            said = text_at(line, "message")
            outcome.fail(said[said.index("status 401") :].removesuffix(")"), trouble=LOGIN)


HOST = Codex()
