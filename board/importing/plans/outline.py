"""Turns a markdown document into a tree of its headings, list items and table rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.token import Token

from board.document.text import unix_newlines
from board.importing.plans.titles import BLANKS, TICKS, Title, read_title

# A line of bold text, or one that ends in a colon, heads what follows it. It ranks below every real heading.
CAPTION = 7
# No pattern reads further into a line than this, which bounds the time that each may take.
MOST_READ = 10_000
_DEEPEST_INDENT = 40
_BULLET = re.compile(
    r"( *)(?:(?:[-*+•]|(\d{1,9})[.)])(?: +|$)|-(?=\[[ xX]\])|TODO: +(?=\S)"
    rf"|(?=`?\[[ xX]?\]`?(?: |$)|[{TICKS}{BLANKS}]\ufe0f? |\d{{1,3}}(?:\.\d{{1,3}})+\.? +[A-Z\[*]))"
)
_LONE_BOX = re.compile(r" *[-*] ?\[.\]\\?\*?\s*")
_BARE_TASK = re.compile(r"(?:\*\*)?T\d{3}[a-z]?(?:\*\*)?[.:]?(?:\*\*)? +[^\sa-z,]")
_RULE = re.compile(r" *([-*_])(?: *\1){2,} *$")
_CAPTION = re.compile(r"[^\w\s*#>|`]{0,3} ?\*\*[^*]+\*\*:?(?: \([^()]*\):?| \W{1,3})?$|[^\s#|>`~<].{0,120}[:：]\**$")
# A numbered line in bold heads what follows it, whatever else it says.
_NUMBERED_CAPTION = re.compile(r"\*\*(?:(?:Step|Task) )?\d{1,3}(?:\.\d{1,3}|[a-z])?(?:\*\*)?[.:)](?:\*\*)? ")
_FENCE = re.compile(r" *(?:[-*] )?(`{3,}|~{3,})(?![`~])([^`]*)")
_SIGNS = {
    "table": r"\|",
    "lheading": "--|==",
    "blockquote": ">",
    "html_block": "<",
    "fence": "```|~~~",
    "hr": r"<|[-*_]\s*[-*_]\s*[-*_]",
}
_TAG = re.compile(r" *</?[A-Za-z][^<>]*>")
_SUMMARY = re.compile(r"<summary[^<>]{0,200}>(.{0,200})</summary>")


@dataclass(eq=False, slots=True)
class Node:
    """A "heading", "item" or "row", with the lines from `start` to before `end`, counted from 0."""

    kind: str
    start: int
    end: int
    written: str
    title: Title
    parent: "Node | None" = None
    level: int = 0
    number: str = ""  # of an item of a numbered list
    block: int = -1  # the first line of its list or table
    cells: dict[str, str] = field(default_factory=dict)
    children: list["Node"] = field(default_factory=list)
    has_prose: bool = False

    @property
    def label(self) -> str:
        return self.title.label or self.number

    @property
    def is_title(self) -> bool:
        """Whether it is the `#` heading under which the whole document stands."""
        return self.level == 1 and self.parent is not None and len(self.parent.children) == 1

    def adopt(self, child: "Node") -> "Node":
        child.parent = self
        self.children.append(child)
        return child

    def descendants(self) -> Iterator["Node"]:
        for child in self.children:
            yield child
            if child.children:
                yield from child.descendants()

    def ancestors(self) -> Iterator["Node"]:
        """What it stands under, the nearest first, without the document itself."""
        node = self.parent
        while node and node.parent:
            yield node
            node = node.parent


@dataclass
class Outline:
    """A document. `lines` are as written, and `prose` has the same lines with code and comments left blank."""

    root: Node
    lines: list[str]
    prose: list[str]
    front_matter: int  # how many lines it has


def groups_of(nodes: list[Node]) -> set[Node]:
    """All that any of them stands under."""
    return {ancestor for node in nodes for ancestor in node.ancestors()}


def innermost(nodes: list[Node]) -> list[Node]:
    above = groups_of(nodes)
    return [node for node in nodes if node not in above]


def read_outline(text: str) -> Outline:
    lines = unix_newlines(text.removeprefix("\ufeff")).replace("\xa0", " ").split("\n")
    _join_lone_boxes(lines)
    front_matter = _front_matter(lines)
    prose = [""] * front_matter + [line[:MOST_READ].expandtabs(4).rstrip() for line in lines[front_matter:]]
    # A rule is tried on every line, so those that cannot match are left out.
    unused = [rule for rule, sign in _SIGNS.items() if not re.search(sign, text)]
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")
    parser.disable(["code", "reference", "inline", *unused])
    regular = [_regular(line) for line in prose]
    for place in _false_fences(prose):
        regular[place] = ""
    tokens = parser.parse("\n".join(regular) + "\n")
    outline = Outline(Node("heading", -1, len(lines), "", Title("")), lines, prose, front_matter)
    _grow(outline, tokens)
    for heading in [outline.root, *(node for node in outline.root.descendants() if node.level)]:
        _nest_under_phases(heading)
    return outline


def _join_lone_boxes(lines: list[str]) -> None:
    """Puts a title back beside its box. Formatters take the number in `- [ ] 1. Lend` for a list of its own."""
    for place, line in enumerate(lines):
        if _LONE_BOX.fullmatch(line):
            below = next((n for n in range(place + 1, min(place + 3, len(lines))) if lines[n].strip()), place)
            if re.match(r" +\d+\. ", lines[below]):
                lines[place], lines[below] = f"{line.rstrip()} {lines[below].lstrip()}", ""


def _front_matter(lines: list[str]) -> int:
    if lines[0].rstrip() != "---" or len(lines) < 2 or not re.match(r"[\w-]+:", lines[1]):
        return 0
    return next((place + 1 for place in range(1, len(lines)) if lines[place].rstrip() in ("---", "...")), 0)


def _regular(line: str) -> str:
    """The line in a form that markdown takes for what its writer meant. People indent and number lists loosely."""
    if not line or _RULE.match(line):
        return line
    if bullet := _BULLET.match(line):
        text = "```" if re.fullmatch(r"```\w*", line[bullet.end() :]) else "x -->" if "-->" in line else "x"
        return f"{bullet[1][:_DEEPEST_INDENT]}- {text}"
    if "-->" in line:
        return line
    if _BARE_TASK.match(line):
        return "- x"
    if _CAPTION.match(line) or _NUMBERED_CAPTION.match(line) or _SUMMARY.search(line):
        return "###### :"
    if _TAG.match(line):
        # Markdown would take all up to the next empty line for HTML.
        return line[: len(line) - len(line.lstrip())] + "***"
    return re.sub(r"^(#{2,6})(?=[^\s#])", r"\1 ", line) if line[0] == "#" else line


def _false_fences(lines: list[str]) -> list[int]:
    """The lines of fences that are quoted in a fence of their own length, and of one that is never closed.

    Markdown would turn the code after them into text and the text into code, tasks and all.
    """
    false: list[int] = []
    inner: list[int] = []
    outer, start, depth = "", 0, 0
    for place, line in enumerate(lines):
        fence = _FENCE.fullmatch(line)
        if fence is None:
            continue
        if not outer:
            outer, start = fence[1], place
        elif fence[1] == outer and (fence[2] or depth):
            depth += 1 if fence[2] else -1
            inner.append(place)
        elif fence[1].startswith(outer) and not fence[2]:
            false += inner
            outer, inner, depth = "", [], 0
    return [*false, start] if outer else false


def _grow(outline: Outline, tokens: list[Token]) -> None:
    headings = [outline.root]
    items: list[Node] = []
    lists: list[int] = []
    columns: list[str] = []
    quoted = table = 0
    for place, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        parent = items[-1] if items else headings[-1]
        if token.type in ("fence", "html_block"):
            first = start + (start == parent.start)
            outline.prose[first:end] = [""] * (end - first)
            parent.has_prose |= token.type == "fence"
        elif token.tag == "blockquote":
            quoted += token.nesting
        elif quoted:
            continue
        elif token.type == "list_item_open":
            item = _item(outline, start, end, lists[-1])
            if not items and _ends_caption(item, parent):
                headings.pop().end = start
            items.append(_numbered_parent(item, items[-1] if items else headings[-1]).adopt(item))
        elif token.type == "list_item_close":
            items.pop()
        elif token.tag in ("ul", "ol"):
            lists.append(start) if token.nesting > 0 else lists.pop()
        elif items:
            continue
        elif token.type == "paragraph_open":
            parent.has_prose = True
        elif token.type == "heading_open":
            heading = _heading(outline, token, tokens[place + 1].content)
            while headings[-1].level >= heading.level:
                headings.pop().end = start
            headings.append(headings[-1].adopt(heading))
        elif token.type == "thead_open":
            columns, table = _cells(tokens, place + 1), start
        elif token.type == "tr_open" and start > table:
            cells = dict(zip(columns, _cells(tokens, place), strict=False))
            parent.adopt(Node("row", start, end, outline.prose[start], Title(""), block=table, cells=cells))


def _ends_caption(item: Node, heading: Node) -> bool:
    """Whether a labelled checkbox comes after the list that a caption such as `**Files:**` brought in."""
    if heading.level <= CAPTION or not (item.title.has_box and item.title.kind in ("task", "code")):
        return False
    last = heading.children[-1].title if heading.children else None
    return heading.has_prose if last is None else not (last.has_box and last.kind == item.title.kind)


def _numbered_parent(item: Node, parent: Node) -> Node:
    """What an item stands under. 2.1 stands under the item 2 before it, indented or not."""
    while "." in item.label and parent.children and (before := parent.children[-1]).kind == "item":
        is_part = before.label and item.label.startswith(before.label.removesuffix(".0") + ".")
        if not is_part or item.label == before.label or (before.title.kind != item.title.kind and not before.number):
            break
        parent, before.end = before, item.end
    return parent


def _nest_under_phases(heading: Node) -> None:
    """In a numbered list that starts with a bare "1. Phase 1", each phase heads the items after it."""
    nodes = heading.children
    phases = [node for node in nodes if node.number and node.title.kind == "stage"]
    if len(phases) < 2 or nodes[0] is not phases[0] or nodes[1] is phases[1] or nodes[0].children:
        return
    heading.children = []
    for node in nodes:
        if node.number and node.title.kind != "stage" and heading.children[-1].number:
            heading.children[-1].end = heading.children[-1].adopt(node).end
        else:
            heading.children.append(node)


def _item(outline: Outline, start: int, end: int, block: int) -> Node:
    bullet = _BULLET.match(outline.prose[start])
    written = outline.prose[start][bullet.end() if bullet else 0 :]
    number = (bullet[2] if bullet else "") or ""
    return Node("item", start, end, written, read_title(written), number=number, block=block)


def _heading(outline: Outline, token: Token, content: str) -> Node:
    start = token.map[0] if token.map else 0
    level = int(token.tag[1])
    if content == ":":
        summary = _SUMMARY.search(outline.prose[start])
        content = re.sub(r"<[^<>]*>", "", summary[1]) if summary else outline.prose[start]
        level = CAPTION + 1
    content = content.partition("\n")[0]
    title = read_title(content, is_heading=True)
    # `**Files:**` belongs to the `**Task 1**` above it.
    level -= level > CAPTION and bool(title.label)
    return Node("heading", start, len(outline.lines), content, title, level=level)


def _cells(tokens: list[Token], row: int) -> list[str]:
    cells = []
    while tokens[row].type != "tr_close":
        if tokens[row].type == "inline":
            cells.append(tokens[row].content)
        row += 1
    return cells
