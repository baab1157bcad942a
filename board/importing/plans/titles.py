"""Takes apart the first line of an item or a heading: its box, its number, its marks and its title."""

import re
from typing import NamedTuple

from board.document.text import code_spans

TICKS = "✅✔✓☑☒🗹"
BLANKS = "⬜☐🔲⏳🚧🔄◻□"
_BOX = re.compile(rf"`?\[([ xXvV√*+o~/>!?.\-{TICKS}{BLANKS}]?)\ufe0f?\]`?(?:\\?\*(?=\s))?(?![(\[]\S*\))\s*")
_SHORTCODE = re.compile(r":(?:white_check_mark|heavy_check_mark|ballot_box_with_check):")
_PICTURES = re.compile(r"[\u2190-\u2bff\ufe0f\u200d\U0001f000-\U0001faff ]+")
STAGE_WORDS = (
    "phase|stage|milestone|sprint|wave|week|day|part|iteration|batch|epic|round|chunk|track|group|task group|section"
    "|session|fase|etapa|phasen|этап|фаза|阶段|階段|フェーズ|페이즈|giai đoạn"
)
TASK_WORDS = (
    "task|ticket|todo|issue|item|unit|slice|pr|commit|tarea|tarefa|tâche|aufgabe|задача|任务|任務|タスク|작업|태스크"
)
STEP_WORDS = (
    "step|story|user story|feature|fix|change|problem|bug|sub-?task"
    "|paso|passo|étape|schritt|шаг|步骤|步驟|ステップ|단계"
)
# The verbs with which a plan asks for a change.
CHANGES = (
    "add|adjust|append|build|bump|capture|change|clean|configure|convert|create|declare|define|delete|deprecate"
    "|document|drop|edit|export|expose|extend|extract|fix|(?:re)?generate|implement|initiali[sz]e|insert|integrate"
    "|introduce|merge|migrate|modify|mount|move|patch|place|populate|port|put|record|refactor|register|remove|rename"
    "|replace|rework|save|scaffold|set|split|store|switch|update|wire|wrap|(?:re)?write"
)
_IMPERATIVE = re.compile(rf"(?i)\W*(?:{CHANGES})\b")
_NUMBER = r"\d{1,6}[a-z]?(?:\.\d{1,4}[a-z]?){0,5}"
CODE = r"(?:[A-Z][A-Z\d]{0,7}[-_]){0,2}[A-Z]{1,8}[-_.]?\d{1,6}[a-zA-Z]?(?:[-.][A-Z]?\d{1,4}[a-z]?){0,3}"
_END = r"(?![A-Za-z0-9]|[-.]\w)"
_WORDED = re.compile(
    rf"(?i:(?P<stage>(?:(?:implementation|development|dev|build) )?(?:{STAGE_WORDS}))"
    rf"|(?P<task>{TASK_WORDS})|(?P<step>{STEP_WORDS}))(?:s(?= \d+[-–]\d+:))?[ -]?#?"
    rf"(?P<label>{CODE}|{_NUMBER}(?:[-–]\d{{1,3}})?[A-Z]?|[A-Z]|[IVX]{{2,4}}|One|Two|Three|Four|Five|Six)"
    r"(?![A-Za-z0-9]|\.\d)"
)
_UNNUMBERED = re.compile(rf"(?i)(?:(?P<stage>(?:final )?(?:{STAGE_WORDS}))|(?P<task>task)|sub-?task)\**[:：]")
_COUNTED_STAGE = re.compile(
    r"第\s?(?P<label>[\d一二三四五六七八九十]{1,3})\s?(?:阶段|階段|段階|周|步)|[阶階]段[一二三四五六七八九十]|[\d.]{1,5}단계"
)
_CODED = re.compile(rf"[\[`(]?(?P<label>{CODE}){_END}[\]`)]?")
_NUMBERED = re.compile(
    r"\[?#?(?P<label>\d{1,4}[a-zA-Z]?(?:\.\d{1,4}[a-z]?){1,5}(?=[\s.:*)\]])"
    r"|\d{1,3}-\d{1,3}(?=\. )|\d{1,9}[a-z]?(?=[.):\]、](?!\d)|\*\*| [—–-] ))\]?"
)
_LETTERED = re.compile(r"(?P<label>[A-Z])[.)] ")
_AFTER_LABEL = re.compile(r"(?:[\s.:：)、—–|]|-\s)*")
_SIDE_BY_SIDE = re.compile(r"\s?(?:\*\*|`)?(?:\[(?:P|[Pp]arallel)\](?!\()|\(P\))(?:\*\*|`)?")
_FINISHED = r"done|completed?|finished|shipped|merged|implemented|fixed|resolved|closed|verified|landed"
_FINISHED += r"|cancell?ed|skipped|dropped|won'?t ?(?:do|fix)"
_FINISHED += (
    r"|已\w{0,4}(?:完成|解决|修复)|完成|完了|済み?|완료|erledigt|terminé|completad[oa]|concluíd[oa]|hecho|готово"
)
_FINISHED_MARK = re.compile(
    rf"(?i:[(\[]\W{{0,3}}(?:{_FINISHED})(?:[,:]? (?:in |on )?[\d#][^()\[\]]{{0,30}})?\W{{0,3}}[)\]])\W{{0,5}}$"
    r"|^\[(?i:done|completed?)\]"
    rf"|(?i:\s[—–-]\s\W{{0,3}}(?:{_FINISHED})\W{{0,3}}$)|^(?:DONE\b:?|(?i:done|completed|fixed):)"
    r"|(?<![a-z] )\b(?:DONE|COMPLETED?)\W{0,3}$"
    rf"|[{TICKS}](?:\W{{0,5}}$|[\s*\ufe0f—–:-]{{0,5}}(?:[(\d]|(?i:{_FINISHED})).*)"
)
_FINISHED_STATUS = re.compile(rf"(?i)[\W_]*(?:[{TICKS}]|\[x\]|x$|yes$|100%|(?:{_FINISHED})(?![a-z]))")
_FIELD = re.compile(
    r"[\s>]*(?:[-*+] +)?[^\w`\[(]{0,6}_{0,2}([^\W_][^:：`*\n]{0,39}?)[*_]{0,3} ?[:：][*_]{0,3}(?!//)\s*"
)


