"""Reads finish times. One cell can read two ways, so the whole column is first searched for its convention."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from statistics import median

from seedrank.core.clock import DOTTED_CLOCK, ShortTimes, TwoWayTimeError, parse_duration
from seedrank.core.errors import InputError
from seedrank.imports.files.faults import FileError

_GROUPED = re.compile(r"[1-9]\d{0,2}([.,\s'\u2019])\d{3}(?:\1\d{3})*(?:(?!\1)[.,](\d+))?")
_TIME_OF_DAY = re.compile(r"(\d{1,2})(:\d\d:\d\d(?:\.\d+)?)\s?([ap])m", re.IGNORECASE)
_DOTTED_SHORT = re.compile(r"(\d{1,2})\.([0-5]\d(?:,\d+)?)")
_SMALL_NUMBER = re.compile(r"\d{1,3}([.,]\d{1,2})?")
# The two readings of `55:12` are 60 times apart. One is taken within this factor of the usual time, which leaves the
# other at least twice as far off.
_NEAR = 5
_SPRINT_SECONDS = 600


def time_reader(
    column: Iterable[str],
    short_times: ShortTimes | None = None,
    usual_seconds: float | None = None,
    *,
    decimal_point: bool = False,
    dotted: bool = False,
    advice: str = "",
) -> Callable[[str], float]:
    """Read a column's times, in seconds. `55:12` follows `short_times`, the column's other times or the usual time.

    `dotted` says that the file writes 1:04:09 as `1.04.09`, so that `55.12` is not a number of seconds.
    """
    cells = list(column)
    read_plain = _plain_reader(set(cells), decimal_point)
    if dotted:
        read_plain = _dotted_reader(read_plain, usual_seconds)
    plain, short = [], []
    for text in cells:
        with suppress(InputError):
            try:
                plain.append(read_plain(text))
            except TwoWayTimeError as two_way:
                short.append(two_way.as_minutes)
    scales = [scale for scale in (plain and median(plain), usual_seconds) if short and scale]
    settled = [(factor, scale) for scale in scales for factor in (1, 60) if _near(factor * median(short), scale)]

    def read(text: str) -> float:
        try:
            return read_plain(text)
        except TwoWayTimeError as two_way:
            if short_times:
                return two_way.as_minutes * (60 if short_times == "hours" else 1)
            if settled:
                factor, scale = settled[0]
                # A lone `1:04` among `55:12` and `58:01` was surely meant the other way, and is refused.
                if not _near(two_way.as_minutes * 60 / factor, scale, _NEAR / 2):
                    return two_way.as_minutes * factor
                raise FileError(str(two_way), "its time reads two ways: write it as h:mm:ss") from None
            raise FileError(f"{two_way}{advice}", "its time reads two ways: set the key `short_times`") from None

    return read


def has_dotted_times(cells: Iterable[str]) -> bool:
    return any(map(DOTTED_CLOCK.fullmatch, cells))


def _dotted_reader(read_plain: Callable[[str], float], usual_seconds: float | None) -> Callable[[str], float]:
    is_sprint = usual_seconds is not None and usual_seconds < _SPRINT_SECONDS

    def read(text: str) -> float:
        if short := _DOTTED_SHORT.fullmatch(text):
            return read_plain(f"{short[1]}:{short[2]}")
        # A spreadsheet takes 55.10 for a number, and saves it as 55.1.
        lost_digits = _SMALL_NUMBER.fullmatch(text) and text.strip("0.,")
        # Where races take a few minutes, 1.04.09 is likelier to end in hundredths.
        in_hundredths = is_sprint and DOTTED_CLOCK.fullmatch(text) and int(text.partition(".")[0])
        if lost_digits or in_hundredths:
            mend = "reads two ways: write it with colons, as h:mm:ss"
            raise FileError(f"the time {text!r} {mend}", f"its time {mend}")
        return read_plain(text)

    return read


def _near(seconds: float, scale: float, factor: float = _NEAR) -> bool:
    return scale / factor <= seconds <= scale * factor


def _plain_reader(cells: set[str], decimal_point: bool) -> Callable[[str], float]:
    decimal = {m[1] for text in cells if (m := re.fullmatch(r"\d+([.,])\d+", text)) and not _GROUPED.fullmatch(text)}
    decimal |= {"."} if decimal_point else set()
    grouping = {m[1] for text in cells if (m := _GROUPED.fullmatch(text)) and m[2]}

    @cache
    def read(text: str) -> float:
        if (grouped := _GROUPED.fullmatch(text)) and (grouped[2] or grouped[1] not in decimal):
            mark = grouped[1]
            # Where the other mark is the column's decimal one, this one groups thousands.
            if mark in ".," and mark not in grouping and not decimal:
                whole = text.replace(mark, "")
                raise InputError(f"the time {text!r} reads two ways: write {whole} for that many seconds, or h:mm:ss")
            text = text.replace(mark, "")
        if clock := _TIME_OF_DAY.fullmatch(text):
            text = f"{int(clock[1]) % 12 + 12 * (clock[3].lower() == 'p')}{clock[2]}"
        return parse_duration(re.sub(r"(?<=\d),", ".", text))

    return read
