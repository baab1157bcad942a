import io
import re

import pytest
from rich.cells import cell_len
from rich.console import Console

from board import Unavailable
from board.actions.team.watch import follow, glance
from board.records import unwrap
from board.views.live.panels import screen_of
from board.views.live.screen import screen_lines
from board.views.live.widgets import thread_view
from tests.support import Project, context_of, eventually
from tests.views.scene import set_scene


def drawn(board, width=80, height=50):
    console = Console(width=width, file=io.StringIO())
    return [line.plain for line in screen_lines(console, screen_of(glance(context_of(board), limit=60)), height)]


def panel(lines, title):
    start = next(at for at, line in enumerate(lines) if line.strip().startswith(title) and "──" in line)
    end = next((at for at in range(start + 1, len(lines)) if "──" in lines[at]), len(lines))
    return "\n".join(lines[start:end])


@pytest.fixture
def job(project, clock):
    api, web = project.board("API Dev", clock), project.board("Web Dev", clock)
    api.join("Fares endpoint")
    web.join("Booking form")
    api.claim("api/routes.py", "wire up fares", ttl="30m")
    api.post("question", "Do children travel free?", to="human")
    web.post("question", "Which error for sold out?", to="API Dev")
    clock.advance(minutes=8)
    return project


def test_what_is_for_the_human_is_set_apart_with_the_command_that_answers_it(job, clock):
    lines = drawn(job.board(clock=clock))
    asked = job.board(clock=clock).status().questions[0]
    assert "Do children travel free?" in panel(lines, "Needs you")
    assert f"board reply {asked.id} TEXT --as human" in panel(lines, "Needs you")
    assert "sold out" not in panel(lines, "Needs you")
    assert "sold out" in panel(lines, "Open")


def test_a_name_changes_what_needs_the_reader(job, clock):
    needs = panel(drawn(job.board("api-dev", clock)), "Needs you")
    assert "sold out" in needs
    assert "children" not in needs


def test_claims_show_time_left_and_agents_their_task(job, clock):
    assert "waits for a person" in panel(drawn(job.board(clock=clock)), "Claims")
    job.board("API Dev", clock).resolve(job.board(clock=clock).status().questions[0].id)
    job.board("Web Dev", clock).heartbeat()
    clock.advance(minutes=8)
    lines = drawn(job.board(clock=clock))
    assert "api/routes.py — wire up fares" in panel(lines, "Claims")
    assert "22m left" in panel(lines, "Claims")
    assert "Web Dev  working  Booking form" in panel(lines, "Agents")
    clock.advance(minutes=30)
    lines = drawn(job.board(clock=clock))
    assert not any(line.startswith("Claims") for line in lines)
    assert "Web Dev  idle" in panel(lines, "Agents")


def test_a_deadlock_is_shown_with_its_way_out(job, clock):
    job.board("API Dev", clock).post("blocker", "Need the form", to="Web Dev")
    job.board("Web Dev", clock).post("blocker", "Need the fares", to="API Dev")
    shown = " ".join(panel(drawn(job.board(clock=clock)), "Needs you").split())
    assert "API Dev → Web Dev → API Dev" in shown
    assert "board resolve" in shown


def test_the_panel_and_json_have_the_one_list_with_matter_corrections_and_step(project, clock):
    set_scene(project, clock)
    board = project.board(clock=clock)
    needs, shown = unwrap(board.status()).needs, panel(drawn(board, 120), "Needs you")
    assert [need.event for need in needs] == ["question", "task_failed", "agent_gone"]
    assert all(said in shown for need in needs for said in (need.matter, need.command, *need.corrections))
    assert project.json("watch")["for_reader"] == project.json("status")["for_reader"]


