"""Reads and writes many rows at once, and gives rows new keys."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

import psycopg
from psycopg import sql
from sqlalchemy import (
    ARRAY,
    Column,
    ColumnElement,
    Connection,
    Executable,
    Table,
    Text,
    any_,
    bindparam,
    func,
    literal,
    select,
    text,
)
from sqlalchemy.dialects.postgresql import insert

from seedrank.core.records import Row
from seedrank.db.tables import metadata


def driver(connection: Connection) -> psycopg.Connection[Any]:
    return cast(psycopg.Connection[Any], connection.connection.driver_connection)


def copy_rows(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]], **shared: Any) -> None:
    """Insert rows that have the same keys, each with the `shared` values too. NaN becomes null."""
    if not rows:
        return
    names, constants = list(rows[0]), list(shared.values())
    columns = sql.SQL(", ").join(map(sql.Identifier, [*names, *shared]))
    statement = sql.SQL("COPY {} ({}) FROM STDIN").format(sql.Identifier("store", table.name), columns)
    with driver(connection).cursor() as cursor, cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row([*map(_copyable, map(row.get, names)), *constants])


def _copyable(value: Any) -> Any:
    # The lists here hold numbers, which psycopg would inspect and escape one by one.
    if type(value) in (list, array):
        return "{" + ("%.17g," * len(value) % tuple(value))[:-1] + "}"
    return value if value == value else None


def replace_rows(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]], **scope: Any) -> None:
    """Replace the table's rows that have the values in `scope`."""
    connection.execute(table.delete().where(*(table.c[name] == value for name, value in scope.items())))
    copy_rows(connection, table, rows, **scope)


def upsert(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert rows, or set the given columns of those that exist."""
    if rows:
        statement = insert(table)
        changes = {name: statement.excluded[name] for name in rows[0]}
        connection.execute(statement.on_conflict_do_update(constraint=table.primary_key, set_=changes), list(rows))


def set_each(connection: Connection, column: Column[Any], values: Mapping[str, object]) -> None:
    """Set a column to the values, which are given by primary key."""
    [key] = column.table.primary_key
    if rows := [{"key": each, "value": value} for each, value in values.items()]:
        connection.execute(
            column.table.update().where(key == bindparam("key")).values({column: bindparam("value")}), rows
        )


def analyze_grown_tables(connection: Connection) -> None:
    """Analyse the tables that have grown, which the planner would take for small until autovacuum comes."""
    grown = """SELECT oid::regclass::text FROM pg_class WHERE relnamespace = 'store'::regnamespace AND relkind = 'r'
               AND pg_relation_size(oid) / current_setting('block_size')::int > 3 * relpages"""
    if tables := connection.scalars(text(grown)).all():
        connection.execute(text(f"ANALYZE (SKIP_LOCKED) {', '.join(tables)}"))


def is_any(column: ColumnElement[Any], values: Iterable[str]) -> ColumnElement[bool]:
    """Test whether the column is among the values. Unlike IN, this takes one parameter however many there are."""
    return column == any_(literal(list(values), ARRAY(Text)))


def query(connection: Connection, statement: str | Executable, **parameters: Any) -> list[Row]:
    executable = text(statement) if isinstance(statement, str) else statement
    return [dict(row) for row in connection.execute(executable, parameters).mappings()]


def first_row(connection: Connection, statement: str | Executable, **parameters: Any) -> Row | None:
    return next(iter(query(connection, statement, **parameters)), None)


def change_keys(connection: Connection, table: Table, changes: Mapping[str, Row]) -> None:
    """Give rows new keys that are not in use. `changes` maps each old key to the new key and any other new values."""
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
