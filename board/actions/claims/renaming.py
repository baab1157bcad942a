"""Acting under a name in a host's session, and keeping one's claims when that name is new."""

from board.actions.claims.own import append_taking, gather_under_my_name, paths_of
from board.actions.writing import WritingContext
from board.core import identity
from board.core.identity import Caller
from board.core.naming import use_name
from board.core.work import my_tasks
from board.document.model import Item
from board.storage.boardfile.change import Change
from board.storage.boardfile.view import View
from board.storage.sidecar.records import Records


def under_own_name(context: WritingContext, *, is_joining: bool) -> WritingContext:
    """Let the session know the caller's name. If that renames it, the claims of its former name come along."""
    session = context.caller.session
    if session is None or not context.store.has_board():
        return context

    def use(records: Records) -> Caller:
        use_name(records, session, context.me, context.now(), is_joining=is_joining)
        return identity.renamed(records, context.caller)

    context = WritingContext(context.store, context.store.sidecar.shim_update(use), context.syncer)
    if context.store.shim_read(lambda view: _held_under_former_names(context, view) or _taken_formerly(context, view)):

        def decide(change: Change) -> None:
            gather_under_my_name(context, change, _held_under_former_names(context, change))
            for item in _taken_formerly(context, change):
                append_taking(context, change, item, {})

        context.write(decide)
    return context


def _taken_formerly(context: WritingContext, view: View) -> list[Item]:
    return [item for item in my_tasks(context, view) if not view.state.takings.of(item.id).is_owned_by(context.me)]


def _held_under_former_names(context: WritingContext, view: View) -> tuple[str, ...]:
    return paths_of(
        claim
        for name in context.caller.former_names
        for claim in view.state.claims_of(name)
        if claim.is_live(context.now())
    )
