"""Lays a fit out as the groups of an ArviZ `InferenceData`."""

from collections.abc import Collection, Sequence

import numpy as np
import xarray

from seedrank.model.arrays import Floats
from seedrank.model.dataset import Dataset
from seedrank.model.draws import MODE, OFFSET, PERIOD, RACER, SCALAR, SEED, Draws, key_parts
from seedrank.model.interface import Model
from seedrank.model.sampling.sampler import CHAINS
from seedrank.model.summaries.entries import fitted_entries, log_likelihoods
from seedrank.ratings.queries.exports import FittedRace

_RACE, _ENTRY = "race", "entry"


def posterior_group(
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
        if axis != SCALAR or draws[name].size:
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


def entry_groups(
    model: Model, draws: Draws, dataset: Dataset, labels: dict[str, str], shown: Collection[tuple[str, str]]
) -> dict[str, xarray.Dataset]:
    """Return `observed_data` and `log_likelihood` for the entries whose race and racer are in `shown`.

    The dataset holds every entry, because a forfeit's likelihood depends on the winner's time.
    """
    entries = [(race.name, entry) for race in dataset.races for entry in race.entries]
    kept = np.array([(race, entry.racer_id) in shown for race, entry in entries])
    blocks = []
    for block, outcomes in fitted_entries(model, draws, dataset):
        if outcomes.p_quit is None:
            kept[block] &= dataset.finished[block]
        of_time, of_forfeit, of_kind = log_likelihoods(outcomes, dataset, block)
        blocks.append((of_time + of_forfeit + of_kind)[:, kept[block]].astype(np.float32))
    chosen = [each for each, keep in zip(entries, kept, strict=True) if keep]
    coordinates = {
        _ENTRY: np.arange(len(chosen)),
        _RACE: (_ENTRY, np.array([race for race, _ in chosen], dtype=object)),
        RACER: (_ENTRY, np.array([labels[str(entry.racer_id)] for _, entry in chosen], dtype=object)),
    }
    observed = {
        "seconds": (_ENTRY, dataset.seconds[kept]),
        "status": (_ENTRY, np.array([entry.status for _, entry in chosen], dtype=object)),
        "forfeit_seconds": (_ENTRY, np.exp(dataset.forfeits.at[kept])),
    }
    by_chain = np.hstack(blocks).reshape(CHAINS, draws.count // CHAINS, -1)
    of_draws = {"chain": np.arange(CHAINS), "draw": np.arange(draws.count // CHAINS)}
    return {
        "observed_data": xarray.Dataset(observed, coordinates),
        "log_likelihood": xarray.Dataset({"seconds": (("chain", "draw", _ENTRY), by_chain)}, coordinates | of_draws),
    }
