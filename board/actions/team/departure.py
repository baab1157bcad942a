"""The end of a session, or of a subagent."""

from board.actions.claims.own import paths_of
from board.actions.team.leave import leave
from board.core import identity, naming
from board.core.clones import is_in_other_clone
from board.core.context import Context
from board.core.identity import Caller
from board.document.names import name_key
from board.storage.boardfile.store import Store
from board.storage.boardfile.view import View
from board.storage.sidecar.records import Records
from board.sync.schedule import Syncer
from board.wording import listed, path_arguments


def end_session(store: Store, syncer: Syncer | None, session: str, *, is_cleared: bool = False) -> None:
    """Its subagents end with it. After `/clear` its claims stay, for the session that takes its place."""
    end_subagents(store, syncer, session)
    with store.update() as view:
        caller = _sign_off(store, view, session, is_cleared)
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


def _sign_off(store: Store, records: Records, session: str, is_cleared: bool) -> Caller | None:
    """None if there is nothing left to do: some hosts report an end several times, or after another has the name."""
    caller = identity.identify_session(records, session)
    if caller.name is None or records.sessions.get(session).has_ended:
        return None
    records.sessions.update(session, has_ended=True, was_cleared=is_cleared)
    if naming.is_taken(records, caller.name, session, store.now()):
        return None
    records.leases.drop_holds(caller.name)
    return caller


def _has_to_leave(context: Context, view: View) -> bool:
    """A session that never posted goes without a post, or the board would fill with farewells."""
    if is_in_other_clone(context.store, view.state, context.me):
        return False
    member, claims = view.state.members.get(name_key(context.me)), view.state.claims_of(context.me)
    if member is None:
        view.sessions.update_agent(context.me, seen=0.0)
    if claims:
        # For when the session is resumed.
        paths = paths_of(claims)
        again = f"If you still need that: board claim {path_arguments(paths)}"
        text = f"Your claim on {listed(paths)} was released when your session ended. {again}"
        view.inbox.leave_notice(context.me, f"released {claims[0].id}", text)
    return bool(claims) or (member is not None and not member.left)
