"""A coding agent's session from one step to the next and to its end, as its host's hooks report it."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from board.actions import check_in, identity, naming
from board.actions.claims.own_claims import paths_of
from board.actions.context import Context
from board.actions.identity import Caller
from board.actions.naming import is_in_other_clone
from board.actions.page import Page
from board.actions.posts.inbox import DEFAULT_POSTS, deliverable
from board.actions.posts.mailbox import mark_shown, news_ids, owed_ids, pressing_ids
from board.actions.tasks.offers import my_tasks, occasion_of
from board.actions.team.briefing import Briefing, briefing_for, mark_briefed
from board.actions.team.join import leave, topics_field
from board.document.model import Post
from board.document.names import name_key
from board.state.model import Member
from board.store.sidecar.records import Records
from board.store.store import Store, View
from board.sync.syncer import Syncer
from board.wording import listed, path_arguments

# With nothing due and no remote, a cached verdict of no news lasts this many seconds.
_QUIET_SECONDS = 60.0
# A text counts as showing a post if it has the post's id and this many of its first words.
_TELLING_WORDS = 5


def come_back(context: Context) -> None:
    """Post a `join` for an agent who left only because its session ended."""
    with context.store.read() as view:
        member = _member(context, view)
    if member and member.left:
        context.write(partial(context.append, kind="join", fields=topics_field(member.topics)))


def brief(context: Context, show: Callable[[Briefing], Sequence[Post]]) -> None:
    """Show the session its briefing, and post nothing. `show` returns the posts that it had room for."""
    with context.store.update() as view:
        briefing = briefing_for(context, view, news_ids(context, view))
    mark_briefed(context, show(briefing))
    with context.store.sidecar.update() as records:
        records.sessions.update(_session_of(context), is_briefed=True)


def brief_again_later(context: Context) -> None:
    """Mark the session as not briefed. For when the model is about to forget, and cannot be told anything yet."""
    with context.store.sidecar.update() as records:
        records.sessions.update(_session_of(context), is_briefed=False)


def note_tool_result(context: Context, result: Any) -> None:
    """Note which of the posts that a wait has printed are in this tool's result, and so have reached the model."""
    session = _session_of(context)
    with context.store.sidecar.read() as records:
        if not records.sessions.get(session).printed:
            return
    text = json.dumps(result, ensure_ascii=False)

    def is_there(post: Post) -> bool:
        # Its id alone may come from another command.
        return all(word in text for word in (post.id, *re.findall(r"\w+", post.body)[:_TELLING_WORDS]))

    with context.store.update() as view:
        posts = view.posts.with_ids(view.sessions.get(session).printed)
        view.sessions.update(session, printed=[post.id for post in posts if not is_there(post)])


def tell_news(context: Context, show: Callable[[Page], Sequence[Post]], may_cache: bool = True) -> None:
    """Show the session its new posts. `show` returns those that it had room for.

    With `may_cache`, a hook that finds nothing need not ask again for a while, so the upkeep must be done.
    """
    with context.store.update() as view:
        news = news_ids(context, view)
        if not news and may_cache:
            _cache_no_news(context, view)
        page = _first_page(context, view, news)
    mark_shown(context, show(page))


def stop(context: Context, can_hold: bool, is_prolonged: bool) -> Page:
    """End a turn, and free the automatic holds. Returns the posts to hold the stop for; each does that only once.

    A turn `is_prolonged` if the host says that some hook has made it go on. One that we held is not held again.
    """
    with context.store.update() as view:
        now = context.now()
        view.sessions.update_agent(context.me, seen=now)
        _drop_holds(context, view)
        may_hold = can_hold and not (is_prolonged and view.sessions.get(_session_of(context)).was_stop_held)
        new = _to_hold_stop_for(context, view) if may_hold and view.is_shared else []
        page = _first_page(context, view, new)
        if page.posts:
            view.sessions.update(_session_of(context), was_stop_held=True)
        else:
            view.sessions.update(_session_of(context), idle_since=now, was_stop_held=False, stopped_by=None)
    if context.place.git_dir:
        from board.actions.claims.authors import note_authors

        note_authors(context, context.place.worktree)
    return page


