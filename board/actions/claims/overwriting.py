"""Whether an agent may delete, replace or rewrite files that nobody holds, in which others may have left work."""

import os
from collections.abc import Mapping, Sequence

from board.actions.claims.authors import others_here, work_in
from board.actions.claims.holders import held_by_others, holders_of, is_own
from board.actions.claims.uncommitted import tell_authors
from board.actions.claims.worktrees import changed_among, root_of
from board.actions.context import Context
from board.document.names import name_key
from board.document.text import gist
from board.hosts.event import Edit
from board.state.paths import split_range
from board.store.store import View
from board.wording import listed, path_arguments, quoted

_MOST_NAMED = 8


def why_not_overwritten(context: Context, edits: Sequence[Edit]) -> str | None:
    """Why these edits would destroy the uncommitted work of another agent who is here. None if they would not."""
    by_worktree: dict[str, dict[str, Edit]] = {}
    for edit in sorted(edits, key=lambda edit: edit.is_whole) if context.place.git_dir else ():
        if path := context.place.inside(edit.path):
            by_worktree.setdefault(root_of(os.path.realpath(edit.path), path), {})[path] = edit
    return next(filter(None, (_why_not_in(context, top, files) for top, files in by_worktree.items())), None)


def _why_not_in(context: Context, top: str, files: dict[str, Edit]) -> str | None:
    with context.store.read() as view:
        paths = _maybe_others_work(context, view, top, files)
        # What another holds is judged by that.
        paths -= holders_of(context, held_by_others(context, view, top), paths).keys()
        if not paths:
            return None
        here, claimed = others_here(context, view), _claimed(context, view, {path: files[path] for path in paths})
    changed = changed_among(top, paths)
    if changed is None:
        return None
    work = [edit for edit in work_in(context, top, changed) if name_key(edit.name) in here]
    if authors := {edit.path: edit.name for edit in work if edit.path not in claimed}:
        return _refusal(context, top, authors)
    replaced = {edit.path for edit in work if files[edit.path].is_whole}
    with context.store.sidecar.update() as records:
        tell_authors(context, records, work)
        # From now on, a change in these files is not their earlier authors'.
        records.leases.forget_edits(top, (paths - changed) | replaced, but_name=context.me)
    return None


def changes_by(authors: Mapping[str, str]) -> str:
    """Words for whose changes are in which files, given the author of each file."""
    by_name: dict[str, list[str]] = {}
    for path, name in sorted(authors.items()):
        by_name.setdefault(name, []).append(path)
    return "; ".join(f"{name}'s changes to {gist(listed(paths), 300)}" for name, paths in list(by_name.items())[:3])


def _maybe_others_work(context: Context, view: View, top: str, files: Mapping[str, Edit]) -> set[str]:
    """Those of the files that are worth asking git about."""
    edited = {edit.path for edit in view.leases.last_edits() if edit.worktree == top and not is_own(context, edit.name)}
    session = context.caller.session or ""
    return {
        path
        for path, edit in files.items()
        if path in edited or view.hook_cache.was_changed_in_others_run(session, edit.path)
    }


def _claimed(context: Context, view: View, files: Mapping[str, Edit]) -> set[str]:
    """Those of the files whose edits the caller's claims cover. A claim of some lines does not cover all of a file."""
    mine = [claim for claim in context.claims(view) if is_own(context, claim.holder)]
    whole = [claim._replace(paths=[path for path in claim.paths if not split_range(path)[1]]) for claim in mine]
    in_part = [path for path, edit in files.items() if not edit.is_whole]
    return {*holders_of(context, whole, files), *holders_of(context, mine, in_part)}


def _refusal(context: Context, top: str, authors: Mapping[str, str]) -> str:
    folder = context.place.cwd if top == context.place.worktree else top
    paths = [os.path.relpath(os.path.join(top, path), folder).replace(os.sep, "/") for path in sorted(authors)]
    ask = f"board post question TEXT --to {quoted(authors[min(authors)])}"
    claim = f"board claim {path_arguments(paths[:_MOST_NAMED])}"
    return (
        f"It would destroy {changes_by(authors)}, which are not committed. "
        f"Edit only the lines that you need, or ask: {ask} | or claim first, which tells them: {claim}"
    )
