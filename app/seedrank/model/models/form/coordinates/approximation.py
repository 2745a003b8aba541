"""Approximates `form`'s times as a weighted regression, whose posterior is normal."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from seedrank.model.arrays import Floats, Ints, sums
from seedrank.model.models.form.coordinates.elimination import Elimination, Sparse, eliminate
from seedrank.model.models.form.coordinates.residuals import Residuals
from seedrank.model.models.form.design import Design

# What skill is linear in: the trends, and then each block of effects under the name of its spread.
TRENDS = ("learning", "talent_by_cohort")
# Those that the data tell least come first, so that their spreads can move without disturbing the later ones.
BLOCKS = ("drift", "offset_spread", "learning_spread", "talent_spread")
# This is the Fisher information that one logistic value holds about the log of its scale.
SCALE_INFORMATION = (np.pi**2 + 3) / 9
_LOGISTIC_SD = np.pi / 3**0.5


class Regression:
    """log time = baseline + luck - skill + noise, where skill = `terms` @ (trends, effects).

    Its rows are cells: a period in a mode.
    """

    def __init__(self, design: Design) -> None:
        careers, timed, (_, modes, entry_offset) = design.careers, design.timed, design.offsets
        self.design, self.log_seconds = design, np.log(design.dataset.seconds[timed])
        first, self.cell = design.cells
        self.seed, self.racer, self.finish_cell = (
            design.dataset.seed[timed],
            design.dataset.racer[timed],
            self.cell[timed],
        )
        to_period = _indicators(careers.entry_period[first])
        to_offset = _indicators(entry_offset[first]) if len(modes) else Sparse((len(first), 0))
        own = _indicators(careers.racer)
        blocks = [to_period @ block for block in (careers.walk, own * careers.experience[:, None], own)]
        blocks.insert(1, to_offset)
        trends = Sparse(to_period @ np.column_stack([careers.experience, design.data["cohort"]]))
        self.sizes = {name: block.shape[1] for name, block in zip(BLOCKS, blocks, strict=True) if block.shape[1]}
        self.effects = Sparse(sparse.hstack(blocks))
        self.terms = Sparse(sparse.hstack([trends, self.effects]))

    def racer_edge(self, coefficients: Floats) -> Floats:
        """Return each racer's mean skill over their entries, less the mean of all entries."""
        skill, racer = (self.terms @ coefficients)[self.cell], self.design.dataset.racer
        return np.asarray(sums(racer, skill - skill.mean()) / np.bincount(racer))

    def per_racer(self, per_finish: Floats) -> Floats:
        return sums(self.racer, per_finish, len(self.design.dataset.racers))


@dataclass(frozen=True)
class NoiseEstimate:
    residuals: Residuals
    # Per racer: their noise, its log as their own residuals alone would put it, and how many those are worth.
    sigma: Floats
    own_log_sigma: Floats
    freedom: Floats


@dataclass(frozen=True)
class Drifts:
    """Per racer: the log of their factor on the drift, the precision that their times give it, and its skewness."""

    log_factor: Floats
    information: Floats
    skewness: Floats


@dataclass(frozen=True)
class Estimate:
    """`scalars` holds those that least squares can tell."""

    scalars: dict[str, float]
    coefficients: Floats
    baseline: Floats
    luck: Floats
    log_spread: Floats  # per era, then per mode
    noise: NoiseEstimate
    drifts: Drifts


