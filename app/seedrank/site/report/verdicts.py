"""Whether the league's ratings forecast better than racetime.gg's, and what each rating is called and coloured."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from seedrank.core import text
from seedrank.core.records import Row
from seedrank.site.report.league import LeagueReport

# With fewer, an interval from the races' own spread is too narrow to trust.
FEWEST_RACES = 20
_METRIC = "pair_log_loss"


@dataclass(frozen=True)
class Rating:
    name: str
    colour: int


SEEDRANK, SITE = Rating("seedrank", 0), Rating("racetime.gg", 1)
_OPENSKILL = Rating("OpenSkill", 2)


@dataclass(frozen=True)
class Evidence:
    """The 90% interval of seedrank's pair log loss less the site's."""

    races: int
    source: str
    low: float | None = None
    high: float | None = None

    @property
    def sentence(self) -> str:
        races = f"{text.counted(self.races, 'race')} {self.source}"
        if self.races < FEWEST_RACES or self.low is None or self.high is None:
            return f"There are too few races to tell whether seedrank forecasts better than racetime.gg: {races}."
        if self.low <= 0 <= self.high:
            return f"Neither seedrank nor racetime.gg forecasts clearly better, over {races}."
        return f"seedrank forecasts {'better' if self.high < 0 else 'worse'} than racetime.gg, over {races}."


def ratings(league: LeagueReport) -> dict[str, Rating]:
    """The backtest's forecasters. Only the model behind the league's ratings is called seedrank."""
    fixed = {league.about["model"]: SEEDRANK, SITE.name: SITE, "openskill": _OPENSKILL}
    tested = dict.fromkeys(row["forecaster"] for row in league.rows["backtest_scores"])
    others = [name for name in tested if name not in fixed]
    return {name: fixed.get(name) or Rating(f"{name} model", len(fixed) + others.index(name)) for name in tested}


def backtest_race_count(league: LeagueReport) -> int:
    """Races in which someone beat someone."""
    return max((r["count"] for r in league.rows["backtest_scores"] if r["metric"] == "winner_log_loss"), default=0)


def against_the_site(league: LeagueReport) -> list[Evidence]:
    """The weightiest first. Empty where the site has no part in the league."""
    scored = [row for row in league.rows["scorecard_races"] if row["metric"] == _METRIC and row["site"] is not None]
    found = [_of_scorecard(scored)] if scored else []
    for row in league.rows["backtest_differences"]:
        if (row["forecaster"], row["against"], row["metric"]) == (league.about["model"], SITE.name, _METRIC):
            found.append(Evidence(backtest_race_count(league), "in a backtest", row["low"], row["high"]))
    if not found and league.about["category"]:
        return [Evidence(0, "scored by both so far")]
    return sorted(found, key=lambda evidence: -evidence.races)


def _of_scorecard(races: Sequence[Row]) -> Evidence:
    """Pairs of one race are not independent, so the standard error is that of a ratio over races."""
    source, pairs = "since the ratings were first published", sum(race["count"] for race in races)
    if len(races) < 2:
        return Evidence(len(races), source)
    gaps = [(race["seedrank"] - race["site"], race["count"]) for race in races]
    mean = sum(gap * count for gap, count in gaps) / pairs
    squares = sum(((gap - mean) * count) ** 2 for gap, count in gaps)
    reach = NormalDist().inv_cdf(0.95) * math.sqrt(squares * len(races) / (len(races) - 1)) / pairs
    return Evidence(len(races), source, mean - reach, mean + reach)
