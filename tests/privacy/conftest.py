import pytest

from seedrank.demo.server import serving
from tests.conftest import point_at
from tests.privacy.scene import SmallSite


@pytest.fixture
def small_site(monkeypatch):
    site = SmallSite()
    with serving(site.reply) as url:
        point_at(monkeypatch, url)
        yield site
