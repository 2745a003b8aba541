"""The two websites, stood in for."""

import importlib.util
import threading
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from benchmarks.datasets import SHARED
from seedrank.core.records import Entry, Race, Racer
from seedrank.service.demo.pages import room_json
from seedrank.service.demo.server import SimulatedSites


class Sites(SimulatedSites):
    """Logs requests. `interfere(request)` may answer one itself, and then returns True."""

    def __init__(self, community):
        super().__init__(community)
        self.requests = []
        self.interfere = lambda request: False

    def reply(self, request):
        self.requests.append(request.path)
        with suppress(ConnectionError):
            if not self.interfere(request):
                super().reply(request)

    def add_race(self, slug, results, goal="Map Rando", seed="demoSeed0", category="smr"):
        """A day after the latest one. `results` maps racer ids to seconds, or to None for a forfeit."""
        latest = max(datetime.fromisoformat(room["ended_at"]) for room in self.rooms.values())
        entries = tuple(Entry(racer, "done" if seconds else "dnf", seconds) for racer, seconds in results.items())
        racers = {racer: self.racers.get(racer) or Racer(racer, racer.title()) for racer in results}
        start = latest + timedelta(days=1)
        race = Race(f"{category}/{slug}", start, entries, category, start + timedelta(hours=2), goal, seeds=(seed,))
        self.rooms[race.name] = room_json(race, racers)
        return self.rooms[race.name]


def send(request, status, body=b"", **headers):
    request.send_response(status)
    for name, value in {"Content-Length": len(body), **headers}.items():
        request.send_header(name.replace("_", "-"), str(value))
    request.end_headers()
    request.wfile.write(body)
    return True


@contextmanager
def replaying(recording, faults=0.0):
    """Serves a recording from ../shared/racetime, and yields the site and its address."""
    spec = importlib.util.spec_from_file_location("replay_site", SHARED / "replay_site.py")
    replay = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(replay)
    site = replay.Site(SHARED / "racetime" / recording)
    with replay.serve(site, faults=faults) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield site, f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
