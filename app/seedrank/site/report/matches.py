"""Writes what the match page loads: a small script for each racer, so that the page stays light in any league."""

import json
from collections.abc import Iterator
from functools import cache

from seedrank.core import text
from seedrank.core.records import Row, short_digest
from seedrank.public.addresses import key
from seedrank.site.report.league import LeagueReport

_CHANCES = ("p_beats", "p_both_forfeit", "p_forfeit")
_TIMES = ("typical_seconds", "seconds_q05", "seconds_q95", "line_seconds")
_duration = cache(text.duration)


def choices(league: LeagueReport) -> list[Row]:
    """Return the racers whom the pickers offer. Each racer's figures run over opponents in this order."""
    return [choice(league.racers[racer_id]) for racer_id in league.pairs]


def choice(racer: Row) -> Row:
    return {"key": key(racer["racer_id"]), "name": text.printable(racer["label"]), "standing": standing(racer)}


def pairing_order(league: LeagueReport) -> str:
    """Return a digest by which a page left open sees that a newer report's figures are not for its racers."""
    return short_digest(str([league.about["fit_id"], *league.pairs]))


def standing(racer: Row) -> str:
    return f"rank {racer['rank']}" if racer["rank"] else "provisional" if racer["active"] else "inactive"


def match_files(league: LeagueReport) -> Iterator[tuple[str, bytes]]:
    """Yield a script for each racer, with figures already worded so that a browser rounds nothing.

    They are scripts and not JSON because a page that is opened from disk may not fetch.
    """
    columns = [pair["slot"] - 1 for pair in league.pairs.values()]
    order = pairing_order(league)
    for racer_id, pair in league.pairs.items():
        racer = league.racers[racer_id]
        against = {name: _chances(pair[name], columns) for name in _CHANCES}
        against |= {name: _times(pair[name], columns) for name in _TIMES}
        side = {
            "order": order,
            "component": pair["component"],
            "skill": text.time_saved(racer["skill"]),
            "finish_rate": text.finish_rate(racer),
            "form": racer["form"],
            "against": against | {"wins": [pair["wins"][column] for column in columns]},
        }
        script = f'addSide("{key(racer_id)}",{json.dumps(side, separators=(",", ":"))})'
        yield f"matches/{key(racer_id)}.js", script.encode()


def _chances(values: list[float | None] | None, columns: list[int]) -> list[str]:
    return [text.chance(values[column]) for column in columns] if values else [text.NONE] * len(columns)


def _times(values: list[float | None] | None, columns: list[int]) -> list[str]:
    seconds = [values[column] if values else None for column in columns]
    return [_duration(round(each) if each and each == each else None) for each in seconds]
