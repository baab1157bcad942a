"""The steps for our entries in the hosts' JSON and TOML settings: the hooks, the MCP server and what is allowed.

An entry that the user has adjusted is kept.
"""

import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from board.hosts.host import WAKER_OPTION, Host
from board.hosts.registry import NAMES
from board.setup import jsonc
from board.setup.steps import LeftAlone, Step, appended, without

# What a step is for, as `Step.what` says it.
HOOKS = "the hooks"
SERVER = "the MCP server"
ALLOWED = "what is allowed"

_SERVER_ENTRY = {"command": "board", "args": ["mcp"]}
# A hook of ours, as in `board-hook claude`, `uv run board-hook codex` or `"C:\bin\board-hook.exe" gemini`.
_OUR_COMMAND = rf"""(?<![\w-])board-hook(\.exe)?["']?\s+({"|".join(NAMES)})\b"""
# The words of a command up to and with `board-hook`.
_PROGRAM = r"""[^;]*board-hook(\.exe)?["']?(?=\s)"""
_TOML_SERVER_HEADER = r"^\[mcp_servers\.board\].*\n"


class _FoundHook(NamedTuple):
    """A hook of ours in a settings file. `keys` lead to it, or to its group if it is alone there."""

    keys: jsonc.Keys
    matcher: Any
    command: str

    @property
    def is_waker(self) -> bool:
        return WAKER_OPTION in self.command.split()


def hooks_step(path: Path, host: Host, for_user: bool) -> Step:
    """The step that puts the host's hooks into a JSON file, and replaces those of ours that are out of date."""

    def install(text: str) -> str:
        program = _program_in(text, host)
        for event, moment in host.moments.items():
            patterns = host.matcher(moment)
            if not _has_current_hook(text, event, patterns, f"{program} {host.name}"):
                entry = _with_program(program, host.hook_entry(moment, for_user))
                group: dict[str, Any] = {"matcher": "|".join(patterns)} if patterns else {}
                text = jsonc.add(_without_hooks(text, event), ["hooks", event], {**group, "hooks": [entry]})
            waker = host.waker_entry(moment)
            if waker and not any(hook.is_waker for hook in _our_hooks(text, event)):
                text = jsonc.add(text, ["hooks", event], {"hooks": [_with_program(program, waker)]})
        return text

    def remove(text: str) -> str:
        for event in host.moments:
            text = _without_hooks(text, event)
        return text

    return Step(path, HOOKS, install, remove)


def json_server_step(path: Path, key: str, entry: dict[str, Any] | None, schema: str | None) -> Step:
    """The step that adds the MCP server to a JSON file.

    Our `$schema` stands last, which tells it from one that the user or the host has put first.
    """

    def install(text: str) -> str:
        if not _has_server(jsonc.get(text, [key], dict)):
            text = jsonc.add(text, [key], entry or _SERVER_ENTRY, "board")
        is_all_ours = list(jsonc.load(text)) == [key] and list(jsonc.get(text, [key], dict)) == ["board"]
        return jsonc.add(text, [], schema, "$schema") if schema and is_all_ours else text

    def remove(text: str) -> str:
        if not _is_our_server(jsonc.get(text, [key], dict).get("board")):
            return text
        has_our_schema = schema is not None and list(jsonc.load(text)) == [key, "$schema"]
        text = jsonc.delete(text, [key, "board"])
        return jsonc.delete(text, ["$schema"]) if has_our_schema and key not in jsonc.load(text) else text

    return Step(path, SERVER, install, remove)


def json_list_step(path: Path, what: str, keys: list[str], ours: list[str], beside: Sequence[str]) -> Step:
    """The step that adds `ours` to a JSON list. Those `beside` them are removed only if the user has no others."""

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


def toml_server_step(path: Path, passed_variables: list[str]) -> Step:
    entry = {**_SERVER_ENTRY, "env_vars": passed_variables}
    return Step(
        path, SERVER, lambda text: _with_toml_server(text, entry), lambda text: _without_toml_server(text, entry)
    )


