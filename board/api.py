"""The library's front door. Each method loads only the action that it needs, since start-up is most of a command."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from board.actions import upkeep
from board.actions.session import Duration, Session, several
from board.document.names import check_label
from board.errors import InvalidInput, Unavailable
from board.storage.locate import Place

if TYPE_CHECKING:
    from board.actions.dead_letters import DeadLetter
    from board.actions.joining import Briefing
    from board.actions.reading import Page
    from board.actions.reporting import Report
    from board.actions.status import Status
    from board.actions.syncing import SyncReport
    from board.actions.watching import Glance
    from board.document.model import Post
    from board.lint.model import LintReport
    from board.state.claims import Claim

Names = str | Iterable[str]
PathName = str | os.PathLike[str]
Paths = PathName | Iterable[PathName]


class Board:
    """One agent's handle on a board. Methods mirror the commands, and raise `BoardError`. Safe across threads.

    `path` and `agent` default as `--board` and `--as` do, and relative paths start at `cwd`.
    `notify` gets each line that the command would print on standard error. `clock` is for tests.
    """

    def __init__(
        self,
        path: PathName | None = None,
        *,
        agent: str | None = None,
        cwd: PathName | None = None,
        notify: Callable[[str], None] | None = None,
        clock: Callable[[], datetime] | None = None,
    ) -> None:
        place = Place(os.fspath(path) if path else None, os.fspath(cwd) if cwd else None)
        self._session = Session(place, agent, clock, notify or (lambda _: None))

    @property
    def path(self) -> Path:
        """Where the board is, or will be."""
        return Path(self._session.place.board)

    @property
    def agent(self) -> str | None:
        return self._session.name

    def init(self, project: str | None = None, *, track: bool = False) -> bool:
        """Make the board unless it exists, and say whether it is new. With `track`, git no longer ignores it."""
        from board.actions import archiving

        with upkeep.command(self._session):
            return archiving.init(self._session, project, track)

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
        from board.actions import posting

        kind, session = posting.check_kind(kind), self._session
        if kind == "claim" and not (to or re or done or topic or type or payload is not None):
            return self.claim(paths, text, ttl=ttl, key=key)
        if kind == "claim" or paths:
            raise InvalidInput("bad-usage", "--path goes with a claim, which takes only that, --ttl and --key.")
        with upkeep.command(session, fetch=re is not None):
            fields = {} if topic is None else {"topic": check_label("topic", topic)}
            if type is None and payload is None:
                return posting.post(session, kind, text, to, re, done, ttl, key, fields)
            from board.actions import messages

            whole = {"kind": kind, "text": text, "to": several(to), "topic": topic, "type": type, "payload": payload}
            with messages.kept_if_rejected(session, session.me, whole):
                typed, payload_text = messages.checked_payload(session, type, payload)
                return posting.post(session, kind, text, whole["to"], re, done, ttl, key, fields | typed, payload_text)

    def reply(self, id: str, text: str, *, to: Names = (), key: str | None = None) -> Post:
        """Answer a question that is for you, or comment on any other post."""
        from board.actions import posting

        with upkeep.command(self._session):
            return posting.reply(self._session, id, text, to, key)

    def resolve(self, id: str, text: str = "") -> Post:
        """Close a question, blocker, request or error."""
        from board.actions import posting

        with upkeep.command(self._session):
            return posting.resolve(self._session, id, text)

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
        from board.actions import checking, claiming

        with upkeep.command(session := self._session):
            wanted = checking.claimable(session, several(paths), resources)
            return claiming.claim(session, wanted, why, ttl, take, force, timeout if wait else None, key)

    def release(self, paths: Paths = (), why: str = "", *, resources: Names = (), to: str | None = None) -> Post | None:
        """Free these paths or all of yours, or hand them `to` another. None if you had no claim to free."""
        from board.actions import checking, claiming

        with upkeep.command(session := self._session):
            return claiming.release(session, checking.claimable(session, several(paths), resources), to, why)

    def check(self, paths: Paths = (), *, resources: Names = (), staged: bool = False) -> list[Claim]:
        """What others hold of these paths, or of the files staged in git. Empty if all are free."""
        from board.actions import checking

        with upkeep.command(self._session):
            return checking.check(self._session, several(paths), resources, staged)

    def status(self, *, limit: int | None = None) -> Status:
        """What is open and who is here: all of it, or the `limit` most urgent questions, blockers and requests."""
        from board.actions import status

        with upkeep.command(self._session):
            return status.status(self._session, limit)

    def read(
        self,
        id: str | None = None,
        *,
        kind: str | None = None,
        author: str | None = None,
        since: Duration | datetime | None = None,
        grep: str | None = None,
        trace: str | None = None,
        archived: bool = False,
        limit: int | None = None,
    ) -> Page:
        """The latest 20 posts that match, oldest first; with an `id`, its thread. `limit=0` gives all."""
        from board.actions import reading

        with upkeep.command(self._session):
            return reading.read(self._session, id, kind, author, since, grep, trace, archived, limit)

    def inbox(
        self, *, peek: bool = False, limit: int | None = None, show: Callable[[Page], None] | None = None
    ) -> Page:
        """Questions you owe, then what is new. The posts count as read once `show` returns, unless you `peek`."""
        from board.actions import delivery

        with upkeep.command(session := self._session, nudge=False):
            return delivery.deliver(session, delivery.unread(session, limit), show, mark=not peek)

    def wait(
        self, id: str | None = None, *, timeout: Duration = "10m", show: Callable[[Page], None] | None = None
    ) -> Page:
        """Block until something is new for you, or until the post `id` is closed. Raises `TimedOut`."""
        from board.actions import waiting

        with upkeep.command(self._session):
            return waiting.wait(self._session, timeout, id, show)

    def join(self, task: str = "", *, topics: Names = (), show: Callable[[Briefing], None] | None = None) -> Briefing:
        """Say that you are here and what you work on, subscribe to topics, and get a briefing."""
        from board.actions import joining

        with upkeep.command(self._session, nudge=False):
            return joining.join(self._session, task, topics, show)

    def leave(self, changed: Paths = (), note: str = "") -> Post:
        """Release everything, and tell everyone which files you changed."""
        from board.actions import checking, joining

        with upkeep.command(session := self._session):
            return joining.leave(session, checking.claimable(session, several(changed)), note)

    def heartbeat(self) -> None:
        """Show that you are alive, and keep your claims."""
        _ = self._session.me
        with upkeep.command(self._session):
            self._session.store.read(lambda view: None)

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
        from board.actions import linting

        report = linting.lint(self._session, several(files), strict, complete, against, fix, ref)
        # Afterwards, so that a renewal cannot repair the damage before lint has seen it.
        with upkeep.command(self._session, fetch=False):
            return report

    def archive(self, *, carry: bool = False) -> Path:
        """Archive the board and start the next. Raises `Unfinished` if items are open, unless you `carry`."""
        from board.actions import archiving

        with upkeep.command(self._session):
            return Path(archiving.archive(self._session, carry))

    def redact(self, id: str, why: str) -> Post:
        """Remove a post's text from everything under `.agent/`. Git history is not cleaned."""
        from board.actions import redacting

        with upkeep.command(self._session):
            return redacting.redact_post(self._session, id, why)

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
        from board.actions import messages

        message = messages.Message(
            intent, text, several(to), re, type, payload, form, ttl, key, several(paths), code, retryable, verdict,
            several(based_on), confidence,
        )  # fmt: skip
        with upkeep.command(self._session):
            return messages.send(self._session, message)

    def dead_letters(self) -> list[DeadLetter]:
        """The messages that were rejected here, oldest first."""
        from board.actions import dead_letters

        with upkeep.command(self._session):
            return dead_letters.listed(self._session)

    def export(self, id: str, *, folder: PathName = ".") -> list[Path]:
        """Write a request as `FEEDBACK-<name>.md` for each addressee, who needs no tool to answer it."""
        from board.actions import exporting

        with upkeep.command(self._session):
            return [Path(path) for path in exporting.export(self._session, id, os.fspath(folder))]

    def import_file(
        self, source: PathName, *, author: str | None = None, re: str | None = None, verdict: str | None = None
    ) -> Post:
        """Post a response, questions or status file, given as `FILE` or `REV:FILE`. A second import adds nothing."""
        from board.actions import importing

        with upkeep.command(self._session):
            return importing.import_file(self._session, os.fspath(source), author, re, verdict)

    def notify_pr(self, post: Post, number: int) -> bool:
        """Leave a pointer to the post on a pull request, through `gh`. A failure is only a notice."""
        from board.actions import pull_requests

        return pull_requests.leave_pointer(self._session, post, number)

    def sync(self, *, sources: Names = (), remote: str | None = None) -> SyncReport:
        """Exchange the board with the remote's `agent-board` branch, or gather it from the branches in `sources`."""
        from board.actions import syncing

        with upkeep.command(self._session, fetch=False):
            return syncing.sync(self._session, several(sources), remote)

    # The rest serve the command line alone, and may change.

    def _merge(self, ancestor: PathName, ours: PathName, theirs: PathName) -> None:
        """Merge two versions of a board's file by post, into `ours`, as git's merge driver does."""
        from board.actions import combining

        paths = (os.path.join(self._session.place.cwd, path) for path in (ancestor, ours, theirs))
        combining.merge_files(self._session, *paths)

    def _glance(self, *, limit: int | None = None) -> Glance:
        """What `watch` shows, once. With a `limit`, only that many open posts of each group are loaded."""
        from board.actions import watching

        return watching.glance(self._session, limit)

    def _watch(self, *, limit: int | None = None) -> Iterator[Glance | Unavailable]:
        """The present, or why it cannot be read, several times a second and without end. Marks nothing as read."""
        from board.actions import watching

        return watching.follow(self._session, limit)

    def _report(self, file: PathName | None = None) -> Report:
        """The whole story of the board, or of an archive: open items, decisions, threads and a timeline."""
        from board.actions import reporting

        with upkeep.command(self._session):
            return reporting.report(self._session, None if file is None else os.fspath(file))

    def _save_report(self, report: Report, page: str, output: PathName | None = None) -> Path:
        """Write a report's rendered `page`, never over a board or an archive."""
        from board.actions import reporting

        return Path(reporting.save(self._session, report, page, None if output is None else os.fspath(output)))
