"""Makes up a community whose true skills are known."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import product

import numpy as np
from scipy.special import expit

from seedrank.core.records import HEADLINE, MAP_RANDO_CATEGORY, PROGRESSION_DETAILS, Entry, Race, Racer, Seed

# Handles are made from the game's creatures, so that nobody takes them for real racers.
_MOODS = ("Swift", "Sleepy", "Lucky", "Grumpy", "Wily")
_CREATURES = (
    "Zoomer",
    "Ripper",
    "Etecoon",
    "Dachora",
    "Skree",
    "Waver",
    "Geemer",
    "Sciser",
    "Yard",
    "Puyo",
    "Alcoon",
    "Tatori",
)
_VERSION_MINUTES = {"112": 74, "113": 68, "119": 64}
_DAYS = 300
_ROOM_OPEN = timedelta(hours=3)


@dataclass(frozen=True)
class Community:
    """A simulated community. Its `skills` are in log time, by racer id."""

    racers: list[Racer]
    races: list[Race]
    seeds: list[Seed]
    skills: dict[str, float]


def simulate(until: datetime, race_count: int = 160, racer_count: int = 45, rng_seed: int = 1) -> Community:
    """Simulate a community. One race in ten has another goal or a harder preset, for the league to leave out."""
    rng = np.random.default_rng(rng_seed)
    handles = rng.permutation([mood + creature for mood, creature in product(_MOODS, _CREATURES)])
    racers = [
        Racer(f"demo{n:04}", str(handles[n % len(handles)]), f"{1000 + n}", f"/user/demo{n:04}")
        for n in range(racer_count)
    ]
    skill, habit = rng.normal(0, 0.2, racer_count), rng.normal(-2.2, 0.7, racer_count)
    keenness = rng.gamma(1.5, size=racer_count)
    races, seeds, quitting = [], [], np.random.default_rng([rng_seed, 1])
    for number in range(race_count):
        version = list(_VERSION_MINUTES)[number * len(_VERSION_MINUTES) // race_count]
        seed = _seed(f"demoSeed{number}", version, "Expert" if number % 20 == 7 else "Hard")
        difficulty = rng.normal(0, 0.16)
        field = rng.choice(
            racer_count, min(racer_count, 2 + rng.poisson(5)), replace=False, p=keenness / keenness.sum()
        )
        mean = 60 * _VERSION_MINUTES[version] * np.exp(difficulty - skill[field])
        seconds = (mean * 70 / rng.gamma(71, size=len(field))).round(3)
        quits_at = (np.minimum(seconds, _ROOM_OPEN.total_seconds()) * quitting.uniform(0.05, 1, len(field))).round(3)
        seconds[rng.random(len(field)) < expit(habit[field] + 2 * (difficulty - skill[field]))] = np.inf
        entries = [
            Entry(racers[field[n]].id, "done", float(seconds[n]), place)
            if seconds[n] < np.inf
            else Entry(racers[field[n]].id, "dnf", forfeit_seconds=float(quits_at[n]))
            for place, n in enumerate(np.argsort(seconds), 1)
        ]
        started_at = until - timedelta(days=_DAYS * (race_count - number) / race_count, hours=4)
        started_at = started_at.replace(microsecond=0)
        race = Race(
            name=f"{MAP_RANDO_CATEGORY}/demo-race-{number + 1:04}",
            started_at=started_at,
            entries=tuple(entries),
            category=MAP_RANDO_CATEGORY,
            ended_at=started_at + _ROOM_OPEN,
            goal="Map Rando Co-op" if number % 20 == 13 else "Map Rando",
            seeds=(seed.name,),
        )
        races.append(race)
        seeds.append(seed)
    return Community(racers, races, seeds, {racer.id: float(each) for racer, each in zip(racers, skill, strict=True)})


def _seed(name: str, version: str, skill: str) -> Seed:
    headline = {"Seed name": name, "Version": version, "Skill assumption": skill, "Item progression": "Tricky"}
    if version == "119" and skill == "Hard":
        headline |= {"Settings preset": "Community Race Season 4", "Item progression": "Custom"}
    settings = {(HEADLINE, label): value for label, value in (headline | {"Objectives": "Bosses"}).items()}
    return Seed(name, version, settings | {(PROGRESSION_DETAILS, "Progression rate"): "Uniform"})
