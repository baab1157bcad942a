import os
from datetime import timedelta

import pytest

from board import Refused
from tests.support import eventually

pytestmark = pytest.mark.usefixtures("both_ways")


def holdings(project, clock=None):
    return [(claim.holder, *claim.paths) for claim in project.board(clock=clock).status().claims]


def queue(project):
    return [each.name for each in project.board().status().waiting]


@pytest.mark.slow
def test_sixteen_processes_claim_one_path(project):
    project.settings("lock_timeout = 120")
    racers = [project.start("claim", "a.py", f"own-{n}", "-m", "the fix", "--as", f"agent-{n}") for n in range(16)]
    said = [racer.communicate()[1] for racer in racers]
    codes = [racer.returncode for racer in racers]
    assert sorted(codes) == [0] + [3] * 15
    winner = codes.index(0)
    assert holdings(project) == [(f"agent-{winner}", "a.py", f"own-{winner}")]
    refusals = said[:winner] + said[winner + 1 :]
    assert all(f"agent-{winner} holds a.py (the fix)" in text and "until" in text for text in refusals)
    assert all(way in refusals[0] for way in ("board post question", "--wait", "--take"))


def test_claims_in_opposite_order_give_one_agent_both(project):
    racers = [project.start("claim", *paths, "--as", name) for name, paths in (("Ana", "ab"), ("Ben", "ba"))]
    assert sorted(racer.wait() for racer in racers) == [0, 3]
    assert holdings(project) in ([("Ana", "a", "b")], [("Ben", "b", "a")])


@pytest.mark.parametrize("exists", [False, True])
def test_every_spelling_of_a_held_path_conflicts(project, exists):
    project.write("src/a.py" if exists else "src/other", "")
    project.board("Ana").claim("src/a.py")
    spellings = ["./src/a.py", "src//a.py", "src/x/../a.py", project.root / "src/a.py", "src\\a.py", "src/", "src", "."]
    spellings += ["src/*.py", "**/a.py", "src/?.py", "src/{a,b}.py", "src/a.py:1-80"]
    if os.name != "nt":
        (project.root / "link.py").symlink_to("src/a.py")
        spellings.append("link.py")
    ben = project.board("Ben")
    assert [spelling for spelling in spellings if not ben.check(spelling)] == []
    assert ben.check(["src/a.pyi", "src2/", "*.py", "src/*.md"]) == []
    project.run("claim", "a.py", "--as", "Ben", cwd=project.root / "src", code=3)
    assert project.json("check", "src/", code=3)["claims"][0]["holder"] == "Ana"
    assert project.run("check", "src/", "--as", "Ana").stdout == "Free.\n"


@pytest.mark.parametrize(
    ("held", "wanted", "collide"),
    [
        ("src/a*", "src/*b", True),
        ("src/{a,b}.py", "src/b.py", True),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("app/[id]/page.tsx", "app/i/page.tsx", False),
        ("a.py:1-80", "a.py:80-90", True),
        ("a.py:1-80", "a.py:81-90", False),
        ("caf\u00e9.py", "cafe\u0301.py", True),
        ("odd `name`.py", "odd `name`.py", True),
    ],
)
def test_which_claims_collide(project, held, wanted, collide):
    project.board("Ana").claim(held)
    assert bool(project.board("Ben").check(wanted)) == collide


def test_letter_case_follows_the_file_system(project):
    project.write("probe", "")
    project.board("Ana").claim("a.py")
    assert bool(project.board("Ben").check("A.PY")) == (project.root / "PROBE").exists()


def test_a_resource_is_no_file(project):
    project.board("Ana").claim(resources="gpu")
    ben = project.board("Ben")
    assert ben.check(resources="GPU") and not ben.check(["gpu", "**"])


def test_a_lease_outlasts_quiet_work_and_is_renewed_only_under_half(project, clock):
    ana = project.board("Ana", clock)
    ana.claim("a"), ana.claim("b", ttl="2h")
    clock.advance(minutes=6)
    assert project.board("Ben", clock).check("a")
    ana.heartbeat()
    assert not ana.read(kind="renewal").posts
    clock.advance(minutes=10)
    ana.status()
    assert len(ana.read(kind="renewal").posts) == 1
    assert [claim.until - clock() for claim in ana.status().claims] == [timedelta(minutes=30), timedelta(hours=2)]


def test_a_holder_whose_lease_ran_out_is_told_and_cannot_release_the_new_claim(project, clock):
    ana, ben = project.board("Ana", clock), project.board("Ben", clock)
    first = ana.claim("a.py")
    clock.advance(minutes=31)
    assert ben.claim("a.py").re == first.id
    with pytest.raises(Refused, match="Ben does"):
        ana.release("a.py")
    assert ana.release() is None and holdings(project, clock) == [("Ben", "a.py")]
    assert sum("a.py lapsed and was taken by Ben" in notice for notice in project.notices) == 1


def test_a_lapsed_lease_is_not_revived(project, clock):
    project.write("a.py", "")
    ana = project.board("Ana", clock)
    ana.claim("a.py")
    clock.advance(minutes=31)
    ana.heartbeat(), ana.heartbeat()
    assert holdings(project, clock) == [] and len(project.notices) == 1 and "board claim a.py" in project.notices[0]


