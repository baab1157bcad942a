"""`Board` and its `Tasks`, through which programs, the command line and the MCP server all reach the actions.

Start-up is most of a command, so only the actions that post and read are imported here. The others load on use.
"""

from __future__ import annotations

import builtins
import os
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from board.actions import check_in, identity
from board.actions.arguments import Duration, Names, PathName, Paths, several
from board.actions.context import Context, persons_name
from board.actions.posts.post import NewPost, post
from board.actions.posts.read import Query, read
from board.actions.team.unguarded import why_unguarded, with_sandbox_named
from board.errors import BoardError, retrying
from board.records import (
    Briefing,
    Claim,
    DeadLetter,
    LintReport,
    Page,
    PlanReport,
    Post,
    Status,
    SyncReport,
    Takeover,
    Task,
    unwrap,
)
from board.store.place import Place
from board.store.store import Store
from board.sync.syncer import syncer_for

if TYPE_CHECKING:
    from board.actions.tasks.mending import Mendable
    from board.actions.team.report import Report
    from board.actions.team.watch import Glance, JobTasks, Look
    from board.actions.upkeep.adopt import Adoption
    from board.setup.doctor import Check
    from board.setup.run import SetupOptions, SetupReport

P = ParamSpec("P")
T = TypeVar("T")


