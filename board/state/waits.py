"""Who waits for whom, and where that goes round in a circle."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from board.document.kinds import BLOCKING
from board.document.model import Item
from board.document.names import HUMAN, name_key
from board.state.model import State
from board.state.next_action import next_action
from board.state.plan import Plan
from board.wording import as_option


class Wait(NamedTuple):
    """One agent's wait for others.

    `waiter` needs all of `on`, or with `any_one` just one of them. `way_out` says how to end the wait.
    """

    waiter: str
    on: Sequence[str]
    way_out: str
    post: str | None = None
    any_one: bool = False


class Deadlock(NamedTuple):
    """Agents who each wait for the next, and one way to break the circle."""

    names: list[str]
    way_out: str
    posts: list[str]

    def describe(self) -> str:
        circle = " → ".join([*self.names, self.names[0]])
        return f"{circle}. To break it, {self.way_out}"


class _Need(NamedTuple):
    """What a wait comes down to: the keys of the names of the others who must act, and whether one is enough."""

    others: frozenset[str]
    any_one: bool

    def is_blocked_by(self, stuck: set[str]) -> bool:
        if self.any_one:
            return self.others <= stuck
        return not self.others.isdisjoint(stuck)


# Both by the key of the waiter's name: the first wait for each distinct need, and the wait for each other agent.
_Needs = dict[str, dict[_Need, Wait]]
_Graph = dict[str, dict[str, Wait]]


def posted_waits(state: State, now: float) -> list[Wait]:
    """The waits that the file shows: blockers that name someone, and requests and tasks that depend on open posts."""
    waits = []
    for item in state.open_items(now):
        if item.kind == "blocker" and item.to:
            waits.append(waiting_for(item.author, item, state))
        needed_items = [state.items[post_id] for post_id in item.needs if post_id in state.items]
        for needed in (each for each in needed_items if each.is_live(now)):
            for worker in item.to:
                waits.append(waiting_for(worker, needed, state)._replace(post=item.id))
    return waits + _waits_of_assignees(state, now)


def waiting_for_work(name: str, plan: Plan, items: Sequence[Item]) -> Wait | None:
    """The wait of someone who has nothing to do until one of these tasks is ready."""
    on = plan.in_the_way(items)
    if not on:
        return None
    return Wait(
        name, on, f"{name} can answer those who wait, or the plan can change: board task list", items[0].id, True
    )


def waiting_for(waiter: str, item: Item, state: State) -> Wait:
    """The wait of someone who cannot go on until `item` is closed."""
    work = state.takings.of(item.id)
    if item.kind == "task" or work.expires:
        on = [work.owner] if work.expires else item.to
        way_out = f"{' or '.join(on)} can finish {item.name} first, or give it back: board task drop {item.name}"
        return Wait(waiter, on=on, way_out=way_out, post=item.id, any_one=True)
    command = next_action(item).command
    if item.kind in BLOCKING:
        # The blocked agent waits for those whom it named. Anyone else waits for the blocked agent.
        is_own = name_key(item.author) == name_key(waiter)
        way_out = (
            f"give {item.author} what {item.id} asks for, then run: {command}{as_option(next(iter(item.to), None))}"
        )
        return Wait(waiter, on=item.to if is_own else [item.author], way_out=way_out, post=item.id)
    way_out = f"{' or '.join(item.to)} can answer first: {command}{as_option(next(iter(item.to), None))}"
    return Wait(waiter, on=item.to, way_out=way_out, post=item.id, any_one=True)


def deadlocks(waits: Iterable[Wait]) -> list[Deadlock]:
    """Short circles that between them pass through every agent who is stuck in one."""
    graph = _graph_of_the_stuck(_needs_of(waits))
    found = []
    in_a_circle: set[str] = set()
    for start in graph:
        if start in in_a_circle:
            continue
        circle = _shortest_circle(start, graph)
        if circle:
            names = [wait.waiter for wait in circle]
            posts = [wait.post for wait in circle if wait.post]
            found.append(Deadlock(names=names, way_out=circle[0].way_out, posts=posts))
            in_a_circle.update(map(name_key, names))
    return found


def deadlock_closed_by(wait: Wait, others: Sequence[Wait]) -> Deadlock | None:
    """The circle that this wait would be part of, if any. The waiter's other waits are left out."""
    waiter = name_key(wait.waiter)
    of_other_agents = [other for other in others if name_key(other.waiter) != waiter]
    for circle in deadlocks([wait, *of_other_agents]):
        if waiter in map(name_key, circle.names):
            return circle
    return None


