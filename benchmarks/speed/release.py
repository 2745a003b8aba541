"""The sampler's cost per entry on every file, beside that of a release on the case study."""

import subprocess

from benchmarks.datasets import timed_races
from benchmarks.measuring import report
from seedrank.core.processes.programs import executable
from seedrank.core.settings import load_settings
from seedrank.model.models.form import FORM
from seedrank.model.sampling.fitting import FitOptions, fit

# For the release's own Python, with its own names.
_FIT_IN_RELEASE = """
import sys
from benchmarks.datasets import timed_races
from seedrank.model.fitting import FitOptions, fit
from seedrank.model.models import MODELS
from seedrank.runtime.programs import executable
from seedrank.settings import load_settings
options = FitOptions(executable("form", load_settings()), rng_seed=int(sys.argv[1]))
print(fit(MODELS["form"], timed_races("case_study"), None, options).cpu_seconds)
"""


def beside_the_release(options):
    """`--release` is a checkout of 0.1.0 beside `shared`, with its virtual environment in `.venv`."""
    rng_seeds, program = range(1, options.repeats + 1), executable(FORM.program, load_settings())
    usual = None
    if options.release:
        command = [options.release / ".venv/bin/python", "-c", _FIT_IN_RELEASE]
        costs = [float(subprocess.check_output([*command, str(n)], cwd=options.release)) for n in rng_seeds]
        report("case_study in the release", least_cpu_seconds=min(costs), most_cpu_seconds=max(costs))
    for name in ("case_study", *(each for each in (*options.files, "ladder-conceded") if each != "case_study")):
        fits = (fit(FORM, timed_races(name), FitOptions(program, rng_seed=n)) for n in rng_seeds)
        costs, failed, entries = zip(
            *((f.cpu_seconds, bool(f.diagnostics.failures), len(f.dataset.racer)) for f in fits), strict=True
        )
        usual = usual or max(costs) / entries[0]
        report(
            name,
            least_cpu_seconds=min(costs),
            most_cpu_seconds=max(costs),
            per_entry_over_the_case_study=max(costs) / entries[0] / usual,
            rejected=sum(failed),
        )
