"""Sets statistics of the real results beside their spread over results that are simulated from a model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import sub

import numpy as np

from seedrank.core.fit_rows import CheckRow
from seedrank.core.records import Priors
from seedrank.model.arrays import Flags, Floats, Ints, quantiles
from seedrank.model.dataset import Dataset
from seedrank.model.draws import Draws
from seedrank.model.interface import NEW_SEED, Lineup, Model
from seedrank.model.summaries.entries import fitted_entries, rerun

REPLICATES = 200
_LEAGUE_BINS, _GROUP_BINS = 24, 10
# The histograms of so many races or racers take 16 MB.
_GROUPS_PER_BLOCK = 2000


def checks(model: Model, draws: Draws, dataset: Dataset, priors: Priors) -> list[CheckRow]:
    """Return the prior and the retrodictive checks."""
    rng = np.random.default_rng(0)
    prior = _Replicates(
        model, model.complete(model.prior(dataset, priors, REPLICATES, rng), dataset, rng), dataset
    ).of_league()
    draws = draws.thinned(REPLICATES)
    fitted = _Replicates(model, draws, dataset)
    retrodictive = [*fitted.of_league(), *fitted.of_races(), *fitted.of_racers(), *_population(model, draws, dataset)]
    for row in prior:
        row["kind"] = "prior"
    return prior + retrodictive


class _Replicates:
    """These give each real finish a new time, and each entry a new finish or forfeit. Row 0 is what happened."""

    def __init__(self, model: Model, draws: Draws, dataset: Dataset) -> None:
        rng, self.dataset = np.random.default_rng(0), dataset
        real, forfeits, filled = np.log(dataset.seconds[dataset.finished]), [], 0
        # These are the largest arrays of a large fit, so they are filled and changed in place.
        times, expected = (np.empty((rows, len(real)), np.float32) for rows in (draws.count + 1, draws.count))
        times[0], simulated = real, times[1:]
        for entries, outcomes in fitted_entries(model, draws, dataset):
            finished, finishes = dataset.finished[entries], rerun(outcomes, dataset.race[entries], rng)
            columns = slice(filled, filled := filled + int(finished.sum()))
            # A vague prior can give times that no float holds.
            simulated[:, columns] = np.clip(finishes.sample(rng)[:, finished], 0, 20)
            expected[:, columns] = outcomes.times.median[:, finished]
            if outcomes.p_quit is not None:
                forfeits.append(np.isinf(outcomes.results(dataset.race[entries], rng)))
        self.residual_skewness = [_skewness(real - row for row in expected), _skewness(map(sub, simulated, expected))]
        self.seconds = np.exp(times, out=times)
        self.forfeits: Flags | None = np.vstack([~dataset.finished, np.hstack(forfeits)]) if forfeits else None

    def of_league(self) -> list[CheckRow]:
        edges = _time_edges(self.seconds[0], _LEAGUE_BINS)
        rows = [
            *_against_first("finish_times", _histograms(self.seconds, edges), edges),
            *_against_first("median_seconds", quantiles(self.seconds.T, [0.5]).T[:, :, None]),
            *_against_first("time_skewness", _skewness(self.seconds)),
            *_rows("residual_skewness", *self.residual_skewness),
        ]
        if self.forfeits is not None:
            per_race = _totals(self.forfeits, self.dataset.race)[1]
            edges = np.arange(min(per_race[0].max(), 10) + 3.0)
            rows += _against_first("forfeits_per_race", _histograms(per_race, edges), edges)
            rows += _against_first("forfeit_share", self.forfeits.mean(axis=1)[:, None, None])
        return rows

    def of_races(self) -> list[CheckRow]:
        dataset, names = self.dataset, [race.name for race in self.dataset.races]
        rows = self._of_groups("race", names, dataset.race[dataset.finished])
        if self.forfeits is not None:
            rows += _against_first("forfeits", _totals(self.forfeits, dataset.race)[1][:, :, None], race=names)
        return rows

    def of_racers(self) -> list[CheckRow]:
        dataset = self.dataset
        names = [racer if named else None for racer, named in zip(dataset.racers, dataset.named, strict=True)]
        return [row for row in self._of_groups("racer_id", names, dataset.racer[dataset.finished]) if row["racer_id"]]

    def _of_groups(self, column: str, names: Sequence[str | None], group: Ints) -> list[CheckRow]:
        edges, usual = _time_edges(self.seconds[0], _GROUP_BINS), float(np.median(self.seconds[0]))
        present, total = _totals((row / usual for row in self.seconds), group)
        squares = _totals(((row / usual) ** 2 for row in self.seconds), group)[1]
        size = np.bincount(group)[present]
        several = size > 1
        dispersion = ((size * squares / total**2 - 1) * size)[:, several] / (size[several] - 1)

        def named(groups: Ints) -> dict[str, list[str | None]]:
            return {column: [names[each] for each in groups]}

        rows = []
        for block in np.split(present, range(_GROUPS_PER_BLOCK, len(present), _GROUPS_PER_BLOCK)):
            inside = np.isin(group, block)
            counts = _histograms(self.seconds[:, inside], edges, group[inside])
            rows += _against_first("finish_times", counts, edges, **named(block))
        return rows + _against_first("dispersion", dispersion[:, :, None], None, **named(present[several]))


def _population(model: Model, draws: Draws, dataset: Dataset) -> list[CheckRow]:
    """Set each racer's fitted skill at their debut beside that of a newcomer whom the model invents for that start."""
    debuts, rng = np.unique(dataset.racer, return_index=True)[1], np.random.default_rng(0)
    one_seed = Lineup.of_race(dataset.racers, dataset.current_version, 0, seed=NEW_SEED, seed_quantile=0.5)
    real = replace(one_seed, at=dataset.race_at[dataset.race[debuts]])
    invented = replace(real, racers=[f"newcomer/{n}" for n in range(len(debuts))])
    times = [model.outcomes(draws, lineup, rng).times.median for lineup in (real, invented)]
    skills = [each.mean(axis=1, keepdims=True) - each for each in times]
    edges = np.linspace(-1, 1, 17) * max(3 * skills[0].std(), 0.01)
    fitted, simulated = (_histograms(each, edges) for each in skills)
    return [*_rows("skill_population", fitted, simulated, edges), *_rows("skill_skewness", *map(_skewness, skills))]


