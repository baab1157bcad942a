"""`board post`: adding a status, question, decision or other plain post."""

from contextlib import nullcontext
from typing import Any, NamedTuple

from board.actions import check_in
from board.actions.arguments import Duration, all_field, key_field, lifetime, recipients, required_body
from board.actions.context import Context
from board.actions.posts.addressees import trace_field, warn_about
from board.actions.posts.people import asked_instead, persons_decision, propose, require_own_name
from board.document.body import check_body
from board.document.kinds import KINDS, kinds_made_by
from board.document.markers import without_own_marker
from board.document.model import Post
from board.document.names import check_label
from board.errors import InvalidInput
from board.store.payloads import checked_payload, kept_if_rejected
from board.store.store import View
from board.store.transaction import Transaction
from board.wording import suggestion

# Words that people try as a kind, and the kind that they mean.
_MEANT = {"reply": "answer", "resolve": "resolution", "unblocked": "resolution"}


class NewPost(NamedTuple):
    """The arguments of the command."""

    kind: str
    text: str
    to: list[str]
    re: str | None
    done: bool
    ttl: Duration | None
    key: str | None
    paths: list[str]
    topic: str | None
    type: str | None
    payload: Any
    job: str | None = None


def post(context: Context, new: NewPost) -> Post:
    new = new._replace(kind=_checked_kind(new.kind))
    has_more_than_a_claim = new.to or new.re or new.done or new.topic or new.type or new.payload is not None
    if new.kind == "claim" and not has_more_than_a_claim:
        from board.actions.claims.claim import claim

        with check_in.around_command(context):
            return claim(context, new.paths, why=new.text, ttl=new.ttl, key=new.key)
    if new.kind == "claim" or new.paths:
        raise InvalidInput("bad-usage", "--path goes with a claim, which takes only that, --ttl and --key.")

    # A post is pushed afterwards in any case, so only one that names another is worth a fetch before.
    with check_in.around_command(context, fetch=new.re is not None):
        topic_field = {} if new.topic is None else {"topic": check_label("topic", new.topic)}
        is_typed = new.type is not None or new.payload is not None
        as_sent = {name: getattr(new, name) for name in ("kind", "text", "to", "topic", "type", "payload")}
        with kept_if_rejected(context.store, context.me, as_sent) if is_typed else nullcontext():
            return _post(context, new, topic_field)


def _post(context: Context, new: NewPost, topic_field: dict[str, str]) -> Post:
    type_field, payload_text = checked_payload(context.store, new.type, new.payload)
    if new.done and new.kind != "status":
        raise InvalidInput("bad-usage", "--done goes with status. To close a question or blocker: board resolve ID")
    if new.job is not None and new.kind != "decision":
        raise InvalidInput("bad-usage", "--job goes with a decision, which then ends with that job.")
    marker = "done" if new.done else new.kind
    body = required_body(marker, new.text)
    named_in_marker, _ = without_own_marker(marker, check_body(new.text))
    names = [*new.to, *named_in_marker]
    to = recipients(names)
    ttl = lifetime(new.ttl)
    fields = all_field(names) | topic_field | type_field | key_field(new.key)
    replaces = new.re if new.kind == "decision" else None
    if replaces:
        require_own_name(context, replaces, instead=body)
    context.require_name()

    def decide(tx: Transaction) -> Post:
        if earlier := context.posted_before(tx, fields):
            return earlier
        target = tx.posts.find(new.re) if new.re else None
        if replaces and target and (decision := persons_decision(context, tx, target)):
            return propose(context, tx, decision, instead=body)
        return context.append(
            tx,
            new.kind,
            ttl=ttl,
            body=body,
            to=to,
            re=target.id if target else None,
            done=new.done,
            fields=fields | trace_field(target) | _job_field(tx, new.job),
            payload_text=payload_text,
        )

    posted = context.write(decide, create=new.re is None)
    if replaces and posted.kind == "question":
        context.warn(asked_instead(posted))
    warn_about(context, posted)
    return posted


def _job_field(view: View, given: str | None) -> dict[str, str]:
    if given is None:
        return {}
    from board.actions.tasks.lookup import find_job

    job = find_job(view, given)
    if view.state.is_finished(job):
        raise InvalidInput("not-open", f"{job} is finished, so the decision would end at once. Leave out --job.")
    return {"job": job}


def _checked_kind(given: str) -> str:
    name, postable = given.lower(), kinds_made_by("post")
    if name in postable:
        return name
    other = KINDS.get(_MEANT.get(name, name))
    if other is None:
        hint = suggestion(given, postable) or f" The kinds are {', '.join(postable)}."
    elif other.command == "send":
        hint = f" Use: board send {other.name} TEXT"
    else:
        hint = f" Use: board {other.command}"
    raise InvalidInput("unknown-kind", f'"{given[:40]}" is not a kind that can be posted.{hint}')
