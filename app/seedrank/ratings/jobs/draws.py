"""Loads a fit's stored draws, for as long as this release's model can read them."""

from collections.abc import Collection

from sqlalchemy import Connection

from seedrank.core.errors import FitError
from seedrank.core.records import Row
from seedrank.db.queries import fits
from seedrank.model.draws import Draws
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
