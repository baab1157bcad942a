import json
import os

import pytest

from board import Refused, TimedOut
from tests.support import eventually


def waiting(project, name, *arguments):
    """Start a command, and return once it is blocked."""
    process = project.start(*arguments, "--timeout", "60s", "--json", "--as", name)
    sidecar = project.context().store.sidecar

    def is_waiting():
        with sidecar.read() as records:
            return name in [each.name for each in records.leases.waiters()]

    eventually(is_waiting)
    return process


def woken_by(process):
    out, err = process.communicate(timeout=60)
    assert process.returncode == 0, err
    return [post["body"] for post in json.loads(out)["posts"]]


def test_wait_returns_at_once_for_what_has_happened_and_then_times_out(project):
    asked = project.board("Ana").post("question", "Why?", to="Ben")
    assert [post.id for post in project.board("Ben").wait(timeout=0).posts] == [asked.id]
    project.run("wait", "--timeout", "0.2s", "--as", "Ben", code=4)
    project.board("Ben").reply(asked.id, "Because.")
    for _ in range(2):
        assert [post.body for post in project.board("Ana").wait(asked.id, timeout=0).posts] == ["Because."]


def test_wait_survives_an_archive_and_an_editors_save(project):
    ana = project.board("Ana")
    ana.post("status", "first")
    process = waiting(project, "Ben", "wait")
    ana.post("status", "not for Ben"), ana.archive()
    saved = project.text + "\n**Cy — 2026-03-02 10:00**\nQ for Ben: By hand?\n"
    os.rename(project.file, project.file.with_suffix(".md~"))
    with pytest.raises(Exception, match="timed out"):
        process.wait(0.3)
    project.write(project.file, saved)
    assert woken_by(process) == ["By hand?"]


def test_an_answer_that_was_archived_at_once_still_arrives(project):
    asked = project.board("Ana").post("question", "Why?", to="Ben")
    project.board("Ben").reply(asked.id, "Because.")
    project.board().archive()
    assert [post.body for post in project.board("Ana").wait(timeout=0).posts] == ["Because."]
    assert [post.body for post in project.board("Ana").wait(asked.id, timeout=0).posts] == ["Because."]


def test_asking_and_waiting_in_one_call(project):
    project.board("Ben").join()
    process = waiting(project, "Ana", "post", "question", "Why?", "--to", "Ben", "--wait")
    (asked,) = project.board("Ben").inbox().posts
    project.board("Cy").reply(asked.id, "I wonder too.")
    project.board("Ben").reply(asked.id, "Because.")
    assert woken_by(process) == ["I wonder too.", "Because."]


@pytest.mark.slow
def test_a_running_wait_keeps_leases_alive_and_restores_lost_posts(project):
    ben = project.board("Ben")
    ben.post("status", "first")
    stale = project.text
    ben.post("status", "second")
    project.board("Ana").claim("a.py", ttl="8s")
    process = waiting(project, "Ana", "wait")
    eventually(lambda: "RENEW" in project.text)
    project.write(project.file, stale)
    eventually(lambda: "second" in project.text)
    ben.post("decision", "Go on.")
    assert woken_by(process) == ["Go on."] and ben.check("a.py")


def test_waiting_for_a_question_that_lapses_ends(project, clock):
    ana = project.board("Ana", clock)
    asked = ana.post("question", "Quick?", ttl="1m")
    clock.advance(minutes=2)
    with pytest.raises(TimedOut, match="lapsed"):
        ana.wait(asked.id)


def test_a_blocker_that_closes_a_circle_is_posted_with_a_warning(project):
    for name, other in (("Ana", "Ben"), ("Ben", "Cy"), ("Dee", "Ana")):
        project.board(name).post("blocker", "Need yours.", to=other)
    assert project.json("status")["deadlocks"] == []
    assert "Deadlock" in project.run("post", "blocker", "Need yours.", "--to", "Ana", "--as", "Cy").stderr
    assert project.json("status")["deadlocks"] == [["Ana", "Ben", "Cy"]]
    assert "Ana → Ben → Cy → Ana\n    To break it" in project.run("status").stdout
    assert [finding.rule for finding in project.board().lint().findings] == ["deadlock"]


def test_a_wait_that_would_close_a_circle_is_refused(project):
    ana, ben = project.board("Ana"), project.board("Ben")
    ana.claim("a"), ben.claim("b")
    process = waiting(project, "Ana", "claim", "b", "--wait")
    with pytest.raises(Refused, match="deadlock"):
        ben.claim("a", wait=True)
    with pytest.raises(Refused, match="deadlock"):
        ben.wait(ben.post("question", "Why?", to="Ana").id)
    with pytest.raises(TimedOut):
        ben.wait(ben.post("question", "Either of you?", to=["Ana", "Cy"]).id, timeout=0)
    ben.release()
    assert process.wait(30) == 0


@pytest.mark.slow
def test_waiters_hear_of_a_lapse_from_whichever_is_the_lookout(project):
    def waiting(name, path):
        process = project.start("claim", path, "--wait", "--timeout", "40s", "--as", name)
        eventually(lambda: name in [each.name for each in project.board().status().waiting])
        return process

    project.board("Ana").claim("a.py")
    lookout = waiting("Ben", "a.py")
    eventually(project.file.with_name("board.md.bell").exists)
    project.board("Cy").claim("b.py", ttl="3s"), project.board("Dee").claim("c.py", ttl="7s")
    first, second = waiting("Eve", "b.py"), waiting("Fay", "c.py")
    first.communicate(timeout=30)
    lookout.kill(), lookout.communicate()
    second.communicate(timeout=30)
    assert (first.returncode, second.returncode) == (0, 0)
