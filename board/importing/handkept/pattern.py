"""Finding the headers of a file: by the kind of line that it repeats, or by the user's regular expression."""

import re
from collections import Counter, defaultdict
from math import sqrt
from string import digits
from typing import NamedTuple

from board.document.blocks import HEADING
from board.document.names import name_key
from board.errors import InvalidInput
from board.importing.handkept.authors import Usage, author_among, choose_authors, is_spoken_of, usage_in
from board.importing.handkept.examples import without_examples
from board.importing.handkept.lines import (
    BOLD,
    BULLET,
    COMPLETED,
    FULL,
    HEADED,
    NAMED,
    PLAIN,
    QUOTE,
    ROW,
    Fields,
    Header,
    Line,
    fields_from,
    headings_above,
    hidden_lines,
    plain_line,
    possible_headers,
    with_authors_from_above,
    with_titles,
)
from board.importing.handkept.parts import Who, names_in
from board.importing.handkept.signatures import as_signatures, is_signature, with_signatures, without_closing_names
from board.importing.handkept.words import Moment, find_moment, is_agent

# How likely a line with each markup is to be a header, and not part of a post's text.
_WEIGHT = {HEADED: 1.0, BOLD: 0.8, BULLET: 0.6, PLAIN: 0.6, QUOTE: 0.4, ROW: 0.2}

# Each name that is looked for in the whole text takes a pass over it.
_MOST_NAMES = 20

# The named groups that `--header` may have.
_GROUPS = ("author", "time", "date", "to", "subject", "number", "text")
EXAMPLE = r"--header '^### (?P<time>\S+) (?P<author>\w+): (?P<subject>.*)'"


class Pattern(NamedTuple):
    """The headers that were found in a file."""

    # In the order of the file.
    headers: list[Header]
    # Headings and templates that are no headers. A post may end at one.
    others: list[Line]
    # Whether the headers say so much that the file can be nothing but a board.
    is_clear: bool


def find_pattern(lines: list[str]) -> Pattern:
    """Find the headers by the kind of line that the file repeats. There are none if no such line could be one."""
    possible = list(possible_headers(lines))
    signatures = [line for line in possible if is_signature(line)]
    pattern = _pattern_among([line for line in possible if not is_signature(line)], lines)
    if len(pattern.headers) < len(signatures) / 2:
        # The posts have no headers, and only their signatures tell them apart.
        return _pattern_among(possible, lines)
    return pattern._replace(headers=with_signatures(pattern.headers, signatures, lines))


def _pattern_among(possible: list[Line], lines: list[str]) -> Pattern:
    above = headings_above(possible)
    text = "\n".join(lines)
    usage = usage_in(possible, text)
    kinds = defaultdict(list)
    for line in possible:
        if not line.is_template and (kind := _kind_of(line)):
            kinds[kind].append(line)
    families = [_family_of(members, shape, above, usage, text) for (_, _, shape), members in kinds.items()]
    under_full = _under_full_headings(families, above)
    families = [[header for header in family if header.line.index_in_file not in under_full] for family in families]

    main = max(families, key=_score, default=[])
    if not _score(main):
        return Pattern([], [], is_clear=False)
    headers = without_examples(_with_stragglers(main, families, possible, above, under_full, usage.names), lines)
    headers = as_signatures(headers, lines) or with_titles(without_closing_names(headers, lines), lines)
    headers = _without_guesses_beside_labels(headers, usage.names)
    taken = {header.line.index_in_file for header in headers}
    others = [line for line in possible if line.index_in_file not in taken and (line.level or line.is_template)]
    return Pattern(headers, others, is_clear=_usual_strength(main) >= COMPLETED)


