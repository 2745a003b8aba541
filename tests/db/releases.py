"""Databases as the releases left them."""

import gzip
import json
import zipfile
from functools import cache
from pathlib import Path

from seedrank.db import schema
from seedrank.db.bulk import driver

RELEASED = Path(__file__).with_name("released")
OWN_VIEW = (
    "CREATE VIEW public.mine AS SELECT * FROM dashboard.leaderboard JOIN (SELECT 1 FROM dashboard.fits) f ON true"
)


@cache
def database_of(cluster, name):
    """Return a template that holds a backup, under the tables and views of the release that wrote it."""
    revision = name[:4]

    def load(install, patch):
        with install.context.unmigrated.transaction() as connection:
            schema.migrate(connection, revision)
            server, backup = driver(connection), zipfile.ZipFile(RELEASED / f"{name}.zip")
            server.execute(gzip.decompress((RELEASED / f"{revision}-views.sql.gz").read_bytes()))
            for table, columns in json.loads(backup.read("seedrank-backup.json"))["tables"].items():
                names = ", ".join(f'"{column}"' for column in columns)
                with server.cursor().copy(f"COPY store.{table} ({names}) FROM STDIN") as rows:
                    rows.write(backup.read(table))
                if "id" in columns and table != "racers":
                    server.execute(f"SELECT setval('store.{table}_id_seq', max(id)) FROM store.{table}")
            server.execute(OWN_VIEW)

    return cluster.prepare("template0", load)
