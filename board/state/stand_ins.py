"""Questions for a person that an agent has closed in their place. It can do so only to one that lacks `people`."""

from typing import NamedTuple

from board.document.headline import headline
from board.document.model import Item, Post
from board.document.names import name_key

_GIST_WIDTH = 100


class StandIn(NamedTuple):
    """`answer` is the id of the closing post, which `author` wrote. The other two are the start of each text."""

    answer: str
    author: str
    asked: str
    answered: str


def stand_in_for(item: Item, closer: Post) -> StandIn | None:
    """None if the question's asker, one of its addressees or a person closed it."""
    is_theirs = name_key(closer.author) == name_key(item.author) or item.is_for(closer.author) or closer.is_by_person
    if not item.is_persons_question or item.people or is_theirs or closer.kind == "retraction":
        return None
    return StandIn(closer.id, closer.author, item.gist, headline(closer, _GIST_WIDTH))
