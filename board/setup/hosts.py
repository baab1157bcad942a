"""Turning what a host's file asks for into steps, and finding which hosts are in use."""

import json
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from board.hosts.host import Host
from board.hosts.registry import all_hosts
from board.setup import entries, jsonc
from board.setup.steps import Block, LeftAlone, Step, Workspace, text_of
from board.store.place import Place
from board.store.templates import template

_MARKDOWN_COMMENT = "<!-- {} -->"
_WRITTEN_BY_US = "Written by `board setup`"
_OUR_SKILL = "source: agent-board"


class ProjectFiles:
    """The `Project` that hosts' files look at."""

    def __init__(self, place: Place) -> None:
        self.root = Path(place.worktree)
        self.main_worktree = place.root if place.root != place.worktree else None

    def full_path(self, path: str) -> str:
        return str(self.root / os.path.expanduser(path))

    def exists(self, path: str) -> bool:
        return os.path.exists(self.full_path(path))

    def is_link(self, path: str) -> bool:
        return os.path.islink(self.full_path(path))

    def text_of(self, path: str) -> str:
        return text_of(Path(self.full_path(path)))

    def json_of(self, path: str) -> dict[str, Any]:
        try:
            return jsonc.load(self.text_of(path))
        except LeftAlone:
            return {}


class _Plan:
    """The `Plan` that a host's file fills. Steps that have no name of their own are said to be for the `purpose`."""

    def __init__(self, project: ProjectFiles, host: Host, purpose: str) -> None:
        self._project = project
        self._host = host
        self._purpose = purpose
        self.steps: list[Step] = []

    def hooks_in_settings(self, path: str, for_user: bool) -> None:
        self.steps.append(entries.hooks_step(self._path(path), self._host, for_user))

    def own_json_file(self, path: str, content: dict[str, Any]) -> None:
        self._own_file(path, json.dumps(content, indent=2) + "\n", marker="board-hook")

    def own_script(self, path: str, template_name: str, values: Mapping[str, Any]) -> None:
        text = template(template_name)
        for name, value in values.items():
            text = text.replace("{{" + name + "}}", json.dumps(value))
        self._own_file(path, text, marker=_WRITTEN_BY_US)

    def own_text(self, path: str, text: str) -> None:
        self._own_file(path, f"# {_WRITTEN_BY_US}, which replaces any change.\n{text}\n", marker=_WRITTEN_BY_US)

    def json_list_entries(self, path: str, keys: list[str], ours: list[str], beside: Sequence[str] = ()) -> None:
        self.steps.append(entries.json_list_step(self._path(path), self._purpose, keys, ours, beside))

    def server_in_json(
        self, path: str, key: str = "mcpServers", entry: dict[str, Any] | None = None, schema: str | None = None
    ) -> None:
        self.steps.append(entries.json_server_step(self._path(path), key, entry, schema))

    def server_in_toml(self, path: str, passed_variables: list[str]) -> None:
        self.steps.append(entries.toml_server_step(self._path(path), passed_variables))

    def server_setting_in_toml(self, path: str, name: str, value: str) -> None:
        self.steps.append(entries.toml_setting_step(self._path(path), self._purpose, name, value))

    def skill(self, folder: str) -> None:
        path = self._path(f"{folder}/skills/board/SKILL.md")
        self.steps.append(_own_file_step(path, "the skill", template("SKILL.md"), _OUR_SKILL, noun="skill"))

    def instructions(self, path: str) -> None:
        self.steps.append(instructions_step(self._path(path)))

    def markdown_line(self, path: str, what: str, line: str, pattern: str) -> None:
        block = Block(line, _MARKDOWN_COMMENT, gap="\n")

        def install(text: str) -> str:
            return text if re.search(pattern, text) else block.install(text)

        self.steps.append(Step(self._path(path), what, install, block.remove))

    def _own_file(self, path: str, text: str, marker: str) -> None:
        self.steps.append(_own_file_step(self._path(path), self._purpose, text, marker, noun="file"))

    def _path(self, path: str) -> Path:
        return Path(self._project.full_path(_as_moved(self._host, path)))


