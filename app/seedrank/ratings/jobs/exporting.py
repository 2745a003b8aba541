"""Writes the current fit's stored draws and its races as a NetCDF file that ArviZ opens, for `export`."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import xarray
from sqlalchemy import Connection

from seedrank.core import text
from seedrank.core.digests import digest
from seedrank.core.errors import InputError
from seedrank.core.records import ModelRace
from seedrank.db.queries import fits, reads
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs.lookup import require_fit
from seedrank.leagues.league import League
from seedrank.model.dataset import Dataset
from seedrank.model.models import model_named
from seedrank.model.packing import as_draws
from seedrank.ratings.inference_data import entry_groups, posterior_group
from seedrank.ratings.jobs.draws import can_forecast
from seedrank.ratings.jobs.refit import races_to_fit
from seedrank.ratings.queries import exports


@dataclass(frozen=True)
class Export:
    file: Path
    league: str
    fit_id: int
    variables: list[str]
    sizes: dict[str, int]


def export(context: Context, out: Path, league: str | None = None, *, overwrite: bool = False) -> Export:
    """Write the file whole or not at all. The draws of racers who are not shown are never read."""
    out = out.expanduser()
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"{out} is not a file in a folder that exists. Give a name such as posterior.nc.")
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists. Choose another name, or add --overwrite.")
    with context.reading(league) as (connection, chosen):
        fit = require_fit(connection, chosen)
        if not can_forecast(fit):
            raise InputError(f"Fit {fit['id']} is from an earlier version of {fit['model']}. Run `seedrank refit`.")
        if fits.is_spoilt(connection, chosen.name):
            raise InputError(f"Fit {fit['id']} holds a race that has been made secret. Run `seedrank refit`.")
        racer_ids = [row["racer_id"] for row in fits.load_shown_skills(connection, fit["id"])]
        labels, races = text.labels(reads.names(connection, racer_ids)), exports.fitted_races(connection, chosen.name)
        seeds = exports.load_every_seeds_draws(connection, chosen.name)
        draws = as_draws(fits.load_draws(connection, fit["id"], "forecast", labels), seeds)
        published = as_draws(fits.load_draws(connection, fit["id"], "skill", labels))
        model = model_named(fit["model"])
        fitted = _as_fitted(connection, chosen, races)
        in_fit = exports.fitted_entries(connection, chosen.name)
    labels = {racer: labels[racer] for racer in racer_ids if racer in labels}
    posterior = posterior_group(model, draws, published, labels, races)
    shown = {(race, racer) for race, racer in in_fit if racer in labels}
    groups = entry_groups(model, draws, Dataset.of(fitted), labels, shown)
    posterior.attrs = {
        "league": chosen.name,
        "fit_id": fit["id"],
        "model": fit["model"],
        "as_of": fit["as_of"].isoformat(),
        "created_by": f"seedrank {version('seedrank')}",
    }
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".seedrank-") as folder:
        unfinished = Path(folder) / "posterior.nc"
        xarray.DataTree.from_dict({"posterior": posterior, **groups}).to_netcdf(unfinished, engine="h5netcdf")
        unfinished.replace(out)
    sizes = {str(name): size for name, size in {**posterior.sizes, **groups["observed_data"].sizes}.items()}
    return Export(out.absolute(), chosen.name, fit["id"], list(map(str, posterior)), sizes)


def _as_fitted(connection: Connection, league: League, races: Sequence[exports.FittedRace]) -> list[ModelRace]:
    """Return the races as the current fit saw them. It keeps no copy, so one that has changed since is refused."""
    fit = fits.current_fit(connection, league.name)
    assert fit
    unchanged = exports.unchanged_digests(connection, league.name, fit["revision"])
    today = races_to_fit(connection, league, stored_leagues(connection))
    same = {race.name: race for race in today if digest(race) in unchanged}
    if changed := [race.race for race in races if race.race not in same]:
        raise InputError(f"{changed[0]} has changed since fit {fit['id']}. Run `seedrank refit`, and export again.")
    return [same[race.race] for race in races]
