"""Tells from a heading's words what stands under it: work, notes, checks, finished work, or work of some priority."""

import re

from board.importing.plans.outline import CAPTION, Node

# The label of a closing section of tests that is taken for a task.
TESTS = "tests"
NAMES_FILE = re.compile(r"[\w*\]-]\.[a-z]{1,6}(?![\w(])|`[^`\s]+/[^`\s]*`|\b[A-Z][a-z]+file\b")
# These make a heading one of notes wherever they stand in it.
_NOTE_ANYWHERE = re.compile(
    r"\b(?:notes|criteria|criterion|definition of done|(?:done|complete) when|out[- ]of[- ]scope|not in scope"
    r"|non-?goals?|(?:open|research|unresolved) questions|table of contents|lessons|learnings|legend|not doing"
    r"|success (?:metrics|validation)|execution order"
    r"|parallel (?:opportunit|execution|example)\w*|dependency (?:graph|order|map)|implementation strategy"
    r"|(?:relevant|key|critical|related|affected|modified|new|changed|reference) files|self-review|agent record"
    r"|(?:validation|completeness|review|quality) checklist)\b"
    r"|验收|驗收|完成标准|成功标准|备注|注意|说明|受け入れ|完了条件|備考|완료 조건|참고"
    r"|criterios|critérios|critères|notas"
)
# These do when they are the whole heading, or one side of its "and".
_NOTE_ALONE = re.compile(
    r"(?:(?:key|main|project|technical|tech|design|architecture|architectural|current|known|potential|important|task"
    r"|executive|phase|story|user story|external|functional|non-functional|expected|final|related|quick|core) ){0,2}"
    r"(?:note|overview|summary|context|background|goals?|objectives?|purpose|problem(?: statement)?|motivation|scope"
    r"|in scope|risks?(?: \w+)?|mitigations?|assumptions?|constraints?|decisions?(?: \w+)?|references?|resources|links"
    r"|see also|sources|dependenc(?:y|ies)|prerequisites?|requirements?|stack|state(?: analysis)?|status"
    r"|conventions?|path conventions|format|rules|guidelines|principles|guardrails|glossary|contents|questions"
    r"|change ?log|history|rollback(?: \w+)?|alternatives(?: \w+)?|(?:\w+ )?considerations|trade-?offs|rationale"
    r"|benefits|why.*|what (?:this|it) .*|advantages.*|log|how .* works?"
    r"|findings|discoveries|outcomes?|results?|metrics|estimates?|timeline|acceptance|checkpoint|independent tests?"
    r"|edge cases|limitations|usage|examples?|commands|how to .*|about|info|file (?:list|structure|map)|structure"
    r"|files?(?: (?:to|touched|changed|modified|created|affected|involved|summary)\b.*)?|contributing|license|story"
    r"|within each .*|must not have|scope cut|(?:\w+ )?caveats|invariants"
    r"|desired end state|success|gotchas|traceability|root cause|impact"
    r"|概述|背景|目标|目標|风险|依赖关系?|依存関係|参考\w*|概要|目的|개요|objetivos?|contexto|dependencias|riesgos)"
)
# Checkboxes under these are conditions. Under other headings of notes they are work on that topic.
_CONDITIONS = re.compile(
    r"goal|objective|purpose|scope|assumption|constraint|dependenc|prerequisite|requirement|status|question|outcome"
    r"|result|acceptance|checkpoint|independent test|success|within each|must not|invariant|end state|guardrail|risk"
    r"|summary|overview|format|note|file|rollback|[^ -~]|objetivo"
)
_CHECKS = re.compile(
    r"(?:(?:manual|automated|visual|browser|local|final|post-\w+|pre-\w+) )?(?:(?:verif\w+|validation)(?: \w+)?"
    r"|quality gates?|(?:testing|test|qa) (?:plan|strategy|steps|checklist|approach|cases|scenarios))"
    r"|(?:checklist|plan[o]?) de (?:verif|valid|prueba|test)\w*|проверка"
    r"|(?:验证|検証|검증) ?(?:方法|方式|计划|計画|방법|계획)?"
)
# A to-do list has work under these, and a plan of one change has remarks.
_DOUBTFUL = re.compile(
    r"(?:manual )?(?:testing|tests?)|qa|checklist|(?:\w+ )?features|architecture|coverage|next steps|follow-?ups?|测试"
    r"|design|public (?:api|interface)s?"
)
_WORK = re.compile(
    r"\b(?:tasks?|subtasks|to-?dos?|to do|steps|action items|work items|next up|backlog|remaining|outstanding"
    r"|technical details|in progress"
    r"|(?:implementation|execution|action|work|migration|build) "
    r"(?:plan|order|phases|units|details|sequence|outline|breakdown))\b"
    r"|^(?:the |proposed |planned |detailed |required |key |code |implementation |technical |file )?"
    r"(?:plan|changes?|implementation|fix|work|phases|approach|solution)(?: required)?$"
    r"|任务|步骤|待办|タスク|手順|(?:実装|实施|实现)(?:順序|顺序|计划|計画)|(?:変更|修改|改动)内容|작업|tareas|tarefas|tâches|aufgaben|задачи"
)
_FILES_TO_CHANGE = re.compile(
    r"\bfiles?(?:/\w+)? (?:to (?:be )?)?(?:chang|modif|creat|edit|updat|add|delet|remov|touch|affected)"
    r"|\b(?:affected|target|new|changed|modified) files|^files$"
)
_ONE_CHANGE = re.compile(
    r"\b(?:changes?|implementation|approach|solution|technical details|(?<!next )steps|^plan|^(?:the )?fix$)\b"
)
_TESTS = re.compile(r"(?:[\w&-]+ ){0,3}(?:tests?|testing)(?: plan| strategy| to \w+)?")
_PLAN = re.compile(r"(?i)\b(?:plan|to-?do|tasks|roadmap|fix|changes|design)|计划|計画")
_IN_ORDER = re.compile(
    r"(?i)\w (?:order|sequence)\W*$|^order of|(?:build|implementation|suggested|recommended) (?:order|sequence)\b"
    r"|[順顺]序|순서|порядок|orden de|ordem de|ordre d|reihenfolge"
)
_FINISHED = re.compile(
    r"(?:recently |already )?(?:done|completed?|finished|shipped|released|archived?|implemented|resolved|fixed"
    r"|cancell?ed|won'?t do|what's done|已完成|完了|완료|erledigt)"
    r"(?: (?:tasks|items|work|features|so far|this \w+|in .*))?|已完成\w*"
)
_RANKS = {
    2: "urgent|critical|blockers?|highest|immediate|asap|critique|urgente|cr[ií]tic[oa]|kritisch|紧急|緊急|긴급",
    1: "high|now|important|top|must[- ]have|major|haute|alta|hohe?|hoch|высокий|高|높음",
    0: "medium|normal|mid|next|soon|should[- ]have|moyenne|m[eé]dia|mittlere|mittel|средний|中|중간",
    -1: "low|lower|later|nice[- ]to[- ]haves?|could[- ]have|optional|backlog|minor"
    "|basse|baja|baixa|niedrige?|низкий|低|낮음",
    -2: "lowest|someday|maybe|future|icebox|wishlist",
}
_AROUND_RANK = (
    r"priorit(?:y|é|à|ät)|prioridade?|приоритет|우선순위|prio|tasks?|items?|fixes|bugs|issues|work|ideas|enhancements|improvements|features"
    r"|[优優]先[级級度]"
)


