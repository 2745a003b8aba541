"""Replaces digests of `repr` with digests of content, and moves `fits.warm_started` out of the table of fits.

A digest is replaced only by that of the same content, so whatever had changed before the upgrade still looks changed.
"""

import hashlib
import json
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0027"
down_revision = "0026"

Row = dict[str, Any]

# Each record's fields are in the order of its `repr`, with their defaults.
_REQUIRED = object()
_ENTRY: Row = {"racer_id": _REQUIRED, "status": _REQUIRED}
_ENTRY |= dict.fromkeys(("seconds", "place", "site_score", "site_score_change", "forfeit_seconds"))
_RACE: Row = dict.fromkeys(("name", "started_at", "entries"), _REQUIRED)
_RACE |= dict.fromkeys(("category", "ended_at", "goal", "version", "mode", "reveal_at"))
_RACE |= {"custom_goal": False, "team_race": False, "recorded": False, "listed": True, "seeds": []}
_COUNTED_RACE: Row = dict.fromkeys(("name", "started_at", "seed", "entries"), _REQUIRED)
_COUNTED_RACE |= {"version": "", "settings": {}, "in_season": True, "mode": ""}
_MATCH: Row = dict.fromkeys(("match", "side", "round", "round_order", "state", "seed", "opponent_seed"), _REQUIRED)
_MATCH |= dict.fromkeys(("wins", "losses", "winner_seed"), _REQUIRED)
_MATCH |= dict.fromkeys(("pod", "slot", "opponent_slot", "winner_to"))

_ADMITTED_RACES = """
    SELECT r.name, r.started_at, s.digest, s.included AS in_season, coalesce(s.mode, '') AS mode,
      coalesce(linked.seed, r.name) AS seed, page.name AS page, coalesce(page.version, r.version) AS version
    FROM store.race_selection s
    JOIN store.leagues l ON l.name = s.league
    JOIN store.races r ON r.name = s.race
    CROSS JOIN LATERAL (
      SELECT coalesce(r.corrected_seed, CASE WHEN cardinality(r.seeds) = 1 THEN r.seeds[1] END) AS seed) linked
    LEFT JOIN store.seeds page ON page.name = linked.seed AND page.version IS NOT NULL AND l.category = 'smr'
    WHERE s.league = :league AND (s.included OR s.reason_code IN ('history', 'no_entries'))
    ORDER BY r.started_at, r.name COLLATE "C" """
_COUNTED_ENTRIES = """
    SELECT e.race, CASE WHEN NOT starts_with(person.id, 'erased/') THEN person.id END AS racer_id, e.status, e.seconds,
      CASE WHEN p.race IS NULL THEN e.forfeit_seconds ELSE f.forfeit_seconds END AS forfeit_seconds
    FROM store.race_selection s
    JOIN store.races r ON r.name = s.race
    JOIN store.entries e ON e.race = s.race
    LEFT JOIN store.racers account ON account.id = e.racer_id
    LEFT JOIN store.racers person ON person.id = coalesce(account.merged_into, account.id)
    LEFT JOIN store.page_findings f ON (f.race, f.racer_id) = (e.race, e.racer_id)
      AND e.status = CASE WHEN f.unready THEN 'dq' ELSE 'dnf' END
    LEFT JOIN store.room_pages p ON (p.race, p.started_at, p.ended_at) = (f.race, r.started_at, r.ended_at)
    WHERE s.league = :league AND s.digest IS NOT NULL AND NOT EXISTS (
      SELECT FROM store.left_out_entries o WHERE (o.league, o.race, o.position) = (s.league, e.race, e.position))
    ORDER BY e.position"""
_HEADLINE_SETTINGS = """
    SELECT seed, label, value FROM store.seed_settings
    WHERE section = 'Seed Info' AND label NOT IN ('Seed name', 'Created', 'Spoiler unlocked', 'Version', 'Random seed')
    ORDER BY label COLLATE "C" """
