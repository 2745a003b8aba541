"""Describes what a forecast is of: the conditions of a race, and the lineup that they give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from seedrank.core.records import Row
from seedrank.model.interface import NEW_SEED, Lineup


@dataclass(frozen=True)
class Conditions:
    """A race with no `version` has the fit's own. A `seed` that the fit does not know is a new one."""

    version: str | None = None
    seed: str = NEW_SEED
    settings: Mapping[str, str] = field(default_factory=dict)
    elapsed_seconds: float = 0
    under_seconds: float | None = None
    # None for a race whose mode is not known.
    mode: str | None = None


def lineup_of(fit: Row, racers: Sequence[str], conditions: Conditions, field_size: float) -> Lineup:
    return Lineup.of_race(
        racers,
        fit["version"] if conditions.version is None else conditions.version,
        fit["as_of"].timestamp(),
        seed=conditions.seed,
        field_size=field_size,
        settings=conditions.settings,
        mode=conditions.mode,
    )
