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


def follow(install):
    Path("seedrank.toml").write_text(f"[leagues.cup]\n{SCHEDULED}")
    # A new context takes new connections, so one is made only when the settings change.
    context_for = cache(lambda environment: install.context)
    install.kept_context = lambda: context_for(frozenset(os.environ.items()))
    return install


@pytest.fixture(scope="session")
def cup_template(cluster, empty_template):
    def work(install, patch):
        channel = Channel()
        with serving(channel.reply) as url:
            patch.setenv("SEEDRANK_RESULTS_WEBHOOK_URL", f"{url}/api/webhooks/1/{TOKEN}")
            load(follow(install), "earlier")
            post_results(install.kept_context())
        assert channel.take() == []

    return cluster.prepare(empty_template, work)


@pytest.fixture
def cup(clone, cup_template, channel):
    """A followed league. `post()` gives the methods of the requests that one turn makes."""
    install = follow(clone(cup_template))
    install.post = lambda: post_results(install.kept_context()) or channel.take()
    return install
