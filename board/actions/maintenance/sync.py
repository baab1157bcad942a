"""`board sync`."""

from collections.abc import Sequence

from board.actions.upkeep import around_command
from board.core.context import Context
from board.core.payloads import check_arrivals
from board.errors import Unavailable
from board.storage.clone import note_agreed_remote
from board.storage.git.remote import branches
from board.storage.git.revisions import read_commit
from board.storage.git.run import Git
from board.storage.settings import load_settings
from board.sync.merge import as_side, take_in
from board.sync.report import SyncReport
from board.sync.schedule import Syncer


def sync(context: Context, sources: Sequence[str], remote: str | None) -> SyncReport:
    """Gathering from the branches in `sources` pushes only if a remote is named, here or in the settings."""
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
                received += take_in(context.store, side, ancestor=None, theirs_leads=False).received
                read.append(branch)
    if not read:
        advice = "A spoke runs `board init --track`, and commits its board."
        context.notify(f"No branch that matches {', '.join(patterns)} has a board. {advice}")
    if received:
        with context.store.update() as view:
            check_arrivals(context.store, view)
    return SyncReport(received, sent=0, branches=read)
