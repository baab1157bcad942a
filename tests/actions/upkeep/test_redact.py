import html
import json

import pytest

from board import InvalidInput
from tests.lint.helpers import bodies, edit, files_holding, fix, handwritten, rules, text_of

SECRET = "tok-4f9a77c1"
TEXTS = [f"Use {SECRET}", f"Is <b>{SECRET}</b> right?\n\n- {'long ' * 40}", f"[key]: {SECRET}"]


@pytest.mark.parametrize("text", TEXTS, ids=["plain", "quoted", "fenced"])
def test_the_text_leaves_the_board_its_archives_and_every_private_file(project, ana, ben, visitor, tmp_path, text):
    post = ana.post("question", text, to="Ben")
    ben.inbox()
    archive = ana.archive(carry=True)
    edit(project, "## Blockers\n", "")
    visitor.lint(fix=True)
    project.write(project.file.with_name("board.md.html"), html.escape(text))
    project.write(".agent/exports/post.json", json.dumps(post.to_json()))
    assert {"board.md", "board.md.bak", archive.name} <= set(files_holding(project, SECRET))
    redaction = ben.redact(post.id[:5], "a token")
    assert files_holding(project, SECRET) == []
    assert (redaction.author, redaction.re, redaction.body) == ("Ben", post.id, "a token")
    assert [(each.id, each.body) for each in visitor.status().questions] == [(post.id, "(redacted)")]
    assert "Git history is not cleaned" in " ".join(project.notices)
    assert visitor.lint().findings == visitor.lint(archive).findings == []
    assert project.copy_of_file(tmp_path / "clone").board(clock=lambda: post.time).lint().findings == []


def test_a_redaction_passes_against_git(project, ana):
    ana.init(track=True)
    project.handwrite(f"\n**Ben — 2026-03-02 09:00**: it is {SECRET}\n")
    ana.post("status", SECRET)
    project.commit()
    for post in ana.read().posts:
        ana.redact(post.id, "a token")
    assert fix(project, ana, against="HEAD").findings == []
    assert files_holding(project, SECRET) == []


def test_an_old_copy_brings_the_secret_back_only_until_the_next_write(project, ana, visitor):
    post = ana.post("question", f"Is it {SECRET}?")
    old = project.text
    ana.redact(post.id, "a token")
    project.write(project.file, old)
    assert "redacted-text" in rules(visitor.lint(), "error")
    assert bodies(visitor) == ["(redacted)", "a token"]
    ana.post("status", "Next.")
    assert files_holding(project, SECRET) == []
    assert visitor.lint().findings == []


def test_fix_redacts_a_pasted_copy_and_an_archive_that_git_brought_back(project, ana, visitor):
    post = ana.post("decision", f"Use {SECRET}")
    original = text_of(project, post.id)
    archive = ana.archive(carry=True)
    before = archive.read_bytes()
    ana.redact(post.id, "a token")
    archive.write_bytes(before)
    project.handwrite(f"\n{original}\n")
    assert rules(visitor.lint()).count("redacted-text") == 2
    assert fix(project, visitor).findings == []
    assert files_holding(project, SECRET) == []


@pytest.mark.parametrize("is_sealed", [True, False])
def test_a_remark_under_a_tombstone_is_kept(project, ana, visitor, is_sealed):
    ana.init()
    if is_sealed:
        ana.post("status", SECRET)
    else:
        project.handwrite(handwritten("Ben", SECRET))
    ana.redact(visitor.read().posts[0].id, "a token")
    edit(project, "(redacted)\n", "(redacted)\nI have changed the token.\n")
    ana.post("status", "Next.")
    assert "I have changed the token." in project.text
    assert visitor.lint().ok


def test_a_redacted_handwritten_answer_still_closes_the_question_it_named(project, ana, tmp_path):
    first = ana.post("question", "Token?", to="Ben")
    second = ana.post("question", "Port?", to="Ben")
    edit(project, "Q for Ben: Port?\n", "Q for Ben: Port?\n" + handwritten("Ben", f"A: for {first.id}, it is {SECRET}"))
    ana.redact(ana.read(author="Ben").posts[0].id, "a token")
    for board in (ana, project.copy_of_file(tmp_path / "clone").board()):
        assert [post.id for post in board.status().questions] == [second.id]


def test_a_tombstone_cannot_be_given_another_author(project, ana, visitor):
    ana.redact(ana.post("status", SECRET).id, "a token")
    project.write(project.file, project.text.replace("**Ana", "**Eve", 1))
    assert rules(visitor.lint()) == ["edited-post"]


def test_the_same_text_in_another_post_is_pointed_out(project, ana):
    post = ana.post("status", SECRET)
    ana.post("status", f"I said {SECRET}")
    ana.redact(post.id, "a token")
    assert any("stands in .agent/temp/board.md" in notice for notice in project.notices)


@pytest.mark.parametrize("why", ["", f"it was {SECRET}"])
def test_a_reason_is_needed_and_may_not_repeat_the_text(project, ana, why):
    post = ana.post("status", SECRET)
    before = project.text
    with pytest.raises(InvalidInput):
        ana.redact(post.id, why)
    assert project.text == before
