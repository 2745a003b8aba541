"""A small community, for tests that fit again, crawl again or write reports.

A module that assigns `fitted_template, sites = small_league.FIXTURES` gets it from the fixtures `fitted` and `sites`.
"""

from functools import cache

import pytest

from seedrank.service.demo.community import simulate
from seedrank.service.demo.server import serving
from seedrank.service.jobs import pipeline
from tests.conftest import point_at
from tests.factories import START
from tests.sites import Sites

COMMUNITY = simulate(START, race_count=20, racer_count=12)


@cache
def _template(cluster, empty_template):
    def run(install, patch):
        with serving(Sites(COMMUNITY).reply) as url:
            point_at(patch, url)
            pipeline.run(install.context)

    return cluster.prepare(empty_template, run)


@pytest.fixture
def fitted_template(cluster, empty_template):
    return _template(cluster, empty_template)


@pytest.fixture
def sites(monkeypatch):
    simulated = Sites(COMMUNITY)
    with serving(simulated.reply) as url:
        point_at(monkeypatch, url)
        yield simulated


FIXTURES = fitted_template, sites
