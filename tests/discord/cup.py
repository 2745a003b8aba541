"""An imported league with a schedule, whose races are posted without waiting for a fit."""

from datetime import timedelta
from pathlib import Path

from seedrank.core.clock import now
from seedrank.imports.jobs.importing import import_results

SCHEDULED = 'schedule = "0 4 * * mon"\n'
FIELD = {"Ann": 3500, "Bob": 3600, "Cyd": 3600, "Dot": None}


def load(install, name, results=FIELD, hours_ago=2, reveal_at=""):
    at = f"{now() - timedelta(hours=hours_ago):%Y-%m-%d %H:00}"
    rows = [
        f"{race},{at},{racer},{'done' if seconds else 'dnf'},{seconds or ''},{reveal_at}"
        for race in name.split(",")
        for racer, seconds in results.items()
    ]
    Path("results.csv").write_text("\n".join(["race,started_at,racer,status,seconds,reveal_at", *rows]))
    import_results(install.kept_context(), Path("results.csv"), "cup", stored="replace", force=True)


def set_listed(install, listed):
    """Stores the race `tonight` as one that has gone from its sheet, or has come back."""
    install.rows("UPDATE store.races SET listed = %s, sheet = 'key' WHERE name = 'import/cup/tonight'", listed)
    # With nothing lost to know it by, the next import would delete the race.
    install.rows("DELETE FROM store.lost_entries")
    if not listed:
        install.rows("INSERT INTO store.lost_entries VALUES ('import/cup/tonight', 0, NULL, 'dnf', NULL, now())")
    install.rows("UPDATE store.leagues SET stale = true")
