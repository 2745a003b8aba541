"""Serves a community on loopback, as both racetime.gg and maprando.com."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl

from seedrank.core.clock import now
from seedrank.service.demo.community import Community, simulate
from seedrank.service.demo.ladder import with_modes_and_duels, with_rooms_that_inform, with_site_scores
from seedrank.service.demo.pages import chat_of, room_html, room_json, seed_html

# This starts the slug of a room that is played in fast time.
PLAYED = "demo-live-"
_OPEN = ("open", "invitational", "pending", "in_progress")


class SimulatedSites:
    """A stand-in for both sites, whose `rooms`, `chats` and `seeds` may be edited while it serves."""

    def __init__(self, community: Community) -> None:
        self.racers = racers = {racer.id: racer for racer in community.racers}
        self.rooms = {race.name: room_json(race, racers) for race in community.races}
        self.chats = {race.name: chat_of(race, racers) for race in community.races}
        self.seeds = {seed.name: seed_html(seed) for seed in community.seeds}

    def answer(self, target: str) -> str | dict[str, Any] | None:
        """Return the page or the JSON at an address, or None if there is none."""
        path, _, query_string = target.partition("?")
        match path.strip("/").split("/"):
            case ["seed", name]:
                return self.seeds.get(name)
            case [category, "races", "data"]:
                query = dict(parse_qsl(query_string))
                return self.listing(category, int(query.get("page", 1)), min(int(query.get("per_page", 10)), 100))
            case [category, "data"] if rooms := self.listed(category):
                goals = {room["goal"]["name"] for room in rooms if not room["goal"]["custom"]}
                return {"name": f"Simulated {category}", "goals": sorted(goals), "current_races": self.open(category)}
            case [category, slug, "data"] if slug.startswith(PLAYED) and f"{category}/{slug}" not in self.rooms:
                # An earlier run played this race, which a sync withdraws once its room says that it was cancelled.
                facts = {"name": f"{category}/{slug}", "goal": {"name": "", "custom": True}, "started_at": None}
                return facts | {"status": {"value": "cancelled"}, "entrants": []}
            case [category, slug, "data"]:
                return self.rooms.get(f"{category}/{slug}")
            case [category, slug] if (name := f"{category}/{slug}") in self.rooms:
                return room_html(name, self.chats.get(name, []))
        return None

    def listed(self, category: str) -> list[dict[str, Any]]:
        rooms = [room for name, room in list(self.rooms.items()) if name.startswith(f"{category}/")]
        finished = [room for room in rooms if room["status"]["value"] == "finished" and not room["unlisted"]]
        return sorted(finished, key=lambda room: room["ended_at"], reverse=True)

    def open(self, category: str) -> list[dict[str, Any]]:
        return [
            {key: room[key] for key in ("name", "status", "goal", "info", "started_at")}
            | {"entrants_count": len(room["entrants"])}
            for name, room in list(self.rooms.items())
            if name.startswith(f"{category}/") and room["status"]["value"] in _OPEN and not room["unlisted"]
        ]

    def listing(self, category: str, page: int, size: int) -> dict[str, Any]:
        rooms = self.listed(category)
        return {
            "count": len(rooms),
            "num_pages": max(1, -(-len(rooms) // size)),
            "races": rooms[(page - 1) * size :][:size],
        }

    def reply(self, request: BaseHTTPRequestHandler) -> None:
        content = self.answer(request.path)
        body = (json.dumps(content) if isinstance(content, dict) else content or "Not found").encode()
        kind = "application/json" if isinstance(content, dict) else "text/html; charset=utf-8"
        request.send_response(200 if content else 404)
        request.send_header("Content-Type", kind)
        request.send_header("Content-Length", str(len(body)))
        request.end_headers()
        request.wfile.write(body)


@contextmanager
def serving(reply: Callable[[BaseHTTPRequestHandler], None]) -> Iterator[str]:
    """Answer requests on a free port of loopback with `reply`, and yield the address."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            reply(self)

        do_POST = do_PATCH = do_DELETE = do_GET  # noqa: N815

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def demo_community() -> Community:
    """Return the demo's community, which is the same all day and had its last race yesterday."""
    plain = simulate(now().replace(hour=0, minute=0, second=0, microsecond=0))
    return with_site_scores(with_rooms_that_inform(with_modes_and_duels(plain), plain))
