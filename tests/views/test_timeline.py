from datetime import UTC
from itertools import pairwise

import pytest

from board.actions.team.report import make_report
from board.views.report.timeline import ZOOMS, Axis, axis_of, lanes
from tests.support import Clock, context_of

START = Clock()().timestamp()


def in_minutes(stretches):
    return [(s.agent, (s.start - START) / 60, (s.end - START) / 60, s.outcome, s.other) for s in stretches]


@pytest.fixture
def api(project, clock):
    return project.board("API", clock)


@pytest.fixture
def web(project, clock):
    return project.board("Web", clock)


@pytest.fixture
def reader(project, clock):
    return project.board(clock=clock)


def test_each_path_of_a_claim_lasts_until_it_is_released(api, reader, clock):
    api.claim(["a.py", "b.py"])
    clock.advance(minutes=5)
    api.release("a.py")
    assert in_minutes(make_report(context_of(reader)).held) == [
        ("API", 0, 5, "released", ""),
        ("API", 0, 5, "open", ""),
    ]
    clock.advance(minutes=5)
    api.release("b.py")
    clock.advance(hours=5)
    held = make_report(context_of(reader)).held
    assert in_minutes(held) == [("API", 0, 5, "released", ""), ("API", 0, 10, "released", "")]
    assert [stretch.paths for stretch in held] == [["a.py"], ["b.py"]]


def test_a_renewed_claim_lapses_a_lease_after_its_renewal_even_if_taken_later(api, web, reader, clock):
    claim = api.claim("a.py", ttl="30m")
    clock.advance(minutes=20)
    api.heartbeat()
    clock.advance(minutes=60)
    assert in_minutes(make_report(context_of(reader)).held) == [("API", 0, 50, "lapsed", "")]
    web.claim("a.py")
    report = make_report(context_of(reader))
    assert in_minutes(report.held) == [("API", 0, 50, "lapsed", ""), ("Web", 80, 80, "open", "")]
    assert report.held[0].renewals == [START + 20 * 60]
    assert [post.kind for post in report.threads[0]] == ["claim", "renewal", "claim"]
    assert report.threads[0][0].id == claim.id


def test_paths_move_between_lanes_when_handed_over_or_taken(api, web, reader, clock):
    api.claim("a.py")
    clock.advance(minutes=5)
    api.release("a.py", to="Web")
    clock.advance(minutes=5)
    api.claim("a.py", take="urgent", force=True)
    clock.advance(minutes=5)
    api.claim("a.py")
    assert in_minutes(make_report(context_of(reader)).held) == [
        ("API", 0, 5, "handed over", "Web"),
        ("Web", 5, 10, "taken", "API"),
        ("API", 10, 15, "claimed again", ""),
        ("API", 15, 15, "open", ""),
    ]


def test_a_wait_runs_from_its_post_to_what_closes_it(api, web, reader, clock):
    question, blocker = web.post("question", "Port?", to="API"), web.post("blocker", "No server")
    web.post("question", "Lunch?", ttl="3m")
    web.post("question", "Anyone?")
    clock.advance(minutes=2)
    web.reply(question.id, "A remark closes nothing")
    clock.advance(minutes=2)
    api.reply(question.id, "8080")
    clock.advance(minutes=2)
    api.resolve(blocker.id)
    clock.advance(minutes=2)
    assert in_minutes(make_report(context_of(reader)).waits) == [
        ("Web", 0, 4, "answered", "API"),
        ("Web", 0, 6, "resolved", "API"),
        ("Web", 0, 3, "lapsed", ""),
        ("Web", 0, 8, "open", ""),
    ]


@pytest.mark.parametrize(
    ("written_time", "minute", "is_guess"),
    [("2026-03-02 10:04", 4, False), ("2019-01-01 09:00", 0, True), ("2099-01-01 09:00", 0, True), ("later", 0, True)],
)
def test_a_handwritten_post_stays_between_sealed_ones(project, api, reader, clock, written_time, minute, is_guess):
    api.post("status", "before")
    project.handwrite(f"\n**Web — {written_time}**\nQ for API: Port?\n")
    clock.advance(minutes=10)
    api.reply(reader.status().questions[0].id, "8080")
    [wait] = make_report(context_of(reader)).waits
    assert in_minutes([wait]) == [("Web", minute, 10, "answered", "API")]
    assert wait.is_guess == is_guess


def test_a_board_of_handwritten_posts_goes_by_their_times(project, reader, clock):
    posts = ["**API — 2026-03-02 10:01**\nCLAIM: `a.py`", "**API — 2026-03-02 10:07**\nRELEASE: `a.py`"]
    project.write(project.file, "# Board\n\n## Claims\n\n" + "\n\n".join(posts) + "\n")
    clock.advance(hours=1)
    assert in_minutes(make_report(context_of(reader)).held) == [("API", 1, 7, "released", "")]


def test_handwritten_posts_that_answer_each_other_are_one_thread(project, api, reader):
    api.init()
    before = project.text
    project.handwrite("\n**API — 10:00**\nA: one\n\n**Web — 10:01**\nA: two\n")
    one, two = (post.id for post in reader.read().posts)
    project.write(project.file, f"{before}\n**API — 10:00**\nA re {two}: one\n\n**Web — 10:01**\nA re {one}: two\n")
    [thread] = make_report(context_of(reader)).threads
    assert {(post.id, post.re) for post in thread} == {(one, two), (two, one)}


def test_bars_share_a_row_only_when_they_do_not_overlap(api, reader, clock):
    for path in ("a.py", "b.py"):
        api.claim(path)
    clock.advance(minutes=5)
    api.release("a.py")
    api.claim("c.py")
    api.post("question", "Port?")
    clock.advance(minutes=5)
    report = make_report(context_of(reader))
    [lane] = lanes(report, axis_of(report))
    assert [bar.row for bar in (*lane.claims, *lane.waits)] == [0, 1, 0, 2]


def test_a_long_silence_takes_little_of_the_axis():
    hour = [START + 60 * minute for minute in range(61)]
    axis = Axis([START - 7 * 365 * 86400, *hour], UTC)
    assert axis.position(hour[-1]) - axis.position(hour[0]) > 90
    assert len(axis.breaks()) == 1


@pytest.mark.parametrize("offsets", [[0], [0, 1], [0, 86400 * 400], range(0, 86400 * 90, 9000), [0, 5, 9, 1e5, 1e7]])
def test_the_axis_keeps_order_and_has_labels_for_any_span(offsets):
    axis = Axis([START + offset for offset in offsets], UTC)
    positions = [0, *(axis.position(START + offset) for offset in offsets), 100]
    assert all(left < right for left, right in pairwise(positions))
    assert all(1 <= len(axis.ticks(zoom)) <= 12 * zoom for zoom in ZOOMS)
