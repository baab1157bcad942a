"""`board claim`: reserving paths, queueing for them, or taking them over."""

import os
import re
from collections.abc import Iterable, Sequence

from board.actions.arguments import (
    Duration,
    Names,
    Paths,
    claimable,
    key_field,
    lifetime,
    optional_body,
    own_words,
    several,
)
from board.actions.claims.check import Held, describe, not_lent, obstacles, tell_holders
from board.actions.claims.own_claims import adopt_name, gather_under_my_name, paths_of
from board.actions.claims.skew import check_not_behind, check_really_lapsed
from board.actions.claims.uncommitted import Traces, warn_of_traces
from board.actions.context import Context
from board.actions.team.presence import is_active
from board.actions.waiting import block_until, limited_to, outlast, stop_if_cancelled, waiting_for_paths
from board.document.model import Post
from board.document.names import addressees, is_name
from board.document.seal import ID
from board.document.times import read_duration
from board.errors import BoardError, InvalidInput, Refused, TimedOut, Unavailable
from board.state.claims import Claim, colliding, overlap
from board.state.next_action import next_action_for
from board.state.paths import RESOURCE, is_glob, split_range
from board.state.waits import Wait
from board.store.sidecar.leases import Waiter
from board.store.store import View
from board.store.transaction import Transaction
from board.wording import as_option, listed, path_arguments

# The refusals that waiting can get past.
_WORTH_WAITING = ("held", "queued")
# So many paths that do not exist are looked at for slips.
_MOST_ABSENT = 20
# Words that are given as a path by someone who wants to see the claims.
_MEANT_AS_COMMAND = ("list", "ls", "show", "status")
_SHORTEST_ID = 4


def claim(
    context: Context,
    given: Paths,
    *,
    resources: Names = (),
    why: str = "",
    ttl: Duration | None = None,
    take: str | None = None,
    force: bool = False,
    wait: Duration | None = None,
    key: str | None = None,
) -> Post:
    """Claim all of the paths or none. `take` is the reason for taking them over, and `wait` how long to queue."""
    paths = claimable(context.place, given, resources)
    if not paths:
        raise InvalidInput("bad-usage", "Name what to claim: board claim src/cart.py, or --resource gpu")
    if force and take is None:
        raise InvalidInput("bad-usage", "--force goes with --take WHY.")
    if take is not None and (wait is not None or not take.strip()):
        raise InvalidInput("bad-usage", "--take needs a reason, and does not go with --wait.")
    body = optional_body("claim", "; ".join(map(own_words, filter(None, (take, why)))))
    seconds, fields = lifetime(ttl), key_field(key)
    context.require_name()
    absent = _absent(context, paths)
    _refuse_ids(context, [word for word in several(given) if absent and _could_be_id(word)])
    adopt_name(context)
    if context.caller.parent_names:
        with context.store.read() as view:
            paths, lent = not_lent(context, view, paths)
        if lent:
            context.notify(
                f"{lent[0].holder}, whose subagent you are, holds {listed(paths_of(lent))}. You may edit it."
            )
        if not paths:
            with context.store.read() as view:
                return view.posts.find(lent[0].id)

    is_first_post = not context.store.exists()
    request = _Request(context, paths, body=body, ttl=seconds, fields=fields, takes=bool(take), force=force)
    with limited_to(None if wait is None else read_duration(wait)):
        try:
            posted = request.attempt()
        except Refused as refusal:
            if wait is None or refusal.code not in _WORTH_WAITING:
                raise
            posted = request.queue(wait, refusal)
        except Unavailable as error:
            if wait is None:
                raise
            outlast(context, error)
            posted = request.queue(wait, error)

    warn_of_traces(context, request.traces)
    if is_first_post:
        # Only now is there a sidecar that can remember the name.
        adopt_name(context)
    if absent:
        from board.actions.claims.slips import may_be_slip

        if slips := [path for path in absent[:_MOST_ABSENT] if may_be_slip(context.place.worktree, path)]:
            context.notify(_no_such_file(context, slips))
    return posted


def claim_free_paths(
    context: Context, tx: Transaction, paths: Sequence[str], *, why: str, takes: bool = False, ttl: float | None = None
) -> Post:
    """Append a claim within a write that has checked that it may have the paths. With `takes`, a holder loses them."""
    request = _Request(context, paths, body=why, ttl=ttl, fields={}, takes=takes, force=takes)
    return request.append_claim(tx, is_rate_limited=False)


