"""What is for people, and only theirs to close or change. An agent's attempt on their decision becomes a question."""

import json
from contextlib import suppress

from board.actions import identity
from board.actions.context import Context
from board.document.model import Post
from board.document.names import HUMAN, is_person
from board.document.text import gist
from board.errors import BoardError, Refused
from board.state.audience import is_persons_to_close
from board.state.model import ProxyAnswer
from board.state.needs import Reader
from board.store.store import View
from board.store.transaction import Transaction
from board.wording import as_option


def reader_of(context: Context) -> Reader:
    return Reader(context.caller.name or HUMAN, context.settings.humans)


def is_kept_for_people(context: Context, post: Post) -> bool:
    """Whether the post is a question or request for a person, and the caller is neither one nor an addressee."""
    to = post.item.to if post.item else post.to
    is_persons = bool(post.people) or is_persons_to_close(post.kind, to, post.body, context.settings.humans)
    return is_persons and not context.is_person and not context.caller.addressed_as(to)


def kept_for_people(context: Context, post: Post) -> Refused:
    """The refusal for an agent that would close a post that is for a person."""
    comment = f"To comment: board reply {post.id} TEXT{as_option(context.me)}"
    only = f"{post.id} is for a person, and only they or its asker can close it."
    return Refused("not-yours", f"{only} {how_a_person_signs(context)} | {comment}")


def how_a_person_signs(context: Context) -> str:
    """Advice on how to post as a person, for a caller who was taken for an agent."""
    if context.caller.is_agent:
        return "A person answers with --as human in a terminal of their own, or types in the board's file."
    named = json.dumps([*context.settings.humans, context.me], ensure_ascii=False)
    return f"If you are a person, use --as human, or put this in .agent/board.toml: humans = {named}"


def unseen_proxy_answers(view: View, humans: list[str]) -> dict[str, ProxyAnswer]:
    """By the question's id, the answers in a person's place that no person has been shown on this machine."""
    return {
        question: proxy_answer
        for question, proxy_answer in view.state.proxy_answers.items()
        if not any(is_person(name, humans) for name in (proxy_answer.author, *view.inbox.shown_to(proxy_answer.answer)))
    }


def persons_decision(context: Context, view: View, target: Post) -> Post | None:
    """The decision of a person's that is in force, and is the target or has replaced it. None if the caller is one."""
    if target.kind != "decision" or context.is_person:
        return None
    visited = {target.id}
    while target.superseded_by and target.superseded_by not in visited:
        visited.add(target.superseded_by)
        target = view.posts.get(target.superseded_by) or target
    has_lapsed = target.expires is not None and target.expires <= context.now()
    is_persons = target.is_by_person or is_person(target.author, context.settings.humans)
    return target if is_persons and not (target.retracted_by or has_lapsed) else None


def propose(context: Context, tx: Transaction, decision: Post, *, instead: str = "", why: str = "") -> Post:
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
    for post in tx.posts.thread(decision):
        if post.item and post.body == body and context.caller.is_named(post.author):
            return post
    return context.append(tx, "question", body=body, to=(person,), re=decision.id)


def asked_instead(question: Post) -> str:
    """The warning that a person's decision stays, and that they have been asked."""
    return f"{question.re} is a person's decision, and stays in force. They have been asked, in {question.id}."


def require_own_name(context: Context, post_id: str, *, instead: str = "", why: str = "") -> None:
    """Refuse an agent that uses a person's name. If it would change their decision, ask them under its own name."""
    caller = context.caller
    if caller.refused_name and caller.session_names:
        own = Context(context.store, identity.under_session_name(caller), context.syncer)

        def decide(tx: Transaction) -> Post | None:
            decision = persons_decision(own, tx, tx.posts.find(post_id))
            return propose(own, tx, decision, instead=instead, why=why) if decision else None

        with suppress(BoardError):
            if question := own.write(decide):
                context.warn(asked_instead(question))
    context.require_name()
