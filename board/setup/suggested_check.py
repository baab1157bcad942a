"""Suggesting a `board.check` that fits a project. Its files only choose among commands that are written here."""

import json
import os
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from board.actions.landing.config import owners_values
from board.git.run import Git, GitFailed
from board.wording import quoted

RISK = "A check runs code that agents wrote, with no prompt and perhaps outside their sandbox."
_LARGEST_FILE = 1_000_000
_VENV_PYTHON = ".venv/Scripts/python" if os.name == "nt" else ".venv/bin/python"
_REQUIREMENTS = ("requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt")
_EXTRAS = ("test", "tests", "testing", "dev")
_NODE_TOOLS = {
    "pnpm-lock.yaml": ("pnpm test", "pnpm install --frozen-lockfile"),
    ".yarnrc.yml": ("yarn test", "yarn install --immutable"),
    "yarn.lock": ("yarn test", "yarn install --frozen-lockfile"),
    "bun.lock": ("bun run test", "bun install --frozen-lockfile"),
    "bun.lockb": ("bun run test", "bun install --frozen-lockfile"),
    "package-lock.json": ("npm test", "npm ci"),
    "package.json": ("npm test", "npm install"),
}
# These fetch what they need by themselves. Of each group, the first file that is there counts.
_BUILD_TOOLS = (
    {"Cargo.toml": "cargo test --workspace"},
    {"go.mod": "go test ./..."},
    {
        "gradlew": "./gradlew test",
        "mvnw": "./mvnw --batch-mode test",
        "build.gradle": "gradle test",
        "build.gradle.kts": "gradle test",
        "pom.xml": "mvn --batch-mode test",
    },
)
_MAKE = ("make test", r"(?m)^test[ \t]*::?(?![:=])")
_JUST = ("just test", r"(?m)^@?test(?: [^:\n]*)?:(?!=)")
_RUNNERS = {"GNUmakefile": _MAKE, "Makefile": _MAKE, "makefile": _MAKE, "justfile": _JUST, "Justfile": _JUST}


class Suggestion(NamedTuple):
    """A `board.check`, and the `board.prepare` that it needs in a fresh worktree, if any."""

    check: str
    prepare: str = ""


class Advice(NamedTuple):
    """What to tell the owner of a clone that has no check, and the `command` that sets one."""

    text: str
    command: str


def configured(root: str) -> dict[str, str]:
    """The checks and preparations in the clone's git config, by key."""
    try:
        values = owners_values(Git(root))
    except GitFailed:
        return {}
    return {key: value for key, value in values.items() if key.endswith((".check", ".prepare")) and value.strip()}


def advice(root: str) -> Advice | None:
    """What to say of the clone with this worktree. None if it has a check."""
    settings = configured(root)
    if "board.check" in settings:
        return None
    found = suggest(root) or Suggestion("YOUR TEST COMMAND")
    commands = [f"git config board.check {quoted(found.check)}"]
    if found.prepare and "board.prepare" not in settings:
        commands.insert(0, f"git config board.prepare {quoted(found.prepare)}")
    text = f"No check is set, so tasks land untested. {RISK} If you accept that, set one in your own terminal"
    return Advice(text, " && ".join(commands))


def suggest(root: str) -> Suggestion | None:
    """The tests of each language in the project's top folder, or else its `test` target. None if none is found."""
    files = _Files(root)
    found = [each for each in (_python(files), _node(files)) if each]
    for tools in _BUILD_TOOLS:
        found += [Suggestion(command) for name, command in tools.items() if files.has(name)][:1]
    # A target comes last, since nothing says what it needs, or which install of the project it tests.
    targets = [Suggestion(command) for name, (command, rule) in _RUNNERS.items() if re.search(rule, files.text(name))]
    if not found:
        return next(iter(targets), None)
    return Suggestion(" && ".join(each.check for each in found), " && ".join(filter(None, (e.prepare for e in found))))


class _Files:
    """The files of a project's top folder that a fresh worktree would have too."""

    def __init__(self, root: str) -> None:
        self.root = Path(root)
        ignored = Git(root).optional("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        self._ignored = set((ignored or "").split("\0"))

    def has(self, name: str) -> bool:
        return name not in self._ignored and os.path.isfile(self.root / name)

    def text(self, name: str) -> str:
        """The file's text. Empty if there is none, or it is a link, which may lead out of the project."""
        if not self.has(name) or os.path.islink(self.root / name):
            return ""
        try:
            with open(self.root / name, encoding="utf-8-sig", errors="replace") as file:
                return file.read(_LARGEST_FILE)
        except OSError:
            return ""

    def parsed(self, name: str, parse: Callable[[str], Any]) -> Any:
        try:
            return parse(self.text(name))
        except (ValueError, RecursionError):
            return None


def _at(data: Any, *keys: str) -> Any:
    """What lies under these keys. Empty if nothing does."""
    for key in keys:
        data = data.get(key, "") if isinstance(data, dict) else ""
    return data


def _python(files: _Files) -> Suggestion | None:
    """Pytest in an environment of the worktree's own. The one on the PATH may test the main checkout's code."""
    settings = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", *_REQUIREMENTS)
    is_named = files.has("pytest.ini") or files.has("conftest.py") or any("pytest" in files.text(n) for n in settings)
    if not (is_named or any(any(files.root.glob(f"{folder}test_*.py")) for folder in ("", "tests/", "test/"))):
        return None
    project = files.parsed("pyproject.toml", tomllib.loads)
    extras, groups = _at(project, "project", "optional-dependencies"), _at(project, "dependency-groups")
    if files.has("uv.lock"):
        usual = (_at(project, "project", "dependencies"), _at(groups, "dev"), _at(project, "tool", "uv"))
        places = {"": usual, " --all-groups": groups, " --all-extras": extras}
        option = next((option for option, listed in places.items() if "pytest" in str(listed)), None)
        run = "uv run --with pytest" if option is None else f"uv run{option}"
        return Suggestion(f"{run} python -m pytest", f"uv sync --locked{option or ''}")
    check = f"{_VENV_PYTHON} -m pytest"
    if files.has("poetry.lock") and "pytest" in files.text("poetry.lock"):
        # Poetry would install into the environment that is active, and so point that at the worktree.
        poetry = "env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_IN_PROJECT=true poetry"
        return Suggestion(check, f"{poetry} install{' --all-extras' if 'pytest' in str(extras) else ''}")
    wanted = [f"-r {name}" for name in _REQUIREMENTS if files.has(name)]
    if files.has("setup.py") or _at(project, "project") or _at(project, "build-system"):
        named = ",".join(extra for extra in _EXTRAS if _at(extras, extra))
        wanted.append(f'-e ".[{named}]"' if named else "-e .")
    python = "python" if os.name == "nt" else "python3"
    return Suggestion(check, f"{python} -m venv .venv && {_VENV_PYTHON} -m pip install {' '.join([*wanted, 'pytest'])}")


def _node(files: _Files) -> Suggestion | None:
    script = _at(files.parsed("package.json", json.loads), "scripts", "test")
    # `npm init` writes a script that only fails.
    if not script or "no test specified" in str(script):
        return None
    test, install = next(commands for name, commands in _NODE_TOOLS.items() if files.has(name))
    # Without this, some runners watch for changes and never end.
    return Suggestion(f"CI=true {test}", install)
