"""What every printed ranking shares."""

from collections.abc import Callable

from seedrank.cli.output import print_table, say
from seedrank.core import text
from seedrank.core.records import Row


def print_fit(fit: Row) -> None:
    say(f"{fit['league']}: fit {fit['id']} ({fit['model']}), published {fit['ended_at']:%Y-%m-%d %H:%M} UTC.", "")


def print_ranking(rows: list[Row], top: int | None, columns: dict[str, Callable[[Row], object]]) -> None:
    labels = text.labels(rows)
    cells = [
        [
            row["rank"] or text.NONE,
            labels[row["racer_id"]],
            text.time_saved(row["skill"]),
            text.skill_interval(row),
            *(cell(row) for cell in columns.values()),
            "provisional" if row["provisional"] else "" if row["active"] else "inactive",
        ]
        for row in rows[:top]
    ]
    print_table(["Rank", "Racer", "Skill", "90% interval", *columns, ""], cells, left=["Racer", ""])
    if len(cells) < len(rows):
        say(f"... and {len(rows) - len(cells)} more.")
