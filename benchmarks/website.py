"""The website at real size, under default settings. The load comes from this process, on the same cores."""

import argparse
import asyncio
import math
import random
import re
import threading
import time
from urllib.parse import urlencode, urlsplit

import numpy as np
import uvloop

from benchmarks.datasets import real_size
from benchmarks.measuring import report
from benchmarks.rooms import EVERY_ROOM, LiveRoom, community_of, serving_website
from benchmarks.speed.installs import scratch_install
from seedrank.service.demo.server import SimulatedSites, serving

LEADERBOARD = "/api/v1/leagues/main/leaderboard"
REFIT_SECONDS = """SELECT extract(epoch FROM ended_at - started_at)::float8 FROM store.job_runs
                   WHERE job = 'refit' ORDER BY id DESC LIMIT 1"""


class Outside(SimulatedSites):
    """Discord too."""

    def __init__(self, community):
        super().__init__(community)
        self.requests, self.posted, self.posted_at = 0, threading.Event(), math.nan

    def reply(self, request):
        self.requests += 1
        if request.command != "GET":
            request.rfile.read(int(request.headers["Content-Length"]))
            self.posted_at = time.monotonic()
            self.posted.set()
        super().reply(request)

    def answer(self, target):
        return {"id": "1"} if target.startswith("/api/webhooks/") else super().answer(target)


async def ask(streams, path, visitor):
    """A client that costs little, since it shares the cores. The body stays compressed."""
    reader, writer = streams
    headers = f"Host: bench\r\nAccept-Encoding: gzip\r\nX-Forwarded-For: 10.0.{visitor // 250}.{visitor % 250}"
    writer.write(f"GET {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
    head = await reader.readuntil(b"\r\n\r\n")
    await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
    assert head.startswith(b"HTTP/1.1 200"), head


async def load(url, path, visitors, per_second, is_done):
    """Each request is timed from when it was due, so that a stall counts against every request that it holds up."""
    address, waits = urlsplit(url), []
    streams = [await asyncio.open_connection(address.hostname, address.port, limit=2**20) for _ in range(visitors)]
    began = time.monotonic()

    async def visit(number):
        due = began + number / per_second
        while not is_done(time.monotonic() - began):
            await asyncio.sleep(due - time.monotonic())
            await ask(streams[number], path, number)
            waits.append(time.monotonic() - due)
            due += visitors / per_second
        streams[number][1].close()

    await asyncio.gather(*map(visit, range(visitors)))
    median, p99 = 1000 * np.quantile(waits, [0.5, 0.99])
    return {"per_second": len(waits) / (time.monotonic() - began), "median_ms": median, "p99_ms": p99}


def measure(install, outside, client, seconds):
    url, board = str(client.base_url), client.get(LEADERBOARD)
    racers = [row["racer_id"] for row in board.json()]
    report("leaderboard", racers=len(racers), kilobytes=len(board.content) / 1e3, sent=board.num_bytes_downloaded / 1e3)
    room = LiveRoom(outside, "benchmark", racers[:8], seed=None)
    for _ in range(120):
        if client.get(f"/frames/{room.name}?delay=600").status_code == 200 and client.get("/").is_success:
            break
        time.sleep(1)

    def for_a_while(elapsed):
        return elapsed > seconds

    for overlays in (1, 500):
        before = outside.requests
        figures = uvloop.run(load(url, f"/frames/{room.name}?delay=30", overlays, overlays, for_a_while))
        report(f"overlays: {overlays}", requests_to_the_site=outside.requests - before, **figures)
    report("leaderboard reads", **uvloop.run(load(url, LEADERBOARD, 50, 1000, for_a_while)))

    fields = (urlencode({"racer": random.Random(n).sample(racers, 8)}, doseq=True) for n in range(40))
    replies = [client.get(f"/api/v1/leagues/main/predict?{field}").raise_for_status() for field in fields]
    median, p90 = np.quantile([1000 * reply.elapsed.total_seconds() for reply in replies], [0.5, 0.9])
    report("a new field of 8", median_ms=median, p90_ms=p90)

    room.forfeit(racers[0])
    for racer in racers[1:8]:
        room.finish(racer)
    ended_at = time.monotonic()
    figures = uvloop.run(load(url, LEADERBOARD, 50, 1000, lambda elapsed: outside.posted.is_set() or elapsed > 900))
    report("leaderboard reads from a race's end to its message", **figures)
    [(refit,)], waited = install.rows(REFIT_SECONDS), outside.posted_at - ended_at
    report("a race's end to its message", seconds=waited, of_them_the_refit=refit, others=waited - refit)


def main(seconds):
    outside = Outside(community_of(real_size()))
    with scratch_install() as install, serving(outside.reply) as url:
        (install.home / "seedrank.toml").write_text(EVERY_ROOM)
        install.point_at(url)
        install.run("sync", "--full")
        install.run("refit")
        del install.environment["SEEDRANK_REQUESTS_PER_SECOND"]
        install.environment["SEEDRANK_RESULTS_WEBHOOK_URL"] = f"{url}/api/webhooks/1/token"
        with serving_website(install) as (_, client):
            measure(install, outside, client, seconds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="Of each steady load.")
    main(**vars(parser.parse_args()))
