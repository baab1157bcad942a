"""What a handwritten `A:`, `Unblocked:`, `Resolved:` or `RELEASE:` acts on.

Such a post seldom names its target. One walk down the file keeps track of what is open and held above each line,
and takes the post to mean the latest of those that it could close.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from board.document.kinds import BLOCKERS, BLOCKING, CLAIMS, CLOSING, KINDS, MOVING_PATHS, OPENING, QUESTIONS
from board.document.model import Post
from board.document.names import HUMAN, name_key
from board.document.parse import Document
from board.state.claims import covered
from board.state.holdings import claimed_paths, new_holder
from board.state.model import closes
from board.state.paths import is_glob

_ANSWERABLE = frozenset(kind.name for kind in KINDS.values() if "answer" in kind.closed_by)
# By marker, the kinds of post that an id in the text can be meant to close.
_CLOSABLE = {"answer": _ANSWERABLE, "unblocked": BLOCKING, "resolution": OPENING, "release": MOVING_PATHS}
# By marker, the section in which the post stands below its targets and above all that the tool adds later.
_PROPER_SECTION = {"answer": QUESTIONS, "unblocked": BLOCKERS, "release": CLAIMS}

_ID_LIKE = re.compile("[0-9a-z]{8,}")
# How much of a post's first line is searched for an id.
_SEARCHED_FOR_ID = 200
# The latest open post is the target, and the one before it the rival.
_TARGET_AND_RIVAL = 2
# How many open questions back an `A for NAME:` looks for one from NAME.
_LOOK_BACK = 50


class Meaning(NamedTuple):
    """What a handwritten post is taken to mean. `targets` are the ids of the posts that it acts on."""

    targets: tuple[str, ...]
    # The other open post that it could have meant, if any.
    rival: str | None = None
    # Whether its position in the file alone decided.
    guessed: bool = False
    # Whether posts that the tool adds later could change the guess, so that the next sealed post must record it.
    fragile: bool = False
    # Whether the post itself gives its target's id.
    is_named: bool = False


def meanings(document: Document, assumed: Mapping[str, tuple[str, ...]]) -> dict[str, Meaning]:
    """The meaning of every handwritten post that closes or frees, by its id.

    `assumed` holds targets not yet recorded on the board.
    """
    if not any(not post.sealed and post.kind in CLOSING for post in document.posts):
        return {}
    return _Walk(document, assumed).run()


class _Walk:
    """Goes down the file once, and gives each handwritten closing post its meaning."""

    def __init__(self, document: Document, assumed: Mapping[str, tuple[str, ...]]) -> None:
        self._document = document
        self._assumed = assumed
        # The targets that sealed posts have recorded in `saw`.
        self._recorded = {post_id: targets for post_id, (_, targets) in document.pins.items() if targets is not None}
        self._proper_sections = {marker: document.home(name) for marker, name in _PROPER_SECTION.items()}
        self._open = _OpenAbove(document)
        for post_id, targets in (*self._recorded.items(), *assumed.items()):
            # The record of a reply that has gone closes nothing.
            if post_id in document.by_id and not document.by_id[post_id].is_empty_answer:
                for target_id in targets:
                    self._open.close(target_id, by=post_id)
        self._held = _HeldAbove(document)
        self._releases_above_claims: list[Post] = []
        self._found: dict[str, Meaning] = {}

    def run(self) -> dict[str, Meaning]:
        for post in self._document.posts:
            if post.kind != "status":
                self._visit(post)
        if self._releases_above_claims:
            self._extend_releases_above_claims()
        return self._found

    def _visit(self, post: Post) -> None:
        target_id = post.re
        if not post.sealed and post.kind in CLOSING:
            meaning = self._meaning_of(post)
            self._found[post.id] = meaning
            target_id = meaning.targets[0] if meaning.targets else None
        elif post.paths and post.kind in MOVING_PATHS:
            self._held.move_paths(post)
        target = self._document.by_id.get(target_id) if target_id else None
        if target and not post.is_empty_answer and closes(post, target, target.to):
            self._open.close(target.id, by=post.id)
        if target and post.kind == "retraction":
            self._open.take_back(target.id)
        if post.kind in OPENING:
            self._open.add(post)

    def _meaning_of(self, post: Post) -> Meaning:
        if post.id in self._recorded:
            return Meaning(self._recorded[post.id])
        if post.id in self._assumed:
            return Meaning(self._assumed[post.id], guessed=True, fragile=True)
        named_id = post.re or self._id_on_first_line(post)
        if named_id:
            return Meaning((named_id,), is_named=True)
        return self._guess(post)

    def _id_on_first_line(self, post: Post) -> str | None:
        """The first id on the post's first line that names a post which its marker can close."""
        first_line = post.body[:_SEARCHED_FOR_ID].partition("\n")[0]
        for word in _ID_LIKE.findall(first_line):
            named = self._document.by_id.get(word)
            if named and named.kind in _CLOSABLE[post.marker]:
                return named.id
        return None

    def _guess(self, post: Post) -> Meaning:
        is_out_of_place = post.section != self._proper_sections.get(post.marker)
        if post.kind == "release":
            claims_section = self._proper_sections["release"]
            if claims_section is not None and post.section < claims_section:
                self._releases_above_claims.append(post)
            return Meaning(self._held.release(post), guessed=True, fragile=is_out_of_place)
        candidates = self._open.closable_by(post)
        targets = (candidates[0].id,) if candidates else ()
        rival = candidates[1].id if len(candidates) > 1 else None
        return Meaning(targets, rival=rival, guessed=True, fragile=is_out_of_place)

    def _extend_releases_above_claims(self) -> None:
        """Let each release that stands above the Claims section also free what its author claimed in that section."""
        self._held.keep_only_section(self._proper_sections["release"])
        for post in self._releases_above_claims:
            meaning = self._found[post.id]
            self._found[post.id] = meaning._replace(targets=meaning.targets + self._held.release(post))


