"""Work request forms, and the files of agents without the tool."""

import re
import shlex
from datetime import UTC, datetime

import mdformat
import pytest

from board import InvalidInput
from board.importing.forms import Form, read_due
from board.importing.verdicts import read_verdict, verdict_of

PARTS = {
    "Summary": "Verify the fares.",
    "What changed": "Rounding, in src/*.py.",
    "Actions": "1. Run `pytest tests/*_fares.py`\n2. Open C:\\fares\\_out",
    "Expected results": "14 pass.",
    "Response format": "A verdict.",
    "Timeline": "Within 2 hours",
    "Dependencies": "None.",
    "How to ask for help": "Ask Boss.",
}
RESPONSE = (
    "# Integration Response\n\n**Date:** November 6th, 2025\n**Status:** {}\n\n## Test Results\n\nStatus: 14 ran.\n"
)


def form(**changes):
    parts = PARTS | {name.replace("_", " "): text for name, text in changes.items()}
    return "# Request for help\n\n" + "\n\n".join(
        f"## {name}\n\n{text}" for name, text in parts.items() if text is not None
    )


def test_the_blank_form_is_refused_until_it_is_filled_in(project):
    blank = project.run("send", "request", "--form-template").stdout
    said = project.run("send", "request", "--form", "-", "--to", "Ana", "--as", "Boss", input=blank, code=2).stderr
    assert all(name.lower() in said for name in PARTS if name != "Response format")
    filled = re.sub(r"\{\{.*?\}\}", "none, see `make`", blank)
    assert project.board("Boss").send("request", to="Ana", form=filled).kind == "request"


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"Timeline": None, "Expected_results": "TBD"}, "lacks: expected results; timeline."),
        ({"Actions": "- Run `make`"}, "numbers on the actions"),
        ({"Actions": "1. Verify it"}, "exact commands"),
        ({"Dependencies": "Whatever Ben is doing"}, 'post ids, or "none"'),
        ({"Dependencies": "`k3f9x2mq`"}, "k3f9x2mq"),
    ],
)
def test_an_incomplete_form_lists_what_is_missing(project, changes, said):
    with pytest.raises(InvalidInput, match=said):
        project.board("Boss").send("request", to="Ana", form=form(**changes))


def test_the_receiver_can_paste_the_command_and_the_coordinator_sees_one_table(project, clock):
    boss = project.board("Boss", clock)
    for name in ("UI Dev", "Ben"):
        boss.send("request", to=name, form=form())
    command = re.search(r"respond: board (.*)", project.run("inbox", "--as", "UI Dev").stdout)[1]
    project.run(*shlex.split(command.replace("TEXT", "Verified.")))
    assert [each.overdue for each in boss.status().requests] == [False, False]
    clock.advance(hours=3)
    table = [(each.to, each.state, each.verdict, each.overdue) for each in boss.status().requests]
    assert table == [(["UI Dev"], "done", "ALL PASSING", False), (["Ben"], "open", None, True)]
    assert "→ Ben: Verify the fares. (open, overdue)" in project.run("status", "--as", "Boss").stdout


def test_dependencies_feed_the_deadlock_graph(project):
    blocker = project.board("Ben").post("blocker", "Need the schema.", to="Ana")
    request = project.board("Boss").send("request", to="Ana", form=form(Dependencies=f"The abstract in {blocker.id}"))
    assert request.to_json()["needs"] == [blocker.id] and any("Deadlock" in notice for notice in project.notices)
    assert project.json("status")["deadlocks"] == [["Ana", "Ben"]]


@pytest.mark.parametrize(
    ("timeline", "due"),
    [
        ("within 2h", "2026-03-02 12:00"),
        ("**Due:** November 6th, 2026", "2026-11-06 23:59"),
        ("Please finish by 2026-03-03 16:00 +01:00, thanks", "2026-03-03 15:00"),
        ("**Requested:** 2026-03-01 11:00\n**Due:** 2026-03-04 11:00", "2026-03-04 11:00"),
        ("Start 2026-03-02, due 2026-03-05", "2026-03-05 23:59"),
        ("Needed by November 6th, 2027", "2027-11-06 23:59"),
        ("by 16:00", "2026-03-02 16:00"),
        ("tomorrow", "2026-03-03 23:59"),
        ("within an hour", "2026-03-02 11:00"),
        ("Expected completion: 1-2 hours", "2026-03-02 12:00"),
        ("When you can", None),
    ],
)
def test_timelines(timeline, due):
    read = read_due(timeline, datetime(2026, 3, 2, 10, tzinfo=UTC))
    assert (read and f"{read.astimezone(UTC):%Y-%m-%d %H:%M}") == due


