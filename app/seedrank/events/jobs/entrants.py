"""Makes an event from what a command gives: who its entrants are, their seeding and the source of its results."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TypedDict

from sqlalchemy import Connection

from seedrank.core.clock import now
from seedrank.core.errors import InputError
from seedrank.core.records import ANONYMOUS, Racer, Row, fold
from seedrank.db.queries import fits
from seedrank.db.queries.accounts import load_accounts
from seedrank.db.queries.analyses import shown_names
from seedrank.db.queries.newcomers import Bearers
from seedrank.db.queries.races import load_races, named
from seedrank.events.brackets.progress import bracket_progress, length_in_doubt
from seedrank.events.decisions import withdrawn
from seedrank.events.files.contests import Listed, read_grouped, read_listed
from seedrank.events.jobs.points import prepare_seeding
from seedrank.events.outlook import placings
from seedrank.events.pods.rules import check_entrants
from seedrank.events.queries import points
from seedrank.events.records import Entrant, Event, Game, Progress, Rules, Source
from seedrank.events.seeding import Seeding, seed_entrants
from seedrank.imports.files import values
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.analyses import RaceChoice
from seedrank.leagues.jobs.lookup import directory, find_race, require_fit
from seedrank.leagues.league import League
from seedrank.leagues.names import Directory

_ADVICE = "To enter a newcomer, add --allow-new."


def seed_in_league(
    connection: Connection, league: League, listed: Sequence[Listed], *, allow_new: bool, by_points: bool
) -> Seeding:
    """Find the listed names among a league's racers, and seed them with its points and skills."""
    if by_points and not league.points:
        raise InputError(f"--seeding points needs a points table, and {league.name} has none. See `seedrank points`.")
    ranks = {row["racer_id"]: row["rank"] for row in points.standings(connection, league.name)} if by_points else None
    needs_fit = not (by_points or all(each.seed or each.rating is not None for each in listed))
    fit = require_fit(connection, league) if needs_fit else fits.current_fit(connection, league.name)
    skills = fits.load_skills(connection, fits.first_alike(connection, fit)["id"]) if fit else {}
    racers = directory(connection, league)
    withheld = Bearers(each for each in load_accounts(connection, league.name).values() if each.withheld)
    entered: dict[Entrant, Listed] = {}
    for each in listed:
        if racer := racers.find(each.name):
            if fit and not (allow_new or racer.id in skills or racer.id in (ranks or ())):
                raise InputError(f"{racer.name} has no race in the current fit of {league.name}. {_ADVICE}")
            entrant = Entrant(racer.id)
        elif len(people := withheld(each.name)) > 1:
            raise InputError(f"{each.name!r} could be several hidden racers. Give the id.")
        elif people:
            entrant = Entrant(min(people))
        else:
            entrant = Entrant(None, each.name.strip()) if allow_new else Entrant(racers.require(each.name, _ADVICE).id)
        if any(fold(entrant.key) == fold(other.key) for other in entered) if entrant.newcomer else entrant in entered:
            raise InputError(f"{each.name!r} is named twice.")
        entered[entrant] = each
    return seed_entrants(entered, ranks, skills)


class SeedFinder:
    """Finds the seed of the entrant whom a typed name means. Namesakes outside the event are no obstacle."""

    def __init__(self, connection: Connection | None, entrants: Sequence[Entrant]) -> None:
        seeded = list(enumerate(entrants, 1))
        self._newcomers = {fold(each.newcomer): seed for seed, each in seeded if each.newcomer}
        self._seeds = {each.racer_id: seed for seed, each in reversed(seeded) if each.racer_id}
        accounts = load_accounts(connection).values() if connection else ()
        self._bearers = Bearers(each for each in accounts if each.person in self._seeds)

    def __call__(self, typed: str) -> int | None:
        if seed := self._newcomers.get(fold(typed)):
            return seed
        if len(people := self._bearers(typed)) > 1:
            raise InputError(f"{typed!r} could be several entrants. Give the full name or the id.")
        return self._seeds[min(people)] if people else None


@dataclass(frozen=True)
class EventSources:
    """These say where an event's entrants and results are. With a `name`, only the first command needs entrants."""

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
        tidy = [replace(each, name=values.name(each.name)) for each in listed]
        if not all(each.name for each in tidy):
            raise InputError("An entrant's name is empty.")
        return tidy


class Person(TypedDict):
    racer_id: str | None
    name: str


People = Mapping[int, Person]


def people_of(connection: Connection | None, event: Event) -> People:
    """Return the entrants as they may be shown, by seed."""
    shown = shown_names(connection) if connection else {}
    return {
        seed: Person(racer_id=each.racer_id, name=shown[each.racer_id])
        if each.racer_id in shown
        else Person(racer_id=None, name=each.newcomer or ANONYMOUS)
        for seed, each in enumerate(event.entrants, 1)
    }


def placed(progress: Progress, people: People) -> list[Row]:
    """Return the JSON of an event's placings, which is empty while its title is open."""
    gone, places = withdrawn(progress.event), placings(progress.matches).items()
    return [{"place": place, "seed": seed, **people[seed], "withdrawn": seed in gone} for seed, place in places]


