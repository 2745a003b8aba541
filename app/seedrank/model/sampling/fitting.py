"""Samples a model until it passes its gates or runs out of tries."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np

from seedrank.core.errors import FitError, TooLittleDataError
from seedrank.core.records import Eligibility, ModelRace, Priors
from seedrank.model.arrays import Floats
from seedrank.model.dataset import Dataset
from seedrank.model.draws import SCALAR, Draws
from seedrank.model.interface import Model
from seedrank.model.sampling import tuning
from seedrank.model.sampling.gates import MAX_DIVERGENT_SHARE, MAX_RHAT, MIN_ESS, Diagnostics, diagnose
from seedrank.model.sampling.layout import Layout
from seedrank.model.sampling.posterior import Posterior, published_scale
from seedrank.model.sampling.sampler import CHAINS, Chains, Run, Sampler

_PILOT_WARMUP, _PILOT_DRAWS, _MOST_PILOTS, _SETTLED_ACCEPTANCE = 12, 24, 6, 0.7
FIRST_DRAWS, _TARGET_ACCEPTANCE = 300, 0.84
_ADAPTED_WARMUP = 400
_MOST_DRAWS_PER_CHAIN, _NEAR_MISS = 6000, 5
# These take 240 MB.
_MOST_VALUES = 6e7
_DRAWS_KEPT_OF_A_MISS = 200
_NUDGE = 1e-3


class Kind(Enum):
    """Each try goes on from where the one before it stopped, and takes its metric from that one's draws."""

    SHORT_TRAJECTORIES = "static HMC for a quarter of an orbit, after a pilot run"
    SMALLER_STEPS = "whole NUTS trajectories of smaller steps"
    ADAPTED = "Stan's own warm-up"


# With the factor on the step size, or the target acceptance.
TRIES = (
    (Kind.SHORT_TRAJECTORIES, 1.0),
    (Kind.SMALLER_STEPS, 0.6),
    (Kind.SMALLER_STEPS, 0.6),
    (Kind.ADAPTED, 0.97),
    (Kind.ADAPTED, 0.997),
)


@dataclass(frozen=True)
class FitOptions:
    executable: Path
    priors: Priors = field(default_factory=Priors)
    eligibility: Eligibility = field(default_factory=Eligibility)
    rng_seed: int = 1
    deadline_seconds: float = 3600


def seen_by(model: Model, races: Sequence[ModelRace]) -> list[ModelRace]:
    return [race for race in races if model.learns_from_others or race.role != "informs"]


def require_a_finish(races: Sequence[ModelRace], league: str = "this league") -> None:
    """Raise TooLittleDataError unless one of the league's own races has a finish."""
    if not (own := [race for race in races if race.role != "informs"]):
        raise TooLittleDataError(f"No race counts in {league} yet. `seedrank leagues` shows why.")
    if not any(entry.seconds for race in own for entry in race.entries):
        raise TooLittleDataError(f"Nobody has finished a counted race of {league}, so there are no times to fit.")


def fit(model: Model, races: Sequence[ModelRace], options: FitOptions) -> Posterior:
    """Fit a model to races, and store nothing. The fit has failed its gates if `diagnostics.failures` says so."""
    require_a_finish(races)
    fitter = _Fitter(model, Dataset.of(seen_by(model, races)), options)
    try:
        chains = fitter.pilot()
        for kind, setting in TRIES:
            run = fitter.plan(kind, setting, chains)
            chains.variables.clear()  # or two tries would be in memory at once
            chains = fitter.draw(run)
            if fitter.latest and not fitter.latest.diagnostics.failures:
                break
    except TimeoutError:
        pass
    if not fitter.latest:
        raise FitError(f"The sampler did not finish within {options.deadline_seconds:.0f} s.")
    return replace(fitter.latest, cpu_seconds=fitter.sampler.cpu_seconds, wall_seconds=fitter.sampler.wall_seconds)


