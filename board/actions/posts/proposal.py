"""A person's decision is theirs to change. An agent's attempt to replace or retract one becomes a question for them."""

from contextlib import suppress

from board.core import identity
from board.core.context import Context
from board.document.model import Post
from board.document.names import HUMAN, is_person
from board.document.text import gist
from board.errors import BoardError
from board.storage.boardfile.change import Change
from board.storage.boardfile.view import View
from board.wording import as_option


def persons_decision(context: Context, view: View, target: Post) -> Post | None:
    """The decision of a person's that is in force, and is the target or has replaced it. None if the caller is one."""
    if target.kind != "decision" or context.is_person:
        return None
    passed = {target.id}
    while target.superseded_by and target.superseded_by not in passed:
        passed.add(target.superseded_by)
        target = view.posts.get(target.superseded_by) or target
    has_lapsed = target.expires is not None and target.expires <= context.now()
    is_persons = target.is_by_person or is_person(target.author, context.settings.humans)
    return target if is_persons and not (target.retracted_by or has_lapsed) else None


def propose(context: Context, change: Change, decision: Post, *, instead: str = "", why: str = "") -> Post:
    """Ask the person to replace their decision by `instead`, or without that to retract it. It is asked once."""
    theirs = f"your decision {decision.id} ({gist(decision.body, 60)})"
    if instead:
        body = f"Will you replace {theirs} by this? {instead}"
        command = f"board post decision TEXT --re {decision.id}"
    else:
        body = f"Will you retract {theirs}? {why}".rstrip()
        command = f"board retract {decision.id}"
    person = decision.author if is_person(decision.author, context.settings.humans) else HUMAN
    body += f"\n\nTo do so: `{command}{as_option(person)}`"
    for post in change.posts.thread(decision):
        if post.item and post.body == body and context.caller.is_named(post.author):
            return post
    return context.append(change, "question", body=body, to=(person,), re=decision.id)


def asked_instead(question: Post) -> str:
    return f"{question.re} is a person's decision, and stays in force. They have been asked, in {question.id}."


def require_own_name(context: Context, post_id: str, *, instead: str = "", why: str = "") -> None:
    """Refuse an agent that signs as a person. If it is after their decision, they are asked under its own name."""
    caller = context.caller
    if caller.refused_name and caller.session_names:
        own = Context(context.store, identity.under_session_name(caller), context.syncer)

        def decide(change: Change) -> Post | None:
            decision = persons_decision(own, change, change.posts.find(post_id))
            return propose(own, change, decision, instead=instead, why=why) if decision else None

        with suppress(BoardError):
            if question := own.write(decide):
                context.warn(asked_instead(question))
    context.require_name()
