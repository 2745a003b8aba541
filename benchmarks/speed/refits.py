"""Whole commands with the default model."""

import statistics

from benchmarks.datasets import in_modes, real_size
from benchmarks.measuring import report
from benchmarks.speed.installs import scratch_install

# No league of this seed was used for tuning.
_FRESH_SEED = 13
LATEST_FIT = """SELECT sampler_wall_seconds, sampler_cpu_seconds, min_ess_bulk, draws
                FROM dashboard.fits WHERE is_current"""


def refit(install, subject, *options):
    cost = install.run("refit", *options)
    [(sampling, sampling_cpu, ess, draws)] = install.rows(LATEST_FIT)
    outside = cost.wall_seconds - sampling
    report(
        f"{subject}, refit",
        cpu_seconds=cost.cpu_seconds,
        of_them_in_the_sampler=sampling_cpu,
        wall_seconds=cost.wall_seconds,
        seconds_outside_the_sampler=outside,
        share_outside=outside / cost.wall_seconds,
        peak_gigabytes=cost.peak_gigabytes,
        smallest_ess=ess,
        draws=draws,
    )
    return cost


def _cost_of(subject, races, repeats):
    """The median CPU seconds of their refit."""
    with scratch_install() as install:
        install.load(races)
        return statistics.median(refit(install, subject, "--force").cpu_seconds for _ in range(repeats))


def at_ten_times(options):
    for recipe in options.recipes:
        usual = _cost_of(f"{recipe}, real size", real_size(1, _FRESH_SEED, recipe), options.repeats)
        large = _cost_of(f"{recipe}, ten times", real_size(10, _FRESH_SEED, recipe), options.slow_repeats)
        report(f"{recipe}, ten times", times_the_cpu_of_real_size=large / usual)


def with_modes(options):
    races = real_size(1, _FRESH_SEED, "gumbel")
    usual = _cost_of("no modes", races, options.repeats)
    for count in (2, 3, 30):
        cost = _cost_of(f"{count} modes", in_modes(races, count), options.repeats)
        report(f"{count} modes", times_the_cpu_of_none=cost / usual)
