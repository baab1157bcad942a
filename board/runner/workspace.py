"""A task's worktree and branch: making them, merging into them, committing what its agent left, and tidying up."""

import json
import os
import re
import shutil
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from board.actions.claims.authors import CACHE
from board.actions.context import Context
from board.actions.landing.check import telling
from board.actions.landing.checkout import Checkout
from board.actions.landing.config import git_of
from board.actions.landing.verdicts import CONFLICT, Rejected
from board.actions.landing.worktrees import worktrees_folder
from board.actions.waiting import stop_if_cancelled
from board.document.text import gist
from board.git.folders import branch_in, git_folders, is_linked_worktree
from board.git.history import changed_files, has_commit, tip_of
from board.git.run import Git, GitFailed
from board.git.scratch import Conflict, identity_for, merge
from board.git.worktree import UNTRACKED, Worktree
from board.hosts.host import RUN_VARIABLE
from board.hosts.registry import all_hosts
from board.runner.standing import agent_name
from board.store import files
from board.store.clone import clone_id
from board.store.links import check_links
from board.store.permissions import make_folders
from board.store.place import without_link
from board.wording import listed

BRANCHES = "board-work/"
_UNFINISHED = "Unfinished: "
UNCOMMITTED = "uncommitted"

# A first checkout is slow.
_SECONDS = 1800.0
# A hook that formats files fails the first commit, and passes the next.
_COMMIT_TRIES = 2
# Git fails to read its list of worktrees while another git adds to it.
_ADDING = threading.Lock()

Stamps = dict[str, list[int]]


