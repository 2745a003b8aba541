"""Samples a model until it passes its gates or runs out of tries."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from seedrank.errors import FitError, TooLittleDataError
from seedrank.model.dataset import Dataset
from seedrank.model.draws import SCALAR, Draws
from seedrank.model.interface import Inputs, Model, dataset_keys
from seedrank.model.posterior import Posterior, published_scale
from seedrank.model.sampling import tuning
from seedrank.model.sampling.gates import MAX_RHAT, MIN_ESS, Diagnostics, diagnose
from seedrank.model.sampling.sampler import CHAINS, Chains, Run, sample
from seedrank.model.sampling.warm import as_inits, fits_model, warm_run, warm_state
from seedrank.records import CountedRace, Eligibility, Priors

_CAUTIOUS_ACCEPTANCES = (0.95, 0.99, 0.998)
_CAUTIOUS_WARMUP = 400
_MOST_DRAWS_PER_CHAIN = 6000
_DRAWS_OF_A_TRY = 200
_PILOT_DRAWS, _PILOT_TREE_DEPTH = 50, 5
# A pilot's step is found while the chains are still on their way in, and so errs far on the short side.
_PILOT_STEP_GROWTH = 1.6


@dataclass(frozen=True)
class FitOptions:
    executable: Path
    priors: Priors = field(default_factory=Priors)
    eligibility: Eligibility = field(default_factory=Eligibility)
    rng_seed: int = 1
    deadline_seconds: float = 3600


def fit(model: Model, races: Sequence[CountedRace], warm: Draws | None, options: FitOptions) -> Posterior:
    """Stores nothing. The result has failed its gates if `diagnostics.failures` says so.

    The tries are: warm, if there is a state; cold; and cold with ever smaller steps. Each draws more while that alone
    can pass the gates.
    """
    dataset = Dataset.of(races)
    if not dataset.finished.any():
        cause = "nobody has finished a counted race" if races else "no race counts"
        raise TooLittleDataError(f"There is nothing to fit yet: {cause}.")
    fitter = _Fitter(model, dataset, model.build(dataset, options.priors), options)
    first = model.tuning
    cold = Run(first.warmup, first.draws, first.target_acceptance, adapt_metric=False, step_size=0.1)
    cautious = replace(cold, warmup=max(first.warmup, _CAUTIOUS_WARMUP), adapt_metric=True)
    runs = [cold, *(replace(cautious, target_acceptance=acceptance) for acceptance in _CAUTIOUS_ACCEPTANCES)]
    if warm and fits_model(warm, model):
        runs.insert(0, warm_run(model, warm, fitter.keys, first.draws))
    for run in runs:
        try:
            if fitter.passes(run):
                break
        except TimeoutError:
            break
        except FitError:
            # A carried state can be impossible under the new data.
            if run.target_acceptance:
                raise
    if not fitter.latest:
        raise FitError(f"The sampler did not finish within {options.deadline_seconds:.0f} s.")
    return replace(fitter.latest, cpu_seconds=fitter.cpu_seconds, wall_seconds=fitter.wall_seconds)


class _Fitter:
    def __init__(self, model: Model, dataset: Dataset, inputs: Inputs, options: FitOptions) -> None:
        self.model, self.dataset, self.inputs, self.options = model, dataset, inputs, options
        self.keys = {**dataset_keys(dataset), **inputs.constants.keys}
        self.rng = np.random.default_rng(options.rng_seed)
        self.deadline = time.monotonic() + options.deadline_seconds
        self.cpu_seconds = self.wall_seconds = 0.0
        self.latest: Posterior | None = None

    def passes(self, run: Run) -> bool:
        # A cautious try leaves the metric and the paths to Stan. A warm one has its metric and step size already.
        is_cautious, is_warm = run.adapt_metric, not run.target_acceptance
        planned = run if is_cautious or is_warm else self._after_a_pilot(run)
        is_paced = not is_cautious and tuning.is_worth_pacing(planned.step_size)
        first = tuning.with_short_paths(planned) if is_paced else planned
        chains = self._sample(first)
        while True:
            self.latest = self._posterior(chains, run, chains.step_size if is_cautious else planned.step_size)
            diagnostics = self.latest.diagnostics
            more = _further_draws(diagnostics, chains.draws_per_chain)
            if not more:
                return not diagnostics.failures
            # It is only returned if time runs out, and all its draws would double the memory needed.
            draws, published = (each.thinned(_DRAWS_OF_A_TRY) for each in (self.latest.draws, self.latest.published))
            self.latest = replace(self.latest, draws=draws, published=published)
            further = self._going_on(chains, replace(first, draws=more))
            chains = chains.followed_by(self._sample(self._rescaled(further, chains) if is_paced else further))

    def _after_a_pilot(self, run: Run) -> Run:
        """A few draws, pooled over the chains and then dropped, show which raw values are far from unit scale."""
        pilot = self._sample(replace(run, draws=_PILOT_DRAWS, max_tree_depth=_PILOT_TREE_DEPTH))
        planned = self._going_on(pilot, run)
        if not tuning.is_worth_pacing(pilot.step_size):
            return planned
        target = self.model.tuning.target_acceptance
        step_size = tuning.corrected_step_size(pilot, pilot.step_size, target, _PILOT_STEP_GROWTH)
        return replace(self._rescaled(planned, pilot), step_size=step_size)

    def _going_on(self, chains: Chains, run: Run) -> Run:
        """`run`, from where the chains stopped and with no further adaptation."""
        inits = as_inits(self.model, {name: chains[name][:, -1] for name in self.model.sampled})
        return Run(0, run.draws, None, False, inits, chains.inv_metric, chains.step_size, run.max_tree_depth)

    def _rescaled(self, run: Run, chains: Chains) -> Run:
        variances = {name: tuning.variances(chains[name]) for name in self.model.sampled}
        return replace(run, inv_metric=tuning.inverse_metric(variances))

    def _sample(self, run: Run) -> Chains:
        remaining = self.deadline - time.monotonic()
        if remaining <= 0:
            raise TimeoutError
        chains = sample(self.options.executable, self.inputs.data, run, int(self.rng.integers(2**31)), remaining)
        self.cpu_seconds += chains.cpu_seconds
        self.wall_seconds += chains.wall_seconds
        # Stan writes no columns for an empty vector.
        empty = np.empty((CHAINS, run.draws, 0), dtype=np.float32)
        absent = dict.fromkeys([*self.model.sampled, *self.model.parameters], empty)
        return replace(chains, variables={**absent, **chains.variables})

    def _posterior(self, chains: Chains, run: Run, planned_step: float) -> Posterior:
        model, length = self.model, chains.draws_per_chain
        values = {name: chains[name].reshape(CHAINS * length, -1) for name in model.parameters}
        constants = self.inputs.constants
        draws = Draws({**values, **constants.values}, {**model.parameters, **constants.axes}, self.keys)
        draws = model.complete(draws, self.dataset, self.rng)
        published = published_scale(model, draws, self.dataset, self.options.eligibility, self.rng)
        derived = {name: value.reshape(CHAINS, length, -1) for name, value in published.values.items()}
        derived |= {name: chains[name] for name, axis in model.parameters.items() if axis == SCALAR}
        diagnostics = diagnose(chains, {name: chains[name] for name in model.sampled}, derived)
        acceptance = run.target_acceptance or model.tuning.target_acceptance
        warm = warm_state(model, chains, self.keys, tuning.corrected_step_size(chains, planned_step, acceptance))
        return Posterior(model, self.dataset, draws, published, diagnostics, warm, not run.target_acceptance)


def _further_draws(diagnostics: Diagnostics, so_far: int) -> int:
    """How many more draws per chain should pass the gates; 0 if they are passed or more would not help."""
    if diagnostics.geometry_failures or not diagnostics.mixing_failures:
        return 0
    smallest_ess = np.min([diagnostics.min_ess_bulk, diagnostics.min_ess_tail])
    shortfall = np.max([MIN_ESS / smallest_ess, (diagnostics.max_rhat - 1) / (MAX_RHAT - 1)])
    if not shortfall * so_far < _MOST_DRAWS_PER_CHAIN:
        return 0
    return 2 * math.ceil(so_far * min(1.25 * shortfall - 1, 2) / 2)
