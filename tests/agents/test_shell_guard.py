"""The hooks before and after a shell command, in a real repository."""

import os

import pytest

from board.hosts.shell_words import may_be_risky_git, may_write
from tests.agents.shell import lines, refusal, run

FILES = ("api/routes.py", "api/my fares.py", "web/page.py", "docs/guide.md")


@pytest.fixture
def me(project, agent, ana):
    """Ana holds `api/routes.py`, `api/my fares.py` and `docs/`, and has changed the first and added to the last."""
    for path in FILES:
        project.write(path, "one\n")
    project.write(".gitignore", "*.pyc\n")
    project.commit()
    ana.claim([*FILES[:2], "docs/"])
    project.write("api/routes.py", "Ana's\n"), project.write("docs/new.md", "Ana's\n")
    project.write("web/page.py", "mine\n"), project.write("docs/cache/a.pyc", "")
    session = agent().start()
    assert refusal(session, "ls") is None
    return session


HARMFUL = r"""
echo x > api/routes.py
echo x >>api/routes.py 2>&1
make &> ./docs/build.md
sed -i s/a/b/ api/routes.py
sed -Ei.bak -e s/a/b/ web/page.py "api/my fares.py"
sed -i '' s/a/b/ api/my\ fares.py
sed --in-place s/a/b/ */rou*.py
echo x | sudo tee -a api/routes.py
rm -f -- api/routes.py
rm -rf api
rm -r .
mv api/routes.py web/
mv web/page.py api/routes.py
cp web/page.py docs
cp -t docs web/page.py
cp /nowhere/yet api/routes.py
cd api && X=1 /bin/rm routes.py
cd web; cd ../api || exit; echo x > routes.py
(cd web) && rm api/routes.py
cd api && sh -c 'true; bash -lc "rm routes.py"'
if true; then rm api/routes.py; fi
cat > api/routes.py <<EOF⏎x⏎EOF
cat <<'EOF' | tee api/routes.py⏎x⏎EOF
git rm api/routes.py
git mv api/routes.py api/r.py
git checkout -- "api/my fares.py"
git checkout HEAD api/routes.py
git -C api restore routes.py
git reset --hard
git reset -q --hard HEAD
git clean -fd
git stash
git stash push -m wip
git stash -u -- docs
git checkout .
git checkout -f
git restore .
cd api; git restore --staged --worktree .
git checkout -b api
git switch --detach
timeout 30 git reset --hard
timeout -s KILL 5 nice -n 5 rm api/routes.py
sudo -u root env -u X Y=1 stdbuf -oL rm api/routes.py
env -C api sh -c 'rm routes.py'
flock -w 3 /tmp/lock -c 'git stash'
uv run --with x git stash
time git stash
eval "rm api/routes.py"
cd "$(git rev-parse --show-toplevel)" && git reset --hard
cd web && cd $(git rev-parse --show-toplevel)/api && rm routes.py
rm "$PWD/api/routes.py"
git --no-optional-locks reset --hard
git -c color.ui=never --literal-pathspecs -C web -C .. --no-pager stash
git pull --rebase --autostash
git -c rebase.autoStash=true pull -r
git merge --autostash other
git rebase --autostash HEAD
git commit -am "All of it"
git add -A && git commit -m x
git add . ; git commit
git commit api -m "$(cat <<EOF⏎Words⏎EOF⏎)"
"""
HARMLESS = r"""
cat api/routes.py > /tmp/copy; grep -n x api/routes.py 2>/dev/null
sed -n 1p api/routes.py | tee web/out.txt
sed -e s/i/x/ api/routes.py
sed -i s,api/routes.py,x, web/page.py
cp api/routes.py web/
cp -n web/page.py api/routes.py
wc < api/routes.py
echo 'rm api/routes.py; git reset --hard' "> api/routes.py"
cat > web/notes.md <<EOF⏎rm api/routes.py⏎git reset --hard⏎EOF
echo x # > api/routes.py
f() { rm api/routes.py; }
rm "api/*.py" api
rm -rf docs/cache docs/absent.md
cd web && rm api/routes.py
cd "$THERE" && rm api/routes.py
rm $DIR/api/routes.py
rm api/routes.py 'unclosed
[[ a > api/routes.py ]]
board claim api/routes.py --wait && rm api/routes.py
git diff api/routes.py; git log --grep 'reset --hard'; git stash list
git reset; git reset --soft HEAD
git restore --staged api/routes.py
git rm --cached api/routes.py
git checkout web
cd web && git checkout . && git clean -fd
git clean -nd
command -v rm api/routes.py
timeout 5 echo rm api/routes.py
env -C web rm api/routes.py
cd "$(git rev-parse --show-toplevel)/web" && git checkout .
cd "$(dirname "$0")" && git reset --hard
git --git-dir=/elsewhere/.git reset --hard
git -c rebase.autoStash=true pull --rebase --no-autostash
git -c rebase.autoStash=true pull --no-rebase
git stash push -- web/page.py
git add -A
git add web && git commit -m "not api/routes.py"
git commit -m x -- web/page.py
git commit -a --dry-run
git -C /elsewhere reset --hard
"""


