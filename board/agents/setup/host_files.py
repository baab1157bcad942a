"""Which hosts are in use, which files each of them reads, and what each leaves for the user to do."""

from __future__ import annotations

import json
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from board.agents.hosts import HOSTS
from board.agents.setup import entries, jsonc
from board.agents.setup.steps import Block, LeftAlone, Step, text_of
from board.storage.locate import Place
from board.storage.templates import template

# Cursor runs Claude Code's hooks.
_SIGNS = {
    "claude": (".claude", "CLAUDE.md", ".cursor"),
    "codex": (".codex", "AGENTS.override.md"),
    "gemini": (".gemini", "GEMINI.md"),
}
_COMMENT = "<!-- {} -->"
_OUR_SKILL = "source: agent-board"
TO_TRUST = {
    "claude": "Claude Code: start a new session, and approve the project's hooks and its MCP server `board`.",
    "codex": "Codex: trust this project, then trust the hooks in /hooks. It skips them until you do.",
    "gemini": "Gemini CLI: trust this folder, and start a new session.",
}


def in_project(root: Path) -> list[str]:
    return [host for host, signs in _SIGNS.items() if any((root / sign).exists() for sign in signs)]


def in_use(root: Path) -> list[str]:
    """Those that have files in the project or the home folder, or a program on the path."""
    found = in_project(root)
    return [host for host in HOSTS if host in found or shutil.which(host) or (Path.home() / f".{host}").is_dir()]


def installed(root: Path) -> list[str]:
    return [name for name, host in HOSTS.items() if "board-hook" in text_of(root / host.hooks_file)]


def steps_for(root: Path, host: str) -> list[Step]:
    hooks = entries.hooks_step(root, HOSTS[host])
    if host == "claude":
        return [hooks, entries.json_server_step(root / ".mcp.json"), _skill(root / ".claude"), *_for_claude(root)]
    if host == "codex":
        # Codex reads the override instead of AGENTS.md.
        names = ["AGENTS.md", *["AGENTS.override.md"] * (root / "AGENTS.override.md").exists()]
        server = entries.toml_server_step(root / ".codex/config.toml")
        return [hooks, server, _skill(root / ".agents"), *(instructions(root / name) for name in names)]
    return [hooks, entries.json_server_step(hooks.path), _skill(root / ".agents"), instructions(_gemini_reads(root))]


def instructions(path: Path) -> Step:
    body = template("AGENTS_BLOCK.md")
    return Block(body, _COMMENT, gap="\n").step(path, "the instructions")


def sandbox_advice(place: Place, host: str) -> str | None:
    """A sandbox lets a shell write only in its own worktree, and the board is in the main one."""
    folder = json.dumps(os.path.dirname(place.file), ensure_ascii=False)
    setting = {
        "claude": f'.claude/settings.local.json: {{"sandbox": {{"filesystem": {{"allowWrite": [{folder}]}}}}}}',
        "codex": f"~/.codex/config.toml, above any table: sandbox_workspace_write.writable_roots = [{folder}]",
    }.get(host)
    return setting and f"For a sandboxed {host} in a linked worktree, put this in {setting}"


def _skill(folder: Path) -> Step:
    def install(text: str) -> str:
        if text and _OUR_SKILL not in text:
            raise LeftAlone("it is another skill called board; rename that one")
        skill = template("SKILL.md")
        return text if text.split() == skill.split() else skill

    return Step(folder / "skills/board/SKILL.md", "the skill", install, lambda text: "" if _OUR_SKILL in text else text)


def _for_claude(root: Path) -> list[Step]:
    """A CLAUDE.md of the user's is not made to import an AGENTS.md that it has done without."""
    path, shared = root / "CLAUDE.md", instructions(root / "AGENTS.md")

    def imports(text: str) -> bool:
        return re.search(r"(?m)^@(\./)?AGENTS\.md\s*$", text) is not None

    if path.is_symlink() or (text_of(path) and not imports(text_of(path))):
        return [instructions(path)]
    block = Block("@AGENTS.md", _COMMENT, gap="\n")
    pointer = Step(
        path, "an import of AGENTS.md", lambda text: text if imports(text) else block.install(text), block.remove
    )
    return [shared, pointer]


def _gemini_reads(root: Path) -> Path:
    listed = None
    with suppress(LeftAlone):
        listed = jsonc.get(text_of(root / HOSTS["gemini"].hooks_file), ["context"], dict).get("fileName")
    given = listed if isinstance(listed, list) else [listed]
    names = [name for name in given if isinstance(name, str) and re.fullmatch(r"\w[\w. -]*", name)]
    return root / ("AGENTS.md" if "AGENTS.md" in names else next(iter(names), "GEMINI.md"))
