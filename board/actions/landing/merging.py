"""Merging a job's work into the person's own branch, when they ask for it."""

import shlex

from board.actions.context import Context
from board.actions.landing.unmerged import unmerged_jobs
from board.errors import Refused
from board.git.run import Git, GitFailed

_SECONDS = 300.0


def merge_job(context: Context, job: str, command: str) -> None:
    """Run the `command` that the person was shown for the job, if it still is the one. A conflict is undone."""
    if not context.is_person:
        raise Refused("not-yours", "Only a person merges a job into their branch.")
    with context.store.read() as view:
        unmerged = unmerged_jobs(context, view.state)
    if not any((each.job, each.command) == (job, command) for each in unmerged):
        raise Refused("not-open", f"The branches have changed meanwhile, so {job} was not merged. Look again.")
    git = Git(context.place.project.root, _SECONDS, runs_hooks=True)
    if git.commit_of("MERGE_HEAD"):
        raise Refused("conflict", f"Another merge is under way. Finish it, and then run: {command}")
    try:
        # A branch's name has no spaces, so this cuts none.
        for step in command.split(" && "):
            git.run(*shlex.split(step)[1:])
    except GitFailed:
        if not git.commit_of("MERGE_HEAD"):
            raise
        git.run("merge", "--abort")
        raise Refused("conflict", f"The merge needs your hand, so it was undone. In a shell, run: {command}") from None
