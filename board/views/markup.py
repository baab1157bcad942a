"""A post's markdown, parsed so that it can load nothing, run nothing and pass for nothing else.

Agents write code without backticks. So a sign is markup only where it stands as in prose, and else it stays as typed.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from board.document.seal import ID
from board.views import markup_blocks, markup_words

_ALLOWED_LINK = re.compile(rf"(?i:https?://)\S+|#p-{ID}")


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return _ALLOWED_LINK.fullmatch(url) is not None

    def normalizeLinkText(self, link: str) -> str:
        return link


def post_parser(links_addresses: bool = False) -> MarkdownIt:
    """The markdown parser for posts. A bare web address is plain text unless it `links_addresses`.

    An image is only a link. Definitions would vanish and entities could hide controls, so both stay as typed.
    """
    parser = _Parser("js-default", {"breaks": True}).disable(["image", "reference", "entity"])
    markup_blocks.add_rules(parser)
    markup_words.add_rules(parser, links_addresses)
    parser.core.ruler.push("headings", _headings_to_bold)
    return parser


def _headings_to_bold(state: StateCore) -> None:
    for index, token in enumerate(state.tokens):
        if token.type == "heading_open":
            words = state.tokens[index + 1]
            opening, closing = Token("strong_open", "strong", 1), Token("strong_close", "strong", -1)
            words.children = [opening, *(words.children or []), closing]
        if token.type.startswith("heading_"):
            token.type, token.tag = token.type.replace("heading", "paragraph"), "p"