class _Fitter:
    def __init__(self, model: Model, dataset: Dataset, options: FitOptions) -> None:
        deadline = time.monotonic() + options.deadline_seconds
        self.model, self.dataset, self.options = model, dataset, options
        self.inputs = model.build(dataset, options.priors)
        self.layout = Layout(model, dataset, self.inputs)
        self.rng = np.random.default_rng(options.rng_seed)
        self.sampler = Sampler(options.executable, self.inputs.data, deadline)
        self.kind = Kind.SHORT_TRAJECTORIES
        self.conditional: dict[str, float] = {}
        self.latest: Posterior | None = None

    def pilot(self) -> Chains:
        """Make a few draws, which give the metric and the step size and are then dropped.

        In a large league a scalar can start twenty sds from its posterior, so this goes on until all have arrived.
        """
        sizes = self.layout.sizes
        start: dict[str, Floats] = {name: self.rng.normal(0, 1, (CHAINS, size)) for name, size in sizes.items()}
        variances = {name: np.ones(size) for name, size in sizes.items()}
        self.conditional = self._conditional_variances(start)
        for name, variance in self.conditional.items():
            variances[name] *= variance
            start[name] = self._moved(name, start[name] * variance**0.5)
        metric, step_size = tuning.inverse_metric(variances, {}), tuning.pilot_step_size(sum(sizes.values()))
        run = Run(_PILOT_WARMUP, _PILOT_DRAWS, None, self._inits(start), metric, step_size, tuning.PILOT_TREE_DEPTH)
        for _ in range(_MOST_PILOTS):
            chains = self._sample(run)
            acceptance = chains["accept_stat__"].mean(axis=1).min()
            moving = any(tuning.is_drifting(chains[name]) for name in self.layout.scalars)
            if acceptance > _SETTLED_ACCEPTANCE and not moving:
                break
            further = self._going_on(chains, run.draws)
            step_size = run.step_size * (1 if acceptance > _SETTLED_ACCEPTANCE else 0.6)
            run = replace(run, inits=further.inits, inv_metric=further.inv_metric, step_size=step_size)
        return chains

    def plan(self, kind: Kind, setting: float, last: Chains) -> Run:
        self.kind = kind
        run = self._going_on(last, FIRST_DRAWS)
        match kind:
            case Kind.SHORT_TRAJECTORIES:
                step_size = tuning.corrected_step_size(last, _TARGET_ACCEPTANCE)
                return tuning.with_short_trajectories(replace(run, step_size=step_size))
            case Kind.SMALLER_STEPS:
                return replace(run, step_size=setting * last.step_size)
            case Kind.ADAPTED:
                return replace(run, warmup=_ADAPTED_WARMUP, target_acceptance=setting)

    def draw(self, run: Run) -> Chains:
        """Sample for as long as more draws alone can pass the gates."""
        chains = self._sample(run)
        while True:
            self.latest = self._posterior(chains)
            diagnostics = self.latest.diagnostics
            if not diagnostics.failures:
                return chains
            # It is only returned if time runs out, and all its draws would double the memory needed.
            draws, published = (
                each.thinned(_DRAWS_KEPT_OF_A_MISS) for each in (self.latest.draws, self.latest.published)
            )
            self.latest = replace(self.latest, draws=draws, published=published)
            if not (more := _further_draws(diagnostics, chains.draws_per_chain, self._most_shortfall(chains))):
                return chains
            run = replace(self._going_on(chains, more), steps=run.steps, thin=run.thin)
            if diagnostics.geometry_failures:
                run = replace(run, step_size=run.step_size / 2, steps=run.steps and 2 * run.steps)
            chains = chains.followed_by(self._sample(run))

    def _most_shortfall(self, chains: Chains) -> float:
        """Return the widest miss that more draws may close. Once no other kind of try is left, memory alone sets it."""
        values = sum(each.size for each in chains.variables.values())
        return max(_NEAR_MISS, _MOST_VALUES / values if self.kind is Kind.ADAPTED else 0)

    def _conditional_variances(self, raw: Mapping[str, Floats]) -> dict[str, float]:
        """Return one over the log density's curvature along each scalar, by finite differences of gradients."""
        if not (names := [name for name in self.inputs.start if name in self.layout.scalars]):
            return {}
        points = {name: np.tile(value[0], (len(names) + 1, 1)) for name, value in raw.items()}
        points |= {name: self._moved(name, _NUDGE * np.eye(len(names) + 1)[:, [n]]) for n, name in enumerate(names)}
        starts = dict(zip(points, 1 + np.cumsum([0, *(value.shape[1] for value in points.values())]), strict=False))
        slopes = self.sampler.gradients(self.layout.declared(points))[:, [starts[name] for name in names]]
        curvature = np.abs(np.diag(slopes) - slopes[-1]) / _NUDGE
        return dict(zip(names, 1 / np.maximum(curvature, 1), strict=True))

    def _moved(self, name: str, change: Floats) -> Floats:
        """Return a scalar's start, changed on the scale that it is sampled on."""
        start = self.inputs.start[name]
        return start * np.exp(change) if name in self.model.positive else start + change

    def _going_on(self, chains: Chains, draws: int) -> Run:
        """Plan a run from where the chains stopped, with their variances as the metric and no adaptation."""
        variances = {
            name: tuning.variances(
                np.log(chains[name]) if name in self.model.positive else chains[name], raw=name not in self.inputs.start
            )
            for name in self.model.sampled
        }
        inits = self._inits({name: chains[name][:, -1] for name in self.model.sampled})
        # After a failure it is usually the scalars that need the smaller steps.
        bold = self.kind is Kind.SHORT_TRAJECTORIES
        metric = tuning.inverse_metric(variances, self.conditional if bold else {})
        return Run(0, draws, None, inits, metric, chains.step_size)

    def _inits(self, states: Mapping[str, Floats]) -> list[dict[str, Any]]:
        return [{name: value[chain] for name, value in self.layout.declared(states).items()} for chain in range(CHAINS)]

    def _sample(self, run: Run) -> Chains:
        chains = self.sampler.sample(run, int(self.rng.integers(2**31)))
        return replace(chains, variables=self.layout.named(chains.variables))

    def _posterior(self, chains: Chains) -> Posterior:
        model, length = self.model, chains.draws_per_chain
        values = {name: chains[name].reshape(CHAINS * length, -1) for name in model.parameters}
        constants = self.inputs.constants
        draws = Draws({**values, **constants.values}, {**model.parameters, **constants.axes}, self.layout.keys)
        draws = model.complete(draws, self.dataset, self.rng)
        published = published_scale(model, draws, self.dataset, self.options.eligibility, self.rng)
        derived = {name: value.reshape(CHAINS, length, -1) for name, value in published.values.items()}
        derived |= {name: chains[name] for name, axis in model.parameters.items() if axis == SCALAR}
        sampled = {name: chains[name] for name in model.sampled}
        axes = {**model.sampled, **model.parameters, **published.axes}
        diagnostics, suspects = diagnose(chains, sampled, {n: v for n, v in derived.items() if n not in sampled}, axes)
        return Posterior(model, self.dataset, draws, published, diagnostics, suspects, self.inputs.untimed)


def _further_draws(diagnostics: Diagnostics, so_far: int, most_shortfall: float) -> int:
    """Return how many more draws per chain should pass the gates, or 0 where that takes another kind of try."""
    smallest_ess = np.min([diagnostics.min_ess_bulk, diagnostics.min_ess_tail])
    divergence = (diagnostics.divergences + 1) / (MAX_DIVERGENT_SHARE * diagnostics.draws)
    shortfall = np.max([MIN_ESS / smallest_ess, (diagnostics.max_rhat - 1) / (MAX_RHAT - 1), divergence])
    hopeless = diagnostics.geometry_failures and not 1 < divergence < 1.6
    if hopeless or not (shortfall < most_shortfall and shortfall * so_far < _MOST_DRAWS_PER_CHAIN):
        return 0
    # The worst of many values was unlucky as well as slow, so it needs less than its shortfall suggests.
    return 2 * math.ceil(so_far * (1.1 * math.pow(shortfall, 0.6) - 1) / 2)
