import os

import pytest

from tests.support import long_board


def new_for(project, name, clock=None, **options):
    return [post.body for post in project.board(name, clock).inbox(**options).posts]


def test_a_misspelled_addressee_is_posted_with_a_suggestion(project):
    project.board("Backend Dev").join()
    done = project.run("post", "question", "Why?", "--to", "Bakend Dev", "--as", "Ana")
    assert "Did you mean Backend Dev?" in done.stderr and "Q for Bakend Dev: Why?" in project.text


def test_each_agent_gets_only_its_own(project):
    names = ["Dev", "UI Dev", "UI", "agent-1", "agent-10"]
    for name in names:
        project.board(name).join()
    for name in names:
        project.board("Boss").post("status", f"to {name}", to=name)
        project.board("Boss").post("status", f"Ask @{name} please, not bob@Dev.")
    for name in names:
        assert new_for(project, name.upper().replace(" ", "_")) == [f"to {name}", f"Ask @{name} please, not bob@Dev."]


def test_what_reaches_everyone_and_stays_new_for_the_others(project):
    ana = project.board("Ana")
    ana.post("status", "quiet"), ana.post("question", "for Cy", to="Cy"), ana.claim("a.py")
    ana.post("decision", "decided"), ana.post("blocker", "blocked"), ana.post("question", "anyone?")
    ana.leave("a.py", "bye")
    expected = ["decided", "blocked", "anyone?", "bye"]
    assert new_for(project, "Ben", peek=True) == new_for(project, "Ben") == expected
    assert new_for(project, "Ben") == new_for(project, "Ana") == []
    assert new_for(project, "Dee") == expected


def test_replies_reach_everyone_in_the_thread(project):
    first = project.board("Ana").post("status", "Plan.")
    second = project.board("Ben").reply(first.id, "Doubt.")
    project.board("Cy").reply(second.id, "Agreed.")
    assert [new_for(project, name) for name in ("Ana", "Ben", "Dee")] == [["Doubt.", "Agreed."], ["Agreed."], []]


def test_owed_questions_come_first_and_stay_until_closed(project):
    ana = project.board("Ana")
    ana.post("decision", "decided")
    asked = ana.post("question", "Why?", to="Ben")
    assert new_for(project, "Ben") == ["Why?", "decided"]
    assert f"board reply {asked.id} TEXT --as Ben" in project.run("inbox", "--as", "Ben").stdout
    project.board("Ben").reply(asked.id, "Because.")
    assert new_for(project, "Ben") == []


def test_many_owed_questions_do_not_keep_news_out(project):
    for number in range(25):
        project.board("Ana").post("question", f"question {number}", to="Ben")
    project.board("Ana").post("decision", "decided")
    seen = {body for _ in range(3) for body in new_for(project, "Ben")}
    assert len(seen) == 26


def test_only_what_was_shown_is_marked_read(project):
    for number in range(30):
        project.board("Ana").post("decision", str(number))
    reader, writer = os.pipe()
    os.close(reader)
    project.start("inbox", "--as", "Ben", stdout=writer).communicate()
    os.close(writer)
    pages = [project.json("inbox", "--as", "Ben") for _ in range(4)]
    assert [page["omitted"] for page in pages] == [20, 10, 0, 0]
    assert [post["body"] for page in pages for post in page["posts"]] == [str(number) for number in range(30)]


def test_a_back_dated_handwritten_post_in_an_earlier_section_is_new(project):
    project.board("Ana").post("decision", "decided")
    assert new_for(project, "Ben") == ["decided"]
    handwritten = "## Status Updates\n\n**Cy — 2020-01-01 00:00**\nOver to you, @Ben.\n"
    project.write(project.file, project.text.replace("## Status Updates\n", handwritten))
    assert new_for(project, "Ben") == ["Over to you, @Ben."]


def test_an_addressee_who_has_left_or_not_yet_come_gets_it_on_joining(project):
    project.board("Ben").join(), project.board("Ben").leave()
    project.board("Ana").post("status", "welcome", to=["Ben", "Cy"])
    for name in ("Ben", "Cy"):
        assert "welcome" in project.run("join", "--as", name).stdout


def test_topics_reach_subscribers_only(project):
    project.board("Ben").join(topics="builds")
    project.board("Ana").post("status", "green", topic="builds")
    project.board("Ana").post("status", "other", topic="deploys")
    assert (new_for(project, "Ben"), new_for(project, "Cy")) == (["green"], [])
    project.board().archive(carry=True)
    project.board("Ana").post("status", "red", topic="Builds")
    assert new_for(project, "Ben") == ["red"]


def test_every_command_ends_with_one_line_when_something_awaits(project):
    project.board("Ana").post("question", "Why?", to="Ben")
    project.board("Ana").claim("held")
    for command in (["status"], ["post", "status", "x"], ["lint"], ["claim", "held"], ["heartbeat"]):
        said = project.run(*command, "--as", "Ben", code=None).stderr
        assert said.splitlines()[-1] == "board: 1 new post for you: board inbox --as Ben"
    project.run("inbox", "--as", "Ben")
    assert project.run("status", "--as", "Ben").stderr == ""


def test_a_lapsed_question_is_not_delivered_and_its_sender_is_told_once(project, clock):
    ana = project.board("Ana", clock)
    asked = ana.post("question", "Quick?", to="Ben", ttl="5m")
    clock.advance(minutes=6)
    project.notices.clear()
    assert new_for(project, "Ben", clock) == [] and ana.status().questions == ana.status().questions == []
    assert project.notices == [f"Your question {asked.id} lapsed and was never answered."]


def test_presence_comes_from_heartbeats_that_stay_off_the_board(project, clock):
    for name in ("Ana", "Ben", "Cy", "Dee"):
        project.board(name, clock).join(f"{name}'s task")
    clock.advance(minutes=50)
    before = project.text
    project.board("Ben", clock).heartbeat()
    clock.advance(minutes=20)
    project.board("Ana", clock).heartbeat()
    assert project.text == before
    project.board("Dee", clock).leave()
    states = [(agent.name, agent.state) for agent in project.board(clock=clock).status().agents]
    assert states == [("Ana", "active"), ("Ben", "idle"), ("Cy", "gone"), ("Dee", "gone")]


def test_the_briefing_and_leaving(project):
    ana = project.board("Ana")
    ana.join("fares"), ana.claim("api/")
    ana.post("decision", "Use cents.", re=ana.post("decision", "Use euros.").id)
    asked = project.board("Cy").post("question", "Why?", to="Ana")
    for _ in range(2):
        briefing = project.run("join", "form", "--as", "Ben").stdout
    assert all(part in briefing for part in ("Ana: fares", "api/", "Use cents.")) and "euros" not in briefing
    assert len(ana.read(kind="join", author="Ben").posts) == 1
    assert asked.id in project.run("leave", "api/fares.py", "--as", "Ana").stderr
    assert ana.status().claims == [] and "api/fares.py" in project.run("inbox", "--as", "Ben").stdout


@pytest.mark.parametrize("wordy", [False, True])
@pytest.mark.slow
def test_views_of_a_long_board_are_bounded_and_show_its_oldest_question(project, wordy):
    project.write(project.file, long_board(10_000 if not wordy else 2_000, padding=2_000 if wordy else 200))
    assert len(project.text) > 2_500_000
    for command in ("status", "inbox", "join"):
        shown = project.run(command, "--as", "agent-1").stdout
        assert len(shown) < 4000 and "The oldest question" in shown and "more: board" in shown
    assert len(project.run("read").stdout) < 10_000
