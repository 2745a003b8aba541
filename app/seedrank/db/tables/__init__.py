"""Declares every table. They live in the private schema `store`, and users read the views in `dashboard`."""

# Importing a module adds its tables to the metadata.
from seedrank.db.tables import analyses, archive, evaluation, events, fits, leagues, operations, rooms, sheets  # noqa: F401
from seedrank.db.tables.base import metadata

__all__ = ["metadata"]
