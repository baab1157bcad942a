"""Many writers, killed writers, full disks and stuck locks."""

import errno
import os
import stat
import subprocess
import sys
import threading

import locket
import pytest

from board import Unavailable
from board.document.parse import Document
from board.store import files, locks

PRIVATE = {".gitignore", "board.md", "board.md.lock", "board.md.sqlite", "board.md.sqlite-wal", "board.md.sqlite-shm"}
POSTER = """
import sys
from board import Board
for number in range(int(sys.argv[2])):
    Board(agent=sys.argv[1]).post("status", f"{sys.argv[1]} says {number}")
"""
DIES_AT = """
import os, sys
from board import Board
from board.store import files
from board.store import snapshot
owner, name, when = {"files": files, "os": os, "snapshot": snapshot.Snapshot}[sys.argv[1]], sys.argv[2], sys.argv[3]
real = getattr(owner, name)
def die(*arguments, **options):
    if when == "after":
        real(*arguments, **options)
    os._exit(9)
board = Board(agent="Doomed")
board.status()
setattr(owner, name, die)
board.post("status", "last words")
"""


def posters(project, count, each):
    command = [sys.executable, "-c", POSTER]
    return [subprocess.Popen([*command, f"agent-{n}", str(each)], cwd=project.root) for n in range(count)]


def bodies(project, **options):
    return [post.body for post in project.board().read(limit=0, **options).posts]


@pytest.mark.slow
def test_sixteen_processes_post_at_once_and_a_reader_never_sees_half_a_file(project):
    project.settings("lock_timeout = 120")
    running, reads = posters(project, 16, 50), 0
    while any(process.poll() is None for process in running):
        if project.file.exists():
            document = Document(files.read(str(project.file)))
            assert [head.id for head in document.heads] == list(document.format_comment.heads)
            assert document.sections[-1].name == "Claims"
            reads += 1
        threading.Event().wait(0.1)
    assert reads and [process.returncode for process in running] == [0] * 16
    assert sorted(bodies(project)) == sorted(f"agent-{n} says {i}" for n in range(16) for i in range(50))
    assert project.text.count("# Agent Communication Board") == 1
    assert project.board().lint(strict=True).findings == []


