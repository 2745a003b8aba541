"""Fits models for `check` and `compare`, and never publishes a fit."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from sqlalchemy import Connection

from seedrank.core.clock import now
from seedrank.core.errors import FitError, InputError
from seedrank.core.fit_rows import CheckRow
from seedrank.core.records import ModelRace, Row
from seedrank.db.queries import fits, reads
from seedrank.db.queries.analyses import Basis, save_basis
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs.selecting import apply_config
from seedrank.leagues.league import League
from seedrank.model.models import MODELS, model_named
from seedrank.model.sampling.fitting import FitOptions, fit
from seedrank.model.sampling.posterior import Posterior
from seedrank.ratings.evaluation.checks import checks
from seedrank.ratings.evaluation.verdict import verdict
from seedrank.ratings.jobs.refit import fit_options, in_child, races_to_fit
from seedrank.ratings.queries import evaluations

if TYPE_CHECKING:
    from seedrank.ratings.evaluation.comparison import Pointwise

T = TypeVar("T")
WORST_LISTED = 8


@dataclass(frozen=True)
class Study:
    """A study holds a league's races, to fit models to. Studies of one league take turns."""

    context: Context
    league: League
    races: Sequence[ModelRace]
    read_at: datetime

    def basis(self, analysis: str, subject: str | None = None) -> Basis:
        return Basis(analysis, [self.league.name], self.read_at, subject=subject)

    def with_fit(self, model: str, summarise: Callable[[Posterior, FitOptions], T]) -> T:
        work = partial(_fit_then, summarise, model, self.races, fit_options(self.context, self.league, model))
        return in_child(self.context, f"Fitting {model} to the races of {self.league.name}", work)


@contextmanager
def studying(context: Context, league: str | None) -> Iterator[Study]:
    apply_config(context, league)
    read_at = now()
    with context.reading(league) as (connection, chosen):
        races = races_to_fit(connection, chosen, stored_leagues(connection))
    with context.database.lock(f"study of {chosen.name}"):
        yield Study(context, chosen, races, read_at)


def _fit_then(
    summarise: Callable[[Posterior, FitOptions], T], model: str, races: Sequence[ModelRace], options: FitOptions
) -> T:
    posterior = fit(model_named(model), races, options)
    if failures := posterior.diagnostics.failures:
        raise FitError(f"The fit of {model} failed its gates, so it cannot be judged: {'; '.join(failures)}.")
    return summarise(posterior, options)


def check(context: Context, league: str | None = None, model: str | None = None) -> Row:
    """Return the stored checks of the current fit. Any other model is fitted first, and its checks are stored too."""
    with context.reading(league) as (connection, chosen):
        current, rejected = fits.current_fit(connection, chosen.name), _rejected(connection, chosen.name)
    latest = current or rejected
    model = model_named(model or (latest["model"] if latest else chosen.model_name)).name
    is_current = bool(current and current["model"] == model)
    # A model that has just been rejected would only fail again.
    if not (is_current or (rejected and rejected["model"] == model)):
        with studying(context, chosen.name) as study:
            rows = study.with_fit(model, _check_rows)
            with context.database.changing() as connection:
                evaluations.save_checks(connection, chosen.name, model, rows)
                save_basis(connection, study.basis("check", model))
    with context.database.snapshot() as connection:
        found = evaluations.league_checks(connection, chosen.name, model)
        outside_band = evaluations.shares_outside_band(connection, chosen.name, model)
        return {
            "league": chosen.name,
            "model": model,
            "verdict": verdict(found, outside_band, rejected=bool(rejected and rejected["model"] == model)),
            "fit_id": current["id"] if current and is_current else None,
            "rejected": rejected,
            "diagnostics": evaluations.diagnostics(connection, current["id"]) if current and is_current else [],
            "checks": found,
            "outside_band": outside_band,
            "worst_races": evaluations.worst_races(connection, chosen.name, model, WORST_LISTED),
            "worst_entries": evaluations.worst_entries(connection, chosen.name, WORST_LISTED) if is_current else [],
        }


def _rejected(connection: Connection, league: str) -> Row | None:
    """Return the league's latest rejected fit, unless one has been published since."""
    if not (suspects := evaluations.suspects(connection, league)):
        return None
    fit = reads.shown_fit(connection, suspects[0]["fit_id"])
    assert fit
    about = {name: fit[name] for name in ("fit_id", "model", "reason")}
    return about | {"diagnostics": evaluations.diagnostics(connection, fit["fit_id"]), "suspects": suspects}


def _check_rows(posterior: Posterior, options: FitOptions) -> list[CheckRow]:
    return checks(posterior.model, posterior.draws, posterior.dataset, options.priors)


def compare(context: Context, league: str | None = None, models: Sequence[str] = ()) -> Row:
    """Compare the named models, or else all of them, and store the answer."""
    from seedrank.ratings.evaluation.comparison import comparison_rows

    names = [model_named(name).name for name in dict.fromkeys(models or MODELS)]
    if len(names) < 2:
        raise InputError(f"Name two or more models to compare, or none for all of: {', '.join(MODELS)}.")
    with studying(context, league) as study:
        results = {name: study.with_fit(name, _compared) for name in names}
        scores = comparison_rows({name: pointwise for name, (pointwise, _) in results.items()})
        estimates = [row for _, rows in results.values() for row in rows]
        name = study.league.name
        with context.database.changing() as connection:
            evaluations.save_comparison(connection, name, scores, estimates, now())
            save_basis(connection, study.basis("compare"))
            baselines = reads.view_rows(connection, "compared_baselines", "model", name)
            skills = reads.view_rows(connection, "compared_skills", "skill DESC", name)
    return {"league": name, "models": names, "loo": scores, "baselines": baselines, "skills": skills}


def _compared(posterior: Posterior, options: FitOptions) -> "tuple[dict[str, Pointwise], list[Row]]":
    from seedrank.ratings.evaluation.comparison import estimate_rows, leave_one_out

    return leave_one_out(posterior), estimate_rows(posterior)
