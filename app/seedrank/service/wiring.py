"""Builds a job's context, with the hooks by which subjects follow one another. Each is imported when first needed."""

from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager

from sqlalchemy import Connection

from seedrank.core.records import Rulings
from seedrank.core.settings import Settings
from seedrank.db.hooks import Hooks
from seedrank.leagues.context import Context


def context_for(settings: Settings, *, demo: bool = False) -> Context:
    return Context(settings, HOOKS, _serving_demo if demo else None)


def _redact(connection: Connection) -> None:
    """Mask names again, since an earlier release may have masked less and a migration cannot use today's rules."""
    from seedrank.people.queries.redaction import redact

    redact(connection)


def _refresh_events(connection: Connection, league: str) -> None:
    from seedrank.events.jobs.progress import refresh_events

    refresh_events(connection, league)


def _check_columns(columns: Mapping[str, str]) -> None:
    from seedrank.imports.files.results.columns import named_columns

    named_columns(columns)


def _load_rulings(connection: Connection, leagues: Collection[str]) -> Rulings:
    from seedrank.people.queries.corrections import load_rulings

    return load_rulings(connection, leagues)


def _serving_demo() -> AbstractContextManager[str]:
    from seedrank.service.demo.server import SimulatedSites, demo_community, serving

    return serving(SimulatedSites(demo_community()).reply)


HOOKS = Hooks(_redact, _refresh_events, _check_columns, _load_rulings)
