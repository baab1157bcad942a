"""Whatever has happened to the sidecar's bytes, commands say what the file says."""

import random
import sqlite3
from contextlib import closing

import pytest

from board.document.parse import Document
from tests.agents.simulated import Agent
from tests.lint.helpers import handwritten, rules
from tests.support import context_of


class Scene:
    """A board with some of everything, and its sidecar's bytes."""

    def __init__(self, project, clock):
        self.project, self.clock = project, clock
        self.sidecar = project.file.with_name("board.md.sqlite")
        self.as_("Ana", lambda board: board.post("status", "From the first generation."))
        self.as_("Ana", lambda board: board.archive())
        self.asked = self.as_("Ana", lambda board: board.post("question", "Which port?", to="Ben")).id
        self.as_("Ben", lambda board: board.reply(self.asked, "8080"))
        self.as_("Ben", lambda board: board.post("question", "Still open?", to="Ana"))
        self.as_("Ben", lambda board: board.post("decision", "Cents, not euros."))
        project.handwrite(handwritten("Cy", "Blocked: No account."))
        self.as_("Ana", lambda board: board.send("request", "Review this.", to="Ben"))
        self.as_("Ana", lambda board: board.claim("src/a.py", "fares"))
        self.as_("Ben", lambda board: board.inbox())
        self.truth = self.as_("Ben", self.told)
        self.text, self.data = project.text, self.sidecar.read_bytes()

    def as_(self, name, act):
        board = self.project.board(name, self.clock)
        try:
            return act(board)
        finally:
            # Only then is all of it in the one file.
            context_of(board).store.sidecar.close()

    def told(self, board, order=None):
        def status():
            whole = board.status().to_json()
            return [whole[part] for part in ("questions", "blockers", "claims")]

        asks = {
            "status": status,
            "all": lambda: board.read(limit=0).to_json(),
            # Who has been shown a post is a record with no sum.
            "thread": lambda: [post.to_json() | {"shown_to": None} for post in board.read(self.asked).posts],
            "kind": lambda: board.read(kind="question").to_json(),
            "author": lambda: board.read(author="Ana").to_json(),
            "held": lambda: [claim.to_json() for claim in board.check("src/")],
            "lint": lambda: rules(board.lint()),
        }
        names = order.sample(list(asks), len(asks)) if order else asks
        return {name: asks[name]() for name in names}

    def check(self, damaged, order=None):
        self.sidecar.unlink()
        self.sidecar.write_bytes(damaged)
        assert self.as_("Ben", lambda board: self.told(board, order)) == self.truth


@pytest.fixture
def scene(project, clock):
    return Scene(project, clock)


def damaged(data, chance):
    """Most of a small database is empty, so this aims at the bytes that are in use."""
    changed = bytearray(data)
    used = [offset for offset, byte in enumerate(data) if byte]
    how = chance.choice(["bit"] * 5 + ["byte"] * 3 + ["several", "run", "page", "cut"])
    for offset in chance.sample(used, 8 if how == "several" else 1):
        if how == "run":
            changed[offset : offset + 64] = chance.randbytes(len(changed[offset : offset + 64]))
        elif how == "page":
            start = offset - offset % 4096
            changed[start : start + 4096] = bytes(4096)
        elif how == "cut":
            del changed[offset:]
        else:
            changed[offset] ^= 1 << chance.randrange(8) if how == "bit" else chance.randrange(1, 256)
    return changed


@pytest.mark.slow
def test_random_damage_changes_nothing_that_is_said(scene):
    for seed in range(120):
        chance = random.Random(seed)
        try:
            scene.check(damaged(scene.data, chance), order=chance)
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    assert scene.project.text == scene.text


@pytest.mark.parametrize("seed", range(10))
def test_a_post_after_random_damage_adds_itself_and_nothing_else(scene, seed):
    scene.sidecar.write_bytes(damaged(scene.data, random.Random(seed)))
    posted = scene.as_("Ben", lambda board: board.post("status", "Next."))
    before, after = Document(scene.text.encode()), Document(scene.project.file.read_bytes())
    assert {post.id: after.text_of(post) for post in after.posts if post.id != posted.id} == {
        post.id: before.text_of(post) for post in before.posts
    }
    assert after.format_comment == before.format_comment._replace(heads=(posted.id,))
    assert scene.as_("Ben", lambda board: rules(board.lint())) == scene.truth["lint"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"8080", b"8081"),
        (b"No account", b"An account"),
        (b'"src/a.py"', b'"src/b.py"'),
        (b"Still open?", b"Still oven?"),
        (b"question", b"questiom"),
        (b"[1, 2, ", b"[1, 3, "),
        (b"CREATE TABLE mail", b"CREATE \xffABLE mail"),
        (b"SQLite format 3\0\x10\0\x02", b"SQLite format 3\0\x10\0\x03"),
    ],
)
def test_a_changed_byte_is_never_served(scene, old, new):
    assert old in scene.data
    scene.check(scene.data.replace(old, new))
    scene.project.handwrite("\n")
    scene.as_("Ana", lambda board: board.post("status", "Next."))
    assert "generation=2" in scene.project.text
    with closing(sqlite3.connect(scene.sidecar)) as db:
        assert db.execute("SELECT count(*) FROM posts WHERE text LIKE '%Next.'").fetchone() == (1,)


def test_a_changed_copy_is_not_restored_to_the_board(scene):
    before = scene.project.text
    scene.as_("Ana", lambda board: board.post("status", "Pay 100 euros."))
    scene.project.write(scene.project.file, before)
    scene.sidecar.write_bytes(scene.sidecar.read_bytes().replace(b"Pay 100", b"Pay 900"))
    scene.as_("Ana", lambda board: board.post("status", "Next."))
    assert "Pay 900" not in scene.project.text
    assert any("was damaged" in notice for notice in scene.project.notices)


def test_a_damaged_pass_does_not_open_the_guard(project):
    project.run("claim", "held.py", "--as", "Ana")
    agent = Agent("claude", project.root, "s1")
    assert agent.refusal("free.py") is None
    with closing(sqlite3.connect(project.file.with_name("board.md.sqlite"))) as db, db:
        assert db.execute("UPDATE verdicts SET grounds = '{\"claims'").rowcount
    assert "Ana" in agent.refusal("held.py")
