"""Careers on a real league: time, convergence and the variants' scores.

python -m benchmarks.careers [--data alttpr] [--period half] [--workers 2]
"""

import argparse
import os
import time

from benchmarks.datasets import TIMED, timed_races
from seedrank.studies.careers.chains import Effort
from seedrank.studies.careers.histories import COMPLETE
from seedrank.studies.careers.paces import histories_of_races
from seedrank.studies.careers.study import study

TARGET_SECONDS = 300


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", choices=TIMED, default="alttpr")
    parser.add_argument("--period", default="quarter")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    started = time.perf_counter()
    histories = histories_of_races({options.data: timed_races(options.data)}, options.period)
    answer = study(histories, COMPLETE, Effort(workers=options.workers))
    wall, cpu = time.perf_counter() - started, sum(os.times()[:4])
    print(f"{answer['racer_count']} racers, {len(answer['periods'])} periods, {histories.seen.sum()} paces")
    print(f"wall {wall:.0f} s ({wall / TARGET_SECONDS:.2f} of the target), CPU {cpu:.0f} s")
    checks = answer["convergence"]
    print(f"{checks['chains']} chains of {checks['sweeps']} sweeps, converged: {checks['converged']}")
    for row in checks["quantities"]:
        print("  {quantity:20} R-hat {rhat:.3f}  ESS {ess_bulk:.0f}".format(**row))
    print("cluster sizes:", *(row["racer_count"] for row in answer["clusters"]))
    for row in answer["variants"]:
        print(
            "{variant:10} CRPS {crps:.4f}  gain {crps_gain:.4f} +- {crps_gain_se:.4f}  interval score "
            "{interval_score:.3f}  coverage {coverage:.3f}  preferred {preferred}".format(**row)
        )


if __name__ == "__main__":
    main()
