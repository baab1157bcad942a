"""A plan's file is a job, which is brought up to date by adding the file again."""

import pytest

from board import InvalidInput, Refused
from tests.support import Project

PHASES = """\
# Lockers

## Phase 1: Parts

- [x] T1 Make the package
- [ ] T2 [P] Model a locker in src/locker.py
- [ ] T3 [P] Model a key in src/key.py

## Phase 2: Renting

- [ ] T4 Rent one out in src/rent.py
  - Keep the deposit in cents.

## Notes

- Commit often
"""


@pytest.fixture
def lead(project, clock):
    return project.board("Lead", clock)


@pytest.fixture
def add(project, lead):
    def add(text, file="plan.md", **options):
        project.write(file, text)
        return lead.tasks.plan(file, **options)

    return add


def outline(board, job=None):
    tasks = board.tasks.list(job=job)
    labels = {task.id: task.label for task in board.tasks.list()}
    return [(task.label, task.title, *sorted(labels[need] for need in task.after)) for task in tasks]


def test_a_plan_is_a_job_whose_tasks_are_called_by_their_numbers(project):
    project.write("specs/007 Lockers/tasks.md", PHASES)
    said = project.run("task", "add", "--plan", "specs/007 Lockers/tasks.md", "--as", "Lead").stdout
    assert "Job 007-lockers: 3 added" in said and "Order: listed" in said and "(waiting: after T2, T3)" in said
    assert "format=2" in project.text
    for label in ("T2", "t3"):
        project.run("task", "done", f"007-lockers/{label}", "--as", "Ana")
    said = project.run("task", "next", "--job", "007-lockers", "--as", "Ana").stdout
    for words in (
        "Your task is 007-lockers/T4",
        "deposit in cents",
        "specs/007 Lockers/tasks.md",
        "done 007-lockers/T4",
    ):
        assert words in said
    task = project.json("task", "list")["tasks"][-1]
    assert (task["job"], task["label"]) == ("007-lockers", "T4")
    for view in (
        ["status"],
        ["task", "list"],
        ["watch", "--once"],
        ["join", "--as", "Ana"],
        ["read", "007-lockers/T4"],
    ):
        shown = project.run(*view, env={"LINES": "60", "COLUMNS": "160"}).stdout
        assert ("\n  T4 " if view == ["task", "list"] else "007-lockers/T4") in shown and task["id"] not in shown
    project.run("reply", "007-lockers/T4", "Mind the deposit.", "--as", "Lead")
    project.run("task", "done", "T4", "--as", "Ana")
    assert project.board().lint().findings == []


def test_a_dry_run_needs_no_board_and_no_name_and_shows_what_was_passed_over(project):
    project.write("plan.md", PHASES)
    found = project.json("task", "add", "--plan", "plan.md", "--dry-run")
    assert [(task["label"], task["after"], task["paths"]) for task in found["tasks"]] == [
        ("T2", [], ["src/locker.py"]),
        ("T3", [], ["src/key.py"]),
        ("T4", ["plan/T2", "plan/T3"], ["src/rent.py"]),
    ]
    assert any("Commit often" in each["text"] for each in found["skipped"])
    assert (
        "Make the package" in project.run("task", "add", "--plan", "plan.md", "--dry-run").stdout.partition("Passed")[2]
    )
    assert not (project.root / ".agent").exists()


def test_a_dry_run_shows_every_path_that_is_claimed_and_no_other(project):
    files = ", ".join(f"src/{number}.py" for number in range(8))
    project.write("plan.md", f"- Mend {files}, as in src/old.py")
    assert f"as in src/old.py [{files}] (ready)" in project.run("task", "add", "--plan", "plan.md", "--dry-run").stdout


def test_a_dry_run_of_a_changed_plan_says_what_the_real_one_does(project, add):
    add("1. One\n2. Two (after 1)\n3. Three")
    before, changed = project.text, "1. One\n2. Two, in full (after 4)\n4. Four"
    dry = add(changed, dry_run=True)
    assert project.text == before
    real = add(changed)
    assert (dry.amended, dry.missing, len(dry.added)) == (real.amended, real.missing, len(real.added))
    assert [(task.label, task.title, task.state) for task in dry.tasks] == [
        (task.label, task.title, task.state) for task in real.tasks
    ]


