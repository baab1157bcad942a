"""Boards after editors, formatters, shells and git have had them."""

import os
import time

import mdformat
import pytest

from board import Unavailable
from board.lint.comparison import is_reformatted
from tests.document.boards import HOSTILE
from tests.lint.helpers import bodies, edit, fix, handwritten, rules
from tests.support import Project

RESAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "no final newline": lambda text: text.rstrip("\n"),
    "blank lines": lambda text: "\n\n" + text.replace("\n\n", "\n\n\n") + "\n\n",
    "trailing spaces": lambda text: text.replace("\n\n", " \n  \n"),
    "title above": lambda text: "Do not delete\n\n" + text,
}


@pytest.fixture
def busy(project, ana, ben):
    ana.post("status", "Tidying src/*.py and docs/*.md, see C:\\temp\\_x.")
    ana.post("decision", "Two steps:\n\n1. cents\n2. <b>euros</b>")
    ben.reply(ana.post("question", "Which port?", to="Ben").id, "8080")
    ben.post("question", "Is R&amp;D in *scope* of my_app_?", to="Ana")
    ben.claim(["app/[id]/", "src/*.py"], "the __init__ files")
    project.handwrite(handwritten("[Cy]", "📌 CLAIM: `docs/`\n* first\n* second"))
    ana.post("blocker", "No account.")


def state(board):
    status = board.status()
    posts = [(post.id, post.kind, post.author, post.time, post.to, post.re) for post in board.read(limit=0).posts]
    claims = [(claim.id, claim.holder, list(claim.paths), claim.until) for claim in status.claims]
    return posts, [post.id for post in (*status.questions, *status.blockers)], claims


def sealed_bodies(board):
    return [post.body for post in board.read(limit=0).posts if post.sealed]


def without_summary(data):
    above, _, rest = data.partition(b"<!-- board format")
    _, _, rest = rest.partition(b"<!-- end of summary")
    _, _, below = rest.partition(b"\n")
    return above + below


@pytest.mark.parametrize("how", RESAVED)
def test_a_resaved_board_reads_the_same_and_keeps_its_bytes(project, ana, visitor, busy, how):
    before = state(visitor), bodies(visitor)
    old = project.write(project.file, RESAVED[how](project.text)).read_bytes()
    assert (state(visitor), bodies(visitor)) == before
    assert visitor.lint().ok
    ana.claim("new.py")
    new = project.file.read_bytes()
    assert without_summary(new).startswith(without_summary(old).rstrip())
    assert new.endswith(old[len(old.rstrip()) :].removeprefix(b" "))
    if how == "crlf":
        assert new.count(b"\n") == new.count(b"\r\n")
    assert visitor.lint().ok


def test_mdformat_changes_no_state_and_fix_undoes_its_respelling(project, ana, visitor, busy, tmp_path, clock):
    before = state(visitor)
    sealed_texts = sealed_bodies(visitor)
    mdformat.file(project.file)
    clone = project.copy_of_file(tmp_path / "clone").board(clock=clock)
    assert state(visitor) == state(clone) == before
    assert set(rules(visitor.lint())) == {"reformatted-post"}
    assert set(rules(clone.lint(), "error")) == {"edited-post"}
    assert fix(project, visitor).findings == []
    assert sealed_bodies(visitor) == sealed_texts


def test_mdformat_changes_the_meaning_of_no_hostile_post(project, ana, visitor):
    for body in HOSTILE:
        ana.post("question", body)
    before = state(visitor)
    mdformat.file(project.file)
    assert state(visitor) == before
    assert visitor.lint().ok


@pytest.mark.parametrize(
    ("original", "current", "is_same"),
    [
        ("Use *this* and __init__.py", "Use _this_ and **init**.py", True),
        ("a | b\n--|--\n1|2", "| a   | b   |\n| --- | --- |\n| 1   | 2   |", True),
        ('```json\n{"a": 1}\n```', '```json\n{ "a": 1 }\n```', True),
        ("One two\nthree", "One\ntwo three", True),
        ("```python\nif a:\n    b()\n```", "```python\nif a:\nb()\n```", False),
        ("It is not able", "It is notable", False),
    ],
)
def test_a_formatters_work_is_told_from_an_edit(original, current, is_same):
    assert is_reformatted(original, current) == is_same


