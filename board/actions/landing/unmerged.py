"""Which jobs have landed work that the person's own branch still lacks."""

from contextlib import suppress
from functools import lru_cache

from board.actions.context import Context
from board.actions.landing.checkout import SHORT, from_header, in_header
from board.actions.landing.config import branch_of, config_for, git_of
from board.errors import BoardError
from board.git.folders import branch_in, commit_in, commit_of_branch
from board.git.history import checked_out_in, commits_beyond, is_merged, present, tip_of
from board.git.run import Git
from board.state.model import State
from board.state.needs import Unmerged
from board.store.clone import landed_jobs, note_landed_jobs
from board.wording import quoted


def unmerged_jobs(context: Context, state: State) -> list[Unmerged]:
    """The jobs on the board, and those that were archived in this clone, whose branch a merge would still change."""
    place, found = context.place.project, []
    noted = landed_jobs(place)
    on_board = {job.name: job.branch for job in state.jobs.values() if job.landed_on == in_header(branch_of(job.name))}
    for job, start in (noted | on_board).items() if place.git_dir else ():
        landed = tuple(
            each.commit for each in state.takings.ended.maybe_with(job) if each.item.job == job and each.landed
        )
        with suppress(BoardError):
            if unmerged := _unmerged(context, job, from_header(start), landed):
                found.append(unmerged)
            elif job not in state.jobs:
                note_landed_jobs(place, {name: each for name, each in landed_jobs(place).items() if name != job})
    return found


def _unmerged(context: Context, job: str, start: str, landed: tuple[str, ...]) -> Unmerged | None:
    """What is still to be merged of a job, of which the board says that these commits have landed."""
    place, branch = context.place.project, branch_of(job)
    git, checked_out = git_of(place), branch_in(place.root)

    def tip(name: str) -> str | None:
        return commit_of_branch(place.git_dir or "", name) or tip_of(git, name)

    heads = {start: tip(start)} if start else {}
    if checked_out != branch:
        heads[checked_out or "HEAD"] = commit_in(place.root) or git.commit_of("HEAD")
    own = {name: commit for name, commit in heads.items() if commit}
    if not own:
        return None
    into, branch_tip, here = next(iter(own)), tip(branch), present(git, landed)
    # Commits are off the branch if it was deleted, or if they have come from another clone without it.
    tips = [branch_tip] if branch_tip else []
    off_branch = commits_beyond(git, list(here.values()), [*tips, *own.values()])
    tips += [commit for commit in off_branch if commit in here.values()][:1]
    for work in tips:
        if not any(_is_merged(git.folder, work, commit) for commit in own.values()):
            what = quoted(branch) if work == branch_tip else work[:SHORT]
            return Unmerged(job, branch, into, f"{_git_on(git, into, checked_out)} merge {what}")
    if len(here) == len(set(landed)):
        return None
    source = f"{quoted(context.settings.remote or 'origin')} {quoted(branch)}"
    pull = f"{_git_on(git, into, checked_out)} pull --no-rebase {source}"
    return Unmerged(job, branch, into, pull if config_for(place, job).push else None)


def _git_on(git: Git, branch: str, checked_out: str) -> str:
    """How a command begins that is to run on this branch, from the main worktree."""
    if branch in (checked_out, "HEAD"):
        return "git"
    found = checked_out_in(git, branch)
    return f"git -C {quoted(found[0])}" if found else f"git switch {quoted(branch)} && git"


# A live view asks every few seconds, and the answers change only with the commits.
@lru_cache(maxsize=64)
def _is_merged(folder: str, commit: str, into: str) -> bool:
    return is_merged(Git(folder), commit, into)
