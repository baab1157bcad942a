"""Telling a post that a formatter respelled from one that says something else."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from board.document.seal import CARRIED

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Longer than any sealed post. Formatting such a text could take long, so it counts as rewritten.
_MAX_COMPARED = 80_000


@lru_cache(maxsize=64)
def is_reformatted(original: str, current: str) -> bool:
    """Whether the two render alike, as they stand or once mdformat has evened out their wrapping."""
    if max(len(original), len(current)) > _MAX_COMPARED:
        return False
    texts = [re.sub(CARRIED, "", text, count=1) + "\n" for text in (original, current)]
    if _render_alike(*texts):
        return True
    import mdformat

    return _render_alike(*(mdformat.text(text, options={"wrap": "no"}) for text in texts))


def _render_alike(first: str, second: str) -> bool:
    return _rendered(first) == _rendered(second)


def _rendered(text: str) -> str:
    html = _renderer().render(text).replace("\n</code>", "</code>")
    # Prettier also lays out the JSON of a payload afresh.
    return re.sub(r'<code class="language-json">[^<]*', lambda code: "".join(code[0].split()), html)


@cache
def _renderer() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt().enable("table")
