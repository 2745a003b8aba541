"""The paces to expect of a racer known only by when they took part."""

import numpy as np

from seedrank.core.records import Row
from seedrank.model.arrays import Flags, Floats, Rng
from seedrank.studies.careers.gibbs import Mixture, choose, log_chances
from seedrank.studies.careers.histories import Histories, Variant, trials

BAND = (0.025, 0.975)


def predict(draws: Mixture, variant: Variant, seen: Flags, rng: Rng) -> Floats:
    """Standard paces, seen cells x draws, for racers x periods x disciplines of flags."""
    racer, period, discipline = np.nonzero(seen)
    heeded = np.concatenate(trials(seen), axis=1) * np.tile(variant.heeds(seen.shape[2]), 2)
    paces = rng.standard_normal((len(racer), len(draws.levels)))
    paces *= np.sqrt(draws.noise[:, discipline, discipline]).T
    for draw, (log_weights, chances) in enumerate(zip(draws.log_weights, log_chances(draws.chances), strict=True)):
        component = choose(log_weights[:, None] + chances @ heeded.T, rng.random(len(seen)))
        paces[:, draw] += draws.levels[draw, component[racer], period, discipline]
    return paces


def what_ifs(histories: Histories, variant: Variant, draws: Mixture, rng: Rng) -> list[Row]:
    """A racer who joins in each period and stays, and one who is there from the start and leaves after each.

    Either takes part in every discipline throughout their career.
    """
    labels, order = histories.periods, np.arange(len(histories.periods))
    scenarios = [(question, at) for question in ("join", "leave") for at in order]
    active = np.array([order >= at if question == "join" else order <= at for question, at in scenarios])
    seen = np.repeat(active[:, :, None], len(histories.disciplines), axis=2)
    scenario, period, discipline = np.nonzero(seen)
    standard = np.quantile(predict(draws, variant, seen, rng), [BAND[0], 0.5, BAND[1]], axis=1)
    low, middle, high = histories.centre[discipline] + histories.scale[discipline] * standard
    return [
        {
            "question": scenarios[scenario[cell]][0],
            "turning_period": labels[scenarios[scenario[cell]][1]],
            "discipline": histories.disciplines[discipline[cell]],
            "period": labels[period[cell]],
            "period_order": int(period[cell]) + 1,
            "pace": float(middle[cell]),
            "pace_low": float(low[cell]),
            "pace_high": float(high[cell]),
        }
        for cell in range(len(scenario))
    ]
