"""Reads what a plan says of a task in so many words: what it follows or reviews, whom it is for, and its priority."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from board.importing.plans.references import Named, Names
from board.importing.plans.sections import rank_of
from board.importing.plans.titles import code_masked, read_field

FOLLOWS = (
    r"depende de|dépend de|зависит от"
    r"|after|depends(?: on| upon)?|dependent on|depending on|dependency|dependencies|deps?|needs|requires|blocked[ -]by"
    r"|prerequisites?|prereqs?|waits? (?:for|on)|follows"
    r"|depends[_-]?on|blockedby|依赖于?|依賴|依存|前置(?:任务|依赖)?"
)
FOLLOWS_FIELD = re.compile(rf"(?:task )?(?:{FOLLOWS})(?: \(.*\))?|依赖关系|依存関係|의존성|dependencias|dependências")
_BRACKETS = re.compile(r"[(\[（]([^()\[\]（）]*)[)\]）](?!\()")
_CLAUSE = re.compile(rf"(?i)\s*(?:(?P<follows>{FOLLOWS})|(?P<reviews>reviews)|(?P<priority>priority))(?:[:：]\s*|\s+)")
_IN_PROSE = re.compile(rf"(?i)(?<![a-z])(?P<word>{FOLLOWS})[*_]{{0,2}}(?P<colon>[:：])?[*_]{{0,2}}\s?")
_BESIDE = re.compile(r"(?i)(?<!not )(?<!not run in )\b(?:parallel (?:with|to)|paralelo co[nm]) ")
_SIDE_BY_SIDE = re.compile(
    r" (?:touch different files and can run |(?:be \w+|proceed|happen) )?(?:in parallel|are independent)\b"
    r"(?P<with> (?:with|to|of)(?! each other))?"
)
_DENIED = re.compile(r"(?i)(?:\bnot?|n't|\bnever|\bnothing|\bwithout|\bwhich|\bthat|\d)\s+(?:\w+ )?$")
_RELATION = re.compile(
    r"(?i)(?P<forward>-+>|→|⟶|=>|\bblocks?\b|\bbefore\b)|\b(?:depends? on|requires?|needs?|after|blocked by)\b|←"
)
# "Tests (T004-T007) before the code (T008)" speaks of the tasks in its brackets.
_DESCRIBED = re.compile(
    r"(^|\b(?:before|blocks?|depends? on|requires?|after) )(?:[A-Za-z/&-]+ ){1,5}?\(([A-Z]+-?\d[\w\s,–-]{0,60})\)"
)
_HELPING = re.compile(
    r"(?i)(?:[\s*`:,)]|\([^()]*\)|\b(?:must|should|can|all|both|is|are|be|runs?|comes?|starts?|done|completed?|fail)\b)*"
)
_NONE = re.compile(
    r"(?i)[\W_]*(?:$|(?:none|nothing|no|n/a|nenhuma?|ninguna|keine|aucune|нет)\b|[无無]|なし|없음)|[-—–] "
)
_ALL = re.compile(
    r"(?i)[\W_]*(?:all|everything)(?: (?:of|the|above|previous|prior|preceding|earlier|others?|else|tasks|steps))*"
    r"(?: complete\w*| done)?[\W_]*"
)
ENDS = re.compile(
    r"(?i)[\s*_`\]\"']*(?:$|[,;.(:)|—–·（。]|- |(?:is |are |being |must be )?(?:complete|done|finish|merged))"
)


@dataclass
class Stated:
    """What is said of one task. `title` is without its clauses."""

    title: str
    after: list[int] = field(default_factory=list)
    posts: list[str] = field(default_factory=list)
    beside: list[int] = field(default_factory=list)  # those that it may run side by side with
    reviews: int | str | None = None
    to: list[str] = field(default_factory=list)
    priority: int | None = None
    has_field: bool = False  # it has a field for its dependencies, if only to say "none"
    problems: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)

    @property
    def earlier(self) -> list[int]:
        """The places of all that it follows, which includes what it reviews."""
        return [*self.after, self.reviews] if isinstance(self.reviews, int) else self.after


def read_statements(title: str, details: list[str], place: int, names: Names) -> Stated:
    stated = Stated(title)
    if "(" in title or "[" in title or "（" in title:
        _read_clauses(stated, place, names)
    _read_prose(stated, stated.title, place, names)
    if stated.priority is None and (rank := re.match(r"[\[(]?(P\d)[\]):]", title)):
        stated.priority = rank_of(rank[1])
    list_indent = None
    for line in details:
        indent = len(line) - len(line.lstrip()) + line.lstrip().startswith(("- ", "* "))
        if list_indent is not None and indent > list_indent:
            _take(stated, names.read(line.lstrip("-* "), place), place)
            continue
        list_indent = None
        for part in re.split(r" [|·] ", line):
            name, value = read_field(part)
            if FOLLOWS_FIELD.fullmatch(name):
                _read_field(stated, value, place, names)
                # A field that cannot be read must not cost the task its place in the layout's order.
                stated.has_field |= bool(stated.after or stated.posts or _NONE.match(value))
                list_indent = None if value else indent
            elif name == "priority" and stated.priority is None:
                stated.priority = rank_of(value.partition(" (")[0])
            else:
                _read_prose(stated, part, place, names)
    return stated


def _read_clauses(stated: Stated, place: int, names: Names) -> None:
    """Reads the clauses in brackets, and cuts them from the title. Brackets that hold anything else stay."""
    title, kept, position = stated.title, [], 0
    for found in _BRACKETS.finditer(code_masked(title)):
        if _read_clause(stated, title[found.start(1) : found.end(1)], place, names):
            kept.append(title[position : found.start()].rstrip())
            position = found.end()
    stated.title = ("".join(kept) + title[position:]).strip()


def _read_clause(stated: Stated, text: str, place: int, names: Names) -> bool:
    if re.fullmatch(r"@[^/@]+", text):
        stated.to.append(text[1:].strip())
        return True
    clause = _CLAUSE.match(text)
    if clause is None:
        return False
    value = text[clause.end() :].strip()
    if clause["priority"]:
        priority = int(value) if re.fullmatch(r"-?\d{1,6}", value) else rank_of(value)
        stated.priority = stated.priority if priority is None else priority
        return priority is not None
    if value.lower() in ("none", "nothing", "-", "—"):
        stated.has_field = True
        return True
    named = names.read(value)
    if named.rest.strip(" `*.") or not (named.places or named.posts or named.unknown or named.ambiguous):
        return False
    stated.problems += [f"names {name}, and no task has that number" for name in named.unknown]
    stated.problems += [f"names {name}, and several tasks have that number" for name in named.ambiguous]
    if named.places == [place]:
        stated.problems.append("names itself")
    if not clause["reviews"]:
        stated.after += [each for each in named.places if each != place]
        stated.posts += named.posts
        return True
    reviewed: list[int | str] = [*named.places, *named.posts]
    if len(reviewed) > 1 or stated.reviews is not None:
        stated.problems.append("reviews more than one task. Write a review for each")
    stated.reviews = next(iter(reviewed), None)
    return True


def _read_field(stated: Stated, value: str, place: int, names: Names) -> None:
    """Reads a field such as "Task 1 (the schema), Task 2 for its types"."""
    if _ALL.fullmatch(value):
        names.count(place)
        stated.after += range(place)
        return
    whole = names.read(value, place)
    if not whole.rest.strip(" .*_`]\"'"):
        _take(stated, whole, place)
        return
    for part in re.split(r"[,;] | and ", re.sub(r"\([^()]*\)", "", value).partition(". ")[0]):
        if part and _NONE.match(part):
            break
        # A word may come first, as in "approved T3".
        named = names.read(re.sub(r"^[A-Za-z]+ed (?=[A-Z][\w-]*\d)", "", part.strip()), place)
        if not named.is_by_number or ENDS.match(named.rest):
            # A number among other words may be of anything, so it does not point down the plan.
            named.places = [each for each in named.places if each < place or not named.is_by_number]
            named.places += [each for each in names.titled(part) if each < place]
            _take(stated, named, place)


def _take(stated: Stated, named: Named, place: int) -> None:
    # A group that holds the task itself stands for what is above the task.
    is_own_group = place in named.places
    stated.after += [each for each in named.places if each < place or not is_own_group]
    stated.posts += [post for post in named.posts if "/" not in post and not named.rest.strip(" .*_`")]
    stated.unknown += named.unknown + named.ambiguous


def _read_prose(stated: Stated, line: str, place: int, names: Names) -> None:
    """Reads "…, which can start after T003". Only what points up the plan counts, so prose can cause no error."""
    if "aral" in line and (found := _BESIDE.search(line)):
        stated.beside += names.read(line[found.end() : found.end() + 300], place).places
    for found in _IN_PROSE.finditer(code_masked(line)):
        if not found["colon"] and _DENIED.search(line[max(found.start() - 30, 0) : found.start()]):
            continue
        named = names.read(line[found.end() : found.end() + 300], place)
        is_bare = re.match(r"[\s#]*\d", line[found.end() :]) is not None
        if not is_bare or ENDS.match(named.rest):
            stated.after += [each for each in named.places if each < place]


def read_relations(line: str, names: Names) -> Iterator[tuple[list[int], list[int]]]:
    """What a line outside the tasks says, as in "T008 blocks T009": pairs of earlier tasks and later ones."""
    for sentence in re.split(r"[.;] ", re.sub(r"^\s*(?:[-*+]|\d+[.)]) +", "", line)):
        sentence = _DESCRIBED.sub(r"\1\2", sentence) if "(" in sentence else sentence
        relations = list(_RELATION.finditer(sentence))
        # "T4 → T9 in parallel" is a range.
        if not relations or sentence.rstrip(".").endswith("in parallel"):
            continue
        start = sentence[: relations[0].start()]
        left = names.read(start)
        if not left.places:
            left = names.read(start := start.rpartition(": ")[2])
        if not _HELPING.fullmatch(left.rest) or _is_vague(left, start):
            continue
        for relation, following in zip(relations, [*relations[1:], None], strict=True):
            text = sentence[relation.end() : following.start() if following else None].lstrip(":*( ")
            right = names.read(text)
            if _is_vague(right, text):
                break
            yield (left.places, right.places) if relation["forward"] else (right.places, left.places)
            if not (relation["forward"] and _HELPING.fullmatch(right.rest)):
                break
            left = right


def read_side_by_side(line: str, names: Names) -> Iterator[list[int]]:
    """The tasks of each clause such as "Tasks 6-8 can run in parallel" or "T5 runs in parallel with T4"."""
    for clause in re.split(r"[.;:] |, but ", line.replace("*", "")) if "parallel" in line or "indep" in line else ():
        if found := _SIDE_BY_SIDE.search(clause):
            start, end = clause[: found.start()].lstrip("-> "), clause[found.end() :]
            named, others = names.read(start), names.read(end if found["with"] else "")
            # Of two groups that run beside each other, each keeps its own order.
            is_pair = len(named.places) == len(others.places) == 1
            if not _is_vague(named, start) and _HELPING.fullmatch(named.rest) and (is_pair or not found["with"]):
                yield named.places + others.places


def _is_vague(named: Named, text: str) -> bool:
    # What is said of phases adds nothing to their order.
    return not named.places or named.is_by_number or re.search(r"(?i)phase|story|\bUS\d", text[:12]) is not None
