"""Tells from the words around a path whether a task changes it, or only reads, runs or checks it."""

import re
from collections.abc import Iterator

from board.importing.plans.titles import read_field

_READ_FIELD = re.compile(
    r"(?:see(?: also)?|ref(?:erence)?s?\b.*|leverage[sd]?|read(?: first| only|-only)?|files to read|context|docs|source"
    r"|spec|design|requirements?|patterns?\b.*|\w+ references|run|commands?|verify|verification|expected|reuses?"
    r"|acceptance"
    r"|depends on|dependencies|consumes|inputs?|evidence|mirror|imports|do not .*|must not .*|out of scope|参考|参照)"
)
_FILES_FIELD = re.compile(
    r"(?:\w+ )?(?:files?|paths?|file\(s\))(?: to \w+| \w+ed)?|create|modify|edit|delete|文件|ファイル"
)
_READ_CUE = re.compile(
    r"(?i)(?:\b(?:see|cf|per|refer to|references?|referencing|leverag(?:e|ing)|according to|based on|same as"
    r"|similar to(?: \w+){0,3}|as in|like|unlike|follow(?:s|ing)?|mirror(?:s|ing)?|matching|modell?ed (?:on|after)"
    r"|consult|against|outside|us(?:e|ing) (?:the )?existing|using|via|to use|reus(?:e|es|ing)|imports?|calls?"
    r"|(?:described|defined|documented|specified|shown|outlined|listed|protocol) (?:in|from|of|by)"
    r"|(?:used|called|provided) by|(?:built|imported|copied|derived|lifted|patterns?) from"
    r"|(?:follow\w*|same|existing|use|using|match\w*|mirror\w*)(?: \S+){0,3} (?:patterns?|conventions?) (?:in|of)"
    r"|(?:(?<!its )(?<!the )(?<!` )import|(?:re)?us(?:e|ing)|load|read|copy)(?: \S+){0,4} from"
    r"|(?:do not|don't|never|without) (?:touch|edit|chang|modify)\w*)\b[.:]?(?: (?:also|the|existing|file|at)){0,3}"
    r"|\b(?:read|run|running|execute|branch)|参考|参照|参见)[\s`(\[*_@]*$"
)
# Before a file of code, the same words say where the work goes.
_READ_DOCUMENT = re.compile(r"(?i)\b(?:using|following|per|against|matching)(?: \S+){1,4} (?:in|from) [`\[]?$")
_COMMAND = re.compile(
    r"(?:\b(?:pytest|npx|git (?:add|commit|diff|rm|mv)|(?:npm|pnpm|yarn|uv|cargo|go|bun) (?:run|test|build)"
    r"|python3?(?: -m \S+)?|node|bash|ruff check|mypy)(?: -\S+)*) $"
)
_CHECKING = re.compile(
    r"[\s*\d.-]*(?:\[[\w ]+\] |\**Step \d+: )*(?:Run|Validate|Execute|Search|Grep|Scan|Inspect|Analy[sz]e|Confirm"
    r"|(?:V|Re-v)erif(?:y|ication)|Review|Read|Re-read|Check|Study|Examine|Compare|Decide|Investigate"
    r"|(?:Ensure|Keep|Leave)(?= .{0,200}\b(?:untouched|unchanged)))(?::? |$)|[\s*-]*(?:验证|检查|确认)"
)
_CHANGING = re.compile(
    r"(?i)(?:^|[^\w\s] ?|\b(?:and|then|to|also|or) )(?:update|record|write|document|add|create|fix|remove"
    r"|replace|delete|modify|edit|move|rename|(?:re)?generate)\b"
)
_UNTOUCHED = re.compile(
    r"(?i)[\s`*)\]:(—–-]*(?:branch\b|(?:(?:is|are|stays?|remains?) )?(?:unchanged|untouched|as[- ]is)|already\b"
    r"|(?:needs |requires )?no (?:\w+ )?changes?|as (?:a |the )?(?:reference|template|model|guide)"
    r"|for reference|read-only)"
)
_LIST_GOES_ON = re.compile(r"[\s`,\])(\[]*(?:and|or|then|&)?[\s`\[]*")


def lines_of_work(lines: list[str]) -> list[tuple[str, bool]]:
    """The lines of a task that may name what it changes, each with whether it is in the task's list of files."""
    work = list(_outside_read_fields(lines))
    # In a task that lists its files, or that only checks, a file in passing is not one to change.
    if any(is_listed and re.search(r"\w/\w|\w\.[a-z]", line) for line, is_listed in work):
        work[1:] = [each for each in work[1:] if each[1] or read_field(each[0])[0] in ("test", "tests")]
    elif _CHECKING.match(lines[0]):
        work[1:] = [each for each in work[1:] if _CHANGING.search(each[0])]
    return work


def is_check(line: str) -> bool:
    return _CHECKING.match(line) is not None and not _CHANGING.search(line)


def says_to_read(before: str, is_document: bool) -> bool:
    return bool(_READ_CUE.search(before) or _COMMAND.search(before) or (is_document and _READ_DOCUMENT.search(before)))


def says_untouched(after: str) -> bool:
    return _UNTOUCHED.match(after) is not None


def goes_on(between: str) -> bool:
    """Whether the words between two paths only join them, so that what was said of the first holds for the second."""
    return _LIST_GOES_ON.fullmatch(between) is not None


def _outside_read_fields(lines: list[str]) -> Iterator[tuple[str, bool]]:
    yield lines[0], False
    field, depth = "", -1
    for line in lines[1:]:
        text = line.lstrip()
        if not text:
            continue
        # A field goes on through the bullets under it.
        indent = len(line) - len(text) + (text[:2] in ("- ", "* ", "+ ") or text[0].isdigit())
        name, value = (text.lstrip("# ").lower(), "") if text[0] == "#" else read_field(line)
        if indent <= depth:
            field, depth = "", -1
        is_read = _READ_FIELD.fullmatch(name) is not None
        if not field and (is_read or _FILES_FIELD.fullmatch(name)):
            field, depth = "read" if is_read else "files", indent
        if field != "read" and not is_read:
            yield value if _FILES_FIELD.fullmatch(name) else line, field == "files"
