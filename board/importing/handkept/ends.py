"""Where each post of a hand-kept file ends. In doubt, text stays in the post above it."""

import re
from bisect import bisect_right
from collections.abc import Collection

from board.document.blocks import HEADING, is_rule
from board.importing.handkept.lines import BOLD, PLAIN, Header, Line
from board.importing.handkept.pattern import Pattern
from board.importing.handkept.words import is_about_the_board

_LONGEST_FOOTER = 3
# A line in italics, brackets or HTML that is no signature, or one that says where to write.
_FOOTER = r"(?i)[*_](?![*_ ]|\W*[—–])|[<(\[]|\W*(?:last updated|end of)|.{0,80}\b(?:append|(?:above|below) this)\b"


def post_ends(lines: list[str], pattern: Pattern, stops: Collection[int]) -> list[int]:
    """For each header, the index of the line after its post."""
    headers = pattern.headers
    starts = [header.line.index_in_file for header in headers]
    limits = sorted({*starts, *stops, len(lines)})
    ends = [limits[bisect_right(limits, start)] for start in starts]
    if not headers:
        return ends
    are_ruled_off = sum(_follows_rule(lines, start) for start in starts) > len(starts) / 2
    has_days = bool(headers[0].date_above)
    sources = {heading.index_in_file for header in headers for heading in _sources_of(header, has_days)}
    # The file's own sections have headings as large as those above its first post. The largest is its title.
    section_level = max((heading.level for heading in headers[0].above if heading.level > 1), default=0)
    levels_in_posts = set()
    for other in pattern.others:
        index = other.index_in_file
        position = bisect_right(starts, index) - 1
        if position < 0 or not headers[position].line.fields.end <= index < ends[position]:
            continue
        line = headers[position].line
        if not other.level or (line.level and other.level > line.level):
            continue
        opens_text = index - line.end < 12 and not "".join(lines[max(line.end, line.fields.end) : index]).strip()
        may_be_appendix = position == len(starts) - 1 and other.level not in levels_in_posts and not are_ruled_off
        is_set_apart = not opens_text and (_follows_rule(lines, index) or may_be_appendix)
        if other.level == line.level:
            is_end = other.is_template
        elif _holds_its_text(line):
            is_end = is_set_apart or not are_ruled_off
        else:
            is_end = is_set_apart and 1 < other.level <= section_level
        is_group = other.level != line.level and (index in sources or _has_no_text(lines, other, limits))
        if is_end or is_group or (is_set_apart and is_about_the_board(other.text)):
            ends[position] = index
        else:
            levels_in_posts.add(other.level)
    if ends[-1] == len(lines):
        ends[-1] = _above_footer(lines, headers[-1].line)
    return [_without_tail(lines, start, end) for start, end in zip(starts, ends, strict=True)]


def says_nothing(line: str) -> bool:
    text = line.strip()
    return not text.strip("=") or is_rule(text) or (text.startswith("<!--") and text.endswith("-->"))


def _sources_of(header: Header, has_days: bool) -> list[Line]:
    """The headings from which the header has its author or its day."""
    dated = [heading for heading in header.above if has_days and heading.moment.date and not header.line.moment.date]
    has_own_author = header.who or header.line.fields.author
    return [*dated[:1], *(header.above[:1] if header.inherited and (header.inherited.to or not has_own_author) else ())]


def _holds_its_text(line: Line) -> bool:
    """Whether the header is a bullet, a row or a line of a log, whose text is hardly ever long enough for headings."""
    is_only_a_header = line.markup == BOLD or (line.markup == PLAIN and len(line.parts.phrases) < 2)
    return not line.level and not is_only_a_header


def _follows_rule(lines: list[str], index: int) -> bool:
    return any(is_rule(line) for line in [each for each in lines[max(0, index - 3) : index] if each.strip()][-1:])


def _has_no_text(lines: list[str], heading: Line, limits: list[int]) -> bool:
    following = limits[bisect_right(limits, heading.index_in_file)]
    below = range(heading.end, following)
    return len(below) < 7 and all(says_nothing(lines[index]) or HEADING.match(lines[index]) for index in below)


def _above_footer(lines: list[str], header: Line) -> int:
    """The end of the last post: above the file's footer, if it has one, since new posts go above that."""
    start = max(header.index_in_file + 1, header.fields.end + 1)
    rule = next((index for index in reversed(range(start, len(lines))) if is_rule(lines[index])), None)
    if rule is None:
        return len(lines)
    below = [line for line in lines[rule + 1 :] if line.strip()]
    return rule if len(below) <= _LONGEST_FOOTER and all(re.match(_FOOTER, line) for line in below) else len(lines)


def _without_tail(lines: list[str], start: int, end: int) -> int:
    while end > start + 1 and says_nothing(lines[end - 1]):
        end -= 1
    return end
