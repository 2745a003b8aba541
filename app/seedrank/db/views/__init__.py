"""Applies the views whose definitions stand in this folder's SQL files.

Migrations change tables alone. The views are set aside before any migration, and applied afresh after the last one.

Comment lines above a view of the schema `dashboard` become its SQL comment, and so does a comment after one of its
columns. Those views are never dropped, so that users' own views and grants survive. They can therefore only gain
columns, at the end. The views of the other schemas are private, and may change freely.
"""

import hashlib
import re
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from importlib import resources

from sqlalchemy import Connection, text

_DEFINITION = re.compile(r"((?:^-- .*\n)*)^CREATE VIEW ([\w.]+) AS((?s:.*?));$", re.MULTILINE)
_COLUMN = re.compile(r"(\w+)(?:::\w+)?,? +-- (.*)$", re.MULTILINE)
_USUAL_COLUMNS = {
    "league": "The league's name.",
    "fit_id": "The fit's id, as in `fits`.",
    "model": "The model's name.",
    "race": "The race's name: `category/slug`, or `import/league/name`.",
    "racer_id": "The site's user id, or `import/league/name`. Null for a deleted account.",
    "name": "The racer's present name. Not unique.",
    "started_at": "When the race started.",
    "status": "`done`, `dnf` (forfeit) or `dq`.",
    "seconds": "The finish time in seconds. Null unless the status is `done`.",
    "version": "The randomizer's version. Null where races have none.",
    "version_order": "Sorts versions, oldest first.",
    "seed": "The seed's name. Null if the race links none, or several.",
    "rank": "Place by mean skill among active racers who are not provisional. Null for others.",
    "skill": "Mean skill in log time; higher is faster, and 0 is the average. `1 - exp(-skill)` is the time saved.",
    "skill_q05": "Lower end of the 90% interval of skill, in log time.",
    "skill_q95": "Upper end of the 90% interval of skill, in log time.",
    "difficulty": "Mean difficulty in log time; higher is slower, and 0 is the league's average seed.",
    "difficulty_q05": "Lower end of the 90% interval of difficulty, in log time.",
    "difficulty_q95": "Upper end of the 90% interval of difficulty, in log time.",
    "reason_code": "A stable code for why it was left out. Null if it counts.",
    "reason": "Why it was left out, in a sentence. Null if it counts.",
}
_EMPTY_ROWS = """
    SELECT name, string_agg(format('NULL::%s %s AS %I', format_type(atttypid, atttypmod),
                                   'COLLATE ' || nullif(attcollation, 0)::regcollation, attname), ', ' ORDER BY attnum)
    FROM unnest(CAST(:names AS text[])) name JOIN pg_attribute ON attrelid = to_regclass(name) GROUP BY name"""
_PRIVATE_VIEWS = """
    SELECT string_agg(format('%I.%I', schemaname, viewname), ', ') FROM pg_views
    WHERE schemaname IN ('store', 'published')"""
# This fails when it is read, so that a migration which reads a view cannot take it for empty.
_UNREADABLE = "WHERE 'a migration must read tables, not views'::text::boolean"


@dataclass(frozen=True)
class View:
    name: str
    comment: str
    query: str

    @property
    def is_documented(self) -> bool:
        return self.name.startswith("dashboard.")

    @property
    def needs(self) -> set[str]:
        """Return the tables and views that this view reads."""
        return set(re.findall(r"\b(?:dashboard|store|published)\.\w+", re.sub(r"--.*", "", self.query)))


def are_current(connection: Connection) -> bool:
    """Return whether the database's views were applied from these very definitions."""
    return bool(connection.scalar(text("SELECT obj_description('store'::regnamespace, 'pg_namespace')")) == _stamp())


def set_aside(connection: Connection) -> None:
    """Free the tables for a migration. Each documented view keeps its columns, but reads nothing."""
    documented = [view.name for view in definitions() if view.is_documented]
    for name, nulls in connection.execute(text(_EMPTY_ROWS), {"names": documented}).all():
        _run(connection, f"CREATE OR REPLACE VIEW {name} AS SELECT {nulls} {_UNREADABLE}")
    if private := connection.scalar(text(_PRIVATE_VIEWS)):
        _run(connection, f"DROP VIEW {private}")


def apply(connection: Connection) -> None:
    """Give every view its definition. The views must have been set aside."""
    for view in definitions():
        _run(connection, f"CREATE OR REPLACE VIEW {view.name} AS {view.query}")
        if view.is_documented:
            _describe(connection, view)
    _run(connection, f"COMMENT ON SCHEMA store IS {_literal(_stamp())}")


def definitions() -> list[View]:
    """Return every view, after those that it reads."""
    found = [View(name, comment, query) for comment, name, query in _DEFINITION.findall(_source())]
    by_name = {view.name: view for view in found}
    order = TopologicalSorter({view.name: sorted(view.needs) for view in found}).static_order()
    return [by_name[name] for name in order if name in by_name]


@cache
def _source() -> str:
    files = sorted(resources.files(__package__).iterdir(), key=lambda file: file.name)
    return "\n".join(file.read_text(encoding="utf-8") for file in files if file.name.endswith(".sql"))


@cache
def _stamp() -> str:
    return f"The private tables of seedrank, with the views {hashlib.sha256(_source().encode()).hexdigest()[:16]}."


def _describe(connection: Connection, view: View) -> None:
    about = " ".join(line.removeprefix("-- ") for line in view.comment.splitlines())
    comments = _USUAL_COLUMNS | dict(_COLUMN.findall(view.query))
    columns = connection.exec_driver_sql(f"SELECT * FROM {view.name} LIMIT 0").keys()
    statements = [f'COMMENT ON COLUMN {view.name}."{column}" IS {_literal(comments[column])}' for column in columns]
    _run(connection, ";".join([f"COMMENT ON VIEW {view.name} IS {_literal(about)}", *statements]))


def _run(connection: Connection, statement: str) -> None:
    connection.exec_driver_sql(statement.replace("%", "%%"))


def _literal(comment: str) -> str:
    return "'" + comment.replace("'", "''") + "'"
