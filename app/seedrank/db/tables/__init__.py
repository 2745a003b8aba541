"""Declares every table. They live in the private schema `store`, and users read the views in `dashboard`."""

# Importing a module adds its tables to the metadata.
from seedrank.db.tables import (  # noqa: F401
    analyses,
    archive,
    evaluation,
    events,
    fits,
    forecasts,
    leagues,
    operations,
    rooms,
    sheets,
)
from seedrank.db.tables.base import metadata

__all__ = ["metadata"]
