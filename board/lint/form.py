"""Rules about how posts are written and where they stand."""

import re
import unicodedata

from board.document.edit import spans
from board.document.kinds import HOME, TASKS
from board.document.merge import TITLE_LINE
from board.document.model import Span
from board.document.parse import Document
from board.document.text import gist
from board.document.times import read_time
from board.lint.model import REQUIRED_SECTIONS, Problems, Subject, rule
from board.lint.samples import FIRST, ONE_POST, handwritten

_MAX_CODE_LINES = 20
# In seconds, how far ahead another machine's clock may be.
_CLOCK_DRIFT = 300
_QUOTE_WIDTH = 40
# How much of a body is looked at for its script, and how many other letters it takes to be reported.
_SCRIPT_SAMPLE = 2000
_MIN_NON_LATIN_LETTERS = 4
# A line such as `**Project:** Ferry Tickets`.
_LABELLED_LINE = r"\*\*[^*]{1,40}(?::\*\*|\*\*:)"
_PLACEHOLDER = r"\{\{[A-Z][^{}]{0,80}\}\}"
_DONE = handwritten("Status Updates", "Ana: Done.")
_LONG_CODE = "\n".join(f"total += {number}" for number in range(_MAX_CODE_LINES + 1))


@rule(
    severity="warning",
    reason="Nobody can ask or answer a post without a name.",
    remedy="write the header as **Name — 2026-03-02 10:00**",
    passes=_DONE,
    fails=_DONE.replace("Ana — ", ""),
)
def no_author(subject: Subject) -> Problems:
    for post in subject.document.posts:
        if not post.author:
            yield post.line, "this post has no author"


@rule(
    severity="warning",
    reason=(
        "The written time is missing, has no date, could be read two ways or cannot be read. The post counts "
        "all the same."
    ),
    remedy="write it as 2026-03-02 10:00 +01:00",
    passes=_DONE,
    fails=_DONE.replace("2026-03-02", "03/02/2026"),
)
def unclear_time(subject: Subject) -> Problems:
    for post in subject.document.posts:
        if post.time is None and not post.sealed:
            _, fault = read_time(post.written_time)
            words = ["the time", post.written_time, fault]
            yield post.line, " ".join(word for word in words if word)


@rule(
    severity="warning",
    reason="Models invent times. The order of writing decides, so this misleads only readers.",
    remedy="use the real time with its offset (without one it is UTC), or post with `board post`",
    passes=_DONE,
    fails=_DONE.replace("10:00", "13:30"),
)
def future_time(subject: Subject) -> Problems:
    for post in subject.document.posts:
        if post.time and post.time.timestamp() > subject.now + _CLOCK_DRIFT:
            yield post.line, f"{post.time:%Y-%m-%d %H:%M %z} is in the future"


@rule(
    severity="warning",
    reason="Text outside a post has no author, and reaches no inbox. It is kept where it is.",
    remedy="put a header above it, or post it with `board post`",
    passes=ONE_POST,
    fails=ONE_POST + "\nBen here: please leave docs/ alone.",
)
def loose_text(subject: Subject) -> Problems:
    previous: Span | None = None
    for span in spans(_loose_lines_except_title(subject.document)):
        text = subject.document.text_of(span).strip()
        is_comment = text.startswith("<!--") and text.endswith("-->")
        # Paragraphs with just one line between them get one finding.
        continues_previous = previous is not None and span.line - previous.last_line <= 2
        if not is_comment and not continues_previous:
            yield span.line, f'"{gist(text, _QUOTE_WIDTH)}" belongs to no post'
        previous = span


def _loose_lines_except_title(document: Document) -> list[int]:
    """The loose lines, less the title and the labelled lines above the first section, which belong there."""
    top = document.sections[0]
    title = re.compile(f"{TITLE_LINE}|{_LABELLED_LINE}")
    return [line for line in document.loose if line > top.last_line or not title.match(document.lines[line - 1])]


@rule(
    severity="warning",
    reason="The marker decides a post's kind, so it works where it stands. Humans look for it under its section.",
    remedy="post with `board post`, which finds the section",
    passes=handwritten("Decision Log", "Ana: Decision: prices are in cents."),
    fails=handwritten("Claims", "Ana: Decision: prices are in cents."),
)
def wrong_section(subject: Subject) -> Problems:
    sections = subject.document.sections
    for post in subject.replay.posts:
        section = sections[post.section].name
        home = HOME.get(post.kind)
        # A handoff has two homes: Claims for paths, and Questions for an open post.
        is_of_a_task = post.kind == "result" and section == TASKS
        if home and section != home and post.kind != "handoff" and not is_of_a_task:
            place = f"under {section}" if section else "above the sections"
            yield post.line, f"this {post.kind} stands {place}, not under {home}"


