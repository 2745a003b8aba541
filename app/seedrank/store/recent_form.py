"""Each racer's latest results. A fit sees neither places nor the entries that are left out, so they are read here."""

from collections.abc import Iterable

from sqlalchemy import Connection

from seedrank.store.bulk import query

_RACES = 5
# Hidden racers get theirs too, since showing one again makes no new fit. The view leaves them out.
_LATEST = """
    WITH results AS (
      SELECT e.race, e.position, e.racer_id, CASE WHEN e.status <> 'done' THEN upper(e.status) ELSE
        coalesce(e.place, rank() OVER (race ORDER BY e.seconds)) || '/' || count(*) OVER race END AS result
      FROM store.race_selection s JOIN store.entries e USING (race)
      WHERE s.league = :league AND s.included AND s.race = ANY(:races) WINDOW race AS (PARTITION BY e.race)),
    counted AS (
      SELECT coalesce(a.merged_into, a.id) AS racer_id, result, row_number() OVER (
        PARTITION BY coalesce(a.merged_into, a.id) ORDER BY r.started_at DESC, r.name DESC) AS age
      FROM results e JOIN store.races r ON r.name = e.race JOIN store.racers a ON a.id = e.racer_id
      WHERE (e.race, e.position) NOT IN (SELECT race, position FROM store.left_out_entries WHERE league = :league))
    SELECT racer_id, string_agg(result, ', ' ORDER BY age) AS results FROM counted WHERE age <= :most GROUP BY 1"""


def recent_results(connection: Connection, league: str, races: Iterable[str]) -> dict[str, str]:
    """By racer, over their counted entries in these races. Newest first, as `2/8, DNF`."""
    rows = query(connection, _LATEST, league=league, races=list(races), most=_RACES)
    return {row["racer_id"]: row["results"] for row in rows}
