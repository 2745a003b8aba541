"""Writes the report's figures as JSON and CSV. Bots rely on these addresses and columns, so only ever add to them."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from seedrank.core.records import Row
from seedrank.core.tabular import write_csv
from seedrank.public import addresses
from seedrank.site.report.league import LeagueReport
from seedrank.site.report.verdicts import why_not_counted

_OF_RACER = (
    *("rank", "skill", "skill_q05", "skill_q95", "p_best", "typical_seconds", "p_forfeit"),
    *("race_count", "forfeit_count", "last_raced_at", "active", "provisional", "site_score"),
)
_OF_RACE = ("race", "started_at", "url", "version", "difficulty", "difficulty_q05", "difficulty_q95", "typical_seconds")
_OF_ENTRY = ("place", "status", "seconds", "counted", "expected_seconds", "skill_effect")
_OF_CHANGE = ("skill_before", "skill_after", "rank_before", "rank_after")
_OF_SCORE = {"par_seconds": "par_seconds", "score": "score", "score_counted": "counted", "score_dropped": "dropped"}
_OF_POINTS = ("points", "race_count", "counted_race_count", "forfeit_count")
COLUMNS = {
    "leaderboard": ("racer", "name", "racetime_id", *_OF_RACER, "rank_week_ago", "page"),
    "races": (*_OF_RACE, "counted", "reason_code", "reason", "seed_url", "page", "informs"),
    "results": ("race", "racer", "name", *_OF_ENTRY, *_OF_CHANGE, "informs", *_OF_SCORE),
    "points": ("rank", "racer", "name", "racetime_id", *_OF_POINTS, "page"),
}


def league_list(leagues: Sequence[LeagueReport]) -> bytes:
    listed = [
        _about(league) | {"folder": addresses.league_folder(league.name), "recent_races": league.recent_races}
        for league in leagues
    ]
    return _json({"leagues": listed})


def data_files(league: LeagueReport) -> Iterator[tuple[str, bytes]]:
    tables = {"leaderboard": _leaderboard, "races": _races, "results": _results, "points": _points}
    for name, rows_of in tables.items():
        columns, rows, file = COLUMNS[name], list(rows_of(league)), io.StringIO()
        write_csv(file, columns, rows)
        yield f"data/{name}.csv", file.getvalue().encode()
        records = [dict(zip(columns, row, strict=True)) for row in rows]
        yield f"data/{name}.json", _json(_about(league) | {name: records})


def _about(league: LeagueReport) -> Row:
    about = league.about
    return {"league": league.name, "fit_id": about["fit_id"], "model": about["model"], "rated_at": about["last_fit_at"]}


def _leaderboard(league: LeagueReport) -> Iterator[Sequence[object]]:
    for racer_id, racer in league.racers.items():
        week_ago, page = league.weeks[racer_id]["rank_before"], addresses.racer_page(racer_id)
        yield *_who(league, racer_id), *map(racer.get, _OF_RACER), week_ago, page


def _points(league: LeagueReport) -> Iterator[Sequence[object]]:
    for row in league.rows["points"]:
        racer_id = row["racer_id"]
        yield row["rank"], *_who(league, racer_id), *map(row.get, _OF_POINTS), addresses.racer_page(racer_id)


def _who(league: LeagueReport, racer_id: str) -> tuple[str, str, str | None]:
    return addresses.key(racer_id), league.labels[racer_id], None if addresses.is_imported(racer_id) else racer_id


def _races(league: LeagueReport) -> Iterator[Sequence[object]]:
    for name, race in league.races.items():
        code, seeds = race["reason_code"], race["seed_pages"]
        verdict = race["included"], code, code and why_not_counted(code)
        seed_url = addresses.seed_page(seeds[0]) if len(seeds) == 1 else None
        yield *map(race.get, _OF_RACE), *verdict, seed_url, addresses.race_page(name), race["informs"]


def _results(league: LeagueReport) -> Iterator[Sequence[object]]:
    for entry in league.rows["results"]:
        race, racer_id = entry["race"], entry["racer_id"]
        change: Mapping[str, object] = league.changes.get((race, racer_id), {})
        who = racer_id and addresses.key(racer_id), league.labels.get(racer_id)
        scored = map((league.part_of(entry) or {}).get, _OF_SCORE.values())
        yield race, *who, *map(entry.get, _OF_ENTRY), *map(change.get, _OF_CHANGE), entry["informs"], *scored


def _json(value: Row) -> bytes:
    return json.dumps(value, default=datetime.isoformat, allow_nan=False, separators=(",", ":")).encode()
