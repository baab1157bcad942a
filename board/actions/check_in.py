"""What every command does on the side: give a sign of life, renew leases, and pass on news."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from board.actions import naming
from board.actions.claims.unconfirmed import warn_of_unconfirmed
from board.actions.context import GRANTED, Context
from board.actions.posts.mailbox import mailbox_of, note_farewells
from board.actions.tasks.offers import occasion_of, offered_ids
from board.actions.team.presence import needs_post_on_behalf
from board.document.kinds import ASKING
from board.document.model import CLONE
from board.document.names import name_key
from board.errors import BoardError, Refused, TimedOut, Unavailable, Unfinished, retried
from board.git.folders import branch_in, worktree_id
from board.state.claims import Overlap, in_force
from board.store.clone import clone_id
from board.store.store import View
from board.store.transaction import Transaction
from board.store.write import add_missing_headers
from board.wording import as_option, counted, listed, path_arguments

_MOST_NOTICES = 5
_COUNTED_UP_TO = 100
# How the key of a notice from `tell_holders` begins. The claim's id, the path and who wants it follow.
_WANTED = "wanted "


class _Found(NamedTuple):
    """What a check-in has found."""

    news: list[str]
    has_more_to_do: bool
    has_typed_text: bool


@contextmanager
def around_command(context: Context, *, nudge: bool = True, fetch: bool = True) -> Iterator[None]:
    """Check the caller in before a command, and renew their leases after it. Trouble with that never fails it.

    With `nudge`, the command ends by saying that new posts wait.
    """
    if context.caller.is_name_taken:
        raise naming.name_taken(context.me, next(iter(context.caller.session_names), None))
    if fetch and context.syncer:
        context.syncer.fetch_if_due()
    if context.caller.name is None:
        add_missing_headers(context.store)
        post_on_behalf_if_needed(context)
        yield
        return
    has_more_to_do = True
    with suppress(Unavailable):
        has_more_to_do = _check_in(context, is_before_command=True)
    try:
        yield
    except (Refused, TimedOut, Unfinished):
        _check_out(context, has_more_to_do, nudge)
        raise
    else:
        _check_out(context, has_more_to_do, nudge)
    finally:
        warn_of_unconfirmed(context)


def heartbeat(context: Context) -> None:
    """The command that only checks in and renews leases."""
    context.require_name()
    # The read fails if there is no board to be alive on.
    with around_command(context), context.store.read():
        pass


def keep_alive(context: Context) -> None:
    """Check in and renew leases without waiting on the network, for a caller who stays a while."""
    if context.syncer:
        context.syncer.fetch_in_background()
    # A hook has added headers to typed text already, and a waiter does so only once the editor has finished.
    if _check_in(context, adds_headers=False):
        _tend_claims(context)
    warn_of_unconfirmed(context, once=True)


def renewal_times(context: Context, view: View) -> list[float]:
    """When each of the caller's leases is half over."""
    return [lease.half_over for lease in view.state.leases_of(context.me, context.now())]


def post_on_behalf_if_needed(context: Context) -> None:
    """Post for agents who are dead or inside a long command. For callers who do not check in."""
    with suppress(BoardError):
        with context.store.read() as view:
            is_needed = needs_post_on_behalf(context, view)
        if is_needed:
            _post_on_behalf(context)


def _post_on_behalf(context: Context) -> None:
    from board.actions.team.on_behalf import post_on_behalf

    post_on_behalf(context)


def _tend_claims(context: Context) -> None:
    """Renew the caller's leases if one is under half, and give up what lost to another claim in a merge."""

    def decide(tx: Transaction) -> None:
        if lost := _lost_in_merge(context, tx):
            paths = tuple(dict.fromkeys(overlap.path for overlap in lost))
            context.append(tx, "release", re=lost[0].loser.id, paths=paths, body="another claim came first")
        if _is_renewal_due(context, tx):
            from board.actions.claims.renewal import renew

            renew(context, tx, live_at=context.now())

    try:
        with context.store.read() as view:
            is_due = _lost_in_merge(context, view) or _is_renewal_due(context, view)
        if is_due:
            context.write(decide)
    except BoardError as error:
        if error.code != "no-board":
            context.notify(f"Your claims were not renewed: {error}")


