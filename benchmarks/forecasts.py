"""The figures of docs/forecasts.md, and the worth of each part in docs/form.md.

python -m benchmarks.forecasts gates | backtest | every-race | ablations [--files NAME...]
"""

import argparse
from itertools import chain

import numpy as np
from scipy.stats import gmean

from benchmarks.datasets import TIMED, timed_races
from seedrank.evaluation.backtest import backtest, blocks
from seedrank.evaluation.backtest_rows import score_rows
from seedrank.evaluation.baselines import SITE_RATING
from seedrank.evaluation.race_scores import METRICS, score_race
from seedrank.model.dataset import Dataset
from seedrank.model.draws import Draws
from seedrank.model.forecasting.forecast import KEPT_DRAWS
from seedrank.model.models.form import FORM, form_without
from seedrank.model.models.hierarchical import HIERARCHICAL
from seedrank.model.sampling.fitting import FitOptions, fit
from seedrank.model.sampling.sampler import CHAINS, Run, sample
from seedrank.records import Priors
from seedrank.runtime.programs import executable
from seedrank.settings import load_settings

PARTS = {
    "nothing": (),
    "the learning curve": ("learning", "learning_spread", "learning_by_talent"),
    "personal learning rates": ("learning_spread", "learning_by_talent"),
    "drift": ("drift",),
    "cohort and debut field in talent": ("talent_by_cohort", "talent_by_debut_field"),
    "skew of talent": ("talent_skew",),
    "forfeits' tie to skill": ("forfeit_by_weakness",),
    "forfeits by career stage and field": (
        "forfeit_by_experience",
        "forfeit_by_cohort",
        "forfeit_when_new",
        "forfeit_when_new_by_cohort",
        "forfeit_by_field",
    ),
    "noise by racer": ("noise_spread", "noise_by_skill", "noise_by_experience"),
    "noise and separation by seed": ("noise_by_seed", "separation_by_seed"),
    "heavy tails and skew": ("noise_tail", "noise_skew", "seed_tail", "seed_skew"),
}
SHORT_RUN = Run(warmup=20, draws=40, target_acceptance=0.7, adapt_metric=False, inits=0.5, step_size=0.1)


def with_options(model):
    return model, FitOptions(executable(model.program, load_settings()))


def table(header, rows):
    for row in chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(map(cell, row))} |", flush=True)
    print()


def cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) > 50 else f"{value:.4f}"
    return "" if value is None else str(value)


def values(rows):
    return {(row["forecaster"], row["metric"]): row["value"] for row in rows}


def gates(names):
    """Cold fits of whole files, with default settings."""
    rows = []
    for name in names:
        posterior = fit(FORM, timed_races(name), None, with_options(FORM)[1])
        seen = posterior.diagnostics
        figures = [seen.draws, seen.max_rhat, seen.min_ess_bulk, seen.min_ess_tail, seen.divergences]
        rows.append([name, round(posterior.cpu_seconds), *figures, "; ".join(seen.failures) or "pass"])
    table(["File", "CPU s", "Draws", "R-hat", "Bulk ESS", "Tail ESS", "Divergences", "Gates"], rows)


def report(name, result):
    scores = values(result.scores)
    print(f"## {name}\n")
    forecasters = dict.fromkeys(row["forecaster"] for row in result.scores)
    table(["Forecaster", *METRICS], [[who, *(scores.get((who, metric)) for metric in METRICS)] for who in forecasters])
    columns = ["against", "metric", "difference", "low", "high"]
    table(columns, [[row[key] for key in columns] for row in result.differences if row["forecaster"] == FORM.name])
    columns = ["kind", "low", "high", "count", "forecast", "observed"]
    table(columns, [[row[key] for key in columns] for row in result.calibration if row["forecaster"] == FORM.name])
    for model in dict.fromkeys(row["model"] for row in result.fits):
        fits = [row for row in result.fits if row["model"] == model]
        cpu_seconds, warm, failed = (
            sum(row["cpu_seconds"] for row in fits),
            sum(row["warm_started"] for row in fits),
            sum(bool(row["gate_failures"]) for row in fits),
        )
        print(f"{model}: {len(fits)} fits, {warm} warm, {failed} failed their gates, {cpu_seconds:.0f} CPU s\n")
    return scores


def six_updates(names):
    from benchmarks.through_time import through_time

    scores = []
    for name in names:
        races, models = timed_races(name), [with_options(FORM), with_options(HIERARCHICAL)]
        scores.append(report(name, backtest(races, models, further_baselines=[through_time(blocks(races))])))
    rows = []
    for metric, against in (("pair_log_loss", SITE_RATING), ("time_crps", HIERARCHICAL.name)):
        ratios = [each[FORM.name, metric] / each[against, metric] for each in scores]
        rows.append([f"{metric} over {against}", *ratios, gmean(ratios)])
    table(["form's", *names, "Geometric mean"], rows)


def every_race(names):
    for name in names:
        report(name, backtest(timed_races(name), [with_options(FORM)], updates=None))


def short_draws(model, races):
    """Ungated, and repeated so that what a forecast draws afresh is averaged as well as in a real one."""
    inputs = model.build(Dataset.of(races), Priors())
    chains = sample(with_options(model)[1].executable, inputs.data, SHORT_RUN, rng_seed=1)
    count, constants = CHAINS * SHORT_RUN.draws, inputs.constants
    drawn = {name: value.reshape(count, -1) for name, value in chains.variables.items() if name in model.parameters}
    draws = Draws({**drawn, **constants.values}, {**model.parameters, **constants.axes}, constants.keys)
    return draws.take(np.arange(KEPT_DRAWS // 2) % count)


def short_scores(model, races):
    scored = []
    for block in blocks(races):
        draws = short_draws(model, races[: block.start])
        scored += [score_race(model, draws, races[number]) for number in block]
    return values(score_rows({model.name: scored}))


def ablations(names, parts):
    files = [timed_races(name) for name in names]
    site = [values(backtest(races, []).scores)[SITE_RATING, "pair_log_loss"] for races in files]

    def row(part):
        scores = [short_scores(form_without(*PARTS[part]), races) for races in files]
        pairs, forfeits, crps = (
            np.array([each[FORM.name, metric] for each in scores])
            for metric in ("pair_log_loss", "forfeit_log_loss", "time_crps")
        )
        return [part, *pairs, gmean(pairs / site), gmean(forfeits), gmean(crps)]

    header = ["Removed", *names, "Over racetime.gg", "Forfeit log loss", "CRPS"]
    table(header, map(row, parts))


if __name__ == "__main__":
    commands = {"gates": gates, "backtest": six_updates, "every-race": every_race, "ablations": ablations}
    parser = argparse.ArgumentParser(description="Forecast benchmarks on the timed files.")
    parser.add_argument("command", choices=commands)
    parser.add_argument("--files", nargs="+", choices=TIMED, default=TIMED)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="for ablations")
    arguments = parser.parse_args()
    commands[arguments.command](arguments.files, *[arguments.parts] * (arguments.command == "ablations"))
