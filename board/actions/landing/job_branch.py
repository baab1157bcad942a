"""The branch on which a job's work lands: making it, moving it, and sharing it."""

import os
from contextlib import suppress

from board.actions.claims.worktrees import shown_worktree
from board.actions.context import Context
from board.actions.landing.checkout import checkout_of, folder_of, from_header, in_header
from board.actions.landing.config import Config, branch_of, config_for, git_of
from board.errors import BoardError, InvalidInput, Unavailable, retried
from board.git.folders import git_folders
from board.git.history import checked_out_in, clashing_branch, has_commit, present, tip_of
from board.git.run import Git, GitFailed
from board.git.worktree import Worktree
from board.state.jobs import Job
from board.store.clone import make_clone_id
from board.sync.remote import Outrun, Remote
from board.wording import listed, quoted

# Code may be large, and the user's hooks may test it before a push.
_SECONDS = 600.0


class Blocked(Unavailable):
    """The branch cannot move until someone has seen to something."""

    def __init__(self, why: str) -> None:
        super().__init__("blocked", why)


class JobBranch:
    def __init__(self, context: Context, job: Job, config: Config) -> None:
        self.name = config.target
        self._place, self._job, self._config = context.place, job, config
        self._git = git_of(context.place)
        self._with_hooks = git_of(context.place, _SECONDS, runs_hooks=True)
        self.remote = Remote(self._with_hooks, context.settings.remote or "origin", self.name) if config.push else None

    def local_tip(self) -> str | None:
        return tip_of(self._git, self.name)

    def tips(self) -> tuple[str, str | None]:
        """The commit on which to land, and a second to merge with it if this clone and the remote have both moved.

        The branch here is made if it is missing, and brought up to the remote's.
        """
        fetched = self.remote.fetch(None) if self.remote else None
        local, shared = self.local_tip(), fetched.commit if fetched else None
        if local is None:
            local = shared or self.first_commit()
            self._git.run("update-ref", "-m", "board: begin", f"refs/heads/{self.name}", local, "")
        if self.remote and not self._config.has_own_branch and not (shared and has_commit(self._git, shared, local)):
            raise Blocked(f"{self.name} has commits that are not on {self.remote.name}. Only its owner pushes those.")
        if shared is None or has_commit(self._git, local, shared):
            return local, None
        if not has_commit(self._git, shared, local):
            return shared, local
        self.move_here(local, shared)
        return shared, None

    def early_work(self, tip: str) -> str | None:
        """The commit of what was done where the job started, before it had agents elsewhere, if the tip lacks it."""
        job, git = self._job, self._git
        commit = present(git, [job.early]).get(job.early) if folder_of(self._place, job.checkout) else None
        if commit is None or not self._config.has_own_branch or has_commit(git, tip, commit):
            return None
        # A post could name any commit.
        return commit if has_commit(git, f"refs/heads/{from_header(job.branch)}", commit) else None

    def move(self, commit: str) -> bool:
        """Move the branch on to this commit, first on the remote. False if it has moved otherwise meanwhile."""
        local = self.local_tip()
        if local is None or not has_commit(self._git, commit, local):
            return False
        if self.remote:
            try:
                self.remote.push(commit)
            except Outrun:
                return False
        return self.move_here(local, commit)

    def move_here(self, old: str, new: str) -> bool:
        """Move this clone's branch forward, with the files of any checkout of it, whose next commit would undo that."""
        top = self.check_movable()
        try:
            if top is None:
                self._with_hooks.run("update-ref", "-m", "board: land", f"refs/heads/{self.name}", new, old)
            else:
                merge = ("merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", new)
                Git(top, _SECONDS, runs_hooks=True).run(*merge)
        except GitFailed as error:
            if self.local_tip() != old:
                return False
            raise Blocked(f"{self.name} cannot be moved: {error}") from None
        return True

    def check_movable(self) -> str | None:
        """The worktree that has the branch checked out, if one does. Raises `Blocked` unless that is clean."""
        found = checked_out_in(self._git, self.name)
        if found is None:
            return None
        top, is_busy = found
        shown = shown_worktree(self._place, top)
        where = f"{self.name} is checked out in {'the main worktree' if shown == '.' else shown}"
        if not os.path.isdir(top):
            raise Blocked(f"{where}, which is not there. If it is gone for good: git worktree prune")
        worktree = Worktree(top, top)
        changed = [file for file in worktree.uncommitted(untracked="no") if not file.startswith(".agent/")]
        own, _ = git_folders(top) or ("", "")
        if locks := [name for name in ("HEAD.lock", "index.lock") if os.path.exists(os.path.join(own, name))]:
            raise Blocked(
                f"{where}, where git is at work or was killed. If it was, see to its {locks[0]} and `git status`."
            )
        if is_busy or worktree.failure:
            raise Blocked(f"{where}, where git is in the middle of something. That has to be finished first.")
        if changed:
            raise Blocked(f"{where}, which has uncommitted changes: {listed(changed)}. Its owner has to commit them.")
        return top

    def first_commit(self) -> str:
        """The commit at which the job was added, or in a clone that lacks it, the nearest thing."""
        job = self._job
        if not self._config.has_own_branch:
            advice = "Make it, or change the setting: git config board.land BRANCH"
            raise Blocked(f"There is no branch {self.name} for work to land on. {advice}")
        # A branch that was deleted in mid-job comes back with what had landed.
        known = [job.landed if job.landed_on == in_header(self.name) else "", job.commit]
        first = next(iter(present(self._git, known).values()), None) or tip_of(self._git, from_header(job.branch))
        return first or self._git.resolve("HEAD")


def name_clash(context: Context, job: str) -> str | None:
    """The branch that leaves no room for a new job's, if the job would have one."""
    if not (context.settings.land and checkout_of(context.place).commit):
        return None
    with suppress(GitFailed):
        if config_for(context.place, job).target == branch_of(job):
            return clashing_branch(git_of(context.place), branch_of(job))
    return None


def begun_here(context: Context, job: Job) -> Job:
    """A new job with the place where it starts. Refuses one whose branch cannot be made."""
    if other := name_clash(context, job.name):
        rename = f"git branch -m {quoted(other)} {quoted('old-' + other.replace('/', '-'))}"
        advice = f"Give another --job NAME, or rename it: {rename}" if "/" in other else f"Rename it: {rename}"
        raise InvalidInput(
            "branch-clash", f"The job needs the branch {branch_of(job.name)}, and {other} exists. {advice}"
        )
    make_clone_id(context.place)
    fields = checkout_of(context.place).fields
    return job._replace(
        commit=fields.get("commit", ""), branch=fields.get("branch", ""), checkout=fields.get("checkout", "")
    )


@retried
def make_branch(context: Context, name: str) -> None:
    """Make a job's own branch, and share it. If that fails, as in a sandbox, the first landing does it."""
    with context.store.read() as view:
        job = view.state.jobs.get(name)
    if job and job.commit and context.settings.land:
        with suppress(BoardError):
            config = config_for(context.place, job.name)
            branch = JobBranch(context, job, config)
            if config.has_own_branch and branch.local_tip() is None:
                branch.move(branch.tips()[0])
