"""Which decisions still hold, and which posts have been superseded or retracted."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from board.document.model import Post

IN_FORCE = "in force"
SUPERSEDED = "superseded"
RETRACTED = "retracted"
LAPSED = "lapsed"

# A decision's id, and when it lapses.
Terms = tuple[str, float | None]


class Decision(NamedTuple):
    """What has become of a decision.

    `state` is one of the four above, and `successor` is the id of the post that superseded or retracted this one.
    """

    id: str
    state: str
    successor: str | None = None


class Corrections:
    """Which posts have been retracted, and which decisions follow which."""

    def __init__(self, successors: dict[str, list[str]], retractions: dict[str, str], jobs: dict[str, str]) -> None:
        # By a post's id: those of the decisions that are `re` it, and that of its retraction.
        self.successors = successors
        self.retractions = retractions
        # By the id of each decision that ends with a job, that job's name.
        self.jobs = jobs

    def note(self, post: Post) -> None:
        """Record the post if it supersedes or retracts another. Call it for each post, in board order."""
        if post.kind == "decision" and "job" in post.fields:
            self.jobs[post.id] = post.fields["job"]
        if post.re and post.kind == "decision":
            self.successors[post.re] = [*self.successors.get(post.re, ()), post.id]
        elif post.re and post.kind == "retraction":
            self.retractions.setdefault(post.re, post.id)

    def superseded_by(self, decision_id: str) -> str | None:
        """The id of the decision's latest successor, if any.

        A retracted one supersedes nothing, but its own successors still do.
        """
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


class _State(Protocol):
    """What of a board's state decides whether a decision holds."""

    corrections: Corrections

    def is_finished(self, job: str | None) -> bool: ...


def terms_of(posts: Iterable[Post]) -> list[Terms]:
    """The id and expiry of each decision among these posts."""
    return [(post.id, post.expires) for post in posts if post.kind == "decision"]


def decision_log(made: Sequence[Terms], state: _State, now: float) -> list[Decision]:
    """What has become of each of a board's decisions, which are given in board order."""
    log, corrections = [], state.corrections
    for post_id, expires in made:
        if retraction := corrections.retractions.get(post_id):
            log.append(Decision(post_id, RETRACTED, retraction))
        elif successor := corrections.superseded_by(post_id):
            log.append(Decision(post_id, SUPERSEDED, successor))
        elif (expires is not None and expires <= now) or state.is_finished(corrections.jobs.get(post_id)):
            log.append(Decision(post_id, LAPSED))
        else:
            log.append(Decision(post_id, IN_FORCE))
    return log


def decisions_in_force(made: Sequence[Terms], state: _State, now: float) -> list[str]:
    """The ids of the decisions that still hold."""
    return [decision.id for decision in decision_log(made, state, now) if decision.state == IN_FORCE]
