"""Runs chains of the sampler until they agree on everything that does not depend on labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import TypeVar

import numpy as np

from seedrank.core.errors import InputError
from seedrank.core.processes.isolation import run_isolated
from seedrank.core.records import Row
from seedrank.model.arrays import Floats
from seedrank.model.sampling.convergence import convergence
from seedrank.model.sampling.gates import MAX_RHAT, MIN_ESS
from seedrank.studies.careers.gibbs import Mixture, Sampler
from seedrank.studies.careers.histories import Histories, Variant

T = TypeVar("T")
CHAINS = 4
MAX_COMPONENTS = 100
KEPT_PER_CHAIN = 500
_TIMEOUT_SECONDS = 3600


@dataclass(frozen=True)
class Effort:
    """This is how much sampling to do. Sweeps are per chain, and with one worker everything runs in this process."""

    components: int = 20
    warmup: int = 1500
    max_sweeps: int = 64_000
    held_out_draws: int = 1000
    workers: int = 1
    rng_seed: int = 0

    def __post_init__(self) -> None:
        if not 2 <= self.components <= MAX_COMPONENTS:
            raise InputError(f"--components must be from 2 to {MAX_COMPONENTS}, not {self.components}.")


@dataclass(frozen=True)
class Fit:
    """The draws of all chains, one chain after another, and their diagnostics."""

    draws: Mixture
    diagnostics: Row


def fit(histories: Histories, variant: Variant, effort: Effort) -> Fit:
    """Sample the mixture, doubling the length of every chain until they converge or reach `max_sweeps`."""
    spacing = 4
    run = partial(run_chain, histories, variant, effort)
    chains = run_all([partial(run, (chain, 0), spacing, KEPT_PER_CHAIN) for chain in range(CHAINS)], effort.workers)
    while True:
        draws, sweeps = stacked([state for chain in chains for state in chain]), spacing * KEPT_PER_CHAIN
        diagnostics = _diagnose(histories, draws) | {"chains": CHAINS, "sweeps": sweeps}
        if diagnostics["converged"] or 2 * sweeps > effort.max_sweeps:
            return Fit(draws, diagnostics)
        spacing *= 2
        more = [
            partial(run, (number, spacing), spacing, KEPT_PER_CHAIN // 2, chain[-1])
            for number, chain in enumerate(chains)
        ]
        chains = [old[1::2] + new for old, new in zip(chains, run_all(more, effort.workers), strict=True)]


def run_chain(
    histories: Histories,
    variant: Variant,
    effort: Effort,
    stream: tuple[int, ...],
    spacing: int,
    kept: int,
    state: Mixture | None = None,
) -> list[Mixture]:
    """Run one chain on from `state`, or from a random start with a warm-up. `stream` picks the random numbers."""
    sampler = Sampler(histories, variant, effort.components, np.random.default_rng([effort.rng_seed, *stream]))
    state = state or sampler.advance(sampler.start(), effort.warmup)
    return [state := sampler.advance(state, spacing) for _ in range(kept)]


def stacked(states: Sequence[Mixture]) -> Mixture:
    return Mixture(*(np.stack([getattr(state, part.name) for state in states]) for part in fields(Mixture)))


def run_all(jobs: Sequence[Callable[[], T]], workers: int) -> list[T]:
    """Run the jobs and return their values in order. Each worker is a child process, which ends with this one."""
    workers = min(workers, len(jobs))
    if workers == 1:
        return _run_each(jobs)
    batches = [partial(_run_each, jobs[start::workers]) for start in range(workers)]
    # This pool's threads are daemons, so Ctrl-C does not wait for the chains.
    with ThreadPool(workers) as pool:
        done: list[list[T]] = pool.map(partial(run_isolated, timeout_seconds=_TIMEOUT_SECONDS), batches)
    return [done[number % workers][number // workers] for number in range(len(jobs))]


def _run_each(jobs: Sequence[Callable[[], T]]) -> list[T]:
    return [job() for job in jobs]


def _diagnose(histories: Histories, draws: Mixture) -> Row:
    quantities: list[Row] = []
    for name, values in _label_free(histories, draws).items():
        measured = convergence(values.reshape(CHAINS, KEPT_PER_CHAIN, -1))
        rhat, ess = float(measured.rhat.max()), float(measured.ess_bulk.min())
        quantities.append({"quantity": name, "rhat": rhat, "ess_bulk": ess})
    rhat, ess = max(row["rhat"] for row in quantities), min(row["ess_bulk"] for row in quantities)
    converged = rhat < MAX_RHAT and ess >= MIN_ESS
    return {"converged": converged, "max_rhat": rhat, "min_ess_bulk": ess, "quantities": quantities}


def _label_free(histories: Histories, draws: Mixture) -> dict[str, Floats]:
    count, components = draws.log_weights.shape
    seen = histories.seen.reshape(len(histories.racers), -1)
    shares = seen / seen.sum(axis=1, keepdims=True)
    own_level = [
        np.vecdot(levels[component], shares)
        for levels, component in zip(draws.levels.reshape(count, components, -1), draws.component, strict=True)
    ]
    return {
        "noise": draws.noise,
        "drift": draws.drift,
        # From the weights, since a count of filled components has ties that ranks cannot order.
        "effective clusters": 1 / np.exp(2 * draws.log_weights).sum(axis=1),
        "each racer's level": np.stack(own_level),
    }
