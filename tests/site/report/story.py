"""A week in the shared community, from the site through to the report: everything that a racer might ask about."""

from datetime import date
from pathlib import Path

from seedrank.core.records import Racer
from seedrank.service.demo.server import serving
from tests.conftest import COMMUNITY, point_at
from tests.people.scene import results_file
from tests.site.report.conftest import run
from tests.sites import Sites

FREE_TEXT = "Zqx"
SEASON_START = date(2023, 12, 31)
CONFIG = f"""
[leagues.main]

[leagues.season]
category = "smr"
goal = "Map Rando"
since = {SEASON_START}
model = "inverse-gamma"
min_finishes = 1
active_days = 10
points = {{ kind = "par" }}
"""
TWINS = [Racer("twin1", "Twin", "1111", "/user/twin1"), Racer("twin2", "Twin", "2222", "/user/twin2")]


def tell(install, patch):
    """On an install that holds the shared fit. A middling racer climbs, past others who stay at home."""
    sites = Sites(COMMUNITY)
    sites.racers |= {racer.id: racer for racer in TWINS}
    ranked = "SELECT racer_id FROM dashboard.leaderboard WHERE rank > 0 ORDER BY rank"
    leader, *_, last = install.values(ranked)
    climber = install.values(ranked)[12]
    install.rows("UPDATE store.fits SET ended_at = now() - interval '9 days'")
    Path("seedrank.toml").write_text(CONFIG)
    sites.add_race("warm-up", {last: 4500, "idler": 4400}, seed="demoSeed119")
    for number in range(12):
        sites.add_race(f"other-night-{number}", {"hermit": 4000}, goal="Bingo")
    for number, slug in enumerate(["calm-ridley-1234", "calm-kraid-5678", "wild-ridley-9012"]):
        field = {climber: 2500 + 50 * number, leader: 3300, "twin1": 4100, "twin2": None if number else 4700}
        room = sites.add_race(slug, field, seed="demoSeed118" if number else "demoSeed117")
        for place, entrant in enumerate(room["entrants"], 1):
            entrant["place"] = place if entrant["finish_time"] else None
    custom = sites.add_race("custom-night", {leader: 3000, "hermit": 3100}, goal=f"{FREE_TEXT} party")
    custom["goal"]["custom"] = True
    secret = sites.add_race("secret-room", {leader: 3000, "lurker": 3100})
    with serving(sites.reply) as url:
        point_at(patch, url)
        run("sync")
        secret["unlisted"] = True
        run("sync", "--full")
        alexes = {("Alex", "alex@one.example"): 4000, ("Alex", "alex@two.example"): 4200}
        run("import", results_file(("async", alexes, 99), ids=True), "--league", "main", "--new", "Alex")
        run("correct", "exclude", "--race", "demo-race-0003", "--reason", f"{FREE_TEXT} cheated")
        for league in ("main", "season"):
            run("refit", "--league", league)
        sites.add_race("first-steps", {"newbie": 5000, last: 4600}, seed="demoSeed116")
        run("sync")
    run("backtest", "--league", "season", "--updates", 1)
    run("gauntlet", "--league", "season", "--racer", "twin1", "--resamples", 100)
