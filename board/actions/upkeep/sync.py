"""`board sync`, and `board merge`, which is git's merge driver: taking in another copy of the board."""

import os
from collections.abc import Sequence

from board.actions.check_in import around_command
from board.actions.context import Context
from board.document.generations import Side, combine
from board.document.merge import resolve_conflicts
from board.document.parse import Document
from board.errors import Unavailable
from board.git.run import Git
from board.state.replay import Replay
from board.store import archives, files
from board.store.clone import last_taken_in, note_agreed_remote, note_taken_in
from board.store.payloads import check_arrivals
from board.store.reparse import snapshot_of
from board.store.settings import load_settings
from board.store.sidecar.records import scratch_records
from board.store.transaction import Transaction
from board.sync.remote import branches
from board.sync.report import SyncReport
from board.sync.revisions import read_commit
from board.sync.syncer import Syncer
from board.sync.take_in import as_side, normalised, replace_board, take_in, with_last_line_ended


def sync(context: Context, sources: Sequence[str], remote: str | None) -> SyncReport:
    """Exchange the board with the remote, after gathering from the branches in `sources`.

    With `sources`, it pushes only if a remote is named, here or in the settings.
    """
    with around_command(context, fetch=False):
        # From the file, since the setting counts for a second board only after this command.
        in_settings = load_settings(context.place.agent_folder).remote
        remote = remote or in_settings
        gathered = SyncReport(received=0, sent=0, branches=[])
        if sources:
            gathered = _gather(context, sources)
            if not remote:
                return gathered
        remote = remote or "origin"
        if remote == in_settings:
            note_agreed_remote(context.place, remote)
        exchanged = Syncer(context.store, remote, is_asked_for=True).run()
        if not context.store.exists():
            raise Unavailable(
                "no-board", f"There is no board here or on {remote}. Run `board init`, or post to start one."
            )
        return SyncReport(
            gathered.received + exchanged.received, exchanged.sent, gathered.branches + exchanged.branches
        )


def _gather(context: Context, patterns: Sequence[str]) -> SyncReport:
    """Take in the boards that the matching branches have committed."""
    git = Git(context.place.worktree, context.settings.remote_timeout)
    received, read = 0, []
    for pattern in patterns:
        for branch, commit in branches(git, pattern).items():
            side = as_side(context.store, read_commit(git, context.place, commit), branch)
            if side.board:
                ancestor = _last_gathered(context, git, branch, commit)
                received += take_in(context.store, side, ancestor, theirs_leads=False).received
                note_taken_in(context.place, commit, branch)
                read.append(branch)
    if not read:
        advice = "A spoke runs `board init --track`, and commits its board."
        context.notify(f"No branch that matches {', '.join(patterns)} has a board. {advice}")
    if received:
        with context.store.update() as view:
            check_arrivals(context.store, view)
    return SyncReport(received, sent=0, branches=read)


def _last_gathered(context: Context, git: Git, branch: str, commit: str) -> Document | None:
    """The branch's board as it was last taken in here, or else where the branch left ours. None if there is neither."""
    in_common = git.optional("merge-base", last_taken_in(context.place, branch) or "HEAD", commit)
    return as_side(context.store, read_commit(git, context.place, in_common), branch).board if in_common else None


def merge_files(context: Context, ancestor_file: str, our_file: str, their_file: str) -> None:
    """Merge two versions by post, and leave the result in ours."""
    ancestor, ours, theirs = (_read(context, file) for file in (ancestor_file, our_file, their_file))
    merged = combine(_as_side(ours, ancestor), _as_side(theirs, ancestor), ancestor).board
    assert merged is not None
    # These are git's temporary files and not the live board, so the real sidecar has no part in this.
    path = os.path.join(context.place.cwd, our_file)
    tx = Transaction(scratch_records(), snapshot_of(Replay(Document(b""))), bytearray(files.read(path)))
    replace_board(context.store, tx, merged, sources=[ours, theirs], archived=())
    tx.finish()
    files.replace(path, tx.data)


def _read(context: Context, file: str) -> Document:
    path = os.path.join(context.place.cwd, file)
    return resolve_conflicts(archives.parse(path, with_last_line_ended(normalised(files.read(path)))))


def _as_side(board: Document, ancestor: Document) -> Side:
    comment = board.format_comment
    if comment.continues and comment.generation > ancestor.format_comment.generation:
        # This side has archived. The archive may not be checked out yet, but it holds at least what the ancestor did.
        return Side(board, {"ancestor": ancestor})
    return Side(board, {})
