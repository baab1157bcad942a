"""Tells from the words around a path whether a task changes it, or only reads, runs or checks it."""

import re
from collections.abc import Iterator

from board.importing.plans.spelling import is_file
from board.importing.plans.titles import CHANGES, code_masked, read_field

# How surely a task changes a path: not at all, if it names no other, by its words, or by its list of files.
READ, MENTIONED, CHANGED, LISTED = range(4)

_READ_FIELD = re.compile(
    r"(?:see(?: also)?|ref(?:erence)?s?\b.*|leverage[sd]?|read(?: first| only|-only)?|files to read|context|source"
    r"|spec|design|requirements?|patterns?\b.*|\w+ references|run|commands?|verify|verification|expected|reuses?"
    r"|acceptance"
    r"|depends on|dependencies|consumes|inputs?|evidence|mirror|imports|do not .*|must not .*|out of scope|参考|参照)"
)
_FILES_FIELD = re.compile(
    r"(?:\w+ )?(?:files?|paths?|file\(s\))(?: to \w+| \w+ed)?|create|modify|edit|delete|文件|ファイル"
)
_READ_CUE = re.compile(
    r"(?i)(?:\b(?:see(?: also)?|cf|per|refer to|references?|referencing|leverag(?:e|ing)|according to|based on|same as"
    r"|similar to(?: \w+){0,3}|as in|like|unlike|follow(?:s|ing)?|mirror(?:s|ing)?|matching|modell?ed (?:on|after)"
    r"|consult|against|outside|not (?:in|under)|us(?:e|ing) (?:the )?existing|using|to use|reus(?:e|es|ing)"
    r"|(?:described|defined|documented|specified|shown|outlined|listed|protocol) (?:in|from|of|by)|imports?|calls?"
    r"|(?:used|called|provided) by|(?:built|imported|copied|derived|lifted|patterns?) from"
    r"|(?:follow\w*|same|existing|use|using|match\w*|mirror\w*)(?: \S+){0,3} (?:patterns?|conventions?) (?:in|of)"
    r"|(?:(?<!its )(?<!the )(?<!` )import(?! it)|(?:re)?us(?:e|ing)|load|read|copy|port|calls?)(?: \S+){0,6} from"
    r"|(?:do not|don't|never|without) (?:touch|edit|chang|modify)\w*)\b[.:]?(?: (?:the|existing|file|at)){0,3}"
    r"|\b(?:(?<!^)read|run|running|execute|branch|pytest(?! \()|npx|git (?:add|commit|diff)|node|bash"
    r"|python3?(?: -m \S+)?|mypy|(?:npm|pnpm|yarn|uv|cargo|go|bun) (?:run|test|build)|ruff check)(?: -\S+)*"
    r"|参考|参照|参见|遵循|阅读|读取|复用|调用)[\s`(\[*_@]*$"
)
# Before a file of code, the same words say where the work goes.
_READ_DOCUMENT = re.compile(r"(?i)\b(?:using|following|per|against|matching)(?: \S+){1,4} (?:in|from) [`\[]?$")
_UNTOUCHED = re.compile(
    r"(?i)[\s`*)\]:(—–-]*(?:branch\b|(?:(?:is|are|stays?|remains?) )?(?:unchanged|untouched|unaffected|as[- ]is)"
    r"|(?:needs |requires )?no (?:code |further )?changes?|as (?:a |the )?(?:reference|template|model|guide)|already\b"
    r"|for reference|read-only(?! \w)|(?<=/`),? run |(?:still )?pass(?:es)?\b(?! [\w`]))"
)
_CHECKS = (
    "run|re-?run|execute|validate|search|grep|scan|inspect|analy[sz]e|confirm|(?:re-)?verify|verification|review"
    "|(?:re-)?read|check|study|examine|compare|decide|investigate|reference(?= existing)|验证|检查|确认"
)
_OPENING = r"^[\W\d_]*(?:\[[\w ]+\] |Step \d+: ){0,3}\W{0,3}"
_KEEPS = re.compile(rf"{_OPENING}(?:Ensure|Keep|Leave) .{{0,200}}\b(?:untouched|unchanged)")
_VERB = re.compile(
    rf"(?i)(?:(?P<first>{_OPENING})|[^\w\s/-] |\(|\b(?:and|then|also|or|to(?= (?:{CHANGES}))) )(?:\w+ly )?"
    rf"(?:(?P<check>{_CHECKS})|{CHANGES})(?![a-z_/.(-])"
)
# What stands right before the place of a change.
_PLACE = re.compile(
    rf"(?i)(?:\b(?:in|into|to|inside|within|at|under|from|as|new|and|plus|with|{CHANGES})|[(:→—–]| -"
    r"|\([^()]*,)"
    r"(?: (?:the|an?|its|both)(?: [\w-]+)?)?(?: (?:new|existing|root|tests?|file|module|directory)){0,2}[\W_]*$"
)
_OPENS = re.compile(rf"(?i){_OPENING}(?:[\w ]{{1,30}}:\W*)?(?:\w+ )?\W*")
_NAMES_PLACE = re.compile(r"(?i)\b(?:in|tests?)\W*$")
_DESCRIBES = re.compile(
    r"(?i)\b(?:that|which|whose|where|because|since|so|if|is|are|e\.g|such as|including|(?:assert|cover|giv)ing)\b"
)
_CLOSED_BRACKETS = re.compile(r" ?\([^()]*\)")
_IN_BRACKETS = re.compile(r"\([^()]*\b(?!in |new )[a-z]+ [^()]*$")
_IS_SUBJECT = re.compile(r" (?:is|are|was|has|have|does|uses|contains|provides|defines|currently|still)\b")
_FOREIGN = re.compile(r"[^\W\x00-\x7f]")
_LIST_GOES_ON = re.compile(r"[\s`,\])(\[*]*(?:and|or|then|[&+/])?[\s`\[*]*")


