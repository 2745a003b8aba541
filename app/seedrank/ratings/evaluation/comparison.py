"""Sets models side by side, by their estimates and by PSIS-LOO on the outcomes that they share."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from arviz_stats.base import array_stats

from seedrank.core.records import Row
from seedrank.model.arrays import Floats, estimates
from seedrank.model.sampling.posterior import Posterior
from seedrank.model.sampling.sampler import CHAINS
from seedrank.model.summaries.entries import fitted_entries, log_likelihoods

HIGH_PARETO_K = 0.7
_LOO_DRAWS = 2000


@dataclass(frozen=True)
class Pointwise:
    """This holds each observation's log predictive density when it is left out, and how far that can be trusted."""

    elpd: Floats
    pareto_k: Floats
    effective_parameters: Floats


def leave_one_out(posterior: Posterior) -> dict[str, Pointwise]:
    """Score `finish_time` over finishes and, where it is modelled, `forfeit` over entries."""
    dataset, draws = posterior.dataset, posterior.draws.thinned(_LOO_DRAWS)
    blocks: dict[str, list[Floats]] = {}
    for entries, outcomes in fitted_entries(posterior.model, draws, dataset):
        of_time, of_forfeit, _ = log_likelihoods(outcomes, dataset, entries)
        # Models are compared on the league's own races, which are all that some of them see.
        own = dataset.own[entries]
        if (finished := own & dataset.finished[entries]).any():
            blocks.setdefault("finish_time", []).append(_loo(of_time[:, finished]))
        if outcomes.p_quit is not None and own.any():
            blocks.setdefault("forfeit", []).append(_loo(of_forfeit[:, own]))
    return {outcome: Pointwise(*np.hstack(parts)) for outcome, parts in blocks.items()}


def _loo(log_likelihood: Floats) -> Floats:
    by_chain = log_likelihood.astype(float).reshape(CHAINS, -1, log_likelihood.shape[1])
    with warnings.catch_warnings(action="ignore"):  # high Pareto k is counted and reported instead
        return np.array(array_stats.loo(by_chain, chain_axis=0, draw_axis=1))


def comparison_rows(models: Mapping[str, Mapping[str, Pointwise]]) -> list[Row]:
    """Return each outcome's models, best first. Differences are from the best, with a paired standard error."""
    rows = []
    for outcome in ("finish_time", "forfeit"):
        scored = {model: outcomes[outcome] for model, outcomes in models.items() if outcome in outcomes}
        ranked = sorted(scored, key=lambda model: -scored[model].elpd.sum())
        for model in ranked:
            points = scored[model]
            difference = points.elpd - scored[ranked[0]].elpd
            rows.append(
                {
                    "outcome": outcome,
                    "model": model,
                    "observations": len(points.elpd),
                    "elpd": float(points.elpd.sum()),
                    "elpd_se": _standard_error(points.elpd),
                    "elpd_difference": float(difference.sum()),
                    "difference_se": _standard_error(difference),
                    "effective_parameters": float(points.effective_parameters.sum()),
                    "high_pareto_k": int((points.pareto_k > HIGH_PARETO_K).sum()),
                }
            )
    return rows


def _standard_error(pointwise: Floats) -> float:
    return float(np.sqrt(len(pointwise)) * pointwise.std())


def estimate_rows(posterior: Posterior) -> list[Row]:
    """Return the baseline in seconds, with no racer, and then each racer's skill, on the published scale."""
    draws = np.hstack([np.exp(posterior.published["average"]), posterior.published["skill"]])
    racers, shown = (
        [None, *posterior.dataset.racers],
        np.append(True, posterior.dataset.named & posterior.dataset.own_racers),
    )
    return [
        {"racer_id": racers[n], "model": posterior.model.name, "mean": mean, "q05": low, "q95": high}
        for n, (mean, low, high) in enumerate(estimates(draws))
        if shown[n]
    ]
