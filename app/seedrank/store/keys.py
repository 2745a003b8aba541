"""Gives rows new primary keys, along with everything that refers to them."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import ARRAY, Column, ColumnElement, Connection, Table, Text, func, literal, select

from seedrank.records import Row
from seedrank.store.bulk import is_any
from seedrank.store.tables import metadata


def change_keys(connection: Connection, table: Table, changes: Mapping[str, Row]) -> None:
    """`changes` gives, by old key, the new key and any other new values. No new key may be in use."""
    if not changes:
        return
    [key] = table.primary_key
    rows = connection.execute(select(table).where(is_any(key, changes))).mappings()
    connection.execute(table.insert(), [{**row, **changes[row[key.name]]} for row in rows])
    new_keys = {old: values[key.name] for old, values in changes.items()}
    for reference in (each for other in metadata.tables.values() for each in other.foreign_keys):
        if reference.column is key:
            replace_values(connection, reference.parent, new_keys)
    connection.execute(table.delete().where(is_any(key, changes)))


def replace_values(
    connection: Connection, column: Column[Any], new_values: Mapping[str, str], *where: ColumnElement[bool]
) -> None:
    arrays = (literal(list(side), ARRAY(Text)) for side in (new_values, new_values.values()))
    pairs = func.unnest(*arrays).table_valued("was", "becomes").render_derived()
    connection.execute(column.table.update().where(column == pairs.c.was, *where).values({column: pairs.c.becomes}))