class NormalPosterior:
    """This is the posterior of the regression's coefficients under given precisions, with seeds integrated out."""

    def __init__(self, regression: Regression, last: Estimate, luck_weight: Floats) -> None:
        design, priors = regression.design, regression.design.priors
        residuals, sigma = last.noise.residuals, last.noise.sigma[regression.racer]
        weight, self._start = residuals.curvature / sigma**2, last.coefficients
        # Each time stands where its weight would pull as hard as its residual really does.
        self._weighted_times = weight * (regression.log_seconds - sigma * residuals.z) + residuals.score / sigma
        self.regression, self.weight, self.to_seeds = regression, weight, design.baselines.design
        shape = len(last.luck), regression.terms.shape[0]
        self.finishers = Sparse((weight, (regression.seed, regression.finish_cell)), shape=shape)
        self.seed_weight = self.finishers.sum(axis=1)
        self.luck_precision = self.seed_weight + luck_weight * np.exp(-2 * design.baselines.spreads @ last.log_spread)
        # The share of a seed's evidence that its luck leaves to its baseline.
        self.pooling = 1 - self.seed_weight / self.luck_precision
        self.by_baseline = Sparse(self.to_seeds.T * self.pooling)

        eras, differences = len(design.baselines.eras), design.baselines.differences
        step_sd = priors.era_step * _LOGISTIC_SD
        step_weight = huber(np.diff(last.baseline[:eras]) / step_sd) / step_sd**2
        known = [priors.first_era.sd**-2, *step_weight, *[priors.setting_sd**-2] * len(design.baselines.settings)]
        known += [last.scalars["mode_spread"] ** -2] * len(design.dataset.modes)
        seen = (self.by_baseline * self.seed_weight) @ self.to_seeds
        self.baseline_precision = differences.T * known @ differences + seen.toarray()
        self.baseline_covariance = np.linalg.inv(self.baseline_precision)

        # A finish says less about skill where it also has to tell how hard the seed was.
        self.unspent = 1 - weight / self.luck_precision[regression.seed]
        self._cell_weight = self.finishers.sum(axis=0)
        self._information = np.bincount(regression.finish_cell, weight * self.unspent, shape[1])
        self._spreads = [np.full(size, last.scalars[name]) for name, size in regression.sizes.items()]
        self._spreads[0] *= np.exp(last.drifts.log_factor)[design.careers.step_racer]
        self.prior_sd = np.concatenate([[priors.scalars[name].sd for name in TRENDS], *self._spreads])
        self._terms_t, self._finishers_t = Sparse(regression.terms.T), Sparse(self.finishers.T)

    @cached_property
    def racers(self) -> Elimination:
        """Return each racer's own posterior, as if nobody else's skill were in doubt."""
        return self.racers_with(1)

    def racers_with(self, gain: float) -> Elimination:
        """Return each racer's own posterior, as if every time were `gain` times as precise."""
        effects = self.regression.effects
        return eliminate(Sparse((effects.T * (gain * self._information)) @ effects), self._spreads)

    @cached_property
    def luck_freedom(self) -> Floats:
        """Return how much of each seed's luck the data tell, once its baseline has taken its share."""
        variance = (self.to_seeds * (self.to_seeds @ self.baseline_covariance)).sum(axis=1)
        return np.asarray((1 - self.pooling) * (1 - variance * self.pooling * self.seed_weight))

    def seeds_given(self, seen: Floats, prior_pull: Floats | float = 0) -> tuple[Floats, Floats]:
        """Return the means of baselines and of difficulties, from seeds x k weighted sums of log time + skill."""
        baseline = self.baseline_covariance @ (self.by_baseline @ seen + prior_pull)
        return baseline, self.pooling[:, None] * (self.to_seeds @ baseline) + seen / self.luck_precision[:, None]

    def precision_times(self, coefficients: Floats) -> Floats:
        """Multiply coefficients x k by the posterior's precision."""
        skill = self.regression.terms @ coefficients
        unexplained = self._cell_weight[:, None] * skill
        unexplained -= self._finishers_t @ self.seeds_given(self.finishers @ skill)[1]
        return np.asarray(self._terms_t @ unexplained + coefficients / self.prior_sd[:, None] ** 2)

    def solve(self, pull: Floats, start: Floats | None = None) -> Floats:
        size, trends = len(pull), len(TRENDS)
        trend_variance = 1 / np.diag(self.precision_times(np.eye(size, trends)))
        root, root_t = self.racers.root, Sparse(self.racers.root.T)

        def precondition(x: Floats) -> Floats:
            return np.concatenate([trend_variance * x[:trends], root @ (root_t @ x[trends:])])

        operator, preconditioner = (
            LinearOperator((size, size), function, dtype=float)  # type: ignore[call-overload]
            for function in (lambda x: self.precision_times(x[:, None])[:, 0], precondition)
        )
        return np.asarray(cg(operator, pull, start, rtol=1e-4, maxiter=100, M=preconditioner)[0])

    def mode(self) -> tuple[Floats, Floats, Floats]:
        """Return the likeliest coefficients, baselines and difficulties, by one step of Newton's from the last."""
        regression, priors = self.regression, self.regression.design.priors
        times = self._weighted_times
        seen = sums(regression.seed, times, len(self.pooling))[:, None]
        first_era = np.eye(len(self.baseline_precision), 1) * priors.first_era.mean / priors.first_era.sd**2
        gap = self._finishers_t @ self.seeds_given(seen, first_era)[1][:, 0]
        pull = self._terms_t @ (gap - np.bincount(regression.finish_cell, times, len(gap)))
        pull[: len(TRENDS)] += [priors.scalars[name].mean / priors.scalars[name].sd ** 2 for name in TRENDS]
        coefficients = self.solve(pull, self._start)
        seen += self.finishers @ (regression.terms @ coefficients[:, None])
        baseline, difficulty = self.seeds_given(seen, first_era)
        return coefficients, baseline[:, 0], difficulty[:, 0]


def _indicators(column: Ints) -> Sparse:
    return Sparse((np.ones(len(column)), (np.arange(len(column)), column)), shape=(len(column), int(column.max()) + 1))


def huber(z: Floats) -> Floats:
    """Return Huber's weights, under which a residual pulls no harder beyond 2 sds, much as the logistic's does."""
    return np.asarray(2 / np.maximum(np.abs(z), 2))
