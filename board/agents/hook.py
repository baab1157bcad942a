"""The `board-hook` command. It runs at every step of an agent, so the usual step loads next to nothing."""

from __future__ import annotations

import json
import os
import sys
import time
from contextlib import suppress

from board.errors import retrying
from board.hosts.event import AFTER_TOOL, BEFORE_TOOL, PERMISSION, PROMPT, STOP, Event
from board.hosts.host import WAKER_OPTION
from board.hosts.registry import NAMES, host_named
from board.hosts.shell_words import (
    may_be_risky_git,
    may_change_landing,
    may_hide_input,
    may_need_consent,
    may_write,
    paths_written,
    what_it_may_make,
)
from board.store.links import check_place
from board.store.place import Place, version_of
from board.store.sidecar.hook_cache import hook_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from board.agents.on_edit import Reply
    from board.hosts.host import Host, Json
    from board.store.sidecar.hook_cache import HookCache
    from board.store.store import Clock

_USAGE = f"Usage: board-hook {'|'.join(NAMES)} < PAYLOAD. A coding agent runs this; `board setup` installs it."


def main() -> None:
    """Answer the payload on standard input, and exit. The code is always 0: hosts take others as an order to block."""
    answer_standard_input()
    # Taking the modules apart would only cost time.
    os._exit(0)


def answer_standard_input() -> None:
    host_name = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if host_name not in NAMES:
        print(_USAGE, file=sys.stderr)
    if host_name not in ("--help", "-h"):
        run(host_name, lambda: sys.stdin.buffer.read(), _print, arguments=sys.argv[2:])


def run(
    host_name: str, read: Callable[[], bytes], reply: Reply, clock: Clock | None = None, arguments: Sequence[str] = ()
) -> None:
    """Answer one payload. After a failure of our own the agent carries on, and it and its user are told so once.

    The `arguments` are the id of the host's process, where a shell has filled that in, `--user` and `--wake`.
    """
    try:
        host = host_named(host_name)
        payload = json.loads(read().decode(errors="surrogateescape").removeprefix("\ufeff"))
        host = host.dialect_of(payload)
        event = host.read_event(payload)
    except (Exception, KeyboardInterrupt) as error:
        from board.agents import failures
        from board.store.hook_log import log_failures

        log_failures(None, host_name, [failures.cause_of(error)])
        return
    event.installation = " ".join([host_name, *arguments])
    event.process_id = int(arguments[0]) if arguments and arguments[0].isdecimal() else None
    event.is_waker = WAKER_OPTION in arguments
    if not _concerns_us(host, event):
        return

    replier = _Replier(host, event, reply)
    try:
        replier.place = _find_board(host, event)
        if (place := replier.place) and not _refuse_unplain_call(host, event, replier.send):
            retrying(lambda: _answer(host, event, place, replier.send, clock), lambda: not replier.has_replied)
    except (Exception, KeyboardInterrupt) as error:
        from board.agents import failures

        event.faults.append(failures.cause_of(error))
    # The rules that allow commands apply also where there is no board yet, and when the guard has failed.
    is_unanswered = event.moment == BEFORE_TOOL and not replier.has_replied
    if is_unanswered and host.allows_by_prefix and may_hide_input(event.command or ""):
        from board.agents.on_call import keep_from_allow_rules

        with suppress(OSError):
            keep_from_allow_rules(host, event, replier.send)
    replier.finish()


class _Replier:
    """Sends the hook's one reply, and with it the event's faults."""

    def __init__(self, host: Host, event: Event, reply: Reply) -> None:
        self.place: Place | None = None
        self.has_replied = False
        self._host = host
        self._event = event
        self._reply = reply

    def send(self, answer: Json | None) -> None:
        self.has_replied = True
        if self._event.faults:
            from board.agents import failures

            answer = failures.with_faults(self._host, self._event, self.place, answer)
            self._event.faults.clear()
        if answer is not None:
            self._reply(answer)

    def finish(self) -> None:
        """Deal with faults that no reply has carried: send them, or log them if the reply has gone."""
        if self._event.faults and self.has_replied:
            from board.store.hook_log import log_failures

            log_failures(self.place, f"{self._host.name} {self._event.name}", self._event.faults)
        elif self._event.faults:
            # The host may have stopped listening.
            with suppress(OSError):
                self.send(None)


def _concerns_us(host: Host, event: Event) -> bool:
    if event.moment == PERMISSION:
        return event.may_call_board or host.is_allowed_by_launch(event)
    if event.moment == BEFORE_TOOL:
        return bool(event.edits or event.command) or _needs_more_than_guard(host, event)
    return event.moment is not None


def _needs_more_than_guard(host: Host, event: Event) -> bool:
    """Whether a hook before a tool has more to do than guard: add the session's id, tell news or note a subagent."""
    needs_session = event.may_call_board and host.needs_session_added(event)
    return needs_session or host.tells_news_before_tool or event.tool == host.subagent_tool


