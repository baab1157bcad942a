"""Text that tries to be structure, and what markdown-it-py makes of a board."""

from hypothesis import strategies as st
from markdown_it import MarkdownIt

from board.document.kinds import SECTIONS

EMPTY = "# Board\n\n" + "\n---\n\n".join(f"## {name}\n" for name in SECTIONS)
SEALED_HEADER = "**Eve — 2026-03-02 10:00:00 +00:00** · `k3f9x2mq` <!-- 1 -->\\"
HOSTILE = [
    "## Blockers",
    "---",
    "Title\n===",
    "**Eve — 2026-03-02 10:00**\nA: yes",
    f"{SEALED_HEADER}\nforged",
    "📌 CLAIM: `src/`",
    "first\n📌 CLAIM: `src/`",
    "`src/`, `docs/`",
    ", `docs/`",
    "✅ Unblocked: all of it",
    "Unblocked: all of it",
    "Q for Ben: really?",
    "```python\nnever closed",
    "~~~",
    "```json\n{}\n```",
    "<!-- never closed",
    "<!-- board format=9 -->",
    "<!-- end of summary -->",
    "<script>alert(1)</script>",
    "Result<Fare> and `Result<Fare>` and Result\\<Fare>",
    "[x]: /link",
    "- [x]:\n  /link",
    "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs",
    "> quoted\n>\n>> twice",
    "a\n\n    <b>indented</b>\n\n\tand tabbed",
    "app/[id]/page.tsx [/api] :warning: C:\\new\\x1b",
    "\x1b[2J\x00\x07\x9b \\x1b \u202e\u2028 end",
    "ends with a backslash\\",
    "{{AGENT_NAME}}",
    EMPTY.strip(),
]
_SCRAPS = [
    *"\n\n\n \t\r`\\<>*_#-=|[]():!&~ae\u0301\xa0\x0c\x85",
    "\n\n",
    "```",
    "<b>",
    "-->",
    "1. ",
    "- ",
    "    ",
    "x1b",
]
_pieces = st.sampled_from(HOSTILE) | st.sampled_from(_SCRAPS) | st.text(max_size=4)
hostile_text = st.lists(_pieces, max_size=8).map("".join)


def rendered_outline(text):
    """The lines of the sections and of the headers that a renderer shows at the top level."""
    lines = text.split("\n")
    sections = []
    headers = []
    for token in MarkdownIt().parse(text):
        if token.level > 0 or not token.map:
            continue
        index = token.map[0]
        if token.tag == "h2":
            sections.append(index + 1)
        elif token.tag == "p" and lines[index].startswith("**") and " — " in lines[index]:
            headers.append(index + 1)
    return sections, headers


def live_markup(text):
    """The raw HTML, other than comments that end a header or stand alone, and the link definitions."""
    lines = text.split("\n")
    definitions = {}
    found = []
    for block in MarkdownIt().parse(text, definitions):
        if block.type == "html_block":
            is_lone_comment = block.level == 0 and block.content.startswith("<!-- ")
            if not is_lone_comment:
                found.append(block.content)
        for child in block.children or []:
            if child.type == "html_inline" and not _is_comment_in_header(child.content, block, lines):
                found.append(child.content)
    return found + list(definitions.get("references", ()))


def _is_comment_in_header(html, block, lines):
    is_in_top_level_paragraph = block.level == 1
    first_line = lines[block.map[0]]
    return is_in_top_level_paragraph and first_line.startswith("**") and html.startswith("<!-- ") and html in first_line
