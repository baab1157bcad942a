"""`board release`, and freeing what an agent that is no longer active still holds."""

from board.actions.arguments import Names, Paths, claimable, optional_body, recipients, several
from board.actions.claims.claim import claim_free_paths
from board.actions.claims.own_claims import append_release, gather_under_my_name, paths_of, to_hand_over, to_release
from board.actions.claims.skew import check_not_behind
from board.actions.claims.uncommitted import say_what_is_uncommitted
from board.actions.context import Context
from board.actions.posts.addressees import warn_about
from board.actions.team.presence import is_active
from board.document.model import Post
from board.errors import InvalidInput, Refused
from board.state.claims import Claim, covered
from board.store.transaction import Transaction
from board.wording import as_option, path_arguments


def release(context: Context, given: Paths, *, resources: Names, to: str | None, why: str) -> Post | None:
    """Free paths, or all of the caller's, or hand them `to` another. None if no posted claim was left to free."""
    paths = claimable(context.place, given, resources)
    context.require_name()
    heirs, body = recipients(several(to)), optional_body("release", why)
    if to is not None and (len(heirs) != 1 or context.caller.is_named(heirs[0])):
        raise InvalidInput("bad-usage", "--to names the one other agent who gets the paths.")

    given_up: list[str] = []

    def decide(tx: Transaction) -> Post | None:
        gather_under_my_name(context, tx, paths)
        dropped = _drop_holds(context, tx, paths)
        claims = to_hand_over(context, tx, paths) if heirs else to_release(context, tx, paths, dropped)
        given_up[:] = [*paths_of(claims), *dropped]
        if not claims:
            return None
        lease = round(context.settings.lease) if heirs else None
        if lease:
            check_not_behind(context, tx, lease)
        return append_release(context, tx, claims, ttl=lease, body=body, to=heirs)

    posted = context.write(decide, exclusive=bool(heirs))
    if posted:
        warn_about(context, posted)
    say_what_is_uncommitted(context, given_up)
    return posted


def free(context: Context, claim: Claim) -> None:
    """End the claim of an agent that is not active. It is taken and released in one write, so its holder is told."""

    def decide(tx: Transaction) -> None:
        if is_active(context, tx, claim.holder) and not context.caller.is_named(claim.holder):
            command = f"board claim {path_arguments(claim.paths)} --take WHY --force{as_option(context.me)}"
            raise Refused("held", f"{claim.holder} is still active. Ask them, or take it anyway: {command}")
        if not claim.id:
            tx.leases.drop_hold(claim.holder, claim.paths[0])
            return
        present = next((each for each in context.claims(tx) if each.id == claim.id), None)
        if present is None:
            raise Refused("not-open", f"The claim {claim.id} has already ended.")
        taken = claim_free_paths(context, tx, present.paths, why=f"{claim.holder} is no longer active", takes=True)
        context.append(tx, "release", paths=taken.paths, re=taken.id)

    context.write(decide, exclusive=True)


def _drop_holds(context: Context, tx: Transaction, paths: list[str]) -> list[str]:
    """Drop the caller's automatic holds within these paths, or all of them. Returns their files."""
    held = [hold.path for hold in tx.leases.holds(context.now()) if context.caller.is_named(hold.holder)]
    if paths:
        held = covered(held, paths, context.place.folds_case)
    for path in held:
        tx.leases.drop_hold(context.me, path)
    return held
