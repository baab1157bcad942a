"""The caller's own claims and tasks: finding them, passing them on, and keeping them under a new name."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from board.actions import identity
from board.actions.claims.check import obstacles
from board.actions.context import Context
from board.actions.naming import use_name
from board.actions.tasks.offers import my_tasks
from board.document.model import RUN, Item, Post
from board.document.names import name_key
from board.document.secrets import masked
from board.errors import Refused, retried
from board.state.claims import Claim, colliding, covered, overlap
from board.state.takings import Work
from board.store.store import View
from board.store.transaction import Transaction
from board.wording import quoted

if TYPE_CHECKING:
    from board.actions.landing.checkout import Checkout

# So many of the caller's claims, takings and releases are searched for a path that it no longer holds.
_RECENT_POSTS = 50


def paths_of(claims: Iterable[Claim]) -> tuple[str, ...]:
    """The paths of these claims, each once."""
    return tuple(dict.fromkeys(path for claim in claims for path in claim.paths))


def gather_under_my_name(context: Context, tx: Transaction, paths: Sequence[str]) -> None:
    """Hand the caller what they hold of these paths under another of their names. The board knows only names."""
    caller = context.caller
    if not caller.other_names or not paths:
        return
    own = [claim for claim in context.claims(tx) if caller.owns_claim_of(claim.holder)]
    for claim in colliding(own, paths, context.place.folds_case):
        if not caller.is_named(claim.holder):
            context.append(
                tx,
                "release",
                author=claim.holder,
                ttl=round(claim.lease or context.settings.lease),
                body=masked(claim.reason),
                paths=tuple(claim.paths),
                to=(context.me,),
                re=claim.id,
            )


def append_taking(
    context: Context,
    tx: Transaction,
    item: Item,
    paths: Sequence[str],
    here: Checkout,
    ttl: float | None = None,
    *,
    is_run: bool = False,
) -> None:
    """Append the post that leases a task and holds these of its paths. The caller has checked that it may have them.

    The post names the taking that it replaces, or it would lose to that one, and the lapsed claims in its paths.
    """
    work, now = tx.state.takings.of(item.id), context.now()
    lapsed = [claim for claim in tx.state.claims.values() if not claim.is_live(now)]
    in_paths = colliding(lapsed, paths, context.place.folds_case)
    if context.settings.remote:
        _check_clocks(context, tx, work, in_paths, ttl or context.settings.lease)
    replaced = [work.taking] if work.has_owner else []
    replaced += [claim.id for claim in in_paths if claim.id != work.taking]
    # An owner whose lease has only run out may go on. One who left, and comes back, begins anew.
    goes_on = work.is_live(now) or (work.renewed_to and context.caller.addressed_as([work.owner]))
    lost = work.lost + (0 if goes_on else 1) if work.has_owner and not work.is_lost_too_often(now) else 0
    # The branch is for whoever finds the task abandoned.
    given = {"of": ",".join(replaced), "lost": str(lost or ""), "branch": here.fields.get("branch")}
    fields = {name: value for name, value in given.items() if value}
    if here.commit and not here.key.endswith(":"):
        # In a linked worktree: `done` from anywhere else must not leave the work behind.
        fields |= {"checkout": here.key, "from": here.fields["commit"]}
    if (job := tx.state.jobs.get(item.job)) and here.commit and not here.is_start_of(job):
        fields["elsewhere"] = ""
    if is_run or tx.state.is_run(context.me):
        fields[RUN] = ""
    context.append(
        tx,
        "taking",
        ttl=round(ttl or context.settings.lease),
        re=item.id,
        paths=tuple(paths),
        fields=fields,
    )
    gather_under_my_name(context, tx, paths)


def _check_clocks(context: Context, view: View, work: Work, lapsed: Sequence[Claim], ttl: float) -> None:
    from board.actions.claims.skew import check_not_behind, check_really_lapsed

    leases = [(claim.holder, claim.lease) for claim in lapsed if claim.renewed_to]
    if work.has_owner and work.renewed_to and not work.is_live(context.now()):
        leases.append((work.owner, work.lease))
    check_really_lapsed(context, view, leases)
    check_not_behind(context, view, ttl)


def paths_of_taking(view: View, task_id: str) -> Sequence[str]:
    """The paths that the task's present taking holds."""
    claim = view.state.claims.get(view.state.takings.of(task_id).taking)
    return claim.paths if claim else ()


