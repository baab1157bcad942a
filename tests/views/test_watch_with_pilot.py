"""The interactive view, driven by keys at 80×24."""

import asyncio
import functools
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from board.views.live.app import WatchApp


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
        await sees(pilot, "Which one of [bold]app/[id]?", "• B", "a answer", "q quit")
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
async def test_search_finds_a_post_and_opening_an_answer_in_my_place_clears_it(project, clock, ana, ben):
    ana.post("status", "The ferry is late.")
    project.handwrite(
        "\n**Ana — 2026-03-02 10:00**\nQ for human: Ship it?\n\n**Ben — 2026-03-02 10:00**\nA: I think so.\n"
    )
    async with watching(project, clock) as pilot:
        await sees(pilot, "answered by Ben")
        await pilot.press("slash", *"late", "enter")
        await sees(pilot, "Found 1 · late", "The ferry is late.")
        await pilot.press("escape")
        await sees(pilot, "Needs you  1")
        await pilot.press("enter", "escape")
        await sees(pilot, "· nothing", "no longer listed")
