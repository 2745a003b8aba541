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

_ENOUGH_ESS, _ESS_WITH_A_STUCK_CHAIN = 200, 20


def _joined(variables):
    return np.concatenate([np.reshape(value, (*value.shape[:2], -1)) for value in variables], axis=2)


def smallest_ess(draws):
    return float(array_stats.ess(draws, method="bulk", chain_axis=0, draw_axis=1).min())


def _peer_run(races, options):
    """Its cost, and its draws of each parameter that both programs have.

    A small ESS is a rough estimate, so the peer runs again until it has enough. Only its last run is counted.
    """
    import nutpie

    from benchmarks.speed.peer import form_in_pymc

    program, draws = nutpie.compile_pymc_model(form_in_pymc(Dataset.of(races))), options.peer_draws
    for seed in range(options.peer_seed, options.peer_seed + options.peer_runs):
        with measured() as cost:
            trace = nutpie.sample(
                program,
                chains=CHAINS,
                cores=usable_cores(),
                draws=draws,
                seed=seed,
                progress_bar=False,
                save_warmup=False,
            )
        variables = {each: trace.posterior[each].values for each in FORM.parameters if each in trace.posterior}
        ess = smallest_ess(_joined(variables.values()))
        report("nutpie", draws=draws, cpu_seconds=cost.cpu_seconds, ess=ess)
        if ess >= _ENOUGH_ESS:
            break
        # A chain that is stuck needs another start, and not more draws.
        if ess > _ESS_WITH_A_STUCK_CHAIN:
            draws = round(draws * 1.3 * _ENOUGH_ESS / ess)
    return cost, variables


def beside_nutpie(options):
    for name in options.files:
        races = timed_races(name)
        theirs, shared = _peer_run(races, options)
        peer = _joined(shared.values())
        peer_ess = smallest_ess(peer)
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
