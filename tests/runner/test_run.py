"""A run from its plan to its report."""

import json
import shutil
from pathlib import Path

import pytest

from tests.runner.conftest import CHECK
from tests.support import eventually

slow = pytest.mark.slow


def test_a_plan_is_worked_through_and_nothing_of_the_persons_is_touched(job, project):
    job.plan("1. One `1.txt`\n2. Two `2.txt`\n3. Three (after 1, 2)\n   Its `<b>` and $(touch pwned).\n", mine="old")
    project.write("mine.txt", "uncommitted")
    project.run("post", "decision", "Prices are cents.", "--as", "Lead")
    job.task(
        3, 'cat 1.txt 2.txt > 3.txt; echo "$BOARD_AGENT $BOARD_TASK" >> 3.txt; mkdir __pycache__; : >__pycache__/x'
    )

    said = job.run().stdout

    assert job.landed("3.txt") == "1\n2\nrun-plan-3 plan/3" and sorted(job.turns) == ["1", "2", "3"]
    assert project.git("ls-tree", "-r", "--name-only", "board/plan").split() == [
        *("1.txt", "2.txt", "3.txt", "mine.txt", "plan.md")
    ]
    assert [(task.landed, task.checked) for task in job.tasks().values()] == [(True, True)] * 3
    assert (project.git("rev-parse", "HEAD"), project.git("status", "--porcelain")) == (job.base, "M mine.txt")
    assert job.leftovers() == [] and project.git("config", "board.plan.check") == CHECK
    for part in (
        "Its `<b>` and $(touch pwned).",
        "plan.md",
        "Wrote 1.",
        "Prices are cents.",
        CHECK,
        "task fail plan/3",
    ):
        assert part in job.prompt(3)
    for part in (
        "uncommitted changes to mine.txt",
        "3 of 3 done",
        "3 turns",
        "To take the result: git merge board/plan",
    ):
        assert part in said
    assert "Wrote 1." in (project.root / ".agent/logs/run-plan-1.log").read_text()
    assert len(project.board().read(limit=0).posts) == 2 + 3 * 3 and project.board().lint().ok
    assert [agent.name for agent in project.board().status().agents] == ["Lead"]

    assert "0 turns" in job.run().stdout and len(job.turns) == 3


def test_a_red_check_goes_back_with_its_evidence_and_then_fails_the_task_alone(job, project):
    job.plan("1. One\n2. Two\n3. Three (after 2)\n")
    job.task(1, 'test $TURN = 1 && echo broken > 1.txt || echo "mended" > 1.txt')
    job.task(2, 'echo "broken $TURN" > 2.txt')

    report = json.loads(job.run("--attempts", "2", "--json", code=1).stdout)

    assert "1.txt:broken" in job.prompt(1, 2) and "attempt 2 of 2" in job.prompt(1, 2)
    assert job.landed("1.txt") == "mended" and sorted(job.turns) == ["1", "1", "2", "2"]
    assert "broken" not in project.git("log", "--first-parent", "-m", "-p", "board/plan")
    assert [task["label"] for task in report["done"]] == ["1"] and report["merge"] == "git merge board/plan"
    failed, waiting = report["left"]
    assert failed["why"].startswith("failed: 2 attempts failed. The last: The check failed")
    assert failed["command"].startswith("board task redo plan/2 WHY") and waiting["task"]["state"] == "waiting"
    assert job.leftovers() == [failed["branch"]] and project.git("show", f"{failed['branch']}:2.txt") == "broken 2"

    project.run("task", "redo", "plan/2", "Try gently.", "--as", "human")
    job.task(2, "sed s/broken/gentle/ 2.txt > new && mv new 2.txt")
    job.run("--attempts", "2")
    assert "Try gently." in job.prompt(2, 3) and job.landed("2.txt") == "gentle 2" and job.leftovers() == []


@slow
def test_work_that_is_green_alone_and_red_together_does_not_land(job):
    job.plan("1. Left\n2. Right\n")
    job.task(1, "await prompt-2-1; : > left.txt")
    job.task(2, "await go; test -f left.txt && mv right.txt fits.txt || : > right.txt")
    running = job.start()
    job.await_state("1", "done")
    job.release("go")
    job.finish(running)
    assert job.project.git("ls-tree", "--name-only", "board/plan").split() == ["fits.txt", "left.txt", "plan.md"]


