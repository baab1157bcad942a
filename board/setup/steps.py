"""Edits of users' files, worked out in memory first, so that a dry run and `doctor` see what a real run would do."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from board.document.text import BOM, NotText, decode, newline_of
from board.store import files
from board.store.links import may_follow


class LeftAlone(Exception):
    """A file cannot be edited safely. The message says why, and what to do about it."""


class Step(NamedTuple):
    """One edit of one file, and its undoing.

    `install` and `remove` map the file's text to its new text. A missing file is empty, and an emptied one goes.
    """

    path: Path
    what: str
    install: Callable[[str], str]
    remove: Callable[[str], str]


class Outcome(NamedTuple):
    """What a step did. `action` is `added`, `removed`, `unchanged` or `skipped`; only the last has a `problem`."""

    path: str
    what: str
    action: str
    problem: str | None = None


class Workspace:
    """Applies steps to the files under a folder. Each edit is saved at once, or in a dry run kept in memory."""

    def __init__(self, root: Path, is_dry: bool, shown_as: str = "") -> None:
        self.root = root
        self._shown_as = shown_as
        self.is_dry = is_dry
        self._edited: dict[Path, bytes] = {}

    def shown(self, path: Path) -> str:
        return self._shown_as + path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)

    def check_links(self, path: Path) -> None:
        """Raise `LeftAlone` if a link that came with the repository leads out of it.

        The links in the user's own settings are theirs, even if they keep those in git.
        """
        if not self._shown_as and not may_follow(str(path), to_untracked_file=True):
            raise LeftAlone("a link that came with the repository leads out of it; delete that link")

    def apply(self, step: Step, remove: bool = False) -> Outcome:
        try:
            self.check_links(step.path)
            real = Path(os.path.realpath(step.path))
            old = self._edited[real] if real in self._edited else _bytes_of(real)
            new = _with_edit(old, step.remove if remove else step.install)
            if new != old and not self.is_dry:
                self._save(step.path, real, new)
        except (LeftAlone, NotText) as error:
            return Outcome(self.shown(step.path), step.what, "skipped", str(error))
        except OSError as error:
            return Outcome(self.shown(step.path), step.what, "skipped", f"{error.strerror}; check that path")
        self._edited[real] = new
        if new == old:
            return Outcome(self.shown(step.path), step.what, "unchanged")
        return Outcome(self.shown(step.path), step.what, "removed" if remove else "added")

    def _save(self, path: Path, real: Path, data: bytes) -> None:
        if data or path.is_symlink():
            real.parent.mkdir(parents=True, exist_ok=True)
            files.replace(str(real), data)
            return
        real.unlink()
        # Folders that this leaves empty go too. Removing the first that is not empty fails, which ends it.
        with suppress(OSError):
            for folder in path.parents:
                if not folder.is_relative_to(self.root) or folder == self.root or ".git" in folder.parts:
                    break
                folder.rmdir()


class Block:
    """Lines of ours, between two comments, in a file of the user's."""

    def __init__(self, body: str, comment: str = "# {}", gap: str = "") -> None:
        begin, end = comment.format("board:begin (written by `board setup`)"), comment.format("board:end")
        self.text = f"{begin}\n{gap}{body.strip()}\n{gap}{end}"
        opener, _, closer = map(re.escape, comment.partition("{}"))
        self._begin = rf"(?m)^{opener}board:begin.*{closer}(?=[ \t\r]*$)"
        self._end = rf"(?m)^{opener}board:end{closer}(?=[ \t\r]*$)"

    def span(self, text: str) -> tuple[int, int] | None:
        """Where the block starts and ends in the text, if it is there."""
        begins, ends = list(re.finditer(self._begin, text)), list(re.finditer(self._end, text))
        if not begins and not ends:
            return None
        if len(begins) != 1 or len(ends) != 1 or ends[0].start() < begins[0].start():
            raise LeftAlone("its board:begin and board:end comments are not one pair; delete them")
        return begins[0].start(), ends[0].end()

    def install(self, text: str) -> str:
        span = self.span(text)
        if span is None:
            return appended(text, self.text)
        start, end = span
        # A formatter may have wrapped or spaced it.
        is_current = text[start:end].split() == self.text.split()
        return text if is_current else text[:start] + self.text + text[end:]

    def remove(self, text: str) -> str:
        span = self.span(text)
        return without(text, *span) if span else text

    def step(self, path: Path, what: str) -> Step:
        return Step(path, what, self.install, self.remove)


def appended(text: str, lines: str) -> str:
    """The text with these lines added after a blank line.

    A text without a final newline stays without one, so that `without` can restore it.
    """
    if not text:
        return f"{lines}\n"
    return f"{text}\n{lines}\n" if text.endswith("\n") else f"{text}\n\n{lines}"


def without(text: str, start: int, end: int) -> str:
    """The text less these lines, and less the blank line that `appended` put above them."""
    before, after = text[:start], text[end:]
    if not after:
        return before.removesuffix("\n").removesuffix("\n")
    after = after.removeprefix("\r").removeprefix("\n")
    is_blank_line_spare = before.endswith("\n\n") and (not after or after.startswith("\n"))
    return (before.removesuffix("\n") if is_blank_line_spare else before) + after


def text_of(path: Path) -> str:
    """A file's text, to look at and not to edit: what cannot be read is empty."""
    if not may_follow(str(path), to_untracked_file=True):
        return ""
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def _bytes_of(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _with_edit(data: bytes, edit: Callable[[str], str]) -> bytes:
    """A file's bytes after an edit of its text.

    The edit sees no BOM, and `\\n` for line ends, unless the file mixes them. Both are put back.
    """
    text, newline = decode(data), newline_of(data)
    as_saved = data.decode("utf-8-sig")
    if text.replace("\n", newline) != as_saved:
        text, newline = as_saved, "\n"
    new = edit(text)
    if new == text:
        return data
    if not new:
        return b""
    bom = BOM if data.startswith(BOM) else b""
    return bom + new.replace("\n", newline).encode()
