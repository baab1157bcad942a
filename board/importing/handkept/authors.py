"""Decides which phrase of a header is its author. One header cannot say, but many of a kind can: names come again."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from board.document.names import name_key
from board.importing.handkept.lines import Line
from board.importing.handkept.parts import Who
from board.importing.handkept.words import NOT_NAMES, as_name, is_agent, is_model, is_written_as_name

# The places that an author may have among a header's phrases, the likeliest first.
_PLACES = ("first", "second", "third", "last", "in brackets", "first word")
# In so few headers, no name need come twice.
_FEW = 4
# What stands before the name of someone who is not the author.
_BEFORE_ANOTHER = r"(?i)\b(?:re|owner|assignee|next|attn)\W{0,2}:\W{0,4}$"
_HANDLE = r"[\d_]|[a-z][A-Z]"
# A word in small letters that is no part of a path, a branch or code.
_PLAIN_WORD = r"(?<!\S)[a-z]{3,20}(?=[,.;:!?]?(?!\S))"


class Usage(NamedTuple):
    """How the whole file uses words."""

    # The keys of the names that are labelled as such, mentioned with an `@`, or at both ends of some arrows.
    names: set[str]
    # The words that it writes in small letters. With a capital, such a word more likely opens a subject.
    plain_words: set[str]


class Choice(NamedTuple):
    """The author of each header, or None. `is_sure` if more than the look of the words says so."""

    whos: list[Who | None]
    is_sure: bool = False


def usage_in(lines: Sequence[Line], text: str) -> Usage:
    names = {name_key(name) for name in re.findall(r"(?<![\w.`/])@([\w-]{1,40})", text)}
    senders: set[str] = set()
    addressees: set[str] = set()
    for line in lines:
        names.update(map(name_key, (line.fields.author, *line.fields.to, *line.parts.to)))
        for who in line.parts.phrases[:2]:
            if who.is_plain:
                (names if who.is_labelled or "all" in who.to else senders).add(name_key(who.name))
                addressees.update(map(name_key, who.to))
    return Usage((names | (senders & addressees)) - {""}, set(re.findall(_PLAIN_WORD, text)))


def choose_authors(lines: Sequence[Line], usage: Usage) -> Choice:
    """Choose the author of each of these headers, which are all of one kind."""
    best: tuple[tuple[bool, ...], list[Who | None]] = ((), [None] * len(lines))
    for place in _PLACES:
        whos = [_at(place, line) for line in lines]
        rank = _rank(place, whos, lines, usage.names)
        if rank > best[0]:
            best = rank, whos
    rank, whos = best
    usual = {name for name, count in Counter(name_key(who.name) for who in whos if who).items() if count > 1}
    have_arrows = any(rank[:1])
    chosen = [
        who if who and who.is_plain and have_arrows else _checked(who, line, usual, usage, len(lines))
        for who, line in zip(whos, lines, strict=True)
    ]
    return Choice(chosen, is_sure=any(rank[:2]))


def author_among(line: Line, names: Collection[str]) -> Who | None:
    """The first of the line's phrases that is one of these names. This serves for a header of no usual kind."""
    for place in (*_PLACES[:3], "in brackets"):
        who = _at(place, line)
        # Further on in the line, `Wren's review` is what the post is about.
        if who and name_key(who.name) in names and (place == "first" or not is_spoken_of(who, line)):
            return who
    return None


def is_spoken_of(who: Who, line: Line) -> bool:
    return line.text.startswith((f"{who.name}'s", f"{who.name}’s"), who.span[0])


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
    before = line.text[: who.span[0]]
    is_subject = re.search(r"[^\W\d]: $", before) and " " in who.name and not (who.is_plain or is_agent(who.name))
    if is_subject or re.search(_BEFORE_ANOTHER, before):
        return None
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
    come_again = len(found) > 1 and len(names) <= 0.7 * len(found)
    if place == "first word":
        are_known = sum(name_key(who.name) in known or is_model(who.name) for who in found) >= len(whos) / 2
        is_capital = all(who.name[0].isupper() for who in found)
        are_usual = is_capital and 1 < len(names) <= len(found) / 3
        return (False, False, False) if are_known or are_usual else ()
    are_known = sum(name_key(who.name) in known or is_agent(who.name) for who in found) >= len(found) / 2
    # A few arrows may be those of subjects, such as `JSON → YAML`.
    are_plain = sum(who.is_plain for who in found) >= (0.4 if come_again or are_known else 0.7) * len(found)
    are_single_words = all(len(who.name.split()) == 1 for who in found)
    has_more = sum(len(line.parts.phrases) > 1 for line in lines) >= len(lines) / 2
    # Among many words that all differ, as in `Fares: …` and `Search: …`, only such as `wren-2` look like names.
    are_many_names = has_more and (len(names) < len(found) or all(re.search(_HANDLE, who.name) for who in found))
    may_be_few = place == "first" and are_single_words and (len(found) == len(whos) <= _FEW or are_many_names)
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


def _checked(who: Who | None, line: Line, usual: Collection[str], usage: Usage, count: int) -> Who | None:
    """The header's author, corrected if the usual place gave the wrong phrase.

    A header may have its parts in another order than its neighbours, or lack the author that they have.
    """
    if who and (who.is_labelled or name_key(who.name) in usual):
        return who
    if labelled := next((each for each in line.parts.phrases if each.name and each.is_labelled), None):
        return labelled
    if who and any(name_key(name) in usage.names or is_agent(name) for name in (who.name, *who.to)):
        return who
    if elsewhere := author_among(line, usual):
        return elsewhere
    if who is None:
        return None
    # Nothing but its place says that this is a name.
    if who.to:
        return who if any(name_key(name) in usual for name in who.to) else None
    if " " in who.name:
        return who if is_written_as_name(who.name) and (len(line.parts.phrases) > 1 or count <= _FEW) else None
    return None if who.name.istitle() and who.name.lower() in usage.plain_words else who
