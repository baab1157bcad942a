"""Which jobs have landed work that the person's own branch still lacks."""

from contextlib import suppress
from functools import lru_cache

from board.actions.context import Context
from board.actions.landing.checkout import SHORT, from_header, in_header
from board.actions.landing.config import branch_of, config_for, git_of
from board.errors import BoardError
from board.git.folders import branch_in, commit_in, commit_of_branch
from board.git.history import is_merged, present, tip_of
from board.git.run import Git
from board.state.model import State
from board.state.needs import Unmerged
from board.store.clone import landed_jobs, note_landed_jobs
from board.wording import quoted


def unmerged_jobs(context: Context, state: State) -> list[Unmerged]:
    """The jobs on the board, and those that were archived in this clone, whose branch a merge would still change."""
    place, found = context.place.project, []
    noted = landed_jobs(place)
    commits = {job.name: job.landed for job in state.jobs.values() if job.landed_on == in_header(branch_of(job.name))}
    starts = noted | {job.name: job.branch for job in state.jobs.values() if job.name in commits}
    for job, start in starts.items() if place.git_dir else ():
        with suppress(BoardError):
            if unmerged := _unmerged(context, job, from_header(start), commits.get(job)):
                found.append(unmerged)
            elif job not in state.jobs:
                note_landed_jobs(place, {name: each for name, each in landed_jobs(place).items() if name != job})
    return found


def _unmerged(context: Context, job: str, start: str, last_landed: str | None) -> Unmerged | None:
    place, branch = context.place.project, branch_of(job)
    git, checked_out = git_of(place), branch_in(place.root)

    def tip(name: str) -> str | None:
        return commit_of_branch(place.git_dir or "", name) or tip_of(git, name)

    own = {start: tip(start)} if start else {}
    if checked_out != branch:
        own[checked_out or "HEAD"] = commit_in(place.root) or git.commit_of("HEAD")
    own = {name: commit for name, commit in own.items() if commit}
    landed = present(git, [last_landed]).get(last_landed) if last_landed else None
    work = tip(branch) or landed
    if landed and work and not _is_merged(git.folder, landed, work):
        # It landed in another clone, and was fetched without the branch.
        work = landed
    if not own or not (work or last_landed):
        return None
    into = next(iter(own))
    switch = "" if into in (checked_out, "HEAD") else f"git switch {quoted(into)} && "
    if last_landed and landed is None:
        is_shared = config_for(place, job).push
        pull = f"{switch}git pull --no-rebase {quoted(context.settings.remote or 'origin')} {quoted(branch)}"
        return Unmerged(job, branch, into, pull if is_shared else None)
    assert work is not None
    if any(_is_merged(git.folder, work, commit) for commit in own.values()):
        return None
    return Unmerged(job, branch, into, f"{switch}git merge {quoted(branch) if work == tip(branch) else work[:SHORT]}")


# A live view asks every few seconds, and the answers change only with the commits.
@lru_cache(maxsize=64)
def _is_merged(folder: str, commit: str, into: str) -> bool:
    return is_merged(Git(folder), commit, into)