@rule(
    severity="warning",
    reason="A board has Status Updates, Decision Log, Questions and Blockers. Claims is added by the first claim.",
    remedy="run `board lint --fix`",
    passes="\n\n".join(f"## {name}" for name in REQUIRED_SECTIONS),
    fails="\n\n".join(f"## {name}" for name in REQUIRED_SECTIONS[:-1]),
)
def missing_section(subject: Subject) -> Problems:
    missing = [name for name in REQUIRED_SECTIONS if subject.document.home(name) is None]
    if missing and not subject.is_archive:
        yield 1, f"there is no section {' or '.join(missing)}"


@rule(
    severity="warning",
    reason="The format comment names the newest post. Without it, the deletion of that post would not show.",
    remedy="run `board lint --fix`",
    passes=ONE_POST,
    fails=f"## Status Updates\n\n{FIRST}",
)
def no_format_comment(subject: Subject) -> Problems:
    document = subject.document
    if not document.format_comment.heads and any(post.sealed for post in document.posts):
        yield min(document.format_lines, default=1), "the format comment, or its list of heads, was removed"


@rule(
    severity="warning",
    reason="Unmarked text under Blockers counts as an open blocker, which its author may not have meant.",
    remedy="start it with `🚫 Blocked:`, or with `✅ Unblocked:` if it ends one",
    passes=handwritten("Blockers", "Ana: 🚫 Blocked: no sandbox account."),
    fails=handwritten("Blockers", "Ana: No sandbox account."),
)
def unmarked_blocker(subject: Subject) -> Problems:
    for post in subject.document.posts:
        if post.kind == "blocker" and not post.sealed and not post.marker:
            yield post.line, "this blocker has no 🚫 marker"


@rule(
    severity="warning",
    reason=f"Every reader pays for every line. Code of more than {_MAX_CODE_LINES} lines belongs in a commit.",
    remedy="commit it, and post the path or the commit",
    passes=handwritten("Status Updates", "Ana: The new totals are in `src/cart.py`, commit 4e1f0aa."),
    fails=handwritten("Status Updates", f"Ana: ```python\n{_LONG_CODE}\n```"),
)
def long_code(subject: Subject) -> Problems:
    for post in subject.document.posts:
        # Most posts are too short to need a closer look.
        if post.body.count("\n") >= _MAX_CODE_LINES:
            code_lines = _count_code_lines(post.body)
            if code_lines > _MAX_CODE_LINES:
                yield post.line, f"this post holds {code_lines} lines of code"


def _count_code_lines(body: str) -> int:
    """The number of lines that are fenced or indented."""
    count = 0
    in_fence = False
    for line in body.split("\n"):
        if line.lstrip().startswith(("```", "~~~")):
            in_fence = not in_fence
        elif in_fence or line.startswith(("    ", "\t")):
            count += 1
    return count


@rule(
    severity="warning",
    reason=(
        "Boards are in English by default. This check is rough: it counts letters outside the Latin script, so it "
        "passes French or German, and flags an English post that mostly quotes Japanese."
    ),
    remedy='write in English, or set `not-english = "ignore"` under `[rules]` in .agent/board.toml',
    passes=handwritten("Status Updates", "Ana: The Japanese label is 予約."),
    fails=handwritten("Status Updates", "Ana: 予約フォームが完成しました。"),
)
def not_english(subject: Subject) -> Problems:
    for post in subject.document.posts:
        if not post.body.isascii() and _is_mostly_non_latin(post.body):
            yield post.line, "most of this post is outside the Latin script"


def _is_mostly_non_latin(body: str) -> bool:
    without_code = re.sub(r"`[^`]*`", "", body[:_SCRIPT_SAMPLE])
    letters = [char for char in without_code if char.isalpha()]
    non_latin = [char for char in letters if not char.isascii() and "LATIN" not in unicodedata.name(char, "")]
    return len(non_latin) >= _MIN_NON_LATIN_LETTERS and len(non_latin) > len(letters) / 2


@rule(
    severity="warning",
    reason="A post whose name is still a placeholder is no post, and agents copy what they see.",
    remedy="fill it in, or run `board lint --fix` to remove it",
    passes=_DONE,
    fails="## Status Updates\n\n**{{AGENT_NAME}} — {{TIME}}**\n{{Your status update here}}",
)
def placeholder(subject: Subject) -> Problems:
    document = subject.document
    for line in _lines_a_template_may_fill(document):
        text = document.lines[line - 1]
        found = re.search(_PLACEHOLDER, text) if "{{" in text else None
        if found:
            yield line, f"{found[0]} is left over from the template"


def _lines_a_template_may_fill(document: Document) -> list[int]:
    """The lines to search for placeholders: loose text, headers, and the first line of each handwritten post.

    Further down in a post, `{{NAME}}` is more likely the author's own, as in a piece of code.
    """
    lines = [span.line for span in document.placeholders]
    lines += document.loose
    for post in document.posts:
        if not post.sealed:
            lines.append(post.line)
            if post.last_line > post.line:
                lines.append(post.line + 1)
    return lines
