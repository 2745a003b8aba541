"""Gives `predict` the figures of a stored match, so that it shows what the views and the report show."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection

from seedrank.model.forecasting.odds import Odds
from seedrank.ratings.queries.matches import load_side


def as_published(connection: Connection, league: str, racer_ids: Sequence[str], odds: Odds) -> Odds:
    """Replace a match's odds by the stored ones, since Monte Carlo error could change a rounded percentage."""
    first, second = racer_ids
    one, other = load_side(connection, league, first, second), load_side(connection, league, second, first)
    if not (one and other):
        return odds
    p_win, p_forfeit = np.array([one.p_beats, other.p_beats]), np.array([one.p_forfeit, other.p_forfeit])
    columns = {
        "p_win": p_win,
        "p_forfeit": p_forfeit,
        "seconds_q50": np.array([one.typical_seconds, other.typical_seconds]),
        "line_seconds": np.array([one.line_seconds, other.line_seconds]),
    }
    for end in ("seconds_q05", "seconds_q95"):
        stored = np.array([getattr(one, end), getattr(other, end)])
        columns[end] = np.where(np.isnan(stored), odds.columns[end], stored)
    return Odds(
        p_no_finisher=float(np.nan_to_num(one.p_both_forfeit)),
        p_beats=np.array([[0, one.p_beats], [other.p_beats, 0]]),
        p_places=np.column_stack([p_win, np.maximum(1 - p_win - np.nan_to_num(p_forfeit), 0)]),
        columns=odds.columns | columns,
    )
