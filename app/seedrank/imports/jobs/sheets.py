"""Keeps a league in step with its published sheet. A poll is one transaction, so a broken sheet changes nothing."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Connection

from seedrank.core.clock import now
from seedrank.core.digests import digest
from seedrank.core.errors import InputError, SeedrankError, SiteError, describe
from seedrank.core.records import fold
from seedrank.db.runs import recorded
from seedrank.imports.files.faults import FileError
from seedrank.imports.files.opening import grids_of
from seedrank.imports.files.results.columns import named_columns
from seedrank.imports.files.results.layouts import Hints
from seedrank.imports.files.results.races import FileRace, NoResultsError, races_in
from seedrank.imports.files.sheet import fetch_sheet
from seedrank.imports.jobs.loading import Loader
from seedrank.imports.losses import ShrunkError
from seedrank.imports.queries import lost, sheets
from seedrank.imports.queries import stored as imports
from seedrank.imports.queries.sheets import SheetState
from seedrank.imports.records import Permissions
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.lookup import source_of
from seedrank.leagues.jobs.selecting import refresh_selections
from seedrank.leagues.league import League
from seedrank.leagues.sheet import Sheet
from seedrank.ratings.jobs.scoring import score_arrivals
from seedrank.scrape.jobs.sync import failure_columns
from seedrank.scrape.records import Tally

_FILE = "The sheet"


def poll_sheets(context: Context, name: str | None) -> dict[str, Tally]:
    """Poll the sheet of one league, or of all that are configured. A broken sheet keeps no other from being read."""
    with context.database.snapshot() as connection:
        leagues = [context.league(connection, name)] if name else context.config(connection).named
    with context.database.changing() as connection:
        lost.expire(connection)
    tallies, failures = {}, []
    for league in (each for each in leagues if each.sheet):
        try:
            tallies[f"sheet of {league.name}"] = poll_sheet(context, league.name)
        except SiteError as error:
            failures.append(str(error))
    if failures:
        raise SiteError(" ".join(failures))
    return tallies


def poll_sheet(context: Context, name: str, *, unless_within_seconds: float | None = None) -> Tally:
    """Bring a league's races into line with its sheet, or raise a SiteError that quotes no cell or address.

    With `unless_within_seconds`, do nothing during a pause, or if another poll is under way or was made that recently.
    """
    with context.database.lock(f"sheet of {name}", wait=unless_within_seconds is None) as backend_pid:
        with context.reading(name) as (connection, league):
            state = sheets.load_state(connection, league.name)
        paused = state.is_paused(now())
        gives_way = unless_within_seconds and (paused or state.was_tried_within(unless_within_seconds, now()))
        if not (backend_pid and league.sheet) or gives_way:
            return Tally()
        if paused:
            raise SiteError(state.last_error)
        state = replace(state, last_attempt_at=now())
        with recorded(context.database, "sheet", league.name, backend_pid) as run:
            try:
                tally = _follow(context, league, league.sheet, state)
            except Exception as error:
                raise _failed(context, state, error) from None
            # Readers see this, and a count would tell of races that are not yet revealed.
            run.detail = "The sheet was read."
    if tally:
        score_arrivals(context)
    return tally


def _failed(context: Context, state: SheetState, error: Exception) -> SiteError:
    """Store a failure and return its error, which quotes no cell because an alarm is public and results may not be."""
    cause = describe(error)
    if isinstance(error, InputError):
        cause = error.public if isinstance(error, FileError) else "Download it, and try `seedrank import --dry-run`."
    message = f"The sheet of {state.league} was not taken in. {cause.replace(f'{_FILE}, row', 'Row')}"
    failure = replace(state, failures=state.failures + 1, **failure_columns(error, message))
    with suppress(SeedrankError), context.database.transaction() as connection:
        sheets.save_state(connection, failure)
        if isinstance(error, ShrunkError):
            sheets.save_missing(connection, state.league, error.races)
    return SiteError(message)


def _follow(context: Context, league: League, sheet: Sheet, state: SheetState) -> Tally:
    content, its_races = fetch_sheet(sheet.address), sheets.from_sheet(league.name, sheet.key)
    read, tally = digest((content, sheet)), Tally()
    with context.database.snapshot() as connection:
        stored = sheets.digests(connection, its_races)
        unchanged = digest((read, stored)) == state.digest
        usual_seconds = None if unchanged else imports.median_finish(connection, source_of(league))
    found = [] if unchanged else _read(content, sheet, usual_seconds)
    with context.database.changing() as connection:
        if unchanged:
            lost.expire(connection)
        else:
            tally = _store(connection, league, sheet, found, usual_seconds)
            stored = sheets.digests(connection, its_races)
        sheets.save_missing(connection, league.name, [])
        seen = digest((read, stored))
        synced = SheetState(league.name, seen, last_attempt_at=state.last_attempt_at, last_sync_at=now())
        sheets.save_state(connection, synced)
    return tally


def _read(content: bytes, sheet: Sheet, usual_seconds: float | None) -> list[FileRace]:
    columns = named_columns(sheet.columns)
    hints = Hints(columns, sheet.tab, sheet.short_times, sheet.date_order, sheet.race, blank_times=sheet.blank_times)
    try:
        return races_in([(_FILE, grids_of(_FILE, content, sheet.tab))], now(), hints, usual_seconds)
    except NoResultsError:
        # A new sheet is empty, and so is one whose trial row was deleted.
        return []


def _store(
    connection: Connection, league: League, sheet: Sheet, found: Sequence[FileRace], usual_seconds: float | None
) -> Tally:
    forced = {fold(race) for race in sheet.force}
    may = Permissions(sheet.new, forced=lambda race: fold(race) in forced, is_sheet=True)
    done = Loader(connection, league, found, may).load(usual_seconds)
    refresh_selections(connection)
    changed = {*done.replaced, *done.renamed_races.values()} - {*done.added}
    return Tally(added=len(done.added), changed=len(changed), withdrawn=len(done.removed))
