"""Whatever is in the file, nothing crashes and nothing is lost."""

import shutil
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from board import Unavailable
from board.document.blocks import is_rule
from board.document.edit import Editor
from board.document.parse import Document
from board.lint.model import Subject
from board.lint.runner import lint
from board.lint.samples import FIRST, NOW, SECOND, SECOND_ID
from tests.document.boards import HOSTILE, hostile_text

PIECES = [
    *(FIRST, SECOND, f"<!-- board format=1 heads={SECOND_ID} -->", "<!-- end of summary -->", "## Open Now"),
    *("## Status Updates", "## Questions", "# Claims", "### Blockers", "## Other", "---", "```", " ```", "-->", ""),
    *("**Ana — 2026-03-02 10:00**", "### Ben - 11:00", "**Cy**", "**{{NAME}} — {{TIME}}**", "> quote", "words"),
    *("Q: why?", "A: so.", "Unblocked: yes", "Resolved: yes", "CLAIM: `a`, `{b,}*`", "RELEASE: `a`", "Decısion: x"),
]
# What is listed twice is drawn twice as often.
_lines = st.sampled_from(PIECES) | st.sampled_from(PIECES) | st.sampled_from(HOSTILE) | hostile_text
_endings = st.sampled_from(["\n", "\n", "\n\n", "\n\n", "\r\n", "\r", ""])
_ended_lines = st.tuples(_lines, _endings).map("".join)
any_file = st.lists(_ended_lines, max_size=14).map(lambda lines: "".join(lines).replace("\0", "").encode())


def lines_in(block):
    return range(block.line, block.last_line + 1)


def peoples_line_numbers(document):
    numbers = list(document.loose)
    for block in (*document.posts, *document.doubles, *document.placeholders):
        numbers.extend(lines_in(block))
    return numbers


def peoples_lines(document):
    """How often each line stands in a post or in loose text."""
    texts = [document.line_at(line).strip() for line in peoples_line_numbers(document)]
    return Counter(text for text in texts if text)


def lines_accounted_for(document):
    numbers = {*peoples_line_numbers(document), *document.format_lines, *document.conflicts}
    numbers.update(section.line for section in document.sections)
    if document.summary:
        numbers.update(lines_in(document.summary))
    return numbers


@settings(max_examples=200)
@given(any_file)
def test_every_line_is_accounted_for_and_lint_can_judge_it(data):
    document = Document(data)
    assert Editor(document).result() == data
    accounted_for = lines_accounted_for(document)
    rest = [text for line, text in enumerate(document.lines, 1) if line not in accounted_for and text.strip()]
    assert all(is_rule(text) or text.lstrip().startswith("<!-- end of summary") for text in rest)
    findings = lint(Subject(document, NOW.timestamp(), complete=True), "board.md", {})
    assert all(1 <= finding.line <= max(1, len(document.lines)) for finding in findings)


@settings(max_examples=60)
@given(data=any_file)
def test_a_post_keeps_all_that_people_wrote(project, clock, data):
    shutil.rmtree(project.file.parent, ignore_errors=True)
    project.write(project.file, data)
    board = project.board("Dee", clock)
    try:
        post = board.post("blocker", "Stuck.")
    except Unavailable:
        assert project.file.read_bytes() == data
        return
    after = Document(project.file.read_bytes())
    assert after.by_id[post.id].line == post.line
    assert not peoples_lines(Document(data)) - peoples_lines(after)
    assert {each.id: each.line for each in board.read(limit=0).posts} == {each.id: each.line for each in after.posts}


@settings(max_examples=40)
@given(data=any_file)
def test_fixing_keeps_every_word_and_settles_at_once(project, clock, data):
    shutil.rmtree(project.file.parent, ignore_errors=True)
    before = Document(data)
    if before.format_comment.format > 1:
        return
    project.write(project.file, data)
    board = project.board(clock=clock)
    board.lint(fix=True)
    assert board.lint(fix=True).fixed == []
    assert [line for line in peoples_lines(before) if line not in project.text and "{{" not in line] == []
