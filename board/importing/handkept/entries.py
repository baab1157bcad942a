"""The posts of a hand-kept file: what each says, where it ends, and their order in time."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection
from hashlib import blake2s
from itertools import dropwhile, groupby, pairwise
from textwrap import dedent
from typing import NamedTuple

from board.document.blocks import is_rule
from board.importing.handkept.lines import BOLD, HEADED, Header, Line
from board.importing.handkept.parts import TAKEN, Span, without
from board.importing.handkept.pattern import Pattern
from board.importing.handkept.words import is_about_the_board, is_day_first, time_for_sorting

# What is left at the start and end of a subject once the parts beside it are gone.
_BEFORE_SUBJECT = r"^(?:[\s:：|｜·•—–―,;\])】）>→\ufe0f]|-+(?:\s|$|>)|/+ )+"
_AFTER_SUBJECT = r"(?:[\s:：|｜·•—–―,;\[(【（<→@]|(?<!\S)[-/]+)+$"

_LONGEST_FOOTER = 3

_SAYS_NEWEST_FIRST = (
    r"(?i)\b(?:new(?:est)?|latest|most recent)\b[\w ]{0,24} (?:first|(?:at|on|to) (?:the )?top)\b|"
    r"reverse[ -]chronological|\bprepend"
)
# The year for dates without one. It is a leap year, so that each of them exists.
_SOME_YEAR = 2000


class Entry(NamedTuple):
    """One post. `line` and `last_line` count from 1."""

    line: int
    last_line: int
    author: str
    # Its time, as far as that is known: `2026-03-02 10:04 -05:00`, `2026-03-02`, `10:04` or nothing.
    written_time: str
    to: tuple[str, ...]
    # The subject, if there is one, and then the text.
    body: str
    number: str
    # What else the header says, such as a role in brackets.
    asides: tuple[str, ...]
    # A hash that is the same for the same words, wherever in whichever file they stand.
    key: str


def entries_of(lines: list[str], pattern: Pattern, stops: Collection[int] = ()) -> list[Entry]:
    """The posts under the pattern's headers, in the file's order. None runs into a line whose index is in `stops`."""
    headers = pattern.headers
    day_first = is_day_first(line.moment for header in headers for line in (header.line, *header.above))
    are_brackets_subjects = _are_brackets_subjects(headers)
    copies: Counter[str] = Counter()
    entries = []
    for header, end in zip(headers, _post_ends(lines, pattern, stops), strict=True):
        line, start = header.line, header.line.index_in_file
        words = " ".join(" ".join(lines[start:end]).split())
        copies[words] += 1
        moment = line.moment if line.moment.date else line.moment._replace(date=header.date_above)
        bracket = header.who.aside if header.who and not are_brackets_subjects else None
        opening = _opening(header, [(bracket.start, bracket.end)] if bracket else [])
        below = [lines[index] for index in range(line.end, end) if index not in line.fields.used_up]
        below = list(dropwhile(lambda text: not text.strip(" |:-") or is_rule(text), below))
        entry = Entry(
            line=start + 1,
            last_line=end,
            author=header.author,
            written_time=moment.written(day_first),
            to=_addressees(header),
            body="\n".join(filter(None, [line.fields.subject, opening, dedent("\n".join(below)).strip("\n")])),
            number=line.parts.number,
            asides=tuple(filter(None, (bracket and bracket.text, moment.aside))),
            key=blake2s(f"{copies[words]} {words}".encode(), digest_size=6).hexdigest(),
        )
        entries.append(entry)
    return entries


def oldest_first(entries: list[Entry], introduction: str) -> list[Entry]:
    """Sort the entries by age. `introduction` is the text above the first, which may say where new ones go."""
    ranks = _ranks(entries)
    steps = [later - earlier for earlier, later in pairwise(ranks) if later != earlier]
    falling, rising = sum(step < 0 for step in steps), sum(step > 0 for step in steps)
    is_newest_first = falling > rising if falling != rising else bool(re.search(_SAYS_NEWEST_FIRST, introduction))

    pairs = groupby(zip(ranks, entries, strict=True), key=lambda pair: pair[0])
    runs = [(rank, [entry for _, entry in run]) for rank, run in pairs]
    for position, (rank, run) in enumerate(runs):
        # Entries of one day go the way that their neighbours do.
        falls = {before > rank for before, _ in runs[max(0, position - 1) : position]}
        falls |= {rank > after for after, _ in runs[position + 1 : position + 2]}
        if falls.pop() if len(falls) == 1 else is_newest_first:
            run.reverse()
    if is_newest_first:
        runs.reverse()
    return [entry for _, run in sorted(runs, key=lambda each: each[0]) for entry in run]


def says_nothing(line: str) -> bool:
    text = line.strip()
    return not text.strip("=") or is_rule(text) or (text.startswith("<!--") and text.endswith("-->"))


def _ranks(entries: list[Entry]) -> list[float]:
    """A sort key for each entry: its time, or else its number. An entry with neither stays beside the one above it."""
    years = [int(entry.written_time[:4]) for entry in entries if re.match(r"\d{4}-", entry.written_time)]
    year = max(years, default=_SOME_YEAR)
    times = [time_for_sorting(entry.written_time, year) for entry in entries]
    known = [time.timestamp() if time else None for time in times]
    # A date without a time of day is not midnight, so it stays beside the other entries of its day.
    neighbours = list(pairwise(range(len(entries))))
    for one, other in [*neighbours, *((later, earlier) for earlier, later in reversed(neighbours))]:
        date = entries[other].written_time
        if date and ":" not in date and entries[one].written_time.startswith(date):
            known[other] = known[one]
    if len(set(known)) < 2:
        known = [float(digits[0]) if (digits := re.search(r"\d{1,9}", entry.number)) else None for entry in entries]
    last = next((rank for rank in known if rank is not None), 0.0)
    ranks = []
    for rank in known:
        last = last if rank is None else rank
        ranks.append(last)
    return ranks


def _addressees(header: Header) -> tuple[str, ...]:
    line = header.line
    without_author = next((who.to for who in line.parts.phrases[:2] if who.to and not who.name), ())
    own = line.fields.to or (header.who.to if header.who else without_author) or line.parts.to
    return own or (header.inherited.to if header.inherited else ())


def _are_brackets_subjects(headers: list[Header]) -> bool:
    """Whether the brackets after this file's authors hold subjects, as in `Wren (Fares table)`.

    In `Wren (main)` they hold a role, which comes again.
    """
    whos = [(header.who, header.line) for header in headers if header.who]
    alone = [who.aside.text for who, line in whos if who.aside and len(line.parts.phrases) == 1]
    has_words = any(len(text.split()) > 1 for text in alone)
    return has_words and len(alone) > len(whos) / 2 and len(set(alone)) > 0.7 * len(alone)


def _opening(header: Header, more_taken: list[Span]) -> str:
    """What is left of the header's line: its subject, and on a second line any text after a bold one."""
    line = header.line
    taken = [*line.parts.taken, *more_taken]
    if header.who and line.fields.author in ("", header.who.name):
        taken.append(header.who.span)
    elif not header.who:
        taken += [who.span for who in line.parts.phrases[:2] if who.to and not who.name]
    if not taken and line.markup != HEADED:
        return line.text
    text = without(line.text, taken)
    pieces = []
    is_in_bold = False
    for piece in re.split(f"{TAKEN}+", text):
        pieces += _trimmed(piece, is_in_bold)
        is_in_bold ^= piece.count("**") % 2 == 1
    return "\n".join(piece for piece in pieces if re.search(r"\w", piece))


