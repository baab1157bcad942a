"""Which hooks may reach the network.

The user's own hooks run in every clone, also in one that was only fetched to be read. Its settings must not make them
talk to a remote. The project's hooks may, since the user has trusted those in the host.
"""

import os

from board.hosts.event import Event
from board.hosts.host import USER_OPTION, Host
from board.hosts.registry import host_named
from board.store.clone import was_set_up
from board.store.place import Place
from board.store.store import Store
from board.sync.syncer import Syncer, syncer_for

_HAS_PROJECTS_HOOKS = "has the project's hooks"


def syncer_for_hook(host: Host, event: Event, store: Store) -> Syncer | None:
    """The syncer that this hook may use. None if there is no remote, or this hook is to stay offline."""
    syncer = syncer_for(store)
    if syncer is None or was_set_up(store.place) or _is_projects_hook(host, event, store.place):
        return syncer
    # Where both kinds run, whichever is first takes the step, and must then do it as the project's would.
    with store.sidecar.read() as records:
        return syncer if records.inbox.has_come_up(event.session, _HAS_PROJECTS_HOOKS) else None


def note_projects_hook(host: Host, event: Event, store: Store) -> None:
    """Remember it if the project's own hooks run in this session."""
    if store.settings.remote and not was_set_up(store.place) and _is_projects_hook(host, event, store.place):
        with store.sidecar.update() as records:
            records.inbox.is_first_time(event.session, _HAS_PROJECTS_HOOKS)


def _is_projects_hook(host: Host, event: Event, place: Place) -> bool:
    """Whether the running hook comes from the project's settings, and not only from the user's."""
    name, *arguments = event.installation.split()
    installed_for = host_named(name)
    if not installed_for.merges_same_hooks:
        return USER_OPTION not in arguments
    # The command is the same in both files, so only the folder in which the host began can tell.
    began_in = os.environ.get(host.project_variable or "") or event.cwd
    began = Place(cwd=began_in)
    reads_project = began.root == place.root and (host.finds_hooks_from_subfolder or began.cwd == began.worktree)
    return reads_project and installed_for.has_project_hooks(began.worktree)
