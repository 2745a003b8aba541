"""One league's rows, arranged for its pages."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from seedrank import text
from seedrank.records import Eligibility, Row, fold

_RIVALS = 8


def grouped(rows: Iterable[Row], column: str) -> defaultdict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


@dataclass(frozen=True)
class LeagueReport:
    """`rows` holds the answer to each query of `store.report_reads`, by its name."""

    name: str
    eligibility: Eligibility
    rows: Mapping[str, list[Row]]

    @cached_property
    def about(self) -> Row:
        return self.rows["about"][0]

    @cached_property
    def racers(self) -> dict[str, Row]:
        """Leaderboard rows, ranked racers first. `label` tells namesakes apart."""
        board = self.rows["leaderboard"]
        names = Counter(fold(row["name"]) for row in board)
        form = {row["racer_id"]: row["recent_results"].split(", ") for row in self.rows["recent_form"]}
        return {
            row["racer_id"]: row
            | {
                "label": text.full_name(row) if names[fold(row["name"])] > 1 else row["name"],
                "form": form.get(row["racer_id"], []),
            }
            for row in board
        }

    @cached_property
    def ranked(self) -> list[Row]:
        return [racer for racer in self.racers.values() if racer["rank"]]

    @cached_property
    def races(self) -> dict[str, Row]:
        """Newest first, each with its `entries`, and its `winners`: the best placed, whether or not they count."""
        entries = grouped(self.rows["results"], "race")
        return {
            race["race"]: race | {"entries": entries[race["race"]], "winners": _best_placed(entries[race["race"]])}
            for race in self.rows["races"]
        }

    @cached_property
    def has_versions(self) -> bool:
        return any(race["version"] for race in self.rows["races"])

    @cached_property
    def has_forfeit_model(self) -> bool:
        return any(racer["p_forfeit"] is not None for racer in self.racers.values())

    @cached_property
    def has_site_scores(self) -> bool:
        return any(racer["site_score"] is not None for racer in self.racers.values())

    @cached_property
    def pairs(self) -> dict[str, Row]:
        """Of the racers who have stored odds, in the leaderboard's order."""
        stored = {row["racer_id"]: row for row in self.rows["pairs"]}
        return {racer_id: stored[racer_id] for racer_id in self.racers if racer_id in stored}

    def of_racer(self, rows: str, racer_id: str) -> list[Row]:
        if rows not in self._by_racer:
            self._by_racer[rows] = grouped(self.rows[rows], "racer_id")
        return self._by_racer[rows][racer_id]

    def rivals(self, racer_id: str) -> list[Row]:
        """The opponents whom a racer has met most."""
        if not (pair := self.pairs.get(racer_id)):
            return []
        met = zip(pair["opponents"], pair["wins"], pair["losses"], pair["p_beats"], strict=True)
        return [
            {"racer_id": opponent, "wins": wins, "losses": losses, "p_beats": p_beats}
            for opponent, wins, losses, p_beats in sorted(met, key=lambda m: (-m[1] - m[2], m[0]))[:_RIVALS]
            if wins + losses
        ]

    def on_skill_axis(self, skill: float) -> float:
        """Where a skill lies along the leaderboard's bars, from 0 to 100."""
        low, high = self._skill_axis
        return round(100 * min(max((skill - low) / (high - low), 0), 1), 1)

    @cached_property
    def _skill_axis(self) -> tuple[float, float]:
        # Unranked racers' wide intervals would squeeze everyone else's, so theirs may run off the ends.
        racers = self.ranked if len(self.ranked) > 1 else self.racers.values()
        ends = [0, *(racer[end] for racer in racers for end in ("skill_q05", "skill_q95"))]
        return min(ends) - 0.02, max(ends) + 0.02

    @cached_property
    def _by_racer(self) -> dict[str, defaultdict[str, list[Row]]]:
        return {}


def _best_placed(entries: list[Row]) -> list[Row]:
    best = min((entry["place"] for entry in entries if entry["place"]), default=0)
    return [entry for entry in entries if entry["place"] == best]


def margin(entry: Row) -> float | None:
    """By how much a finish beat the expected time, in log time."""
    return (
        math.log(entry["expected_seconds"] / entry["seconds"])
        if entry["expected_seconds"] and entry["seconds"]
        else None
    )
