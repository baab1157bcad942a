"""The board's file as this machine last saw it: its snapshot, and what must outlast a snapshot."""

from binascii import crc32
from collections.abc import Mapping
from typing import Any

from board.document.model import FormatComment
from board.store.sidecar import sums
from board.store.sidecar.db import Db

_VERSION = "version"
# Of replaced write marks and of former wordings, so many of the latest are kept.
_REMEMBERED = 500
_SAVE = "INSERT OR REPLACE INTO snapshot VALUES (?, ?)"


class LastSeen:
    def __init__(self, db: Db) -> None:
        self._db = db

    def version(self) -> str | None:
        """The version of the file that the snapshot describes."""
        found: str | None = self._db.value("SELECT value FROM snapshot WHERE part = ?", _VERSION)
        return found

    def save_version(self, version: str) -> None:
        self._db.execute(_SAVE, (_VERSION, version))

    def parts(self) -> dict[str, str]:
        """The snapshot's parts as JSON, by name. One that does not fit its sum is left out."""
        found = {}
        for part, stored in self._db.execute("SELECT part, value FROM snapshot WHERE part != ?", (_VERSION,)):
            written_sum, _, value = stored.partition(" ")
            if written_sum == _sum_of(part, value):
                found[part] = value
        return found

    def save_parts(self, changed: Mapping[str, str]) -> None:
        self._db.executemany(_SAVE, [(part, f"{_sum_of(part, value)} {value}") for part, value in changed.items()])

    def format_comment(self) -> FormatComment | None:
        """The last format comment, which shows when an older generation is saved over the board."""
        fields, written_sum = self._db.get("format comment") or ((), None)
        # A changed digit would otherwise pass for another generation, and be written to the board.
        return FormatComment(*fields) if written_sum == sums.of_json(fields) else None

    def save_format_comment(self, comment: FormatComment) -> None:
        self._db.put("format comment", [comment, sums.of_json(comment)])

    def loose_text(self) -> dict[str, Any] | None:
        """Fingerprints of the text outside any post, to tell it from what is typed later. None before any parse."""
        found: dict[str, Any] | None = self._db.get("loose text")
        return found

    def save_loose_text(self, fingerprints: Mapping[str, Any]) -> None:
        self._db.put("loose text", fingerprints)

    def replaced_write_marks(self) -> list[str]:
        """The write marks of the versions that the tool has rewritten without adding a post."""
        return list(self._db.get("replaced write marks") or ())

    def replace_write_mark(self, old: str, new: str) -> None:
        marks = [mark for mark in dict.fromkeys([*self.replaced_write_marks(), old]) if mark != new]
        self._db.put("replaced write marks", marks[-_REMEMBERED:])

    def former_words(self) -> list[str]:
        """Hashes of what handwritten posts said before they were mended."""
        return list(self._db.get("former words") or ())

    def add_former_words(self, mark: str) -> None:
        self._db.put("former words", [*self.former_words(), mark][-_REMEMBERED:])

    def first_parse_end(self) -> int:
        """The number of the last copy that the first parse made. Up to there, numbers do not say what came first."""
        return int(self._db.get("first parse end") or 0)

    def save_first_parse_end(self, seq: int) -> None:
        self._db.put("first parse end", seq)

    def typed_at(self) -> float:
        """When a person's words, or a handwritten answer, were last saved. By the file's clock."""
        return float(self._db.get("typed at") or 0)

    def save_typed_at(self, time: float) -> None:
        self._db.put("typed at", time)

    def file_system(self, mount: str) -> str | None:
        """The type of a mount's file system if it is in doubt, and else empty. None if that has not been noted."""
        found: str | None = self._db.get(f"mount {mount}")
        return found

    def save_file_system(self, mount: str, doubtful_type: str) -> None:
        self._db.put(f"mount {mount}", doubtful_type)


def _sum_of(part: str, value: str) -> str:
    return str(crc32(value.encode(), crc32(part.encode())))
