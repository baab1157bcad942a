"""The hook that is a session's waker, and starting one for a host that does not."""

import gc
import json
import os
import sys

from board.actions.team.waking import lacks_waker, watch_over
from board.agents.on_edit import Reply
from board.agents.online import syncer_for_hook
from board.hosts.event import Event
from board.hosts.host import RUN_VARIABLE, USER_OPTION, WAKER_OPTION, Host
from board.store.store import Store


def be_waker(host: Host, event: Event, store: Store, reply: Reply) -> None:
    """Stay running, and wake the session when a post needs it. Returns at once if it cannot be woken."""
    # A host that runs another's hooks would wait for this one's end.
    is_hosts_own = event.installation.partition(" ")[0] == host.name
    # `board run` starts its agents again itself.
    if os.environ.get(RUN_VARIABLE):
        return
    if is_hosts_own and host.can_be_woken and event.subagent is None and (alarm := host.alarm(event, reply)):
        gc.freeze()
        gc.enable()
        watch_over(store, event.session, alarm, lambda: syncer_for_hook(host, event, store))


def start_waker(host: Host, event: Event, store: Store) -> None:
    """Start a waker process, unless the session has one. It outlives this hook, and ends with the session."""
    if event.process_id is None or os.environ.get(RUN_VARIABLE) or not lacks_waker(store, event.session):
        return
    import subprocess

    payload = {"hook_event_name": event.name, "session_id": event.session, "cwd": event.cwd}
    # -P, or a project's own package named `board` would be run instead.
    command = [sys.executable, "-P", "-m", "board.agents.hook", host.name, str(event.process_id), WAKER_OPTION]
    if USER_OPTION in event.installation.split():
        command.append(USER_OPTION)
    nowhere = subprocess.DEVNULL
    waker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, start_new_session=True)
    assert waker.stdin is not None
    with waker.stdin:
        waker.stdin.write(json.dumps(payload).encode())
