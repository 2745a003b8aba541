"""A scratch install, driven through the `seedrank` command."""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from benchmarks.measuring import measured
from seedrank.core.settings import load_settings
from seedrank.db.embedded import EmbeddedPostgres


class Install:
    def __init__(self, home, cache):
        self.home, self.server = home, EmbeddedPostgres(home, cache)
        ours = {name: value for name, value in os.environ.items() if not name.startswith("SEEDRANK_")}
        self.environment = ours | {
            "SEEDRANK_HOME": str(home),
            "SEEDRANK_CACHE": str(self.server.cache),
            "SEEDRANK_REQUESTS_PER_SECOND": "0",
            "SEEDRANK_FIT_DEADLINE_SECONDS": "36000",
        }
        self.point_at("http://127.0.0.1:9")

    def point_at(self, url):
        self.environment |= {"SEEDRANK_RACETIME_URL": url, "SEEDRANK_MAPRANDO_URL": url}

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "seedrank", *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, cwd=self.home, **options)

    def run(self, *arguments):
        """Its cost, with `stderr` and the `peak_gigabytes` of its largest process. Postgres's CPU is not counted."""
        with measured() as cost, tempfile.TemporaryFile("w+") as errors:
            process = self.start(*arguments, stdout=subprocess.DEVNULL, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
            errors.seek(0)
            cost.stderr, cost.peak_gigabytes = errors.read(), usage.ru_maxrss / 2**20
        assert status == 0, cost.stderr
        return cost

    def load(self, races):
        """Imports races into the league `bench`."""
        with (self.home / "races.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["race", "started_at", "racer", "status", "seconds", "version", "mode"])
            for race in races:
                for n, entry in enumerate(race.entries):
                    racer = entry.racer_id or f"{race.name}/{n}"
                    result = [racer, entry.status, entry.seconds]
                    writer.writerow([race.name, race.started_at, *result, race.version, race.mode])
        # Among 25,000 simulated races, two on one day can have the same results by chance.
        return self.run("import", "races.csv", "--league", "bench", "--force")

    def rows(self, statement, *parameters):
        with psycopg.connect(self.server.url(), autocommit=True) as connection:
            cursor = connection.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else []


def figures(cost):
    """Of a command that `Install.run` ran."""
    return {"wall_seconds": cost.wall_seconds, "cpu_seconds": cost.cpu_seconds, "peak_gigabytes": cost.peak_gigabytes}


@contextmanager
def scratch_install():
    """With its database made."""
    install = Install(Path(tempfile.mkdtemp(prefix="seedrank-benchmark-")), load_settings().cache)
    try:
        install.run("db", "upgrade")
        yield install
    finally:
        install.server.stop()
        shutil.rmtree(install.home)
