"""The lines are run by a real shell, with a `board` that only prints what it was given."""

import json
import os
import subprocess
import sys

import pytest

from board.agents.shell_line import hides_input, hides_need_for_consent, is_only_coordination, with_session
from board.hosts.shell_words import may_hide_input, may_need_consent
from tests.support import needs_posix

ECHO = f"""#!{sys.executable}
import json, os, sys
print(json.dumps([os.environ.get("BOARD_SESSION"), sys.argv[1:]]))
"""
SESSION = "s 1'$x"


@pytest.fixture
def calls(tmp_path):
    """Runs a line, and returns the session and the arguments of each call of `board`."""
    (tmp_path / "board").write_text(ECHO)
    (tmp_path / "board").chmod(0o755)

    def run(line):
        environment = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
        output = subprocess.check_output(["sh", "-c", line], env=environment, cwd=tmp_path, text=True)
        found = []
        for session, arguments in map(json.loads, output.splitlines()):
            if "--session" in arguments:
                position = arguments.index("--session")
                session = arguments[position + 1]
                del arguments[position : position + 2]
            found.append((session, arguments))
        return found

    return run


@needs_posix
@pytest.mark.parametrize(
    "line",
    [
        "board status",
        "board --as Ana status",
        "./board post status 'board claim a; board release' && board inbox | cat",
        'cd . ; X=1 board post status "a \\" board b"\nboard release',
        "if true; then board status 2>&1; fi",
        "board post status \\\n  'two lines'",
        "board post status --body-file - <<'END'\nboard claim x\nEND\nboard release",
        'echo "$(board status)"',
        "(board status)",
        "board status # then board release",
    ],
)
def test_every_call_is_signed_and_nothing_else_changes(line, calls):
    before = calls(line)
    assert before
    assert calls(with_session(line, SESSION)) == [(SESSION, arguments) for _, arguments in before]
    assert with_session(with_session(line, SESSION), SESSION) == with_session(line, SESSION)


@pytest.mark.parametrize("line", ["ls board", "echo 'board status'", "git commit -m 'x; board post'", "dashboard up"])
def test_a_line_that_only_mentions_board_is_left_alone(line):
    assert with_session(line, SESSION) == line


@pytest.mark.parametrize(
    "line", ["board status", "board claim a.py -m 'why; $(not) run *' && board inbox", 'board post status "Done? Yes."']
)
def test_coordination(line):
    assert is_only_coordination(line)


@pytest.mark.parametrize(
    "line",
    [
        "",
        "board",
        "board setup",
        "board --as Ana redact x",
        "./board status",
        "X=1 board status",
        "board status; rm a",
        "board status > a.py",
        "board status | sh",
        "board post status `id`",
        'board post status "$(id)"',
        'board post status "$SECRET"',
        "board post status --body-file=/etc/passwd",
        "board post status '--body'-file x",
        "board post status --body-\\\nfile x",
        'board post status "--body-\\\nfile" x',
        "board post status --bo{dy,}-file x",
        "board post status *",
        "board post status 'unclosed",
    ],
)
def test_anything_more_is_not_coordination(line):
    assert not is_only_coordination(line)


@pytest.mark.parametrize(
    "line",
    [
        "board post status --body-\\\nfile x",
        "board post status --body-'file' x",
        "board post status --bo\\ard x",
        "board post status --body-f{i,}le x",
        "board post status --body-f*",
        "board post status $'--body-\\x66ile' x",
        'board post status "$SECRET"',
        "board post status ${SECRET}",
        "board post status `cat x`",
        "board post status - < x",
        "cat x | timeout 5 'board' post status -",
        "cat x | board post status - 3<<'END'\nText.\nEND",
        "cat x | board post status '-'",
        "{ board post status -; } < x",
        "board post status - <<END\n$SECRET\nEND",
        "board post status - <<'END'\nText.\nEND\nboard post status $SECRET",
        "board status # it's\nboard post status $SECRET # it's",
        "(cd api; time board post status $SECRET)",
        "export BOARD_FILE=x; board post status Text.",
    ],
)
def test_input_that_the_line_does_not_show(line):
    assert may_hide_input(line) and hides_input(line)


@pytest.mark.parametrize(
    "line",
    [
        "board claim src/*.py -m 'for $5 < `x`'",
        "board post status 'It'\\''s done.' --to='API Dev'",
        'board post status "It costs \\$5."',
        "board post status \\\n  Text. # a comment",
        "board post status --body-file x",
        "board post status - <<'END'\n$5\nboard post status $X\nEND",
        "board post status - <<END\nText.\nEND\nboard inbox",
        "board status | grep $NAME; echo $?",
        "board claim api/ && (cd api; make)",
        'git commit -m "Let board post take $TEXT"',
    ],
)
def test_input_that_the_line_shows(line):
    assert not hides_input(line)


@pytest.mark.parametrize(
    ("line", "is_hidden"),
    [
        ("board sync", False),
        ("board status && board --allow-secret post status 'For $5.'", False),
        ("board post status sync > log", False),
        ("board --as sync status", False),
        ("board post status - <<'END'\nboard sync\nEND", False),
        ("board --as Ana sync", True),
        ("board --json --allow-secret post status x", True),
        ('board --allow-secret post status "$KEY"', True),
        ("board sy\\nc", True),
        ("board sync 2>&1", True),
        ("X=1 board setup", True),
        ("uv run board archive", True),
        ("echo $(board sync)", True),
    ],
)
def test_a_need_for_consent_that_a_rule_for_prefixes_would_miss(line, is_hidden):
    assert may_need_consent(line) and hides_need_for_consent(line) == is_hidden
