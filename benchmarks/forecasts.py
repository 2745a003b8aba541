"""The figures of docs/reference/forecasts.md, and the worth of each part of `form`.

python -m benchmarks.forecasts gates | backtest | modes | others | ablations [--files NAME...]
"""

import argparse
from itertools import chain

import numpy as np
from scipy.stats import gmean

from benchmarks.datasets import AWKWARD, TIMED, one_mode_counted, timed_races, with_others
from seedrank.core.processes.programs import executable
from seedrank.core.settings import load_settings
from seedrank.model.models.form import FORM, form_without
from seedrank.model.sampling.fitting import FitOptions, fit
from seedrank.ratings.evaluation.backtest import backtest
from seedrank.ratings.evaluation.baselines import SITE_RATING
from seedrank.ratings.evaluation.race_scores import METRICS

PARTS = {
    "nothing": (),
    "the learning curve": ("learning", "learning_spread"),
    "drift": ("drift",),
    "cohort in talent": ("talent_by_cohort",),
    "forfeits' tie to skill": ("forfeit_by_weakness",),
    "forfeits by seed, career stage and field": (
        "forfeit_by_seed",
        "forfeit_by_experience",
        "forfeit_by_cohort",
        "forfeit_when_new",
        "forfeit_by_field",
    ),
    "noise by racer": ("noise_spread", "noise_by_skill"),
    "skew": ("noise_skew", "seed_skew"),
}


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
    """Fits of whole files, with default settings."""
    rows = []
    for name in names:
        posterior = fit(FORM, timed_races(name), with_options(FORM)[1])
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
        cpu_seconds, failed = (
            sum(row["cpu_seconds"] for row in fits),
            sum(bool(row["gate_failures"]) for row in fits),
        )
        print(f"{model}: {len(fits)} fits, {failed} failed their gates, {cpu_seconds:.0f} CPU s\n")
    return scores


def six_updates(names):
    scores = []
    for name in names:
        scores.append(report(name, backtest(timed_races(name), [with_options(FORM)])))
    ratios = [each[FORM.name, "pair_log_loss"] / each[SITE_RATING, "pair_log_loss"] for each in scores]
    table(["form's", *names, "Geometric mean"], [[f"pair_log_loss over {SITE_RATING}", *ratios, gmean(ratios)]])


def with_modes(names):
    for name in sorted({"alttpr", "ff4fe"} & set(names)):
        report(name, backtest(timed_races(name, with_modes=True), [with_options(FORM)]))


def with_informing_races(names):
    """What races that do not count are worth to those that do."""
    for name in (each for each in ("case_study", "ff4fe", "alttpr") if each in names):
        races = with_others() if name == "case_study" else one_mode_counted(name)
        report(
            f"{name}, counted races alone",
            backtest([race for race in races if race.role == "counts"], [with_options(FORM)]),
        )
        report(f"{name}, with the others", backtest(races, [with_options(FORM)]))


def ablations(names, parts):
    files = [timed_races(name) for name in names]
    site = [values(backtest(races, []).scores)[SITE_RATING, "pair_log_loss"] for races in files]

    def row(part):
        scores = [values(backtest(races, [with_options(form_without(*PARTS[part]))]).scores) for races in files]
        pairs, forfeits, crps = (
            np.array([each[FORM.name, metric] for each in scores])
            for metric in ("pair_log_loss", "forfeit_log_loss", "time_crps")
        )
        return [part, *pairs, gmean(pairs / site), forfeits.mean(), gmean(crps)]

    header = ["Removed", *names, "Over racetime.gg", "Forfeit log loss", "CRPS"]
    table(header, map(row, parts))


if __name__ == "__main__":
    commands = {
        "gates": gates,
        "backtest": six_updates,
        "modes": with_modes,
        "others": with_informing_races,
        "ablations": ablations,
    }
    parser = argparse.ArgumentParser(description="Forecast benchmarks on the timed files.")
    parser.add_argument("command", choices=commands)
    parser.add_argument("--files", nargs="+", choices=[*TIMED, *AWKWARD], default=TIMED)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="for ablations")
    arguments = parser.parse_args()
    commands[arguments.command](arguments.files, *[arguments.parts] * (arguments.command == "ablations"))
