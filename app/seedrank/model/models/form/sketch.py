"""A quick, robust least-squares fit of `form`'s times. It only chooses the coordinates that Stan samples in."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, lsmr

from seedrank.model.arrays import Floats
from seedrank.model.models.form.careers import Careers
from seedrank.model.models.form.league import League
from seedrank.model.models.form.priors import ERA_STEP_FREEDOM, means_and_sds
from seedrank.model.reparameterisation.approximation import sketch

_ROUNDS, _ITERATIONS = 4, 60
_FREEDOM = 7


@dataclass(frozen=True)
class FormSketch:
    """Weights are precisions, lowered for outliers as a Student t would."""

    trends: Floats
    baseline: Floats
    talent: Floats
    skill: Floats  # per period
    luck: Floats
    residual: Floats  # per finish
    noise: float
    degrees_of_freedom: float
    talent_spread: float
    luck_spread: Floats  # per era
    luck_weight: Floats  # per seed, as a share of its era's precision
    baseline_sd: Floats  # of `Baselines.differences`

    @property
    def weight(self) -> Floats:
        return _outlier_weight(self.residual / self.noise) / self.noise**2


def _outlier_weight(z: Floats, freedom: float = _FREEDOM) -> Floats:
    return np.asarray(np.minimum((freedom + 1) / (freedom + z**2), 1))


def form_sketch(league: League) -> FormSketch:
    """Ridge regression on all of the model's location terms, reweighted a few times."""
    regression, rough = _Regression(league), _first_guess(league)
    for _ in range(_ROUNDS):
        rough = regression.refitted(_with_new_priors(league, rough))
    return rough


def _first_guess(league: League) -> FormSketch:
    """From fixed skills and one pool of seeds."""
    dataset, beliefs, baselines, fixed = league.dataset, league.beliefs, league.baselines, sketch(league.dataset)
    size = baselines.design.shape[1]
    return FormSketch(
        trends=np.zeros(3),
        baseline=np.zeros(size),
        talent=fixed.skill,
        skill=fixed.skill[league.careers.racer],
        luck=fixed.level - np.median(fixed.level),
        residual=(np.log(dataset.seconds) - fixed.level[dataset.seed] + fixed.skill[dataset.racer])[dataset.finished],
        noise=fixed.noise_variance**0.5,
        degrees_of_freedom=fixed.degrees_of_freedom,
        talent_spread=beliefs.scalars["talent_spread"].centre,
        luck_spread=np.full(len(baselines.eras), beliefs.first_spread.centre),
        luck_weight=np.ones(len(dataset.seeds)),
        baseline_sd=np.ones(size),
    )


def _with_new_priors(league: League, last: FormSketch) -> FormSketch:
    """Normal stand-ins for the model's populations, to suit the last estimates."""
    dataset, beliefs, baselines = league.dataset, league.beliefs, league.baselines
    racer_precision, seed_precision = dataset.racer_finishes / last.noise**2, dataset.seed_finishes / last.noise**2
    eras, era = len(baselines.eras), baselines.seed_era
    overall = _spread(last.luck, seed_precision, last.luck_spread.mean(), beliefs.first_spread.centre)
    spreads = [_spread(last.luck[era == n], seed_precision[era == n], overall, overall, 10) for n in range(eras)]
    step_weight = _outlier_weight(np.diff(last.baseline[:eras]) / beliefs.era_step, ERA_STEP_FREEDOM)
    step_sd, setting_sd = beliefs.era_step / np.sqrt(step_weight), [beliefs.setting_sd] * len(baselines.settings)
    return replace(
        last,
        talent_spread=_spread(
            last.talent, racer_precision, last.talent_spread, beliefs.scalars["talent_spread"].centre
        ),
        luck_spread=np.array(spreads),
        luck_weight=_outlier_weight(last.luck / np.array(spreads)[era]),
        baseline_sd=np.array([beliefs.first_era.sd, *step_sd, *setting_sd]),
    )


def _spread(shrunk: Floats, precision: Floats, last: float, prior: float, prior_count: float = 3) -> float:
    """A population's spread from its members' shrunken estimates, each counted by how much its data say."""
    known = precision / (precision + last**-2)
    squares = _outlier_weight(shrunk / last) * shrunk**2
    return float(np.sqrt((squares.sum() + prior_count * prior**2) / (known.sum() + prior_count)))


