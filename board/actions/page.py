"""A bounded list of posts."""

from typing import Any, NamedTuple

from board.document.model import Post
from board.errors import InvalidInput

# Where a delivered post's body is cut, unless all is asked for.
SHOWN_BODY = 1000
# SQLite takes no larger limit on every system.
_LARGEST_LIMIT = 2**31 - 1


class Page(NamedTuple):
    """Posts, and how many more there are."""

    posts: list[Post]
    omitted: int = 0

    def to_json(self) -> dict[str, Any]:
        return {"posts": [post.to_json() for post in self.posts], "omitted": self.omitted}


def page_size(limit: int | None, default: int) -> int | None:
    """How many posts a `limit` asks for. None is all of them, which a limit of 0 stands for."""
    if limit is None:
        return default
    if not 0 <= limit <= _LARGEST_LIMIT:
        raise InvalidInput("bad-usage", "--limit is a number of posts, such as 20. For all of them, use --all.")
    return limit or None
