"""Keeping the project's markdown formatters out of `.agent/`, where they would break the seals of posts."""

from __future__ import annotations

import re
from pathlib import Path

from board.agents.setup import jsonc
from board.agents.setup.steps import Block, Step, text_of

_WHAT = "a rule to skip .agent/"
_PRE_COMMIT = ".pre-commit-config.yaml"
_IGNORE = Block(".agent/")
_EXCLUDE = Block(r"exclude: ^\.agent/")
# Each ignore file, a word that shows its tool in a manifest, and the files that show it by existing.
_IGNORE_FILES = {
    ".prettierignore": ("prettier", (".prettier*", "prettier.config.*")),
    ".markdownlintignore": ("markdownlint", (".markdownlint*",)),
}
_JSON_LISTS = {
    **{f"{dot}dprint.{suffix}": ["excludes"] for dot in ("", ".") for suffix in ("json", "jsonc")},
    **dict.fromkeys(("deno.json", "deno.jsonc"), ["fmt", "exclude"]),  # noqa: RUF024 - never changed
    ".markdownlint-cli2.jsonc": ["ignores"],
}


def steps(root: Path) -> list[Step]:
    manifests = text_of(root / "package.json") + text_of(root / _PRE_COMMIT)
    found = [
        _ignore_file(root / name)
        for name, (word, signs) in _IGNORE_FILES.items()
        if word in manifests or any(any(root.glob(sign)) for sign in signs)
    ]
    found += [_json_list(root / name, keys) for name, keys in _JSON_LISTS.items() if (root / name).exists()]
    if _pre_commit_formats(root):
        found.append(Step(root / _PRE_COMMIT, _WHAT, _exclude_from_pre_commit, _EXCLUDE.remove))
    return found


def advice(root: Path) -> list[str]:
    """For the formatters that cannot be told safely."""
    said, hooks = [], text_of(root / _PRE_COMMIT)
    if _pre_commit_formats(root) and ".agent" not in _exclude_from_pre_commit(hooks):
        said.append(rf"Add ^\.agent/ to the `exclude` pattern in {_PRE_COMMIT}.")
    # On an older Python, mdformat stops with an error if its settings hold `exclude`.
    if (root / ".mdformat.toml").exists() and ".agent" not in text_of(root / ".mdformat.toml"):
        said.append(
            'Keep mdformat out of .agent/. On Python 3.13 or later, put in .mdformat.toml: exclude = [".agent/**"]'
        )
    return said


def _pre_commit_formats(root: Path) -> bool:
    return re.search("prettier|mdformat|markdownlint|dprint|board:begin", text_of(root / _PRE_COMMIT)) is not None


def _exclude_from_pre_commit(text: str) -> str:
    """Only where one more top-level key is certainly valid."""
    is_plain = re.search(r"(?m)^repos:", text) and not re.search(r"""(?m)^(["']?exclude["']?\s*:|\.\.\.)""", text)
    return _EXCLUDE.install(text) if is_plain else text


def _ignore_file(path: Path) -> Step:
    def install(text: str) -> str:
        return text if re.search(r"(?m)^/?\.agent(/|/\*\*)?\s*$", text) else _IGNORE.install(text)

    return Step(path, _WHAT, install, _IGNORE.remove)


def _json_list(path: Path, keys: list[str]) -> Step:
    pattern = ".agent/" if path.name.startswith("deno") else ".agent/**"

    def install(text: str) -> str:
        return text if pattern in jsonc.get(text, keys, list) else jsonc.add(text, keys, pattern)

    def remove(text: str) -> str:
        listed = jsonc.get(text, keys, list)
        # Even an empty settings file marks the project as the tool's.
        return (jsonc.delete(text, [*keys, listed.index(pattern)]) or "{}\n") if pattern in listed else text

    return Step(path, _WHAT, install, remove)
