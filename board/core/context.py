"""What every action works with: the board, who is calling, the clock, and where notices go."""

from board.core.identity import NOBODY, Caller
from board.document.names import is_person, name_key
from board.errors import InvalidInput, Refused
from board.state.claims import Claim, in_force
from board.storage.boardfile.store import Store
from board.storage.boardfile.view import View
from board.storage.settings import Settings


class Caution(str):
    """A notice that says that a command may not have done what its caller meant. JSON has these as `warnings`."""


class Context:
    """Enough to read the board and to change the sidecar. A `WritingContext` can also post."""

    def __init__(self, store: Store, caller: Caller = NOBODY) -> None:
        self.store = store
        self.caller = caller
        self.place = store.place
        self.notify = store.notify

    @property
    def settings(self) -> Settings:
        return self.store.settings

    @property
    def me(self) -> str:
        """The caller's name, for actions that cannot do without one."""
        return self.require_name()

    @property
    def is_person(self) -> bool:
        return is_person(self.caller.name or "", self.settings.humans)

    def require_name(self) -> str:
        if self.caller.refused_name:
            raise persons_name(self.caller.refused_name, self.caller)
        if self.caller.name is None:
            raise InvalidInput("no-name", 'Say who you are: add --as "Your Name", or set BOARD_AGENT.')
        return self.caller.name

    def warn(self, text: str) -> None:
        self.notify(Caution(text))

    def now(self) -> float:
        return self.store.clock().timestamp()

    def claims(self, view: View) -> list[Claim]:
        """Everyone's claims that are in force, each with the paths that it really holds."""
        held, _ = in_force(view.state.claims.values(), self.now(), self.place.folds_case)
        return held


def persons_name(name: str, caller: Caller) -> Refused:
    """The refusal for an agent that would act under this name."""
    own = next((each for each in caller.session_names if name_key(each) != name_key(name)), None)
    agent = f"You are {own}." if own else "Use a name of your own."
    person = "A person signs in a terminal of their own, outside any agent, or types in the board's file."
    return Refused("persons-name", f"{name} is a person's name, and you are an agent. {agent} {person}")
