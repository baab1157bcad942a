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