def compiled(expression: str) -> re.Pattern[str]:
    """Compile the expression given with `--header`. Raises `InvalidInput` if it or its groups are wrong."""
    advice = f"The groups are {', '.join(_GROUPS)}, as in: {EXAMPLE}"
    try:
        pattern = re.compile(expression)
    except (re.error, OverflowError, RecursionError) as error:
        raise InvalidInput("bad-usage", f"--header is no regular expression: {error}. {advice}") from None
    if unknown := [name for name in pattern.groupindex if name not in _GROUPS]:
        raise InvalidInput("bad-usage", f'--header has a group "{unknown[0]}". {advice}')
    if not pattern.groupindex:
        raise InvalidInput("bad-usage", f"--header has no named group. {advice}")
    return pattern


def match_pattern(lines: list[str], pattern: re.Pattern[str]) -> Pattern:
    """Find the headers by the user's regular expression."""
    hidden = hidden_lines(lines)
    by_index = {line.index_in_file: line for line in possible_headers(lines) if line.level}
    matched = set()
    for index, text in enumerate(lines):
        if index not in hidden and text.strip() and (match := pattern.search(text)):
            groups = {name: (match.groupdict().get(name) or "").strip() for name in _GROUPS}
            heading = HEADING.match(text)
            line = plain_line(f"{groups['text']}{text[match.end() :]}".strip(), index)
            by_index[index] = line._replace(
                level=len(heading["hashes"]) if heading else 0,
                parts=line.parts._replace(number=groups["number"]),
                fields=_fields_of_match(groups, below=fields_from(lines, index + 1) if heading else Fields()),
            )
            matched.add(index)
    ordered = [by_index[index] for index in sorted(by_index)]
    above = headings_above(ordered)
    headers = [Header(by_index[index], None, above[index]) for index in sorted(matched)]
    others = [line for line in ordered if line.index_in_file not in matched]
    return Pattern(with_authors_from_above(headers, known=set()), others, is_clear=True)


def _kind_of(line: Line) -> tuple[str, int, str] | None:
    """The line's markup, level and shape, which lines of one kind share. None if it cannot be a header."""
    parts = line.parts
    if line.fields.author:
        shape = "labelled"
    elif parts.moment.is_known:
        shape = "time later" if parts.is_time_late else "time first"
    elif any(who.is_plain for who in parts.phrases[:2]):
        shape = "addressed"
    elif line.fields.moment.is_known:
        shape = "time below"
    elif _starts_with_a_name(line) or is_signature(line):
        shape = "numbered" if parts.number else "named"
    else:
        return None
    return line.markup, line.level, shape


def _starts_with_a_name(line: Line) -> bool:
    named = next((who for who in line.parts.phrases[:2] if who.name), None)
    if named is None or line.level:
        return named is not None
    is_first = named is line.parts.phrases[0]
    return is_first and re.match(r"[:：\]>*]| ?\(", line.text[named.span[1] :]) is not None


def _family_of(
    lines: list[Line], shape: str, above: dict[int, tuple[Line, ...]], usage: Usage, text: str
) -> list[Header]:
    """A family: those lines of one kind that could be the file's headers."""
    choice, known = choose_authors(lines, usage), usage.names
    headers = [Header(line, who, above[line.index_in_file]) for line, who in zip(lines, choice.whos, strict=True)]
    headers = with_authors_from_above(headers, known)
    has_owners = sum(bool(header.inherited and header.inherited.name) for header in headers) > len(headers) / 2
    if has_owners and not choice.is_sure and shape == "time first" and not _take_turns(headers):
        headers = [header._replace(who=None) for header in headers]
    if shape in ("named", "numbered") and not (choice.is_sure or _is_conversation(headers, text)):
        return []
    if shape == "addressed":
        return _between_usual_names([header for header in headers if header.who and header.who.is_plain], known)
    if shape == "named" and not lines[0].level:
        return _without_labels([header for header in headers if header.who], known, text)
    needs_author = shape in ("named", "numbered") or (shape == "time later" and any(choice.whos))
    return [header for header in headers if header.who or not needs_author]


def _take_turns(headers: list[Header]) -> bool:
    """Whether each of a few names has many of the headers, as no subject would."""
    counts = Counter(name_key(header.who.name) for header in headers if header.who)
    return 1 < len(counts) <= sum(counts.values()) / 3


