"""Who gets a post, and what its sender is told of that."""

import pytest


def warnings_of(project, *arguments, **options):
    return project.json(*arguments, "--as", "Ana", **options)["warnings"]


@pytest.mark.parametrize("word", ["all", "ALL", "@all", "everyone", "everybody", "team", "*", "Ben,all"])
def test_a_post_to_all_reaches_everyone(project, ana, ben, word):
    cy = project.board("Cy")
    ben.join(), cy.join()
    ana.post("status", "Freeze main.", to=word)
    assert [post.body for each in (ben, cy) for post in each.inbox().posts] == ["Freeze main."] * 2
    assert project.board().lint().findings == []


def test_a_reply_can_go_to_all(project, ana, ben):
    ben.reply(ana.post("question", "Which port?", to="Ben").id, "8080.", to="all")
    assert [post.body for post in project.board("Cy").inbox().posts] == ["8080."]


def test_a_name_before_a_colon_addresses_the_post(project, ana):
    search = project.board("Search Dev")
    search.join()
    ana.post("status", "Search Dev: one test needs updating")
    assert len(search.inbox().posts) == 1


def test_a_post_that_will_be_seen_has_no_warnings(project):
    project.board("Ben").join(topics="builds")
    for more in (["--to", "Ben"], ["--to", "human,Ana"], ["--to", "all"], ["--topic", "builds"], []):
        assert warnings_of(project, "post", "status", "Hello.", *more) == []


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["status", "Hello.", "--to", "Ben"], "Ben has left"),
        (["status", "Look, @Ben."], "Ben has left"),
        (["status", "Hello.", "--to", "Bem"], "Nobody named Bem has been here yet"),
        (["status", "Hello.", "--to", "all"], "No other agent is here"),
        (["status", "Hello.", "--topic", "builds"], "Nobody here has joined the topic builds"),
    ],
)
def test_a_post_that_reaches_nobody_says_so(project, arguments, said):
    project.board().init()
    project.board("Ben").leave()
    (warning,) = warnings_of(project, "post", *arguments)
    assert said in warning and said in project.run("post", *arguments, "--as", "Ana").stderr


def test_an_answer_to_someone_who_has_left_says_so(project):
    asked = project.board("Ben").post("question", "Which port?", to="Ana")
    project.board("Ben").leave()
    assert warnings_of(project, "reply", asked.id, "8080") == ["Ben has left; it is delivered if they come back."]


def test_the_warning_comes_before_the_wait_and_is_in_its_json(project):
    project.board().init()
    project.board("Ben").leave()
    ask = ["post", "question", "Which port?", "--to", "Ben", "--wait"]
    with project.start(*ask, "--as", "Ana") as waiting:
        assert "Ben has left" in waiting.stderr.readline()
        waiting.kill()
    assert "Ben has left" in warnings_of(project, *ask, "--timeout", "0.1", code=4)[0]


def test_silence_makes_an_agent_idle_and_then_gone(project, clock, ana, ben):
    ben.join()
    clock.advance(minutes=20)
    ana.post("status", "Hello.", to="Ben")
    ana.post("status", "Hello.", to="all")
    clock.advance(hours=3)
    ana.post("status", "Hello.", to="Ben")
    idle, among_all, gone = project.notices
    assert "Ben is idle and will not be woken" in idle and "not woken by this post: Ben" in among_all
    assert "Ben has been gone for 3h" in gone


def test_read_says_to_whom_a_post_has_been_shown(project):
    posted = project.board("Ana").post("status", "Hello.", to=["Ben", "Cy"])

    def shown_to():
        return project.json("read", posted.id, "--as", "Ana")["posts"][0]["shown_to"]

    project.board("Cy").inbox(peek=True)
    assert shown_to() == [] and "shown here to nobody yet" in project.run("read", posted.id).stdout
    project.board("Ben").inbox()
    assert shown_to() == ["Ben"] and "shown here to Ben" in project.run("read", posted.id).stdout


@pytest.mark.parametrize("command", [["read"], ["reply", "Noted."]], ids=lambda command: command[0])
def test_a_post_that_was_read_or_replied_to_does_not_come_again(project, command):
    posted = project.board("Ana").post("status", "Hello.", to="Ben")
    project.run(command[0], posted.id, *command[1:], "--as", "Ben")
    assert project.board("Ben").inbox().posts == []
