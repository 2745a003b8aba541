"""Approximates `form`'s times as normal, by reweighted least squares. A poor fit costs time, never accuracy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import softmax

from seedrank.model.arrays import Floats, Ints, sums
from seedrank.model.models.form.coordinates.elimination import Elimination, Sparse, eliminate
from seedrank.model.models.form.design import Design
from seedrank.model.models.form.priors import MODE_LUCK_SD, RACER_DRIFT_SD, SPREAD_STEP, Prior

# What skill is linear in: the trends, and then each block of effects under the name of its spread.
TRENDS = ("learning", "talent_by_cohort")
# Those that the data tell least come first, so that their spreads can move without disturbing the later ones.
BLOCKS = ("drift", "offset_spread", "learning_spread", "talent_spread")
# Reweighting stops once spreads move by less than their posterior sd does in any but the largest leagues.
_MOST_ROUNDS, _SETTLED = 30, 0.02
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

    def per_racer(self, per_finish: Floats) -> Floats:
        return sums(self.racer, per_finish, len(self.design.dataset.racers))


@dataclass(frozen=True)
class Estimate:
    """`scalars` holds those that least squares can tell, and `sigma` is each racer's noise."""

    scalars: dict[str, float]
    sigma: Floats
    coefficients: Floats
    baseline: Floats
    luck: Floats
    log_spread: Floats  # per era, then per mode
    residual: Floats
    # Per racer: the log of their noise as their own residuals alone would put it, and how many those are worth.
    own_log_sigma: Floats
    freedom: Floats
    # Per racer: the log of their factor on the drift, and the precision with which their times tell it.
    racer_drift: Floats
    drift_information: Floats


