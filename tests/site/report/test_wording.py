import re
from pathlib import Path

import numpy as np
import pytest

import seedrank.leagues
from seedrank.core.records import Eligibility
from seedrank.site.report import verdicts
from seedrank.site.report.league import LeagueReport
from seedrank.site.report.verdicts import why_not_counted


def verdict(gaps=(), backtest=None):
    """`backtest` is the model, its number of races and the interval of its gap."""
    rows = {"about": [{"model": "form", "category": "smr"}], "backtest_scores": [], "backtest_differences": []}
    rows["scorecard_races"] = [{"metric": "pair_log_loss", "seedrank": 0.6 + g, "site": 0.6, "count": 9} for g in gaps]
    if backtest:
        model, races, low, high = backtest
        rows["backtest_scores"] = [{"forecaster": model, "metric": "winner_log_loss", "count": races}]
        against = {"forecaster": model, "against": "racetime.gg", "metric": "pair_log_loss"}
        rows["backtest_differences"] = [against | {"low": low, "high": high}]
    return verdicts.against_the_site(LeagueReport("main", Eligibility(), rows))[0].sentence


@pytest.mark.parametrize(
    ("gaps", "backtest", "words"),
    [
        ([], None, "too few races to tell .*: 0 races"),
        ([-0.3, -0.31], None, "too few races to tell .*: 2 races"),
        ([], ("form", 2, -0.4, -0.3), "too few races to tell .*: 2 races in a backtest"),
        ([-0.1, -0.05] * 15, None, "^seedrank forecasts better .* 30 races"),
        ([0.1, 0.05] * 15, None, "^seedrank forecasts worse"),
        ([-0.3, 0.28] * 15, None, "^Neither"),
        ([-0.3, 0.28] * 15, ("form", 90, -0.05, -0.02), "^seedrank forecasts better .* 90 races in a backtest"),
        ([], ("gamma", 90, -0.05, -0.02), "too few races to tell .*: 0 races"),
    ],
)
def test_the_verdict_says_what_the_races_support(gaps, backtest, words):
    assert re.search(words, verdict(gaps, backtest))


def test_equal_ratings_are_told_apart_in_about_one_league_in_ten():
    leagues = np.random.default_rng(0).normal(0, 0.2, (400, 40))
    assert 0.06 < np.mean([not verdict(gaps).startswith("Neither") for gaps in leagues]) < 0.16


@pytest.mark.parametrize(("newest", "words"), [(0.2, "is slower"), (-0.2, "is faster"), (0.05, "is not clearly")])
def test_the_newest_version_is_set_against_the_one_before(newest, words):
    versions = [
        {"version": name, "difficulty": at, "difficulty_q05": at - 0.04, "difficulty_q95": at + 0.04, "race_count": 9}
        for name, at in (("3", newest), ("2", 0), ("1", 5))
    ]
    assert f"The newest version, 3, {words}" in verdicts.newest_version(versions)


def test_every_reason_for_a_race_has_its_own_fixed_words():
    source = "".join(
        (Path(seedrank.leagues.__file__).parent / name).read_text() for name in ("rules.py", "selection.py")
    )
    codes = set(re.findall(r'Reason\("(\w+)"', source) + re.findall(r'"(other_\w+)"', source))
    of_races = codes - {"unlisted", "merged_twice", "never_started"}
    assert len({why_not_counted(code) for code in [*of_races, "unknown"]}) == len(of_races) + 1