def steps_for(project: ProjectFiles, host: Host, for_user: bool = False) -> list[Step]:
    """All the steps for one host, in the order of installing.

    Those for what is allowed come last, and are called `entries.ALLOWED`.
    """
    needed, allowed = _Plan(project, host, entries.HOOKS), _Plan(project, host, entries.ALLOWED)
    if not for_user:
        host.install_hooks(needed, host.hooks_file, for_user)
        host.set_up(project, needed)
    elif host.user_hooks_file:
        host.install_hooks(needed, host.user_hooks_file, for_user)
    host.allow(allowed, for_user)
    return needed.steps + allowed.steps


def steps_for_subfolders(project: ProjectFiles, host: Host) -> list[Step]:
    """The steps for hooks in the user's own settings, if the host does not find the project's from a subfolder."""
    steps = [] if host.finds_hooks_from_subfolder else steps_for(project, host, for_user=True)
    return [step for step in steps if step.what == entries.HOOKS]


def instructions_step(path: Path) -> Step:
    return Block(template("AGENTS_BLOCK.md"), _MARKDOWN_COMMENT, gap="\n").step(path, "the instructions")


def in_project(project: ProjectFiles) -> list[Host]:
    """The hosts that have files in the project."""
    return [host for host in all_hosts() if any(project.exists(path) for path in host.signs)]


def in_use(project: ProjectFiles) -> list[Host]:
    """The hosts that have files in the project or the home folder, or a program on the path."""
    found = in_project(project)
    return [
        host
        for host in all_hosts()
        if host in found or shutil.which(host.name) or os.path.isdir(Path.home() / f".{host.name}")
    ]


def installed(project: ProjectFiles) -> list[Host]:
    """The hosts whose settings in the project have our hooks."""
    return [host for host in all_hosts() if "board-hook" in project.text_of(host.hooks_file)]


def has_outdated_hooks(project: ProjectFiles, host: Host) -> bool:
    """Whether the project has the host's hooks, and `board setup` would change them."""
    workspace = Workspace(project.root, is_dry=True)
    steps = [step for step in steps_for(project, host) if step.what == entries.HOOKS]
    return host.has_project_hooks(str(project.root)) and any(workspace.apply(step).action == "added" for step in steps)


def has_user_hooks(project: ProjectFiles, host: Host) -> bool:
    return host.user_hooks_file is not None and "board-hook" in project.text_of(_as_moved(host, host.user_hooks_file))


def home_workspace(is_dry: bool) -> Workspace:
    return Workspace(Path.home(), is_dry, shown_as="~/")


def sandbox_advice(place: Place, hosts: list[Host]) -> list[str]:
    """For each host that has a sandbox, the setting that lets its shell write to the board.

    A sandbox lets a shell write only in its own worktree, and the board is in the main one.
    """
    folder = json.dumps(os.path.dirname(place.file), ensure_ascii=False)
    advice = []
    for host in hosts:
        if setting := host.sandbox_setting(folder):
            advice.append(f"For a sandboxed {host.name} in a linked worktree or a subfolder, put this in {setting}")
    return advice


def _as_moved(host: Host, path: str) -> str:
    """A path of the user's, where the environment has put its folder."""
    if host.movable_folder:
        folder, variable = host.movable_folder
        if path.startswith(f"{folder}/") and os.environ.get(variable):
            return os.environ[variable] + path.removeprefix(folder)
    return path


def _own_file_step(path: Path, what: str, wanted: str, marker: str, noun: str) -> Step:
    """The step that writes a whole file. One that is there already is ours only if it has the `marker`."""

    def install(text: str) -> str:
        if text and marker not in text:
            raise LeftAlone(f"it is another {noun} called board; rename that one")
        # A formatter may have wrapped or spaced it.
        return text if "".join(text.split()) == "".join(wanted.split()) else wanted

    return Step(path, what, install, lambda text: "" if marker in text else text)
