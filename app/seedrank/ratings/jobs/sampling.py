"""Fits and summarises, which is the part of a refit that runs in the child process."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor, Future, wait
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

from seedrank.core.clock import format_result
from seedrank.core.fit_rows import DrawsRow, EntryFitRow, FitTables, SeedDrawsRow, SuspectRow
from seedrank.core.processes.cores import workers
from seedrank.core.records import ModelRace, Row
from seedrank.model.forecasting.forecast import KEPT_DRAWS
from seedrank.model.models import model_named
from seedrank.model.packing import Packed, pack
from seedrank.model.sampling.fitting import FitOptions, fit
from seedrank.model.sampling.posterior import Posterior
from seedrank.model.summaries import entries, modes, parameters, racers, races
from seedrank.ratings.evaluation.checks import checks

_TIED_SHARE_WORTH_NAMING = 0.1


@dataclass(frozen=True)
class Findings:
    """These are the columns of the fit's own row, and either its tables or why it failed its gates."""

    fit: Row
    tables: FitTables | None = None
    rejection: str | None = None
    suspects: Sequence[SuspectRow] = ()


def fit_and_summarise(model: str, counted: Sequence[ModelRace], options: FitOptions) -> Findings:
    return summarise(fit(model_named(model), counted, options), options)


def summarise(posterior: Posterior, options: FitOptions) -> Findings:
    dataset, diagnostics = posterior.dataset, posterior.diagnostics
    columns = {name: value if value == value else None for name, value in asdict(diagnostics).items()} | {
        "sampler_cpu_seconds": posterior.cpu_seconds,
        "sampler_wall_seconds": posterior.wall_seconds,
        "draws_version": posterior.model.draws_version,
        "version": dataset.current_version,
        "as_of": datetime.fromtimestamp(dataset.as_of, UTC),
    }
    if diagnostics.failures:
        return Findings(columns, rejection=_rejection(posterior), suspects=parameters.suspect_rows(posterior))
    with workers() as threads:
        tables = _tables(posterior, options, threads)
    return Findings(columns | {"heavy_tails": parameters.heavy_tail_count(tables["parameters"])}, tables)


def _rejection(posterior: Posterior) -> str:
    """Say why a fit was rejected. The reason is kept as text, and so names no racer or race."""
    worst = list(dict.fromkeys(suspect.parameter for suspect in posterior.suspects))[:3]
    reason = f"{'; '.join(posterior.diagnostics.failures)}. The worst parameters are {', '.join(worst)}."
    times = Counter(posterior.dataset.seconds[posterior.dataset.finished].tolist())
    [(seconds, tied)] = times.most_common(1)
    if tied > max(2, _TIED_SHARE_WORTH_NAMING * times.total()):
        reason += f" {tied / times.total():.0%} of finishes are tied at {format_result(seconds)}."
    return reason


def _tables(posterior: Posterior, options: FitOptions, threads: Executor) -> FitTables:
    """Summarise a fit, starting with the tables that take longest."""
    kept, eligibility = posterior.draws.thinned(KEPT_DRAWS), options.eligibility
    check_rows = threads.submit(checks, posterior.model, posterior.draws, posterior.dataset, options.priors)
    parameter_rows = threads.submit(parameters.parameter_rows, posterior)
    entry_rows = threads.submit(_entry_rows, posterior)
    pair_rows = threads.submit(racers.pair_rows, posterior, kept, eligibility)
    profile_rows = threads.submit(racers.profile_rows, posterior, kept, eligibility)
    curve_rows = threads.submit(racers.curve_rows, posterior, kept, eligibility)
    mode_rows = modes.mode_rows(posterior, kept, eligibility)
    # Packing takes much memory and little time, so it waits for the others.
    others: list[Future[Any]] = [check_rows, parameter_rows, entry_rows, pair_rows, profile_rows, curve_rows]
    wait(others)
    for_forecasts = pack(kept, split_seeds=True)
    skill = pack(posterior.published.only(["skill"]).thinned(KEPT_DRAWS), split_seeds=False)
    return FitTables(
        skills=racers.skill_rows(posterior, eligibility),
        race_difficulties=races.race_rows(posterior),
        version_difficulties=races.version_rows(posterior),
        modes=mode_rows,
        mode_skills=modes.mode_skill_rows(posterior, mode_rows, eligibility),
        draws=[*_draw_rows("forecast", for_forecasts), *_draw_rows("skill", skill)],
        seed_draws=[SeedDrawsRow(seed=seed, content=content) for seed, content in for_forecasts.seeds.items()],
        checks=check_rows.result(),
        parameters=parameter_rows.result(),
        entry_fits=entry_rows.result(),
        pairs=pair_rows.result(),
        profiles=profile_rows.result(),
        skill_curves=curve_rows.result(),
    )


def _entry_rows(posterior: Posterior) -> list[EntryFitRow]:
    dataset = posterior.dataset
    untimed = {(dataset.races[dataset.race[n]].name, dataset.racers[dataset.racer[n]]) for n in posterior.untimed}
    return [{**row, "untimed": (row["race"], row["racer_id"]) in untimed} for row in entries.entry_rows(posterior)]


def _draw_rows(purpose: str, packed: Packed) -> list[DrawsRow]:
    pieces = [(None, packed.shared), *packed.racers.items()]
    return [DrawsRow(purpose=purpose, racer_id=racer, content=content) for racer, content in pieces]
