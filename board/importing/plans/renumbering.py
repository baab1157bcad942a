"""Masks the numbers by which a task's text refers to other tasks, since they change when a plan is renumbered."""

import re

from board.importing.plans.outline import MOST_READ
from board.importing.plans.statements import ENDS, FOLLOWS, FOLLOWS_FIELD
from board.importing.plans.titles import CODE, STAGE_WORDS, STEP_WORDS, TASK_WORDS, code_masked, read_field

_LABEL = rf"#?(?:{CODE}|\d{{1,6}}[a-z]?(?:\.\d{{1,4}}[a-z]?){{0,5}})(?![A-Za-z\d])"
_RUN = rf"{_LABEL}(?:(?:, and |, ?| and | & | to | through | ?[-–+/] ?){_LABEL}){{0,100}}"
_REFERENCE = re.compile(
    rf"(?<![\w/.-])(?:(?i:(?P<noun>{TASK_WORDS}|{STAGE_WORDS}|{STEP_WORDS})s?) ?(?P<named>{_RUN})"
    rf"|(?i:{FOLLOWS}|before|blocks):? (?P<bare>{_RUN})"
    r"|T-?\d{1,6}[a-z]?(?:\.\d{1,4})*(?:-T?\d{1,6})?(?![\w/]))"
)
# These are also verbs and units, as in "fix 3 typos" and "day 30", or number what is outside the plan.
_LOOSE_NOUN = re.compile(r"(?i)fix|change|commit|round|batch|chunk|slice|track|group|day|week|issue|pr|ticket")
_PART = re.compile(r"^(\s*[-*+] \[.\]\*? \**)\d+(?:\.\d+)+")
_DIGITS = re.compile(r"\d+(?:\.\d+)*")


def unnumbered(text: str) -> str:
    """A task's text with `#` for the numbers in "Depends on: 1", "after T002" or "Step 2.1". Other numbers stay."""
    lines = []
    is_code, field_indent = False, None
    for line in text.split("\n"):
        indent = len(line) - len(line.lstrip()) + line.lstrip().startswith(("- ", "* "))
        if field_indent is not None and indent <= field_indent:
            field_indent = None
        is_code ^= line.lstrip().startswith(("```", "~~~"))
        if is_code or len(line) > MOST_READ:
            lines.append(line)
        elif field_indent is not None:
            lines.append(_in_field(line))
        else:
            name, value = read_field(line)
            field_indent = indent if FOLLOWS_FIELD.fullmatch(name) and not value else None
            parts = re.split(r"( [|·] )", _PART.sub(r"\1#", line))
            masked = (_in_field(p) if FOLLOWS_FIELD.fullmatch(read_field(p)[0]) else _in_prose(p) for p in parts)
            lines.append("".join(masked))
    return "\n".join(lines)


def _in_field(line: str) -> str:
    """In a field of dependencies, a label needs no word before it."""
    return re.sub(rf"([-:：,;][\s*_`\[]{{0,9}})({_RUN})", lambda m: m[1] + _DIGITS.sub("#", m[2]), _in_prose(line))


def _in_prose(line: str) -> str:
    parts, position = [], 0
    for found in _REFERENCE.finditer(code_masked(line)):
        is_amount = found["bare"] and found["bare"][0] != "T" and not ENDS.match(line, found.end())
        if not is_amount and not _LOOSE_NOUN.fullmatch(found["noun"] or ""):
            parts += [line[position : found.start()], _DIGITS.sub("#", found[0])]
            position = found.end()
    return "".join(parts) + line[position:]
