"""Stores the configuration's leagues, and keeps each league's selection up to date."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from seedrank.core.clock import now
from seedrank.core.digests import digest
from seedrank.core.errors import InputError
from seedrank.core.records import MAP_RANDO_CATEGORY, Race
from seedrank.db.bulk import analyze_grown_tables
from seedrank.db.hooks import Hooks, hooks_of
from seedrank.db.queries import fits, mode_boards, races, reads, seeds
from seedrank.leagues.config import Config, lost_its_history
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs.lookup import source_of
from seedrank.leagues.league import MAIN, League
from seedrank.leagues.mistakes import EntryKey
from seedrank.leagues.modes import BY_GOAL, mode_of, text_rules
from seedrank.leagues.queries import leagues, picks, reveals, room_pages
from seedrank.leagues.rules import settings_read_by
from seedrank.leagues.selection import Archive, Selection, select


def apply_config(context: Context, wanted: str | None = None, *, syncing: bool = False) -> Config:
    """Store the leagues that the configuration names.

    The built-in one is added only when it is asked for, so that an install of imported leagues stays just that.
    """
    with context.database.changing() as connection:
        stored = leagues.load_leagues(connection)
        config = checked_config(context, connection)
        wants_main = wanted == MAIN if wanted else syncing or not stored or MAIN in stored
        save_config(connection, config, with_built_in=wants_main)
    return config


def save_config(connection: Connection, config: Config, *, with_built_in: bool = False) -> None:
    leagues.save_configuration(connection, [league.name for league in config.named], config.default_league)
    save_leagues(connection, config.leagues if with_built_in else config.named)


def served_leagues(context: Context, connection: Connection, config: Config | None = None) -> dict[str, League]:
    """Return the stored leagues that `config`, or else the last good configuration, still has, the default first."""
    stored, config = stored_leagues(connection), config or context.last_good_config(connection)
    return {league.name: league for league in config.in_order(stored.values()) if config.serves(league, stored)}


def checked_config(context: Context, connection: Connection) -> Config:
    check_config(config := context.config(connection), context.hooks)
    return config


def check_config(config: Config, hooks: Hooks) -> None:
    """Check the settings that only the packages which use them can judge."""
    for league in config.leagues:
        try:
            if league.model:
                from seedrank.model.models import model_named

                model_named(league.model)
            if league.schedule:
                from seedrank.core.schedules import cron_trigger

                cron_trigger(league.schedule)
            if league.sheet:
                hooks.check_columns(league.sheet.columns)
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
    """Select again for every league whose races, corrections or rule have changed, or that has a race to reveal."""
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
            picks.register(connection, league.name, league.entrants)
            hooks_of(connection).after_selection(connection, league.name)
            withdraw_if_irreplaceable(connection, league.name)
        if held_or_released:
            from seedrank.leagues.jobs import ranking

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
    for rule in (each for each in (league, history) if each and each.picks_races):
        picked = _picked(connection, rule)
        stored = [replace(r, picked_by=r.picked_by | {rule.name}) if r.name in picked else r for r in stored]
    archive = Archive(
        stored,
        seeds.load_seeds(connection, labels) if league.category == MAP_RANDO_CATEGORY else {},
        hooks_of(connection).load_rulings(connection, [each.name for each in (league, history) if each]),
        unready,
        seeds.unreadable_seeds(connection),
    )
    return select(league, archive, history)


def _picked(connection: Connection, league: League) -> set[str]:
    """Return the rooms whose text matched, and the named races that have been renamed to mask a hidden racer."""
    sources = filter(None, (league.name, league.history_from))
    masked = (race for source in sources for race in races.masked_races(connection, source).items())
    named = {race for title, race in masked if title in league.race_digests}
    return named | picks.load_matches(connection, league.name)


def _save(connection: Connection, league: leagues.StoredLeague, selection: Selection) -> None:
    digests = {race.name: digest(race) for race in selection.fitted}
    informing = {race.name for race in selection.fitted if race.role == "informs"}
    verdicts = [
        {
            "race": race,
            "included": not reason,
            "informs": race in informing,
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


def with_room_facts(connection: Connection, league: League, races: Sequence[Race]) -> tuple[list[Race], set[EntryKey]]:
    """Return the races with their forfeit times and this league's modes, and the entries that never started."""
    if not league.category:
        return list(races), set()
    findings = room_pages.load_findings(connection, league.category)
    times: defaultdict[str, dict[int, float | None]] = defaultdict(dict)
    for each in findings:
        times[each.race][each.position] = each.forfeit_seconds
    found = _modes(connection, league, races)

    def completed(race: Race) -> Race:
        if own := times.get(race.name):
            entries = [replace(e, forfeit_seconds=own[n]) if n in own else e for n, e in enumerate(race.entries)]
            race = replace(race, entries=tuple(entries))
        return replace(race, mode=mode) if (mode := found.get(race.name)) else race

    return list(map(completed, races)), {(each.race, each.position) for each in findings if each.unready}


def _modes(connection: Connection, league: League, races: Sequence[Race]) -> dict[str, str | None]:
    """Return the mode found in each room's text. Until the sync after an edit, one that the league still has stays."""
    if league.modes == BY_GOAL:
        return {race.name: mode_of(BY_GOAL, race.goal or "", "", custom_goal=race.custom_goal) for race in races}
    names = {mode[0] for mode in text_rules(league.modes)}
    stored = mode_boards.load_modes(connection, league.name) if names else {}
    return {race: mode for race, mode in stored.items() if mode in names}
