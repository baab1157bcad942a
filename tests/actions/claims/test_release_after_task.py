"""Releasing a path that went with the caller's own task is no error."""

import pytest

from board import Refused


@pytest.mark.parametrize("end", ["done", "fail", "drop"])
def test_paths_that_ended_with_the_task_are_passed_over(ana, ben, end):
    task = ana.tasks.add("The form.", paths=["a.py", "docs/"])
    ana.tasks.next(), ana.claim("extra.py"), getattr(ana.tasks, end)(task.id, "Why.")
    ben.claim("a.py"), ana.claim("kept.py")
    assert ana.release(["a.py", "docs/x.md"]) is None
    assert ana.release(["a.py", "extra.py", "kept.py"]).paths[-1] == "kept.py"
    assert [(claim.holder, *claim.paths) for claim in ana.status().claims] == [("Ben", "a.py")]
    with pytest.raises(Refused, match="does not hold"):
        ana.release("never.py")


def test_a_path_that_was_lost_with_its_task_is_still_refused(ana, ben, clock):
    ana.tasks.add("The form.", paths=["a.py"]), ana.tasks.next()
    clock.advance(hours=2), ben.tasks.next()
    with pytest.raises(Refused, match="Ben does"):
        ana.release("a.py")
