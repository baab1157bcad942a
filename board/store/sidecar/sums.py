"""A sum for each copy of a post, since SQLite notices no changed byte within a row, and no row missing from an index.

Triggers keep a row in `checks` for each copy, which also repeats the columns by which copies are listed.
"""

import json
import sqlite3
from binascii import crc32
from collections.abc import Iterable, Sequence
from typing import Any

Row = Sequence[Any]
# All the columns of `posts`.
COLUMNS = (
    "id, presence, depth, section, line, kind, re, text, heading, sealed, expires, is_typed, "
    "author, thread, key, original, seq"
)
_NO_SUM_YET = -1
_SUM = "(SELECT sum FROM checks WHERE checks.seq = posts.seq)"


class Damaged(sqlite3.DatabaseError):
    """The sidecar holds something that was not written to it."""


def select(db: sqlite3.Connection, where: str, values: Row) -> list[Row]:
    """Rows of `posts`, each with its sum after the `COLUMNS`. Raises `Damaged` if one has changed by itself."""
    rows = db.execute(f"SELECT {COLUMNS}, {_SUM} FROM posts WHERE {where}", values).fetchall()
    if not all(map(fits, rows)):
        raise Damaged("A copy does not fit its sum")
    return rows


def fits(row: Row) -> bool:
    """Whether a row matches the sum at its end, or has none yet."""
    return row[-1] in (_NO_SUM_YET, _sum_of(row[:-1]))


def confirm_count(db: sqlite3.Connection, count: int, where: str, values: Row) -> None:
    """Raise `Damaged` unless `checks` has so many matching rows too."""
    if db.execute(f"SELECT count(*) FROM checks WHERE {where}", values).fetchone()[0] != count:
        raise Damaged("The copies and their checks differ in number")


def add(db: sqlite3.Connection, rows: Iterable[Row]) -> None:
    """Store the sums of these rows, each of which has the `COLUMNS`."""
    db.executemany("UPDATE checks SET sum = ? WHERE seq = ?", [(_sum_of(row), row[-1]) for row in rows])


def add_missing(db: sqlite3.Connection) -> None:
    """Store the sums of the copies that have changed."""
    without_sum = f"seq IN (SELECT seq FROM checks WHERE sum = {_NO_SUM_YET})"
    add(db, db.execute(f"SELECT {COLUMNS} FROM posts WHERE {without_sum}").fetchall())


def are_all_right(db: sqlite3.Connection) -> bool:
    """Whether every copy has its check, and fits it."""
    listed = "SELECT seq, presence, kind, author, thread FROM {} ORDER BY seq"
    if db.execute(listed.format("posts")).fetchall() != db.execute(listed.format("checks")).fetchall():
        return False
    return all(map(fits, db.execute(f"SELECT {COLUMNS}, {_SUM} FROM posts")))


def of_json(value: object) -> int:
    return crc32(json.dumps(value).encode())


def _sum_of(row: Row) -> int:
    return crc32("\0".join(map(str, row)).encode(errors="replace"))
