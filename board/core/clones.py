"""Keeping a name to one agent among clones that share a board. It belongs to the clone in which it has a lease."""

from board.document.names import MAX_NAME, is_person
from board.errors import Refused
from board.state.model import State
from board.storage.boardfile.store import Store
from board.storage.clone import clone_id
from board.wording import quoted


def is_in_other_clone(store: Store, state: State, name: str) -> bool:
    """Whether an agent of this name holds a claim or a task in another clone, and none in this one."""
    now = store.now()
    clones = {claim.clone for claim in state.claims_of(name) if claim.is_live(now)}
    clones |= {work.clone for work in state.takings.owned_by(name).values() if work.is_live(now)}
    clones.discard("")
    # A person is the same on every machine.
    return bool(clones) and clone_id(store.place) not in clones and not is_person(name, store.settings.humans)


def name_in_other_clone(name: str) -> Refused:
    other = quoted(f"{name[: MAX_NAME - 2]}-2")
    takeover = f"board takeover {quoted(name)} --force --as {other}"
    advice = f"Choose another, such as --as {other}. If that agent was you: {takeover}"
    return Refused("name-taken", f"{name} is the name of an agent that is at work in another clone. {advice}")