def _is_conversation(headers: list[Header], text: str) -> bool:
    """Whether bare names are authors, and not labels that each part of a document repeats.

    The sign is that people speak of each other.
    """
    counts = Counter(header.who.name for header in headers if header.who)
    if not 1 < len(counts) < sum(counts.values()):
        return False
    usual = counts.most_common(4)
    are_spoken_of = sum(text.count(name) > count for name, count in usual) >= len(usual) / 2
    parents = {header.above[0].index_in_file for header in headers if header.above and not header.date_above}
    return are_spoken_of or len(parents) < 2


def _without_labels(headers: list[Header], known: set[str], text: str) -> list[Header]:
    """Drop the headers that are only labels: `**Why:**` in a post looks like the `**Wren:**` above it."""
    counts = Counter(header.author for header in headers)
    agents = {name for name in counts if name_key(name) in known or is_agent(name)}
    if len(agents) < 2:
        return headers
    agents |= {name for name, count in counts.most_common(_MOST_NAMES) if text.count(name) > count}
    return [header for header in headers if header.author in agents]


def _between_usual_names(headers: list[Header], known: set[str]) -> list[Header]:
    """Keep the headers with a likely agent at one end of their arrow, since `JSON → YAML` has an arrow too."""
    ends = [(header.who.name, *header.who.to) if header.who else () for header in headers]
    counts = Counter(name_key(name) for names in ends for name in names)

    def is_usual(name: str) -> bool:
        return counts[name_key(name)] > 1 or name_key(name) in known or is_agent(name)

    return [header for header, names in zip(headers, ends, strict=True) if any(map(is_usual, names))]


def _under_full_headings(families: list[list[Header]], above: dict[int, tuple[Line, ...]]) -> set[int]:
    """The lines, other than headings, that are text of a post whose heading leaves no doubt."""
    full = {
        header.line.index_in_file
        for family in families
        if len(family) > 1
        for header in family
        if header.line.level and header.strength == FULL
    }
    return {
        header.line.index_in_file
        for family in families
        for header in family
        if not header.line.level and any(heading.index_in_file in full for heading in above[header.line.index_in_file])
    }


