"""Posts' ids, each a hash that seals its post's text, and the links that chain each post to its parents."""

import re
import unicodedata

# The very class that hashlib offers. Going through hashlib would load OpenSSL, which adds 3 ms to every command.
from _blake2 import blake2s
from collections.abc import Iterable, Mapping, Sequence

from board.document.model import REDACTED, Post

ID = "[0-9a-hjkmnp-tv-z]{8}"
# The carried tag: `<!-- carried -->` on a sealed post, and `<!-- carried ID DEPTH -->` on a handwritten one.
CARRIED = r" <!-- carried(?: (?P<carried_id>\w+) (?P<carried_depth>\d{1,19}))? -->"
TITLE_IN_HEADER = r" · “([^“”<]*)”(?= · | <!-- )"

# Crockford's base 32, and each pair of its digits by the ten bits that the pair stands for.
_DIGITS = "0123456789abcdefghjkmnpqrstvwxyz"
_DIGIT_PAIRS = [first + second for first in _DIGITS for second in _DIGITS]
_TEN_BITS = 0b11111_11111
_ID_BYTES = 5
# A parent one step up the chain is named by this much of its id, to keep headers short.
_SHORT_LINK = 4


def is_id(word: str) -> bool:
    return re.fullmatch(ID, word) is not None


def short_hash(text: str) -> str:
    """A hash in the shape of an id."""
    return _as_id(blake2s(_canonical(text)).digest())


def seal(header: str, body: Iterable[str]) -> str:
    """The id of the post with this header (less its id) and these lines under it."""
    return short_hash("\n".join([header, *map(str.rstrip, body)]))


def is_intact(post_id: str, lines: Sequence[str]) -> bool:
    return seal_of(post_id, lines) == post_id


def seal_of(post_id: str, lines: Sequence[str]) -> str:
    """The seal of a post's lines as they stand now. It equals the id unless they were edited."""
    header, *body = lines
    # Formatters put a blank line between a header and a quote.
    if len(body) > 1 and not body[0].strip():
        body = body[1:]
    return seal(_sealed_part(post_id, header), body)


def sealed_length(post_id: str, header: str, body: Sequence[str]) -> int:
    """How many of these lines the seal covers. The rest is a handwritten remark under the post."""
    sealed_header = _sealed_part(post_id, header)
    if seal(sealed_header, body) == post_id:
        return len(body)
    hash_so_far = blake2s(_canonical(sealed_header))
    for count, line in enumerate(body, 1):
        hash_so_far.update(_canonical("\n" + line.rstrip()))
        if _as_id(hash_so_far.digest()) == post_id:
            return count
    # No seal fits, so the post was redacted, which leaves one line, or edited.
    is_redacted = body[0].rstrip().endswith(REDACTED)
    return 1 if is_redacted else len(body)


def links_to(heads: Mapping[str, int], depth: int) -> tuple[str, ...]:
    """The links by which a post at `depth` names the heads (id to depth) that it comes after."""
    links = []
    for head, head_depth in heads.items():
        is_one_step_up = head_depth == depth - 1
        links.append(head[:_SHORT_LINK] if is_one_step_up else head)
    return tuple(sorted(links))


def links_of(post: Post) -> list[str]:
    """The post's parents, each in one of the two forms that `link_names` gives."""
    return [f"{link}@{post.depth - 1}" if len(link) == _SHORT_LINK else link for link in post.after]


def link_names(post: Post) -> tuple[str, str]:
    """The two ways to name a post as a parent: `ah4caw3r`, and with its depth `ah4c@5`."""
    return post.id, f"{post.id[:_SHORT_LINK]}@{post.depth}"


def unreferenced(posts: Sequence[Post]) -> list[Post]:
    """The sealed posts that no other comes after."""
    sealed = [post for post in posts if post.sealed]
    # `links_of` and `link_names` would do, but their strings are slow to build for every post.
    short_links = set()
    full_links = set()
    for post in sealed:
        for link in post.after:
            if len(link) == _SHORT_LINK:
                short_links.add((link, post.depth - 1))
            else:
                full_links.add(link)
    return [
        post for post in sealed if (post.id[:_SHORT_LINK], post.depth) not in short_links and post.id not in full_links
    ]


def without_title(header: str) -> str:
    """The header less the title of its task. That is not sealed, so that redacting the task can remove it."""
    return re.sub(TITLE_IN_HEADER, "", header, count=1) if "“" in header else header


def _sealed_part(post_id: str, header: str) -> str:
    """The header less what the seal leaves out: the id, a task's title, the closing backslash and the carried tag."""
    header = without_title(header).rstrip().removesuffix("\\").replace(f" · `{post_id}`", "", 1)
    return re.sub(CARRIED, "", header) if "<!-- carried" in header else header


def _canonical(text: str) -> bytes:
    return unicodedata.normalize("NFC", text).encode()


def _as_id(digest: bytes) -> str:
    """The first 40 bits in base 32. Two digits at a time is faster, and this runs for every post."""
    bits = int.from_bytes(digest[:_ID_BYTES])
    return (
        _DIGIT_PAIRS[bits >> 30]
        + _DIGIT_PAIRS[(bits >> 20) & _TEN_BITS]
        + _DIGIT_PAIRS[(bits >> 10) & _TEN_BITS]
        + _DIGIT_PAIRS[bits & _TEN_BITS]
    )
