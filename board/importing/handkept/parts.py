"""One line taken apart into what a header may hold: a time, a number, labelled parts, and phrases that may be names."""

import re
from typing import NamedTuple

from board.document.headers import MAX_HEADER_LENGTH
from board.document.names import MAX_ADDRESSEES, MAX_NAME, means_everyone
from board.importing.handkept.words import FILLERS, PART_OF_LABEL, Moment, as_name, combined, find_moment

# Stands in for each character that has been accounted for, so that the others keep their positions.
TAKEN = "\0"
_ARROW = r"-{1,2}>|={1,2}>|>>| > |[→⇒➜➔➡⟶↔⇄▶►]\ufe0f?"
_BACK_ARROW = r"←|<-"
_SEPARATOR = rf"{_ARROW}|{_BACK_ARROW}|[\0\[\]()<>【】（）|｜·•—–―：]|\*+|\B__|__\B|:(?!//)| -{{1,3}}(?= )| /+ | @ "
# From the first letter, digit or `@` to the last, with a full stop or the like.
_WORDS = r"[\w@#](?:.*[\w+])?[.!?]*"
_WHAT_IS_COUNTED = r"msg|message|entry|post|no\.?|round|turn|session|update|day|step|id"
_NUMBER = rf"(?i)(?:(?:{_WHAT_IS_COUNTED})[ _#-]{{0,2}}|#|[mq]-?(?=\d\d))?\d{{1,6}}[a-z]?\.?"
_NUMBER_BEFORE_WORDS = r"(?:#\d{1,6}|\d{1,6}\.) "
# `Wren to Kit`, `From Wren` or `Reply by Wren`.
_IN_WORDS = (
    r"(?i)(?:(?:\w+ )?(?P<label>from|by|от) )?(?P<author>.+?)(?: (?:to (?!do\b)|для |(?=@))(?P<to>.+?))?(?: on| at)?"
)
_BETWEEN_NAMES = r"\s*(?:[,&/+|;、]| and | (?=@))\s*"
_MOST_PHRASES = 12

Span = tuple[int, int]


class Phrase(NamedTuple):
    """The words between two separators. `gap` is what stands before them."""

    text: str
    start: int
    end: int
    gap: str

    @property
    def is_bracketed(self) -> bool:
        return self.gap.rstrip(" *`").endswith(("(", "（"))


