"""What the predictive checks add to a refit."""

from benchmarks.datasets import timed_races
from benchmarks.measuring import measured, report
from benchmarks.speed.installs import scratch_install
from seedrank.core.processes.programs import executable
from seedrank.core.records import Priors
from seedrank.core.settings import load_settings
from seedrank.db.database import Database
from seedrank.model.models import MODELS
from seedrank.model.sampling.fitting import FitOptions, fit
from seedrank.ratings.evaluation.checks import checks
from seedrank.ratings.queries.evaluations import save_checks


def share_of_a_refit(options):
    races = timed_races("case_study")
    with scratch_install() as install:
        install.load(races)
        for model in MODELS.values():
            whole = install.run("refit", "--force", "--model", model.name)
            posterior = fit(model, races, FitOptions(executable(model.program, load_settings())))
            with measured() as cost, Database(install.server.url).transaction() as connection:
                rows = checks(model, posterior.draws, posterior.dataset, Priors())
                stored = [row | {"racer_id": row["racer_id"] and f"import/bench/{row['racer_id']}"} for row in rows]
                save_checks(connection, "bench", model.name, stored)
            added = cost.wall_seconds / (whole.wall_seconds - cost.wall_seconds)
            report(f"checks of {model.name}", wall_seconds=cost.wall_seconds, share_added=added)
