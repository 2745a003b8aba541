"""`hierarchical` beside its peers: the smallest bulk ESS over the model's parameters, per CPU second.

Compilation is left out for all three. Ours counts everything else: building the data, every retry, and the gates.
"""

import statistics
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
from arviz_stats.base import array_stats

from benchmarks.datasets import real_size, timed_races
from benchmarks.measuring import measured, report
from seedrank.leagues.league import DEFAULT_MODEL
from seedrank.model.dataset import Dataset
from seedrank.model.models import MODELS
from seedrank.model.sampling.fitting import FitOptions, fit
from seedrank.model.sampling.sampler import CHAINS, Run, sample
from seedrank.records import Entry, Priors
from seedrank.runtime.cores import usable_cores
from seedrank.runtime.programs import compiled, executable
from seedrank.settings import load_settings

MODEL, PRIORS = MODELS["hierarchical"], Priors((1800, 5400))


def smallest_ess(variables):
    """Each is chains x draws x anything. The anchors are constant, and left out."""
    columns = np.concatenate([np.reshape(value, (*value.shape[:2], -1)) for value in variables], axis=2)
    return float(
        array_stats.ess(columns[:, :, np.ptp(columns, axis=(0, 1)) > 0], method="bulk", chain_axis=0, draw_axis=1).min()
    )


def peer_data(races):
    dataset = Dataset.of(races)
    return dict(MODEL.build(dataset, PRIORS).data) | {"entry_seconds": np.nan_to_num(dataset.seconds)}


def plain(races, rng_seed):
    program = compiled("plain", Path(__file__).with_name("plain.stan").read_text(), load_settings(), tuned=False)
    chains = sample(program, peer_data(races), Run(1000, 1024, inits=2.0), rng_seed)
    return smallest_ess(chains[name] for name in MODEL.parameters), chains.cpu_seconds


def compile_nutpie(races):
    import nutpie
    import pymc as pm
    import pytensor.tensor as pt

    data = peer_data(races)
    racer, seed, version = (data[name] - 1 for name in ("entry_racer", "entry_seed", "seed_version"))
    finished = data["entry_seconds"] > 0
    racers, seeds, versions = (data[f"{name}_count"] for name in ("racer", "seed", "version"))
    other_racers, other_seeds = (
        np.delete(np.arange(racers), data["anchor_racer"] - 1),
        np.delete(np.arange(seeds), data["anchor_seed"] - 1),
    )
    with pm.Model() as model:
        eta, psi = pm.Normal("eta", data["eta_mean"], data["eta_sd"]), pm.HalfNormal("psi", data["psi_sd"])
        mu_skill = pm.Normal("mu_rel_skills", 0, data["skill_sd"])
        tau_skill = pm.HalfNormal("tau_rel_skills", data["tau_skill_sd"])
        mu = pm.Normal("mu_rel_difficulties", 0, data["difficulty_sd"], shape=versions)[version[other_seeds]]
        tau = pm.HalfNormal("tau_rel_difficulties", data["tau_difficulty_sd"], shape=versions)[version[other_seeds]]
        skills = pt.zeros(racers)[other_racers].set(pm.Normal("other_skills", mu_skill, tau_skill, shape=racers - 1))
        difficulties = pt.zeros(seeds)[other_seeds].set(mu + tau * pm.Normal("other_seeds", shape=seeds - 1))
        contrast = (
            pm.Deterministic("rel_difficulties", difficulties)[seed] - pm.Deterministic("rel_skills", skills)[racer]
        )
        kappas, betas = (
            pm.Normal("kappas", 0, data["kappa_sd"], shape=racers),
            pm.HalfNormal("betas", data["beta_sd"], shape=racers),
        )
        pm.Bernoulli("forfeits", logit_p=betas[racer] * (contrast - kappas[racer]), observed=~finished)
        scale = pt.exp(eta + contrast[np.flatnonzero(finished)]) * (1 / psi + 1)
        pm.InverseGamma("seconds", alpha=1 / psi + 2, beta=scale, observed=data["entry_seconds"][finished])
    return nutpie.compile_pymc_model(model)


