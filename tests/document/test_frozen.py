"""Files written in format 1. They are never regenerated: every later version must read them as they are."""

import json

import pytest

from board.document.kinds import KINDS
from board.document.parse import Document
from board.state.replay import Replay
from tests.support import ROOT

FOLDER = ROOT / "tests" / "fixtures" / "format-1"
ARCHIVE, BOARD = sorted(FOLDER.glob("*.md"))
FIELDS = ("id", "kind", "author", "time", "to", "re", "body", "line", "sealed")


LATER_KINDS = {"retraction", "task", "taking", "failure", "drop", "history"}


def described(path):
    replay = Replay(Document(path.read_bytes()))
    return {
        "posts": [[post.to_json()[name] for name in FIELDS] for post in replay.posts],
        "open": [[item.id, *item.to] for item in replay.state.items.all()],
        "claims": sorted(
            [claim.id, claim.holder, claim.expires, *claim.paths] for claim in replay.state.claims.values()
        ),
    }


@pytest.mark.parametrize("path", [ARCHIVE, BOARD], ids=["archive", "board"])
def test_it_opens_with_the_same_ids_and_state(path):
    assert described(path) == json.loads((FOLDER / "expected.json").read_bytes())[path.name]


def test_it_has_every_kind_of_post_that_its_release_had():
    assert {post.kind for post in Document(ARCHIVE.read_bytes()).posts} == {
        name for name, kind in KINDS.items() if kind.format == 1
    } - LATER_KINDS


def test_it_lints_clean_and_takes_a_post(project, clock):
    project.write(project.file, BOARD.read_bytes())
    project.write(f".agent/archive/{ARCHIVE.name}", ARCHIVE.read_bytes())
    board = project.board("Manager", clock)
    before = [post.id for post in board.read(archived=True, limit=0).posts]
    new = board.post("status", "Still here.")
    assert [post.id for post in board.read(archived=True, limit=0).posts] == [*before, new.id]
    assert board.lint().ok


FORMAT_2 = FOLDER.with_name("format-2")


def with_tasks(path):
    state = Replay(Document(path.read_bytes())).state
    ends = {task.id: state.takings.ended.get(task.id) for task in state.tasks()}
    works = {task_id: state.takings.of(task_id) for task_id in ends}
    tasks = {
        task.name: {
            "terms": [task.gist, [*task.needs], [*task.paths], task.priority, task.reviews],
            "ended": (end := ends[task.id]) and [end.outcome, end.by, end.commit, end.landed],
            "work": [(work := works[task.id]).owner, work.expires, work.submission, work.kept_for],
            "is_of_run": state.is_run(work.owner),
        }
        for task in state.tasks()
    }
    jobs = [[job.name, job.plan, job.commit, job.branch, job.landed] for job in state.jobs.values()]
    return described(path) | {"tasks": tasks, "jobs": jobs}


@pytest.mark.parametrize("path", sorted(FORMAT_2.glob("*.md")), ids=["archive", "board"])
def test_format_2_opens_with_the_same_ids_tasks_and_jobs(path):
    assert with_tasks(path) == json.loads((FORMAT_2 / "expected.json").read_bytes())[path.name]
    kinds = {post.kind for post in Document(path.read_bytes()).posts}
    assert kinds >= {name for name, kind in KINDS.items() if kind.format == 2}


def test_format_2_lints_clean_with_its_settings_and_its_job_goes_on(project):
    archive, live = sorted(FORMAT_2.glob("*.md"))
    project.write(project.file, live.read_bytes())
    project.write(f".agent/archive/{archive.name}", archive.read_bytes())
    project.write(".agent/board.toml", (FORMAT_2 / "board.toml").read_bytes())
    dana = project.board("Dana")
    assert dana.tasks.add("Say thanks.", job="plan", after="plan/1").state == "ready"
    assert dana.lint().ok and len(dana.read(in_force=True).posts) == 2
