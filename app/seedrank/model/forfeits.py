"""Works out which of a league's forfeits were quits and which were concessions, and when they came.

A quit comes before anyone has finished, and a concession once the winner is in. Without a time it could be either.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seedrank.core.records import Entry
from seedrank.model.arrays import Flags, Floats, Ints

# A forfeit later than so many times the winner's, or the league's slow finishes, is of someone who had long stopped.
_LATEST_OVER_WINNER, _LATEST_OVER_SLOW = 2, 1.5


@dataclass(frozen=True)
class Forfeits:
    """Each array holds one value per entry."""

    # The log of the best time among the others in the race. Infinite if none finished.
    to_beat: Floats
    # Finished, after someone else.
    behind: Flags
    quit: Flags
    conceded: Flags
    # Forfeited, either way.
    unknown: Flags
    # The log of when they forfeited, or NaN.
    at: Floats

    @classmethod
    def of(cls, entries: Sequence[Entry], race: Ints) -> "Forfeits":
        log_seconds = np.log(np.array([entry.seconds or np.inf for entry in entries], dtype=float))
        finished, to_beat = np.isfinite(log_seconds), best_of_others(log_seconds[None], race)[0]
        at = np.log(np.array([entry.forfeit_seconds or np.nan for entry in entries]))
        slow = np.quantile(log_seconds[finished], 0.99, method="lower") if finished.any() else 0
        at[at > np.minimum(to_beat + np.log(_LATEST_OVER_WINNER), slow + np.log(_LATEST_OVER_SLOW))] = np.nan
        could_concede = np.array([entry.status == "dnf" for entry in entries]) & np.isfinite(to_beat) & ~(at < to_beat)
        behind, quit = finished & (log_seconds > to_beat), ~finished & ~could_concede
        return cls(to_beat, behind, quit, could_concede & ~np.isnan(at), could_concede & np.isnan(at), at)


def best_of_others(log_times: Floats, race: Ints) -> Floats:
    """Return the best log time among each start's rivals. A race's starts are adjacent, and a forfeit is infinite."""
    opens = np.diff(race, prepend=-1) != 0
    first, number = np.flatnonzero(opens), opens.cumsum() - 1
    best = np.minimum.reduceat(log_times, first, axis=1)[:, number]
    leads = log_times == best
    second = np.minimum.reduceat(np.where(leads, np.inf, log_times), first, axis=1)[:, number]
    return np.where(leads & (np.add.reduceat(leads, first, axis=1) == 1)[:, number], second, best)
