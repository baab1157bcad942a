"""The bookkeeping of work: who has taken which task, and what came of it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from board.document.model import CLONE, Item, Post
from board.document.names import name_key
from board.state.asks import Asks

FAILED = "failed"
CANCELLED = "cancelled"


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

    def is_live(self, now: float) -> bool:
        return now < self.expires

    def is_owned_by(self, name: str) -> bool:
        return bool(self.owner) and not self.is_given_up and name_key(self.owner) == name_key(name)


class Takings:
    """Who has each open task, and how the closed ones ended.

    The methods that apply a post return the ids of the tasks that it changed.
    """

    def __init__(self, work: dict[str, Work], unmet: dict[str, str], done: int, asks: Asks) -> None:
        # By the id of each open task that has been taken or has failed.
        self.work = work
        # By the id of each task or request that was closed without success: `FAILED` or `CANCELLED`.
        self.unmet = unmet
        # How many tasks on this board are done.
        self.done = done
        self._asks = asks

    def to_json(self) -> list[Any]:
        return [dict(self.work), dict(self.unmet), self.done]

    @classmethod
    def from_json(cls, work: dict[str, list[Any]], unmet: dict[str, str], done: int, asks: Asks) -> "Takings":
        return cls({task_id: Work._make(row) for task_id, row in work.items()}, unmet, done, asks)

    def of(self, task_id: str) -> Work:
        return self.work.get(task_id) or Work()

    def owned_by(self, name: str) -> dict[str, Work]:
        """The work that this agent owns, by the task's id, even if its lease has run out."""
        return {task_id: work for task_id, work in self.work.items() if work.is_owned_by(name)}

    def follow(self, item: Item, post: Post) -> list[str]:
        """Apply a post that is `re` an open task, and does not close it."""
        work, author = self.of(item.id), name_key(post.author)
        if post.kind == "taking":
            taken = _taken(work, post)
            self.work[item.id] = self._ending(taken, taken.renewed_to)
        elif post.kind in ("failure", "error") and (work.is_owned_by(author) or not _has_owner(work)):
            self.work[item.id] = self._ending(work, 0.0)._replace(owner=post.author, is_given_up=True, has_failed=True)
        elif post.kind == "drop" and work.is_owned_by(author):
            given_back_by = [*work.given_back_by, author]
            self.work[item.id] = self._ending(work, 0.0)._replace(is_given_up=True, given_back_by=given_back_by)
        else:
            return []
        return [item.id]

    def close(self, item: Item, closer: Post) -> None:
        self.work.pop(item.id, None)
        if closer.kind in ("retraction", "error"):
            self.unmet[item.id] = CANCELLED if closer.kind == "retraction" else FAILED
        elif item.kind == "task":
            self.done += 1

    def reopen(self, item: Item) -> None:
        if self.unmet.pop(item.id, None) is None and item.kind == "task":
            self.done -= 1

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
        owned = self.owned_by(name)
        self.work.update({task_id: self._ending(work, 0.0) for task_id, work in owned.items()})
        return list(owned)

    def _ending(self, work: Work, renewed_to: float) -> Work:
        return work._replace(renewed_to=renewed_to, expires=self._asks.end_of(work.owner, renewed_to, work.lease))


def _has_owner(work: Work) -> bool:
    """Whether someone has taken the task and not given it up."""
    return bool(work.owner) and not work.is_given_up


def _taken(work: Work, post: Post) -> Work:
    """The work after a taking.

    The first taking in board order wins. A later one counts only if it names the taking that it replaces.
    """
    author = name_key(post.author)
    lost_by = [key for key in work.lost_by if key != author]
    if _has_owner(work) and not work.is_owned_by(author):
        if work.taking not in post.listed("of"):
            return work._replace(lost_by=[*lost_by, author])
        lost_by.append(name_key(work.owner))
    expires = post.expires or 0.0
    lease = expires - post.time.timestamp() if post.time else 0.0
    taken = Work(post.author, post.id, expires, lease, clone=post.fields.get(CLONE, ""), renewed_to=expires)
    return taken._replace(given_back_by=work.given_back_by, lost_by=lost_by)