def with_nutpie(program, rng_seed):
    import nutpie

    with measured() as cost:
        trace = nutpie.sample(
            program, chains=CHAINS, cores=usable_cores(), seed=rng_seed, progress_bar=False, save_warmup=False
        )
    return smallest_ess(trace.posterior[name].values for name in MODEL.parameters), cost.cpu_seconds


def with_a_new_race(races):
    """One more race, with a new racer."""
    last = races[-1]
    entries = (*last.entries, Entry(f"newcomer {len(races)}", "done", 5400.0))
    return [
        *races,
        replace(
            last,
            name=f"new {len(races)}",
            seed=f"new {len(races)}",
            started_at=last.started_at + timedelta(hours=9),
            entries=entries,
        ),
    ]


def ours(races, rng_seed, warm=None):
    options = FitOptions(executable(MODEL.program, load_settings()), PRIORS, rng_seed=rng_seed)
    with measured() as cost:
        posterior = fit(MODEL, races, warm, options)
    assert not posterior.diagnostics.failures
    ess = smallest_ess(
        posterior.draws[name].reshape(CHAINS, posterior.draws.count // CHAINS, -1) for name in MODEL.parameters
    )
    return (ess, cost.cpu_seconds), posterior.warm


def compare(size, races, repeats, *, plain_repeats, nutpie_repeats):
    program, runs = compile_nutpie(races), {"plain Stan": [], "nutpie": [], "cold": [], "warm": []}
    for rng_seed in range(1, repeats + 1):
        latest = {"plain Stan": plain(races, rng_seed)} if rng_seed <= plain_repeats else {}
        latest |= {"nutpie": with_nutpie(program, rng_seed)} if rng_seed <= nutpie_repeats else {}
        latest["cold"], state = ours(races, rng_seed)
        latest["warm"], _ = ours(with_a_new_race(races), rng_seed + 100, state)
        report(f"{size}, rng_seed {rng_seed}", **{n: f"{ess:.0f} in {cpu:.1f} s" for n, (ess, cpu) in latest.items()})
        for name, run in latest.items():
            runs[name].append(run)
    rates = {name: statistics.median(ess / cpu for ess, cpu in each) for name, each in runs.items() if each}
    for name, rate in rates.items():
        ratios = {f"times {peer}": rate / rates[peer] for peer in ("nutpie", "plain Stan") if peer in rates}
        report(
            f"{size}, {name}",
            ess_per_cpu_second=rate,
            cpu_seconds=statistics.median(cpu for _, cpu in runs[name]),
            **ratios,
        )


def on_192_races(options):
    races = timed_races("case_study")
    compare("192 races", races, options.repeats, plain_repeats=options.slow_repeats, nutpie_repeats=options.repeats)


def at_real_size(options):
    compare("real size", real_size(), options.repeats, plain_repeats=0, nutpie_repeats=options.slow_repeats)


def fifty_warm_fits(options):
    """Each after one more real race. The last is held against a cold fit of the same races."""
    races = timed_races("case_study")
    model = MODELS[DEFAULT_MODEL]
    usual = FitOptions(executable(model.program, load_settings()), PRIORS)
    posterior, stayed_warm = fit(model, races[:-50], None, usual), 0
    for count in range(len(races) - 49, len(races) + 1):
        posterior = fit(model, races[:count], posterior.warm, replace(usual, rng_seed=count))
        stayed_warm += posterior.warm_started
    warm, cold = posterior.published["skill"], fit(model, races, None, usual).published["skill"]
    report(
        f"{model.name}, 50 warm fits",
        stayed_warm=stayed_warm,
        largest_mean_gap_in_sd=(abs(warm.mean(axis=0) - cold.mean(axis=0)) / cold.std(axis=0)).max(),
        largest_sd_gap=abs(warm.std(axis=0) / cold.std(axis=0) - 1).max(),
    )
