"""What a rule is, and what it looks at."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from board.document.kinds import CLAIMS, USUAL_SECTIONS
from board.document.model import Post, board_order
from board.document.parse import Document
from board.document.redaction import is_tombstone, redacted_ids
from board.document.seal import is_intact, seal_of
from board.importing.handkept.reading import Reading, unread_part
from board.state.replay import Replay

# Every board has these. Claims is added by the first claim.
REQUIRED_SECTIONS = [name for name in USUAL_SECTIONS if name != CLAIMS]

# What a rule finds: for each problem, its line and what is wrong there.
Problems = Iterable[tuple[int, str]]


class Known(NamedTuple):
    """A post as it once stood: in which section, and how many lines below its heading."""

    post: Post
    text: str
    heading: str
    offset: int


def known_posts(document: Document) -> list[Known]:
    known = []
    for post in document.posts:
        section = document.sections[post.section]
        known.append(Known(post, text=document.text_of(post), heading=section.name, offset=post.line - section.line))
    return known


def intact_texts(known: Iterable[Known]) -> dict[str, str]:
    """By id, the texts of the sealed posts that match their seal."""
    texts = {}
    for old in known:
        if old.post.sealed and is_intact(old.post.id, old.text.split("\n")):
            texts[old.post.id] = old.text
    return texts


@dataclass
class Subject:
    """One file, and what is known about it from outside."""

    document: Document
    now: float
    # The file, as a command can name it.
    path: str = "FILE"
    is_archive: bool = False
    # Whether the job is meant to be finished, as with `--complete`.
    complete: bool = False
    # How many seconds a post may stay open.
    stale_after: float = 24 * 3600.0
    fold_case: bool = False
    # From the sidecar: the posts that an old copy overwrote, and the handwritten ones that are no longer there.
    lost: Sequence[Known] = ()
    gone: Sequence[Known] = ()
    # Whether the file is a copy from before the last archive.
    is_stale_generation: bool = False
    # By id, the intact text of changed posts, from the sidecar or from git.
    originals: Mapping[str, str] = field(default_factory=dict)
    # From git: the posts at an earlier revision, and the other files into which they may have moved since.
    earlier: Sequence[Known] = ()
    siblings: Sequence[Document] = ()
    # Says why a typed message fails its schema, if it does.
    payload_fault: Callable[[Post], str | None] = lambda _: None

    @cached_property
    def replay(self) -> Replay:
        return Replay(self.document)

    @cached_property
    def handkept(self) -> Reading | None:
        """The file read as a hand-kept board. None unless it has headers in a form that only `adopt` reads."""
        return unread_part(self.document)

    @cached_property
    def redacted(self) -> set[str]:
        """Ids whose text was removed on purpose, by a post here or in another file."""
        ids: set[str] = set()
        for document in (self.document, *self.siblings):
            ids.update(redacted_ids(document))
        return ids

    @cached_property
    def changed(self) -> list[Post]:
        """Sealed posts that no longer match their seal."""
        return [post for post in self.document.posts if post.sealed and self._is_changed(post)]

    @cached_property
    def as_of(self) -> float:
        """The time at which the file is judged: for an archive its newest post's, so that findings never change."""
        newest = self.replay.state.newest
        if self.is_archive and newest:
            timestamp, _ = newest
            return timestamp
        return self.now

    def _is_changed(self, post: Post) -> bool:
        seal = seal_of(post.id, self.document.lines_of(post))
        if post.id not in self.redacted:
            return seal != post.id
        # A redacted post cannot match its id. Its redaction, if that is in this file, has the tombstone's seal.
        if post.id not in self._tombstone_seals:
            return False
        return is_tombstone(self.document, post) and seal != self._tombstone_seals[post.id]

    @cached_property
    def _tombstone_seals(self) -> dict[str | None, str | None]:
        """By the id of each redacted post, the seal that its latest redaction recorded."""
        redactions = [post for post in self.document.posts if post.kind == "redaction"]
        return {post.re: post.fields.get("tomb") for post in sorted(redactions, key=board_order)}


class Rule(NamedTuple):
    """A check, and its entry in the manual."""

    name: str
    severity: str
    reason: str
    # Ends the message of each finding.
    remedy: str
    # Example boards, which the tests run.
    passes: str
    fails: str
    # The board as it stood before either example, for rules that compare.
    earlier: str
    check: Callable[[Subject], Problems]


def rule(
    *, severity: str, reason: str, remedy: str, passes: str, fails: str, earlier: str = ""
) -> Callable[[Callable[[Subject], Problems]], Rule]:
    """Turns a check into a rule that is named after it: `no_author` becomes `no-author`."""

    def make(check: Callable[[Subject], Problems]) -> Rule:
        return Rule(
            name=check.__name__.replace("_", "-"),
            severity=severity,
            reason=reason,
            remedy=remedy,
            passes=passes,
            fails=fails,
            earlier=earlier,
            check=check,
        )

    return make
