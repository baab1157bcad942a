"""Done means committed, merged with the others' work, and checked."""

import subprocess

import pytest

from board import InvalidInput, Refused
from tests.support import needs_posix

pytestmark = needs_posix


def paste(project, said, after):
    """Run the rest of a line of advice in a shell."""
    subprocess.run(said.partition(after)[2].partition("\n")[0], shell=True, cwd=project.root, check=True)


def test_work_lands_on_the_jobs_branch_and_reaches_the_next_agent_and_the_person(site, project):
    site.set_check()
    ana, ben = site.agent("Ana"), site.agent("Ben")
    assert site.tip() == site.base
    ana.tasks.take("plan/1"), ana.write("a.txt", "one\n"), ana.write("new file.txt", "more\n")
    refusal = ana.task("done", "plan/1", "It works.", code=3).stderr
    assert site.states()[0] == "taken"
    paste(ana, refusal, "and run: ")
    ben.work("plan/2", b="two")
    assert "landed on board/plan" in ben.task("done", "plan/2").stdout
    assert [site.landed(name) for name in ("a.txt", "new file.txt", "b.txt")] == ["one", "more", "two"]
    second = site.lead.tasks.list()[1]
    assert site.tip().startswith(second.commit) and second.landed and second.checked and site.runs == 2
    assert [post.kind for post in site.lead.read("plan/2").posts] == ["task", "taking", "result"]

    said = ben.task("take", "plan/3")
    assert said.stdout.startswith("Your checkout lacks the work of plan/1. First run: git merge board/plan\n")
    assert (
        "lacks" not in said.stderr and "git merge board/plan" in ben.json("task", "next", "--as", "Ben")["warnings"][0]
    )
    assert not (ben.root / "new file.txt").exists()
    paste(ben, said.stdout, "First run: ")
    assert "lacks" not in ben.task("next").stdout

    assert (site.tip("main"), project.git("status", "--porcelain")) == (site.base, "")
    paste(project, project.run("status").stdout, "To merge it: ")
    assert (project.root / "b.txt").exists() and project.json("status")["unmerged"] == []
    assert site.lead.lint().findings == []


def test_a_second_task_on_a_file_is_told_of_the_first_and_a_conflict_stays_with_its_owner(site):
    ana, ben = site.agent("Ana"), site.agent("Ben")
    ana.work("plan/1", a="one")
    assert "unchecked" in ana.task("done", "plan/1").stdout
    assert ben.task("take", "plan/4").stdout.startswith("Your checkout lacks what has landed in a.txt")
    before = site.tip()
    ben.work("plan/4", a="four")
    refusal = ben.task("done", "plan/4", code=3).stderr
    assert "conflicts with board/plan in a.txt" in refusal and "git merge board/plan" in refusal
    assert (site.tip(), site.states()[3], site.lead.check("a.txt")[0].holder) == (before, "taken", "Ben")
    ben.git("merge", "board/plan", check=False), ben.write("a.txt", "one and four\n"), ben.commit()
    assert ben.tasks.done("plan/4").state == "done" and site.landed("a.txt") == "one and four"
    assert ben.board("Ben").inbox().posts == []


def test_what_is_green_alone_and_red_together_does_not_land(site, project):
    site.set_check()
    ana, ben = site.agent("Ana"), site.agent("Ben")
    ana.work("plan/1", a="left"), ben.work("plan/2", b="right")
    before = ana.tasks.done("plan/1").commit
    with pytest.raises(Refused, match=r"(?s)FAILED: the parts do not fit.*git merge board/plan") as refusal:
        ben.tasks.done("plan/2", "All tests pass.")
    assert (
        refusal.value.code == "check-failed"
        and site.tip().startswith(before)
        and str(site.folder) + "/Ben" not in project.text
    )
    for name, code in (("Ben", "not-landed"), ("Cy", "not-yours")):
        with pytest.raises(Refused) as refusal:
            ben.board(name).resolve("plan/2")
        assert refusal.value.code == code
    with pytest.raises(Refused, match="not ready"):
        site.lead.resolve(site.lead.tasks.add("Later", after="plan/2").id)

    project.board("human").resolve("plan/2", "Good enough.")
    accepted = site.lead.tasks.list()[1]
    assert (accepted.state, accepted.landed, site.lead.status().claims) == ("done", False, [])
    assert f"git merge {accepted.commit}" in ana.task("take", site.lead.tasks.list()[-1].id).stdout


def test_a_task_that_changed_nothing_lands_nothing(site, project):
    site.set_check()
    project.write("later.txt", "the person's"), project.commit()
    ana = site.agent("Ana")
    ana.git("merge", "main"), ana.write("__pycache__/a.pyc", "")
    task = ana.tasks.done(ana.tasks.next().id)
    assert (task.state, task.landed, task.commit, site.tip(), site.runs) == ("done", False, None, site.base, 0)


