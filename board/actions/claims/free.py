"""Freeing what an agent that is no longer active still holds."""

from board.actions.claims.claim import claim_free_paths
from board.core.context import Context
from board.core.presence import is_active
from board.errors import Refused
from board.state.claims import Claim
from board.storage.boardfile.change import Change
from board.wording import as_option, path_arguments


def free(context: Context, claim: Claim) -> None:
    """The caller takes the claim and releases it in one write, so its holder is told if it comes back."""

    def decide(change: Change) -> None:
        if is_active(context, change, claim.holder) and not context.caller.is_named(claim.holder):
            command = f"board claim {path_arguments(claim.paths)} --take WHY --force{as_option(context.me)}"
            raise Refused("held", f"{claim.holder} is still active. Ask them, or take it anyway: {command}")
        if not claim.id:
            change.leases.drop_hold(claim.holder, claim.paths[0])
            return
        present = next((each for each in context.claims(change) if each.id == claim.id), None)
        if present is None:
            raise Refused("not-open", f"The claim {claim.id} has already ended.")
        taken = claim_free_paths(context, change, present.paths, why=f"{claim.holder} is no longer active", takes=True)
        context.append(change, "release", paths=taken.paths, re=taken.id)

    context.write(decide, exclusive=True)
