import pytest

from seedrank.service.demo.server import serving
from tests.imports.sheets import Published


@pytest.fixture
def sheet():
    published = Published()
    with serving(published.reply) as published.url:
        published.configure()
        yield published
