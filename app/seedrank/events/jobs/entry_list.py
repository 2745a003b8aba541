"""Who the names in a list of entrants are, and their order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf

from sqlalchemy import Connection

from seedrank.core.errors import InputError
from seedrank.core.records import Row, fold
from seedrank.db.queries import fits
from seedrank.db.queries.accounts import load_accounts
from seedrank.db.queries.newcomers import Bearers
from seedrank.events.close_places import order_determined, too_close
from seedrank.events.files.contests import Listed
from seedrank.events.queries import points
from seedrank.events.queries.events import Entrant, SeededBy
from seedrank.leagues.jobs.lookup import directory, require_fit
from seedrank.leagues.league import League

_ADVICE = "To enter a newcomer, add --allow-new."


@dataclass(frozen=True)
class Seeding:
    """Best first. `ratings` follows the entrants, and is all zeros if the list has none."""

    entrants: list[Entrant]
    by: SeededBy
    ratings: list[float]


def seed_as_listed(listed: Sequence[Listed]) -> Seeding:
    """With no league: by the list's seeds, then by its ratings, then in its order."""
    return _seeded({Entrant(None, each.name): each for each in listed}, None, None)


def seed_in_league(
    connection: Connection, league: League, listed: Sequence[Listed], *, allow_new: bool, by_points: bool
) -> Seeding:
    """By the list's seeds, then by points if asked, then by its ratings or else by skill. Newcomers come last."""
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
    return _seeded(entered, ranks, skills)


def _seeded(
    entered: Mapping[Entrant, Listed], ranks: Mapping[str, int] | None, skills: Mapping[str, Row] | None
) -> Seeding:
    def skill(entrant: Entrant) -> Row | None:
        return (skills or {}).get(entrant.racer_id or "")

    def given(entrant: Entrant) -> tuple[float, float, float]:
        each, rank = entered[entrant], (ranks or {}).get(entrant.racer_id or "", inf)
        return each.seed or inf, rank, inf if each.rating is None else -each.rating

    def close(one: Entrant, other: Entrant) -> bool:
        """The first thing that either of them has decides, so level points are level whatever the skills."""
        deciding = [(a, b) for a, b in zip(given(one), given(other), strict=True) if min(a, b) < inf]
        return deciding[0][0] == deciding[0][1] if deciding else too_close(skill(one), skill(other))

    # Level points go by skill, then by name as in the table.
    listed = list(entered) if ranks is None else sorted(entered, key=lambda each: fold(entered[each].name))
    order = sorted(listed, key=lambda each: (given(each), -row["skill"] if (row := skill(each)) else inf))
    marks = order_determined([close(*pair) for pair in pairwise(order)])
    by = _by(entered[order[0]], ranks, skills)
    entrants = [replace(each, order_determined=mark or by == "list") for each, mark in zip(order, marks, strict=True)]
    return Seeding(entrants, by, [entered[each].rating or 0 for each in order])


def _by(first: Listed, ranks: object, skills: object) -> SeededBy:
    if first.seed or ranks is not None:
        return "file" if first.seed else "points"
    return "rating" if first.rating is not None else "list" if skills is None else "skill"


class SeedFinder:
    """The seed of the entrant whom a typed name means. Only entrants are searched, so others' names are no obstacle."""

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
