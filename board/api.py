"""The library's front door. Everyday actions load with it; each of the others loads on first use, to start fast."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from board.actions import upkeep
from board.actions.arguments import Duration, Names, PathName, Paths, several
from board.actions.claims.check import check
from board.actions.claims.claim import claim
from board.actions.claims.release import release
from board.actions.handoffs.dead_letters import list_dead_letters
from board.actions.handoffs.export import export
from board.actions.handoffs.notify_pr import notify_pr
from board.actions.handoffs.send import Message, send
from board.actions.posts.inbox import inbox
from board.actions.posts.post import NewPost, post
from board.actions.posts.read import Query, read
from board.actions.posts.reply import reply
from board.actions.posts.resolve import resolve
from board.actions.posts.retract import retract
from board.actions.posts.wait import wait
from board.actions.seat import Seat
from board.actions.team.briefing import Briefing
from board.actions.team.join import join
from board.actions.team.leave import leave
from board.actions.team.status import Status, status
from board.actions.team.takeover import Takeover, takeover
from board.actions.writing import WritingContext

if TYPE_CHECKING:
    from board.core.page import Page
    from board.document.model import Post
    from board.lint.model import LintReport
    from board.state.claims import Claim
    from board.storage.sidecar.inbox import DeadLetter
    from board.sync.report import SyncReport
    from board.task_api import Tasks


class Board:
    """One agent's handle on a board. Methods mirror the commands, and raise `BoardError`. Safe across threads.

    `path` and `agent` default as `--board` and `--as` do, and relative paths start at `cwd`.
    `notify` gets each line that the command would print on standard error. `clock` is for tests.
    With `allow_secrets`, text that looks like a key or a token may be posted and pushed.
    """

    def __init__(
        self,
        path: PathName | None = None,
        *,
        agent: str | None = None,
        cwd: PathName | None = None,
        notify: Callable[[str], None] | None = None,
        clock: Callable[[], datetime] | None = None,
        allow_secrets: bool = False,
    ) -> None:
        self._seat = Seat(path, name=agent, cwd=cwd, notify=notify, clock=clock, allow_secrets=allow_secrets)

    @property
    def path(self) -> Path:
        """Where the board is, or will be."""
        return Path(self._seat.store.place.board)

    @property
    def agent(self) -> str | None:
        return self._seat.context().caller.name

    @property
    def tasks(self) -> Tasks:
        """The commands of `board task`, as in `board.tasks.next()`."""
        from board.task_api import Tasks

        return Tasks(self._command)

    def init(self, project: str | None = None, *, track: bool = False, fresh: bool = False) -> bool:
        """Make the board unless it exists, and say whether it is new. With `track`, git no longer ignores it.

        With `fresh`, whatever is there is archived first, even if work on it is open or its file has gone.
        """
        from board.actions.maintenance.init import init

        with self._command() as context:
            return init(context, project, track, fresh)

    def post(
        self,
        kind: str,
        text: str,
        *,
        to: Names = (),
        re: str | None = None,
        done: bool = False,
        ttl: Duration | None = None,
        key: str | None = None,
        paths: Paths = (),
        topic: str | None = None,
        type: str | None = None,
        payload: Any = None,
    ) -> Post:
        """Post a `status`, `decision`, `question`, `blocker`, or with `paths` a `claim`."""
        new = NewPost(
            kind=kind,
            text=text,
            to=several(to),
            re=re,
            done=done,
            ttl=ttl,
            key=key,
            paths=several(paths),
            topic=topic,
            type=type,
            payload=payload,
        )
        return post(self._seat.context(), new)

    def reply(self, id: str, text: str, *, to: Names = (), key: str | None = None) -> Post:
        """Answer a question that is for you, or comment on any other post."""
        with self._command() as context:
            return reply(context, id, text, several(to), key)

    def resolve(self, id: str, text: str = "") -> Post:
        """Close a question, blocker, request or error."""
        with self._command() as context:
            return resolve(context, [id], text)[0]

    def retract(self, id: str, why: str = "") -> Post:
        """Withdraw a post of yours by a new one."""
        with self._command() as context:
            return retract(context, id, why)

    def claim(
        self,
        paths: Paths = (),
        why: str = "",
        *,
        resources: Names = (),
        ttl: Duration | None = None,
        wait: bool = False,
        timeout: Duration = "10m",
        take: str | None = None,
        force: bool = False,
        key: str | None = None,
    ) -> Post:
        """Claim all of the paths, or raise `Refused` and hold none. `take` is the reason for taking them over."""
        with self._command() as context:
            return claim(
                context,
                paths,
                resources=resources,
                why=why,
                ttl=ttl,
                take=take,
                force=force,
                wait=timeout if wait else None,
                key=key,
            )

    def release(self, paths: Paths = (), why: str = "", *, resources: Names = (), to: str | None = None) -> Post | None:
        """Free these paths or all of yours, or hand them `to` another. None if you had no claim to free."""
        with self._command() as context:
            return release(context, paths, resources=resources, to=to, why=why)

    def check(self, paths: Paths = (), *, resources: Names = (), staged: bool = False) -> list[Claim]:
        """What others hold of these paths, or of the files staged in git. Empty if all are free."""
        if staged:
            # No upkeep: a renewal would change a tracked board in the middle of its commit.
            return check(self._seat.context(), paths, resources, staged)
        with self._command() as context:
            return check(context, paths, resources, staged)

    def status(self, *, limit: int | None = None) -> Status:
        """What is open and who is here: all of it, or the `limit` most urgent questions, blockers and requests."""
        with self._command() as context:
            return status(context, limit)

    def read(
        self,
        id: str | None = None,
        *,
        kind: Names | None = None,
        author: Names | None = None,
        to: Names = (),
        paths: Paths = (),
        since: Duration | datetime | None = None,
        grep: str | None = None,
        trace: str | None = None,
        open: bool = False,
        in_force: bool = False,
        archived: bool = False,
        limit: int | None = None,
        show: Callable[[Page], None] | None = None,
    ) -> Page:
        """The latest 20 posts that match, oldest first; `limit=0` gives all.

        With an `id`, its thread, whose posts count as read once `show` returns.
        """
        query = Query(
            post_id=id,
            kinds=several(kind),
            authors=several(author),
            addressees=several(to),
            paths=several(paths),
            since=since,
            grep=grep,
            trace=trace,
            only_open=open,
            only_in_force=in_force,
            archived=archived,
            limit=limit,
        )
        with self._command() as context:
            return read(context, query, show)

    def inbox(
        self, *, peek: bool = False, limit: int | None = None, show: Callable[[Page], None] | None = None
    ) -> Page:
        """Questions you owe, then what is new. The posts count as read once `show` returns, unless you `peek`."""
        with self._command(nudge=False) as context:
            return inbox(context, limit, show, peek)

    def wait(
        self, id: str | None = None, *, timeout: Duration = "10m", show: Callable[[Page], None] | None = None
    ) -> Page:
        """Block until something is new for you, or until the post `id` is closed. Raises `TimedOut`."""
        with self._command() as context:
            return wait(context, id, timeout, show)

    def join(self, task: str = "", *, topics: Names = (), show: Callable[[Briefing], object] | None = None) -> Briefing:
        """Say that you are here and what you work on, subscribe to topics, and get a briefing.

        Its `inbox` counts as read once `show` returns. If that returns a `Page`, those posts do instead.
        """
        with self._command(nudge=False) as context:
            return join(context, task, several(topics), show)

    def leave(self, changed: Paths = (), note: str = "") -> Post:
        """Release everything, and tell everyone which files you changed."""
        with self._command() as context:
            return leave(context, changed, note)

    def takeover(self, name: str, *, force: bool = False) -> Takeover:
        """Move a gone agent's tasks, claims and owed questions to you. From an active one only with `force`."""
        with self._command() as context:
            return takeover(context, name, force)

    def heartbeat(self) -> None:
        """Show that you are alive, and keep your claims."""
        upkeep.heartbeat(self._seat.context())

    def lint(
        self,
        files: Paths = (),
        *,
        strict: bool = False,
        complete: bool = False,
        against: str | None = None,
        fix: bool = False,
        ref: str | None = None,
    ) -> LintReport:
        """Check these files, or else the board and its archives."""
        from board.actions.maintenance.lint import lint

        context = self._seat.context()
        return lint(context, several(files), strict=strict, complete=complete, against=against, fix=fix, ref=ref)

    def archive(self, *, carry: bool = False) -> Path:
        """Archive the board and start the next. Raises `Unfinished` if items are open, unless you `carry`."""
        from board.actions.maintenance.archive import archive

        with self._command() as context:
            return Path(archive(context, carry))

    def redact(self, id: str, why: str) -> Post:
        """Remove a post's text from everything under `.agent/`. Git history is not cleaned."""
        from board.actions.maintenance.redact import redact

        with self._command() as context:
            return redact(context, id, why)

    def send(
        self,
        intent: str,
        text: str = "",
        *,
        to: Names = (),
        re: str | None = None,
        type: str | None = None,
        payload: Any = None,
        form: str | None = None,
        ttl: Duration | None = None,
        key: str | None = None,
        paths: Paths = (),
        code: str | None = None,
        retryable: bool = False,
        verdict: str | None = None,
        based_on: Names = (),
        confidence: float | None = None,
    ) -> Post:
        """Send a `request`, `result`, `error` or `handoff`. `payload` is a JSON value; `form` a filled form's text."""
        message = Message(
            intent=intent,
            text=text,
            to=several(to),
            re=re,
            type=type,
            payload=payload,
            form=form,
            ttl=ttl,
            key=key,
            paths=several(paths),
            code=code,
            retryable=retryable,
            verdict=verdict,
            based_on=several(based_on),
            confidence=confidence,
        )
        with self._command() as context:
            return send(context, message)

    def dead_letters(self) -> list[DeadLetter]:
        """The messages that were rejected here, oldest first."""
        with self._command() as context:
            return list_dead_letters(context)

    def export(self, id: str, *, folder: PathName = ".") -> list[Path]:
        """Write a request as `FEEDBACK-<name>.md` for each addressee, who needs no tool to answer it."""
        with self._command() as context:
            return [Path(path) for path in export(context, id, os.fspath(folder))]

    def import_file(
        self, source: PathName, *, author: str | None = None, re: str | None = None, verdict: str | None = None
    ) -> Post:
        """Post a response, questions or status file, given as `FILE` or `REV:FILE`. A second import adds nothing."""
        from board.actions.handoffs.import_file import import_file

        with self._command() as context:
            return import_file(context, os.fspath(source), author=author, request_id=re, verdict=verdict)

    def notify_pr(self, post: Post, number: int) -> bool:
        """Leave a pointer to the post on a pull request, through `gh`. A failure is only a notice."""
        return notify_pr(self._seat.context(), post, number)

    def sync(self, *, sources: Names = (), remote: str | None = None) -> SyncReport:
        """Exchange the board with the remote's `agent-board` branch, or gather it from the branches in `sources`."""
        from board.actions.maintenance.sync import sync

        with self._command(fetch=False) as context:
            return sync(context, several(sources), remote)

    @contextmanager
    def _command(self, *, nudge: bool = True, fetch: bool = True) -> Iterator[WritingContext]:
        context = self._seat.context()
        with upkeep.around_command(context, nudge=nudge, fetch=fetch):
            yield context


class SeatedBoard(Board):
    """For a front end that makes the seat itself. Not public."""

    def __init__(self, seat: Seat) -> None:
        self._seat = seat
