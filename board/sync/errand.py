"""A decision that must have one winner among all clones: making it for a round, and knowing when it stands."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from board.errors import retried
from board.store.store import Store
from board.store.transaction import Transaction
from board.store.write import Decision, Options, Proposal, settle, write_all

T = TypeVar("T")


class Errand(Generic[T]):
    """The decision is made anew in each round. It stands once the posts that it made or saw have come back.

    That is seen on the board itself, so it does not matter who has pushed them, or whether they lived to tell.
    """

    def __init__(self, store: Store, decide: Callable[[Transaction], T], create: bool) -> None:
        self._store, self._decide, self._create = store, decide, create
        self._tries: list[tuple[Decision[T], Proposal]] = []
        self.outcome: Decision[T] | None = None

    def decide_after(self, earlier: Sequence[str], is_pushed: bool) -> Proposal | None:
        """Decide on the board as the `earlier` posts of this round would leave it. None if it stands as it is.

        Unless this very proposal `is_pushed`, only its posts count.
        """
        if self.stands():
            return None
        decision = Decision(self._decide)
        proposal = proposed(self._store, earlier, [decision], self._create, is_pushed)
        if proposal is None:
            self.outcome = decision
        else:
            self._tries.append((decision, proposal))
        return proposal

    def posts_after(self, earlier: Sequence[str]) -> list[str]:
        """The sealed posts that it adds to the `earlier` ones of a round."""
        proposal = self.decide_after(earlier, is_pushed=False)
        return [text for text in proposal.texts if text not in earlier] if proposal else []

    def stands(self) -> bool:
        if self.outcome is None and (arrived := self._arrived()):
            settle(self._store, *arrived)
            self.outcome = arrived[0]
        return self.outcome is not None

    @retried
    def _arrived(self) -> tuple[Decision[T], Proposal] | None:
        if not self._tries:
            return None
        with self._store.sidecar.read() as records:
            found = [each for each in self._tries if records.copies.get(each[1].posts[-1].id)]
        # A try that has only seen others' posts must not hide one that has made its own.
        return max(found, key=lambda each: each[0].refusal is None, default=None)


def proposed(
    store: Store, earlier: Sequence[str], decisions: Sequence[Decision[T]], create: bool, is_pushed: bool = True
) -> Proposal | None:
    """The board with these sealed posts added, and then those of the decisions. Nothing of that is saved."""

    def add_earlier(tx: Transaction) -> None:
        if not is_pushed:
            tx.skip_threads()
        for text in earlier:
            tx.append_sealed(text)

    adding = Decision(add_earlier)
    everything: Sequence[Decision[Any]] = [adding, *decisions] if earlier or not is_pushed else decisions
    proposal = write_all(store, everything, Options(create), needs_remote=True)
    adding.result()
    return proposal
