"""The bookkeeping of work: who has taken which task, and what came of it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from board.document.model import CLONE, Item, Post
from board.document.names import name_key
from board.document.text import gist
from board.state.asks import Asks
from board.state.items import number_in
from board.state.rows import Rows

DONE = "done"
FAILED = "failed"
CANCELLED = "cancelled"
# Cancelled, and what follows it goes on.
SKIPPED = "skipped"
# A task fails once so many owners in turn have lost it.
MOST_LOSSES = 3
_REASON_WIDTH = 160


class Work(NamedTuple):
    """What has happened to an open task. `owner` took it last, by the post `taking`, and has it until `expires`."""

    owner: str = ""
    taking: str = ""
    expires: float = 0.0
    lease: float = 0.0
    has_failed: bool = False
    # Whether the owner gave it up by a post about it. One whose lease has only run out may go on with it.
    is_given_up: bool = False
    # The keys of those who gave it back, and of those who believe that they have it and do not.
    given_back_by: Sequence[str] = ()
    lost_by: Sequence[str] = ()
    # The clone in which it was taken, if that is known.
    clone: str = ""
    # When the lease would end if no question to a person held it.
    renewed_to: float = 0.0
    # How many owners in turn had lost it before this one.
    lost: int = 0
    # Who is first in line for it after it was sent back, and until when.
    kept_for: str = ""
    kept_until: float = 0.0
    # The keys of those who had finished it before it was sent back.
    done_by: Sequence[str] = ()
    # The id of the submission that awaits its verdict, and the commit that was last handed in.
    submission: str = ""
    commit: str = ""
    # The start of what its failure or its last rejection says.
    reason: str = ""
    # Whether it has failed because owner after owner lost it.
    is_set_aside: bool = False
    # Of one that was sent back: the `Ended` fields that say how it was last done, from `closer` on.
    done_as: Sequence[Any] = ()

    def is_live(self, now: float) -> bool:
        return now < self.expires

    def is_owned_by(self, name: str) -> bool:
        return bool(self.owner) and not self.is_given_up and name_key(self.owner) == name_key(name)

    @property
    def has_owner(self) -> bool:
        """Whether someone has taken the task and not given it up."""
        return bool(self.owner) and not self.is_given_up

    def is_lost_too_often(self, now: float) -> bool:
        return self.lost + 1 >= MOST_LOSSES and self.has_owner and not self.is_live(now)


class Ended(NamedTuple):
    """A task that is no longer open, or a request that was closed without success."""

    item: Item
    outcome: str
    # The id of the post that closed it.
    closer: str
    # Who had it then, or else who finished it.
    by: str
    # The keys of all who have finished it.
    done_by: Sequence[str]
    # The commit that has its work, if one does, and the branch on which it has landed.
    commit: str = ""
    landed: str = ""
    # The commit that was handed in, where `commit` is a merge of it.
    handed_in: str = ""

    @property
    def is_met(self) -> bool:
        """Whether what follows it can go on."""
        return self.outcome in (DONE, SKIPPED)


class Takings:
    """Who has each open task, and how the closed ones ended.

    The methods that apply a post return the ids of the tasks that it changed.
    """

    def __init__(self, work: dict[str, Work], ended: Rows[Ended], done: dict[str, int], asks: Asks) -> None:
        # By the id of each open task that has been taken, has failed or was sent back.
        self.work = work
        self.ended = ended
        # By job, how many tasks are done.
        self.done = done
        self._asks = asks

    def of(self, task_id: str) -> Work:
        return self.work.get(task_id) or Work()

    def owned_by(self, name: str) -> dict[str, Work]:
        """The work that this agent owns, by the task's id, even if its lease has run out."""
        return {task_id: work for task_id, work in self.work.items() if work.is_owned_by(name)}

    def follow(self, item: Item, post: Post) -> list[str]:
        """Apply a post that is `re` an open task, and does not close it."""
        work, author = self.of(item.id), name_key(post.author)
        # Such a post is made for the owner by someone else.
        names_taking = work.has_owner and work.taking in post.listed("of")
        given_up = self._ending(work, 0.0)._replace(is_given_up=True, submission="")
        if post.kind == "taking":
            taken = _taken(work, post)
            self.work[item.id] = self._ending(taken, taken.renewed_to)
        elif post.kind in ("submission", "rejection") and names_taking:
            submission, commit = post.id if post.kind == "submission" else "", post.fields.get("commit", "")
            self.work[item.id] = self._ending(work, post.expires or 0.0)._replace(submission=submission, commit=commit)
        elif post.kind == "redo" and not work.has_owner:
            self.work[item.id] = _kept(
                Work(taking=post.id, is_given_up=True, done_by=work.done_by, done_as=work.done_as), post
            )
        elif "of" in post.fields and post.kind in ("failure", "drop"):
            if not names_taking:
                return []
            has_failed = post.kind == "failure"
            self.work[item.id] = _kept(given_up._replace(has_failed=has_failed, is_set_aside=has_failed), post)
        elif post.kind in ("failure", "error") and (work.is_owned_by(author) or not work.has_owner):
            self.work[item.id] = given_up._replace(owner=post.author, has_failed=True, is_set_aside=False)
        elif post.kind == "drop" and work.is_owned_by(author):
            self.work[item.id] = given_up._replace(given_back_by=[*work.given_back_by, author])
        else:
            return []
        if post.kind in ("failure", "error", "rejection", "submission"):
            reason = "" if post.kind == "submission" else gist(post.body.partition("\n")[0], _REASON_WIDTH)
            self.work[item.id] = self.work[item.id]._replace(reason=reason)
        return [item.id]

    def close(self, item: Item, closer: Post) -> None:
        work = self.work.pop(item.id, None) or Work()
        outcome = {"retraction": CANCELLED, "error": FAILED, "skip": SKIPPED}.get(closer.kind, DONE)
        by = work.owner if work.has_owner or work.has_failed else ""
        done_by = list(work.done_by)
        if outcome == DONE:
            by = closer.author if closer.kind == "result" and not work.has_owner else by
            done_by += [name_key(by)] if by else []
        if item.kind == "task" and outcome == DONE:
            self.done[item.job] = self.done.get(item.job, 0) + 1
        if item.kind == "task" or outcome != DONE:
            where = [closer.fields.get(name, "") if outcome == DONE else "" for name in ("commit", "landed", "from")]
            if "unchanged" in closer.fields and work.done_as:
                # What it did the first time is still its work.
                where = list(work.done_as[-3:])
            self.ended[item.id] = Ended(item, outcome, closer.id, by, done_by, *where)

    def skip(self, task_id: str) -> list[str]:
        """Let what follows a cancelled task go on."""
        if self.ended[task_id].outcome != CANCELLED:
            return []
        self.ended[task_id] = self.ended[task_id]._replace(outcome=SKIPPED)
        return [task_id]

    def send_back(self, task_id: str) -> Item:
        """Forget how a task ended, but not who did it. Returns its item."""
        ended = self.ended[task_id]
        self.reopen(task_id)
        self.work[task_id] = Work(done_by=ended.done_by, done_as=ended[2:] if ended.commit else ())
        return ended.item

    def reopen(self, post_id: str) -> None:
        ended = self.ended.pop(post_id, None)
        if ended and ended.outcome == DONE:
            self.done[ended.item.job] -= 1

    def renew(self, post: Post) -> list[str]:
        """Extend the author's leases that the renewal lists, or all of them without a list.

        A lease that had run out is brought back only if it is listed, and never one that a `leave` has ended.
        """
        listed, time = post.listed("of"), post.time.timestamp() if post.time else 0.0
        renewed = []
        for task_id, work in self.owned_by(post.author).items():
            if work.renewed_to and (work.taking in listed if listed else time < work.renewed_to):
                self.work[task_id] = self._ending(work, max(work.renewed_to, time + work.lease))
                renewed.append(task_id)
        return renewed

    def follow_asks(self, name: str) -> None:
        """Work out again when this agent's leases end, after one of its asks has opened or closed."""
        for task_id, work in self.owned_by(name).items():
            self.work[task_id] = self._ending(work, work.renewed_to)

    def end_leases(self, name: str) -> list[str]:
        """End the agent's leases, except on work that awaits its verdict."""
        owned = {task_id: work for task_id, work in self.owned_by(name).items() if not work.submission}
        self.work.update({task_id: self._ending(work, 0.0) for task_id, work in owned.items()})
        return list(owned)

    def _ending(self, work: Work, renewed_to: float) -> Work:
        return work._replace(renewed_to=renewed_to, expires=self._asks.end_of(work.owner, renewed_to, work.lease))


def _kept(work: Work, post: Post) -> Work:
    """The work, kept for the post's first addressee for as many seconds as its field `kept` says."""
    if not (post.to and post.time and "kept" in post.fields):
        return work
    return work._replace(kept_for=post.to[0], kept_until=post.time.timestamp() + number_in(post, "kept"))


def _taken(work: Work, post: Post) -> Work:
    """The work after a taking.

    The first taking in board order wins. A later one counts only if it names the taking that it replaces.
    """
    author = name_key(post.author)
    lost_by = [key for key in work.lost_by if key != author]
    if work.has_owner and not work.is_owned_by(author):
        if work.taking not in post.listed("of"):
            return work._replace(lost_by=[*lost_by, author])
        lost_by.append(name_key(work.owner))
    expires = post.expires or 0.0
    lease = expires - post.time.timestamp() if post.time else 0.0
    taken = Work(post.author, post.id, expires, lease, clone=post.fields.get(CLONE, ""), renewed_to=expires)
    return taken._replace(
        given_back_by=work.given_back_by,
        lost_by=lost_by,
        lost=number_in(post, "lost"),
        done_by=work.done_by,
        done_as=work.done_as,
    )
