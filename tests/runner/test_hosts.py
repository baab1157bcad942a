"""A host's troubles that a real one would take too long to show. A small program stands in for Claude Code."""

import io
import os
import shutil

import pytest

from board.runner import supervisor, workers
from board.runner.display import Lines
from board.runner.options import Options
from board.runner.run import context_for, run_job
from tests.runner.conftest import CHECK, is_alive
from tests.support import SCRIPTS

pytestmark = pytest.mark.slow

# What the scripted agent needs in order to pass for the host. Its session is named after the turn that began it.
HOST = """\
#!/bin/sh
OUT='{out}'; echo "$*" >> "$OUT/arguments"
SESSION=$(echo "$*" | sed -n 's/.*--resume=//p'); SESSION=${{SESSION:-session-$(wc -l < "$OUT/arguments" | tr -d ' ')}}
emit() {{ printf '{{"session_id": "%s", "cwd": "%s", %s}}\\n' "$SESSION" "$PWD" "$1"; }}
hook() {{ emit '"hook_event_name": "SessionStart", "source": "'"$1"'"' | board-hook claude > "$OUT/hook-$1"; }}
begin() {{ hook startup & while kill -0 $! 2> /dev/null; do emit '"type": "system"'; sleep 0.1; done; }}
finish() {{ emit '"type": "result", "result": "Done.", "usage": {{"input_tokens": 10}}'; }}
fail() {{ emit '"type": "result", "is_error": true, "result": "No luck.", "api_error_status": '"$1"; exit 1; }}
. "$OUT/agent.sh"
"""
WORK = "echo fine > 1.txt; finish"


@pytest.fixture
def run(job, project, monkeypatch):
    """Runs a plan of one task in this process, where the times are short. Gives the report and the lines."""
    program = project.write(job.out / "claude", HOST.format(out=job.out))
    program.chmod(0o755)
    tools = job.out / "tools"
    tools.mkdir()
    for name in ("git", "sh", "sed", "wc", "tr", "dirname", "grep", "cat", "sleep"):
        (tools / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, (job.out, SCRIPTS, tools))))
    monkeypatch.chdir(project.root)
    monkeypatch.setattr(workers, "_FIRST_REST", 0.1)
    monkeypatch.setattr(supervisor, "_LOOK_EVERY", 0.05)
    project.run("setup", "claude")
    job.plan("1. One\n   In the usual way.\n")

    def run(script, attempts=1):
        job.task(1, script)
        display = Lines(said := io.StringIO())
        options = Options("plan.md", None, [], None, 1, CHECK, False, None, [], attempts, 60, 60, None)
        return run_job(context_for(None, None, display.notify, False), options, display), said.getvalue()

    return run


def resumed(job):
    """The session with which each turn went on, if any."""
    return [line.partition("--resume=")[2] for line in (job.out / "arguments").read_text().splitlines()]


def test_a_silent_host_is_ended_with_its_commands_and_the_next_attempt_goes_on(run, job, monkeypatch):
    monkeypatch.setattr(supervisor, "_LONGEST_SILENCE", 3.0)
    hang = 'echo begun > 0.txt; sleep 600 & echo $! > "$OUT/pid"; wait'
    report, said = run(f"begin; if test $TURN = 1; then {hang}; else {WORK}; fi", attempts=2)

    assert "attempt 1 failed: Its agent was silent for 3s" in said and not is_alive(job.await_file("pid"))
    assert report.is_complete and (job.landed("0.txt"), job.landed("1.txt")) == ("begun", "fine")
    assert resumed(job) == ["", "session-1"]
    # Its model never spoke, and may not have seen the first prompt.
    assert "In the usual way." in job.prompt(1, 2)


def test_a_host_that_fails_before_it_works_costs_no_attempt(run, job):
    report, said = run(f"begin; test $TURN -gt 3 || fail 500; {WORK}")

    assert report.is_complete and said.count("which costs no attempt: No luck.") == 3
    assert resumed(job) == [""] * 4


def test_a_host_that_never_gets_to_work_is_stopped(run, job):
    report, _ = run("echo 'error: unknown option' >&2; exit 2")

    assert "It keeps failing before it gets to work: error: unknown option" in report.stopped
    assert [left.why for left in report.left] == ["begun"] and len(job.turns) == 4


def test_a_host_that_fails_at_work_has_used_an_attempt(run, job):
    working = """emit '"type": "assistant", "message": {"usage": {"input_tokens": 5}}'"""
    report, _ = run(f"begin; echo half > 1.txt; {working}; fail 500")

    assert "Its host failed: No luck." in report.left[0].why and job.landed("1.txt") == ""


def test_a_host_rests_longer_each_time_and_then_goes_on_in_its_session(run, job, monkeypatch):
    monkeypatch.setattr(workers, "_LONGEST_REST", 0.4)
    monkeypatch.setattr(supervisor, "write_duration", str)
    report, said = run(f"begin; test $TURN -gt 5 || fail 429; {WORK}")

    rests = [line.split("rests for ")[1].split(",")[0] for line in said.splitlines() if "rests for" in line]
    assert rests == ["0.1", "0.2", "0.4", "0.4", "0.4"]
    assert report.is_complete and resumed(job) == ["", *["session-1"] * 5] and report.spent.tokens == 10


def test_a_host_whose_hook_is_not_heard_is_ended_while_it_works(run, job, monkeypatch):
    monkeypatch.setattr(supervisor, "_HOOK_HEARD_WITHIN", 0.2)
    report, _ = run("""echo unguarded > 1.txt; emit '"type": "system"'; sleep 600""")

    assert "Our hook was not heard" in report.stopped and job.landed("1.txt") == "" and job.turns == ["1"]


def test_a_session_is_told_each_thing_once_and_its_task_again_after_a_compaction(run, job, project):
    project.run("post", "decision", "Prices are cents.", "--as", "Lead")
    first = "echo broken > 1.txt; hook compact; finish"
    report, _ = run(f"begin; case $TURN in 1) {first};; 2) finish;; *) {WORK};; esac", attempts=3)

    assert report.is_complete
    assert "1.txt:broken" in job.prompt(1, 2) and "1.txt:broken" not in job.prompt(1, 3)
    for old in ("In the usual way.", "Prices are cents."):
        assert old in job.prompt(1) and old not in job.prompt(1, 2) + (job.out / "hook-startup").read_text()
    briefing = (job.out / "hook-compact").read_text()
    assert "In the usual way." in briefing and "Prices are cents." in briefing
    assert "task next" not in briefing and "task done" not in briefing


def test_a_new_session_gets_the_evidence_from_before_an_attempt_that_changed_nothing(job):
    job.plan("1. One\n")
    job.task(1, "case $TURN in 1) echo broken > 1.txt;; 3) echo fine > 1.txt;; esac")
    job.run()
    assert "1.txt:broken" in job.prompt(1, 3) and "The attempt changed nothing." in job.prompt(1, 3)
