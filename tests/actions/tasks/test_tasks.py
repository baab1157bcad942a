import pytest

from board import InvalidInput, Refused, TimedOut, Unfinished
from tests.agents.simulated import Agent
from tests.support import eventually

pytestmark = pytest.mark.usefixtures("both_ways")


@pytest.fixture
def lead(project, clock):
    return project.board("Lead", clock)


def states(board):
    return [task.state for task in board.tasks.list()]


def refusal(act, *arguments, **options):
    with pytest.raises(Refused) as caught:
        act(*arguments, **options)
    return caught.value


def test_the_commands_and_their_json(project):
    project.commit()
    project.write("plan.md", "1. Parse `src/parse.py`\n2. Wire up the CLI (after 1)\n")
    first, second = project.json("task", "add", "--plan", "plan.md", "--as", "Lead")["tasks"]
    keys = ("title", "state", "owner", "after", "paths", "priority")
    assert [second[key] for key in keys] == ["Wire up the CLI", "waiting", None, [first["id"]], [], 0]
    taken = project.json("--as", "Ana", "task", "next")["task"]
    assert [taken[key] for key in keys] == ["Parse `src/parse.py`", "taken", "Ana", [], ["src/parse.py"], 0]
    project.run("check", "src/parse.py", "--as", "Ben", code=3)
    assert "is taken by Ana" in project.run("task", "next", "--as", "Ben", code=3).stderr
    assert "(waiting: after 1)" in project.run("task", "list").stdout
    assert "taken by Ana" in project.text.partition("end of summary")[0]

    said = project.run("task", "done", first["id"], "It parses.", "--as", "Ana").stdout
    commit = project.git("rev-parse", "--short=12", "HEAD")
    assert f"on main at {commit}" in said and "Ready now: plan/2" in said
    assert project.board().status().claims == [] and "Job `plan`: 1 of 2 done" in project.text
    said = project.run("task", "next", "--as", "Ben").stdout
    assert all(words in said for words in ("It parses.", "on main at", commit))
    assert project.board().lint().findings == []


def test_workers_who_start_before_the_plan_are_told_each_next_step(project):
    project.run("join", "--as", "Ana")
    assert "board wait --as Ana" in project.run("task", "next", "--wait", "--as", "Ana", code=3).stderr
    plan = f"1. Parse {'it all ' * 40} `src/parse.py`\n2. Print\n3. Review (after 1) (@Lead)\n"
    assert "[src/parse.py]" in project.run("task", "add", "--plan", "-", "--as", "Lead", input=plan).stdout
    offered = project.run("wait", "--as", "Ana").stdout
    assert "board task next --as Ana" in offered and "task take" not in offered

    def finish(name):
        return project.run("task", "done", project.board(name).tasks.next().id, "--as", name)

    assert "(not for you)" in finish("Ana").stdout and "For your next" in finish("Lead").stdout
    last = finish("Ana").stdout
    assert "No task is left." in last and "For your next" not in last
    project.board("Lead").leave()
    assert " has left." in project.run("heartbeat", "--as", "Ana").stderr


def test_the_section_appears_with_the_first_task(project, lead):
    lead.post("status", "Hello.")
    lead.lint(fix=True)
    assert "## Tasks" not in project.text
    lead.tasks.add("One.")
    assert "📋 Task: One." in project.text.partition("## Tasks")[2]


def test_priority_goes_first_and_then_age(lead, ana):
    for title, priority in (("old", 0), ("low", -1), ("urgent", 5), ("new", 0)):
        lead.tasks.add(title, priority=priority)
    assert [ana.tasks.done(ana.tasks.next().id).title for _ in range(4)] == ["urgent", "old", "new", "low"]
    assert refusal(ana.tasks.next).code == "none-left"


def test_a_retry_returns_my_own_task_and_writes_nothing(project, lead, ana):
    task, _ = lead.tasks.add("One.", paths="a.py"), lead.tasks.add("Two.")
    ana.tasks.next()
    before = project.text
    assert ana.tasks.next().id == ana.tasks.take(task.id).id == task.id and project.text == before
    ana.tasks.done(task.id)
    before = project.text
    assert ana.tasks.done(task.id).state == "done" and project.text == before


def test_work_whose_files_are_held_is_passed_over(lead, ana, ben):
    held, free = lead.tasks.add("Held.", paths="src/a.py"), lead.tasks.add("Free.", paths="docs/")
    ben.claim("src/")
    assert "Ben holds src/" in refusal(ana.tasks.take, held.id).message
    assert ana.tasks.next().id == free.id and ben.tasks.next().id == held.id


