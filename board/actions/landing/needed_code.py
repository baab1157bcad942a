"""Whether a checkout has the code that a task builds on, and how it gets it. We never merge into one ourselves."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from board.actions.claims.worktrees import changes_within, shown_worktree
from board.actions.context import Context
from board.actions.landing.checkout import SHORT, checkout_of, folder_of, from_header
from board.actions.landing.config import config_for, git_of
from board.actions.landing.job_branch import JobBranch
from board.actions.landing.queue import is_landing
from board.document.model import Item, Post
from board.document.text import gist
from board.errors import BoardError
from board.git.history import changed_files, commits_beyond, has_commit, is_merged, present, tip_of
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
    if done_as := view.state.takings.of(item.id).done_as:
        # Whoever does it again starts from how it was done before.
        done.insert(0, Ended(item, DONE, *done_as))
    results = {post.id: post for post in view.posts.with_ids([each.closer for each in done if each.outcome == DONE])}
    found = [Before(each, results[each.closer]) for each in done if each.closer in results]
    return [each for each in found if each.ended.commit or "uncommitted" in each.result.fields]


def out_of_reach(context: Context, before: Sequence[Before], *, for_new_worktree: bool = False) -> list[Before]:
    """Those whose work is neither in this clone nor in the caller's checkout, of which a new worktree has nothing."""
    here = checkout_of(context.place)
    if not (here.commit and before):
        return []
    elsewhere = [each for each in before if for_new_worktree or each.ended.landed or not here.is_where(_checkout(each))]
    with suppress(BoardError):
        commits = present(Git(context.place.worktree), [each.ended.commit for each in elsewhere])
        return [
            each for each in elsewhere if each.ended.commit not in commits and not _is_committed_since(context, each)
        ]
    return []


def why_out_of_reach(context: Context, before: Sequence[Before]) -> str:
    """Why a new worktree cannot have all of that work, or "" if it can."""
    absent = out_of_reach(context, before, for_new_worktree=True)
    return _what_is_missing(context, absent[0]) if absent else ""


def commits_needed(context: Context, before: Sequence[Before], tip: str) -> list[str]:
    """The commits with that work which a branch at this `tip` lacks, the newest first."""
    git = git_of(context.place)
    commits = present(git, [each.ended.commit for each in before])
    uncommitted = (from_header(each.result.fields.get("branch", "")) for each in before if not each.ended.commit)
    wanted = {*commits.values(), *filter(None, (tip_of(git, branch) for branch in uncommitted))}
    return [commit for commit in commits_beyond(git, list(wanted), [tip]) if commit in wanted]


def _is_committed_since(context: Context, each: Before) -> bool:
    """Whether work that was finished uncommitted, in a checkout of this clone, has been committed there since."""
    folder = None if each.ended.commit else folder_of(context.place, _checkout(each))
    return folder is not None and not changes_within(context.place, folder, each.ended.item.paths or ["**"])


def fetch_landed(context: Context, also: str = "") -> None:
    """Bring the shared branches of the open jobs, and `also` of this one, up to what has landed in other clones."""
    if context.syncer is None or not checkout_of(context.place).commit:
        return
    with context.store.read() as view:
        landed = [job for job in view.state.jobs.values() if job.landed]
        jobs = [job for job in landed if job.name == also or not view.state.is_finished(job.name)]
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
    commits = present(git, [commit for each in before for commit in (each.ended.commit, each.ended.handed_in)])
    pairs = [(commit, each) for each in before if (commit := _commit_with(context, git, each, commits))]
    beyond = commits_beyond(git, [commit for commit, _ in pairs], [head])
    order = {commit: place for place, commit in enumerate(beyond)}
    lacking = [pair for pair in pairs if pair[0] in order]
    # The newest first, since merging it may bring the others.
    lacking.sort(key=lambda pair: order[pair[0]])
    cautions, merged = [], [head]
    if job and context.settings.land:
        branch = JobBranch(context, job, config_for(context.place, job.name))
        if tip := _caught_up(context, branch, job):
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


def _commit_with(context: Context, git: Git, each: Before, commits: Mapping[str, str]) -> str | None:
    """The earliest commit that is known to have the work."""
    if each.ended.commit:
        return commits.get(each.ended.handed_in) or commits.get(each.ended.commit)
    is_here = checkout_of(context.place).is_where(_checkout(each))
    return None if is_here else tip_of(git, from_header(each.result.fields.get("branch", "")))


def _caught_up(context: Context, branch: JobBranch, job: Job) -> str | None:
    """The branch's commit, once it has the work that was finished while the job had only its starting checkout.

    That is done here if it needs no merge and no check. Otherwise it comes along with the next landing.
    """
    tip = branch.local_tip()
    early = branch.early_work(tip) if tip and job.is_spread else None
    if early and (job.is_early_checked or not config_for(context.place, job.name).check) and not is_landing(context):
        with suppress(BoardError):
            return early if branch.move(early) else tip
    return tip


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
