"""The caller's own claims and leases, for the commands that renew, free or pass them on."""

from collections.abc import Iterable, Sequence

from board.actions.claims.obstacles import obstacles
from board.core.context import Context
from board.document.model import Item
from board.document.secrets import masked
from board.errors import Refused
from board.state.claims import Claim, colliding, covered
from board.storage.boardfile.change import Change
from board.storage.boardfile.view import View
from board.wording import quoted


def paths_of(claims: Iterable[Claim]) -> tuple[str, ...]:
    """Each once."""
    return tuple(dict.fromkeys(path for claim in claims for path in claim.paths))


def gather_under_my_name(context: Context, change: Change, paths: Sequence[str]) -> None:
    """Hand the caller what they hold of these paths under another of their names. The board knows only names."""
    caller = context.caller
    if not caller.other_names:
        return
    own = [claim for claim in context.claims(change) if caller.owns_claim_of(claim.holder)]
    for claim in colliding(own, paths, context.place.folds_case):
        if not caller.is_named(claim.holder):
            context.append(
                change,
                "release",
                author=claim.holder,
                ttl=round(claim.lease or context.settings.lease),
                body=masked(claim.reason),
                paths=tuple(claim.paths),
                to=(context.me,),
                re=claim.id,
            )


def append_taking(context: Context, change: Change, item: Item, fields: dict[str, str]) -> None:
    """It names the taking that it replaces, without which it would lose to that one."""
    work = change.state.takings.of(item.id)
    if work.taking and not work.is_given_up:
        fields = fields | {"of": work.taking}
    context.append(change, "taking", ttl=round(context.settings.lease), re=item.id, fields=fields)


def to_hand_over(context: Context, view: View, paths: Sequence[str]) -> list[Claim]:
    """The caller's claims in force, cut down to what `paths` cover, or all of them."""
    mine = [claim for claim in context.claims(view) if claim.is_held_by(context.me)]
    if not paths and not mine:
        raise Refused("not-yours", f"{context.me} holds nothing to hand over. See: board status")
    return _named_by(context, view, mine, paths, held_automatically=())


def to_release(context: Context, view: View, paths: Sequence[str], held_automatically: Sequence[str]) -> list[Claim]:
    """Like `to_hand_over`, but lapsed claims count too, and a path may name only an automatic hold."""
    return _named_by(context, view, view.state.claims_of(context.me), paths, held_automatically)


def _named_by(
    context: Context, view: View, mine: list[Claim], paths: Sequence[str], held_automatically: Sequence[str]
) -> list[Claim]:
    if not paths:
        return mine
    fold_case, claimed = context.place.folds_case, paths_of(mine)
    held = [*claimed, *held_automatically]
    for path in paths:
        if path not in held and not covered(held, [path], fold_case):
            raise _not_held(context, view, mine, path)
    # A path that is claimed as such frees only itself, which is how a folder is narrowed to some of its files.
    exact = set(paths).intersection(claimed)
    named = exact.union(covered(held, [path for path in paths if path not in exact], fold_case))
    cut = (claim._replace(paths=[path for path in claim.paths if path in named]) for claim in mine)
    return [claim for claim in cut if claim.paths]


def _not_held(context: Context, view: View, mine: list[Claim], path: str) -> Refused:
    if wider := colliding(mine, [path], context.place.folds_case):
        whole = wider[0].paths[0]
        advice = f"Claim the parts that you still need, then run: board release {quoted(whole)}"
        return Refused("part-of-claim", f"You hold {path} only as part of {whole}. {advice}")
    theirs = obstacles(context, view, [path])
    who_does = f": {theirs[0].holder} does" if theirs else ""
    return Refused("not-yours", f"{context.me} does not hold {path}{who_does}. See: board status")