def test_an_answer_at_the_end_of_the_file_does_not_reach_a_later_question(project, ana, tmp_path):
    ana.post("question", "Old?", to="Ben")
    project.handwrite(handwritten("Ben", "A: Yes."))
    new = ana.post("question", "New?", to="Ben")
    for board in (ana, project.copy_of_file(tmp_path / "clone").board()):
        assert [post.id for post in board.status().questions] == [new.id]


def test_a_copy_from_before_an_archive_loses_no_live_post(project, ana, visitor):
    ana.post("status", "Finished.")
    ana.post("question", "Still open?")
    old = project.text
    ana.archive(carry=True)
    project.handwrite(handwritten("Ben", "Written since."))
    ana.post("status", "Live.")
    project.write(project.file, old + handwritten("Cy", "Added in the editor."))
    assert "missing-post" in rules(visitor.lint(), "error")
    ana.post("status", "Next.")
    assert sorted(bodies(visitor)) == ["Added in the editor.", "Live.", "Next.", "Still open?", "Written since."]
    assert visitor.lint().findings == []


@pytest.mark.parametrize(("tail", "cause"), [("Done.\r\n".encode("utf-16-le"), "UTF-16"), (b"caf\xe9\n", "not UTF-8")])
def test_bytes_that_are_not_text_are_named_and_left_alone(project, ana, tail, cause):
    ana.post("status", "First.")
    line = project.text.count("\n") + 1
    damaged = project.write(project.file, project.file.read_bytes() + tail).read_bytes()
    (finding,) = ana.lint(fix=True).findings
    assert (finding.rule, finding.severity, finding.line) == ("not-text", "error", line)
    assert cause in finding.message
    with pytest.raises(Unavailable, match=f"line {line} .*{cause}"):
        ana.post("status", "Second.")
    assert project.file.read_bytes() == damaged


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot change a running process's zone")
@pytest.mark.parametrize("zone", ["UTC0", "JST-9", "PST8"])
def test_neither_a_future_time_nor_the_zone_changes_who_holds_what(project, visitor, monkeypatch, zone):
    visitor.init()
    project.handwrite(
        "\n**Ana — 2026-03-02 11:30**\n📌 CLAIM: `src/`\n\n**Ben — 2 March 2026 9:00**\n📌 CLAIM: `src/a.py`\n"
    )
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", zone)
            time.tzset()
            assert [claim.holder for claim in visitor.status().claims] == ["Ana"]
            assert [f"{post.time:%H:%M%z}" for post in visitor.read().posts] == ["11:30+0000", "09:00+0000"]
            assert rules(visitor.lint()) == ["future-time", "overlapping-claims"]
    finally:
        time.tzset()


def test_a_fresh_clone_checks_its_archives_and_never_calls_nothing_clean(project, ana, tmp_path):
    ana.post("status", "Finished.")
    project.commit()
    project.git("clone", "-q", ".", str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone")
    said = clone.run("lint")
    assert "init --track" in said.stderr and said.stdout == "Found nothing to check.\n"
    archive = ana.archive()
    project.commit()
    clone.git("pull", "-q")
    assert clone.board().lint().files == [f".agent/archive/{archive.name}"]
    assert "no live board" in clone.notices[0]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<!-- end of summary", "My own words\n<!-- end of summary"),
        ("Which port?\n\nTo answer", "Which port? My own words\n\nTo answer"),
        (" -->\n\n---", " --> My own words\n\n---"),
        (" -->\n\n## Open Now", " --> My own words\n\n## Open Now"),
        ("## Open Now\n", "## Open Now\n" + handwritten("Cy", "My own words") + "\n---\n"),
    ],
)
def test_text_written_into_the_summary_or_beside_a_comment_is_kept(project, ana, old, new):
    question = ana.post("question", "Which port?")
    edit(project, old, new)
    ana.resolve(question.id)
    ana.post("status", "Next.")
    assert project.text.count("My own words") == 1
    assert "nothing is open." in project.text
    assert ana.lint().ok
