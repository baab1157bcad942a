"""The lines of a file that could be headers: what each says, and what the headings and text around it add."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from board.document.blocks import FENCE, HEADING, BlockEnds, is_rule
from board.document.headers import MAX_HEADER_LENGTH
from board.document.names import means_everyone, name_key
from board.importing.handkept.parts import Parts, Who, labelled_name, names_in, take_apart
from board.importing.handkept.words import (
    Moment,
    combined,
    find_moment,
    has_placeholder,
    is_about_the_board,
    is_agent,
    is_written_as_name,
    part_of_field,
)

# The kinds of markup that a line can have.
HEADED, BOLD, BULLET, QUOTE, PLAIN, ROW = "heading", "bold", "bullet", "quote", "plain", "row"

# What a signature starts with.
DASH = r"[*_> ]*(?:[—–―~]|--(?!-))"
_BULLET = r"(?:[-*+]|\d{1,6}[.)]) +(?:\[[ xX]\] )?"
# Most lines of prose have none of these, and need not be taken apart.
_SIGN_OF_A_HEADER = r"[\d#*_:：\[(<>→←⇒➜➔➡⟶↔⇄▶►]|^(?:[—–―~]|--)"
_TAGS = r"</?(?:details|summary|b|strong|sub|small|br|a(?: [^<>]{0,100})?)/?>|<!--.{0,200}?-->|\\(?=[\W_]|$)"
# `**From:** Wren`, `- To: Kit` or `**Date**: 2026-03-02`.
_FIELD = r"[-*> ]*(?:[^\w\s*]{1,2} )?[*_]{0,2}(?P<label>\w[\w -]{0,23}?)[*_]{0,2} ?[:：][*_]{0,2}(?P<value>.*)"
_BETWEEN_FIELDS = r"(?: [|·•→—] | -> | {2,}| (?=\*\*))(?=[*_]{0,2}\w+[*_]{0,2}:)"
# As in `From: Wren on the laptop`.
_AFTER_A_NAME = r" (?:on|at|in|via|for|after|during) "
# As in `From: 12 to 40 tests`, or `Agent: none`.
_NO_SENDER = r"(?i)\d+ \w|(?:none|n/a|tbd|unknown)$"
_TABLE_RULE = r"\|?[\s:|-]*-[\s:|-]*"
_TEXT_COLUMNS = ("message", "msg", "text", "content", "note", "summary", "update", "entry", "comment", "action", "what")
_MOST_FIELD_LINES = 10
_MOST_WRAPPED_LINES = 4

# A header's strength, which is how much it says.
FULL = 9  # its author and more
COMPLETED = 6  # one of author and time, with the other in a heading above it
NAMED = 2  # only its author
TIMED = 1  # only its time


class Fields(NamedTuple):
    """What labelled lines, or the cells of a table, say of a post."""

    author: str = ""
    to: tuple[str, ...] = ()
    moment: Moment = Moment()
    subject: str = ""
    # The indexes of the lines that say nothing else, and the index after the last labelled line.
    used_up: tuple[int, ...] = ()
    end: int = 0


class Line(NamedTuple):
    """A line that could be a header, taken apart."""

    index_in_file: int
    # The index of the line after it. A header may be wrapped or underlined.
    end: int
    markup: str
    # A heading's level, and else 0.
    level: int
    # The line without its markup.
    text: str
    parts: Parts
    fields: Fields
    is_template: bool

    @property
    def moment(self) -> Moment:
        return combined(self.parts.moment, self.fields.moment)


class Header(NamedTuple):
    """A line taken as a post's header, with its author and the headings above it."""

    line: Line
    who: Who | None
    # The headings that it stands under, the nearest first.
    above: tuple[Line, ...]
    # Who the nearest of those says that it is by, or for.
    inherited: Who | None = None

    @property
    def author(self) -> str:
        own = self.line.fields.author or (self.who and self.who.name)
        return own or (self.inherited.name if self.inherited else "")

    @property
    def date_above(self) -> str:
        return next((heading.moment.date for heading in self.above if heading.moment.date), "")

    @property
    def strength(self) -> int:
        line = self.line
        has_author = bool(self.who or line.fields.author)
        is_addressed = bool(line.fields.to or line.parts.to or (self.who and self.who.is_plain))
        if has_author and (line.moment.is_known or is_addressed or line.fields.author or line.parts.number):
            return FULL
        if self.author and (line.moment.is_known or (has_author and self.date_above)):
            return COMPLETED
        return NAMED if has_author else TIMED if line.moment.is_known else 0


def possible_headers(lines: list[str]) -> Iterator[Line]:
    """The lines that could be headers: every heading, and every other line that is not indented or plain prose."""
    hidden = hidden_lines(lines)
    shown = ["" if index in hidden else line for index, line in enumerate(lines)]
    columns: list[str] = []
    read_up_to = 0
    for index, line in enumerate(shown):
        if index < read_up_to or not line.strip() or line.startswith(("  ", "\t")) or is_rule(line):
            continue
        below = shown[index + 1] if index + 1 < len(shown) else ""
        if line.startswith("|"):
            if re.fullmatch(_TABLE_RULE, below[:MAX_HEADER_LENGTH]):
                columns = [cell.strip("*_").lower() for cell in _cells(line)]
            elif row := _row(index, line, columns):
                yield row
            continue
        columns = []
        if not re.search(_SIGN_OF_A_HEADER, line) and not below.startswith(("==", "--")):
            continue
        found = _read_line(shown, index)
        read_up_to = max(found.end, found.fields.end)
        yield found