def role_of(heading: Node) -> str:
    """One of "note", "checks", "doubtful", "finished", "work", or nothing."""
    if heading.title.kind in ("stage", "task", "step", "code"):
        # "Phase 3 summary" looks back on the phase.
        return "note" if re.search(r"(?i)\d (?:summary|notes|references?|results)$", heading.written) else ""
    # "File: notes.py" and "2. State, in `state/`" are changes, whatever their words.
    is_file = re.match(r"(?i)\W*(?:new )?file\b", heading.written)
    if (is_file or heading.label) and NAMES_FILE.search(heading.title.text):
        return ""
    words = _words(heading.title.text)
    sides = re.split(r" (?:and|&|/) |, ", words)
    if _FINISHED.fullmatch(words):
        return "finished"
    if (priority := priority_of(heading)) is not None:
        return "work" if priority >= 0 else "doubtful"
    is_sentence = heading.level >= CAPTION and len(words.split()) > 6
    if _NOTE_ANYWHERE.search(words) and (len(words.split()) < 7 or is_sentence) and "release notes" not in words:
        return "note"
    if _NOTE_ALONE.fullmatch(sides[0]) and not _WORK.search(sides[-1] if len(sides) > 1 else ""):
        is_topic = heading.level < CAPTION and not _CONDITIONS.search(sides[0])
        return "doubtful" if is_topic and any(node.title.has_box for node in heading.descendants()) else "note"
    if _CHECKS.fullmatch(sides[0]):
        return "doubtful" if heading.label else "checks"
    if _DOUBTFUL.fullmatch(sides[0]):
        return "doubtful"
    return "work" if _WORK.search(words) and not is_sentence else ""


def speaks_of_work(heading: Node) -> bool:
    """Whether it, or the title of a whole document, promises work and not only reading."""
    return role_of(heading) == "work" or _PLAN.search(heading.written) is not None


def heads_tests(heading: Node) -> bool:
    return _TESTS.fullmatch(_words(heading.title.text)) is not None


