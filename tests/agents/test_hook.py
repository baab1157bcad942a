"""`board-hook` as a host runs it: a process of its own for every event."""

import json
import os
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.agents.simulated import HOOK, HOSTS, Agent
from tests.support import HAS_GIT

NEVER_LOADED = {"typer", "rich", "click", "markdown_it", "jsonschema", "tomlkit", "mcp"}
SLOW_TO_LOAD = {"typing", "dataclasses", "pathlib", "hashlib", "board.actions", "board.document"}


def modules_loaded(session, event, **fields):
    code = "import sys, board.agents.hook as hook; hook.answer_standard_input(); print(*sys.modules, file=sys.stderr)"
    payload = json.dumps(session.payload(event, **fields))
    done = subprocess.run([sys.executable, "-c", code, session.host], input=payload, capture_output=True, text=True)
    at_start = subprocess.check_output([sys.executable, "-c", "import sys; print(*sys.modules)"], text=True)
    return set(done.stderr.split()) - set(at_start.split())


def failures(project):
    return project.file.with_name("board.md.hook-failures.log").read_text()


@pytest.mark.slow
def test_sessions_of_all_hosts_race_and_no_two_are_ever_in_one_file(project):
    project.run("setup", *HOSTS)
    # As in a fresh clone: the first hooks also race to make the board and its sidecar.
    for path in project.file.parent.iterdir():
        path.unlink()
    sessions = [Agent(host, project.root, f"{host}-{n}", is_process=True) for n in range(2) for host in HOSTS]
    files, rounds, together = ["a.py", "src/b.py"], 3, threading.Barrier(len(sessions), timeout=120)
    entries = []

    def work(number):
        session = sessions[number]
        for turn in range(rounds):
            together.wait()
            wanted = files[:: 1 if number % 2 else -1]
            entries.extend((turn, path) for path in wanted if session.refusal(path, whole=turn == 1) is None)
            # Whoever got in stays in until all have tried.
            together.wait()
            session.stop()

    with ThreadPoolExecutor(len(sessions)) as pool:
        list(pool.map(work, range(len(sessions))))
    assert Counter(entries) == {(turn, path): 1 for turn in range(rounds) for path in files}
    faults = [check["name"] for check in project.json("doctor", code=None)["checks"] if check["state"] == "fault"]
    assert faults == ([] if HAS_GIT else ["git"])


def test_usual_steps_load_next_to_nothing(project):
    project.board().init()
    session = Agent("claude", project.root, "s1").start()
    session.shell().claim("claimed.py")
    first = modules_loaded(session, "PreToolUse", **session.edit_call("a.py"))
    assert "board.actions.claims.guard" in first
    assert not first & NEVER_LOADED
    assert session.refusal("claimed.py") is session.after_tool() is None
    project.board("Bo").post("status", "A post that changes no claim.")
    for path in ("a.py", "claimed.py"):
        assert not modules_loaded(session, "PreToolUse", **session.edit_call(path)) & (NEVER_LOADED | SLOW_TO_LOAD)
    assert session.after_tool() is None
    assert not modules_loaded(session, "PostToolUse", tool_name="Bash") & (NEVER_LOADED | SLOW_TO_LOAD)


def test_a_refusal_loads_no_heavy_library(project):
    project.settings("rate_limit = 100")
    project.board("Bo").claim("a.py")
    session = Agent("claude", project.root, "s1").start()
    loaded = modules_loaded(session, "PreToolUse", **session.edit_call("a.py"))
    assert "board.actions.claims.guard" in loaded
    assert not loaded & {*NEVER_LOADED, "locket", "tree_sitter", "board.actions.claims.uncommitted"}


@pytest.mark.parametrize(
    "payload",
    [
        b"",
        b"\xff{",
        b"[]",
        b'{"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Edit", "tool_input": 7}',
    ],
)
def test_bad_payload_lets_the_agent_carry_on_and_leaves_a_trace(payload, project):
    project.board().init()
    done = subprocess.run([HOOK, "claude"], input=payload, capture_output=True, cwd=project.root)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert "claude: " in failures(project)
    assert project.git("status", "--porcelain") == ""


def test_unknown_host_does_not_block(project):
    project.board().init()
    done = subprocess.run([HOOK, "claud"], input=b"{}", capture_output=True, cwd=project.root)
    assert (done.returncode, done.stdout) == (0, b"")
    assert "claude|codex|gemini" in failures(project)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [(".agent/board.toml", "leese = 1", "leese"), (".agent/temp/board.md", b"\xff\0", "UTF")],
)
def test_broken_file_lets_the_agent_carry_on_and_doctor_says_why(name, content, cause, project):
    project.board().init()
    project.write(name, content)
    assert Agent("gemini", project.root, "s1").refusal("a.py") is None
    checks = {check["name"]: check for check in project.json("doctor", code=1)["checks"]}
    assert cause in checks["hook failures"]["message"]


def test_broken_settings_do_not_open_a_claimed_file(project):
    project.board("Bo").claim("a.py")
    project.settings("leese = 1")
    assert "Bo holds a.py" in Agent("claude", project.root, "s1").refusal("a.py")


def test_without_a_sidecar_claims_still_guard_and_nothing_repeats(project):
    project.board("Bo").claim("a.py")
    project.board("Bo").post("question", "Anyone?")
    for path in project.file.parent.glob("board.md.sqlite*"):
        path.unlink()
    project.file.with_name("board.md.sqlite").mkdir()
    session = Agent("claude", project.root, "s1").start()
    assert len(session.warnings) == 1 and "only claims guard files" in session.warnings[0]
    project.board("Bo").post("question", "You?", to=session.name)
    assert session.refusal("a.py")
    assert session.after_tool() is session.stop() is None
    assert len(session.warnings) == 1 and "only claims guard files" in failures(project)


def test_project_that_was_not_set_up_is_not_touched(project):
    session = Agent("claude", project.root, "s1")
    assert session.send("SessionStart") is session.refusal("a.py") is None
    assert os.listdir(project.root) == [".git"]


def test_news_stays_new_if_the_host_has_gone(project):
    project.board().init()
    session = Agent("claude", project.root, "s1").start()
    project.board("Bo").post("question", "Which port?", to=session.name)
    process = subprocess.Popen([HOOK, "claude"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdout.close()
    with process.stdin:
        process.stdin.write(json.dumps(session.payload("UserPromptSubmit")).encode())
    assert process.wait() == 0
    assert "Which port?" in session.prompt()


def test_edit_never_waits_for_the_remote(project):
    project.board().init()
    project.settings('remote = "origin"')
    session = Agent("claude", project.root, "s1")
    assert not modules_loaded(session, "PreToolUse", **session.edit_call("a.py")) & {"subprocess", "socket"}
    assert Agent("gemini", project.root, "s2").refusal("a.py")
