"""A race that is played by hand on the simulated site, and a service to watch it on."""

import json
import time
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

import httpx

from seedrank.core.clock import now
from seedrank.core.records import Entry, Race, Racer
from seedrank.service.demo.community import Community
from seedrank.service.demo.pages import chat_message, room_json

EVERY_ROOM = "[leagues.main]\nskill = []\nprogression = []\n"


def community_of(counted):
    """The races as rooms of the site, with the last one yesterday and with no seeds."""
    shift = now() - timedelta(days=1) - counted[-1].started_at
    ids = {entry.racer_id for race in counted for entry in race.entries} - {None}
    racers = {each: Racer(f"r{n}", each, "1234") for n, each in enumerate(sorted(ids))}
    races = []
    for number, race in enumerate(counted):
        start = race.started_at + shift
        entries = tuple(replace(e, racer_id=e.racer_id and racers[e.racer_id].id) for e in race.entries)
        races.append(Race(f"smr/race-{number}", start, entries, "smr", start + timedelta(hours=3), "Map Rando"))
    return Community(list(racers.values()), races, [], {})


class LiveRoom:
    """It has been running for some minutes."""

    def __init__(self, sites, slug, racers, minutes=50, goal="Map Rando", seed="demoSeed119"):
        self.name, self._sites, self.started_at = f"smr/{slug}", sites, now() - timedelta(minutes=minutes)
        entries = tuple(Entry(racer, "in_progress") for racer in racers)
        race = Race(self.name, self.started_at, entries, "smr", goal=goal, seeds=(seed,) if seed else ())
        running = {"status": {"value": "in_progress"}, "ended_at": None}
        self.data = sites.rooms[self.name] = room_json(race, sites.racers) | running

    def finish(self, racer):
        self._result(racer, status={"value": "done"}, finish_time=f"PT{(now() - self.started_at).total_seconds()}S")

    def forfeit(self, racer):
        account = self._sites.racers[racer]
        line = f"{account.name}#{account.discriminator} has ##bad##forfeited## from the race."
        self._sites.chats.setdefault(self.name, []).append(chat_message(line, now()))
        self._result(racer, status={"value": "dnf"})

    def _result(self, racer, **result):
        [entrant] = [each for each in self.data["entrants"] if each["user"]["id"] == racer]
        entrant |= result
        if all(each["status"]["value"] != "in_progress" for each in self.data["entrants"]):
            self.data |= {"ended_at": now().isoformat(), "status": {"value": "finished"}}


@contextmanager
def serving_website(install):
    """Yields the service's process, and a client of its website."""
    log = install.home / "serve.log"
    with log.open("w") as errors:
        service = install.start("serve", "--http", "127.0.0.1:0", stderr=errors)
    try:
        while not (started := [line for line in log.read_text().split("\n")[:-1] if '"url"' in line]):
            assert service.poll() is None, log.read_text()
            time.sleep(0.1)
        with httpx.Client(base_url=json.loads(started[0])["url"], timeout=60, trust_env=False) as client:
            yield service, client
    finally:
        service.terminate()
        service.wait()
