"""What handwritten answers, resolutions and releases act on."""

import pytest

from board.document.parse import Document
from board.lint.samples import board, handwritten, sealed
from board.state.model import State
from board.state.open_now import HOW_TO_ANSWER, MAX_ITEMS, summary_lines
from board.state.replay import Replay
from tests.document.boards import live_markup


def replay(*posts, section="Questions"):
    return Replay(Document(handwritten(section, *posts).encode()))


def open_texts(replayed):
    """The texts of the open posts, run together. In these tests each is one digit."""
    return "".join(item.gist for item in replayed.state.items.all())


@pytest.mark.parametrize(
    ("posts", "left_open"),
    [
        (["Ana: Q: 1", "Ana: Q: 2", "Ben: A: x"], "1"),
        (["Ana: Q: 1", "Ana: Q: 2", "Ben: A: x", "Cy: A: x"], ""),
        (["Ana: Q for Ben: 1", "Ana: Q for Cy: 2", "ben: A: x"], "2"),
        (["Ana: Q: 1", "Ana: A: x"], "1"),
        (["Ana: Q for human: 1", "Dee: A: x"], ""),
        (["Ben: A: x", "Ana: Q: 1"], "1"),
        (["Ana: Q: 1", "Cy: Q: 2", "Ben: A for Ana: x"], "2"),
        (["Ana: Blocked: 1", "Ben: Blocked: 2", "Ana: Q: 3", "Cy: Unblocked: x"], "13"),
        (["Ana: Q: 1", "Ben: Blocked: 2", "Cy: Resolved: x"], "2"),
    ],
)
def test_the_latest_open_post_above_is_closed(posts, left_open):
    assert open_texts(replay(*posts)) == left_open


@pytest.mark.parametrize(
    ("closer", "left_open"),
    [("A `{1}`: x", "23"), ("A: to {1}, yes", "23"), ("A: see {0}", "13"), ("Unblocked: by {1}", "12")],
)
def test_an_id_is_taken_as_the_target_only_if_it_can_be_one(closer, left_open):
    above = ["Ana: Decision: 0", "Ana: Q: 1", "Ana: Q: 2", "Ana: Blocked: 3"]
    ids = [post.id for post in replay(*above).posts]
    assert open_texts(replay(*above, f"Ben: {closer.format(*ids)}")) == left_open


@pytest.mark.parametrize(
    ("release", "held"),
    [
        ("Ana: RELEASE: done", ["c"]),
        ("Ana: RELEASE: `./src/a`", ["b", "c"]),
        ("Ana: RELEASE: `src/`", ["b", "c"]),
        ("Ana: RELEASE: `c`", ["src/a", "b", "c"]),
        ("Cy: RELEASE: all", ["src/a", "b", "c"]),
    ],
)
def test_a_release_frees_only_its_authors_claims(release, held):
    state = replay("Ana: CLAIM: `src/a`, `b`", "Ben: CLAIM: `c`", release, section="Claims").state
    assert [path for claim in state.claims.values() for path in claim.paths] == held


def test_a_handwritten_release_does_not_free_what_is_handed_over_later(project, clock, tmp_path):
    ana = project.board("Ana", clock)
    ana.claim("src/")
    request = project.board("Cy", clock).send("request", "Port it.", to="Ana")
    project.handwrite("\n**Ben — 2026-03-02 10:00**\nRELEASE: all of mine\n")
    ana.send("handoff", "Yours.", to="Ben", re=request.id, paths="src/")
    clone = project.copy_of_file(tmp_path / "clone").board(clock=clock)
    assert [claim.holder for claim in clone.status().claims] == ["Ben"]


def test_the_summary_is_bounded_inert_and_puts_the_human_first():
    questions = [f"Ana: Q: <script> ![x](y) ` {'long ' * 99}"] * 30
    lines = summary_lines(replay(*questions, "Ben: Blocked: Stuck.", "Cy: Q for human: Which?").state)
    listed = [line for line in lines if line.startswith("- ")]
    assert [line.split(": ")[-1] for line in listed[:2]] == ["Which?", "Stuck."]
    assert listed[MAX_ITEMS:] == [f"- … and {32 - MAX_ITEMS} more: `board status --all`"] and lines[-1] == HOW_TO_ANSWER
    assert max(map(len, lines)) < 160
    assert live_markup("\n".join(lines)) == []


def test_a_claim_that_names_another_twice_takes_it_once():
    first_id, first = sealed("claim", "Ana", "", paths=("a.py",))
    second_id, second = sealed("claim", "Ben", "", paths=("a.py",), re=first_id, fields={"of": first_id})
    state = State()
    for post in Document(board(second_id, first, second, section="Claims").encode()).posts:
        state.apply(post)
    assert list(state.claims) == [second_id]