def test_one_shared_checkout_is_checked_as_it_is_and_names_no_commit_that_lacks_the_work(site, project):
    site.set_check()
    ana = project.board("Ana").tasks
    ana.take("plan/1"), project.write("a.txt", "broken\n")
    with pytest.raises(Refused, match="do not fit"):
        ana.done("plan/1")
    project.write("a.txt", "one\n")
    task = ana.done("plan/1")
    assert (task.state, task.commit, task.checked, site.tip()) == ("done", None, True, site.base)
    assert site.agent("Ben").task("take", "plan/3").stdout.startswith("The work of plan/1 was not committed")


def test_the_starting_checkouts_commits_land_once_the_job_has_agents_elsewhere(site, project):
    site.set_check()
    ana, ben = project.board("Ana").tasks, site.agent("Ben")
    ana.take("plan/1"), project.write("a.txt", "one\n"), project.commit()
    assert not ana.done("plan/1").landed and site.tip() == site.base
    assert "git merge board/plan" in ben.task("take", "plan/3").stdout and site.landed("a.txt") == "one"
    ana.take("plan/2"), project.write("b.txt", "two\n")
    with pytest.raises(Refused, match="uncommitted"):
        ana.done("plan/2")
    project.commit()
    assert ana.done("plan/2").landed and site.landed("b.txt") == "two"


@pytest.mark.parametrize("is_loose", [True, False])
def test_work_that_lands_nowhere_is_committed_checked_and_passed_on_by_its_commit(new_site, project, is_loose):
    site = new_site
    site.set_check(), project.settings("" if is_loose else "land = false")
    first, second = project.board("Lead").tasks.add_plan(
        "1. One `a.txt`\n2. Two (after 1)", job=None if is_loose else "plan"
    )
    ana, ben = site.agent("Ana"), site.agent("Ben")
    ana.tasks.take(first.id), ana.write("a.txt", "broken\n")
    for words in ("uncommitted", "do not fit"):
        with pytest.raises(Refused, match=words):
            ana.tasks.done(first.id)
        ana.commit()
    commit = ana.work(first.id, a="one")
    assert not ana.tasks.done(first.id).landed and project.git("branch", "--list", "board/*") == ""
    assert f"git merge {commit[:12]}" in ben.task("next").stdout
    ben.git("merge", "--squash", commit), ben.commit()
    assert ben.tasks.next().id == second.id and "lacks" not in ben.task("next").stdout


def test_a_branch_that_is_checked_out_moves_with_its_files_or_waits(new_site, project):
    project.git("config", "board.land", "main"), new_site.set_check()
    site = new_site.begin()
    ana = site.agent("Ana")
    ana.work("plan/2", b="two"), project.write("a.txt", "the person's edit\n")
    said = ana.task("done", "plan/2", "--timeout", "1s", code=4).stderr
    assert "uncommitted changes: a.txt" in said and site.tip("main") == site.base and site.states()[1] == "submitted"
    project.commit()
    assert "plan/2 is done" in project.run("task", "land").stdout or site.states()[1] == "done"
    assert (project.root / "b.txt").exists() and project.git("status", "--porcelain") == ""
    assert project.json("status")["unmerged"] == [] and project.git("branch", "--list", "board/*") == ""


def test_each_check_is_in_a_new_worktree_that_has_been_prepared(site, project):
    project.git("config", "board.prepare", "mkdir installed")
    project.git("config", "board.plan.check", "test -d installed && ! test -e stale && touch stale")
    project.git("config", "board.check", "false")
    ana = site.agent("Ana")
    for task in ("plan/1", "plan/2"):
        ana.work(task, **{task[-1]: "text"})
        assert ana.tasks.done(task).checked


def test_only_the_owners_config_counts(site, project):
    site.set_check(), project.git("config", "extensions.worktreeConfig", "true")
    ana = site.agent("Ana")
    ana.git("config", "--worktree", "board.check", "true"), ana.work("plan/1", a="broken")
    env = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "board.check",
        "GIT_CONFIG_VALUE_0": "true",
        "GIT_CONFIG": "/dev/null",
    }
    ana.run("task", "done", "plan/1", "--as", "Ana", env=env, code=3)
    project.settings('check = "true"')
    assert "no setting check" in project.run("status", code=2).stderr


def test_a_check_that_never_ends_is_red_and_its_output_keeps_no_secret(site, project):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    (site.folder / "token").write_text(token)
    (
        project.git("config", "board.check", f"cat {site.folder}/token; sleep 600"),
        project.git("config", "board.checkTimeout", "0.3"),
    )
    ana = site.agent("Ana")
    ana.work("plan/1", a="one")
    assert "no end within" in ana.task("done", "plan/1", code=3).stderr and token not in project.text