def lines_of_work(lines: list[str]) -> list[tuple[str, bool]]:
    """The lines of a task that may name what it changes, each with whether it is in the task's list of files."""
    work = [(lines[0], False)]
    if len(lines) == 1:
        return work
    field, depth, is_open = "", -1, True
    for line in lines[1:]:
        text = line.lstrip()
        name, value = (text.lstrip("# ").lower(), "") if text[:1] == "#" else read_field(line)
        # A sentence may run over several lines, and a field goes on through the bullets under it.
        if is_open and not name and re.match(r"[a-z`(]", text) and len(work[-1][0]) < 1000:
            work[-1] = (f"{work[-1][0]} {text}", work[-1][1])
            continue
        indent = len(line) - len(text) + (text[:2] in ("- ", "* ", "+ ") or text[:1] in "|123456789")
        if text and indent <= depth:
            field, depth = "", -1
        is_read, is_files = _READ_FIELD.fullmatch(name), _FILES_FIELD.fullmatch(name)
        if not field and (is_read or is_files):
            field, depth = "read" if is_read else "files", indent
        if is_open := bool(text) and field != "read" and not is_read:
            work.append((value if is_files else line, field == "files"))
    # In a task that only checks, a file in passing is not one to change.
    if (verb := _VERB.match(lines[0])) and verb["check"]:
        work[1:] = [each for each in work[1:] if each[1] or _says_to_change(each[0])]
    return work


