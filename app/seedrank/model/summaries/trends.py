"""Works out who has lately gained or lost against the field."""

import numpy as np

from seedrank.core.fit_rows import Trend
from seedrank.core.records import TREND_DAYS, TREND_FINISHES
from seedrank.model.arrays import estimates
from seedrank.model.sampling.posterior import Posterior

_SMALLEST_FIELD = 3


def trends(posterior: Posterior) -> list[Trend]:
    """Return each racer's change of skill, less the median one among those who have enough recent finishes.

    Practice gives newcomers more than veterans. So the change is measured as it is, which would have every veteran
    slowing, and less what practice gives, which would have a strong newcomer slowing. The less clear of the two stands.
    """
    dataset, model, draws, rng = posterior.dataset, posterior.model, posterior.draws, np.random.default_rng(0)
    start = dataset.now - TREND_DAYS * 86400
    recent = dataset.finished & (dataset.race_at[dataset.race] >= start)
    field = np.flatnonzero(np.bincount(dataset.racer[recent]) >= TREND_FINISHES)
    rows = [Trend(trend=None, trend_q05=None, trend_q95=None)] * len(dataset.racers)
    if model.own_change and len(field) >= _SMALLEST_FIELD:
        whole = model.skills(draws, dataset.now, rng) - model.skills(draws, start, rng)
        changes = np.array([whole, model.own_change(draws, start, dataset.now, rng)])[:, :, field]
        changes -= np.median(changes, axis=2, keepdims=True)
        clarity = abs((changes > 0).mean(axis=1) - 0.5)
        chosen = np.where(clarity[0] < clarity[1], changes[0], changes[1])
        for racer, (mean, low, high) in zip(field, estimates(chosen), strict=True):
            rows[racer] = Trend(trend=mean, trend_q05=low, trend_q95=high)
    return rows
