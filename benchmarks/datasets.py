"""Real results from ../shared/realdata, and larger leagues with their pattern of who raced whom."""

import csv
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from seedrank.core.records import Entry, ModelRace

SHARED = Path(__file__).resolve().parents[2] / "shared"
TIMED = ("case_study", "alttpr", "pkmncrystal", "ff4fe", "crossword")
AWKWARD = ("ladder-conceded", "time-limit-ties", "exact-steps")


def path_of(name):
    if name.endswith(".csv"):
        return Path(name)
    return SHARED / ("inputs" if "-" in name else "realdata") / f"{name}.csv"


def _rows_by_race(name):
    races = defaultdict(list)
    with path_of(name).open() as file:
        for row in csv.DictReader(file):
            races[row["race"]].append(row)
    return races


def _entry(row):
    seconds, forfeit_seconds = (float(row.get(column) or 0) or None for column in ("seconds", "forfeit_seconds"))
    return Entry(row["racer"], row["status"], seconds, forfeit_seconds=forfeit_seconds)


def timed_races(name, with_modes=False):
    """One of TIMED or AWKWARD, in start order."""
    labels = _rows_by_race("alttpr_modes" if name == "alttpr" else name) if with_modes else defaultdict(lambda: [{}])
    races = [
        ModelRace(
            race,
            datetime.fromisoformat(rows[0]["started_at"]).replace(tzinfo=UTC),
            race,
            tuple(map(_entry, rows)),
            rows[0].get("version", ""),
            mode=labels[race][0].get("mode", ""),
        )
        for race, rows in _rows_by_race(name).items()
    ]
    return sorted(races, key=lambda race: race.started_at)


def with_others():
    """The case study, and the goal's other races up to its end as races that inform. Their times are invented."""
    own = timed_races("case_study")
    # As in a league, a race of unknown version takes that of the race before it.
    version, races = own[0].version, []
    for race in sorted([*own, *timed_races("case_study_others")], key=lambda race: race.started_at):
        version = race.version or version
        races.append(race if race.version else replace(race, version=version, mode="Unknown seed", role="informs"))
    return races


def one_mode_counted(name):
    """A file's commonest mode as the league, and its other races as ones that inform."""
    races = timed_races(name, with_modes=True)
    [(usual, _)] = Counter(race.mode for race in races if race.mode).most_common(1)
    return [race if race.mode == usual else replace(race, role="informs") for race in races]


@dataclass(frozen=True)
class Recipe:
    """How times are simulated. `noise` draws one value in log seconds, and `drift` is a racer's sd per race."""

    noise: Callable
    talent_spread: float = 0.25
    versions: bool = True
    deleted_accounts: bool = True
    drift: float = 0
    noise_spread: float = 0
    crossing: float = 0.2


RECIPES = {
    "inverse-gamma": Recipe(lambda rng: np.log(50 / rng.gamma(51))),
    "gumbel": Recipe(lambda rng: rng.gumbel(0, 0.1), 0.22, versions=False, deleted_accounts=False),
    "drifting": Recipe(lambda rng: 0.11 * rng.standard_t(6), 0.15, drift=0.008, noise_spread=0.25, crossing=0.05),
}


def real_size(copies=1, rng_seed=0, recipe="inverse-gamma"):
    """Map Rando's seasons 1 to 3 (2,576 races) with simulated times; real forfeits stay.

    Further copies run at the same time with racers of their own, and some entries cross into another copy.
    """
    rng, recipe = np.random.default_rng(rng_seed), RECIPES[recipe]
    level = defaultdict(lambda: recipe.talent_spread * rng.normal())
    slope = defaultdict(lambda: rng.normal(0.05, 0.025))
    sigma = defaultdict(lambda: rng.lognormal(0, recipe.noise_spread))
    version_level = defaultdict(lambda: np.log(4200) + 0.08 * rng.normal())
    experience = defaultdict(int)
    races = []
    for number, (race, rows) in enumerate(_rows_by_race("smr_s1_s3_places").items()):
        version = str(100 + number // 180) if recipe.versions else ""
        present = [row for row in rows if recipe.deleted_accounts or not row["racer"].startswith("Deleted")]
        for copy in range(copies if present else 0):
            difficulty, entries = version_level[version] + 0.18 * rng.normal(), []
            for row in present:
                racer = f"{row['racer']}-{rng.integers(copies) if rng.random() < recipe.crossing else copy}"
                level[racer] += recipe.drift * rng.normal()
                skill = level[racer] + slope[racer] * np.log1p(experience[racer] / 3)
                experience[racer] += 1
                seconds = round(np.exp(difficulty - skill + sigma[racer] * recipe.noise(rng)))
                known = None if racer.startswith("Deleted") else racer
                entries.append(Entry(known, row["status"], float(seconds) if row["status"] == "done" else None))
            started_at = datetime.fromisoformat(rows[0]["started_at"]) + timedelta(seconds=copy)
            races.append(ModelRace(f"{race}-{copy}", started_at, f"{race}-{copy}", tuple(entries), version))
    return sorted(races, key=lambda race: race.started_at)


def in_modes(races, count):
    """The same races, dealt into modes that differ in nothing. As in real leagues, the nth mode is 1/n as common."""
    shares = 1 / np.arange(1, count + 1)
    modes = np.random.default_rng(0).choice(count, len(races), p=shares / shares.sum())
    return [replace(race, mode=f"mode {mode}") for race, mode in zip(races, modes, strict=True)]
