"""Lays a league out as `form` sees it: who raced what and when, which times count, and the priors."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np

from seedrank.core.records import Priors
from seedrank.model.arrays import Flags, Floats, Ints
from seedrank.model.dataset import Dataset
from seedrank.model.draws import MODE, OFFSET, PERIOD, RACER, SCALAR, SEED, Axis, Draws, owned_key
from seedrank.model.interface import dataset_keys, sparse_data
from seedrank.model.models.form.baselines import ERA, SETTING, Baselines
from seedrank.model.models.form.careers import Careers
from seedrank.model.models.form.covariates import COVARIATES, Starts
from seedrank.model.models.form.priors import FormPriors

_LEAST_NOISE = 0.003
_ALWAYS_OUTLYING = 8
_RECENT_SEEDS = 100


@dataclass(frozen=True)
class Design:
    dataset: Dataset
    careers: Careers
    baselines: Baselines
    priors: FormPriors
    # The entries whose times count.
    timed: Ints

    @staticmethod
    def of(dataset: Dataset, priors: Priors, without: Collection[str] = ()) -> "Design":
        timed = np.flatnonzero(dataset.finished)[~_outlying(dataset, 2 * priors.skill_factor)]
        form_priors = FormPriors.of(dataset, priors, without)
        return Design(dataset, Careers.of(dataset), Baselines.of(dataset), form_priors, timed)

    @cached_property
    def noise_floor(self) -> float:
        """Return at least the sd of rounding to the times' resolution, so that ties cannot drive the noise to zero."""
        log_seconds = np.log(self.dataset.seconds[self.timed])
        alike = np.unique(log_seconds, return_counts=True)[1]
        p_tie = alike @ (alike - 1) / len(log_seconds) ** 2
        # Two normal values, rounded to a step, tie with the chance step / (2 * sqrt(pi) * sd).
        resolution = 2 * np.pi**0.5 * log_seconds.std() * p_tie
        return float(max(resolution / 12**0.5, _LEAST_NOISE))

    @cached_property
    def covariates(self) -> dict[str, Floats]:
        """Return each covariate of quitting for each entry, not yet centred."""
        careers, dataset = self.careers, self.dataset
        starts = Starts(
            careers.experience[careers.entry_period],
            careers.cohort[dataset.racer],
            self.baselines.seed_field[dataset.seed],
        )
        return {name: covariate.of(starts) for name, covariate in COVARIATES.items()}

    @cached_property
    def centres(self) -> dict[str, float]:
        """Return the means over entries that the terms of forfeits are centred on."""
        return {
            **{f"{name}_centre": values.mean() for name, values in self.covariates.items()},
            "mean_duel": self.dataset.in_duel.mean(),
            # This is the share of entries that would not win, if all played out. Racing alone counts as a duel.
            "beaten_share": 1 - (1 / np.maximum(self.dataset.field_size, 2)).mean(),
        }

    @cached_property
    def cells(self) -> tuple[Ints, Ints]:
        """Return the first entry of each cell, which is a period in one mode, and each entry's cell."""
        (_, modes, entry_offset), period = self.offsets, self.careers.entry_period
        codes = period * len(modes) + entry_offset if len(modes) else period
        return np.unique(codes, return_index=True, return_inverse=True)[1:]

    @cached_property
    def offsets(self) -> tuple[Ints, Ints, Ints]:
        """Return the racer and the mode of each pair that occurs, and each entry's pair.

        Without modes all are empty.
        """
        dataset, modes = self.dataset, len(self.dataset.modes)
        codes = dataset.racer * modes + dataset.seed_mode[dataset.seed] if modes else dataset.seed_mode
        pairs, of_entry = np.unique(codes, return_inverse=True)
        return pairs // max(modes, 1), pairs % max(modes, 1), of_entry

    def constants(self) -> Draws:
        """Return what skills and outcomes need besides draws."""
        dataset, careers, baselines = self.dataset, self.careers, self.baselines
        usual_seeds = np.unique(dataset.race_seed[dataset.usual_races])[-_RECENT_SEEDS:]
        recent = np.bincount(dataset.seed_mode[usual_seeds if dataset.modes else []], minlength=len(dataset.modes))
        by_axis: dict[Axis, dict[str, Any]] = {
            SCALAR: {
                **self.centres,
                "origin_day": careers.origin_day,
                "latest_year": careers.end.max(),
                "new_cohort": careers.cohort[-1],
                "usual_field": np.median(baselines.seed_field[usual_seeds[-50:]]),
                "era_step": self.priors.era_step,
                "noise_floor": self.noise_floor,
            },
            ERA: {"era_version": baselines.era_version, "era_start": careers.years(baselines.era_start)},
            MODE: {
                "mode_share": self.data["mode_share"],
                "mode_entry_share": self.data["mode_entry_share"],
                "recent_share": recent / max(recent.sum(), 1),
            },
            RACER: {"cohort": careers.cohort[:-1]},
            SEED: {
                "seed_era": baselines.seed_era,
                "seed_field": baselines.seed_field,
                "own_seed": np.isin(np.arange(len(dataset.seeds)), dataset.own_seeds),
                "seed_mode": dataset.seed_mode if dataset.modes else 0 * baselines.seed_era,
            },
            PERIOD: {
                "period_start": careers.start,
                "period_end": careers.end,
                "period_experience": careers.experience,
                "period_practice": careers.practice,
                "clock_ahead": careers.clock_ahead,
            },
        }
        keys = {PERIOD: careers.keys(dataset), ERA: baselines.eras, SETTING: baselines.settings, MODE: dataset.modes}
        keys[OFFSET] = tuple(map(owned_key, [dataset.racers[racer] for racer in self.offsets[0]], self.offsets[1]))
        draws = Draws({}, {}, dataset_keys(dataset) | keys)
        for axis, values in by_axis.items():
            draws = draws.adding(axis, **{name: np.array(v, dtype=float, ndmin=2) for name, v in values.items()})
        return draws

    @cached_property
    def data(self) -> dict[str, Any]:
        """Return the data that stan/form/terms/data.stan declares. Stan counts from 1."""
        return {**self._skills(), **self._seeds(), **self._modes(), **self._entries(), **self.priors.data()}

    def _skills(self) -> dict[str, Any]:
        careers, period = self.careers, self.careers.entry_period
        return {
            "racer_count": len(self.dataset.racers),
            "period_count": len(careers.racer),
            "period_racer": careers.racer + 1,
            "experience": careers.experience,
            "cohort": careers.cohort[careers.racer],
            "entry_share": np.bincount(period) / len(period),
            "period_finishes": np.bincount(period[self.timed], minlength=len(careers.racer)),
            "step_count": careers.walk.shape[1],
            "step_racer": careers.step_racer + 1,
            **sparse_data("walk", careers.walk),
        }

    def _seeds(self) -> dict[str, Any]:
        baselines = self.baselines
        return {
            "seed_count": len(self.dataset.seeds),
            "era_count": len(baselines.eras),
            "seed_era": baselines.seed_era + 1,
            "era_seeds": np.bincount(baselines.seed_era),
            "setting_count": len(baselines.settings),
            **sparse_data("setting", cast(Any, baselines.design)[:, len(baselines.eras) : baselines.before_modes]),
        }

    def _entries(self) -> dict[str, Any]:
        dataset, forfeits = self.dataset, self.dataset.forfeits
        kinds, kind = np.unique(2 * dataset.racer + dataset.in_duel, return_inverse=True)
        untimed, at = np.isnan(forfeits.at), np.where(forfeits.unknown, forfeits.to_beat, np.nan_to_num(forfeits.at))
        rows = {
            "wins": dataset.finished & ~forfeits.behind,
            "behind": forfeits.behind,
            "early": forfeits.quit & ~untimed,
            "late": forfeits.conceded,
            "unknown": forfeits.unknown,
            "other": forfeits.quit & untimed,
        }
        lists = {name: np.flatnonzero(flags) for name, flags in rows.items()} | {"timed": self.timed}
        return {
            "kind_count": len(kinds),
            "kind_racer": kinds // 2 + 1,
            "kind_duel": kinds % 2 - self.centres["mean_duel"],
            "entry_count": len(kind),
            "entry_period": self.careers.entry_period + 1,
            "entry_cell": self.cells[1] + 1,
            "entry_seed": dataset.seed + 1,
            "entry_kind": kind + 1,
            "log_seconds": np.where(dataset.finished, np.log(dataset.seconds), at),
            "covariate_count": len(COVARIATES),
            "covariates": np.column_stack([values - values.mean() for values in self.covariates.values()]),
            "noise_floor": self.noise_floor,
            "beaten_share": self.centres["beaten_share"],
            **{name: entries + 1 for name, entries in lists.items()},
            **{f"{name}_count": len(entries) for name, entries in lists.items()},
        }

    def _modes(self) -> dict[str, Any]:
        dataset, (racer, mode, entry_offset) = self.dataset, self.offsets
        first, timed = (each if dataset.modes else each[:0] for each in (self.cells[0], self.timed))
        informs = ~dataset.own_modes
        return {
            "mode_count": len(dataset.modes),
            "offset_count": len(racer),
            "seed_mode": dataset.seed_mode + 1,
            "mode_seeds": np.bincount(dataset.seed_mode),
            "mode_share": np.bincount(mode[entry_offset[timed]], minlength=len(dataset.modes)) / len(self.timed),
            "mode_entry_share": np.bincount(mode[entry_offset]) / len(dataset.racer),
            "any_inform": int(informs.any()),
            "mode_informs": informs[:, None][:, : int(informs.any())],
            "cell_count": len(self.cells[0]),
            "cell_period": self.careers.entry_period[first] + 1,
            "cell_offset": entry_offset[first] + 1,
            "cell_mode": mode[entry_offset[first]] + 1,
        }

    @property
    def vectors(self) -> dict[str, tuple[str, ...]]:
        """Return the scalars that each of the program's vectors of scalars holds in this league."""
        counts = dict.fromkeys(["mode_spread", "offset_spread"], bool(self.dataset.modes))
        counts["forfeit_when_informing"] = self.data["any_inform"]
        return {name: (name,) * count for name, count in counts.items()} | {"forfeit_by": tuple(COVARIATES)}


def _outlying(dataset: Dataset, factor: float) -> Flags:
    """Flag the finishes that are `factor` times slower than their seed's median, given their racer's pace.

    Such a finish is a timer left running. Logistic tails bound its pull, but not enough for a racer with few
    other times.
    """
    log_seconds = np.log(dataset.seconds[dataset.finished])
    behind = log_seconds - _group_medians(log_seconds, dataset.seed[dataset.finished], np.median(log_seconds))
    usual = _group_medians(behind, dataset.racer[dataset.finished], 0)
    # Where times spread widely, as over a puzzle, it takes more.
    limit = max(np.log(factor), min(4 * np.quantile(np.abs(behind), 0.9, method="lower"), np.log(_ALWAYS_OUTLYING)))
    return np.asarray(behind - np.maximum(usual, 0) > limit)


def _group_medians(values: Floats, group: Ints, alone: float) -> Floats:
    """Return the lower median of each value's group, or `alone` in a group of one."""
    sizes = np.bincount(group)
    middle = (sizes.cumsum() - sizes + (sizes - 1) // 2)[group]
    return np.where(sizes[group] > 1, values[np.lexsort((values, group))][middle], alone)
