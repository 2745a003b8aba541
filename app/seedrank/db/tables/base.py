"""Provides shorthand for declaring tables."""

from typing import Any

from sqlalchemy import Column, DateTime, ForeignKey, MetaData, Text

metadata = MetaData(
    schema="store",
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "fk": "%(table_name)s_%(column_0_name)s_fkey",
        "ix": "%(table_name)s_%(column_0_N_name)s_index",
        "ck": "%(table_name)s_%(constraint_name)s",
    },
)
Moment = DateTime(timezone=True)


def keys(*names: str) -> list[Column[Any]]:
    return [Column(name, Text, primary_key=True) for name in names]


def required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


def reference(name: str, target: str, kind: Any = Text, on_delete: str = "CASCADE", **options: Any) -> Column[Any]:
    return Column(name, kind, ForeignKey(f"store.{target}", ondelete=on_delete), **options)


def league_key() -> Column[Any]:
    return reference("league", "leagues.name", primary_key=True)


def racer_reference(on_delete: str = "CASCADE", **options: Any) -> Column[Any]:
    """Declare a column of racers' ids. Ids stand only in foreign keys, so changing one key erases it everywhere."""
    return reference("racer_id", "racers.id", on_delete=on_delete, **options)
