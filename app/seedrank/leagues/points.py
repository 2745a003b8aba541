"""Defines a league's `points`. Views do the sums, so a correction shows at once and every page has one figure."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from seedrank.core.text import counted
from seedrank.leagues.listed_names import RacerNames

Score = Annotated[float, Field(strict=True, ge=-1e6, le=1e6)]
Count = Annotated[int, Field(strict=True, ge=1, le=1_000_000)]
CountFromZero = Annotated[int, Field(strict=True, ge=0, le=1_000_000)]

# Each value of `dropped` in the view `race_points` is shown in these words.
DROPPED = {"first": "extra race", "drop_best": "dropped as best", "best": "dropped"}

_OF_EVERY_KIND = {"kind", "forfeit", "first", "drop_best", "best", "total", "min_races", "entrants"}
_AGAINST_PAR = {"par_points", "zero_at", "floor", "cap"}
_SETTINGS = {
    "par": _OF_EVERY_KIND | _AGAINST_PAR | {"par_finishers", "par_share", "par_rounding"},
    "adjusted": _OF_EVERY_KIND | _AGAINST_PAR,
    "places": _OF_EVERY_KIND | {"places"},
}


def _share(value: object) -> float:
    """Read a share of the field, which is a number, or text such as "1/6" or "25%"."""
    with suppress(ValueError, ZeroDivisionError):
        above, _, below = str(value).strip().replace("%", "/100").partition("/")
        if 0.001 <= (share := float(above) / float(below or 1)) <= 1:
            return share
    raise ValueError('it must be a share of the field from 0.001 to 1, such as "1/6" or 0.25')


class Points(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    kind: Literal["par", "adjusted", "places"] = "par"
    par_finishers: Count = 5
    par_share: Annotated[float, BeforeValidator(_share)] | None = None
    par_rounding: Literal["down", "nearest", "up"] = "down"
    par_points: Annotated[Score, Field(gt=0)] = 100
    zero_at: Annotated[Score, Field(gt=1)] = 2
    floor: Score = 0
    cap: Score = 105
    places: tuple[Annotated[Score, Field(ge=0)], ...] = ()
    forfeit: Score = 0
    first: Count | None = None
    drop_best: CountFromZero = 0
    best: Count | None = None
    total: Literal["mean", "sum"] = "mean"
    min_races: CountFromZero = 1
    entrants: RacerNames | None = None

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if stray := sorted(self.model_fields_set - _SETTINGS[self.kind]):
            kinds = " or ".join(f'"{kind}"' for kind, names in _SETTINGS.items() if stray[0] in names)
            raise ValueError(f'{stray[0]} is a setting of kind = {kinds}, and this is "{self.kind}"')
        if {"par_finishers", "par_share"} <= self.model_fields_set:
            raise ValueError("par_finishers and par_share both say how many set par. Keep one of them")
        if "par_rounding" in self.model_fields_set and not self.par_share:
            raise ValueError('par_rounding needs par_share, such as par_share = "1/6"')
        if self.first and self.drop_best >= self.first:
            raise ValueError(f"drop_best ({self.drop_best}) leaves none of a racer's first {self.first} races to count")
        if self.kind == "places" and not self.places:
            raise ValueError('kind = "places" needs the points for each place, such as places = [10, 6, 3, 1]')
        if list(self.places) != sorted(self.places, reverse=True):
            raise ValueError("places must start with the winner's points, and never rise")
        if self.cap < self.par_points:
            raise ValueError(f"cap ({self.cap:g}) is below par_points ({self.par_points:g}). Set cap too")
        if self.floor >= self.par_points:
            raise ValueError(f"floor ({self.floor:g}) must be below par_points ({self.par_points:g})")
        return self

    @model_serializer(mode="wrap")
    def settings(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Return the settings that apply, as they are stored."""
        unused = {"par_finishers"} if self.par_share else {"par_rounding"}
        stated = {name: list(value) if name == "places" else value for name, value in self if value is not None}
        stated |= {"entrants": serialize(self)["entrants"]} if self.entrants else {}
        return {name: value for name, value in stated.items() if name in _SETTINGS[self.kind] - unused}

    def why_unlisted(self, parts: Sequence[Mapping[str, Any]]) -> str:
        """Say why a racer is not on the table, given their rows of the view `race_points`."""
        if not parts:
            return "with no result that counts"
        if not parts[0]["registered"]:
            return "as they are not a registered entrant"
        scored = sum(part["score"] is not None for part in parts)
        waiting = f", and {len(parts) - scored} waiting for a fit" if scored < len(parts) else ""
        return f"with {scored} of the {counted(max(1, self.min_races), 'scored race')} needed{waiting}"

    @property
    def rule(self) -> str:
        """Say in words how points are given, for anyone who wants to check a score."""
        if self.drop_best:
            dropped = f"best {self.drop_best} scores are" if self.drop_best > 1 else "best score is"
            rest = f"next {self.best}" if self.best else "rest"
            total = f"Each racer's {dropped} dropped, and points are the {self.total} of the {rest}."
        else:
            scores = f"each racer's best {self.best}" if self.best else "all of a racer's scores"
            total = f"Points are the {self.total} of {scores}."
        sentences = [
            self._scoring,
            f"A forfeit or disqualification scores {self.forfeit:g}.",
            self.first and f"Nothing counts after a racer's first {counted(self.first, 'race')}.",
            total,
            self.min_races > 1 and f"It takes {self.min_races} races to be listed.",
            self.entrants is not None and "Only registered entrants are listed.",
        ]
        return " ".join(each for each in sentences if isinstance(each, str))

    @property
    def _scoring(self) -> str:
        if self.kind == "places":
            return f"Places score {', '.join(f'{each:g}' for each in self.places)}, and later ones 0."
        fastest = f"mean of the race's fastest {self.par_finishers}" if self.par_finishers > 1 else "winner's time"
        if self.par_share:
            share = Fraction(self.par_share).limit_denominator(10_000)
            rounded = "to the nearest" if self.par_rounding == "nearest" else self.par_rounding
            fastest = f"mean of the race's fastest: {share} of its field, rounded {rounded}, and at least one"
        par = fastest if self.kind == "par" else "model's time for an average racer on that seed"
        span = "" if self.zero_at == 2 else f" / {self.zero_at - 1:g}"
        formula = f"{self.par_points:g} x ({self.zero_at:g} - time / par){span}"
        return f"A finish scores {formula}, from {self.floor:g} to {self.cap:g}. Par is the {par}."
