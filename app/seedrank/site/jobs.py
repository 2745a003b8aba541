"""Writes the static report, and keeps a service's copy of it current."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from sqlalchemy import Connection

from seedrank.core.clock import now
from seedrank.core.digests import digest
from seedrank.core.errors import InputError
from seedrank.core.progress import log
from seedrank.core.text import counted
from seedrank.db.queries import fits
from seedrank.db.runs import SERVED_REPORT, recorded
from seedrank.events.jobs.points import adopt_points_rule
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs.lookup import require_fit
from seedrank.leagues.jobs.selecting import served_leagues
from seedrank.leagues.league import League
from seedrank.public import queries
from seedrank.public.checksums import read_checksums
from seedrank.site.report import folder
from seedrank.site.report.league import LeagueReport
from seedrank.site.report.site import site_files


@dataclass(frozen=True)
class Report:
    index: Path
    leagues: list[str]
    page_count: int


def report(context: Context, out: Path, league: str | None = None) -> Report:
    """Write the report of one league, or of all that are served and have a fit."""
    with context.database.snapshot() as connection:
        if league:
            names = [require_fit(connection, context.league(connection, league))["league"]]
        elif not (names := [name for name in served_leagues(context, connection) if fits.shown_fit(connection, name)]):
            raise InputError("No league has a fit to report yet. Run `seedrank run`, or `seedrank refit`.")
    try:
        for name in names:
            adopt_points_rule(context, name)
    except (InputError, OSError) as error:
        log(f"The report uses the last good configuration. {error}")
    with context.database.lock("report") as backend_pid:
        assert backend_pid
        return _write(context, out, names, league or "all leagues", backend_pid)


def keep_current(context: Context, leagues: Sequence[League], *, wait: bool = False) -> None:
    """Rewrite SEEDRANK_REPORT_DIR, if it is set and what it shows of these leagues has changed."""
    if not (out := context.settings.report_dir):
        return
    with context.database.lock("report", wait=wait) as backend_pid:
        if not backend_pid:
            return
        names, written = [league.name for league in leagues], folder.written_edition(out)
        with context.database.public_snapshot() as connection:
            edition = _edition(connection, fitted := _fitted(connection, names), bool(context.settings.http_address))
        # When the last league has gone, its pages go too.
        if edition != written and (fitted or written):
            _write(context, out, names, SERVED_REPORT, backend_pid)


def _write(context: Context, out: Path, names: Sequence[str], subject: str, backend_pid: int) -> Report:
    """Write the report. If a served one fails, delete the earlier one where it may show what is now withheld."""
    for_website = subject == SERVED_REPORT and bool(context.settings.http_address)
    with context.database.public_snapshot() as connection:
        edition = _edition(connection, chosen := _fitted(connection, names), for_website)
        backtests = subject == SERVED_REPORT and bool(context.settings.backtest_interval_days)
        shown = [_league_report(connection, each, backtests) for each in chosen]
    try:
        with recorded(context.database, "report", subject, backend_pid) as run:
            files = site_files(shown, now(), simulated=context.demo, for_website=for_website)
            written = folder.replace(out, files if shown else [], edition)
            page_count = sum(name.endswith(".html") for name in written)
            run.detail = f"Wrote {counted(page_count, 'page')}."
    except Exception:
        with suppress(OSError):
            earlier = folder.written_edition(out)
            if subject == SERVED_REPORT and earlier and earlier.withheld != edition.withheld:
                folder.remove_files(out)
        raise
    return Report(out.expanduser().absolute() / "index.html", [each.name for each in chosen], page_count)


def _league_report(connection: Connection, league: League, is_backtested_unasked: bool) -> LeagueReport:
    rows = queries.rows_of(connection, league.name)
    return LeagueReport(league.name, league.eligibility, rows, league.points, is_backtested_unasked)


def _fitted(connection: Connection, names: Sequence[str]) -> list[League]:
    stored = stored_leagues(connection)
    return [stored[name] for name in names if fits.shown_fit(connection, name)]


def _edition(connection: Connection, leagues: list[League], for_website: bool) -> folder.Edition:
    states = [(each.name, each.eligibility, each.points, queries.state_of(connection, each.name)) for each in leagues]
    return folder.Edition(digest((version("seedrank"), states, for_website)), read_checksums(connection).withheld)
