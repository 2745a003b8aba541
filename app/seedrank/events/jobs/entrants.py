"""An event as a command describes it: who is in it, how they are seeded and where its results come from."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypedDict

from sqlalchemy import Connection

from seedrank.core.clock import now
from seedrank.core.errors import InputError
from seedrank.core.records import ANONYMOUS, Racer
from seedrank.db.queries.analyses import shown_names
from seedrank.events.files.contests import Listed, read_contests, read_listed
from seedrank.events.jobs.entry_list import SeedFinder, seed_as_listed, seed_in_league
from seedrank.events.jobs.points import adopt_points_rule
from seedrank.events.jobs.progress import Progress
from seedrank.events.pods.rules import check_entrants
from seedrank.events.queries.events import Entrant, Event, Rules, Source
from seedrank.imports.files import values
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.analyses import RaceChoice
from seedrank.leagues.jobs.lookup import find_race
from seedrank.leagues.league import League
from seedrank.leagues.names import Directory


@dataclass(frozen=True)
class EventSources:
    """With a `name` the event is stored, and from then on needs no entrants."""

    names: Sequence[str] = ()
    entrants_file: Path | None = None
    results_file: Path | None = None
    races: RaceChoice = field(default_factory=RaceChoice)
    league: str | None = None
    allow_new: bool = False
    name: str | None = None
    by_points: bool = False

    def __post_init__(self) -> None:
        if (self.names and self.entrants_file) or not (self.names or self.entrants_file or self.name):
            raise InputError("Name the entrants, or give --entrants FILE, but not both.")
        if self.results_file and self.races:
            raise InputError("Give the results as a file or as stored races, not both.")

    @property
    def needs_league(self) -> bool:
        return bool(self.names or self.races or self.league or self.name or self.by_points)

    def listed(self) -> list[Listed]:
        listed = read_listed(self.entrants_file) if self.entrants_file else map(Listed, self.names)
        named = [replace(each, name=values.name(each.name)) for each in listed]
        if not all(each.name for each in named):
            raise InputError("An entrant's name is empty.")
        return named


class Person(TypedDict):
    racer_id: str | None
    name: str


class People:
    """Entrants as they are shown, by seed."""

    def __init__(self, connection: Connection | None, entrants: Sequence[Entrant]) -> None:
        self._entrants = entrants
        self._shown: Mapping[str | None, str] = dict(shown_names(connection).items()) if connection else {}

    def __getitem__(self, seed: int) -> Person:
        entrant = self._entrants[seed - 1]
        if name := self._shown.get(entrant.racer_id):
            return {"racer_id": entrant.racer_id, "name": name}
        return {"racer_id": None, "name": entrant.newcomer or ANONYMOUS}

    def suggestion(self, typed: str) -> str:
        names = (self[seed]["name"] for seed in range(1, len(self._entrants) + 1))
        return Directory(Racer(name, name) for name in names if name != ANONYMOUS).suggestion(typed)


@contextmanager
def reading(
    context: Context, sources: EventSources, *, needed: bool
) -> Iterator[tuple[Connection | None, League | None]]:
    """With files alone, no database is touched."""
    if needed:
        if sources.by_points:
            adopt_points_rule(context, sources.league)
        with context.reading(sources.league) as opened:
            yield opened
    else:
        yield None, None


def default_league(context: Context, connection: Connection) -> League | None:
    """Return the league that a command takes without --league, or None if no stored league is the default."""
    try:
        return context.league(connection, None)
    except InputError:
        return None


def enter(
    connection: Connection | None, league: League | None, sources: EventSources, rules: Rules
) -> tuple[Event, list[float]]:
    """A new event, and its entrants' Elo ratings."""
    check_entrants(len(listed := sources.listed()))
    if connection and league:
        seeding = seed_in_league(connection, league, listed, allow_new=sources.allow_new, by_points=sources.by_points)
    else:
        seeding = seed_as_listed(listed)
    event = Event(league.name if league else None, sources.name, rules, seeding.entrants, seeding.by, Source("file"))
    return with_results(connection, league, event, sources), seeding.ratings


def with_results(connection: Connection | None, league: League | None, event: Event, sources: EventSources) -> Event:
    """From the file or the races given, if any are."""
    if choice := sources.races:
        assert connection
        names = [find_race(connection, league, name) for name in choice.names]
        # Closing an event with --until must not let in the races from before it.
        since = choice.since or (None if names else event.source.since)
        return replace(event, source=Source("races" if names else "rooms", (), names, since, choice.until))
    if not (path := sources.results_file):
        return event
    contests = read_contests(path, now(), series=event.rules.format != "pods")
    find, seeds = SeedFinder(connection, event.entrants), dict[str, int]()
    for name in dict.fromkeys(name for contest in contests for name in contest):
        if not (seed := find(name)):
            advice = People(connection, event.entrants).suggestion(name)
            raise InputError(f"{name!r} has a result in {path.name} but is not an entrant. {advice}".strip())
        seeds[name] = seed
    results = [{seeds[name]: place for name, place in contest.items()} for contest in contests]
    for contest, result in zip(contests, results, strict=True):
        if len(result) < len(contest):
            raise InputError(f"A result in {path.name} names one entrant twice, among {', '.join(map(repr, contest))}.")
    return replace(event, source=Source("file", results))


def check_results(progress: Progress, people: People, sources: EventSources) -> None:
    """Results that were given one by one must all fit. Other rooms of the league may be practice."""
    source, raced = progress.event.source, {game.race for game in progress.games}
    if sources.races.names and (missing := [name for name in source.races if name not in raced]):
        raise InputError(f"{missing[0]} fits no match: it has no two entrants, or it is excluded or outside the dates.")
    if not (progress.unused and (sources.results_file or sources.races.names)):
        return
    game = progress.unused[0]
    where = game.race or f"A result in {sources.results_file and sources.results_file.name}"
    names = [repr(people[seed]["name"]) for seed in game.result]
    met = any({match.seed, match.opponent_seed} == set(game.result) for match in progress.matches)
    if len(names) != 2:
        raise InputError(f"{where} fits no match: it is among {', '.join(names[:4])}, and a game is between two.")
    cause = "their match is already decided" if met else "the results before it do not bring them together"
    if progress.kept and progress.played_on and not met:
        cause += ". The top four are kept while one of their games counts: to choose again, first give the pods alone"
    raise InputError(f"{where}, between {' and '.join(names)}, fits no match: {cause}.")
