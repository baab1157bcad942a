"""Markdown's blocks: headings, rules, conflict lines, and where a fence, a comment or a sealed post's body ends.

Positions are indexes into the lines, counted from 0. An end is the index of the line after the block.
"""

import re
from typing import NamedTuple

from board.document import kinds
from board.document.format_comment import FORMAT_COMMENT_START, SUMMARY_END
from board.document.headers import read_header
from board.document.sealed import HEADER

# Any line that can be more than plain text starts with one of these.
SIGNS = frozenset("*_#`~<>=|- \t")
HEADING = re.compile(r" {0,3}(?P<hashes>#{1,6})(?:[ \t]|$)")
# Backticks that come again on the same line open a code span, not a fence.
FENCE = re.compile(r" {0,3}(?P<fence>`{3,}(?=[^`]*$)|~{3,})")
# `---`, `___` or `* * *`.
_RULE = re.compile(r" {0,3}(?:-[- ]{2,}|_[_ ]{2,}|\*[* ]{2,})")

# The titles that people give each section, as their words in lower case.
_TITLES = {
    kinds.STATUS: ("status updates", "status update", "status", "updates"),
    kinds.DECISIONS: ("decision log", "decisions log", "decisions", "decision"),
    kinds.QUESTIONS: (
        "questions",
        "question",
        "open questions",
        "questions and answers",
        "questions answers",
        "q a",
    ),
    kinds.BLOCKERS: ("blockers", "blocker"),
    kinds.CLAIMS: ("claims", "claim", "file claims"),
    kinds.SUMMARY: ("open now",),
}
_SECTION_OF_TITLE = {title: section for section, titles in _TITLES.items() for title in titles}

# The lines that git writes into a conflict, in their order.
CONFLICT_OURS = "<<<<<<<"
CONFLICT_ANCESTOR = "|||||||"
CONFLICT_THEIRS = "======="
CONFLICT_END = ">>>>>>>"


def is_rule(line: str) -> bool:
    line = line.rstrip()
    if not _RULE.fullmatch(line):
        return False
    sign = line[-1]
    return line.count(sign) >= 3


def known_section(title: str) -> str | None:
    """The section that a title means: `❓ Open questions:` means `Questions`."""
    words = re.findall(r"[a-z]+", title.lower())
    return _SECTION_OF_TITLE.get(" ".join(words))


def is_conflict_line(line: str, in_conflict: bool) -> bool:
    """Whether git wrote the line. Outside a conflict, `=======` only underlines a heading."""
    signs = line[: len(CONFLICT_OURS) + 1].rstrip()
    if signs in (CONFLICT_OURS, CONFLICT_END):
        return True
    return in_conflict and signs in (CONFLICT_ANCESTOR, CONFLICT_THEIRS)


def conflict_lines(lines: list[str]) -> list[int]:
    """The number of each line that git wrote into a conflict. Git knows nothing of fences, so they hide none."""
    found = []
    in_conflict = False
    for number, line in enumerate(lines, 1):
        if is_conflict_line(line, in_conflict):
            found.append(number)
            in_conflict = not line.startswith(CONFLICT_END)
    return found


def sealed_body(lines: list[str], header_index: int, in_conflict: bool) -> tuple[int, int]:
    """The start and end of the quote or paragraph under a sealed header."""
    count = len(lines)
    start = header_index + 1
    # Formatters put a blank line between a header and a quote.
    if start + 1 < count and lines[start + 1].startswith(">") and not lines[start].strip():
        start += 1
    end = start
    if start < count and lines[start].startswith(">"):
        while end < count and lines[end].startswith(">") and not lines[end].startswith(CONFLICT_END + " "):
            end += 1
    else:
        while end < count and lines[end]:
            if lines[end][0] in SIGNS and _ends_paragraph(lines[end], in_conflict):
                break
            end += 1
    return start, end


def _ends_paragraph(line: str, in_conflict: bool) -> bool:
    if not line.strip() or is_rule(line) or HEADING.match(line) or FENCE.match(line):
        return True
    if HEADER.fullmatch(line) or line.startswith((FORMAT_COMMENT_START, SUMMARY_END)):
        return True
    header = read_header(line)
    return (header is not None and header.certain) or is_conflict_line(line, in_conflict)


class _FailedSearch(NamedTuple):
    """A search that found no closing fence above the line `stopped_at`. It would fail for a longer fence too."""

    fence_length: int
    stopped_at: int


class BlockEnds:
    """Finds where fences and comments end.

    It must be asked from the top of the file down: it remembers its searches, so that unclosed blocks stay cheap.
    """

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        # By the fence's sign and whether it is indented.
        self._failed_searches: dict[tuple[str, bool], _FailedSearch] = {}
        self._next_comment_close = 0

    def of_fence(self, start: int, fence: str) -> int:
        """The end of the fence that opens at `start`. One that never closes hides nothing here, and lint reports it."""
        lines = self._lines
        sign = fence[0]
        is_indented = lines[start].startswith(" ")
        failed = self._failed_searches.get((sign, is_indented))
        if failed and start < failed.stopped_at and len(fence) >= failed.fence_length:
            return start + 1
        index = start + 1
        while index < len(lines):
            # An indented fence is usually in a list item, which the next header or heading ends.
            if is_indented and lines[index].startswith(("**", "#")):
                break
            if _closes_fence(lines[index], fence):
                return index + 1
            index += 1
        self._failed_searches[sign, is_indented] = _FailedSearch(len(fence), stopped_at=index)
        return start + 1

    def of_comment(self, start: int) -> int:
        """The end of the comment that opens at `start`.

        It hides nothing if it never closes, or if only the `-->` of a later comment closes it.
        """
        lines = self._lines
        close = max(start, self._next_comment_close)
        while close < len(lines) and "-->" not in lines[close]:
            close += 1
        self._next_comment_close = close
        if close == len(lines) or (close > start and "<!--" in lines[close]):
            return start + 1
        return close + 1


def _closes_fence(line: str, fence: str) -> bool:
    if fence not in line or line.startswith("    "):
        return False
    other_text = line.strip().strip(fence[0])
    return not other_text
