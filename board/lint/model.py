"""What a rule is, what it looks at and what it reports."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from board.document.model import Post, board_order
from board.document.parse import Document
from board.document.redaction import is_tombstone, redacted_ids
from board.document.seal import is_intact, seal_of
from board.state.replay import Replay

Problems = Iterable[tuple[int, str]]


class Finding(NamedTuple):
    """One thing that lint found. `severity` is `error` or `warning`."""

    rule: str
    severity: str
    file: str
    line: int
    message: str

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


class LintReport(NamedTuple):
    """`ok` is false if there is an error, or in strict mode any finding. `fixed` names the files mended."""

    findings: list[Finding]
    files: list[str]
    ok: bool
    fixed: list[str]

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"findings": [finding.to_json() for finding in self.findings]}


class Known(NamedTuple):
    """A post as it once stood: in which section, and how many lines below its heading."""

    post: Post
    text: str
    heading: str
    offset: int


def known_posts(document: Document) -> list[Known]:
    placed = ((post, document.sections[post.section]) for post in document.posts)
    return [Known(post, document.text_of(post), section.name, post.line - section.line) for post, section in placed]


def intact_texts(known: Iterable[Known]) -> dict[str, str]:
    return {old.post.id: old.text for old in known if old.post.sealed and is_intact(old.post.id, old.text.split("\n"))}


@dataclass
class Subject:
    """One file, and what is known about it from outside."""

    document: Document
    now: float
    is_archive: bool = False
    complete: bool = False
    stale_after: float = 86400.0
    fold_case: bool = False
    # From the sidecar.
    lost: Sequence[Known] = ()
    gone: Sequence[Known] = ()
    is_stale_generation: bool = False
    # The intact text of changed posts, from the sidecar or from git.
    originals: Mapping[str, str] = field(default_factory=dict)
    # From git, with the other files into which those posts may have moved since.
    earlier: Sequence[Known] = ()
    siblings: Sequence[Document] = ()
    payload_fault: Callable[[Post], str | None] = lambda _: None

    @cached_property
    def replay(self) -> Replay:
        return Replay(self.document)

    @cached_property
    def redacted(self) -> set[str]:
        """Ids whose text was removed on purpose, by a post here or in another file."""
        return {post_id for document in (self.document, *self.siblings) for post_id in redacted_ids(document)}

    @cached_property
    def changed(self) -> list[Post]:
        """Sealed posts that no longer match their seal, or once redacted that of their tombstone."""
        document = self.document
        redactions = sorted((post for post in document.posts if post.kind == "redaction"), key=board_order)
        tombs = {post.re: post.fields.get("tomb") for post in redactions}

        def is_changed(post: Post) -> bool:
            seal = seal_of(post.id, document.lines_of(post))
            if post.id in self.redacted:
                return is_tombstone(document, post) and tombs.get(post.id, seal) != seal
            return seal != post.id

        return [post for post in document.posts if post.sealed and is_changed(post)]

    @cached_property
    def as_of(self) -> float:
        """An archive is judged at the time of its newest post, so that its findings never change."""
        newest = self.replay.state.newest
        return newest[0] if self.is_archive and newest else self.now


class Rule(NamedTuple):
    name: str
    severity: str
    reason: str
    remedy: str
    passes: str
    fails: str
    # The board as it stood before, for rules that compare.
    earlier: str
    check: Callable[[Subject], Problems]


def rule(
    severity: str, reason: str, remedy: str, passes: str, fails: str, earlier: str = ""
) -> Callable[[Callable[[Subject], Problems]], Rule]:
    def make(check: Callable[[Subject], Problems]) -> Rule:
        return Rule(check.__name__.replace("_", "-"), severity, reason, remedy, passes, fails, earlier, check)

    return make