class NormalPosterior:
    """This is the posterior of the regression's coefficients under given precisions, with seeds integrated out."""

    def __init__(self, regression: Regression, last: Estimate, weight: Floats, luck_weight: Floats) -> None:
        design, priors = regression.design, regression.design.priors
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
        step_weight = _huber(np.diff(last.baseline[:eras]) / step_sd) / step_sd**2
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
        self._spreads[0] *= np.exp(last.racer_drift)[design.careers.step_racer]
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

    def mode(self, start: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the likeliest coefficients, baselines and difficulties."""
        regression, priors = self.regression, self.regression.design.priors
        times = self.weight * regression.log_seconds
        seen = sums(regression.seed, times, len(self.pooling))[:, None]
        first_era = np.eye(len(self.baseline_precision), 1) * priors.first_era.mean / priors.first_era.sd**2
        gap = self._finishers_t @ self.seeds_given(seen, first_era)[1][:, 0]
        pull = self._terms_t @ (gap - np.bincount(regression.finish_cell, times, len(gap)))
        pull[: len(TRENDS)] += [priors.scalars[name].mean / priors.scalars[name].sd ** 2 for name in TRENDS]
        coefficients = self.solve(pull, start)
        seen += self.finishers @ (regression.terms @ coefficients[:, None])
        baseline, difficulty = self.seeds_given(seen, first_era)
        return coefficients, baseline[:, 0], difficulty[:, 0]


def estimate(regression: Regression) -> Estimate:
    design = regression.design
    scalars = {name: design.priors.scalars[name].centre for name in (*BLOCKS, "mode_spread", "noise", "noise_spread")}
    luck, baseline, coefficients = map(np.zeros, [*design.baselines.design.shape, regression.terms.shape[1]])
    racers = np.ones(len(design.dataset.racers))
    log_spread = _prior_log_spread(design)
    sigma, residual = scalars["noise"] * racers, np.zeros(len(design.timed))
    last = Estimate(
        scalars, sigma, coefficients, baseline, luck, log_spread, residual, racers, racers, 0 * racers, 0 * racers
    )
    for done in range(_MOST_ROUNDS):
        before, last = last, _improved(regression, last)
        if done > 1 and all(
            abs(last.scalars[name] / before.scalars[name] - 1) < _SETTLED for name in ("noise", "talent_spread")
        ):
            break
    return last


def _improved(regression: Regression, last: Estimate) -> Estimate:
    """Reweight once. Each variance is its members' squares over their degrees of freedom (MacKay 1992)."""
    design, sigma = regression.design, last.sigma[regression.racer]
    spread = np.exp(design.baselines.spreads @ last.log_spread)
    priors, floor = design.priors.scalars, design.noise_floor
    posterior = NormalPosterior(regression, last, _huber(last.residual / sigma) / sigma**2, _huber(last.luck / spread))
    coefficients, baseline, difficulty = posterior.mode(last.coefficients)
    luck = difficulty - design.baselines.design @ baseline
    residual = (
        regression.log_seconds - difficulty[regression.seed] + (regression.terms @ coefficients)[regression.finish_cell]
    )

    scalars = last.scalars | dict(zip(TRENDS, coefficients.tolist(), strict=False))
    effects, variance = coefficients[len(TRENDS) :], posterior.racers.root.power(2).sum(axis=1)
    known = 1 - variance / posterior.prior_sd[len(TRENDS) :] ** 2
    ends = np.cumsum(list(regression.sizes.values()))
    for name, members in list(zip(regression.sizes, np.split(np.arange(len(known)), ends[:-1]), strict=True))[1:]:
        scalars[name] = _spread((effects[members] ** 2).sum(), known[members].sum(), priors[name])
    scalars["drift"], *drifts = _drifts(posterior, effects)
    modes = slice(design.baselines.before_modes, None)
    known = 1 - posterior.baseline_covariance.diagonal()[modes] / last.scalars["mode_spread"] ** 2
    scalars["mode_spread"] = _spread((baseline[modes] ** 2).sum(), known.sum(), priors["mode_spread"])
    log_spread = _log_spreads(design, _huber(luck / spread) * luck**2, posterior.luck_freedom)

    skill_variance = (regression.effects @ posterior.racers.root).power(2).sum(axis=1)[regression.finish_cell]
    unspent = posterior.unspent
    freedom = regression.per_racer(np.maximum(unspent * (1 - posterior.weight * unspent * skill_variance), 0))
    squares = regression.per_racer(_huber(residual / sigma) * residual**2)
    # Veterans hold most finishes, so each racer counts by how well their own noise is known.
    share = 1 / (1 + 2 * freedom * last.scalars["noise_spread"] ** 2)
    scalars["noise"] = _spread(float(share @ squares), float(share @ freedom), priors["noise"], floor)
    usual = floor + scalars["noise"]
    ratio = np.maximum(squares / np.maximum(freedom * usual**2, 1e-12), (floor / usual) ** 2)
    pooled = np.log(share + (1 - share) * ratio) / 2
    scalars["noise_spread"] = _spread(pooled @ pooled, (1 - share).sum(), priors["noise_spread"])
    own = np.log(usual) + pooled / np.maximum(1 - share, 1e-6)
    return Estimate(
        scalars, usual * np.exp(pooled), coefficients, baseline, luck, log_spread, residual, own, freedom, *drifts
    )


def _drifts(posterior: NormalPosterior, effects: Floats) -> tuple[float, Floats, Floats]:
    """Return the likeliest drift, and each racer's log factor on it with its precision, by integrating over a grid."""
    design, information = posterior.regression.design, posterior.racers.blocks[0].information[:, None]
    prior, pull = design.priors.scalars["drift"], (posterior.racers.to_pull @ effects)[: len(information), None]
    grid = prior.mean + np.linspace(-5, 5, 61)
    variance = np.exp(2 * grid)
    of_steps = (pull**2 / (information + 1 / variance) - np.log1p(information * variance)) / 2
    of_racers = np.column_stack(
        [sums(design.careers.step_racer, each, len(design.dataset.racers)) for each in of_steps.T]
    )
    likelihood, kernel = softmax(of_racers, axis=1), np.exp(-(((grid[:, None] - grid) / RACER_DRIFT_SD) ** 2) / 2)
    best = (np.log(likelihood @ kernel).sum(axis=0) - ((grid - prior.mean) / prior.sd) ** 2 / 2).argmax()
    weights, factor = likelihood * kernel[best], grid - grid[best]
    mean, square = (weights @ each / weights.sum(axis=1) for each in (factor, factor**2))
    # The grid cannot show an sd much under its spacing, so a tenth is the least.
    return float(np.exp(grid[best])), mean, np.maximum(1 / (square - mean**2 + 0.01) - RACER_DRIFT_SD**-2, 0)


def spread_precision(design: Design, information: Floats) -> Floats:
    """Return the precision of the eras' and modes' log spreads, given what each seed says about its own."""
    baselines, eras = design.baselines, len(design.baselines.eras)
    root = np.eye(baselines.spreads.shape[1]) / MODE_LUCK_SD
    root[:eras, :eras] = baselines.differences[:eras, :eras] / SPREAD_STEP
    root[0, 0] = 1 / design.priors.first_spread.sd
    return np.asarray(root.T @ root + ((baselines.spreads.T * information) @ baselines.spreads).toarray())


def _prior_log_spread(design: Design) -> Floats:
    return np.repeat([design.priors.first_spread.mean, 0], [len(design.baselines.eras), len(design.dataset.modes)])


def _log_spreads(design: Design, squares: Floats, freedom: Floats) -> Floats:
    """Find the likeliest log spreads, by damped Newton steps."""
    spreads, start, prior = design.baselines.spreads, _prior_log_spread(design), spread_precision(design, 0 * freedom)
    change = np.zeros(len(prior))
    for _ in range(8):
        scaled = squares * np.exp(-2 * spreads @ (start + change))
        slope = spreads.T @ (scaled - freedom) - prior @ change
        change += np.linalg.solve(spread_precision(design, scaled + freedom), slope)
    return start + change


def _indicators(column: Ints) -> Sparse:
    return Sparse((np.ones(len(column)), (np.arange(len(column)), column)), shape=(len(column), int(column.max()) + 1))


def _huber(z: Floats) -> Floats:
    """Return Huber's weights, under which a residual pulls no harder beyond 2 sds, much as the logistic's does."""
    return np.asarray(2 / np.maximum(np.abs(z), 2))


def _spread(squares: float, freedom: float, prior: Prior, floor: float = 0) -> float:
    """Return the likeliest spread under its log-normal prior, where `floor` is added to it."""
    log_spread = prior.mean + prior.sd * np.linspace(-12, 12, 2001)
    total = floor + np.exp(log_spread)
    misfit = 2 * freedom * np.log(total) + squares / total**2 + ((log_spread - prior.mean) / prior.sd) ** 2
    return float(np.exp(log_spread[misfit.argmin()]))
