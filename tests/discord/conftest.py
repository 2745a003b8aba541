import os
from functools import cache
from pathlib import Path

import pytest

from seedrank.discord.jobs.posting import post_results
from seedrank.discord.webhook import Webhook
from seedrank.service.demo.server import serving
from tests.discord.channel import TOKEN, Channel
from tests.discord.cup import SCHEDULED, load


@pytest.fixture
def channel(monkeypatch):
    channel = Channel()
    monkeypatch.setattr(Webhook, "_allowances", {})
    with serving(channel.reply) as url:
        channel.url = f"{url}/api/webhooks/1/{TOKEN}"
        monkeypatch.setenv("SEEDRANK_RESULTS_WEBHOOK_URL", channel.url)
        yield channel
    assert channel.breaches == []


@pytest.fixture
def cup(empty, channel):
    """A followed league. `post()` gives the methods of the requests that one turn makes."""
    Path("seedrank.toml").write_text(f"[leagues.cup]\n{SCHEDULED}")
    # A new context takes new connections, so one is made only when the settings change.
    context_for = cache(lambda environment: empty.context)
    empty.kept_context = lambda: context_for(frozenset(os.environ.items()))
    empty.post = lambda: post_results(empty.kept_context()) or channel.take()
    load(empty, "earlier")
    assert empty.post() == []
    return empty