def _trimmed(piece: str, is_in_bold: bool) -> list[str]:
    """The piece without the signs around it, and split after the bold text that it starts with."""
    runs = piece.split("**")
    # Every other run is in bold. Those at the start that have only signs are passed over.
    for index, run in enumerate(runs):
        is_bold = (index % 2 == 0) == is_in_bold
        if is_bold and _bare(run):
            return [_bare(run), _bare("**".join(runs[index + 1 :]))]
        if not is_bold and re.sub(_BEFORE_SUBJECT, "", run):
            rest = "**".join(runs[index:])
            return [_bare(rest.removesuffix("**") if rest.count("**") % 2 else rest)]
    return []


def _bare(text: str) -> str:
    text = re.sub(_BEFORE_SUBJECT, "", text)
    # Only so much is looked at, or a long run of such signs would take long.
    text = text[:-40] + re.sub(_AFTER_SUBJECT, "", text[-40:])
    for opening, closing in ("[]", "()"):
        if text.startswith(opening) and text.endswith(closing) and text.count(closing) == 1:
            return text[1:-1]
        if text.count(closing) > text.count(opening):
            before, _, after = text.partition(closing)
            text = text if opening in before else f"{before}{after}".strip()
    return text


def _post_ends(lines: list[str], pattern: Pattern, stops: Collection[int]) -> list[int]:
    """For each header, the index of the line after its post."""
    starts = [header.line.index_in_file for header in pattern.headers]
    are_ruled_off = sum(_follows_rule(lines, start) for start in starts) > len(starts) / 2
    grouping = {header.above[0].index_in_file for header in pattern.headers if header.above}
    limits = sorted({*starts, *stops, len(lines)})
    ends = [limits[bisect_right(limits, start)] for start in starts]
    for other in pattern.others:
        index = other.index_in_file
        position = bisect_right(starts, index) - 1
        if position < 0 or index >= ends[position]:
            continue
        opens_text = index - starts[position] < 3 and not "".join(lines[starts[position] + 1 : index]).strip()
        is_set_apart = _follows_rule(lines, index) or _has_no_text(lines, other, limits)
        is_inside = not is_set_apart and (are_ruled_off or (opens_text and pattern.headers[position].line.level > 0))
        if _ends_post(other, pattern.headers[position], index in grouping, is_inside):
            ends[position] = index
    if starts and ends[-1] == len(lines):
        ends[-1] = _above_footer(lines, pattern.headers[-1].line, are_ruled_off)
    return [_without_tail(lines, start, end) for start, end in zip(starts, ends, strict=True)]


