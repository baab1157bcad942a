"""`board join` and `board leave`."""

from collections.abc import Callable, Sequence

from board.actions.arguments import Paths, claimable, own_words
from board.actions.check_in import around_command
from board.actions.claims.own_claims import adopt_name, apart_from_takings, append_release, paths_of
from board.actions.claims.uncommitted import say_what_is_uncommitted
from board.actions.context import Context
from board.actions.page import Page
from board.actions.posts.inbox import inbox_page
from board.actions.posts.mailbox import mark_shown, owed_ids
from board.actions.tasks.offers import my_tasks
from board.actions.team.briefing import Briefing, briefing_for, mark_briefed
from board.actions.team.changed_files import changed_files
from board.actions.team.on_behalf import fail_lost_tasks, keep_submitted
from board.document.model import Post
from board.document.names import check_label, name_key
from board.errors import retried
from board.state.audience import ONLY_CHANGED
from board.store.transaction import Transaction
from board.wording import listed

_INBOX_BUDGET = 1300


def join(context: Context, task: str, topics: Sequence[str], show: Callable[[Briefing], object] | None) -> Briefing:
    with around_command(context, nudge=False):
        body = own_words(task)
        context.require_name()
        named = [check_label("topic", topic) for topic in topics]
        adopt_name(context, is_joining=True)
        posted = context.write(lambda tx: _announce(context, tx, body, named), create=True)
        # Once more, in case that post has made the board, and the sidecar with it.
        adopt_name(context, is_joining=True)
        with context.store.update() as view:
            view.sessions.update_agent(context.me, seen=context.now())
            inbox = inbox_page(context, view, budget=_INBOX_BUDGET)
            briefing = briefing_for(context, view)._replace(post=posted, inbox=inbox)
        shown = show(briefing) if show else None
        if isinstance(shown, Page):
            mark_briefed(context, shown.posts)
        else:
            mark_shown(context, briefing.inbox.posts)
        return briefing


def leave(context: Context, changed: Paths = (), note: str = "") -> Post:
    """Release everything, and tell everyone which files changed: those named, or else those known of."""
    named, me, body = claimable(context.place, changed), context.me, own_words(note)
    paths = named or changed_files(context)
    if paths and not body:
        body = ONLY_CHANGED

    given_up: list[str] = []

    def decide(tx: Transaction) -> Post:
        held = [hold.path for hold in tx.leases.holds(context.now()) if context.caller.is_named(hold.holder)]
        given_up[:] = [*named, *held, *paths_of(tx.state.claims_of(me))]
        tx.leases.drop_holds(me)
        tx.sessions.update_agent(me, wants_work=False)
        keep_submitted(context, tx, me)
        if claims := apart_from_takings(tx, tx.state.claims_of(me)):
            append_release(context, tx, claims)
        posted = context.append(tx, "leave", body=body, paths=tuple(paths))
        fail_lost_tasks(context, tx)
        return posted

    posted = context.write(decide)
    say_what_is_uncommitted(context, given_up)
    for warning in _loose_ends(context):
        context.notify(warning)
    return posted


def topics_field(topics: Sequence[str]) -> dict[str, str]:
    return {"topics": ",".join(topics)} if topics else {}


def _announce(context: Context, tx: Transaction, task: str, new_topics: Sequence[str]) -> Post | None:
    """Append the `join` post. None if the caller is here already, and has nothing new to say."""
    member = tx.state.members.get(name_key(context.me))
    old_topics = list(member.topics) if member else []
    former = [tx.state.members.get(name_key(name)) for name in context.caller.former_names]
    kept_topics = [topic for each in former if each for topic in each.topics]
    topics = list(dict.fromkeys([*old_topics, *kept_topics, *new_topics]))
    if member and not member.left:
        task = task or member.task
        if member.has_joined and task == member.task and topics == old_topics:
            return None
    return context.append(tx, "join", body=task, fields=topics_field(topics))


@retried
def _loose_ends(context: Context) -> list[str]:
    """Warnings of the questions, tasks and open posts that the caller leaves behind."""
    with context.store.read() as view:
        owed = owed_ids(context, view)
        # An agent of `board run` keeps its task.
        mine = [] if view.state.is_run(context.me) else my_tasks(context, view, lapsed_too=True)
        unfinished = [item.name for item in mine if not view.state.takings.of(item.id).submission]
        asked = [item.id for item in view.state.open_items(context.now()) if context.caller.is_named(item.author)]
    warnings = []
    if owed:
        warnings.append(
            f"You leave questions unanswered: {listed(owed)}. You can still run: board reply {owed[0]} TEXT"
        )
    if unfinished:
        done = f"board task done {unfinished[0]} TEXT"
        warnings.append(f"These tasks are back in the queue: {listed(unfinished)}. If one is finished: {done}")
    if asked:
        warnings.append(f"Your own posts are still open: {listed(asked)}. To close one: board resolve {asked[0]}")
    return warnings
