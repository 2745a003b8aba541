"""Fits stan/form/plain.stan with Stan's own warm-up, and prints every scalar: the place to try a new term.

python -m benchmarks.plain [FILE] [--modes]
"""

import argparse

import numpy as np

from benchmarks.datasets import TIMED, timed_races
from benchmarks.measuring import report
from seedrank.core.processes.programs import executable
from seedrank.core.records import Priors
from seedrank.core.settings import load_settings
from seedrank.model.dataset import Dataset
from seedrank.model.models.form.design import Design
from seedrank.model.sampling.convergence import convergence
from seedrank.model.sampling.sampler import Run, Sampler


def fit_plain(design, warmup=1000, draws=1000):
    """Every variable of the plain program, as chains x draws x columns."""
    sampler = Sampler(executable("form/plain", load_settings()), design.data)
    return sampler.sample(Run(warmup, draws), rng_seed=1).variables


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", default="case_study", help=f"one of {', '.join(TIMED)}, or a path like them")
    parser.add_argument("--modes", action="store_true", help="use the file's modes")
    arguments = parser.parse_args()
    design = Design.of(Dataset.of(timed_races(arguments.file, arguments.modes)), Priors())
    variables = fit_plain(design)
    scalars = {name: value for name, value in variables.items() if value.shape[2] == 1 and not name.endswith("__")}
    scalars |= {name: variables["forfeit_by"][..., [n]] for n, name in enumerate(design.vectors["forfeit_by"])}
    for name, value in scalars.items():
        (low, high), mixing = np.quantile(value, [0.05, 0.95]), convergence(value)
        report(name, mean=value.mean(), q05=low, q95=high, rhat=mixing.rhat[0], ess=mixing.ess_bulk[0])
    report("sampler", divergences=int(variables["divergent__"].sum()))


if __name__ == "__main__":
    main()
