"""Where a plan comes from: its text, the name by which its file is known, and the folder at which its paths start."""

import os
from collections.abc import Sequence
from contextlib import suppress

from board.actions.arguments import claimable, read_text
from board.document.text import printable
from board.errors import InvalidInput
from board.importing.plans.reading import Planned
from board.store.place import Place

_MAX_BYTES = 4 * 1024 * 1024


class PlanSource:
    """A plan's text. `file` is its path from the project's root, which every worktree shares, or None without one."""

    def __init__(self, place: Place, text: str, file: str | None = None) -> None:
        self._place = place
        self.text = text.removeprefix("\ufeff")
        self.file = file

    def exists(self, path: str) -> bool:
        return self._exists_in(self._place.cwd, path) or bool(self.file and self._exists_in(self._place.worktree, path))

    def with_claimable_paths(self, items: Sequence[Planned]) -> list[Planned]:
        """The items with their paths as they are stored. One that cannot be claimed is no reason to refuse a plan.

        Paths start at the current folder. Those of a file start at the project's root, unless more of them fit here.
        """
        place, given = self._place, dict.fromkeys(path for item in items for path in item.paths)
        tops = {path.partition("/")[0] for path in given} if self.file and place.cwd != place.worktree else set()
        here, at_root = (sum(self._exists_in(folder, top) for top in tops) for folder in (place.cwd, place.worktree))
        start = os.path.relpath(place.worktree, place.cwd) + "/" if tops and here <= at_root else ""
        stored: dict[str, str] = {}
        for path in given.keys() - self._own_names(items):
            with suppress(InvalidInput):
                stored[path] = claimable(place, start + path)[0]
        kept = ([stored[path] for path in item.paths if path in stored] for item in items)
        return [item._replace(paths=list(dict.fromkeys(paths))) for item, paths in zip(items, kept, strict=True)]

    def _own_names(self, items: Sequence[Planned]) -> set[str]:
        """The names of the plan's file, if it tells several tasks to tick themselves off. They need not take turns."""
        names = {self.file, self.file.rpartition("/")[2]} if self.file else set()
        return names if sum(not names.isdisjoint(item.paths) for item in items) > 1 else set()

    @staticmethod
    def _exists_in(folder: str, path: str) -> bool:
        return path.strip(".") != "" and os.path.lexists(os.path.join(folder, path.replace("\0", " ")))


def read_plan_file(place: Place, given: str, *, must_be_inside: bool) -> PlanSource:
    """Read the plan in a file, or on standard input for `-`. A pipe has no name to be known by."""
    if given == "-" and not must_be_inside:
        return PlanSource(place, read_text(given, _MAX_BYTES))
    path = os.path.realpath(os.path.join(place.cwd, os.path.expanduser(given)))
    inside = place.inside(path)
    if must_be_inside and (inside is None or not path.lower().endswith((".md", ".markdown"))):
        raise InvalidInput("bad-path", f"{given} is no markdown file in the project. Give the plan as text.")
    text = read_text(os.path.join(place.cwd, os.path.expanduser(given)), _MAX_BYTES)
    if not os.path.isfile(path) or given.startswith("/dev/"):
        return PlanSource(place, text)
    home = os.path.realpath(os.path.expanduser("~")) + os.sep
    # The board may be shared, and need not tell where a home folder is.
    outside = "~/" + path.removeprefix(home) if path.startswith(home) else path
    return PlanSource(place, text, printable(inside or outside.replace(os.sep, "/")).replace("\n", " "))
