"""`board release`."""

from board.actions.arguments import Names, Paths, claimable, optional_body, recipients, several
from board.actions.claims.own import gather_under_my_name, paths_of, to_hand_over, to_release
from board.actions.reach import warn_about
from board.core.context import Context
from board.core.traces import say_what_is_uncommitted
from board.document.model import Post
from board.errors import InvalidInput
from board.state.claims import covered
from board.storage.boardfile.change import Change


def release(context: Context, given: Paths, *, resources: Names, to: str | None, why: str) -> Post | None:
    """Free paths, or all of the caller's, or hand them `to` another. None if no posted claim was left to free."""
    paths = claimable(context.place, given, resources)
    context.require_name()
    heirs, body = recipients(several(to)), optional_body("release", why)
    if to is not None and (len(heirs) != 1 or context.caller.is_named(heirs[0])):
        raise InvalidInput("bad-usage", "--to names the one other agent who gets the paths.")

    given_up: list[str] = []

    def decide(change: Change) -> Post | None:
        gather_under_my_name(context, change, paths)
        dropped = _drop_holds(context, change, paths)
        claims = to_hand_over(context, change, paths) if heirs else to_release(context, change, paths, dropped)
        given_up[:] = [*paths_of(claims), *dropped]
        if not claims:
            return None
        lease = round(context.settings.lease) if heirs else None
        return context.append(
            change, "release", ttl=lease, body=body, paths=paths_of(claims), to=heirs, re=claims[0].id
        )

    posted = context.write(decide, exclusive=bool(heirs))
    if posted:
        warn_about(context, posted)
    say_what_is_uncommitted(context, given_up)
    return posted


def _drop_holds(context: Context, change: Change, paths: list[str]) -> list[str]:
    """The caller's automatic holds within these paths, or all of them. Returns their files."""
    held = [hold.path for hold in change.leases.holds(context.now()) if context.caller.is_named(hold.holder)]
    if paths:
        held = covered(held, paths, context.place.folds_case)
    for path in held:
        change.leases.drop_hold(context.me, path)
    return held
