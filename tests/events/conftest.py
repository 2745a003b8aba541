import pytest

from tests.conftest import Install
from tests.events.commands import CLUB, club_from, race_file


@pytest.fixture
def no_database(monkeypatch, capsys):
    """Any use of a database fails, since nothing listens at this address."""
    monkeypatch.setenv("SEEDRANK_DATABASE_URL", "postgresql://127.0.0.1:9/none")
    return Install(None, capsys)


@pytest.fixture(scope="session")
def club_template(cluster, empty_template):
    return club_from(cluster, empty_template, lambda: race_file("qualifier", 1, *CLUB))


@pytest.fixture
def club(clone, club_template):
    """A league with one qualifier and no fit."""
    return clone(club_template)
