import pytest

from tests.sharing.network import Network


@pytest.fixture
def network(tmp_path):
    return Network(tmp_path)
