"""Acting under a name in a host's session, and keeping one's claims when that name is new."""

from board.actions.claims.own import append_taking, gather_under_my_name, paths_of
from board.core import identity
from board.core.context import Context
from board.core.naming import use_name
from board.core.work import my_tasks
from board.document.model import Item
from board.errors import retried
from board.storage.boardfile.change import Change
from board.storage.boardfile.view import View


@retried
def adopt_name(context: Context, *, is_joining: bool = False) -> None:
    """Let the session know the caller's name. If that renames it, the claims of its former name come along."""
    session = context.caller.session
    if session is None or not context.store.has_board():
        return
    with context.store.update() as view:
        use_name(view, session, context.me, context.now(), is_joining=is_joining)
        context.caller = identity.renamed(view, context.caller)
        if not (_held_under_former_names(context, view) or _taken_formerly(context, view)):
            return

    def decide(change: Change) -> None:
        gather_under_my_name(context, change, _held_under_former_names(context, change))
        for item in _taken_formerly(context, change):
            append_taking(context, change, item, {})

    context.write(decide)


def _taken_formerly(context: Context, view: View) -> list[Item]:
    return [item for item in my_tasks(context, view) if not view.state.takings.of(item.id).is_owned_by(context.me)]


def _held_under_former_names(context: Context, view: View) -> tuple[str, ...]:
    return paths_of(
        claim
        for name in context.caller.former_names
        for claim in view.state.claims_of(name)
        if claim.is_live(context.now())
    )
