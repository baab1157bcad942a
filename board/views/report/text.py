"""A post's markdown as HTML."""

import re
from functools import lru_cache

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from board.document.text import printable
from board.views.markup import post_parser
from board.views.markup_blocks import START_OF_DIFF

# One line in which markdown finds nothing. Most posts are such, and parsing takes most of a long report's time.
_PLAIN = re.compile(r"(?!.*://)[A-Za-z][^\\`*_~\[\n]*")
# In characters. Some lexers take far more than linear time.
_MOST_HIGHLIGHTED = 20_000
_FORMATTER = HtmlFormatter(nowrap=True, classprefix="t-")
_PARSER = post_parser(links_addresses=True)
# A shortened line may end in half an address.
_LINE_PARSER = post_parser()


def line_html(text: str) -> Markup:
    """A title or the start of a post, to stand within a line of the page."""
    text = printable(text)
    return escape(text) if _PLAIN.fullmatch(text) else Markup(_LINE_PARSER.renderInline(text))


def post_html(text: str) -> Markup:
    text = printable(text)
    if _PLAIN.fullmatch(text):
        return Markup(f"<p>{escape(text)}</p>")
    return Markup(_PARSER.render(text))


def _highlighted(code: str, language: str, _attributes: str) -> str:
    """The code as highlighted HTML, or "" if it is to stay plain."""
    lexer = _lexer_for(language or ("diff" if START_OF_DIFF.match(code) else ""))
    return highlight(code, lexer, _FORMATTER) if lexer and len(code) <= _MOST_HIGHLIGHTED else ""


@lru_cache(maxsize=256)
def _lexer_for(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name("diff" if language == "patch" else language, stripnl=False)
    except ClassNotFound:
        return None


_PARSER.options["highlight"] = _highlighted
