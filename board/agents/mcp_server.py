"""The board as MCP tools. Results are the command line's text, since a model reads them and pays by the token."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from anyio import from_thread
from mcp import MCPError
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import INVALID_PARAMS, Tool, ToolAnnotations
from pydantic import Field

import board.actions.page
from board import __version__
from board.actions.context import CautionInResult
from board.actions.identity import name_from_environment
from board.actions.waiting import cancellable
from board.agents.framing import clipped, defused, framed
from board.agents.injection import fitted_briefing
from board.agents.on_call import SESSION_ARGUMENT
from board.api import Board, FrontEnd
from board.document.kinds import kinds_made_by
from board.document.names import check_name, name_key
from board.document.secrets import masked
from board.document.times import read_duration
from board.errors import BoardError, InvalidInput
from board.records import Briefing, Page, Post, Task, unwrap
from board.views.posts import LISTED_BODY, inbox_text, page_text, receipt
from board.views.status import SHORT_LIMIT, status_text
from board.views.tasks import cancelled_text, ended_text, landed_text, list_text, plan_text, taken_text, takeover_text
from board.wording import suggestion

# Codex gives a tool 60 seconds.
_LONGEST_WAIT = 50.0
# Claude Code gives a result 25,000 tokens.
_ROOM = 70_000
_INTENTS = kinds_made_by("send")
_RETRACTION = "retraction"
_TASK_ACTIONS = "next take done land fail drop list add plan preview edit cancel skip redo takeover"
# A claim has a tool of its own.
_KINDS = [kind for kind in (*kinds_made_by("post"), *_INTENTS, _RETRACTION) if kind != "claim"]
# Arguments in no schema: one is added by our hook, and the other by Gemini CLI, which offers it in every tool.
_ADDED_ON_THE_WAY = (SESSION_ARGUMENT, "wait_for_previous")

Kind = Annotated[str, Field(json_schema_extra={"enum": [*_KINDS]})]
Names = list[str] | str | None
# The schema offers this as a string, which takes fewer tokens. A list is taken too.
OneOrMore = str | list[str] | None
Call = Context[Any, Any]


def _about(description: str) -> Any:
    return Field(description=description)


def serve(path: str | None, name: str | None) -> None:
    """Serve the tools over standard input and output, until the client goes."""
    tools = Tools(path, name)
    server = _Server("board", version=__version__, log_level="WARNING")
    for tool_name in (name for name in vars(Tools) if not name.startswith("_")):
        tool: Callable[..., str] = getattr(tools, tool_name)
        hints = ToolAnnotations(read_only_hint=True) if tool_name in ("status", "read") else None
        server.add_tool(tool, annotations=hints, structured_output=False)
    server.run()


class _Turn:
    """One call of a tool: its board, and the text that goes back."""

    def __init__(self, path: str | None, name: str | None, session: str | None) -> None:
        self.notices: list[str] = []
        self.board = Board(path, agent=name, notify=self.notices.append, _front_end=FrontEnd(session, is_server=True))

    def result(self, text: str, is_quoted: bool = False) -> str:
        """The tool's result: the text, in a frame if it `is_quoted` from the board, and then the notices."""
        text = clipped(text, _ROOM)
        unsaid = dict.fromkeys(notice for notice in self.notices if not isinstance(notice, CautionInResult))
        return "\n".join([framed(text) if is_quoted else defused(text), *map(defused, unsaid)])


