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
    empty.post = lambda: post_results(empty.context) or channel.take()
    load(empty, "earlier")
    assert empty.post() == []
    return empty
