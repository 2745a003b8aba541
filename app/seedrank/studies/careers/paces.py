"""Works out each racer's seed-adjusted pace by period, from finish times."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from statistics import median
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from seedrank.core.records import ModelRace
from seedrank.model.arrays import Floats, Ints
from seedrank.studies.careers.histories import Histories, histories

Period = Literal["month", "quarter", "half", "year"]
_MONTHS: dict[Period, int] = {"month": 1, "quarter": 3, "half": 6, "year": 12}
# This is race-day noise over the spread of skill. It ties groups that never met, and tempers one-race careers.
_SKILL_SHRINKAGE = 0.5


def histories_of_races(disciplines: Mapping[str, Sequence[ModelRace]], period: Period | None = None) -> Histories:
    """Build careers from races. A racer's pace in a period is the median over their finishes in it."""
    period = period or _suited([race.started_at for races in disciplines.values() for race in races])
    finishes = defaultdict(list)
    for discipline, races in disciplines.items():
        for racer, at, pace in seed_adjusted(races):
            finishes[racer, (at.year * 12 + at.month - 1) // _MONTHS[period], discipline].append(pace)
    paces = {key: median(values) for key, values in finishes.items()}
    return histories(paces, lambda number: _label(number, period))


def seed_adjusted(races: Sequence[ModelRace]) -> list[tuple[str, datetime, float]]:
    """Return each finish as its seed's log time less its own, so higher is faster. A seed's only finish is left out."""
    by_seed = defaultdict(list)
    for race in races:
        for place, entry in enumerate(race.entries):
            if entry.seconds:
                person = entry.racer_id or f"deleted/{race.name}/{place}"
                by_seed[race.seed].append((person, entry.racer_id, race.started_at, entry.seconds))
    shared = [finishes for finishes in by_seed.values() if len(finishes) > 1]
    if not shared:
        return []
    who, racers, dates, seconds = zip(*(finish for finishes in shared for finish in finishes), strict=True)
    seed = np.repeat(np.arange(len(shared)), [len(finishes) for finishes in shared])
    log_seconds = np.log(seconds)
    paces = _difficulties(seed, np.unique(who, return_inverse=True)[1], log_seconds)[seed] - log_seconds
    return [(racer, at, float(pace)) for racer, at, pace in zip(racers, dates, paces, strict=True) if racer]


def _difficulties(seed: Ints, racer: Ints, log_seconds: Floats) -> Floats:
    """Fit `log time = difficulty - skill` by least squares, so that a strong field does not pass for an easy seed."""
    rows, ones = np.arange(len(seed)), np.ones(len(seed))
    seeds, racers = (sparse.csr_array((ones, (rows, column))) for column in (seed, racer))
    count = int(racer.max()) + 1
    design = sparse.block_array([[seeds, -racers], [None, _SKILL_SHRINKAGE * sparse.eye_array(count)]]).tocsr()
    centre = log_seconds.mean()
    solution = lsqr(design, np.concatenate([log_seconds - centre, np.zeros(count)]), atol=1e-10, btol=1e-10)[0]
    return np.asarray(solution[:-count] + centre)


def _suited(dates: Sequence[datetime]) -> Period:
    """Choose quarters, unless there would be too few to show a career, or too many."""
    years = (max(dates) - min(dates)).days / 365 if dates else 0
    return "month" if years < 1.5 else "quarter" if years < 10 else "year"


def _label(number: int, period: Period) -> str:
    year, part = divmod(number, 12 // _MONTHS[period])
    suffix = {"month": f"-{part + 1:02}", "quarter": f"-Q{part + 1}", "half": f"-H{part + 1}", "year": ""}
    return f"{year}{suffix[period]}"
