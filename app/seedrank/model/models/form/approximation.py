"""A normal approximation of `form`'s times, by reweighted least squares. A poor one costs time, never accuracy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from seedrank.model.arrays import Floats, sums
from seedrank.model.models.form.design import Design
from seedrank.model.models.form.priors import SPREAD_STEP, Prior
from seedrank.model.reparameterisation.elimination import Elimination, Sparse, eliminate

# What skill is linear in: the trends, and then each block of effects under the name of its spread.
TRENDS = ("learning", "talent_by_cohort")
BLOCKS = ("drift", "learning_spread", "talent_spread")
_ROUNDS = 4
_LOGISTIC_SD = np.pi / 3**0.5


class Regression:
    """log time = baseline + luck - skill + noise, where skill = `terms` @ (trends, effects)."""

    def __init__(self, design: Design) -> None:
        careers, timed = design.careers, design.timed
        self.design, self.log_seconds = design, design.data["log_seconds"]
        self.seed, self.period = design.dataset.seed[timed], careers.entry_period[timed]
        self.racer, periods = careers.racer[self.period], np.arange(len(careers.racer))
        own = [Sparse((each, (periods, careers.racer))) for each in (careers.experience, np.ones(len(periods)))]
        trends = Sparse(np.column_stack([careers.experience, design.data["cohort"]]))
        self.sizes = [block.shape[1] for block in (careers.walk, *own)]
        self.effects = Sparse(sparse.hstack([careers.walk, *own]))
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
    log_spread: Floats  # per era
    residual: Floats
    # Per racer: the log of their noise as their own residuals alone would put it, and how many those are worth.
    own_log_sigma: Floats
    freedom: Floats


class NormalPosterior:
    """That of the regression's coefficients, with seeds integrated out, under the given precisions."""

    def __init__(self, regression: Regression, last: Estimate, weight: Floats, luck_weight: Floats) -> None:
        design, priors = regression.design, regression.design.priors
        self.regression, self.weight, self.to_seeds = regression, weight, design.baselines.design
        shape = len(last.luck), len(design.careers.racer)
        self.finishers = Sparse((weight, (regression.seed, regression.period)), shape=shape)
        self.seed_weight = self.finishers.sum(axis=1)
        self.luck_precision = self.seed_weight + luck_weight * np.exp(-2 * last.log_spread)[design.baselines.seed_era]
        # The share of a seed's evidence that its luck leaves to its baseline.
        self.pooling = 1 - self.seed_weight / self.luck_precision
        self.by_baseline = Sparse(self.to_seeds.T * self.pooling)

        eras, differences = len(design.baselines.eras), design.baselines.differences
        step_sd = priors.era_step * _LOGISTIC_SD
        step_weight = _huber(np.diff(last.baseline[:eras]) / step_sd) / step_sd**2
        known = [priors.first_era.sd**-2, *step_weight, *[priors.setting_sd**-2] * (len(differences) - eras)]
        seen = (self.by_baseline * self.seed_weight) @ self.to_seeds
        self.baseline_precision = differences.T * known @ differences + seen.toarray()
        self.baseline_covariance = np.linalg.inv(self.baseline_precision)

        # A finish says less about skill where it also has to tell how hard the seed was.
        self.unspent = 1 - weight / self.luck_precision[regression.seed]
        self._period_weight = self.finishers.sum(axis=0)
        self._information = np.bincount(regression.period, weight * self.unspent, shape[1])
        self._spreads = [last.scalars[name] for name in BLOCKS]
        self.prior_sd = np.repeat(
            [*(priors.scalars[name].sd for name in TRENDS), *self._spreads], [1] * len(TRENDS) + regression.sizes
        )
        self._terms_t, self._finishers_t = Sparse(regression.terms.T), Sparse(self.finishers.T)

    @cached_property
    def racers(self) -> Elimination:
        """Of each racer alone, as if nobody else's skill were in doubt."""
        effects = self.regression.effects
        return eliminate(Sparse((effects.T * self._information) @ effects), self.regression.sizes, self._spreads)

    def seeds_given(self, seen: Floats, prior_pull: Floats | float = 0) -> tuple[Floats, Floats]:
        """The means of baselines and of difficulties, from seeds x k of weighted sums of log time + skill."""
        baseline = self.baseline_covariance @ (self.by_baseline @ seen + prior_pull)
        return baseline, self.pooling[:, None] * (self.to_seeds @ baseline) + seen / self.luck_precision[:, None]

    def precision_times(self, coefficients: Floats) -> Floats:
        """Of coefficients x k."""
        skill = self.regression.terms @ coefficients
        unexplained = self._period_weight[:, None] * skill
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
        """Coefficients, baselines and difficulties."""
        regression, priors = self.regression, self.regression.design.priors
        times = self.weight * regression.log_seconds
        seen = sums(regression.seed, times, len(self.pooling))[:, None]
        first_era = np.eye(len(self.baseline_precision), 1) * priors.first_era.mean / priors.first_era.sd**2
        gap = self._finishers_t @ self.seeds_given(seen, first_era)[1][:, 0]
        pull = self._terms_t @ (gap - np.bincount(regression.period, times, len(gap)))
        pull[: len(TRENDS)] += [priors.scalars[name].mean / priors.scalars[name].sd ** 2 for name in TRENDS]
        coefficients = self.solve(pull, start)
        seen += self.finishers @ (regression.terms @ coefficients[:, None])
        baseline, difficulty = self.seeds_given(seen, first_era)
        return coefficients, baseline[:, 0], difficulty[:, 0]


