"""Replaces redacted posts with tombstones, which keep a post's header and marker and lose its text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import compress

from board.document.body import FENCED
from board.document.edit import Editor
from board.document.format_comment import continuation_end
from board.document.headers import read_header
from board.document.kinds import KINDS
from board.document.markers import split_marker, write_marker
from board.document.model import REDACTED, TITLE, Post, Span
from board.document.parse import Document
from board.document.seal import seal_of, short_hash, without_title
from board.document.sealed import marker_key_of
from board.document.summary import posts_by_line

_FINGERPRINT_LENGTH = 4
# In lines under the header: a plain one, a fenced one, and a fenced one with a marker.
_TOMBSTONE_LENGTHS = (1, 3, 5)
# The space between a tombstone and more words on its line.
_BESIDE_TOMBSTONE = rf"(?<={re.escape(REDACTED)}) +(?=\S)"
_ICONS = frozenset(kind.icon for kind in KINDS.values())


def tombstone(post: Post, header: str) -> list[str]:
    """The lines that replace a redacted post: its header and marker, so that it keeps its id and its effect."""
    return _sealed_tombstone(post, header) if post.sealed else _handwritten_tombstone(post, header)


def _sealed_tombstone(post: Post, header: str) -> list[str]:
    header = header.rstrip().removesuffix("\\")
    # Paths that a task's title names go with the title.
    listed = [place == "-" for place in post.listed("named")]
    paths = post.paths if len(listed) != len(post.paths) else tuple(compress(post.paths, listed))
    marker = write_marker(marker_key_of(post), post.to, paths)
    if FENCED not in post.fields:
        return [header + "\\", f"{marker} {REDACTED}".lstrip()]
    # The header still says that the body is in a fence.
    fence = ["> ```text", f"> {REDACTED}", "> ```"]
    if marker:
        return [header, f"> {marker}", ">", *fence]
    return [header, *fence]


def _handwritten_tombstone(post: Post, header: str) -> list[str]:
    parsed = read_header(header)
    if parsed and parsed.text:
        # The body starts on the header's line.
        header = "".join(header.rsplit(parsed.text, 1))
    # A handwritten claim's words in backticks may be the secret itself, so its paths go too.
    marker = write_marker(post.marker, post.to, paths=())
    return [header.rstrip(), f"{marker} {REDACTED}".lstrip()]


def is_tombstone(document: Document, post: Post) -> bool:
    found = _without_formatting(document.lines_of(post))
    expected = _without_formatting(tombstone(post, document.line_at(post.line)))
    if post.sealed:
        return found == expected
    # A handwritten post has no seal to end it, so what stands under its tombstone is new text.
    return found[: len(expected)] == expected


def _without_formatting(lines: list[str]) -> list[str]:
    """The lines without the escapes and blank lines that a formatter adds."""
    return [line.replace("\\", "").strip() for line in lines if line.strip(" >")]


def how_to_remove(document: Document, line: int) -> str:
    """Advice on how to remove a secret from this line."""
    post = document.post_at(line)
    return f"run: board redact {post.id} -m 'A secret.'" if post else "delete it there"


def redacted_ids(document: Document) -> set[str]:
    return ids_redacted_by(document.posts)


def ids_redacted_by(posts: Iterable[Post]) -> set[str]:
    """The ids that these posts redact. That of a handwritten post also comes as `id:fingerprint`."""
    redacted = set()
    for post in posts:
        if post.kind == "redaction" and post.sealed and post.re:
            redacted.add(post.re)
            if "was" in post.fields:
                redacted.add(f"{post.re}:{post.fields['was']}")
    return redacted


def fingerprint(post: Post) -> str:
    """A short hash of a handwritten post's words. It tells it from one in another file with its header and id."""
    return short_hash(re.sub(r"\W+", "", post.body))[:_FINGERPRINT_LENGTH]


def unredacted(document: Document, redacted: set[str]) -> list[Post]:
    """The posts whose text should be gone, and is not. `redacted` is as `ids_redacted_by` gives it."""
    named = [document.by_id[post_id] for post_id in sorted(redacted) if post_id in document.by_id]
    named += [double for double in document.doubles if double.id in redacted]
    needs_fingerprint = {entry.partition(":")[0] for entry in redacted if ":" in entry}
    if needs_fingerprint:
        # A redaction in this very file means this file's post, whatever its text is now.
        needs_fingerprint -= redacted_ids(document)
    remaining = []
    for post in named:
        is_another_post = post.id in needs_fingerprint and f"{post.id}:{fingerprint(post)}" not in redacted
        if not is_another_post and not is_tombstone(document, post):
            remaining.append(post)
    return remaining


