from datetime import UTC, datetime, timedelta

import pytest

from seedrank.core.errors import InputError
from seedrank.core.schedules import due_at

SUNDAY = datetime(2026, 3, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("weekdays", "expected"),
    [
        ("sun-thu", "Sun Mon Tue Wed Thu"),
        ("SUN-SAT", "Sun Mon Tue Wed Thu Fri Sat"),
        ("*", "Sun Mon Tue Wed Thu Fri Sat"),
        ("fri-sun", "Sun Fri Sat"),
        ("sat-mon,wed", "Sun Mon Wed Sat"),
        ("tue-tue", "Tue"),
    ],
)
def test_a_range_of_weekdays_may_start_on_any_day(weekdays, expected):
    turns = {due_at(f"0 6 * * {weekdays}", SUNDAY + timedelta(days=day)) for day in range(7)}
    assert " ".join(f"{turn:%a}" for turn in sorted(turns) if turn < SUNDAY + timedelta(days=7)) == expected


@pytest.mark.parametrize("weekdays", ["mon-", "mon,", "mon-fro", "mon-tue-wed"])
def test_a_misspelt_weekday_is_refused(weekdays):
    with pytest.raises(InputError, match="not a cron line"):
        due_at(f"0 6 * * {weekdays}", SUNDAY)
