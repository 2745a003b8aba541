"""What lets a correction outlast its account: imported ids, other names, masked titles and private reasons."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

# An imported racer's id ended in their name, unless a file gave them an id.
_FILE_IDS = """
    UPDATE store.racers
    SET file_id = left(encode(sha256(convert_to(substring(id FROM '^import/[^/]+/(.*)$'), 'UTF8')), 'hex'), 32)
    WHERE substring(id FROM '^import/[^/]+/(.*)$') <> name"""
# The exclusion of a merged account's entry was stored under the account that it had joined.
_EXCLUDED_ENTRIES = """
    WITH RECURSIVE joined (correction, made_at, account) AS (
      SELECT id, made_at, racer_id FROM store.corrections c
      WHERE kind = 'exclude' AND race IS NOT NULL AND racer_id IS NOT NULL
        AND NOT EXISTS (SELECT FROM store.entries e WHERE (e.race, e.racer_id) = (c.race, c.racer_id))
      UNION
      SELECT j.correction, j.made_at, m.racer_id FROM joined j JOIN store.corrections m ON m.into_racer_id = j.account
      WHERE m.id < j.correction AND coalesce(m.undone_at, 'infinity') > j.made_at)
    UPDATE store.corrections c SET racer_id = j.account FROM joined j JOIN store.entries e ON e.racer_id = j.account
    WHERE c.id = j.correction AND e.race = c.race"""
# A racer who was wrongly taken for deleted gets their results back when these rooms are next read.
_READ_AGAIN = """
    WITH doubtful AS (
      UPDATE store.races r SET digest = ''
      WHERE category IS NOT NULL AND EXISTS (SELECT FROM store.entries e WHERE e.race = r.name AND e.racer_id IS NULL)
      RETURNING category)
    UPDATE store.crawls SET last_full_at = NULL WHERE category IN (SELECT category FROM doubtful)"""


def upgrade() -> None:
    for table, column in _columns():
        op.add_column(table, column, schema="store")
    for statement in (_FILE_IDS, _EXCLUDED_ENTRIES, _READ_AGAIN):
        op.execute(statement)
    for table in ("race_selection", "left_out_entries"):
        op.execute(f"UPDATE store.{table} SET reason = 'An organiser excluded it.' WHERE reason_code = 'excluded'")
    op.execute("UPDATE store.leagues SET stale = true WHERE EXISTS (SELECT FROM store.corrections)")


def downgrade() -> None:
    op.execute("DELETE FROM store.racers WHERE starts_with(id, 'erased/')")
    for table, column in _columns():
        op.drop_column(table, column.name, schema="store")


def _columns() -> list[tuple[str, sa.Column[Any]]]:
    file_id = "A digest of the `racer_id` that results files give an imported racer."
    other_names = "Digests, as of former names."
    title = "An imported race's name as given, less erased names, while its key is masked."
    title_digest = "Of that name as given, so that importing it again finds the race."
    return [
        ("racers", sa.Column("file_id", sa.Text(), comment=file_id)),
        (
            "racers",
            sa.Column("other_names", sa.ARRAY(sa.Text()), nullable=False, server_default="{}", comment=other_names),
        ),
        ("races", sa.Column("title", sa.Text(), comment=title)),
        ("races", sa.Column("title_digest", sa.Text(), comment=title_digest)),
        ("corrections", sa.Column("public", sa.Boolean(), nullable=False, server_default="false")),
        ("corrections", sa.Column("shown_reason", sa.Text(), comment="The reason with hidden racers' names masked.")),
    ]
