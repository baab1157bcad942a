"""What `task done` has to do with the caller's checkout: refuse it, record it, have it checked, or have it landed."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from board.actions.claims.authors import BY_PRODUCT, authors_here
from board.actions.claims.worktrees import worktree_at
from board.actions.context import Context
from board.actions.landing.checkout import Checkout, checkout_of, folder_of, from_header
from board.actions.landing.config import Config, config_for
from board.actions.landing.worktrees import leave_final_word
from board.actions.team.presence import GONE, agents
from board.document.model import RUN, Item
from board.document.text import gist
from board.errors import Refused
from board.git.folders import worktree_id
from board.git.history import commits_beyond, is_merged, present, tip_of
from board.git.run import Git, GitFailed
from board.git.worktree import UNTRACKED
from board.state.claims import overlap
from board.state.jobs import Job
from board.store.sidecar.hook_cache import SLACK, change_time
from board.store.sidecar.submissions import CHECK_COMMIT, CHECK_IN_PLACE, LAND
from board.store.store import View
from board.wording import as_option, listed, path_arguments, quoted

_TAKING_SECONDS = 2.0
_QUOTED_TEXT = 300


class Work(NamedTuple):
    """How the work is to be judged, or "" if it need not be, and the fields that say where it is."""

    way: str
    commit: str
    where: dict[str, str]


class Setting(NamedTuple):
    """What the board says of a task that is being handed in."""

    item: Item
    job: Job | None
    # When it was first taken, or 0.
    taken_at: float
    # Whether the caller's checkout is a linked worktree that no other agent works in.
    is_own_worktree: bool
    # The fields of the taking by which the caller has it.
    taking: Mapping[str, str]


def setting_of(context: Context, view: View, item: Item) -> Setting:
    top, caller = context.place.worktree, context.caller
    thread = view.posts.thread(view.posts.find(item.id))
    times = [post.time.timestamp() for post in thread if post.kind == "taking" and post.time]
    is_own = worktree_id(top) is not None and not any(
        view.sessions.agent(agent.name).worktree == top
        for agent in agents(context, view)
        if agent.activity != GONE and not (caller.owns_claim_of(agent.name) or caller.owns_hold_of(agent.name))
    )
    # A post's time is cut to the second, and this machine knows better.
    first = min(times, default=0.0)
    noted = [time for _, worktree, path, time in view.leases.unreleased() if worktree == top and path in item.paths]
    taken_at = min((time for time in noted if first <= time < first + _TAKING_SECONDS), default=first)
    work = view.state.takings.of(item.id)
    taking = next((post.fields for post in thread if post.id == work.taking and work.has_owner), {})
    return Setting(item, view.state.jobs.get(item.job), taken_at, is_own, taking)


def work_to_hand_in(context: Context, setting: Setting, text: str = "") -> Work:
    """Look at the caller's checkout. Refuses uncommitted work where others could not get at it."""
    item, job, here = setting.item, setting.job, checkout_of(context.place)
    try:
        config = config_for(context.place, item.job)
    except GitFailed as error:
        if "cannot be started" not in error.output:
            raise
        return Work("", "", {})
    _refuse_if_left_behind(context, setting, here)
    lands = job is not None and context.settings.land and here.branch != config.target
    is_only_checkout = job is not None and here.is_start_of(job) and not (context.settings.land and job.is_spread)
    is_shared = is_only_checkout or not here.commit or (job is None and not setting.is_own_worktree)
    is_alone = setting.is_own_worktree and not is_shared
    changed, own = _changes(context, setting, context.place.worktree, is_alone) if here.key else ({}, [])
    if is_shared:
        return _in_shared_checkout(here, config, is_clean=not changed, is_committed=not own)
    again = (
        f"board task done {item.name} {quoted(text) if 0 < len(text) < _QUOTED_TEXT else 'TEXT'}{as_option(context.me)}"
    )
    busy = worktree_at(context.place.worktree, context.place.worktree).unfinished()
    if (busy or own) and RUN in setting.taking:
        leave_final_word(context, item.id, text)
        raise Refused("uncommitted", f"Noted. End your turn now: {item.name} is then committed and checked for you.")
    if busy:
        finish = (
            f"Resolve its conflicts, `git add` those files, and run: GIT_EDITOR=true git {busy} --continue && {again}"
        )
        raise Refused("uncommitted", f"{item.name} is not done in the middle of a git {busy}. {finish}")
    if own:
        raise _uncommitted(context, item, {file: changed[file] for file in own}, again)
    if not lands:
        return Work(CHECK_COMMIT if config.check else "", here.commit, here.fields)
    assert job is not None
    if _has_nothing_new(Git(context.place.worktree), here, job, config):
        _refuse_if_stashed(context, setting, here)
        return Work("", "", {"unchanged": ""})
    return Work(LAND, here.commit, here.fields)


