"""Lays out what `form` expects of a seed before anyone has raced it: the difficulty of its era, settings and mode."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
import scipy

from seedrank.model.arrays import Floats, Ints
from seedrank.model.dataset import Dataset
from seedrank.model.draws import Axis
from seedrank.model.models.form.careers import YEAR

ERA: Axis = "era"
SETTING: Axis = "setting"
ERA_YEARS = 0.5
_RECENT_SEEDS = 20
_FEWEST_SEEDS_PER_SETTING, _MOST_SETTINGS = 2, 60


def setting_keys(settings: Mapping[str, str]) -> list[str]:
    return [f"{label}: {value}" for label, value in settings.items()]


@dataclass(frozen=True)
class Baselines:
    """An era is a version, cut into half years. Eras are in order of version, then of time."""

    eras: tuple[str, ...]
    era_version: Ints
    era_start: Floats  # seconds since 1970
    settings: tuple[str, ...]
    seed_era: Ints
    # The log of the entrants in its first race.
    seed_field: Floats
    # Seeds x (eras, then settings, then modes).
    design: "scipy.sparse.csr_array"

    @classmethod
    def of(cls, dataset: Dataset) -> "Baselines":
        first_race = dataset.first_race
        at, version = dataset.race_at[first_race], dataset.seed_version
        released = at[np.unique(version, return_index=True)[1]]
        half_year = ((at - released[version]) // (ERA_YEARS * YEAR)).astype(np.intp)
        eras, first_seed, seed_era = np.unique(
            np.column_stack([version, half_year]), axis=0, return_index=True, return_inverse=True
        )
        rows = [dataset.races[race].settings for race in first_race]
        settings = _unusual_settings(rows, list(zip_longest(version.tolist(), dataset.seed_mode.tolist())))
        column = {key: len(eras) + number for number, key in enumerate(settings)}
        columns = [
            [era, *(column[key] for key in setting_keys(row) if key in column)]
            for era, row in zip(seed_era.tolist(), rows, strict=True)
        ]
        for own, mode in zip(columns, dataset.seed_mode.tolist(), strict=False):
            own.append(len(eras) + len(settings) + mode)
        shape = len(at), len(eras) + len(settings) + len(dataset.modes)
        first = np.cumsum([0, *map(len, columns)])
        return cls(
            eras=tuple(f"{dataset.versions[number]}/{half}" for number, half in eras),
            era_version=eras[:, 0],
            era_start=at[first_seed],
            settings=settings,
            seed_era=seed_era,
            seed_field=np.log(np.bincount(dataset.race)[first_race]),
            design=scipy.sparse.csr_array((np.ones(first[-1]), np.concatenate(columns), first), shape=shape),
        )

    @property
    def before_modes(self) -> int:
        return len(self.eras) + len(self.settings)

    @cached_property
    def spreads(self) -> "scipy.sparse.csr_array":
        """Return seeds x (eras, then modes), with a 1 for each term in the log spread of a seed's luck."""
        design: Any = self.design
        return scipy.sparse.csr_array(design[:, np.r_[: len(self.eras), self.before_modes : design.shape[1]]])

    @cached_property
    def differences(self) -> Floats:
        """Map baselines to what their priors are about: the first era, each step between eras, and the rest."""
        size = self.design.shape[1]
        return np.asarray(np.eye(size) - np.eye(size, k=-1) * (np.arange(size) < len(self.eras))[:, None])


def _unusual_settings(rows: Sequence[Mapping[str, str]], kinds: Sequence[object]) -> tuple[str, ...]:
    """Return the values that recur and are not their label's usual one. Names, dates and constants are not such."""
    by_kind = Counter((pair, kind) for row, kind in zip(rows, kinds, strict=True) for pair in row.items())
    described = Counter(kind for row, kind in zip(rows, kinds, strict=True) if row)
    # A seed's kind is its version and mode. A value that only changes with those cannot be told from them.
    mixed = {pair for (pair, kind), count in by_kind.items() if count < described[kind]}
    counts = Counter(pair for row in rows for pair in row.items() if pair in mixed)
    recent = [row for row in rows if row][-_RECENT_SEEDS:]
    # Lacking a row, such as a list of extra options, can be what is usual.
    labels = {label for label, _ in counts}
    usual = {label: Counter(row.get(label) for row in recent).most_common(1)[0][0] for label in labels}
    unusual = [
        setting_keys({label: value})[0]
        for (label, value), count in counts.most_common()
        if count >= _FEWEST_SEEDS_PER_SETTING and value != usual[label]
    ]
    return tuple(sorted(unusual[:_MOST_SETTINGS]))
