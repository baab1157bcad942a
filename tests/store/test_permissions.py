"""Every copy of a board is as private as the board."""

import os
import stat

import pytest

from tests.support import needs_posix

pytestmark = needs_posix


def readable_by_others(project):
    copies = [path for path in project.root.rglob("*") if path.is_file() and b"Private" in path.read_bytes()]
    assert len(copies) >= 6
    return [path.name for path in copies if path.stat().st_mode & 0o044 and path.parent.stat().st_mode & 0o011]


@pytest.mark.parametrize("closed", ["file", "folder"])
def test_copies_old_and_new_follow_the_boards_mode(project, closed):
    ana = project.board("Ana")
    ana.post("status", "Private."), project.run("report"), ana.archive()
    request = ana.send("request", "Private too.", to="Ben")
    project.file.chmod(0o600) if closed == "file" else project.file.parent.chmod(0o700)

    ana.post("status", "More."), ana.export(request.id)
    project.write(project.file, project.text.replace("More.", "Edited."))
    ana.lint(fix=True), ana.archive(carry=True), project.run("report", "--output", "page.html")
    assert [name for name in readable_by_others(project) if closed == "file" or not name.endswith(".spare")] == []


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="needs root, to give a file any group")
def test_a_board_keeps_its_group_and_no_other_group_gets_a_copy(project, ana):
    ana.post("status", "Private.")
    os.chown(project.file, -1, 4242), project.file.chmod(0o640)
    ana.post("status", "More.")
    archive = ana.archive()
    assert (project.file.stat().st_gid, stat.S_IMODE(project.file.stat().st_mode)) == (4242, 0o640)
    assert [stat.S_IMODE(os.stat(path).st_mode) for path in (archive, f"{project.file}.sqlite")] == [0o600, 0o600]
