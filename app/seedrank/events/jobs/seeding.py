"""Seeds a tournament's entrants from one fit."""

from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from seedrank.core.errors import InputError
from seedrank.core.records import Row, fold
from seedrank.db.queries import fits
from seedrank.events.files.entrants import read_entrants
from seedrank.events.seeding import order_determined, too_close
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.lookup import choose_fit, directory


@dataclass(frozen=True)
class EntrantOrder:
    fit: Row
    rows: list[Row]


def order_entrants(
    context: Context, file: Path, league: str | None = None, as_of: datetime | None = None, fit_id: int | None = None
) -> EntrantOrder:
    """Order a file's entrants by the low end of their skill intervals, and ties by name, not as in the file."""
    names = read_entrants(file)
    with context.reading(league) as (connection, chosen):
        fit, racers = choose_fit(connection, chosen, as_of, fit_id), directory(connection, chosen)
        fit = fit if fit_id else fits.first_alike(connection, fit)
        skills = {row["racer_id"]: row for row in fits.load_shown_skills(connection, fit["id"])}
    rows, lines = [], dict[str, int]()
    for line, name in names:
        try:
            racer = racers.find(name)
        except InputError as error:
            raise InputError(f"{file.name}, row {line}: {error}") from None
        if (first := lines.setdefault(racer.id if racer else fold(name), line)) != line:
            raise InputError(f"{file.name}, row {line}: {name!r} is already in row {first}.")
        skill = skills.get(racer.id, {}) if racer else {}
        note = "No counted race in this fit." if racer else f"No racer has this name. {racers.suggestion(name)}"
        rows.append(
            {
                "racer_id": racer.id if racer else None,
                "name": racer.name if racer else name,
                "standing": "unknown" if not skill else "provisional" if skill["provisional"] else "established",
                **{column: skill.get(column) for column in ("skill", "skill_q05", "skill_q95")},
                "fit_id": fit["id"],
                "note": "" if skill else note.strip(),
            }
        )
    rows.sort(
        key=lambda row: (row["skill"] is None, -(row["skill_q05"] or 0), fold(row["name"]), row["racer_id"] or "")
    )
    rated = [None if row["skill"] is None else row for row in rows]
    marks = order_determined([too_close(one, other, "skill_q05") for one, other in pairwise(rated)])
    return EntrantOrder(fit, [{"seed": n + 1, **row, "order_determined": marks[n]} for n, row in enumerate(rows)])
