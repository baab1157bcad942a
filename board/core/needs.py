"""What needs a reader, above all the person in charge."""

import json
from typing import NamedTuple

from board.core.context import Context
from board.document.model import Item, Post
from board.document.names import HUMAN, is_person
from board.errors import Refused
from board.state.audience import is_persons_to_close
from board.state.stand_ins import StandIn
from board.storage.boardfile.view import View
from board.wording import as_option


class Reader(NamedTuple):
    """`human` and the names in the setting `humans` are one reader."""

    name: str
    humans: list[str]

    @property
    def is_person(self) -> bool:
        return is_person(self.name, self.humans)

    def is_needed_by(self, item: Item) -> bool:
        return is_for_people(item, self.humans) if self.is_person else item.is_for(self.name)


def reader_of(context: Context) -> Reader:
    return Reader(context.caller.name or HUMAN, context.settings.humans)


def is_for_people(item: Item, humans: list[str]) -> bool:
    return item.needs_human or any(is_person(name, humans) for name in item.to)


def is_kept_for_people(context: Context, post: Post) -> bool:
    """Whether it is a question or request for a person, and the caller is neither one nor among its addressees."""
    to = post.item.to if post.item else post.to
    is_persons = bool(post.people) or is_persons_to_close(post.kind, to, post.body, context.settings.humans)
    return is_persons and not context.is_person and not context.caller.addressed_as(to)


def kept_for_people(context: Context, post: Post) -> Refused:
    comment = f"To comment: board reply {post.id} TEXT{as_option(context.me)}"
    only = f"{post.id} is for a person, and only they or its asker can close it."
    return Refused("not-yours", f"{only} {how_a_person_signs(context)} | {comment}")


def how_a_person_signs(context: Context) -> str:
    """For a caller who was taken for an agent."""
    if context.caller.is_agent:
        return "A person answers with --as human in a terminal of their own, or types in the board's file."
    named = json.dumps([*context.settings.humans, context.me], ensure_ascii=False)
    return f"If you are a person, use --as human, or put this in .agent/board.toml: humans = {named}"


def unseen_stand_ins(view: View, humans: list[str]) -> dict[str, StandIn]:
    """By the question's id, the answers in a person's place that no person has been shown on this machine."""
    return {
        question: stand_in
        for question, stand_in in view.state.stand_ins.items()
        if not any(is_person(name, humans) for name in (stand_in.author, *view.inbox.shown_to(stand_in.answer)))
    }
