"""A board on a file system whose locks and shared memory may not reach everyone who uses it."""

import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from board.store.mounts import doubtful_type
from tests.systems.sides import Side, race_for, works


@pytest.fixture
def mounted(project, tmp_path):
    """The project through FUSE."""
    (root := tmp_path / "mounted").mkdir()
    if not shutil.which("bindfs") or not works("bindfs", "--no-allow-other", project.root, root):
        pytest.skip("needs bindfs and /dev/fuse")
    yield Side("Ana", root)
    subprocess.run(["fusermount", "-uz", root], check=True)


def journal_mode(project):
    with closing(sqlite3.connect(project.file.with_name("board.md.sqlite"))) as db:
        return db.execute("PRAGMA journal_mode").fetchone()[0]


@pytest.mark.parametrize("is_made_outside", [False, True])
def test_each_agents_first_write_names_the_risk_and_the_log_is_not_used(project, mounted, is_made_outside):
    if is_made_outside:
        assert project.run("post", "status", "Here.", "--as", "Cy").stderr == ""
        assert journal_mode(project) == "wal"
    (warning,) = mounted.json("claim", "cart.py")["warnings"]
    assert "(fuse" in warning and "claims are refused on one side" in warning and 'remote = "origin"' in warning
    assert mounted.json("claim", "fares.py")["warnings"] == []
    assert warning in mounted.run("post", "status", "Here too.", "--as", "Ben").stderr
    assert journal_mode(project) == "delete"


def test_doctor_names_the_risk(project, mounted):
    mounted.run("init")
    assert "locks may not reach" in mounted.run("doctor", code=None).stdout
    assert "locks may not reach" not in project.run("doctor", code=None).stdout


@pytest.mark.parametrize("is_mounted_first", [False, True])
def test_one_side_claims_at_a_time(project, mounted, is_mounted_first):
    project.run("init")
    first, second = (mounted, project) if is_mounted_first else (project, mounted)
    first.run("claim", "cart.py", "--as", "Ana")
    assert "Another machine or mount" in second.run("claim", "fares.py", "--as", "Ben", code=5).stderr
    second.run("post", "status", "Posts still work.", "--as", "Ben")
    first.run("claim", "more.py", "--as", "Cy")

    (mark,) = project.file.parent.glob("*.turn-*")
    os.utime(mark.rename(f"{mark}-old"), (time.time() - 61,) * 2)
    second.run("claim", "cart.py", "--as", "Ben", code=3)
    second.run("claim", "fares.py", "--as", "Ben")


def test_two_sides_whose_locks_never_meet_have_at_most_one_winner(project, mounted):
    project.run("init")
    for number in range(3):
        sides = [
            project.start("claim", f"{number}.py", "--as", name, cwd=root)
            for name, root in (("Ana", project.root), ("Ben", mounted.root))
        ]
        assert [(side.communicate(), side.returncode)[1] for side in sides].count(0) <= 1
        for mark in project.file.parent.glob("*.turn-*"):
            mark.unlink()


@pytest.mark.slow
def test_on_one_mount_a_claim_has_one_winner(mounted):
    mounted.run("init")
    assert race_for("cart.py", [mounted]) == [0, 3, 3, 3, 3, 3]


@pytest.mark.parametrize(
    ("file_system", "is_doubtful"),
    [
        *[(name, True) for name in ("nfs4", "cifs", "smbfs", "9p", "virtiofs", "fakeowner", "fuse.sshfs", "vboxsf")],
        *[(name, False) for name in ("ext4", "apfs", "overlay", "tmpfs", "fuseblk", "fuse.fuse-overlayfs")],
    ],
)
def test_the_innermost_mount_decides(monkeypatch, file_system, is_doubtful):
    table = [("/", "nfs"), ("/src", "ext4"), ("/src", file_system), ("/src/ferry-old", "cifs")]
    mounts = [SimpleNamespace(mountpoint=os.path.abspath(folder), fstype=name, opts="rw") for folder, name in table]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    assert doubtful_type(os.path.abspath("/src/ferry/.agent")) == (file_system if is_doubtful else None)


def test_a_windows_share_is_doubtful():
    assert doubtful_type(r"\\server\projects\ferry") == "network share"
