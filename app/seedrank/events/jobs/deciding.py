"""Enters and undoes an organiser's decisions: results by hand, withdrawals, replacements and rooms set aside."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from seedrank.core.clock import now
from seedrank.core.errors import InputError
from seedrank.core.series import Score, wins_needed
from seedrank.events.decisions import in_force, withdrawn
from seedrank.events.files.contests import Listed
from seedrank.events.jobs.entrants import SeedFinder, people_of, require_seed, seed_in_league
from seedrank.events.jobs.named_events import EventState, find_event, state_of, undone_matches
from seedrank.events.jobs.progress import progress_of, save_progress
from seedrank.events.outlook import deciding_match
from seedrank.events.queries import decisions, events
from seedrank.events.records import Decision, DecisionKind, MatchRow
from seedrank.imports.files import values
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.lookup import find_race
from seedrank.leagues.jobs.selecting import refresh_selections
from seedrank.leagues.league import League


@dataclass(frozen=True)
class Decided:
    """An event after a change by hand, and the decisions that were entered or undone."""

    state: EventState
    decisions: Sequence[Decision]


def decide(context: Context, name: str, league: str | None, change: Callable[["Desk"], Sequence[Decision]]) -> Decided:
    """Make one of a desk's changes to a stored event. On any error nothing is stored."""
    with context.database.changing() as connection:
        refresh_selections(connection)
        holder, event_id = find_event(context, connection, name, league)
        numbers = {each.number for each in change(Desk(connection, holder, event_id))}
        event = events.load_event(connection, event_id)
        save_progress(connection, event_id, progress_of(connection, event))
    return Decided(state_of(context, holder, name), [each for each in event.decisions if each.number in numbers])


