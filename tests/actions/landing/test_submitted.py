"""A submission outlasts the command that made it, its lander and its owner."""

import os
import signal
import subprocess

import psutil
import pytest

from board import Refused, TimedOut
from board.actions.landing import done, lander, queue
from tests.actions.landing.conftest import Worktree
from tests.support import Project, eventually, needs_posix

pytestmark = needs_posix


def checking(site):
    """The process of the check that is being held."""
    marker = site.folder / "checking"
    return psutil.Process(int(eventually(lambda: marker.exists() and marker.read_text())))


def is_over(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def slow(site):
    """Ana, with committed work and a check that does not end by itself."""
    site.set_check(), site.hold_check()
    ana = site.agent("Ana")
    ana.work("plan/1", a="one")
    yield ana
    (site.folder / "hold").unlink(missing_ok=True)


def test_done_times_out_and_carries_on_without_checking_again(site, slow, project, clock):
    slow.task("done", "plan/1", "It works.", "--timeout", "0.3", code=4)
    checking(site)
    site.lead.post("status", "The board is not locked meanwhile.")
    assert "is submitted" in slow.task("next").stdout
    slow.board("Ana").leave()
    copy = project.copy_of_file(site.folder / "copy").board()
    assert copy.tasks.list()[0].state == "submitted" and copy.check("a.txt")[0].holder == "Ana"
    site.hold_check(False)
    task = slow.tasks.done("plan/1")
    assert (task.state, task.result, site.runs, site.lead.status().claims) == ("done", "It works.", 1, [])


def test_the_landing_goes_on_when_done_is_killed(site, slow):
    with slow.start("task", "done", "plan/1", "--as", "Ana", start_new_session=True) as command:
        checking(site)
        os.killpg(command.pid, signal.SIGKILL)
    assert site.states()[0] == "submitted"
    site.hold_check(False)
    eventually(lambda: site.states()[0] == "done")


def test_a_killed_lander_takes_its_check_along_and_land_carries_on_from_the_file_alone(site, slow, project):
    slow.task("done", "plan/1", "--timeout", "0.3", code=4)
    check = checking(site)
    next(each for each in check.parents() if "board.actions.landing" in each.cmdline()).kill()
    eventually(lambda: is_over(check))
    assert site.tip() == site.base
    for file in project.file.parent.glob("board.md.sqlite*"):
        file.unlink()
    site.hold_check(False)
    assert "plan/1 is done by Ana" in project.run("task", "land").stdout and site.landed("a.txt") == "one"


@pytest.mark.parametrize("change", ["cancel", "commit"])
def test_what_is_withdrawn_during_its_check_does_not_land(site, slow, change):
    with pytest.raises(TimedOut):
        slow.tasks.done("plan/1", timeout=0.2)
    checking(site)
    if change == "cancel":
        site.lead.tasks.cancel("plan/1")
    else:
        slow.write("a.txt", "broken\n"), slow.commit()
        with pytest.raises(TimedOut):
            slow.tasks.done("plan/1", timeout=0.1)
    site.hold_check(False)
    context = site.project.context()
    eventually(lambda: not queue.is_landing(context))
    assert site.tip() == site.base and site.states()[0] != "done"


def test_a_kill_after_the_branch_has_moved_loses_nothing(site, project, monkeypatch):
    site.set_check()
    ana = site.agent("Ana")
    ana.work("plan/1", a="one")
    with monkeypatch.context() as patch:
        patch.setattr(done, "start_lander", lambda _: None)
        with pytest.raises(TimedOut):
            ana.tasks.done("plan/1", timeout=0)
        patch.setattr(lander, "accept", lambda *_: signal.default_int_handler(signal.SIGINT, None))
        with pytest.raises(KeyboardInterrupt):
            lander.land_all(project.context())
    assert site.landed("a.txt") == "one"
    task = ana.tasks.done("plan/1")
    assert (task.landed, task.checked, site.runs) == (True, True, 1)


def test_what_a_sandbox_cannot_land_is_landed_by_a_command_outside(site, project, monkeypatch):
    ana = site.agent("Ana")
    ana.work("plan/1", a="one")
    with monkeypatch.context() as patch:
        for module in (lander, queue):
            patch.setattr(module, "may_write_to_git", lambda _: False)
        patch.setattr(done, "start_lander", lander.land_all)
        with pytest.raises(TimedOut, match="sandbox"):
            ana.tasks.done("plan/1", timeout=0.1)
    assert site.tip() == site.base
    eventually(lambda: site.lead.heartbeat() or site.states()[0] == "done")


@pytest.fixture
def clones(new_site, project):
    """The site before its job begins, and a second clone, which share their board."""
    project.share(new_site.folder / "remote.git"), project.settings("fetch_every = 0")
    new_site.lead = project.board("Lead")
    new_site.base = project.commit()
    project.git("push", "-q", "origin", "main")
    subprocess.run(["git", "clone", "-q", "remote.git", "other"], cwd=new_site.folder, check=True)
    other = Worktree(new_site.folder / "other")
    other.name = "Ben"
    return new_site, other


def test_work_that_was_never_pushed_comes_last_and_is_named(clones):
    site, ben = clones
    ana = site.begin().agent("Ana")
    ana.work("plan/1", a="one"), ana.tasks.done("plan/1"), site.lead.tasks.edit("plan/3", priority=5)
    assert [ben.tasks.done(ben.tasks.next().id).label for _ in range(2)] == ["2", "4"]
    assert ben.task("next").stdout.startswith("The work of plan/1 is missing from this clone. Ana has it")
    assert "another clone" in ben.run("status").stdout
    assert site.project.git("ls-remote", "origin", "refs/heads/board/*") == ""


def test_with_push_two_clones_land_on_one_branch(clones):
    site, ben = clones
    for each in (site.project, ben):
        each.git("config", "board.push", "true"), site.set_check(each)
    ana = site.begin().agent("Ana")
    ana.work("plan/1", a="left"), ben.work("plan/2", b="right"), ana.tasks.done("plan/1")
    with pytest.raises(Refused, match="do not fit"):
        ben.tasks.done("plan/2")
    ben.work("plan/2", b="two"), ben.tasks.done("plan/2")
    site.lead.tasks.edit("plan/3", after="2")
    assert "git merge board/plan" in ana.task("take", "plan/3").stdout
    assert (
        site.landed("b.txt") == "two"
        and Project(site.folder / "remote.git").git("rev-parse", "board/plan") == site.tip()
    )


@pytest.mark.parametrize("push", ["false", "true"])
@pytest.mark.slow
def test_another_clones_submission_is_checked_only_with_push(clones, push):
    site, ben = clones
    site.set_check(), site.project.git("config", "board.push", push)
    ben.git("config", "board.push", "true"), ben.git("config", "board.land", "board/plan")
    site.begin()
    # Ben's own landing waits, since his clone has the branch checked out with changes.
    ben.git("worktree", "add", "-q", "-b", "board/plan", "../busy"), Project(site.folder / "busy").write("a.txt", "x")
    ben.work("plan/2", b="two"), ben.task("done", "plan/2", "--timeout", "2s", code=4)
    eventually(lambda: ben.git("ls-remote", "origin", "refs/board/submitted/*"))
    said = site.project.run("task", "land")
    assert (site.runs, site.states()[1]) == ((1, "done") if push == "true" else (0, "submitted"))
    assert push == "true" or "only with git config board.push" in said.stderr


@pytest.mark.slow
def test_a_persons_unpushed_commits_are_not_published(clones):
    site, _ = clones
    site.project.git("config", "board.push", "true"), site.project.git("config", "board.land", "main")
    ana = site.begin().agent("Ana")
    site.project.commit("Private"), ana.work("plan/1", a="one")
    assert "not on origin" in ana.task("done", "plan/1", "--timeout", "2s", code=4).stderr
    assert site.project.git("ls-remote", "origin", "main").startswith(site.base)
