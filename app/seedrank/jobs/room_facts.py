"""Completes stored races with what their rooms' pages and text have shown."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from seedrank.leagues.league import League
from seedrank.leagues.mistakes import EntryKey
from seedrank.leagues.modes import BY_GOAL, mode_of
from seedrank.records import Race
from seedrank.store import modes, room_pages


def with_room_facts(connection: Connection, league: League, races: Sequence[Race]) -> tuple[list[Race], set[EntryKey]]:
    """The races with their forfeit times and this league's modes, and the entries that never started."""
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
    """Until the sync that follows an edit, a room keeps its mode if the league still has one of that name."""
    if league.modes == BY_GOAL:
        return {race.name: mode_of(BY_GOAL, race.goal or "", "", custom_goal=race.custom_goal) for race in races}
    names = {mode[0] for mode in league.modes}
    stored = modes.load_modes(connection, league.name) if names else {}
    return {race: mode for race, mode in stored.items() if mode in names}
