"""A small site, what happens to accounts on it, and the places where a name could be left."""

import csv
import subprocess
from datetime import timedelta
from pathlib import Path

from seedrank.core.settings import load_settings
from seedrank.db.bulk import driver
from seedrank.db.embedded import NEWEST_MAJOR, programs_folder
from seedrank.service.demo.community import simulate
from tests.factories import START
from tests.sites import Sites

OPENING = "smr/demo-race-0001"


class SmallSite(Sites):
    """It starts with one race, of two bystanders."""

    def __init__(self):
        super().__init__(simulate(START, race_count=1, racer_count=2))

    def entrants(self, racer_id):
        everyone = (entrant for room in self.rooms.values() for entrant in room["entrants"])
        return [entrant for entrant in everyone if entrant["user"] and entrant["user"]["id"] == racer_id]

    def delete(self, racer_id):
        """Returns a function that takes it back."""
        users = [(entrant, entrant["user"]) for entrant in self.entrants(racer_id)]
        for entrant, _ in users:
            entrant["user"] = None
        return lambda: [entrant.update(user=user) for entrant, user in users]

    def rename(self, racer_id, name):
        for entrant in self.entrants(racer_id):
            entrant["user"]["name"] = name

    def remove(self, racer_id, slug):
        theirs, room = self.entrants(racer_id), self.rooms[f"smr/{slug}"]
        room["entrants"] = [each for each in room["entrants"] if not any(each is entrant for entrant in theirs)]


def results_file(*races, ids=False):
    """Each race is its title and its finishes, by name, or with `ids` by name and id. A title's date is its own."""
    with Path("results.csv").open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["race", "started_at", "status", "seconds", "racer", *["racer_id"] * ids])
        for title, finishes, *day in races:
            date = (START - timedelta(days=100 - sum(day))).date()
            rows.writerows([title, date, "done", time, *(who if ids else [who])] for who, time in finishes.items())
    return "results.csv"


def dump(install):
    program = programs_folder(load_settings().cache, NEWEST_MAJOR) / "pg_dump"
    return subprocess.run([program, install.url], check=True, capture_output=True, text=True).stdout


def traces(text, *secrets):
    """In any letter case, or inside bytes, which a dump writes in hexadecimal."""
    spellings = [secret.encode(encoding).hex() for secret in secrets for encoding in ("utf-8", "utf-32-le")]
    lowered = text.lower()
    return [each for each in (*secrets, *spellings) if each.lower() in lowered]


def every_view(install, database=None):
    """Planning the query takes far longer than running it, so a `database` that is given again reuses the plan."""
    with (database or install.context.database).snapshot() as connection:
        session = driver(connection)
        views = session.execute("SELECT viewname FROM pg_views WHERE schemaname = 'dashboard' ORDER BY 1")
        everything = " UNION ALL ".join(f"SELECT v::text FROM dashboard.{view} v" for (view,) in views)
        return "\n".join(row for (row,) in session.execute(everything, prepare=True))


def every_page(folder):
    pages = [path for path in Path(folder).rglob("*") if path.is_file() and "assets" not in path.parts]
    return "\n".join(f"{page.relative_to(folder)}\n{page.read_text(errors='replace')}" for page in pages)


def correct(install, *arguments, reason="Ruled so"):
    install.run("correct", *arguments, "--reason", reason)


def entries(install, race):
    """Name, seconds and whether it counts, fastest first, of the race whose name ends so."""
    statement = "SELECT name, seconds, counted FROM dashboard.league_results WHERE race LIKE %s ORDER BY 2, 1, 3"
    return [tuple(row.values()) for row in install.rows(statement, f"%/{race}")]


def racers(install):
    return install.values("SELECT name FROM dashboard.racers WHERE racer_id NOT LIKE 'demo%' ORDER BY name")