def test_every_wrong_line_is_named_at_once(project, lead, add):
    lead.post("status", "Hello.")
    before = project.text
    for is_dry in (True, False):
        with pytest.raises(InvalidInput, match=r"(?s)Line 1.*Line 3"):
            add("1. One (after zzzzzzz9)\n2. Two\n3. Three (@a*b)", dry_run=is_dry)
    assert project.text == before


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("tasks.md", "tasks"),
        ("a/Fares..lock/TODO.md", "fares-lock"),
        ("docs/Big Move.md", "big-move"),
        ("é/plan.md", "é"),
    ],
)
def test_a_jobs_name_suits_a_branch(project, add, file, name):
    assert add("- One", file).job == name
    project.git("check-ref-format", f"refs/heads/board/{name}")


def test_two_plans_are_two_jobs(add, lead, ana):
    first, second = add("- One\n- Two", "a/x/tasks.md"), add("- One", "b/x/tasks.md")
    assert (first.job, second.job) == ("x", "x-2")
    assert ana.tasks.done(ana.tasks.next(job="x-2").id).job == "x-2"
    assert [post.kind for post in lead.inbox().posts] == ["result"]
    with pytest.raises(Refused, match="No task of x-2 is left: 1 done"):
        ana.tasks.next(job="x-2")
    jobs = lead.status().to_json()["jobs"]
    assert (jobs["x"]["ready"], jobs["x"]["done"], jobs["x-2"]["done"]) == (2, 0, 1)
    with pytest.raises(InvalidInput, match="x/1, x-2/1"):
        ana.tasks.take("1")
    with pytest.raises(InvalidInput, match="no job"):
        ana.tasks.next(job="y")


def test_single_tasks_and_text_are_loose_unless_given_a_job_and_always_appended(project, add, lead):
    for _ in range(2):
        project.run("task", "add", "--plan", "-", "--as", "Lead", input="1. One\n")
    assert [task.job for task in lead.tasks.list()] == [None, None] and "format=1" in project.text
    add("1. One", job="My Job")
    lead.tasks.add_plan("1. One", job="my-job"), lead.tasks.add("Three", job="my-job", after="2")
    assert outline(lead, "my-job") == [("1", "One"), ("2", "One"), ("3", "Three", "2")]
    assert (add("1. One").job, add("1. One").missing) == ("my-job", [])


@pytest.mark.usefixtures("both_ways")
def test_the_same_plan_changes_nothing_however_it_is_numbered_or_ticked(project, add, lead, ana):
    add(PHASES)
    ana.tasks.done("plan/T2")
    before = project.text
    renumbered = PHASES.replace("T4", "T9").replace("T3", "T4").replace("T2", "T3")
    for text in (PHASES, renumbered, PHASES.replace("[ ] T2", "[x] T2"), PHASES.replace("\n", "\r\n")):
        report = add(text)
        assert (report.added, report.amended, report.missing) == ([], [], [])
    assert project.text == before


def test_new_items_are_added_changed_ones_amended_and_missing_ones_listed(project, add, lead, ana):
    _, two, three = add("1. One `a.py`\n2. Two (after 1)\n3. Three (after 2)").tasks
    ana.tasks.next()
    report = add("1. One, and more `a.py` `b.py`\n2. New (after 1)\n3. Two (after 2)")
    assert outline(lead) == [
        ("1", "One, and more `a.py` `b.py`"),
        ("2b", "New", "1"),
        ("2", "Two", "2b"),
        ("3", "Three", "2"),
    ]
    assert two.id in report.amended and report.missing == [three.id]
    assert any("board task cancel plan/3 --skip" in notice for notice in project.notices)
    assert [post.kind for post in ana.inbox().posts] == ["amendment"]
    ana.tasks.next()
    assert [list(claim.paths) for claim in lead.status().claims] == [["a.py", "b.py"]]


def test_what_was_edited_on_the_board_outlasts_the_file(add, lead):
    add("1. One\n2. Two\n3. Three (after 1)")
    lead.tasks.edit("plan/3", "Three, better", after="2", priority=4)
    assert add("1. One\n2. Two\n3. Three (after 1)").amended == []
    add("1. One\n2. Two\n3. Three (@Ben)")
    last = lead.tasks.list()[-1]
    assert (outline(lead)[-1], last.priority, list(last.to)) == (("3", "Three, better", "2"), 4, ["Ben"])


def test_a_new_plan_in_an_old_file_is_not_taken_for_finished_work(add, ana):
    for task in add("1. Parse the feed\n2. Print the list").tasks:
        ana.tasks.done(task.id)
    report = add("1. Parse the feeds\n2. Send invoices by mail")
    assert [task.state for task in report.tasks] == ["done", "ready"]


