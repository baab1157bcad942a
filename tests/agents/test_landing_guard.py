"""What the guards refuse so that only a clone's owner chooses what runs, and only a landing moves a job's branch."""

import os
from pathlib import Path

import pytest

from board.hosts.shell_words import may_change_landing
from tests.agents.shell import lines, refusal, run


@pytest.fixture
def me(project, agent, ana, clock, tmp_path):
    """Is alone, and has a cached verdict for its commands. The job `fares` is on the board."""
    project.write("src/a.py", "one\n"), project.commit()
    ana.tasks.add_plan("- [ ] One\n", job="fares"), ana.leave()
    project.git("update-ref", "refs/heads/board/fares", "HEAD")
    project.git("init", "-q", str(tmp_path / "scratch"))
    project.git("worktree", "add", "-q", str(tmp_path / "linked"))
    # No verdict is used while another agent was seen as late as it was cached.
    clock.advance(seconds=5)
    session = agent().start()
    assert refusal(session, "ls") is None
    return session


CHANGING_SETTINGS = r"""
git config board.check true
git config board.check ''
git config board.check "$CHECK"
git config board.check --get
git config --local Board.Check true
git config --global board.fares.prepare true
git config --system board.land main
git config --worktree --type bool board.push true
git config --file other.cfg board.check true
git config -f .git/config --add board.checkTimeout 1
git config --unset board.check
git config --unset-a board.check
git config --replace-all board.check true
git config --remove-section board
git config --rem board.fares
git config --rename-section board old
git config --rename-section mine board
git config -e
git config --global --edit
git config --fil .git/config --edit
git config set board.check true
git config set --global --comment why board.check true
git config unset --all board.check
git config remove-section board
git config rename-section mine BOARD
git config edit
git config include.path ../mine.cfg
git config --global --add includeIf.gitdir:/.path mine.cfg
git config --unset include.path
git -C src -c a.b=c --no-pager config board.check true
git -C ../linked config board.check true
git -C ../scratch config --global board.check true
git -C "$REPO" config board.check true
git --git-dir=.git config board.check true
GIT_DIR=.git git config board.check true
cd .git && /usr/bin/git con"fig" 'board'.check true
timeout 5 env A=1 sh -c 'git config board.check true'
board claim a.py && git config board.check true
echo '[board]' >> .git/config
cd .git; printf x | tee -a config
sed -i /check/d .git/config
cp /tmp/mine .git/config
rm .git/config
cd ../linked && echo x >> "$(git rev-parse --git-common-dir)/config"
echo x >> ~/.gitconfig
echo x >> "$HOME/.config/git/config"
"""
LEAVING_SETTINGS = r"""
git config board.check
git config --global --type bool board.push
git config --get board.check true
git config --get-regexp board x
git config --list --show-origin
git config get --all board.check
git config include.path
git config user.name board.check
git config set boardgame.size 3
git config --remove-section alias
git config -f .gitmodules --edit
git -C ../scratch config board.check true
cd ../scratch && echo x >> .git/config
git commit -m 'git config board.check true'
cat .git/config > copy; cp .git/config src/config
echo x >> .git/info/exclude
"""
MOVING = r"""
git branch -f board/fares HEAD
git branch -D old board/fares
git branch -m board/fares mine
git branch -M mine board/fares
git branch -C main board/fares
git update-ref -m why refs/heads/board/fares HEAD
git update-ref -d refs/heads/board/fares
git push . HEAD:board/fares
git push origin +main:refs/heads/board/fares
git push origin :board/fares
git push --delete origin board/fares
git push -f origin board/fares
git fetch . main:board/fares
git fetch origin '+refs/heads/*:refs/heads/*'
git pull origin main:board/fares
git checkout -B board/fares
git -C ../linked switch -C board/fares main
git worktree add -B board/fares ../new
git rebase main board/fares
"""
CHECKING_OUT = r"""
git switch board/fares
git checkout -q board/fares
git checkout board/fares --
git checkout --track origin/board/fares
git worktree add ../new board/fares
git symbolic-ref HEAD refs/heads/board/fares
"""
LEAVING_THE_BRANCH = r"""
git merge board/fares
git rebase board/fares
git pull . board/fares
git switch -c mine board/fares
git checkout -B mine board/fares
git checkout --detach board/fares
git checkout board/fares -- src/a.py
git checkout board/fares src/a.py
git worktree add -b mine ../new board/fares
git worktree add --detach ../new board/fares
git branch -f mine board/fares
git branch -c board/fares mine
git branch --contains board/fares
git branch --list 'board/*'
git update-ref refs/heads/mine board/fares
git push -u origin board/fares
git push origin board/fares:review
git fetch origin board/fares
git fetch origin '+refs/heads/*:refs/remotes/origin/*'
git branch -D board/no-job
git -C ../scratch branch -D board/fares
"""


@pytest.mark.parametrize(
    ("refused", "way"),
    [(CHANGING_SETTINGS, "Only a person"), (MOVING, "board task done"), (CHECKING_OUT, "git merge board/fares")],
    ids=["settings", "moving", "checking out"],
)
def test_it_is_refused_to_an_agent_that_is_alone(me, refused, way):
    assert [line for line in lines(refused) if way not in (refusal(me, line) or "")] == []


def test_all_else_goes_ahead(me):
    harmless = [*lines(LEAVING_SETTINGS), *lines(LEAVING_THE_BRANCH)]
    assert {line: why for line in harmless if (why := refusal(me, line))} == {}


def test_the_way_that_a_refusal_gives_works(project, me):
    run(me, refusal(me, "git switch board/fares").partition("your own: ")[2].partition(" | ")[0])
    assert project.git("branch", "--show-current") == "NAME"


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_no_edit_tool_writes_gits_config(project, me, agent, tmp_path, host):
    session = agent(host, cwd=tmp_path / "linked").start()
    for file in (project.root / ".git/config", Path(os.environ["HOME"], ".gitconfig")):
        assert "Only a person" in session.refusal(file) and "Only a person" in session.refusal(file, whole=True)
    assert session.refusal(tmp_path / "scratch/.git/config") is None and session.refusal("src/config") is None


def test_powershell_is_refused_too(me):
    for command in ("git config board.check true", r"Add-Content -Path .git\config x"):
        assert "Only a person" in me.refusal("", tool_name="PowerShell", tool_input={"command": command})


def test_the_usual_command_needs_no_parser():
    usual = ["git merge board/fares", "git push", "cat config", "sed -i s/a/b/ config.py", "board task next"]
    assert not any(may_change_landing(line, "/") for line in usual)