# This is the view `analysis_checksums`, which is set aside during a migration.
_CHECKSUMS = """
    WITH hidden AS MATERIALIZED (
      SELECT e.race, sum(hashtextextended(e.position::text, 0)) AS entries
      FROM store.racers h JOIN store.entries e ON e.racer_id = h.id WHERE h.hidden GROUP BY e.race)
    SELECT b.id, b.checksum AS stored, (
      SELECT coalesce(sum(hashtextextended(concat(s.league, coalesce(s.digest, r.digest), h.entries), 0)), 0)
      FROM store.race_selection s
      JOIN store.races r ON r.name = s.race
      LEFT JOIN hidden h ON h.race = s.race
      WHERE s.league = ANY(b.leagues)
        AND CASE WHEN b.races = '{}' THEN s.digest IS NOT NULL
                 ELSE sha256(convert_to(s.race, 'UTF8')) = ANY(b.races) END
        AND r.started_at BETWEEN coalesce(b.since, '-infinity') AND coalesce(b.until, 'infinity')
        AND (b.racer_id IS NULL OR s.race IN (
          SELECT e.race FROM store.racers a JOIN store.entries e ON e.racer_id = a.id
          WHERE b.racer_id IN (a.id, a.merged_into)))) AS checksum
    FROM store.analysis_bases b"""


def upgrade() -> None:
    op.create_table(
        "warm_starts",
        sa.Column("fit_id", sa.Integer(), sa.ForeignKey("store.fits.id", ondelete="CASCADE"), primary_key=True),
        schema="store",
    )
    op.execute("INSERT INTO store.warm_starts SELECT id FROM store.fits WHERE warm_started")
    op.drop_column("fits", "warm_started", schema="store")

    current = {row["id"] for row in _rows(_CHECKSUMS) if row["stored"] == row["checksum"]}
    _convert_races()
    for league in _rows("SELECT name, definition, counted_digest FROM store.leagues"):
        _convert_selection(league)
        _convert_modes(league)
    _convert_events()
    analyses = [row for row in _rows(_CHECKSUMS) if row["id"] in current]
    _run("UPDATE store.analysis_bases SET checksum = :checksum WHERE id = :id", analyses)
    # A sheet's content is not stored. It is parsed once more, and its races are found unchanged.
    op.execute("UPDATE store.sheets SET digest = NULL")


def downgrade() -> None:
    """Restore the column. The digests stay, so the older release stores each race and fits each league once more."""
    op.add_column("fits", sa.Column("warm_started", sa.Boolean()), schema="store")
    op.execute(
        "UPDATE store.fits SET warm_started = id IN (SELECT fit_id FROM store.warm_starts)"
        " WHERE sampler_cpu_seconds IS NOT NULL"
    )
    op.drop_table("warm_starts", schema="store")


def _convert_races() -> None:
    """Digest each race as its source gives it. An empty digest asks for the race to be read again, and so stays."""
    entries = _grouped("SELECT * FROM store.entries ORDER BY position", "race")
    races = _rows("SELECT * FROM store.races WHERE digest <> ''")
    for race in races:
        for entry in entries[race["name"]]:
            if race["category"] and (entry["racer_id"] or "").startswith("erased/"):
                entry["racer_id"] = None
        race["entries"] = [_content(entry, _ENTRY) for entry in entries[race["name"]]]
    digests = [{"name": race["name"], "digest": _digest(_content(race, _RACE))} for race in races]
    _run("UPDATE store.races SET digest = :digest WHERE name = :name", digests)


def _convert_selection(league: Row) -> None:
    """Convert the digests of a league's counted races, of their scores, and of the list of them."""
    races = _counted_races(league["name"])
    new = {
        race["digest"]: _digest(_counted_content(race))
        for race in races
        if race["digest"] == _hash(_counted_repr(race))
    }
    for table in ("race_selection", "scorecard"):
        statement = f"""
            UPDATE store.{table} SET digest = pair.new
            FROM unnest(CAST(:old AS text[]), CAST(:new AS text[])) pair (old, new)
            WHERE league = :league AND digest = pair.old"""
        _run(statement, [{"league": league["name"], "old": list(new), "new": list(new.values())}])
    old = [race["digest"] for race in races]
    if league["counted_digest"] == _hash(repr(old)):
        converted = {"name": league["name"], "digest": _digest([new.get(each, each) for each in old])}
        _run("UPDATE store.leagues SET counted_digest = :digest WHERE name = :name", [converted])


