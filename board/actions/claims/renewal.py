"""Posting a renewal."""

from board.actions.context import Context
from board.store.transaction import Transaction
from board.wording import listed

# A renewal names only so many paths, for whoever reads the file. It renews the claims whatever it names.
_PATHS_IN_RENEWAL = 5


def renew(context: Context, tx: Transaction, live_at: float) -> None:
    """Post one renewal for all of the caller's leases that had not ended at that time."""
    lengths = {lease.id: lease.length for lease in tx.state.leases_of(context.me, live_at)}
    claims, work = tx.state.claims_of(context.me), tx.state.takings.owned_by(context.me)
    # Without a list, it would bring lapsed claims back too, and no task whose last renewal has run out.
    has_lapsed_claim = any(claim.sealed and claim.id not in lengths for claim in claims)
    needs_list = has_lapsed_claim or any(each.renewed_to <= context.now() + 1 for each in work.values())
    paths = tuple(path for claim in claims if claim.id in lengths for path in claim.paths)[:_PATHS_IN_RENEWAL]
    tasks = [tx.state.name_of(task_id) for task_id, each in work.items() if each.taking in lengths]
    context.append(
        tx,
        "renewal",
        ttl=max(lengths.values()),
        paths=paths,
        body=f"task {listed(tasks)}" if tasks else "",
        fields={"of": ",".join(lengths)} if needs_list else {},
    )
