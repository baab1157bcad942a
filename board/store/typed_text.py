"""Giving a header to what a person has typed under a post, or under its line in Open Now.

Text outside any post is *loose*. The sidecar remembers its fingerprints, and only what is new gets a header.
"""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from difflib import SequenceMatcher
from itertools import count, pairwise
from typing import NamedTuple

from board.document.edit import Editor
from board.document.handwritten import find_marker
from board.document.headers import TYPED_IN_FILE
from board.document.kinds import ASKING
from board.document.model import Post, Span
from board.document.names import HUMAN, is_person
from board.document.parse import Document
from board.document.seal import short_hash
from board.document.summary import posts_by_line
from board.document.times import write_time
from board.importing.handkept.reading import starts_with_header
from board.store.copies import post_of
from board.store.place import Place
from board.store.settings import usable_settings
from board.store.sidecar.posts import ARCHIVED, LIVE, Copy
from board.store.sidecar.records import Records

# A comment, and the signs of a quote or a fence, which a formatter may add below a post.
_SAYS_NOTHING = r"(?s)<!--.*?-->|[>`~]"
# Two remarks are versions of one if they are this much alike, in so many of their first characters.
_ALIKE = 0.6
_COMPARED = 500
_PAUSE_IN_TYPING = timedelta(seconds=2)

# A run of loose text by how many letters and digits it has, and their hash. A formatter changes neither.
_Fingerprint = tuple[int, str]


class _Remark(NamedTuple):
    """Lines that stand under the post `target`, or with `is_in_summary` under its line there."""

    target: Post
    span: Span
    is_in_summary: bool = False

    @property
    def place(self) -> str:
        return f"{self.target.id} in the summary" if self.is_in_summary else self.target.id


def remember_loose_text(records: Records, document: Document) -> None:
    """Save the fingerprints of the board's loose text, so that it stays as it is."""
    fingerprints = {remark.place: _fingerprint(document.lines_of(remark.span)) for remark in _loose_remarks(document)}
    records.last_seen.save_loose_text(fingerprints)


def with_headers_added(records: Records, place: Place, document: Document, known: Mapping[str, Copy]) -> Document:
    """The document with a header above each newly typed remark, or the same object if there is none.

    On a board that this machine sees for the first time, nothing is new.
    """
    remembered = records.last_seen.loose_text()
    if remembered is None or document.conflicts:
        return document
    fingerprints = {where: (length, digest) for where, (length, digest) in remembered.items()}
    texts = {copy.id: copy.text for copy in known.values() if copy.presence == LIVE}
    document = _with_late_answers_dated(place, document, known)
    remarks = _new_remarks(document, fingerprints, texts)
    if not remarks:
        return document
    # An editor that has not seen the header saves the rest of the sentence without it. It is still the same post.
    earlier = [
        copy
        for copy in known.values()
        if not copy.sealed and copy.presence != ARCHIVED and copy.id not in document.by_id
        if TYPED_IN_FILE in copy.text.partition("\n")[0]
    ]
    headers = [copy.text.partition("\n")[0] for copy in known.values() if not copy.sealed]
    headers += [document.line_at(post.line) for post in document.posts if not post.sealed]
    saved = _time_saved(place)
    settings, _ = usable_settings(place.agent_folder)
    editor = Editor(document)
    for target, span, is_in_summary in remarks:
        # The file knows only names, so a question to one of the `humans` is answered under that.
        author = next((name for name in target.to if is_person(name, settings.humans)), HUMAN)
        lines = document.lines_of(span)
        version = _earlier_version(lines, [copy for copy in earlier if copy.re == target.id])
        if version and not (_was_left_empty(version, saved) and lines[0].partition(":")[2].strip()):
            earlier.remove(version)
            header = version.text.partition("\n")[0]
        else:
            header = _header_for(target, author, saved, taken=headers)
            headers.append(header)
        if is_in_summary:
            # It moves to its post, since the summary is rewritten.
            editor.replace(span, ())
            editor.insert_below(target, [header, *lines])
        else:
            gap = [""] if document.line_at(span.line - 1).strip() else []
            editor.replace(Span(span.line, span.line), [*gap, header, lines[0]])
    return Document(editor.result())