class FrontEnd(NamedTuple):
    """What the command line or the MCP server knows beyond a program's arguments. Not public."""

    # The host's session, if a request names it.
    session: str | None = None
    # A server speaks only for agents, and may outlive the session that started it.
    is_server: bool = False
    # If given, broken settings and an unreadable board are reported here, and reading goes on.
    on_fault: Callable[[str], None] | None = None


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
        _front_end: FrontEnd | None = None,
    ) -> None:
        front_end = _front_end or FrontEnd()
        place = Place(os.fspath(path) if path else None, os.fspath(cwd) if cwd else None)
        self._store = Store(place, clock, notify, front_end.on_fault)
        self._store.allows_secrets = allow_secrets
        self._clues = identity.gather_clues(agent, front_end.session, front_end.is_server)
        self._syncer = syncer_for(self._store)
        self._is_server = front_end.is_server
        self._has_checked_session = False

    @property
    def path(self) -> Path:
        """Where the board is, or will be."""
        return Path(self._store.place.board)

    @property
    def agent(self) -> str | None:
        """The name under which you act, or None if none was given or found."""
        return self._context().caller.name

    @property
    def tasks(self) -> Tasks:
        """The commands of `board task`, as in `board.tasks.next()`."""
        return Tasks(self)

    def init(self, project: str | None = None, *, track: bool = False, fresh: bool = False) -> bool:
        """Make the board unless it exists, and say whether it is new. With `track`, git no longer ignores it.

        With `fresh`, whatever is there is archived first, even if work on it is open or its file has gone.
        """
        from board.actions.upkeep.archive import init

        return self._run(init, project, track, fresh)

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
        job: str | None = None,
    ) -> Post:
        """Post a `status`, `decision`, `question`, `blocker`, or with `paths` a `claim`. A `job` is for a decision."""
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
            job=job,
        )
        return Post(self._run_bare(post, new))

    def reply(self, id: str, text: str, *, to: Names = (), key: str | None = None) -> Post:
        """Answer a question that is for you, or comment on any other post."""
        from board.actions.posts.reply import reply

        return Post(self._run(reply, id, text, several(to), key))

    def resolve(self, id: str, text: str = "") -> Post:
        """Close a question, blocker, request or error."""
        from board.actions.posts.reply import resolve

        return Post(self._run(resolve, [id], text)[0])

    def retract(self, id: str, why: str = "") -> Post:
        """Withdraw a post of yours, by adding a retraction."""
        from board.actions.posts.reply import retract

        return Post(self._run(retract, id, why))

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
        from board.actions.claims.claim import claim

        waiting = timeout if wait else None
        posted = self._run(
            claim, paths, resources=resources, why=why, ttl=ttl, take=take, force=force, wait=waiting, key=key
        )
        return Post(posted)

    def release(self, paths: Paths = (), why: str = "", *, resources: Names = (), to: str | None = None) -> Post | None:
        """Free these paths or all of yours, or hand them `to` another. Returns None if you had no claim to free."""
        from board.actions.claims.release import release

        posted = self._run(release, paths, resources=resources, to=to, why=why)
        return Post(posted) if posted else None

    def check(self, paths: Paths = (), *, resources: Names = (), staged: bool = False) -> list[Claim]:
        """List the claims that others hold on these paths, or on the files staged in git. Empty if all are free."""
        from board.actions.claims.check import check

        if staged:
            # No upkeep: a renewal would change a tracked board in the middle of its commit.
            return [Claim(each) for each in self._run_bare(check, paths, resources, staged)]
        return [Claim(each) for each in self._run(check, paths, resources, staged)]

    def status(self, *, limit: int | None = None) -> Status:
        """Get what is open and who is here.

        Of the questions, blockers and requests it has the `limit` most urgent, or with 0 all.
        """
        from board.actions.team.status import status

        return Status(self._run(status, limit))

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
        """Get the latest 20 posts that match, oldest first; `limit=0` gives all.

        With an `id`, get that post's thread, whose posts count as read once `show` returns.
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
        return Page(self._run(read, query, _with_wrapped_page(show)))

    def inbox(
        self, *, peek: bool = False, limit: int | None = None, show: Callable[[Page], None] | None = None
    ) -> Page:
        """Get the questions that you owe, then what is new for you.

        The posts count as read once `show` returns, unless you `peek`.
        """
        from board.actions.posts.inbox import inbox

        return Page(self._run_bare(inbox, limit, _with_wrapped_page(show), peek))

    def wait(
        self, id: str | None = None, *, timeout: Duration = "10m", show: Callable[[Page], None] | None = None
    ) -> Page:
        """Block until something is new for you, or until the post `id` is closed. Raises `TimedOut`."""
        from board.actions.posts.inbox import wait

        return Page(self._run(wait, id, timeout, _with_wrapped_page(show)))

    def join(self, task: str = "", *, topics: Names = (), show: Callable[[Briefing], object] | None = None) -> Briefing:
        """Say that you are here and what you work on, subscribe to topics, and get a briefing.

        Its `inbox` counts as read once `show` returns. If that returns a `Page`, those posts do instead.
        """
        from board.actions.team.join import join

        def show_wrapped(briefing: Any) -> object:
            shown = show(Briefing(briefing)) if show else None
            return unwrap(shown) if isinstance(shown, Page) else None

        return Briefing(self._run_bare(join, task, several(topics), show_wrapped))

    def leave(self, changed: Paths = (), note: str = "") -> Post:
        """Release everything, and tell everyone which files you changed."""
        from board.actions.team.join import leave

        return Post(self._run(leave, changed, note))

    def takeover(self, name: str, *, force: bool = False) -> Takeover:
        """Move a gone agent's tasks, claims and owed questions to you. If it is still active, this needs `force`."""
        from board.actions.team.takeover import takeover

        return Takeover(self._run(takeover, name, force))

    def heartbeat(self) -> None:
        """Show that you are alive, and keep your claims."""
        self._run_bare(check_in.heartbeat)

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
        """Check these files, or else the board and its archives, for damage and lapses of protocol."""
        from board.actions.upkeep.lint import lint

        return LintReport(
            self._run_bare(lint, several(files), strict=strict, complete=complete, against=against, fix=fix, ref=ref)
        )

    def archive(self, *, carry: bool = False) -> Path:
        """Archive the board and start the next. Raises `Unfinished` if items are open, unless you `carry`."""
        from board.actions.upkeep.archive import archive

        return Path(self._run(archive, carry))

    def redact(self, id: str, why: str) -> Post:
        """Remove a post's text from everything under `.agent/`. Git history is not cleaned."""
        from board.actions.upkeep.redact import redact

        return Post(self._run(redact, id, why))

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
        from board.actions.handoffs.send import Message, send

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
        return Post(self._run(send, message))

    def dead_letters(self) -> list[DeadLetter]:
        """List the messages that were rejected on this machine, oldest first."""
        from board.actions.handoffs.send import list_dead_letters

        return [DeadLetter(each) for each in self._run(list_dead_letters)]

    def export(self, id: str, *, folder: PathName = ".") -> list[Path]:
        """Write a request as `FEEDBACK-<name>.md` for each addressee, who needs no tool to answer it."""
        from board.actions.handoffs.export import export

        return [Path(path) for path in self._run(export, id, os.fspath(folder))]

    def import_file(
        self, source: PathName, *, author: str | None = None, re: str | None = None, verdict: str | None = None
    ) -> Post:
        """Post a response, questions or status file, given as `FILE` or `REV:FILE`. A second import adds nothing."""
        from board.actions.handoffs.import_file import import_file

        return Post(self._run(import_file, os.fspath(source), author=author, request_id=re, verdict=verdict))

    def notify_pr(self, post: Post, number: int) -> bool:
        """Leave a pointer to the post on a pull request, through `gh`. A failure is only a notice."""
        from board.actions.handoffs.notify_pr import notify_pr

        return self._run_bare(notify_pr, unwrap(post), number)

    def sync(self, *, sources: Names = (), remote: str | None = None) -> SyncReport:
        """Exchange the board with the remote's `agent-board` branch, or gather it from the branches in `sources`."""
        from board.actions.upkeep.sync import sync

        return SyncReport(self._run_bare(sync, several(sources), remote))

    # The rest is for the command line, and is not public.

    def resolve_several(self, words: Sequence[str], read_text: Callable[[str | None], str]) -> list[Post]:
        """Close several posts, for `board resolve ID... [TEXT]`.

        `read_text` gets the last word unless that is an id, and gives the text.
        """
        from board.actions.posts.reply import resolve, split_off_text

        ids, word = self._run_bare(split_off_text, words)
        return [Post(each) for each in self._run(resolve, ids, read_text(word))]

    def split_tasks_and_text(self, words: Sequence[str]) -> tuple[list[str], str | None]:
        """Tell the tasks from the text, for `board task cancel ID... [TEXT]`."""
        from board.actions.posts.reply import split_off_text

        return self._run_bare(split_off_text, words, takes_labels=True)

    def free(self, claim: Claim) -> None:
        """End a claim of an agent who is no longer active."""
        from board.actions.claims.release import free

        self._run_bare(free, unwrap(claim))

    def glance(self, limit: int | None) -> Glance:
        """Get what one screen of `board watch` shows."""
        from board.actions.team.watch import glance

        return self._run_bare(glance, limit)

    def follow(self, limit: int) -> Iterator[Look]:
        """Yield the board's state several times a second, for ever, for `board watch`."""
        from board.actions.team.watch import follow_with_alerts

        return follow_with_alerts(self._context(), limit)

    def peek_at_thread(self, id: str) -> Page:
        """Get a post's thread without marking it as read. Empty once the post has left the board."""
        from board.actions.team.watch import thread_of

        return Page(self._run_bare(thread_of, id))

    def peek_at_matches(self, words: str, limit: int) -> Page:
        """Search as `read(grep=words)` does, without giving a sign of life."""
        return Page(self._run_bare(read, Query(grep=words, limit=limit), None))

    def peek_at_task(self, id: str) -> Mendable | None:
        """Get the task that a post is or responds to, with the ways to deal with it."""
        from board.actions.tasks.mending import mendable

        return self._run_bare(mendable, id)

    def peek_at_jobs(self) -> list[JobTasks]:
        """Get every job with all of its tasks, without giving a sign of life."""
        from board.actions.team.watch import whole_jobs

        return self._run_bare(whole_jobs)

    def check_output(self, id: str) -> str:
        """Get what the task's last check printed."""
        from board.actions.tasks.mending import check_output

        return self._run_bare(check_output, id)

    def reassign_task(self, id: str, to: Sequence[str]) -> Task:
        """Make a task one for these agents or for anyone, and open it again if it has failed."""
        from board.actions.tasks.mending import reassign

        return Task(self._run(reassign, id, to))

    def split_task(self, id: str, text: str) -> list[Task]:
        """Replace a task by one for each line of the text."""
        from board.actions.tasks.split import split

        return [Task(each) for each in self._run(split, id, text)]

    def merge_job(self, job: str, command: str) -> None:
        """Merge a job's work into the person's branch, by the command that `status` gives for that."""
        from board.actions.landing.merging import merge_job

        self._run_bare(merge_job, job, command)

    def report(self, file: str | None) -> Report:
        """Gather all that `board report` shows of the board, or of the archive in `file`."""
        from board.actions.team.report import make_report

        return self._run(make_report, file)

    def save_report(self, report: Report, page: str, output: str | None) -> str:
        """Write a report's rendered page, and return its path."""
        from board.actions.team.report import save_page

        return self._run_bare(save_page, report, page, output)

    def adopt(self, source: str, *, header: str | None, dry_run: bool) -> Adoption:
        """Add the posts of a hand-kept file as history."""
        from board.actions.upkeep.adopt import adopt

        return self._run_bare(adopt, source, header=header, is_dry=dry_run)

    def merge(self, ancestor: str, ours: str, theirs: str) -> None:
        """Merge two versions of a board by post, for git. The result replaces the file `ours`."""
        from board.actions.upkeep.sync import merge_files

        self._run_bare(merge_files, ancestor, ours, theirs)

    def setup(self, targets: Sequence[str], options: SetupOptions) -> SetupReport:
        """Install what these hosts need, or remove it."""
        from board.setup.run import set_up

        return self._run_bare(set_up, targets, options)

    def doctor(self) -> list[Check]:
        """Check the board and the setup."""
        from board.setup.doctor import examine

        return examine(self._context())

    def why_name_is_refused(self) -> BoardError | None:
        """Get the error that each post would raise if this agent has a person's name, or else None."""
        caller = self._context().caller
        return persons_name(caller.refused_name, caller) if caller.refused_name else None

    def _run(self, action: Callable[Concatenate[Context, P], T], *arguments: P.args, **options: P.kwargs) -> T:
        """Run an action with the usual upkeep around it: a fetch, a sign of life, renewals and news."""

        def with_upkeep(context: Context) -> T:
            with check_in.around_command(context):
                return action(context, *arguments, **options)

        return self._run_bare(with_upkeep)

    def _run_bare(self, action: Callable[Concatenate[Context, P], T], *arguments: P.args, **options: P.kwargs) -> T:
        """Run an action that needs no upkeep, or does its own.

        If the sidecar fails under it before anything is written, it runs again on the mended one.
        """
        context, before = self._context(), self._store.version()
        if not self._has_checked_session:
            self._has_checked_session = True
            if warning := why_unguarded(context):
                context.notify(str(warning))
        try:
            return retrying(partial(action, context, *arguments, **options), lambda: self._store.version() == before)
        except BoardError as error:
            raise with_sandbox_named(context, error) from None

    def _context(self) -> Context:
        return Context(self._store, identity.who_is_calling(self._store, self._clues), self._syncer)


