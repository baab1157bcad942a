"""The end of a session, or of a subagent."""

from board.actions.claims.own import paths_of
from board.actions.team.leave import leave
from board.actions.writing import WritingContext
from board.core import identity, naming
from board.core.clones import is_in_other_clone
from board.core.identity import Caller
from board.document.names import name_key
from board.storage.boardfile.store import Store
from board.storage.boardfile.view import View
from board.storage.sidecar import heartbeats, holds, notices, sessions
from board.storage.sidecar.connection import Db
from board.sync.schedule import Syncer
from board.wording import listed, path_arguments


def end_session(store: Store, syncer: Syncer | None, session: str, *, is_cleared: bool = False) -> None:
    """Its subagents end with it. After `/clear` its claims stay, for the session that takes its place."""
    end_subagents(store, syncer, session)
    caller = store.read_and_note(lambda view: _sign_off(store, view.db, session, is_cleared))
    if caller is None or is_cleared:
        return
    context = WritingContext(store, caller, syncer)
    if store.read_and_note(lambda view: _has_to_leave(context, view)):
        leave(context)


def end_subagents(store: Store, syncer: Syncer | None, session: str) -> None:
    def running(db: Db) -> list[str]:
        subagents = sessions.subagents_of(db, session)
        return [each.session for each in subagents if not sessions.has_ended(db, each.session)]

    for subagent in store.sidecar.read(running):
        end_session(store, syncer, subagent)


def _sign_off(store: Store, db: Db, session: str, is_cleared: bool) -> Caller | None:
    """None if there is nothing left to do: some hosts report an end several times, or after another has the name."""
    caller = identity.identify_session(db, session)
    if caller.name is None or sessions.has_ended(db, session):
        return None
    visit = sessions.visit(db, session) or sessions.Visit(since=0, is_briefed=True, has_ended=False)
    sessions.save_visit(db, session, visit._replace(has_ended=True))
    if details := sessions.details(db, session):
        sessions.save_details(db, details._replace(was_cleared=is_cleared))
    if naming.is_taken(db, caller.name, session, store.clock().timestamp()):
        return None
    holds.drop_all(db, caller.name)
    return caller


def _has_to_leave(context: WritingContext, view: View) -> bool:
    """A session that never posted goes without a post, or the board would fill with farewells."""
    if is_in_other_clone(context.store, view.state, context.me):
        return False
    member, claims = view.state.members.get(name_key(context.me)), view.state.claims_of(context.me)
    if member is None:
        heartbeats.rest(view.db, context.me)
    if claims:
        # For when the session is resumed.
        paths = paths_of(claims)
        again = f"If you still need that: board claim {path_arguments(paths)}"
        text = f"Your claim on {listed(paths)} was released when your session ended. {again}"
        notices.leave(view.db, context.me, f"released {claims[0].id}", text)
    return bool(claims) or (member is not None and not member.left)
