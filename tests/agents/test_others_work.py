"""Work that nobody holds is still its maker's: changes, commits, entries of the stash and worktrees."""

import re
from pathlib import Path

import pytest

from board.git.folders import commit_in
from tests.agents.shell import begin, call, lines, refusal, run


@pytest.fixture(autouse=True)
def files(project):
    for path in ("a.py", "b.py", "src/c.py"):
        project.write(path, "one\n")
    project.write("change.sh", "echo changed >> $1\n"), project.write(".gitignore", "trees/\nbuild/\n")
    project.commit()
    project.git("branch", "-M", "main"), project.git("branch", "old")


@pytest.fixture
def a(agent):
    return agent().start()


@pytest.fixture
def b(agent):
    return agent().start()


def edit(session, path):
    assert "deny" not in str(session.send("PreToolUse", **session.edit_call(path)))
    with open(session.cwd / path, "a") as file:
        file.write(f"{session.name}'s\n")
    session.after_tool(**session.edit_call(path))


def let_through(session, commands):
    return [command for command in commands if refusal(session, command) is None]


def refused(session, commands):
    return {command: why for command in commands if (why := refusal(session, command))}


def way_out(why):
    return re.search(r": (git .*?) \| or ask", why)[1]


WAYS_TO_CHANGE = {
    "tool": lambda session: edit(session, "a.py"),
    "redirect": lambda session: run(session, "echo two > a.py"),
    "script": lambda session: run(session, "sh change.sh a.py"),
}
DESTROYING = ["rm a.py", "sed -i s/o/x/ a.py", "echo x > 'a.py'", "cp b.py a.py", "cd src && rm ../a.*", "git stash"]


@pytest.mark.parametrize("way", WAYS_TO_CHANGE)
def test_a_change_is_its_makers_until_another_claims_the_file(agent, b, way):
    # This caches that it is alone.
    run(b, "true")
    a = agent().start()
    WAYS_TO_CHANGE[way](a), a.stop()
    assert let_through(b, DESTROYING) == []
    assert f"{a.name}'s changes to a.py" in (why := b.refusal("a.py", whole=True)) and why.endswith("board claim a.py")
    assert refused(b, ["cat a.py > copy", "echo x >> a.py", "rm b.py"]) == refused(a, DESTROYING) == {}
    b.shell().claim("a.py")
    assert refused(b, DESTROYING) == {} and b.refusal("a.py", whole=True) is None
    assert a.prompt().count(f"{b.name} has claimed a.py, and may overwrite your uncommitted changes") == 1


@pytest.mark.parametrize("way", ["tool", "script"])
def test_editing_some_lines_does_not_make_the_file_ones_own(a, b, way):
    WAYS_TO_CHANGE[way](a), a.stop()
    edit(b, "a.py")
    assert let_through(b, DESTROYING) == []


@pytest.mark.parametrize("ending", ["git commit -qam work", "git checkout a.py", "end"])
def test_work_that_is_committed_or_undone_or_whose_maker_has_gone_is_not_guarded(a, b, ending):
    edit(a, "a.py")
    a.end() if ending == "end" else (run(a, ending), a.stop())
    edit(b, "a.py")
    assert refused(b, DESTROYING) == {}


def test_an_edit_after_a_commit_is_new_work(a, b):
    edit(a, "a.py"), run(a, "git commit -qam work"), edit(a, "a.py"), a.stop()
    assert a.name in refusal(b, "rm a.py")


def test_a_long_command_does_not_get_what_others_change_meanwhile(project, a, b):
    project.write("src/c.py", "a person's\n")
    begin(a, "mkdir __pycache__ && touch __pycache__/a.pyc")
    edit(b, "a.py"), run(b, "sh change.sh b.py"), run(b, "echo x > new.py")
    assert refused(b, ["rm -r a.py b.py new.py src __pycache__"]) == {}
    a.after_tool()
    assert b.name in refusal(a, "rm new.py")


@pytest.mark.parametrize("ending", ["lapse", "drop"])
@pytest.mark.parametrize("is_hooked", [True, False])
def test_whoever_takes_a_task_over_is_told_what_was_left(project, clock, a, ending, is_hooked):
    first, ben = a.shell(), project.board("Ben", clock=clock)
    task = ben.tasks.add("Edit", paths=["src/"])
    first.tasks.next()
    run(a, "sh change.sh src/c.py") if is_hooked else project.write("src/c.py", "changed\n")
    if ending == "lapse":
        clock.advance(hours=9)
    else:
        project.board("human", clock=clock).takeover(a.name, force=True)
        project.board("human", clock=clock).tasks.drop(task.id)
    ben.tasks.take(task.id)
    assert f"{a.name} has uncommitted changes to src/c.py here, on branch main." in project.notices


def test_the_branch_stays_while_another_works_on_it(project, a, b):
    switching = ["git switch old", "git checkout old", "git checkout -b new", "git rebase main old", "git bisect start"]
    assert refused(b, switching) == {}
    edit(a, "a.py")
    assert let_through(b, [*switching, "board task done 1 && git switch old"]) == []
    assert refused(b, ["git checkout main", "git checkout b.py", "git switch nowhere", "git branch new"]) == {}
    run(b, way_out(refusal(b, "git switch -c new")))
    assert "[new]" in project.git("worktree", "list")
    run(a, "git commit -qam work")
    assert f"hide {a.name}'s commit" in refusal(b, "git switch old") and refusal(b, "git switch -c next") is None