def test_claiming_my_own_path_again_renews_it(project, clock):
    ana = project.board("Ana", clock)
    ana.claim("a.py", "the fix")
    clock.advance(minutes=5)
    ana.claim("./a.py")
    (claim,) = ana.status().claims
    assert (claim.until - clock(), claim.reason) == (timedelta(minutes=30), "the fix")


def test_the_holder_is_told_once_who_wanted_the_path(project):
    project.write("a.py", "")
    ana = project.board("Ana")
    ana.claim("a.py")
    for _ in range(2):
        with pytest.raises(Refused):
            project.board("Ben").claim("a.py")
        ana.heartbeat()
    assert len(project.notices) == 1 and "Ben wants a.py" in project.notices[0]


def test_partial_release_and_hand_over(project):
    ana = project.board("Ana")
    ana.claim(["a", "b", "src/x.py", "src/y.py", "docs/"])
    ana.release(["a", "src/"])
    ana.release("b", to="Ben")
    assert holdings(project) == [("Ana", "docs/"), ("Ben", "b")]
    assert project.board("Ben").inbox().posts[0].paths == ("b",)
    with pytest.raises(Refused, match="only as part of docs/"):
        ana.release("docs/a.md")


def test_taking_from_an_active_holder_needs_force(project, clock):
    ana, ben = project.board("Ana", clock), project.board("Ben", clock)
    first = ana.claim(["a", "b", "c"])
    with pytest.raises(Refused, match="--force"):
        ben.claim("a", take="urgent")
    taken = ben.claim("a", take="urgent", force=True)
    assert (taken.re, taken.to, taken.body) == (first.id, ("Ana",), "urgent")
    clock.advance(minutes=11)
    ben.claim("b", take="she is idle")
    assert holdings(project, clock) == [("Ana", "c"), ("Ben", "a"), ("Ben", "b")]
    ana.heartbeat()
    assert sum("was taken by Ben" in notice for notice in project.notices) == 2 and ana.lint(strict=True).ok


def test_the_queue_is_first_come_first_served_and_skips_the_dead(project):
    project.board("Ana").claim("a.py")
    waiters = {}
    for name in ("Dead", "Ben", "Cy"):
        waiters[name] = project.start("claim", "a.py", "--wait", "--timeout", "60s", "--as", name)
        eventually(lambda: queue(project) == list(waiters))
    assert "Ben: queued for a.py" in project.run("status").stdout
    waiters["Dead"].kill(), waiters["Dead"].wait()
    assert "Dead" not in queue(project)
    project.board("Ana").release()
    with pytest.raises(Refused):
        project.board("Late").claim("a.py")
    assert waiters["Ben"].wait(30) == 0 and holdings(project) == [("Ben", "a.py")]
    project.board("Ben").release()
    assert waiters["Cy"].wait(30) == 0 and holdings(project) == [("Cy", "a.py")] and queue(project) == []
    assert list(project.file.parent.glob("*.wait-*")) == []


def test_a_wait_in_the_queue_times_out_and_holds_nothing(project):
    project.board("Ana").claim("a.py")
    assert "Ana holds" in project.run("claim", "a.py", "b", "--wait", "--timeout", "0.2s", "--as", "Ben", code=4).stderr
    assert holdings(project) == [("Ana", "a.py")] and queue(project) == []


@pytest.mark.parametrize(("whole", "part"), [("src/", "src/a.py"), ("a.py:1-80", "a.py:41-80"), ("g/*.py", "g/a.py")])
def test_a_claim_is_narrowed_by_claiming_the_part_and_releasing_the_whole(project, whole, part):
    ana = project.board("Ana")
    ana.claim(whole), ana.claim(part), ana.release(whole)
    assert holdings(project) == [("Ana", part)]


def test_claiming_again_never_shortens_a_lease_unasked(project, clock):
    ana = project.board("Ana", clock)
    ana.claim("a.py", ttl="2h")
    assert ana.claim("a.py").until - clock() == timedelta(hours=2)


def test_an_id_or_a_word_that_is_no_file_is_not_claimed_in_silence(project):
    asked = project.board("Ben").post("question", "Which port?", to="Ana")
    assert f"board reply {asked.id} TEXT" in project.run("claim", asked.id, "--as", "Ana", code=2).stderr
    assert project.board().status().claims == []
    said = project.run("claim", "list", "--as", "Ana").stderr
    assert "No such file exists yet: list." in said and "board status" in said
    project.write("a.py", "")
    assert "No such file" not in project.run("claim", "a.py", "src/*.py", "--resource", "gpu", "--as", "Ana").stderr


def test_a_waiter_does_not_pass_one_who_is_ahead_of_it(project):
    ana = project.board("Ana")
    ana.claim("a.py")
    # Ben needs Ana's file too, so the other one stays free while he is first in its queue.
    with project.start("claim", "a.py", "b.py", "--wait", "--timeout", "60", "--as", "Ben") as ben:
        eventually(lambda: ana.status().waiting)
        late = project.run("claim", "b.py", "--wait", "--timeout", "1", "--as", "Cy", code=4)
        ana.release()
        assert ben.wait() == 0 and "Ben is first in the queue" in late.stderr
