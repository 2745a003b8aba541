"""Reads an overlay's address strictly, since a parameter that was passed over could be the delay."""

from datetime import datetime, timedelta
from typing import Annotated, Literal, Self

from fastapi import Request
from pydantic import BaseModel, BeforeValidator, Field, model_validator

from seedrank.core.clock import TwoWayTimeError, now, parse_duration
from seedrank.core.errors import InputError
from seedrank.live.timelines import LONGEST_DELAY
from seedrank.ratings.jobs.predicting import LARGEST_FIELD
from seedrank.site.web.odds import Name
from seedrank.site.web.refusals import RefusedError, refuse_other_parameters

Corner = Literal["top-left", "top-right", "bottom-left", "bottom-right"]
Names = Annotated[list[Name], Field(max_length=LARGEST_FIELD)]
_REPEATABLE = ("racer", "follow")


def parse_delay(typed: object) -> float:
    """Read seconds from `600`, `10m`, `10:00` or `0:10:00`."""
    try:
        seconds = parse_duration(str(typed))
    except TwoWayTimeError as error:
        seconds = error.as_minutes
    except InputError:
        raise RefusedError(422, f"{str(typed)[:40]!r} is not a delay. Write it as 600, 10m or 10:00.") from None
    if seconds > LONGEST_DELAY.total_seconds():
        raise RefusedError(422, "A delay can be an hour at most.")
    return seconds


class Options(BaseModel):
    delay: Annotated[float, BeforeValidator(parse_delay)] = 0
    top: int = Field(default=8, ge=1, le=LARGEST_FIELD)
    corner: Corner = "top-left"

    def moment(self) -> datetime:
        """Return the moment that the stream is showing."""
        return now() - timedelta(seconds=self.delay)

    def refuse_others(self, request: Request) -> None:
        refuse_other_parameters(request.query_params, list(type(self).model_fields), _REPEATABLE, "overlay")


class LeagueOptions(Options):
    racer: Names = []
    follow: Names = []
    event: Name = ""
    allow_new: bool = False
    mode: Name = ""

    @model_validator(mode="after")
    def _says_what_to_show(self) -> Self:
        if self.racer and (self.follow or self.event):
            raise RefusedError(422, "racer gives a fixed card, so it cannot go with follow or event.")
        if not all(map(str.strip, self.racer + self.follow)):
            raise RefusedError(422, "A racer's name is empty.")
        return self
