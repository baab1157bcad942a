"""A file that is about to be changed, who stands in the way, and the words of a refusal."""

import os
import re
from collections.abc import Sequence

from board.actions.claims.obstacles import refusal, tell_holders
from board.core.context import Context
from board.hosts.event import Edit
from board.state.claims import Claim
from board.state.paths import RESOURCE, split_range, target
from board.storage.boardfile.view import View
from board.storage.locate import Place
from board.storage.sidecar.leases import Hold
from board.wording import quoted

# What would make a file's name read as a glob, or as a range of lines.
_SPECIAL_IN_CLAIMS = r"[*?{]|:(?=[\d-]+$)"


class Verdict:
    """Why the edits are refused, if they are, and what the agent should know if they are not."""

    def __init__(self, refusal: str | None = None, warnings: Sequence[str] = ()) -> None:
        self.refusal = refusal
        self.warnings = warnings


class FileToEdit:
    """A file to be edited, at `path` from the root of its worktree, and who has it."""

    def __init__(self, context: Context, edit: Edit, path: str, claims: list[Claim], live_holds: list[Hold]) -> None:
        place, caller = context.place, context.caller
        self.edit = edit
        self.path = path
        self.worktree = _folder_above(edit.path, levels=len(path.split("/")))
        self.my_claims: list[Claim] = []
        self.their_claims: list[Claim] = []
        for claim in claims:
            reaching = [claimed for claimed in claim.paths if _reaches(place, claimed, path)]
            # A subagent may edit what its parent has claimed, but gets a hold, which keeps its siblings out.
            if reaching and not caller.is_subagent_of(claim.holder):
                whose = self.my_claims if caller.owns_claim_of(claim.holder) else self.their_claims
                whose.append(claim._replace(paths=reaching))
        self.their_holds = [
            hold for hold in live_holds if is_same(place, hold.path, path) and not caller.owns_hold_of(hold.holder)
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


def is_same(place: Place, first: str, second: str) -> bool:
    return first.casefold() == second.casefold() if place.folds_case else first == second


def _folder_above(path: str, levels: int) -> str:
    for _ in range(levels):
        path = os.path.dirname(path)
    return path


def _reaches(place: Place, claimed: str, path: str) -> bool:
    """Whether a claimed path covers any of a file, whose own name may look like a glob, a range or a resource."""
    without_range, _ = split_range(claimed)
    as_folder = without_range.rstrip("/") + "/"
    if not claimed.startswith(RESOURCE) and is_same(place, as_folder, f"{path}/"[: len(as_folder)]):
        return True
    # A file may really be called `a*.py`, and its star must not act as a wildcard. So it becomes a NUL, a character
    # that only the claim's own wildcards can match. The `./` keeps a file called `resource:x` a file.
    plain_file = "./" + re.sub(_SPECIAL_IN_CLAIMS, "\0", path)
    return target(claimed, place.folds_case).overlaps(target(plain_file, place.folds_case))


def _only_ranges(claims: Sequence[Claim]) -> bool:
    return all(split_range(path)[1] for claim in claims for path in claim.paths)


def refuse(context: Context, view: View, blocked: list[FileToEdit]) -> str:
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


def _with_reason_in_quotes(claim: Claim) -> Claim:
    """The reason of a posted claim is another agent's text, and the model should see that."""
    if not claim.id or not claim.reason:
        return claim
    return claim._replace(reason='"' + claim.reason.replace('"', "'") + '"')
