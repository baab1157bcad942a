"""Keeping the project's markdown formatters out of `.agent/`, where they would break the seals of posts."""

import re
from pathlib import Path
from typing import NamedTuple

from board.setup import jsonc
from board.setup.steps import Block, Step, text_of

_WHAT = "a rule to skip .agent/"
_PRE_COMMIT = ".pre-commit-config.yaml"
_CLI2 = ".markdownlint-cli2"
_IGNORE = Block(".agent/")
_EXCLUDE = Block(r"exclude: ^\.agent/")


class _IgnoreFile(NamedTuple):
    """A formatter's file of paths to skip, one a line."""

    name: str
    # The project uses the formatter if a manifest has this word, or if a file matches one of these globs.
    tool: str
    settings_globs: tuple[str, ...]


class _JsonList(NamedTuple):
    """A formatter's JSON settings: the keys of its list of paths to skip, and what is added to that."""

    file_names: tuple[str, ...]
    keys: tuple[str, ...]
    pattern: str


_IGNORE_FILES = (
    _IgnoreFile(".prettierignore", tool="prettier", settings_globs=(".prettier*", "prettier.config.*")),
    _IgnoreFile(".markdownlintignore", tool="markdownlint", settings_globs=(".markdownlint*",)),
)
_JSON_LISTS = (
    _JsonList(
        ("dprint.json", "dprint.jsonc", ".dprint.json", ".dprint.jsonc"), keys=("excludes",), pattern=".agent/**"
    ),
    _JsonList(("deno.json", "deno.jsonc"), keys=("fmt", "exclude"), pattern=".agent/"),
    _JsonList((".markdownlint-cli2.jsonc",), keys=("ignores",), pattern=".agent/**"),
)


def steps(root: Path) -> list[Step]:
    """A step for each formatter that the project uses."""
    found = []
    for ignore_file in _IGNORE_FILES:
        if _is_used(ignore_file, root):
            found.append(_ignore_file_step(root / ignore_file.name))
    for json_list in _JSON_LISTS:
        for name in json_list.file_names:
            if (root / name).exists():
                found.append(_json_list_step(root / name, json_list.keys, json_list.pattern))
    if "markdownlint-cli2" in _manifests(root) and not list(root.glob(f"{_CLI2}.*")):
        # It does not read `.markdownlintignore`.
        found.append(_json_list_step(root / f"{_CLI2}.jsonc", ("ignores",), ".agent/**"))
    if _pre_commit_runs_a_formatter(root):
        found.append(Step(root / _PRE_COMMIT, _WHAT, install=_exclude_from_pre_commit, remove=_EXCLUDE.remove))
    return found


def advice(root: Path) -> list[str]:
    """What to do by hand, for the formatters whose settings cannot be changed safely."""
    lines = []
    pre_commit_after_setup = _exclude_from_pre_commit(text_of(root / _PRE_COMMIT))
    if _pre_commit_runs_a_formatter(root) and ".agent" not in pre_commit_after_setup:
        lines.append(rf"Add ^\.agent/ to the `exclude` pattern in {_PRE_COMMIT}.")
    for settings in sorted(root.glob(f"{_CLI2}.*")):
        if settings.suffix != ".jsonc" and ".agent" not in text_of(settings):
            lines.append(f"Add .agent/** to `ignores` in {settings.name}.")
    # On an older Python, mdformat stops with an error if its settings hold `exclude`.
    mdformat_settings = root / ".mdformat.toml"
    if mdformat_settings.exists() and ".agent" not in text_of(mdformat_settings):
        lines.append(
            'Keep mdformat out of .agent/. On Python 3.13 or later, put in .mdformat.toml: exclude = [".agent/**"]'
        )
    return lines


def _manifests(root: Path) -> str:
    """The text of the files in which a project names its tools."""
    return text_of(root / "package.json") + text_of(root / _PRE_COMMIT)


def _is_used(ignore_file: _IgnoreFile, root: Path) -> bool:
    if ignore_file.tool in _manifests(root):
        return True
    return any(list(root.glob(pattern)) for pattern in ignore_file.settings_globs)


def _pre_commit_runs_a_formatter(root: Path) -> bool:
    """Whether pre-commit runs a formatter, or did at an earlier setup, whose block must still be removable."""
    return re.search("prettier|mdformat|markdownlint|dprint|board:begin", text_of(root / _PRE_COMMIT)) is not None


def _exclude_from_pre_commit(text: str) -> str:
    """Add a top-level `exclude`, but only where the YAML certainly stays valid."""
    has_top_level_keys = re.search(r"(?m)^repos:", text)
    has_exclude = re.search(r"""(?m)^["']?exclude["']?\s*:""", text)
    has_end_of_document = re.search(r"(?m)^\.\.\.", text)
    if has_top_level_keys and not has_exclude and not has_end_of_document:
        return _EXCLUDE.install(text)
    return text


def _ignore_file_step(path: Path) -> Step:
    def install(text: str) -> str:
        is_ignored_already = re.search(r"(?m)^/?\.agent(/|/\*\*)?\s*$", text)
        return text if is_ignored_already else _IGNORE.install(text)

    return Step(path, _WHAT, install=install, remove=_IGNORE.remove)


def _json_list_step(path: Path, keys: tuple[str, ...], pattern: str) -> Step:
    def install(text: str) -> str:
        if pattern in jsonc.get(text, keys, list):
            return text
        return jsonc.add(text, keys, pattern)

    def remove(text: str) -> str:
        patterns = jsonc.get(text, keys, list)
        if pattern not in patterns:
            return text
        # An emptied file would be deleted, but even empty settings tell the formatter that the project uses it.
        return jsonc.delete(text, [*keys, patterns.index(pattern)]) or "{}\n"

    return Step(path, _WHAT, install=install, remove=remove)
