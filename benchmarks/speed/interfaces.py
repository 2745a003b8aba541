"""Every command, view, page and endpoint, on a scraped league that has points and a bracket."""

import statistics
import time
from urllib.parse import urlencode

from benchmarks.datasets import real_size, timed_races
from benchmarks.measuring import report
from benchmarks.rooms import EVERY_ROOM, LiveRoom, community_of, serving_website
from benchmarks.speed import views
from benchmarks.speed.installs import figures, scratch_install
from benchmarks.speed.refits import refit
from seedrank.service.demo.server import SimulatedSites, serving

RACE = "smr/race-100"
BUSIEST = "SELECT racer_id FROM dashboard.leaderboard ORDER BY race_count DESC LIMIT 100"


def time_reads(install, racers, repeats):
    """Whole processes, start-up included."""
    first, second = racers[:2]
    commands = {
        line: line.split()
        for line in (
            *("--help", "status", "leagues", "leaderboard", f"racer {first}", f"race {RACE}", "points"),
            *("correct list", "event bracket --name Cup", f"event next Cup {first}", "db url"),
            f"predict {first} {second} --best-of 5",
        )
    }
    commands["sql"] = ["sql", "SELECT * FROM dashboard.leaderboard"]
    commands |= {f"predict for {size}": ["predict", *racers[:size]] for size in (2, 13, 100)}
    commands["live odds for 13"] = ["predict", *racers[:13], "--finished", f"{first}=0:55:00"]
    for name, arguments in commands.items():
        costs = [figures(install.run(*arguments)) for _ in range(repeats)]
        report(name, **{figure: statistics.median(cost[figure] for cost in costs) for figure in costs[0]})


def time_jobs(install, racers):
    """Each runs once, since most change what the next run would find."""
    first, sixteen = racers[0], " ".join(racers[:16])
    (install.home / "few.csv").write_text("race,date,racer,time\nQ,2026-05-02,Ann,1:04:09\nQ,2026-05-02,Bo,1:08:11\n")
    for line in (
        *("sync", "run", "setup", "db upgrade", "export --out posterior.nc", "report --out site"),
        f"event bracket --name Cup --format double {sixteen}",
        *(f"event withdraw Cup {racers[15]}", "event undo Cup"),
        *(f"event {study} {sixteen}" for study in ("pods", "pairings", "odds")),
        *("event standings", f"audit --racer {first}", f"gauntlet --racer {first} --start 3 --rounds 50", "careers"),
        *("check", "compare", "backtest"),
        *("import few.csv --league few", "drop --league few --yes"),
        *(f"correct exclude --race {RACE} --reason benchmark", "correct undo 1"),
        *("db backup backup.zip", "db restore backup.zip --overwrite"),
    ):
        report(line.removesuffix(f" {sixteen}"), **figures(install.run(*line.split())))


def _addresses(install, room, racers):
    two, league = urlencode({"racer": racers[:2]}, doseq=True), "/api/v1/leagues/main"
    folder = install.home / "website"
    of_a_kind = {(page.parent.name, page.parent.name == "main" and page.name): page for page in folder.rglob("*.html")}
    yield from (f"/{page.relative_to(folder)}" for page in of_a_kind.values() if ".website" not in page.parts)
    yield from ("/", "/healthz", "/api", "/openapi.json", "/live", "/overlay", "/match", f"/match?{two}")
    yield from (f"/{kind}/{room.name}" for kind in ("live", "overlay", "frames", "api/v1/live"))
    yield from (f"/frames/main?{query}" for query in (f"follow={racers[0]}", "event=Cup", two))
    yield from ("/api/v1/leagues", "/api/v1/live")
    paths = ("leaderboard", f"racers/{racers[0]}", f"races/{RACE}", "points", "events", "events/Cup")
    yield from (f"{league}/{path}" for path in (*paths, f"predict?{two}", f"predict?{two}&best_of=5"))
    yield f"{league}/predict?{urlencode({'racer': racers[:8]}, doseq=True)}"


def time_website(install, sites, racers):
    """The first answer is worked out, and the second comes from the cache."""
    room = LiveRoom(sites, "benchmark", racers[:8], seed=None)
    install.environment["SEEDRANK_BACKTEST_INTERVAL_DAYS"] = "0"
    with serving_website(install) as (_, client):
        while not (client.get("/").is_success and room.name in client.get("/api/v1/live").text):
            time.sleep(1)
        # The service's first report and backup would otherwise be timed too.
        time.sleep(20)
        for address in list(_addresses(install, room, racers)):
            replies = (client.get(address, follow_redirects=True).raise_for_status() for _ in range(2))
            first, again = (1000 * reply.elapsed.total_seconds() for reply in replies)
            report(address, first_ms=first, again_ms=again)


def _time_all(subject, races, repeats):
    sites = SimulatedSites(community_of(races))
    with scratch_install() as install, serving(sites.reply) as url:
        (install.home / "seedrank.toml").write_text(f"{EVERY_ROOM}[leagues.main.points]\n")
        install.point_at(url)
        install.run("sync", "--full")
        refit(install, subject)
        racers = [racer for (racer,) in install.rows(BUSIEST)]
        time_jobs(install, racers)
        time_reads(install, racers, repeats)
        time_website(install, sites, racers)
        views.add_past_fits(install)
        views.time_views(install, repeats)


def on_192_races(options):
    _time_all("192 races", timed_races("case_study"), options.repeats)


def at_real_size(options):
    _time_all("real size", real_size(), options.repeats)