def require_seed(find: SeedFinder, people: People, name: str, problem: str) -> int:
    """Return an entrant's seed, or raise InputError with the `problem` and any close name that may be shown."""
    if seed := find(name):
        return seed
    known = Directory(Racer(each["name"], each["name"]) for each in people.values() if each["name"] != ANONYMOUS)
    raise InputError(f"{name!r} {problem}. {known.suggestion(name)}".strip())


@contextmanager
def reading(
    context: Context, sources: EventSources, *, needed: bool
) -> Iterator[tuple[Connection | None, League | None]]:
    """Yield a connection and the league if they are `needed`. With files alone, no database is touched."""
    if needed:
        if sources.by_points:
            prepare_seeding(context, sources.league)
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
    connection: Connection | None, league: League | None, sources: EventSources, rules: Callable[[int], Rules]
) -> tuple[Event, list[float]]:
    """Return a new event, and its entrants' Elo ratings. `rules` gives those for a number of entrants."""
    check_entrants(len(listed := sources.listed()))
    chosen = rules(len(listed))
    if connection and league:
        seeding = seed_in_league(connection, league, listed, allow_new=sources.allow_new, by_points=sources.by_points)
    else:
        seeding = seed_entrants({Entrant(None, each.name): each for each in listed}, None, None)
    event = Event(league.name if league else None, sources.name, chosen, seeding.entrants, seeding.by, Source("file"))
    return with_results(connection, league, event, sources), seeding.ratings


def with_results(connection: Connection | None, league: League | None, event: Event, sources: EventSources) -> Event:
    """Return the event with the file or the races that were given as its source, or unchanged if none were."""
    if choice := sources.races:
        assert connection
        names = [find_race(connection, league, name) for name in choice.names]
        if event.rules.format != "pods" and (teams := [r for r in load_races(connection, named(names)) if r.team_race]):
            raise InputError(f"{teams[0].name} fits no match: it is a team race.")
        # Closing an event with --until must not let in the races from before it.
        since = choice.since or (None if names else event.source.since)
        return replace(event, source=Source("races" if names else "rooms", (), names, since, choice.until))
    if not (path := sources.results_file):
        return event
    rows = read_grouped(path, now(), series=event.rules.format != "pods")
    contests = [contest for row in rows for contest in row]
    find, people = SeedFinder(connection, event.entrants), people_of(connection, event)
    problem = f"has a result in {path.name} but is not an entrant"
    typed = dict.fromkeys(name for contest in contests for name in contest)
    seeds = {name: require_seed(find, people, name, problem) for name in typed}
    results = [{seeds[name]: place for name, place in contest.items()} for contest in contests]
    for contest, result in zip(contests, results, strict=True):
        if len(result) < len(contest):
            raise InputError(f"A result in {path.name} names one entrant twice, among {', '.join(map(repr, contest))}.")
    if event.rules.format == "double":
        _refuse_long_scores(bracket_progress(event, list(map(Game, results))), list(map(len, rows)), people, path.name)
    return replace(event, source=Source("file", results))


def _refuse_long_scores(progress: Progress, games_by_row: Sequence[int], people: People, file: str) -> None:
    """Refuse a row whose games run on into the same pair's next match, as a grand final's would into its reset."""
    for first, end in pairwise(accumulate(games_by_row, initial=0)):
        numbers = [progress.taken_by[position] for position in range(first, end) if position in progress.taken_by]
        if len(set(numbers)) > 1:
            match = progress.matches[numbers[0] - 1]
            pair = " and ".join(repr(people[seed]["name"]) for seed in match.seeds)
            length = f"match {match.match} ({match.round}) is a best of {progress.event.rules.length_of(match.round)}"
            advice = "Give each match a row of its own, or check --best-of."
            raise InputError(f"A score in {file}, between {pair}, has too many games: {length}. {advice}")


def check_results(progress: Progress, people: People, sources: EventSources) -> None:
    """Refuse a result that was given one by one and fits no match. Other rooms of the league may be practice."""
    source, raced = progress.event.source, {game.race for game in progress.games}
    if sources.races.names and (missing := [name for name in source.races if name not in raced]):
        raise InputError(f"{missing[0]} fits no match: it has no two entrants, or it is excluded or outside the dates.")
    if not (progress.unused and (sources.results_file or sources.races.names)):
        return
    game = progress.unused[0]
    where = game.race or f"A result in {sources.results_file and sources.results_file.name}"
    names = [repr(people[seed]["name"]) for seed in game.result]
    met = [match for match in progress.matches if {match.seed, match.opponent_seed} == set(game.result)]
    if len(names) != 2:
        raise InputError(f"{where} fits no match: it is among {', '.join(names[:4])}, and a game is between two.")
    cause = "their match is already decided" if met else "the results before it do not bring them together"
    if doubt := length_in_doubt(progress):
        cause += f". {doubt.removesuffix('.')}"
    elif met and (rules := progress.event.rules).format != "pods":
        length = f"Match {met[-1].match} ({met[-1].round}) is a best of {rules.length_of(met[-1].round)}"
        cause += f". {length}: check their score, and --best-of"
    if progress.kept and progress.played_on and not met:
        cause += ". The top four are kept while one of their games counts: to choose again, first give the pods alone"
    raise InputError(f"{where}, between {' and '.join(names)}, fits no match: {cause}.")
