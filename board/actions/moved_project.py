"""Following a project whose folder is renamed or moved while a command waits."""

import os
from contextlib import suppress
from pathlib import Path

from board.actions.context import Context
from board.errors import Unavailable
from board.store.place import Place
from board.store.store import Store


def follow_project(context: Context, folder_was: os.stat_result) -> bool:
    """Point the context at the project's new folder, and return whether it has one. Raises if it cannot be found."""
    if _is_folder(project_folder(context), folder_was):
        return False
    place, old = context.place, project_folder(context)
    # A process's working folder moves along, and a renamed one is still beside its neighbours.
    candidates: list[Path] = []
    with suppress(OSError):
        candidates += [Path.cwd(), *Path.cwd().parents]
    with suppress(OSError):
        candidates += Path(old).parent.iterdir()
    new = next((str(path) for path in candidates if _is_folder(path, folder_was)), None)
    if new is None:
        if os.path.isdir(old):
            return False
        advice = "Run the same command again in the project's new folder."
        raise Unavailable("no-board", f"{old} was moved or deleted during the wait. {advice}")
    board, cwd = (
        new + path[len(old) :] if Path(path).is_relative_to(old) else path for path in (place.board, place.cwd)
    )
    context.place = Place(board, cwd)
    context.store = Store(context.place, context.store.clock, context.store.notify)
    if context.syncer:
        from board.sync.syncer import syncer_for

        context.syncer = syncer_for(context.store)
    context.notify(f"The project has moved to {new}")
    return True


def project_folder(context: Context) -> str:
    return os.path.dirname(context.place.agent_folder)


def _is_folder(path: str | Path, folder: os.stat_result) -> bool:
    with suppress(OSError):
        return os.path.samestat(os.stat(path), folder)
    return False
