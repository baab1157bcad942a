"""What there is to tell each agent: mail, read marks and notices, and the messages that were rejected."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from board.document.names import name_key
from board.state.audience import EVERYONE, topic_address
from board.store.sidecar.db import Db
from board.store.sidecar.posts import ARCHIVED, GONE
from board.store.sidecar.schema import MAIL_IS_LOST

# An address, the post's number, its author's key, and when it lapses.
Letter = tuple[str, int, str, float | None]
_DEAD_LETTERS_KEPT = 100


class DeadLetter(NamedTuple):
    """A message that was rejected. `message` is all that was sent. `post` is its id if it arrived on the board."""

    time: datetime
    sender: str
    type: str | None
    reason: str
    message: dict[str, Any]
    post: str | None

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"time": self.time.isoformat(timespec="seconds")}


class Inbox:
    def __init__(self, db: Db) -> None:
        self._db = db

    # Mail: whom each post is for.

    def mailbox(self, name: str, former_names: Iterable[str], topics: Iterable[str], now: float) -> "Mailbox":
        return Mailbox(self._db, name, former_names, topics, now)

    def add_mail(self, letters: Sequence[Letter]) -> None:
        if letters:
            self._db.executemany("INSERT OR IGNORE INTO mail VALUES (?, ?, ?, ?)", letters)

    def drop_archived_broadcasts(self) -> None:
        """Stop delivering archived posts to all and to topics, whose addresses start alike."""
        is_archived = f"seq IN (SELECT seq FROM posts WHERE presence = {ARCHIVED})"
        self._db.execute(f"DELETE FROM mail WHERE substr(address, 1, 1) = ? AND {is_archived}", (EVERYONE,))

    def is_mail_lost(self) -> bool:
        """Whether the copies came from another sidecar, and have not been addressed again."""
        return bool(self._db.get(MAIL_IS_LOST))

    def restore_mail(self, letters: Sequence[Letter]) -> None:
        self.add_mail(letters)
        self.drop_archived_broadcasts()
        self._db.put(MAIL_IS_LOST, False)

    # Receipts: to whom each post has been shown. Read marks cannot say, since they also pass over what nobody saw.

    def add_receipts(self, name: str, ids: Iterable[str]) -> None:
        for post_id in ids:
            self._db.note("INSERT OR IGNORE INTO receipts VALUES (?, ?, ?)", post_id, name_key(name), name)

    def shown_to(self, post_id: str) -> list[str]:
        """The names of those who have been shown the post, in the order in which they saw it."""
        rows = self._db.execute("SELECT name FROM receipts WHERE post = ? ORDER BY rowid", (post_id,))
        return [name for (name,) in rows]

    # Notices: things to tell an agent once. One that has been told stays, without its text.

    def leave_notice(self, name: str, about: str, text: str) -> None:
        """Keep a notice for the agent, unless it has had one about the same thing."""
        self._db.note("INSERT OR IGNORE INTO notices VALUES (?, ?, ?)", name_key(name), about, text)

    def untold_notices(self, name: str) -> dict[str, str]:
        """The notices that the agent has not been told, by what they are about."""
        query = "SELECT about, text FROM notices WHERE agent = ? AND text IS NOT NULL"
        return dict(self._db.execute(query, (name_key(name),)))

    def mark_told(self, name: str, subjects: Iterable[str]) -> None:
        for about in subjects:
            self._db.note("UPDATE notices SET text = NULL WHERE agent = ? AND about = ?", name_key(name), about)

    def is_first_time(self, name: str, about: str) -> bool:
        """Whether this subject comes up for the first time for this agent. It is noted, so this is true only once."""
        return self._db.note("INSERT OR IGNORE INTO notices VALUES (?, ?, NULL)", name_key(name), about) > 0

    def has_come_up(self, name: str, about: str) -> bool:
        """Whether there is a notice for this agent and subject, told or not."""
        return bool(self._db.value("SELECT count(*) FROM notices WHERE agent = ? AND about = ?", name_key(name), about))

    def rename(self, old_name: str, new_name: str) -> None:
        """Pass an agent's notices and read marks to its new name. What waits for either name stays unread."""
        db, old, new = self._db, name_key(old_name), name_key(new_name)
        db.note("UPDATE OR IGNORE notices SET agent = ? WHERE agent = ?", new, old)
        read = self._read_by(old) | self._read_by(new)
        db.note("UPDATE agents SET read_to = 0 WHERE agent IN (?, ?)", old, new)
        for seq in read:
            db.note("INSERT OR IGNORE INTO shown VALUES (?, ?)", new, seq)

    def _read_by(self, agent: str) -> set[int]:
        """The numbers of the posts that the agent has been shown, of those to it and those to all."""
        read_to = "coalesce((SELECT read_to FROM agents WHERE agent = ?1), 0)"
        folded = f"SELECT seq FROM mail WHERE (address = ?1 OR substr(address, 1, 1) = ?2) AND seq <= {read_to}"
        return {
            seq
            for (seq,) in self._db.execute(f"{folded} UNION SELECT seq FROM shown WHERE agent = ?1", (agent, EVERYONE))
        }

    # Dead letters: the latest messages that were rejected here, kept whole so that nothing is lost.

    def add_dead_letter(self, letter: DeadLetter) -> None:
        message = json.dumps(letter.message, ensure_ascii=False, default=repr)
        texts = [_storable(text) for text in (letter.sender, letter.type, letter.reason, message)]
        insert = "INSERT OR IGNORE INTO dead_letters VALUES (NULL, ?, ?, ?, ?, ?, ?)"
        self._db.note(insert, letter.post, letter.time.timestamp(), *texts)
        newest = "SELECT seq FROM dead_letters ORDER BY seq DESC LIMIT ?"
        self._db.note(f"DELETE FROM dead_letters WHERE seq NOT IN ({newest})", _DEAD_LETTERS_KEPT)

    def dead_letters(self) -> list[DeadLetter]:
        """All the dead letters, oldest first."""
        rows = self._db.execute("SELECT time, sender, type, reason, message, post FROM dead_letters ORDER BY seq")
        return [
            DeadLetter(datetime.fromtimestamp(time, UTC), sender, type_, reason, json.loads(message), post)
            for time, sender, type_, reason, message, post in rows
        ]

    def count_dead_letters(self) -> int:
        return int(self._db.value("SELECT count(*) FROM dead_letters"))

    def why_invalid(self) -> dict[str, str]:
        """By id, the reason for each dead letter that is a post on the board."""
        return dict(self._db.execute("SELECT post, reason FROM dead_letters WHERE post IS NOT NULL"))

    def remove_dead_letters(self, post_id: str, containing: Iterable[str] = ()) -> None:
        """Remove this post's dead letter, and any that has one of these texts."""
        self._db.note("DELETE FROM dead_letters WHERE post = ?", post_id)
        for text in containing:
            self._db.note("DELETE FROM dead_letters WHERE instr(message, ?)", text)


