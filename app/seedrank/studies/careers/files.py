"""Reads careers from files, as ready-made paces by period or as finish times."""

from datetime import datetime
from pathlib import Path

from seedrank.core.records import Entry, ModelRace
from seedrank.imports.files.opening import open_grids
from seedrank.imports.files.results.checked import read_checked_results
from seedrank.imports.files.tables import possible_headers, read_rows
from seedrank.imports.files.totals import above_totals
from seedrank.imports.files.values import Spellings, number, whole_number

PACES = ("racer", "period", "pace")


def holds_paces(path: Path) -> bool:
    return any("pace" in header.keys and "period" in header.keys for header in possible_headers(open_grids(path)))


def read_paces(path: Path) -> dict[tuple[str, int, str], float]:
    """Return a file's paces by racer, period and discipline. An empty pace is a period not raced."""
    names, disciplines = Spellings(), Spellings()
    rows = [row for row in above_totals(read_rows(path, PACES, ("discipline",)), ("racer", "period")) if row["pace"]]
    several = any(row["discipline"] for row in rows)
    paces = {}
    for row in rows:
        discipline = disciplines.of(row, "discipline") if several else "pace"
        key = names.of(row, "racer"), whole_number(row, "period"), discipline
        if key in paces:
            raise row.error(f"{key[0]!r} already has a pace in period {key[1]}")
        paces[key] = number(row, "pace")
    return paces


def read_timed_races(path: Path, now: datetime, names: Spellings) -> list[ModelRace]:
    """Return a results file's races, with names for ids. Files read with the same `names` share their racers."""
    return [
        ModelRace(
            race.name,
            race.started_at,
            f"seed/{race.seed}" if race.seed else f"race/{race.name}",
            tuple(Entry(names(entry.racer), entry.status, entry.seconds) for entry in race.entries),
        )
        for race in read_checked_results(path, open_grids(path), now, PACES)
    ]
