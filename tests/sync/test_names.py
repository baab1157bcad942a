"""One name in two clones is never one agent."""

import pytest

from board import Refused
from tests.agents.simulated import Agent


@pytest.fixture
def clones(network):
    one, two = network.clone("one"), network.clone("two")
    one.board("Lead").tasks.add_plan("- First `a.py`\n- Second `b.py`")
    return one, two


def test_the_second_to_use_a_name_is_refused_and_disturbs_nothing(clones):
    one, two = clones
    task, twin = one.board("Ana").tasks.next(), two.board("Ana")
    for attempt in (twin.tasks.next, lambda: twin.tasks.done(task.id), lambda: twin.claim("a.py"), twin.leave):
        with pytest.raises(Refused, match=r"another clone.*--as Ana-2"):
            attempt()
    assert two.board("Ana-2").tasks.next().title != task.title
    assert one.board("Ana").tasks.next().id == task.id


def test_the_name_is_free_once_it_holds_nothing_and_its_work_can_be_taken_over(clones):
    one, two = clones
    task = one.board("Ana").tasks.next()
    assert [each.id for each in two.board("Ana-2").takeover("Ana", force=True).tasks] == [task.id]
    assert two.board("Ana").tasks.next().id != task.id


def test_a_session_gets_a_number_and_is_kept_out_of_its_twins_files(clones, monkeypatch):
    one, two = clones
    monkeypatch.setenv("BOARD_AGENT", "Ana")
    two.board().sync()
    session = Agent("claude", two.root, "s1").start()
    assert session.name == "Ana" and session.refusal("mine.py") is None
    one.board().tasks.next(), two.board("Lead").sync()
    assert "Ana holds a.py" in session.refusal("a.py") and session.refusal("mine.py") is None
    assert "you are Ana-2" in session.after_tool()
    session.end()
    assert [claim.holder for claim in one.board().status().claims] == ["Ana"]


def test_a_person_is_the_same_in_every_clone(clones):
    one, two = clones
    one.board("human").claim("prices.md")
    assert two.board("human").post("status", "From the laptop.").author == "human"