def test_anothers_commit_is_not_rewritten(project, a, b):
    (
        project.git("checkout", "-q", "old"),
        project.write("d.py", "d\n"),
        project.commit(),
        project.git("checkout", "main"),
    )
    run(b, "sh change.sh b.py && git commit -qam first", meanwhile=lambda: run(a, "git commit --allow-empty -m second"))
    rewriting = ["git commit --amend", "git reset --soft HEAD~", "git rebase -i HEAD~1", "git checkout -B main HEAD^"]
    assert let_through(b, [*rewriting, "git rebase old"]) == [] and refused(a, rewriting) == {}
    assert refused(b, ["git reset", "git reset HEAD~ b.py", "git rebase HEAD~", "git commit; git commit --amend"]) == {}
    assert f"drop {b.name}'s commit" in refusal(a, "git reset HEAD~2")
    project.git("rebase", "old")
    assert f"rewrite {a.name}'s commit" in refusal(b, "git commit --amend")
    a.end()
    assert refused(b, rewriting) == {}


def test_a_version_that_only_the_index_has_is_not_unstaged(a, b):
    edit(a, "a.py"), run(a, "git add a.py")
    assert refusal(b, "git reset") is None
    edit(a, "a.py")
    assert let_through(b, ["git reset", "git reset HEAD a.py", "git restore --staged .", "git reset b.py"]) == [
        "git reset b.py"
    ]


@pytest.fixture
def away(project, agent):
    """An agent in a worktree that lies inside the main one."""
    project.git("worktree", "add", "-q", "trees/one")
    return agent(cwd=project.root / "trees/one").start()


def test_each_takes_only_their_own_from_the_stash(project, away, b):
    edit(b, "b.py"), run(b, "git stash"), edit(away, "a.py"), run(away, "git stash")
    taking = ["git stash pop", "git stash apply", "git stash drop 0", "git stash clear", "git stash && git stash pop"]
    assert let_through(b, taking) == []
    assert refused(b, ["git stash list", "git stash show -p", "git stash apply stash@{0}"]) == {}
    run(b, way_out(refusal(b, "git stash pop")))
    assert project.git("status", "--porcelain").split() == ["M", "b.py"]
    run(b, "git stash && git stash pop")
    assert refusal(away, "git stash pop") is None and away.name in refusal(b, "git stash pop")


@pytest.mark.parametrize("is_seen", [True, False])
def test_a_worktree_with_anothers_work_stays(project, away, b, is_seen):
    removing = ["git worktree remove --force trees/one", "git worktree remove -f one", "git worktree move trees/one x"]
    removing += ["git clean -ffdx", "git clean -f -f -d -X trees", *(["rm -rf trees"] if is_seen else [])]
    assert refused(b, removing) == {}
    run(away, "echo new > new.py") if is_seen else project.write("trees/one/new.py", "new\n")
    assert let_through(b, removing) == []
    assert refused(b, ["git clean -ffd", "git clean -ffdx src", "git clean -ffdx -e trees", "git clean -ffdxn"]) == {}
    assert refusal(away, "git worktree remove --force .") is None
    run(b, way_out(refusal(b, "git clean -ffdx -e .agent")))
    assert (project.root / "trees/one/new.py").exists()


def test_no_everyday_command_is_refused(project, a, b, away):
    run(a, "git commit --allow-empty -m first"), edit(away, "a.py"), run(away, "git stash"), edit(away, "a.py")
    edit(a, "a.py"), run(a, "echo new > src/new.py"), a.stop(), a.shell().claim("src/c.py")
    run(b, "git commit --allow-empty -m second"), edit(b, "b.py"), project.write("build/out.o", "")
    everyday = lines(Path(__file__).with_name("everyday_commands.txt").read_text(encoding="utf-8"))
    assert len(everyday) > 300 and refused(b, everyday) == {}
    assert a.name in refusal(b, "rm a.py") and a.name in refusal(b, "rm src/new.py")


def test_harmless_writes_stay_on_the_cached_path(a, b):
    from tests.agents.test_hook import SLOW_TO_LOAD, modules_loaded

    edit(a, "a.py"), run(a, "echo x > new.py"), a.stop(), run(b, "sh change.sh b.py")
    b.clock = None
    run(b, "true")
    assert not modules_loaded(b, "PreToolUse", **call(b, "sed -i s/a/b/ b.py > out.txt")) & SLOW_TO_LOAD


def test_the_commit_is_found_among_many_packed_refs(project):
    head = project.git("rev-parse", "HEAD").strip()
    project.git("pack-refs", "--all")
    first, _, rest = (project.root / ".git/packed-refs").read_text().partition("\n")
    many = "".join(f"{head} refs/heads/a{number:05}\n" for number in range(3000))
    project.write(".git/packed-refs", f"{first}\n{many}{rest}")
    assert commit_in(str(project.root)) == project.git("rev-parse", "HEAD").strip() == head


@pytest.mark.parametrize(("second", "has_stopped"), [("echo more >> a.py", False), ("sh change.sh a.py", True)])
def test_a_second_change_does_not_hide_the_first(a, b, second, has_stopped):
    run(a, "echo mine >> a.py")
    if has_stopped:
        a.stop()
    run(b, second)
    assert let_through(b, ["git checkout a.py", "rm a.py", "git reset --hard"]) == []


@pytest.mark.parametrize(
    ("long", "writing"), [("pytest", "sed -i s/one/two/ *.py"), ("board wait", "sh change.sh a.py")]
)
def test_a_change_during_anothers_long_command_is_its_writers(a, b, long, writing):
    assert refusal(a, long) is None
    run(b, writing)
    a.after_tool(**call(a, long))
    assert b.name in refusal(a, "git reset --hard")


def test_an_edit_that_was_undone_is_nobodys_work(a, b):
    edit(a, "a.py"), run(a, "git restore a.py"), a.stop()
    run(b, "echo mine >> a.py")
    assert refused(b, ["git restore a.py", "git checkout -b new"]) == {}
