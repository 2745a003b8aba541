"""Reads the text of seedrank.toml."""

import difflib
import tomllib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from seedrank.core.errors import InputError
from seedrank.core.records import fold
from seedrank.leagues.league import BUILT_IN, MAIN, League, LeaguePriors
from seedrank.leagues.points import Points
from seedrank.leagues.seed_rule import Strict
from seedrank.leagues.sheet import Sheet
from seedrank.leagues.slips import slips

_NOT_INHERITED = {"name", "since", "until", "history_from", "schedule", "sheet", "reveal_at", "races", "info"}


class _File(Strict):
    default_league: str | None = None
    leagues: dict[str, dict[str, Any]] = {}  # noqa: RUF012


@dataclass(frozen=True)
class Config:
    """A configuration holds the leagues that the file names. If it names none, the built-in one applies."""

    named: tuple[League, ...] = ()
    default_league: str | None = None
    built_in: League = BUILT_IN

    @property
    def leagues(self) -> tuple[League, ...]:
        return self.named or (self.built_in,)

    def in_order(self, leagues: Iterable[League]) -> list[League]:
        """Return the leagues with the default one first."""
        return sorted(leagues, key=lambda league: league.name != (self.default_league or MAIN))

    def serves(self, league: League, stored: Mapping[str, League]) -> bool:
        """Say whether the league is served, which it is if the configuration names it or an import made it."""
        is_named = any(each.name == league.name for each in self.leagues)
        return is_named or not (league.category or lost_its_history(league, stored))


def lost_its_history(league: League, known: Mapping[str, League]) -> bool:
    history = known.get(league.history_from or "")
    return bool(league.history_from and (not history or history.category != league.category))


def parse_config(text: str, file: str, stored: Collection[str] = ()) -> Config:
    """Parse and check the text. A name that differs from a stored league's only in case takes its spelling."""
    try:
        content = _File.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{file} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise _explained(error, file, ()) from None
    unclaimed = [name for name in stored if name not in content.leagues]
    tables: dict[str, dict[str, Any]] = {}
    for name, table in content.leagues.items():
        tables[name if name in stored else _spelt_as([each for each in unclaimed if each not in tables], name)] = table
    names = [*tables, *stored, MAIN]
    for table in tables.values():
        if isinstance(source := table.get("history_from"), str):
            table["history_from"] = _spelt_as(names, source)
    default = content.default_league and _spelt_as(names, content.default_league)
    default = default or (next(iter(tables)) if tables and MAIN not in tables else None)
    if any(table.get("history_from") == MAIN for table in tables.values()):
        tables = {MAIN: {}, **tables}
    leagues: dict[str, League] = {}
    for name in sorted(tables, key=lambda name: "history_from" in tables[name]):
        if "name" in tables[name]:
            raise InputError(f"{file}: unknown key leagues.{name}.name. A league is named by its heading.")
        for key, slip in slips(tables[name]):
            raise InputError(f"{file}: leagues.{name}.{key}: {slip}.")
        try:
            leagues[name] = League(name=name, **(_inherited(name, tables, leagues, file) | tables[name]))
        except ValidationError as error:
            raise _explained(error, file, ("leagues", name)) from None
    return Config(tuple(leagues.values()), default)


def _spelt_as(names: Collection[str], name: str) -> str:
    return name if name in names else next((each for each in names if fold(each) == fold(name)), name)


def _inherited(name: str, tables: dict[str, dict[str, Any]], leagues: dict[str, League], file: str) -> dict[str, Any]:
    """Return the settings that a season takes from its history's league, or `main` from the built-in one."""
    parent = None
    if isinstance(source := tables[name].get("history_from"), str):
        if "history_from" in tables.get(source, {}):
            raise InputError(f"{file}: leagues.{name}.history_from names {source!r}, which is a season itself.")
        parent = leagues.get(source)
    elif name == MAIN and tables[name].get("category", BUILT_IN.category) == BUILT_IN.category:
        parent = BUILT_IN
    if not parent:
        return {}
    picked = {} if {"races", "info"} & tables[name].keys() else {"races": parent.races, "info": parent.info}
    return parent.model_dump(exclude=_NOT_INHERITED) | picked | {"points": parent.points}


def _explained(error: ValidationError, file: str, within: tuple[str, ...]) -> InputError:
    problem = next((each for each in error.errors() if each["type"] == "extra_forbidden"), error.errors()[0])
    key = ".".join(map(str, (*within, *problem["loc"])))
    if problem["type"] != "extra_forbidden":
        return InputError(f"{file}: {key}: {problem['msg'].removeprefix('Value error, ')}.")
    tables = (Points,) if problem["loc"][:-1] == ("points",) else (_File, League, LeaguePriors, Sheet, Points)
    known = {name for table in tables for name in table.model_fields} - {problem["loc"][-1]}
    if problem["loc"][:-1] == ("points",) and problem["loc"][-1] in League.model_fields:
        return InputError(f"{file}: unknown key {key}. Move it under the league's own heading.")
    if len(problem["loc"]) == 1 and within and problem["loc"][0] in Points.model_fields:
        return InputError(f"{file}: unknown key {key}. Move it under the heading of the league's points.")
    close = difflib.get_close_matches(str(problem["loc"][-1]).lower(), known, 1)
    return InputError(f"{file}: unknown key {key}. " + (f"Did you mean {close[0]}?" if close else "Remove or move it."))
