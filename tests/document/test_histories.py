"""Random days on a board, with the tool and handwritten posts taking turns."""

import random
from contextlib import suppress
from typing import NamedTuple

import pytest

from board import InvalidInput, Refused
from board.document.kinds import USUAL_SECTIONS
from board.document.parse import Document
from board.state.open_now import summary_lines
from board.state.replay import Replay
from tests.document.boards import HOSTILE, live_markup, rendered_outline

NAMES = ["Ana", "Ben", "Cy"]
PATHS = ["src/a.py", "src/b.py", "src/", "docs/x.md"]
HANDWRITTEN = [
    *("Q for {name}: why?", "Q: who?", "A: because.", "A: so.", "🚫 Blocked: stuck.", "✅ Unblocked: free.", "Plain."),
    "📌 CLAIM: `{path}`, `lib/`",
    *("✅ Resolved: gone.", "📌 CLAIM: `{path}`", "🔓 RELEASE: `{path}`", "🔓 RELEASE: all", "Decision: cents."),
]


def sections_for_posts(document):
    _title, _summary, *sections = document.sections
    return sections


class Day:
    def __init__(self, project, clock, seed):
        self.project = project
        self.clock = clock
        self.random = random.Random(seed)
        self.boards = {name: project.board(name, clock) for name in NAMES}
        self.reader = project.board(clock=clock)
        self.reader.init()

    def write_by_hand(self):
        pick = self.random.choice
        lines = self.project.text.split("\n")
        document = Document(self.project.file.read_bytes())
        text = pick(HANDWRITTEN).format(name=pick(NAMES), path=pick(PATHS))
        section_ends = [section.last_line for section in sections_for_posts(document)]
        file_end = len(lines) - 1
        below = pick([*section_ends, file_end, file_end])
        self.clock.advance(seconds=1)
        lines[below:below] = ["", f"**{pick(NAMES)} — {self.clock():%Y-%m-%d %H:%M:%S}**", text]
        self.project.write(self.project.file, "\n".join(lines))

    def write_with_tool(self):
        pick = self.random.choice
        board = self.boards[pick(NAMES)]
        body = pick(HOSTILE + ["Plain."] * 30)
        status = self.reader.status()
        target = pick([post.id for post in (*status.questions, *status.blockers)] or ["none"])
        action = pick(
            [
                lambda: board.post(pick(["status", "decision", "blocker"]), body),
                lambda: board.post("question", body, to=pick([[], *NAMES])),
                lambda: board.reply(target, body),
                lambda: board.resolve(target, body),
                lambda: board.claim(pick(PATHS), body, ttl="9h"),
                lambda: board.claim(pick(PATHS), take="mine now", force=True, ttl="9h"),
                lambda: board.claim([pick(PATHS), "lib/"], ttl="20s"),
                lambda: board.release(pick([[], "lib/"])),
                lambda: board.release(to=pick(NAMES)),
            ]
        )
        self.clock.advance(seconds=5)
        with suppress(Refused, InvalidInput):
            action()


def open_things(board):
    status = board.status()
    return {
        "questions": [post.id for post in status.questions],
        "blockers": [post.id for post in status.blockers],
        "claims": [
            {"id": claim.id, "holder": claim.holder, "paths": list(claim.paths), "until": claim.until}
            for claim in status.claims
        ],
    }


def everything(board):
    return [post.to_json() for post in board.read(limit=0).posts], open_things(board)


class AsMeant(NamedTuple):
    id: str
    kind: str
    re: str | None
    targets: tuple[str, ...] | None
    text: str


def as_meant(data):
    replay = Replay(Document(data))
    targets = {post_id: meaning.targets for post_id, meaning in replay.meanings.items()}
    return [
        AsMeant(post.id, post.kind, re=post.re, targets=targets.get(post.id), text=replay.document.text_of(post))
        for post in replay.posts
    ]


def check_write(day):
    before = as_meant(day.project.file.read_bytes())
    day.write_with_tool()
    assert as_meant(day.project.file.read_bytes())[: len(before)] == before


def check_file(day, elsewhere):
    text = day.project.text
    document = Document(day.project.file.read_bytes())
    assert [section.name for section in sections_for_posts(document)] == list(USUAL_SECTIONS)
    heading_lines = [section.line for section in document.sections[1:]]
    header_lines = [post.line for post in document.posts]
    assert rendered_outline(text) == (heading_lines, header_lines)
    assert live_markup(text) == []
    assert everything(day.project.copy_of_file(elsewhere).board(clock=day.clock)) == everything(day.reader)


@pytest.mark.parametrize("seed", range(8))
def test_no_write_changes_an_earlier_post_and_the_file_alone_tells_all(project, clock, tmp_path, seed):
    day = Day(project, clock, seed)
    # On every fourth day, only the tool writes.
    share_by_hand = 0 if seed % 4 == 0 else 0.35
    for step in range(1, 46):
        if day.random.random() < share_by_hand:
            day.write_by_hand()
        else:
            check_write(day)
        if step % 15 == 0:
            check_file(day, tmp_path / f"copy{step}")
            before = open_things(day.reader)
            day.reader.archive(carry=True)
            assert open_things(day.reader) == before
            check_file(day, tmp_path / f"carried{step}")
    assert [finding for finding in day.reader.lint().findings if finding.severity == "error"] == []


@pytest.mark.parametrize("seed", range(3))
def test_the_summary_is_current_after_every_write(project, clock, seed):
    day = Day(project, clock, seed)
    for _ in range(20):
        day.write_by_hand()
        before = project.text
        day.write_with_tool()
        document = Document(project.file.read_bytes())
        if project.text != before:
            _heading, _, *lines, _, _closing_comment = document.lines_of(document.summary)
            assert lines == summary_lines(Replay(document).state)