def hidden_lines(lines: list[str]) -> set[int]:
    """The indexes of the lines in fences and comments."""
    ends = BlockEnds(lines)
    hidden: set[int] = set()
    index = 0
    while index < len(lines):
        end = index
        if fence := FENCE.match(lines[index]):
            end = ends.of_fence(index, fence["fence"])
        elif lines[index].lstrip().startswith("<!--"):
            end = ends.of_comment(index)
        hidden.update(range(index, end))
        index = max(end, index + 1)
    return hidden


def plain_line(text: str, index: int) -> Line:
    return Line(index, index + 1, PLAIN, 0, text, take_apart(""), Fields(), is_template=False)


def _read_line(lines: list[str], index: int) -> Line:
    markup, level, text, end = _without_markup(lines, index)
    text = re.sub(_TAGS, "", text[:MAX_HEADER_LENGTH]).lstrip() + text[MAX_HEADER_LENGTH:]
    parts = take_apart(text)
    fields = Fields()
    # A labelled line that starts a block is a header only together with those below it.
    starts_block = index == 0 or not lines[index - 1].strip() or is_rule(lines[index - 1])
    # A paragraph such as `PS: soon` may stand above the block, and is the end of the post before it.
    starts_block &= any(lines[end : end + 1]) or fields_from(lines[index:end], 0) != fields
    if not level and starts_block and (block := fields_from(lines, index)).author and block.end > end:
        fields, text, parts, end = block, "", take_apart(""), index
    elif level or (markup == BOLD and text.rstrip().endswith("**") and not re.match(DASH, text)):
        fields = fields_from(lines, end)
    shown = " ".join([text[:MAX_HEADER_LENGTH], fields.author, *fields.to])
    return Line(index, end, markup, level, text, parts, fields, has_placeholder(re.sub("`[^`]*`", "", shown)))


def _without_markup(lines: list[str], index: int) -> tuple[str, int, str, int]:
    """Take the markup off a line. Returns the kind of markup, the heading's level, the text and the line's end."""
    line = lines[index].strip()
    below = lines[index + 1].rstrip() if index + 1 < len(lines) else ""
    if heading := HEADING.match(line):
        return HEADED, len(heading["hashes"]), line[heading.end() :].rstrip("# "), index + 1
    is_alone = index == 0 or not lines[index - 1].strip()
    if is_alone and len(below) > 3 and (not below.strip("=") or (not below.strip("-") and len(below) > len(line) / 2)):
        return HEADED, 1 if "=" in below else 2, line, index + 2
    markup = BOLD if re.match(r"[^\w*>-]{0,3}(?:\*\*|__)", line) else PLAIN
    if bullet := re.match(_BULLET, line):
        markup, line = BULLET, line[bullet.end() :]
    elif line.startswith(">"):
        markup, line = QUOTE, line.lstrip("> ")
    if line.startswith("**") and line.count("**") == 1:
        for last in range(index + 1, min(index + _MOST_WRAPPED_LINES, len(lines))):
            if not lines[last].strip():
                break
            if "**" in lines[last]:
                return markup, 0, " ".join([line, *map(str.strip, lines[index + 1 : last + 1])]), last + 1
    return markup, 0, line, index + 1


def fields_from(lines: list[str], start: int) -> Fields:
    """The fields in the labelled lines that begin at `start`, or after blank lines there."""
    fields = Fields()
    for index in range(start, min(start + _MOST_FIELD_LINES, len(lines))):
        line = re.sub(r"^[-*+>] +", "", lines[index].strip().removesuffix("\\"))
        if not line or (line[0] == "|" and re.fullmatch(_TABLE_RULE, line[:MAX_HEADER_LENGTH])):
            continue
        if line[0] == "|" and len(cells := _cells(line)) == 2:
            line = ": ".join(cells)
        pieces = [re.fullmatch(_FIELD, piece) for piece in re.split(_BETWEEN_FIELDS, line[:MAX_HEADER_LENGTH])]
        if not pieces[0] or line.startswith("#"):
            break
        before, is_used_up = fields, len(line) <= MAX_HEADER_LENGTH
        for piece in pieces:
            with_it = _with_field(fields, piece["label"], piece["value"]) if piece else fields
            is_used_up &= piece is not None and with_it != fields and _says_no_more(piece["value"], with_it)
            fields = with_it
        if fields != before:
            fields = fields._replace(end=index + 1, used_up=(*fields.used_up, index) if is_used_up else fields.used_up)
    return fields


