"""The website keeps a reply for as long as these stay the same."""

from pathlib import Path

import pytest

from seedrank.leagues.context import PublicReader
from seedrank.public.jobs import checksums

pytestmark = pytest.mark.slow


def test_every_change_moves_a_checksum_and_whatever_takes_something_away_moves_withheld(fitted, sites):
    def edit_users(racer_id, edit):
        for entrant in (entrant for room in sites.rooms.values() for entrant in room["entrants"]):
            if entrant["user"] and entrant["user"]["id"] == racer_id:
                entrant["user"] = edit(entrant["user"])

    def after(*command):
        before = checksums(context)
        fitted.run(*command)
        return {name for name, checksum in vars(checksums(context)).items() if checksum != getattr(before, name)}

    context = PublicReader(fitted.context.database)
    assert after("leaderboard") == set()
    sites.add_race("new", {"demo0001": 4000, "demo0002": 4100})
    assert after("sync") == {"archive"}
    edit_users("demo0001", lambda user: user | {"name": "Renamed"})
    assert after("sync") == {"archive"}
    edit_users("demo0002", lambda user: None)
    assert "withheld" in after("sync", "--full")
    sites.rooms["smr/new"]["unlisted"] = True
    assert "withheld" in after("sync")
    assert "withheld" in after("correct", "exclude", "--race", "demo-race-0001", "--reason", "test")
    Path("cup.csv").write_text("race,started_at,racer,seconds\nr1,2024-01-01,Ann,4000\nr1,2024-01-01,Bo,4100\n")
    assert "archive" in after("import", "cup.csv", "--league", "cup")
    assert "withheld" in after("drop", "--league", "cup", "--yes")
