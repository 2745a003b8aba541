"""What the tests of events' commands share."""

from pathlib import Path

from seedrank.cli.main import app

CLUB = ["Ann", "Bo", "Cy", "Di"]
CUP = ("event", "bracket", "--name", "Cup")


def write(name, *lines):
    Path(name).write_text("\n".join(lines))
    return name


def race_file(name, day, *order):
    rows = [f"{name},2024-01-{day:02},{racer},done,{4000 + 100 * place}" for place, racer in enumerate(order)]
    return write("race.csv", "race,started_at,racer,status,seconds", *rows)


def race(install, name, day, *order, league="club"):
    install.run("import", race_file(name, day, *order), "--league", league)


def club_from(cluster, template, make_file):
    """Return a template in which the file that `make_file` writes has been imported into the league `club`."""
    return cluster.prepare(template, lambda *_: app(["import", make_file(), "--league", "club"], standalone_mode=False))


def seeded(*names):
    return "--entrants", write("entrants.csv", "seed,name", *(f"{n},{name}" for n, name in enumerate(names, 1)))


def scores(install):
    statement = "SELECT concat_ws(' ', name, wins || '-' || losses, opponent_name) FROM dashboard.event_matches"
    return install.values(f"{statement} ORDER BY event, match")


def everything_stored(install):
    tables = install.values("SELECT tablename FROM pg_tables WHERE schemaname = 'store' AND tablename LIKE 'event%%'")
    return str(sorted(install.values(" UNION ALL ".join(f"SELECT t::text FROM store.{table} t" for table in tables))))


def leaders(install, count):
    return install.values("SELECT racer_id FROM dashboard.leaderboard ORDER BY skill_rank LIMIT %s", count)
