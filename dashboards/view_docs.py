"""Writes docs/reference/views.md from the SQL comments of a new database."""

import tempfile
from itertools import groupby
from pathlib import Path

from seedrank.core.settings import load_settings
from seedrank.db.bulk import query
from seedrank.leagues.context import Context
from seedrank.service.jobs.administering import stop
from seedrank.service.wiring import context_for

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "views.md"
_HEADING = """# Views

Dashboards read the schema `dashboard` and nothing else. Views show each league's current fit unless they say otherwise,
and only ever gain columns. Join on `racer_id`, since names change and repeat. [Dashboards](dashboards.md) says how to
connect, and has example queries.

`make generated` writes this page from the comments in the views' SQL files, which `\\d+ VIEW` also shows in psql.
"""
_COLUMNS = """
    SELECT c.relname AS view, obj_description(c.oid) AS about, a.attname AS name,
           replace(replace(format_type(a.atttypid, NULL), 'double precision', 'float8'),
                   'timestamp with time zone', 'timestamptz') AS type,
           replace(col_description(c.oid, a.attnum), '|', '\\|') AS meaning
    FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
    WHERE c.relnamespace = 'dashboard'::regnamespace AND c.relkind = 'v' ORDER BY c.relname, a.attnum"""


def page(context: Context) -> str:
    with context.database.snapshot() as connection:
        views = {view: list(rows) for view, rows in groupby(query(connection, _COLUMNS), lambda row: row["view"])}
    lines = [_HEADING, " · ".join(f"[{view}](#{view})" for view in views)]
    for view, columns in views.items():
        lines += ["", f"## {view}", "", columns[0]["about"], "", "| Column | Type | Meaning |", "| --- | --- | --- |"]
        lines += [f"| `{column['name']}` | {column['type']} | {column['meaning']} |" for column in columns]
    return "\n".join(lines) + "\n"


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="seedrank-") as home:
        context = context_for(load_settings().model_copy(update={"home": Path(home), "database_url": None}))
        try:
            PAGE.write_text(page(context), encoding="utf-8")
        finally:
            stop(context)


if __name__ == "__main__":
    main()
