"""Telling a damaged sidecar from a bug, and carrying the records of a damaged or an earlier one over to a new file.

All of this reads the whole file, so it is done only once something has gone wrong.
"""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from typing import Any

from board.document.names import name_key
from board.store.sidecar import schema, sums

Row = dict[str, Any]

_UNREADABLE = (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError)
_TYPES = {"INT": int, "INTEGER": int, "REAL": float, "TEXT": str}
# The end of the year 9999. Every real number in the sidecar is a time, and Python has no later date.
_LATEST_TIME = 253_402_300_800
# The tables of releases 0.1.0 and 0.2.0, the first of which has only some.
_EARLIER_TABLES = (
    *("meta", "posts", "checks", "shown", "notices", "dead_letters", "holds", "touches"),
    *("sessions", "former_names", "session_details", "rests", "agents", "checkouts", "recent", "wakes"),
)


def is_sound(db: sqlite3.Connection) -> bool:
    """Whether the file has its whole schema, only rows that can be read, and copies that fit their sums."""
    try:
        with closing(sqlite3.connect(":memory:")) as new:
            schema.migrate(new)
            if not _definitions(new) <= _definitions(db):
                return False
        last_given = "SELECT seq FROM sqlite_sequence WHERE name = 'posts' AND typeof(seq) = 'integer'"
        return (
            db.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok"
            and all(_has_sound_rows(db, table) for table in (*schema.RECORDS, *schema.INDEX))
            and db.execute(f"SELECT 1 FROM posts WHERE seq > coalesce(({last_given}), 0)").fetchone() is None
            and sums.are_all_right(db)
        )
    except _UNREADABLE:
        return False


class Salvaged:
    """All the records that can still be read from a file, by table."""

    def __init__(self, rows: Mapping[str, list[Row]], is_complete: bool, last_seq: int | None = None) -> None:
        """`last_seq` is the last number that was given to a copy, if that is known for sure."""
        self._rows = rows
        self._last_seq = last_seq
        # Final once the records have been put into a new sidecar.
        self.is_complete = is_complete

    @classmethod
    def from_damaged(cls, path: str) -> Salvaged:
        """Read what is still intact in a damaged sidecar."""
        rows, whole_tables = _read_tables(path, (*schema.RECORDS, "checks"))
        # Copies that do not fit their sums are made again from the board.
        copies = _that_fit(rows["posts"], rows["checks"], sums.COLUMNS.split(", "))
        is_complete = whole_tables >= set(schema.RECORDS) and len(copies) == len(rows["posts"])
        return cls(rows | {"posts": copies}, is_complete)

    @classmethod
    def from_earlier_release(cls, path: str) -> Salvaged:
        """Read an earlier release's sidecar. Waiters and wakers stay behind: they are processes of that release."""
        old, whole_tables = _read_tables(path, (*_EARLIER_TABLES, "sqlite_sequence"))
        meta = {str(row.get("name")): row.get("value") for row in old["meta"]}
        copies = old["posts"]
        if "checks" in whole_tables:
            summed = [name for name in sums.COLUMNS.split(", ") if name not in ("expires", "is_typed")]
            copies = _that_fit(copies, old["checks"], summed)
        rows: dict[str, list[Row]] = {
            **{table: old[table] for table in ("shown", "notices", "dead_letters", "holds")},
            "meta": [{"name": name, "value": json.dumps(value)} for name, value in _single_values(meta).items()],
            # The next parse of the board fills in these two.
            "posts": [copy | {"expires": None, "is_typed": 0} for copy in copies],
            "receipts": [
                {"post": post, "agent": name_key(name), "name": name}
                for post, names in _starting_with("shown ", meta)
                for name in _from_json(names) or ()
            ],
            "sessions": _session_rows(old, meta),
            "agents": _agent_rows(old, meta),
            "last_edits": old["touches"],
        }
        numbers = {row.get("name"): row.get("seq") for row in old["sqlite_sequence"]}
        is_whole = {"posts", "sqlite_sequence"} <= whole_tables and len(copies) == len(old["posts"])
        return cls(rows, is_complete=True, last_seq=numbers.get("posts", 0) if is_whole else None)

    def put_into(self, db: sqlite3.Connection) -> None:
        """Insert the records into a new sidecar, on which the caller has begun a transaction."""
        db.execute("DELETE FROM meta")
        for table in schema.RECORDS:
            types = _columns_of(db, table)
            for row in self._rows.get(table, ()):
                insert = f"INSERT OR IGNORE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
                if not (_is_sound_row(table, row, types) and db.execute(insert, [*row.values()]).rowcount):
                    self.is_complete = False
        sums.add_missing(db)
        db.execute("INSERT OR REPLACE INTO meta VALUES (?, 'true')", (schema.MAIL_IS_LOST,))

        # Read marks go by a post's number, so a post whose copy was lost must get one that none has had.
        last_seq = self._last_seq if isinstance(self._last_seq, int) else time.time_ns() // 1000
        db.execute("DELETE FROM sqlite_sequence WHERE name = 'posts'")
        db.execute("INSERT INTO sqlite_sequence SELECT 'posts', max(?, coalesce(max(seq), 0)) FROM posts", (last_seq,))


