"""Creates a revision's views from its SQL file, and turns the file's comments into SQL comments.

Comment lines above `CREATE OR REPLACE VIEW dashboard.x` describe the view, and a comment after a column describes that
column. Views only gain columns, at the end, so that users' own views and grants survive.

An upgrade calls `create_views`, a downgrade `revert_views`, and a restore runs both inside `views_set_aside`.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from graphlib import TopologicalSorter
from importlib import resources

from alembic import op
from sqlalchemy import Connection, text

_VIEW = re.compile(r"((?:^-- .*\n)+)CREATE OR REPLACE VIEW (dashboard\.\w+) AS((?s:.*?));$", re.MULTILINE)
_DEFINITION = re.compile(r"(?:^-- .*\n)*^CREATE OR REPLACE VIEW ([\w.]+)(?s:.*?);$", re.MULTILINE)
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
_SET_ASIDE = "seedrank.views_set_aside"
_AS_THEY_STAND = """
    SELECT name, coalesce('WITH (' || array_to_string(c.reloptions, ', ') || ')', ''), pg_get_viewdef(c.oid),
      (SELECT string_agg(format('NULL::%s %s AS %I', format_type(atttypid, atttypmod),
                                'COLLATE ' || nullif(attcollation, 0)::regcollation, attname), ', ' ORDER BY attnum)
       FROM pg_attribute WHERE attrelid = c.oid)
    FROM unnest(CAST(:names AS text[])) name JOIN pg_class c ON c.oid = to_regclass(name)"""
# Fails when it is read, so that a migration which reads a view cannot take it for empty.
_UNREADABLE = "WHERE 'a migration must read tables, not views'::text::boolean"


def create_views(revision: str) -> None:
    if _SET_ASIDE not in op.get_bind().info:
        _create(_sources()[revision])


def revert_views(revision: str) -> None:
    """Drops the views that the revision added, and gives those that it restated their earlier definitions."""
    if _SET_ASIDE in op.get_bind().info:
        return
    sources = _sources()
    earlier = _definitions([source for number, source in sources.items() if number < revision])
    changed = _definitions([sources[revision]])
    dropped = set(changed)
    while dependent := {view for view in earlier.keys() - dropped if _mentioned(earlier[view]) & dropped}:
        dropped |= dependent
    _run(op.get_bind(), f"DROP VIEW {', '.join(sorted(dropped))}")
    needs = {view: _mentioned(earlier[view]) - {view} for view in sorted(dropped & earlier.keys())}
    for view in TopologicalSorter(needs).static_order():
        if view in needs:
            _create(earlier[view])


@contextmanager
def views_set_aside(connection: Connection) -> Iterator[None]:
    """For migrating down from the newest revision and up to it again, in one transaction.

    Meanwhile each view keeps its columns but reads no table, and migrations leave it alone. None is dropped, so grants
    and users' own views stay.
    """
    names = list(_definitions(list(_sources().values())))
    views = connection.execute(text(_AS_THEY_STAND), {"names": names}).all()
    for name, _, _, nulls in views:
        _run(connection, f"CREATE OR REPLACE VIEW {name} AS SELECT {nulls} {_UNREADABLE}")
    info = connection.info
    info[_SET_ASIDE] = True
    try:
        yield
    finally:
        info.pop(_SET_ASIDE, None)
    for name, options, query, _ in views:
        _run(connection, f"CREATE OR REPLACE VIEW {name} {options} AS {query}")


def _sources() -> dict[str, str]:
    """By revision, oldest first."""
    files = sorted(resources.files("seedrank.migrations").joinpath("sql").iterdir(), key=lambda file: file.name)
    return {file.name[:4]: file.read_text(encoding="utf-8") for file in files if file.name.endswith(".sql")}


def _definitions(sources: list[str]) -> dict[str, str]:
    """Each view's last statement, with the comment above it."""
    return {found[1]: found[0] for source in sources for found in _DEFINITION.finditer(source)}


def _mentioned(definition: str) -> set[str]:
    return set(re.findall(r"\b(?:dashboard|store)\.\w+", re.sub(r"--.*", "", definition)))


def _create(source: str) -> None:
    connection = op.get_bind()
    _run(connection, source)
    for heading, view, body in _VIEW.findall(source):
        statements = [f"COMMENT ON VIEW {view} IS {_literal(' '.join(line[3:] for line in heading.splitlines()))}"]
        comments = _USUAL_COLUMNS | dict(_COLUMN.findall(body))
        columns = connection.exec_driver_sql(f"SELECT * FROM {view} LIMIT 0").keys()
        statements += [f'COMMENT ON COLUMN {view}."{column}" IS {_literal(comments[column])}' for column in columns]
        _run(connection, ";".join(statements))


def _run(connection: Connection, statement: str) -> None:
    connection.exec_driver_sql(statement.replace("%", "%%"))


def _literal(comment: str) -> str:
    return "'" + comment.replace("'", "''") + "'"