class Mailbox:
    """The posts that one agent has not been shown yet."""

    def __init__(self, db: Db, name: str, former_names: Iterable[str], topics: Iterable[str], now: float) -> None:
        self._db = db
        self._agent = name_key(name)
        names = [self._agent, *map(name_key, former_names)]
        shared = [EVERYONE, *map(topic_address, topics)]
        self._values = (self._agent, now, *names, *shared)
        self._name_count = len(names)
        # SQL for the lists of those values, which are numbered from 1.
        self._names = _placeholders(first=3, count=len(names))
        addresses = _placeholders(first=3, count=len(names) + len(shared))
        self._unread = f"""
            SELECT DISTINCT seq FROM mail
            WHERE author NOT IN {self._names} AND (expires IS NULL OR expires > ?2)
            AND seq > coalesce((SELECT read_to FROM agents WHERE agent = ?1), 0)
            AND address IN {addresses}
            AND seq NOT IN (SELECT seq FROM shown WHERE agent = ?1)
            AND seq NOT IN (SELECT seq FROM posts WHERE presence = {GONE})"""

    def count(self, up_to: int | None = None) -> int:
        query = f"SELECT count(*) FROM ({self._unread} {_limited(up_to)})"
        return int(self._db.execute(query, self._values).fetchone()[0])

    def unread(self, limit: int | None = None) -> list[str]:
        """The ids of the unread posts, in the order of arrival."""
        return self._ids(self._unread, limit)

    def unread_by_name(self, limit: int | None = None) -> list[str]:
        """Like `unread`, without what is for everyone or for a topic."""
        return self._ids(f"{self._unread} AND address IN {self._names}", limit)

    def unread_except(self, kinds: Sequence[str]) -> list[str]:
        """Like `unread`, without the posts of these kinds."""
        others = _placeholders(first=len(self._values) + 1, count=len(kinds))
        query = f"SELECT id FROM posts WHERE seq IN ({self._unread}) AND kind NOT IN {others} ORDER BY seq"
        return [post_id for (post_id,) in self._db.execute(query, (*self._values, *kinds))]

    def last_told(self, limit: int) -> list[str]:
        """Ids of the latest posts by others that named the agent, read or not, newest first."""
        return self._latest_by_name("NOT IN", limit)

    def own_notes(self, limit: int) -> list[str]:
        """Ids of the latest posts that the agent left for itself, newest first."""
        return self._latest_by_name("IN", limit)

    def mark_shown(self, ids: Sequence[str]) -> None:
        db = self._db
        for post_id in ids:
            db.note("INSERT OR IGNORE INTO shown SELECT ?, seq FROM posts WHERE id = ?", self._agent, post_id)
        # The read marks below the oldest unread post fold into one number, which keeps later counts short.
        below_unread = db.execute(f"SELECT min(seq) - 1 FROM ({self._unread})", self._values).fetchone()[0]
        read_to = db.execute("SELECT coalesce(?, max(seq), 0) FROM posts", (below_unread,)).fetchone()[0]
        if db.note("UPDATE agents SET read_to = ? WHERE agent = ?", read_to, self._agent):
            db.note("DELETE FROM shown WHERE agent = ? AND seq <= ?", self._agent, read_to)

    def _latest_by_name(self, author_is: str, limit: int) -> list[str]:
        query = f"""
            SELECT DISTINCT id, seq FROM mail JOIN posts USING (seq)
            WHERE address IN {self._names} AND mail.author {author_is} {self._names}
            AND (mail.expires IS NULL OR mail.expires > ?2) AND presence != {GONE}
            ORDER BY seq DESC {_limited(limit)}"""
        return [post_id for post_id, _ in self._db.execute(query, self._values[: 2 + self._name_count])]

    def _ids(self, numbers: str, limit: int | None) -> list[str]:
        query = f"SELECT id FROM posts WHERE seq IN ({numbers} ORDER BY seq {_limited(limit)}) ORDER BY seq"
        return [post_id for (post_id,) in self._db.execute(query, self._values)]


def _placeholders(first: int, count: int) -> str:
    return "(" + ", ".join(f"?{number}" for number in range(first, first + count)) + ")"


def _limited(limit: int | None) -> str:
    return "" if limit is None else f"LIMIT {limit:d}"


def _storable(text: str | None) -> str | None:
    """A message may have been rejected for not being valid Unicode, which SQLite would refuse too."""
    return None if text is None else text.encode(errors="backslashreplace").decode()
