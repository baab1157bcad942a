import pytest

from board import Unavailable
from board.records import unwrap
from tests.lint.helpers import bodies, edit, fix, handwritten, rules, text_of

TEMPLATE = """\
# Board
**Project:** {{PROJECT}}

## Status Updates

**{{AGENT_NAME}} — {{TIME}}**
{{What you did}}

## Questions

**{{AGENT_NAME}} — {{TIME}}**
Q for {{SOMEONE}}: {{What you ask}}
"""


def test_placeholders_go_and_the_layout_is_completed(project, visitor):
    project.write(project.file, TEMPLATE)
    assert bodies(visitor) == []
    assert rules(visitor.lint()) == ["missing-section"] + ["placeholder"] * 3
    report = fix(project, visitor)
    assert (report.findings, report.fixed) == ([], [".agent/temp/board.md"])
    headings = [line.removeprefix("## ") for line in project.text.split("\n") if line.startswith("## ")]
    assert headings == ["Open Now", "Status Updates", "Decision Log", "Questions", "Blockers", "Claims"]
    assert [path.read_text(encoding="utf-8") for path in project.file.parent.glob("*.bak")] == [TEMPLATE]


def test_words_written_beside_a_placeholder_stay(project, visitor):
    project.write(project.file, TEMPLATE.replace("{{What you did}}", "{{What you did}} I built the form."))
    assert rules(fix(project, visitor)) == ["placeholder"]
    assert "I built the form." in project.text


def test_a_file_given_by_name_is_fixed_too(project, visitor):
    path = project.write("notes/board.md", TEMPLATE + handwritten("Ana", "Q: Who is here?"))
    assert visitor.lint(path, fix=True).findings == []
    assert "Ana: Who is here?" in path.read_text(encoding="utf-8")
    assert visitor.lint(path, fix=True).fixed == []


@pytest.mark.parametrize("is_read_first", [False, True])
def test_an_edited_post_is_restored_and_added_lines_stay(project, ana, visitor, is_read_first):
    post = ana.post("status", "One.\nTwo.\nThree.")
    original = text_of(project, post.id)
    edit(project, "One.\nTwo.\nThree.", "Uno.\nTwo.\nBen here: not so.\nThree.")
    if is_read_first:
        ana.post("decision", "Go on.")
    assert rules(fix(project, visitor)) == ["loose-text"]
    assert f"{original}\nBen here: not so.\n" in project.text
    assert "Uno." in project.file.with_name("board.md.bak").read_text(encoding="utf-8")


def test_a_double_goes_unless_it_says_something_else(project, ana, visitor):
    original = text_of(project, ana.post("status", "Half done.").id)
    edit(project, original, "\n\n".join([original.replace("Half", "All"), original, original]))
    assert rules(visitor.lint()) == ["doubled-post"] * 2
    assert fix(project, visitor).findings == []
    assert [(post.body, post.sealed) for post in visitor.read().posts] == [("Half done.", True), ("All done.", False)]


def test_fixing_lost_posts_keeps_the_overwritten_file_as_the_backup(project, ana, visitor):
    ana.post("status", "Early.")
    old = project.text
    ana.post("status", "Late.")
    project.write(project.file, old)
    assert fix(project, visitor).findings == []
    assert "Late." in project.text
    assert project.file.with_name("board.md.bak").read_bytes().decode() == old


def diverge(project, ours, theirs):
    """Merge two branches by line, as git does without a driver. Each side starts as a fresh clone would."""

    def forget_what_was_seen():
        for path in (*project.file.parent.glob("board.md.sqlite*"), *project.root.glob(".git/board-spare/*")):
            path.unlink()

    project.commit()
    project.git("checkout", "-q", "-b", "theirs")
    theirs()
    project.commit()
    project.git("checkout", "-q", "main")
    forget_what_was_seen()
    ours()
    project.commit()
    project.git("merge", "theirs", check=False)


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_conflicts_are_resolved_with_both_sides_posts(project, clock, style):
    project.git("config", "merge.conflictStyle", style)
    project.board().init(track=True)
    project.board("Cy", clock).post("question", "Shared?")

    def side(name):
        board = project.board(name, clock)
        board.post("status", "Tests pass.")
        board.post("question", f"From {name}?")
        project.handwrite(handwritten(name, f"Run:\n```\nmake {name}\n```"))

    diverge(project, lambda: side("Ana"), lambda: side("Ben"))
    board = project.board("Cy", clock)
    assert "conflict-markers" in rules(board.lint(), "error")
    with pytest.raises(Unavailable, match="lint --fix"):
        board.post("status", "Too soon.")
    assert fix(project, board).findings == []
    expected = ["Shared?"]
    for name in ("Ana", "Ben"):
        expected += ["Tests pass.", f"From {name}?", f"Run:\n```\nmake {name}\n```"]
    assert sorted(bodies(board)) == sorted(expected)
    assert len(unwrap(board.post("status", "Merged.")).after) == 2


def test_a_union_merge_that_leaves_two_headers_on_one_body_is_an_error(project, clock):
    project.write(".gitattributes", "*.md merge=union\n")
    project.board().init(track=True)

    def side(name):
        project.board(name, clock).post("status", "Same.")

    diverge(project, lambda: side("Ana"), lambda: side("Ben"))
    board = project.board(clock=clock)
    assert "stacked-headers" in rules(board.lint(), "error")
    assert fix(project, board).ok
    assert bodies(board) == ["Same.", "Same."]


def test_a_leftover_conflict_marker_is_an_error(project, ana, visitor):
    ana.post("status", "First.")
    project.handwrite(handwritten("Ben", "Mine.") + ">>>>>>> theirs\n")
    assert rules(visitor.lint()) == ["conflict-markers"]
    assert fix(project, visitor).findings == []
    assert bodies(visitor) == ["First.", "Mine.\n >>>>>>> theirs"]
