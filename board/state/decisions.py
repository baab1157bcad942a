"""Which decisions still hold, and which posts have been superseded or retracted."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from board.document.model import Post

IN_FORCE = "in force"
SUPERSEDED = "superseded"
RETRACTED = "retracted"
LAPSED = "lapsed"

# A decision's id, and when it lapses.
Terms = tuple[str, float | None]


class Decision(NamedTuple):
    """`state` is one of the four above, and `successor` is the id of the post that superseded or retracted this one."""

    id: str
    state: str
    successor: str | None = None


def terms_of(posts: Iterable[Post]) -> list[Terms]:
    """For the decisions among these posts."""
    return [(post.id, post.expires) for post in posts if post.kind == "decision"]


def decision_log(made: Sequence[Terms], corrections: Corrections, now: float) -> list[Decision]:
    """What has become of each of a board's decisions, which are given in board order."""
    log = []
    for post_id, expires in made:
        if retraction := corrections.retractions.get(post_id):
            log.append(Decision(post_id, RETRACTED, retraction))
        elif successor := corrections.superseded_by(post_id):
            log.append(Decision(post_id, SUPERSEDED, successor))
        elif expires is not None and expires <= now:
            log.append(Decision(post_id, LAPSED))
        else:
            log.append(Decision(post_id, IN_FORCE))
    return log


def decisions_in_force(made: Sequence[Terms], corrections: Corrections, now: float) -> list[str]:
    """Their ids."""
    return [decision.id for decision in decision_log(made, corrections, now) if decision.state == IN_FORCE]


class Corrections:
    def __init__(self, successors: dict[str, list[str]], retractions: dict[str, str]) -> None:
        # By a post's id: those of the decisions that are `re` it, and that of its retraction.
        self.successors = successors
        self.retractions = retractions

    def note(self, post: Post) -> None:
        """For each post, in board order."""
        if post.re and post.kind == "decision":
            self.successors[post.re] = [*self.successors.get(post.re, ()), post.id]
        elif post.re and post.kind == "retraction":
            self.retractions.setdefault(post.re, post.id)

    def superseded_by(self, decision_id: str) -> str | None:
        """The latest successor. A retracted one supersedes nothing, but its own successors still do."""
        pending, passed = list(self.successors.get(decision_id, ())), {decision_id}
        while pending:
            successor = pending.pop()
            if successor in passed:
                continue
            if successor not in self.retractions:
                return successor
            passed.add(successor)
            pending += self.successors.get(successor, ())
        return None
