"""Works out who has lately gained or lost against the field."""

import numpy as np

from seedrank.core.fit_rows import Trend
from seedrank.core.records import TREND_DAYS, TREND_FINISHES
from seedrank.model.arrays import estimates
from seedrank.model.sampling.posterior import Posterior

_SMALLEST_FIELD = 3


def trends(posterior: Posterior) -> list[Trend]:
    """Return each racer's own change of skill, less the median one among those who have enough recent finishes."""
    dataset, own_change = posterior.dataset, posterior.model.own_change
    start, rows = (
        dataset.now - TREND_DAYS * 86400,
        [Trend(trend=None, trend_q05=None, trend_q95=None)] * len(dataset.racers),
    )
    recent = dataset.finished & (dataset.race_at[dataset.race] >= start)
    field = np.flatnonzero(np.bincount(dataset.racer[recent]) >= TREND_FINISHES)
    if own_change and len(field) >= _SMALLEST_FIELD:
        change = own_change(posterior.draws, start, dataset.now, np.random.default_rng(0))[:, field]
        for racer, (mean, low, high) in zip(
            field, estimates(change - np.median(change, axis=1, keepdims=True)), strict=True
        ):
            rows[racer] = Trend(trend=mean, trend_q05=low, trend_q95=high)
    return rows