def _with_field(fields: Fields, label: str, value: str) -> Fields:
    """The fields with this one added, or unchanged if it says nothing new."""
    part, value = part_of_field(label), value.strip()
    if part == "author" and not fields.author and re.fullmatch(r"\d{1,3}", value):
        return fields._replace(author=value)
    if part == "author" and not fields.author and (phrases := take_apart(value).phrases):
        start, end = phrases[0].span
        name = phrases[0].name or labelled_name(re.split(_AFTER_A_NAME, value[start:end])[0])
        author = value if has_placeholder(value) else "" if re.match(_NO_SENDER, name) else name
        return fields._replace(author=author, to=fields.to or phrases[0].to)
    if part == "to" and not fields.to:
        return fields._replace(to=names_in(value))
    if part == "time" and (found := find_moment(value)):
        return fields._replace(moment=combined(fields.moment, found.moment))
    if part == "subject" and not fields.subject:
        return fields._replace(subject=value)
    return fields


def _says_no_more(value: str, fields: Fields) -> bool:
    """Whether the fields hold every word of a labelled line's value. If not, the line must stay in the text."""
    found = find_moment(value) if fields.moment.is_known else None
    rest = value[: found.start] + value[found.end :] if found else value
    held = set(re.findall(r"\w+", " ".join([fields.author, *fields.to, fields.subject, "all and to"]).lower()))
    return held.issuperset(re.findall(r"\w+", rest.lower())) or means_everyone(rest.strip(" *"))


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip().strip("|"))]


def _row(index: int, line: str, columns: list[str]) -> Line | None:
    """A table's row as a possible header.

    None unless the table has columns for an author and for text, unlike one of locks or of who is here.
    """
    if not any(column in _TEXT_COLUMNS for column in columns):
        return None
    fields, others = Fields(), []
    for column, cell in zip([*columns, *[""] * line.count("|")], _cells(line), strict=False):
        with_it = _with_field(fields, column.partition(" ")[0], cell)
        if with_it == fields and cell:
            others.append(cell if column in ("", *_TEXT_COLUMNS) else f"{column}: {cell}")
        fields = with_it
    if not fields.author:
        return None
    return Line(index, index + 1, ROW, 0, "\n".join(others), take_apart(""), fields, has_placeholder(fields.author))


def headings_above(lines: Sequence[Line]) -> dict[int, tuple[Line, ...]]:
    """By the index of each line, the headings that it stands under, the nearest first."""
    above = {}
    chain: tuple[Line, ...] = ()
    for line in lines:
        if line.level:
            chain = tuple(heading for heading in chain if heading.level < line.level)
        above[line.index_in_file] = chain
        if line.level:
            chain = (line, *chain)
    return above


def with_authors_from_above(headers: list[Header], known: set[str]) -> list[Header]:
    """Let headers inherit an author from the heading above them, in a file with a heading for each agent.

    One heading over all posts is more likely a title.
    """
    parents = {header.above[0].index_in_file: header.above[0] for header in headers if header.above}
    # A heading of the largest size with text of its own is the file's title, or part of a post.
    with_posts_first = {
        each.above[0].index_in_file
        for each in headers
        if each.above and each.line.index_in_file <= each.above[0].end + 1
    }
    owners = {
        index: owner
        for index, parent in parents.items()
        if (owner := _owner_of(parent)) and (parent.level > 1 or index in with_posts_first or is_agent(owner.name))
    }
    if len({name_key(owner.name) for owner in owners.values()}) < 2 or len(owners) < len(parents) / 2:
        owners = {
            index: owner
            for index, owner in owners.items()
            if parents[index].level > 1 and (owner.to or name_key(owner.name) in known or is_agent(owner.name))
        }
    return [
        header._replace(inherited=owners.get(header.above[0].index_in_file)) if header.above else header
        for header in headers
    ]


def _owner_of(heading: Line) -> Who | None:
    if heading.parts.to and not heading.parts.phrases:
        return Who("", (0, 0), heading.parts.to)
    first = next(iter(heading.parts.phrases), None)
    is_an_owner = first and (first.to or is_written_as_name(first.name)) and not is_about_the_board(heading.text)
    return first if is_an_owner and not heading.moment.is_known else None


def with_titles(headers: list[Header], lines: list[str]) -> list[Header]:
    """Make the heading above each header its subject, if every header is a line right under one of its own."""

    def has_title(header: Header) -> bool:
        line = header.line
        if line.level or not (header.above and header.who) or (len(line.parts.phrases) > 1 and line.markup != BOLD):
            return False
        title = header.above[0]
        is_right_above = line.index_in_file - title.end < 3 and not any(lines[title.end : line.index_in_file])
        return is_right_above and bool(title.parts.phrases) and (title.level > 1 or line.markup != BOLD)

    def with_title(header: Header) -> Header:
        title, *above = header.above
        fields = header.line.fields._replace(subject=title.text, moment=combined(header.line.moment, title.moment))
        line = header.line._replace(index_in_file=title.index_in_file, level=title.level, fields=fields)
        return header._replace(line=line, above=tuple(above))

    return list(map(with_title, headers)) if all(map(has_title, headers)) else headers