def _in_shared_checkout(here: Checkout, config: Config, is_clean: bool, is_committed: bool) -> Work:
    where = here.fields
    if not is_committed:
        where.pop("commit", None)
        where["uncommitted"] = ""
    elif is_clean and config.check and here.commit:
        # What is checked is then the commit itself.
        where["clean"] = ""
    return Work(CHECK_IN_PLACE if config.check else "", "", where)


def _changes(context: Context, setting: Setting, top: str, is_alone: bool) -> tuple[dict[str, str], list[str]]:
    """A checkout's uncommitted files with git's letters for each, and those of them that may be the task's work.

    What lay there before the task was taken is not, unless it is in its paths, or tracked in a lone agent's worktree.
    """
    item, folds_case = setting.item, context.place.folds_case
    worktree = worktree_at(top, top)
    found = worktree.uncommitted()
    if worktree.failure:
        raise worktree.failure
    changed = {
        file: how
        for file, how in found.items()
        if not file.startswith(".agent/") and not (how == UNTRACKED and re.search(BY_PRODUCT, file))
    }
    others = authors_here(context, top, changed, only_last=True) if changed and not is_alone else {}

    def is_own(file: str) -> bool:
        if overlap([file], item.paths, folds_case) or (is_alone and changed[file] != UNTRACKED):
            return True
        if setting.job and file == setting.job.plan and not is_alone:
            return False
        time = change_time(os.path.join(top, file))
        return file not in others and (time is None or time >= setting.taken_at - SLACK)

    return changed, sorted(filter(is_own, changed))


def _uncommitted(context: Context, item: Item, files: dict[str, str], again: str) -> Refused:
    place = context.place
    git = "git" if place.cwd == place.worktree else f"git -C {quoted(os.path.relpath(place.worktree, place.cwd))}"
    # Named, since the checkout may hold others' work too. Git takes no name of a file whose removal is staged.
    unstaged = [file for file, how in files.items() if how[1] != " "]
    named = path_arguments(unstaged)
    is_plain = named != "PATH..." and not any(re.search(r"[*?\[]|^:", file) for file in unstaged)
    add = f"{git} add -A{f' -- {named}' if is_plain else ''} && " if unstaged else ""
    commit = f"{add}{git} commit -m {quoted(gist(item.gist.replace('`', ''), 72))}"
    what = f"{item.name} is not done while its work is uncommitted: {gist(listed(list(files), 8), 400)}."
    return Refused("uncommitted", f"{what} Delete what is no part of it, and run: {commit} && {again}")


def _refuse_if_left_behind(context: Context, setting: Setting, here: Checkout) -> None:
    """Refuse if the task was taken in another worktree or on another branch, where there is work that is not here."""
    taking, item = setting.taking, setting.item
    folder = folder_of(context.place, taking.get("checkout", "")) if "from" in taking else None
    if folder is None or here.is_at(taking):
        return
    git, branch = Git(folder), from_header(taking.get("branch", ""))
    tip = tip_of(git, branch) or git.commit_of("HEAD") or ""
    has_commits = not tip.startswith(taking["from"]) and not (here.commit and is_merged(git, tip, here.commit))
    is_here = here.is_where(taking["checkout"])
    if has_commits or (not is_here and _changes(context, setting, folder, is_alone=False)[1]):
        go = f"git switch {quoted(branch)}" if is_here else f"cd {quoted(folder)}"
        me = as_option(context.me)
        where = f"on the branch {branch}" if is_here else f"in {folder}"
        ways = (
            f"Run: {go} && board task done {item.name} TEXT{me} | or if it is all here: board task take {item.name}{me}"
        )
        raise Refused("elsewhere", f"{item.name} was taken {where}, where there is work that is not here. {ways}")


def _refuse_if_stashed(context: Context, setting: Setting, here: Checkout) -> None:
    """Refuse work that seems to be none because it has been stashed."""
    top = context.place.worktree
    stashes = worktree_at(top, top).stashes() if setting.taken_at and here.branch else []
    if any(
        each.time >= int(setting.taken_at) and f"on {here.branch}:".lower() in each.origin.lower() for each in stashes
    ):
        stashed = f"{setting.item.name} has no commit, and there is a stash of this branch from since it was taken."
        raise Refused("uncommitted", f"{stashed} Pop it and commit, or drop it: git stash list")


def _has_nothing_new(git: Git, here: Checkout, job: Job, config: Config) -> bool:
    """Whether all of the checkout's commits have landed, or only come from the branch on which the job started."""
    start = None if here.is_start_of(job) or from_header(job.branch) == here.branch else from_header(job.branch)
    bases = [tip_of(git, config.target), tip_of(git, start or ""), *present(git, [job.commit]).values()]
    return not commits_beyond(git, [here.commit], list(filter(None, bases)))
