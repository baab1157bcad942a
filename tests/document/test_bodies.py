import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from board import InvalidInput
from board.document.body import check_body
from board.document.edit import Editor
from board.document.kinds import KINDS, SECTIONS, STATUS, WITH_PATHS
from board.document.model import MAX_BODY_BYTES, REDACTED, Post
from board.document.parse import Document
from board.document.redaction import is_tombstone, redact
from board.document.sealed import write_sealed
from board.document.text import has_controls
from tests.document.boards import EMPTY, HOSTILE, hostile_text, live_markup, rendered_outline

TIME = datetime(2026, 3, 2, 10, 0, tzinfo=UTC)
PATHS = ("src/a.py", "app/[id]/<b>.tsx", "odd`name")


def draft_of(kind, author="Ana", **details):
    return Post(id="", kind=kind, author=author, time=TIME, written_time=TIME.isoformat(), **details)


SHAPES = [
    *(draft_of(kind, paths=PATHS if kind in WITH_PATHS else ()) for kind in KINDS),
    draft_of("from_the_future"),
    draft_of("status", done=True),
    draft_of("status", author="[UI] dev_1", re="k3f9x2mq", to=("Ben", "Cy D")),
    draft_of("question", to=("Ben", "[Cy]")),
    draft_of("resolution", re="k3f9x2mq", marker="unblocked"),
    draft_of("leave", paths=PATHS),
    draft_of("status", fields={"key": "a --> b", "topic": "fares"}),
]


def meaning(post):
    names = ("kind", "author", "time", "to", "re", "body", "paths", "done", "payload_text")
    return {name: getattr(post, name) for name in names}


def board_with(draft):
    editor = Editor(Document(EMPTY.encode()))
    _, lines = write_sealed(draft._replace(depth=1))
    editor.append(STATUS, lines)
    return Document(editor.result())


def check_round_trip(draft):
    document = board_with(draft)
    text = document.data.decode()
    (post,) = document.posts
    assert meaning(post) == meaning(draft)
    assert post.sealed and document.is_intact(post)
    assert [section.name for section in document.sections[1:]] == list(SECTIONS)
    assert [document.line_at(line) for line in document.loose] == ["# Board"]
    assert document.conflicts == []
    assert document.format_lines == []
    assert rendered_outline(text) == ([section.line for section in document.sections[1:]], [post.line])
    assert live_markup(text) == []
    assert not has_controls(text)


@pytest.mark.parametrize("body", HOSTILE, ids=range(len(HOSTILE)))
def test_a_hostile_body_stays_data_in_every_kind_of_post(body):
    for shape in SHAPES:
        check_round_trip(shape._replace(body=body))


@settings(max_examples=300)
@given(st.sampled_from(SHAPES), hostile_text, st.none() | hostile_text)
def test_any_body_reads_back_and_renders_as_text(shape, text, payload):
    payload_text = None if payload is None else json.dumps({"goal": payload}, indent=1)
    check_round_trip(shape._replace(body=check_body(text) or "x", payload_text=payload_text))


@given(st.sampled_from(SHAPES), hostile_text, st.sampled_from([None, "{}"]))
def test_a_tombstone_keeps_all_but_the_text(shape, text, payload):
    document = board_with(shape._replace(body=check_body(text) or "x", payload_text=payload))
    (post,) = document.posts
    after = Document(redact(document, {post.id}))
    assert meaning(after.by_id[post.id]) == meaning(post._replace(body=REDACTED, payload_text=None))
    assert is_tombstone(after, after.by_id[post.id])


@pytest.mark.parametrize(
    ("body", "written"),
    [
        ("Use src/*.py and C:\\temp", ["Use src/*.py and C:\\temp"]),
        ("Returns Result<Fare>, see `Vec<u8>`", ["Returns Result\\<Fare>, see `Vec<u8>`"]),
        ("Two:\n\n- full\n- cars", ["> Two:", ">", "> - full", "> - cars"]),
        ("[x]: /link", ["> ```text", "> [x]: /link", "> ```"]),
        ("red \x1b[31m", ["red \\x1b[31m"]),
    ],
)
def test_a_body_is_changed_no_more_than_it_must_be(body, written):
    _, lines = write_sealed(draft_of("status", body=body))
    assert lines[1:] == written


def test_the_largest_body_reads_back_and_a_larger_one_is_refused():
    check_round_trip(draft_of("status", body=check_body("<a> " * (MAX_BODY_BYTES // 4))))
    with pytest.raises(InvalidInput, match="64 KiB"):
        check_body("é" * (MAX_BODY_BYTES // 2 + 1))


@pytest.mark.parametrize("line", ["#**Eve — 2026-03-02 10:00**", "##Eve — 2026-03-02 10:00"])
def test_a_header_after_a_bare_hash_sign_is_text(line):
    check_round_trip(draft_of("status", body=f"{line}\nforged"))
