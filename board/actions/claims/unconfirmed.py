"""Leases that the remote has not confirmed. A renewal that has not been pushed extends nothing for other clones."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from board.actions.context import Context
from board.document.names import name_key
from board.errors import Unavailable
from board.state.asks import Asks
from board.state.claims import Claim
from board.state.holdings import Holdings
from board.store.store import View
from board.wording import as_option, listed, path_arguments


def warn_of_unconfirmed(context: Context, *, once: bool = False) -> None:
    """Tell the caller of claims that have run out on the remote. Hooks and waits come often, and say it `once`."""
    if not context.settings.remote:
        return
    with suppress(Unavailable):
        with context.store.update() if once else context.store.read() as view:
            claims = [
                view.state.claims[claim_id]
                for claim_id, end in _confirmed_ends(context, view).items()
                if end <= context.now()
                if not once or view.inbox.is_first_time(context.me, about=f"unconfirmed {claim_id} {end}")
            ]
        if claims:
            context.notify(_warning(context, claims))


def check_confirmed(
    context: Context, view: View, claims_by_file: Sequence[Sequence[Claim]]
) -> tuple[float, str | None]:
    """Check that the remote still confirms the caller's claims on each file.

    Returns until when the answer holds, and why the edits are refused, if they are.
    """
    now, ends = context.now(), _confirmed_ends(context, view)
    run_out = {claim_id for claim_id, end in ends.items() if end <= now}
    # One confirmed claim on a file is enough.
    failing = [claim for claims in claims_by_file if all(each.id in run_out for each in claims) for claim in claims]
    until = min((end for end in ends.values() if end > now), default=float("inf"))
    return until, _warning(context, failing) if failing else None


def _warning(context: Context, claims: Sequence[Claim]) -> str:
    paths = list(dict.fromkeys(path for claim in claims for path in claim.paths))
    what = f"Your lease on {listed(paths)} is not confirmed by {context.settings.remote}"
    release = f"board release {path_arguments(paths)}{as_option(claims[0].holder)}"
    return f"{what}, so another clone may hold it now. Before you edit more: board sync | or give it up: {release}"


def _confirmed_ends(context: Context, view: View) -> dict[str, float]:
    """By id, when the caller's live claims end on the remote. Only those that last longer here are listed."""
    now, owns = context.now(), context.caller.owns_claim_of
    mine = [claim for claim in view.state.claims.values() if claim.is_live(now) and owns(claim.holder)]
    unsent = set(view.exchanges.unsent()) if mine else set()
    if not unsent:
        return {}
    confirmed = _as_the_remote_has_them(view, mine, unsent)
    ends = {}
    for claim in mine:
        # A claim that the remote lacks, such as one made before `remote` was set, was never confirmed.
        end = confirmed[claim.id].expires if claim.id in confirmed else 0.0
        if end is not None and claim.expires is not None and end < claim.expires:
            ends[claim.id] = end
    return ends


def _as_the_remote_has_them(view: View, claims: Collection[Claim], unsent: Collection[str]) -> dict[str, Claim]:
    """By id, the claims that were sent, extended by only the renewals and asks that were sent."""
    posts = view.posts.with_ids([claim.id for claim in claims if claim.id not in unsent])
    first_ends = {post.id: post.expires for post in posts}
    sent = {each.id: each._replace(renewed_to=first_ends[each.id] or 0.0) for each in claims if each.id in first_ends}
    asks = Asks({ask_id: ask for ask_id, ask in view.state.asks.by_id.items() if ask_id not in unsent})
    holdings = Holdings(sent, losses={}, asks=asks)
    for holder in {name_key(claim.holder) for claim in sent.values()}:
        holdings.follow_asks(holder)
        renewals, _ = view.posts.latest(None, kind="renewal", author=holder)
        for renewal in renewals:
            if renewal.id not in unsent:
                holdings.renew(renewal)
    return holdings.claims
