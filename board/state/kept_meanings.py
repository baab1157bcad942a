"""Keeping what handwritten replies meant, when a repair or a merge changes what stands above them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from board.document.edit import Editor, with_own_id
from board.document.merge import wording
from board.document.parse import Document
from board.state.meaning import meanings

# By the id of each handwritten post, the ids of the posts that it acts on.
Targets = dict[str, tuple[str, ...]]


class Mention(NamedTuple):
    """A post of one copy, to be found in another. A handwritten post's id can move, so its wording counts too."""

    id: str
    wording: tuple[str, ...] = ()


class Meant(NamedTuple):
    """What a handwritten reply acted on in the copy that it comes from."""

    reply: Mention
    targets: tuple[Mention, ...]


class Kept(NamedTuple):
    """The result of `keep_meanings`.

    `assumed` has the meanings that the document no longer gives by itself, and that a sealed post must record.
    """

    document: Document
    assumed: Targets


def meant_in(*copies: Document) -> list[Meant]:
    """What the replies in these copies act on. What a sealed post has recorded comes before any guess."""
    recorded: list[Meant] = []
    guessed: list[Meant] = []
    for document in copies:
        for post_id, meaning in meanings(document, {}).items():
            targets = tuple(mention(document, target) for target in meaning.targets)
            (guessed if meaning.guessed else recorded).append(Meant(mention(document, post_id), targets))
    return recorded + guessed


def mention(document: Document, post_id: str) -> Mention:
    post = document.by_id.get(post_id)
    if post is None or post.sealed:
        return Mention(post_id)
    return Mention(post_id, tuple(wording(document.text_of(post))))


def keep_meanings(document: Document, meant: Sequence[Meant]) -> Kept:
    """Make each reply act on what it did before. Where `meant` has a reply twice, the first is right."""
    if not meant:
        return Kept(document, {})
    wanted = _targets(document, {}) | _found_in(document, meant)
    if misrecorded := _misrecorded(document, wanted):
        document = with_new_ids(document, misrecorded)
        wanted = _targets(document, {}) | _found_in(document, meant)

    assumed = _differing(wanted, _targets(document, {}))
    if assumed and _differing(wanted, _targets(document, assumed)):
        # A recorded reply closes its question for all the others, and that has moved one of them in turn.
        assumed = {post_id: wanted[post_id] for post_id, meaning in meanings(document, {}).items() if meaning.guessed}
    return Kept(document, assumed)


def _targets(document: Document, assumed: Targets) -> Targets:
    return {post_id: meaning.targets for post_id, meaning in meanings(document, assumed).items()}


def _differing(wanted: Targets, actual: Targets) -> Targets:
    return {post_id: wanted[post_id] for post_id, targets in actual.items() if wanted[post_id] != targets}


def _found_in(document: Document, meant: Sequence[Meant]) -> Targets:
    """Translate `meant` into the ids that its posts have in this document.

    A reply that names its target needs no keeping, and is left out.
    """
    finder = _Finder(document)
    found: Targets = {}
    by_id_alone: Targets = {}
    for reply, targets in meant:
        target_ids = tuple(finder.same_wording(target) or target.id for target in targets)
        if post_id := finder.same_wording(reply, rather_not=found):
            found.setdefault(post_id, target_ids)
        else:
            # It was mended or redacted.
            by_id_alone.setdefault(reply.id, target_ids)
    found = by_id_alone | found
    unnamed = [post_id for post_id, meaning in meanings(document, {}).items() if not meaning.is_named]
    return {post_id: found[post_id] for post_id in unnamed if post_id in found}


def _misrecorded(document: Document, wanted: Mapping[str, tuple[str, ...]]) -> list[str]:
    """Replies that have the header, and so the id, of another copy's reply whose meaning is on record."""
    recorded = {post_id: pin.targets for post_id, pin in document.pins.items() if pin.targets is not None}
    return [post_id for post_id, targets in wanted.items() if recorded.get(post_id, targets) != targets]


def with_new_ids(document: Document, ids: Iterable[str]) -> Document:
    """The document with a new id written into each of these handwritten posts.

    A tagged post no longer counts among those with its header, so the others spell out the ids that they have.
    """
    renamed = {post_id: document.by_id[post_id] for post_id in ids}
    headers = {(post.author, post.written_time) for post in renamed.values()}
    editor = Editor(document)
    for post in document.posts:
        if not post.sealed and (post.author, post.written_time) in headers:
            kept_id = None if post.id in renamed else post.id
            editor.replace(post, with_own_id(document, post, document.lines_of(post), kept_id))
    return Document(editor.result())


class _Finder:
    """Finds a document's handwritten posts by their wording."""

    def __init__(self, document: Document) -> None:
        self._ids: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for post in document.posts:
            if not post.sealed:
                self._ids[mention(document, post.id).wording].append(post.id)

    def same_wording(self, sought: Mention, rather_not: Mapping[str, object] | None = None) -> str | None:
        """The id of the handwritten post that reads like this one: its own, if that is among several."""
        ids = self._ids.get(sought.wording)
        if not ids:
            return None
        if sought.id in ids:
            return sought.id
        return next((post_id for post_id in ids if post_id not in (rather_not or ())), ids[0])
