"""Turns other ratings into chances, by weights that are fitted to how they did on earlier races."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from importlib.util import find_spec
from typing import Any, Protocol

import numpy as np
from openskill.models import PlackettLuce
from scipy.optimize import minimize
from scipy.special import expit, log_expit, log_ndtr, ndtri, softmax
from scipy.stats import rankdata

from seedrank.core.records import NEWCOMER_SITE_SCORE, ModelRace, Race, site_score_after
from seedrank.model.arrays import Floats
from seedrank.model.dataset import entrants
from seedrank.ratings.evaluation.race_scores import RaceScore, beats, finish_seconds, score_order

SITE_RATING = "racetime.gg"
# The site shows 100 times its rating.
SITE_POINTS = 100
# Keeps a weight finite where every earlier favourite won, and is too slight to matter otherwise.
_RIDGE = 1.0


class Rater(Protocol):
    def learn(self, race: ModelRace) -> None: ...

    def rate(self, racer: str) -> Sequence[float]:
        """Return the numbers that a forecast may weigh, for a known racer or a new one."""


@dataclass(frozen=True)
class Baseline:
    name: str
    rater: Callable[[], Rater]


def places(race: ModelRace) -> list[int]:
    """Return each entry's place. Forfeits tie for last."""
    return [int(place) for place in rankdata(finish_seconds(race), method="min")]


class _Online:
    """This updates a library's rating of one-person teams, race by race."""

    def __init__(self, new: Callable[[], Any], update: Callable[..., Any], numbers: Callable[[Any], Sequence[float]]):
        self._new, self._update, self._numbers = new, update, numbers
        self._ratings: dict[str, Any] = {}

    def learn(self, race: ModelRace) -> None:
        racers = entrants(race)
        if len(racers) > 1:
            teams = self._update([[self._rating(racer)] for racer in racers], ranks=places(race))
            self._ratings.update({racer: team[0] for racer, team in zip(racers, teams, strict=True)})

    def rate(self, racer: str) -> Sequence[float]:
        return self._numbers(self._rating(racer))

    def _rating(self, racer: str) -> Any:
        return self._ratings[racer] if racer in self._ratings else self._new()


@dataclass(frozen=True)
class SiteScore:
    """These are the points that racetime.gg gave a racer once a race that started `at` was over."""

    at: datetime
    racer: str
    points: int


class _Reported:
    """This gives the site's own scores, as they stood after the latest race that has been learnt."""

    def __init__(self, scores: Sequence[SiteScore]) -> None:
        self._later = deque(sorted(scores, key=lambda score: score.at))
        self._points: dict[str, int] = {}

    def learn(self, race: ModelRace) -> None:
        while self._later and self._later[0].at <= race.started_at:
            score = self._later.popleft()
            self._points[score.racer] = score.points

    def rate(self, racer: str) -> Sequence[float]:
        return [self._points.get(racer, NEWCOMER_SITE_SCORE) / SITE_POINTS]


def reported_baselines(rooms: Iterable[Race]) -> list[Baseline]:
    """Return the site's rating from what it reported in these rooms, counted or not, unless it reported nothing."""
    scores = [
        SiteScore(room.started_at, entry.racer_id, points)
        for room in rooms
        for entry in room.entries
        if entry.racer_id and (points := site_score_after(entry)) is not None
    ]
    return [Baseline(SITE_RATING, partial(_Reported, scores))] if scores else []


def _site_rater() -> Rater:
    """Rebuild racetime.gg's score, which is default TrueSkill, two deviations below its mean."""
    import trueskill

    # The site has arbitrary precision. In a field of 150, the first passes reach tails beyond double precision.
    system = trueskill.TrueSkill(backend=(_long_normal_cdf, _long_normal_pdf, ndtri))
    system.w_win, system.w_draw = _with_limits(system.w_win), _with_limits(system.w_draw)
    return _Online(system.create_rating, system.rate, lambda rating: [float(rating.mu - 2 * rating.sigma)])


def _long_normal_cdf(x: float) -> Any:
    return np.exp(np.longdouble(log_ndtr(float(x))))


