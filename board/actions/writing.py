"""A context that can also post, through the remote if there is one."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar

from board.actions.arguments import without_secrets
from board.core.clones import is_in_other_clone, name_in_other_clone
from board.core.commits import wait_for_commit
from board.core.context import Context, persons_name
from board.core.file_system import take_turn, warn_of_file_system
from board.core.identity import Caller
from board.core.needs import is_persons_to_close
from board.document.kinds import kind_named
from board.document.model import BY_PERSON, CLONE, FOR_PERSON, PEOPLE, Post
from board.document.names import HUMAN, is_person, passes_for_person
from board.errors import Refused
from board.storage.boardfile.change import Change
from board.storage.boardfile.store import Store
from board.storage.boardfile.view import View
from board.storage.boardfile.write import Decision, write
from board.storage.clone import clone_id
from board.sync.schedule import Syncer

T = TypeVar("T")
_MINUTE = 60


class WritingContext(Context):
    def __init__(self, store: Store, caller: Caller, syncer: Syncer | None) -> None:
        super().__init__(store, caller)
        self.syncer = syncer

    def write(self, decide: Callable[[Change], T], *, create: bool = False, exclusive: bool = False) -> T:
        """Decide under the lock. With `exclusive`, the decision stands only once the remote has accepted it."""
        wait_for_commit(self)
        decide = partial(self._decide_if_safe, decide, exclusive)
        if self.syncer is None:
            result = write(self.store, decide, create=create)
        elif exclusive:
            decision = Decision(decide)
            self.syncer.write_if_remote_accepts([decision], create)
            result = decision.result()
        else:
            result = self.syncer.write_then_push(decide, create)
        warn_of_file_system(self)
        return result

    def append(
        self,
        change: Change,
        kind: str,
        *,
        ttl: float | None = None,
        author: str | None = None,
        is_rate_limited: bool = True,
        **more: Any,
    ) -> Post:
        """Add a post made now, by the caller unless it has another `author`. `more` are other fields of `Post`."""
        author = author or self.me
        if self.caller.is_agent and passes_for_person(author, self.settings.humans):
            raise persons_name(author, self.caller)
        if self.settings.rate_limit and is_rate_limited and kind_named(kind).is_rate_limited:
            self._count_against_limit(change, author)
        time = self.store.time()
        until = None if ttl is None else time + timedelta(seconds=ttl)
        draft = Post(id="", kind=kind, author=author, time=time, until=until, **more)
        fields = self._fields_for_people(draft) | self._field_for_clone(draft) | dict(draft.fields)
        return change.append(without_secrets(draft._replace(fields=fields), self.store.allows_secrets))

    def posted_before(self, view: View, fields: Mapping[str, str]) -> Post | None:
        """The caller's earlier post with the key that these fields have."""
        if "key" not in fields:
            return None
        mine = (post for post in view.posts.with_key(fields["key"]) if self.caller.addressed_as([post.author]))
        return next(mine, None)

    def _decide_if_safe(self, decide: Callable[[Change], T], exclusive: bool, change: Change) -> T:
        if exclusive and self.syncer is None:
            take_turn(self.place, change)
        if self.caller.name and is_in_other_clone(self.store, change.state, self.me):
            raise name_in_other_clone(self.me)
        return decide(change)

    def _fields_for_people(self, draft: Post) -> dict[str, str]:
        """What is open follows from the file alone, so a post says what the settings say of its names."""
        humans, fields = self.settings.humans, {}
        if humans and is_person(draft.author, humans):
            fields[BY_PERSON] = ""
        if humans and any(is_person(name, humans) for name in draft.to):
            fields[FOR_PERSON] = ""
        if is_persons_to_close(draft.kind, draft.to, draft.body, humans):
            fields[PEOPLE] = ",".join((HUMAN, *humans))
        return fields

    def _field_for_clone(self, draft: Post) -> dict[str, str]:
        clone = clone_id(self.place) if self.syncer and draft.kind in ("claim", "taking") else ""
        return {CLONE: clone} if clone else {}

    def _count_against_limit(self, change: Change, author: str) -> None:
        now, limit = self.now(), self.settings.rate_limit
        # Posts far in the future were counted before the clock went back.
        recent = [time for time in change.sessions.agent(author).posted_at if now - _MINUTE < time <= now + _MINUTE]
        if len(recent) >= limit:
            seconds = int(min(*recent, now) + _MINUTE - now) + 1
            retry = f"Retry in {seconds}s, or raise rate_limit in .agent/board.toml."
            raise Refused("rate-limit", f"{author} has reached the limit of {limit} posts a minute. {retry}")
        change.sessions.update_agent(author, posted_at=[*recent, now])
