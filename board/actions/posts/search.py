"""Finding posts by their words and paths, on the board and in the archives."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence

from board.actions.arguments import claimable
from board.actions.context import Context
from board.actions.posts import history
from board.document.kinds import ASKING, kind_named
from board.document.model import Post
from board.document.text import code_spans
from board.errors import Unavailable
from board.state.path_index import PathIndex

# What may stand between a path and the words around it. Square brackets may be part of one, as in `app/[id]/page.tsx`.
_BETWEEN_WORDS = r"""[\s`'"“”‘’<>;|=—]+|\]?\(|\)|,(?![^{}\s]{0,200}\})"""
# `::test_total`, `#L12`, or the column in `a.py:12:5`.
_PLACE_IN_FILE = r"::.*|#.*|(?<=\d):\d+$"
_SIGNS_OF_A_PATH = frozenset("./\\")


class Search:
    """A search for the posts that have all the words of `grep`, and concern one of the `paths`."""

    def __init__(self, context: Context, grep: str | None, paths: Sequence[str]) -> None:
        self._context = context
        self._words = _folded(grep or "").split()
        self._paths = claimable(context.place, paths)

    def candidates_anywhere(self, post_id: str | None, needs_all: bool) -> list[Post]:
        """The thread of `post_id`, or else the posts of the board and of those archives that could match."""
        if post_id is not None:
            return history.thread_in(history.all_generations(self._context), post_id)
        return history.all_generations(self._context, None if needs_all else self._could_match)

    def matching(self, posts: list[Post]) -> list[Post]:
        if self._words:
            posts = self._with_words(posts)
        if self._paths:
            posts = self._touching_paths(posts)
        return posts

    def latest(self, found: list[Post], size: int | None) -> list[Post]:
        """The last `size` of the posts found, or fewer rather than an answer without its question."""
        if size is None or len(found) <= size:
            return found
        if not self._words:
            return found[-size:]
        exchange_of = {post.id: exchange for exchange in _exchanges(found) for post in exchange}
        kept: set[str] = set()
        for post in reversed(found):
            more = {member.id for member in exchange_of[post.id]} - kept
            if len(kept) + len(more) > size:
                break
            kept |= more
        return ([post for post in found if post.id in kept] or found)[-size:]

    def tell_of_archives(self, passes: Callable[[Post], bool], on_board: Iterable[Post]) -> None:
        """Tell the caller if an archive has a match. Parses only those that could, newest first, until one does."""
        if not self._words and not self._paths:
            return
        context = self._context
        carried = {post.id for post in on_board if post.carried}
        try:
            for path, posts in history.newest_archives_first(context, self._could_match):
                if any(passes(post) and post.id not in carried for post in self.matching(posts)):
                    where = context.place.shown(path)
                    context.notify(f"The archives have matches, the latest in {where}. To see them, add --archived.")
                    return
        except (Unavailable, OSError) as error:
            context.notify(f"The archives were not searched: {error}")

    def _with_words(self, posts: list[Post]) -> list[Post]:
        """The posts that have all the words. A question and its answers are one text, and match together."""
        # By identity, since handwritten posts of two generations can share an id.
        matched: set[int] = set()
        for exchange in _exchanges(posts):
            text = _folded("\n".join(map(_text_of, exchange)))
            if all(word in text for word in self._words):
                matched.update(map(id, exchange))
        return [post for post in posts if id(post) in matched]

    def _touching_paths(self, posts: list[Post]) -> list[Post]:
        words_by_post = [_words_of(f"{post.body}\n{post.payload_text or ''}") for post in posts]
        naming = self._naming_a_path(set().union(*words_by_post))
        overlapping = self._overlapping({path for post in posts for path in post.paths})
        return [
            post
            for post, words in zip(posts, words_by_post, strict=True)
            if not overlapping.isdisjoint(post.paths) or not naming.isdisjoint(words)
        ]

    def _naming_a_path(self, words: Iterable[str]) -> set[str]:
        """Those of the words that name one of the paths, a folder above it or a file within it."""
        place = self._context.place
        roots = [f"{root}/" for root in (place.worktree, place.root)]
        paths = {word: path for word in words if (path := _path_in(word, roots, known=self._paths))}
        overlapping = self._overlapping(set(paths.values()))
        return {word for word, path in paths.items() if path in overlapping}

    def _overlapping(self, paths: set[str]) -> set[str]:
        index = PathIndex(self._paths, asked=paths, fold_case=self._context.place.folds_case)
        return {path for path in paths if index.overlaps_any(path)}

    def _could_match(self, archive: str) -> bool:
        """Whether an archive is worth parsing, by its text alone. True of all that have a match, and a few others."""
        if self._words:
            folded = _folded(archive)
            # The file escapes some signs, but never a letter or a digit.
            if not all(letters in folded for letters in re.findall(r"\w+", " ".join(self._words))):
                return False
        if not self._paths:
            return True
        # The paths of a claim stand in backticks.
        spans = {span for line in archive.split("\n") if "`" in line for _, _, span in code_spans(line) if span}
        return bool(self._overlapping(spans) or self._naming_a_path(_words_of(archive)))


def _exchanges(posts: Sequence[Post]) -> list[list[Post]]:
    """Each question or request with the posts that answer it, and every other post alone."""
    asked = {post.id: kind_named(post.kind) for post in posts if post.kind in ASKING}
    together: dict[str, list[Post]] = defaultdict(list)
    alone = []
    for post in posts:
        if post.re in asked and post.kind in (*asked[post.re].closed_by, "resolution"):
            together[post.re].append(post)
        elif post.kind in ASKING:
            together[post.id].append(post)
        else:
            alone.append([post])
    return [*together.values(), *alone]


def _text_of(post: Post) -> str:
    return "\n".join((post.body, *post.paths, post.payload_text or ""))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _words_of(text: str) -> set[str]:
    """The words of a text. What stands in backticks counts as one word too, since a path may have spaces."""
    words = set(re.split(_BETWEEN_WORDS, text))
    if "`" in text:
        words.update(span for line in text.split("\n") for _, _, span in code_spans(line))
    return words


def _path_in(word: str, roots: Iterable[str], known: Container[str]) -> str | None:
    """The path that a word names, less any of the `roots`.

    A word with no dot or slash, such as `tests`, is prose unless it is one of the `known` paths.
    """
    path = word.rstrip(".:!?")
    if path.startswith("*") and path.endswith("*"):
        # Bold or italic text.
        path = path.strip("*").rstrip(".:!?")
    if path.count("[") != path.count("]") or (path.startswith("[") and path.endswith("]")):
        path = path.strip("[]")
    if path in known:
        return path
    if _SIGNS_OF_A_PATH.isdisjoint(path) or "://" in path:
        return None
    path = re.sub(_PLACE_IN_FILE, "", path)
    for root in roots:
        path = path.removeprefix(root)
    starts_bold_text = path.startswith("**") and not path.startswith("**/")
    if starts_bold_text:
        path = path.lstrip("*")
    is_elsewhere = path.startswith("/")
    return path if re.search(r"\w", path) and not is_elsewhere else None
