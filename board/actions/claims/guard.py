"""Whether an agent may edit files now. Deciding and holding are one transaction, so a file has one editor."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from board.actions.claims.check import refusal, tell_holders
from board.actions.claims.unconfirmed import check_confirmed
from board.actions.claims.worktrees import root_of
from board.actions.context import Context
from board.document.names import name_key
from board.document.text import gist
from board.git.folders import config_files
from board.hosts.event import Edit
from board.state.claims import Claim
from board.state.paths import RESOURCE, split_range, target
from board.store.place import DEFAULT_BOARD, Place
from board.store.sidecar.leases import Hold
from board.store.store import View
from board.wording import quoted

if TYPE_CHECKING:
    from board.actions.claims.uncommitted import Traces

# How long a changed setting can go unnoticed by an edit whose verdict is cached.
_CACHE_SECONDS = 600.0

# What would make a file's name read as a glob, or as a range of lines.
_SPECIAL_IN_CLAIMS = r"[*?{]|:(?=[\d-]+$)"

OWNERS_SETTINGS = (
    "Only a person changes the board.* keys of git's config, in a terminal of their own. "
    "To ask for that: board post question TEXT --to human"
)
CONFIG_IS_NOT_EDITED = f"Do not write git's config file: set other keys with `git config KEY VALUE`. {OWNERS_SETTINGS}"


class Verdict:
    """Why the edits are refused, if they are, and what the agent should know if they are not."""

    def __init__(self, refusal: str | None = None, warnings: Sequence[str] = ()) -> None:
        self.refusal = refusal
        self.warnings = warnings


def guard(context: Context, edits: Sequence[Edit], warn_later: bool = False) -> Verdict:
    """Allow all of the edits or none, and hold their files. With `warn_later`, warnings are left as notices."""
    paths = {edit: context.place.inside(edit.path) for edit in edits}
    if any(is_board(context.place, edit.path) for edit in edits):
        return Verdict(why_board_is_not_edited(context))
    if is_git_config(context.place, *(edit.path for edit in edits)):
        return Verdict(CONFIG_IS_NOT_EDITED)
    if whole := [edit for edit in edits if edit.is_whole and os.path.lexists(edit.path)]:
        from board.actions.claims.overwriting import why_not_overwritten

        if why := why_not_overwritten(context, whole):
            return Verdict(why)
    with context.store.update() as view:
        view.sessions.update_agent(context.me, seen=context.now())
        claims, live_holds = context.claims(view), view.leases.holds(context.now())
        files = [FileToEdit(context, edit, path, claims, live_holds) for edit, path in paths.items() if path]
        if blocked := [file for file in files if file.obstacles]:
            return Verdict(refuse_edits(context, view, blocked))
        confirmed_until = float("inf")
        if context.settings.remote and any(file.my_claims for file in files):
            confirmed_until, unconfirmed = check_confirmed(context, view, [file.my_claims for file in files])
            if unconfirmed:
                return Verdict(unconfirmed)
        traces = _note_first_edits(context, view, files)
        # Of two edits to one file, the one that rewrites it comes last, so that its hold stays.
        for file in sorted(files, key=lambda file: file.edit.is_whole):
            _hold(context, view, file, confirmed_until)

    # The traces ask git, which is too slow for a transaction that keeps all other hooks waiting.
    of_traces = [warning for each in traces for warning in each.warnings()]
    of_merges = [_merge_warning(hold) for file in files for hold in file.their_holds]
    if not (of_traces or of_merges):
        return Verdict()
    with context.store.sidecar.update() as records:
        warnings = [*of_merges, *(each for each in of_traces if records.inbox.is_first_time(context.me, each))]
        if not warn_later:
            return Verdict(warnings=warnings)
        for warning in warnings:
            records.inbox.leave_notice(context.me, about=f"later {warning}", text=warning)
    return Verdict()


class FileToEdit:
    """A file to be edited, at `path` from the root of its worktree, and who has it."""

    def __init__(self, context: Context, edit: Edit, path: str, claims: list[Claim], live_holds: list[Hold]) -> None:
        place, caller = context.place, context.caller
        self.edit = edit
        self.path = path
        self.worktree = root_of(edit.path, path)
        self.my_claims: list[Claim] = []
        self.their_claims: list[Claim] = []
        for claim in claims:
            reaching = [claimed for claimed in claim.paths if _reaches(place, claimed, path)]
            # A subagent may edit what its parent has claimed, but gets a hold, which keeps its siblings out.
            if reaching and not caller.is_subagent_of(claim.holder):
                whose = self.my_claims if caller.owns_claim_of(claim.holder) else self.their_claims
                whose.append(claim._replace(paths=reaching))
        self.their_holds = [
            hold for hold in live_holds if is_same_path(place, hold.path, path) and not caller.owns_hold_of(hold.holder)
        ]

    @property
    def obstacles(self) -> list[Claim]:
        claims = self.their_claims
        if self.my_claims and not self.edit.is_whole:
            # Agents who each hold lines of a file are trusted to stay within them.
            claims = [claim for claim in claims if not _only_ranges([claim])]
        return claims + [hold.as_claim() for hold in self.their_holds if hold.worktree == self.worktree]

    @property
    def is_claimed(self) -> bool:
        """Whether the caller's claims cover the edit, so that it needs no hold."""
        return bool(self.my_claims) and not (self.edit.is_whole and _only_ranges(self.my_claims))


