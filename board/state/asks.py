"""Questions to a person, and how they keep their askers' leases from running out."""

from typing import NamedTuple

from board.document.model import Post
from board.document.names import name_key

# In seconds. It covers a weekend.
LONGEST_WAIT = 3 * 24 * 3600.0


class Ask(NamedTuple):
    """A question or request to a person. `asker` is the key of a name, and the others are timestamps."""

    asker: str
    began: float
    # When it stops holding leases even if it is still open.
    limit: float
    closed: float | None = None

    def extended(self, end: float, lease: float) -> float:
        """The end of a lease, given this ask. The lease runs anew from the answer, so that the asker can wake up."""
        if end <= self.began:
            return end
        return max(end, self.limit if self.closed is None else min(self.limit, self.closed + lease))


class Asks:
    """Every ask on the board. Closed ones stay, so that a lease's end does not depend on the order of the posts."""

    def __init__(self, by_id: dict[str, Ask]) -> None:
        self.by_id = by_id

    def open(self, post: Post) -> None:
        if post.sealed and post.people and post.time:
            began = post.time.timestamp()
            limit = min(began + LONGEST_WAIT, post.expires or float("inf"))
            self.by_id[post.id] = Ask(name_key(post.author), began, limit)

    def close(self, ask_id: str, closer: Post) -> None:
        """Note when an ask was closed. The earliest closing counts, and one with no time counts as the latest."""
        if ask := self.by_id.get(ask_id):
            time = closer.time.timestamp() if closer.time else ask.limit
            self.by_id[ask_id] = ask._replace(closed=min(max(time, ask.began), ask.closed or ask.limit))

    def end_of(self, holder: str, renewed_to: float, lease: float) -> float:
        """When a lease really ends, if its last renewal lasts until `renewed_to`."""
        end = renewed_to
        for _, ask in self._by(holder):
            end = ask.extended(end, lease)
        return end

    def ids_extending(self, holder: str, renewed_to: float, lease: float) -> list[str]:
        """The ids of the asks that `end_of` may depend on."""
        return [ask_id for ask_id, ask in self._by(holder) if (ask.closed or ask.limit) + lease > renewed_to]

    def is_waiting(self, name: str, now: float) -> bool:
        """Whether this agent waits for a person."""
        return any(ask.closed is None and now < ask.limit for _, ask in self._by(name))

    def _by(self, name: str) -> list[tuple[str, Ask]]:
        """The agent's asks with their ids, oldest first."""
        key = name_key(name) if self.by_id else ""
        return sorted((each for each in self.by_id.items() if each[1].asker == key), key=lambda each: each[1].began)
