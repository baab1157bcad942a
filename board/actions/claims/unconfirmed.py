"""Leases that the remote has not confirmed. A renewal that has not been pushed extends nothing for other clones."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from board.actions.context import Context
from board.document.model import board_order
from board.document.names import name_key
from board.errors import Unavailable
from board.state.asks import Asks
from board.state.claims import Claim
from board.state.holdings import Holdings
from board.state.takings import Takings, Work
from board.store.store import View
from board.wording import as_option, listed, path_arguments


def warn_of_unconfirmed(context: Context, *, once: bool = False) -> None:
    """Tell the caller of leases that have run out for other clones. Hooks and waits come often, and say it `once`."""
    if not context.settings.remote or context.caller.name is None:
        return
    with suppress(Unavailable):
        with context.store.update() if once else context.store.read() as view:

            def is_due(about: str) -> bool:
                return not once or view.inbox.is_first_time(context.me, about=f"unconfirmed {about}")

            ends = _confirmed_ends(context, view)
            ids = [each for each, end in ends.items() if end <= context.now() and is_due(f"{each} {end}")]
            claims = [view.state.claims[each] for each in ids if each in view.state.claims]
            warnings = [_warning(context, claims)] if claims else []
            warnings += [
                _task_warning(context, view.state.name_of(task_id), work)
                for task_id, work in view.state.takings.work.items()
                if work.taking in ids and work.taking not in view.state.claims
            ]
            # A renewal is never refused, or one post from the future would end everyone's leases.
            end = min((lease.end for lease in view.state.leases_of(context.me, context.now())), default=None)
            if end and end < view.exchanges.clocks().ahead_time:
                from board.actions.claims.skew import lag_behind

                if (lag := lag_behind(context, view, until=end)) and is_due(f"clock {end}"):
                    warnings.append(f"Your lease is not confirmed: another clone sees it as run out. {lag}")
        for warning in warnings:
            context.notify(warning)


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


def _task_warning(context: Context, name: str, work: Work) -> str:
    what = f"Your lease on task {name} is not confirmed by {context.settings.remote}"
    return f"{what}, so another clone may have taken it. Before you go on: board sync{as_option(work.owner)}"


def _confirmed_ends(context: Context, view: View) -> dict[str, float]:
    """By the id of its claim or taking, when each live lease of the caller's ends on the remote, if that is sooner."""
    now, owns = context.now(), context.caller.owns_claim_of
    tasks = {task_id: work for task_id, work in view.state.takings.work.items() if work.has_owner and owns(work.owner)}
    takings = {work.taking for work in tasks.values()}
    mine = [claim for claim in view.state.claims.values() if claim.is_live(now) and owns(claim.holder)]
    claims = [claim for claim in mine if claim.id not in takings]
    unsent = set(view.exchanges.unsent()) if claims or tasks else set()
    if not unsent:
        return {}
    confirmed = _as_the_remote_has_them(view, claims, unsent)
    ends = {}
    for claim in claims:
        # A claim that the remote lacks, such as one made before `remote` was set, was never confirmed.
        end = confirmed[claim.id].expires if claim.id in confirmed else 0.0
        if end is not None and claim.expires is not None and end < claim.expires:
            ends[claim.id] = end
    for task_id, work in tasks.items():
        if work.is_live(now) and (sent_end := _end_on_the_remote(view, task_id, work, unsent)) < work.expires:
            ends[work.taking] = sent_end
    return ends


def _end_on_the_remote(view: View, task_id: str, work: Work, unsent: Collection[str]) -> float:
    """When a task's lease ends, going by only the posts that were sent. Its paths are held for as long."""
    taking = view.posts.get(work.taking)
    if taking is None or taking.id in unsent:
        return 0.0
    first = work._replace(renewed_to=taking.expires or 0.0)
    takings = Takings({task_id: first}, view.state.takings.ended, done={}, asks=_sent_asks(view, unsent))
    takings.follow_asks(work.owner)
    renewals, _ = view.posts.latest(None, kind="renewal", author=work.owner)
    verdicts = [post for post in view.posts.thread(taking) if post.kind in ("submission", "rejection")]
    for post in sorted([*renewals, *verdicts], key=board_order):
        if post.id in unsent or board_order(post) < board_order(taking):
            continue
        if post.kind == "renewal":
            takings.renew(post)
        elif post.re == task_id:
            takings.follow(view.state.items[task_id], post)
    return takings.of(task_id).expires


def _sent_asks(view: View, unsent: Collection[str]) -> Asks:
    return Asks({ask_id: ask for ask_id, ask in view.state.asks.by_id.items() if ask_id not in unsent})


def _as_the_remote_has_them(view: View, claims: Collection[Claim], unsent: Collection[str]) -> dict[str, Claim]:
    """By id, the claims that were sent, extended by only the renewals and asks that were sent."""
    posts = view.posts.with_ids([claim.id for claim in claims if claim.id not in unsent])
    first_ends = {post.id: post.expires for post in posts}
    sent = {each.id: each._replace(renewed_to=first_ends[each.id] or 0.0) for each in claims if each.id in first_ends}
    holdings = Holdings(sent, losses={}, asks=_sent_asks(view, unsent))
    for holder in {name_key(claim.holder) for claim in sent.values()}:
        holdings.follow_asks(holder)
        renewals, _ = view.posts.latest(None, kind="renewal", author=holder)
        for renewal in renewals:
            if renewal.id not in unsent:
                holdings.renew(renewal)
    return holdings.claims
