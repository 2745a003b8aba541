"""Looks at a category and writes a configuration for it, for `init`."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from seedrank.core.errors import InputError
from seedrank.core.http import NotFoundError
from seedrank.core.progress import task
from seedrank.core.records import fold
from seedrank.leagues.context import Context
from seedrank.scrape.jobs.sync import sites
from seedrank.scrape.mode_hints import ModeHint, mode_hints
from seedrank.scrape.sites import racetime
from seedrank.scrape.starter import starter_config

PAGES_SAMPLED = 10


@dataclass(frozen=True)
class Started:
    """This is what `init` found. `goals` counts solo races among the `sampled` latest of the `listed` ones."""

    file: Path
    category: str
    title: str
    goal: str | None
    goals: dict[str, int]
    sampled: int
    listed: int
    mode_hints: list[ModeHint]


def init(context: Context, address: str, goal: str | None = None, *, overwrite: bool = False) -> Started:
    """Write a configuration whose league takes the chosen goal, or else the commonest. This needs no database."""
    category, file = address.strip().strip("/").rpartition("/")[2].lower(), context.config_file
    if not re.fullmatch(r"[a-z0-9_-]{1,50}", category):
        raise InputError(f"{address!r} is not a category. Give its short name, such as alttpr in racetime.gg/alttpr.")
    if file.exists() and not overwrite:
        raise InputError(f"{file} exists. Add a league to it by hand, or replace it with --overwrite.")
    with sites(context) as (site, _):
        pages = [racetime.fetch_page(site, category, 1)]
        with task(f"Counting the goals of {category}", min(pages[0].last_page, PAGES_SAMPLED)) as advance:
            for number in range(2, min(pages[0].last_page, PAGES_SAMPLED) + 1):
                advance()
                pages.append(racetime.fetch_page(site, category, number))
        try:
            title, active = racetime.fetch_category(site, category)
        except NotFoundError:
            title, active = category, []
    races = {race.name: race for page in pages for race in page.races}.values()
    counts = Counter(race.goal for race in races if race.goal and not (race.custom_goal or race.team_race))
    goals = dict(counts.most_common()) | {name: 0 for name in active if name not in counts}
    chosen = next((name for name in goals if not goal or fold(name) == fold(goal)), None)
    if goal and not chosen:
        raise InputError(f"{category} has no goal {goal!r}. Its goals are: {', '.join(goals)}.")
    rated = [race for race in races if chosen in (None, race.goal) and not (race.custom_goal or race.team_race)]
    info = {name: text for page in pages for name, text in page.info.items()}
    hints = mode_hints(rated, info, (racer.name for page in pages for racer in page.racers))
    file.write_text(starter_config(category, chosen, goals, hints), encoding="utf-8")
    return Started(file, category, title, chosen, goals, len(races), pages[0].count, hints)