@slow
def test_a_conflict_is_merged_into_the_agents_worktree_and_markers_never_land(job):
    job.plan("1. One\n2. Two\n", shared="first\n")
    job.task(1, "await prompt-2-1; echo one > shared.txt")
    job.task(
        2,
        """await go; case $TURN in
        1) echo two > shared.txt;;
        2) cp shared.txt "$OUT/seen"; echo more >> shared.txt;;
        3) echo one and two > shared.txt;;
        esac""",
    )
    running = job.start()
    job.await_state("1", "done")
    job.release("go")
    job.finish(running)
    assert "Resolve the conflicts in shared.txt" in job.prompt(2, 2) and "<<<<<<<" in job.await_file("seen")
    assert "markers are left in shared.txt" in job.prompt(2, 3) and job.landed("shared.txt") == "one and two"


@slow
def test_an_attempt_that_changes_nothing_fails_unless_the_agent_says_done(job):
    job.plan("1. Idle\n2. Look\n3. Revert\n4. Stubborn\n5. Early\n6. Own\n7. Honest\n")
    job.task(1, "echo All tests pass.")
    job.task(2, 'board task done "$BOARD_TASK" "It was there."; board task next 2> "$OUT/next"')
    job.task(3, "test $TURN = 1 && echo broken > 3.txt || rm 3.txt")
    job.task(4, "test $TURN = 2 || echo broken > 4.txt")
    job.task(5, 'echo 5 > 5.txt; board task done "$BOARD_TASK" "In its own words." 2> "$OUT/early"; exit 3')
    job.task(6, 'echo 6 > 6.txt; git add -A; git commit -qm Six; board task done "$BOARD_TASK" Itself. > "$OUT/own"')
    job.task(7, 'echo half > 7.txt; board task fail "$BOARD_TASK" "There is no such API."')
    job.run("--attempts", "2", code=1)
    tasks = job.tasks()
    for label in "134":
        assert tasks[label].result == "2 attempts failed. The last: The attempt changed nothing."
    assert (tasks["2"].state, tasks["2"].landed) == ("done", False) and "End your turn" in job.await_file("next")
    assert (tasks["5"].result, tasks["5"].checked) == ("In its own words.", True)
    assert tasks["6"].checked and all("End your turn" in job.await_file(name) for name in ("early", "own"))
    assert (tasks["7"].result, job.turns.count("7")) == ("There is no such API.", 1)
    assert job.project.git("show", "board-work/plan/7:7.txt") == "half"


@slow
def test_an_exit_code_proves_nothing_but_without_a_check_a_failure_does_not_land(job):
    job.plan("1. One\n2. Two\n")
    job.task(1, "echo $TURN > 1.txt; exit 1")
    job.task(2, "echo $TURN > 2.txt; test $TURN = 2 || kill -KILL $$")
    job.run()
    assert (job.landed("1.txt"), job.landed("2.txt")) == ("1", "2")
    job.project.run("task", "redo", "plan/1", "Again.", "--as", "human")
    assert "exited with code 1" in job.run("--no-check", "--attempts", "1", check=None, code=1).stdout
    assert job.landed("1.txt") == "1" and job.project.git("config", "board.plan.check", check=False) == ""


@slow
@pytest.mark.parametrize("way", ["typed", "reply", "later"])
def test_an_agent_that_asks_frees_its_place_and_the_answer_resumes_it(job, project, way):
    job.plan("1. One `1.txt`\n2. Two\n")
    job.task(
        1,
        """if test $TURN = 1; then echo begun > 1.txt; board post question 'Which port?' --to human
        board wait 2> "$OUT/wait"; board leave; else grep -o 'Take 80[0-9]*' "$OUT/prompt-1-2" >> 1.txt; fi""",
    )
    running = job.start("--agents", "1", *(("--timeout", "6s") if way == "later" else ()))
    job.await_state("2", "done")
    question = job.await_post("question")
    assert any("A question needs you" in line for line in running.stdout)
    assert job.turns == ["1", "2"] and "End your turn" in job.await_file("wait")
    assert project.run("claim", "1.txt", "--as", "Ben", code=3)
    if way == "later":
        assert "waits for your answer: Which port?\n    Its work" in job.finish(running, code=1)
    if way == "typed":
        project.write(
            project.file, project.text.replace("Q for human: Which port?", "Q for human: Which port?\nA: Take 8080.")
        )
    else:
        project.run("reply", question.id, "Take 8080.", "--as", "human")
    job.finish(job.start() if way == "later" else running)
    assert job.landed("1.txt") == "begun\nTake 8080" and "attempt" not in job.prompt(1, 2)


@slow
def test_a_blocker_waits_for_a_person_and_a_quick_answer_is_not_missed(job, project):
    job.plan("1. One\n2. Two\n")
    job.task(1, "test $TURN = 2 && echo 1 > 1.txt || board post blocker 'No key.'")
    job.task(2, "echo $TURN > 2.txt; test $TURN = 2 || { board post question 'Red?'; await answered; }")
    running = job.start()
    project.run("reply", job.await_post("question").id, "Blue.", "--as", "human")
    job.release("answered")
    job.await_state("2", "done")
    project.run("reply", job.await_post("blocker").id, "It is under the mat.", "--as", "human")
    job.finish(running)
    assert "under the mat" in job.prompt(1, 2) and job.landed("2.txt") == "2"