def _with_late_answers_dated(place: Place, document: Document, known: Mapping[str, Copy]) -> Document:
    """The document with a new time on each typed answer that had stood empty. Its asker's lease runs from that."""
    answers = [post for post in document.posts if post.is_typed_in_file and post.kind == "answer" and post.body]
    changed = [post for post in answers if post.id not in known or known[post.id].text != document.text_of(post)]
    if not changed:
        return document
    # The index may have the new header already, while the file still has the old one.
    absent = [copy for copy in known.values() if copy.presence == LIVE and copy.id not in document.by_id]
    dated = {(copy.re, post_of(copy).body): copy for copy in absent if not copy.sealed and copy.kind == "answer"}
    taken = [document.line_at(post.line) for post in document.posts if not post.sealed]
    saved = _time_saved(place)
    headers: dict[int, str] = {}
    for post in changed:
        target = document.by_id.get(post.re or "")
        if target and post.id in known and _was_left_empty(known[post.id], saved):
            headers[post.line] = _header_for(target, post.author, saved, taken=[*taken, *headers.values()])
        elif post.id not in known and (copy := dated.get((post.re, post.body))) and _is_later(post_of(copy), post):
            headers[post.line] = copy.text.partition("\n")[0]
    if not headers:
        return document
    editor = Editor(document)
    for line, header in headers.items():
        editor.replace(Span(line, line), [header])
    return Document(editor.result())


def _is_later(first: Post, second: Post) -> bool:
    return first.is_typed_in_file and bool(first.time and second.time and first.time > second.time)


def _was_left_empty(copy: Copy, now: datetime) -> bool:
    post = post_of(copy)
    return post.is_empty_answer and post.time is not None and now - post.time > _PAUSE_IN_TYPING


def _time_saved(place: Place) -> datetime:
    return datetime.fromtimestamp(int(os.stat(place.file).st_mtime)).astimezone()


def _header_for(target: Post, author: str, saved: datetime, taken: Sequence[str]) -> str:
    """A new header. Its time is moved on if another has it, since the two posts' ids would depend on each other."""
    starts = (f"**{author} — {write_time(saved + timedelta(seconds=seconds))}**" for seconds in count())
    start = next(start for start in starts if not any(header.startswith(start) for header in taken))
    return f"{start} · re `{target.id}` · {TYPED_IN_FILE}\\"


def _earlier_version(lines: Sequence[str], candidates: Sequence[Copy]) -> Copy | None:
    """The post that these lines go on with or mend: the one most like them, or for an answer any answer."""
    new = "\n".join(lines).strip()
    likeness = {}
    for copy in candidates:
        old = copy.text.partition("\n")[2].strip()
        ratio = SequenceMatcher(None, old[:_COMPARED], new[:_COMPARED]).ratio()
        is_same_sort = _is_answer(old) == _is_answer(new)
        if new.startswith(old) or old.startswith(new) or (is_same_sort and (_is_answer(new) or ratio > _ALIKE)):
            likeness[copy] = ratio
    return max(likeness, key=likeness.__getitem__, default=None)


def _new_remarks(document: Document, known: Mapping[str, _Fingerprint], texts: Mapping[str, str]) -> list[_Remark]:
    """The newly typed remarks. `known` has the saved fingerprints, and `texts` the posts as they last stood."""
    anywhere = set(known.values())
    found = []
    for remark in _loose_remarks(document):
        if _fingerprint(document.lines_of(remark.span)) not in anywhere and not _is_torn_off(document, remark, texts):
            start = _first_new_line(document, remark.span, known.get(remark.place))
            found += [remark._replace(span=Span(start, remark.span.last_line))] if start else []
    # An agent that goes on in the board's earlier layout is not the person in charge.
    found = [remark for remark in found if not starts_with_header(document.lines_of(remark.span))]
    found += _answers_inside_handwritten(document, texts)
    found = [part for remark in found for part in _split_at_answers(document, remark)]
    return [remark for remark in found if re.sub(_SAYS_NOTHING, "", document.text_of(remark.span)).strip()]


def _loose_remarks(document: Document) -> Iterator[_Remark]:
    """Every run of loose text under a post, or under its line in the summary."""
    summary = document.summary
    inside = range(summary.line + 1, summary.last_line) if summary else range(0)
    yield from _under_posts(document, [line for line in document.loose if line not in inside])
    loose, target, lines = set(document.loose), None, []
    targets = posts_by_line(document) if not loose.isdisjoint(inside) else {}
    for line in (*inside, None):
        if line in loose:
            lines.append(line)
            continue
        if line is not None and not document.line_at(line).strip():
            continue
        if target and lines:
            yield _Remark(target, Span(lines[0], lines[-1]), is_in_summary=True)
        lines = []
        text = document.line_at(line) if line else ""
        # An indented line of the tool's goes on with the post above it.
        if not text.startswith(" "):
            target = targets.get(line or 0)


