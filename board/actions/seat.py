"""What a front end keeps from one command to the next."""

import os

from board.actions.arguments import PathName
from board.actions.writing import WritingContext
from board.core import identity
from board.core.identity import Caller
from board.document.names import check_name
from board.storage.boardfile.store import Clock, Notify, Store
from board.storage.locate import Place
from board.storage.sidecar.records import Records
from board.sync.schedule import syncer_for


class Seat:
    """One caller's seat at one board. `path`, `name` and `session` default to what the environment says."""

    def __init__(
        self,
        path: PathName | None = None,
        *,
        name: str | None = None,
        cwd: PathName | None = None,
        notify: Notify | None = None,
        clock: Clock | None = None,
        session: str | None = None,
        is_agent: bool = False,
        allow_secrets: bool = False,
        on_fault: Notify | None = None,
    ) -> None:
        place = Place(os.fspath(path) if path else None, os.fspath(cwd) if cwd else None)
        self.store = Store(place, clock, notify, on_fault)
        self.store.allows_secrets = allow_secrets
        self._given_name = None if name is None else check_name(name)
        self._inherited_name = identity.name_from_environment() if name is None else None
        self._session_ids = identity.sessions_from_environment()
        if session:
            self._session_ids.insert(0, session)
        self._is_agent = is_agent or identity.is_in_agents_shell()
        self._syncer = syncer_for(self.store)

    def forget_ended_session(self) -> None:
        """For a server, which keeps the id that it was started with even after its host has begun another session."""
        session = self._caller().session
        if session and self.store.sidecar.shim_read(lambda records: records.sessions.get(session).has_ended):
            self._session_ids = []

    def context(self) -> WritingContext:
        """For one command. The session's names are looked up afresh, since they may have changed."""
        caller, humans = self._caller(), self.store.settings.humans
        caller = identity.as_agent(caller, humans) if self._is_agent else identity.among_people(caller, humans)
        return WritingContext(self.store, caller, self._syncer)

    def _caller(self) -> Caller:
        if not self._session_ids:
            return identity.without_session(self._given_name or self._inherited_name)

        def identify(records: Records) -> Caller:
            now = self.store.clock().timestamp()
            return identity.identify(
                records, given=self._given_name, inherited=self._inherited_name, session_ids=self._session_ids, now=now
            )

        return self.store.sidecar.shim_read(identify)
