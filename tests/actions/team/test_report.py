import os
from pathlib import Path

import pytest

from board import InvalidInput
from board.actions.team.report import make_report, save_page
from board.views.report.page import report_page
from tests.support import IS_WINDOWS, context_of

SECRET = "sk-live-4f9a8b7c6d5e"


def page(board, file=None):
    return report_page(make_report(context_of(board), file))


def test_the_default_page_lies_beside_the_board_where_git_ignores_it(project):
    project.board("API Dev").post("status", "Fares are live")
    path = Path(project.json("report")["path"])
    assert path == project.file.with_name("board.md.html")
    assert "Fares are live" in path.read_text(encoding="utf-8")
    assert project.git("status", "--porcelain") == ""


def test_a_dash_prints_the_page_as_utf8_and_writes_no_file(project):
    project.board("API Dev").post("status", "Fähre → 港")
    shown = project.run("report", "-o", "-", env={"PYTHONIOENCODING": "ascii"}).stdout
    assert shown.startswith("<!doctype html>")
    assert "Fähre → 港" in shown
    assert not list(project.root.rglob("*.html"))


def test_an_archive_is_shown_as_of_its_newest_post(project, clock):
    board = project.board("API Dev", clock)
    board.claim("api/", ttl="30m")
    clock.advance(minutes=5)
    board.post("question", "Lunch?", ttl="1h")
    newest = clock()
    archive = board.archive(carry=True)
    clock.advance(days=30)
    report = make_report(project.context(clock=clock), archive)
    assert (report.time, len(report.claims), len(report.open_posts)) == (newest, 1, 1)
    live = make_report(project.context(clock=clock))
    assert (live.claims, live.open_posts) == ([], [])
    assert 'class="command"' not in report_page(report)
    assert project.run("report", str(archive)).stdout == f"Wrote {archive.stem}.report.html\n"


def test_the_page_never_replaces_a_board_an_archive_or_a_private_file(project):
    board = project.board("API Dev")
    board.post("status", "old")
    archive = board.archive()
    # On Windows it takes a privilege to make a symbolic link.
    (os.link if IS_WINDOWS else os.symlink)(project.file, project.root / "link.html")
    os.link(archive, project.root / "hard.html")
    before, report = (project.text, archive.read_bytes()), make_report(context_of(board))
    for output in (
        project.file,
        archive,
        "link.html",
        "hard.html",
        f"{project.file}.sqlite",
        ".agent/archive/board-1.md",
    ):
        with pytest.raises(InvalidInput, match=r"--output report\.html"):
            save_page(context_of(board), report, "page", output)
    assert (project.text, archive.read_bytes()) == before


@pytest.mark.skipif(os.name == "nt", reason="needs file modes")
def test_the_page_is_no_easier_to_read_than_the_board(project):
    board = project.board("API Dev")
    board.init()
    project.file.chmod(0o600)
    saved = save_page(context_of(board), make_report(context_of(board)), "page", "out/report.html")
    assert os.stat(saved).st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        ((), 5, "There is no board"),
        (("nowhere.md",), 5, "Cannot read"),
        (("notes.md",), 2, "is not a board"),
        (("binary.md",), 5, "NUL"),
        (("handwritten.md", "-o", "."), 5, "Cannot write"),
        (("handwritten.md", "-o", "-", "--json"), 2, "does not go with"),
    ],
)
def test_bad_input_gives_one_line(project, arguments, code, said):
    project.write("notes.md", "# Notes\n")
    project.write("binary.md", b"\0\1")
    project.write("handwritten.md", "## Status Updates\n")
    [line] = project.run("report", *arguments, code=code).stderr.splitlines()
    assert said in line


def test_an_empty_board_has_a_page(project):
    project.board().init("Ferry <Tickets>")
    shown = page(project.board())
    assert "<h1>Ferry &lt;Tickets&gt;</h1>" in shown
    assert '<p class="card empty">No posts.</p>' in shown


def test_lost_posts_are_in_the_page_and_redacted_text_is_not(project):
    board = project.board("API Dev")
    leak = board.claim("api/", f"with the key {SECRET}")
    stale = project.text
    board.redact(leak.id, "an API key")
    project.write(project.file, stale)
    shown = page(project.board())
    assert "an API key" in shown
    assert SECRET not in shown


@pytest.mark.parametrize("later_archives", [0, 2])
def test_an_old_copy_of_an_archive_does_not_bring_redacted_text_back(project, later_archives):
    board = project.board("API Dev")
    leak = board.post("decision", f"Use the key {SECRET}")
    old = project.write("old.md", board.archive().read_bytes())
    board.redact(leak.id, "an API key")
    for _ in range(later_archives):
        board.archive()
    shown = page(board, old)
    assert "(redacted)" in shown
    assert SECRET not in shown


def test_redacting_leaves_no_escaped_secret_in_the_default_page(project):
    board = project.board("API Dev")
    leak = board.post("status", f'Set key="{SECRET}"')
    save_page(context_of(board), make_report(context_of(board)), page(board))
    board.redact(leak.id, "an API key")
    assert not [path for path in project.root.rglob("*.html") if SECRET in path.read_text(encoding="utf-8")]


def test_the_page_grows_in_step_with_the_posts(project):
    def size(rounds):
        posts = (
            f"**Agent {n % 5} — 2026-03-02 {n // 60:02}:{n % 60:02}**\n{text}\n"
            for n in range(rounds)
            for text in (f"CLAIM: `src/{n}.py`", f"Q: Is {n} done?", f"Decision: {n} it is.", "RELEASE: all")
        )
        return len(page(project.board(), project.write("handwritten.md", "## Claims\n\n" + "\n".join(posts))))

    assert size(400) < 4 * size(100)