def _absent(context: Context, paths: Sequence[str]) -> list[str]:
    """The files and folders that are not there. Such a claim is for something new, or a slip."""
    plain = (split_range(path)[0] for path in paths if not path.startswith(RESOURCE) and not is_glob(path))
    return [path for path in dict.fromkeys(plain) if not os.path.lexists(os.path.join(context.place.worktree, path))]


def _no_such_file(context: Context, absent: Sequence[str]) -> str:
    notice = f"No such file exists yet: {listed(absent)}."
    if os.path.basename(absent[0]) in _MEANT_AS_COMMAND:
        word, me = os.path.basename(absent[0]), as_option(context.me)
        return f"{notice} To see the claims: board release {word}{me} && board status"
    return notice


def _could_be_id(word: str) -> bool:
    """Whether a word looks like a post's id. A short one of letters, such as `data`, may start one by chance."""
    is_like_an_id = re.fullmatch(ID, word) or (len(word) >= _SHORTEST_ID and word.isalnum() and not word.isalpha())
    return bool(is_like_an_id) and word.isascii()


def _refuse_ids(context: Context, words: Sequence[str]) -> None:
    """Refuse a word that is a post's id and no file. In other tools, one claims a task by its id."""
    for word in words:
        if os.path.lexists(os.path.join(context.place.cwd, word)):
            continue
        if post := _post_starting_with(context, word):
            action = next_action_for(context.me, post.item) if post.item else None
            advice = f"To respond: {action.command}" if action else f"To see it: board read {post.id}"
            what = f"{word} is the id of a {post.kind}, and a claim is for paths (a file of that name is ./{word})."
            raise InvalidInput("bad-path", f"{what} {advice}{as_option(context.me)}")


def _post_starting_with(context: Context, word: str) -> Post | None:
    try:
        with context.store.read() as view:
            return view.posts.find(word) if view.posts.is_start_of_id(word) else None
    except (InvalidInput, Unavailable):
        return None