def test_a_result_names_the_tests_that_it_changed_outside_its_paths(site):
    ana = site.agent("Ana")
    ana.write("tests/test_old.py", ""), ana.write("tests/test_new.py", ""), ana.work("plan/1", a="one")
    result = ana.tasks.done("plan/1", "It works.").result
    assert "test_old.py" in result and "test_new.py" not in result


def test_the_person_is_told_until_the_branch_is_merged_or_squashed(site, project):
    ana = site.agent("Ana")
    ana.work("plan/1", a="one"), ana.tasks.done("plan/1"), site.lead.tasks.cancel_all(["2", "3", "4"])
    for command in ("archive", "status"):
        said = project.run(command)
        assert all(words in said.stdout + said.stderr for words in ("not yet in main", "git merge board/plan"))
    project.git("merge", "--squash", "board/plan"), project.commit()
    assert "Nothing is open" in project.run("status").stdout


def test_a_clash_of_branch_names_is_reported_when_the_job_is_added(new_site, project):
    project.git("branch", "board/plan")
    with pytest.raises(InvalidInput, match="board/plan exists"):
        new_site.lead.tasks.plan("plan.md", job="plan")
    assert new_site.lead.tasks.plan("plan.md").job == "plan-2" and any(
        "board/plan exists" in each for each in project.notices
    )
    project.git("branch", "-D", "board/plan", "board/plan-2"), project.git("branch", "board")
    with pytest.raises(InvalidInput, match="git branch -m board"):
        new_site.lead.tasks.add("One", job="other")


def test_a_file_claimed_along_the_way_is_freed_by_the_landing_and_its_next_holder_told_what_to_merge(site):
    ana, ben = site.agent("Ana"), site.agent("Ben")
    ana.board("Ana").claim("mine.txt"), ana.tasks.take("plan/1"), ana.board("Ana").claim("index.txt")
    ana.work("plan/1", index="one"), ana.tasks.done("plan/1")
    assert [list(claim.paths) for claim in site.lead.status().claims] == [["mine.txt"]]
    warnings = ben.json("claim", "index.txt", "--as", "Ben")["warnings"]
    assert warnings == ["Your checkout lacks what has landed in index.txt. First run: git merge board/plan"]


@pytest.mark.parametrize("how", ["folder", "branch", "stash", "merge"])
def test_work_that_was_left_somewhere_is_not_done(site, project, how):
    ana = site.agent("Ana")
    ana.work("plan/1", a="one")
    if how == "branch":
        ana.git("switch", "-qc", "other", site.base)
    elif how == "stash":
        ana.git("reset", "-q", site.base), ana.git("stash")
    elif how == "merge":
        project.write("a.txt", "other\n"), project.commit(), ana.git("merge", "main", check=False)
    (project if how == "folder" else ana).run("task", "done", "plan/1", "--as", "Ana", code=3)
    assert site.states()[0] == "taken" and site.tip() == site.base


def test_the_command_to_commit_works_after_a_move_and_keeps_the_result(site):
    ana = site.agent("Ana")
    ana.tasks.take("plan/1"), ana.git("mv", "a.txt", "moved.txt")
    paste(ana, ana.task("done", "plan/1", "It's moved.", code=3).stderr, "and run: ")
    assert (site.landed("moved.txt"), site.lead.tasks.list()[0].result) == ("first", "It's moved.")


def test_nothing_that_is_done_is_left_off_the_branch(site, project):
    site.set_check()
    ana, ben = project.board("Ana").tasks, site.agent("Ben")
    ana.take("plan/1"), project.write("a.txt", "one\n"), project.commit(), project.write("tests/test_old.py", "")
    project.git("update-index", "--assume-unchanged", "tests/test_old.py"), ana.done("plan/1")
    ben.work("plan/2", b="two"), ben.tasks.done("plan/2")
    project.git("branch", "-D", "board/plan")
    cy = site.agent("Cy")
    cy.work("plan/3", c="three"), cy.tasks.done("plan/3")
    assert [site.landed(name) for name in ("a.txt", "b.txt", "c.txt")] == ["one", "two", "three"]


def test_work_that_is_sent_back_is_still_passed_on(site):
    ana, ben, cy = site.agent("Ana"), site.agent("Ben"), site.agent("Cy")
    ana.work("plan/1", other="one"), ana.tasks.done("plan/1"), site.lead.tasks.redo("plan/1", "Look again.")
    assert "git merge board/plan" in ben.task("take", "plan/1").stdout
    assert "changed nothing" in ben.task("done", "plan/1").stdout
    assert "lacks the work of plan/1" in cy.task("take", "plan/3").stdout
