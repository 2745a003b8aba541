"""Finds the match of an event that a room or a pair of racers is playing, as the event stood at a moment."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import permutations
from typing import NamedTuple

from seedrank.core.records import ANONYMOUS, fold
from seedrank.core.series import Score, wins_needed
from seedrank.events.decisions import in_force
from seedrank.events.jobs.named_events import EventState
from seedrank.events.records import Game, MatchRow, Source
from seedrank.live.records import Roster
from seedrank.live.timelines import ALWAYS, CLOCK_MARGIN
from seedrank.public.events import EventRecord


class Side(NamedTuple):
    """One racer of a match or a room. A newcomer may have no id, and someone who is not shown has no name either."""

    racer_id: str | None
    name: str = ANONYMOUS

    def is_played_by(self, other: "Side") -> bool:
        if self.racer_id:
            return self.racer_id == other.racer_id
        return fold(self.name.partition("#")[0]) == fold(other.name.partition("#")[0])


NOBODY_SHOWN = Side(None)


@dataclass(frozen=True)
class Match:
    """A match whose racers are both known. `modes` has one mode for each game, or is empty."""

    league: str
    event: str
    row: MatchRow
    sides: tuple[Side, Side]
    best_of: int
    modes: tuple[str, ...]
    games: Sequence[Game]

    @property
    def next_mode(self) -> str | None:
        return self.modes[self.row.wins + self.row.losses] if self.modes else None

    def places_among(self, racers: Sequence[Side]) -> tuple[int, int] | None:
        """Return where its two racers stand in a field, or None unless both are there and one of them is shown."""
        first, second = ([n for n, racer in enumerate(racers) if side.is_played_by(racer)] for side in self.sides)
        found = next(((one, other) for one in first for other in second if one != other), None)
        return None if set(self.sides) == {NOBODY_SHOWN} else found

    def score_without(self, room: str, decided_at: datetime) -> Score:
        """Return the score before a room's game, which may have been stored, or typed in once it was decided."""
        others = (game for game in self.games if game.race != room and (game.known_at or ALWAYS) < decided_at)
        places = [[game.result[seed] for seed in self.row.seeds] for game in others]
        return sum(one < other for one, other in places), sum(other < one for one, other in places)


@dataclass(frozen=True)
class Standing:
    """An event from `at` on. It has played the races that are `taken`, and will never take those `passed_over`."""

    at: datetime
    matches: Sequence[Match]
    source: Source
    has_pods: bool
    taken: Collection[str | None]
    passed_over: Collection[str | None]

    def match_in(self, room: str, racers: Sequence[Side], started_at: datetime) -> Match | None:
        """Return the match of which a room is a game, or will be once it is stored."""
        is_in_time = (self.source.since or started_at) <= started_at <= (self.source.until or started_at)
        if room in self.passed_over or not is_in_time or (len(racers) != 2 and not self.has_pods):
            return None
        state = "done" if self.has_pods and room in self.taken else "due"
        theirs = [each for each in self.matches if each.places_among(racers)]
        stored = (each for each in theirs if any(game.race == room for game in each.games))
        return next(stored, None) or next((each for each in reversed(theirs) if each.row.state == state), None)

    def match_to_come(self, racers: Sequence[Side]) -> Match | None:
        """Return the due match that has all of some racers: the series that was played last, or else the first."""
        due = [
            each
            for each in self.matches
            if each.row.state == "due" and NOBODY_SHOWN not in each.sides
            if all(any(side.is_played_by(racer) for side in each.sides) for racer in racers)
        ]
        return max(due, key=lambda each: max((g.known_at or ALWAYS for g in each.games), default=ALWAYS), default=None)


def history_of(record: EventRecord, since: datetime) -> list[Standing]:
    """Return an event as it stood at a moment, and after each change from then on."""
    return [_standing(record.at(at), at) for at in (since, *sorted(each for each in record.moments if each > since))]


def standing_at(history: Sequence[Standing], at: datetime) -> Standing:
    return history[max(0, bisect_right(history, at - CLOCK_MARGIN, key=lambda each: each.at) - 1)]


def sides_of(roster: Roster) -> list[Side]:
    shown = [Side(racer.id, racer.name) for racer in roster.racers]
    return shown + [NOBODY_SHOWN] * (roster.size - len(shown))


def chance_during_game(odds: Mapping[Score, float], score: Score, p_win: float, p_loss: float) -> float:
    """Return the first racer's chance of a series during a game, given their `odds` from each score."""
    wins, losses = score
    if (wins + 1, losses) not in odds or (wins, losses + 1) not in odds:
        return odds[score]
    return p_win * odds[wins + 1, losses] + p_loss * odds[wins, losses + 1] + (1 - p_win - p_loss) * odds[score]


def scores_of(best_of: int) -> list[Score]:
    """Return every score at which a series can stand."""
    needed = wins_needed(best_of)
    return [*permutations(range(needed + 1), 2), *((level, level) for level in range(needed))]


def _standing(shown: EventState, at: datetime) -> Standing:
    progress, event = shown.progress, shown.progress.event
    matches = []
    for row in (each for each in progress.matches if len(each.seeds) == 2):
        one, other = (Side(shown.people[seed]["racer_id"], shown.people[seed]["name"]) for seed in row.seeds)
        best_of, names = event.rules.length_of(row.round), (event.league or "", event.name or "")
        modes = event.rules.modes[:best_of]
        matches.append(Match(*names, row, (one, other), best_of, modes, progress.games_of(row.match)))
    passed_over = {game.race for game in progress.unused} | {each.race for each in in_force(event)}
    taken = {game.race for game in progress.games} - passed_over
    return Standing(at, matches, event.source, event.rules.format == "pods", taken, passed_over)