@retried
def _check_in(context: Context, *, adds_headers: bool = True, is_before_command: bool = False) -> bool:
    """Note that the caller is alive, and tell them their news. Returns whether more is to be done after a command."""
    with context.store.update() as view:
        found = None if needs_post_on_behalf(context, view) else _note_sign_of_life(context, view, is_before_command)
    if found is None:
        # First, or the caller would be told that a lease had lapsed during its own command.
        _post_on_behalf(context)
        with context.store.update() as view:
            found = _note_sign_of_life(context, view, is_before_command)
    if found.has_typed_text and adds_headers:
        add_missing_headers(context.store)
    for notice in found.news[:_MOST_NOTICES]:
        context.notify(notice)
    if len(found.news) > _MOST_NOTICES:
        context.notify(f"{len(found.news) - _MOST_NOTICES} more notices like these. See: board status")
    return found.has_more_to_do


def _note_sign_of_life(context: Context, view: View, is_before_command: bool) -> _Found:
    caller, top = context.caller, context.place.worktree
    if caller.session and context.me not in caller.session_names:
        # Or the heartbeat would make a session that once had this name look alive again.
        naming.take_from_dead_sessions(view, context.me, caller.session, context.now())
    view.sessions.update_agent(
        context.me, seen=context.now(), worktree=top, worktree_id=worktree_id(top), branch=branch_in(top)
    )
    lost = _lost_in_merge(context, view)
    for about, text in (
        *_news_of_claims(context, view, lost),
        *_news_of_posts(context, view),
        *_unheard(context, view),
    ):
        view.inbox.leave_notice(context.me, about, text)
    untold = view.inbox.untold_notices(context.me)
    # The command may free what is wanted, so those notices wait for its end.
    due = [about for about in untold if not (is_before_command and about.startswith(_WANTED))]
    view.inbox.mark_told(context.me, due)
    return _Found(
        news=[untold[about] for about in due if not _is_outdated(context, view, about)],
        has_more_to_do=bool(lost or len(due) < len(untold) or _is_renewal_due(context, view)),
        has_typed_text=view.snapshot.has_typed_text,
    )


def _is_outdated(context: Context, view: View, about: str) -> bool:
    """Whether a notice says that a path is wanted which the caller no longer holds."""
    if not about.startswith(_WANTED):
        return False
    _, _, path_and_name = about.split(" ", 2)
    held = [path for claim in context.claims(view) if claim.is_held_by(context.me) for path in claim.paths]
    held += [hold.path for hold in view.leases.holds(context.now()) if context.caller.is_named(hold.holder)]
    return not any(path_and_name.startswith(f"{path} ") for path in held)


def _check_out(context: Context, has_more_to_do: bool, nudge: bool) -> None:
    with suppress(Unavailable):
        # With a remote, the command itself may have brought news, such as who took an unconfirmed lease.
        if has_more_to_do or context.syncer:
            _check_in(context)
            _tend_claims(context)
        if nudge:
            _nudge(context)


def _nudge(context: Context) -> None:
    """Tell the caller of unread posts, and once each of ready tasks and of who has left."""
    me = context.me
    with context.store.read() as view:
        mailbox = mailbox_of(context, view)
        count, farewells = mailbox.count(up_to=_COUNTED_UP_TO), []
        if 0 < count < _COUNTED_UP_TO and not (mailbox.unread_except(["leave"]) or mailbox.unread_by_name(1)):
            count, farewells = (
                0,
                [post for post in view.posts.with_ids(mailbox.unread()) if _has_left(view, post.author)],
            )
        is_here = not _has_left(view, me) or view.sessions.agent(me).wants_work
        ready = offered_ids(context, view) if is_here else []
        offers = {f"offered {occasion_of(view, each)}": view.state.name_of(each) for each in ready}
        are_new = not all(view.inbox.has_come_up(me, about) for about in offers)
    if are_new:
        with context.store.sidecar.update() as records:
            for about in offers:
                records.inbox.is_first_time(me, about)
        context.notify(f"Ready for you: {listed([*offers.values()])}. To start: board task next{as_option(me)}")
    if is_here and (untold := note_farewells(context, farewells)):
        names = list(dict.fromkeys(post.author for post in untold))
        context.notify(f"{listed(names)} {'has' if len(names) == 1 else 'have'} left.")
    if count:
        posts = f"{count}+ new posts" if count == _COUNTED_UP_TO else counted(count, "new post")
        context.notify(f"{posts} for you: board inbox{as_option(me)}")