class _OpenAbove:
    """The questions and blockers above the current line. Each list is in the order of the file."""

    def __init__(self, document: Document) -> None:
        self._document = document
        # By the id of each closed post, those of its closers. `_latest_open` drops it from the lists as it meets it.
        self._closers: dict[str, set[str]] = {}
        self._closed_by: dict[str, str] = {}
        self._blockers: list[Post] = []
        self._questions: list[Post] = []
        self._questions_by_addressee: dict[str, list[Post]] = {}
        # Those that anyone but the asker may answer.
        self._public_questions_by_asker: dict[str, list[Post]] = {}

    def add(self, post: Post) -> None:
        if post.kind in BLOCKING:
            self._blockers.append(post)
        elif post.kind in _ANSWERABLE:
            self._questions.append(post)
            addressees = [name_key(name) for name in post.to]
            for addressee in addressees:
                self._questions_by_addressee.setdefault(addressee, []).append(post)
            if not addressees or HUMAN in addressees:
                self._public_questions_by_asker.setdefault(name_key(post.author), []).append(post)

    def close(self, target_id: str, by: str) -> None:
        self._closers.setdefault(target_id, set()).add(by)
        self._closed_by[by] = target_id

    def take_back(self, closer_id: str) -> None:
        """Undo a retracted closing: what that post alone had closed is open again from here on."""
        target_id = self._closed_by.get(closer_id, "")
        if self._closers.get(target_id) != {closer_id}:
            self._closers.get(target_id, set()).discard(closer_id)
            return
        del self._closers[target_id]
        if target := self._document.by_id.get(target_id):
            self.add(target)

    def closable_by(self, post: Post) -> list[Post]:
        """The latest open posts that this one could close, latest first."""
        if post.marker == "unblocked":
            return self._latest_open([self._blockers], _TARGET_AND_RIVAL)
        if post.kind != "resolution":
            return self._answerable_by(post)
        blockers = self._latest_open([self._blockers], _TARGET_AND_RIVAL)
        questions = self._latest_open([self._questions], _TARGET_AND_RIVAL)
        if self._document.sections[post.section].name == QUESTIONS:
            return questions or blockers
        return blockers or questions

    def _answerable_by(self, answer: Post) -> list[Post]:
        author = name_key(answer.author)
        lists = [self._questions_by_addressee.get(author, [])]
        for asker, questions in list(self._public_questions_by_asker.items()):
            if not questions:
                # Forget this asker, or every later answer would pay for looking at them.
                del self._public_questions_by_asker[asker]
            elif asker != author:
                lists.append(questions)
        if not answer.to:
            return self._latest_open(lists, _TARGET_AND_RIVAL)
        # `A for Ana:` prefers a question from Ana.
        askers = {name_key(name) for name in answer.to}
        latest = self._latest_open(lists, _LOOK_BACK)
        return [question for question in latest if name_key(question.author) in askers] or latest

    def _latest_open(self, lists: Iterable[list[Post]], count: int) -> list[Post]:
        """The last `count` open posts of each list, latest first. Closed ones that it passes leave their list."""
        found: dict[str, Post] = {}
        for posts in lists:
            still_open: list[Post] = []
            while posts and len(still_open) < count:
                post = posts.pop()
                if post.id not in self._closers:
                    still_open.append(post)
                    found[post.id] = post
            posts.extend(reversed(still_open))
        return sorted(found.values(), key=lambda post: post.line, reverse=True)


