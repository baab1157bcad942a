"""The rules of a post's markdown for whole lines: pasted output, quotes, tables and checkboxes."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote
from markdown_it.rules_core import StateCore

from board.document.text import code_spans

# How a diff starts, and how a Python session, a traceback or a line of a crontab does.
START_OF_DIFF = re.compile(r"diff --git |--- \S.*\n\+\+\+ \S|@@ -\d|(?:-.*\n){1,20}\+(?!\d)")
_START_OF_OUTPUT = re.compile(r">>> |Traceback \(most recent call last\):|\* [*\d][\d/,-]* [*\d][\d/,-]* [*\d]")
_QUOTE = re.compile(r">{1,2}(?:\s|\Z|[^\W\d]|[*`\"])")
_BAR = re.compile(r"(?<!\\)\|")
# The parser has replaced every NUL by the time that these rules run.
_HIDDEN_BAR = "\0"
_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}


def add_rules(parser: MarkdownIt) -> None:
    parser.block.ruler.before("table", "pasted", _pasted, {"alt": ["paragraph"]})
    parser.block.ruler.at("blockquote", _quote, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    parser.core.ruler.before("block", "hide_bars", _hide_bars_in_code)
    for rule in (_keep_surplus_cells, _show_bars, _checkboxes):
        parser.core.ruler.before("inline", rule.__name__, rule)


def _pasted(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Take output that was pasted without a fence for code, up to the next empty line."""
    start = state.bMarks[first] + state.tShift[first]
    is_output = START_OF_DIFF.match(state.src, start) or _START_OF_OUTPUT.match(state.src, start)
    if not is_output or state.sCount[first] - state.blkIndent >= 4:
        return False
    if not silent:
        last = first + 1
        while last < end and not state.isEmpty(last) and state.sCount[last] >= state.blkIndent:
            last += 1
        token = state.push("fence", "code", 0)
        token.content, token.map = state.getLines(first, last, state.blkIndent, True), [first, last]
        state.line = last
    return True


def _quote(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A quote, unless the sign compares, as in `>= 3.11` and `>50%`."""
    is_quote = _QUOTE.match(state.src, state.bMarks[first] + state.tShift[first])
    return bool(is_quote) and blockquote(state, first, end, silent)


def _hide_bars_in_code(state: StateCore) -> None:
    """Hide the bars in code spans while tables are cut into cells."""
    lines = []
    for line in state.src.split("\n"):
        pieces, done = [], 0
        for start, end, _ in code_spans(line) if "|" in line else ():
            pieces += [line[done:start], _BAR.sub(_HIDDEN_BAR, line[start:end])]
            done = end
        lines.append("".join(pieces) + line[done:])
    state.src = "\n".join(lines)


def _keep_surplus_cells(state: StateCore) -> None:
    """Put what a row has beyond the table's columns into its last cell. Markdown would drop it."""
    lines = state.src.split("\n")
    cells: list[str] = []
    columns = 0
    for index, token in enumerate(state.tokens):
        if token.type == "tr_open" and token.map:
            cells, columns = _BAR.split(lines[token.map[0]].lstrip("> \t").removeprefix("|")), 0
        elif token.type == "td_open":
            columns += 1
        elif token.type == "tr_close" and columns and "".join(cells[columns:]).strip():
            state.tokens[index - 2].content = "|".join(cells[columns - 1 :]).strip().removesuffix("|").strip()


def _show_bars(state: StateCore) -> None:
    for token in state.tokens:
        token.content, token.info = token.content.replace(_HIDDEN_BAR, "|"), token.info.replace(_HIDDEN_BAR, "|")


def _checkboxes(state: StateCore) -> None:
    for item, words in zip(state.tokens, state.tokens[2:], strict=False):
        if item.type == "list_item_open" and words.type == "inline" and (box := _BOXES.get(words.content[:4])):
            words.content = box + words.content[4:]
            item.attrSet("class", "box")
