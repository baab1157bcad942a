"""Remakes watch.svg and report.png from a small job played through the library. Run: python docs/images/make.py"""

import io
import re
import shutil
import subprocess
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from board import Board

HERE = Path(__file__).parent
COLUMNS = 100
PLAIN = "161a22 ff7b72 6ed28c ecbe5a 78aaff d2a0fa 5ac8dc dee2ea"
BRIGHT = "6e7682 ffa096 8ce6a5 f5d278 a5b4ff f596d2 82e1d7 ffffff"


def play(root: Path) -> None:
    """Seventy minutes of work by four agents, ending now."""
    start = datetime.now().astimezone() - timedelta(minutes=70)

    def at(minute: float, name: str) -> Board:
        return Board(cwd=root, agent=name, clock=lambda: start + timedelta(minutes=minute))

    at(0, "Manager").init("Ferry Tickets")
    at(0, "Manager").join("Planning and review")
    at(1, "API Dev").join("Fares endpoint")
    at(2, "Web Dev").join("Booking form")
    plan = (
        "1. Fares by season\n2. The booking form\n3. Test a whole booking (after 2)\n4. Import last year's bookings\n"
    )
    plan += "5. Release (after 1, 3, 4)"
    fares, form, booking, old, _ = at(3, "Manager").tasks.add_plan(plan, job="fares")
    at(3, "API Dev").tasks.take(fares.id)
    at(3, "Web Dev").tasks.take(form.id)
    cents = at(3, "Manager").post("decision", "Fares are floats, in euros.")
    at(4, "API Dev").claim(["api/fares.py", "api/schema.py"], "fares by season", ttl="40m")
    at(5, "Web Dev").claim("web/booking/", "the form and its validation")
    sold_out = at(11, "Web Dev").post("question", "Which error does a sold-out crossing return?", to="API Dev")
    at(14, "Tester").join("End-to-end tests")
    at(15, "Tester").claim("tests/fixtures/", "a summer timetable", ttl="15m")
    at(16, "Tester").tasks.take(old.id)
    at(23, "Tester").tasks.fail(old.id, "The export has no prices before June.")
    at(24, "Web Dev").heartbeat()
    at(26, "API Dev").reply(sold_out.id, '409, with `{"code": "sold_out"}` and the next free crossing.')
    at(28, "Manager").post("decision", "Fares are whole cents: floats lost 1 cent on returns.", re=cents.id)
    staging = at(33, "Tester").post("blocker", "Staging has no timetable loaded.", to="API Dev")
    at(42, "Web Dev").heartbeat()
    at(46, "API Dev").release(["api/fares.py", "api/schema.py"], "add the vehicle fields", to="Web Dev")
    at(48, "API Dev").claim("api/routes.py", "wire up /fares", ttl="45m")
    at(51, "API Dev").resolve(staging.id, "Loaded the summer timetable.")
    at(52, "Tester").claim("tests/e2e/", "book, pay and cancel", ttl="40m")
    at(55, "Web Dev").tasks.done(form.id, "The form validates passengers and vehicles.")
    at(55, "Tester").tasks.take(booking.id)
    at(56, "Web Dev").release("web/booking/")
    at(58, "API Dev").post("question", "Do children under 4 travel free on night crossings too?", to="human")
    at(62, "Tester").post("blocker", "Paying fails: /fares still returns euros.", to="API Dev")
    at(68, "API Dev").post("status", "Switching /fares to cents now.")
    at(69, "Manager").heartbeat()


def draw_watch(root: Path) -> None:
    queue = ["board", "claim", "api/routes.py", "--wait", "--as", "Web Dev"]
    with subprocess.Popen(queue, cwd=root, stderr=subprocess.DEVNULL) as queued:
        while queued.poll() is None and not Board(cwd=root).status().waiting:
            time.sleep(0.1)
        tmux = ["tmux", "-u", "-f", "/dev/null", "-S", root / "tmux"]
        subprocess.run(
            [*tmux, "new-session", "-d", "-x", str(COLUMNS), "-y", "36", "-c", root, "board watch"], check=True
        )
        output = ""
        while "night crossings" not in output:
            time.sleep(1)
            output = subprocess.check_output([*tmux, "capture-pane", "-p", "-e", "-N"], encoding="utf-8")
        subprocess.run([*tmux, "kill-server"], check=True)
        queued.terminate()
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(Text.from_ansi(output.rstrip()))
    plain, bright = ([tuple(bytes.fromhex(colour)) for colour in row.split()] for row in (PLAIN, BRIGHT))
    theme = TerminalTheme(plain[0], plain[-1], plain, bright)
    svg = console.export_svg(title="board watch", theme=theme, unique_id="watch")
    svg = re.sub(r"\s*@font-face \{.*?\}|\s*<!--.*?-->", "", svg, flags=re.DOTALL)
    fonts = 'ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace'
    (HERE / "watch.svg").write_text(svg.replace("Fira Code, monospace", fonts), encoding="utf-8")


def draw_report(root: Path) -> None:
    subprocess.run(["board", "report", "--output", "report.html"], cwd=root, check=True)
    flags = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("google-chrome")
        browser = playwright.chromium.launch(executable_path=path, args=flags)
        page = browser.new_page(viewport={"width": 1000, "height": 800})
        page.goto((root / "report.html").as_uri())
        bottom = page.evaluate("document.getElementById('timeline').getBoundingClientRect().bottom")
        page.screenshot(
            path=HERE / "report.png", full_page=True, clip={"x": 0, "y": 0, "width": 1000, "height": bottom + 20}
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "ferry-tickets")
        (project / ".agent").mkdir(parents=True)
        play(project)
        draw_watch(project)
        draw_report(project)
