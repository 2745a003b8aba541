from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from seedrank.store import schema
from seedrank.store.tables import metadata

PINNED = Path(__file__).with_name("views.txt")
# tests/jobs/test_matches.py says what these show after an upgrade.
RESTATED = {("match_cards", "note"), ("match_cards", "p_beaten")}
COLUMNS = """
    SELECT c.relname AS view, a.attname AS name, format_type(a.atttypid, a.atttypmod) AS type,
           obj_description(c.oid) AS view_comment, col_description(c.oid, a.attnum) AS comment
    FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
    WHERE c.relnamespace = 'dashboard'::regnamespace AND c.relkind = 'v' ORDER BY c.relname, a.attnum"""


def test_migrations_make_exactly_the_declared_tables(empty):
    with empty.context.database.transaction() as connection:
        options = {"include_schemas": True, "version_table_schema": "store"}
        assert compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []


def test_migrations_go_down_and_up_again(empty):
    before = empty.rows(COLUMNS)
    with empty.context.database.transaction() as connection:
        schema.migrate(connection, "base", down=True)
    assert empty.rows(COLUMNS) == []
    assert empty.run("db", "upgrade").startswith("Upgraded")
    assert empty.rows(COLUMNS) == before


def test_views_keep_their_columns_and_types(empty):
    """A new column or view is added to views.txt. No line there may ever change."""
    views = {}
    for column in empty.rows(COLUMNS):
        views.setdefault(column["view"], []).append(f"{column['name']} {column['type']}")
    assert [f"{view}: {', '.join(columns)}" for view, columns in views.items()] == PINNED.read_text().splitlines()


def test_every_view_and_column_has_a_comment(empty):
    assert [column for column in empty.rows(COLUMNS) if not (column["comment"] and column["view_comment"])] == []


@pytest.mark.slow
def test_no_view_holds_nan(fitted):
    for column in fitted.rows(COLUMNS):
        if column["type"] in ("double precision", "real"):
            assert not fitted.rows(f"SELECT 1 FROM dashboard.{column['view']} WHERE {column['name']} = 'NaN'")


def test_a_newer_schema_stops_every_command_with_one_line(empty):
    empty.rows("UPDATE store.alembic_version SET version_num = '9999'")
    for command in (["status"], ["sync"], ["db", "upgrade"]):
        assert "newer schema" in empty.call(*command).message


@pytest.mark.slow
def test_what_each_view_shows_survives_an_upgrade_from_the_first_release(fitted):
    def shown(view, columns):
        return fitted.rows(f"SELECT ({', '.join(columns)})::text FROM dashboard.{view} ORDER BY 1")

    with fitted.context.database.transaction() as connection:
        schema.migrate(connection, "0006", down=True)
    views = {}
    for column in fitted.rows(COLUMNS):
        if column["view"] != "freshness" and (column["view"], column["name"]) not in RESTATED:
            views.setdefault(column["view"], []).append(f'"{column["name"]}"')
    before = {view: shown(view, columns) for view, columns in views.items()}
    assert fitted.run("db", "upgrade").startswith("Upgraded")
    assert before["match_cards"] and {view: shown(view, columns) for view, columns in views.items()} == before
