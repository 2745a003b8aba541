"""The part of a refit that runs in the child process: fit, then summarise."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import partial
from operator import call

from seedrank.evaluation.checks import checks
from seedrank.model.draws import Draws
from seedrank.model.forecasting.forecast import KEPT_DRAWS
from seedrank.model.models import model_named
from seedrank.model.packing import Packed, pack
from seedrank.model.posterior import Posterior
from seedrank.model.sampling.fitting import FitOptions, fit
from seedrank.model.summaries import parameters, racers, races
from seedrank.records import CountedRace, Row
from seedrank.runtime.cores import on_every_core


@dataclass(frozen=True)
class Findings:
    """The columns of the fit's own row, and unless it failed a gate, rows by table."""

    fit: Row
    failures: Sequence[str]
    tables: dict[str, list[Row]]


def fit_and_summarise(model: str, counted: Sequence[CountedRace], warm: Draws | None, options: FitOptions) -> Findings:
    return summarise(fit(model_named(model), counted, warm, options), options)


def summarise(posterior: Posterior, options: FitOptions) -> Findings:
    dataset, diagnostics, eligibility = posterior.dataset, posterior.diagnostics, options.eligibility
    columns = {name: value if value == value else None for name, value in asdict(diagnostics).items()} | {
        "sampler_cpu_seconds": posterior.cpu_seconds,
        "sampler_wall_seconds": posterior.wall_seconds,
        "warm_started": posterior.warm_started,
        "version": dataset.current_version,
        "as_of": datetime.fromtimestamp(dataset.as_of, UTC),
    }
    if diagnostics.failures:
        return Findings(columns, diagnostics.failures, {})
    kept = posterior.draws.thinned(KEPT_DRAWS)
    skill = posterior.published.only(["skill"]).thinned(KEPT_DRAWS)
    for_forecasts = pack(kept, split_seeds=True)
    slowest_first = {
        "checks": partial(checks, posterior.model, posterior.draws, dataset, options.priors),
        "parameters": partial(parameters.parameter_rows, posterior),
        "entry_fits": partial(races.entry_rows, posterior),
        "pairs": partial(racers.pair_rows, posterior, kept, eligibility),
        "profiles": partial(racers.profile_rows, posterior, kept, eligibility),
        "skill_curves": partial(racers.curve_rows, posterior, kept, eligibility),
        "race_difficulties": partial(races.race_rows, posterior),
        "version_difficulties": partial(races.version_rows, posterior),
        "skills": partial(racers.skill_rows, posterior, eligibility),
    }
    tables = {
        **dict(zip(slowest_first, on_every_core(call, slowest_first.values()), strict=True)),
        "seed_draws": [{"seed": seed, "content": content} for seed, content in for_forecasts.seeds.items()],
        "draws": [
            *_draw_rows("forecast", for_forecasts),
            *_draw_rows("skill", pack(skill, split_seeds=False)),
            *_draw_rows("warm", pack(posterior.warm, split_seeds=False)),
        ],
    }
    return Findings(columns | {"heavy_tails": parameters.heavy_tail_count(tables["parameters"])}, [], tables)


def _draw_rows(purpose: str, packed: Packed) -> list[Row]:
    pieces = [(None, packed.shared), *packed.racers.items()]
    return [{"purpose": purpose, "racer_id": racer, "content": content} for racer, content in pieces]
