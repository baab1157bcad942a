"""What a file's handwritten replies meant when they were written, as far as this machine knows."""

from collections.abc import Container, Iterable, Mapping

from board.document.kinds import CLOSING
from board.document.merge import wording
from board.document.parse import Document
from board.state.kept_meanings import Meant, Mention, meant_in
from board.storage.boardfile.copied_posts import in_file_order
from board.storage.sidecar.posts import LIVE, Copy


def meant_as_saved(meant: list[Meant], document: Document, known: Mapping[str, Copy]) -> list[Meant]:
    """`meant` is what the file says. A reply that is known means what it did instead, unless someone has moved it."""
    if not meant or not known:
        return meant
    unmoved = _unmoved(document, known)
    return [_as_known(each, document, known) if each.reply.id in unmoved else each for each in meant]


def meant_by_copies(copies: Iterable[Copy], restored: Document) -> list[Meant]:
    """For replies that were put back. A copy has only its first target, so a meaning that starts with it stands."""
    replies = [copy for copy in copies if not copy.sealed and copy.kind in CLOSING]
    if not replies:
        return []
    now = {each.reply: each for each in meant_in(restored)}
    meant = []
    for copy in replies:
        reply = Mention(copy.id, tuple(wording(copy.text)))
        meant.append(now[reply] if reply in now and _first_target(now[reply]) == copy.re else _of_copy(reply, copy))
    return meant


def with_ids_on_record(document: Document, known: Mapping[str, Copy]) -> list[str]:
    """New replies with the header, and so the id, of one that has left the file while its record has stayed."""
    if not document.pins:
        return []
    old_records = [post.listed("saw") for post in document.posts if "saw" in post.fields and post.id in known]
    recorded = {entry.partition(":")[0] for entries in old_records for entry in entries if ":" in entry}
    newcomers = []
    for post_id in sorted(recorded & document.by_id.keys()):
        post, copy = document.by_id[post_id], known.get(post_id)
        is_known = copy and (copy.presence == LIVE or wording(copy.text) == wording(document.text_of(post)))
        if not post.carried and not is_known:
            newcomers.append(post_id)
    return newcomers


def _as_known(saved: Meant, document: Document, known: Mapping[str, Copy]) -> Meant:
    copy, target = known[saved.reply.id], _first_target(saved)
    if target == copy.re or tuple(wording(copy.text)) != saved.reply.wording:
        return saved
    is_target_rewritten = copy.re not in document.by_id and target is not None and target not in known
    # Someone has mended the question, or has written the one that the reply lacked.
    return saved if is_target_rewritten or copy.re is None else _of_copy(saved.reply, copy)


def _of_copy(reply: Mention, copy: Copy) -> Meant:
    return Meant(reply, (Mention(copy.re),) if copy.re else ())


def _first_target(meant: Meant) -> str | None:
    return meant.targets[0].id if meant.targets else None


def _unmoved(document: Document, known: Mapping[str, Copy]) -> set[str]:
    """The known posts that still follow the same one, new and missing posts aside."""
    live = in_file_order(copy for copy in known.values() if copy.presence == LIVE)
    before = _predecessors([copy.id for copy in live], among=document.by_id)
    now = _predecessors([post.id for post in document.posts], among=before)
    return {post_id for post_id, above in now.items() if before[post_id] == above}


def _predecessors(ids: Iterable[str], among: Container[str]) -> dict[str, str]:
    kept = [post_id for post_id in ids if post_id in among]
    return dict(zip(kept, ["", *kept], strict=False))