def _has_left(view: View, name: str) -> bool:
    member = view.state.members.get(name_key(name))
    return member is not None and member.left


def _is_renewal_due(context: Context, view: View) -> bool:
    return any(time < context.now() for time in renewal_times(context, view))


def _lost_in_merge(context: Context, view: View) -> list[Overlap]:
    """Where the caller's sealed claims overlap others that came first."""
    if not any(claim.sealed for claim in view.state.claims_of(context.me)):
        return []
    _, overlaps = in_force(view.state.claims.values(), context.now(), context.place.folds_case)
    return [overlap for overlap in overlaps if overlap.loser.sealed and overlap.loser.is_held_by(context.me)]


def _news_of_claims(context: Context, view: View, lost: Sequence[Overlap]) -> Iterator[tuple[str, str]]:
    """Notices of the caller's lapsed, taken and lost claims. Each comes after a key, so that it is told once."""
    takings = {work.taking for work in view.state.takings.work.values()}
    for claim in view.state.claims_of(context.me):
        # The notice of a lapsed task stands for its files too.
        if not claim.is_live(context.now()) and claim.id not in takings:
            again = f"Before you edit more, run: board claim {path_arguments(claim.paths)}{as_option(context.me)}"
            yield f"lapsed {claim.id}", f"Your claim on {listed(claim.paths)} lapsed. {again}"
    for loss in view.state.losses.get(name_key(context.me), ()):
        fate = "lapsed and was taken" if loss.had_lapsed else "was taken"
        what = f"Your claim on {listed(loss.paths)} {fate} by {loss.taker}"
        yield f"taken {loss.claim}", f"{what}. Do not edit it. See: board read {loss.claim}"
    for loser, path, winner in lost:
        first = f"{winner.holder} claimed it first ({winner.id})"
        yield f"lost {loser.id} {path}", f"You lost your claim on {path}: {first}. Do not edit it."


def _news_of_posts(context: Context, view: View) -> Iterator[tuple[str, str]]:
    """Notices of edited posts, lost tasks and lapsed questions, each after its key."""
    if edited := view.copies.edited_ids():
        yield f"edited {edited[-1]}", f"Posts were edited in the file ({listed(edited)}). Run: board lint --fix"
    now = context.now()
    for task_id, work in view.state.takings.work.items():
        task = view.state.name_of(task_id)
        if name_key(context.me) in work.lost_by and not work.is_given_up:
            yield f"lost {work.taking}", f"{work.owner} has the task {task}, and you do not. Stop working on it."
        elif work.is_owned_by(context.me) and not work.is_live(now):
            again = f"Before you go on with it, run: board task take {task}{as_option(context.me)}"
            fate = "lapsed" if work.renewed_to else "ended"
            yield f"lapsed {work.taking}", f"Your lease on the task {task} has {fate}. {again}"
    for item in view.state.items.others.values():
        if not item.is_live(now) and item.kind in ASKING and context.caller.is_named(item.author):
            yield f"lapsed {item.id}", f"Your {item.kind} {item.id} lapsed and was never answered."


def _unheard(context: Context, view: View) -> Iterator[tuple[str, str]]:
    """Notices of what was granted to a command that did not live to hear it. Later ones would renew it unawares."""
    leases = view.state.leases_of(context.me, context.now()) if context.syncer else []
    unknown = {each.id for each in leases if not view.inbox.has_come_up(context.me, f"{GRANTED}{each.id}")}
    for post in view.posts.with_ids(sorted(unknown)):
        if post.fields.get(CLONE) == clone_id(context.place):
            task = view.state.name_of(post.re or "") if post.kind == "taking" else ""
            undo = f"task drop {task}" if task else f"release {path_arguments(post.paths)}"
            got = f"You have {task or listed(post.paths)}, though the command that asked may not have said so."
            yield f"{GRANTED}{post.id}", f"{got} To give it up: board {undo}{as_option(context.me)}"
