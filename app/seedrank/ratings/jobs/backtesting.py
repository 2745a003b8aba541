"""Forecasts a league's later races from its earlier ones, for `backtest`. It never publishes a fit."""

from collections.abc import Sequence
from functools import partial

from seedrank.core import text
from seedrank.core.clock import now
from seedrank.core.records import ModelRace, Row
from seedrank.db.queries import races
from seedrank.db.queries.analyses import save_basis
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs.lookup import source_of
from seedrank.leagues.league import League
from seedrank.leagues.rules import has_goal
from seedrank.model.models import model_named
from seedrank.model.sampling.fitting import FitOptions
from seedrank.ratings.evaluation import backtest as evaluation
from seedrank.ratings.evaluation.baselines import Baseline, reported_baselines
from seedrank.ratings.jobs.judging import studying
from seedrank.ratings.jobs.refit import fit_options, in_child
from seedrank.ratings.queries import forecasts


def backtest(context: Context, league: str | None, models: Sequence[str], updates: int, niceness: int = 0) -> Row:
    """Backtest the named models, or else the league's own, and store the scores."""
    names = [model_named(name).name for name in models]
    with studying(context, league) as study:
        options = {name: fit_options(context, study.league, name) for name in names or [study.league.model_name]}
        blocks = evaluation.blocks(study.races, updates)
        fit_count, forecast_count = len(options) * len(blocks), sum(map(len, blocks))
        size = f"{text.counted(forecast_count, 'race')}, with {text.counted(fit_count, 'fit')}"
        description = f"Backtesting {', '.join(options)} on {size}"
        work = partial(_run, study.races, options, updates, _site_baselines(context, study.league))
        result = in_child(context, description, work, fit_count, niceness)
        parts = {
            "scores": result.scores,
            "differences": result.differences,
            "calibration": result.calibration,
            "fits": [row | {"tested_at": now()} for row in result.fits],
        }
        with context.database.changing() as connection:
            forecasts.save_backtest(connection, study.league.name, parts)
            save_basis(connection, study.basis("backtest"))
    about = {"league": study.league.name, "models": list(options), "races_forecast": forecast_count}
    return about | parts | {"baselines_left_out": dict(result.left_out)}


def _site_baselines(context: Context, league: League) -> list[Baseline]:
    """Return the site's rating from rooms of the league's goals, since it keeps a score for each goal."""
    with context.database.snapshot() as connection:
        rooms = races.load_races(connection, source_of(league))
        history = stored_leagues(connection).get(league.history_from or "", league)
    return reported_baselines(room for room in rooms if has_goal(league, room) or has_goal(history, room))


def _run(
    fitted: Sequence[ModelRace], options: dict[str, FitOptions], updates: int, baselines: list[Baseline]
) -> evaluation.Backtest:
    models = [(model_named(name), each) for name, each in options.items()]
    return evaluation.backtest(fitted, models, updates, further_baselines=baselines)