def test_take_refuses_what_is_taken_not_ready_or_for_another(lead, ana, ben):
    first = lead.tasks.add("First.")
    second, bens = lead.tasks.add("Second.", after=first.id), lead.tasks.add("For Ben.", to="Ben")
    ben.tasks.take(first.id)
    for act in (ana.tasks.take, ana.tasks.done):
        codes = [refusal(act, task.id).code for task in (second, bens)]
        assert codes == ["not-ready", "not-yours"] and refusal(act, first.id).code in ("taken", "not-yours")
    why = refusal(ana.tasks.next).message
    assert all(words in why for words in ("taken by Ben", f"after {first.id}", "is for Ben"))


def test_a_dead_workers_task_returns_with_what_it_last_said(project, clock, lead, ana, ben):
    task = lead.tasks.add("Parse.", paths="a.py")
    ana.tasks.next()
    ana.post("status", "The lexer is done.")
    ana.reply(task.id, "Mind the BOM.")
    for _ in range(4):
        clock.advance(minutes=20)
        ana.heartbeat()
        assert states(lead) == ["taken"]
    clock.advance(minutes=31)
    assert {"The lexer is done.", "Mind the BOM."} <= {post.body for post in ben.tasks.next().background}
    assert refusal(ana.tasks.done, task.id).code == "not-yours"
    assert any(f"Ben has the task {task.id}" in notice for notice in project.notices)
    assert [claim.holder for claim in lead.status().claims] == ["Ben"]


def test_a_task_without_paths_is_renewed_too_and_outlasts_a_release(clock, lead, ana):
    lead.tasks.add("Think.")
    ana.tasks.next(), ana.claim("a.py"), ana.release()
    for _ in range(3):
        clock.advance(minutes=20)
        ana.heartbeat()
    assert states(lead) == ["taken"] and lead.lint().findings == []


def test_leaving_returns_a_task_and_coming_back_finds_it_first(lead, ana):
    task = lead.tasks.add("Mine.")
    ana.tasks.next(), ana.leave()
    lead.tasks.add("Urgent.", priority=9)
    assert states(lead) == ["ready", "ready"] and ana.tasks.next().id == task.id


def test_only_success_satisfies(project, lead, ana, ben):
    first = lead.tasks.add("First.", paths="a.py")
    lead.tasks.add("Second.", after=first.id)
    ana.tasks.fail(ana.tasks.next().id, "No compiler.")
    assert states(lead) == ["failed", "waiting"] and lead.status().claims == []
    assert [post.body for post in lead.inbox().posts] == ["No compiler."]
    assert refusal(ben.tasks.next, wait=True).code == "none-left"
    assert "No compiler." in [post.body for post in ben.tasks.take(first.id).background]
    ben.tasks.done(first.id)
    assert states(lead) == ["done", "ready"]


def test_cancelling_tells_the_owner_frees_the_files_and_satisfies_nothing(lead, ana):
    first = lead.tasks.add("First.", paths="a.py")
    lead.tasks.add("Second.", after=first.id)
    ana.tasks.next()
    lead.tasks.cancel(first.id, "Not needed.")
    assert states(lead) == ["cancelled", "waiting"] and lead.status().claims == []
    assert "Not needed." in [post.body for post in ana.inbox().posts]
    with pytest.raises(InvalidInput, match="without success"):
        lead.tasks.add("Third.", after=first.id)


def test_a_task_that_i_gave_back_does_not_come_straight_back(lead, ana, ben):
    task = lead.tasks.add("One.", paths="a.py")
    ana.tasks.drop(ana.tasks.next().id, "Beyond me.")
    assert "gave back" in refusal(ana.tasks.next).message
    assert [post.body for post in ben.tasks.next().background] == ["Beyond me."]
    assert refusal(ana.tasks.drop, task.id).code == "not-yours"


def test_a_question_or_blocker_holds_a_task_for_as_long_as_it_is_open(lead, ana):
    asked, blocked = lead.post("question", "Which port?", to="Ana"), lead.post("blocker", "No account.")
    lead.tasks.add("Serve.", after=[asked.id[:6], blocked.id])
    answer = ana.reply(asked.id, "8080")
    assert states(lead) == ["waiting"]
    lead.resolve(blocked.id)
    assert states(lead) == ["ready"] and lead.status().to_json()["progress"]["ready"] == 1
    ana.retract(answer.id)
    assert states(lead) == ["waiting"]


def test_a_dependency_must_be_something_that_closes(project, lead):
    status = lead.post("status", "Hello.")
    before = project.text
    for need in ("zzzzzzzz", "the parser", status.id):
        with pytest.raises(InvalidInput):
            lead.tasks.add("Never.", after=need)
    with pytest.raises(InvalidInput, match="Line 2"):
        lead.tasks.add_plan("1. Fine.\n2. Never (after zzzzzzzz)")
    assert project.text == before


