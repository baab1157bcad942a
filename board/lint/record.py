"""Rules about damage to the record: bad bytes, secrets, conflicts, and posts that were changed, doubled or lost."""

from board.document.model import REDACTED
from board.document.parse import Document
from board.document.redaction import how_to_remove, unredacted
from board.document.seal import link_names, links_of, seal_of
from board.document.text import gist
from board.lint.comparison import is_reformatted, reworded_posts
from board.lint.model import Known, Problems, Subject, rule
from board.lint.samples import FIRST, FIRST_ID, ONE_POST, SECOND, SECOND_ID, TWO_POSTS, board, handwritten, sealed

_QUOTE_WIDTH = 40

_HANDWRITTEN = handwritten("Status Updates", "Ana: The form is done.", "Ben: Tests pass.")
# The first sample post once it is redacted, and the post that redacts it.
_FIRST_HEADER = FIRST.partition("\n")[0]
_TOMBSTONE = f"{_FIRST_HEADER}\n{REDACTED}"
_TOMBSTONE_SEAL = seal_of(FIRST_ID, [_FIRST_HEADER, REDACTED])
_REDACTION_ID, _REDACTION = sealed(
    "redaction", "Ben", "a key", parent=FIRST_ID, re=FIRST_ID, fields={"tomb": _TOMBSTONE_SEAL}
)


@rule(
    severity="error",
    reason="A board is UTF-8. Other bytes cannot be read, so no command touches the file.",
    remedy="nothing else was checked",
    passes=handwritten("Status Updates", "Ana: Done."),
    fails=handwritten("Status Updates", "Ana: D\0o\0n\0e\0.\0"),
)
def not_text(subject: Subject) -> Problems:
    # Such a file never becomes a subject; the runner reports it under this rule's name.
    return ()


@rule(
    severity="error",
    reason=(
        "A board is read by every agent, and may be committed or synced. This finds private keys, and the tokens of "
        "the large forges, clouds and model vendors, by their shape. A post made with `--allow-secret` passes."
    ),
    remedy="change the secret if it has left this machine",
    passes=handwritten("Status Updates", "Ana: Set GITHUB_TOKEN to ghp_YOUR_TOKEN."),
    fails=handwritten("Status Updates", f"Ana: Set GITHUB_TOKEN to ghp_{'aB3' * 12}."),
)
def secret(subject: Subject) -> Problems:
    for line, found in subject.document.secrets():
        yield line, f"this looks like {found.name}; {how_to_remove(subject.document, line)}"


@rule(
    severity="error",
    reason="Git could not merge two versions, and nobody can post until it is settled.",
    remedy="run `board lint --fix`, which keeps both sides' posts",
    passes=_HANDWRITTEN,
    fails=(
        "## Status Updates\n\n<<<<<<< HEAD\n**Ana — 2026-03-02 10:00**\nThe form is done.\n"
        "=======\n**Ben — 2026-03-02 10:01**\nTests pass.\n>>>>>>> tests"
    ),
)
def conflict_markers(subject: Subject) -> Problems:
    # One finding for each conflict, at the first of its lines that is still there.
    in_conflict = False
    for line in subject.document.conflicts:
        text = subject.document.lines[line - 1]
        if not in_conflict:
            if text.startswith("<"):
                yield line, "an unresolved merge conflict starts here"
            else:
                yield line, "this is left of a conflict"
        in_conflict = not text.startswith(">")


@rule(
    severity="error",
    reason="A post's id is a hash of its author, time and text. Others have acted on what it said.",
    remedy="run `board lint --fix` (with `--against REV` if git has the original) and post a correction instead",
    passes=ONE_POST,
    fails=ONE_POST.replace("Tidying", "Deleting"),
)
def edited_post(subject: Subject) -> Problems:
    for post in subject.changed:
        if post.id not in subject.originals:
            yield post.line, f"{post.id} no longer matches its seal: someone edited it, or a formatter rewrote it"
        elif not is_reformatted(subject.originals[post.id], subject.document.text_of(post)):
            yield post.line, f"{post.id} was edited after it was posted"


@rule(
    severity="warning",
    reason="A formatter changed how a post is spelled but not how it renders. Agents read the spelling.",
    remedy="run `board lint --fix`, and have the formatter skip `.agent/`",
    passes=ONE_POST,
    fails=ONE_POST.replace("*.", "\\*."),
    earlier=ONE_POST,
)
def reformatted_post(subject: Subject) -> Problems:
    with_originals = [(post, subject.originals[post.id]) for post in subject.changed if post.id in subject.originals]
    for old, post in reworded_posts(subject):
        if post and not post.sealed:
            with_originals.append((post, old.text))
    for post, original in with_originals:
        if is_reformatted(original, subject.document.text_of(post)):
            yield post.line, f"{post.id} was reformatted"


