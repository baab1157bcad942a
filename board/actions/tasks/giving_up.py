"""Freeing the files of a task that has ended, and taking a task away from its owner."""

from board.actions.claims.claim import claim_free_paths
from board.actions.claims.own_claims import apart_from_takings, append_release, gather_under_my_name, paths_of
from board.actions.context import Context
from board.actions.tasks.offers import my_tasks
from board.document.model import Item
from board.store.transaction import Transaction


def take_away(context: Context, tx: Transaction, item: Item, why: str, *, is_kept: bool = False) -> None:
    """End the lease of whoever has the task, and tell them. If it `is_kept`, they are the first to have it again."""
    work = tx.state.takings.of(item.id)
    fields = {"of": work.taking} | (kept_field(context) if is_kept else {})
    context.append(tx, "drop", re=item.id, to=(work.owner,), body=why, fields=fields)
    free_files(context, tx, item, work.owner)


def kept_field(context: Context) -> dict[str, str]:
    """The field that keeps a task for the post's first addressee, for as long as a lease."""
    return {"kept": str(round(context.settings.lease))}


def free_files(context: Context, tx: Transaction, item: Item, owner: str) -> None:
    """Free what a task's last owner has claimed of its paths besides. Those of the taking itself ended with it."""
    is_mine = bool(context.caller.addressed_as([owner]))
    others = my_tasks(context, tx) if is_mine else [tx.state.items[each] for each in tx.state.takings.owned_by(owner)]
    paths = [path for path in item.paths if not any(path in other.paths for other in others)]
    if is_mine:
        gather_under_my_name(context, tx, paths)
        if not others:
            tx.leases.drop_holds(context.me)
    else:
        theirs = paths_of(claim for claim in context.claims(tx) if claim.is_held_by(owner))
        paths = [path for path in paths if path in theirs]
        if paths:
            claim_free_paths(context, tx, paths, why=f"task {item.name} has ended", takes=True)
    mine = apart_from_takings(tx, tx.state.claims_of(context.me))
    claims = [claim._replace(paths=held) for claim in mine if (held := [path for path in claim.paths if path in paths])]
    if claims:
        append_release(context, tx, claims)
