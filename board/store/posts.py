"""Looking posts up in the sidecar, without parsing the board."""

from collections.abc import Iterable, Sequence

from board.document.model import TASK, Item, Post, board_order
from board.document.names import name_key
from board.errors import InvalidInput
from board.state.decisions import decisions_in_force
from board.state.outcomes import with_outcome
from board.store.copies import post_of
from board.store.sidecar.posts import ARCHIVED, GONE, LIVE, Copy
from board.store.sidecar.records import Records
from board.store.snapshot import Snapshot
from board.wording import listed


class Posts:
    """Finds posts among the copies. Each comes with its outcome, and with the reason if it was set aside as invalid."""

    def __init__(self, records: Records, snapshot: Snapshot) -> None:
        self._records = records
        self._snapshot = snapshot

    def get(self, post_id: str) -> Post | None:
        """The post with this id, on the board or in the last archive."""
        copy = self._records.copies.get(post_id)
        return self._read([copy])[0] if copy and copy.presence != GONE else None

    def find(self, prefix: str, archived_too: bool = False) -> Post:
        """The one post whose id starts like this, or the task that is called `JOB/LABEL`."""
        if "/" in prefix:
            return self._task_named(prefix)
        presences = (LIVE, ARCHIVED) if archived_too else (LIVE,)
        found = self._records.copies.starting_with(clean_id(prefix), presences)
        if not found:
            self._records.copies.confirm_absence()
        return only_match(prefix, self._read(found))

    def as_amended(self, posts: Sequence[Post]) -> list[Post]:
        """The posts, with each open task as it now reads."""
        rewordings = [post.item.reworded_by for post in posts if post.item and post.item.reworded_by]
        texts = {post.id: post.body for post in self.with_ids(rewordings)}
        return [
            post._replace(body=texts.get(item.reworded_by, post.body), paths=item.paths, to=item.to)
            if (item := post.item) and post.kind == "task" and post.sealed
            else post
            for post in posts
        ]

    def is_start_of_id(self, word: str) -> bool:
        return bool(self._records.copies.starting_with(word, (LIVE, GONE, ARCHIVED)))

    def with_ids(self, ids: Sequence[str]) -> list[Post]:
        return self._read(self._records.copies.with_ids(ids))

    def of_items(self, items: Sequence[Item]) -> list[Post]:
        """The posts of these open items, with `to` changed to whom each is for now."""
        addressees = {item.id: item.to for item in items}
        return [post._replace(to=addressees[post.id]) for post in self.with_ids(list(addressees))]

    def with_key(self, key: str) -> list[Post]:
        return self._read(self._records.copies.with_key(key))

    def of_kinds(self, kinds: Sequence[str]) -> list[Post]:
        """The posts of these kinds that are on the board, in board order."""
        found = [copy for kind in kinds for copy in self._records.copies.of_kind(kind) if copy.presence == LIVE]
        return sorted(self._read(found), key=board_order)

    def redactions(self) -> list[Post]:
        return self._read(self._records.copies.of_kind("redaction"))

    def typed_since(self, seq: int) -> list[Post]:
        return self._read(self._records.copies.typed_since(seq))

    def thread(self, post: Post) -> list[Post]:
        root = self._records.copies.thread_of(post.id) or post.id
        posts = self._read(self._records.copies.of_thread(root))
        # The state knows no retraction that has stayed behind in the archive.
        retractions = {each.re: each.id for each in posts if each.kind == "retraction" and not each.line}
        return [each._replace(retracted_by=retractions[each.id]) if each.id in retractions else each for each in posts]

    def latest(
        self, limit: int | None, *, kind: str | None = None, not_kind: str | None = None, author: str | None = None
    ) -> tuple[list[Post], int]:
        """The last posts that match, oldest first, and how many match in all."""
        author_key = None if author is None else name_key(author)
        found, total = self._records.copies.latest(limit, kind=kind, not_kind=not_kind, author=author_key)
        return self._read(found), total

    def latest_by(self, names: Iterable[str], kinds: Sequence[str], limit: int) -> list[Post]:
        """The latest posts of these kinds by any of these names, newest first."""
        return self._read(self._records.copies.latest_by([name_key(name) for name in names], kinds, limit))

    def latest_decisions_in_force(self, limit: int, now: float) -> tuple[list[Post], int]:
        """The last `limit` decisions in force, oldest first, and how many there are in all."""
        ids = decisions_in_force(self._records.copies.decisions(), self._snapshot.state, now)
        return self.with_ids(ids[-limit:]), len(ids)

    def _task_named(self, given: str) -> Post:
        name, state = given.strip("` ").lower(), self._snapshot.state
        job, _, label = name.rpartition("/")
        ids = [task.id for task in state.tasks(job, label)] if job and label else []
        if len(ids) > 1:
            raise InvalidInput("ambiguous-id", f"Several tasks are called {given}. Give one of the ids {listed(ids)}.")
        if not ids:
            see = f"board task list --job {job}" if job in state.jobs else "board task list"
            raise InvalidInput("unknown-id", f"No task on the board is called {given}. See: {see}")
        return self.with_ids(ids)[0]

    def _read(self, found: Iterable[Copy]) -> list[Post]:
        posts = [with_outcome(post_of(copy, self._snapshot.layout), self._snapshot.state) for copy in found]
        if not any("type" in post.fields for post in posts):
            return posts
        reasons = self._records.inbox.why_invalid()
        return [post._replace(invalid=reasons.get(post.id)) for post in posts]


def clean_id(prefix: str) -> str:
    cleaned = prefix.strip("` ").lower()
    if not cleaned or not (cleaned.isascii() or "/" in cleaned):
        raise InvalidInput("unknown-id", f'"{prefix}" is not an id. `board read` shows each post with its id.')
    return cleaned


def is_called(post: Post, start: str) -> bool:
    """Whether the post's id starts like this, or it is the task of this name. `start` comes from `clean_id`."""
    return post.id.startswith(start) or (post.kind == "task" and post.fields.get(TASK, "").lower() == start)


def only_match(prefix: str, matches: Sequence[Post]) -> Post:
    if not matches:
        advice = "`board read` lists posts, and with --archived also finds older ones."
        raise InvalidInput("unknown-id", f"No post on the board has the id {prefix}. {advice}")
    if len(matches) > 1:
        ids = ", ".join(post.id for post in matches[:5])
        raise InvalidInput("ambiguous-id", f"Several ids start with {prefix}: {ids}. Give more of it.")
    return matches[0]