class Tools:
    """The MCP tools. Each public method is one, and its docstring is what the model reads."""

    def __init__(self, path: str | None, name: str | None) -> None:
        self._path = path
        self._given_name = name
        # Fails at once if the settings or the name are bad.
        refusal = _Turn(path, name, session=None).board.why_name_is_refused()
        if name and refusal:
            raise refusal
        # A person's name in the environment is that of whoever started the host.
        self._has_fixed_name = bool(name or (name_from_environment() and not refusal))
        # For each of the sessions that share this server, the name given to `join`, unless the session now has it.
        self._joined: dict[str | None, str] = {}

    def join(
        self,
        ctx: Call,
        name: str | None = None,
        task: str = "",
        topics: OneOrMore = None,
    ) -> str:
        """Get a briefing."""
        text = ""

        def show(briefing: Briefing) -> Page:
            nonlocal text
            lead, notices = f"You are {briefing.name}.", "\n".join(turn.notices)
            text, shown = fitted_briefing(lead=lead, notices=notices, briefing=unwrap(briefing))
            turn.notices.clear()
            return Page(board.actions.page.Page(list(shown)))

        with self._turn(ctx, name) as turn:
            self._remember(_session_of(ctx), turn.board.join(task, topics=topics or (), show=show).name)
            return "\n".join([text, *map(defused, turn.notices)])

    def post(
        self,
        ctx: Call,
        kind: Kind,
        text: str = "",
        to: Annotated[OneOrMore, _about("Names, human or all")] = None,
        re: str | None = None,
        done: bool = False,
        ttl: Annotated[str | None, _about("As 2h")] = None,
        key: str | None = None,
        topic: str | None = None,
        job: str | None = None,
        type: str | None = None,
        payload: Any = None,
        form: str | None = None,
        paths: OneOrMore = None,
        code: str | None = None,
        retryable: bool = False,
        verdict: str | None = None,
        based_on: OneOrMore = None,
        confidence: float | None = None,
    ) -> str:
        """`re` is the id that this follows."""
        for_all: dict[str, Any] = {"to": to or (), "re": re, "ttl": ttl, "key": key, "type": type, "payload": payload}
        for_post: dict[str, Any] = {"done": done, "topic": topic, "job": job}
        for_send: dict[str, Any] = {
            "form": form,
            "paths": paths or (),
            "code": code,
            "retryable": retryable,
            "verdict": verdict,
            "based_on": based_on or (),
            "confidence": confidence,
        }
        with self._turn(ctx) as turn:
            not_taken = for_post if kind in _INTENTS else for_send
            if kind == _RETRACTION:
                not_taken = for_all | for_post | for_send | {"re": None}
            if stray := [name for name, value in not_taken.items() if value]:
                raise InvalidInput("bad-usage", f"A {kind} takes no {' or '.join(stray)}. Leave that out.")
            if kind == _RETRACTION:
                if re is None:
                    raise InvalidInput("bad-usage", "A retraction needs `re`, the id of your post.")
                return turn.result(_receipt(turn.board.retract(re, text)))
            if kind in _INTENTS:
                return turn.result(_receipt(turn.board.send(kind, text, **for_all, **for_send)))
            return turn.result(_receipt(turn.board.post(kind, text, **for_all, **for_post)))

    def reply(self, ctx: Call, id: str, text: str, to: OneOrMore = None) -> str:
        """Answer a question, or comment."""
        with self._turn(ctx) as turn:
            return turn.result(_receipt(turn.board.reply(id, text, to=to or ())))

    def resolve(self, ctx: Call, id: str, text: str = "") -> str:
        """Close an open post."""
        with self._turn(ctx) as turn:
            return turn.result(_receipt(turn.board.resolve(id, text)))

    def claim(
        self,
        ctx: Call,
        paths: Annotated[Names, _about("Also globs, a.py:1-80")] = None,
        why: str = "",
        resources: OneOrMore = None,
        ttl: str | None = None,
        wait: bool = False,
        take: Annotated[str | None, _about("Why, from a gone holder")] = None,
    ) -> str:
        """Reserve paths before you edit them."""
        with self._turn(ctx) as turn:
            posted = turn.board.claim(
                paths or (), why, resources=resources or (), ttl=ttl, wait=wait, timeout=_LONGEST_WAIT, take=take
            )
            return turn.result(f"You are {posted.author}.\n{_receipt(posted)}")

    def release(
        self,
        ctx: Call,
        paths: Names = None,
        why: str = "",
        resources: OneOrMore = None,
        to: str | None = None,
    ) -> str:
        """Free these paths, or else all of yours."""
        with self._turn(ctx) as turn:
            posted = turn.board.release(paths or (), why, resources=resources or (), to=to)
            return turn.result(_receipt(posted) if posted else "You hold nothing there now.")

    def inbox(self, ctx: Call, peek: bool = False) -> str:
        """What is new for you."""
        with self._turn(ctx) as turn:
            page = turn.board.inbox(peek=peek)
            return turn.result(inbox_text(unwrap(page), turn.board.agent or ""), is_quoted=bool(page.posts))

    def status(self, ctx: Call, all: bool = False) -> str:
        """What is open, and who is here."""
        with self._turn(ctx) as turn:
            found = turn.board.status(limit=None if all else SHORT_LIMIT)
            return turn.result(status_text(unwrap(found), all), is_quoted=True)

    def read(
        self,
        ctx: Call,
        id: str | None = None,
        kind: str | None = None,
        author: str | None = None,
        to: str | None = None,
        path: str | None = None,
        open: bool = False,
        in_force: bool = False,
        since: str | None = None,
        grep: str | None = None,
        trace: str | None = None,
        archived: bool = False,
        limit: int | None = None,
    ) -> str:
        """Search, or show a thread."""
        with self._turn(ctx) as turn:
            page = turn.board.read(
                id,
                kind=kind,
                author=author,
                to=to or (),
                paths=path or (),
                since=since,
                grep=grep,
                trace=trace,
                open=open,
                in_force=in_force,
                archived=archived,
                limit=limit,
            )
            text = page_text(unwrap(page), None if id else LISTED_BODY, "raise limit", turn.board.agent if id else None)
            return turn.result(text or "No posts.", is_quoted=bool(text))

    def wait(
        self,
        ctx: Call,
        id: str | None = None,
        timeout: float | str | None = None,
    ) -> str:
        """Block until a post comes, or `id` is closed."""
        with self._turn(ctx) as turn:
            seconds = _LONGEST_WAIT if timeout is None else min(read_duration(timeout), _LONGEST_WAIT)
            page = turn.board.wait(id, timeout=seconds, show=_unless_cancelled)
            return turn.result(inbox_text(unwrap(page), turn.board.agent or "", whole=bool(id)), is_quoted=True)

    def task(
        self,
        ctx: Call,
        action: Annotated[str, _about(_TASK_ACTIONS)],
        id: str | list[str] = "",
        text: str = "",
        after: OneOrMore = None,
        not_after: OneOrMore = None,
        paths: Names = None,
        to: OneOrMore = None,
        priority: int | None = None,
        reviews: str | None = None,
        job: str | None = None,
        file: str | None = None,
        order: str | None = None,
        wait: bool = False,
        ttl: str | None = None,
    ) -> str:
        """Pull from a plan."""
        with self._turn(ctx) as turn:
            tasks = turn.board.tasks
            id = id if isinstance(id, str) else ",".join(id)
            if action == "next":
                task = tasks.next(wait=wait, timeout=_LONGEST_WAIT, ttl=ttl, job=job)
                return turn.result(taken_text(unwrap(task)), is_quoted=True)
            if action == "take":
                return turn.result(taken_text(unwrap(tasks.take(id, ttl=ttl))), is_quoted=True)
            if action == "done":
                return turn.result(ended_text(unwrap(tasks.done(id, text, timeout=_LONGEST_WAIT)), None))
            if action == "land":
                return turn.result(landed_text([unwrap(each) for each in tasks.land(timeout=_LONGEST_WAIT)]))
            if action in ("fail", "drop"):
                return turn.result(ended_text(unwrap(getattr(tasks, action)(id, text)), None))
            if action in ("cancel", "skip"):
                cancelled = tasks.cancel_all(id.replace(",", " ").split(), text, skip=action == "skip")
                return turn.result(cancelled_text([unwrap(each) for each in cancelled], None))
            if action == "list":
                return turn.result(_listed(tasks.list(job=job)), is_quoted=True)
            if action == "add":
                terms = {"after": after or (), "paths": paths or (), "to": to or ()}
                return turn.result(
                    _listed([tasks.add(text, priority=priority or 0, job=job, reviews=reviews, **terms)])
                )
            if action in ("plan", "preview"):
                report = tasks.plan(file, text=text, job=job, order=order, dry_run=action == "preview")
                return turn.result(plan_text(unwrap(report)))
            if action == "edit":
                follows = {"after": after or (), "not_after": not_after or ()}
                task = tasks.edit(id, text, paths=paths, to=to, priority=priority, **follows)
                return turn.result(_listed([task]), is_quoted=True)
            if action == "redo":
                return turn.result(_listed([tasks.redo(id, text)]), is_quoted=True)
            if action == "takeover":
                found = turn.board.takeover(id or text)
                return turn.result(takeover_text(unwrap(found), turn.board.agent), is_quoted=True)
            raise InvalidInput("bad-usage", f"The actions are {', '.join(_TASK_ACTIONS.split())}.")

    def _remember(self, session: str | None, name: str) -> None:
        """Keep the name under which a session joined, unless the session has that name anyway."""
        self._joined.pop(session, None)
        if _Turn(self._path, None, session).board.agent != name:
            self._joined[session] = name

    def _name_for(self, session: str | None, new_name: str | None) -> str | None:
        """The name to give `Board` for this session's call. One from `--as` or `BOARD_AGENT` cannot be changed here."""
        if not self._has_fixed_name:
            return new_name or self._joined.get(session)
        fixed = _Turn(self._path, self._given_name, session).board.agent or ""
        if new_name and name_key(check_name(new_name)) != name_key(fixed):
            raise InvalidInput("bad-name", f"This server speaks for {fixed}. Call join without a name.")
        return self._given_name

    @contextmanager
    def _turn(self, ctx: Call, new_name: str | None = None) -> Iterator[_Turn]:
        """Open the board for one call, and turn its failures into errors of the tool."""
        turn, session = None, _session_of(ctx)
        try:
            turn = _Turn(self._path, self._name_for(session, new_name), session)
            # The worker thread outlives a call that is cancelled, or whose client has gone.
            with cancellable(from_thread.check_cancelled):
                yield turn
        except BoardError as error:
            message = "Say who you are: call join with a name." if error.code == "no-name" else masked(error.message)
            raise ToolError(turn.result(message) if turn else message) from None
        except OSError as error:
            raise ToolError(f"{error.strerror}: {error.filename or 'this folder'}. Check that path.") from None


