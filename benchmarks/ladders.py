"""Ladders of duels with known skills, in which losers may concede: `python -m benchmarks.ladders`."""

import csv
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import numpy as np
from scipy.special import ndtr

from benchmarks.datasets import path_of, timed_races
from benchmarks.measuring import report
from seedrank.core.processes.programs import executable
from seedrank.core.records import Entry, ModelRace
from seedrank.core.settings import load_settings
from seedrank.model.forecasting.forecast import KEPT_DRAWS
from seedrank.model.models.form import FORM
from seedrank.model.sampling.fitting import FitOptions, fit
from seedrank.ratings.evaluation.race_scores import score_race


@dataclass(frozen=True)
class Mode:
    seconds: float
    seed_spread: float
    noise: float


MODES = {"sprint": Mode(2400, 0.08, 0.08), "open": Mode(5400, 0.15, 0.1), "keys": Mode(9000, 0.22, 0.13)}


@dataclass(frozen=True)
class Ladder:
    played_out: list
    conceded: list
    skill: dict
    concedes: dict
    offset: dict


def ladder(racers=30, duels=450, rng_seed=0, with_modes=False):
    """Rivals are matched by skill. Times are log-normal, which is not the model's own noise."""
    rng, names = np.random.default_rng(rng_seed), [f"racer-{n:02}" for n in range(racers)]
    skill, concedes = rng.normal(0, 0.13, racers), ndtr(rng.normal(0, 1.2, racers))
    offset = with_modes * rng.normal(0, 0.06, (racers, len(MODES)))
    played_out, conceded = [], []
    for number in range(duels):
        one, mode = rng.integers(racers), rng.integers(len(MODES)) if with_modes else 1
        nearness = np.exp(-(((skill - skill[one]) / 0.12) ** 2) / 2) + 1e-3
        nearness[one] = 0
        pair, (label, kind) = [one, rng.choice(racers, p=nearness / nearness.sum())], list(MODES.items())[mode]
        pace = kind.seed_spread * rng.normal() - skill[pair] - offset[pair, mode] + kind.noise * rng.normal(size=2)
        stops = (pace > pace.min()) & (rng.random(2) < concedes[pair])
        finishes = [
            Entry(names[n], "done", round(kind.seconds * np.exp(own))) for n, own in zip(pair, pace, strict=True)
        ]
        started_at, name = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(hours=12 * number), f"duel-{number}"
        played_out.append(ModelRace(name, started_at, name, tuple(finishes), mode=label))
        shown = (Entry(entry.racer_id, "dnf") if stop else entry for entry, stop in zip(finishes, stops, strict=True))
        conceded.append(replace(played_out[-1], entries=tuple(shown)))
    offsets = {(name, mode): offset[n, m] for n, name in enumerate(names) for m, mode in enumerate(MODES)}
    return Ladder(played_out, conceded, *(dict(zip(names, x, strict=True)) for x in (skill, concedes)), offsets)


def _errors(posterior, truth):
    errors = posterior.published["skill"].mean(axis=0) - [truth[racer] for racer in posterior.dataset.racers]
    return errors - errors.mean()


def skill_error(posterior, truth):
    return _errors(posterior, truth).std()


def _fit(races):
    return fit(FORM, races, FitOptions(executable(FORM.program, load_settings())))


def _given_ladder():
    with path_of("ladder-truth").open() as file:
        rows = list(csv.DictReader(file))
    skill, concedes = ({row["racer"]: float(row[column]) for row in rows} for column in ("skill", "concedes"))
    return Ladder(timed_races("ladder-played-out"), timed_races("ladder-conceded"), skill, concedes, {})


def concessions():
    """The gain is the slope, over racers' chances of conceding, of their rating less that with all duels played out."""
    for name, league in [
        ("ladder-conceded", _given_ladder()),
        *((f"ladder {n}", ladder(rng_seed=n)) for n in range(1, 6)),
    ]:
        played_out, conceded = _fit(league.played_out), _fit(league.conceded)
        readiness = [league.concedes[racer] for racer in conceded.dataset.racers]
        report(
            name,
            error_played_out=skill_error(played_out, league.skill),
            error_ratio=skill_error(conceded, league.skill) / skill_error(played_out, league.skill),
            gain_of_always_conceding=np.polyfit(
                readiness, _errors(conceded, league.skill) - _errors(played_out, league.skill), 1
            )[0],
        )


def modes(ladders=4, fitted=600, later=450):
    found = defaultdict(lambda: defaultdict(list))
    for rng_seed in range(ladders):
        races = ladder(duels=fitted + later, rng_seed=rng_seed, with_modes=True).conceded
        draws = _fit(races[:fitted]).draws.thinned(KEPT_DRAWS)
        for race in races[fitted:]:
            score = score_race(FORM, draws, race)
            found[race.mode]["coverage"] += score.values["time_coverage"].tolist()
            found[race.mode]["favourites_forecast"] += np.maximum(score.p_pair_winner, 1 - score.p_pair_winner).tolist()
            found[race.mode]["favourites_won"] += (score.p_pair_winner > 0.5).tolist()
    for mode, values in found.items():
        report(mode, duels=len(values["favourites_won"]), **{name: np.mean(each) for name, each in values.items()})


if __name__ == "__main__":
    concessions()
    modes()
