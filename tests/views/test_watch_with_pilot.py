"""The interactive view, driven by keys at 80×24."""

import asyncio
import functools
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from board import Refused
from board.records import unwrap
from board.views.live.app import WatchApp
from tests.support import Project


def in_event_loop(test):
    """On a thread of its own, since Playwright may have left a loop running on this one."""

    @functools.wraps(test)
    def run(**fixtures):
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, test(**fixtures)).result()

    return run


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def sees(pilot, *texts):
    deadline = time.monotonic() + 30
    while not all(text in screen_text(pilot.app) for text in texts):
        assert time.monotonic() < deadline, screen_text(pilot.app)
        await asyncio.sleep(0.05)
    await pilot.pause()


async def select(pilot, text):
    await sees(pilot, text)
    await pilot.press("home")
    for _ in range(20):
        if text in pilot.app.rows.selected.text:
            return
        await pilot.press("down")
    pytest.fail(screen_text(pilot.app))


def watching(project, clock):
    return WatchApp(str(project.file), None, clock=clock).run_test(size=(80, 24))


def inbox(board):
    return [(post.author, post.kind, post.body) for post in board.inbox().posts]


@in_event_loop
async def test_an_answer_outlasts_new_posts_and_being_put_aside(project, clock, ana, ben):
    ana.post("question", "Which **one** of [bold]app/[id]?\n\n- A\n- B", to="human")
    async with watching(project, clock) as pilot:
        await sees(pilot, "Which **one** of [bold]app/[id]?", "- B", "space answer", "q quit")
        await pilot.press("a", "q", "ctrl+j")
        ben.post("blocker", "No key.", to="human")
        await sees(pilot, "Needs you  2", "An agent is blocked. Ben: No key.")
        assert "Which" in pilot.app.rows.selected.text
        await pilot.press("escape", "d", "x", "escape", "a", "B", "enter")
        await sees(pilot, "Posted answer", "Needs you  1")
        assert ("human", "answer", "q\nB") in inbox(ana)
        await pilot.press("r", "enter")
        await sees(pilot, "Needs you · nothing")
        assert ben.status().blockers == [] and pilot.app.composer.unsent() == {"Record a decision": "x"}


@in_event_loop
async def test_a_row_that_another_closes_stays_selected(project, clock, ana, ben):
    first = ana.post("question", "First?", to="Ben")
    ana.post("question", "Second?", to="Ben")
    async with watching(project, clock) as pilot:
        await sees(pilot, "Second?")
        ben.reply(first.id, "Yes, indeed.")
        await sees(pilot, "no longer listed", "Yes, indeed.")
        assert pilot.app.rows.selected.post == first.id


@in_event_loop
async def test_posts_decisions_and_tasks_are_made_and_a_refused_draft_comes_back(project, clock, ana, ben):
    ana.join("Fares"), ben.join("Form")
    async with watching(project, clock) as pilot:
        await sees(pilot, "Agents 2")
        await pilot.press("p", "1", "enter")
        await sees(pilot, "Posted status")
        await pilot.press("p", "2", "tab", "ctrl+u", *"all", "enter")
        await sees(pilot, "human → all")
        await pilot.press("d", "enter")
        await sees(pilot, "Record a decision", "enter send")
        await pilot.press("3", "enter")
        await sees(pilot, "Posted decision")
        await pilot.press("t", "4", "enter")
        await sees(pilot, "Added task")
    assert [body for _, kind, body in inbox(ana) if kind != "task"] == ["1", "2", "3"]
    assert [body for _, kind, body in inbox(ben) if kind != "task"] == ["2", "3"]
    assert ben.tasks.next().title == "4"


@in_event_loop
async def test_only_the_claim_of_an_agent_that_is_not_active_is_freed(project, clock, ana, ben):
    ana.claim("a.py", ttl="5h")
    async with watching(project, clock) as pilot:
        await select(pilot, "a.py")
        await pilot.press("f")
        await sees(pilot, "Ana is still active")
        clock.advance(hours=1)
        await pilot.press("f")
        await sees(pilot, "Freed a.py")
    assert ben.check("a.py") == [] and ("human", "claim", "Ana is no longer active") in inbox(ana)


