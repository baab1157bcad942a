"""Telling an agent what is wrong with its session: that no hook guards it, or that a sandbox shuts the board out."""

import json
import os
from typing import NamedTuple

from board.actions import naming
from board.actions.context import Context
from board.actions.identity import hosts_from_environment
from board.errors import BoardError, Unavailable, retried
from board.hosts.host import Host


class Unguarded(NamedTuple):
    problem: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.problem} {self.remedy}"


@retried
def why_unguarded(context: Context) -> Unguarded | None:
    """Why no hook guards the session in whose shell this runs. None if a hook has seen it, and outside any host."""
    hosts = hosts_from_environment()
    if not hosts or not context.store.has_board():
        return None
    host, session = hosts[0], context.caller.session
    with context.store.sidecar.read() as records:
        if not records.is_shared and os.path.exists(context.store.sidecar.path):
            return None
        if session and records.sessions.get(session).host:
            return None
        may_be = not session and any(
            naming.is_live(records, each, context.now()) for each in records.sessions.of_host(host.name)
        )
    why = "no hook has run in it" if session else "no hook saw this command"
    found = f"This session {'may not be' if may_be else 'is not'} guarded: {why}."
    return Unguarded(f"{found} Its edits are not checked, and posts reach it only by `board inbox`.", _remedy(host))


def with_sandbox_named(context: Context, error: BoardError) -> BoardError:
    """The error, or if a sandbox is its likely cause, one that says so and gives the setting."""
    folder = os.path.dirname(context.place.file)
    is_about_writing = error.code in ("no-lock", "unwritable") or (
        error.code == "no-name" and context.caller.is_cut_off
    )
    if not is_about_writing or not os.path.isdir(folder) or os.access(folder, os.W_OK):
        return error
    for host in hosts_from_environment():
        if setting := host.sandbox_setting(json.dumps(folder, ensure_ascii=False)):
            cause = f"This shell's sandbox cannot write in {folder}, where the board is."
            advice = f"The board's MCP tools still work. For the shell, ask the user to put this in {setting}"
            return Unavailable("unwritable" if error.code == "no-name" else error.code, f"{cause} {advice}")
    return error


def _remedy(host: Host) -> str:
    if host.finds_hooks_from_subfolder:
        return f"Ask the user to run `board setup {host.name}`, trust the hooks, and start a new session."
    where = "" if host.is_guarded_in_editors else " in a terminal, since one in an editor cannot be guarded"
    return f"Ask the user to run `board setup {host.name}`, which covers subfolders, and start a new session{where}."
