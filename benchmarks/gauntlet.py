"""The gauntlet's speed against one matrix power, and how often its intervals cover the truth.

OPENBLAS_NUM_THREADS=1 python -m benchmarks.gauntlet speed
OPENBLAS_NUM_THREADS=1 python -m benchmarks.gauntlet coverage [--repeats 1000] [--resamples 1000]
"""

import argparse
import timeit
from functools import partial

import numpy as np
from scipy.stats import binom

from seedrank.studies.gauntlet.chain import survival, transitions
from seedrank.studies.gauntlet.intervals import bootstrap

START, CAP, ROUNDS = 15, 99, 1000
# Made up to match what is published of a top player's 726 levels: 52.5% gains, 26.6% losses, +0.233 lives a level.
POPULATION = {3: 177, 2: 90, 1: 114, 0: 152, -1: 68, -2: 39, -3: 25, -4: 16, -5: 12, -6: 9, -7: 7, -8: 5, -10: 4}
POPULATION |= {-12: 3, -14: 3, -18: 1, -32: 1}
CHANGES, COUNTS = np.array(list(POPULATION)), np.array(list(POPULATION.values()))
SHARES = COUNTS / COUNTS.sum()
SHOWN = (1, 10, 100, 1000)
curve_of = partial(survival, start=START, cap=CAP, rounds=ROUNDS)


def speed():
    matrix = transitions(CHANGES, SHARES, CAP)
    work = [lambda: curve_of(CHANGES, SHARES), lambda: np.linalg.matrix_power(matrix, ROUNDS)]
    # Interleaved, so that a busy machine slows both alike.
    ours, power = np.median([[timeit.timeit(each, number=5) / 5 for each in work] for _ in range(200)], axis=0)
    print(f"every round, matrix included: {ours * 1e6:.0f} us; matrix_power: {power * 1e6:.0f} us")
    print(f"ratio {ours / power:.2f} (target: at most 1.5)")


def coverage(repeats, resamples):
    rng, truth, covered = np.random.default_rng(0), curve_of(CHANGES, SHARES), {}
    for counts in rng.multinomial(COUNTS.sum(), SHARES, repeats):
        drawn = counts > 0
        _, bounds = bootstrap(partial(curve_of, CHANGES[drawn]), counts[drawn], resamples, 0.95, rng)
        for method, (low, high) in bounds.items():
            covered[method] = covered.get(method, 0) + ((low <= truth) & (truth <= high)) / repeats
    low, high = np.array(binom.interval(0.95, repeats, 0.95)) / repeats
    print(f"mean change {CHANGES @ SHARES:+.3f}; true survival {truth[-1]:.3f}")
    print(f"coverage of 95% intervals; chance alone gives {low:.3f} to {high:.3f}")
    print(f"{'rounds':10}", *(f"{rounds:6}" for rounds in SHOWN))
    for method, shares in covered.items():
        print(f"{method:10}", *(f"{shares[rounds - 1]:6.3f}" for rounds in SHOWN))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["speed", "coverage"])
    parser.add_argument("--repeats", type=int, default=1000)
    parser.add_argument("--resamples", type=int, default=1000)
    options = parser.parse_args()
    speed() if options.study == "speed" else coverage(options.repeats, options.resamples)
