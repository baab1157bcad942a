"""`board retract`."""

from board.actions.addressing import trace_field
from board.actions.arguments import optional_body
from board.actions.posts.proposal import asked_instead, persons_decision, propose, require_own_name
from board.actions.reach import warn_about
from board.core.context import Context
from board.document.kinds import OPENING
from board.document.model import Post
from board.document.names import addressees, is_name
from board.errors import InvalidInput, Refused, retried
from board.storage.boardfile.change import Change
from board.storage.boardfile.view import View
from board.wording import as_option, path_arguments

# What has taken effect beyond words, and what undoes it instead.
_UNDONE_BY = {
    "claim": "board release {paths}",
    "renewal": "board release {paths}",
    "release": "board claim {paths}",
    "handoff": "board reply {id} TEXT",
    "taking": "board task drop {re}",
    "drop": "board task take {re}",
    "failure": "board task take {re}",
    "join": "board leave",
    "leave": "board join",
    "retraction": "board post TEXT",
    "redaction": "board post TEXT",
}


def retract(context: Context, post_id: str, why: str) -> Post:
    """Withdraw one of the caller's posts by a new one. Doing so twice returns the first retraction."""
    body = optional_body("retraction", why)
    require_own_name(context, post_id, why=body)

    def decide(change: Change) -> Post:
        target = change.posts.find(post_id)
        if persons_decision(context, change, target) == target:
            return propose(context, change, target, why=body)
        _check_retractable(context, target)
        if target.retracted_by:
            return change.posts.find(target.retracted_by)
        to = _concerned(context, change, target)
        return context.append(change, "retraction", body=body, to=to, re=target.id, fields=trace_field(target))

    posted = context.write(decide)
    if posted.kind == "question":
        context.warn(asked_instead(posted))
    elif consequence := _consequence(context, posted):
        context.notify(consequence)
    warn_about(context, posted)
    return posted


def _check_retractable(context: Context, target: Post) -> None:
    me = as_option(context.me)
    if not context.caller.addressed_as([target.author]):
        other = f"board resolve {target.id}" if target.item else f"board reply {target.id} TEXT"
        raise Refused("not-yours", f"{target.id} is {target.author}'s, and only they can retract it. Use: {other}{me}")
    if target.kind == "task":
        raise InvalidInput("not-retractable", f"{target.id} is a task. Use: board task cancel {target.id}{me}")
    if target.kind in _UNDONE_BY:
        instead = _UNDONE_BY[target.kind].format(paths=path_arguments(target.paths), id=target.id, re=target.re)
        raise InvalidInput("not-retractable", f"A {target.kind} cannot be retracted. Use: {instead}{me}")


def _concerned(context: Context, view: View, target: Post) -> tuple[str, ...]:
    """Those who took a matter for closed because of the target."""
    earlier = view.posts.get(target.re) if target.re else None
    if earlier is None or earlier.kind not in OPENING or target.kind == "note":
        return ()
    names = (earlier.author, *earlier.to)
    return addressees(name for name in names if is_name(name) and not context.caller.addressed_as([name]))


@retried
def _consequence(context: Context, retraction: Post) -> str | None:
    with context.store.read() as view:
        target = view.posts.get(retraction.re or "")
        earlier = view.posts.get(target.re) if target and target.re else None
    if target is None or earlier is None or target.kind == "note":
        return None
    if earlier.item:
        return f"The {earlier.kind} {earlier.id} is open again."
    is_in_force = earlier.kind == "decision" and earlier.line and not (earlier.superseded_by or earlier.retracted_by)
    if target.kind == "decision" and is_in_force and (earlier.expires is None or context.now() < earlier.expires):
        return f"The decision {earlier.id}, which it had superseded, is in force again."
    return None
