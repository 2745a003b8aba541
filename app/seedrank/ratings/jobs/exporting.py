"""Writes the current fit's stored draws as a NetCDF file that ArviZ opens, for `export`."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
import xarray

from seedrank.core import text
from seedrank.core.errors import InputError
from seedrank.db.queries import fits, reads
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.lookup import require_fit
from seedrank.model.arrays import Floats
from seedrank.model.draws import MODE, OFFSET, PERIOD, RACER, SCALAR, SEED, Draws, key_parts
from seedrank.model.interface import Model
from seedrank.model.models import model_named
from seedrank.model.packing import as_draws
from seedrank.model.sampling.sampler import CHAINS
from seedrank.ratings.jobs.draws import can_forecast
from seedrank.ratings.queries import exports
from seedrank.ratings.queries.exports import FittedRace

_RACE = "race"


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
    labels = {racer: labels[racer] for racer in racer_ids if racer in labels}
    posterior = _posterior(model_named(fit["model"]), draws, published, labels, races)
    posterior.attrs = {
        "league": chosen.name,
        "fit_id": fit["id"],
        "model": fit["model"],
        "as_of": fit["as_of"].isoformat(),
        "created_by": f"seedrank {version('seedrank')}",
    }
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".seedrank-") as folder:
        unfinished = Path(folder) / "posterior.nc"
        posterior.to_netcdf(unfinished, group="posterior", engine="h5netcdf")
        unfinished.replace(out)
    sizes = {str(name): size for name, size in posterior.sizes.items()}
    return Export(out.absolute(), chosen.name, fit["id"], list(map(str, posterior)), sizes)


def _posterior(
    model: Model, draws: Draws, published: Draws, labels: dict[str, str], races: Sequence[FittedRace]
) -> xarray.Dataset:
    """Label the draws. `skill` and `difficulty` are on the published scale, and the rest are the model's own."""
    columns = {
        RACER: draws.locate(RACER, list(labels)).columns,
        SEED: draws.locate(SEED, [race.seed for race in races]).columns,
    }

    def variable(name: str, values: Floats, axis: str) -> xarray.Variable:
        values = values[:, columns[axis]] if axis in columns else values
        # Stored draws are evenly spaced over the chains, which stand one after another.
        by_chain = np.broadcast_to(values, (draws.count, values.shape[1])).reshape(CHAINS, draws.count // CHAINS, -1)
        if axis == SCALAR and values.shape[1] == 1:
            return xarray.Variable(("chain", "draw"), by_chain[:, :, 0])
        return xarray.Variable(("chain", "draw", {SEED: _RACE, SCALAR: f"{name}_index"}.get(axis, axis)), by_chain)

    by_seed = model.difficulties(draws)[0]
    own = draws["own_seed"][0] > 0 if model.learns_from_others else slice(None)
    skill = published["skill"][:, published.locate(RACER, draws.keys[RACER]).columns]
    variables = {
        "skill": variable("skill", skill, RACER),
        "difficulty": variable(
            "difficulty", (by_seed - by_seed[:, own].mean(axis=1, keepdims=True)).astype(np.float32), SEED
        ),
    }
    taken = {*variables, *draws.keys, _RACE}
    for name, axis in model.parameters.items():
        variables[f"model_{name}" if name in taken else name] = variable(name, draws[name], axis)
    posterior = xarray.Dataset(variables)
    coordinates = _coordinates(draws, labels, races).items()
    return posterior.assign_coords(
        {name: (axis, values) for (name, axis), values in coordinates if axis in posterior.dims}
    )


def _coordinates(
    draws: Draws, labels: dict[str, str], races: Sequence[FittedRace]
) -> dict[tuple[str, str], np.ndarray]:
    """Return the coordinates by their name and dimension."""
    periods, offsets = (
        [(labels[racer], number) for racer, number in map(key_parts, draws.keys.get(axis, ()))]
        for axis in (PERIOD, OFFSET)
    )
    words = {(axis, axis): keys for axis, keys in draws.keys.items() if axis != SEED} | {
        (RACER, RACER): tuple(labels.values()),
        ("racer_id", RACER): tuple(labels),
        (_RACE, _RACE): tuple(race.race for race in races),
        (PERIOD, PERIOD): tuple(f"{racer}, {number}" for racer, number in periods),
        (OFFSET, OFFSET): tuple(f"{racer}, {draws.keys[MODE][number]}" for racer, number in offsets),
        ("period_racer", PERIOD): tuple(racer for racer, _ in periods),
    }
    return {key: np.array(values, dtype=object) for key, values in words.items()} | {
        ("chain", "chain"): np.arange(CHAINS),
        ("draw", "draw"): np.arange(draws.count // CHAINS),
        ("informs", _RACE): np.array([race.informs for race in races], np.int8),
        ("started_at", _RACE): np.array([race.started_at.replace(tzinfo=None) for race in races], "datetime64[ns]"),
    }
