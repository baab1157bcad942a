"""From a whole document to its state."""

from collections.abc import Mapping, Sequence
from itertools import islice

from board.document.kinds import BLOCKERS, OPENING
from board.document.model import TASK, UNSEEN, Post
from board.document.parse import Document
from board.state.meaning import meanings
from board.state.model import LATEST_DECISIONS, State, closes

# The kinds that change the state by themselves.
# Others change it only through the post or the paths that they name.
_ACTING_ALONE = OPENING | {"renewal", "leave", "job"}


class Replay:
    """A document's posts in board order, with what handwritten ones were taken to mean, and the state they leave."""

    def __init__(self, document: Document, assumed: Mapping[str, tuple[str, ...]] | None = None) -> None:
        self.document = document
        self.meanings = meanings(document, assumed or {})
        self.posts = [self._as_meant(post) if post.id in self.meanings else post for post in document.in_order()]
        self.state = State()
        # By the id of each item and claim, the posts that changed it.
        self.trails: dict[str, list[Post]] = {}
        # The ids of the takings that held paths. One that lost to another held none.
        self.holding: set[str] = set()
        # By the ids of a claim and of a post in its trail, the paths that the claim still had after that post.
        self.paths_left: dict[tuple[str, str], Sequence[str]] = {}

        # Corrections come first, since a retracted post closes nothing.
        for post in self.posts:
            if post.re or post.kind == "decision":
                self.state.corrections.note(post)
        # Handwritten posts open first and close last, since a post acts on the id it names wherever either stands.
        self._open_handwritten_items()
        self._add_handwritten_claims()
        self._note_handwritten_answers()
        self._apply_sealed_posts()
        self._apply_handwritten_closers()
        self._put_items_in_board_order()
        self._note_authors()
        self._note_decisions()
        self._note_what_people_have_seen()

    def unrecorded(self) -> list[str]:
        """The entries for the next sealed post's `saw`, which fix the place and meaning of handwritten posts."""
        # An entry also covers the posts above it in its section, so the last of each section is enough.
        last_by_section = {post.section: post.id for post in self.posts if post.depth == UNSEEN}
        entries = {post_id: post_id for post_id in last_by_section.values()}
        # A claim ranks against other claims only by an entry of its own.
        for claim in self.state.claims.values():
            if claim.depth == UNSEEN:
                entries[claim.id] = claim.id
        for post_id, meaning in self.meanings.items():
            if meaning.fragile:
                entries[post_id] = f"{post_id}:{'+'.join(meaning.targets)}"
        return list(entries.values())

    def _as_meant(self, post: Post) -> Post:
        """The post with its target in `re`.

        A `✅` that unblocks nothing, an empty answer or one for a person is a note.
        """
        targets = self.meanings[post.id].targets
        if targets:
            target = self.document.by_id.get(targets[0])
            is_agents_note = target is not None and target.people and not closes(post, target, target.to)
            return post._replace(re=targets[0], kind="note" if is_agents_note or post.is_empty_answer else post.kind)
        if post.kind == "resolution" and self.document.sections[post.section].name == BLOCKERS:
            return post._replace(kind="note")
        return post

    def _open_handwritten_items(self) -> None:
        named: dict[str, str] = {}
        for post in self.posts:
            if post.sealed and post.kind == "task" and TASK in post.fields:
                named[post.fields[TASK].lower()] = post.id
            elif not post.sealed and post.kind in OPENING:
                # Without `re`, it opens its own item and closes no other.
                self.state.take_effect(post._replace(re=None) if post.re else post)
                item = self.state.items[post.id]
                if named and item.needs:
                    self.state.items[post.id] = item._replace(needs=tuple(named.get(each, each) for each in item.needs))

    def _add_handwritten_claims(self) -> None:
        claims = [post for post in self.document.posts if not post.sealed and post.kind == "claim"]
        for position, post in enumerate(claims):
            self.state.take_effect(post.at_depth(self._depth_of_claim(post)), position)

    def _depth_of_claim(self, post: Post) -> int:
        """The depth by which a handwritten claim ranks. An entry in `saw` for a post below it does not count."""
        if post.carried:
            return post.depth
        if post.id not in self.document.pins:
            return UNSEEN
        depth, _ = self.document.pins[post.id]
        return depth

    def _note_handwritten_answers(self) -> None:
        """Close the asks that a person has answered by hand, so that no sealed post finds a lease still held by one."""
        asks = self.state.asks
        for post in self.posts if self.meanings else ():
            target = self.document.by_id.get(post.re or "") if post.id in self.meanings else None
            if target and post.id not in self.state.corrections.retractions and closes(post, target, target.to):
                if target.id not in asks.by_id:
                    asks.open(target)
                asks.close(target.id, post)

    def _apply_sealed_posts(self) -> None:
        for post in self.posts:
            if post.sealed and (post.re or post.paths or post.kind in _ACTING_ALONE):
                self._add_to_trails(post, self.state.take_effect(post))
                if post.kind == "taking" and post.id in self.state.claims:
                    self.holding.add(post.id)

    def _apply_handwritten_closers(self) -> None:
        sent_back = {post.fields.get("of") for post in self.posts if post.kind == "redo"} if self.meanings else ()
        for post in self.posts:
            if post.id not in self.meanings or post.id in sent_back:
                continue
            if post.kind == "release":
                changed = self.state.holdings.release_handwritten(post, self.meanings[post.id].targets)
            else:
                changed = self.state.take_effect(post)
            self._add_to_trails(post, changed)

    def _add_to_trails(self, post: Post, changed: list[str]) -> None:
        for changed_id in changed:
            self.trails.setdefault(changed_id, []).append(post)
            if claim := self.state.claims.get(changed_id):
                self.paths_left[changed_id, post.id] = claim.paths

    def _put_items_in_board_order(self) -> None:
        self.state.items.put_in_order(post.id for post in self.posts if post.kind in OPENING)

    def _note_decisions(self) -> None:
        newest_first = (post for post in reversed(self.posts) if post.kind == "decision")
        for post in reversed(list(islice(newest_first, LATEST_DECISIONS))):
            self.state.note_decision(post)

    def _note_what_people_have_seen(self) -> None:
        """Forget the proxy answers that a person has responded to. Only a post that came after the answer counts."""
        questions = {each.answer: question for question, each in self.state.proxy_answers.items()}
        answered: dict[str, str] = {}
        for post in self.posts if questions else ():
            if post.id in questions:
                answered |= {post.id: questions[post.id], questions[post.id]: questions[post.id]}
            elif post.re in answered and post.is_by_person:
                self.state.proxy_answers.pop(answered[post.re], None)

    def _note_authors(self) -> None:
        """Fill in the state's members, as noting every post's author would, but faster.

        Only a few of an author's posts matter. The first gives the spelling of the name, and the last join the task and
        topics. The last post gives the time, and the last sealed one may be the board's newest.
        """
        first: dict[str, int] = {}
        last_join: dict[tuple[str, bool], int] = {}
        last_other: dict[tuple[str, bool], int] = {}
        for index, post in enumerate(self.posts):
            if post.kind == "history":
                continue
            first.setdefault(post.author, index)
            last = last_join if post.kind == "join" else last_other
            last[post.author, post.sealed] = index
        for index in sorted({*first.values(), *last_join.values(), *last_other.values()}):
            self.state.note_author(self.posts[index])
