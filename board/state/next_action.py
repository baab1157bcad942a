"""What closes an open item, and who is told so. Every view takes its advice from here."""

from typing import NamedTuple

from board.document.kinds import kind_named
from board.document.model import Item
from board.document.names import may_answer, name_key


class NextAction(NamedTuple):
    """The kind of post, or its marker, that would take the item `target` further."""

    kind: str
    target: str
    needs_verdict: bool = False

    @property
    def command(self) -> str:
        """The command that makes such a post, with TEXT for what the reader has to say."""
        if self.kind == "finished":
            return f"board task done {self.target} TEXT"
        kinds_made_by = kind_named(self.kind).command
        if kinds_made_by in ("post", "send"):
            return f"board {kinds_made_by} {self.kind} TEXT --re {self.target}"
        return f"board {kinds_made_by.replace('ID', self.target)}"


def next_action(item: Item) -> NextAction:
    """What those whom the item is for should do."""
    if item.owner:
        return NextAction("finished", item.name)
    if item.kind == "task":
        return NextAction("taking", item.name)
    closers = kind_named(item.kind).closed_by
    is_final_error = item.kind == "error" and not item.is_retryable
    if not closers or is_final_error:
        return resolving(item)
    return NextAction(closers[0], item.id, needs_verdict=item.has_form)


def next_action_for(reader: str, item: Item) -> NextAction | None:
    """What the reader should do about the item.

    None unless it is the reader's to deal with: it names them, or is a request that they may take on.
    """
    if item.owner:
        return next_action(item) if name_key(item.owner) == name_key(reader) else None
    if item.kind == "task":
        return next_action(item) if item.is_for(reader) or not item.to else None
    may_take_on = item.kind == "request" and may_answer(reader, item.author, item.to)
    if item.people:
        may_take_on = name_key(reader) in map(name_key, item.people)
    return next_action(item) if item.is_for(reader) or may_take_on else None


def resolving(item: Item) -> NextAction:
    """The action of resolving the item, which anyone may do with any item."""
    return NextAction("resolution", item.id)
