"""Signatures, such as `— Wren, 2026-03-02`: lines that look like headers, and belong to the text above them."""

import re
from bisect import bisect_right

from board.document.blocks import HEADING, is_rule
from board.importing.handkept.lines import BULLET, DASH, ROW, Header, Line
from board.importing.handkept.words import as_name, is_written_as_name

# How far the next line with text is looked for.
_MOST_BLANK_LINES = 4


def is_signature(line: Line) -> bool:
    """Whether the line is a dash and a name, with perhaps a time or a role."""
    if line.level or len(line.parts.phrases) not in (1, 2) or not re.match(DASH, line.text):
        return False
    return bool(_name_in(line))


def with_signatures(headers: list[Header], signatures: list[Line], lines: list[str]) -> list[Header]:
    """Take the author or date that a header lacks from the signature that ends its post."""
    signed = list(headers)
    starts = [header.line.index_in_file for header in headers]
    are_starts = set(starts)
    for signature in signatures:
        position = bisect_right(starts, signature.index_in_file) - 1
        if position < 0 or not _ends_text(signature, lines, are_starts):
            continue
        header = headers[position]
        fields = header.line.fields
        if not header.author:
            fields = fields._replace(author=_name_in(signature))
        if not (header.line.moment.is_known or header.date_above):
            fields = fields._replace(moment=signature.moment)
        signed[position] = header._replace(line=header.line._replace(fields=fields))
    return signed


def without_closing_names(headers: list[Header], lines: list[str]) -> list[Header]:
    """Drop the headers that only repeat the author's name at the end of a post, or repeat its heading.

    They are signatures without a dash.
    """
    starts = {header.line.index_in_file for header in headers}

    def is_closing(header: Header, before: Header) -> bool:
        line = header.line
        is_only_a_name = len(line.parts.phrases) == 1 and header.who and not (header.who.to or header.who.aside)
        if line.level or line.markup in (BULLET, ROW) or not is_only_a_name or header.author != before.author:
            return False
        is_same_time = line.moment.date == before.line.moment.date and line.moment.clock in (
            "",
            before.line.moment.clock,
        )
        if before.line.level and line.moment.date and is_same_time:
            return True
        return _ends_text(line, lines, starts, is_heading_an_end=False)

    return [
        each for position, each in enumerate(headers) if not position or not is_closing(each, headers[position - 1])
    ]


def as_signatures(headers: list[Header], lines: list[str]) -> list[Header]:
    """Read the headers as signatures, and move each to the top of its post. Empty unless they end their posts."""
    ending = [not header.line.level and _ends_text(header.line, lines, set()) for header in headers]
    if all(is_signature(header.line) for header in headers):
        are_signatures = any(ending)
    else:
        are_signatures = all(ending) and all(len(header.line.parts.phrases) == 1 for header in headers)
    if not are_signatures:
        return []
    moved: list[Header] = []
    start = 0
    for header in headers:
        line = header.line
        above = range(start, line.index_in_file)
        if moved:
            # What stands between a signature and the next rule or heading is a postscript.
            start = next((index for index in above if _is_break(lines[index])), start)
        else:
            start = max((index + 1 for index in above if is_rule(lines[index]) or lines[index][:2] == "# "), default=0)
        with_text = (index for index in range(start, above.stop) if lines[index].strip() and not is_rule(lines[index]))
        start = next(with_text, above.start if moved else above.stop)
        if start == above.stop:
            return []
        fields = line.fields._replace(used_up=tuple(range(line.index_in_file, line.end)), end=line.end)
        moved.append(header._replace(line=line._replace(index_in_file=start, end=start, fields=fields)))
        start = line.end
    return moved


def _name_in(signature: Line) -> str:
    """The name in `— Wren` or `— Wren, for the web team`."""
    who = signature.parts.phrases[0]
    name = who.name or as_name(signature.text[who.span[0] : who.span[1]].partition(",")[0])
    return name if is_written_as_name(name) else ""


def _ends_text(line: Line, lines: list[str], starts: set[int], is_heading_an_end: bool = True) -> bool:
    """Whether the next thing below the line is a rule, a heading, a header or the end of the file."""
    below = range(line.end, min(line.end + _MOST_BLANK_LINES, len(lines)))
    index = next((index for index in below if lines[index].strip()), None)
    return index is None or index in starts or (_is_break if is_heading_an_end else is_rule)(lines[index])


def _is_break(line: str) -> bool:
    return is_rule(line) or HEADING.match(line) is not None
