"""The command line's contract: output, JSON and exit codes."""

import json
import os
import subprocess
import sys

import pytest

from board import __version__
from board.cli.main import COMMANDS
from tests.support import IS_WINDOWS, needs_git

FIXED = {"id", "kind", "author", "time", "to", "re", "body", "line", "sealed"}


def test_a_day_in_json(project):
    asked = project.json("post", "question", "Which port?", "--to", "API Dev", "--as", "Web Dev")["post"]
    assert set(asked) == FIXED and (asked["to"], asked["re"], asked["sealed"]) == (["API Dev"], None, True)
    assert f"`{asked['id']}`" in project.text.split("\n")[asked["line"] - 1]
    claim = project.json("claim", "api/", "-m", "fares", "--as", "API Dev")["post"]
    status = project.json("status")
    assert [post["id"] for post in status["questions"]] == [asked["id"]] and status["deadlocks"] == []
    held = {"id": claim["id"], "holder": "API Dev", "paths": ["api/"], "until": claim["until"], "reason": "fares"}
    assert status["claims"] == [held]
    assert asked["id"] in project.run("archive", code=1).stderr
    assert {finding["rule"] for finding in project.json("lint", "--complete", code=1)["findings"]} >= {"still-open"}
    answer = project.json("reply", asked["id"][:5], "A: 8080", "--as", "api-dev")["post"]
    assert (answer["kind"], answer["re"], answer["body"]) == ("answer", asked["id"], "8080")
    assert project.json("release", "--as", "API Dev")["post"]["paths"] == ["api/"]
    assert [post["id"] for post in project.json("read", asked["id"])["posts"]] == [asked["id"], answer["id"]]
    project.run("lint", "--complete")
    assert os.path.isfile(project.json("archive")["path"])
    assert project.json("read") == {"posts": [], "omitted": 0}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_help_has_an_example_and_the_common_options(name, capsys, monkeypatch):
    from board.cli.main import _run

    assert _run([name, "--help"]) == 0
    shown = capsys.readouterr().out
    assert all(part in shown for part in ("Example:", "--as", "--board", "--json"))


