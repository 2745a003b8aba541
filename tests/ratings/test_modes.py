from pathlib import Path

import pytest

from seedrank.service.demo.community import simulate
from seedrank.service.demo.server import serving
from tests.conftest import point_at
from tests.factories import START
from tests.scrape.test_room_pages import counted
from tests.sites import Sites, send

LEAGUE = "[leagues.main]\ncategory = 'alttpr'\n"


@pytest.fixture
def site(monkeypatch):
    """Two pages of races, every other one Crosskeys."""
    simulated = Sites(simulate(START, race_count=1, racer_count=2))
    for n in range(150):
        room = simulated.add_race(f"r{n}", {"ann": 4000}, goal="Any%" if n else "All", category="alttpr")
        room["info"] = f"{'Crosskeys' if n % 2 else 'Open'} for Secretperson"
    with serving(simulated.reply) as url:
        point_at(monkeypatch, url)
        yield simulated


def synced(install, settings):
    Path("seedrank.toml").write_text(LEAGUE + settings)
    install.run("sync")
    modes = {row["race"]: row["mode"] for row in install.rows("SELECT race, mode FROM dashboard.races")}
    assert {name: race.mode or None for name, race in counted(install).items()} == modes
    return [modes[f"alttpr/r{n}"] for n in (0, 1, 149)]


def test_an_edit_to_modes_makes_one_sync_a_full_one_and_only_the_mode_is_stored(empty, site):
    assert synced(empty, "modes.XK = 'crosskeys'") == [None, "XK", "XK"]
    assert synced(empty, "modes.Standard = 'open'\nmodes.Other = ''") == ["Standard", "Other", "Other"]
    site.requests.clear()
    assert synced(empty, "modes.Standard = 'open'\nmodes.Other = ''\nmin_finishes = 2")[0] == "Standard"
    assert len(site.requests) == 1
    for table in empty.values("SELECT tablename FROM pg_tables WHERE schemaname = 'store'"):
        assert not empty.rows(f"SELECT FROM store.{table} t WHERE t::text ~ 'Secretperson'")
    assert synced(empty, "modes = 'goal'") == ["All", "Any%", "Any%"]
    assert synced(empty, "") == [None, None, None]


def test_a_full_sync_that_fails_is_made_again_even_if_the_edit_is_taken_back(empty, site):
    synced(empty, "modes.XK = 'crosskeys'")
    site.interfere = lambda request: request.path.endswith("page=2") and send(request, 403)
    Path("seedrank.toml").write_text(LEAGUE + "modes.XK = 'open'")
    assert "403" in empty.call("sync").message
    site.interfere = lambda request: False
    site.requests.clear()
    assert synced(empty, "modes.XK = 'crosskeys'") == [None, "XK", "XK"]
    assert len(site.requests) == 2


def test_two_leagues_of_one_category_each_have_their_own(empty, site):
    Path("seedrank.toml").write_text(f"{LEAGUE}modes.XK = 'keys'\n[leagues.b]\ncategory = 'alttpr'\nmodes.C = 'cross'")
    empty.run("sync")
    own = "SELECT mode FROM dashboard.race_selection WHERE race = 'alttpr/r1' ORDER BY league"
    assert empty.values(own) == ["C", "XK"]
