"""Stores and reads the forecasts of matches between a league's active racers and regulars."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from seedrank.core.fit_rows import PairRow
from seedrank.db.bulk import first_row, replace_rows
from seedrank.db.tables.fits import match_sides, pairs


@dataclass(frozen=True)
class Side:
    """These are one racer's figures in a match. A figure is NaN where there is no answer."""

    p_beats: float
    p_both_forfeit: float
    p_forfeit: float
    typical_seconds: float
    line_seconds: float
    seconds_q05: float
    seconds_q95: float


def save_pairs(connection: Connection, league: str, rows: Sequence[PairRow]) -> None:
    for table in (pairs, match_sides):
        replace_rows(connection, table, [{k: v for k, v in row.items() if k in table.c} for row in rows], league=league)


def load_side(connection: Connection, league: str, racer_id: str, opponent_id: str) -> Side | None:
    """Return a racer's figures against an opponent, or None unless that match is stored."""
    figures = ", ".join(f"own.{name}[opponent.slot]::float8 AS {name}" for name in Side.__annotations__)
    statement = f"""
        SELECT {figures} FROM match_figures own JOIN match_figures opponent USING (league)
        WHERE league = :league AND own.racer_id = :racer_id AND opponent.racer_id = :opponent_id AND own.is_of_match"""
    row = first_row(connection, statement, league=league, racer_id=racer_id, opponent_id=opponent_id)
    return Side(*(math.nan if value is None else value for value in row.values())) if row else None
