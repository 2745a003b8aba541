"""A small community, for tests that fit again, crawl again or write reports.

A module that assigns `fitted_template, sites = small_league.FIXTURES` gets it from the fixtures `fitted` and `sites`.
"""

from functools import cache

import pytest

from seedrank.service.demo.community import simulate
from tests.conftest import on_loopback, template_with_a_fit
from tests.factories import START

COMMUNITY = simulate(START, race_count=20, racer_count=12)


@cache
def _template(cluster, empty_template):
    return template_with_a_fit(cluster, empty_template, COMMUNITY)


@pytest.fixture
def fitted_template(cluster, empty_template):
    return _template(cluster, empty_template)


@pytest.fixture
def sites(monkeypatch):
    with on_loopback(monkeypatch, COMMUNITY) as simulated:
        yield simulated


FIXTURES = fitted_template, sites