def test_items_with_one_title_are_told_apart(add, lead, ana):
    first, second = add("1. Test it\n   Of a.\n2. Test it\n   Of b.").tasks
    ana.tasks.done(first.id)
    report = add("1. Test it\n   Of b.")
    assert ([task.id for task in report.tasks], report.missing) == ([second.id], [])


def test_an_order_that_was_given_is_kept_for_the_job(add, lead):
    add("- One\n- Two", order="listed")
    add("- One\n- Two\n- Three")
    assert outline(lead) == [("1", "One"), ("2", "Two", "1"), ("3", "Three", "2")]
    add("- One\n- Two\n- Three", order="free")
    assert {task.state for task in lead.tasks.list()} == {"ready"}


def test_order_goes_past_ticked_items_and_forward(add, lead):
    add("- [ ] One\n- [x] Two\n- [ ] Three", order="listed")
    assert outline(lead) == [("1", "One"), ("3", "Three", "1")]
    add("1. First (after 2)\n2. Second", "other.md")
    assert outline(lead, "other") == [("1", "First", "2"), ("2", "Second")]


def test_a_change_that_closes_a_circle_with_an_edit_is_refused(project, add, lead):
    add("1. One\n2. Two")
    lead.tasks.edit("1", after="2")
    before = project.text
    with pytest.raises(InvalidInput, match="circle"):
        add("1. One\n2. Two (after 1)\n3. Three")
    assert project.text == before


def test_a_job_is_carried_whole_and_a_finished_one_is_found_in_the_archive(project, add, lead, ana):
    plan = "1. One `a.py`\n2. Two\n3. Three"
    add(plan), add("- Old", "old.md")
    for name in ("plan/1", "old/1"):
        ana.tasks.done(ana.tasks.take(name).id, "It works.")
    lead.tasks.edit("plan/3", "Three, better")
    before = outline(lead, "plan")
    lead.archive(carry=True), lead.archive(carry=True)
    assert outline(lead) == before and add(plan).added == [] and lead.status().claims == []
    assert lead.tasks.add("After the old", after="old/1").state == "ready"
    assert lead.read("old/1", archived=True).posts[0].body == "Old"
    assert "format=2" in project.text and lead.lint().findings == []


def test_a_plan_is_the_same_from_any_folder_and_worktree(project, add, clock):
    project.write("src/a.py", "")
    add("- Mend src/a.py", "specs/one/tasks.md")
    project.commit(), project.git("worktree", "add", "-q", "../linked")
    there = Project(project.root.with_name("linked") / "specs/one").board("Lead", clock)
    report = there.tasks.plan("tasks.md")
    assert (report.job, report.added, report.amended) == ("one", [], [])


def test_tasks_that_tick_themselves_off_do_not_claim_the_plan(add, lead):
    add("- Mend a.py, and update tasks.md\n- Mend b.py, and update specs/one/tasks.md", "specs/one/tasks.md")
    add("- Update TODO.md\n- Mend d.py", "TODO.md")
    assert [list(task.paths) for task in lead.tasks.list()] == [["a.py"], ["b.py"], ["TODO.md"], ["d.py"]]


def test_a_handwritten_task_can_follow_one_by_its_name(project, add, lead, ana):
    add("1. One", "tasks.md")
    project.handwrite("\n**Dana — 2026-03-02 10:00**\nTask: Two (after tasks/1)\n")
    assert lead.tasks.list()[-1].why == "after tasks/1"
    ana.tasks.done("tasks/1")
    assert lead.tasks.list()[-1].state == "ready"


def test_renumbering_changes_nothing_where_a_text_names_a_number(project, add):
    plan = "### Task {}: Parse\n\nRead it.\n\n### Task {}: Print\n\nDepends on: Task {}\n"
    add(plan.format(1, 2, 1))
    before = project.text
    add(plan.format(5, 6, 5))
    assert project.text == before


def test_an_item_that_is_renumbered_and_then_reworded_is_still_its_task(add):
    first = add("1. Parse the feed").tasks[0]
    add("1. Look around\n2. Parse the feed")
    report = add("1. Look around\n2. Parse the whole feed")
    assert (report.added, report.amended) == ([], [first.id])


def test_a_plan_whose_job_is_archived_is_not_done_again_unasked(add, lead, ana):
    ana.tasks.done(add("1. One").tasks[0].id), lead.archive()
    assert add("1. One").tasks == [] and [task.title for task in add("1. One\n2. Two").tasks] == ["Two"]
    assert [task.title for task in add("1. One", job="again").tasks] == ["One"]
