import numpy as np

from seedrank.core.records import Priors
from seedrank.model.dataset import Dataset
from seedrank.model.models.form import FORM
from seedrank.ratings.evaluation import checks
from tests.factories import counted_race


def test_checks_in_blocks_are_those_of_the_whole_league_at_once(monkeypatch):
    rng = np.random.default_rng(0)
    # Nobody finishes the fifth race, so the races that have a histogram are not numbered without gaps.
    races = [
        counted_race(day, {f"r{n}": None if day == 4 else rng.uniform(3000, 5000) for n in rng.permutation(8)[:4]})
        for day in range(11)
    ]
    dataset = Dataset.of(races)
    draws = FORM.complete(FORM.prior(dataset, Priors(), 50, rng), dataset, rng)
    at_once = checks.checks(FORM, draws, dataset, Priors())
    assert sum(row["statistic"] == "finish_times" and bool(row["race"]) for row in at_once) == 10
    monkeypatch.setattr(checks, "_GROUPS_PER_BLOCK", 3)
    assert checks.checks(FORM, draws, dataset, Priors()) == at_once
