"""Plants each kind of secret, then looks for it in every route, report file, view and message that there is."""

import csv
import itertools
import re
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from urllib.parse import parse_qsl, quote, urlencode

import numpy as np
import psycopg
import pytest

from benchmarks.rooms import LiveRoom
from seedrank.core.clock import now
from seedrank.core.records import public_id
from seedrank.discord.jobs.posting import post_results
from seedrank.service.jobs.readers import website_connection
from seedrank.site.web.app import ROUTERS
from tests.discord.conftest import channel  # noqa: F401
from tests.people.scene import correct, dump, every_page, traces
from tests.processes import eventually
from tests.site.web.conftest import new_visitor, website

pytestmark = pytest.mark.slow

# Nobody may see these, and dashboards may not either.
SECRET = {
    "a hidden racer's name": "Edwina",
    "a hidden imported racer's name": "Hortense",
    "a deleted account": "Leaverman",
    "a private reason": "splicing",
    "a sheet's address": "sheet-token",
    "a secret race": "Sealedfinal",
    "a racer of secret races alone": "Latecomer",
    "a race made secret after its fit": "Spoiltsemi",
    "that race's mode": "Spoiltmode",
    "that race's version": "77.7spoilt",
    "that race's seed": "spoiltseed",
    "that race's time": "4567.891",
    "that race's own racer": "Spoiltguest",
}
# Trusted readers see these, and the public does not.
PRIVATE = {
    "an imported id": "example.org",
    "an unlisted room": "backroom",
    "its time": "4321.987",
    "a racer of unlisted rooms alone": "Backroomer",
    "a custom goal": "grudgematch",
}
# A race on this seed informs `main`, and does not count.
OTHER_SETTINGS = "demoSeed7"
CLUB = {"ann@example.org": "Ann", "sam1@example.org": "Sam", "sam2@example.org": "Sam", "h@example.org": "Hortense"}
CONFIG = """
[leagues.main]
[leagues.cup]
schedule = "0 0 1 1 *"
min_finishes = 1
points = { kind = "par", entrants = ["Ann", "Sam", "Hortense", "Latecomer", "Spoiltguest"] }
[leagues.later]
sheet = "http://127.0.0.1:9/sheet-token"
"""