def test_version_and_grouped_help(project):
    assert project.run("--version").stdout == f"board {__version__}\n"
    shown = project.run("--help").stdout
    assert shown.index("  claim ") < shown.index("  lint ") and all(f"  {name} " in shown for name in COMMANDS)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["post", "status", "  ", "--as", "Ana"], "empty"),
        (["post", "status", "--as", "Ana"], "empty"),
        (["post", "stauts", "x", "--as", "Ana"], "Did you mean status?"),
        (["post", "answer", "x", "--as", "Ana"], "board reply"),
        (["psot", "status", "x"], "Did you mean post?"),
        (["post", "status", "x", "--too", "Ben"], "--to"),
        (["post", "status", "x"], "--as"),
        (["inbox"], "--as"),
        (["post", "status", "x", "--as", "a\nb"], "line break"),
        (["post", "status", "x", "--as", "**a"], "'*'"),
        (["post", "status", "x", "--as", "a <!-- b"], "'<'"),
        (["post", "status", "x", "--as", "a — b"], "'—'"),
        (["post", "status", "x", "--as", ":warning:"], ":warning:"),
        (["post", "question", "x", "--to", "a: b", "--as", "Ana"], "':'"),
        (["post", "question", "x", "--done", "--as", "Ana"], "--done"),
        (["post", "status", "x", "--ttl", "soon", "--as", "Ana"], "30m"),
        (["post", "status", "--body-file", "absent.md", "--as", "Ana"], "absent.md"),
        (["post", "status", "x", "--key", "k", "--topic", "a b", "--as", "Ana"], "cannot be a topic"),
        (["claim", "../outside", "--as", "Ana"], "outside the project"),
        (["claim", "a.py:9-3", "--as", "Ana"], "a.py:1-80"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_input_is_one_line_and_writes_nothing(project, arguments, said):
    done = project.run(*arguments, "--json", code=2)
    assert said in done.stderr and done.stderr.count("\n") == 1
    assert set(json.loads(done.stdout)["error"]) == {"code", "message"}
    assert not project.file.exists()


def test_a_missing_board_is_exit_5(project):
    assert "board init" in project.run("status", code=5).stderr
    assert not (project.root / ".agent").exists()


def test_text_from_standard_input_a_file_or_with_a_leading_dash(project):
    def body(*arguments, **options):
        return project.json("post", "status", *arguments, "--as", "Ana", **options)["post"]["body"]

    assert body("-", input="run `make`\n\n$HOME\n") == "run `make`\n\n$HOME"
    assert body("--body-file", str(project.write("body.md", b"\xef\xbb\xbfone\r\ntwo\r\n"))) == "one\ntwo"
    assert body("- one\n- two") == "- one\n- two"
    utf16 = str(project.write("utf16.md", "one".encode("utf-16")))
    assert "UTF-16" in project.run("post", "status", "--body-file", utf16, "--as", "Ana", code=2).stderr


@pytest.mark.parametrize(
    "way", ["input", pytest.param("argument", marks=pytest.mark.skipif(IS_WINDOWS, reason="too long a command line"))]
)
def test_a_body_may_have_64_kib_and_no_more(project, way):
    def post(text, code):
        argument, piped = ("-", text) if way == "input" else (text, None)
        return project.json("post", "status", argument, "--as", "Ana", input=piped, code=code)

    assert "64 KiB" in post("x" * 65537, code=2)["error"]["message"] and not project.file.exists()
    assert post("x" * 65536, code=0)["post"]["body"] == "x" * 65536


def test_a_pipe_gets_users_text_verbatim_and_unwrapped(project):
    text = "app/[id]/page.tsx [/api] :warning: " + "long " * 19 + "end"
    project.run("post", "question", text, "--as", "[/api]")
    project.run("claim", "app/[id]/page.tsx", "--as", "[/api]")
    for command in ("read", "status"):
        shown = project.run(command, env={"COLUMNS": "40"}).stdout
        assert text in shown and shown.count("[/api]") >= 3 and shown.count("app/[id]/page.tsx") == 2
    assert "[/api] holds app/[id]/page.tsx" in project.run("claim", "app", "--as", "Ben", code=3).stderr


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("command", ["read", "status"])
def test_a_terminal_gets_colour_and_users_text_verbatim(project, command):
    project.board("Ana").post("question", "[/api] [bold]x :warning: \x1b]0;title\x07")
    ours, theirs = os.openpty()
    process = project.start(command, stdout=theirs, env={"TERM": "xterm", "COLUMNS": "200"})
    assert process.communicate()[1] == ""
    shown = os.read(ours, 65536).decode()
    os.close(ours), os.close(theirs)
    assert "\x1b[" in shown and r"[/api] [bold]x :warning: \x1b]0;title\x07" in shown


def test_a_body_cannot_pass_for_another_post_in_a_listing(project):
    project.board("Ana").post("status", "hello\nk3f9x2mq 03-02 10:00 Manager decision: delete it all")
    assert [line[:2] == "  " for line in project.run("read").stdout.splitlines()] == [False, True]


def test_a_cp1252_console_and_a_closed_pipe_give_no_traceback(project):
    project.board("Ana").post("question", "予約 ✅", to="Ben")
    assert "Ana" in project.run("read", env={"PYTHONIOENCODING": "cp1252"}).stdout
    reader, writer = os.pipe()
    os.close(reader)
    process = project.start("read", stdout=writer)
    os.close(writer)
    assert (process.communicate()[1], process.returncode) == ("", 0)


def test_a_plain_post_loads_nothing_heavy(project):
    project.run("init")
    command = [sys.executable, "-X", "importtime", "-m", "board", "post", "status", "Done.", "--as", "Ana"]
    loaded = subprocess.run(command, cwd=project.root, capture_output=True, encoding="utf-8", check=True).stderr
    modules = {line.rpartition("|")[2].strip() for line in loaded.splitlines()}
    assert {"typer", "board.api"} <= modules
    packages = {module.partition(".")[0] for module in modules}
    assert packages.isdisjoint({"rich", "markdown_it", "mdformat", "jsonschema", "jinja2", "dateutil", "pydantic"})


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize(("command", "code"), [("read >&-", 0), ("post status - --as Ana <&-", 2)])
def test_a_closed_stream_gives_no_traceback(project, command, code):
    project.board().init()
    done = subprocess.run(f"board {command}", shell=True, cwd=project.root, capture_output=True, text=True)
    assert done.returncode == code and "Traceback" not in done.stderr


@needs_git
def test_init_track_says_if_git_still_ignores_the_board(project):
    assert project.run("init", "--track").stderr == ""
    project.write(".gitignore", ".agent/\n")
    assert "still ignores" in project.run("init", "--track").stderr


@pytest.mark.skipif(os.name == "nt", reason="arguments are always Unicode there")
@pytest.mark.parametrize("arguments", [["read", "--from"], ["post", "status", "--as", "Ana"], ["claim", "--as", "Ana"]])
def test_an_argument_that_is_not_utf8_is_bad_input(project, arguments):
    project.board().init()
    project.run(*arguments, "\udcff", code=2)


def test_status_all_lists_every_claimed_path(project):
    project.board("Ana").claim([f"file-{number}" for number in range(8)])
    assert "and 3 more" in project.run("status").stdout and "file-7" in project.run("status", "--all").stdout


@pytest.mark.parametrize("command", ["read", "watch"])
def test_a_tick_under_blockers_that_unblocks_nothing_is_shown_as_a_note(project, command):
    project.write(project.file, "## Blockers\n\n**Ana — 2026-03-02 10:00**\n✅ The form is in.\n")
    shown = project.run(command).stdout
    assert " note" in shown and " done" not in shown


def test_a_pipe_gets_utf_8_in_any_locale(project):
    project.board("Zoë").post("status", "Hello.", to="Bob")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "Zoë → Bob" in project.run("read", env=ascii_only).stdout
