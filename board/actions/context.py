"""What every action works with: the board, who is calling, and the one way to post."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import TYPE_CHECKING, Any, TypeVar

from board.actions.arguments import without_secrets
from board.actions.identity import NOBODY, Caller
from board.actions.naming import is_in_other_clone, name_in_other_clone
from board.document.kinds import kind_named
from board.document.model import BY_PERSON, CLONE, FOR_PERSON, PEOPLE, REDACTED, TASK, TITLE, Item, Post
from board.document.names import HUMAN, is_person, name_key, passes_for_person
from board.errors import InvalidInput, Refused
from board.state.audience import is_persons_to_close
from board.state.claims import Claim, in_force
from board.state.markup import title_for_header
from board.store.clone import clone_id
from board.store.commit_pause import wait_for_commit
from board.store.settings import Settings
from board.store.shared_folder import is_known_to_be_local, take_turn, untold_risk
from board.store.store import Store, View

if TYPE_CHECKING:
    from board.store.transaction import Transaction
    from board.sync.syncer import Syncer

T = TypeVar("T")
_MINUTE = 60
# How the key begins under which an agent knows of a claim or a taking that went through a remote.
GRANTED = "granted "


class Caution(str):
    """A notice that a command may not have done what its caller meant. JSON has these as `warnings`."""


class CautionInResult(Caution):
    """A caution that the result's own text begins with, so that a front end need not print it again."""


class Context:
    """One command, or one hook, of one caller. Without a `syncer`, what it posts stays on this machine for now."""

    def __init__(self, store: Store, caller: Caller = NOBODY, syncer: Syncer | None = None) -> None:
        self.store = store
        self.caller = caller
        self.syncer = syncer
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
        return self.store.now()

    def claims(self, view: View) -> list[Claim]:
        """Everyone's claims that are in force, each with the paths that it really holds."""
        held, _ = in_force(view.state.claims.values(), self.now(), self.place.folds_case)
        return held

    def write(self, decide: Callable[[Transaction], T], *, create: bool = False, exclusive: bool = False) -> T:
        """Call `decide` under the board's lock, save what it has appended, and return its result.

        It may be called again, if the board changes meanwhile. An `exclusive` decision must have one winner, so with
        a remote it stands only once the remote has accepted it. With `create`, a missing board is started.
        """
        from board.store.write import write

        wait_for_commit(self.store)
        is_local = False

        def decide_if_safe(tx: Transaction) -> T:
            nonlocal is_local
            is_local = is_known_to_be_local(self.place, tx)
            if exclusive and self.syncer is None:
                take_turn(self.place, tx)
            if self.caller.name and is_in_other_clone(self.store, tx.state, self.me):
                raise name_in_other_clone(self.me)
            return decide(tx)

        if self.syncer is None:
            result = write(self.store, decide_if_safe, create=create)
        elif exclusive:
            result = self.syncer.write_if_remote_accepts(decide_if_safe, create)
        else:
            result = self.syncer.write_then_push(decide_if_safe, create)
        if not is_local and (risk := untold_risk(self.store, self.caller.name or "")):
            self.warn(risk)
        return result

    def append(
        self,
        tx: Transaction,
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
            self._count_against_limit(tx, author)
        time = self.store.time()
        until = None if ttl is None else time + timedelta(seconds=ttl)
        draft = Post(id="", kind=kind, author=author, time=time, until=until, **more)
        fields = self._fields_for_people(draft) | self._field_for_clone(draft) | dict(draft.fields)
        if draft.re and (task := tx.state.item_of(draft.re)) and task.kind == "task":
            fields |= _fields_naming(task, kind)
        posted = tx.append(without_secrets(draft._replace(fields=fields), self.store.allows_secrets))
        if CLONE in fields:
            # This is noted only if the command lives to hear that its push has won.
            tx.inbox.is_first_time(author, f"{GRANTED}{posted.id}")
        return posted

    def posted_before(self, view: View, fields: Mapping[str, str]) -> Post | None:
        """The caller's earlier post with the key that these fields have."""
        if "key" not in fields:
            return None
        mine = (post for post in view.posts.with_key(fields["key"]) if self.caller.addressed_as([post.author]))
        return next(mine, None)

    def _fields_for_people(self, draft: Post) -> dict[str, str]:
        """The fields that mark a post as by a person, for one, or only theirs to close.

        What is open follows from the file alone, so a post must record what the settings say of its names.
        """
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

    def _count_against_limit(self, tx: Transaction, author: str) -> None:
        now, limit = self.now(), self.settings.rate_limit
        # Posts far in the future were counted before the clock went back.
        recent = [time for time in tx.sessions.agent(author).posted_at if now - _MINUTE < time <= now + _MINUTE]
        if len(recent) >= limit:
            seconds = int(min(*recent, now) + _MINUTE - now) + 1
            retry = f"Retry in {seconds}s, or raise rate_limit in .agent/board.toml."
            raise Refused("rate-limit", f"{author} has reached the limit of {limit} posts a minute. {retry}")
        tx.sessions.update_agent(author, posted_at=[*recent, now])


def _fields_naming(task: Item, kind: str) -> dict[str, str]:
    """The fields by which a post about a task names it. Its own steps do so in words too."""
    fields = {TASK: task.name} if task.job else {}
    if kind not in ("note", "redaction", "status") and task.gist != REDACTED:
        fields[TITLE] = title_for_header(task.gist)
    return fields


def persons_name(name: str, caller: Caller) -> Refused:
    """The refusal for an agent that would act under a person's name."""
    own = next((each for each in caller.session_names if name_key(each) != name_key(name)), None)
    agent = f"You are {own}." if own else "Use a name of your own."
    person = "A person signs in a terminal of their own, outside any agent, or types in the board's file."
    return Refused("persons-name", f"{name} is a person's name, and you are an agent. {agent} {person}")
