import json

import pytest

from board import InvalidInput, Unavailable
from board.lint.runner import RULES
from board.lint.samples import NOW
from tests.lint import manual
from tests.lint.helpers import handwritten, line_of, rules

CLOSING_CHECKS = ("still-open", "no-decisions")


@pytest.mark.parametrize("example", ["passes", "fails"])
@pytest.mark.parametrize("name", RULES)
def test_each_example_passes_or_fails_as_its_rule_says(project, name, example):
    rule = RULES[name]
    if rule.severity == "ignore":
        project.settings(f'[rules]\n{name} = "warning"')
    board = project.board(clock=lambda: NOW)
    against = None
    if rule.earlier:
        project.write(project.file, rule.earlier + "\n")
        against = project.commit()
        board.read()
    project.write(project.file, getattr(rule, example) + "\n")
    report = board.lint(complete=name in CLOSING_CHECKS, against=against)
    found = {finding.severity for finding in report.findings if finding.rule == name}
    if example == "fails":
        assert found == {"warning" if rule.severity == "ignore" else rule.severity}
    else:
        assert found == set()
        assert report.ok


def test_the_manual_is_current():
    assert manual.PAGE.read_text(encoding="utf-8") == manual.page(), "run: python -m tests.lint.manual"


def test_a_day_of_the_tools_own_posts_is_clean_even_when_strict(ana, ben):
    ana.post("decision", "Prices are in cents.")
    ben.reply(ana.post("question", "Which port?", to="Ben").id, "8080")
    ana.resolve(ben.post("blocker", "No account.").id)
    ana.claim("src/")
    ana.release(to="Ben")
    ben.release()
    assert ana.lint(strict=True, complete=True).findings == []


def test_a_warning_fails_only_when_strict(project, visitor):
    visitor.init()
    project.handwrite("\nstray words\n")
    assert visitor.lint().ok
    assert not visitor.lint(strict=True).ok


@pytest.mark.parametrize(("setting", "found", "ok"), [("ignore", [], True), ("error", ["loose-text"], False)])
def test_settings_change_a_severity(project, clock, setting, found, ok):
    project.settings(f'[rules]\nloose-text = "{setting}"')
    board = project.board(clock=clock)
    board.init()
    project.handwrite("\nstray words\n")
    assert (rules(board.lint()), board.lint().ok) == (found, ok)


def test_a_misspelled_rule_in_the_settings_is_refused(project):
    project.settings('[rules]\nlong-cod = "ignore"')
    with pytest.raises(InvalidInput, match="Did you mean long-code"):
        project.board().lint()


def test_the_closing_checklist(project, ana, visitor):
    with pytest.raises(Unavailable, match="no board"):
        visitor.lint(complete=True)
    for kind in ("question", "blocker"):
        ana.post(kind, "Open.")
    ana.claim("src/")
    project.handwrite("\n**2026-03-02 09:00**\nBy nobody.\n\n**Ben — 09:10**\nOn no day.\n")
    assert visitor.lint().ok
    report = visitor.lint(complete=True)
    assert rules(report, "error") == ["still-open"] * 3 + ["no-author", "unclear-time"]
    assert rules(report, "warning") == []


def test_an_archive_is_never_late(ana, visitor, clock):
    ana.post("question", "Anyone?")
    archive = ana.archive(carry=True)
    clock.advance(days=3)
    assert [(each.rule, each.file) for each in visitor.lint().findings] == [("left-open", ".agent/temp/board.md")]
    assert visitor.lint(archive).findings == []


def test_a_fence_that_a_later_post_happens_to_close_is_an_error(project, visitor):
    visitor.init()
    text = project.text.replace("## Status Updates\n", "## Status Updates\n" + handwritten("Ana", "Run:\n```\nmake"))
    project.write(project.file, text + handwritten("Ben", "Run:\n```sh\nmake\n```"))
    assert set(rules(visitor.lint(), "error")) == {"unclosed-block"}


def test_the_three_forms_of_output(project, ana):
    ana.post("status", "Half done.")
    path = project.write("a,b.md", project.text.replace("Half", "All") + "\n50% there\n")
    line = line_of(project, "**Ana")
    text = project.run("lint", path.name, code=1).stdout
    github = project.run("lint", path.name, "--format", "github", code=1).stdout
    assert text.startswith(f"a,b.md:{line}: edited-post: ")
    assert text.endswith("Checked a,b.md: 1 error, 1 warning.\n")
    assert github.startswith(f"::error file=a%2Cb.md,line={line},title=edited-post::")
    assert '::"50%25 there" belongs to no post' in github
    first = json.loads(project.run("lint", path.name, "--json", code=1).stdout)["findings"][0]
    assert "formatter" in first.pop("message")
    assert first == {"rule": "edited-post", "severity": "error", "file": "a,b.md", "line": line}
