"""`sync` with no rate limit, and `import`, at real size and ten times it."""

from dataclasses import replace

from benchmarks.datasets import real_size
from benchmarks.measuring import report
from benchmarks.speed.installs import figures, scratch_install
from seedrank.core.records import Race, Racer
from seedrank.service.demo.community import Community
from seedrank.service.demo.server import SimulatedSites, demo_community, serving

ROW_VERSIONS = "SELECT xmin::text FROM store.races UNION SELECT xmin::text FROM store.entries"


def as_sites(races):
    def account(racer):
        return racer and racer.replace(" ", "-")

    page = demo_community().seeds[0]
    rooms = [
        Race(
            f"smr/{race.name}",
            race.started_at,
            tuple(replace(entry, racer_id=account(entry.racer_id)) for entry in race.entries),
            "smr",
            race.started_at,
            "Map Rando",
            seeds=(race.name,),
        )
        for race in races
    ]
    racers = {entry.racer_id for room in rooms for entry in room.entries} - {None}
    sites = SimulatedSites(
        Community([Racer(r, r) for r in racers], rooms, [replace(page, name=r.name) for r in races], {})
    )
    listed = sites.listed("smr")
    # Sorting them again for every page would make the stand-in itself quadratic.
    sites.listed = lambda category: listed
    return sites


def sync_and_import(options):
    for copies in (1, 10):
        races = real_size(copies)
        with scratch_install() as install, serving(as_sites(races).reply) as url:
            install.point_at(url)
            costs = {"first sync": install.run("sync")}
            versions = set(install.rows(ROW_VERSIONS))
            costs |= {"full crawl": install.run("sync", "--full"), "sync with nothing new": install.run("sync")}
            report(
                f"{len(races)} races", transactions_that_rewrote_races=len(set(install.rows(ROW_VERSIONS)) - versions)
            )
            costs["import"] = install.load(races)
        for name, cost in costs.items():
            report(f"{len(races)} races, {name}", **figures(cost))
