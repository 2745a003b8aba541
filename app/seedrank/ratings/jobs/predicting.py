"""Forecasts a race from the current fit's stored draws, and stores nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
from sqlalchemy import Connection

from seedrank.core.errors import InputError
from seedrank.core.records import Racer, Row, fold, full_name, public_id
from seedrank.db.queries import reads
from seedrank.leagues.context import Reader
from seedrank.leagues.jobs.lookup import directory, find_mode, find_race, fit_at
from seedrank.leagues.league import League
from seedrank.model.forecasting.forecast import forecast
from seedrank.model.forecasting.live import Progress, live_odds
from seedrank.model.forecasting.odds import Odds
from seedrank.model.interface import NEW_SEED, SEED_QUANTILES, Lineup
from seedrank.model.models import model_named
from seedrank.ratings.jobs.draws import Conditions, forecast_draws, lineup_of, modes_at_stake
from seedrank.ratings.queries.matches import load_side

LARGEST_FIELD = 500


@dataclass(frozen=True)
class Starter:
    """A starter with no `racer_id` is someone whom the league does not know."""

    racer_id: str | None
    name: str
    seconds: float | None = None
    forfeited: bool = False


@dataclass(frozen=True)
class Question:
    names: Sequence[str]
    allow_new: bool = False
    version: str | None = None
    race: str | None = None
    under_seconds: float | None = None
    finished: Sequence[tuple[str, float]] = ()
    forfeited: Sequence[str] = ()
    elapsed_seconds: float = 0
    mode: str | None = None


def predict(context: Reader, question: Question, league: str | None = None, at: datetime | None = None) -> Row:
    """Forecast a race from the current fit, or from the one that was current `at` a moment."""
    with context.reading(league) as (connection, chosen):
        fit = fit_at(connection, chosen, at)
        return forecast_field(
            connection, fit, starters_of(connection, chosen, question), conditions_of(connection, chosen, question)
        )


def starters_of(connection: Connection, league: League, question: Question) -> list[Starter]:
    """Find the racers of a question. Someone who is named only by --finished or --forfeited joins the field."""
    racers, fitted = directory(connection, league), reads.components(connection, league.name)
    advice = "To forecast a newcomer, add --allow-new."

    def starter(name: str) -> tuple[str, Starter]:
        racer: Racer | None = racers.find(name) if question.allow_new else racers.require(name, advice)
        if racer and not (question.allow_new or racer.id in fitted):
            raise InputError(f"{full_name(racer)} has no race in the current fit of {league.name}. {advice}")
        return (racer.id, Starter(racer.id, racer.name)) if racer else (fold(name), Starter(None, name.strip()))

    _check_size(len(question.names))
    field: dict[str, Starter] = {}
    for key, each in map(starter, question.names):
        if field.setdefault(key, each) is not each:
            raise InputError(f"{each.name} is named twice.")
    for name, seconds in [*question.finished, *((name, None) for name in question.forfeited)]:
        key, each = starter(name)
        each = field.get(key, each)
        if each.seconds or each.forfeited:
            raise InputError(f"{each.name} is given two results.")
        field[key] = replace(each, seconds=seconds, forfeited=seconds is None)
    return list(field.values())


def _check_size(starters: int) -> None:
    if starters > LARGEST_FIELD:
        raise InputError(f"A field of {starters} is over the limit of {LARGEST_FIELD}.")


def conditions_of(connection: Connection, league: League, question: Question) -> Conditions:
    conditions = Conditions(elapsed_seconds=question.elapsed_seconds, under_seconds=question.under_seconds)
    if question.race and question.version:
        raise InputError("Give --race or --version, not both: a race's seed has its version.")
    if question.race and question.mode is not None:
        raise InputError("Give --race or --mode, not both: a race has its own mode.")
    if question.mode is not None:
        conditions = replace(conditions, mode=find_mode(connection, league, question.mode))
    if question.race:
        name = find_race(connection, league, question.race)
        if not (fitted := reads.fitted_seed(connection, league.name, name)):
            raise InputError(f"The current fit does not include {name}. `seedrank race {name}` says why.")
        return replace(conditions, version=fitted["version"], seed=fitted["seed"], mode=fitted["mode"])
    if question.version:
        versions = {fold(version): version for version in reads.fitted_versions(connection, league.name)}
        version = versions.get(fold(question.version)) or versions.get(fold(question.version).removeprefix("v"))
        if not version:
            known = f"Its versions are {', '.join(versions.values())}." if versions else "Its races have no versions."
            raise InputError(f"{league.name} has no race on version {question.version!r}. {known}")
        return replace(conditions, version=version)
    return conditions


def _is_plain(lineup: Lineup, progress: Progress, version: str, known_seeds: Sequence[str]) -> bool:
    """Say whether this is the question that match cards answer: a race yet to start, on a new, usual seed."""
    usual_seed = lineup.seeds[0] not in known_seeds and lineup.versions[0] == version and not lineup.settings[0]
    return usual_seed and not progress.clock and bool(progress.running.all())


def forecast_field(connection: Connection, fit: Row, starters: Sequence[Starter], conditions: Conditions) -> Row:
    """Return the JSON of `predict`, with racers in the order given."""
    _check_size(len(starters))
    if not starters:
        raise InputError("Name the racers to forecast, or give --room.")
    league, model = fit["league"], model_named(fit["model"])
    ids = [starter.racer_id for starter in starters if starter.racer_id]
    groups = {racer: group for racer, group in reads.components(connection, league).items() if racer in ids}
    unrated = groups.keys() - reads.rated_among(connection, league, ids)
    # Seeds' draws and matches are stored for the current fit alone.
    draws = forecast_draws(connection, fit, ids, conditions.seed if fit["is_current"] else None)
    # Worked out in a fixed order, so that neither the order of asking nor the kind of id changes a number.
    keys = [starter.racer_id or f"newcomer/{fold(starter.name)}/{n}" for n, starter in enumerate(starters)]
    order = sorted(range(len(keys)), key=lambda n: public_id(keys[n]))
    back = np.argsort(order)
    lineup = lineup_of(fit, [keys[n] for n in order], conditions, len(keys) if len(keys) > 1 else math.nan)
    seconds = np.array([starters[n].seconds for n in order], dtype=float)
    progress = Progress(seconds, np.array([starters[n].forfeited for n in order]), conditions.elapsed_seconds)
    odds = live_odds(model, draws, lineup, progress, conditions.under_seconds)
    modes = modes_at_stake(connection, fit, draws, conditions.mode)
    if (
        len(ids) == len(keys) == 2
        and fit["is_current"]
        and (conditions.mode is None or not modes)
        and _is_plain(lineup, progress, fit["version"], draws.keys["seed"])
    ):
        odds = as_published(connection, league, lineup.racers, odds)
    columns = {name: column[back] for name, column in odds.columns.items()}
    for kind, share in SEED_QUANTILES.items():
        on_that_seed = replace(lineup, seeds=[NEW_SEED] * len(keys), seed_quantile=share)
        chances = forecast(model, draws, on_that_seed).finishes.p_forfeit
        columns[f"p_forfeit_{kind}"] = np.full(len(keys), np.nan) if chances is None else chances[back]
    return {
        "league": league,
        "model": model.name,
        "fit_id": fit["id"],
        "version": lineup.versions[0] or None,
        "seed": conditions.seed if conditions.seed in draws.keys["seed"] else None,
        "mode": conditions.mode if modes else conditions.mode or None,
        "models_modes": bool(modes),
        "new_mode": bool(modes) and conditions.mode not in (None, *modes),
        "elapsed_seconds": progress.clock,
        "under_seconds": conditions.under_seconds,
        "effective_draws": odds.effective_draws,
        "models_forfeits": chances is not None,
        "rests_on_prior": len(set(groups.values())) > 1,
        "p_no_finisher": odds.p_no_finisher if chances is not None else None,
        "p_beats": odds.p_beats[np.ix_(back, back)].tolist(),
        "racers": [
            {
                "racer_id": starter.racer_id,
                "name": starter.name,
                "newcomer": starter.racer_id not in groups,
                "only_informs": starter.racer_id in unrated,
                "status": "done" if starter.seconds else "dnf" if starter.forfeited else None,
                **{name: None if np.isnan(column[n]) else float(column[n]) for name, column in columns.items()},
                "p_places": odds.p_places[back[n]].tolist(),
            }
            for n, starter in enumerate(starters)
        ],
    }


def as_published(connection: Connection, league: str, racer_ids: Sequence[str], odds: Odds) -> Odds:
    """Replace a match's odds by the stored ones, since Monte Carlo error could change a rounded percentage."""
    first, second = racer_ids
    one, other = load_side(connection, league, first, second), load_side(connection, league, second, first)
    if not (one and other):
        return odds
    p_win, p_forfeit = np.array([one.p_beats, other.p_beats]), np.array([one.p_forfeit, other.p_forfeit])
    columns = {
        "p_win": p_win,
        "p_forfeit": p_forfeit,
        "seconds_q50": np.array([one.typical_seconds, other.typical_seconds]),
        "line_seconds": np.array([one.line_seconds, other.line_seconds]),
    }
    for end in ("seconds_q05", "seconds_q95"):
        stored = np.array([getattr(one, end), getattr(other, end)])
        columns[end] = np.where(np.isnan(stored), odds.columns[end], stored)
    return Odds(
        p_no_finisher=float(np.nan_to_num(one.p_both_forfeit)),
        p_beats=np.array([[0, one.p_beats], [other.p_beats, 0]]),
        p_places=np.column_stack([p_win, np.maximum(1 - p_win - np.nan_to_num(p_forfeit), 0)]),
        columns=odds.columns | columns,
    )