def _waits_of_assignees(state: State, now: float) -> list[Wait]:
    """The waits of agents whose assigned tasks all wait. One who has a task to get on with is not stuck."""
    if not state.outline.assigned:
        return []
    plan = Plan(state, now, claims=())
    busy = {name_key(work.owner) for work in state.takings.work.values() if work.is_live(now)}
    assigned: dict[str, list[Item]] = {}
    for item in plan.items:
        if len(item.to) == 1 and name_key(item.to[0]) not in busy:
            assigned.setdefault(name_key(item.to[0]), []).append(item)
    return [wait for items in assigned.values() if (wait := waiting_for_work(items[0].to[0], plan, items))]


def _needs_of(waits: Iterable[Wait]) -> _Needs:
    """What each waiter needs.

    Leaves out the waits that cannot be stuck: the human's, and those that the waiter can end alone.
    """
    needs: _Needs = {}
    for wait in waits:
        waiter = name_key(wait.waiter)
        awaited = frozenset(map(name_key, wait.on))
        others = awaited - {waiter}
        can_end_it_alone = not others or (wait.any_one and waiter in awaited)
        if waiter != HUMAN and not can_end_it_alone:
            needs.setdefault(waiter, {}).setdefault(_Need(others, wait.any_one), wait)
    return needs


def _stuck(needs: _Needs) -> set[str]:
    """The keys of the agents who still wait once everyone who can go on has done so."""
    waiters_for: dict[str, set[str]] = {}
    for waiter, own_needs in needs.items():
        for need in own_needs:
            for other in need.others:
                waiters_for.setdefault(other, set()).add(waiter)
    stuck = set(needs)
    to_check = list(needs)
    while to_check:
        waiter = to_check.pop()
        if waiter in stuck and not any(need.is_blocked_by(stuck) for need in needs[waiter]):
            stuck.remove(waiter)
            to_check.extend(waiters_for.get(waiter, ()))
    return stuck


def _graph_of_the_stuck(needs: _Needs) -> _Graph:
    """Which stuck agent waits for which other. Sorted, so that the same waits always give the same circles."""
    stuck = _stuck(needs)
    graph: _Graph = {}
    for waiter in sorted(stuck):
        graph[waiter] = {}
        for need, wait in needs[waiter].items():
            if need.is_blocked_by(stuck):
                for other in sorted(need.others & stuck):
                    graph[waiter][other] = wait
    return graph


def _shortest_circle(start: str, graph: _Graph) -> list[Wait]:
    """The fewest waits that lead from `start` back to it, or none. A breadth-first search."""
    reached_by: dict[str, Wait] = {}
    queue = deque([start])
    while queue:
        for other, wait in graph[queue.popleft()].items():
            if other not in reached_by:
                reached_by[other] = wait
                queue.append(other)
            if other == start:
                return _traced_back(start, reached_by)
    return []


def _traced_back(start: str, reached_by: dict[str, Wait]) -> list[Wait]:
    """The circle in order, found by going from each agent to the one who waits for it."""
    circle = [reached_by[start]]
    while name_key(circle[-1].waiter) != start:
        circle.append(reached_by[name_key(circle[-1].waiter)])
    circle.reverse()
    return circle
