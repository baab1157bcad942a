"""The mechanical repairs of `lint --fix`. None drops a word of a handwritten post."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import SequenceMatcher

from board.document.edit import Editor, carried, is_handwritten_reply, with_own_id
from board.document.handwritten import find_marker
from board.document.headers import read_header
from board.document.kinds import HOME, SECTIONS, STATUS, USUAL_SECTIONS
from board.document.merge import wording
from board.document.model import Post, Span
from board.document.parse import Document
from board.document.summary import is_broken, mend_summary
from board.document.title import unwrapped_title
from board.lint.comparison import is_reformatted, keeps_wording
from board.lint.model import Known
from board.state.open_now import summary_lines
from board.state.replay import Replay

_PLACEHOLDER = r"\{\{[^{}]*\}\}"
# A placeholder alone on its line, or after a label as in `**Project:** {{PROJECT}}`.
_PLACEHOLDER_LINE = rf"(?:\*\*[^*]+\*\*:? )?{_PLACEHOLDER}\s*"
# What gives a header its id: all that follows the bold part of a sealed one, or a carried tag.
_ID_IN_HEADER = r"(?<=\*\*) · `.*| <!-- carried.*"


def put_back(document: Document, lost: Iterable[Known]) -> Document:
    """Insert posts where they stood, so that a question is above its handwritten answer again."""
    editor = Editor(document)
    post_lines_by_section = defaultdict(list)
    for post in document.posts:
        post_lines_by_section[post.section].append(post.line)
    # By heading, the lines of the lost posts dealt with so far. What stood below them has moved up by as much.
    missing_lines: Counter[str] = Counter()
    for old in sorted(lost, key=lambda old: (old.heading, old.offset)):
        lines = old.text.split("\n")
        section = document.home(old.heading)
        target = document.by_id.get(old.post.re or "")
        if is_handwritten_reply(old.post) and old.post.kind != "release" and target and target.section == section:
            editor.insert_below(target, lines)
            missing_lines[old.heading] += len(lines) + 1
            continue
        if section is None:
            editor.append(_section_to_add_to(old), lines)
            continue
        place = document.sections[section].line + old.offset - missing_lines[old.heading]
        # One more for the blank line between posts.
        missing_lines[old.heading] += len(lines) + 1
        post_lines = post_lines_by_section[section]
        next_post = bisect_left(post_lines, place)
        if next_post < len(post_lines):
            editor.insert_above(post_lines[next_post], lines)
        else:
            editor.append(old.heading, lines)
    return Document(editor.result())


def _section_to_add_to(old: Known) -> str:
    """The section for a lost post whose own section has gone too. Only a standard section is made again."""
    if old.heading in SECTIONS:
        return old.heading
    return HOME.get(old.post.kind, STATUS)


def undo_rewording(document: Document, earlier: Iterable[Known]) -> Document:
    """Give handwritten posts their old text. Someone wrote the new wording too, so it stays, as a later post."""
    editor = Editor(document)
    for old in earlier:
        post = document.by_id.get(old.post.id)
        if post is None or post.sealed:
            continue
        text = document.text_of(post)
        if keeps_wording(old.text, text):
            continue
        editor.replace(post, old.text.split("\n"))
        if is_reformatted(old.text, text):
            continue
        if is_handwritten_reply(post):
            editor.insert_below(post, with_own_id(document, post, document.lines_of(post)))
        else:
            editor.insert(document.sections[post.section].last_line, document.lines_of(post))
    return Document(editor.result())


def mend_posts(document: Document, originals: Mapping[str, str], redacted: Collection[str]) -> Document:
    """Give edited sealed posts their text back and wrapped headers their one line, and leave one copy of each post."""
    editor = Editor(document)
    for post in document.posts:
        can_be_restored = post.sealed and post.id in originals and post.id not in redacted
        if can_be_restored and not document.is_intact(post):
            editor.replace(post, _restored_lines(document, post, originals[post.id]))
        elif post.line in document.wrapped_headers:
            editor.replace(post, document.text_of(post).rstrip("\n").split("\n"))
    for double in document.doubles:
        kept = document.by_id[double.id]
        if wording(document.text_of(double)) == wording(document.text_of(kept)):
            editor.remove(double)
        else:
            # Other words under a copied header are someone's post. Without the id, it is a handwritten one.
            header, *body = document.lines_of(double)
            editor.replace(double, [re.sub(_ID_IN_HEADER, "", header), *body])
    return Document(editor.result())


def _restored_lines(document: Document, post: Post, original: str) -> list[str]:
    """The original post. Lines that someone added to it stay, as a remark under it."""
    lines = original.split("\n")
    header, *body = lines
    _, *edited_body = document.lines_of(post)
    if not is_reformatted(original, document.text_of(post)):
        lines += _added_lines(body, edited_body)
    if not edited_body:
        # A merge by line left the next header directly below, so a blank line must part them.
        lines.append("")
    if post.carried and "<!-- carried" not in header:
        # The original is from before the archive, and lacks the carried tag.
        return carried(post._replace(carried=False), lines)
    return lines


def _added_lines(original: Sequence[str], edited: Sequence[str]) -> list[str]:
    """The edited lines that take the place of none in the original."""
    before = [line.rstrip() for line in original if line.strip()]
    after = [line.rstrip() for line in edited if line.strip()]
    added = []
    for _, before_start, before_end, after_start, after_end in SequenceMatcher(a=before, b=after).get_opcodes():
        # Where three lines stand in place of two, the third counts as added.
        replaced = before_end - before_start
        added += after[after_start + replaced : after_end]
    return added


def complete_layout(document: Document) -> Document:
    """Remove the template's placeholders, and add what a new board would have."""
    document = _with_title_unwrapped(_without_placeholders(document))
    if is_broken(document):
        document = mend_summary(document, summary_lines(Replay(document).state))
    editor = Editor(document)
    if len(document.format_lines) != 1:
        editor.set_format_comment(document.format_comment)
    if document.summary is None:
        editor.add_summary()
    editor.clear_summary()
    for name in USUAL_SECTIONS:
        # With no lines to append, this only adds the section if it is missing.
        editor.append(name)
    return Document(editor.result())


def _with_title_unwrapped(document: Document) -> Document:
    title = unwrapped_title(document)
    if title is None or document.lines_of(title.span) == title.lines:
        return document
    editor = Editor(document)
    editor.replace(title.span, title.lines)
    return Document(editor.result())


def _without_placeholders(document: Document) -> Document:
    editor = Editor(document)
    for span in document.placeholders:
        if _has_only_placeholders(document.lines_of(span)):
            editor.remove(span)
    for line in document.loose:
        if re.fullmatch(_PLACEHOLDER_LINE, document.lines[line - 1]):
            editor.remove(Span(line, line))
    return Document(editor.result())


def _has_only_placeholders(lines: Sequence[str]) -> bool:
    """Whether nobody has written words of their own into a post of the template."""
    header = read_header(lines[0])
    text_beside_header = header.text if header else ""
    body = "\n".join([text_beside_header, *lines[1:]]).strip()
    marker = find_marker(body)
    if marker:
        body = body[marker.end() :]
    return not re.sub(_PLACEHOLDER, "", body).strip()
