"""Keeps a service's daily backups. What is due is read from their folder, so a restart repeats nothing."""

import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from seedrank.db.backups import holds_races
from seedrank.db.runs import DAILY_BACKUP, recorded
from seedrank.leagues.context import Context
from seedrank.service.jobs.administering import UNFINISHED_PREFIX, backup

INTERVAL = timedelta(days=1)
KEPT_FOR = timedelta(days=7)
_NAME = "daily-%Y-%m-%dT%H%M%SZ.zip"


def keep_backups(context: Context, at: datetime) -> None:
    """Write a backup if none is under a day old, and delete those that have expired."""
    folder = context.settings.home / ("demo-backups" if context.demo else "backups")
    with context.database.lock("backup", wait=False) as backend_pid:
        # A backup from the future, after the clock was put back, must not hold up the next.
        is_due = not any(at - INTERVAL < made <= at for made in _own_backups(folder))
        if not (backend_pid and (is_due or _expired(folder, at))):
            return
        with recorded(context.database, "backup", DAILY_BACKUP, backend_pid) as run:
            try:
                if is_due:
                    folder.mkdir(0o700, parents=True, exist_ok=True)
                    backup(context, file := folder / at.astimezone(UTC).strftime(_NAME))
                    run.detail = f"Wrote {file.name}. "
            finally:
                # Erased names must expire even while backups fail, and a full disk gains the room for the next try.
                for path in (expired := _expired(folder, at)):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
            run.detail += f"Deleted {len(expired)} that had expired."


def _own_backups(folder: Path) -> dict[datetime, Path]:
    """Return the backups that a service wrote, oldest first. A file of any other name is the host's own."""
    found = {}
    for path in sorted(folder.glob("daily-*")):
        with suppress(ValueError):
            found[datetime.strptime(path.name, _NAME).replace(tzinfo=UTC)] = path
    return found


def _expired(folder: Path, at: datetime) -> list[Path]:
    """Return the old backups, but for the newest and the last that holds races, and what a killed backup left."""
    own = _own_backups(folder)
    newest_first = list(reversed(own.values()))
    # A database that was emptied by mistake would otherwise push out every good backup within a week.
    kept = [*newest_first[:1], next(filter(holds_races, newest_first), None)]
    unfinished = [
        each for each in folder.glob(f"{UNFINISHED_PREFIX}*") if each.stat().st_mtime < (at - INTERVAL).timestamp()
    ]
    return [path for made, path in own.items() if made <= at - KEPT_FOR and path not in kept] + unfinished
