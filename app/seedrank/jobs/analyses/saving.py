"""Stores an analysis's answer, with what it rests on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from seedrank.jobs.analyses.stored import RaceChoice
from seedrank.jobs.context import Context
from seedrank.jobs.lookup import find_race
from seedrank.records import Row
from seedrank.store import analyses
from seedrank.store.bases import Basis, save_basis


def save(context: Context, basis: Basis, tables: Mapping[str, Sequence[Row]], **scope: str | None) -> None:
    with context.database.changing() as connection:
        analyses.save_answer(connection, tables, league=basis.leagues[0], **scope)
        save_basis(connection, basis)


def narrowed(context: Context, basis: Basis, choice: RaceChoice) -> Basis:
    with context.reading(basis.leagues[0]) as (connection, league):
        names = [find_race(connection, league, name) for name in choice.names]
    return replace(basis, races=names, since=choice.since, until=choice.until)
