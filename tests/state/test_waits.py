from itertools import pairwise, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from board.document.model import Item
from board.state.model import State
from board.state.waits import Wait, deadlock_closed_by, deadlocks, posted_waits


def waits(text):
    """`A>BC` waits for both B and C, and `A?BC` for either. H is the human."""
    found = []
    for word in text.split():
        waiter, sign, *on = ["human" if letter == "H" else letter for letter in word]
        found.append(Wait(waiter, on, way_out="give way", any_one=sign == "?"))
    return found


@pytest.mark.parametrize(
    ("text", "circles"),
    [
        ("A>B B>A", ["AB"]),
        ("A>b B>a", ["AB"]),
        ("A>B B>C C>A D>A", ["ABC"]),
        ("A>B B>A C>D D>C", ["AB", "CD"]),
        ("A>BC B>A", ["AB"]),
        ("A?BC B>A", []),
        ("A?BC B>A C>A", ["AB", "CA"]),
        ("A>B B>C", []),
        ("A>A", []),
        ("A>H H>A", []),
    ],
)
def test_circles(text, circles):
    assert ["".join(circle.names) for circle in deadlocks(waits(text))] == circles


@given(st.sets(st.sampled_from(list(permutations("ABCDE", 2)))))
def test_exactly_those_who_can_reach_themselves_are_in_a_circle(edges):
    reach = set(edges)
    # Each round doubles the length of the chains that are covered, and none needs more than five steps.
    for _ in range(3):
        reach |= {(start, end) for start, middle in reach for also, end in reach if middle == also}
    circles = [circle.names for circle in deadlocks(Wait(waiter, [on], "") for waiter, on in sorted(edges))]
    assert {name for names in circles for name in names} == {start for start, end in reach if start == end}
    assert all(set(pairwise([*names, names[0]])) <= edges for names in circles)


def test_only_a_wait_that_is_part_of_a_circle_closes_it():
    (wait,) = waits("C>A")
    assert deadlock_closed_by(wait, waits("A>B B>C")).describe() == "A → B → C → A. To break it, give way"
    assert deadlock_closed_by(wait, waits("A>B B>A")) is None


def state_with(items):
    state = State()
    state.items.update({item.id: item for item in items})
    return state


def test_the_file_shows_blockers_that_name_someone_and_requests_that_need_others():
    def item(post_id, kind, author, to, needs=()):
        return Item(id=post_id, kind=kind, author=author, to=to, gist="", expires=None, needs=needs)

    blocker = item("b", "blocker", "Ana", to=["Ben"])
    question = item("q", "question", "Ben", to=["Ana"])
    request = item("r", "request", "Cy", to=["Ben"], needs=["q"])
    assert deadlocks(posted_waits(state_with([blocker, question]), now=0)) == []
    (circle,) = deadlocks(posted_waits(state_with([blocker, question, request]), now=0))
    assert (circle.names, circle.posts) == (["Ana", "Ben"], ["b", "r"])
    assert circle.way_out.endswith("board resolve b --as Ben")
