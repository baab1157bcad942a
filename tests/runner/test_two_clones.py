"""Runs in two clones drain one job."""

import pytest

from tests.support import Project

pytestmark = pytest.mark.slow


def test_each_task_lands_once_on_the_code_before_it_and_the_branch_is_always_green(job, project, tmp_path):
    project.share(tmp_path / "remote.git")
    project.settings("fetch_every = 1\n")
    job.plan("".join(f"{n}. Write `{n}.txt`{f' (after {n - 3}, {n - 4})' if n > 4 else ''}\n" for n in range(1, 13)))
    project.git("push", "-q", "origin", "main")
    remote, other = Project(tmp_path / "remote.git"), Project(tmp_path / "other")
    remote.git("config", "core.logAllRefUpdates", "true")
    other.git("clone", "-q", str(remote.root), ".")
    for clone in (project, other):
        clone.git("config", "board.push", "true")
    for n in range(1, 13):
        needs = f'cat {n - 3}.txt {n - 4}.txt || echo {n} >> "$OUT/lacked"' if n > 4 else "await prompt-4-1"
        mistake = f"test $TURN = 1 && echo broken > {n}.txt ||" if n % 5 == 0 else ""
        job.task(n, f'{needs}; pwd >> "$OUT/folders"; {mistake} echo {n} > {n}.txt')

    runs = [job.start("--agents", "2"), job.start("--agents", "2", cwd=other.root)]

    assert all("12 of 12 done" in job.finish(each) for each in runs)
    assert all(str(clone.root) in job.await_file("folders") for clone in (project, other))
    assert sorted(map(int, job.turns)) == sorted([*range(1, 13), 5, 10]) and not (job.out / "lacked").exists()
    assert len(project.board().read(kind="result", limit=0).posts) == 12
    steps = remote.git("reflog", "--format=%H", "board/plan").split()
    assert len(steps) > 12 and not remote.git("grep", "broken", *steps, check=False)
    for clone in (project, other):
        assert (
            clone.git("rev-parse", "board/plan") == steps[0]
            and len(clone.git("ls-tree", "board/plan").splitlines()) == 14
        )