class _HeldAbove:
    """The claims above the current line that nothing has released yet."""

    def __init__(self, document: Document) -> None:
        self._posts = document.by_id
        # By the key of the holder's name and then by path, the ids of the claims.
        self._held: dict[str, dict[str, list[str]]] = {}

    def move_paths(self, post: Post) -> None:
        """Follow a claim, a handoff or a sealed release."""
        paths = claimed_paths(post)
        if post.sealed:
            authors_claims = self._held.get(name_key(post.author), {})
            for path in paths:
                authors_claims.pop(path, None)
        holder = new_holder(post)
        if holder:
            holders_claims = self._held.setdefault(name_key(holder), {})
            for path in paths:
                holders_claims.setdefault(path, []).append(post.id)

    def release(self, release: Post) -> tuple[str, ...]:
        """Follow a handwritten release. Returns the ids of the claims that it frees paths of."""
        held = self._held.get(name_key(release.author), {})
        freed_ids = []
        for path in _paths_freed(release, held):
            kept_ids = []
            for claim_id in held[path]:
                if self._came_later(claim_id, release):
                    kept_ids.append(claim_id)
                else:
                    freed_ids.append(claim_id)
            if kept_ids:
                held[path] = kept_ids
            else:
                del held[path]
        return tuple(dict.fromkeys(freed_ids))

    def keep_only_section(self, section: int | None) -> None:
        """Forget the claims that stand anywhere else."""
        for held in self._held.values():
            for path, claim_ids in held.items():
                held[path] = [claim_id for claim_id in claim_ids if self._posts[claim_id].section == section]

    def _came_later(self, claim_id: str, release: Post) -> bool:
        """Whether a claim was made after the release, although it stands above it.

        That can happen to a handoff, which may stand in an earlier section, and to a release that an archive carried.
        """
        claim = self._posts[claim_id]
        if not release.carried and claim.kind != "handoff":
            return False
        # At the same depth, a handwritten post comes before the sealed one.
        return claim.depth > release.depth or (claim.depth == release.depth and claim.sealed)


def _paths_freed(release: Post, held: Mapping[str, list[str]]) -> list[str]:
    """Those of its author's paths that a handwritten release gives up: all of them, unless it gives paths."""
    paths = claimed_paths(release)
    if not paths:
        return list(held)
    # Files spelled just as they were claimed need no matching, which is slow.
    if all(path in held and not path.endswith("/") and not is_glob(path) for path in paths):
        return list(paths)
    return covered(held, paths)
