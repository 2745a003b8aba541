"""A race that is played by hand on the simulated site. The website's tests use it too."""

from datetime import timedelta

from seedrank.clock import now
from seedrank.demo.pages import chat_message, room_json
from seedrank.records import Entry, Race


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
