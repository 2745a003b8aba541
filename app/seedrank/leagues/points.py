"""Defines a league's `points`. Views do the sums, so a correction shows at once and every page has one figure."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_serializer, model_validator

Score = Annotated[float, Field(strict=True, ge=-1e6, le=1e6)]
Count = Annotated[int, Field(strict=True, ge=1, le=1_000_000)]

_OF_EVERY_KIND = {"kind", "forfeit", "best", "min_races"}
_AGAINST_PAR = {"par_points", "zero_at", "floor", "cap"}
_SETTINGS = {
    "par": _OF_EVERY_KIND | _AGAINST_PAR | {"par_finishers"},
    "adjusted": _OF_EVERY_KIND | _AGAINST_PAR,
    "places": _OF_EVERY_KIND | {"places"},
}


class Points(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    kind: Literal["par", "adjusted", "places"] = "par"
    par_finishers: Count = 5
    par_points: Annotated[Score, Field(gt=0)] = 100
    zero_at: Annotated[Score, Field(gt=1)] = 2
    floor: Score = 0
    cap: Score = 105
    places: tuple[Annotated[Score, Field(ge=0)], ...] = ()
    forfeit: Score = 0
    best: Count | None = None
    min_races: Annotated[int, Field(strict=True, ge=0, le=1_000_000)] = 1

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if stray := sorted(self.model_fields_set - _SETTINGS[self.kind]):
            kinds = " or ".join(f'"{kind}"' for kind, names in _SETTINGS.items() if stray[0] in names)
            raise ValueError(f'{stray[0]} is a setting of kind = {kinds}, and this is "{self.kind}"')
        if self.kind == "places" and not self.places:
            raise ValueError('kind = "places" needs the points for each place, such as places = [10, 6, 3, 1]')
        if list(self.places) != sorted(self.places, reverse=True):
            raise ValueError("places must start with the winner's points, and never rise")
        if self.cap < self.par_points:
            raise ValueError(f"cap ({self.cap:g}) is below par_points ({self.par_points:g}). Set cap too")
        if self.floor >= self.par_points:
            raise ValueError(f"floor ({self.floor:g}) must be below par_points ({self.par_points:g})")
        return self

    @model_serializer
    def settings(self) -> dict[str, Any]:
        """Return the settings as they are stored, with defaults, so that the views need none of their own."""
        return {
            name: list(value) if name == "places" else value for name, value in self if name in _SETTINGS[self.kind]
        }

    @property
    def rule(self) -> str:
        """Say in words how points are given, for anyone who wants to check a score."""
        counted = f"each racer's best {self.best}" if self.best else "all of a racer's scores"
        needed = f" It takes {self.min_races} races to be listed." if self.min_races > 1 else ""
        return (
            f"{self._scoring} A forfeit or disqualification scores {self.forfeit:g}. "
            f"Points are the mean of {counted}.{needed}"
        )

    @property
    def _scoring(self) -> str:
        if self.kind == "places":
            return f"Places score {', '.join(f'{each:g}' for each in self.places)}, and later ones 0."
        fastest = f"mean of the race's fastest {self.par_finishers}" if self.par_finishers > 1 else "winner's time"
        par = fastest if self.kind == "par" else "model's time for an average racer on that seed"
        span = "" if self.zero_at == 2 else f" / {self.zero_at - 1:g}"
        formula = f"{self.par_points:g} x ({self.zero_at:g} - time / par){span}"
        return f"A finish scores {formula}, from {self.floor:g} to {self.cap:g}. Par is the {par}."