class Tasks:
    """The tasks on a board, as `Board.tasks` gives them. Methods mirror `board task`, and raise `BoardError`."""

    def __init__(self, board: Board) -> None:
        self._run, self._place, self._is_server = board._run, board._store.place, board._is_server  # noqa: SLF001

    def add(
        self,
        text: str,
        *,
        after: Names = (),
        paths: Paths = (),
        to: Names = (),
        priority: int = 0,
        job: str | None = None,
        reviews: str | None = None,
    ) -> Task:
        """Add a task, whose first line is its title. `after` has the ids of tasks, questions or blockers to follow."""
        from board.actions.tasks.add import Terms, add

        terms = Terms(text, several(after), several(paths), several(to), priority, reviews or "")
        return Task(self._run(add, terms, job))

    def add_plan(self, text: str, *, job: str | None = None, order: str | None = None) -> builtins.list[Task]:
        """Append every task of a plan in markdown, or none."""
        return builtins.list(self.plan(text=text, job=job, order=order).tasks)

    def plan(
        self,
        file: PathName | None = None,
        *,
        text: str = "",
        job: str | None = None,
        order: str | None = None,
        dry_run: bool = False,
    ) -> PlanReport:
        """Add the plan in a file as a job, or bring that job up to date with it. A plan given as `text` is appended."""
        from board.actions.tasks.plan_file import PlanSource, read_plan_file
        from board.actions.tasks.plans import add_plan

        place, must_be_inside = self._place, self._is_server
        source = (
            read_plan_file(place, os.fspath(file), must_be_inside=must_be_inside) if file else PlanSource(place, text)
        )
        return PlanReport(self._run(add_plan, source, job, order, dry_run))

    def edit(
        self,
        id: str,
        text: str = "",
        *,
        after: Names = (),
        not_after: Names = (),
        paths: Paths | None = None,
        to: Names | None = None,
        priority: int | None = None,
    ) -> Task:
        """Change an open task. `after` adds to what it follows, and the text, `paths` and `to` replace its own."""
        from board.actions.tasks.change import Edit, edit

        new_paths, names = (None if each is None else several(each) for each in (paths, to))
        return Task(self._run(edit, id, Edit(text, several(after), several(not_after), new_paths, names, priority)))

    def next(
        self, *, wait: bool = False, timeout: Duration = "10m", ttl: Duration | None = None, job: str | None = None
    ) -> Task:
        """Take your unfinished task, or else the best ready one, with its paths. Raises `Refused` if there is none."""
        from board.actions.tasks.take import next_task

        return Task(self._run(next_task, timeout if wait else None, ttl, job))

    def take(self, id: str, *, ttl: Duration | None = None) -> Task:
        """Take this task and claim its paths, even if it has failed or you gave it back. `ttl` is the lease.

        Raises `Refused` if it is taken, not ready or for another.
        """
        from board.actions.tasks.take import take

        return Task(self._run(take, id, ttl))

    def done(self, id: str, text: str = "", *, timeout: Duration = "10m") -> Task:
        """Finish the task and free its files, once its work is committed, merged and checked as far as that applies.

        Raises `Refused` if it is not, and `TimedOut` if the verdict takes longer. Calling it again carries on.
        """
        from board.actions.landing.done import done

        return Task(self._run(done, id, text, timeout))

    def land(self, *, timeout: Duration = "10m") -> builtins.list[Task]:
        """Carry on with all submitted work, and list those tasks. Raises `Refused` if one is rejected."""
        from board.actions.landing.done import land

        return [Task(each) for each in self._run(land, timeout)]

    def fail(self, id: str, text: str) -> Task:
        """Say why the task failed. What follows it keeps waiting, until someone takes it by its id and finishes it."""
        from board.actions.tasks.finish import fail

        return Task(self._run(fail, id, text))

    def drop(self, id: str, text: str = "") -> Task:
        """Give the task back. `next` will not offer it to you again. A person may give back anyone's."""
        from board.actions.tasks.finish import drop

        return Task(self._run(drop, id, text))

    def cancel(self, id: str, text: str = "", *, skip: bool = False) -> Task:
        """Withdraw the task, which anyone may. Its owner is told. With `skip`, what follows it goes on."""
        return self.cancel_all([id], text, skip=skip)[0]

    def cancel_all(self, ids: Names, text: str = "", *, skip: bool = False) -> builtins.list[Task]:
        """Withdraw all of these tasks, or none."""
        from board.actions.tasks.change import cancel

        return [Task(each) for each in self._run(cancel, several(ids), text, skip)]

    def redo(self, id: str, why: str) -> Task:
        """Send back a done, failed or cancelled task, as a person, its author or its reviewer."""
        from board.actions.tasks.change import redo

        return Task(self._run(redo, id, why))

    def list(self, *, job: str | None = None) -> builtins.list[Task]:
        """List every task of the board or of one job, and every request that is for nobody."""
        from board.actions.tasks.lookup import list_tasks

        return [Task(each) for each in self._run(list_tasks, job)]


def _with_wrapped_page(show: Callable[[Page], None] | None) -> Callable[[Any], None] | None:
    """Adapt the caller's `show`, which takes the public `Page`, to an action, which gives the internal one."""
    return None if show is None else lambda page: show(Page(page))
