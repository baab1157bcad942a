"""Who waits for whom right now: what the board shows, and who is blocked in a command."""

from collections.abc import Sequence

from board.core.context import Context
from board.document.names import name_key
from board.state.claims import colliding
from board.state.plan import Plan
from board.state.waits import Wait, posted_waits, waiting_for, waiting_for_work
from board.storage.boardfile.view import View

# Stands for the post of a waiter who is in `task next --wait`.
FOR_A_TASK = "a task"


def all_waits(context: Context, view: View) -> list[Wait]:
    return [*posted_waits(view.state, context.now()), *_blocked_commands(context, view)]


def waiting_for_paths(waiter: str, holders: Sequence[str], paths: Sequence[str]) -> Wait:
    way_out = f"{waiter} can release what the others wait for (board release), or go on without {paths[0]}"
    return Wait(waiter, holders, way_out)


def waiting_for_a_task(name: str, plan: Plan) -> Wait | None:
    candidates = plan.open_to(lambda names: name_key(name) in map(name_key, names))
    return waiting_for_work(name, plan, plan.can_come(candidates))


def _blocked_commands(context: Context, view: View) -> list[Wait]:
    """Those in `wait --for`, and those in the queue for a claim or for a task."""
    blocked = view.leases.waiters()
    if not blocked:
        return []
    claims = context.claims(view) + [hold.as_claim() for hold in view.leases.holds(context.now())]
    waits = []
    for waiter in blocked:
        if item := view.state.items.get(waiter.post or ""):
            waits.append(waiting_for(waiter.name, item, view.state))
        elif waiter.post == FOR_A_TASK:
            theirs = [claim for claim in claims if not claim.is_held_by(waiter.name)]
            plan = Plan(view.state, context.now(), theirs, context.place.folds_case)
            waits += filter(None, [waiting_for_a_task(waiter.name, plan)])
        elif waiter.paths:
            held = colliding(claims, waiter.paths, context.place.folds_case)
            waits.append(waiting_for_paths(waiter.name, [claim.holder for claim in held], waiter.paths))
    return waits