def toml_setting_step(path: Path, what: str, name: str, value: str) -> Step:
    """The step that adds a setting to the MCP server in a TOML file. If the user gave it another value, that stays."""
    line = f"{tomlkit.dumps({name: value}).strip()}\n"

    def install(text: str) -> str:
        wanted = _load_toml(text)
        server = wanted["mcp_servers"].get("board")
        if not _is_our_server(server) or name in server:
            return text
        server[name] = value
        new = re.sub(_TOML_SERVER_HEADER, lambda header: header[0] + line, text, count=1, flags=re.MULTILINE)
        return new if _parses_to(new, wanted) else _edited_by_tomlkit(text, wanted, name)

    def remove(text: str) -> str:
        wanted = _load_toml(text)
        server = wanted["mcp_servers"].get("board")
        if not _is_our_server(server) or server.pop(name, None) != value:
            return text
        new = re.sub(f"({_TOML_SERVER_HEADER}){re.escape(line)}", r"\1", text, flags=re.MULTILINE)
        return new if _parses_to(new, wanted) else _edited_by_tomlkit(text, wanted, name)

    return Step(path, what, install, remove)


def _with_program(program: str, entry: dict[str, Any]) -> dict[str, Any]:
    """The hook's entry with `program` in place of `board-hook` in its commands."""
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


def _is_our_server(entry: Any) -> bool:
    return isinstance(entry, dict) and "mcp" in f"{entry.get('command')} {entry.get('args')}" and "board" in str(entry)


def _has_server(servers: dict[str, Any]) -> bool:
    """Whether our server is among these. Raises `LeftAlone` if another has its name."""
    if "board" in servers and not _is_our_server(servers["board"]):
        raise LeftAlone("it has another MCP server called board; rename that one")
    return "board" in servers


def _with_toml_server(text: str, entry: dict[str, Any]) -> str:
    wanted = _load_toml(text)
    if _has_server(wanted["mcp_servers"]):
        return text
    wanted["mcp_servers"]["board"] = entry
    new = appended(text, _as_toml_table(entry))
    if _parses_to(new, wanted):
        return new
    # The servers are an inline table, which no later table may add to.
    document: Any = tomlkit.parse(text)
    document["mcp_servers"]["board"] = tomlkit.inline_table()
    document["mcp_servers"]["board"].update(entry)
    new = tomlkit.dumps(document)
    if _parses_to(new, wanted):
        return new
    raise LeftAlone('its layout leaves no safe place; add the server board, with command "board" and args ["mcp"]')


def _without_toml_server(text: str, entry: dict[str, Any]) -> str:
    wanted = _load_toml(text)
    if not _is_our_server(wanted["mcp_servers"].pop("board", None)):
        return text
    # As text first, because tomlkit takes the comments below a table away with it.
    table = _as_toml_table(entry)
    if table in text:
        new = without(text, text.index(table), text.index(table) + len(table))
        if _parses_to(new, wanted):
            return new
    document: Any = tomlkit.parse(text)
    del document["mcp_servers"]["board"]
    new = tomlkit.dumps(document)
    if _parses_to(new, wanted) and new.count("#") == text.count("#"):
        return new
    raise LeftAlone("removing [mcp_servers.board] would lose a comment; delete that table yourself")


def _edited_by_tomlkit(text: str, wanted: dict[str, Any], name: str) -> str:
    """The text with one setting of the server changed, where that is an inline table or the user has rearranged it."""
    document: Any = tomlkit.parse(text)
    server, wanted_server = document["mcp_servers"]["board"], wanted["mcp_servers"]["board"]
    if name in wanted_server:
        server[name] = wanted_server[name]
    else:
        del server[name]
    new = tomlkit.dumps(document)
    if not _parses_to(new, wanted):
        raise LeftAlone(f"its layout leaves no safe way to change {name} of the server board; do that yourself")
    return new


def _load_toml(text: str) -> dict[str, Any]:
    try:
        settings = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise LeftAlone(f"it is not TOML: {error}; correct it") from None
    if not isinstance(settings.setdefault("mcp_servers", {}), dict):
        raise LeftAlone("mcp_servers is not a table; correct it")
    return settings


def _parses_to(text: str, settings: dict[str, Any]) -> bool:
    try:
        return _load_toml(text) == settings
    except LeftAlone:
        return False


def _as_toml_table(entry: dict[str, Any]) -> str:
    return tomlkit.dumps({"mcp_servers": {"board": entry}}).strip()
