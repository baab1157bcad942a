"""Turning a post into the copy that the sidecar keeps, and back."""

from collections.abc import Iterable

from board.document.layout import Layout
from board.document.model import Post
from board.document.sealed import HEADER, read_sealed
from board.store.sidecar.posts import LIVE, Copy


def copy_of(post: Post, text: str, layout: Layout) -> Copy:
    return Copy(
        id=post.id,
        presence=LIVE,
        depth=post.depth,
        section=post.section,
        line=post.line - layout.top(post.section),
        kind=post.kind,
        re=post.re,
        text=text,
        heading=layout.names[post.section],
        sealed=post.sealed,
        expires=post.expires if post.kind == "decision" else None,
        is_typed="type" in post.fields,
    )


def post_of(copy: Copy, layout: Layout | None = None) -> Post:
    """The post that a copy holds. Its line is 0 without a layout, or if it is no longer on the board."""
    header, *body = copy.text.rstrip("\n").split("\n")
    line = copy.line + layout.top(copy.section) if layout and copy.presence == LIVE else 0
    where = (line, line + len(body), copy.section)
    if copy.sealed and (sealed_header := HEADER.fullmatch(header)):
        # Formatters put a blank line between a header and a quote.
        has_gap = body and not body[0].strip()
        return read_sealed(sealed_header, body[1:] if has_gap else body, *where)

    from board.document.handwritten import read_copy

    post = read_copy(header, copy.id, body, copy.heading, where)
    return post._replace(id=copy.id, kind=copy.kind, re=copy.re, depth=copy.depth)


def in_file_order(copies: Iterable[Copy]) -> list[Copy]:
    """Sort copies as they last stood in the file. Those of an earlier generation come first."""
    return sorted(copies, key=lambda copy: (copy.presence == LIVE, copy.section, copy.line))