def test_threads_can_share_one_board_object(project):
    board = project.board("Ana")
    threads = [threading.Thread(target=board.post, args=("status", f"thread {n}")) for n in range(12)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(bodies(project)) == sorted(f"thread {n}" for n in range(12))


@pytest.mark.parametrize(
    ("step", "lands"),
    [
        ("files read_if_there after", False),
        ("os fsync before", False),
        ("os fsync after", False),
        ("os replace before", False),
        ("os replace after", True),
        ("os link after", True),
        ("snapshot save_version after", True),
    ],
)
def test_a_killed_writer_leaves_the_old_board_or_the_new(project, step, lands):
    project.board("Ana").post("status", "first")
    assert subprocess.run([sys.executable, "-c", DIES_AT, *step.split()], cwd=project.root).returncode == 9
    project.board("Ana").post("status", "next")
    assert bodies(project) == ["first", *["last words"] * lands, "next"]
    assert project.board().lint(strict=True).ok
    assert set(os.listdir(project.file.parent)) <= PRIVATE


def test_a_full_disk_loses_nothing(project, monkeypatch):
    board = project.board("Ana")
    board.post("status", "first")
    before = project.text

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(Unavailable, match=r"temp: No space left"):
        patch.setattr(os, "fsync", full)
        board.post("question", "never lands")
    assert project.text == before and set(os.listdir(project.file.parent)) <= PRIVATE
    board.post("status", "next")
    assert bodies(project) == ["first", "next"] and board.status().questions == []


def test_a_lock_held_elsewhere_is_a_bounded_wait_and_readers_go_on(project):
    project.board("Ana").post("status", "first")
    project.settings('lock_timeout = "0.2s"')
    with locket.lock_file(f"{project.file}.lock"):
        assert "held the lock" in project.run("post", "status", "x", "--as", "Ben", code=5).stderr
        assert "first" in project.run("read").stdout


def test_a_file_system_without_locks_is_named(project, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(locket, "_lock_file_non_blocking", refuse)
    with pytest.raises(Unavailable, match="No locks available"):
        project.board("Ana").post("status", "x")


def test_a_rename_that_fails_a_few_times_is_retried(project, monkeypatch):
    project.board("Ana").post("status", "first")
    real, refusals = os.replace, [PermissionError(errno.EACCES, "in use")] * 3

    def flaky(source, target):
        if refusals:
            raise refusals.pop()
        real(source, target)

    monkeypatch.setattr(os, "replace", flaky)
    project.board("Ana").post("status", "second")
    assert not refusals and bodies(project) == ["first", "second"]


def test_an_edit_during_a_write_is_kept(project, monkeypatch):
    project.board("Ana").post("status", "first")
    real, edits = os.fsync, ["\n**Ben — 2026-03-02 10:00**\nDecision: written meanwhile\n"]
    monkeypatch.setattr(os, "fsync", lambda file: (edits and project.handwrite(edits.pop()), real(file)))
    project.board("Ana").post("status", "second")
    assert bodies(project) == ["first", "written meanwhile", "second"]


def test_an_edit_of_the_same_size_is_noticed(project):
    board = project.board("Ana")
    project.write(project.file, "## Claims\n\n**Ben — 2026-03-02 10:00**\n📌 CLAIM: `a.py`\n")
    board.post("status", "first")
    project.write(project.file, project.text.replace("a.py", "b.py"))
    assert [list(claim.paths) for claim in board.status().claims] == [["b.py"]]


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks and modes")
def test_a_symlink_and_a_mode_stay(project, tmp_path):
    project.board("Ana").post("status", "first")
    real = project.file.rename(tmp_path / "shared.md")
    project.file.symlink_to(real)
    real.chmod(0o664)
    project.run("post", "status", "second", "--as", "Ana")
    assert project.file.is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o664
    assert "second" in real.read_text(encoding="utf-8")


def test_two_archives_on_one_day_while_others_post(project):
    project.settings("lock_timeout = 120")
    project.board("Ana").post("status", "first")
    running = posters(project, 4, 25)
    paths = [project.json("archive")["path"] for _ in range(2)]
    assert [process.wait() for process in running] == [0] * 4
    assert len(set(paths)) == 2 and all(map(os.path.isfile, paths))
    expected = ["first", *(f"agent-{n} says {i}" for n in range(4) for i in range(25))]
    assert sorted(bodies(project, archived=True)) == sorted(expected)
    assert project.board().lint(strict=True).ok


@pytest.mark.parametrize("damage", [None, b"", b"not a database" * 500, "half"])
def test_losing_the_sidecar_loses_no_post(project, damage):
    project.run("post", "question", "first", "--as", "Ana")
    sidecar = project.file.with_name("board.md.sqlite")
    data = sidecar.read_bytes()
    if damage is None:
        sidecar.unlink()
    else:
        sidecar.write_bytes(data[:5000] + b"\xff" * (len(data) - 5000) if damage == "half" else damage)
    assert [post["body"] for post in project.json("status")["questions"]] == ["first"]
    project.run("post", "status", "second", "--as", "Ana")
    assert bodies(project) == ["first", "second"]


def test_reading_and_posting_work_where_the_sidecar_cannot_be_written(project):
    project.run("post", "status", "first", "--as", "Ana")
    sidecar = project.file.with_name("board.md.sqlite")
    sidecar.unlink()
    sidecar.mkdir()
    project.run("post", "status", "second", "--as", "Ana")
    assert [post["body"] for post in project.json("read")["posts"]] == ["first", "second"]


def test_a_board_that_cannot_be_written_names_its_folder(project):
    project.write(".agent/temp", "a file in the folder's place")
    assert os.path.join(".agent", "temp") in project.run("post", "status", "x", "--as", "Ana", code=5).stderr


@pytest.mark.slow
def test_a_board_over_the_limit_is_refused_and_can_still_be_archived(project):
    project.board("Ana").post("question", "first")
    project.handwrite("\n" + ("x" * 1024 * 1024 + "\n") * 64)
    for command in (["post", "status", "x", "--as", "Ana"], ["status"], ["lint"]):
        assert "board archive" in project.run(*command, code=5).stderr
    assert os.path.getsize(project.json("archive", "--carry")["path"]) > 64 * 1024 * 1024
    assert [post.body for post in project.board().status().questions] == ["first"]


@pytest.mark.skipif(os.name == "nt", reason="Windows deletes no open file")
def test_deleting_a_held_lock_lets_no_second_writer_in(project):
    project.board("Ana").post("status", "first")
    project.settings('lock_timeout = "0.2s"')
    lock = f"{project.file}.lock"
    with locks.locked_for_writing(lock, timeout=1):
        os.unlink(lock)
        assert "held the lock" in project.run("post", "status", "x", "--as", "Ben", code=5).stderr
    project.board("Ben").post("status", "second")
    assert bodies(project) == ["first", "second"]
