"""A run that is stopped or killed, and agents that have to be ended."""

import random
import shutil
import signal
import time
from itertools import count

import psutil
import pytest

from tests.runner.conftest import CHECK, is_alive
from tests.support import eventually

pytestmark = pytest.mark.slow
# Leaves a process behind in each of the ways in which one can get out of sight.
SPAWNS = """
python -c 'import os, time; os.setsid(); time.sleep(600)' & echo $! >> "$OUT/pids-$TURN"
(env -i sleep 600 & echo $! >> "$OUT/pids-$TURN")
(trap '' TERM; sleep 600) & echo $! >> "$OUT/pids-$TURN"
echo $$ >> "$OUT/pids-$TURN"; echo yes > "$OUT/spawned"
"""


def assert_all_ended(job):
    eventually(lambda: not any(map(is_alive, job.await_file("pids-1").split())))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL, "reboot"])
def test_after_any_end_the_same_command_goes_on_and_nothing_is_done_twice_or_lost(job, project, how):
    job.plan("1. One\n2. Two `2.txt` (after 1)\n")
    job.task(
        2,
        f'echo $TURN >> 2.txt; if test $TURN = 1; then : > "$(git rev-parse --git-dir)/index.lock"; {SPAWNS} wait; fi',
    )
    running = job.start("--attempts", "1")
    job.await_file("spawned")
    assert "being run already" in job.run(code=3).stderr
    if how == "reboot":
        # The watchdog goes first, so the agent is left to the next run.
        watchdogs = [each for each in psutil.Process(running.pid).children() if "-m" in each.cmdline()]
        watchdogs[0].kill()
    running.send_signal(signal.SIGKILL if how == "reboot" else how)
    is_killed = how in ("reboot", signal.SIGKILL)
    said = job.finish(running, code=-9 if is_killed else 130)
    assert is_killed or "1 of 2 done. It was interrupted." in said
    assert "Its run has stopped." in project.run("status").stdout
    if how != "reboot":
        assert_all_ended(job)
    job.run("--attempts", "1")
    assert_all_ended(job)
    assert job.turns == ["1", "2", "2"] and job.landed("2.txt") == "1\n2" and "go on from it" in job.prompt(2, 2)
    assert job.leftovers() == [] and len(project.board().read(kind="taking").posts) == 2


def test_a_kill_while_work_is_committed_or_checked_starts_no_agent_again(job, project):
    job.plan("1. One\n")
    pause = "echo yes > {0}/{1}; until test -e {0}/{1}-ends; do sleep 0.05; done".format
    project.write(".git/hooks/pre-commit", f"#!/bin/sh\n{pause(job.out, 'hook')}\n").chmod(0o755)
    check = f"test ! -f 1.txt || {{ {pause(job.out, 'check')}; }}"
    for step in ("hook", "check"):
        running = job.start(check=check)
        job.await_file(step)
        running.kill()
        job.release(f"{step}-ends")
        job.finish(running, code=-9)
    job.run(check=check)
    assert job.turns == ["1"] and job.landed("1.txt") == "1"


def test_kills_at_random_lose_nothing_and_leave_the_branch_green(job, project):
    job.plan("".join(f"{n}. Write `{n}.txt`{f' (after {n - 4})' if n > 4 else ''}\n" for n in range(1, 17)))
    chance = random.Random(29)
    for kills in count():
        running = job.start("--agents", "4")
        time.sleep(chance.uniform(0.5, 1.2) + kills * 0.1)
        if running.poll() is not None:
            break
        running.kill()
        running.communicate()
    job.finish(running)
    assert kills and len(project.board().read(kind="result", limit=0).posts) == 16
    assert [job.landed(f"{n}.txt") for n in range(1, 17)] == [str(n) for n in range(1, 17)]
    assert job.leftovers() == [] and project.board().lint().ok


def test_an_attempt_that_takes_too_long_is_ended_with_all_it_started_and_does_not_land(job):
    job.plan("1. One\n")
    job.task(1, f"echo half > 1.txt; {SPAWNS} wait")
    assert "no end within 2s" in job.run("--task-timeout", "2s", "--attempts", "1", code=1).stdout
    assert not any(map(is_alive, job.await_file("pids-1").split()))
    assert job.landed("1.txt") == "" and job.project.git("show", "board-work/plan/1:1.txt") == "half"


def test_what_an_agent_leaves_running_ends_with_its_turn(job):
    job.plan("1. One\n")
    job.task(1, f"echo 1 > 1.txt; {SPAWNS}")
    job.run()
    assert_all_ended(job)


def test_a_task_that_is_cancelled_loses_its_agent_and_keeps_its_work(job, project):
    job.plan("1. One\n2. Two (after 1)\n")
    job.task(1, f"echo half > 1.txt; {SPAWNS} wait")
    running = job.start()
    job.await_file("spawned")
    project.run("task", "cancel", "plan/1", "--skip", "--as", "human")
    assert "is on board-work/plan/1" in job.finish(running)
    assert_all_ended(job)
    assert job.landed("2.txt") == "2" and project.git("show", "board-work/plan/1:1.txt") == "half"


def test_a_run_ends_when_its_time_is_up_and_goes_on_without_its_worktrees(job, project):
    project.settings('lease = "3s"')
    job.plan("1. One\n")
    job.task(1, "test $TURN = 2 && echo 2 >> 1.txt || { echo 1 > 1.txt; git add -A; git commit -qm One; sleep 600; }")
    assert "Its time of 2s was up." in job.run("--timeout", "2s", code=1).stdout
    assert "board run --job plan" in project.run("status").stdout
    job.await_state("1", "ready")
    shutil.rmtree(project.root / ".agent/worktrees")
    job.run(check=CHECK)
    assert job.landed("1.txt") == "1\n2" and job.leftovers() == []


def test_a_reader_who_goes_away_does_not_end_the_run(job):
    job.plan("1. One\n")
    running = job.start()
    running.stdout.close()
    running.stdout = None
    assert running.wait(60) == 0 and job.landed("1.txt") == "1"


def test_redacting_leaves_an_agents_files_alone(job, project):
    job.plan("1. One\n")
    job.task(1, "echo 'the word is ferry-secret' | tee 1.txt; echo yes > $OUT/written; await go")
    running = job.start()
    job.await_file("written")
    posted = project.board("Ana").post("status", "the word is ferry-secret")
    project.board("Ana").redact(posted.id, "a key")
    assert "ferry-secret" not in (project.root / ".agent/logs/run-plan-1.log").read_text()
    job.release("go")
    job.finish(running)
    assert job.landed("1.txt") == "the word is ferry-secret"


def test_a_slow_commit_hook_is_ended_with_the_run_and_costs_no_attempt(job, project):
    job.plan("1. One\n")
    hook = project.write(".git/hooks/pre-commit", f"#!/bin/sh\necho $$ > {job.out}/pids-1; sleep 600\n")
    hook.chmod(0o755)
    running = job.start("--attempts", "1")
    job.await_file("pids-1")
    running.send_signal(signal.SIGINT)
    job.finish(running, code=130)
    assert_all_ended(job)
    hook.unlink()
    job.run("--attempts", "1")
    assert job.turns == ["1"]