@in_event_loop
async def test_a_task_is_reassigned_put_first_skipped_and_accepted(project, clock, ana, ben):
    one, two, three = (ben.tasks.add(title, job="j") for title in ("One", "Two", "Three"))
    ana.tasks.take(one.id), ana.tasks.fail(one.id, "No."), ana.tasks.take(three.id)
    async with watching(project, clock) as pilot:
        await sees(pilot, "space redo  w reassign  s split  x skip  ! priority  r accept")
        await pilot.press("w", "b", "enter")
        await sees(pilot, "j/1 is ready for Ben", "· nothing")
        await pilot.press("!", "x", "enter")
        await sees(pilot, "is a whole number", "Priority: x")
        await pilot.press("ctrl+u", "2", "enter")
        await sees(pilot, "j/1 has priority 2")
        await pilot.press("down", "x", "enter")
        await sees(pilot, "skipped")
        await pilot.press("l")
        await sees(pilot, "esc back")
        await pilot.press("end", "r", "enter")
        await sees(pilot, "1 of 2 done")
    assert [(task.state, task.priority) for task in ben.tasks.list()] == [("ready", 2), ("cancelled", 0), ("done", 0)]
    assert ben.tasks.next().id == one.id != two.id


@pytest.mark.slow
@in_event_loop
async def test_space_takes_the_step_of_each_need(project, clock, ana, ben):
    ana.post("blocker", "No key.")
    ana.tasks.add("Sign", to="human")
    cancelled, asked = ana.tasks.add("Old"), ana.post("question", "Which?", to="Ben")
    ana.tasks.add("After the old", after=cancelled.id), ana.tasks.add("After the question", after=asked.id)
    ana.tasks.cancel(cancelled.id), ana.retract(asked.id)
    ana.tasks.add("For Ben", to="Ben"), ben.join(), ben.leave()
    async with watching(project, clock) as pilot:
        for left in range(len(unwrap(project.board(clock=clock).status()).needs), 0, -1):
            await sees(pilot, f"Needs you  {left}")
            await pilot.press("space", "y", "enter")
        await sees(pilot, "Needs you · nothing")
    assert [task.state for task in ana.tasks.list()] == ["done", "cancelled", "ready", "ready", "ready"]


@pytest.mark.slow
@in_event_loop
async def test_the_checks_whole_output_is_shown_and_landed_work_is_merged(project):
    project.write("a.txt", "first\n"), project.commit()
    project.board("Lead").tasks.add("One", job="j")
    project.git("config", "board.check", "echo The start; seq 50; grep -q mended a.txt")
    project.git("worktree", "add", "-q", "../ana")
    tree = Project(project.root.parent / "ana")
    tasks = tree.board("Ana").tasks
    tasks.next(), tree.write("a.txt", "broken\n"), tree.commit()
    with pytest.raises(Refused):
        tasks.done("j/1")
    async with watching(project, None) as pilot:
        await sees(pilot, "c check")
        await pilot.press("c")
        await sees(pilot, "esc back", "\n50 ")
        await pilot.press("home")
        await sees(pilot, "The start")
        await pilot.press("escape")
        tree.write("a.txt", "mended\n"), tree.commit(), tasks.done("j/1")
        await sees(pilot, "1 of 1 done · on board/j, not yet in main", "space merge")
        await pilot.press("home", "space")
        await sees(pilot, "Run git merge board/j?")
        await pilot.press("enter")
        await sees(pilot, "Merged the work of j", "Needs you · nothing")
    assert (project.root / "a.txt").read_text() == "mended\n"


@in_event_loop
async def test_search_finds_a_post_and_opening_an_answer_in_my_place_clears_it(project, clock, ana, ben):
    ana.post("status", "The ferry is late.")
    project.handwrite(
        "\n**Ana — 2026-03-02 10:00**\nQ for human: Ship it?\n\n**Ben — 2026-03-02 10:00**\nA: I think so.\n"
    )
    async with watching(project, clock) as pilot:
        await sees(pilot, "Ben answered in your place")
        await pilot.press("slash", *"late", "enter")
        await sees(pilot, "Found 1 · late", "The ferry is late.")
        await pilot.press("escape")
        await sees(pilot, "Needs you  1")
        await pilot.press("enter", "escape")
        await sees(pilot, "· nothing", "no longer listed")
