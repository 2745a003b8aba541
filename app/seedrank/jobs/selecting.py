"""Stores the configuration's leagues, and keeps each league's selection up to date."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from seedrank.clock import now
from seedrank.errors import InputError
from seedrank.jobs.context import Context, stored_leagues
from seedrank.jobs.event_progress import refresh_events
from seedrank.jobs.lookup import source_of
from seedrank.jobs.room_facts import with_room_facts
from seedrank.leagues.config import Config, lost_its_history
from seedrank.leagues.league import MAIN, League
from seedrank.leagues.rules import settings_read_by
from seedrank.leagues.selection import Archive, Selection, select
from seedrank.records import MAP_RANDO_CATEGORY, Correction
from seedrank.store import corrections, fits, leagues, points, races, reads, reveals, seeds
from seedrank.store.bulk import analyze_grown_tables, digest


def apply_config(context: Context, wanted: str | None = None, *, syncing: bool = False) -> Config:
    """Store the leagues that the configuration names.

    The built-in one is added only when it is asked for, so that an install of imported leagues stays just that.
    """
    with context.database.changing() as connection:
        stored = leagues.load_leagues(connection)
        check_config(config := context.config(connection))
        wants_main = wanted == MAIN if wanted else syncing or not stored or MAIN in stored
        save_config(connection, config, with_built_in=wants_main)
    return config


def save_config(connection: Connection, config: Config, *, with_built_in: bool = False) -> None:
    leagues.save_configuration(connection, [league.name for league in config.named], config.default_league)
    save_leagues(connection, config.leagues if with_built_in else config.named)


def adopt_points_rule(context: Context, league: str | None) -> None:
    """Stores an edit to `points` alone, so that it needs no fit, and other edits can still be previewed."""
    with context.reading(league) as (connection, stored):
        named = {each.name: each for each in context.config(connection).named}
    wanted = named.get(stored.name, stored).points
    if wanted != stored.points:
        with context.database.changing() as connection:
            points.save_rule(connection, stored.name, wanted.model_dump() if wanted else None)


def served_leagues(context: Context, connection: Connection, config: Config | None = None) -> dict[str, League]:
    """Return the stored leagues that `config`, or else the last good configuration, still has, the default first."""
    stored, config = stored_leagues(connection), config or context.last_good_config(connection)
    return {league.name: league for league in config.in_order(stored.values()) if config.serves(league, stored)}


def check_config(config: Config) -> None:
    """What only the packages that use a setting can judge."""
    for league in config.leagues:
        try:
            if league.model:
                from seedrank.model.models import model_named

                model_named(league.model)
            if league.schedule:
                from seedrank.jobs.schedules import cron_trigger

                cron_trigger(league.schedule)
            if league.sheet:
                from seedrank.sources.files.results.columns import named_columns

                named_columns(league.sheet.columns)
        except InputError as error:
            raise InputError(f"The configuration's leagues.{league.name}: {error}") from None


def save_leagues(connection: Connection, named: Sequence[League]) -> None:
    for league in named:
        leagues.save_league(
            connection, league.model_dump(mode="json", exclude_defaults=True), league.rule, league.model_name
        )
    known = stored_leagues(connection)
    for league in named:
        check_history(league, known)
    refresh_selections(connection)


def check_history(league: League, known: Mapping[str, League]) -> None:
    if lost_its_history(league, known):
        raise InputError(
            f"{league.name}: history_from must name a league of the same category, and {league.history_from!r} is none."
        )


def refresh_selections(connection: Connection) -> None:
    """Selects again for every league whose races, corrections or rule have changed, or that has a race to reveal."""
    reveals.mark_due(connection)
    stale = [row for row in leagues.load_leagues(connection).values() if row.stale]
    if stale:
        analyze_grown_tables(connection)
        held_or_released = reveals.hold(connection)
        seeds.order_versions(connection)
        known = stored_leagues(connection)
        for row in stale:
            league = known[row.name]
            # A season that has left the configuration must not stop its parent from changing.
            if lost_its_history(league, known):
                league = league.model_copy(update={"history_from": None})
            _save(connection, row, compute_selection(connection, league, known))
            refresh_events(connection, league.name)
            withdraw_if_irreplaceable(connection, league.name)
        if held_or_released:
            from seedrank.jobs import ranking

            ranking.restate(connection, fits.fits_with(connection, held_or_released))
        analyze_grown_tables(connection)


def withdraw_if_irreplaceable(connection: Connection, league: str) -> None:
    """Withdraw a fit that holds a secret race if nothing is left to fit, since no later fit would replace it."""
    if fits.is_spoilt(connection, league) and not reads.has_counted_finish(connection, league):
        fits.withdraw(connection, league)


def compute_selection(connection: Connection, league: League, known: Mapping[str, League]) -> Selection:
    check_history(league, known)
    history = known.get(league.history_from or "")
    labels = [label for each in (league, history) if each for label in settings_read_by(each)]
    revealed = races.load_races(connection, source_of(league) & reveals.revealed())
    stored, unready = with_room_facts(connection, league, revealed)
    archive = Archive(
        stored,
        seeds.load_seeds(connection, labels) if league.category == MAP_RANDO_CATEGORY else {},
        _corrections(connection),
        unready,
    )
    return select(league, archive, history)


def _corrections(connection: Connection) -> list[Correction]:
    """A ruling on a merged account holds for the racer that it is part of. Only a public reason is passed on."""
    merged, reasons = corrections.merged_accounts(connection), corrections.shown_reasons(connection)
    return [
        Correction(
            c.kind,
            reasons.get(number, "") if c.public else "",
            c.league,
            c.race,
            merged.get(c.racer_id or "", c.racer_id),
        )
        for number, c in corrections.load_corrections(connection).items()
    ]


def _save(connection: Connection, league: leagues.StoredLeague, selection: Selection) -> None:
    digests = {race.name: digest(race) for race in selection.counted}
    verdicts = [
        {
            "race": race,
            "included": not reason,
            "reason_code": reason and reason.code,
            "reason": reason and reason.sentence,
            "admitted_by": reason and reason.admitted_by,
            "mode": selection.modes.get(race),
            "digest": digests.get(race),
        }
        for race, reason in selection.races.items()
    ]
    left_out = [
        {"race": race, "position": position, "reason_code": reason.code, "reason": reason.sentence}
        for (race, position), reason in selection.left_out_entries.items()
    ]
    leagues.save_selection(connection, league, verdicts, left_out, selection.site_scores, now())
