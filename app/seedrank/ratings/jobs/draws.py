"""Prepares a forecast: it loads a fit's stored draws, and lines racers up under a race's conditions."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection

from seedrank.core.errors import FitError
from seedrank.core.records import Row
from seedrank.db.queries import fits, mode_boards
from seedrank.model.draws import MODE, Draws
from seedrank.model.interface import NEW_SEED, Lineup
from seedrank.model.models import model_named
from seedrank.model.packing import as_draws


def can_forecast(fit: Row) -> bool:
    return bool(fit["draws_version"] == model_named(fit["model"]).draws_version)


def forecast_draws(connection: Connection, fit: Row, racer_ids: Collection[str], seed: str | None = None) -> Draws:
    """Load the draws of some racers, and of one seed if the fit knows it."""
    if not can_forecast(fit):
        raise FitError(
            f"Fit {fit['id']} of {fit['league']} was made by an earlier version of {fit['model']}, and cannot "
            "forecast. The next `seedrank run`, `serve` or `refit` replaces it."
        )
    seeds = fits.load_seed_draws(connection, fit["league"], seed) if seed else {}
    return as_draws(fits.load_draws(connection, fit["id"], "forecast", racer_ids), seeds)


def modes_at_stake(connection: Connection, fit: Row, draws: Draws, mode: str | None) -> Sequence[str]:
    """Return the fit's modes, or none where they cannot bear on a forecast in `mode`.

    That is so where the league's own races are all alike, and the forecast is for another of them.
    """
    modes = draws.keys.get(MODE, ())
    if mode or not modes:
        return modes
    own = set(mode_boards.own_modes(connection, fit["league"])) & set(modes)
    return () if len(own) == 1 and mode in (None, *own) else modes


@dataclass(frozen=True)
class Conditions:
    """A race with no `version` has the fit's own. A `seed` that the fit does not know is a new one."""

    version: str | None = None
    seed: str = NEW_SEED
    settings: Mapping[str, str] = field(default_factory=dict)
    elapsed_seconds: float = 0
    under_seconds: float | None = None
    # None for a race whose mode is not known.
    mode: str | None = None


def lineup_of(fit: Row, racers: Sequence[str], conditions: Conditions, field_size: float) -> Lineup:
    return Lineup.of_race(
        racers,
        fit["version"] if conditions.version is None else conditions.version,
        math.nan,
        seed=conditions.seed,
        field_size=field_size,
        settings=conditions.settings,
        mode=conditions.mode,
    )