class _Request:
    """One command's request for some paths, over all of its attempts."""

    def __init__(
        self,
        context: Context,
        paths: Sequence[str],
        *,
        body: str,
        ttl: float | None,
        fields: dict[str, str],
        takes: bool,
        force: bool,
    ) -> None:
        self._context = context
        self._paths = paths
        self._body = body
        self._ttl = ttl
        self._fields = fields
        self._takes = takes
        self._force = force
        # The caller's place in the queue, once they have one.
        self._ticket: int | None = None
        # What others may have left in the paths, as of the last attempt.
        self.traces: Traces | None = None

    def attempt(self) -> Post:
        context = self._context
        try:
            return context.write(self._decide, create=True, exclusive=True)
        except Held as held:
            with context.store.update() as view:
                tell_holders(view, context.me, held.claims)
            raise

    def queue(self, timeout: Duration, last_refusal: BoardError) -> Post:
        def try_again(waiter: Waiter) -> Post | None:
            nonlocal last_refusal
            self._ticket = waiter.ticket
            try:
                # A look costs less than an attempt, which takes the lock and may ask the remote.
                with self._context.store.read() as view:
                    self._check_free(view)
                return self.attempt()
            except Refused as refusal:
                if refusal.code not in _WORTH_WAITING:
                    raise
                last_refusal = refusal
                return None

        posted = block_until(self._context, try_again, timeout, needs=self._needs, paths=self._paths)
        if posted is None:
            raise TimedOut("timeout", f"Timed out in the queue. {last_refusal}")
        return posted

    def _decide(self, tx: Transaction) -> Post:
        # The wait for the lock may have been long.
        stop_if_cancelled()
        context = self._context
        if context.place.git_dir:
            # Before the claim, which replaces the lapsed ones that say who was there.
            self.traces = Traces(context, tx, context.place.worktree, self._paths)
        posted = context.posted_before(tx, self._fields) or self.append_claim(tx)
        _replace_holds(context, tx, posted)
        return posted

    def append_claim(self, tx: Transaction, is_rate_limited: bool = True) -> Post:
        """Append the claim's post. Raises `Refused` if the paths cannot be had."""
        context, now = self._context, self._context.now()
        taken = []
        if self._takes:
            taken = self._to_take(tx)
        else:
            self._check_free(tx)
        gather_under_my_name(context, tx, self._paths)

        # The post names the claims that it displaces, lapsed ones too, so that their holders are told.
        lapsed = self._others_among(claim for claim in tx.state.claims.values() if not claim.is_live(now))
        if not self._force:
            check_really_lapsed(context, tx, [(claim.holder, claim.lease) for claim in lapsed if claim.renewed_to])
        displaced = [claim.id for claim in (*taken, *lapsed) if claim.id]
        fields = dict(self._fields)
        if len(displaced) > 1:
            fields["of"] = ",".join(displaced[1:])

        mine = colliding(tx.state.claims_of(context.me), self._paths, context.place.folds_case)
        is_only_renewing = set(paths_of(claim for claim in mine if claim.is_live(now))).issuperset(self._paths)
        # Claiming again never shortens a lease unasked.
        usual_lease = round(max([context.settings.lease, *(claim.lease for claim in mine)]))
        check_not_behind(context, tx, self._ttl or usual_lease)
        return context.append(
            tx,
            "claim",
            ttl=self._ttl or usual_lease,
            is_rate_limited=is_rate_limited and not is_only_renewing,
            body=self._body,
            paths=tuple(self._paths),
            to=addressees(claim.holder for claim in taken if is_name(claim.holder)),
            re=displaced[0] if displaced else None,
            fields=fields,
        )

    def _check_free(self, view: View) -> None:
        context = self._context
        if held := obstacles(context, view, self._paths):
            raise Held(held, context.now(), self._paths, context.me)
        if ahead := self._queued_ahead(view):
            first = f"{ahead[0].name} is first in the queue for {listed(ahead[0].paths)}"
            join = f"board claim {path_arguments(self._paths)}{as_option(context.me)} --wait"
            raise Refused("queued", f"{first}. Join it: {join}")

    def _queued_ahead(self, view: View) -> list[Waiter]:
        """The waiters who came first for these paths. One who waits for the caller's own claim cannot go first."""
        context, fold_case = self._context, self._context.place.folds_case
        rivals = [
            waiter
            for waiter in view.leases.waiters()
            if self._ticket is None or waiter.ticket < self._ticket
            if not context.caller.is_named(waiter.name) and overlap(waiter.paths, self._paths, fold_case)
        ]
        if not rivals:
            return []
        mine = [claim for claim in context.claims(view) if context.caller.owns_claim_of(claim.holder)]
        return [waiter for waiter in rivals if not colliding(mine, waiter.paths, fold_case)]

    def _to_take(self, view: View) -> list[Claim]:
        """The claims and holds that `--take` displaces. Refuses an active holder's, unless it is forced."""
        context, now = self._context, self._context.now()
        held = obstacles(context, view, self._paths)
        for claim in held:
            if not self._force and is_active(context, view, claim.holder):
                ways = "Ask them, queue with --wait instead, or add --force."
                raise Refused("holder-active", f"{describe(claim, now)}, and is still active. {ways}")
        # Not only those in force: a claim that an earlier one overshadows would come into force next.
        live = self._others_among(claim for claim in view.state.claims.values() if claim.is_live(now))
        automatic_holds = [claim for claim in held if not claim.id]
        return live + automatic_holds

    def _others_among(self, claims: Iterable[Claim]) -> list[Claim]:
        """The claims that are not the caller's, cut down to where they collide with the paths."""
        theirs = (claim for claim in claims if not self._context.caller.owns_claim_of(claim.holder))
        return colliding(theirs, self._paths, self._context.place.folds_case)

    def _needs(self, view: View) -> Wait:
        holders = [claim.holder for claim in obstacles(self._context, view, self._paths)]
        holders += [waiter.name for waiter in self._queued_ahead(view)]
        return waiting_for_paths(self._context.me, holders, self._paths)


def _replace_holds(context: Context, view: View, posted: Post) -> None:
    """Drop the automatic holds on a claim's files. Any that is left is the caller's own, or was taken."""
    paths = paths_of(claim for claim in context.claims(view) if claim.id == posted.id)
    if not paths and "key" in posted.fields:
        context.notify(f"That key belongs to {posted.id}, which holds nothing now. To claim again, use a new key.")
    for hold in view.leases.holds(context.now()):
        if hold.worktree == context.place.worktree and overlap([hold.path], paths, context.place.folds_case):
            view.leases.drop_hold(hold.holder, hold.path)
