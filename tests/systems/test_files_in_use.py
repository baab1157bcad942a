"""What goes wrong on Windows: files that are open, pipes and code pages. The tests run on every system."""

import sqlite3
import subprocess
import sys
import threading

import pytest

from board import Unavailable
from board.store import files
from tests.support import IS_WINDOWS

WRITER = """
import sys
from board import Board
for number in range(40):
    Board(agent=sys.argv[1]).post("status", f"Step {number}.")
"""


def test_reads_beside_two_writers_all_succeed(project):
    project.run("init")
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, name], cwd=project.root) for name in ("Ana", "Ben")]
    counts = []
    while any(writer.poll() is None for writer in writers):
        counts.append(len(project.board().read(limit=0).posts))
    assert [writer.returncode for writer in writers] == [0, 0]
    assert counts == sorted(counts) and len(project.board().read(limit=0).posts) == 80


def test_a_post_waits_for_a_program_that_has_the_board_open(project, ana):
    ana.init()
    with open(project.file, "rb") as held:
        closer = threading.Timer(1.5, held.close)
        closer.start()
        ana.post("status", "Saved.")
        closer.cancel()
    assert "Saved." in project.text


@pytest.mark.skipif(not IS_WINDOWS, reason="only Windows refuses to replace an open file")
def test_a_board_that_stays_open_is_named_as_the_cause(project, ana, monkeypatch):
    ana.init()
    monkeypatch.setattr(files, "_BUSY_SECONDS", 0.1)
    with open(project.file, "rb"), pytest.raises(Unavailable, match="another program has it open"):
        ana.post("status", "Saved.")


def test_names_and_text_pass_through_pipes_as_utf8(project):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    project.run("post", "status", "-", "--as", "Zoë", "--to", "予約", input="Größe ✓")
    assert "Zoë → 予約 status: Größe ✓" in project.run("read", env=locale).stdout


def test_a_closed_pipe_is_no_failure(project, ana):
    ana.post("status", "Hello.")
    with project.start("read") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_an_old_sqlite_is_named_with_the_oldest_that_works(ana, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 33, 0))
    with pytest.raises(Unavailable, match=r"needs 3\.34 or later"):
        ana.post("status", "Hello.")