def redact(document: Document, redacted: set[str]) -> bytes:
    """The document's bytes with a tombstone for each redacted post. `redacted` is as `ids_redacted_by` gives it."""
    posts = unredacted(document, redacted)
    if posts and (moved := _with_remarks_moved(document, posts)) != document.data:
        document = Document(moved)
        posts = unredacted(document, redacted)
    return remove_text(document, posts)


def remove_text(document: Document, posts: list[Post]) -> bytes:
    """Leave tombstones for these posts, and drop what quotes them: lines of the summary, and titles in headers."""
    editor, ids = Editor(document), {post.id for post in posts}
    gone = [*posts, *(document.by_id[each] for each in redacted_ids(document) if each in document.by_id)]
    untitled = {post.re if post.kind == "amendment" else post.id for post in gone if post.kind in ("task", "amendment")}
    for post in document.posts if untitled else ():
        if post.re in untitled and TITLE in post.fields and post.id not in ids:
            editor.replace(Span(post.line, post.line), [without_title(document.line_at(post.line))])
    for post in posts:
        header = document.line_at(post.line)
        editor.replace(post, tombstone(post, without_title(header) if post.sealed else header))
    for span in _quoting_lines(document, posts):
        editor.replace(span, ())
    return editor.result()


def _quoting_lines(document: Document, posts: list[Post]) -> Iterator[Span]:
    """The summary's lines that quote these posts, also those that were edited and so moved out of it by a write."""
    if not posts:
        return
    # The line of a task or a question also quotes what was said of it.
    quoted = {each for post in posts for each in (post.id, post.re)}
    lines = [line for line, post in posts_by_line(document).items() if post.id in quoted]
    ids_in_backticks = {f"`{post.id}`" for post in posts}
    for line in document.loose:
        # A line of the summary is a bullet, an icon, an id and the rest.
        words = document.line_at(line).split(" ")
        if len(words) > 2 and words[1] in _ICONS and words[2] in ids_in_backticks:
            lines.append(line)
    for line in lines:
        yield Span(line, continuation_end(document.lines, line - 1))


def _with_remarks_moved(document: Document, posts: list[Post]) -> bytes:
    """Move what someone wrote above or beside a tombstone to below it, since that is not the redacted text."""
    editor, loose = Editor(document), set(document.loose)
    redactions = [post for post in document.posts if post.kind == "redaction"]
    for post in posts:
        span = _with_loose_text_below(document, post, loose)
        text = re.sub(_BESIDE_TOMBSTONE, "\n", document.text_of(span), count=1)
        header, *body = text.split("\n")
        proofs = [redaction.fields for redaction in redactions if redaction.re == post.id]
        if not document.is_intact(post) and (found := _find_tombstone(post, header, body, proofs)):
            remarks = "\n".join([*body[: found.start], *body[found.stop :]]).strip("\n")
            editor.replace(span, [header, *body[found], "", *remarks.split("\n")])
    return editor.result()


def _with_loose_text_below(document: Document, post: Post, loose: set[int]) -> Span:
    last_line = post.last_line
    for line in range(post.last_line + 1, len(document.lines) + 1):
        if line in loose:
            last_line = line
        elif document.line_at(line).strip():
            break
    return Span(post.line, last_line)


def _find_tombstone(post: Post, header: str, body: list[str], proofs: list[Mapping[str, str]]) -> slice | None:
    """Where in the body the tombstone stands, if it does. `proofs` are its redactions' fields."""
    for start, line in enumerate(body):
        if post.sealed and line.strip():
            for length in _TOMBSTONE_LENGTHS:
                seal = seal_of(post.id, [header, *body[start : start + length]])
                if any(proof.get("tomb") == seal for proof in proofs):
                    return slice(start, start + length)
        elif not post.sealed and _is_marker_and_no_text(line):
            above = post._replace(body=post.body.partition(line)[0])
            # A merge by line can leave the old text above its tombstone.
            is_old_text = any(proof.get("was") == fingerprint(above) for proof in proofs)
            return slice(start, start + 1) if proofs and not is_old_text else None
    return None


def _is_marker_and_no_text(line: str) -> bool:
    _, _, text = split_marker(line.strip())
    return text == REDACTED
