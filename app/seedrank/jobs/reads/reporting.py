"""`report`: writes the static site, and keeps a service's copy of it current."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from sqlalchemy import Connection

from seedrank.clock import now
from seedrank.errors import InputError
from seedrank.jobs.context import Context
from seedrank.jobs.lookup import require_fit
from seedrank.jobs.runs import recorded
from seedrank.jobs.selecting import adopt_points_rule, served_leagues, stored_leagues
from seedrank.leagues.league import MAIN, League
from seedrank.report import folder
from seedrank.report.league import LeagueReport
from seedrank.report.site import site_files
from seedrank.store import report_reads
from seedrank.store.bulk import digest
from seedrank.text import counted


@dataclass(frozen=True)
class Report:
    index: Path
    leagues: list[str]
    page_count: int


def report(context: Context, out: Path, league: str | None = None) -> Report:
    """Of one league, or of all that are served and have a fit."""
    with context.database.snapshot() as connection:
        chosen = _chosen_leagues(context, connection, league)
    for each in chosen:
        adopt_points_rule(context, each.name)
    with context.database.lock("report") as backend_pid:
        assert backend_pid
        return _write(context, out, league, backend_pid)


def keep_current(context: Context, *, wait: bool = False) -> None:
    """Rewrites SEEDRANK_REPORT_DIR, if it is set and what it shows has changed."""
    if not (out := context.settings.report_dir):
        return
    with context.database.lock("report", wait=wait) as backend_pid:
        if not backend_pid:
            return
        with context.database.snapshot() as connection:
            fitted = _fitted_leagues(context, connection)
            state, written = _state(connection, fitted), folder.written_state(out)
        if fitted and state != written:
            _write(context, out, None, backend_pid)
        elif written not in (None, state):
            # The last league has gone, and its pages go too.
            folder.replace(out, [], state)


def _write(context: Context, out: Path, league: str | None, backend_pid: int) -> Report:
    with context.database.snapshot() as connection:
        chosen = _chosen_leagues(context, connection, league)
        state = _state(connection, chosen)
        shown = [
            LeagueReport(
                each.name,
                each.eligibility,
                report_reads.rows_of(connection, each.name),
                each.points.rule if each.points else "",
            )
            for each in chosen
        ]
    with recorded(context, "report", league or "all leagues", backend_pid) as run:
        written = folder.replace(out, site_files(shown, now(), simulated=context.demo), state)
        page_count = sum(name.endswith(".html") for name in written)
        run.detail = f"Wrote {counted(page_count, 'page')}."
    return Report(out.expanduser().absolute() / "index.html", [each.name for each in chosen], page_count)


def _chosen_leagues(context: Context, connection: Connection, name: str | None) -> list[League]:
    if name:
        league = context.league(connection, name)
        require_fit(connection, league)
        return [league]
    if fitted := _fitted_leagues(context, connection):
        return fitted
    raise InputError("No league has a fit to report yet. Run `seedrank run`, or `seedrank refit`.")


def _fitted_leagues(context: Context, connection: Connection) -> list[League]:
    """The default league comes first, and so is the front page."""
    served, default = served_leagues(context, connection), context.config(stored_leagues(connection)).default_league
    fitted = [served[name] for name in report_reads.fitted_leagues(connection) if name in served]
    return sorted(fitted, key=lambda league: league.name != (default or MAIN))


def _state(connection: Connection, leagues: list[League]) -> str:
    states = [
        (each.name, each.eligibility, each.points, report_reads.state_of(connection, each.name)) for each in leagues
    ]
    return digest((version("seedrank"), states))
