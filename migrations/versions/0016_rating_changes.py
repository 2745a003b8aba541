"""Each race remembers the fit that first counted it, and every active racer has matches, with ranges of times."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

_RANGE = ("seconds_q05", "seconds_q95")
_ARRAYS = {
    "pairs": ("p_more_skilled", "p_beats", "p_both_forfeit", "wins", "losses"),
    "match_sides": ("typical_seconds", "line_seconds", "p_forfeit"),
}
# A selection's revision is above zero once its race has counted, so this finds races that were excluded since too.
_COUNTED_ALREADY = """
    INSERT INTO store.rated_races (league, race)
    SELECT s.league, s.race FROM store.race_selection s JOIN store.fits f ON f.league = s.league AND f.is_current
    WHERE s.revision BETWEEN 1 AND f.revision
      OR (s.league, s.race) IN (SELECT league, race FROM store.race_difficulties)"""


def _reference(name: str, target: str, *, key: bool = False, nullable: bool = False) -> sa.Column[Any]:
    kind = sa.Integer() if target == "fits.id" else sa.Text()
    foreign_key = sa.ForeignKey(f"store.{target}", ondelete="SET NULL" if nullable else "CASCADE")
    return sa.Column(name, kind, foreign_key, primary_key=key, nullable=nullable)


def upgrade() -> None:
    op.create_table(
        "rated_races",
        _reference("league", "leagues.name", key=True),
        _reference("race", "races.name", key=True),
        schema="store",
    )
    op.create_table(
        "rated_entries",
        _reference("league", "leagues.name", key=True),
        _reference("race", "races.name", key=True),
        _reference("racer_id", "racers.id", key=True),
        _reference("fit_id", "fits.id"),
        _reference("rated_as", "racers.id"),
        _reference("earlier_fit_id", "fits.id"),
        _reference("earlier_as", "racers.id", nullable=True),
        schema="store",
    )
    op.execute(_COUNTED_ALREADY)
    for name in _RANGE:
        op.add_column("match_sides", sa.Column(name, sa.ARRAY(sa.REAL())), schema="store")
        op.execute(f"ALTER TABLE store.match_sides ALTER COLUMN {name} SET STORAGE EXTERNAL")
    # Arrays stay in their row while it fits a page, and no longer have to.
    _store_arrays("EXTERNAL", "SET (toast_tuple_target = 8160)")
    op.execute("UPDATE store.fits SET fingerprint = '' WHERE is_current")


def downgrade() -> None:
    _store_arrays("PLAIN", "RESET (toast_tuple_target)")
    for name in _RANGE:
        op.drop_column("match_sides", name, schema="store")
    for table in ("rated_entries", "rated_races"):
        op.drop_table(table, schema="store")


def _store_arrays(storage: str, target: str) -> None:
    for table, names in _ARRAYS.items():
        for name in names:
            op.execute(f"ALTER TABLE store.{table} ALTER COLUMN {name} SET STORAGE {storage}")
        op.execute(f"ALTER TABLE store.{table} {target}")
