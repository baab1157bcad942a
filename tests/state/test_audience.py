import pytest

from board.document.model import Post
from board.state.audience import EVERYONE, audience, topic_address

KNOWN = {"ana", "ben", "dev", "ui", "ui dev", "agent 1", "agent 10"}


def readers(kind="status", thread=(), **more):
    return audience(Post(id="", kind=kind, author="Ana", time=None, **more), thread, KNOWN)


def test_who_gets_what():
    assert readers() == set()
    assert readers(to=("UI-dev", "ANA")) == readers("question", to=("UI Dev",)) == {"ui dev"}
    for kind in ("decision", "blocker", "leave", "question", "request"):
        assert readers(kind) == {EVERYONE}
    assert readers("note", thread={"ana", "ben"}) == {"ben"}
    assert readers(fields={"topic": "Ben"}) == {topic_address("ben")}
    assert topic_address("ben") != "ben"


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("Thanks, @Ben.", {"ben"}),
        ("@UI Dev please look", {"ui dev"}),
        ("@ui_dev and @Dev: look", {"ui dev", "dev"}),
        ("(@agent-10)", {"agent 10"}),
        ("Write to x@ben.example, use `@ben` and npm/@ben", set()),
    ],
)
def test_a_mention_reaches_the_whole_name_and_no_shorter_one(body, names):
    assert readers(body=body) & KNOWN == names


def test_a_mention_waits_for_someone_yet_to_come():
    assert "data team" in readers(body="@Data Team can you look?")
    assert readers(body="@all look") == {EVERYONE}


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("UI Dev: one test needs updating", {"ui dev"}),
        ("The form is done. UI Dev: one test needs updating", {"ui dev"}),
        ("Done.\n**Ben**: yours now", {"ben"}),
        ("Ben, Dev and agent-1: please rebase", {"ben", "dev", "agent 1"}),
        ("Ben, could you look?", {"ben"}),
        ("**Ben**, could you look?", {"ben"}),
        ("Done. Ben, Dev said that you know", {"ben"}),
        ("I asked Ben: no luck, Dev said", set()),
        ("ben:8080 is down", set()),
    ],
)
def test_a_name_that_opens_a_sentence_is_an_address(body, names):
    assert readers(body=body) & KNOWN == names


def test_a_persons_status_is_for_everyone():
    assert audience(Post(id="", kind="status", author="Human", time=None, body="Freeze."), (), KNOWN) == {EVERYONE}
