"""Estimates the chance of surviving a gauntlet, from the changes in lives in a log or in a racer's record."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from seedrank.core.errors import InputError, TooLittleDataError
from seedrank.core.records import NO_FINISH, Contest, Row
from seedrank.studies.gauntlet.chain import survival
from seedrank.studies.gauntlet.files import LoggedRound
from seedrank.studies.gauntlet.intervals import Method, bootstrap

MAX_STAKE = 1000
MAX_CAP = 1000
MAX_ROUNDS = 20_000
MIN_RESAMPLES, MAX_RESAMPLES = 100, 100_000
MAX_RESAMPLED_VALUES = 50_000_000
MIN_STEPS = 2


@dataclass(frozen=True)
class Steps:
    changes: list[int]
    censored: int = 0
    impossible: list[Row] = field(default_factory=list)


@dataclass(frozen=True)
class Stakes:
    """The lives gained by a win, by any other finish, and by a forfeit."""

    win: int = 1
    finish: int = 0
    forfeit: int = -1

    def __post_init__(self) -> None:
        for name, lives in vars(self).items():
            if abs(lives) > MAX_STAKE:
                raise InputError(f"--{name} must be from -{MAX_STAKE} to {MAX_STAKE}, not {lives}.")


def steps_of_log(log: Sequence[LoggedRound], cap: int, max_gain: int) -> Steps:
    """Return a log's changes in lives. A round begun within `max_gain` of the cap could not show its whole gain.

    All such rounds are left out, whatever happened in them: keeping only their losses would bias the rest.
    """
    changes, censored, impossible = [], 0, []
    for each in log:
        if reason := _why_impossible(each, cap, max_gain):
            impossible.append(
                {"row": each.row, "lives_before": each.before, "lives_after": each.after, "reason": reason}
            )
        elif each.before + max_gain > cap:
            censored += 1
        else:
            changes.append(each.after - each.before)
    return Steps(changes, censored, impossible)


def steps_of_record(contests: Sequence[Contest], racer: str, stakes: Stakes) -> Steps:
    """Return the change in lives from each of a racer's races. A shared first place is a win."""
    changes = []
    for contest in contests:
        if racer in contest:
            place = contest[racer]
            won = place == min(contest.values()) and len(contest) > 1
            changes.append(stakes.forfeit if place == NO_FINISH else stakes.win if won else stakes.finish)
    return Steps(changes)


def _why_impossible(each: LoggedRound, cap: int, max_gain: int) -> str | None:
    if each.before < 1:
        return "it starts with no lives"
    if each.after < 0:
        return "it ends with fewer than no lives"
    if max(each.before, each.after) > cap:
        return f"it is over the cap of {cap}"
    if each.after - each.before > max_gain:
        return f"it gains more than {max_gain}"
    return None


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