def test_a_request_for_nobody_is_taken_like_a_task(lead, ana, ben):
    request = lead.send("request", "Review it.")
    lead.send("request", "For Ben.", to="Ben")
    lead.tasks.add("Merge.", after=request.id)
    assert refusal(lead.tasks.next).code == "none-ready"
    assert ana.tasks.next().id == request.id and refusal(ben.tasks.next).code == "none-ready"
    ana.tasks.done(request.id, "Fine.")
    assert [row.state for row in lead.status().requests] == ["done", "open"] and states(lead) == ["done", "ready"]


def test_a_request_that_ends_in_an_error_satisfies_nothing(lead, ana):
    request = lead.send("request", "Review it.", to="Ana")
    lead.tasks.add("Merge.", after=request.id)
    ana.send("error", "Cannot.", re=request.id)
    assert lead.tasks.list()[0].why == f"after {request.id} (failed)"


def test_whoever_can_start_a_task_is_told_once_it_is_ready(project, lead, ana, ben):
    first = lead.tasks.add("First.", to="Ana")
    second = lead.tasks.add("Second.", after=first.id, to="Ben")
    assert ben.inbox().posts == [] and [post.id for post in ana.inbox().posts] == [first.id]
    ana.tasks.done(ana.tasks.next().id)
    ben.heartbeat()
    assert f"Ready for you: {second.id}" in project.notices[-1]
    assert [post.id for post in ben.wait(timeout=1).posts] == [second.id] and ben.inbox().posts == []


def test_a_wait_ends_with_a_task_or_as_soon_as_none_can_come(project):
    lead, ana = project.board("Lead"), project.board("Ana")
    first, second, _ = lead.tasks.add_plan("1. First\n2. Second (after 1)\n3. Third (after 2)")
    ana.tasks.next()
    with pytest.raises(TimedOut):
        project.board("Ben").tasks.next(wait=True, timeout=0.1)
    for name, act, code in (("Ben", lambda: ana.tasks.done(first.id), 0), ("Cy", lambda: fail(second), 3)):

        def fail(task):
            project.board("Ben").tasks.fail(task.id, "No.")

        with project.start("task", "next", "--wait", "--as", name) as waiting:
            eventually(lambda: lead.status().waiting)
            act()
            assert waiting.wait(30) == code


def test_deadlocks_see_tasks_and_a_pipeline_is_none(lead, ana):
    lead.tasks.add_plan("1. One (@Ana)\n2. Two (after 1) (@Ben)\n3. Three (after 2) (@Ana)")
    assert lead.status().deadlocks == []
    ana.tasks.next()
    assert lead.status().deadlocks == []
    ana.post("blocker", "I need your schema.", to="Ben")
    assert [circle.names for circle in lead.status().deadlocks] == [["Ana", "Ben"]]
    assert "deadlock" in [finding.rule for finding in lead.lint().findings]


def test_waiting_for_a_task_of_one_who_waits_for_me_is_refused(lead, ana, ben):
    lead.tasks.add_plan("1. One\n2. Two (after 1)")
    ana.tasks.next()
    ana.post("blocker", "I need your schema.", to="Ben")
    assert refusal(ben.tasks.next, wait=True).code == "deadlock"


def test_tasks_and_outcomes_outlast_archives(lead, ana, ben):
    old, done, cancelled, *_ = lead.tasks.add_plan("- Old\n- Done\n- Gone\n- A (after 2)\n- B (after 3)\n- Mine `a.py`")
    ana.tasks.done(old.id, "Long ago."), ana.tasks.done(done.id, "It works."), lead.tasks.cancel(cancelled.id)
    ana.tasks.take(lead.tasks.list()[-1].id)
    with pytest.raises(Unfinished, match="task"):
        lead.archive()
    assert sum("the task" in finding.message for finding in lead.lint(complete=True).findings) == 3
    lead.archive(carry=True), lead.archive(carry=True)
    assert states(lead) == ["done", "cancelled", "ready", "waiting", "taken"]
    assert [post.body for post in ben.tasks.next().background] == ["It works."]
    late = lead.tasks.add("Late.", after=old.id)
    assert [post.body for post in ben.tasks.take(late.id).background] == ["Long ago."]
    assert lead.lint().findings == []


def test_a_task_can_be_typed_by_hand(project, lead, ana):
    first = lead.tasks.add("First.")
    project.handwrite(
        f"\n**Dana — 2026-03-02 10:00**\nTask: Document `docs/a.md` with `make()` (after {first.id}) (priority 2)\n"
        "\n**Dana — 2026-03-02 10:01**\nTask for Ben: Polish (after lunch)\n"
    )
    _, typed, unclear = lead.tasks.list()
    assert (list(typed.after), list(typed.paths), typed.priority) == ([first.id], ["docs/a.md"], 2)
    assert (unclear.state, list(unclear.to)) == ("waiting", ["Ben"])
    assert "unknown-dependency" in [finding.rule for finding in lead.lint().findings]
    project.handwrite(f"\n**Dana — 2026-03-02 10:02**\nResolved: {first.id}\n")
    ana.tasks.done(ana.tasks.next().id)
    assert states(lead) == ["done", "done", "waiting"]


