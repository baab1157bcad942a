"""Waking a Codex session with `codex queue`, unless its terminal may have left it.

The daemon keeps a thread for a minute after `/exit` or `/clear`, and would run a turn that nobody sees. It does not say
which terminal has which thread. So once any terminal has gone or begun a new thread, the alarm is silent until Codex
would have reported the session's end.
"""

import os
from collections.abc import Mapping
from contextlib import suppress

from board.errors import Unavailable
from board.hosts.host import WAKING_WORDS, Alarm

_END_IS_REPORTED_WITHIN = 70.0
_SECONDS_TO_QUEUE = 30
_DAEMON = "app-server"
# Commands that are no terminal of a session.
_NO_TERMINALS = frozenset((_DAEMON, "exec", "e", "queue", "sandbox"))


class CodexAlarm(Alarm):
    """Queues a message for the session's thread, and watches Codex's terminals to know when that is safe."""

    lasts = True

    def __init__(self, thread: str, process_id: int | None) -> None:
        self._thread = thread
        self._home = _home_in(os.environ)
        self._program, arguments = _program_of(process_id)
        self._has_daemon = _DAEMON in arguments
        self._is_headless = not self._has_daemon and not _NO_TERMINALS.isdisjoint(arguments)
        self._terminals = _terminals(self._home) if self._has_daemon else set()
        # The session's own terminal is one of those that run as it begins.
        self._candidates = set(self._terminals)
        self._threads = self._open_threads()
        self._terminals_without_thread = 0
        # When each thing happened that may have been the session's end. The key is the new thread's id, or empty for a
        # terminal that has gone.
        self._doubts: dict[str, float] = {}
        self._idle_since: float | None = None

    def look(self, now: float, idle_since: float | None) -> bool:
        if self._idle_since is not None and idle_since != self._idle_since:
            # Somebody has begun a turn, so the terminal is still there.
            self._doubts.clear()
        self._idle_since = idle_since
        self._note_terminals_gone(now)
        self._note_new_threads(now)
        if idle_since is not None:
            doubts = self._doubts.items()
            self._doubts = {key: time for key, time in doubts if now - max(time, idle_since) < _END_IS_REPORTED_WITHIN}
        return bool(self._candidates) if self._has_daemon else not self._is_headless

    def may_ring(self) -> bool:
        return all(thread and self._is_started_by_a_program(thread) for thread in self._doubts)

    def ring(self) -> None:
        import subprocess

        command = [self._program, "queue", "--thread", self._thread, "--message", WAKING_WORDS]
        try:
            subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS_TO_QUEUE, check=True
            )
        except (OSError, subprocess.SubprocessError) as error:
            said = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip() or error
            raise Unavailable("not-woken", f"`codex queue` failed, so the session was not woken: {said}") from None

    def _note_terminals_gone(self, now: float) -> None:
        import psutil

        if gone := {each for each in self._candidates if not psutil.pid_exists(each)}:
            self._candidates -= gone
            self._doubts[""] = now

    def _note_new_threads(self, now: float) -> None:
        """Note as a doubt each new thread that may be this session's `/clear`. A new terminal accounts for one."""
        threads = self._open_threads()
        new, self._threads = sorted(threads - self._threads), threads
        if new:
            terminals = _terminals(self._home)
            self._terminals_without_thread += len(terminals - self._terminals)
            self._terminals = terminals
        for thread in new:
            if self._terminals_without_thread:
                self._terminals_without_thread -= 1
            else:
                self._doubts[thread] = now

    def _open_threads(self) -> set[str]:
        folder = os.path.join(self._home, "thread-writer-locks")
        names = os.listdir(folder) if os.path.isdir(folder) else []
        return {name.removesuffix(".lock") for name in names if not name.startswith(".")}

    def _is_started_by_a_program(self, thread: str) -> bool:
        """Whether the thread is a subagent's or that of `codex exec`, as the first line of its record says."""
        from glob import escape, glob

        for path in glob(os.path.join(escape(self._home), "sessions", "*", "*", "*", f"*{escape(thread)}.jsonl")):
            with open(path, "rb") as file:
                start = file.read(2000)
            return b'"subagent"' in start or b'"codex_exec"' in start
        return False


def _program_of(process_id: int | None) -> tuple[str, list[str]]:
    """The very program that runs the session, which need not be on the PATH, and its arguments."""
    import psutil

    try:
        process = psutil.Process(process_id)
        if os.path.basename(process.exe()).startswith("codex"):
            return process.exe(), process.cmdline()[1:]
    except psutil.Error:
        pass
    return "codex", []


def _home_in(environment: Mapping[str, str]) -> str:
    users = environment.get("HOME") or os.path.expanduser("~")
    return os.path.realpath(environment.get("CODEX_HOME") or os.path.join(users, ".codex"))


def _terminals(home: str) -> set[int]:
    """The process ids of the Codex terminals that use this home. One with another home has another daemon."""
    import psutil

    # psutil lists the system's terminals once, and so would miss a window that was opened since.
    with suppress(AttributeError):
        psutil._psposix.get_terminal_map.cache_clear()  # type: ignore[attr-defined]  # noqa: SLF001
    return {
        process.pid
        for process in psutil.process_iter(["name"])
        if (process.info["name"] or "").startswith("codex") and _is_terminal(process.pid, home)
    }


def _is_terminal(process_id: int, home: str) -> bool:
    import psutil

    try:
        process = psutil.Process(process_id)
        has_screen = os.name == "nt" or process.terminal() is not None
        return has_screen and _NO_TERMINALS.isdisjoint(process.cmdline()[1:]) and _home_in(process.environ()) == home
    except psutil.Error:
        return False