def _long_normal_pdf(x: float) -> Any:
    return np.exp(np.longdouble(-x * x / 2)) / np.sqrt(2 * np.pi)


def _with_limits(shrinkage: Callable[[float, float], float]) -> Callable[[float, float], float]:
    """Give a shrinkage its limits where even long doubles underflow, since the library would give up there."""

    def limited(lead: float, margin: float) -> float:
        try:
            return shrinkage(lead, margin)
        except FloatingPointError:
            return 1e-300 if lead > 0 else 1 - lead**-2

    return limited


def _openskill_rater() -> Rater:
    system = PlackettLuce()
    return _Online(system.rating, system.rate, lambda rating: [rating.mu, rating.sigma])


def installed_baselines(given: Sequence[Baseline] = ()) -> tuple[list[Baseline], dict[str, str]]:
    """Return the baselines that can run beside those `given`, and the reason for each that cannot."""
    openskill = Baseline("openskill", _openskill_rater)
    if any(each.name == SITE_RATING for each in given):
        return [openskill], {}
    if find_spec("trueskill"):
        return [Baseline(SITE_RATING, _site_rater), openskill], {}
    reason = (
        "The site reports no scores for these races. Its formula needs TrueSkill, whose licence restricts commercial "
        "use: install seedrank[trueskill]."
    )
    return [openskill], {SITE_RATING: reason}


def baseline_scores(
    baseline: Baseline, races: Sequence[ModelRace], blocks: Sequence[Sequence[int]]
) -> Iterator[RaceScore]:
    """Forecast each block from the ratings, and the weights, that the races before it give."""
    rater, record = baseline.rater(), _Record()
    for block in blocks:
        for race in races[record.races : block[0]]:
            record.add(race, _ratings(rater, race))
            rater.learn(race)
        pair_weights, winner_weights = record.pair_weights(), record.winner_weights()
        for race in (races[position] for position in block):
            ratings = _ratings(rater, race)
            strength = ratings @ pair_weights
            yield score_order(race, expit(strength[:, None] - strength), softmax(ratings @ winner_weights))


def pair_weights(leads: Floats) -> Floats:
    """Fit logistic weights with no intercept, to pairs x (the winner's numbers minus the loser's)."""

    def loss(weights: Floats) -> tuple[float, Floats]:
        return -log_expit(leads @ weights).sum(), -expit(-leads @ weights) @ leads

    return _minimum(loss, leads.shape[1])


def _ratings(rater: Rater, race: ModelRace) -> Floats:
    return np.array([rater.rate(racer) for racer in entrants(race)])


class _Record:
    """This records how the ratings before each earlier race lined up with its results."""

    def __init__(self) -> None:
        self.races = 0
        self._pair_leads: list[Floats] = []
        self._winner_leads: list[Floats] = []

    def add(self, race: ModelRace, ratings: Floats) -> None:
        self.races += 1
        self._pair_leads.append((ratings[:, None] - ratings)[beats(race)])
        seconds = finish_seconds(race)
        if np.isfinite(seconds).any():
            self._winner_leads.append(ratings[seconds.argmin()] - ratings)

    def pair_weights(self) -> Floats:
        return pair_weights(np.concatenate(self._pair_leads))

    def winner_weights(self) -> Floats:
        """Fit the weights of a softmax, since winning a field needs weights of its own."""
        leads = np.concatenate(self._winner_leads)
        race = np.repeat(np.arange(len(self._winner_leads)), [len(each) for each in self._winner_leads])

        def loss(weights: Floats) -> tuple[float, Floats]:
            odds = np.exp(np.minimum(-leads @ weights, 100))
            total = np.bincount(race, odds)
            return np.log(total).sum(), -(odds / total[race]) @ leads

        return _minimum(loss, leads.shape[1])


def _minimum(loss: Callable[[Floats], tuple[float, Floats]], size: int) -> Floats:
    def penalised(weights: Floats) -> tuple[float, Floats]:
        value, gradient = loss(weights)
        return float(value + _RIDGE * weights @ weights / 2), gradient + _RIDGE * weights

    return np.asarray(minimize(penalised, np.zeros(size), jac=True).x)
