"""Odds of double elimination, as whole commands with their start-up: `python -m benchmarks.brackets`."""

import statistics

from benchmarks.datasets import timed_races
from benchmarks.measuring import report
from benchmarks.speed.installs import figures, scratch_install

REPEATS = 3


def main():
    with scratch_install() as install:
        install.load(timed_races("case_study"))
        install.run("refit")
        known = [racer for (racer,) in install.rows("SELECT racer_id FROM dashboard.leaderboard ORDER BY skill_rank")]
        for size in (16, 64, 512):
            field = [*known, *(f"newcomer {number}" for number in range(size))][:size]
            command = ["event", "bracket", *field, "--allow-new", "--format", "double", "--best-of", 3]
            costs = [figures(install.run(*command)) for _ in range(REPEATS)]
            report(f"{size} entrants", **{name: statistics.median(cost[name] for cost in costs) for name in costs[0]})


if __name__ == "__main__":
    main()