class Desk:
    """Checks and stores one change to an event, inside the caller's transaction."""

    def __init__(self, connection: Connection, league: League, event_id: int) -> None:
        self._connection, self._league, self._event_id, self._now = connection, league, event_id, now()
        self._event = events.load_event(connection, event_id)
        self._progress, self._people = progress_of(connection, self._event), people_of(connection, self._event)
        self._find = SeedFinder(connection, self._event.entrants)

    def result(
        self, winner: str, loser: str, score: Score | None, *, walkover: bool, number: int | None, force: bool
    ) -> list[Decision]:
        """Record the match that two racers are to play, or else overrule the last that they played."""
        seed, other = self._seeds([winner, loser])
        match = self._match_of(seed, other, number)
        if seed in withdrawn(self._event):
            raise InputError(f"{winner!r} has withdrawn, and cannot win. First take that back with `event undo`.")
        for each in in_force(self._event):
            if each.kind == "result" and (each.match, {each.seed, each.opponent_seed}) == (match.match, {seed, other}):
                raise InputError(
                    f"Match {match.match} has a result by hand. First undo it: it is number {each.number}."
                )
        wins, losses = (None, None) if walkover and not score else self._final_score(match, score, walkover=walkover)
        facts = {"seed": seed, "opponent_seed": other, "match": match.match, "wins": wins, "losses": losses}
        added = self._add("result", facts | {"game_count": len(self._progress.games_of(match.match))})
        self._keep_finished_matches(force=force, but=match)
        return added

    def withdraw(self, names: Sequence[str]) -> list[Decision]:
        seeds, final = self._seeds(names), deciding_match(self._progress.matches)
        for name, seed in zip(names, seeds, strict=True):
            if seed in withdrawn(self._event):
                raise InputError(f"{name!r} has already withdrawn from {self._event.name}.")
            if final and final.winner_seed == seed and final.decided_by != "withdrawal":
                advice = "To give the final to their opponent, use `event result` with --walkover."
                raise InputError(f"{name!r} has already won {self._event.name}. {advice}")
        reached = {seed: match.match for match in self._progress.matches for seed in match.seeds}
        return self._add("withdrawal", *({"seed": seed, "match": reached[seed]} for seed in seeds))

    def substitute(self, old: str, new: str, *, allow_new: bool, force: bool) -> list[Decision]:
        """Give the seed of an entrant who has not played to another racer."""
        [seed], listed = self._seeds([old]), Listed(values.name(new), seed=1)
        self._require_unplayed(seed)
        if not listed.name:
            raise InputError("An entrant's name is empty.")
        seeding = seed_in_league(self._connection, self._league, [listed], allow_new=allow_new, by_points=False)
        if self._find(seeding.entrants[0].key):
            raise InputError(f"{new!r} is already an entrant of {self._event.name}.")
        added = self._add("replacement", {"seed": seed, "other": seeding.entrants[0]})
        self._keep_finished_matches(force=force)
        return added

    def set_aside(self, typed: Sequence[str]) -> list[Decision]:
        """Keep races out of this event alone. They count in the league as before."""
        races = dict.fromkeys(find_race(self._connection, self._league, each) for each in typed)
        for race in races:
            if any(each.race == race for each in in_force(self._event)):
                raise InputError(f"{race} is already set aside.")
            if all(game.race != race for game in self._progress.games):
                raise InputError(f"{race} is no game of {self._event.name}, so it needs no setting aside.")
        return self._add("set aside", *({"race": race} for race in races))

    def undo(self, number: int | None) -> list[Decision]:
        """Undo the decision with this number, or else all that the last command entered."""
        if not (standing := in_force(self._event)):
            raise InputError(f"{self._event.name} has nothing to undo.")
        latest = [each for each in standing if each.entered_at == standing[-1].entered_at]
        if not (chosen := latest if number is None else [each for each in standing if each.number == number]):
            numbers = ", ".join(str(each.number) for each in standing)
            raise InputError(f"{self._event.name} has no decision {number} in force. It has {numbers}.")
        for each in chosen:
            if each.seed and each.other:
                self._require_unplayed(each.seed)
                if later := [d for d in standing if d.number > each.number and each.seed in (d.seed, d.opponent_seed)]:
                    raise InputError(f"First undo {later[-1].number}, which is about the racer who was brought in.")
                if each.other.key and self._find(each.other.key):
                    raise InputError("The racer who was replaced has another seed now. First undo that replacement.")
            decisions.undo_decision(self._connection, self._event_id, each, self._now)
        return chosen

    def _seeds(self, names: Sequence[str]) -> list[int]:
        if self._event.rules.format == "pods":
            raise InputError(f"{self._event.name} is played in pods, which take their results from --results or races.")
        seeds = [
            require_seed(self._find, self._people, name, f"is not an entrant of {self._event.name}") for name in names
        ]
        if twice := [name for at, name in enumerate(names) if seeds[at] in seeds[:at]]:
            raise InputError(f"{twice[0]!r} is named twice.")
        return seeds

    def _match_of(self, seed: int, other: int, number: int | None) -> MatchRow:
        met = [each for each in self._progress.matches if {*each.seeds} == {seed, other}]
        if found := [each for each in met if number in (None, each.match)]:
            return found[-1]
        pair = f"{self._people[seed]['name']!r} and {self._people[other]['name']!r}"
        cause = f"match {number} is not theirs" if met else "the results so far do not bring them together"
        raise InputError(f"A result between {pair} fits no match: {cause}.")

    def _final_score(self, match: MatchRow, score: Score | None, *, walkover: bool) -> Score:
        if walkover:
            raise InputError("Give --score or --walkover, not both.")
        needed = wins_needed(best_of := self._event.rules.length_of(match.round))
        wins, losses = score or (1, 0)
        if wins == needed > losses:
            return wins, losses
        cause = f"A score of {wins}-{losses} fits no match: match" if score else "Match"
        advice = f"Give --score with the winner's games first, such as {needed}-0, or --walkover."
        raise InputError(f"{cause} {match.match} ({match.round}) is a best of {best_of}. {advice}")

    def _require_unplayed(self, seed: int) -> None:
        for match in (each for each in self._progress.matches if seed in each.seeds):
            if self._progress.games_of(match.match) or match.decided_by in ("hand", "walkover"):
                raise InputError(f"{self._people[seed]['name']} has played in match {match.match}, and so must stay.")

    def _add(self, kind: DecisionKind, *facts: dict[str, Any]) -> list[Decision]:
        first = max((each.number for each in self._event.decisions), default=0) + 1
        added = [Decision(number, kind, self._now, **each) for number, each in enumerate(facts, first)]
        decisions.add_decisions(self._connection, self._event_id, added)
        return added

    def _keep_finished_matches(self, *, force: bool, but: MatchRow | None = None) -> None:
        after = progress_of(self._connection, events.load_event(self._connection, self._event_id))
        before = replace(self._progress, matches=[each for each in self._progress.matches if each is not but])
        if not force and (problem := undone_matches(before, after, self._people)):
            raise InputError(f"That {problem}. To go ahead all the same, add --force.")
