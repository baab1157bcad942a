"""`board leave`."""

from board.actions.arguments import Paths, claimable
from board.actions.claims.own import paths_of
from board.core.context import Context
from board.core.mailbox import owed_ids
from board.core.traces import say_what_is_uncommitted
from board.core.work import my_tasks
from board.document.body import check_body
from board.document.model import Post
from board.errors import retried
from board.state.audience import ONLY_CHANGED
from board.storage.boardfile.change import Change
from board.wording import listed


def leave(context: Context, changed: Paths = (), note: str = "") -> Post:
    """Release everything, and tell everyone which files changed."""
    paths, me, body = claimable(context.place, changed), context.me, check_body(note)
    if paths and not body:
        body = ONLY_CHANGED

    given_up: list[str] = []

    def decide(change: Change) -> Post:
        held = [hold.path for hold in change.leases.holds(context.now()) if context.caller.is_named(hold.holder)]
        given_up[:] = [*paths, *held, *paths_of(change.state.claims_of(me))]
        change.leases.drop_holds(me)
        change.sessions.update_agent(me, wants_work=False)
        if claims := change.state.claims_of(me):
            context.append(change, "release", paths=paths_of(claims), re=claims[0].id)
        return context.append(change, "leave", body=body, paths=tuple(paths))

    posted = context.write(decide)
    say_what_is_uncommitted(context, given_up)
    for warning in _loose_ends(context):
        context.notify(warning)
    return posted


@retried
def _loose_ends(context: Context) -> list[str]:
    with context.store.read() as view:
        owed = owed_ids(context, view)
        unfinished = [item.id for item in my_tasks(context, view, lapsed_too=True)]
        asked = [item.id for item in view.state.open_items(context.now()) if context.caller.is_named(item.author)]
    warnings = []
    if owed:
        warnings.append(
            f"You leave questions unanswered: {listed(owed)}. You can still run: board reply {owed[0]} TEXT"
        )
    if unfinished:
        warnings.append(
            f"These tasks are back in the queue: {listed(unfinished)}. If one is finished: board task done ID"
        )
    if asked:
        warnings.append(f"Your own posts are still open: {listed(asked)}. To close one: board resolve {asked[0]}")
    return warnings