@rule(
    severity="error",
    reason="Each post stands once. A second copy comes from pasting, or from a merge by line.",
    remedy="run `board lint --fix`",
    passes=ONE_POST,
    fails=board(FIRST_ID, FIRST, FIRST),
)
def doubled_post(subject: Subject) -> Problems:
    for post in subject.document.doubles:
        yield post.line, f"{post.id} also stands at line {subject.document.by_id[post.id].line}"


@rule(
    severity="error",
    reason=(
        "Each sealed post names the one before it, and the format comment names the newest, so a deletion leaves a gap."
    ),
    remedy=(
        "run `board lint --fix` (with `--against REV` if git has it), or accept the loss with `board redact ID -m WHY`"
    ),
    passes=TWO_POSTS,
    fails=board(SECOND_ID, SECOND),
)
def missing_post(subject: Subject) -> Problems:
    document = subject.document
    top = document.format_lines[0] if document.format_lines else 1
    if subject.is_stale_generation:
        yield top, "this is a copy from before the last archive, saved over the board"
    gaps = gaps_in(document)
    for old in subject.lost:
        # The sidecar knows this post, so the gaps that it leaves are reported here and not again below.
        lines = [gaps.pop(link) for link in link_names(old.post) if link in gaps]
        yield min(lines, default=top), f"{_described(old)} has gone, as when an old copy is saved over the board"
    heads = set(document.format_comment.heads)
    for link, line in gaps.items():
        # A link is a whole id, or the start of one and a depth, as in `k3f9@7`.
        id_or_start, has_depth, _ = link.partition("@")
        if id_or_start in subject.redacted:
            continue
        name = f"{id_or_start}…" if has_depth else id_or_start
        if link in heads:
            yield line, f"the newest post, {name}, was deleted"
        else:
            yield line, f"{name}, the post before this one, was deleted"


@rule(
    severity="error",
    reason=(
        "With `--against REV`: every post at that revision, handwritten or sealed, must still stand here or "
        "in an archive."
    ),
    remedy="put it back with `board lint --fix --against REV`, and post a correction instead",
    passes=_HANDWRITTEN + "\n\n**Ana — 2026-03-02 10:05**\nCorrection: the form is half done.",
    fails=_HANDWRITTEN.replace("is done", "is half done"),
    earlier=_HANDWRITTEN,
)
def rewritten_history(subject: Subject) -> Problems:
    for old, post in reworded_posts(subject):
        if post is None:
            yield 1, f"{_described(old)} is gone or changed, and no archive has it as it was"
        elif not is_reformatted(old.text, subject.document.text_of(post)):
            yield post.line, f"{_described(old)} was rewritten"


@rule(
    severity="warning",
    reason=(
        "A handwritten post that this machine has seen is no longer there. Writes leave that alone, "
        "since its author may be at work."
    ),
    remedy="put it back with `board lint --fix`, or accept the loss with `board redact ID -m WHY`",
    passes=_HANDWRITTEN,
    fails=handwritten("Status Updates", "Ana: The form is done."),
    earlier=_HANDWRITTEN,
)
def typed_post_gone(subject: Subject) -> Problems:
    for old in subject.gone:
        yield 1, f"the handwritten post {_described(old)} has gone"


@rule(
    severity="error",
    reason="Redacted text is usually a secret. An old copy or a merge can bring it back.",
    remedy="run `board lint --fix`",
    passes=board(_REDACTION_ID, _TOMBSTONE, _REDACTION),
    fails=board(_REDACTION_ID, FIRST, _REDACTION),
)
def redacted_text(subject: Subject) -> Problems:
    for post in unredacted(subject.document, subject.redacted):
        yield post.line, f"{post.id} was redacted, and its text is back"


def gaps_in(document: Document) -> dict[str, int]:
    """Each link to a post that is not there, with the line that holds the link."""
    present: set[str] = set()
    for post in document.posts:
        if post.sealed:
            present.update(link_names(post))
    gaps = {head: document.format_lines[0] for head in document.format_comment.heads if head not in present}
    for post in document.posts:
        # The parents of a carried post may have stayed in the archive.
        if post.carried:
            continue
        for link in links_of(post):
            if link not in present:
                gaps[link] = post.line
    return gaps


def _described(old: Known) -> str:
    return f'{old.post.id} by {old.post.author} ("{gist(old.post.body, _QUOTE_WIDTH)}")'