@pytest.mark.parametrize("width", [80, 160])
def test_paths_crowd_out_no_title_and_no_number(project, clock, ana, ben, width):
    paths = [f"src/{'deep/' * 20}{number}.py" for number in range(3)]
    ben.tasks.add("Parse the fares", paths=paths, job="fares")
    ben.tasks.add("Print the fares", paths=paths, job="fares")
    ana.tasks.next()
    lines = [line[: width // 2 if width > 80 else None] for line in drawn(project.board(clock=clock), width)]
    assert re.search(r"1 +Ana +taken +Parse the fares.*\n 2 +waiting +Print the fares", panel(lines, "Job fares"))
    assert "fares/1 Parse the fares" in "\n".join(drawn(project.board(clock=clock), width))


def test_a_large_job_shows_its_latest_results_first(project, clock, ana):
    ana.tasks.add_plan("".join(f"- Step {number}\n" for number in range(1, 151)), job="big")
    for number in range(1, 7):
        ana.tasks.done(f"big/{number}", f"Result {number}.")
    shown = panel(drawn(project.board(clock=clock)), "Job big")
    assert "6 of 150 done · 138 not listed" in shown
    assert re.findall(r"Result (\d)", shown) == ["6", "5", "4", "3"] and "Step 7" in shown


def test_technical_text_is_shown_as_typed(ana):
    body = "60*60*24, count(*) or count(*), __name__, **.env**\n\n| a |\n|---|\n| `x|y` |"
    body += "\n\nhttps://a.test/_b_\n- [x] done"
    console = Console(width=80, file=io.StringIO())
    console.print(thread_view([unwrap(ana.post("status", body))]))
    assert [line.strip() for line in console.file.getvalue().splitlines()[1:]] == body.split("\n")


def test_a_queue_names_the_holder(project):
    project.board("API Dev").claim("api/")
    with project.start("claim", "api/routes.py", "--wait", "--as", "Web Dev") as queued:
        try:
            eventually(lambda: project.board().status().waiting)
            assert "Web Dev  waits for api/routes.py, held by API Dev" in panel(drawn(project.board()), "Queues")
        finally:
            queued.terminate()


def test_a_crowded_board_fits_every_window_and_says_what_it_left_out(job, clock):
    for number in range(25):
        agent = job.board(f"エージェント with a long name {number}", clock)
        agent.post("question", f"Question {number} 🚢 " + "word " * 90, to="human")
        agent.claim(f"src/{'deep/' * 20}{number}.py")
    board = job.board(clock=clock)
    for width, height in [(80, 24), (200, 50), (80, 8), (150, 5), (40, 12), (10, 3), (1, 1)]:
        lines = drawn(board, width, height)
        assert len(lines) <= height
        assert max(map(cell_len, lines)) <= width
    short = drawn(board, 80, 8)
    assert "of 26" in panel(short, "Needs you")
    assert "children" in panel(short, "Needs you")
    assert "26" in panel(short, "Claims")


def test_a_wide_window_has_the_latest_posts_beside_the_rest(job, clock):
    assert any("Needs you" in line and "Latest" in line for line in drawn(job.board(clock=clock), 200))


def test_a_pipe_gets_one_plain_frame_in_which_posts_stay_text(project):
    project.board("Web Dev").post("status", "Edited [bold]app/[id]/page.tsx[/] :smile:")
    project.handwrite("\n**Ev\x1b[2Jil — soon**\nQ for human: bell\x07 and \x1b]0;title\x07\n")
    shown = project.run("watch", env={"COLUMNS": "120"}).stdout
    assert "[bold]app/[id]/page.tsx[/] :smile:" in shown
    assert "bell\\x07" in shown
    assert shown.replace("\n", "").isprintable()


def test_json_is_the_status_with_what_is_for_the_reader_and_the_latest_posts(job):
    shown = job.json("watch")
    assert shown["reader"] == "human"
    assert [post["body"] for post in shown["for_reader"]] == ["Do children travel free?"]
    assert len(shown["questions"]) == 2
    assert [post["kind"] for post in shown["posts"]] == ["join", "join", "claim", "question", "question"]


def test_one_frame_of_a_missing_board_is_an_error(project):
    assert "There is no board" in project.run("watch", "--once", code=5).stderr


def test_watching_marks_nothing_as_read_and_renews_nothing(job, clock):
    job.board("Web Dev", clock).post("status", "Over to you", to="API Dev")
    clock.advance(minutes=15)
    before, board = job.text, job.board("API Dev", clock)
    next(follow(context_of(board)))
    glance(context_of(board))
    assert job.text == before
    assert {agent.name: agent.state for agent in job.board(clock=clock).status().agents}["API Dev"] == "idle"
    assert "Over to you" in [post.body for post in board.inbox().posts]


def test_watching_outlasts_a_missing_board_an_archive_and_an_editors_save(project):
    seen, writer = follow(project.context()), project.board("API Dev")

    def shows(*bodies):
        now = next(seen)
        return not isinstance(now, Unavailable) and [post.body for post in now.latest.posts] == list(bodies)

    assert next(seen).code == "no-board"
    writer.post("status", "first")
    assert shows("first")
    writer.archive()
    assert shows()
    writer.post("status", "second")
    assert shows("second")
    text = project.text
    project.file.unlink()
    next(seen)
    project.write(project.file, text + "\n**Manager — today**\ntyped\n")
    assert shows("second", "typed")


def test_watching_restores_what_a_stale_save_took(project):
    writer = project.board("API Dev")
    writer.post("status", "first")
    stale = project.text
    writer.post("status", "nearly lost")
    project.write(project.file, stale)
    seen = follow(project.context())
    assert next(seen).is_damaged
    assert "nearly lost" not in project.text
    eventually(lambda: next(seen) and "nearly lost" in project.text)
    assert any("restored 1 post" in notice for notice in project.notices)


def test_watching_fetches_posts_from_other_machines(project, tmp_path):
    other = Project(tmp_path / "other")
    other.git("init", "-q")
    project.git("init", "-q", "--bare", str(tmp_path / "remote.git"))
    for each in (project, other):
        each.git("remote", "add", "origin", str(tmp_path / "remote.git"))
        each.settings('remote = "origin"\n')
    other.board("Web Dev").post("question", "From afar?", to="human")
    seen = follow(project.context())
    found = eventually(lambda: not isinstance(now := next(seen), Unavailable) and now.status.needs)
    assert [need.text for need in found] == ["From afar?"]