def intents(line: str, mentions: list[tuple[int, int, str]], leads: bool, needs_verb: bool) -> Iterator[int]:
    """What a line means to do with each of its paths, which are given with their start and end.

    The last verb before a path says whether it is checked or changed, and the words between say whether the path is
    the place of that change or only comes up in describing it. If the first path `leads`, it needs no such words.
    Nor does a file of code, unless it stands beside a list of files, and so `needs_verb`.
    """
    words = code_masked(line)
    is_foreign = not words.isascii() and _FOREIGN.search(words) is not None
    is_kept = " un" in words and _KEEPS.match(words) is not None
    intent, last, target, verb = READ, 0, "", None
    for start, end, path in mentions:
        between = _CLOSED_BRACKETS.sub("", words[last:start])
        verbs = [each for each in _VERB.finditer(between) if not (last and each["first"] == "")]
        verb, clause = (verbs[-1], between[verbs[-1].end() :]) if verbs else (verb, between)
        # A file in backticks that ends the line is the task's, whatever the verb.
        is_tag = end == len(line) and line[-1] == "`" and not last and clause.count(" ") > 1
        rest = words[end:] if end == mentions[-1][1] else ""
        if last and _LIST_GOES_ON.fullmatch(between) and not (path.endswith(".md") and "(" in between):
            pass
        elif is_kept or _is_cited(path, line[max(last, start - 100) : start]):
            intent = READ
        elif verb and verb["check"] and not (leads and not last and _is_worked_on(verb, path)):
            intent = READ if _only_checks(verb, path, clause, rest, is_tag, bool(target)) else CHANGED
        elif leads and not last:
            intent = CHANGED
        elif _IS_SUBJECT.match(words, end) or _is_aside(path, clause[-200:], target, bool(verbs)):
            intent = MENTIONED
        elif needs_verb:
            is_changed = bool((verb and _is_place(between, True)) or _NAMES_PLACE.search(between))
            intent = CHANGED if is_changed else MENTIONED
        else:
            is_changed = _is_code(path) or is_foreign or between.endswith((" in ", " to "))
            intent = CHANGED if is_changed or _is_place(between, bool(verb)) else MENTIONED
        last, target = end, target or (path if intent == CHANGED else "")
        yield READ if _UNTOUCHED.match(line, end, end + 60) else intent


def _is_cited(path: str, before: str) -> bool:
    """Whether the words before a path point to it for reading or running, or show that it is no file at all."""
    if path.endswith(".md") and _READ_DOCUMENT.search(before):
        return True
    return bool(_READ_CUE.search(before) or (path.endswith("/") and re.search(r"\b(?:route|endpoint|URL)\b", before)))


def _is_code(path: str) -> bool:
    """Whether it is one file, and no document that a plan is wont to cite by its bare name."""
    is_one = is_file(path) or re.search(r"\w\.(?:\w+|\*)$", path) is not None
    return is_one and ("/" in path or not path.endswith(".md"))


def _is_place(before: str, has_verb: bool) -> bool:
    if re.search(r"\. (?!The|This|In|From)[A-Z][a-z]+ $", before[-30:]):
        # The first word of a sentence is its verb.
        return True
    return bool(_PLACE.search(before[-50:]) if has_verb else _OPENS.fullmatch(before[-200:]))


def _is_aside(path: str, clause: str, target: str, has_verb: bool) -> bool:
    """Whether a path stands in a remark, or in what a document is to say. `target` is the line's first file."""
    if target.endswith(".md") and not has_verb and not path.endswith(".md"):
        return True
    # A document in brackets is cited.
    if _IN_BRACKETS.search(clause) or (target and path.endswith(".md") and clause.endswith("(")):
        return True
    return bool(target and _DESCRIBES.search(re.split(r"[.;] ", clause)[-1]))


def _is_worked_on(verb: re.Match[str], path: str) -> bool:
    """Whether a title's first file is the task's in spite of its verb, which may name what the code is to do."""
    return not (verb["check"].lower().endswith(("run", "execute")) or path.endswith(".md"))


def _only_checks(verb: re.Match[str], path: str, clause: str, rest: str, is_tag: bool, has_target: bool) -> bool:
    """Whether a path after a verb such as "verify" is left as it is. `rest` follows the last path of the line."""
    if verb["check"].lower().endswith(("run", "execute")) and verb["first"] is not None:
        return True
    # "Review a.py and fix it" changes the file, "Verify the sums in tests/a.py" asks for a test, and so does the
    # "check" in "Add a parser, check its input in a.py" only describe the work.
    is_meant = re.search(r"(?i)test|\.spec\.", path) or (verb["first"] is None and not has_target)
    is_place = (is_tag or (is_meant and clause.endswith(" in "))) and not path.endswith((".md", "/", "*"))
    return not (is_place or _says_to_change("-" + rest, 1))


def _says_to_change(text: str, start: int = 0) -> bool:
    return any(not verb["check"] for verb in _VERB.finditer(text, start))
