"""The hook for all that a cached verdict or the edit guard does not settle.

It puts the host's event to the library, and the library's answer into words.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from board.actions import check_in, identity
from board.actions.claims.own_claims import adopt_name
from board.actions.context import Context
from board.actions.identity import Caller
from board.actions.page import Page
from board.actions.posts.mailbox import mark_shown
from board.actions.shell.guard import tell_of_changes, watch_held_files, why_refused
from board.actions.team import session
from board.actions.team.arrival import Arrival, arrive
from board.actions.team.briefing import Briefing
from board.actions.team.on_behalf import post_on_behalf
from board.actions.team.session import end_session, end_subagents
from board.agents import failures
from board.agents.injection import fitted_briefing, fitted_news, welcome, welcome_without_guard
from board.agents.on_call import add_session_to_call, permit_call
from board.agents.on_edit import Reply, on_edit, reason_for_refusal
from board.agents.online import note_projects_hook, syncer_for_hook
from board.agents.waker import be_waker, start_waker
from board.document.kinds import ASKING
from board.document.model import Item, Post
from board.document.text import gist
from board.errors import Refused
from board.hosts.event import (
    BEFORE_TOOL,
    CLEAR,
    COMPACT,
    COMPACTION,
    END,
    FAILURE,
    PERMISSION,
    PROMPT,
    START,
    STOP,
    SUBAGENT_END,
    Event,
)
from board.hosts.host import Host, as_posix
from board.store.place import Place
from board.store.store import Clock, Store
from board.store.write import add_missing_headers, create_board
from board.sync.syncer import Syncer

_AWAITED = "Another agent is waiting for your answer. A reply closes the question, even one that says you cannot."
_UNFINISHED = "You have a task that is not marked as done. Finish it, or use `board task fail` or `board task drop`."
_ARRIVED = "This came for you just now. Act on it if it needs you. It needs no reply otherwise."
# A JSON string that starts `You are NAME.` and a line break. A refusal may quote those words, but not at its start.
_GREETING = r'(?<!\\)"You are ((?:[^"\\]|\\[^n])+)\.\\n'


def on_event(
    host: Host, event: Event, place: Place, reply: Reply, clock: Clock | None, *, is_guarded: bool, may_start: bool
) -> None:
    """Act on the event, and reply if there is anything to say.

    `is_guarded` says that the guard has seen the event's edits. With `may_start`, a missing board is made.
    """
    if event.moment == PERMISSION:
        permit_call(host, event, reply)
        return
    notices: list[str] = []
    store = Store(place, clock, notices.append, on_fault=event.faults.append)
    if event.is_waker:
        be_waker(host, event, store, reply)
        return
    event.faults += failures.untold_faults(place, event)
    syncer = syncer_for_hook(host, event, store)
    if syncer and event.moment == START:
        syncer.fetch_if_due()
    # A board whose file has gone while work is open still counts, and its next write restores it.
    if not store.has_board():
        if event.moment in (STOP, FAILURE, END, SUBAGENT_END) or not may_start:
            return
        create_board(store)
    note_projects_hook(host, event, store)
    if event.edits and not is_guarded:
        on_edit(host, event, place, reply, clock)
    elif event.moment == END:
        end_session(store, syncer, event.actor, is_cleared=event.cause == CLEAR)
    elif event.moment == SUBAGENT_END and event.subagent:
        end_session(store, syncer, event.subagent)
    else:
        arrival = arrive(store, host, event)
        if not arrival.is_repeat:
            _Step(host, event, arrival, store, syncer, notices=notices, reply=reply).take()
        if host.needs_waker_started and event.moment in (START, STOP) and event.subagent is None:
            start_waker(host, event, store)


class _Step:
    """Handles one event of a session that is not ending."""

    def __init__(
        self,
        host: Host,
        event: Event,
        arrival: Arrival,
        store: Store,
        syncer: Syncer | None,
        *,
        notices: list[str],
        reply: Reply,
    ) -> None:
        self._host = host
        self._event = event
        self._arrival = arrival
        self._context = Context(store, arrival.caller, syncer)
        self._notices = notices
        self._reply = reply

    def take(self) -> None:
        event, arrival = self._event, self._arrival
        if arrival.needs_post_on_behalf:
            post_on_behalf(self._context, event.ending_command_of)
        if arrival.has_ended_subagents:
            end_subagents(self._context.store, self._context.syncer, event.session)
        if arrival.is_back:
            session.come_back(self._context)
        if event.may_tell_name:
            self._adopt_name_used()
        if event.changed_files:
            tell_of_changes(self._context, event.changed_files, event.command_began)

        if event.moment == BEFORE_TOOL:
            self._before_tool()
        elif event.moment == COMPACTION:
            session.brief_again_later(self._context)
        elif event.moment == STOP:
            self._stop()
        elif event.moment == FAILURE:
            session.fail(self._context, event.cause)
        elif self._host.can_inform(event) and (arrival.has_sidecar or event.moment == START):
            # Without a sidecar there are no read marks, and the same posts would come at every step.
            self._catch_up()

    def _before_tool(self) -> None:
        host, event, arrival = self._host, self._event, self._arrival
        if event.is_command_in_doubt and self._refuse_command():
            return
        if event.may_call_board and host.needs_session_added(event):
            add_session_to_call(host, event, arrival.caller.session or event.session, self._reply)
        elif host.tells_news_before_tool and arrival.is_briefed and arrival.has_sidecar:
            session.tell_news(self._context, self._show_news, may_cache=False)

    def _refuse_command(self) -> bool:
        """Refuse a shell command if the guard objects, or else watch held files while it runs. True if refused."""
        event, context = self._event, self._context
        line = event.command or ""
        if not event.has_posix_shell:
            line = as_posix(line)
        if why := why_refused(context, line, event.command_folder):
            self._reply(self._host.refuse(event, reason_for_refusal(self._host, self._arrival, "command", why)))
        else:
            watch_held_files(context, event.actor, line)
        return bool(why)

    def _catch_up(self) -> None:
        """Keep the session's claims alive, and give it its briefing or its news."""
        add_missing_headers(self._context.store)
        check_in.keep_alive(self._context)
        session.note_tool_result(self._context, self._event.tool_response)
        if self._arrival.is_briefed:
            session.tell_news(self._context, self._show_news)
        else:
            session.brief(self._context, self._show_briefing)

    def _show_briefing(self, briefing: Briefing) -> Sequence[Post]:
        from board.setup.hosts import ProjectFiles, has_outdated_hooks

        caller, event = self._context.caller, self._event
        if why := self._host.why_tools_are_unguarded(event):
            lead = welcome_without_guard(briefing, why)
        elif briefing.is_of_run and event.moment in (START, PROMPT) and event.cause != COMPACT:
            # The runner's prompt says all the rest.
            return self._show_news(briefing.own.news)
        else:
            lead = welcome(caller, briefing, self._host.shell_knows_session)
        if caller.parent_names:
            # A subagent has its task from its parent, and needs no picture of the whole.
            return self._show_news(briefing.own.news, lead)
        if has_outdated_hooks(ProjectFiles(self._context.place), self._host):
            self._notices.insert(
                0, f"The board's hooks here are out of date. Ask the user to run: board setup {self._host.name}"
            )
        text, shown = fitted_briefing(lead=lead, notices=self._told_notices(), briefing=briefing)
        self._reply(self._host.inform(self._event, text))
        return shown

    def _show_news(self, page: Page, lead: str = "") -> Sequence[Post]:
        text, shown = fitted_news(
            lead=lead, notices=self._told_notices(), page=page, reader=self._context.me, room=self._host.room
        )
        if text:
            self._reply(self._host.inform(self._event, text))
        return shown

    def _told_notices(self) -> str:
        return "\n".join(gist(notice, 300) for notice in self._notices)

    def _stop(self) -> None:
        """Keep the session from stopping if posts need it, and show it those."""
        host, event, context = self._host, self._event, self._context
        page = session.stop(context, can_hold=host.can_hold_stop(event), is_prolonged=event.was_stop_held)
        if page.posts:
            lead = _why_stop_is_held([post.item for post in page.posts if post.item], context.caller)
            text, shown = fitted_news(lead=lead, notices="", page=page, reader=context.me, room=host.room)
            self._reply(host.refuse(event, text))
            mark_shown(context, shown)

    def _adopt_name_used(self) -> None:
        """Give the session the name that an MCP tool's result says it acted under.

        If no hook adds the session's id to its calls, the MCP server may not know the session.
        """
        context = self._context
        greeting = re.search(_GREETING, json.dumps(self._event.tool_response))
        if greeting is None:
            return
        caller = identity.giving_name(context.caller, json.loads(f'"{greeting[1]}"'))
        caller = identity.as_agent(caller, context.settings.humans)
        with suppress(Refused):
            is_joining = self._event.board_tool == "join"
            adopt_name(Context(context.store, caller, context.syncer), is_joining=is_joining)
        with context.store.sidecar.read() as records:
            now_called = identity.identify_session(records, caller.session or "")
        self._context = Context(context.store, now_called, context.syncer)


def _why_stop_is_held(items: Sequence[Item], caller: Caller) -> str:
    if any(item.kind in ASKING and item.to for item in items):
        return _AWAITED
    return _UNFINISHED if caller.addressed_as([item.owner for item in items]) else _ARRIVED
