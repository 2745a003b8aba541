"""`import` of large files, to show that its cost is linear in their rows."""

import csv
import random
from datetime import datetime, timedelta

import openpyxl

from benchmarks.measuring import report
from benchmarks.speed.installs import figures, scratch_install

FIELD = 6


def rows(count):
    """Asynchronous races, so that every row has a date of its own to read."""
    rng, first = random.Random(0), datetime(2015, 1, 1)  # noqa: DTZ001
    yield ["Race", "Date", "Player", "Time"]
    for race in range(count // FIELD):
        for later, racer in enumerate(rng.sample(range(count // 30), FIELD)):
            time = "DNF" if rng.random() < 0.1 else timedelta(seconds=rng.randint(2400, 7200))
            yield [f"Race {race}", first + timedelta(hours=race, minutes=later), f"Racer {racer}", time]


def write(path, count):
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows(count))
        return
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows(count):
        sheet.append(row)
    book.save(path)


def large_files(options):
    for count, name in [(15_000, "a.csv"), (150_000, "a.csv"), (150_000, "a.xlsx"), (499_998, "a.csv")]:
        with scratch_install() as install:
            write(install.home / name, count)
            for step in ("first", "again"):
                report(f"{count} rows of {name}, {step}", **figures(install.run("import", name, "--league", "bench")))
