"""A copy of each post that this machine has seen. The copies are read instead of the file, and restore it.

A copy's `seq` numbers it in the order of arrival here. Mail and read marks go by that number. Each copy is checked
against its sum as it is read. Whoever changes copies has read them first, so that no damage gets a new sum.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from board.document.model import UNSEEN
from board.store.sidecar import sums
from board.store.sidecar.db import Db

# Where the post is. Archived copies stay for one generation, so that what was addressed to someone still arrives.
LIVE = 0
GONE = 1
ARCHIVED = 2

_COLUMNS = "id, presence, depth, section, line, kind, re, text, heading, sealed, expires, is_typed"
_THREAD = sums.COLUMNS.split(", ").index("thread")
_ORIGINAL = sums.COLUMNS.split(", ").index("original")
_BOARD_ORDER = "depth {0}, sealed {0}, CASE WHEN sealed THEN id END {0}, section {0}, line {0}"
_OLDEST_FIRST = _BOARD_ORDER.format("ASC")
_NEWEST_FIRST = _BOARD_ORDER.format("DESC")
# `~` sorts after every character of an id.
_STARTS_WITH = "id >= ?1 AND id < ?1 || '~'"
# Old versions of SQLite take at most 999 values in a query.
_BATCH = 500


class Copy(NamedTuple):
    """A post's text and its place. The line is counted from the top of the section."""

    id: str
    presence: int
    depth: int
    section: int
    line: int
    kind: str
    re: str | None
    text: str
    heading: str
    sealed: bool
    # Of a decision, when it lapses.
    expires: float | None
    # Whether it is a typed message.
    is_typed: bool


class Arrival(NamedTuple):
    """A new copy, with what it is found by. `author` is a name's key, and `thread` is None if the post begins one."""

    seq: int
    copy: Copy
    author: str
    thread: str | None
    key: str | None


