"""Decides which phrase of a header is its author. One header cannot say, but many of a kind can: names come again."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from board.document.names import name_key
from board.importing.handkept.lines import Line
from board.importing.handkept.parts import Who
from board.importing.handkept.words import NOT_NAMES, as_name, is_agent

# The places that an author may have among a header's phrases, the likeliest first.
_PLACES = ("first", "second", "third", "last", "in brackets", "first word")
# In so few headers, no name need come twice.
_FEW = 4


class Choice(NamedTuple):
    """The author of each header, or None. `is_sure` if more than the look of the words says so."""

    whos: list[Who | None]
    is_sure: bool = False


def names_beyond_doubt(lines: Sequence[Line], text: str) -> set[str]:
    """The keys of the names that are labelled as such, mentioned with an `@`, or at both ends of some arrows."""
    names = {name_key(name) for name in re.findall(r"(?<![\w.`/])@([\w-]{1,40})", text)}
    senders: set[str] = set()
    addressees: set[str] = set()
    for line in lines:
        names.update(map(name_key, (line.fields.author, *line.fields.to, *line.parts.to)))
        for who in line.parts.phrases[:2]:
            if who.is_plain:
                (names if who.is_labelled or "all" in who.to else senders).add(name_key(who.name))
                addressees.update(map(name_key, who.to))
    return (names | (senders & addressees)) - {""}


def choose_authors(lines: Sequence[Line], known: Collection[str]) -> Choice:
    """Choose the author of each of these headers, which are all of one kind."""
    best: tuple[tuple[bool, ...], list[Who | None]] = ((), [None] * len(lines))
    for place in _PLACES:
        whos = [_at(place, line) for line in lines]
        rank = _rank(place, whos, lines, known)
        if rank > best[0]:
            best = rank, whos
    rank, whos = best
    usual = {name for name, count in Counter(name_key(who.name) for who in whos if who).items() if count > 1}
    chosen = [_checked(who, line, usual, known, len(lines)) for who, line in zip(whos, lines, strict=True)]
    return Choice(chosen, is_sure=any(rank[:2]))


def author_among(line: Line, names: Collection[str]) -> Who | None:
    """The first of the line's phrases that is one of these names. This serves for a header of no usual kind."""
    for place in _PLACES[:3]:
        who = _at(place, line)
        if who and name_key(who.name) in names:
            return who
    return None


def _at(place: str, line: Line) -> Who | None:
    # A tag such as `[INFO]` is not in every header, and must not move the others.
    phrases = [who for who in line.parts.phrases if not _is_tag(line, who)]
    if place == "in brackets":
        inside = re.search(r"\(([^()]+)\)", line.text[:200])
        name = as_name(inside[1].partition(",")[0]) if inside else ""
        return Who(name, (inside.start(1), inside.start(1) + len(name))) if inside and name else None
    position = {"second": 1, "third": 2, "last": len(phrases) - 1}.get(place, 0)
    if not 0 <= position < len(phrases):
        return None
    who = phrases[position]
    if place == "first word":
        word = line.text[who.span[0] : who.span[1]].split()[0].rstrip(",.")
        is_verb = word.endswith(("ed", "ing")) and len(word) > 4
        who = Who("" if is_verb else as_name(word), (who.span[0], who.span[0] + len(word)))
    return who if who.name else None


def _is_tag(line: Line, who: Who) -> bool:
    words = re.split(r"[\s_-]+", line.text[who.span[0] : who.span[1]].lower())
    return not who.name and all(word in NOT_NAMES for word in words)


def _rank(place: str, whos: Sequence[Who | None], lines: Sequence[Line], known: Collection[str]) -> tuple[bool, ...]:
    """How likely the phrases in this place are to be the authors. Higher is likelier, and empty means they are not."""
    found = [who for who in whos if who]
    if len(found) < 0.6 * len(whos):
        return ()
    names = {name_key(who.name) for who in found}
    are_plain = sum(who.is_plain for who in found) >= 0.4 * len(found)
    are_known = sum(name_key(who.name) in known or is_agent(who.name) for who in found) >= len(found) / 2
    if place == "first word":
        is_capital = all(who.name[0].isupper() for who in found)
        are_usual = is_capital and 1 < len(names) <= len(found) / 3
        return (False, False, False) if are_known or are_usual else ()
    come_again = len(found) > 1 and len(names) <= 0.7 * len(found)
    has_more = sum(len(line.parts.phrases) > 1 for line in lines) >= len(lines) / 2
    are_single_words = all(len(who.name.split()) == 1 for who in found)
    may_be_few = place == "first" and are_single_words and (len(found) <= _FEW or has_more)
    if not (are_plain or are_known or come_again or may_be_few):
        return ()
    # What is the same in every header may be the project's name, and what is in brackets is more often a role.
    is_likely = place != "in brackets"
    return (
        are_plain,
        are_known and is_likely,
        is_likely and len(names) > 1 and (come_again or place == "first"),
        is_likely,
    )


def _checked(who: Who | None, line: Line, usual: Collection[str], known: Collection[str], count: int) -> Who | None:
    """The header's author, corrected if the usual place gave the wrong phrase.

    A header may have its parts in another order than its neighbours, or lack the author that they have.
    """
    if who and (who.is_plain or name_key(who.name) in usual):
        return who
    if labelled := next((each for each in line.parts.phrases if each.name and each.is_labelled), None):
        return labelled
    if usual and (elsewhere := author_among(line, usual)):
        return elsewhere
    if who is None or name_key(who.name) in known or is_agent(who.name) or count <= _FEW:
        return who
    words = who.name.split()
    is_a_subject = len(words) > 1 and (len(line.parts.phrases) == 1 or words[-1].islower())
    return None if is_a_subject else who
