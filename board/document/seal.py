"""Ids, which are also seals, and the chain that links them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2s

from board.document.model import REDACTED, Post

ID = "[0-9a-hjkmnp-tv-z]{8}"
_DIGITS = "0123456789abcdefghjkmnpqrstvwxyz"
_PAIRS = [first + second for first in _DIGITS for second in _DIGITS]
# A parent one step up the chain is named by this much of its id, to keep headers short.
_PREFIX = 4
CARRIED = r" <!-- carried(?: (\w+) (\d{1,19}))? -->"


def short_hash(text: str) -> str:
    return _as_id(blake2s(_canonical(text)).digest())


def seal(header: str, body: Iterable[str]) -> str:
    """The id of the post with this header (less its id) and these lines under it."""
    return short_hash("\n".join([header, *[line.rstrip() for line in body]]))


def is_intact(post_id: str, lines: Sequence[str]) -> bool:
    return seal_of(post_id, lines) == post_id


def seal_of(post_id: str, lines: Sequence[str]) -> str:
    # Formatters put a blank line between a header and a quote.
    body = lines[2:] if len(lines) > 2 and not lines[1].strip() else lines[1:]
    return seal(_sealed_part(post_id, lines[0]), body)


def sealed_length(post_id: str, header: str, body: Sequence[str]) -> int:
    """How many of these lines the seal covers. The rest is a remark that someone typed under the post."""
    if seal(_sealed_part(post_id, header), body) == post_id:
        return len(body)
    running = blake2s(_canonical(_sealed_part(post_id, header)))
    for count, line in enumerate(body, 1):
        running.update(_canonical("\n" + line.rstrip()))
        if _as_id(running.digest()) == post_id:
            return count
    return 1 if body[0].rstrip().endswith(REDACTED) else len(body)


def links_to(heads: Mapping[str, int], depth: int) -> tuple[str, ...]:
    """How a post at `depth` names the heads (id to depth) that it comes after."""
    return tuple(sorted(head[:_PREFIX] if at == depth - 1 else head for head, at in heads.items()))


def links_of(post: Post) -> list[str]:
    """The post's parents, each in one of the two forms that `link_names` gives."""
    return [f"{link}@{post.depth - 1}" if len(link) == _PREFIX else link for link in post.after]


def link_names(post: Post) -> tuple[str, str]:
    return post.id, f"{post.id[:_PREFIX]}@{post.depth}"


def unreferenced(posts: Sequence[Post]) -> list[Post]:
    """The sealed posts that no other comes after."""
    sealed = [post for post in posts if post.sealed]
    linked = {(link, post.depth - 1 if len(link) == _PREFIX else None) for post in sealed for link in post.after}
    return [post for post in sealed if (post.id[:_PREFIX], post.depth) not in linked and (post.id, None) not in linked]


def _sealed_part(post_id: str, header: str) -> str:
    header = header.rstrip().removesuffix("\\").replace(f" · `{post_id}`", "", 1)
    return re.sub(CARRIED, "", header) if "<!-- carried" in header else header


def _canonical(text: str) -> bytes:
    return unicodedata.normalize("NFC", text).encode()


def _as_id(digest: bytes) -> str:
    bits = int.from_bytes(digest[:5])
    return _PAIRS[bits >> 30] + _PAIRS[bits >> 20 & 1023] + _PAIRS[bits >> 10 & 1023] + _PAIRS[bits & 1023]
