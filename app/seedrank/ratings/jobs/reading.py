"""Reads leaderboards, racers and races, for the commands and the API."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from seedrank.core import explaining, text
from seedrank.core.errors import InputError
from seedrank.core.fit_rows import ModeStanding, ModeSummary
from seedrank.core.records import Row
from seedrank.db.queries import fits, movement, reads
from seedrank.db.queries import mode_boards as modes
from seedrank.leagues.context import Context, Reader
from seedrank.leagues.jobs.lookup import choose_fit, directory, find_mode, find_race, require_fit
from seedrank.leagues.league import League


@dataclass(frozen=True)
class Leaderboard:
    league: League
    fit: Row
    freshness: Row
    rows: list[Row]
    weeks: dict[str, explaining.Week]
    modes: list[ModeSummary]
    recent_races: Row | None


@dataclass(frozen=True)
class ModeLeaderboard:
    league: League
    fit: Row
    mode: ModeSummary
    rows: list[ModeStanding]


@dataclass(frozen=True)
class PastLeaderboard:
    fit: Row
    rows: list[Row]


def leaderboard(context: Reader, league: str | None = None) -> Leaderboard:
    with context.reading(league) as (connection, chosen):
        fit, freshness = require_fit(connection, chosen), reads.view_rows(connection, "freshness", "1", chosen.name)[0]
        rows, weeks = reads.leaderboard(connection, chosen.name), movement.weeks(connection, chosen.name)
        own_modes = [row for row in modes.summaries(connection, chosen.name) if row["has_offsets"] is not None]
        return Leaderboard(chosen, fit, freshness, rows, weeks, own_modes, reads.recent_races(connection, chosen.name))


def mode_leaderboard(context: Reader, typed: str, league: str | None = None) -> ModeLeaderboard:
    with context.reading(league) as (connection, chosen):
        fit, mode = require_fit(connection, chosen), find_mode(connection, chosen, typed)
        rated = {row["mode"] or "": row for row in modes.summaries(connection, chosen.name)}
        has_boards = any(row["has_offsets"] is not None for row in rated.values())
        if mode in rated and rated[mode]["informing_race_count"] and not rated[mode]["race_count"]:
            raise InputError(
                f"{text.mode(mode)} has no leaderboard, since its races inform {chosen.name} and do not count."
            )
        if not (has_boards and mode in rated):
            without = "does not tell modes apart. That takes the model form, and races in two modes that count"
            why = f"has no race{text.in_mode(mode)}" if has_boards else without
            raise InputError(f"Fit {fit['id']} of {chosen.name} {why}.")
        return ModeLeaderboard(chosen, fit, rated[mode], modes.leaderboard(connection, chosen.name, mode))


def past_leaderboard(
    context: Context, league: str | None, as_of: datetime | None, fit_id: int | None
) -> PastLeaderboard:
    """Return what a fit said at the time, without those who have been hidden since."""
    with context.reading(league) as (connection, chosen):
        fit = choose_fit(connection, chosen, as_of, fit_id)
        return PastLeaderboard(fit, reads.past_leaderboard(connection, fit["id"]))


def racer(context: Reader, name: str, league: str | None = None) -> Row:
    """Return a racer's row of the leaderboard, why they are unranked, their week, and their results, newest first."""
    with context.reading(league) as (connection, chosen):
        found = directory(connection, chosen).require(name)
        standing, fit = reads.standing(connection, chosen.name, found.id), fits.shown_fit(connection, chosen.name)
        results = reads.entries_of_racer(connection, chosen.name, found.id)
        changes = movement.changes_of_racer(connection, chosen.name, found.id)
        week = movement.weeks(connection, chosen.name).get(found.id)
        own_modes = modes.of_racer(connection, chosen.name, found.id)
        alike = {row["mode"] for row in modes.summaries(connection, chosen.name) if not row["has_offsets"]}
        moved = week and explaining.week_in_words(week, text.labels(reads.names(connection, week["passed_by"])))
    if standing and fit:
        unranked = explaining.why_unranked(standing, chosen.eligibility, fit["as_of"])
    else:
        unranked = explaining.why_unrated(chosen.name, results)
    return {
        "league": chosen.name,
        "racer_id": found.id,
        "name": found.name,
        "discriminator": found.discriminator,
        **(standing or {"rank": None}),
        "unranked_reason": unranked or None,
        "week": week,
        "week_in_words": moved or None,
        "modes": own_modes,
        "modes_without_offsets": [row["mode"] for row in own_modes if row["mode"] in alike],
        "results": [result | {"change": changes.get(result["race"])} for result in results],
    }


def race(context: Reader, name: str, league: str | None = None) -> Row:
    """Return a race, whether it counts, and its results with their rating changes and points."""
    with context.reading(league) as (connection, chosen):
        found = find_race(connection, chosen, name)
        entries = reads.entries_of_race(connection, chosen.name, found)
        changes = movement.changes_of_race(connection, chosen.name, found)
        labels = text.labels(reads.names(connection, (entry["racer_id"] for entry in entries)))
        points = reads.points_of_race(connection, chosen.name, found) if chosen.points else {}
        by_racer: dict[str, Mapping[str, object]] = {"label": labels, "change": changes, "points": points}
        results = [entry | {key: each.get(entry["racer_id"]) for key, each in by_racer.items()} for entry in entries]
        return reads.race(connection, chosen.name, found) | {"results": results}