@pytest.mark.parametrize(
    ("verdict", "spellings"),
    [
        (
            "ALL PASSING",
            [
                "All tests passing ✅",
                "✅ ALL PASSING",
                "all-passing",
                "PASS",
                "All 14 tests pass, no issues found",
                "14/14 tests passing",
            ],
        ),
        (
            "ISSUES FOUND",
            ["⚠️ Issues found", "not all passing", "Tests aren't passing", "12 passed, 2 failed", "FAILED"],
        ),
        ("NEED HELP", ["NEED HELP 🆘", "I need some help"]),
        (
            None,
            [
                "",
                "mostly fine",
                "almost all passing",
                "all passing except login",
                "should pass",
                "all passing?",
                "ALL PASSING / ISSUES FOUND / NEED HELP",
                "12/14 tests passing",
                "0 tests passing",
                "no issues found yet",
                "❌ all passing",
            ],
        ),
    ],
)
def test_verdicts_are_read_and_never_guessed(verdict, spellings):
    def read(text):
        try:
            return read_verdict(text)
        except InvalidInput:
            return None

    assert {text: read(text) for text in spellings} == dict.fromkeys(spellings, verdict)


def test_an_export_is_formatted_exact_and_keeps_earlier_ones(project):
    boss = project.board("Boss")
    requests = [boss.send("request", f"Round {n}", to="../Docs Dev", form=form()) for n in (1, 2, 3)]
    for request in (*requests, requests[-1]):
        (path,) = boss.export(request.id)
    text = path.read_text(encoding="utf-8")
    assert mdformat.text(text) == text and PARTS["Actions"] in text and f"**Request:** {requests[2].id}" in text
    kept = {file.name: re.search(r"Round \d", file.read_text("utf-8"))[0] for file in project.root.glob("FEEDBACK*")}
    names = ["FEEDBACK-docs-dev-v1.md", "FEEDBACK-docs-dev-v2.md", "FEEDBACK-docs-dev.md"]
    assert kept == dict(zip(names, ["Round 1", "Round 2", "Round 3"], strict=True))


