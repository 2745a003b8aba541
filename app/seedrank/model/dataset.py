"""Turns a league's races into the arrays that models read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seedrank.core.records import ModelRace, version_key
from seedrank.model.arrays import Flags, Floats, Ints
from seedrank.model.forfeits import Forfeits

_ANONYMOUS = "anonymous/"
MOST_MODES = 300
_RARE_INFORMING_MODES = "Rare modes"


def is_anonymous(racer: str) -> bool:
    return racer.startswith(_ANONYMOUS)


def entrants(race: ModelRace) -> list[str]:
    """Return a key for each entry's racer. Each entry of a deleted account is a racer of its own."""
    return [entry.racer_id or f"{_ANONYMOUS}{race.name}/{n}" for n, entry in enumerate(race.entries)]


@dataclass(frozen=True)
class Dataset:
    """Races are in start order, racers and seeds in order of first appearance, and versions oldest first."""

    races: tuple[ModelRace, ...]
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
    def of(cls, races: Sequence[ModelRace]) -> "Dataset":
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
        """Return the modes, or none if there is only one. Races of no mode are in the mode ""."""
        return tuple(sorted(labels)) if len(labels := set(self._seed_labels)) > 1 else ()

    @cached_property
    def seed_mode(self) -> Ints:
        """Return each seed's mode, or nothing in a league without modes."""
        number = {mode: n for n, mode in enumerate(self.modes)}
        return np.array([number[label] for label in self._seed_labels if number], dtype=np.intp)

    @cached_property
    def _seed_labels(self) -> list[str]:
        """Name each seed's mode. Past a limit, the rarest share one, but never with races that only inform."""
        races = [self.races[race] for race in self.first_race]
        common = dict(Counter(race.mode for race in races).most_common(MOST_MODES))
        return [
            race.mode if race.mode in common else _RARE_INFORMING_MODES * (race.role == "informs") for race in races
        ]

    @cached_property
    def own_modes(self) -> Flags:
        """Flag the modes of the league's own races. The others only inform."""
        return np.isin(np.arange(len(self.modes)), self.seed_mode[self.own_seeds] if self.modes else [])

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
    def counted(self) -> Flags:
        """Flag the entries of races that count."""
        return np.array([race.role == "counts" for race in self.races])[self.race]

    @cached_property
    def own(self) -> Flags:
        """Flag the entries of the league's own races, which are those that count and its history."""
        return np.array([race.role != "informs" for race in self.races])[self.race]

    @cached_property
    def own_seeds(self) -> Ints:
        return np.unique(self.seed[self.own])

    @cached_property
    def own_racers(self) -> Flags:
        return np.bincount(self.racer[self.own], minlength=len(self.racers)) > 0

    @cached_property
    def own_finishes(self) -> Ints:
        """Count each racer's finishes in the league's own races."""
        return np.bincount(self.racer[self.own & self.finished], minlength=len(self.racers))

    @cached_property
    def racer_races(self) -> Ints:
        """Count each racer's counted races."""
        return np.bincount(self.racer[self.counted], minlength=len(self.racers))

    @cached_property
    def usual_races(self) -> Ints:
        """Return the races that say what is usual in the league: those that count, or until one does, its history."""
        return np.unique(self.race[self.counted if self.counted.any() else self.own])

    @cached_property
    def named(self) -> Flags:
        """Flag the racers who are not deleted accounts."""
        return np.array([not is_anonymous(racer) for racer in self.racers])

    @property
    def as_of(self) -> float:
        """Return when the league's latest race started."""
        return float(self.race_at[self.usual_races[-1]])

    @property
    def now(self) -> float:
        """Return when the latest race of any role started, which is the moment that skills are published for."""
        return float(self.race_at[-1])

    @property
    def current_version(self) -> str:
        """Return the commonest version of the last ten races, so that one race on a new one does not take over."""
        recent = np.bincount(self.seed_version[self.race_seed[self.usual_races[-10:]]])
        return self.versions[int(np.flatnonzero(recent == recent.max())[-1])]
