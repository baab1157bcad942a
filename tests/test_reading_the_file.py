"""What a person finds in the raw file: the checklist, what needs them, and each task's story."""

import re

import pytest

from board import InvalidInput
from tests.document.boards import live_markup

PLAN = "1. Parse it in `src/parse.py`\n2. Print <b>it</b> * 2\n3. Wire it up (after 1, 2)\n4. Ship it (after 3)\n"


@pytest.fixture
def lead(project, clock):
    board = project.board("Lead", clock)
    project.write("plan.md", PLAN), board.tasks.plan("plan.md")
    return board


@pytest.fixture
def human(project, clock):
    return project.board("human", clock)


def summary(text):
    return text.partition("## Open Now")[2].partition("<!-- end of summary")[0]


def needs(board):
    return board.status().to_json()["for_reader"]


def test_a_task_is_three_posts_that_name_it_and_stand_together(project, lead, ana, ben):
    ana.tasks.next(), ben.tasks.next()
    assert [claim.holder for claim in lead.status().claims] == ["Ana"]
    ben.tasks.done("2", "It prints."), ana.tasks.done("1", "It parses.")
    _job, *posts = project.text.partition("## Tasks")[2].strip().split("\n\n")
    assert len(posts) == 8 and [re.search(r"task `(.*?)`", post)[1][-1] for post in posts] == list("11122234")
    assert all("Parse it in" in post for post in posts[:3]) and posts[0].count("src/parse.py") == 1
    assert "CLAIM" not in project.text and "nothing is open" not in project.text
    assert summary(project.text).partition("Job ")[2].strip().splitlines() == [
        "`plan`: 2 of 4 done.",
        "",
        "- [x] `1` Parse it in `src/parse.py` — done by Ana",
        r"- [x] `2` Print \<b>it\</b> \* 2 — done by Ben",
        "- [ ] `3` Wire it up — ready",
        "- [ ] `4` Ship it — waiting: after 3",
    ]
    assert live_markup(project.text) == [] and lead.lint().findings == []


def test_a_large_job_is_counted_in_the_summary_and_whole_in_its_archive(project, lead, ana):
    lead.tasks.add_plan("".join(f"- Write part {number}\n" for number in range(1, 301)), job="big")
    for number in range(1, 31):
        ana.tasks.done(f"big/{number}")
    ana.tasks.fail("big/300", "No disk.")
    shown = summary(project.text)
    assert "30 of 300 done" in shown and "`300` Write part 300 — ❌ failed by Ana: No disk." in shown
    assert len(shown.splitlines()) < 40 and "261 more to do" in shown
    archive = summary(lead.archive(carry=True).read_text("utf-8"))
    assert len(re.findall(r"(?m)^- \[.\] `\d+` Write part", archive)) == 300 and lead.lint().findings == []


def test_one_list_says_what_needs_the_person_and_each_step_deals_with_its_item(project, clock, lead, human, ana, ben):
    question = ana.post("question", "Which port?", to="human")
    wrong = ana.reply(question.id, "Of the cache.")
    ana.retract(wrong.id), ana.reply(question.id, "Of the database, I mean.")
    ana.tasks.fail("1", "No grammar."), ben.tasks.take("plan/2"), ben.leave()
    gone, signing = lead.tasks.add("Review", to="Ben"), lead.tasks.add("Sign it", to="human")
    cancelled = lead.tasks.add("Old")
    lead.tasks.add("After the old", after=cancelled.id), lead.tasks.cancel(cancelled.id)

    found = needs(human)
    assert [(each["event"], each["name"]) for each in found] == [
        ("question", question.id),
        ("task_failed", "plan/1"),
        ("task_stranded", cancelled.id),
        ("agent_gone", "plan/2"),
        ("agent_gone", gone.id),
        ("task_for_you", signing.id),
    ]
    assert found[0]["corrections"] == ["Of the database, I mean."] and found[0]["body"] == "Which port?"
    assert found[1]["matter"] == "Ana failed: No grammar. 3, 4 wait for it."
    in_file, in_status = summary(project.text).partition("Job ")[0], project.run("status").stdout
    assert all(each["name"] in view for each in found for view in (in_file, in_status))
    assert all("Of the database" in view and "cache" not in view for view in (in_file, in_status))
    assert "Needs you" not in project.run("status", "--as", "Ana").stdout
    for each in found:
        project.run(*re.sub("TEXT|WHY", "Yes.", each["command"]).split()[1:])
    assert needs(human) == [] and "Needs you" not in project.text


def test_a_steps_command_reaches_a_board_at_another_path(project):
    project.run("post", "question", "Which port?", "--to", "human", "--as", "Ana", "--board", "other.md")
    (need,) = project.json("status", "--board", "other.md")["for_reader"]
    project.run(*need["command"].replace("TEXT", "8080").split()[1:])
    assert project.json("status", "--board", "other.md")["questions"] == []


def test_words_typed_under_a_line_of_the_checklist_go_to_its_task(project, lead):
    line = "- [ ] `3` Wire it up — waiting: after 1, 2\n"
    project.write(project.file, project.text.replace(line, f"{line}Use the old flags.\n"))
    assert [post.body for post in lead.read("plan/3").posts] == ["Wire it up", "Use the old flags."]


def test_redacting_a_task_takes_its_title_from_everywhere(project, lead, ana):
    task = lead.tasks.add("Use hunter2swordfish in `a/b.py`", job="plan", paths=["a/b.py", "c.py"])
    ana.tasks.done(ana.tasks.take(task.id).id, "It is used."), lead.archive(carry=True)
    lead.redact("plan/5", "A password.")
    for file in (project.root / ".agent").rglob("*"):
        assert not file.is_file() or b"hunter2" not in file.read_bytes(), file
    last = lead.tasks.list()[-1]
    assert (last.result, list(last.paths)) == ("It is used.", ["c.py"]) and lead.lint().findings == []


@pytest.mark.parametrize("carry", [False, True])
def test_standing_decisions_outlive_a_job_and_its_own_end_with_it(lead, ana, carry):
    standing, own = lead.post("decision", "Prices are cents."), lead.post("decision", "Skip the docs.", job="plan")
    assert [post.id for post in lead.read(in_force=True).posts] == [standing.id, own.id]
    lead.archive(carry=True)
    assert len(lead.read(in_force=True).posts) == 2
    for label in "1234":
        ana.tasks.done(label)
    assert [post.id for post in lead.read(in_force=True).posts] == [standing.id]
    lead.archive(carry=carry), lead.archive(carry=carry)
    assert [post.id for post in lead.read().posts] == [standing.id] and lead.lint().findings == []
    with pytest.raises(InvalidInput, match="no job"):
        lead.post("decision", "Too late.", job="plan")
