"""Which files an agent has changed since it came, for a `leave` that names none."""

import math
import os
from contextlib import suppress

from board.actions.claims.worktrees import changes_within
from board.actions.context import Context
from board.document.names import name_key
from board.state.paths import RESOURCE, split_range
from board.state.takings import DONE
from board.store.store import View

_MOST_FILES = 50
_MOST_POSTS = 200


def changed_files(context: Context) -> list[str]:
    """The files of the caller's finished tasks, those noted as its edits, and those changed under its claims."""
    top, is_me = context.place.worktree, context.caller.owns_claim_of
    if not context.store.has_board():
        return []
    with context.store.read() as view:
        farewell = next(iter(view.posts.latest_by([context.me], ["leave"], limit=1)), None)
        came = farewell.time.timestamp() if farewell and farewell.time else 0.0
        told = farewell.paths if farewell else ()
        planned = _of_finished_tasks(context, view, farewell.depth if farewell else 0)
        files = [path for path in planned if os.path.isfile(os.path.join(top, path))]
        # A post's time is in whole seconds.
        edits = (edit for edit in view.leases.last_edits() if is_me(edit.name))
        files += [edit.path for edit in edits if edit.time > came + (1 if edit.path in told else 0)]
        spans = _released(context, view, farewell.depth if farewell else 0)
        held = {
            split_range(path)[0]: since
            for name, worktree, path, since in reversed(view.leases.unreleased())
            if is_me(name) and worktree == top and not path.startswith(RESOURCE)
        }
    spans += [(path, since, math.inf) for path, since in held.items()]
    files += [path for path, start, end in spans if _has_changed(os.path.join(top, path), start, end)]
    # Which files a folder or a glob stands for, and which are deleted, only git can say.
    if others := [path for path in held if not os.path.isfile(os.path.join(top, path))]:
        files += changes_within(context.place, top, others)
    return [path for path in dict.fromkeys(files) if path.isprintable()][:_MOST_FILES]


def _of_finished_tasks(context: Context, view: View, since_depth: int) -> list[str]:
    ended = view.state.takings.ended.values()
    mine = {each.closer: each.item for each in ended if each.outcome == DONE and name_key(context.me) in each.done_by}
    results = view.posts.with_ids(list(mine)[-_MOST_FILES:])
    return [path for result in results if result.depth > since_depth for path in mine[result.id].paths]


def _released(context: Context, view: View, since_depth: int) -> list[tuple[str, float, float]]:
    """Each path that the caller has claimed and released, with the times between which it held it."""
    spans, claimed = [], dict[str, float]()
    for post in reversed(view.posts.latest_by([context.me], ["claim", "release"], _MOST_POSTS)):
        if post.time is None or post.depth <= since_depth:
            continue
        for path in (split_range(each)[0] for each in post.paths):
            if post.kind == "claim":
                claimed.setdefault(path, post.time.timestamp())
            elif path in claimed:
                spans.append((path, claimed.pop(path), post.time.timestamp() + 1))
    return spans


def _has_changed(file: str, start: float, end: float) -> bool:
    with suppress(OSError):
        return os.path.isfile(file) and start <= os.path.getmtime(file) <= end
    return False
