"""What agents are told: enough to work from, and each thing once."""

import os
import time

import pytest

from board import Board, Unavailable
from board.records import unwrap
from board.views.posts import receipt
from board.views.tasks import list_text, taken_text
from tests.support import needs_git


def finish_all_but_last(board, results):
    after = ", ".join(str(number + 1) for number in range(len(results)))
    parts = "".join(f"{number + 1}. Part {number + 1}\n" for number in range(len(results)))
    board.tasks.add_plan(f"{parts}{len(results) + 1}. Join them (after {after})\n", job="shop", order="free")
    for number, result in enumerate(results):
        board.tasks.done(board.tasks.take(f"shop/{number + 1}").id, result)


def test_a_long_result_is_shown_whole_to_whoever_builds_on_it(ana, ben):
    long = "It returns cents. " * 200 + "Mind the sign."
    finish_all_but_last(ana, [long, "Short."])
    said = taken_text(unwrap(ben.tasks.next()))
    assert f"\n1 by Ana on main: {long}\n2 by Ana on main: Short.\n" in said
    listed = list_text([unwrap(task) for task in ben.tasks.list()])
    assert "\n  2 Part 2 (done by Ana: Short.)\n" in listed and listed.count("shop") == 2 and len(listed) < 500


def test_many_long_results_are_bounded_and_lead_to_the_rest(ana, ben):
    finish_all_but_last(ana, ["word " * 2000] * 10)
    said = taken_text(unwrap(ben.tasks.next()))
    assert len(said) < 7000 and said.count("(all of it: board read ") == 8
    assert "… 2 more: board task list --all --job shop" in said


def told(project, *commands):
    project.notices.clear()
    for command in commands:
        command()
    return list(project.notices)


def test_who_has_left_is_said_once_and_only_to_those_who_do_not_know(project, ana, ben, clock):
    cy, dee = project.board("Cy", clock), project.board("Dee", clock)
    for each in (ana, ben, cy, dee):
        each.join()
    ana.leave()
    assert told(project, ben.heartbeat, ben.heartbeat) == ["Ana has left."]
    assert told(project, cy.read, cy.heartbeat) == []
    assert told(project, dee.leave) == []
    assert [post.author for post in ben.inbox().posts] == ["Ana", "Dee"]


def test_a_ready_task_is_announced_once_and_not_to_one_who_leaves(project, ana, ben, clock):
    task = ana.tasks.add("Parse.")
    assert told(project, ben.heartbeat, ben.status) == [f"Ready for you: {task.id}. To start: board task next --as Ben"]
    assert [post.id for post in ben.wait(timeout=0).posts] == [task.id]
    assert told(project, project.board("Cy", clock).leave) == []


@needs_git
def test_leave_names_the_changed_files_by_itself(project):
    for name in ("edited.py", "untouched.py", "src/old.py", "planned.py"):
        os.utime(project.write(name, "old"), (0, 0))
    project.commit()
    ana = project.board("Ana")
    ana.tasks.done(ana.tasks.take(ana.tasks.add("Plan.", paths="planned.py").id).id)
    ana.claim(["edited.py", "untouched.py", "src/"])
    os.utime(project.write("edited.py", "new"), (time.time() + 1,) * 2)
    project.commit()
    project.write("src/new.py", "new")
    ana.claim("freed.py")
    project.write("freed.py", "new")
    project.git("add", "freed.py")
    project.git("commit", "-qm", "Free")
    ana.release("freed.py")
    left = ana.leave()
    assert set(left.paths) == {"planned.py", "edited.py", "freed.py", "src/new.py"}
    assert "Changed: planned.py, " in receipt(unwrap(left))


@pytest.mark.parametrize(
    ("path", "is_slip"),
    [("src/totals.py", False), ("a.csv", False), ("src/crat.py", True), ("cart.py", True), ("scr/a.py", True)],
)
def test_only_a_likely_slip_is_said_not_to_exist(project, ana, path, is_slip):
    project.write("src/cart.py", "")
    assert told(project, lambda: ana.claim(path)) == [f"No such file exists yet: {path}."] * is_slip


def test_the_next_board_lists_only_those_who_are_still_at_work(project, ana, ben, visitor, clock):
    ana.post("decision", "Prices are in cents.")
    project.board("Cy", clock).post("status", "Finished.")
    project.board("human", clock).tasks.add("Parse.")
    ben.claim("a.py")
    assert [agent.name for agent in visitor.status().agents] == ["Ana", "Cy", "Ben"]
    visitor.archive(carry=True)
    assert [(agent.name, agent.activity) for agent in visitor.status().agents] == [("Ben", "working")]
    assert [agent.name for agent in project.copy_of_file(project.root / "../b").board(clock=clock).status().agents] == [
        "Ben"
    ]
    ana.heartbeat()
    assert {agent.name for agent in visitor.status().agents} == {"Ana", "Ben"}


@needs_git
def test_a_fresh_clone_with_a_remote_has_no_fault_with_its_board(project, tmp_path):
    project.share(tmp_path / "remote.git")
    assert [check.state for check in project.board().doctor() if check.name == "board"] == ["ok"]


def test_lint_needs_no_board_unless_one_is_named_and_no_decision(project, ana, visitor):
    assert visitor.lint(strict=True).ok and "Saw no live board" in project.notices[-1]
    with pytest.raises(Unavailable):
        Board("other.md", cwd=project.root).lint()
    with pytest.raises(Unavailable):
        visitor.lint("missing.md")
    ana.post("status", "Finished.")
    assert visitor.lint(strict=True, complete=True).ok
