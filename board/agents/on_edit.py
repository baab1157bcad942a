"""The hook before an edit: the guard's verdict, put into the host's words."""

from collections.abc import Callable
from typing import Any

from board.actions.claims.guard import guard
from board.actions.context import Context
from board.actions.team.arrival import Arrival, arrive
from board.agents.framing import clipped, defused
from board.hosts.event import Event
from board.hosts.host import Host
from board.store.place import Place
from board.store.store import Clock, Store
from board.wording import quoted

Reply = Callable[[dict[str, Any]], None]


def on_edit(host: Host, event: Event, place: Place, reply: Reply, clock: Clock | None) -> bool:
    """Judge an edit, and reply with any refusal or warning.

    Returns whether there was a reply, or another installed hook has dealt with the edit.
    """
    store = Store(place, clock, on_fault=event.faults.append)
    arrival = arrive(store, host, event)
    if arrival.is_repeat:
        return True
    context = Context(store, arrival.caller)
    if arrival.needs_post_on_behalf:
        from board.actions.team.on_behalf import post_on_behalf

        post_on_behalf(context)
    verdict = guard(context, event.edits, warn_later=not host.can_inform(event))
    if verdict.refusal:
        reply(host.refuse(event, reason_for_refusal(host, arrival, "edit", verdict.refusal)))
    elif verdict.warnings:
        reply(host.inform(event, _for_model(host, "\n".join(verdict.warnings))))
    return bool(verdict.refusal or verdict.warnings)


def reason_for_refusal(host: Host, arrival: Arrival, what: str, why: str) -> str:
    reason = f"The shared board stopped this {what}. {_for_model(host, why)}"
    if not host.shell_knows_session:
        reason += f"\nYour board commands need: --as {quoted(arrival.caller.name or '')}"
    return reason


def _for_model(host: Host, text: str) -> str:
    return clipped(defused(text), host.room // 2)
