"""Tells the time, and reads and writes durations as racers write them."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Literal

from seedrank.core.errors import InputError

# This says what a time of two parts, such as 55:12, starts with.
ShortTimes = Literal["minutes", "hours"]
# This says what to make of a row with no time and no status.
BlankTimes = Literal["forfeit", "skip"]
DateOrder = Literal["day-first", "month-first"]

_NUMBER = r"\d+(?:[.,]\d+)?"
# Python and pandas print a duration with its days in front.
_CLOCK = re.compile(r"(?:(\d+) days?[,.]? )?(\d+):([0-5]?\d):([0-5]?\d(?:[.,]\d+)?)")
# From ten hours up, 55.12.34 is likelier to be minutes, seconds and hundredths, so it is not read.
DOTTED_CLOCK = re.compile(r"(0?\d)\.([0-5]\d)\.([0-5]\d(?:[.,]\d+)?)")
_TWO_PARTS = re.compile(r"(\d+):([0-5]\d)([.,]\d+)?")
_ISO_8601 = re.compile(r"p(?:\d+d)?t[\d.hms]{2,40}")
_UNITS = re.compile(
    rf"(?:({_NUMBER}) ?h(?:ours?|rs?)? ?)?(?:({_NUMBER}) ?m(?:in(?:ute)?s?)? ?)?(?:({_NUMBER}) ?s(?:ec(?:ond)?s?)?)?"
)


class TwoWayTimeError(InputError):
    def __init__(self, first: int, second: int) -> None:
        self.as_minutes = first * 60 + second
        minutes = f"0:{first:02}:{second:02}" if first < 60 else format_duration(self.as_minutes)
        readings = f"{minutes} for minutes or {first}h {second}m for hours"
        super().__init__(f"the time '{first}:{second:02}' reads two ways: write {readings}")


def now() -> datetime:
    return datetime.now(UTC)


def format_duration(seconds: float) -> str:
    """Write seconds as a clock does, so that 3849 becomes `1:04:09`."""
    minutes, second = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}"


def format_result(seconds: float) -> str:
    """Cut a measured time down to the second, as racetime.gg does, so that 59:59.7 is still under the hour."""
    # No timer is finer than a microsecond, so anything less is the error of a float.
    return format_duration(math.floor(round(seconds, 6)))


def parse_duration(text: str) -> float:
    """Read seconds from `1:04:09`, `1.04.09`, `1h 4m 9s`, `64:09.5`, `PT1H4M9S` or `3849`.

    `1:04` raises TwoWayTimeError.
    """
    typed = " ".join(text.split())
    text = typed.lower()
    if re.fullmatch(r"\d{1,9}(\.\d+)?(e[+-]?0?\d)?", text):
        return float(text)
    if short := _TWO_PARTS.fullmatch(text):
        first, second, fraction = short.groups()
        # Only seconds take a fraction, and no race lasts over 72 hours.
        if fraction or int(first) > 72:
            return int(first) * 60 + float(second + (fraction or "").replace(",", "."))
        raise TwoWayTimeError(int(first), int(second))
    if text and (parts := _CLOCK.fullmatch(text) or DOTTED_CLOCK.fullmatch(text) or _UNITS.fullmatch(text)):
        *days, hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in parts.groups())
        return sum(days) * 86400 + hours * 3600 + minutes * 60 + seconds
    if _ISO_8601.fullmatch(text):
        with suppress(ValueError):
            return _iso_reader()(text.upper()).total_seconds()
    raise InputError(f"{typed[:40]!r} is not a time: write it as 1:04:09 or in seconds")


@cache
def _iso_reader() -> Callable[[str], timedelta]:
    from pydantic import TypeAdapter

    return TypeAdapter(timedelta).validate_python
