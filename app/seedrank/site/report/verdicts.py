"""Words the report's verdicts: on forecasts against racetime.gg's, on seeds and versions, and on single races."""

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
_MOST_SEEDS_LISTED = 5
_REASONS = {
    "after_end": "It was raced after the league ended.",
    "before_start": "It was raced before the league began.",
    "custom_goal": "It has a custom goal.",
    "excluded": "An organiser excluded it.",
    "history": "It was raced before the season, and only informs skills.",
    "no_entries": "None of its entries counts.",
    "no_seed": "Its room links no seed.",
    "not_picked": "It is not among the races that the league picks.",
    "other_goal": "Its goal is not the league's.",
    "other_preset": "Its seed's settings preset is not the league's.",
    "other_progression": "Its seed's item progression is not the league's.",
    "other_setting": "Its seed's settings are not the league's.",
    "other_skill": "Its seed's skill assumption is not the league's.",
    "other_version": "Its version is outside the league's.",
    "scraped": "It is the export of a room that counts already.",
    "seed_unread": "Its seed's page has not been read yet, or could not be.",
    "several_seeds": "Its room links several seeds.",
    "team_race": "It is a team race.",
}


@dataclass(frozen=True)
class Rating:
    """The name and colour under which a forecaster is shown."""

    name: str
    colour: int


SEEDRANK, SITE = Rating("seedrank", 0), Rating("racetime.gg", 1)
_OPENSKILL = Rating("OpenSkill", 2)


@dataclass(frozen=True)
class Evidence:
    """A comparison with racetime.gg: the 90% interval of seedrank's pair log loss minus the site's."""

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
    """Return the backtest's forecasters. Only the model behind the league's ratings is called seedrank."""
    fixed = {league.about["model"]: SEEDRANK, SITE.name: SITE, "openskill": _OPENSKILL}
    tested = dict.fromkeys(row["forecaster"] for row in league.rows["backtest_scores"])
    others = [name for name in tested if name not in fixed]
    return {name: fixed.get(name) or Rating(f"{name} model", len(fixed) + others.index(name)) for name in tested}


def backtest_race_count(league: LeagueReport) -> int:
    """Count the backtest's races in which someone beat someone."""
    return max((r["count"] for r in league.rows["backtest_scores"] if r["metric"] == "winner_log_loss"), default=0)


def against_the_site(league: LeagueReport) -> list[Evidence]:
    """Return the comparisons with racetime.gg, that of most races first. An imported league has none."""
    scored = [row for row in league.rows["scorecard_races"] if row["metric"] == _METRIC and row["site"] is not None]
    found = [_of_scorecard(scored)] if scored else []
    for row in league.rows["backtest_differences"]:
        if (row["forecaster"], row["against"], row["metric"]) == (league.about["model"], SITE.name, _METRIC):
            found.append(Evidence(backtest_race_count(league), "in a backtest", row["low"], row["high"]))
    if not found and league.about["category"]:
        return [Evidence(0, "scored by both so far")]
    return sorted(found, key=lambda evidence: -evidence.races)


def _of_scorecard(races: Sequence[Row]) -> Evidence:
    """Estimate the gap as a ratio over races, since the pairs of one race are not independent."""
    source, pairs = "since the ratings were first published", sum(race["count"] for race in races)
    if len(races) < 2:
        return Evidence(len(races), source)
    gaps = [(race["seedrank"] - race["site"], race["count"]) for race in races]
    mean = sum(gap * count for gap, count in gaps) / pairs
    squares = sum(((gap - mean) * count) ** 2 for gap, count in gaps)
    reach = NormalDist().inv_cdf(0.95) * math.sqrt(squares * len(races) / (len(races) - 1)) / pairs
    return Evidence(len(races), source, mean - reach, mean + reach)


def extreme_seeds(league: LeagueReport) -> tuple[list[list[Row]], list[list[Row]]]:
    """Return the hardest seeds and the easiest, with none in both. Each is a list of its rooms, oldest first."""
    rooms: dict[str, list[Row]] = {}
    for race in reversed(league.counted_races):
        if race["difficulty"] is not None:
            rooms.setdefault(race["seed"] or race["race"], []).append(race)
    ordered = sorted(rooms.values(), key=lambda races: races[0]["difficulty"])
    count = min(_MOST_SEEDS_LISTED, len(ordered) // 2)
    return ordered[::-1][:count], ordered[:count]


def newest_version(versions: Sequence[Row]) -> str:
    """Compare the first of `versions` with the second, calling a difference only if their ranges lie apart."""
    if len(versions) < 2:
        return "Every race is on one version, so there is none to compare it with."
    newest, before = versions[:2]
    subject = f"The newest version, {newest['version']},"
    longer = math.expm1(newest["difficulty"] - before["difficulty"])
    gap = f"{abs(longer):.1%} {'more' if longer > 0 else 'less'} time"
    evidence = f"over {text.counted(newest['race_count'], 'race')}, its seeds take {gap}"
    if newest["difficulty_q05"] > before["difficulty_q95"]:
        return f"{subject} is slower than {before['version']}: {evidence}."
    if newest["difficulty_q95"] < before["difficulty_q05"]:
        return f"{subject} is faster than {before['version']}: {evidence}."
    return f"{subject} is not clearly slower or faster than {before['version']}: {evidence}, but the ranges overlap."


def why_not_counted(reason_code: str) -> str:
    return _REASONS.get(reason_code, "It does not meet the league's rule.")


def not_counted(race: Row) -> str:
    """Say that a race does not count, whether it informs, and why."""
    return f"{'Informs, but is not counted' if race['informs'] else 'Not counted'}. {why_on_its_page(race)}"


def why_on_its_page(race: Row) -> str:
    """Return the fixed words, or for an exclusion the stored sentence, which quotes a reason that was made public."""
    return str(race["reason"]) if race["reason_code"] == "excluded" else why_not_counted(race["reason_code"])


def against_expected(entry: Row) -> tuple[str, str]:
    """Say by how much a finish beat the expected time, and whether that is `good`, `bad` or neither."""
    if not (entry["expected_seconds"] and entry["seconds"]):
        return "", ""
    longer = entry["seconds"] / entry["expected_seconds"] - 1
    if (amount := f"{abs(longer):.0%}") == "0%":
        return "as expected", ""
    return (f"{amount} slower", "bad") if longer > 0 else (f"{amount} faster", "good")
