"""Gives a simulated community modes, specialists, duels and concessions."""

from dataclasses import replace
from datetime import timedelta

import numpy as np

from seedrank.core.records import Entry, Race
from seedrank.service.demo.community import Community

# Each mode's share of races, and its length against the community's own times.
MODES = {"Standard": (0.5, 1.0), "Sprint": (0.3, 0.6), "Marathon": (0.2, 1.3)}
_DUEL_SHARE = 0.25
_OFFSET_SPREAD = 0.06


def with_modes_and_duels(community: Community) -> Community:
    """Racers keep their offsets and habits whatever the number of races."""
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


def _stretched(entry: Entry, factor: float) -> Entry:
    seconds, forfeit = (each and round(float(each * factor), 3) for each in (entry.seconds, entry.forfeit_seconds))
    return replace(entry, seconds=seconds, forfeit_seconds=forfeit)