def apart_from_takings(view: View, claims: Iterable[Claim]) -> list[Claim]:
    """The claims that are posts of their own, and so need a release. A taking's ends with its task."""
    takings = {work.taking for work in view.state.takings.work.values()}
    return [claim for claim in claims if claim.id not in takings]


def append_release(context: Context, tx: Transaction, claims: Sequence[Claim], **more: Any) -> Post:
    """Append the release of these claims' paths. It names no taking, or all in its task's thread would get it."""
    named = next((claim.id for claim in apart_from_takings(tx, claims)), None)
    return context.append(tx, "release", paths=paths_of(claims), re=named, **more)


def to_hand_over(context: Context, view: View, paths: Sequence[str]) -> list[Claim]:
    """The caller's claims in force, cut down to what `paths` cover, or all of them."""
    mine = [claim for claim in context.claims(view) if claim.is_held_by(context.me)]
    if not paths and not mine:
        raise Refused("not-yours", f"{context.me} holds nothing to hand over. See: board status")
    return _named_by(context, view, mine, paths, held_automatically=())


def to_release(context: Context, view: View, paths: Sequence[str], held_automatically: Sequence[str]) -> list[Claim]:
    """Like `to_hand_over`, but lapsed claims count too, and a path may be an automatic hold, or freed already."""
    mine, fold_case = view.state.claims_of(context.me), context.place.folds_case
    held = [*paths_of(mine), *held_automatically]
    left = [path for path in paths if overlap(held, [path], fold_case) or not _has_let_go(context, view, path)]
    return _named_by(context, view, mine, left, held_automatically) if left or not paths else []


def _has_let_go(context: Context, view: View, path: str) -> bool:
    """Whether the caller lately had this path, and gave it up with a task or by a release. A loss does not count."""
    names = (context.me, *context.caller.former_names)
    for post in view.posts.latest_by(names, ("claim", "taking", "release"), _RECENT_POSTS):
        if overlap(post.paths, [path], context.place.folds_case):
            work = view.state.takings.of(post.re or "")
            has_ended = not work.is_owned_by(post.author) and name_key(post.author) not in work.lost_by
            return post.kind == "release" or (post.kind == "taking" and has_ended)
    return False


def _named_by(
    context: Context, view: View, mine: list[Claim], paths: Sequence[str], held_automatically: Sequence[str]
) -> list[Claim]:
    """The caller's claims cut down to what `paths` name, or all of them. Refuses a path that is not held."""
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


@retried
def adopt_name(context: Context, *, is_joining: bool = False) -> None:
    """Let the session know the caller's name. If that renames it, the claims of its former name come along."""
    session = context.caller.session
    if session is None or not context.store.has_board():
        return
    with context.store.update() as view:
        own = next(iter(context.caller.session_names), "")
        if view.state.is_run(own) and not context.caller.is_named(own):
            raise Refused("name-taken", f"You are {own}, and your task goes by that name. Leave out --as.")
        use_name(view, session, context.me, context.now(), is_joining=is_joining)
        context.caller = identity.renamed(view, context.caller)
        if not (_held_under_former_names(context, view) or _taken_formerly(context, view)):
            return

    from board.actions.landing.checkout import checkout_of

    here = checkout_of(context.place)

    def decide(tx: Transaction) -> None:
        for item in _taken_formerly(context, tx):
            append_taking(context, tx, item, paths_of_taking(tx, item.id), here, ttl=tx.state.takings.of(item.id).lease)
        gather_under_my_name(context, tx, _held_under_former_names(context, tx))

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