def test_a_long_chain_needs_no_recursion(project, ana):
    plan = "1. Step\n" + "".join(f"{number}. Step (after {number - 1})\n" for number in range(2, 1501))
    first, *_ = project.board("Lead").tasks.add_plan(plan)
    ana.tasks.fail(first.id, "No.")
    assert refusal(ana.tasks.next, wait=True).code == "none-left"
    assert "and 1496 more wait for it" in project.run("report", "-o", "-").stdout


def test_watch_and_the_report_show_the_plan(project):
    project.board("Lead").tasks.add_plan("1. Parse <b>it</b>\n2. Print (after 1)")
    project.board("Ana").tasks.next()
    screen = project.run("watch", "--once", env={"LINES": "40"}).stdout
    assert all(words in screen for words in ("0 of 2 done", "taken", "Print", "after"))
    page = project.run("report", "-o", "-").stdout
    assert "waiting: after 1" in page and "taken by Ana" in page and "<b>it</b>" not in page


def test_takeover_moves_everything_and_says_where_the_work_lies(project, clock, lead, ana, ben):
    project.commit()
    project.git("worktree", "add", "-q", "-b", "parser", "../linked")
    linked = type(project)(project.root.with_name("linked"))
    ana = linked.board("Ana", clock)
    task, later = lead.tasks.add("Parse.", paths="a.py"), lead.tasks.add("Later.", to="Ana", priority=-1)
    ana.tasks.next(), ana.claim("b.py"), linked.write("a.py", "half")
    asked = lead.post("question", "Which port?", to="Ana")
    assert refusal(ben.takeover, "Ana").code == "holder-active"
    with pytest.raises(InvalidInput, match="Did you mean Ana"):
        ben.takeover("Anna")
    clock.advance(minutes=11)
    found = ben.takeover("ana")
    assert (found.worktree, found.branch, found.uncommitted) == (str(linked.root), "parser", ["a.py"])
    assert [(each.id, each.owner, list(each.to)) for each in found.tasks] == [
        (task.id, "Ben", []),
        (later.id, None, ["Ben"]),
    ]
    assert {(claim.holder, path) for claim in lead.status().claims for path in claim.paths} == {
        ("Ben", "a.py"),
        ("Ben", "b.py"),
    }
    assert ben.reply(asked.id, "8080").kind == "answer" and lead.status().questions == []
    assert "on the branch main" in project.run("takeover", "Ben", "--force", "--as", "Cy").stdout


def holds(board):
    return [(hold.holder, *hold.paths) for hold in board.status().holds]


def test_done_ends_its_owners_automatic_holds(project, clock, ana):
    task = ana.tasks.add("The form.")
    session = Agent("claude", project.root, "s1", clock).start()
    session.shell().tasks.next()
    assert session.refusal("form.py") is None and holds(ana) == [(session.name, "form.py")]
    session.shell().tasks.done(task.id)
    assert holds(ana) == []


def test_takeover_ends_the_automatic_holds_of_the_one_who_has_gone(project, clock, ana):
    ana.tasks.add("The form.")
    session = Agent("claude", project.root, "s1", clock).start()
    session.shell().tasks.next(), session.refusal("form.py")
    ana.takeover(session.name, force=True)
    assert holds(ana) == []


def test_done_keeps_a_file_that_another_of_the_owners_tasks_needs(ana, ben):
    first, second = ana.tasks.add("One.", paths=["a.py", "b.py"]), ana.tasks.add("Two.", paths="b.py")
    ben.tasks.take(first.id), ben.tasks.take(second.id), ben.tasks.done(first.id)
    assert [list(claim.paths) for claim in ana.status().claims] == [["b.py"]]


def test_a_renewal_does_not_revive_a_lapsed_task(project, clock, ana, ben):
    task = ana.tasks.add("The form.")
    ben.tasks.next()
    clock.advance(minutes=20)
    # The claim outlives the task, so that a renewal is due once the task has lapsed.
    project.board(clock=clock).status()
    with_claim = project.context("Ben", clock)
    with_claim.write(lambda tx: with_claim.append(tx, "claim", ttl=1800, paths=("a.py",)))
    clock.advance(minutes=20)
    ben.heartbeat()
    assert [post.kind for post in ben.read(kind="renewal").posts] == ["renewal"]
    assert ana.tasks.next().id == task.id