def _counted_races(league: str) -> list[Row]:
    """Rebuild the races that the league's stored selection gave to the model."""
    races, entries = _rows(_ADMITTED_RACES, league=league), _grouped(_COUNTED_ENTRIES, "race", league=league)
    settings = _grouped(_HEADLINE_SETTINGS, "seed")
    version = next((race["version"] for race in races if race["version"]), "")
    for race in races:
        race["version"] = version = race["version"] or version
        race["settings"] = {row["label"]: row["value"] for row in settings[race["page"]]}
        race["entries"] = sorted(
            (dict.fromkeys(_ENTRY) | entry for entry in entries[race["name"]]),
            key=lambda entry: (
                entry["seconds"] is None,
                entry["seconds"] or 0,
                entry["racer_id"] or "",
                entry["status"],
            ),
        )
    return [race for race in races if race["digest"]]


def _convert_modes(league: Row) -> None:
    modes = league["definition"].get("modes", ())
    rule = modes if isinstance(modes, str) else tuple((name, tuple(patterns)) for name, patterns in modes)
    digests = {"league": league["name"], "old": _hash(repr(rule)), "new": _digest(rule)}
    _run("UPDATE store.mode_crawls SET digest = :new WHERE league = :league AND digest = :old", [digests])


def _convert_events() -> None:
    entrants = _grouped("SELECT event_id, racer_id FROM store.event_entrants ORDER BY seed", "event_id")
    matches = _grouped("SELECT * FROM store.event_matches ORDER BY match", "event_id")
    events = _rows("SELECT id FROM store.events WHERE digest IS NOT NULL")
    for event in events:
        known = [bool(entrant["racer_id"]) for entrant in entrants[event["id"]]]
        event["digest"] = _digest([known, [_content(match, _MATCH) for match in matches[event["id"]]]])
    _run("UPDATE store.events SET digest = :digest WHERE id = :id", events)


def _counted_content(race: Row) -> Row:
    content = _content(race | {"entries": [_content(entry, _ENTRY) for entry in race["entries"]]}, _COUNTED_RACE)
    return content if content.pop("in_season", True) else content | {"role": "history"}


def _counted_repr(race: Row) -> str:
    entries = [_repr("Entry", {name: repr(entry[name]) for name in _ENTRY}) for entry in race["entries"]]
    values = {name: repr(race[name]) for name in _COUNTED_RACE}
    values["started_at"] = repr(race["started_at"].astimezone(UTC))
    values["entries"] = f"({', '.join(entries)}{',' if len(entries) == 1 else ''})"
    return _repr("CountedRace", values)


def _repr(kind: str, values: dict[str, str]) -> str:
    unset = {("forfeit_seconds", "None"), ("mode", "''")}
    return f"{kind}({', '.join(f'{name}={value}' for name, value in values.items() if (name, value) not in unset)})"


def _content(row: Row, defaults: Row) -> Row:
    return {name: _plain(row[name]) for name, default in defaults.items() if row[name] != default}


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat()
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _digest(content: object) -> str:
    return _hash(json.dumps(content, sort_keys=True, separators=(",", ":")))


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()


def _rows(statement: str, **parameters: str) -> list[Row]:
    return [dict(row) for row in op.get_bind().execute(sa.text(statement), parameters).mappings()]


def _grouped(statement: str, key: str, **parameters: str) -> defaultdict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in _rows(statement, **parameters):
        groups[row[key]].append(row)
    return groups


def _run(statement: str, rows: list[Row]) -> None:
    if rows:
        op.get_bind().execute(sa.text(statement), rows)
