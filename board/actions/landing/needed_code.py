"""Whether a checkout has the code that a task builds on, and how it gets it. We never merge into one ourselves."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from board.actions.claims.worktrees import shown_worktree
from board.actions.context import Context
from board.actions.landing.checkout import SHORT, checkout_of, folder_of, from_header
from board.actions.landing.config import config_for
from board.actions.landing.job_branch import JobBranch
from board.actions.landing.queue import is_landing
from board.document.model import Item, Post
from board.document.text import gist
from board.errors import BoardError
from board.git.history import changed_files, commits_beyond, has_commit, is_merged, present
from board.git.run import Git
from board.state.claims import overlap
from board.state.jobs import Job
from board.state.takings import DONE, Ended
from board.store.store import View
from board.wording import listed, quoted

# So many of the tasks before one are looked at, the nearest first.
_MOST_BEFORE = 200
_MOST_NAMED = 3


class Before(NamedTuple):
    """A finished task that another follows, and the post that finished it."""

    ended: Ended
    result: Post


def work_before(view: View, item: Item) -> list[Before]:
    """The finished tasks that this one follows, directly or not, that have work to pass on."""
    ended, ids = view.state.takings.ended, list(dict.fromkeys(item.needs))
    for need in ids:
        if need in ended and len(ids) < _MOST_BEFORE:
            ids += [each for each in ended[need].item.needs if each not in ids]
    # Work that was never committed is of use only to name, and only where it comes directly before.
    done = [ended[each] for each in ids if each in ended and (ended[each].commit or each in item.needs)]
    results = {post.id: post for post in view.posts.with_ids([each.closer for each in done if each.outcome == DONE])}
    found = [Before(each, results[each.closer]) for each in done if each.closer in results]
    return [each for each in found if each.ended.commit or "uncommitted" in each.result.fields]


def out_of_reach(context: Context, before: Sequence[Before]) -> list[Before]:
    """Those whose work is neither in this clone nor in the caller's checkout."""
    here = checkout_of(context.place)
    if not here.commit:
        return []
    elsewhere = [each for each in before if each.ended.landed or not here.is_where(_checkout(each))]
    with suppress(BoardError):
        commits = present(Git(context.place.worktree), [each.ended.commit for each in elsewhere])
        return [each for each in elsewhere if each.ended.commit not in commits]
    return []


def fetch_landed(context: Context) -> None:
    """Bring the branches of the open jobs up to the remote's, where they are shared and lack something that landed."""
    if context.syncer is None or not checkout_of(context.place).commit:
        return
    with context.store.read() as view:
        jobs = [job for job in view.state.jobs.values() if job.landed and not view.state.is_finished(job.name)]
    with suppress(BoardError):
        here = present(Git(context.place.worktree), [job.landed for job in jobs])
        for job in jobs:
            if job.landed not in here and (config := config_for(context.place, job.name)).push:
                JobBranch(context, job, config).tips()


def cautions_for(context: Context, item: Item, job: Job | None, before: Sequence[Before]) -> list[str]:
    """What the caller's checkout lacks for this task, each with the step that gets it."""
    here = checkout_of(context.place)
    if not here.commit or not (before or (job and job.is_spread)):
        return []
    absent = out_of_reach(context, before)
    cautions = [_what_is_missing(context, each) for each in absent[:_MOST_NAMED]]
    with suppress(BoardError):
        cautions += _merges(context, here.commit, item, job, [each for each in before if each not in absent])
    return cautions


def _merges(context: Context, head: str, item: Item, job: Job | None, before: Sequence[Before]) -> list[str]:
    git = Git(context.place.worktree)
    commits = present(git, [each.ended.commit for each in before])
    beyond = commits_beyond(git, list(commits.values()), [head])
    order = {commit: place for place, commit in enumerate(beyond)}
    lacking = [(commits[each.ended.commit], each) for each in before if commits.get(each.ended.commit) in order]
    # The newest first, since merging it may bring the others.
    lacking.sort(key=lambda pair: order[pair[0]])
    cautions, merged = [], [head]
    if job and context.settings.land:
        branch = JobBranch(context, job, config_for(context.place, job.name))
        if tip := _caught_up(context, branch, job, lacking):
            rest = set(commits_beyond(git, [commit for commit, _ in lacking], [tip]))
            names = [each.ended.item.name for commit, each in lacking if commit not in rest]
            files = [] if names else _landed_in_paths(context, git, head, tip, item)
            if (names or files) and not is_merged(git, tip, head):
                what = f"the work of {listed(names, _MOST_NAMED)}" if names else f"what has landed in {listed(files)}"
                cautions.append(f"Your checkout lacks {what}. First run: git merge {quoted(branch.name)}")
            lacking = [pair for pair in lacking if pair[0] in rest]
    for commit, each in lacking:
        if len(cautions) < _MOST_NAMED and not any(is_merged(git, commit, other) for other in merged):
            cautions.append(
                f"Your checkout lacks the work of {each.ended.item.name}. First run: git merge {commit[:SHORT]}"
            )
            merged.append(commit)
    return cautions


def _caught_up(context: Context, branch: JobBranch, job: Job, lacking: Sequence[tuple[str, Before]]) -> str | None:
    """The branch's commit, once it has the work that was finished while the job had only its starting checkout.

    That needs no merge, and has passed the check as it is.
    """
    tip, config, git = branch.local_tip(), config_for(context.place, job.name), Git(context.place.worktree)
    if tip is None or not config.has_own_branch or job.name not in {each.ended.item.job for _, each in lacking}:
        return tip
    for commit, each in lacking:
        fields = each.result.fields
        is_from_start = (fields.get("checkout", ""), fields.get("branch", "")) == (job.checkout, job.branch)
        is_own = each.result.kind == "result" and is_from_start and folder_of(context.place, job.checkout)
        if is_own and ("clean" in fields or not config.check) and has_commit(git, commit, tip):
            with suppress(BoardError):
                if _is_on(git, job, commit) and not is_landing(context) and branch.move(commit):
                    return commit
            break
    return tip


def _is_on(git: Git, job: Job, commit: str) -> bool:
    """Whether the commit is on the branch where the job started. A post could name any."""
    return has_commit(git, f"refs/heads/{from_header(job.branch)}", commit)


def _landed_in_paths(context: Context, git: Git, head: str, tip: str, item: Item) -> list[str]:
    """The task's files that have changed on the branch since the checkout last had it."""
    files = [] if has_commit(git, head, tip) else changed_files(git, f"{head}...{tip}")
    return [file for file in files if overlap([file], item.paths, context.place.folds_case)]


def _what_is_missing(context: Context, each: Before) -> str:
    name, who, fields = each.ended.item.name, each.ended.by or each.result.author, each.result.fields
    ask = f"board post question TEXT --to {quoted(who)}"
    branch = from_header(fields.get("landed") or fields.get("branch", ""))
    on = f" on {gist(branch, 80)}" if branch else ""
    if each.ended.commit:
        has_it = f"{who} has it, as {each.ended.commit[:SHORT]}{on}"
        return f"The work of {name} is missing from this clone. {has_it}. Ask for a push: {ask}"
    folder = folder_of(context.place, _checkout(each))
    where = f"the worktree {shown_worktree(context.place, folder)}" if folder else "another clone"
    return (
        f"The work of {name} was not committed when it was done. {who} has it in {where}{on}. Ask for a commit: {ask}"
    )


def _checkout(each: Before) -> str:
    return each.result.fields.get("checkout", "")
