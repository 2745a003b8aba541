"""A rating follows a racer who moves, and a trend is the racer's own. `benchmarks/trends.py` tries more leagues."""

from datetime import timedelta

import numpy as np
import pytest

from benchmarks.trends import GAINS, judge, league
from seedrank.core.records import TREND_DAYS, TREND_FINISHES
from seedrank.model.models.form import FORM
from seedrank.model.summaries.trends import trends
from tests.factories import fitted

pytestmark = pytest.mark.slow


def small_league(kind):
    return league(np.random.default_rng(0), GAINS[kind], racers=20, races=150)


def test_a_breakthrough_is_a_trend_and_most_of_it_is_in_the_skill():
    with_a_trend, found, in_skill, rejected = judge(*small_league("one breaks through"))
    assert found and 2 / 3 < in_skill < 4 / 3 and with_a_trend < 0.2 and not rejected


def test_practice_that_helps_everyone_is_no_trend_and_a_trend_takes_recent_finishes():
    races, _ = small_league("all improve with practice")
    posterior = fitted(FORM, races)
    start = races[-1].started_at - timedelta(days=TREND_DAYS)
    finishers = [
        entry.racer_id for race in races if race.started_at >= start for entry in race.entries if entry.seconds
    ]
    rows = dict(zip(posterior.dataset.racers, trends(posterior), strict=True))
    known = {racer: row for racer, row in rows.items() if row["trend"] is not None}
    assert known.keys() == {racer for racer in rows if finishers.count(racer) >= TREND_FINISHES} != rows.keys()
    assert np.mean([row["trend_q05"] > 0 or row["trend_q95"] < 0 for row in known.values()]) <= 0.1
    assert min(row["trend_q95"] - row["trend_q05"] for row in known.values()) > 0.02
