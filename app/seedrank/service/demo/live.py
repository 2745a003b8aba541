"""Plays races on the demo's sites in fast time, for someone to watch."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from typing import Any

from seedrank.core.clock import now
from seedrank.core.records import MAP_RANDO_CATEGORY, Race
from seedrank.service.demo.community import Community, simulate
from seedrank.service.demo.ladder import with_modes_and_duels
from seedrank.service.demo.pages import chat_of, room_json, seed_html
from seedrank.service.demo.server import PLAYED, SimulatedSites

SPEED = 60
_SECONDS_APART, _LOBBY_SECONDS = 75, 10
# Older races are cancelled, so that the demo's league stays much as it was however long this runs.
_KEPT = 10
_FIELDS = range(5, 9)


class LiveSites(SimulatedSites):
    """Sites with races under way. A room's start moves back as it is played, so its clock gains a minute a second."""

    def __init__(self, community: Community, clock: Callable[[], float] = time.time) -> None:
        super().__init__(community)
        # The same racers, with the same skills, play further races.
        further = with_modes_and_duels(simulate(now(), 2 * len(community.races), len(community.racers)))
        latest = further.races[-len(further.races) // 4 :]
        self._scripts = [race for race in latest if len(race.entries) in _FIELDS and race.goal == "Map Rando"]
        self._seed, self._clock, self._began = community.seeds[-1], clock, clock()
        self._played: set[str] = set()
        self._lock = threading.Lock()

    def answer(self, target: str) -> str | dict[str, Any] | None:
        with self._lock:
            self._play()
        return super().answer(target)

    def _play(self) -> None:
        seconds = self._clock() - self._began
        newest = int(seconds // _SECONDS_APART)
        numbers = range(max(0, newest - _KEPT), newest + 1)
        names = {f"{MAP_RANDO_CATEGORY}/{PLAYED}{int(self._began) % 10**6}-{n + 1}": n for n in numbers}
        for name in self._played - names.keys():
            del self.rooms[name], self.chats[name], self.seeds[name.partition("/")[2]]
        self._played = set(names)
        for name, number in names.items():
            if not self.rooms.get(name, {}).get("ended_at"):
                script = self._scripts[number % len(self._scripts)]
                self._show(name, script, SPEED * (seconds - number * _SECONDS_APART - _LOBBY_SECONDS))

    def _show(self, name: str, script: Race, elapsed: float) -> None:
        seed = name.partition("/")[2]
        self.seeds.setdefault(seed, seed_html(replace(self._seed, name=seed)))
        race = replace(script, name=name, started_at=now() - timedelta(seconds=elapsed), ended_at=now(), seeds=(seed,))
        room, running = room_json(race, self.racers), 0
        for entry, entrant in zip(race.entries, room["entrants"], strict=True):
            if elapsed < (entry.seconds or entry.forfeit_seconds or 0):
                status = "in_progress" if elapsed > 0 else "ready"
                entrant |= {"status": {"value": status}, "finish_time": None, "place": None}
                running += 1
        room["entrants"].sort(key=lambda entrant: entrant["user"]["id"])
        self.chats[name] = [] if running else chat_of(race, self.racers)
        if running and elapsed > 0:
            room |= {"status": {"value": "in_progress"}, "ended_at": None}
        elif running:
            room |= {"status": {"value": "open"}, "started_at": None, "ended_at": None}
        self.rooms[name] = room
