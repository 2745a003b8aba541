"""Turns a league's races into the arrays that models read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seedrank.core.records import CountedRace, version_key
from seedrank.model.arrays import Flags, Floats, Ints
from seedrank.model.forfeits import Forfeits

_ANONYMOUS = "anonymous/"
MOST_MODES = 300


def is_anonymous(racer: str) -> bool:
    return racer.startswith(_ANONYMOUS)


def entrants(race: CountedRace) -> list[str]:
    """Return a key for each entry's racer. Each entry of a deleted account is a racer of its own."""
    return [entry.racer_id or f"{_ANONYMOUS}{race.name}/{n}" for n, entry in enumerate(race.entries)]


@dataclass(frozen=True)
class Dataset:
    """Races are in start order, racers and seeds in order of first appearance, and versions oldest first."""

    races: tuple[CountedRace, ...]
    racers: tuple[str, ...]
    seeds: tuple[str, ...]
    versions: tuple[str, ...]
    seed_version: Ints
    race_seed: Ints
    race_at: Floats  # seconds since 1970
    # One value per entry:
    race: Ints
    racer: Ints
    seconds: Floats  # NaN for a forfeit

    @classmethod
    def of(cls, races: Sequence[CountedRace]) -> "Dataset":
        ordered = tuple(sorted(races, key=lambda race: (race.started_at, race.name)))
        racers: dict[str, int] = {}
        seeds: dict[str, int] = {}
        racer = [racers.setdefault(key, len(racers)) for race in ordered for key in entrants(race)]
        race_seed = [seeds.setdefault(race.seed, len(seeds)) for race in ordered]
        version_of = {race.seed: race.version for race in reversed(ordered)}
        versions = tuple(sorted(set(version_of.values()), key=version_key))
        return cls(
            races=ordered,
            racers=tuple(racers),
            seeds=tuple(seeds),
            versions=versions,
            seed_version=np.array([versions.index(version_of[seed]) for seed in seeds], dtype=np.intp),
            race_seed=np.array(race_seed, dtype=np.intp),
            race_at=np.array([race.started_at.timestamp() for race in ordered]),
            race=np.repeat(np.arange(len(ordered)), [len(race.entries) for race in ordered]),
            racer=np.array(racer, dtype=np.intp),
            seconds=np.array([entry.seconds for race in ordered for entry in race.entries], dtype=float),
        )

    @cached_property
    def seed(self) -> Ints:
        return self.race_seed[self.race]

    @cached_property
    def first_race(self) -> Ints:
        """Return the first race of each seed."""
        return np.unique(self.race_seed, return_index=True)[1]

    @cached_property
    def modes(self) -> tuple[str, ...]:
        """Return the modes, or none if there is only one. Races of no mode or of a very rare one are in ""."""
        counts = Counter(self.races[race].mode for race in self.first_race)
        common = {mode for mode, _ in counts.most_common(MOST_MODES)}
        return tuple(sorted({mode if mode in common else "" for mode in counts})) if len(counts) > 1 else ()

    @cached_property
    def seed_mode(self) -> Ints:
        """Return each seed's mode, or nothing in a league without modes."""
        number = {mode: n for n, mode in enumerate(self.modes)}
        labels = [self.races[race].mode for race in self.first_race if number]
        return np.array([number[label if label in number else ""] for label in labels], dtype=np.intp)

    @cached_property
    def field_size(self) -> Ints:
        """Return the size of each entry's field."""
        return np.bincount(self.race)[self.race]

    @cached_property
    def in_duel(self) -> Flags:
        """Flag the entries of duels. Racing alone counts as a duel."""
        return np.asarray(self.field_size <= 2)

    @cached_property
    def forfeits(self) -> Forfeits:
        return Forfeits.of([entry for race in self.races for entry in race.entries], self.race)

    @cached_property
    def finished(self) -> Flags:
        return ~np.isnan(self.seconds)

    @cached_property
    def racer_finishes(self) -> Ints:
        return np.bincount(self.racer[self.finished], minlength=len(self.racers))

    @cached_property
    def seed_finishes(self) -> Ints:
        return np.bincount(self.seed[self.finished], minlength=len(self.seeds))

    @cached_property
    def in_season(self) -> Flags:
        """Flag the entries that are not from the history before a season."""
        return np.array([race.in_season for race in self.races])[self.race]

    @cached_property
    def racer_races(self) -> Ints:
        """Count each racer's races within the season."""
        return np.bincount(self.racer[self.in_season], minlength=len(self.racers))

    @cached_property
    def named(self) -> Flags:
        """Flag the racers who are not deleted accounts."""
        return np.array([not is_anonymous(racer) for racer in self.racers])

    @property
    def as_of(self) -> float:
        """Return when the latest race started."""
        return float(self.race_at[-1])

    @property
    def current_version(self) -> str:
        """Return the commonest version of the last ten races, so that one race on a new one does not take over."""
        recent = np.bincount(self.seed_version[self.race_seed[-10:]])
        return self.versions[int(np.flatnonzero(recent == recent.max())[-1])]
