"""`board run` with real hosts, from the plan to the report."""

import threading

import pytest

from tests.real_hosts.refusals import BAD_LOGIN, USAGE_LIMIT
from tests.real_hosts.runs import CHECK, Runs
from tests.real_hosts.steps import Edit, Meanwhile, Read, Say, Shell, Write
from tests.support import eventually

AGENT = "run-plan-1"
ANSWER = "Call it Barge."
EVIDENCE = "web/page.py:1:TITLE = 'broken'"


@pytest.fixture
def runs(project, new_host, tmp_path):
    found = Runs(project, tmp_path)
    yield found
    found.close()


def posts(project, kind=None):
    return project.board().read(kind=kind, limit=0).posts


def test_a_host_asks_fails_the_check_and_mends_it_in_one_session(runs, host, project):
    runs.plan("1. Rename the page `web/page.py`\n", host)
    project.run("post", "decision", "Titles are short.", "--as", "Lead")
    # The project's instructions tell every agent to ask with --wait.
    asking = runs.expect(host, 1, Shell("board post question 'Which title?' --to human --wait"))
    failing = runs.expect(host, 1, Edit("web/page.py", "Ferry", "broken"), Shell(CHECK), cue=ANSWER, after=asking)
    steps = Edit("web/page.py", "broken", "Barge"), Say("It is Barge now.")
    mending = runs.expect(host, 1, *steps, cue="This is attempt 2 of 3.", after=failing)

    runs.start()
    runs.await_line("has asked")
    assert runs.processes() == []
    project.write(project.file, project.text.replace("human: Which title?", f"human: Which title?\nA: {ANSWER}"))
    report = runs.finish()

    for script in (asking, failing, mending):
        script.check()
        # A stop that is held would show here.
        assert script.transcript[-1].news == ""
    assert "End your turn" in asking.transcript[0].result and EVIDENCE in failing.transcript[1].result
    assert EVIDENCE in mending.transcript.opening_news
    # It is one session, which has been told each thing once.
    whole = mending.transcript.first_request
    assert [whole.count(each) for each in ("Your task is", "Titles are short.", ANSWER)] == [1, 1, 1]
    assert "Your name on it" not in whole and "task next" not in whole

    steps = [(post.author, post.kind) for post in posts(project) if post.author not in ("Lead", "human", "board")]
    assert steps == [(AGENT, "taking"), (AGENT, "question"), (AGENT, "result")]
    assert [(task["owner"], task["result"]) for task in report["done"]] == [(AGENT, "It is Barge now.")]
    assert runs.landed() == ["web/page.py"] and "Barge" in project.git("show", "board/plan:web/page.py")
    assert project.git("status", "--porcelain") == "" and len(project.git("worktree", "list").splitlines()) == 1
    # Each reply has one token in and one out. Gemini is told of longer prompts.
    replies = sum(script.replies for script in (asking, failing, mending))
    assert (report["spent"]["turns"], report["spent"]["tokens"]) == (
        3,
        replies * (50_001 if host.name == "gemini" else 2),
    )


def test_a_host_at_its_usage_limit_rests_and_another_does_the_work(runs, new_host, project):
    limited, other = new_host("codex"), new_host("claude")
    runs.plan("1. Rename the page\n", limited, other)
    runs.expect(limited, 1, Write("web/begun.py"), USAGE_LIMIT)
    # Its sandbox puts files of its own into the worktree.
    runs.install(other, "bwrap", "socat")
    going_on = runs.expect(other, 1, Shell("sed -i s/Ferry/Barge/ web/page.py"), Shell("board leave"))

    report = runs.run("--attempts", "1")

    assert "codex rests for 30s, which costs no attempt" in runs.said and report["spent"]["turns"] == 2
    assert "claude runs in its sandbox" in runs.said and "back in the queue" not in going_on.transcript[1].result
    assert "The work so far is in this worktree" in going_on.transcript.first_request
    assert runs.landed() == ["web/begun.py", "web/page.py"] and posts(project, "rejection") == []


def test_three_vendors_drain_one_plan(runs, new_host, project):
    hosts = [new_host(name) for name in ("claude", "codex", "gemini")]
    runs.plan("1. One `1.txt`\n2. Two `2.txt`\n3. Three `3.txt`\n4. Sum them up (after 1, 2, 3)\n", *hosts)
    all_at_work, scripts = threading.Barrier(3, timeout=60), []
    for host in hosts:
        for label in (1, 2, 3):
            steps = Meanwhile(all_at_work.wait), Write(f"{label}.txt", f"by {host.name}\n"), Say(f"Wrote {label}.")
            scripts.append(runs.expect(host, label, *steps))
    last = runs.expect(hosts[0], 4, Read("1.txt"), Read("2.txt"), Read("3.txt"), Write("4.txt"))

    report = runs.run()

    assert sum(script.finished.is_set() and not script.error for script in scripts) == 3
    assert all(f"by {host.name}" in last.transcript.text for host in hosts)
    assert [last.transcript.first_request.count(f"Wrote {label}.") for label in (1, 2, 3)] == [1, 1, 1]
    assert runs.landed() == ["1.txt", "2.txt", "3.txt", "4.txt"] and report["spent"]["turns"] == 4


@pytest.mark.parametrize("host", ["claude", "codex"], indirect=True)
def test_a_bad_login_stops_a_host_that_would_try_on(runs, host, project):
    runs.plan("1. One\n2. Two\n", host)
    host.model.failing_with = BAD_LOGIN

    report = runs.run("--agents", "1", code=1)

    assert f"Start `{host.name}`, log in, and run again." in report["stopped"]
    assert report["spent"]["turns"] == 1 and posts(project, "rejection") == []


@pytest.mark.parametrize("host", ["codex", "copilot"], indirect=True)
def test_a_host_that_skips_our_hooks_is_stopped_and_its_work_does_not_land(runs, host, project):
    runs.plan("1. One\n2. Two\n", host)
    host.driver.distrust()
    script = runs.expect(host, 1, Edit("web/page.py", "Ferry", "Barge"), Shell("board task done plan/1 Renamed."))

    report = runs.run("--agents", "1", code=1)

    script.check()
    assert (
        "Our hook was not heard" in report["stopped"] and f"`{host.name}` in this project, trust" in report["stopped"]
    )
    assert runs.landed() == [] and report["spent"]["turns"] == 1 and posts(project, "rejection") == []


@pytest.mark.parametrize("host", ["claude"], indirect=True)
def test_the_cap_on_tokens_ends_a_run_in_the_middle_of_a_turn(runs, host, project):
    runs.plan("1. One\n2. Two\n", host)
    runs.expect(host, 1, Write("1.txt"), Read("1.txt"), Shell("tail -f 1.txt"))

    report = runs.run("--agents", "1", "--max-tokens", "5", code=1)

    assert report["stopped"] == "It has reached its cap of 5 tokens." and report["spent"]["turns"] == 1
    assert [left["why"] for left in report["left"]] == ["begun", "not begun"] and posts(project, "rejection") == []


def test_an_interrupted_run_ends_the_commands_that_hosts_would_leave_running(runs, new_host, project):
    hosts = [new_host("copilot"), new_host("opencode")]
    runs.plan("1. One\n2. Two\n", *hosts)
    for label, host in enumerate(hosts, 1):
        runs.expect(host, label, Shell("tail -f plan.md"))

    runs.start()
    eventually(lambda: sum(line.startswith("tail -f") for line in runs.processes()) == 2, 60)
    runs.interrupt()
    report = runs.finish(code=130)

    assert [left["why"] for left in report["left"]] == ["begun", "begun"] and posts(project, "rejection") == []
