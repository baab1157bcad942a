"""`board send`, and `board dead-letters` for the messages that it rejects."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from board.actions.arguments import Duration, all_field, claimable, key_field, lifetime, recipients, required_body
from board.actions.claims.own_claims import gather_under_my_name, paths_of, to_hand_over
from board.actions.context import Context
from board.actions.posts.addressees import back_to_author, trace_field, warn_about
from board.actions.posts.history import find_anywhere
from board.actions.posts.people import is_kept_for_people, kept_for_people
from board.document.body import check_body
from board.document.kinds import kind_named, kinds_made_by
from board.document.model import Post
from board.document.names import check_label, may_answer
from board.document.text import gist
from board.errors import InvalidInput, Refused
from board.importing import forms
from board.importing.forms import read_due
from board.importing.verdicts import read_verdict, verdict_of
from board.state.outcomes import course_of
from board.store.payloads import check_arrivals, checked_payload, kept_if_rejected
from board.store.sidecar.inbox import DeadLetter
from board.store.store import View
from board.store.transaction import Transaction
from board.wording import suggestion

# Each argument that only some intents take.
_ONLY_WITH = {
    "paths": ("handoff",),
    "code": ("error",),
    "retryable": ("error",),
    "verdict": ("result",),
    "form": ("request", "result"),
    "ttl": ("request", "result", "error"),
}
_ID_LENGTH = 8


class Message(NamedTuple):
    """The arguments of the command."""

    intent: str
    text: str
    to: list[str]
    re: str | None
    type: str | None
    payload: Any
    form: str | None
    ttl: Duration | None
    key: str | None
    paths: list[str]
    code: str | None
    retryable: bool
    verdict: str | None
    based_on: list[str]
    confidence: float | None


def send(context: Context, message: Message) -> Post:
    intents = kinds_made_by("send")
    if message.intent not in intents:
        hint = suggestion(message.intent, intents) or f" The intents are {', '.join(intents)}."
        raise InvalidInput("unknown-intent", f'"{message.intent[:40]}" is not an intent.{hint}')
    given = {name: value for name, value in message._asdict().items() if _is_given(value)}
    with kept_if_rejected(context.store, context.me, given):
        posted = _send(context, message)
    warn_about(context, posted)
    return posted


def list_dead_letters(context: Context) -> list[DeadLetter]:
    """The rejected messages, oldest first. The board's are checked again, since schemas may have come or gone."""
    if context.store.exists():
        with context.store.update() as view:
            check_arrivals(context.store, view)
    with context.store.sidecar.read() as records:
        return records.inbox.dead_letters()


def request_for(view: View, post_id: str | None, *names: str) -> Post:
    """The request that an agent of these names responds to. The id may also be that of a handoff that passed it on."""
    if post_id is None:
        raise InvalidInput("bad-usage", "Name the request with --re ID. `board inbox` shows those that you owe.")
    request = view.posts.find(post_id)
    if request.kind == "handoff" and request.re:
        request = view.posts.find(request.re)
    if request.kind == "task":
        raise InvalidInput("not-a-request", f"{request.id} is a task. Use: board task done {request.id} TEXT")
    if request.kind != "request":
        raise InvalidInput("not-a-request", f"{request.id} is a {request.kind}. Use: board reply {request.id} TEXT")
    addressees = course_of(request, view.posts.thread(request)).addressees
    if not any(may_answer(name, request.author, addressees) for name in names):
        others = ", ".join(addressees) or "anyone but its sender"
        raise Refused("not-yours", f"{request.id} is for {others}. To comment on it: board reply {request.id} TEXT")
    return request


def _send(context: Context, message: Message) -> Post:
    intent = message.intent
    _check_options(message)
    type_field, payload_text = checked_payload(context.store, message.type, message.payload)
    text, form_fields, needs = _read_form(context, message)
    fields = type_field | form_fields | _fields_of(message)
    body, ttl = required_body(intent, text), lifetime(message.ttl)
    to, paths = recipients(message.to), claimable(context.place, message.paths)
    _check_addressees(context, message, to)
    was_closed = False

    def decide(tx: Transaction) -> Post:
        nonlocal was_closed
        if earlier := context.posted_before(tx, fields):
            return earlier
        target = _target(context, tx, message)
        was_closed = target is not None and intent != "request" and target.is_closed
        links = _links(context, tx, based_on=message.based_on, needs=_ids_among(tx, needs))
        gather_under_my_name(context, tx, paths)
        claims = to_hand_over(context, tx, paths) if paths else []
        return context.append(
            tx,
            intent,
            author=_responding_name(context, intent, target),
            ttl=round(context.settings.lease) if claims else ttl,
            body=body,
            to=to or _usual_addressees(context, intent, target),
            re=target.id if target else None,
            paths=paths_of(claims),
            fields=fields | trace_field(target) | links,
            payload_text=payload_text,
        )

    posted = context.write(decide, create=message.re is None, exclusive=bool(paths))
    if was_closed:
        context.notify(f"The request {posted.re} was closed already. Your {intent} is posted all the same.")
    return posted


def _is_given(value: Any) -> bool:
    # A payload or a confidence may be 0, which equals False.
    return value is not False and value not in (None, [], "")


