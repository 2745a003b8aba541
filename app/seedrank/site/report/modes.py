"""A league's modes, arranged for its pages."""

from dataclasses import dataclass

from seedrank.core.records import Row
from seedrank.site.report.league import LeagueReport, grouped


@dataclass(frozen=True)
class ModePage:
    """`standings` are best first, and `races` newest first."""

    summary: Row
    standings: list[Row]
    races: list[Row]


def mode_pages(league: LeagueReport) -> list[ModePage]:
    standings, races = grouped(league.rows["mode_leaderboard"], "mode"), grouped(league.counted_races, "mode")
    return [ModePage(summary, standings[mode], races[mode]) for mode, summary in league.modes.items()]