class Workspace:
    """Its notes stand in the worktree's git folder, and go when that does."""

    def __init__(self, context: Context, job: str, label: str) -> None:
        self._place, self._agent = context.place, agent_name(context, job, label)
        folder, board = worktrees_folder(context.place, create=False), context.place.board_name
        name = self._agent if board == "board" else f"{self._agent}-{board}"
        self.branch = f"{BRANCHES}{job}/{label}"
        self.path = without_link(os.path.join(folder, name))
        # For a host's settings, which its agent must not be able to change.
        self.scratch = without_link(os.path.join(folder, f"_{name}"))
        self._git, self._repository = Git(self.path, _SECONDS), git_of(context.place, _SECONDS)

    def checkout_at(self, commit: str) -> Checkout:
        return Checkout(f"{clone_id(self._place)}:{os.path.basename(self.path)}", self.branch, commit)

    @property
    def head(self) -> str:
        return self._git.text("rev-parse", "HEAD")

    @property
    def where(self) -> str:
        return f"in {self._place.shown(self.path)}" if os.path.isdir(self.path) else f"on {self.branch}"

    @property
    def is_prepared(self) -> bool:
        """Whether it is ready for an agent. One that is not has nobody's work in it."""
        return is_linked_worktree(self.path, self._place.project.git_dir or "") and self._recall("prepared") is not None

    @property
    def end_marker(self) -> str:
        """The file that says that the agent has ended its turn, for a runner that is killed just then."""
        return self._note_path("ended")

    def make(self, start: str) -> None:
        """Make the worktree on the task's branch, which begins at `start` unless it has earlier work."""
        worktrees_folder(self._place)
        self._remove()
        if tip_of(self._repository, self.branch) is None:
            self._repository.run("update-ref", f"refs/heads/{self.branch}", start, "")
        with _ADDING:
            # Forced, since git may still list a worktree whose folder has been deleted.
            adding = ("worktree", "add", "--quiet", "--force", "--force", "--no-checkout", self.path, self.branch)
            self._repository.run(*adding)
        self._git.run("reset", "--quiet", "--hard")
        self._note("start", start)

    def note_prepared(self) -> None:
        """Note what the preparation has left, which is no part of the task's work."""
        self._note("prepared", self._uncommitted())
        subject, _, parents = self._git.text("log", "-1", "--no-show-signature", "--format=%s%n%P").partition("\n")
        if subject.startswith(_UNFINISHED) and len(parents.split()) == 1:
            # It was committed without the user's hooks, which must see it before it lands.
            self._git.run("reset", "--quiet", "HEAD~")

    def plan_at(self, source: str, inside: str | None) -> str:
        """Where the agent can read a plan. It gets a copy, unless the worktree has the same file at `inside`."""
        text = files.read(source)
        if inside and files.read_if_there(os.path.join(self.path, inside)) == text:
            return inside
        folder = os.path.join(self.path, ".agent", "plan")
        check_links(folder)
        make_folders(folder)
        for name, data in ((".gitignore", b"*\n"), ("plan.md", text)):
            files.replace(os.path.join(folder, name), data)
        return ".agent/plan/plan.md"

    def begin_attempt(self, attempt: str, commits: Sequence[str]) -> None:
        """Merge these commits, and note how things stand then. Does nothing if this attempt has begun before."""
        if (self._recall("attempt") or [""])[0] == attempt:
            return
        self.forget_end()
        for commit in commits:
            if self.unfinished() or has_commit(self._git, "HEAD", commit):
                continue
            self._drop_leftovers(changed_files(self._git, f"HEAD...{commit}"))
            # A conflict is for the agent to resolve. Uncommitted work may be in the way, and is merged when it lands.
            with suppress(Conflict, GitFailed):
                merge(self._git, commit, f"Merge {commit[:12]} into {self.branch}")
        self._note("attempt", [attempt, self.head, self._changes()])

    def has_changed_in_attempt(self) -> bool:
        return (self._recall("attempt") or [""])[1:] != [self.head, self._changes()]

    def forget_end(self) -> None:
        if self.is_prepared:
            Path(self.end_marker).unlink(missing_ok=True)

    def clean_up(self) -> None:
        """Remove what git or a host has left behind on being killed. No agent may be at work here."""
        for host in all_hosts():
            host.clean_up(self._place.project.git_dir or "", self.path)
        Path(self._own_git_dir(), "index.lock").unlink(missing_ok=True)

    def unfinished(self) -> str | None:
        return Worktree(self.path, self.path).unfinished()

    def conflicts(self, tip: str) -> list[str]:
        """The files in which a merge of ours, or of a job's branch, has left its markers."""
        return changed_files(self._git, "-G^>>>>>>> ([0-9a-f]{40}|board/)", tip, only="AM")

    def unmerged(self) -> list[str]:
        return list(dict.fromkeys(changed_files(self._git, only="U")))

    def differs_from(self, tip: str) -> bool:
        return bool(changed_files(self._git, f"{tip}...HEAD"))

    def commit(self, message: str, tip: str, mark: str, seconds: float) -> None:
        """Commit all that the agent has left, with the user's hooks. Raises `Rejected` if that cannot be done."""
        self._refuse_loose_ends(tip)
        with_hooks, said = Git(self.path, seconds, runs_hooks=True), ""
        for _ in range(_COMMIT_TRIES):
            try:
                self._commit(with_hooks, message, env={RUN_VARIABLE: mark})
            except GitFailed as error:
                said = error.output
            stop_if_cancelled()
        if (left := self._changes()) or self.unfinished():
            what = gist(listed(list(left), 8), 200) or "the merge"
            last_line = gist(telling(said, self.path).rpartition("\n")[2], 200)
            raise Rejected(UNCOMMITTED, f"Git or one of its hooks would not commit {what}: {last_line}", said)

    def ignored_among(self, paths: Sequence[str]) -> list[str]:
        """Those of these files that are there, and cannot land since git ignores them."""
        there = {os.path.join(self.path, path): path for path in paths if os.path.isfile(os.path.join(self.path, path))}
        return sorted(there[each] for each in Worktree(self.path, self.path).ignored(list(there))) if there else []

    def _refuse_loose_ends(self, tip: str) -> None:
        if (busy := self.unfinished()) and busy != "merge":
            raise Rejected(UNCOMMITTED, f"It was left in the middle of a git {busy}.")
        if marked := self.conflicts(tip):
            raise Rejected(CONFLICT, f"Conflict markers are left in {listed(marked, 20)}.")
        if inside := self._in_submodules(self._changes()):
            where = gist(listed(inside, 8), 200)
            raise Rejected(UNCOMMITTED, f"Work in a submodule lands only once it is committed and pushed: {where}")

    def has_stash(self) -> bool:
        """Whether the agent has put work into the stash, and left it there."""
        since, here = os.path.getmtime(self._note_path("prepared")), f"on {self.branch}:".lower()
        stashes = Worktree(self.path, self.path).stashes()
        return any(each.time >= int(since) and here in each.origin.lower() for each in stashes)

    def recover(self, job_branch: str) -> None:
        """Bring the agent's work back onto its own branch and the job's history, if it has left either."""
        self.clean_up()
        other, ref = branch_in(self.path), f"refs/heads/{job_branch}"
        if other != self.branch and not self.unfinished():
            self._git.run("checkout", "--quiet", "-B", self.branch)
            if other == job_branch:
                # What it has committed there was never checked.
                moves = [line.split(" ", 1) for line in self._git.text("reflog", "--format=%H %gs", ref).splitlines()]
                landed = next((commit for commit, *how in moves if not "".join(how).startswith("commit")), None)
                self._git.run("update-ref", "-m", "board: undo unchecked commits", ref, landed or self.head, self.head)
        attempt = self._recall("attempt")
        if attempt and self._git.optional("merge-base", "HEAD", attempt[1]) is None:
            self._git.run("reset", "--quiet", "--soft", attempt[1])

    def put_away(self, title: str, job_branch: str) -> str | None:
        """Remove the worktree. Returns its branch's commit if that has work that has not landed, or else deletes it."""
        if self.is_prepared:
            self.recover(job_branch)
            with suppress(GitFailed):
                self._commit(self._git, _UNFINISHED + title, "--no-verify", "--no-gpg-sign", env={})
            if self._changes() or branch_in(self.path) != self.branch:
                # What git could not take stays where it is.
                return self.head
        self._remove()
        tip = tip_of(self._repository, self.branch)
        if tip is None or not has_commit(self._repository, f"refs/heads/{job_branch}", tip):
            return tip
        # Git refuses this if a person has the branch checked out.
        self._repository.optional("branch", "--quiet", "-D", self.branch)
        return None

    def _commit(self, git: Git, message: str, *options: str, env: dict[str, str]) -> None:
        changes, is_merging = self._changes(), self.unfinished() == "merge"
        if changes or is_merging:
            names = b"\0".join(map(os.fsencode, changes.keys() - set(self._in_submodules(changes))))
            self._git.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=names)
            arguments, signed = ("commit", "--quiet", "--file=-", *options), env | {"BOARD_AGENT": self._agent}
            git.run(*arguments, stdin=message.encode(), env=signed, config=identity_for(self._git))

    def _remove(self) -> None:
        with _ADDING:
            if is_linked_worktree(self.path, self._place.project.git_dir or ""):
                self._repository.optional("worktree", "remove", "--force", "--force", self.path)
        for folder in (self.path, self.scratch):
            shutil.rmtree(folder, ignore_errors=True)

    def _changes(self) -> Stamps:
        leftovers = self._recall("prepared") or {}
        return {file: stamp for file, stamp in self._uncommitted().items() if leftovers.get(file) != stamp}

    def _uncommitted(self) -> Stamps:
        """The changed files, each with what tells one version from the next. `lib/` is a submodule's own commit."""
        found = _changed_in(self.path)
        for name, recorded in self._submodules().items():
            folder = os.path.join(self.path, name)
            found += [f"{name}/{file}" for file in _changed_in(folder)]
            # Its repository goes with this worktree.
            if Git(folder).optional("rev-list", "-1", "HEAD", "--not", "--remotes", "--tags", *recorded):
                found.append(f"{name}/")
        return {file: _stamp(os.path.join(self.path, file)) for file in found}

    def _in_submodules(self, changes: Stamps) -> list[str]:
        folders = tuple(f"{name}/" for name in self._submodules())
        return [file for file in changes if file.startswith(folders)]

    def _submodules(self) -> dict[str, list[str]]:
        """Those that are checked out, each with the commit that it had when the worktree was made, if it had one."""
        if not os.path.exists(os.path.join(self.path, ".gitmodules")):
            return {}
        listing = self._git.optional("submodule", "foreach", "--quiet", 'printf "%s\\0" "$sm_path"') or ""
        start = self._recall("start") or "HEAD"
        commits = {
            name: self._git.optional("rev-parse", f"{start}:{name}") for name in filter(None, listing.split("\0"))
        }
        return {name: [commit] if commit else [] for name, commit in commits.items()}

    def _drop_leftovers(self, in_the_way: Sequence[str]) -> None:
        leftovers = self._uncommitted().keys() - self._changes().keys()
        for file in leftovers.intersection(in_the_way):
            Path(self.path, file).unlink(missing_ok=True)
            self._git.optional("checkout", "--quiet", "HEAD", "--", f":(literal){file}")

    def _note(self, name: str, value: object) -> None:
        files.replace(self._note_path(name), json.dumps(value).encode())

    def _recall(self, name: str) -> Any:
        with suppress(OSError, ValueError):
            return json.loads(Path(self._note_path(name)).read_bytes())
        return None

    def _note_path(self, name: str) -> str:
        return without_link(os.path.join(self._own_git_dir(), f"board-{name}"))

    def _own_git_dir(self) -> str:
        own, common = git_folders(self.path) or ("", "")
        if own == common:
            # In such a folder, git would act on the person's checkout around it.
            raise GitFailed(f"{self.path} is no longer a worktree")
        return own


def _changed_in(folder: str) -> list[str]:
    """The files of one repository that are not as committed, but for caches."""
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
    entries = filter(None, os.fsdecode(Git(folder, _SECONDS).run("status", *options)).split("\0"))
    return [entry[3:] for entry in entries if entry[:2] != UNTRACKED or not re.search(CACHE, entry[3:])]


def _stamp(path: str) -> list[int]:
    with suppress(OSError):
        found = os.lstat(path)
        return [found.st_mtime_ns, found.st_size, found.st_mode]
    return []
