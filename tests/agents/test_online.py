"""In a clone where setup was never run, only the project's own hooks reach the remote."""

import io
import json
import subprocess

import pytest

from board.actions.team import waking
from board.agents import hook
from board.hosts.registry import host_named
from board.store.clone import note_setup
from board.store.place import Place
from board.sync.syncer import Syncer
from tests.agents.simulated import HOSTS, Agent
from tests.sync.network import AUTOMATIC, Network


@pytest.fixture
def network(tmp_path):
    return Network(tmp_path / "network")


@pytest.fixture(autouse=True)
def clone(network):
    """It shares a board with a claim of its own, and has not fetched since another clone claimed too."""
    clone = network.clone("clone")
    clone.board("Near Dev").claim("near.py")
    clone.write("api/routes.py", "")
    network.clone("other").board("Far Dev").claim("far.py")
    return clone


@pytest.fixture
def talks(monkeypatch):
    """Each time that a hook turns to the remote, which it then really does."""
    calls = []
    for name in ("_exchange", "fetch_in_background"):
        real = getattr(Syncer, name)
        monkeypatch.setattr(Syncer, name, lambda *given, real=real: calls.append(real.__name__) or real(*given))
    return calls


def users_hooks(host, folder, id="s1"):
    return Agent(host, folder, id, arguments=host_named(host).user_option(for_user=True).split())


def add_projects_hooks(clone, host):
    clone.write(host_named(host).hooks_file, json.dumps({"hooks": f"board-hook {host}"}))


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("has_hooks", [False, True], ids=["with no hooks in the project", "from a subfolder"])
def test_the_users_hooks_guard_and_stay_offline(network, clone, talks, host, has_hooks):
    if has_hooks:
        add_projects_hooks(clone, host)
    before = network.shared()
    session = users_hooks(host, clone.root / "api" if has_hooks else clone.root).start()
    assert "Near Dev" in session.refusal(clone.root / "near.py")
    clone.settings("")
    clone.board(session.name).claim("mine.py")
    clone.settings(AUTOMATIC)
    session.after_tool(), session.stop(), session.end()
    assert talks == [] and network.shared() == before and "Far Dev" not in clone.text
    clone.settings("")
    assert [claim.holder for claim in clone.board().status().claims] == ["Near Dev"]


@pytest.mark.parametrize("host", HOSTS)
def test_the_users_hooks_join_the_remote_after_setup(clone, host):
    note_setup(Place(cwd=str(clone.root)))
    assert "Far Dev" in users_hooks(host, clone.root / "api").start().refusal(clone.root / "far.py")


@pytest.mark.parametrize("host", HOSTS)
def test_the_projects_hooks_join_the_remote_in_a_fresh_clone(network, host):
    fresh = network.clone("fresh")
    add_projects_hooks(fresh, host)
    assert "Far Dev" in Agent(host, fresh.root, "s1").start().refusal("far.py")


def test_where_both_run_the_users_hook_does_not_lose_the_release(network, clone):
    add_projects_hooks(clone, "codex")
    users, projects = users_hooks("codex", clone.root).start(), Agent("codex", clone.root, "s1")
    projects.send("SessionStart", source="startup")
    projects.shell().claim("mine.py")
    users.end(), projects.end()
    assert users.name not in [claim.holder for claim in network.clone("third").board().status().claims]


@pytest.mark.parametrize("is_users", [True, False])
def test_a_waker_fetches_only_if_the_hook_that_started_it_may(clone, talks, monkeypatch, process, is_users):
    users_hooks("codex", clone.root).start()
    payload, started = io.BytesIO(), []

    class Waker:
        stdin = payload

    def start(command, real=subprocess.Popen, **options):
        return (started.append(command) or Waker) if "--wake" in command else real(command, **options)

    with monkeypatch.context() as patch:
        patch.setattr(payload, "close", lambda: None)
        patch.setattr(subprocess, "Popen", start)
        patch.setattr("board.agents.on_event.note_projects_hook", lambda *_: None)
        Agent("codex", clone.root, "s1", process=process.pid, arguments=["--user"] * is_users).stop()
    talks.clear()

    real_ticks = waking.ticks
    monkeypatch.setattr(waking, "_FETCH_EVERY", 0)
    monkeypatch.setattr(waking, "ticks", lambda store, **_: real_ticks(store, every=0.01, beat_every=0.01, timeout=0.2))
    arguments = started[-1][started[-1].index("codex") + 1 :]
    hook.run("codex", payload.getvalue, pytest.fail, arguments=arguments)
    assert "--wake" in arguments and bool(talks) != is_users
