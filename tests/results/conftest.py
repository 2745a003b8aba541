import pytest

from seedrank.demo.server import serving
from seedrank.sources.discord import Webhook
from tests.results.channel import TOKEN, Channel


@pytest.fixture
def channel(monkeypatch):
    channel = Channel()
    monkeypatch.setattr(Webhook, "_allowances", {})
    with serving(channel.reply) as url:
        channel.url = f"{url}/api/webhooks/1/{TOKEN}"
        monkeypatch.setenv("SEEDRANK_RESULTS_WEBHOOK_URL", channel.url)
        yield channel
    assert channel.breaches == []