def _against_first(
    statistic: str, values: Floats, edges: Floats | None = None, **subjects: Sequence[str | None]
) -> list[CheckRow]:
    return _rows(statistic, values[:1], values[1:], edges, **subjects)


def _rows(
    statistic: str, observed: Floats, simulated: Floats, edges: Floats | None = None, **subjects: Sequence[str | None]
) -> list[CheckRow]:
    """Compare draws x subjects x bins. What is observed has one row, unless it depends on the draw as well."""
    real, nobody = observed.mean(axis=0).tolist(), [None] * simulated.shape[1]
    q05, q25, q50, q75, q95 = quantiles(simulated, [0.05, 0.25, 0.5, 0.75, 0.95]).tolist()
    p_higher = (((simulated > observed).mean(axis=0) + (simulated >= observed).mean(axis=0)) / 2).tolist()
    shared_edges = None if edges is None else edges.tolist()
    return [
        CheckRow(
            kind="retrodictive",
            statistic=statistic,
            race=subjects.get("race", nobody)[n],
            racer_id=subjects.get("racer_id", nobody)[n],
            edges=shared_edges,
            observed=real[n],
            q05=q05[n],
            q25=q25[n],
            q50=q50[n],
            q75=q75[n],
            q95=q95[n],
            p_higher=p_higher[n],
        )
        for n in range(len(nobody))
    ]


def _time_edges(seconds: Floats, bins: int) -> Floats:
    """Return even bins over nearly all real finishes. The outer two also take whatever lies beyond."""
    low, high = np.quantile(seconds, [0.001, 0.995]).astype(float)
    return np.linspace(0.85 * low, 1.15 * high, bins + 1)


def _histograms(values: Floats, edges: Floats, group: Ints | None = None) -> Floats:
    """Count values into even bins, as draws x groups that occur x bins."""
    bins, width = len(edges) - 1, edges[1] - edges[0]
    number = np.zeros(values.shape[1], dtype=np.intp) if group is None else np.unique(group, return_inverse=True)[1]
    counts = np.empty((len(values), (number.max() + 1) * bins), dtype=np.float32)
    for draw, row in enumerate(values):
        cells = np.clip((row - edges[0]) / width, 0, bins - 1).astype(np.intp) + number * bins
        counts[draw] = np.bincount(cells, minlength=counts.shape[1])
    return counts.reshape(len(values), -1, bins)


def _totals(values: Iterable[Floats | Flags], group: Ints) -> tuple[Ints, Floats]:
    """Return the groups that occur, and draws x their sums."""
    present, number = np.unique(group, return_inverse=True)
    return present, np.array([np.bincount(number, row) for row in values])


def _skewness(draws: Iterable[Floats]) -> Floats:
    """Return each draw's skewness as draws x 1 x 1. It is zero where a draw's values are all equal."""

    def of_draw(values: Floats) -> float:
        centred = values - values.mean(dtype=np.float64)
        squares = centred * centred
        return float(squares @ centred / len(values) / (squares.mean() ** 1.5 + 1e-20))

    return np.array([of_draw(values) for values in draws])[:, None, None]
