"""What a clone remembers in git's own folder, where no repository can put it and `git clean` does not reach."""

import os
from binascii import crc32
from contextlib import suppress

from board.git.folders import read_start
from board.store import files
from board.store.permissions import make_folders
from board.store.place import Place


def was_set_up(place: Place) -> bool:
    """Whether someone has run `board setup` in this clone."""
    return bool(_recall(place, "set-up"))


def note_setup(place: Place) -> None:
    _note(place, "set-up", "yes")


def declined_user_hooks(place: Place) -> bool:
    """Whether the last `board setup` in this clone had `--no-user`."""
    return os.path.exists(_no_user_path(place))


def note_user_hooks(place: Place, is_declined: bool) -> None:
    path = _no_user_path(place)
    with suppress(OSError):
        if is_declined:
            make_folders(os.path.dirname(path))
            files.replace(path, b"yes")
        else:
            os.unlink(path)


def _no_user_path(place: Place) -> str:
    # It grants nothing, so outside git it may lie beside the board.
    return _path(place, "no-user") or place.beside("no-user")


def clone_id(place: Place) -> str:
    """The random id that tells this clone from every other. Empty until `make_clone_id` has run."""
    return _recall(place, "id") or ""


def make_clone_id(place: Place) -> None:
    """Give the clone an id, unless it has one."""
    if not clone_id(place):
        _note(place, "id", os.urandom(3).hex())


def agreed_remote(place: Place) -> str | None:
    """The remote to which this board may be pushed unasked. Empty if there was one, and None if there never was."""
    return _recall(place, f"remote-of-{place.board_name}")


def note_agreed_remote(place: Place, remote: str) -> None:
    if agreed_remote(place) != remote:
        _note(place, f"remote-of-{place.board_name}", remote)


def last_taken_in(place: Place, branch: str = "") -> str | None:
    """The commit whose board was last merged into this one: of a spoke's branch, or else of the sync branch."""
    return _recall(place, _name_of_taken_in(place, branch))


def note_taken_in(place: Place, commit: str | None, branch: str = "") -> None:
    if commit and last_taken_in(place, branch) != commit:
        _note(place, _name_of_taken_in(place, branch), commit)


def landed_jobs(place: Place) -> dict[str, str]:
    """By name, the jobs whose work may not have been merged yet, each with the branch on which it started.

    The board forgets a job when it is archived.
    """
    lines = (_recall(place, "landed-jobs") or "").splitlines()
    return {job: branch for job, _, branch in (line.partition(" ") for line in lines)}


def note_landed_jobs(place: Place, jobs: dict[str, str]) -> None:
    if jobs != landed_jobs(place):
        _note(place, "landed-jobs", "".join(f"{job} {branch}\n" for job, branch in jobs.items()))


def run_lock(place: Place, job: str) -> str:
    """The lock that `board run` holds for as long as it runs this job."""
    return os.path.join(place.project.git_dir or "", "board", f"run-{place.board_name}-{crc32(job.encode()):08x}.lock")


def may_write_to_git(place: Place) -> bool:
    """Whether this process can change the repository. A sandbox may forbid that, whatever the modes say."""
    if place.project.git_dir is None:
        return False
    probe = os.path.join(place.project.git_dir, f"board-probe-{os.urandom(6).hex()}")
    try:
        os.mkdir(probe)
        os.rmdir(probe)
    except OSError:
        return False
    return True


def _name_of_taken_in(place: Place, branch: str) -> str:
    return f"taken-in-{place.board_name}-{crc32(os.fsencode(branch)):08x}"


def _recall(place: Place, name: str) -> str | None:
    path = _path(place, name)
    return read_start(path) if path and os.path.exists(path) else None


def _note(place: Place, name: str, value: str) -> None:
    """Store a value under this name. A sandbox may forbid that, and forgetting errs on the safe side."""
    if path := _path(place, name):
        with suppress(OSError):
            make_folders(os.path.dirname(path))
            files.replace(path, os.fsencode(value))


def _path(place: Place, name: str) -> str | None:
    return os.path.join(place.project.git_dir, "board", name) if place.project.git_dir else None
