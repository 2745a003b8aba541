"""The chance of surviving a gauntlet, with its intervals for every number of rounds."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from seedrank.core.errors import InputError, TooLittleDataError
from seedrank.core.records import Row
from seedrank.studies.gauntlet.chain import survival
from seedrank.studies.gauntlet.intervals import Method, bootstrap
from seedrank.studies.gauntlet.steps import Steps

MAX_CAP = 1000
MAX_ROUNDS = 20_000
MIN_RESAMPLES, MAX_RESAMPLES = 100, 100_000
MAX_RESAMPLED_VALUES = 50_000_000
MIN_STEPS = 2


@dataclass(frozen=True)
class Gauntlet:
    """The challenge, and how its intervals are made."""

    start: int = 15
    cap: int = 99
    rounds: int = 1000
    method: Method = "bca"
    confidence: float = 0.95
    resamples: int = 2000

    def __post_init__(self) -> None:
        limits = {
            "cap": (1, MAX_CAP),
            "start": (1, self.cap),
            "rounds": (1, MAX_ROUNDS),
            "confidence": (0.5, 0.999),
            "resamples": (MIN_RESAMPLES, min(MAX_RESAMPLES, MAX_RESAMPLED_VALUES // max(self.rounds, 1))),
        }
        for name, (low, high) in limits.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"--{name} must be from {low} to {high}, not {getattr(self, name)}.")


def estimate(steps: Steps, gauntlet: Gauntlet) -> Row:
    if len(steps.changes) < MIN_STEPS:
        raise TooLittleDataError(_too_few(steps))
    changes, counts = np.unique(steps.changes, return_counts=True)
    curve_of = partial(survival, changes, start=gauntlet.start, cap=gauntlet.cap, rounds=gauntlet.rounds)
    curve, bounds = bootstrap(curve_of, counts, gauntlet.resamples, gauntlet.confidence, np.random.default_rng(0))
    rows: list[Row] = [{"rounds": at + 1, "p_survive": float(chance)} for at, chance in enumerate(curve)]
    for method, (lows, highs) in bounds.items():
        for row, low, high in zip(rows, lows.tolist(), highs.tolist(), strict=True):
            row[method] = {"low": low, "high": high}
            if method == gauntlet.method:
                row |= row[method]
    return {
        **{name: rows[-1][name] for name in ("p_survive", "low", "high")},
        **vars(gauntlet),
        "intervals": {method: rows[-1][method] for method in bounds},
        "rounds_used": len(steps.changes),
        "rounds_censored": steps.censored,
        "impossible_steps": steps.impossible,
        "mean_change": float(np.mean(steps.changes)),
        "changes": [{"change": int(one), "count": int(count)} for one, count in zip(changes, counts, strict=True)],
        "curve": rows,
    }


def _too_few(steps: Steps) -> str:
    message = f"A gauntlet needs {MIN_STEPS} usable rounds, and there are {len(steps.changes)}"
    if steps.censored or steps.impossible:
        left_out = f"{steps.censored} start too near the cap and {len(steps.impossible)} are impossible"
        return f"{message}: {left_out}. Check --cap and --max-gain."
    return f"{message}."