@slow
def test_a_reviewer_sends_work_back_until_the_attempts_are_used(job):
    job.plan("1. One\n2. Review (reviews 1)\n")
    job.task(1, "echo $TURN > 1.txt")
    job.task(2, "board task redo plan/1 'Not so.'")
    job.run("--attempts", "2", code=1)
    assert job.turns == ["1", "2", "1", "2"] and "Not so." in job.prompt(1, 2)
    assert job.tasks()["1"].result == "2 attempts failed. The last: run-plan-2 sent it back: Not so."


@slow
def test_tasks_on_one_file_take_turns_in_order_and_no_more_agents_run_than_allowed(job):
    job.plan("1. A `a.txt`\n2. B `a.txt`\n3. C `a.txt` (priority 1)\n4. D\n5. E\n")
    for label in "12345":
        counting = (
            'mkdir "$OUT/at-$LABEL"; ls -d "$OUT"/at-* | wc -l >> "$OUT/counts"; sleep 0.3; rmdir "$OUT/at-$LABEL"'
        )
        job.task(label, f"{counting}; echo $LABEL >> {'a' if label < '4' else label}.txt")
    job.run("--agents", "2")
    assert job.landed("a.txt").split() == ["3", "1", "2"] and max(job.await_file("counts").split()) == "2"


@slow
def test_an_agent_who_was_started_by_hand_shares_the_job(job, project):
    job.plan("1. One\n2. Two (after 1)\n3. Three (@Nobody)\n")
    project.run("task", "add", "--plan", "plan.md", "--as", "Lead")
    project.git("worktree", "add", "-q", "-b", "ana", "../ana")
    ana = type(project)(project.root.parent / "ana")
    ana.run("task", "take", "plan/1", "--as", "Ana")
    job.task(2, "cp ana.txt 2.txt")
    running = job.start()
    assert any("Waiting for Ana." in line for line in running.stdout)
    ana.write("ana.txt", "broken")
    ana.commit()
    ana.run("task", "done", "plan/1", "--as", "Ana", code=3)
    ana.write("ana.txt", "by hand")
    ana.commit()
    ana.run("task", "done", "plan/1", "--as", "Ana")
    assert "board task edit plan/3 --to anyone" in job.finish(running, code=1)
    assert job.landed("2.txt") == "by hand" and job.turns == ["2"]


@slow
def test_the_preparation_runs_in_each_worktree_and_what_it_leaves_does_not_land(job, project):
    job.plan("1. One\n2. Two\n3. Three\n", lock="old\n")
    job.task(1, "await prompt-2-1; cp made 1.txt; echo one > lock.txt")
    job.task(2, "await go; test $TURN = 1 && echo broken > 2.txt || cp lock.txt 2.txt")
    job.task(3, 'board task done "$BOARD_TASK" Nothing.')
    running = job.start("--prepare", "echo made > made; echo touched >> lock.txt")
    job.await_state("1", "done")
    job.release("go")
    job.finish(running)
    assert [job.landed(name) for name in ("1.txt", "2.txt", "lock.txt", "made")] == ["made", "one", "one", ""]
    assert job.tasks()["3"].state == "done" and job.leftovers() == []


@slow
def test_the_users_hooks_see_all_that_lands(job, project):
    job.plan("1. Untidy\n2. Secret\n")
    hook = "#!/bin/sh\ngit diff --cached | grep '^+SECRET' && exit 1\n"
    hook += "if grep -qs untidy 1.txt; then echo tidy > 1.txt; exit 1; fi\n"
    project.write(".git/hooks/pre-commit", hook).chmod(0o755)
    job.task(1, "echo untidy > 1.txt")
    job.task(2, "test $TURN = 1 && echo SECRET > 2.txt || echo $TURN > other.txt")
    job.run("--attempts", "2", code=1)
    assert job.landed("1.txt") == "tidy" and "+SECRET" in job.prompt(2, 2)
    project.run("task", "redo", "plan/2", "Again.", "--as", "human")
    job.run("--attempts", "1", code=1)
    assert job.landed("2.txt") == "" and project.git("show", "board-work/plan/2:2.txt") == "SECRET"


