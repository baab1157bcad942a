"""Posts and boards for the rules' examples. Sealed posts are made by the writer, so that their seals are real."""

from datetime import UTC, datetime
from typing import Any

from board.document.model import Post
from board.document.sealed import write_sealed

# The examples are judged at this time, two hours after their posts.
NOW = datetime(2026, 3, 2, 12, 0, tzinfo=UTC)
_POSTED = datetime(2026, 3, 2, 10, 0, tzinfo=UTC)
# A post names its parent by so many characters of the id.
_PARENT_PREFIX = 4


def sealed(kind: str, author: str, body: str, *, parent: str | None = None, **more: Any) -> tuple[str, str]:
    """The id and text of a board's first post, or with the id of that as `parent`, of its second."""
    draft = Post(id="", kind=kind, author=author, time=_POSTED, body=body, depth=1, **more)
    if parent:
        draft = draft._replace(depth=2, after=(parent[:_PARENT_PREFIX],))
    post_id, lines = write_sealed(draft)
    return post_id, "\n".join(lines)


def board(head: str, *posts: str, section: str = "Status Updates") -> str:
    """A board of one section, whose format comment names `head` as the newest post."""
    return "\n\n".join([f"<!-- board format=1 heads={head} -->", f"## {section}", *posts])


def handwritten(section: str, *posts: str) -> str:
    """A section of handwritten posts a minute apart, each given as `Name: text`."""
    blocks = [f"## {section}"]
    for minute, post in enumerate(posts):
        name, _, text = post.partition(": ")
        blocks.append(f"**{name} — 2026-03-02 10:0{minute}**\n{text}")
    return "\n\n".join(blocks)


FIRST_ID, FIRST = sealed("status", "Ana", "Tidying src/*.py today.")
SECOND_ID, SECOND = sealed("status", "Ben", "Tests pass.", parent=FIRST_ID)
ONE_POST = board(FIRST_ID, FIRST)
TWO_POSTS = board(SECOND_ID, FIRST, SECOND)
