"""What an archive leaves behind."""

import pytest

from tests.sync.network import Network


def present(board):
    return [agent.name for agent in board.status().agents if agent.state != "gone"]


@pytest.mark.parametrize("carry", [False, True])
def test_decisions_in_force_come_along(project, ana, carry):
    old = ana.post("decision", "Euros.")
    new = ana.post("decision", "Cents.", re=old.id)
    ana.archive(carry=carry)
    assert [post.id for post in ana.read(in_force=True).posts] == [new.id]
    assert project.notices == []


@pytest.mark.parametrize("carry", [False, True])
def test_an_agent_who_has_left_is_still_gone(ana, ben, visitor, carry):
    ben.post("decision", "Cents.")
    ben.leave()
    ana.archive(carry=carry)
    assert present(visitor) == ["Ana"]
    ben.join()
    assert "Ben" in present(visitor)


def test_also_when_another_clone_archives(tmp_path):
    network = Network(tmp_path)
    one, two = network.clone("one", settings=""), network.clone("two", settings="")
    one.board("Ben").join()
    one.board("Ben").leave()
    network.converge(one, two)
    two.board().archive()
    network.converge(two, one)
    assert present(one.board()) == []