def _skill_design(careers: Careers) -> sparse.csr_array:
    """Periods x (three trends, talents, learning rates, steps of the drift)."""
    periods = np.arange(len(careers.racer))
    own = sparse.csr_array((np.ones(len(periods)), (periods, careers.racer)))
    steps = sparse.tril(own @ own.T)
    blocks = [
        sparse.csr_array(block) for block in (careers.trend_design, own, own * careers.experience[:, None], steps)
    ]
    return sparse.csr_array(sparse.hstack(blocks))


class _Regression:
    """Log time = a seed's terms - a period's terms, without a row of terms per finish."""

    def __init__(self, league: League) -> None:
        dataset, baselines = league.dataset, league.baselines
        self.league, self.log_seconds = league, np.log(dataset.seconds[dataset.finished])
        self.to_baseline, self.to_skill = np.linalg.inv(baselines.differences), _skill_design(league.careers)
        to_seed = sparse.hstack(
            [baselines.design @ self.to_baseline, sparse.eye_array(len(dataset.seeds))], format="csr"
        )
        self.terms, self.seed_terms = sparse.block_diag([to_seed, -self.to_skill], format="csr"), to_seed.shape[1]
        cells = np.append(
            dataset.seed[dataset.finished], len(dataset.seeds) + league.careers.entry_period[dataset.finished]
        )
        finishes, shape = np.tile(np.arange(len(self.log_seconds)), 2), (len(self.log_seconds), self.terms.shape[0])
        self.cells = sparse.csr_array((np.ones(len(cells)), (finishes, cells)), shape=shape)
        self.mean = np.zeros(self.terms.shape[1])
        self.mean[0] = league.beliefs.first_era.mean
        self.mean[self.seed_terms : self.seed_terms + 3] = means_and_sds(league.beliefs.trends)[0, :3]
        self.solution = self.mean.copy()

    def refitted(self, last: FormSketch) -> FormSketch:
        beliefs = self.league.beliefs
        sds = [
            last.baseline_sd,
            last.luck_spread[self.league.baselines.seed_era] / np.sqrt(last.luck_weight),
            means_and_sds(beliefs.trends)[1, :3],
            np.full(len(last.talent), last.talent_spread),
            np.full(len(last.talent), beliefs.scalars["learning_spread"].centre),
            beliefs.scalars["drift"].centre * np.sqrt(self.league.careers.clock_step),
        ]
        self.solution += self._correction(last.weight, np.concatenate(sds))
        steps, luck, trends, talent, _, _ = np.split(self.solution.copy(), np.cumsum([len(sd) for sd in sds[:-1]]))
        residual = self.log_seconds - self._times(self.solution)
        return replace(
            last,
            trends=trends,
            baseline=self.to_baseline @ steps,
            talent=talent,
            skill=self.to_skill @ self.solution[self.seed_terms :],
            luck=luck,
            residual=residual,
            noise=float(np.sqrt(((last.weight * residual**2).sum() * last.noise**2 + 0.02) / last.degrees_of_freedom)),
        )

    def _times(self, values: Floats) -> Floats:
        return np.asarray(self.cells @ (self.terms @ values))

    def _correction(self, weight: Floats, sd: Floats) -> Floats:
        root, rows, terms, cells = np.sqrt(weight), len(weight), self.terms.T, self.cells.T
        # Columns of unit length make the solver converge in tens of iterations.
        unit = (terms.power(2) @ (cells @ weight) + sd**-2) ** -0.5
        operator = LinearOperator(  # type: ignore[call-overload]
            (rows + len(sd), len(sd)),
            matvec=lambda x: np.append(root * self._times(unit * x), unit * x / sd),
            rmatvec=lambda r: unit * (terms @ (cells @ (root * r[:rows])) + r[rows:] / sd),
            dtype=float,
        )
        wanted = np.append(root * (self.log_seconds - self._times(self.solution)), (self.mean - self.solution) / sd)
        return np.asarray(unit * lsmr(operator, wanted, maxiter=_ITERATIONS)[0])