def fail(context: Context, cause: str) -> None:
    """End a turn that a usage limit or an error has cut short. Its edits are half done, so its holds stay."""
    with context.store.sidecar.update() as records:
        records.sessions.update(_session_of(context), idle_since=context.now(), was_stop_held=False, stopped_by=cause)
        # So that the next step, whichever it is, shows the session at work again.
        records.hook_cache.forget(_session_of(context))


def end_session(store: Store, syncer: Syncer | None, session: str, *, is_cleared: bool = False) -> None:
    """End a session and its subagents. After `/clear` its claims stay, for the session that takes its place."""
    end_subagents(store, syncer, session)
    with store.update() as view:
        caller = _mark_ended(store, view, session, is_cleared)
    if caller is None or is_cleared:
        return
    context = Context(store, caller, syncer)
    with store.update() as view:
        has_to_leave = _has_to_leave(context, view)
    if has_to_leave:
        leave(context)


def end_subagents(store: Store, syncer: Syncer | None, session: str) -> None:
    with store.sidecar.read() as records:
        subagents = records.sessions.subagents_of(session)
    for subagent in subagents:
        if not subagent.has_ended:
            end_session(store, syncer, subagent.id)


def _to_hold_stop_for(context: Context, view: View) -> list[str]:
    may_stop = view.state.asks.is_waiting(context.me, context.now()) or view.state.is_run(context.me)
    unfinished = [] if may_stop else [item.id for item in my_tasks(context, view) if not view.submissions.of(item.id)]
    return [
        post_id
        for post_id in (*owed_ids(context, view), *unfinished, *pressing_ids(context, view))
        if view.inbox.is_first_time(context.me, f"stopped for {occasion_of(view, post_id)}")
    ]


def _session_of(context: Context) -> str:
    assert context.caller.session is not None
    return context.caller.session


def _member(context: Context, view: View) -> Member | None:
    return view.state.members.get(name_key(context.me))


def _first_page(context: Context, view: View, ids: Sequence[str]) -> Page:
    first = ids[:DEFAULT_POSTS]
    return Page(deliverable(context, view, view.posts.with_ids(first)), omitted=len(ids) - len(first))


def _drop_holds(context: Context, records: Records) -> None:
    records.leases.drop_holds(context.me)
    records.hook_cache.forget(_session_of(context))


def _cache_no_news(context: Context, view: View) -> None:
    """Let the hook say nothing without asking again, until the clock alone gives the upkeep something to do."""
    now, settings = context.now(), context.settings
    due = [now + (settings.fetch_every if settings.remote else _QUIET_SECONDS)]
    due += check_in.renewal_times(context, view)
    due += [item.expires for item in view.state.open_items(now) if item.expires]
    if version := view.last_seen.version():
        agent_key = name_key(context.me)
        view.hook_cache.allow_quiet(_session_of(context), version, agent_key=agent_key, now=now, until=min(due))


def _mark_ended(store: Store, records: Records, session: str, is_cleared: bool) -> Caller | None:
    """Mark the session as ended, drop its holds, and return its caller.

    None if there is nothing left to do: some hosts report an end several times, or after another has the name.
    """
    caller = identity.identify_session(records, session)
    if caller.name is None or records.sessions.get(session).has_ended:
        return None
    records.sessions.update(session, has_ended=True, was_cleared=is_cleared)
    if naming.is_taken(records, caller.name, session, store.now()):
        return None
    records.leases.drop_holds(caller.name)
    return caller


def _has_to_leave(context: Context, view: View) -> bool:
    """Whether the ended session needs a `leave` post. Also leaves it a notice of the claims that it will lose.

    A session that never posted goes without one, or the board would fill with farewells.
    """
    if view.state.is_run(context.me) or is_in_other_clone(context.store, view.state, context.me):
        return False
    member, claims = _member(context, view), view.state.claims_of(context.me)
    if member is None:
        view.sessions.update_agent(context.me, seen=0.0)
    if claims:
        # For when the session is resumed.
        paths = paths_of(claims)
        again = f"If you still need that: board claim {path_arguments(paths)}"
        text = f"Your claim on {listed(paths)} was released when your session ended. {again}"
        view.inbox.leave_notice(context.me, f"released {claims[0].id}", text)
    return bool(claims) or (member is not None and not member.left)