def _ends_post(other: Line, header: Header, has_posts_under_it: bool, is_inside: bool) -> bool:
    """Whether the heading or template `other` ends the post under `header`.

    `is_inside` is true if it opens the post's text, or lacks the rule that sets this file's posts apart.
    """
    level = header.line.level
    if other.is_template and (other.markup, other.level) == (header.line.markup, level) and level:
        return True
    if not other.level or (level and other.level > level):
        return False
    if is_about_the_board(other.text):
        return True
    if is_inside or other.level == level:
        return False
    if level or header.line.markup != BOLD:
        return True
    # Under a bold header, a heading is often part of the text.
    is_next_section = bool(header.above) and 1 < other.level <= header.above[0].level
    return is_next_section or (has_posts_under_it and other.level < 3)


def _follows_rule(lines: list[str], index: int) -> bool:
    return any(is_rule(line) for line in [each for each in lines[max(0, index - 3) : index] if each.strip()][-1:])


def _has_no_text(lines: list[str], heading: Line, limits: list[int]) -> bool:
    following = limits[bisect_right(limits, heading.index_in_file)]
    return following - heading.end < 5 and all(map(says_nothing, lines[heading.end : following]))


def _above_footer(lines: list[str], header: Line, are_ruled_off: bool) -> int:
    """The end of the last post: above the file's footer, if it has one, since new posts go above that."""
    start = max(header.index_in_file + 1, header.fields.end + 1)
    rule = next((index for index in reversed(range(start, len(lines))) if is_rule(lines[index])), None)
    if rule is None:
        return len(lines)
    below = [line for line in lines[rule + 1 :] if line.strip()]
    is_footer = len(below) <= _LONGEST_FOOTER and (are_ruled_off or all(line[0] in "*_<(" for line in below))
    return rule if is_footer else len(lines)


def _without_tail(lines: list[str], start: int, end: int) -> int:
    while end > start + 1 and says_nothing(lines[end - 1]):
        end -= 1
    return end
