import pytest


@pytest.fixture
def ana(project, clock):
    return project.board("Ana", clock)


@pytest.fixture
def ben(project, clock):
    return project.board("Ben", clock)


@pytest.fixture
def visitor(project, clock):
    """Has no name, so its commands renew and repair nothing on the side."""
    return project.board(clock=clock)
