"""Reads cron schedules, which are in UTC."""

import re
from datetime import UTC, datetime
from typing import Any

from seedrank.core.errors import InputError

_WEEK = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")


def cron_trigger(schedule: str) -> Any:
    from apscheduler.triggers.cron import CronTrigger

    try:
        minute, hour, day, month, weekday = schedule.split()
        # APScheduler numbers weekdays from Monday, and needs both day fields to match where cron needs either.
        if re.search(r"\d", weekday):
            raise InputError(f"schedule {schedule!r} must give weekdays by name, such as mon-fri.")
        if day != "*" and weekday != "*":
            raise InputError(f"schedule {schedule!r} must give a day of the month or a weekday, not both.")
        trigger = CronTrigger.from_crontab(f"{minute} {hour} {day} {month} {_weekdays(weekday)}", timezone=UTC)
    except ValueError:
        raise InputError(f'schedule {schedule!r} is not a cron line, such as "0 6 * * mon".') from None
    if not trigger.get_next_fire_time(None, datetime.now(UTC)):
        raise InputError(f"schedule {schedule!r} never comes round.")
    return trigger


def _weekdays(field: str) -> str:
    """Spell out the ranges of a weekday field. APScheduler's week ends on Sunday, so it would refuse sun-thu."""
    days: list[str] = []
    for span in field.lower().replace("*", "sun-sat").split(","):
        first, dash, last = span.partition("-")
        start, end = _WEEK.index(first), _WEEK.index(last if dash else first)
        days += (_WEEK * 2)[start : start + (end - start) % 7 + 1]
    return ",".join(days)


def due_at(schedule: str | None, waiting_since: datetime) -> datetime:
    """Return when a change is to be fitted, which is at once or at the schedule's next turn."""
    return cron_trigger(schedule).get_next_fire_time(None, waiting_since) if schedule else waiting_since