def refuse_edits(context: Context, view: View, blocked: list[FileToEdit]) -> str:
    """Tell the holders, drop the caller's holds on the blocked files, and return the text of the refusal."""
    in_the_way = [claim for file in blocked for claim in file.obstacles]
    tell_holders(view, context.me, in_the_way)
    for file in blocked:
        # A claim that was handwritten or synced can arrive on top of a hold. The claim wins.
        view.leases.drop_hold(context.me, file.path)
    wanted = list(dict.fromkeys(file.path for file in blocked))
    text = refusal([_with_reason_in_quotes(claim) for claim in in_the_way], context.now(), wanted)
    if not _only_ranges(in_the_way):
        return text
    if blocked[0].my_claims:
        return f"You hold only some lines of {blocked[0].path}: edit those, and do not rewrite the whole file. {text}"
    return f"{text} | or claim other lines: board claim {quoted(blocked[0].path)}:FIRST-LAST"


def is_board(place: Place, real_path: str) -> bool:
    """Whether this is the board's file. The copy in a linked worktree counts too: nobody would read it."""
    usual = DEFAULT_BOARD.replace(os.sep, "/")
    return is_same_path(place, real_path, place.file) or is_same_path(place, place.inside(real_path) or "", usual)


def is_git_config(place: Place, *real_paths: str) -> bool:
    """Whether one of these is a file from which git reads this clone's config."""
    files = config_files(place.git_dir) if real_paths else []
    return any(is_same_path(place, path, file) for path in real_paths for file in files)


def why_board_is_not_edited(context: Context) -> str:
    command = f"board post status TEXT --as {quoted(context.me)}"
    other = "The other kinds are question, decision and blocker; to answer: board reply ID TEXT"
    harm = "can wipe out others' posts, or pass for a person's words"
    return f"A direct edit of the board {harm}. Post with: {command} | {other}"


def is_same_path(place: Place, first: str, second: str) -> bool:
    """Whether two paths are equal, ignoring case where the file system does."""
    return first.casefold() == second.casefold() if place.folds_case else first == second


def _note_first_edits(context: Context, view: View, files: Sequence[FileToEdit]) -> list[Traces]:
    """Note the caller as the files' last editor. Returns what others may have left in those that are new to it."""
    if context.place.git_dir is None:
        return []
    from board.actions.claims.uncommitted import Traces, note_work

    traces = []
    for top in {file.worktree for file in files}:
        paths = [file.path for file in files if file.worktree == top]
        if new := [path for path in paths if not view.leases.is_last_editor(context.me, path, top)]:
            traces.append(Traces(context, view, top, new, are_files=True))
        note_work(context, view, top, paths)
    return traces


def _hold(context: Context, view: View, file: FileToEdit, confirmed_until: float) -> None:
    """Give the caller an automatic hold on the file, unless it has claimed it, and cache the verdict."""
    now, seconds = context.now(), context.settings.hold
    if file.is_claimed:
        # A hold is on all of the file, and would keep out those who claim other lines of it.
        view.leases.drop_hold(context.me, file.path)
        renewal = None
    elif context.settings.auto_claim:
        view.leases.add_hold(Hold(file.path, file.worktree, context.me, now + seconds), now)
        renewal = (file.path, file.worktree, name_key(context.me), seconds)
        if context.caller.parent_names:
            _take_over_from_parent(context, view, file)
    else:
        return
    session, version = context.caller.session, view.last_seen.version()
    if session and version:
        # When a claim runs out, the file may be another's without a change to the board.
        ends = [claim.expires for claim in view.state.claims.values() if claim.expires and claim.expires > now]
        until = min([now + _CACHE_SECONDS, confirmed_until, *ends])
        view.hook_cache.allow_edit(session, version, file.edit, until=until, renewal=renewal)


def _take_over_from_parent(context: Context, view: View, file: FileToEdit) -> None:
    """Drop the parent's hold and cached verdicts. While its subagent is in the file, it is kept out like anyone."""
    view.leases.drop_hold(context.caller.parent_names[0], file.path)
    if parent := view.sessions.get(context.caller.session).parent:
        view.hook_cache.forget(parent)


def _merge_warning(hold: Hold) -> str:
    where = f"{gist(hold.path, 200)} in another worktree ({gist(hold.worktree, 200)})"
    return f"{hold.holder} is also editing {where}, so expect a merge."


def _reaches(place: Place, claimed: str, path: str) -> bool:
    """Whether a claimed path covers any of a file, whose own name may look like a glob, a range or a resource."""
    without_range, _ = split_range(claimed)
    as_folder = without_range.rstrip("/") + "/"
    if not claimed.startswith(RESOURCE) and is_same_path(place, as_folder, f"{path}/"[: len(as_folder)]):
        return True
    # A file may really be called `a*.py`, and its star must not act as a wildcard. So it becomes a NUL, a character
    # that only the claim's own wildcards can match. The `./` keeps a file called `resource:x` a file.
    plain_file = "./" + re.sub(_SPECIAL_IN_CLAIMS, "\0", path)
    return target(claimed, place.folds_case).overlaps(target(plain_file, place.folds_case))


def _only_ranges(claims: Sequence[Claim]) -> bool:
    return all(split_range(path)[1] for claim in claims for path in claim.paths)


def _with_reason_in_quotes(claim: Claim) -> Claim:
    """The claim with its reason in quotes, so that the model sees that it is another agent's text."""
    if not claim.id or not claim.reason:
        return claim
    return claim._replace(reason='"' + claim.reason.replace('"', "'") + '"')
