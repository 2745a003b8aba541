"""Points for a simulated community, in the manner of racetime.gg's."""

from dataclasses import replace
from typing import Any

from openskill.models import ThurstoneMostellerPart

from seedrank.core.records import NEWCOMER_SITE_SCORE
from seedrank.service.demo.community import Community


def with_site_scores(community: Community) -> Community:
    """Every race is recorded, and each goal has a rating of its own. OpenSkill's nearest model stands for TrueSkill."""
    system, races = ThurstoneMostellerPart(), []
    ratings: dict[tuple[str | None, str | None], Any] = {}
    for race in community.races:
        keys = [(race.goal, entry.racer_id) for entry in race.entries]
        before = [_points(ratings[key]) if key in ratings else None for key in keys]
        places: list[float] = [entry.place or len(keys) for entry in race.entries]
        rated = system.rate([[ratings.get(key) or system.rating()] for key in keys], ranks=places)
        ratings |= {key: team[0] for key, team in zip(keys, rated, strict=True)}
        entries = tuple(
            replace(
                entry,
                site_score=was,
                site_score_change=_points(ratings[key]) - (NEWCOMER_SITE_SCORE if was is None else was),
            )
            for entry, key, was in zip(race.entries, keys, before, strict=True)
        )
        races.append(replace(race, entries=entries, recorded=True))
    return replace(community, races=races)


def _points(rating: Any) -> int:
    return max(0, round(100 * float(rating.mu - 2 * rating.sigma)))
