"""200 cycles of `serve`, each a watched race and a refit. Memory, temporary files and connections should stay flat."""

import argparse
import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import psutil

from benchmarks.measuring import report
from benchmarks.rooms import serving_website
from benchmarks.speed.installs import scratch_install
from seedrank.core.clock import now
from seedrank.service.demo.community import simulate
from seedrank.service.demo.server import SimulatedSites, serving

FIRST_RACES = 20
PUBLISHED = "SELECT count(*), coalesce(max(race_count), 0) FROM dashboard.fits WHERE status = 'published'"


def sample(install, service, scratch, cycle):
    status = dict(line.split(":", 1) for line in Path(f"/proc/{service.pid}/status").read_text().splitlines())
    [website] = [each for each in psutil.Process(service.pid).children() if "seedrank.site.web" in each.cmdline()]
    # Two days of service would have let these go.
    install.rows("UPDATE store.fits SET superseded_at = superseded_at - interval '48 hours'")
    [(connections,)] = install.rows("SELECT count(*) FROM pg_stat_activity WHERE application_name LIKE 'seedrank%'")
    assert '"failed"' not in (log := (install.home / "serve.log").read_text()), log
    report(
        f"cycle {cycle}",
        megabytes=int(status["VmRSS"].split()[0]) / 1024,
        website_megabytes=website.memory_info().rss / 2**20,
        website_open_files=website.num_fds(),
        threads=int(status["Threads"]),
        open_files=len(list(Path(f"/proc/{service.pid}/fd").iterdir())),
        temporary_files=len(list(scratch.rglob("*"))),
        connections=connections,
    )


def watch(client, room, cycle):
    """Opens the room and visits every kind of page, as a new visitor behind a proxy. Then the race ends."""
    client.headers["X-Forwarded-For"] = f"10.0.{cycle // 250}.{cycle % 250}"
    started_at = now() - timedelta(minutes=10)
    room |= {"status": {"value": "in_progress"}, "unlisted": False, "started_at": started_at.isoformat()}
    while client.get(f"/api/v1/live/{room['name']}").status_code == 404:
        time.sleep(0.1)
    racers = [entrant["user"]["id"] for entrant in room["entrants"]]
    of_league = ["leaderboard", f"racers/{racers[0]}", f"predict?allow_new=true&racer={'&racer='.join(racers)}"]
    of_room = [f"/{page}/{room['name']}" for page in ("live", "overlay", "frames")]
    for path in ("/", "/live", "/healthz", *of_room, *(f"/api/v1/leagues/main/{path}" for path in of_league)):
        assert client.get(path).status_code != 500, path
    room |= {"ended_at": now().isoformat(), "status": {"value": "finished"}}


def soak(cycles, model):
    community = simulate(now() - timedelta(days=1), FIRST_RACES + cycles, racer_count=20)
    sites = SimulatedSites(replace(community, races=[replace(race, goal="Map Rando") for race in community.races]))
    waiting = list(sites.rooms.values())[FIRST_RACES:]
    for room in waiting:
        room["unlisted"] = True
    with scratch_install() as install, serving(sites.reply) as url:
        (scratch := install.home / "scratch").mkdir()
        (install.home / "seedrank.toml").write_text(f'[leagues.main]\nskill = []\nmodel = "{model}"')
        install.point_at(url)
        install.environment |= {"TMPDIR": str(scratch), "SEEDRANK_SYNC_INTERVAL_SECONDS": "0.5"}
        install.environment["SEEDRANK_LIVE_INTERVAL_SECONDS"] = "0.25"
        with serving_website(install) as (service, client):
            for cycle, room in enumerate(waiting, 1):
                watch(client, room, cycle)
                while install.rows(PUBLISHED)[0][1] < FIRST_RACES + cycle:
                    assert service.poll() is None
                    time.sleep(0.3)
                if cycle % 25 == 0:
                    sample(install, service, scratch, cycle)
        fits = install.rows(PUBLISHED)[0][0]
        size = "SELECT sum(pg_total_relation_size(name))::float8 FROM unnest(%s::regclass[]) name"
        [(for_ever,)], [(racers,)] = (
            install.rows(size, ["store.skills", "store.fits"]),
            install.rows("SELECT count(*) FROM dashboard.leaderboard"),
        )
        [(draws,)] = install.rows(
            "SELECT sum(length(content))::float8 FROM store.draws d JOIN store.fits f ON f.id = fit_id"
            " WHERE is_current AND purpose = 'forecast'"
        )
        report(
            f"per fit of {racers} racers",
            fits=fits,
            kilobytes_for_ever=for_ever / fits / 1e3,
            kilobytes_for_48_hours=draws / 1e3,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cycles", type=int, default=200)
    parser.add_argument("--model", default="form")
    soak(**vars(parser.parse_args()))