def test_a_response_is_imported_once_from_a_file_or_a_branch(project):
    boss = project.board("Boss")
    request = boss.send("request", to="Docs Dev", form=form())
    text = "**From:** docs-dev\n\n" + RESPONSE.format("All tests passing ✅")
    project.write("INTEGRATION-RESPONSE.md", text)
    project.commit()
    posted = boss.import_file("main:INTEGRATION-RESPONSE.md")
    assert (posted.kind, posted.author, posted.re, posted.to) == ("result", "Docs Dev", request.id, ("Boss",))
    assert boss.status().requests[0].verdict == "ALL PASSING"
    project.write("INTEGRATION-RESPONSE.md", b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert project.json("import", "INTEGRATION-RESPONSE.md")["post"]["id"] == posted.id
    boss.archive(), boss.archive()
    assert boss.import_file("INTEGRATION-RESPONSE.md").id == posted.id and boss.read().posts == []


def test_an_unsigned_response_is_from_the_only_agent_who_owes_one(project):
    boss = project.board("Boss")
    boss.send("request", "Please.", to="Ana")
    assert boss.import_file(project.write("INTEGRATION-RESPONSE.md", RESPONSE.format("PASS"))).author == "Ana"


def test_an_unclear_verdict_is_reported_and_leaves_the_request_open(project):
    boss = project.board("Boss")
    request = boss.send("request", "Please.", to="Ana")
    file = project.write("INTEGRATION-RESPONSE.md", RESPONSE.format("mostly fine"))
    with pytest.raises(InvalidInput, match='"mostly fine" is unclear'):
        boss.import_file(file, re=request.id)
    assert boss.status().questions and "mostly fine" in boss.dead_letters()[0].message["text"]
    assert boss.import_file(file, re=request.id, verdict="issues found").to_json()["verdict"] == "ISSUES FOUND"


def test_questions_and_status_files_are_posted_as_what_they_are(project):
    boss = project.board("Boss")
    request = boss.send("request", "Please.", to="Docs Dev")
    asked = boss.import_file(project.write("INTEGRATION-QUESTIONS.md", f"Request: `{request.id}`\n\n1. Which locale?"))
    assert (asked.kind, asked.author, asked.to, asked.trace) == ("question", "Docs Dev", ("Boss",), request.id)
    for progress in ("40%", "40%", "80%"):
        boss.import_file(project.write("STATUS-docs-dev.md", f"Last updated: November 6th, 2025\nProgress: {progress}"))
    assert [(post.author, post.body[-3:]) for post in boss.read(kind="status").posts] == [
        ("Docs Dev", "40%"),
        ("Docs Dev", "80%"),
    ]
    with pytest.raises(InvalidInput, match="Cannot tell"):
        boss.import_file(project.write("notes.md", "Hello"))


@pytest.mark.parametrize(
    ("response", "verdict"),
    [
        ("# Response\n\n## Status\n\n✅ ALL PASSING\n\n## Issues\n\nNone.", "ALL PASSING"),
        ("## Status\n- [ ] ALL PASSING\n- [x] NEED HELP\n## Issues", "NEED HELP"),
        ("| Status | ALL PASSING |", "ALL PASSING"),
        ("Status: Complete\nVerdict: ALL PASSING - ready to merge", "ALL PASSING"),
        ("**Status:** All tests passing, nothing failed\n**Date:** November 6th, 2025", "ALL PASSING"),
        ("Status: NEED HELP — tests fail to start; which port?", "NEED HELP"),
        ("Status: ISSUES FOUND - unit tests pass but e2e fails", "ISSUES FOUND"),
        ("Status: passing\n\nStatus: failing\n\nOverall status: ISSUES FOUND", "ISSUES FOUND"),
        ("Result: pass\n\nResult: FAIL", None),
        ("Verdict: ALL PASSING\n\nE2E status: 3 failed", None),
        ("> Status: ALL PASSING\n\nStatus: ISSUES FOUND", None),
        ("Status: ALL PASSING\nexcept for the e2e suite", None),
        ("Status: ALL PASSING (12/14)", None),
        ("Status: ~~ALL PASSING~~", None),
        ("Status: no tests failed", None),
        ("Status: Fixed the failing tests", None),
        ("```\nStatus: ALL PASSING\n```", None),
    ],
)
def test_a_whole_responses_verdict(response, verdict):
    if verdict:
        assert verdict_of(Form(response)) == verdict
    else:
        with pytest.raises(InvalidInput, match="verdict"):
            verdict_of(Form(response))


@pytest.mark.parametrize(
    "text",
    [
        form(Dependencies="None. The database is migrated (commit 1234abcd)."),
        form(Actions="1. Run:\n\n       make test"),
        form().replace("## How", "##\xa0How").replace("## Time", "\x1b[1m## Time"),
        form().replace("Response format", "Expected response format"),
        re.sub(r"## (.*)\n\n", r"**\1:** ", form().replace("1. Run", "\n1. Run")),
    ],
)
def test_forms_as_agents_write_them(project, text):
    assert project.board("Boss").send("request", to="Ana", form=text).body.startswith("Verify the fares.")


def test_a_response_form_must_be_filled_in(project):
    request = project.board("Boss").send("request", "Please.", to="Ana")
    blank = project.run("send", "result", "--form-template").stdout
    with pytest.raises(InvalidInput, match="placeholders"):
        project.board("Ana").send("result", re=request.id, form=re.sub(r"\{\{ALL.*", "ALL PASSING", blank))


@pytest.mark.parametrize("name", ["INTEGRATION-QUESTIONS.md", "INTEGRATION-RESPONSE.md"])
def test_an_unsigned_file_is_imported_once_whoever_imports_it(project, name):
    request = project.board("Boss").send("request", "Please.", to="QA Bot")
    file = project.write(name, "Status: NEED HELP\n\n1. Which port?")
    first, second = (project.board(importer).import_file(file) for importer in ("Boss", "Other"))
    assert (first.author, first.to, first.re, second.id) == ("QA Bot", ("Boss",), request.id, first.id)


def test_no_verdict_hides_another_and_a_closed_request_asks_for_nothing(project):
    boss = project.board("Boss")
    request = boss.send("request", "Please.", to=["Ana", "Ben", "Cy"])
    for name, verdict in (("Ana", "ALL PASSING"), ("Ben", "ISSUES FOUND")):
        project.board(name).send("result", "Ran it.", re=request.id, verdict=verdict)
    assert [(*each.to, each.verdict) for each in boss.status().requests] == [
        ("Ana", "ALL PASSING"),
        ("Ben", "ISSUES FOUND"),
    ]
    shown = project.run("inbox", "--as", "Cy").stdout
    assert "request closed" in shown and "respond" not in shown
