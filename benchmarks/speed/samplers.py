"""The default model beside PyMC with nutpie: the smallest bulk ESS over the model's parameters, per CPU second.

Compilation is left out for both. Ours counts everything else: building the data, every retry, and the gates.
"""

import statistics

import numpy as np
from arviz_stats.base import array_stats

from benchmarks.datasets import timed_races
from benchmarks.measuring import measured, report
from seedrank.core.processes.cores import usable_cores
from seedrank.core.processes.programs import executable
from seedrank.core.settings import load_settings
from seedrank.model.dataset import Dataset
from seedrank.model.models.form import FORM
from seedrank.model.sampling.fitting import FitOptions, fit
from seedrank.model.sampling.sampler import CHAINS

_ENOUGH_ESS = 200


def _joined(variables):
    return np.concatenate([np.reshape(value, (*value.shape[:2], -1)) for value in variables], axis=2)


def smallest_ess(draws):
    return float(array_stats.ess(draws, method="bulk", chain_axis=0, draw_axis=1).min())


def beside_nutpie(options):
    import nutpie

    from benchmarks.speed.peer import form_in_pymc

    for name in options.files:
        races = timed_races(name)
        program = nutpie.compile_pymc_model(form_in_pymc(Dataset.of(races)))
        draws, peer_ess = options.peer_draws, 0
        # A small ESS is a rough estimate, so the peer runs again with more draws until it has enough,
        # unless that would take more than it is allowed.
        while peer_ess < _ENOUGH_ESS and draws <= options.peer_most_draws:
            with measured() as theirs:
                trace = nutpie.sample(
                    program,
                    chains=CHAINS,
                    cores=usable_cores(),
                    draws=draws,
                    seed=1,
                    progress_bar=False,
                    save_warmup=False,
                )
            shared = [each for each in FORM.parameters if each in trace.posterior]
            peer = _joined(trace.posterior[each].values for each in shared)
            peer_ess = smallest_ess(peer)
            draws = round(draws * 1.3 * _ENOUGH_ESS / peer_ess)
        rates = []
        for rng_seed in range(1, options.repeats + 1):
            with measured() as cost:
                posterior = fit(FORM, races, FitOptions(executable(FORM.program, load_settings()), rng_seed=rng_seed))
            assert not posterior.diagnostics.failures
            ours = _joined(
                posterior.draws[each].reshape(CHAINS, posterior.draws.count // CHAINS, -1) for each in shared
            )
            rates.append(smallest_ess(ours) / cost.cpu_seconds)
        report(
            name,
            nutpie_cpu_seconds=theirs.cpu_seconds,
            nutpie_draws=peer.shape[1],
            nutpie_ess=peer_ess,
            our_ess_per_cpu_second=statistics.median(rates),
            times_nutpie=statistics.median(rates) * theirs.cpu_seconds / peer_ess,
            # Both must have sampled the same posterior.
            largest_gap_in_sds=(np.abs(peer.mean(axis=(0, 1)) - ours.mean(axis=(0, 1))) / ours.std(axis=(0, 1))).max(),
        )