def _check_options(message: Message) -> None:
    for name, intents in _ONLY_WITH.items():
        if getattr(message, name) and message.intent not in intents:
            raise InvalidInput("bad-usage", f"--{name.removesuffix('s')} goes with {' or '.join(intents)}.")
    if message.confidence is not None and not 0 <= message.confidence <= 1:
        raise InvalidInput("bad-usage", "--confidence is a number from 0 to 1.")


def _check_addressees(context: Context, message: Message, to: Sequence[str]) -> None:
    is_only_to_self = bool(to) and all(context.caller.is_named(name) for name in to)
    if message.intent == "handoff" and (len(to) != 1 or is_only_to_self or not (message.re or message.paths)):
        raise InvalidInput("bad-usage", "A handoff passes --re ID, --path PATH or both --to one other agent.")
    if message.intent == "request" and is_only_to_self:
        raise InvalidInput("bad-usage", "A request goes --to another agent.")


def _fields_of(message: Message) -> dict[str, str]:
    fields = all_field(message.to) | key_field(message.key)
    if message.code is not None:
        fields["code"] = check_label("code", message.code)
    if message.retryable:
        fields["retryable"] = ""
    if message.confidence is not None:
        fields["confidence"] = repr(float(message.confidence))
    return fields


def _read_form(context: Context, message: Message) -> tuple[str, dict[str, str], list[str]]:
    """The whole text, the fields that the form or the verdict gives, and the words that may name dependencies."""
    if message.form is None and message.verdict is None:
        return message.text, {}, []

    if message.intent == "result" or message.form is None:
        text, verdict = _read_response(message.text, message.form, message.verdict)
        return text, {"verdict": verdict}, []
    return _read_request(context, message.text, message.form)


def _read_response(text: str, form: str | None, verdict: str | None) -> tuple[str, str]:
    """The whole text of a result, and its verdict. One that is given goes before the form's."""
    if form is None:
        return text, read_verdict(verdict or "")
    form = _checked_form(form)
    said = read_verdict(verdict) if verdict is not None else verdict_of(forms.Form(form))
    forms.check_filled_in(form)
    return f"{text}\n\n{form}", said


def _read_request(context: Context, text: str, form: str) -> tuple[str, dict[str, str], list[str]]:
    """The whole text of a request, its fields, and the words that may name its dependencies."""
    form = _checked_form(form)
    parts = forms.read_request(form)
    fields = {"form": ""}
    if due := read_due(parts["timeline"], context.store.time()):
        fields["due"] = due.isoformat()
    else:
        context.notify("The timeline gives no time that can be read, so this request will never show as overdue.")
    needs = [] if forms.says_none(parts["dependencies"]) else forms.named_ids(parts["dependencies"])
    # The first line is what lists show of a post, so it is the summary and not a heading.
    headline = text.strip() or gist(parts["summary"], 120)
    return f"{headline}\n\n{form}", fields, needs


def _checked_form(form: str) -> str:
    return check_body(form.removeprefix("\ufeff"))


def _target(context: Context, view: View, message: Message) -> Post | None:
    """The post that the message is `re`. Only a result must have one."""
    if message.re is None and message.intent != "result":
        return None
    named = view.posts.find(message.re) if message.re else None
    if message.intent == "request":
        return named
    is_own_request = named is not None and named.kind == "request" and context.caller.is_named(named.author)
    if named and is_own_request and message.intent == "handoff":
        # Its sender may give it to someone else.
        request = named
    else:
        caller = context.caller
        request = request_for(view, message.re, context.me, *caller.former_names, *caller.also_read_as)
        if is_kept_for_people(context, request):
            raise kept_for_people(context, request)
    if message.intent == "handoff" and request.is_closed:
        raise InvalidInput("not-open", f"The request {request.id} is closed, so there is nothing to hand off.")
    return request


def _responding_name(context: Context, intent: str, target: Post | None) -> str | None:
    """The caller's name to which the request was sent, if the message closes it. The file knows only names."""
    if target and target.people and context.is_person:
        return None
    if target and target.item and intent in kind_named(target.kind).closed_by:
        return context.caller.addressed_as(target.item.to)
    return None


def _usual_addressees(context: Context, intent: str, target: Post | None) -> tuple[str, ...]:
    """Whom a message goes to without `--to`: the target's author for a response or a retry, and otherwise anyone."""
    if target is None or (intent == "request" and target.kind != "error"):
        return ()
    return back_to_author(target, context.me)


def _ids_among(view: View, words: list[str]) -> list[str]:
    """The words that are ids or look like them. If none is, the first is returned, to be reported as unknown."""
    ids = [
        word for word in words if view.posts.is_start_of_id(word) or (len(word) == _ID_LENGTH and not word.isalpha())
    ]
    return ids or words[:1]


def _links(context: Context, view: View, **prefixes_by_field: list[str]) -> dict[str, str]:
    """The fields that name other posts, with whole ids. Each must exist, if only in an archive."""
    return {
        field: ",".join(dict.fromkeys(find_anywhere(context, view, prefix).id for prefix in prefixes))
        for field, prefixes in prefixes_by_field.items()
        if prefixes
    }
