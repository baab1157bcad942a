"""Our entries in the hosts' settings: the hooks and the MCP server. One that the user has adjusted is kept."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from board.agents.setup import jsonc
from board.agents.setup.steps import LeftAlone, Step
from board.hosts.alarm import WAKER_OPTION
from board.hosts.host import Host
from board.hosts.registry import NAMES

HOOKS = "the hooks"
SERVER = "the MCP server"
ALLOWED = "what is allowed"

SERVER_ENTRY = {"command": "board", "args": ["mcp"]}
# As in `board-hook claude`, `uv run board-hook codex` or `"C:\bin\board-hook.exe" gemini`.
_OUR_COMMAND = rf"""(?<![\w-])board-hook(\.exe)?["']?\s+({"|".join(NAMES)})\b"""
# The words of a command up to and with `board-hook`.
_PROGRAM = r"""[^;]*board-hook(\.exe)?["']?(?=\s)"""


class _FoundHook(NamedTuple):
    """`keys` lead to the hook, or to its group if it is alone there."""

    keys: jsonc.Keys
    matcher: Any
    command: str

    @property
    def is_waker(self) -> bool:
        return WAKER_OPTION in self.command.split()


def hooks_step(path: Path, host: Host, for_user: bool) -> Step:
    def install(text: str) -> str:
        program = _program_in(text, host)
        for event, moment in host.moments.items():
            patterns = host.matcher(moment)
            if not _has_current_hook(text, event, patterns, f"{program} {host.name}"):
                entry = _calling(program, host.hook_entry(moment, for_user))
                group: dict[str, Any] = {"matcher": "|".join(patterns)} if patterns else {}
                text = jsonc.add(_without_hooks(text, event), ["hooks", event], {**group, "hooks": [entry]})
            waker = host.waker_entry(moment)
            if waker and not any(hook.is_waker for hook in _our_hooks(text, event)):
                text = jsonc.add(text, ["hooks", event], {"hooks": [_calling(program, waker)]})
        return text

    def remove(text: str) -> str:
        for event in host.moments:
            text = _without_hooks(text, event)
        return text

    return Step(path, HOOKS, install, remove)


def json_server_step(path: Path, key: str, entry: dict[str, Any] | None, schema: str | None) -> Step:
    """Our `$schema` stands last, which tells it from one that the user or the host has put first."""

    def install(text: str) -> str:
        if not has_server(jsonc.get(text, [key], dict)):
            text = jsonc.add(text, [key], entry or SERVER_ENTRY, "board")
        is_all_ours = list(jsonc.load(text)) == [key] and list(jsonc.get(text, [key], dict)) == ["board"]
        return jsonc.add(text, [], schema, "$schema") if schema and is_all_ours else text

    def remove(text: str) -> str:
        if not is_our_server(jsonc.get(text, [key], dict).get("board")):
            return text
        has_our_schema = schema is not None and list(jsonc.load(text)) == [key, "$schema"]
        text = jsonc.delete(text, [key, "board"])
        return jsonc.delete(text, ["$schema"]) if has_our_schema and key not in jsonc.load(text) else text

    return Step(path, SERVER, install, remove)


def json_list_step(path: Path, what: str, keys: list[str], ours: list[str], beside: Sequence[str]) -> Step:
    def install(text: str) -> str:
        for entry in (*beside, *ours):
            if entry not in jsonc.get(text, keys, list):
                text = jsonc.add(text, keys, entry)
        return text

    def remove(text: str) -> str:
        listed = jsonc.get(text, keys, list)
        going = [entry for entry in ours if entry in listed]
        if going and all(entry in (*ours, *beside) for entry in listed):
            going = listed
        for entry in going:
            text = jsonc.delete(text, [*keys, jsonc.get(text, keys, list).index(entry)])
        return text

    return Step(path, what, install, remove)


def _calling(program: str, entry: dict[str, Any]) -> dict[str, Any]:
    commands = {key: value for key, value in entry.items() if key.startswith("command")}
    return entry | {key: command.replace("board-hook", program) for key, command in commands.items()}


def _program_in(text: str, host: Host) -> str:
    """How the hooks that are there call `board-hook`. The user may have put a path or a runner in front."""
    commands = [hook.command for event in host.moments for hook in _our_hooks(text, event)]
    programs = [found[0].strip() for command in commands for found in re.finditer(_PROGRAM, command)]
    return next((program for program in programs if program != "board-hook"), "board-hook")


def _has_current_hook(text: str, event: str, patterns: list[str], bare_call: str) -> bool:
    """Whether a hook of ours runs on this event, on all of these occasions, and gets the arguments that it needs."""
    without_arguments = (bare_call, f"{bare_call} ; exit 0")
    hooks = [hook for hook in _our_hooks(text, event) if not hook.is_waker]
    matchers = [hook.matcher for hook in hooks if hook.command not in without_arguments]
    return bool(matchers) and all(any(_matches(matcher, pattern) for matcher in matchers) for pattern in patterns)


def _our_hooks(text: str, event: str) -> Iterator[_FoundHook]:
    for group_number, group in enumerate(jsonc.get(text, ["hooks", event], list)):
        hooks = group.get("hooks") if isinstance(group, dict) else None
        if not isinstance(hooks, list):
            continue
        for number, hook in enumerate(hooks):
            if isinstance(hook, dict) and re.search(_OUR_COMMAND, str(hook.get("command"))):
                within_group: jsonc.Keys = ["hooks", number] if len(hooks) > 1 else []
                yield _FoundHook(
                    ["hooks", event, group_number, *within_group], group.get("matcher"), str(hook["command"])
                )


def _without_hooks(text: str, event: str) -> str:
    # One at a time, since each deletion renumbers the rest.
    while found := next(_our_hooks(text, event), None):
        text = jsonc.delete(text, found.keys)
    return text


def _matches(matcher: Any, tool: str) -> bool:
    try:
        return matcher in (None, "", "*") or re.fullmatch(str(matcher), tool) is not None
    except re.error:
        return False


def is_our_server(entry: Any) -> bool:
    return isinstance(entry, dict) and "mcp" in f"{entry.get('command')} {entry.get('args')}" and "board" in str(entry)


def has_server(servers: dict[str, Any]) -> bool:
    if "board" in servers and not is_our_server(servers["board"]):
        raise LeftAlone("it has another MCP server called board; rename that one")
    return "board" in servers
