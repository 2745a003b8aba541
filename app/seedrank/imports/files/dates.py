"""Reads dates. One cell can read two ways, so the whole column is first searched for its convention."""

import re
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache

from dateutil import parser

from seedrank.core.clock import DateOrder
from seedrank.core.errors import InputError
from seedrank.imports.files.faults import FileError

_NUMERIC_DATE = re.compile(r"(?:[A-Za-z]+,? )?(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d)(.*)")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_ISO = re.compile(r"20\d\d-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?| )?")


class TwoWayDateError(FileError):
    """A date could be day first or month first, and nothing says which."""


def date_reader(column: Iterable[str], order: DateOrder | None = None, advice: str = "") -> Callable[[str], datetime]:
    """Return a reader of a column's dates, in UTC by default. `advice` tells users how to give the order."""
    numeric = [match for text in set(column) if (match := _NUMERIC_DATE.fullmatch(text))]
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in numeric)
    month_first = any(int(match[3]) > 12 for match in numeric)

    if order:
        day_first, month_first = order == "day-first", order == "month-first"

    @cache
    def read(text: str) -> datetime:
        if match := _NUMERIC_DATE.fullmatch(text):
            first, separator, second, year, rest = match.groups()
            could_be_year_first = len(year) == 2 and separator == "-" and not order
            if could_be_year_first or (day_first == month_first and int(first) != int(second)):
                raise TwoWayDateError(
                    f"the date {text!r} reads two ways: write it year first, as 2024-01-31{advice}",
                    "its date reads two ways: set the key `date_order`",
                )
            day, month = (first, second) if day_first else (second, first)
            return _moment(
                f"{year if len(year) == 4 else '20' + year}-{month:0>2}-{day:0>2} {rest.lstrip(', T')}", text
            )
        return _moment(text, text)

    return read


def _moment(text: str, typed: str) -> datetime:
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if re.fullmatch(r"\d{10}(\.\d+)?", text):
        return datetime.fromtimestamp(float(text), UTC)
    if _ISO.fullmatch(text):
        # This is a hundred times as fast as dateutil, which counts where every row has a start of its own.
        with suppress(ValueError):
            return _in_utc(datetime.fromisoformat(text.strip()))
    # dateutil reads the sign of `UTC+2` backwards, as POSIX does, and knows a zone only in capitals.
    text = re.sub(r"(?:UTC|GMT)(?=[+-]\d)", "", text.upper())
    try:
        with warnings.catch_warnings(action="error"):
            # Two defaults expose a date that lacks its year, month or day.
            first, second = (parser.parse(text, default=datetime(2000 + n, n, n)) for n in (1, 3))  # noqa: DTZ001
        if first == second and first.year >= 1970:
            return _in_utc(first)
    except parser.UnknownTimezoneWarning:
        raise InputError(f"the time zone of {typed!r} is unknown: write an offset, such as -05:00") from None
    except (ValueError, OverflowError, ArithmeticError):
        pass
    raise InputError(f"{typed!r} is not a date: write it as 2024-01-31 20:00")


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def date_as_name(moment: datetime) -> str:
    """Spell a date in one fixed way, so that a race named by its date is found again however it is typed."""
    return f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(":00").removesuffix(" 00:00")
