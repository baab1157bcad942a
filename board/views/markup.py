"""A post's markdown, parsed so that it can load nothing, run nothing and pass for nothing else."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from board.document.seal import ID

_ALLOWED_LINK = re.compile(rf"(?i:https?://)\S+|#p-{ID}")
# Where `*`, `_` and `\` belong to a path or a name, as in `src/*.py`, `__init__.py` and `C:\dir\_old`.
_PART_OF_A_NAME = re.compile(
    r"""
    (?<=[/_])\*{1,2}(?![*]) | \*{1,2}(?=\.\w|/|_\w)
    | (?<=[/.])_{1,2}\w{1,80} | __\w{1,80}__(?=\.\w|\(|/) | __(?:init|main)__ | _\w{1,80}(?=\.\w)
    """,
    re.VERBOSE,
)
_IN_WINDOWS_PATH = re.compile(r"(?:\b[A-Za-z]:|\\\w)\S*\Z")
_LONGEST_PATH = 260


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return _ALLOWED_LINK.fullmatch(url) is not None


def post_parser() -> MarkdownIt:
    """The markdown parser for posts.

    An image is only a link. Definitions would vanish and entities could hide controls, so both stay as typed.
    """
    parser = _Parser("js-default", {"breaks": True}).disable(["image", "reference", "entity"])
    parser.inline.ruler.before("escape", "names", _keep_name)
    parser.core.ruler.push("headings", _headings_to_bold)
    return parser


def _keep_name(state: StateInline, silent: bool) -> bool:
    """An inline rule that keeps `*`, `_` and backslashes as typed where they are part of a path or a name."""
    text, at = state.src, state.pos
    if text[at] == "\\" and _IN_WINDOWS_PATH.search(text, max(0, at - _LONGEST_PATH), at):
        kept = "\\"
    elif match := _PART_OF_A_NAME.match(text, at, state.posMax):
        kept = match[0]
    else:
        return False
    if not silent:
        state.pending += kept
    state.pos += len(kept)
    return True


def _headings_to_bold(state: StateCore) -> None:
    for index, token in enumerate(state.tokens):
        if token.type == "heading_open":
            words = state.tokens[index + 1]
            opening, closing = Token("strong_open", "strong", 1), Token("strong_close", "strong", -1)
            words.children = [opening, *(words.children or []), closing]
        if token.type.startswith("heading_"):
            token.type, token.tag = token.type.replace("heading", "paragraph"), "p"