def estimate(regression: Regression) -> Estimate:
    design = regression.design
    scalars = {name: design.priors.scalars[name].centre for name in (*BLOCKS, "noise", "noise_spread")}
    luck, baseline, coefficients = map(np.zeros, [*design.baselines.design.shape, regression.terms.shape[1]])
    racers = np.ones(len(design.dataset.racers))
    log_spread = np.full(len(design.baselines.eras), design.priors.first_spread.mean)
    sigma, residual = scalars["noise"] * racers, np.zeros(len(design.timed))
    last = Estimate(scalars, sigma, coefficients, baseline, luck, log_spread, residual, racers, racers)
    for _ in range(_ROUNDS):
        last = _improved(regression, last)
    return last


def _improved(regression: Regression, last: Estimate) -> Estimate:
    """One round. Each variance is its members' squares over their degrees of freedom (MacKay 1992)."""
    design, sigma = regression.design, last.sigma[regression.racer]
    spread = np.exp(last.log_spread)[design.baselines.seed_era]
    priors, floor = design.priors.scalars, design.noise_floor
    posterior = NormalPosterior(regression, last, _huber(last.residual / sigma) / sigma**2, _huber(last.luck / spread))
    coefficients, baseline, difficulty = posterior.mode(last.coefficients)
    luck = difficulty - design.baselines.design @ baseline
    residual = (
        regression.log_seconds - difficulty[regression.seed] + (regression.terms @ coefficients)[regression.period]
    )

    scalars = dict(zip(TRENDS, coefficients.tolist(), strict=False))
    effects, variance = coefficients[len(TRENDS) :], posterior.racers.root.power(2).sum(axis=1)
    known = 1 - variance / posterior.prior_sd[len(TRENDS) :] ** 2
    for name, members in zip(BLOCKS, np.split(np.arange(len(known)), np.cumsum(regression.sizes)[:-1]), strict=True):
        scalars[name] = _spread((effects[members] ** 2).sum(), known[members].sum(), priors[name])
    log_spread = _log_spreads(design, _huber(luck / spread) * luck**2, 1 - posterior.pooling)

    skill_variance = (regression.effects @ posterior.racers.root).power(2).sum(axis=1)[regression.period]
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
    return Estimate(scalars, usual * np.exp(pooled), coefficients, baseline, luck, log_spread, residual, own, freedom)


def spread_precision(design: Design, information: Floats) -> Floats:
    """Of the eras' log spreads, given what each seed says about its era's."""
    baselines, eras = design.baselines, len(design.baselines.eras)
    steps = baselines.differences[:eras, :eras] / SPREAD_STEP
    steps[0, 0] = 1 / design.priors.first_spread.sd
    return steps.T @ steps + np.diag(np.bincount(baselines.seed_era, information))


def _log_spreads(design: Design, squares: Floats, freedom: Floats) -> Floats:
    """The likeliest, by damped Newton steps."""
    era, prior = design.baselines.seed_era, spread_precision(design, 0 * freedom)
    change = np.zeros(len(prior))
    for _ in range(8):
        scaled = squares * np.exp(-2 * (design.priors.first_spread.mean + change))[era]
        slope = np.bincount(era, scaled - freedom) - prior @ change
        change += np.linalg.solve(spread_precision(design, scaled + freedom), slope)
    return design.priors.first_spread.mean + change


def _huber(z: Floats) -> Floats:
    return np.asarray(2 / np.maximum(np.abs(z), 2))


def _spread(squares: float, freedom: float, prior: Prior, floor: float = 0) -> float:
    """The likeliest value under its log-normal prior, where `floor` is added to it."""
    log_spread = prior.mean + prior.sd * np.linspace(-12, 12, 2001)
    total = floor + np.exp(log_spread)
    misfit = 2 * freedom * np.log(total) + squares / total**2 + ((log_spread - prior.mean) / prior.sd) ** 2
    return float(np.exp(log_spread[misfit.argmin()]))
