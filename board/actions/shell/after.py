"""Noticing that a held file has changed during another agent's shell command, by a script or a formatter."""

import os
from collections.abc import Sequence

from board.core.authors import held_by_others, holders_here
from board.core.checkout import files_within
from board.core.context import Context
from board.core.presence import GONE, agents
from board.document.names import name_key
from board.document.text import gist
from board.state.globs import is_glob
from board.state.paths import RESOURCE, split_range
from board.storage.boardfile.view import View
from board.wording import listed, quoted

# Each is looked at twice for every command.
MOST_WATCHED = 1000
# How long a new file in a claimed folder, or an agent who has come, can go unnoticed.
_CACHE_SECONDS = 60.0


def watch_held_files(context: Context, actor: str) -> None:
    """For a command that goes ahead. The hook may do the same again by itself, while others hold the same."""
    top, now = context.place.worktree, context.now()
    with context.store.read() as view:
        held, claim_ids = _held_paths_and_claims(context, view)
    wide = [path for path in held if is_glob(path) or os.path.isdir(os.path.join(top, path))]
    files = [*(path for path in held if path not in wide), *files_within(context.place, wide)]
    watched = [os.path.join(top, *path.split("/")) for path in files[:MOST_WATCHED]]
    with context.store.update() as view:
        view.hook_cache.begin_command(actor, watched)
        stamp = view.last_seen.version()
        if not stamp or actor != context.caller.session or _held_paths_and_claims(context, view) != (held, claim_ids):
            return
        own = [name_key(name) for name in (*context.caller.session_names, *context.caller.parent_names)]
        others = [
            agent for agent in agents(context, view) if agent.activity != GONE and name_key(agent.name) not in own
        ]
        ends = [claim.expires for claim in view.state.claims.values() if claim.expires and claim.expires > now]
        grounds = {"worktree": top, "own": own, "held": held, "watched": watched, "has_company": bool(others or held)}
        view.hook_cache.allow_commands(actor, stamp, grounds, now=now, until=min([now + _CACHE_SECONDS, *ends]))


def _held_paths_and_claims(context: Context, view: View) -> tuple[list[str], list[str]]:
    """What others hold in this worktree, and the ids of their claims."""
    theirs = held_by_others(context, view, context.place.worktree)
    paths = {split_range(path)[0] for claim in theirs for path in claim.paths if not path.startswith(RESOURCE)}
    return sorted(paths), [claim.id for claim in theirs]


def tell_of_changes(context: Context, files: Sequence[str], since: float) -> None:
    """Leaves a notice for the caller, and one for each holder."""
    paths = {path: file for file in files if (path := context.place.inside(file))}
    with context.store.update() as view:
        changed: dict[str, list[str]] = {}
        for path, holder in holders_here(context, view, context.place.worktree, paths).items():
            if not any(
                view.hook_cache.may_have_changed(each, paths[path], since) for each in _sessions_of(view, holder)
            ):
                changed.setdefault(holder, []).append(path)
        for holder, theirs in changed.items():
            what, about = gist(listed(theirs, 3), 120), f"changed {since} {name_key(holder)}"
            mine = f"{what}, which {holder} holds, changed while your command ran. If that was its doing, tell them"
            view.inbox.leave_notice(context.me, about, f"{mine}: board post TEXT --to {quoted(holder)}")
            unseen = f"while a command of {context.me} ran, and no edit of yours was seen"
            view.inbox.leave_notice(holder, about, f"{what}, which you hold, changed {unseen}. Read it again first.")


def _sessions_of(view: View, name: str) -> list[str]:
    """Its subagents may edit what it holds, and some hosts report a subagent's steps as its parent's."""
    own = view.sessions.with_name(name)
    subagents = [each for session in own for each in view.sessions.subagents_of(session.id)]
    return [*(session.id for session in (*own, *subagents)), *(session.parent for session in own if session.parent)]