class Copies:
    def __init__(self, db: Db) -> None:
        self._db = db

    def newest_seq(self) -> int:
        """The last number that was given to a copy."""
        return int(self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'posts'") or 0)

    def everything(self) -> dict[str, Copy]:
        """All the copies by id, in the order of arrival."""
        found = self._select("1 ORDER BY seq")
        sums.confirm_count(self._db, len(found), "1", ())
        return {copy.id: copy for copy in found}

    def numbers(self) -> dict[str, int]:
        """The `seq` of each copy, by id."""
        return dict(self._db.execute("SELECT id, seq FROM posts"))

    def get(self, post_id: str) -> Copy | None:
        found = self._select("id = ?", post_id)
        if found and found[0].id != post_id:
            raise sums.Damaged("The index of ids leads to another copy")
        return found[0] if found else None

    def with_ids(self, ids: Sequence[str]) -> list[Copy]:
        """The copies with these ids, in the order given. Unknown ids are passed over."""
        found: dict[str, Copy] = {}
        for start in range(0, len(ids), _BATCH):
            batch = ids[start : start + _BATCH]
            placeholders = ",".join("?" * len(batch))
            found.update((copy.id, copy) for copy in self._select(f"id IN ({placeholders})", *batch))
        if found.keys() != set(ids):
            self.confirm_absence()
        return [found[post_id] for post_id in ids if post_id in found]

    def confirm_absence(self) -> None:
        """Raise `Damaged` if damage may be why a copy was not found. It reads the whole file, so call it seldom."""
        from board.store.sidecar.salvage import is_sound

        if not is_sound(self._db):
            raise sums.Damaged("A copy cannot be found")

    def starting_with(self, prefix: str, presences: Iterable[int]) -> list[Copy]:
        """The first few copies whose id starts like this."""
        found = self._select(f"{_STARTS_WITH} AND presence IN ({', '.join(map(str, presences))}) LIMIT 6", prefix)
        if not all(copy.id.startswith(prefix) for copy in found):
            raise sums.Damaged("The index of ids leads to another copy")
        return found

    def with_key(self, key: str) -> list[Copy]:
        return self._select("key = ?", key)

    def of_kind(self, kind: str) -> list[Copy]:
        """The copies of this kind, whether their posts are on the board, gone or archived."""
        found = self._select("kind = ?", kind)
        sums.confirm_count(self._db, len(found), "kind = ?", (kind,))
        return found

    def of_thread(self, root: str) -> list[Copy]:
        """The copies of a thread: those in the last archive first, then those on the board."""
        in_thread = f"(id = ?1 OR thread = ?1) AND presence != {GONE}"
        found = self._select(f"{in_thread} ORDER BY presence DESC, {_OLDEST_FIRST}", root)
        replies = [copy for copy in found if copy.id != root]
        if len(replies) == len(found):
            self.confirm_absence()
        sums.confirm_count(self._db, len(replies), f"thread = ? AND presence != {GONE}", (root,))
        return found

    def thread_of(self, post_id: str) -> str | None:
        """The root of the post's thread. None if the post begins one, or is not known."""
        rows = sums.select(self._db, "id = ?", (post_id,))
        return rows[0][_THREAD] if rows else None

    def authors_in_thread(self, root: str) -> set[str]:
        return {
            author for (author,) in self._db.execute("SELECT author FROM posts WHERE thread = ?1 OR id = ?1", (root,))
        }

    def authors_who_left(self) -> list[str]:
        """The keys of the authors whose last post on the board is a `leave`."""
        last_posts = f"SELECT max(seq) FROM posts WHERE presence = {LIVE} GROUP BY author"
        return [
            author
            for (author,) in self._db.execute(
                f"SELECT author FROM posts WHERE kind = 'leave' AND seq IN ({last_posts})"
            )
        ]

    def greatest_archived_depth(self) -> int:
        query = f"SELECT coalesce(max(depth), 0) FROM posts WHERE presence = {ARCHIVED} AND sealed"
        return int(self._db.execute(query).fetchone()[0])

    def latest(
        self, limit: int | None, *, kind: str | None, not_kind: str | None, author: str | None
    ) -> tuple[list[Copy], int]:
        """The last copies on the board that match, oldest first, and how many match in all. None matches anything."""
        matches = f"presence = {LIVE} AND kind = coalesce(?, kind) AND kind IS NOT ? AND author = coalesce(?, author)"
        values = (kind, not_kind, author)
        total = self._db.execute(f"SELECT count(*) FROM posts WHERE {matches}", values).fetchone()[0]
        sums.confirm_count(self._db, total, matches, values)
        chosen = f"SELECT seq FROM posts WHERE {matches} ORDER BY {_NEWEST_FIRST} LIMIT ?"
        most = total if limit is None else min(limit, total)
        found = self._select(f"seq IN ({chosen}) ORDER BY {_OLDEST_FIRST}", *values, most)
        if len(found) != most:
            raise sums.Damaged("A copy cannot be found by its number")
        return found, total

    def decisions(self) -> list[tuple[str, float | None]]:
        """The id and expiry of each decision on the board, oldest first."""
        matches = f"kind = 'decision' AND presence = {LIVE}"
        found = self._select(f"{matches} ORDER BY {_OLDEST_FIRST}")
        sums.confirm_count(self._db, len(found), matches, ())
        return [(copy.id, copy.expires) for copy in found]

    def request_ids(self, author: str | None) -> list[str]:
        """The ids of the requests on the board, newest first: this author's, or with None everyone's."""
        matches = f"kind = 'request' AND author = coalesce(?, author) AND presence = {LIVE}"
        ids = self._ids(f"INDEXED BY requests WHERE {matches} ORDER BY seq DESC", author)
        sums.confirm_count(self._db, len(ids), matches, (author,))
        return ids

    def latest_by(self, authors: Sequence[str], kinds: Sequence[str], limit: int) -> list[Copy]:
        """The latest copies of these kinds by these authors, on the board or in the last archive. Newest first."""
        among = f"author IN ({', '.join('?' * len(authors))}) AND kind IN ({', '.join('?' * len(kinds))})"
        return self._select(f"{among} AND presence != {GONE} ORDER BY seq DESC LIMIT {limit:d}", *authors, *kinds)

    def typed_since(self, seq: int) -> list[Copy]:
        """The typed messages on the board that arrived after that number."""
        return self._select(f"is_typed AND seq > ? AND presence = {LIVE} ORDER BY seq", seq)

    def ids_since(self, seq: int) -> list[str]:
        """The ids of the posts on the board that arrived after that number."""
        return self._ids(f"WHERE seq > ? AND presence = {LIVE}", seq)

    def from_depth(self, depth: int) -> list[Copy]:
        """The copies on the board at this depth or further down the chain."""
        return self._select(f"depth >= ? AND presence = {LIVE}", depth)

    def below(self, section: int, line: int) -> list[Copy]:
        """The copies on the board below this line of this section, from the top."""
        return self._select(f"section = ? AND line > ? AND presence = {LIVE} ORDER BY line", section, line)

    def originals(self) -> dict[str, str]:
        """By id, the intact text of sealed posts that have since been changed in the file."""
        return {row[0]: row[_ORIGINAL] for row in sums.select(self._db, "original IS NOT NULL", ())}

    def edited_ids(self) -> list[str]:
        """The ids of the sealed posts on the board that have been changed in the file, and so have an original."""
        return [copy.id for copy in self._select(f"original IS NOT NULL AND presence = {LIVE}")]

    def add(self, arrivals: Iterable[Arrival]) -> None:
        # As SQLite will give them back: with numbers for truth values, and no original yet.
        rows = [
            (*copy[:-3], int(copy.sealed), copy.expires, int(copy.is_typed), author, thread, key, None, seq)
            for seq, copy, author, thread, key in arrivals
        ]
        self._db.executemany(f"INSERT INTO posts ({sums.COLUMNS}) VALUES ({', '.join('?' * 17)})", rows)
        sums.add(self._db, rows)

    def join_threads(self, arrivals: Iterable[Arrival]) -> None:
        """Move replies that arrived before their parent into the parent's thread. They had the parent for a root."""
        for new in arrivals:
            if new.thread and self._select("thread = ?", new.copy.id):
                self._db.execute("UPDATE posts SET thread = ? WHERE thread = ?", (new.thread, new.copy.id))
                sums.add_missing(self._db)

    def move(self, moved: Iterable[Copy]) -> None:
        """Store the new positions of posts whose text is unchanged."""
        rows = [(*copy[1:5], copy.expires, copy.is_typed, copy.id) for copy in moved]
        columns = "presence, depth, section, line, expires, is_typed"
        self._db.executemany(f"UPDATE posts SET ({columns}) = (?, ?, ?, ?, ?, ?) WHERE id = ?", rows)
        if rows:
            sums.add_missing(self._db)

    def overwrite(self, copy: Copy) -> None:
        self._db.execute(
            f"UPDATE posts SET ({_COLUMNS}) = ({', '.join('?' * len(copy))}) WHERE id = ?", (*copy, copy.id)
        )

    def set_original(self, post_id: str, text: str | None) -> None:
        self._db.execute("UPDATE posts SET original = ? WHERE id = ?", (text, post_id))

    def set_key(self, post_id: str, key: str) -> None:
        self._db.execute("UPDATE posts SET key = ? WHERE id = ?", (key, post_id))

    def give_depth_to_unseen(self, depth: int) -> None:
        unseen = f"depth = {UNSEEN} AND presence = {LIVE}"
        # Reading them checks them.
        rows = [(depth, copy.id) for copy in self._select(unseen)]
        self._db.executemany("UPDATE posts SET depth = ? WHERE id = ?", rows)
        sums.add_missing(self._db)

    def set_gone(self, ids: Iterable[str]) -> None:
        self._db.executemany(f"UPDATE posts SET presence = {GONE} WHERE id = ?", [(post_id,) for post_id in ids])

    def set_archived(self, ids: Iterable[str]) -> None:
        """Mark copies as archived, and clear their keys, which may be used again on the next board."""
        update = f"UPDATE posts SET presence = {ARCHIVED}, key = NULL WHERE id = ?"
        self._db.executemany(update, [(post_id,) for post_id in ids])

    def forget(self, ids: Sequence[str]) -> None:
        """Delete the copies, with their mail and read marks."""
        if ids:
            self._db.executemany("DELETE FROM receipts WHERE post = ?", [(post_id,) for post_id in ids])
            self._db.executemany("DELETE FROM posts WHERE id = ?", [(post_id,) for post_id in ids])
            for table in ("mail", "shown"):
                self._db.execute(f"DELETE FROM {table} WHERE seq NOT IN (SELECT seq FROM posts)")

    def update_sums(self) -> None:
        """Give the copies that have changed their new sums."""
        sums.add_missing(self._db)

    def _select(self, where: str, *values: Any) -> list[Copy]:
        length = len(Copy._fields)
        return [Copy._make(row[:length]) for row in sums.select(self._db, where, values)]

    def _ids(self, clauses: str, *values: Any) -> list[str]:
        return [post_id for (post_id,) in self._db.execute(f"SELECT id FROM posts {clauses}", values)]