def _usual_strength(family: list[Header]) -> int:
    return sorted(header.strength for header in family)[len(family) // 2]


def _score(family: list[Header]) -> float:
    if not family:
        return 0
    strength, markup = _usual_strength(family), family[0].line.markup
    is_too_few = len(family) == 1 and (strength < FULL or markup not in (HEADED, BOLD) or family[0].line.level == 1)
    return 0 if is_too_few else sqrt(len(family)) * strength * _WEIGHT[markup]


def _with_stragglers(
    main: list[Header],
    families: list[list[Header]],
    possible: list[Line],
    above: dict[int, tuple[Line, ...]],
    under_full: set[int],
    known: set[str],
) -> list[Header]:
    """The main family's headers, and those in other forms: headers drift, and each agent has habits of its own."""
    usual, usual_strength = main[0].line, _usual_strength(main)
    found = {header.line.index_in_file: header for header in main}
    for family in families:
        is_like_main = bool(family) and (family[0].line.markup, family[0].line.level) == (usual.markup, usual.level)
        is_strong = len(family) > 1 and family[0].line.markup == HEADED and _usual_strength(family) == FULL
        for header in family:
            if _is_sibling(header.line, usual):
                found.setdefault(header.line.index_in_file, header)
            elif header.strength == FULL and (is_strong or (is_like_main and usual.markup in (HEADED, BOLD))):
                is_sure = header.line.moment.clock or header.line.fields.author or len(family) > 1
                if is_sure:
                    found.setdefault(header.line.index_in_file, header)

    names = known | {name_key(header.author) for header in found.values()}
    names |= {name_key(name) for header in found.values() if header.who for name in header.who.to}
    for line in possible:
        index = line.index_in_file
        who = None if line.is_template or line.markup == ROW else author_among(line, names)
        who = who or _newcomer(line, usual)
        if _is_sibling(line, usual):
            # Even with no name, or its text would go to the author above it.
            found.setdefault(index, Header(line, None, above[index]))
        if who is None or (index in found and found[index].who):
            continue
        header = Header(line, who, above[index])
        if index in found or _is_straggler(header, usual, usual_strength, index in under_full, names):
            found[index] = header
    # A heading with posts under it and an author's name is the source of their author, and no post itself.
    sources = {header.above[0].index_in_file for header in main if header.inherited}
    return [found[index] for index in sorted(found.keys() - sources)]


def _newcomer(line: Line, usual: Line) -> Who | None:
    """A name that comes only once, in a heading that sets it in brackets as the usual ones do."""
    is_alike = line.level == usual.level > 0 and line.text[:1] == usual.text[:1] == "[" and not line.is_template
    first = next(iter(line.parts.phrases), None)
    return first if is_alike and first and first.name and first.span[0] == 1 and not usual.moment.is_known else None


def _is_sibling(line: Line, usual: Line) -> bool:
    """Whether the line is a heading of the usual size, with a date, addressees, or a number as the others have."""
    if not line.level or line.level != usual.level or line.is_template:
        return False
    counted = line.parts.number.rstrip(digits).lower()
    is_next = any(map(str.isalpha, counted)) and counted == usual.parts.number.rstrip(digits).lower()
    is_dated = line.moment.date and (usual.moment.is_known or not line.parts.is_time_late)
    return bool(is_dated or is_next or line.fields.to)


def _without_guesses_beside_labels(headers: list[Header], known: set[str]) -> list[Header]:
    """Where `From:` lines name the authors, a heading is a subject. It gives no name but one that is beyond doubt."""
    if sum(bool(header.line.fields.author) for header in headers) < len(headers) / 2:
        return headers
    return [
        header._replace(who=None)
        if header.who and not header.who.is_plain and name_key(header.who.name) not in known
        else header
        for header in headers
    ]


def _is_straggler(header: Header, usual: Line, usual_strength: int, is_under_full: bool, names: set[str]) -> bool:
    """Whether a line outside the main family, with the name of one of the authors, is a header too."""
    line, who = header.line, header.who
    assert who is not None
    has_same_markup = (line.markup, line.level) == (usual.markup, usual.level)
    if line.markup == HEADED:
        if line.level > usual.level > 0 and not line.moment.is_known and not line.fields.author:
            # It is a heading in a post's text, unless it is from one author to others.
            return bool(who.to) and all(name == "all" or name_key(name) in names for name in who.to)
        is_first = who is line.parts.phrases[0]
        return line.level > 1 and (header.strength == FULL or (has_same_markup and is_first))
    if line.markup == BOLD and line.moment.is_known:
        # Not a sentence or a label's value with a name in it, as in `**Wren (2026-03-02)** found it`.
        bold, _, after = line.text.partition("**")[2].partition("**")
        return (
            who.name in bold and not is_spoken_of(who, line) and (bold.endswith(":") or not re.match(" [a-z]", after))
        )
    if is_under_full or not has_same_markup:
        return False
    return line.moment.is_known or (header.strength == FULL and line.markup == BOLD) or usual_strength == NAMED


def _fields_of_match(groups: dict[str, str], below: Fields) -> Fields:
    """The fields from a match's groups, and else from the labelled lines below. An overruled line stays in the text."""
    written = f"{groups['date']} {groups['time']}".strip()
    found = find_moment(written)
    to = names_in(groups["to"]) or tuple(filter(None, map(str.strip, re.split(r"[,|&]", groups["to"]))))
    author, subject = groups["author"], groups["subject"]
    moment = found.moment if found else Moment(aside=written)
    pairs = [(author, below.author), (to, below.to), (written, below.moment.is_known), (subject, below.subject)]
    is_overruled = any(ours and theirs for ours, theirs in pairs)
    return Fields(
        author or below.author,
        to or below.to,
        moment if any(moment) else below.moment,
        subject or below.subject,
        used_up=() if is_overruled else below.used_up,
    )
