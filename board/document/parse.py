"""Parses a board's bytes into records. Nothing here fails on text, and nothing is thrown away."""

from bisect import bisect_right
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from board.document.blocks import conflict_lines
from board.document.format_comment import handwritten_summary_lines
from board.document.model import FORMAT, UNSEEN, FormatComment, Post, Section, Span, board_order
from board.document.scanner import USUAL_SECTION_LEVEL, Scanner
from board.document.seal import is_intact, link_names, links_of, short_hash, unreferenced
from board.document.secrets import ALLOWED, Secret, secrets_in
from board.document.text import decode, newline_of


class Pin(NamedTuple):
    """What sealed posts recorded of a handwritten one, in their `saw` fields."""

    # The depth of the first sealed post to record it.
    depth: int
    # The ids of the posts that it was taken to act on, or None if that was not recorded.
    targets: tuple[str, ...] | None


class Document:
    """A parsed board. Raises `NotText` for bytes that are not text."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.newline = newline_of(data)
        self.lines = decode(data).split("\n")
        if not self.lines[-1]:
            self.lines.pop()

        self._scan = Scanner(self.lines, imitations=frozenset())
        # The sealed posts that no other comes after.
        self.heads = unreferenced(self._scan.posts)
        # Only the whole chain shows which headers merely look sealed, so a board with any is scanned again.
        if imitations := self._imitations():
            self._scan = Scanner(self.lines, imitations)
            self.heads = unreferenced(self._scan.posts)

        self.sections: list[Section] = self._scan.sections
        # How many `#` the heading of a new section gets.
        self.section_level = max(USUAL_SECTION_LEVEL, self._scan.section_level)
        # What would be posts, if their author were not still a `{{PLACEHOLDER}}`.
        self.placeholders: list[Span] = self._scan.placeholders
        # The first lines of the sealed headers that a formatter has wrapped. `lines` has them joined again.
        self.wrapped_headers = self._scan.wrapped_headers
        # The lines that git wrote into a conflict.
        self.conflicts = conflict_lines(self.lines) if self._scan.has_conflict else []
        # The lines of the format comments.
        self.format_lines = list(self._scan.format_comments)
        # From the summary's heading to the comment that closes it.
        self.summary: Span | None = self._scan.summary
        # One post for each id, in the order of the file. Further copies are `doubles`.
        self.posts = list(self._scan.posts)
        self.by_id = {post.id: post for post in self.posts}
        self.doubles: list[Post] = []
        if len(self.by_id) < len(self.posts):
            self._keep_one_of_each()
        if self.pins:
            self._give_depths_to_handwritten_posts()

    @cached_property
    def format_comment(self) -> FormatComment:
        """The format comment. A text merge may leave two, which then count as one."""
        comments = self._scan.format_comments.values()
        newest = max(comments, key=lambda comment: comment.generation, default=FormatComment())
        # A merge or a restore may bring later posts under the comment of an earlier format.
        is_later = newest.format < FORMAT and any(post.sealed and post.format == FORMAT for post in self.posts)
        return newest._replace(
            format=FORMAT if is_later else newest.format, heads=tuple(sorted(self._recorded_heads()))
        )

    @cached_property
    def loose(self) -> list[int]:
        """The lines of text that belong to no post and are not the tool's own."""
        if self.summary is None:
            return self._scan.loose
        below_heading = Span(self.summary.line + 1, self.summary.last_line)
        tool_lines = set(range(below_heading.line, below_heading.last_line + 1))
        for index in handwritten_summary_lines(self.lines_of(below_heading)):
            tool_lines.remove(below_heading.line + index)
        return [line for line in self._scan.loose if line not in tool_lines]

    @cached_property
    def pins(self) -> dict[str, Pin]:
        """The pin of each handwritten post that a sealed one recorded, by id. The first record of a fact stands."""
        pins: dict[str, Pin] = {}
        recorders = [post for post in self.posts if "saw" in post.fields]
        for post in sorted(recorders, key=board_order):
            # An entry is `ID`, `ID:` or `ID:TARGET+TARGET`.
            for entry in post.listed("saw"):
                seen_id, colon, listed = entry.partition(":")
                pin = pins.setdefault(seen_id, Pin(post.depth, targets=None))
                if colon and pin.targets is None:
                    targets = tuple(target for target in listed.split("+") if target)
                    pins[seen_id] = Pin(pin.depth, targets)
        return pins

    @cached_property
    def depth(self) -> int:
        """The greatest depth that any post has been given."""
        return max({post.depth for post in self.posts} - {UNSEEN}, default=0)

    def in_order(self) -> list[Post]:
        return sorted(self.posts, key=board_order)

    def lines_of(self, span: Post | Span) -> list[str]:
        return self.lines[span.line - 1 : span.last_line]

    def text_of(self, span: Post | Span) -> str:
        return "\n".join(self.lines_of(span))

    def line_at(self, line: int) -> str:
        """The text of a line, counted from 1."""
        return self.lines[line - 1]

    def is_intact(self, post: Post) -> bool:
        return is_intact(post.id, self.lines_of(post))

    def secrets(self) -> list[tuple[int, Secret]]:
        """The secrets in the file, each with its line, except those that a post was allowed to hold."""
        text, found = "\n".join(self.lines), []
        flagged = [self.text_of(post) for post in self.posts if ALLOWED in post.fields]
        allowed = {secret.text for each in flagged for secret in secrets_in(each)}
        line, counted_to = 1, 0
        for secret in secrets_in(text):
            line += text.count("\n", counted_to, secret.start)
            counted_to = secret.start
            if secret.text not in allowed:
                found.append((line, secret))
        return found

    def post_at(self, line: int) -> Post | None:
        """The post that has this line."""
        index = bisect_right(self.posts, line, key=lambda post: post.line) - 1
        return self.posts[index] if index >= 0 and line <= self.posts[index].last_line else None

    def home(self, name: str) -> int | None:
        """The index of the section into which new posts for `name` go: the last heading of that name."""
        for index in reversed(range(1, len(self.sections))):
            if self.sections[index].name == name:
                return index
        return None

    def _recorded_heads(self) -> set[str]:
        return {head for comment in self._scan.format_comments.values() for head in comment.heads}

    def _imitations(self) -> frozenset[int]:
        """The lines of handwritten headers in the style of sealed ones: no seal fits them, and nothing names them."""
        recorded = self._recorded_heads()
        suspects = [post for post in self.heads if post.id not in recorded]
        if not suspects or not recorded:
            return frozenset()
        posts = self._scan.posts
        times_linked = Counter(link for post in posts for link in links_of(post))
        copies = Counter(post.id for post in posts)
        by_link_name = {name: post for post in posts for name in link_names(post)}
        found: set[int] = set()
        while suspects:
            post = suspects.pop()
            is_named = post.id in recorded or any(times_linked[name] for name in link_names(post))
            if post.line in found or is_named or post.carried or copies[post.id] > 1 or self.is_intact(post):
                continue
            found.add(post.line)
            # To be named by an imitation proves nothing, so its parents are suspects too.
            times_linked.subtract(links_of(post))
            suspects += [by_link_name[link] for link in links_of(post) if link in by_link_name]
        return frozenset(found)

    def _keep_one_of_each(self) -> None:
        """Of the posts with one id keep the first, or the first whose seal fits. The others become `doubles`."""
        self.by_id = {}
        with_written_id = [post for post in self.posts if _has_written_id(post)]
        with_derived_id = [post for post in self.posts if not _has_written_id(post)]
        for post in with_written_id:
            self._keep_unless_double(post)
        for post in with_derived_id:
            # A new handwritten post may have the very header of a carried one. Its text tells it apart.
            while post.id in self.by_id and post.body != self.by_id[post.id].body:
                post = post._replace(id=short_hash(post.id))
            self._keep_unless_double(post)
        self.posts = sorted(self.by_id.values(), key=lambda post: post.line)

    def _keep_unless_double(self, post: Post) -> None:
        kept = self.by_id.get(post.id)
        if kept is None:
            self.by_id[post.id] = post
        elif post.sealed and self.is_intact(post) and not self.is_intact(kept):
            self.by_id[post.id] = post
            self.doubles.append(kept)
        else:
            self.doubles.append(post)

    def _give_depths_to_handwritten_posts(self) -> None:
        """Give each handwritten post the depth of the first sealed post that saw it.

        A sealed post that saw one also saw those above it in the same section, so this goes upwards.
        """
        pins = self.pins
        section = None
        depth = UNSEEN
        for index in reversed(range(len(self.posts))):
            post = self.posts[index]
            if _has_written_id(post):
                continue
            if post.section != section:
                section = post.section
                depth = UNSEEN
            if post.id in pins:
                depth = min(depth, pins[post.id].depth)
            if depth != UNSEEN:
                placed = post.at_depth(depth)
                self.posts[index] = placed
                self.by_id[post.id] = placed


def _has_written_id(post: Post) -> bool:
    """Whether the post's id and depth stand in its header. Those of any other post are worked out."""
    return post.sealed or post.carried