def import_cup(install, spoilt_until=""):
    rng, today = np.random.default_rng(1), now().replace(minute=0, second=0, microsecond=0)
    races = [(f"Week {n}", 30 - n, ["Open", "Keys"][n % 2], "1.0", f"seed{n}", "", {}) for n in range(10)] + [
        ("R1Hortense vs Ann", 1, "Open", "1.0", "named", "", {}),
        ("Spoiltsemi", 0.5, "Spoiltmode", "77.7spoilt", "spoiltseed", spoilt_until, {"s@example.org": "Spoiltguest"}),
        ("Sealedfinal", 0.2, "Open", "1.0", "sealed", "2099-01-01", {"l@example.org": "Latecomer"}),
    ]
    with Path("cup.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["race", "started_at", "mode", "version", "seed", "reveal_at", "racer_id", "racer", "seconds"])
        for race, days_ago, *facts, guests in races:
            for racer_id, name in (CLUB | guests).items():
                seconds = 4567.891 if (race, name) == ("Spoiltsemi", "Ann") else round(rng.normal(4400, 300))
                rows.writerow([race, (today - timedelta(days=days_ago)).isoformat(), *facts, racer_id, name, seconds])
    install.run("import", "cup.csv", "--league", "cup", "--replace")


def keep_latest_races(install, sites, count):
    """A small league is quicker to fit, to report and to search."""
    old = install.values("SELECT name FROM store.races ORDER BY started_at DESC OFFSET %s", count)
    install.rows("DELETE FROM store.races WHERE name = ANY(%s)", old)
    for name in old:
        del sites.rooms[name]


def plant(install, sites):
    Path("seedrank.toml").write_text(CONFIG)
    keep_latest_races(install, sites, 16)
    sites.add_race("grudge", {"edwina": 4000, "demo0001": 4100}, goal="R1Edwina grudgematch, Leaverman2 too")
    sites.rooms["smr/grudge"]["goal"]["custom"] = True
    sites.add_race("backroom", {"backroomer": 4200, "demo0001": 4321.987}, seed=OTHER_SETTINGS)
    sites.add_race("informing", {"edwina": 4000, "demo0001": 4100, "demo0002": None}, seed=OTHER_SETTINGS)
    leaving = sites.add_race("leaving", {"leaverman": 4000, "demo0002": 4100}, seed=OTHER_SETTINGS)["entrants"][0]
    install.run("sync", "--league", "main")
    leaving["user"], sites.rooms["smr/backroom"]["unlisted"] = None, True
    install.run("sync", "--league", "main")
    install.run("refit", "--league", "main")
    assert install.value("SELECT count(*) FROM dashboard.rating_changes WHERE informs AND name = 'Edwina'") == 0
    assert install.value("SELECT count(*) FROM store.entry_fits WHERE racer_id = 'edwina'") == 1
    post_results(install.context)
    import_cup(install)
    install.run("refit", "--league", "cup")
    entrants = ["--league", "cup", *(f"import/cup/{each}" for each in CLUB)]
    for command in (["bracket", "--name", "Cup"], ["pods", "--name", "Pods"], ["pods"], ["pairings"], ["odds"]):
        install.run("event", *command, *entrants)
    install.run("event", "standings", "--league", "cup")
    install.run("event", "bracket", "--name", "Semi", "Ann", "Hortense", "--league", "cup", "--race", "Spoiltsemi")
    install.run("event", "bracket", "--name", "Aside", "Ann", "Hortense", "--league", "cup", "--race", "Spoiltsemi")
    install.run("event", "set-aside", "Aside", "Spoiltsemi")
    install.run("event", "replace", "Cup", "Hortense", "Spoiltguest", "--allow-new")
    install.run("gauntlet", "--racer", "Ann", "--league", "cup", "--rounds", 3)
    correct(install, "exclude", "--race", "Week 1", "--racer", "Ann", "--league", "cup", reason="splicing")
    correct(install, "exclude", "--race", "Week 2", "--league", "cup", "--public", reason="Hortense saw the log")
    for name in ("Edwina", "Hortense"):
        correct(install, "hide", "--racer", name)
    import_cup(install, spoilt_until="2099-01-01")
    for goal in ("Map Rando", "Edwina2 grudgematch"):
        room = LiveRoom(sites, "open" if goal == "Map Rando" else "custom", ["demo0001", "demo0002"], goal=goal)
        room.data["goal"]["custom"] = goal != "Map Rando"
        room.data["entrants"][0]["user"] = sites.rooms["smr/grudge"]["entrants"][0]["user"]


# A route is asked with every combination of these, so a new parameter needs its values here.
TYPED_NAMES = ["Ann", "Sam", "demo0001", "Edwin", "Hortens", "Leaverma", "Latecome", "Spoiltgues", "Bakroomer"]
PATH_VALUES = {
    "league": ["main", "cup", "later", "nope"],
    "folder": ["main", "cup"],
    "name": [*TYPED_NAMES, public_id("import/cup/sam1@example.org")],
    "event": ["Cup", "Semi", "Aside", "Pods", "Nope"],
    "race": ["Week 1", "Week 2", "informing", "leaving", "grudge", "Spoiltsem", "Sealedfina", "bakroom", "R1 vs Ann"],
    "category": ["smr"],
    "slug": ["open", "custom", "grudge"],
}
QUERIES = [
    "",
    "racer=Sam",
    "racer=Hortens",
    "racer=Ann&racer=Hortens%23&allow_new=true",
    "racer=demo0001&racer=demo0002&delay=600",
    *(f"racer=Ann&{more}" for more in ("", "mode=Open", "mode=Spoilt", "version=77", "race=Spoiltsem")),
    "racer=demo0001&race=bakroom",
    *(f"racer=Ann&racer={other}&best_of=3" for other in ("Hortens", "Spoiltgues&allow_new=true&mode=Spoilt")),
    "racer=demo0001&racer=demo0002&best_of=3&score=1-0",
    "delay=600",
    *(f"follow={name}" for name in ("demo0002", "Edwin", "Ann&follow=Hortens")),
    "event=Cup",
    "event=Cup&follow=Ann&delay=600",
    "room=bakroom",
]


def asks_of(route):
    """The API refuses a parameter that a path does not take, so each of its paths is asked with its own alone."""
    known = {each.alias for each in route.dependant.query_params}
    if not route.path.startswith("/api/"):
        return QUERIES if known else [""]
    return {urlencode([pair for pair in parse_qsl(ask) if pair[0] in known]) for ask in QUERIES}


def every_reply(web):
    """Returns the replies' text, and fails if a route never answered."""
    replies = []
    for route in (route for router in ROUTERS for route in router.routes):
        template = route.path_format.replace("/events/{name}", "/events/{event}")
        names, asks = re.findall(r"{(\w+)", template), asks_of(route)
        own = []
        for values in itertools.product(*(PATH_VALUES[name] for name in names)):
            path = template.format(**{name: quote(value) for name, value in zip(names, values, strict=True)})
            own += [web.client.get(f"{path}?{ask}", headers=new_visitor(), follow_redirects=True) for ask in asks]
        assert route.path == "/healthz" or 200 in {reply.status_code for reply in own}, route.path
        assert 500 not in {reply.status_code for reply in own}, route.path
        replies += own
    # Whatever a race is called once a hidden name is masked in it, the points table gives that name.
    scored = {race for row in web.json("/api/v1/leagues/cup/points") for race in row["races"]}
    replies += [web.once(f"/api/v1/leagues/cup/races/{quote(race)}") for race in scored]
    return "\n".join(reply.text for reply in [*replies, web.get("/openapi.json")])


def everything_readable(url):
    """Returns the text of every table and view that a login can read, by its name."""
    readable = """SELECT format('%I.%I', relnamespace::regnamespace, relname) FROM pg_class
                  WHERE relkind IN ('r', 'v', 'm') AND oid > 16383 AND has_any_column_privilege(oid, 'SELECT')"""
    with psycopg.connect(url) as reader:
        names = [name for (name,) in reader.execute(readable)]
        return {name: str(reader.execute(f"SELECT v::text FROM {name} v").fetchall()) for name in names}


def leaks(places, secrets):
    return {place: found for place, text in places.items() if (found := traces(text, *secrets))}


def test_no_secret_reaches_a_route_a_file_a_view_or_a_message(fitted, sites, channel):  # noqa: F811
    plant(fitted, sites)
    secrets = [*SECRET.values(), *PRIVATE.values()]
    stored = dump(fitted)
    assert all(each in str(channel.texts) for each in ("Spoiltsemi", "Hortense"))
    assert [each for each in secrets if not traces(stored, each)] == ["Leaverman"]
    logins = website_connection(fitted.context), fitted.run("db", "url", "--dashboard").strip()

    def sweep(web):
        web.once("/leagues/cup/")
        web.once("/api/v1/live/smr/open")
        for_website, for_dashboards = map(everything_readable, logins)
        assert {name.partition(".")[0] for name in for_website} == {"published"}
        assert {name.partition(".")[0] for name in for_dashboards} == {"dashboard"}
        assert leaks(for_dashboards, SECRET.values()) == {}
        assert all(leaks(for_dashboards, [each]) for each in PRIVATE.values())
        # The shared draws of a spoilt fit are keyed by its modes and versions. No route gives them.
        assert leaks({"draws": for_website.pop("published.draws")}, set(secrets) - {"Spoiltmode", "77.7spoilt"}) == {}
        public = {"routes": every_reply(web), "files": every_page("site"), "messages": str(channel.texts)}
        assert leaks(public | for_website, secrets) == {}
        assert all("Ann" in text for text in public.values())
        assert "(anonymous) saw the log" in public["files"]

    spoilt = fitted.value("SELECT fit_id FROM dashboard.fits WHERE league = 'cup' AND is_current")
    with ExitStack() as no_refit:
        no_refit.enter_context(fitted.context.database.lock("fit of cup"))
        with website(report_dir="site", refit_interval_seconds=1) as web:
            eventually(lambda: not traces(str(channel.texts), "Spoiltsemi", "Hortense"))
            sweep(web)
            no_refit.close()
            eventually(lambda: f'"fit_id":{spoilt},' not in web.once("/leagues.json").text)
            sweep(web)
