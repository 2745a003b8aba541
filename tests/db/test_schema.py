import re
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from seedrank.db import schema, views
from seedrank.db.tables import metadata

PINNED = Path(__file__).with_name("views.txt")
COLUMNS = """
    SELECT c.relname AS view, a.attname AS name, format_type(a.atttypid, a.atttypmod) AS type,
           obj_description(c.oid) AS view_comment, col_description(c.oid, a.attnum) AS comment
    FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
    WHERE c.relnamespace = 'dashboard'::regnamespace AND c.relkind = 'v' ORDER BY c.relname, a.attnum"""


def test_migrations_make_exactly_the_declared_tables(empty):
    with empty.context.database.transaction() as connection:
        connection.exec_driver_sql("SET LOCAL search_path = public")
        options = {"include_schemas": True, "version_table_schema": "store"}
        assert compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []


def test_migrations_go_down_and_up_again(empty):
    before = empty.rows(COLUMNS)
    with empty.context.database.transaction() as connection:
        schema.migrate(connection, "base", down=True)
    assert set(empty.values("SELECT tablename FROM pg_tables WHERE schemaname = 'store'")) == {
        "alembic_version",
        "locks",
    }
    assert empty.run("db", "upgrade").startswith("Upgraded")
    assert empty.rows(COLUMNS) == before


def test_views_keep_their_columns_and_types(empty):
    """A new column or view is added to views.txt. No line there may ever change."""
    found = {}
    for column in empty.rows(COLUMNS):
        found.setdefault(column["view"], []).append(f"{column['name']} {column['type']}")
    assert [f"{view}: {', '.join(columns)}" for view, columns in found.items()] == PINNED.read_text().splitlines()


def test_every_view_and_column_has_a_comment(empty):
    assert [column for column in empty.rows(COLUMNS) if not (column["comment"] and column["view_comment"])] == []


@pytest.mark.slow
def test_no_view_holds_nan(fitted):
    floats = {}
    for column in fitted.rows(COLUMNS):
        if column["type"] in ("double precision", "real"):
            floats.setdefault(column["view"], []).append(f"{column['name']} = 'NaN'")
    for view, tests in floats.items():
        assert not fitted.rows(f"SELECT 1 FROM dashboard.{view} WHERE {' OR '.join(tests)}"), view


def test_a_newer_schema_stops_every_command_with_one_line(empty):
    empty.rows("UPDATE store.alembic_version SET version_num = '9999'")
    for command in (["status"], ["sync"], ["db", "upgrade"]):
        assert "newer schema" in empty.call(*command).message


def test_each_view_is_defined_once_and_no_other_exists(empty):
    stored = empty.values("SELECT oid::regclass::text FROM pg_class WHERE relkind = 'v' AND oid > 16383")
    assert sorted(re.findall(r"^CREATE .*VIEW (\S+)", views._source(), re.MULTILINE)) == sorted(stored)


def test_an_edited_definition_is_applied_without_a_migration(empty, monkeypatch):
    edited = views._source().replace("'https://racetime.gg'", "'https://moved.example'")
    empty.rows("INSERT INTO store.racers (id, name, url) VALUES ('a', 'Ann', '/user/a')")
    assert not empty.run("db", "upgrade").startswith("Upgraded")
    monkeypatch.setattr(views, "_source", lambda: edited)
    monkeypatch.setattr(views, "_stamp", views._stamp.__wrapped__)
    assert empty.run("db", "upgrade").startswith("Upgraded")
    assert empty.values("SELECT url FROM dashboard.racers") == ["https://moved.example/user/a"]
