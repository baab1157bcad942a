"""What only the sidecar holds outlasts an upgrade, a change of schema, a bug and damage."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from board import Board
from board.store import snapshot
from board.store.sidecar import schema
from board.store.sidecar.sessions import Sessions
from tests.agents.simulated import Agent
from tests.support import ROOT


def left_by(release, project):
    """The project as a release left it. `make.py` in the fixture says what had happened."""
    frozen = ROOT / f"tests/fixtures/sidecar-{release}"
    project.write(project.file, (frozen / "board.md").read_bytes())
    project.write(".agent/archive/board-2026-03-02.md", (frozen / "board-2026-03-02.md").read_bytes())
    shutil.copy(frozen / "board.md.db", project.file.with_name("board.md.db"))
    return project.file.with_name("board.md.sqlite")


@pytest.fixture
def sidecar(project):
    return left_by("0.1.0", project)


def sql(sidecar, script):
    with closing(sqlite3.connect(sidecar)) as db:
        db.executescript(script)


def assert_nothing_is_lost(project, clock, monkeypatch):
    ana, ben = project.board("Ana", clock), project.board("Ben", clock)
    assert [post.body for post in ben.inbox().posts] == ["Ben has not read this."]
    assert [(letter.sender, letter.message["text"]) for letter in ben.dead_letters()] == [("Ana", "An invalid one.")]
    assert [(hold.holder, hold.paths) for hold in ben.status().holds] == [("Wren", ["fares.py"])]
    ana.post("status", "The next write restores what the stale save took.")
    assert "Only the sidecar has this." in project.text
    assert [post.body for post in ana.inbox().posts] == ["Only the sidecar has this."]
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "session-1")
    session = Board(cwd=project.root, clock=clock)
    assert (session.agent, session.check("tests/")) == ("Wren", [])


def test_a_sidecar_of_the_first_release_opens_whole(project, sidecar, clock, monkeypatch):
    assert_nothing_is_lost(project, clock, monkeypatch)
    assert not project.file.with_name("board.md.db").exists()


def test_a_sidecar_of_the_second_release_opens_whole(project, clock):
    left_by("0.2.0", project)
    ana, ben = project.board("Ana", clock), project.board("Ben", clock)
    wren, kit = (Agent("claude", project.root, f"session-{number}", clock) for number in (1, 2))
    status = project.board(clock=clock).status()
    assert [(hold.holder, hold.paths) for hold in status.holds] == [("Wren", ["fares.py"])]
    activities = {agent.name: (agent.activity, agent.worktree) for agent in status.agents}
    assert [activities[name] for name in ("Wren-sub1", "Kit", "Lee")] == [
        ("working", "."),
        ("idle", "."),
        ("gone", "."),
    ]

    assert [post.body for post in ben.inbox().posts if post.to] == ["Ben has not read this."]
    assert "Archived, and still for Cy." in [post.body for post in project.board("Cy", clock).inbox().posts]
    (read,) = [post for post in ben.read().posts if post.body == "Ben has read this."]
    assert ben.read(read.id).posts[0].shown_to == ("Ben",)
    assert [(letter.sender, letter.message["text"]) for letter in ben.dead_letters()] == [("Ana", "An invalid one.")]

    told = wren.after_tool()
    assert "Ben wants fares.py" in told and "Your name on it" not in told and "Ana" not in told
    assert (wren.shell().agent, wren.shell().check("tests/"), wren.refusal("fares.py")) == ("Wren", [], None)
    assert "Printed in Kit's shell." in kit.prompt()
    with project.context(clock=clock).store.read() as view:
        assert view.sessions.get("session-1").former_names == ("claude-8409",)
        assert view.sessions.get("session-1/one").parent == "session-1" and view.sessions.agent("Dee").wants_work
        assert view.leases.is_last_editor("Wren", "fares.py", str(project.root)) and view.exchanges.last().commit

    ana.lint(fix=True)
    assert "Only the sidecar has this." in project.text and "Decision: For an hour.\n" in project.text
    clock.advance(hours=2)
    assert ana.read(in_force=True).posts == [] and not any("damaged" in notice for notice in project.notices)


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_it_still_knows_the_generation(project, clock, release):
    left_by(release, project)
    project.write(project.file, (project.root / ".agent/archive/board-2026-03-02.md").read_bytes())
    project.board("Ana", clock).post("status", "Next.")
    assert "generation=2" in project.text and "From the first generation." not in project.text


def test_what_an_earlier_release_writes_afterwards_is_not_taken_in(project, sidecar, clock, monkeypatch):
    project.board(clock=clock).status()
    project.file.with_name("board.md.db").write_text("Whatever it makes of its own file.")
    assert_nothing_is_lost(project, clock, monkeypatch)


def test_a_new_field_in_the_index_rebuilds_only_the_index(project, sidecar, clock, monkeypatch):
    project.board(clock=clock).status()
    monkeypatch.setattr(snapshot, "SHAPE", snapshot.SHAPE + 1)
    assert_nothing_is_lost(project, clock, monkeypatch)


def test_a_further_migration_keeps_the_records_and_this_release_can_go_on(project, sidecar, clock, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(schema, "_MIGRATIONS", (*schema._MIGRATIONS, ("CREATE TABLE later (x)",)))
        project.board(clock=clock).status()
    sql(sidecar, "INSERT INTO later VALUES ('kept')")
    assert_nothing_is_lost(project, clock, monkeypatch)
    with closing(sqlite3.connect(sidecar)) as db:
        assert db.execute("SELECT x FROM later").fetchall() == [("kept",)]


@pytest.mark.parametrize("query", ["SELECT misspelt FROM agents", "SELECT * FROM nowhere", "SELEC 1", "SELECT ?"])
def test_a_bug_in_a_query_is_an_error_and_costs_nothing(project, sidecar, clock, monkeypatch, query):
    with monkeypatch.context() as buggy:
        buggy.setattr(Sessions, "agents", lambda sessions: sessions._db.execute(query))
        with pytest.raises(sqlite3.Error):
            project.board(clock=clock).status()
    assert_nothing_is_lost(project, clock, monkeypatch)


def test_a_bug_in_a_migration_is_an_error_and_costs_nothing(project, sidecar, clock, monkeypatch):
    with monkeypatch.context() as buggy:
        buggy.setattr(schema, "_MIGRATIONS", (*schema._MIGRATIONS, ("CREATE TABEL later (x)",)))
        with pytest.raises(sqlite3.Error):
            project.board(clock=clock).status()
    assert_nothing_is_lost(project, clock, monkeypatch)


@pytest.mark.parametrize(
    "damage",
    [
        *(f"DROP TABLE {table}" for table in ("snapshot", "verdicts", "mail")),
        "UPDATE snapshot SET value = '[1, ' WHERE part = 'items'",
        "DELETE FROM snapshot WHERE part = 'claims'",
    ],
)
def test_a_damaged_index_is_rebuilt_from_the_records(project, sidecar, clock, monkeypatch, damage):
    project.board(clock=clock).status()
    sql(sidecar, damage)
    assert_nothing_is_lost(project, clock, monkeypatch)
    assert not any("damaged" in notice for notice in project.notices)


def test_a_damaged_definition_costs_only_its_own_table(project, sidecar, clock, monkeypatch):
    project.board(clock=clock).status()
    sql(sidecar, "PRAGMA wal_checkpoint(TRUNCATE)")
    sidecar.write_bytes(sidecar.read_bytes().replace(b"CREATE TABLE mail", b"CREATE \xffABLE mail"))
    assert_nothing_is_lost(project, clock, monkeypatch)


def test_a_loss_of_records_is_said_and_hides_no_later_post(project, sidecar, clock):
    project.board(clock=clock).status()
    sql(sidecar, "DROP TABLE posts")
    project.board("Ana", clock).post("status", "After the loss.", to="Ben")
    assert any("was damaged and has been rebuilt" in notice for notice in project.notices)
    assert "After the loss." in [post.body for post in project.board("Ben", clock).inbox().posts]
    assert len(project.board(clock=clock).dead_letters()) == 1


def test_every_table_is_either_a_record_or_part_of_the_index():
    with closing(sqlite3.connect(":memory:")) as db:
        schema.migrate(db)
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    assert sorted(tables - {"sqlite_sequence"}) == sorted([*schema.RECORDS, *schema.INDEX])