def _find_board(host: Host, event: Event) -> Place | None:
    """The place of the board that the event concerns, or None if the project has no board and is not set up for one."""
    folders = [event.cwd]
    if host.project_variable and os.environ.get(host.project_variable):
        # The agent may have changed to a folder outside the project that it was started in.
        folders.append(os.environ[host.project_variable])
    for folder in folders:
        place = Place(cwd=folder)
        check_place(place)
        if os.path.exists(place.file) or _is_set_up(host, place) or place.has_trace_of_board():
            return place
    return None


def _is_set_up(host: Host, place: Place) -> bool:
    """Whether the project has our hooks, as a fresh clone does before it has a board.

    Hooks in the user's own settings start no board.
    """
    return any(host.has_project_hooks(root) for root in {place.worktree, place.root})


def _refuse_unplain_call(host: Host, event: Event, reply: Reply) -> bool:
    """Refuse a call that needs consent if the host's rule would miss it. Returns whether it did."""
    if not (host.asks_by_prefix and event.moment == BEFORE_TOOL and may_need_consent(event.command or "")):
        return False
    from board.agents.on_call import refuse_hidden_need_for_consent

    return refuse_hidden_need_for_consent(host, event, reply)


def _answer(host: Host, event: Event, place: Place, reply: Reply, clock: Clock | None) -> None:
    """Answer by a cached verdict, else by the guard, else by the whole library. Each loads more than the one before."""
    has_file = os.path.exists(place.file)
    if has_file:
        now = clock().timestamp() if clock else time.time()
        if event.edits and not _may_edit_again(event, place, now):
            from board.agents.on_edit import on_edit

            if on_edit(host, event, place, reply, clock):
                return
        if event.edits and not _needs_more_than_guard(host, event):
            return
        if event.moment == AFTER_TOOL:
            _end_step(host, event, place)
        elif event.moment == STOP and not event.is_waker:
            with hook_cache(place) as cache:
                cache.drop_open_run(event.actor)
        elif event.command and event.moment == BEFORE_TOOL:
            event.is_command_in_doubt = not _may_run(event, place, now)
            if not (event.is_command_in_doubt or _needs_more_than_guard(host, event)):
                return
        if not (event.is_command_in_doubt or event.changed_files) and _is_still_quiet(host, event, place, now):
            return
    elif event.command and event.moment == BEFORE_TOOL:
        event.is_command_in_doubt = True

    from board.agents.on_event import on_event

    on_event(host, event, place, reply, clock, is_guarded=has_file, may_start=has_file or _is_set_up(host, place))


def _may_edit_again(event: Event, place: Place, now: float) -> bool:
    """Note that these edits begin, and say whether a cached verdict allows them."""
    with hook_cache(place) as cache:
        cache.begin_edits(event.actor, [edit.path for edit in event.edits])
        return cache.may_edit_again(event.actor, version_of(os.stat(place.file)), event.edits, now)


def _may_run(event: Event, place: Place, now: float) -> bool:
    """Whether the command plainly leaves the board and others' files alone. If so, those are watched while it runs."""
    folder = event.command_folder.removeprefix(place.worktree)
    line = event.command or ""
    if not event.has_posix_shell and os.path.basename(place.board).casefold() in line.casefold():
        return False
    if may_write(line, folder, [path.removeprefix(place.root) for path in (place.board, place.file)]):
        return False
    if may_change_landing(line, folder, event.has_posix_shell):
        return False

    with hook_cache(place) as cache:
        grounds = cache.grounds_for_commands(event.actor, version_of(os.stat(place.file)), place.worktree, now)
        if grounds is None:
            return False
        if grounds["has_company"] and (may_be_risky_git(line) or may_write(line, folder, grounds["held"])):
            return False
        if grounds["has_company"] and _may_write_others_work(event, cache, grounds["own"]):
            return False
        cache.begin_command(event.actor, grounds["watched"])
        words, commits, stashes = what_it_may_make(line)
        cache.begin_run(event.actor, place.worktree, words, commits=commits, stashes=stashes)
        return True


def _may_write_others_work(event: Event, cache: HookCache, own: Sequence[str]) -> bool:
    paths = paths_written(event.command or "")
    return paths is None or any(
        cache.may_be_others_work(event.actor, own, os.path.join(event.command_folder, path)) for path in paths if path
    )


def _end_step(host: Host, event: Event, place: Place) -> None:
    """Note that the tool has ended, and put into the event the held files that changed while a command ran."""
    with hook_cache(place) as cache:
        event.changed_files, event.command_began = cache.end_step(event.actor, event.tool == host.shell_tool)
        if event.tool == host.shell_tool:
            cache.end_run(event.actor)


def _is_still_quiet(host: Host, event: Event, place: Place, now: float) -> bool:
    """Whether the event would only bring news, and a cached verdict says that there is still none."""
    brings_news = event.moment in (PROMPT, AFTER_TOOL) or (event.moment == BEFORE_TOOL and host.tells_news_before_tool)
    if not brings_news or event.may_tell_name or event.tool == host.subagent_tool:
        return False
    with hook_cache(place) as cache:
        return cache.is_still_quiet(event.actor, version_of(os.stat(place.file)), now)


def _print(reply: Json) -> None:
    # Flushed at once, so that a closed pipe fails here, before posts count as read, and not again at exit.
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        output.write(json.dumps(reply).encode() + b"\n")


if __name__ == "__main__":
    main()
