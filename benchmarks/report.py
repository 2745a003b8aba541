"""The report of 2,576 races against their refit: `python -m benchmarks.report`."""

import argparse
import csv
import re
import tempfile
from pathlib import Path

from benchmarks.datasets import real_size
from benchmarks.measuring import measured, report
from seedrank.core.settings import load_settings
from seedrank.imports.jobs import importing
from seedrank.ratings.jobs import refit
from seedrank.service.jobs import administering
from seedrank.service.wiring import context_for
from seedrank.site import jobs as reporting

LEAGUE = "big"


def load(context, races):
    path = context.settings.home / "races.csv"
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["race", "started_at", "racer", "status", "seconds", "version"])
        for race in races:
            for entry in (entry for entry in race.entries if entry.racer_id):
                rows.writerow([race.name, race.started_at, entry.racer_id, entry.status, entry.seconds, race.version])
    importing.import_results(context, path, LEAGUE)


def weight(page):
    """Bytes, uncompressed, with the scripts, styles and images that it loads."""
    loaded = set(re.findall(r'<(?:script|link|img)[^>]*(?:src|href)="([^"]+)"', page.read_text()))
    return sum(path.stat().st_size for path in [page, *(page.parent / name for name in loaded)])


def compare(context, repeats):
    races, out = real_size(), context.settings.report_dir
    # Races of a first fit have no rating change to show, which would make the report lighter than a league's that grew.
    load(context, races[:50])
    refit.refit(context, LEAGUE)
    load(context, races[50:-repeats])
    for race in races[-repeats:]:
        load(context, [race])
        with measured() as fitting:
            fit = refit.refit(context, LEAGUE)
        report(f"refit of {fit.model}", **vars(fitting))
        with measured() as writing:
            written = reporting.report(context, out)
        report("report", **vars(writing), pages=written.page_count)
    with context.reading(LEAGUE) as (_, league):
        served = [league]
    with measured() as checking:
        reporting.keep_current(context, served)
    report("finding that it is current", **vars(checking))
    pages = {"first page": written.index, "heaviest page": max(out.rglob("*.html"), key=weight)}
    for name, page in pages.items():
        report(name, file=page.name, bytes=weight(page))
    report("whole report", bytes=sum(path.stat().st_size for path in out.rglob("*") if path.is_file()))


def main():
    parser = argparse.ArgumentParser(description=f"{__doc__} CPU seconds leave out Postgres's own.")
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory(prefix="seedrank-") as home:
        apart = {"home": Path(home), "database_url": None, "report_dir": Path(home) / "site"}
        context = context_for(load_settings().model_copy(update=apart))
        try:
            compare(context, repeats)
        finally:
            administering.stop(context)


if __name__ == "__main__":
    main()