class _Server(MCPServer[Any]):
    """The SDK's server, with shorter schemas and a check of the names of tools and arguments."""

    # A server that can list resources offers them, and a host then adds three tools for reading them.
    _handle_list_resources = None  # type: ignore[assignment]

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        return [tool.model_copy(update={"input_schema": _lean_schema(tool.input_schema)}) for tool in tools]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Call | None = None) -> Any:
        """Call a tool, but refuse an unknown argument. The SDK drops it, so a misspelt `paths` would release all."""
        tools = {tool.name: tool for tool in await super().list_tools()}
        if name not in tools:
            hint = suggestion(name, list(tools)) or f" The tools are: {', '.join(tools)}."
            raise MCPError(INVALID_PARAMS, defused(f'There is no tool "{name[:40]}".{hint}'))
        _check_argument_names(tools[name], arguments)
        return await super().call_tool(name, arguments, context)


def _check_argument_names(tool: Tool, arguments: dict[str, Any]) -> None:
    known = list(tool.input_schema["properties"])
    for name in arguments:
        if name not in (*known, *_ADDED_ON_THE_WAY):
            hint = suggestion(name, known) or f" It takes: {', '.join(known)}."
            raise ToolError(defused(f'{tool.name} has no argument "{name[:40]}", so nothing was done.{hint}'))


def _receipt(posted: Post) -> str:
    return receipt(unwrap(posted))


def _listed(tasks: list[Task]) -> str:
    return list_text([unwrap(task) for task in tasks])


def _session_of(ctx: Call) -> str | None:
    """The id of the calling session. Codex names its thread in every request; elsewhere our hook adds an argument."""
    request = ctx.request_context
    arguments = (request.params or {}).get("arguments") or {}
    session = (request.meta or {}).get("threadId") or arguments.get(SESSION_ARGUMENT)
    return session if isinstance(session, str) else None


def _unless_cancelled(_: object) -> None:
    """Raise if the call was cancelled, so that posts which nobody will see do not count as read."""
    from_thread.check_cancelled()


def _lean_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """The schema without titles and empty defaults, and with only the first of the types that an argument takes."""
    properties = {}
    for name, spec in schema["properties"].items():
        merged = {**spec.get("anyOf", [{}])[0], **spec}
        properties[name] = {key: value for key, value in merged.items() if value and key not in ("anyOf", "title")}
        # Some models take no argument without a type.
        properties[name].setdefault("type", "object")
    required = {"required": schema["required"]} if "required" in schema else {}
    return {"type": "object", "properties": properties, **required}
