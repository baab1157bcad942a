"""The actions that only `watch` offers."""

import pytest

from board import InvalidInput, Refused
from tests.support import Project


@pytest.mark.parametrize("job", ["fares", None])
def test_the_parts_of_a_task_take_its_place(project, clock, ana, ben, job):
    lead = project.board("human", clock)
    first = lead.tasks.add("First", job=job)
    whole = lead.tasks.add("Whole\n\nMind the fares.", after=first.id, paths="a.py", priority=2, job=job)
    review = lead.tasks.add("Review", reviews=whole.id, job=job)
    ana.tasks.done(first.id), ana.tasks.take(whole.id)
    with pytest.raises(InvalidInput, match="2 to 20 parts"):
        lead.split_task(whole.id, "Only one\n")
    one, two = lead.split_task(whole.id, "Half\n\nOther half")
    assert (one.job, list(one.after), list(one.paths), one.priority) == (job, [first.id], ["a.py"], 2)
    assert "Mind the fares." in two.text
    assert any(post.body.startswith("Split into") for post in ana.inbox().posts)
    for part in (one, two):
        assert ben.tasks.next().id == part.id
        with pytest.raises(Refused):
            ana.tasks.next()
        ben.tasks.done(part.id)
    with pytest.raises(Refused):
        ben.tasks.next()
    assert ana.tasks.next().id == review.id


def test_a_merge_is_a_persons_and_one_with_a_conflict_is_undone(project):
    project.write("a.txt", "first\n"), project.commit()
    lead, command = project.board("human"), "git merge board/j"
    lead.tasks.add("One", job="j")
    project.git("worktree", "add", "-q", "../ana")
    tree = Project(project.root.parent / "ana")
    tree.board("Ana").tasks.next(), tree.write("a.txt", "theirs\n"), tree.commit(), tree.board("Ana").tasks.done("j/1")
    project.write("a.txt", "mine\n"), project.commit()
    with pytest.raises(Refused, match="Only a person"):
        project.board("Ana").merge_job("j", command)
    with pytest.raises(Refused, match="changed meanwhile"):
        lead.merge_job("j", "git merge ana")
    with pytest.raises(Refused, match=f"undone. In a shell, run: {command}"):
        lead.merge_job("j", command)
    assert (project.root / "a.txt").read_text() == "mine\n" and not project.git("status", "--porcelain", "-uno")