class Who(NamedTuple):
    """A phrase read as an author, with what goes with it. `name` is empty if it cannot be one."""

    name: str
    span: Span
    to: tuple[str, ...] = ()
    # The phrase in brackets after the name.
    aside: Phrase | None = None
    is_labelled: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether an arrow or a label leaves no doubt that this is an author."""
        return bool(self.name and (self.to or self.is_labelled))


class Parts(NamedTuple):
    """All that `take_apart` finds in a line."""

    moment: Moment
    # Whether any words come before the time.
    is_time_late: bool
    number: str
    # Each phrase that is not otherwise accounted for, in order.
    phrases: list[Who]
    # Addressees under a label of their own.
    to: tuple[str, ...]
    # What the time, the number, the labels and those addressees take up.
    taken: list[Span]


def take_apart(line: str) -> Parts:
    text = line[:MAX_HEADER_LENGTH]
    taken: list[Span] = []
    moment, time_start = Moment(), 0
    # The date and the time of day may stand apart.
    for _ in range(2):
        found = find_moment(text)
        if found is None or not _is_set_apart(text, found.start, found.end):
            break
        if (moment.date and found.moment.date) or (moment.clock and found.moment.clock):
            break
        time_start = time_start if moment.is_known else found.start
        moment = combined(moment, found.moment)
        is_code = text[found.start - 1 : found.start] == text[found.end : found.end + 1] == "`"
        taken.append((found.start - is_code, found.end + is_code))
        text = without(text, taken)
    number, phrases = _without_number(_phrases(text), taken)
    whos, to = _whos(phrases, taken)
    is_time_late = any(who.span[0] < time_start for who in whos)
    return Parts(moment, is_time_late, number, whos, to, taken)


def without(text: str, spans: list[Span]) -> str:
    """The text with these spans overwritten by `TAKEN`."""
    for start, end in spans:
        text = text[:start] + TAKEN * (end - start) + text[end:]
    return text


def names_in(text: str) -> tuple[str, ...]:
    """The names in a list such as `Kit, @Moss & all`. Empty unless all of them can be names."""
    names = []
    for piece in re.split(_BETWEEN_NAMES, re.sub(r"\([^()]*\)|[\[\]*`]", "", text)):
        if words := re.search(_WORDS, piece):
            name = words[0].removeprefix("@").rstrip(".")
            names.append("all" if means_everyone(name) or name.lower() == "both" else as_name(name))
    return tuple(names[:MAX_ADDRESSEES]) if all(names) else ()


def labelled_name(text: str) -> str:
    """The text as a name, or nothing if it is too long. Under a label, words are a name however they look."""
    return text if len(text) <= MAX_NAME else ""


def _is_set_apart(text: str, start: int, end: int) -> bool:
    """Whether the time from `start` to `end` stands apart from the prose, unlike that in `Ship it by 2026-03-05`."""
    before = re.split(_SEPARATOR, text[:start])
    words = re.search(_WORDS, before[-1])
    after = re.split(_SEPARATOR, text[end:], maxsplit=1)[0]
    is_at_start = not any(re.search(r"\w", each) for each in before[:-1])
    if len([each for each in before if re.search(r"\w", each)]) > _MOST_PHRASES // 2:
        return False
    if words is None:
        return is_at_start or not re.search(r"\w", after) or not before[-1].strip()
    if words[0].lower() in FILLERS or words[0].lower() in PART_OF_LABEL or re.fullmatch(_NUMBER, words[0]):
        return True
    in_words = re.fullmatch(_IN_WORDS, words[0])
    # After a colon that ends no label, the subject has begun.
    is_in_subject = any(label.lower() not in PART_OF_LABEL for label in re.findall(r"(\w*)\W{0,2}: ", text[:start]))
    is_name = bool(in_words and names_in(in_words["author"])) and not is_in_subject
    return (is_name or before[-1].rstrip().endswith(",")) and not re.search(r"\w", after)


def _phrases(text: str) -> list[Phrase]:
    phrases: list[Phrase] = []
    start = gap_start = 0
    for separator in re.finditer(f"{_SEPARATOR}|$", text):
        if words := re.compile(_WORDS).search(text, start, separator.start()):
            phrases.append(Phrase(words[0], words.start(), words.end(), gap=text[gap_start : words.start()]))
            gap_start = words.end()
        start = separator.end()
    return phrases[:_MOST_PHRASES]


def _without_number(phrases: list[Phrase], taken: list[Span]) -> tuple[str, list[Phrase]]:
    for index, phrase in enumerate(phrases):
        # In `Fares (#12)` or `Closes: #12` it is part of the subject.
        is_reference = index > 0 and (phrase.is_bracketed or phrase.gap.strip() == ":")
        is_in_place = phrase.text[0] == "#" or index < (1 if phrase.text[0].isdigit() else 3)
        if is_in_place and not is_reference and re.fullmatch(_NUMBER, phrase.text):
            taken.append((phrase.start, phrase.end))
            return phrase.text.rstrip("."), phrases[:index] + phrases[index + 1 :]
    if phrases and (number := re.match(_NUMBER_BEFORE_WORDS, phrases[0].text)):
        first = phrases[0]
        taken.append((first.start, first.start + number.end()))
        rest = first._replace(text=first.text[number.end() :], start=first.start + number.end())
        return number[0].rstrip(". "), [rest, *phrases[1:]]
    return "", phrases


def _whos(phrases: list[Phrase], taken: list[Span]) -> tuple[list[Who], tuple[str, ...]]:
    whos = []
    labelled_to: tuple[str, ...] = ()
    rest = list(phrases)
    while rest:
        label, start = _take_label(rest), rest[0].start
        if label:
            start = label.start
            taken.append((label.start, label.end))
        part = PART_OF_LABEL[label.text.lower()] if label else ""
        if part == "to" and (addressed := _take_addressees(rest, is_labelled=True)):
            labelled_to += addressed[0]
            taken.append((start, addressed[1]))
        elif part == "subject":
            whos.append(Who("", (rest[0].start, rest[-1].end)))
            break
        elif not label and (rest[0].text.lower() in FILLERS or PART_OF_LABEL.get(rest[0].text.lower()) == "time"):
            filler = rest.pop(0)
            taken.append((filler.start, filler.end))
        else:
            whos.append(_take_who(rest, is_labelled=part == "author"))
    return whos, labelled_to


def _take_label(rest: list[Phrase]) -> Phrase | None:
    """Remove and return a leading label, as the `From` of `From: Wren`.

    A time's label is left: its value has been taken, and so does not follow it.
    """
    part = PART_OF_LABEL.get(rest[0].text.lower())
    if part in (None, "time") or len(rest) < 2 or not re.match(r"\*{0,2} ?[:：][^\0|]*$", rest[1].gap):
        return None
    return rest.pop(0)


def _take_who(rest: list[Phrase], is_labelled: bool) -> Who:
    first = rest.pop(0)
    if first.text.lower().startswith("to ") or re.search(_ARROW, first.gap):
        # Addressees without an author before them, as in `→ Kit`.
        to = names_in(re.sub("(?i)^to ", "", first.text))
        return Who("", (first.start, first.end), to)
    in_words = re.fullmatch(_IN_WORDS, first.text)
    assert in_words is not None
    to = names_in(in_words["to"] or "")
    name = as_name(in_words["author"] if to or not in_words["to"] else first.text)
    if is_labelled and not name:
        name, to = labelled_name(first.text), ()
    who = Who(name, (first.start, first.end), to if name else (), is_labelled=is_labelled)
    if not name:
        return who
    if in_words["label"] and in_words["label"].lower() == "from" and in_words.start("label") == 0:
        who = who._replace(is_labelled=True)
    if rest and rest[0].is_bracketed and TAKEN not in rest[0].gap:
        who = who._replace(aside=rest.pop(0))
    if rest and re.search(f"{_ARROW}|{_BACK_ARROW}", rest[0].gap):
        return _with_addressees(who, rest)
    return who


def _with_addressees(who: Who, rest: list[Phrase]) -> Who:
    """`who` with the addressees taken from `rest`, which starts after an arrow."""
    is_backwards = re.search(_BACK_ARROW, rest[0].gap) and not re.search(_ARROW, rest[0].gap)
    remaining = list(rest)
    addressed = _take_addressees(remaining, is_labelled=_take_label(remaining) is not None)
    if addressed is None:
        return who
    rest[:] = remaining
    to, end = addressed
    if is_backwards:
        return who._replace(name=to[0], to=(who.name,), span=(who.span[0], end))
    return who._replace(to=to, span=(who.span[0], end))


def _take_addressees(rest: list[Phrase], is_labelled: bool) -> tuple[tuple[str, ...], int] | None:
    """The names that `rest` starts with, and where they end."""
    to = names_in(rest[0].text)
    if not to and is_labelled and labelled_name(rest[0].text):
        to = (rest[0].text,)
    if not to:
        return None
    end = rest.pop(0).end
    while rest:
        if re.fullmatch(r"\||[\])*]* ?[,&+] ?[\[*]*", rest[0].gap) and names_in(rest[0].text):
            to += names_in(rest[0].text)
        elif rest[0].gap.strip() != "(" or len(rest[0].text.split()) > 2:
            break
        end = rest.pop(0).end
    return to, end
