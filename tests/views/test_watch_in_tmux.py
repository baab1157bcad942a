import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
from datetime import UTC, datetime, timedelta

import pytest

from tests.support import eventually
from tests.views.scene import set_scene

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")]
COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:[349][0-8]|10[0-7])[;m]")


class Terminal:
    """A shell in a tmux server of its own."""

    def __init__(self, folder, socket):
        self._socket = socket
        self.tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", str(folder), "sh")

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self._socket, *arguments]
        return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def screen_with(self, pattern):
        return eventually(lambda: re.search(pattern, screen := self.tmux("capture-pane", "-p")) and screen)

    def modes(self):
        return self.tmux("display-message", "-p", "alternate=#{alternate_on} cursor=#{cursor_flag}").strip()


@pytest.fixture
def terminal(project):
    # Not under tmp_path, which can be too long for the name of a socket.
    with tempfile.TemporaryDirectory() as folder:
        terminal = Terminal(project.root, f"{folder}/tmux")
        yield terminal
        terminal.tmux("kill-server")


def test_watch_follows_posts_and_the_window_and_gives_the_screen_back(project, terminal):
    terminal.press("board watch; echo ended=$?", "Enter")
    terminal.screen_with("There is no board")
    project.board("API Dev").post("question", "Do children travel free?", to="human")
    screen = terminal.screen_with("Needs you +1 .*\n.*Do children travel free")
    assert screen.startswith("board ferry")
    assert COLOUR.search(terminal.tmux("capture-pane", "-p", "-e"))
    assert terminal.modes() == "alternate=1 cursor=0"

    terminal.press("a", "Yes, [all].", "Enter")
    terminal.screen_with("Posted answer")
    assert [post.body for post in project.board("API Dev").inbox().posts] == ["Yes, [all]."]

    terminal.press("d", "Half a thought")
    terminal.tmux("resize-window", "-x", "200", "-y", "40")
    terminal.screen_with("(?s)Needs you .*│.*Half a thought")

    terminal.press("C-c")
    screen = terminal.screen_with("ended=0")
    assert "Needs you" not in screen
    assert "Not sent (Record a decision):\nHalf a thought" in screen
    assert "Traceback" not in screen
    assert terminal.modes() == "alternate=0 cursor=1"


def test_a_lead_back_from_an_hour_away_sees_all_on_the_first_screen_and_mends_it(project, clock, terminal):
    clock.time = datetime.now(UTC) - timedelta(hours=1)
    asked = set_scene(project, clock)
    terminal.press("board watch", "Enter")
    screen = terminal.screen_with("space answer  r resolve")
    question, failure = (
        ("Cents or euros?", "I meant in the export."),
        ("No locale data here.", "Only de_DE is missing."),
    )
    for text in (*question, *failure, "Cy has gone", "A day has 60*60*12 seconds.", "Export to CSV and to PDF"):
        assert text in screen

    terminal.press("Space", "Cents.", "Enter")
    terminal.screen_with("Needs you  2")
    terminal.press("Space", "Use the C locale.", "Enter")
    terminal.screen_with("Needs you  1")
    terminal.press("Space", "Enter")
    terminal.screen_with("(?s)Needs you · nothing.*o redo")
    terminal.press("o", "It has 24 hours.", "Enter")
    terminal.screen_with("1 of 7 done")
    terminal.press("Down", "Down", "Down", "s", "Export to CSV", "C-j", "Export to PDF", "Enter")
    terminal.screen_with(r"5b +ready +Export to CSV .*\n 5c +waiting +Export to PDF")

    tasks = {task.label: task for task in project.board().tasks.list()}
    assert [tasks[label].state for label in ("2", "3", "4", "5")] == ["ready", "ready", "ready", "cancelled"]
    assert set(tasks["7"].after) == {tasks["5c"].id, tasks["6"].id}
    assert project.board("Ana").wait(asked.id).posts[-1].body == "Cents."


def test_watch_honours_no_color_and_can_be_suspended(project, terminal):
    project.board("API Dev").post("blocker", "Staging is down", to="human")
    terminal.press("NO_COLOR=1 board watch", "Enter")
    terminal.screen_with("Staging is down")
    assert not COLOUR.search(terminal.tmux("capture-pane", "-p", "-e"))

    terminal.press("C-z")
    terminal.screen_with("Stopped")
    assert terminal.modes() == "alternate=0 cursor=1"
    terminal.press("fg", "Enter")
    assert "Stopped" not in terminal.screen_with("Staging is down")


@pytest.mark.parametrize("has_notifier", [True, False])
def test_a_new_question_rings_and_reaches_the_desktop_and_the_users_command(project, terminal, has_notifier):
    notifier = project.write("bin/notify-send", f'#!/bin/sh\necho "$@" > notified; exit {int(not has_notifier)}\n')
    notifier.chmod(0o755)
    project.board("Ana").join()
    terminal.tmux("pipe-pane", f"cat > {shlex.quote(str(project.root / 'raw'))}")
    terminal.press("PATH=\"$PWD/bin:$PATH\" board watch --exec 'cat > event; echo $PPID > pid'", "Enter")
    terminal.screen_with("Agents 1")
    project.board("Ana").post("question", "A secret?", to="human")

    def written(name):
        return eventually(lambda: (project.root / name).exists() and (project.root / name).read_text(errors="replace"))

    assert written("notified") == "--app-name=board board A question needs you\n"
    assert json.loads(written("event"))["post"]["body"] == "A secret?"
    sequence = "\x1bPtmux;\x1b\x1b]9;board: A question needs you. Ana: A secret?\x07"
    eventually(lambda: "\x07" in written("raw").replace(sequence, "") and (sequence in written("raw")) != has_notifier)
    os.kill(int(written("pid")), signal.SIGTERM)
    eventually(lambda: terminal.modes() == "alternate=0 cursor=1")


def test_status_and_read_on_a_terminal_keep_brackets(project, terminal):
    project.board("Web Dev").post("question", "Who has app/[id]/page.tsx?", to="API Dev")
    terminal.press("board status; board read; echo ended=$?", "Enter")
    screen = terminal.screen_with("ended=0")
    assert screen.count("Who has app/[id]/page.tsx?") == screen.count("Web Dev → API Dev") == 2