class Title(NamedTuple):
    """A first line. `kind` is that of its label: "stage", "task", "step", "code" (T001), "number" or none."""

    text: str
    label: str = ""
    kind: str = ""
    has_box: bool = False
    is_done: bool = False
    is_parallel: bool = False

    @property
    def asks_for_change(self) -> bool:
        return _IMPERATIVE.match(self.text) is not None


def read_title(line: str, is_heading: bool = False) -> Title:
    """Splits a line, without its bullet, into the title and what decorates it."""
    rest = _SHORTCODE.sub("✅", line.strip())
    rest = re.sub(r"</?(?:s|del|strike)>", "~~", rest) if "</" in rest else rest
    label = kind = opened = ""
    has_box = is_done = is_parallel = False
    # The decorations come in any order, as in `**[x] T1**` and `1. ✅ **Task 1:**`.
    for _ in range(8):
        if found := _BOX.match(rest):
            has_box, is_done = True, is_done or (found[1] != "" and found[1] in "xXvV√*+" + TICKS)
        elif found := _PICTURES.match(rest):
            is_done = is_done or any(sign in TICKS for sign in found[0])
            has_box = has_box or (not is_heading and any(sign in TICKS + BLANKS for sign in found[0]))
        elif found := _SIDE_BY_SIDE.match(rest):
            is_parallel = True
        elif rest.startswith("~~"):
            is_done = is_done or not rest.rpartition("~~")[2].strip()[:1].islower()
            rest = rest[2:].replace("~~", "", 1)
            continue
        elif rest.startswith("**"):
            rest, opened = rest[2:], "" if opened else "**"
            continue
        elif not kind and (labelled := _label(rest, is_heading)):
            kind, label, end = labelled
            rest = rest[end:]
            if opened and rest.startswith("**"):
                rest, opened = rest[2:], ""
            found = _AFTER_LABEL.match(rest)
        if not found:
            break
        rest = rest[found.end() :]
    if opened:
        rest = rest.replace("**", "", 1)
    rest = re.sub(r" ?<!--.{0,200}?-->", "", rest) if "<!--" in rest else rest
    if found := _SIDE_BY_SIDE.search(code_masked(rest)) if re.search(r"[\[(][Pp]", rest) else None:
        rest, is_parallel = rest[: found.start()] + rest[found.end() :], True
    if found := _FINISHED_MARK.search(code_masked(rest)):
        # Against an empty box it takes more than a small word or a lone picture, which may belong to the title.
        is_loud = re.search(rf"[A-Z]{{4}}|[{TICKS}].*\w", found[0]) is not None
        if is_done or is_loud or not has_box:
            rest, is_done = (rest[: found.start()] + rest[found.end() :]).strip() or rest, True
    if is_heading and (found := re.search(r"\s\[([ xX])\]$", rest)):
        rest, has_box, is_done = rest[: found.start()], True, is_done or found[1] != " "
    return Title(rest.strip(), label, kind, has_box, is_done, is_parallel)


def _label(text: str, is_heading: bool) -> tuple[str, str, int] | None:
    """The kind of label that starts the text, the label, and where it ends."""
    if found := _WORDED.match(text):
        # "Fix 3 typos" and "Commit A and B" are sentences.
        is_sentence = re.match(r" [a-z]", text[found.end() :]) and not found["stage"]
        if found["task"] and re.match(r"[A-Z]+-\d", found[0]):
            return "task", found[0], found.end()
        if not is_sentence:
            return next(kind for kind in ("stage", "task", "step") if found[kind]), found["label"], found.end()
    if found := _UNNUMBERED.match(text):
        return found.lastgroup or "step", "", found.end() - (3 if "**" in found[0] else 0)
    if found := _COUNTED_STAGE.match(text):
        return "stage", found["label"] if (found["label"] or "").isdigit() else "", found.end()
    if found := _CODED.match(text):
        return "code", found["label"], found.end()
    if found := _NUMBERED.match(text) or (_LETTERED.match(text) if is_heading else None):
        return "number", found["label"], found.end()
    return None


def says_finished(status: str) -> bool:
    """Whether the value of a status field or column says that there is nothing left to do."""
    return _FINISHED_STATUS.match(_SHORTCODE.sub("✅", status[:200])) is not None


def read_field(line: str) -> tuple[str, str]:
    """The name, in small letters, and the value of a line such as `- **Depends on:** 2`. No name if it is none."""
    found = _FIELD.match(line) if ":" in line or "：" in line else None
    return (found[1].strip("_ ").lower(), line[found.end() :].strip()) if found else ("", line)


def code_masked(line: str) -> str:
    """The line with its code spans overwritten by backticks, so that it keeps its length."""
    if "`" not in line:
        return line
    parts, position = [], 0
    for start, end, _ in code_spans(line):
        parts += [line[position:start], "`" * (end - start)]
        position = end
    return "".join(parts) + line[position:]


def family_of(label: str) -> str:
    """The letters with which a label starts."""
    return re.split(r"[\W\d_]", label, maxsplit=1)[0]
