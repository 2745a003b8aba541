"""Arranges a named event for its page: the bracket's layout, the pods' records and the table of chances."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from seedrank.core import text
from seedrank.core.records import Row
from seedrank.events import outlook
from seedrank.events.records import MatchRow
from seedrank.events.wording import THIRD_PLACE, how_the_four_were_chosen
from seedrank.site.report.league import LeagueReport, grouped

_SEEDED_BY = {
    "file": "the organiser's list",
    "points": "the points table",
    "rating": "the organiser's ratings",
    "skill": "skill",
}


@dataclass(frozen=True)
class Placed:
    """A match at a column and a row of a drawing. `next` is where its winner goes, if that is in the same drawing."""

    match: Row
    column: int
    row: float
    next: tuple[int, float] | None


@dataclass(frozen=True)
class Drawing:
    title: str
    rounds: list[str]
    matches: list[Placed]

    @property
    def rows(self) -> float:
        return max(each.row for each in self.matches) + 1


@dataclass(frozen=True)
class Pod:
    """One pod of a round. `records` holds each member's seed, wins and losses, best first."""

    number: int
    games: list[Row]
    records: list[tuple[int, int, int]]


@dataclass(frozen=True)
class EventPage:
    """An event's row of `events`, with its rows of `event_entrants` by seed, `event_matches` and `event_rounds`."""

    about: Row
    entrants: dict[int, Row]
    matches: list[Row]
    reach: list[Row]

    @property
    def seeded_by(self) -> str:
        return _SEEDED_BY[self.about["seeded_by"]]

    def chance(self, value: float | None) -> str:
        """Word a chance. While pods are played none is certain, since what no simulation showed may still happen."""
        return text.chance(value if value is None or self.drawings else min(max(value, 1e-9), 1 - 1e-9))

    @cached_property
    def due(self) -> list[Row]:
        return [match for match in self.matches if match["state"] == "due"]

    @cached_property
    def _played(self) -> list[MatchRow]:
        return [MatchRow(**{name: row[name] for name in MatchRow.__annotations__}) for row in self.matches]

    @property
    def final(self) -> MatchRow | None:
        return outlook.deciding_match(self._played)

    @cached_property
    def placings(self) -> dict[int, int]:
        return outlook.placings(self._played)

    @cached_property
    def next_matches(self) -> dict[int, outlook.NextMatch]:
        return outlook.next_matches(self._played, (seed for seed, row in self.entrants.items() if row["withdrawn"]))

    def without_a_match(self, seed: int) -> str:
        place, withdrawn = self.placings.get(seed), self.entrants[seed]["withdrawn"]
        return outlook.without_a_match(self._played, seed, place, withdrawn=withdrawn)

    @cached_property
    def by_chance(self) -> list[Row]:
        """Return the entrants who can still win, likeliest first. With no odds, return everyone by seed."""
        alive = [row for row in self.entrants.values() if not row["withdrawn"]]
        alive = [row for row in alive if row["p_title"] != 0 or not self.drawings]
        return sorted(alive, key=lambda row: -(row["p_title"] or 0))

    @cached_property
    def milestones(self) -> dict[str, dict[int, float]]:
        """Return each seed's chance of the last two rounds before the title that are not yet settled."""
        lower = {match["round"] for match in self.matches if match["side"] == "losers"} | {"reset", THIRD_PLACE}
        rounds = grouped((row for row in self.reach if row["round"] not in lower), "round")
        chances = {name: {row["seed"]: row["p_reach"] for row in rows} for name, rows in rounds.items()}
        return dict([(name, each) for name, each in chances.items() if any(0 < p < 1 for p in each.values())][-2:])

    @cached_property
    def drawings(self) -> list[Drawing]:
        shown = [match for match in self.matches if match["state"] != "skipped"]
        title = {"single": "Bracket", "double": "Winners' bracket", "pods": "Top four"}[self.about["format"]]
        titles = {"winners": title, "final": title, "losers": "Losers' bracket", "third": "Match for third place"}
        parts = {name: [match for match in shown if titles.get(match["side"]) == name] for name in titles.values()}
        return [_draw(name, matches) for name, matches in parts.items() if matches]

    @cached_property
    def top_four(self) -> list[tuple[int, int, int]]:
        """Return each qualifier's seed, and wins and losses over all pods, in the order in which they qualified."""
        slots = {m[f"{side}slot"]: m[f"{side}seed"] for m in self.matches for side in ("", "opponent_")}
        records = {each[0]: each for each in _records([match for match in self.matches if match["side"] == "pods"])}
        return [records[slots[slot]] for slot in sorted(filter(None, slots))]

    @property
    def how_qualified(self) -> str:
        return how_the_four_were_chosen(kept=any((match["slot"] or "").startswith("kept") for match in self.matches))

    @cached_property
    def pod_rounds(self) -> dict[str, list[Pod]]:
        """Return each round's pods, the latest round first."""
        rounds = grouped((match for match in self.matches if match["side"] == "pods"), "round")
        pods = {name: grouped(rounds[name], "pod").items() for name in reversed(rounds)}
        return {name: [Pod(number, games, _records(games)) for number, games in each] for name, each in pods.items()}


def event_pages(league: LeagueReport) -> list[EventPage]:
    entrants, matches, reach = (grouped(league.rows[f"event_{n}"], "event") for n in ("entrants", "matches", "rounds"))
    return [
        EventPage(about, {row["seed"]: row for row in entrants[name]}, matches[name], reach[name])
        for about in league.rows["events"]
        if (name := about["event"])
    ]


def events_by_racer(pages: Sequence[EventPage]) -> dict[str, list[tuple[EventPage, int]]]:
    """Return each racer's events, with their seed in each."""
    entered = defaultdict(list)
    for page in pages:
        for seed, row in page.entrants.items():
            entered[row["racer_id"]].append((page, seed))
    return entered


def _draw(title: str, matches: Sequence[Row]) -> Drawing:
    """Lay out a bracket. A match stands level with the middle of those that lead to it, so byes take no room."""
    rounds, last = list(grouped(matches, "round")), matches[-1]
    by_number = {match["match"]: match for match in matches}
    # A grand final leads to its reset, and the semifinals of pods to their final.
    leads_to = {m["match"]: m["winner_to"] or last["match"] for m in matches if m["round"] != last["round"]}
    feeders = grouped(({"from": number, "to": to} for number, to in leads_to.items()), "to")
    places, free_rows = dict[int, tuple[int, float]](), count()

    def place(number: int) -> float:
        rows = [place(each["from"]) for each in feeders[number]] or [next(free_rows)]
        places[number] = rounds.index(by_number[number]["round"]), sum(rows) / len(rows)
        return places[number][1]

    for number in by_number:
        if number not in leads_to:
            place(number)
    return Drawing(title, rounds, [Placed(m, *places[n], places.get(leads_to.get(n, 0))) for n, m in by_number.items()])


def _records(games: Sequence[Row]) -> list[tuple[int, int, int]]:
    wins, losses = Counter[int](), Counter[int]()
    for game in games:
        wins.update({game["seed"]: game["wins"], game["opponent_seed"]: game["losses"]})
        losses.update({game["seed"]: game["losses"], game["opponent_seed"]: game["wins"]})
    order = sorted(wins, key=lambda seed: (-wins[seed], losses[seed], seed))
    return [(seed, wins[seed], losses[seed]) for seed in order]
