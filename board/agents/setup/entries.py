"""Our entries in the hosts' settings: the hooks and the MCP server. One that the user has adjusted is kept."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomlkit

from board.agents import hosts
from board.agents.hosts import Host
from board.agents.setup import jsonc
from board.agents.setup.steps import LeftAlone, Step, appended, without

_SERVER = {"command": "board", "args": ["mcp"]}
# Codex gives a server only the variables that are named.
_CODEX_SERVER = {**_SERVER, "env_vars": ["BOARD_AGENT", "BOARD_FILE"]}
_CODEX_TABLE = tomlkit.dumps({"mcp_servers": {"board": _CODEX_SERVER}}).strip()
_TIMEOUT_SECONDS = 30


def hooks_step(root: Path, host: Host) -> Step:
    def install(text: str) -> str:
        for event, kind in host.events.items():
            tools = list(host.edit_tools) if kind == hosts.BEFORE_TOOL else []
            matchers = [matcher for _, matcher in _our_hooks(text, event)]
            if not matchers or not all(any(_matches(each, tool) for each in matchers) for tool in tools):
                group = {"matcher": "|".join(tools)} if tools else {}
                text = jsonc.add(_without_hooks(text, event), ["hooks", event], {**group, "hooks": [_hook(host, kind)]})
        return text

    def remove(text: str) -> str:
        for event in host.events:
            text = _without_hooks(text, event)
        return text

    return Step(root / host.hooks_file, "the hooks", install, remove)


def json_server_step(path: Path) -> Step:
    def install(text: str) -> str:
        return (
            text
            if _has_server(jsonc.get(text, ["mcpServers"], dict))
            else jsonc.add(text, ["mcpServers"], _SERVER, "board")
        )

    def remove(text: str) -> str:
        is_there = _is_our_server(jsonc.get(text, ["mcpServers"], dict).get("board"))
        return jsonc.delete(text, ["mcpServers", "board"]) if is_there else text

    return Step(path, "the MCP server", install, remove)


def toml_server_step(path: Path) -> Step:
    return Step(path, "the MCP server", _with_toml_server, _without_toml_server)


def _hook(host: Host, kind: str) -> dict[str, Any]:
    if host.name == "gemini":
        # Gemini would take "command not found" for a refusal of every edit. This spelling suits PowerShell too.
        return {"type": "command", "command": "board-hook gemini ; exit 0", "timeout": _TIMEOUT_SECONDS * 1000}
    # Codex allows the end of a session no more than this.
    timeout = 3 if (host.name, kind) == ("codex", hosts.END) else _TIMEOUT_SECONDS
    return {"type": "command", "command": f"board-hook {host.name}", "timeout": timeout}


def _our_hooks(text: str, event: str) -> Iterator[tuple[jsonc.Keys, Any]]:
    """The keys of each, or of its group if it is alone there, and its matcher."""
    for number, group in enumerate(jsonc.get(text, ["hooks", event], list)):
        handlers = group.get("hooks") if isinstance(group, dict) else None
        for at, handler in enumerate(handlers) if isinstance(handlers, list) else ():
            command = str(handler.get("command")) if isinstance(handler, dict) else ""
            if re.search(rf"""(?<![\w-])board-hook(\.exe)?["']?\s+({"|".join(hosts.HOSTS)})\b""", command):
                inner: jsonc.Keys = ["hooks", at] if len(group["hooks"]) > 1 else []
                yield ["hooks", event, number, *inner], group.get("matcher")


def _without_hooks(text: str, event: str) -> str:
    while found := next(_our_hooks(text, event), None):
        text = jsonc.delete(text, found[0])
    return text


def _matches(matcher: Any, tool: str) -> bool:
    try:
        return matcher in (None, "", "*") or re.fullmatch(str(matcher), tool) is not None
    except re.error:
        return False


def _is_our_server(entry: Any) -> bool:
    return isinstance(entry, dict) and "mcp" in str(entry.get("args")) and "board" in str(entry)


def _has_server(servers: dict[str, Any]) -> bool:
    if "board" in servers and not _is_our_server(servers["board"]):
        raise LeftAlone("it has another MCP server called board; rename that one")
    return "board" in servers


def _toml(text: str) -> dict[str, Any]:
    try:
        settings = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise LeftAlone(f"it is not TOML: {error}; correct it") from None
    if not isinstance(settings.setdefault("mcp_servers", {}), dict):
        raise LeftAlone("mcp_servers is not a table; correct it")
    return settings


def _means(text: str, settings: dict[str, Any]) -> bool:
    try:
        return _toml(text) == settings
    except LeftAlone:
        return False


def _with_toml_server(text: str) -> str:
    settings = _toml(text)
    if _has_server(settings["mcp_servers"]):
        return text
    settings["mcp_servers"]["board"] = _CODEX_SERVER
    if _means(new := appended(text, _CODEX_TABLE), settings):
        return new
    # The servers are an inline table, which no later table may add to.
    document: Any = tomlkit.parse(text)
    document["mcp_servers"]["board"] = tomlkit.inline_table()
    document["mcp_servers"]["board"].update(_CODEX_SERVER)
    if _means(new := tomlkit.dumps(document), settings):
        return new
    raise LeftAlone('its layout leaves no safe place; add the server board, with command "board" and args ["mcp"]')


def _without_toml_server(text: str) -> str:
    settings = _toml(text)
    if not _is_our_server(settings["mcp_servers"].pop("board", None)):
        return text
    # As text first, because tomlkit takes the comments below a table away with it.
    at = text.find(_CODEX_TABLE)
    if at >= 0 and _means(new := without(text, at, at + len(_CODEX_TABLE)), settings):
        return new
    document: Any = tomlkit.parse(text)
    del document["mcp_servers"]["board"]
    if _means(new := tomlkit.dumps(document), settings) and new.count("#") == text.count("#"):
        return new
    raise LeftAlone("removing [mcp_servers.board] would lose a comment; delete that table yourself")