def gives_order(heading: Node) -> bool:
    """Whether it says that what stands under it is in order."""
    return _IN_ORDER.search(heading.written) is not None


def is_one_change(heading: Node) -> bool:
    """Whether it heads the parts of one change, as "Approach" does in a document that has other sections too."""
    if heading.level < 2 or not _ONE_CHANGE.search(_words(heading.title.text)):
        return False
    near = (node for above in (heading, *heading.ancestors()) if above.parent for node in above.parent.children[:12])
    sections = {n for n in (heading, *near) if 1 < n.level < CAPTION or (n.level and n.written.startswith("**"))}
    return heading in sections and any(
        n.has_prose or (n.parent or n).has_prose or role_of(n) in ("note", "checks") for n in sections - {heading}
    )


def lists_files(heading: Node, or_to_read: bool = False) -> bool:
    """Whether it heads the files that the plan changes, or else files that matter to it and may be only to read."""
    words = _words(heading.title.text)
    is_cited = or_to_read and re.match(r"(?:relevant|critical|key) files", words)
    return bool(is_cited or (_FILES_TO_CHANGE.search(words) and not re.search(r"\bnot?\b", words)))


def priority_of(heading: Node) -> int | None:
    """The priority that a heading such as "Urgent" or "P1: Payments" gives."""
    if heading.title.kind in ("stage", "task", "step") or (heading.level >= CAPTION and heading.written.count(" ") > 3):
        return None
    if heading.is_title:
        return None
    text = re.sub(r"^[\W_]+", "", heading.written[:200]).lower()
    if found := re.match(r"(?:p|priority |tier )(\d)(?![-.]?\w)", text) or re.search(r"\(p(\d)\)", text):
        return 2 - int(found[1])
    if found := re.search(r"(\w+)[- ]priority|priority:? (\w+)", text):
        return rank_of(found[1] or found[2])
    if re.search(r"\((?:future|later)\)$", text):
        return rank_of(text.rpartition("(")[2])
    return rank_of(re.sub(_AROUND_RANK, "", re.split(r" [/&] ", _words(heading.title.text))[0]))


def rank_of(word: str) -> int | None:
    """The priority that a word such as "high" or "P0" stands for."""
    word = re.sub(r"^[\W_]+|[\W_]+$", "", word[:40].lower())
    if found := re.match(r"p(\d)\b", word):
        return 2 - int(found[1])
    return next((rank for rank, words in _RANKS.items() if re.fullmatch(words, word)), None)


def _words(title: str) -> str:
    """A heading in small letters, without marks and without what follows a colon, a dash or a bracket."""
    start = re.split(r"[:：(（]| [—–-] ", title[:200].lower())[0]
    return " ".join(re.sub(r"[^\w\s&/,'-]|_", " ", start).split())


def roles_of(root: Node, nodes: list[Node]) -> dict[Node, str]:
    """For each node, the role of the section that it stands in."""
    roles = {root: ""}
    titles = [node for node in root.children if node.kind == "heading" and node.level < CAPTION]
    ranks = {node: rank for node in nodes if node.level and (rank := priority_of(node)) is not None}
    # Beside "Urgent", what stands under "Later" is work too. Alone it is beyond the plan.
    is_ranked = any(rank >= 0 for rank in ranks.values())
    for node in nodes:
        inherited = roles[node.parent or root]
        own = role_of(node) if node.kind == "heading" else ""
        own = "work" if is_ranked and node in ranks and own == "doubtful" else own
        is_title = len(titles) == 1 and node is titles[0] and node.level == 1
        # Among the changes, "2. Dependencies" is one, and so is "Resources" above the headings of files.
        is_change = inherited == "work" and own in ("note", "doubtful") and (node.title.label or _heads_files(node))
        if is_title or is_change or (own == "work" and node.parent and _is_one_task(node.parent, node)):
            own = ""
        if node.kind == "heading" and node.title.kind in ("task", "stage") and node.level < CAPTION:
            # A slip in the levels of headings must not hide a task.
            is_hidden = node.parent is not None and inherited == "note" and node.title.kind == "task"
            inherited = "" if is_hidden else inherited
        is_firm = inherited in ("note", "finished") and not (own == "work" and node.level < CAPTION)
        is_firm |= inherited == "checks" and own == "work"
        roles[node] = inherited if is_firm else own or inherited
    return roles


def _heads_files(heading: Node) -> bool:
    return any(0 < node.level < CAPTION and NAMES_FILE.search(node.written) for node in heading.children)


def _is_one_task(heading: Node, part: Node) -> bool:
    """Whether a `part` such as "Steps" or "**Fix:**" only describes the heading above it."""
    kinds = ("task", "step", "code", "number") if part.level >= CAPTION else ("task", "step")
    return heading.title.kind in kinds and not heading.is_title