def _read_tables(path: str, tables: Iterable[str]) -> tuple[dict[str, list[Row]], set[str]]:
    """The rows of each table, and the names of the tables that could be read to the end."""
    rows: dict[str, list[Row]] = {table: [] for table in tables}
    whole_tables = set()
    with suppress(*_UNREADABLE), closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        db.text_factory = _text_or_bytes
        # With this, SQLite passes over a table whose definition is damaged, and still opens the others.
        db.execute("PRAGMA writable_schema = ON")
        for table in rows:
            with suppress(*_UNREADABLE):
                # Row by row, so that those before a damaged page are kept.
                for row in db.execute(f"SELECT * FROM {table} NOT INDEXED"):
                    rows[table].append(dict(row))
                whole_tables.add(table)
    return rows, whole_tables


def _text_or_bytes(data: bytes) -> str | bytes:
    """Decode text, or keep its bytes if it is damaged, so that it costs its own row and not those that follow."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data


def _that_fit(copies: list[Row], checks: list[Row], columns: list[str]) -> list[Row]:
    """The copies that fit their sums."""
    by_seq = {check.get("seq"): check.get("sum") for check in checks}
    return [copy for copy in copies if sums.fits([*map(copy.get, columns), by_seq.get(copy.get("seq"))])]


def _definitions(db: sqlite3.Connection) -> set[tuple[str, str]]:
    return {(name, "".join(str(sql).split())) for name, sql in db.execute("SELECT name, sql FROM sqlite_master")}


def _columns_of(db: sqlite3.Connection, table: str) -> dict[str, str]:
    """The declared type of each of the table's columns, by name."""
    return dict(db.execute("SELECT name, type FROM pragma_table_info(?)", (table,)))


def _has_sound_rows(db: sqlite3.Connection, table: str) -> bool:
    types = _columns_of(db, table)
    rows = db.execute(f"SELECT {', '.join(types)} FROM {table}")
    return all(_is_sound_row(table, dict(zip(types, row, strict=True)), types) for row in rows)


def _is_sound_row(table: str, row: Row, types: Mapping[str, str]) -> bool:
    """Whether the row could be read at all. `types` has the declared type of each column."""
    for column, value in row.items():
        if column not in types or (isinstance(value, float) and not abs(value) < _LATEST_TIME):
            return False
        if value is not None and not isinstance(value, _TYPES.get(types[column], object)):
            return False
    texts = [row[column] for column in schema.JSON_COLUMNS.get(table, ()) if column in row]
    return all(text == "null" or _from_json(text) is not None for text in texts)


def _from_json(text: object) -> Any:
    """Parse JSON. None if it is no JSON."""
    with suppress(ValueError):
        return json.loads(str(text))
    return None


# What follows reads the layout of releases 0.1.0 and 0.2.0, which kept much in `meta`, and a session in five tables.


def _single_values(meta: Row) -> Row:
    values = {name: _from_json(meta.get(name)) for name in ("exchanged", "unpacked", "loose text")}
    values["top"] = meta.get("top")
    with suppress(TypeError, ValueError, KeyError):
        _, comment, facts = _from_json(meta.get("file"))
        size, written_sum = facts["checksum"]
        # Release 0.1.0 has the size and sum of the board there.
        if size or written_sum in (0, sums.of_json(comment)):
            values["format comment"] = [comment, sums.of_json(comment)]
    return {name: value for name, value in values.items() if isinstance(value, str | list | dict)}


def _session_rows(old: Mapping[str, list[Row]], meta: Row) -> list[Row]:
    found: dict[str, Row] = {}
    with suppress(KeyError, TypeError, ValueError):
        for row in old["sessions"]:
            former = [each["name"] for each in old["former_names"] if each["session"] == row["id"]]
            names = {"name": row["name"], "aliases": row["aliases"], "former_names": json.dumps(former)}
            found[row["id"]] = names | {"is_name_made_up": row["generated"]}
        for row in old["session_details"]:
            details = {name: value for name, value in row.items() if name not in ("session", "has_old_hooks")}
            found.setdefault(row["session"], {}).update(details)
        for row in old["rests"]:
            found.setdefault(row["session"], {})["idle_since"] = row["since"]
        for session, visit in _starting_with("visit ", meta):
            found.setdefault(session, {}).update(
                zip(("news_since", "is_briefed", "has_ended"), json.loads(visit), strict=True)
            )
        for session, printed in _starting_with("printed ", meta):
            found.setdefault(session, {})["printed"] = printed
        for session, _ in _starting_with("held ", meta):
            found.setdefault(session, {})["was_stop_held"] = 1
    return [{"id": session, **row} for session, row in found.items()]


def _agent_rows(old: Mapping[str, list[Row]], meta: Row) -> list[Row]:
    found: dict[str, Row] = {}
    with suppress(KeyError, TypeError):
        for row in (*old["checkouts"], *old["agents"]):
            found.setdefault(row["agent"], {}).update(row)
        for agent, _ in _starting_with("wants work ", meta):
            found.setdefault(agent, {})["wants_work"] = 1
        for agent, offered in _starting_with("offered ", meta):
            found.setdefault(agent, {})["offered"] = offered
        for table, column in (("recent", "posted_at"), ("wakes", "woken_at")):
            for agent in {row["agent"] for row in old[table]}:
                times = sorted(row["time"] for row in old[table] if row["agent"] == agent)
                found.setdefault(agent, {})[column] = json.dumps(times)
    return [{"agent": agent, "name": agent, **row} for agent, row in found.items()]


def _starting_with(start: str, meta: Row) -> list[tuple[str, Any]]:
    """The rest of each name that starts like this, with its value."""
    return [(name.removeprefix(start), value) for name, value in meta.items() if name.startswith(start)]
