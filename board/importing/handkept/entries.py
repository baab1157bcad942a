"""The posts of a hand-kept file: what each says, where it ends, and their order in time."""

import re
from collections import Counter
from collections.abc import Collection
from hashlib import blake2s
from itertools import dropwhile, groupby, pairwise
from textwrap import dedent
from typing import NamedTuple

from board.document.blocks import is_rule
from board.importing.handkept.ends import post_ends
from board.importing.handkept.lines import HEADED, Header
from board.importing.handkept.parts import TAKEN, Span, Who, without
from board.importing.handkept.pattern import Pattern
from board.importing.handkept.words import NOT_NAMES, is_day_first, time_for_sorting

# What is left at the start and end of a subject once the parts beside it are gone.
_BEFORE_SUBJECT = r"^(?:[\s:：|｜·•—–―,;\])】）>→\ufe0f]|-+(?:\s|$|>)|/+ )+"
_AFTER_SUBJECT = r"(?:[\s:：|｜·•—–―,;\[(【（<→@]|(?<!\S)[-/]+)+$"

LONGEST_ASIDE = 80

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
    """The posts under the pattern's headers, in the file's order. None runs into a line whose index is in `stops`.

    A header with no text is no post.
    """
    headers = pattern.headers
    day_first = is_day_first(line.moment for header in headers for line in (header.line, *header.above))
    are_brackets_subjects = _are_brackets_subjects(headers)
    copies: Counter[str] = Counter()
    entries = []
    for header, end in zip(headers, post_ends(lines, pattern, stops), strict=True):
        line, start = header.line, header.line.index_in_file
        words = " ".join(" ".join(lines[start:end]).split())
        copies[words] += 1
        moment = line.moment if line.moment.date else line.moment._replace(date=header.date_above)
        below = [lines[index] for index in range(line.end, end) if index not in line.fields.used_up]
        below = list(dropwhile(lambda text: not text.strip(" |:-") or is_rule(text), below))
        bracket = header.who.aside if header.who and not are_brackets_subjects else None
        if bracket and (len(bracket.text) > LONGEST_ASIDE or (not below and len(line.parts.phrases) == 1)):
            # It is too long for an aside, or all that the post says.
            bracket = None
        opening = _opening(header, [(bracket.start, bracket.end)] if bracket else [])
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
        if entry.body.strip():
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
        taken.append(_span_of_name(header.who, line.text))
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


def _span_of_name(who: Who, text: str) -> Span:
    """The author's span, without words such as the last two of `Wren security review`, which are the subject."""
    start, end = who.span
    more = re.fullmatch(rf"{re.escape(who.name)}(?:['’]s)? (.+)", text[start:end])
    return (start, start + more.start(1)) if more and NOT_NAMES.issuperset(more[1].lower().split()) else who.span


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
