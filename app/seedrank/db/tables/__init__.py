"""Every table. They live in the private schema `store`; users read the views in `dashboard`."""

from seedrank.db.tables import (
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

__all__ = [
    "analyses",
    "archive",
    "evaluation",
    "events",
    "fits",
    "forecasts",
    "leagues",
    "metadata",
    "operations",
    "rooms",
    "sheets",
]