def _under_posts(document: Document, loose: Sequence[int]) -> Iterator[_Remark]:
    """The remarks under posts. Each runs from its post to the first line that is neither loose nor blank."""
    posts, is_loose = document.posts, set(loose)
    for index in sorted({bisect_right(posts, line, key=lambda post: post.line) - 1 for line in loose} - {-1}):
        lines = []
        for line in range(posts[index].last_line + 1, len(document.lines) + 1):
            text = document.line_at(line)
            if line in is_loose:
                lines.append(line)
            elif text.strip():
                break
        if lines:
            yield _Remark(posts[index], Span(lines[0], lines[-1]))


def _is_torn_off(document: Document, remark: _Remark, texts: Mapping[str, str]) -> bool:
    """Whether the remark has the end of the post's own text, which an edit inside the post has set apart."""
    old = texts.get(remark.target.id, "")
    end = next(filter(None, map(_letters, reversed(old.split("\n")))), "")
    is_lost = end not in _letters(document.text_of(remark.target))
    return is_lost and not remark.is_in_summary and end in _letters(document.text_of(remark.span))


def _first_new_line(document: Document, span: Span, old: _Fingerprint | None) -> int | None:
    """The line at which new text starts in the span. None if the old text was only reworded."""
    if old is None:
        return span.line
    lines, (length, _) = document.lines_of(span), old
    letters = 0
    for index, line in enumerate(lines):
        if letters == length and line.strip() and _fingerprint(lines[:index]) == old:
            return span.line + index
        letters += len(_letters(line))
    return span.line if short_hash(_letters("".join(lines))[-length:]) == old[1] else None


def _answers_inside_handwritten(document: Document, texts: Mapping[str, str]) -> Iterator[_Remark]:
    """New `A:` lines under a handwritten question, or under a handwritten response to a question.

    With no seal to show where such a post ends, they read as part of it.
    """
    for post in document.posts:
        if post.sealed or post.id not in texts or document.text_of(post) == texts[post.id]:
            continue
        # Someone who rewrites their own post may be listing options as `A:` and `B:`.
        is_added_to = post.is_typed_in_file or document.text_of(post).startswith(texts[post.id])
        if not is_added_to or _question_above(document, post) is None:
            continue
        # The post's own first line may be an answer, and so may lines that it had before.
        had = sum(map(_is_answer, texts[post.id].split("\n")[2:]))
        lines = _answer_lines(document, Span(post.line + 2, post.last_line))
        if len(lines) > had and post.body.partition("\n")[2]:
            yield _Remark(post, Span(lines[had], post.last_line))


def _split_at_answers(document: Document, remark: _Remark) -> Iterator[_Remark]:
    """The remark in parts, of which each `A:` starts one. An answer is to the question, whichever reply it is under."""
    question = _question_above(document, remark.target)
    if question is None:
        yield remark
        return
    answers = _answer_lines(document, remark.span)
    for start, end in pairwise(sorted({remark.span.line, *answers, remark.span.last_line + 1})):
        last = max((line for line in range(start, end) if document.line_at(line).strip()), default=start)
        yield remark._replace(target=question if start in answers else remark.target, span=Span(start, last))


def _question_above(document: Document, post: Post) -> Post | None:
    """The question or request that the post is, or in whose thread it stands."""
    passed = set()
    found: Post | None = post
    while found and found.kind not in ASKING and found.id not in passed:
        passed.add(found.id)
        found = document.by_id.get(found.re or "")
    return found if found and found.kind in ASKING else None


def _answer_lines(document: Document, span: Span) -> list[int]:
    """The lines of the span that start with `A:`, outside fences."""
    found, is_in_fence = [], False
    for line, text in enumerate(document.lines_of(span), span.line):
        is_in_fence ^= text.lstrip().startswith(("```", "~~~"))
        if not is_in_fence and _is_answer(text):
            found.append(line)
    return found


def _is_answer(text: str) -> bool:
    marker = find_marker(text.strip())
    return marker is not None and (marker["word"] or "").lower() in ("a", "answer")


def _fingerprint(lines: Sequence[str]) -> _Fingerprint:
    letters = _letters("".join(lines))
    return len(letters), short_hash(letters)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