def test_what_plainly_harms_anothers_work_is_refused(me):
    assert [line for line in lines(HARMFUL) if "Ana" not in (refusal(me, line) or "")] == []


@pytest.mark.parametrize("link", [" && true", " && true > /dev/null", " | cat", "; true"])
def test_a_long_chain_hides_nothing(me, link):
    assert "Ana" in refusal(me, "rm api/routes.py" + link * 1500)


def test_all_else_goes_ahead(me):
    assert {line: why for line in lines(HARMLESS) if (why := refusal(me, line))} == {}


def test_nothing_is_refused_to_an_agent_that_is_alone(me, ana):
    ana.leave()
    assert [line for line in lines(HARMFUL) if refusal(me, line)] == []


def test_the_usual_command_needs_no_parser():
    usual = ["pytest -q api/routes.py 2>&1 | tail", "sed -i s/a/b/ web/page.py > log", "git status"]
    assert not any(may_be_risky_git(line) or may_write(line, "/", ["api/routes.py", "docs/"]) for line in usual)


@pytest.mark.parametrize("command", ["git reset --hard", "git stash", "git commit -am x"])
def test_the_narrower_command_is_let_through_and_spares_the_others_work(project, me, command):
    narrower = refusal(me, command).partition("own files: ")[2].partition(" | ")[0]
    run(me, narrower)
    assert project.git("status", "--porcelain").split() == ["M", "api/routes.py", "??", "docs/new.md"]


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_a_commit_of_what_another_has_staged_is_refused(project, me, agent, host):
    project.git("add", "api")
    other = agent(host).start()
    assert "would commit Ana's changes to api/routes.py" in refusal(other, "git commit -m x")
    assert refusal(other, "git restore --staged api && git commit -m x") is None


def test_released_work_is_guarded_until_it_is_committed(project, me, ana):
    ana.release()
    assert "Ana's changes" in refusal(me, "git reset --hard") and "Ana's changes" in refusal(me, "rm api/routes.py")
    project.commit()
    project.write("api/routes.py", "somebody's\n")
    assert refusal(me, "git reset --hard") is None


def test_my_own_worktree_is_mine_to_reset(project, me, agent, tmp_path):
    project.git("worktree", "add", "-q", str(tmp_path / "other"))
    (tmp_path / "other/api/routes.py").write_text("stray\n")
    assert refusal(agent(cwd=tmp_path / "other").start(), "git reset --hard; git checkout api/routes.py") is None


def test_a_hold_that_is_taken_later_is_guarded_too(me, agent):
    assert agent().start().refusal("web/page.py") is None
    assert "editing it now" in refusal(me, "rm web/page.py")


@pytest.mark.parametrize("path", ["api/routes.py", "docs/guide.md"])
def test_both_are_told_of_what_a_script_changed(project, me, ana, path):
    project.write("format.sh", f"echo formatted >> {path}")
    assert "changed" not in run(me, "echo x >> web/page.py")
    assert f"{path}, which Ana holds, changed while your command ran" in run(me, "sh format.sh")
    ana.heartbeat()
    assert any(f"{path}, which you hold, changed while a command of {me.name} ran" in each for each in project.notices)
    assert "changed" not in run(me, "true")


@pytest.mark.parametrize("how", ["edit", "command", "neither"])
def test_the_holders_own_change_is_no_news(project, me, agent, how):
    holder = agent().start()
    assert holder.refusal("web/page.py") is None

    def change():
        if how == "command":
            run(holder, "echo more >> web/page.py")
            return
        assert holder.refusal("web/page.py" if how == "edit" else "web/other.py") is None
        os.truncate(project.root / "web/page.py", 1)

    assert ("changed while" in run(me, "true", meanwhile=change)) == (how == "neither")
    assert ("which you hold" in (holder.after_tool() or "")) == (how == "neither")


WRITING_THE_BOARD = r"""
echo 'A: Yes' >> .agent/temp/board.md
cd .agent/temp && printf 'A: Yes' | tee -a board.md
cat >> .agent/temp/board.md <<EOF⏎A: Yes⏎EOF
sed -i '/Q for human/a A: Yes' .agent/*/board.md
perl -pi.bak -e 's/No/Yes/' .agent/temp/board.md
cp web/page.py .agent/temp/board.md
mv web/page.py .agent/temp/board.md
dd if=web/page.py of=.agent/temp/board.md
truncate -s 0 .agent/temp/board.md
rm .agent/temp/board.md
board claim a.py && echo 'A: Yes' >> .agent/temp/board.md
"""
READING_THE_BOARD = r"""
cat .agent/temp/board.md > /dev/null
cp .agent/temp/board.md copy.md
sed -n 1,9p .agent/temp/board.md > top.txt
perl -ne print .agent/temp/board.md
dd if=.agent/temp/board.md of=copy.md
echo x > web/board.md
"""


def test_the_board_is_not_written_through_the_shell_even_by_an_agent_that_is_alone(me, ana):
    ana.leave()
    assert [line for line in lines(READING_THE_BOARD) if refusal(me, line)] == []
    assert [line for line in lines(WRITING_THE_BOARD) if "board post" not in (refusal(me, line) or "")] == []
