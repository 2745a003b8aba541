"""Gives a simulated community modes, specialists, duels, concessions and racetime.gg's points."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

import numpy as np
from openskill.models import ThurstoneMostellerPart

from seedrank.core.records import HEADLINE, NEWCOMER_SITE_SCORE, Entry, Race
from seedrank.service.demo.community import Community

# Each mode has a share of the races, and a length against the community's own times.
MODES = {"Standard": (0.5, 1.0), "Sprint": (0.3, 0.6), "Marathon": (0.2, 1.3)}
_DUEL_SHARE = 0.25
_OFFSET_SPREAD = 0.06


def with_modes_and_duels(community: Community) -> Community:
    """Replay a community's races in modes and as duels. A racer's habits do not depend on the number of races."""
    rng, ids = np.random.default_rng(2), [racer.id for racer in community.racers]
    offsets = {(racer, mode): rng.normal(0, _OFFSET_SPREAD) for racer in ids for mode in MODES}
    readiness = dict(zip(ids, rng.beta(3, 1, len(ids)), strict=True))

    def played(race: Race) -> Race:
        mode = str(rng.choice(list(MODES), p=[share for share, _ in MODES.values()]))
        duel = rng.random() < _DUEL_SHARE
        field = [race.entries[n] for n in rng.permutation(len(race.entries))[: 2 if duel else None]]
        entries = [_stretched(each, MODES[mode][1] * np.exp(-offsets[str(each.racer_id), mode])) for each in field]
        winner = min((entry.seconds for entry in entries if entry.seconds), default=np.inf)
        for n, entry in enumerate(entries):
            stops_at, chance = winner * np.exp(rng.exponential(0.04)), readiness[str(entry.racer_id)]
            if (entry.seconds or 0) > stops_at and rng.random() < (chance if len(entries) == 2 else chance / 8):
                entries[n] = Entry(entry.racer_id, "dnf", forfeit_seconds=round(float(stops_at), 3))
        entries.sort(key=lambda entry: entry.seconds or np.inf)
        placed = tuple(replace(entry, place=n if entry.seconds else None) for n, entry in enumerate(entries, 1))
        last = max(entry.seconds or entry.forfeit_seconds or 0 for entry in entries)
        return replace(race, entries=placed, mode=mode, ended_at=race.started_at + timedelta(seconds=int(last) + 1))

    return replace(community, races=[played(race) for race in community.races])


def with_rooms_that_inform(community: Community, plain: Community) -> Community:
    """Give the harder seeds a tournament's preset, and take the link from one room in twenty.

    Those rooms are raced as in the `plain` community, in none of the league's modes, so that each kind is one mode.
    """
    races, seeds = list(community.races), []
    for number, (race, seed) in enumerate(zip(plain.races, plain.seeds, strict=True)):
        if number % 20 == 17:
            races[number] = replace(race, seeds=())
        elif seed.settings[HEADLINE, "Skill assumption"] != "Hard":
            races[number] = race
            seeds.append(replace(seed, settings={**seed.settings, (HEADLINE, "Settings preset"): "Expert Cup"}))
        else:
            seeds.append(seed)
    return replace(community, races=races, seeds=seeds)


def _stretched(entry: Entry, factor: float) -> Entry:
    seconds, forfeit = (each and round(float(each * factor), 3) for each in (entry.seconds, entry.forfeit_seconds))
    return replace(entry, seconds=seconds, forfeit_seconds=forfeit)


def with_site_scores(community: Community) -> Community:
    """Record every race, with points for each goal. OpenSkill's nearest model stands in for the site's TrueSkill."""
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
