"""Arranges one league's rows for its pages."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

from seedrank.core import explaining, text
from seedrank.core.records import Eligibility, Row
from seedrank.leagues.points import DROPPED, Points
from seedrank.public.addresses import namesake_tag

_RIVALS = 8
FIRST_PAGE_RACERS = 250


def grouped(rows: Iterable[Row], column: str) -> defaultdict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


@dataclass(frozen=True)
class LeagueReport:
    """A league as its pages see it. `rows` holds the answer to each query of `public.queries`, by its name."""

    name: str
    eligibility: Eligibility
    rows: Mapping[str, list[Row]]
    points: Points | None = None
    is_backtested_unasked: bool = False
    _cells: dict[tuple[int, object], str] = field(default_factory=dict, init=False)
    _by_racer: dict[str, defaultdict[str, list[Row]]] = field(default_factory=dict, init=False)

    @cached_property
    def about(self) -> Row:
        return self.rows["about"][0]

    @cached_property
    def labels(self) -> dict[str, str]:
        """Return the name to show for everyone with a listed race, by id."""
        return text.labels(self.rows["people"], namesake_tag)

    @cached_property
    def people(self) -> dict[str, Row]:
        return {row["racer_id"]: row | {"label": self.labels[row["racer_id"]]} for row in self.rows["people"]}

    @cached_property
    def racers(self) -> dict[str, Row]:
        """Return the leaderboard's rows by id, ranked racers first."""
        form = {row["racer_id"]: row["recent_results"].split(", ") for row in self.rows["recent_form"]}
        return {
            row["racer_id"]: row | self.people[row["racer_id"]] | {"form": form.get(row["racer_id"], [])}
            for row in self.rows["leaderboard"]
        }

    @cached_property
    def unrated(self) -> dict[str, Row]:
        """Return the racers who are not on the leaderboard, each with the reason in `why`."""
        return {
            racer_id: person | {"why": explaining.why_unrated(self.name, self.of_racer("results", racer_id))}
            for racer_id, person in self.people.items()
            if racer_id not in self.racers
        }

    @cached_property
    def weeks(self) -> dict[str, explaining.Week]:
        return {row["racer_id"]: cast(explaining.Week, row) for row in self.rows["weeks"]}

    @cached_property
    def has_moved(self) -> bool:
        return any(map(explaining.week_mark, self.weeks.values()))

    @cached_property
    def changes(self) -> dict[tuple[str, str], explaining.RatingChange]:
        """Return the rating changes by race and racer."""
        return {(row["race"], row["racer_id"]): cast(explaining.RatingChange, row) for row in self.rows["changes"]}

    @cached_property
    def ranked(self) -> list[Row]:
        return [racer for racer in self.racers.values() if racer["rank"]]

    @cached_property
    def first_racers(self) -> list[Row]:
        """Return the racers on the leaderboard's own page. The unranked pile up, so most of them load later."""
        return list(self.racers.values())[: max(FIRST_PAGE_RACERS, len(self.ranked)) if self.ranked else None]

    @cached_property
    def later_racers(self) -> list[Row]:
        return list(self.racers.values())[len(self.first_racers) :]

    @cached_property
    def races(self) -> dict[str, Row]:
        """Return all races, newest first, each with `entries` and `winners`: the best placed, even if left out."""
        entries = grouped(self.rows["results"], "race")
        return {
            race["race"]: race | {"entries": entries[race["race"]], "winners": _best_placed(entries[race["race"]])}
            for race in self.rows["races"]
        }

    @cached_property
    def counted_races(self) -> list[Row]:
        return [race for race in self.races.values() if race["included"]]

    @cached_property
    def informing_races(self) -> list[Row]:
        return [race for race in self.races.values() if race["informs"]]

    @property
    def recent_races(self) -> Row | None:
        return next(iter(self.rows["recent_races"]), None)

    @cached_property
    def points_rule(self) -> str:
        """Return how points are given, in words, or an empty text for a league without them."""
        return self.points.rule if self.points else ""

    @cached_property
    def unlisted(self) -> dict[str, str]:
        """Return why each racer who entered a counted race is not on the points table, by id."""
        listed = {row["racer_id"] for row in self.rows["points"]}
        entered = {entry["racer_id"] for race in self.counted_races for entry in race["entries"]} - listed
        return {
            racer_id: f"Not listed, {self.points.why_unlisted(self.of_racer('race_points', racer_id))}."
            for racer_id in self.people
            if self.points and racer_id in entered
        }

    def part_of(self, entry: Row) -> Row | None:
        """Return the row of `race_points` that scores an entry. Anonymous entries with one result have one score."""
        return self._parts.get((entry["race"], entry["racer_id"], entry["seconds"])) if entry["counted"] else None

    @cached_property
    def _parts(self) -> dict[tuple[str, str | None, float | None], Row]:
        return {(row["race"], row["racer_id"], row["seconds"]): row for row in self.rows["race_points"]}

    @staticmethod
    def score_note(part: Row) -> str:
        """Say why a score adds nothing to its racer's points, or return an empty text."""
        if part["score"] is None:
            return "not yet"
        return "not registered" if part["racer_id"] and not part["registered"] else DROPPED.get(part["dropped"], "")

    @cached_property
    def pars(self) -> dict[str, float | None]:
        """Return the par behind each race's scores, in a league whose points have one."""
        return {row["race"]: row["par_seconds"] for row in self.rows["race_points"]}

    @property
    def par_word(self) -> str:
        """Return what an average racer's time is called. A points league keeps the word par for that of its scores."""
        return "Typical" if self.points_rule else "Par"

    @cached_property
    def entrant_numbers(self) -> dict[str, int]:
        """Return a number for each racer, so that the list of races need name each entrant only once."""
        return {racer_id: number for number, racer_id in enumerate(self.people)}

    @cached_property
    def has_versions(self) -> bool:
        return any(race["version"] for race in self.counted_races)

    @cached_property
    def modes(self) -> dict[str | None, Row]:
        """Return the modes that have a counted race, commonest first, unless the league's own races are all of one."""
        raced = {race["mode"] for race in self.counted_races if self.rows["mode_leaderboard"]}
        return {row["mode"]: row for row in self.rows["modes"] if row["race_count"] and row["mode"] in raced}

    @cached_property
    def modes_with_offsets(self) -> set[str | None]:
        return {row["mode"] for row in self.rows["modes"] if row["has_offsets"]}

    @cached_property
    def ranked_modes(self) -> list[str]:
        ranked = {row["mode"] for row in self.rows["mode_leaderboard"] if row["rank"]}
        return [mode for mode in self.modes if mode and mode in ranked & self.modes_with_offsets]

    @cached_property
    def has_strangers(self) -> bool:
        return len({racer["component"] for racer in self.racers.values() if racer["finishes_known"]}) > 1

    @cached_property
    def has_forfeit_model(self) -> bool:
        return any(racer["p_forfeit"] is not None for racer in self.racers.values())

    @cached_property
    def has_site_scores(self) -> bool:
        return any(racer["site_score"] is not None for racer in self.racers.values())

    @cached_property
    def pairs(self) -> dict[str, Row]:
        """Return the match figures of each racer who has stored odds, in the leaderboard's order."""
        stored = {row["racer_id"]: row for row in self.rows["pairs"]}
        return {racer_id: stored[racer_id] for racer_id in self.racers if racer_id in stored}

    def of_racer(self, rows: str, racer_id: str) -> list[Row]:
        if rows not in self._by_racer:
            self._by_racer[rows] = grouped(self.rows[rows], "racer_id")
        return self._by_racer[rows][racer_id]

    def entries_of_update(self, change: explaining.RatingChange) -> list[Row]:
        """Return the racer's entries that share a rating change, newest first."""
        return self._updates.get((change["racer_id"], change["fit_id"]), [])

    @cached_property
    def _updates(self) -> dict[tuple[str, int], list[Row]]:
        updates = defaultdict(list)
        for entry in self.rows["results"]:
            if change := self.changes.get((entry["race"], entry["racer_id"])):
                updates[entry["racer_id"], change["fit_id"]].append(entry)
        return updates

    def rest_of_move(self, change: explaining.RatingChange) -> str:
        return explaining.rest_of_move(change, (entry["skill_effect"] for entry in self.entries_of_update(change)))

    def entries_in(self, racer_id: str, *, included: bool, informs: bool) -> list[Row]:
        """Return a racer's entries in the races that count, that only inform, or that do neither."""
        entries = ((entry, self.races[entry["race"]]) for entry in self.of_racer("results", racer_id))
        return [entry for entry, race in entries if (race["included"], race["informs"]) == (included, informs)]

    def cells_of(self, entry: Row, render: Callable[["LeagueReport", Row], str]) -> str:
        """Render an entry once for its race's page and its racer's, since entries are a fifth of the build."""
        if (key := (id(entry), render)) not in self._cells:
            self._cells[key] = render(self, entry)
        return self._cells[key]

    def rivals(self, racer_id: str) -> list[Row]:
        """Return the opponents whom a racer has met most."""
        if not (pair := self.pairs.get(racer_id)):
            return []
        columns = {opponent: other["slot"] - 1 for opponent, other in self.pairs.items()}
        met = [(opponent, pair["wins"][n], pair["losses"][n], pair["p_beats"][n]) for opponent, n in columns.items()]
        return [
            {"racer_id": opponent, "wins": wins, "losses": losses, "p_beats": p_beats}
            for opponent, wins, losses, p_beats in sorted(met, key=lambda m: (-m[1] - m[2], m[0]))[:_RIVALS]
            if wins + losses
        ]

    def on_skill_axis(self, skill: float) -> float:
        """Return where a skill lies along the leaderboard's bars, from 0 to 100."""
        low, high = self._skill_axis
        return round(100 * min(max((skill - low) / (high - low), 0), 1), 1)

    @cached_property
    def _skill_axis(self) -> tuple[float, float]:
        # Unranked racers' wide intervals would squeeze everyone else's, so theirs may run off the ends.
        racers = self.ranked if len(self.ranked) > 1 else self.racers.values()
        ends = [0, *(racer[end] for racer in racers for end in ("skill_q05", "skill_q95"))]
        return min(ends) - 0.02, max(ends) + 0.02


def _best_placed(entries: list[Row]) -> list[Row]:
    finishes = [entry for entry in entries if entry["seconds"]]
    order = "place" if all(entry["place"] for entry in finishes) else "seconds"
    best = min((entry[order] for entry in finishes), default=0)
    return [entry for entry in finishes if entry[order] == best]