@slow
def test_a_plan_that_is_not_committed_is_copied_for_the_agent_and_work_may_land_on_main(job, project):
    job.plan("")
    project.git("rm", "-q", "plan.md")
    project.commit()
    project.write("plan.md", "Use tabs.\n\n1. One\n")
    project.git("config", "board.land", "main")
    job.task(1, "head -1 .agent/plan/plan.md > 1.txt; git add -A; git checkout -qb elsewhere")
    job.run()
    assert ".agent/plan/plan.md" in job.prompt(1) and (project.root / "1.txt").read_text() == "Use tabs.\n"
    assert project.git("ls-files") == "1.txt"


@slow
def test_leases_are_kept_for_agents_that_never_call_the_board(job, project):
    project.settings('lease = "5s"')
    job.plan("1. One `1.txt`\n")
    job.task(1, "await go; echo 1 > 1.txt")
    running = job.start()
    eventually(lambda: project.file.exists() and len(project.board().read(kind="renewal").posts) >= 2)
    project.run("task", "take", "plan/1", "--as", "Ben", code=3)
    job.release("go")
    job.finish(running)
    assert len(project.board().read(kind="taking").posts) == 1


@slow
def test_the_readmes_example_runs_in_a_fresh_clone(project):
    top = Path(__file__).parents[2]
    shutil.copytree(top / "examples/ferry", project.root / "examples/ferry", ignore=shutil.ignore_patterns("__*"))
    project.commit()
    options = ("--command", "python examples/ferry/agent.py", "--check", "python examples/ferry/check.py")
    assert "Job ferry: 5 of 5 done." in project.run("run", "examples/ferry/plan.md", *options).stdout
    assert "FAILED booking" in project.text and project.text.count("- [x]") == 5


@slow
def test_a_task_that_changes_while_its_agent_works_gets_another_turn(job, project):
    job.plan("1. Write red\n2. Two\n")
    job.task(1, 'await go; grep -o "Write [a-z]*" "$OUT/prompt-1-$TURN" | head -1 > 1.txt')
    job.task(2, "await go; echo $TURN > 2.txt")
    running = job.start("--attempts", "1")
    job.await_file("prompt-1-1"), job.await_file("prompt-2-1")
    project.run("task", "edit", "plan/1", "Write blue", "--as", "human")
    project.run("reply", "plan/2", "Mind the tabs.", "--as", "human")
    job.release("go")
    job.finish(running)
    assert job.landed("1.txt") == "Write blue" and "Mind the tabs." in job.prompt(2, 2)


@slow
def test_an_agent_that_is_careless_with_git_loses_no_work_and_lands_none_unchecked(job, project):
    project.write(".gitignore", "dist\n")
    job.plan("1. Switch\n2. Amend\n3. Stash\n4. Settings and `dist/a.txt`\n")
    job.task(1, "git checkout -q board/plan; echo broken > 1.txt; git add -A; git commit -qm Bad")
    job.task(2, "echo 2 > 2.txt; git add -A; git commit -q --amend --no-edit")
    job.task(3, "echo 3 > 3.txt; git stash -uq; echo half > half.txt")
    job.task(4, "mkdir -p .agent dist; echo '# None.' > .agent/board.toml; echo a | tee dist/a.txt sample.log")
    project.run("task", "add", "--plan", "plan.md", "--as", "Lead")
    project.run("task", "edit", "plan/2", "--priority", "1", "--as", "Lead")
    job.run("--agents", "1", "--attempts", "1", code=1)
    tasks = job.tasks()
    assert "check failed" in tasks["1"].result and "in a stash" in tasks["3"].result
    assert "Git ignores `dist/a.txt`" in tasks["4"].result
    landed = project.git("ls-tree", "-r", "--name-only", "board/plan").split()
    assert landed == [".agent/board.toml", ".gitignore", "2.txt", "plan.md", "sample.log"]


@slow
def test_work_in_a_submodule_neither_lands_nor_is_deleted_until_it_is_pushed(job, project):
    library = type(project)(project.root.parent / "library")
    library.git("init", "-q")
    library.commit()
    project.git("config", "--global", "protocol.file.allow", "always")
    project.git("submodule", "add", "-q", str(library.root), "lib")
    job.plan("1. Commit\n2. Edit\n3. Push\n4. Beside\n")
    commit = "cd lib; echo $LABEL > new; git add -A; git commit -qm New"
    job.task(1, commit), job.task(2, "echo 2 | tee 2.txt lib/new")
    job.task(3, f"{commit}; git push -q origin HEAD:refs/heads/new")
    job.run("--attempts", "1", "--prepare", "git submodule update --init", code=1)
    assert [task.state for task in job.tasks().values()] == ["failed", "failed", "done", "done"]
    for label in "12":
        assert (project.root / f".agent/worktrees/run-plan-{label}/lib/new").read_text() == f"{label}\n"
