import subprocess

import pytest

from board.setup import run
from board.setup.suggested_check import RISK, suggest
from tests.support import needs_git, needs_posix

pytestmark = [needs_git, needs_posix]

NODE = {"package.json": '{"scripts": {"test": "jest; touch owned"}}'}
UV = {"uv.lock": "", "tests/test_a.py": ""}
IN_VENV = ".venv/bin/python -m pytest"
PIP = "python3 -m venv .venv && .venv/bin/python -m pip install"
POETRY = "env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_IN_PROJECT=true poetry install"
EXTRAS = '[project.optional-dependencies]\ntest = ["pytest"]\n"$(touch owned)" = ["pytest"]'


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            UV | {"pyproject.toml": '[dependency-groups]\ndev = ["pytest"]'},
            ("uv run python -m pytest", "uv sync --locked"),
        ),
        (UV | {"pyproject.toml": EXTRAS}, ("uv run --all-extras python -m pytest", "uv sync --locked --all-extras")),
        (UV | {"pyproject.toml": "not [toml"}, ("uv run --with pytest python -m pytest", "uv sync --locked")),
        ({"poetry.lock": 'name = "pytest"', "pytest.ini": ""}, (IN_VENV, POETRY)),
        ({"pyproject.toml": EXTRAS, "Makefile": "test:\n\tpytest"}, (IN_VENV, f'{PIP} -e ".[test]" pytest')),
        ({"requirements.txt": "pytest"}, (IN_VENV, f"{PIP} -r requirements.txt pytest")),
        (NODE | {"package-lock.json": ""}, ("CI=true npm test", "npm ci")),
        (NODE | {"package-lock.json": "", ".gitignore": "*-lock.json"}, ("CI=true npm test", "npm install")),
        (NODE | {"pnpm-lock.yaml": ""}, ("CI=true pnpm test", "pnpm install --frozen-lockfile")),
        (NODE | {"yarn.lock": "", ".yarnrc.yml": ""}, ("CI=true yarn test", "yarn install --immutable")),
        (NODE | {"bun.lock": ""}, ("CI=true bun run test", "bun install --frozen-lockfile")),
        (NODE | {"Cargo.toml": ""}, ("CI=true npm test && cargo test --workspace", "npm install")),
        ({"go.mod": ""}, ("go test ./...", "")),
        ({"gradlew": "", "build.gradle": ""}, ("./gradlew test", "")),
        ({"pom.xml": ""}, ("mvn --batch-mode test", "")),
        ({"Makefile": "all:\ntest: all\n"}, ("make test", "")),
        ({"justfile": "test *args:\n"}, ("just test", "")),
        ({"Makefile": "test := 1\ntests:\n", "justfile": "test := '1'"}, None),
        ({"package.json": '{"scripts": {"test": "echo Error: no test specified && exit 1"}}'}, None),
        ({"package.json": '{"scripts": []}', "pyproject.toml": "project = 1"}, None),
        ({"package.json": "[" * 100_000}, None),
    ],
)
def test_the_suggestion_fits_the_project_and_has_none_of_its_text(project, files, expected):
    for name, text in files.items():
        project.write(name, text)
    assert suggest(str(project.root)) == expected


def checks(project):
    report = project.json("doctor")
    return [check for check in report["checks"] if check["name"] == "check"]


def test_setup_and_doctor_suggest_a_line_that_works_and_set_nothing(project):
    project.write("pyproject.toml", EXTRAS)
    step = run.install(project.context(), ["claude"], is_dry=False).to_do[-1]
    [note] = checks(project)
    assert note["state"] == "note" and RISK in note["message"] and RISK in step and step.endswith(note["fix"])
    assert "board." not in project.git("config", "--list")

    subprocess.run(note["fix"], shell=True, cwd=project.root, check=True)
    assert [check["message"] for check in checks(project)] == [
        f'board.prepare is: {PIP} -e ".[test]" pytest',
        f"board.check is: {IN_VENV}",
        RISK,
    ]
    assert "board.check" not in str(run.install(project.context(), ["claude"], is_dry=False).to_do)


def test_a_preparation_that_is_set_is_not_replaced(project):
    project.write("package.json", NODE["package.json"]), project.git("config", "board.prepare", "make deps")
    step = run.install(project.context(), ["claude"], is_dry=True).to_do[-1]
    assert step.endswith(": git config board.check 'CI=true npm test'")
