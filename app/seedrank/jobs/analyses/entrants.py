"""Who is in an event, how they are seeded and what they have played, from files or from a league."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from sqlalchemy import Connection

from seedrank.analyses.event.pairings import Beliefs
from seedrank.analyses.event.pods import check_entrants
from seedrank.clock import now
from seedrank.errors import InputError
from seedrank.jobs.analyses.stored import RaceChoice, stored_contests
from seedrank.jobs.context import Context
from seedrank.jobs.fits.draws import forecast_draws
from seedrank.jobs.lookup import directory, require_fit
from seedrank.leagues.league import League
from seedrank.model.interface import Lineup, Outcomes
from seedrank.model.models import model_named
from seedrank.records import Row
from seedrank.sources.files.contests import Contest, among, read_contests, read_rated_entrants
from seedrank.sources.files.values import Spellings
from seedrank.store import analyses, reads


@dataclass(frozen=True)
class EventSources:
    names: Sequence[str] = ()
    entrants_file: Path | None = None
    results_file: Path | None = None
    races: RaceChoice = field(default_factory=RaceChoice)
    league: str | None = None
    allow_new: bool = False

    def __post_init__(self) -> None:
        if bool(self.names) == bool(self.entrants_file):
            raise InputError("Name the entrants, or give --entrants FILE, but not both.")
        if self.results_file and self.races:
            raise InputError("Give the results as a file or as stored races, not both.")

    @property
    def needs_league(self) -> bool:
        return bool(self.names or self.races or self.league)


@dataclass(frozen=True)
class Entrants:
    """`seeding` is best first, and `beliefs` and `outcomes` follow it. It holds ids, and names for others."""

    seeding: list[str]
    beliefs: Beliefs
    played: list[Contest]
    shown: Mapping[str, str] = field(default_factory=dict)
    fit: Row | None = None
    outcomes: Outcomes | None = None


def of_files(sources: EventSources) -> Entrants:
    """Seeded by rating, or without ratings as listed."""
    assert sources.entrants_file
    ratings, spellings = read_rated_entrants(sources.entrants_file), Spellings()
    check_entrants(len(ratings))
    seeding = sorted(map(spellings, ratings), key=lambda name: -(ratings[name] or 0))
    played = _from_file(sources.results_file, seeding, spellings)
    return Entrants(seeding, Beliefs.of_ratings([ratings[name] or 0 for name in seeding]), played)


def of_league(context: Context, sources: EventSources) -> Entrants:
    """Seeded by a `rating` column if there is one, else by skill in the current fit, with newcomers last."""
    ratings = read_rated_entrants(sources.entrants_file) if sources.entrants_file else {}
    typed = list(ratings or sources.names)
    check_entrants(len(typed))
    with context.reading(sources.league) as (connection, league):
        fit, shown = require_fit(connection, league), analyses.shown_names(connection)
        skill = {row["racer_id"]: row["skill"] for row in reads.leaderboard(connection, league.name)}
        key_of = _resolver(connection, league, skill, sources.allow_new)
        merit: dict[str, float] = {}
        for name in typed:
            if (key := key_of(name)) in merit:
                raise InputError(f"{name!r} is named twice.")
            merit[key] = skill.get(key, -np.inf) if (rating := ratings.get(name)) is None else rating
        seeding = sorted(merit, key=lambda key: -merit[key])
        outcomes = _outcomes(connection, fit, seeding)
        played = among(stored_contests(connection, league, sources.races), merit) if sources.races else []
    played += _from_file(sources.results_file, seeding, key_of)
    return Entrants(seeding, Beliefs.of_fit(outcomes), played, shown, fit, outcomes)


def _resolver(
    connection: Connection, league: League, rated: Mapping[str, float], allow_new: bool
) -> Callable[[str], str]:
    racers, newcomers = directory(connection, league), Spellings()
    advice = "To enter a newcomer, add --allow-new."

    def key_of(name: str) -> str:
        racer = racers.find(name) if allow_new else racers.require(name, advice)
        if racer and not (allow_new or racer.id in rated):
            raise InputError(f"{racer.name} has no race in the current fit of {league.name}. {advice}")
        return racer.id if racer else newcomers(name.strip())

    return key_of


def _outcomes(connection: Connection, fit: Row, seeding: Sequence[str]) -> Outcomes:
    """Of one-on-one races on a new seed."""
    draws = forecast_draws(connection, fit, seeding)
    lineup = Lineup.of_race(seeding, fit["version"], fit["as_of"].timestamp(), field_size=2)
    return model_named(fit["model"]).outcomes(draws, lineup, np.random.default_rng(0))


def _from_file(path: Path | None, seeding: Sequence[str], key_of: Callable[[str], str]) -> list[Contest]:
    if not path:
        return []
    contests = read_contests(path, now())
    keys = {name: key_of(name) for name in dict.fromkeys(name for contest in contests for name in contest)}
    if strangers := [name for name, key in keys.items() if key not in seeding]:
        raise InputError(f"{strangers[0]!r} has a result in {path.name} but is not an entrant.")
    return [{keys[name]: place for name, place in contest.items()} for contest in contests]
