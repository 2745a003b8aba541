"""A real service with its website, on a clone of the shared fit."""

import itertools
import json
import time
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from pydantic import TypeAdapter

from seedrank.cli.main import app
from seedrank.leagues.points import Points
from seedrank.service.demo.server import serving
from seedrank.site.web.reads import TRUSTED_SECONDS
from tests.conftest import COMMUNITY, Install, point_at
from tests.processes import Running, eventually, running
from tests.site.browsing import chromium
from tests.sites import Sites

INTERVAL = 0.2
ODD_NAMES = {"demo0004": "AC/DC #1 100%", "demo0005": "サムス ؟", "demo0006": "<b>x</b> &amp; ?a=b"}
ENTRANTS = ["demo0001", "demo0002", "demo0003", "demo0007"]
_visitors = (f"10.0.{n // 250}.{n % 250}" for n in itertools.count())


def new_visitor():
    """As a reverse proxy on the same machine names one."""
    return {"X-Forwarded-For": next(_visitors)}


@dataclass
class Website:
    service: Running
    url: str
    client: httpx.Client

    def get(self, path, **parameters):
        return self.client.get(path, params=parameters or None)

    def json(self, path, **parameters):
        reply = self.get(path, **parameters)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def once(self, path, status=200):
        def answered():
            reply = self.client.get(path, headers=new_visitor())
            return reply.status_code == status and reply

        return eventually(answered, 60)


@contextmanager
def website(address="127.0.0.1:0", **environment):
    """Its scheduler takes one turn and no second, so whatever else happens was woken."""
    rare = {"sync_interval_seconds": 3600, "refit_interval_seconds": 3600, "live_interval_seconds": INTERVAL}
    with running("serve", "--http", address, **rare | environment) as service:
        url = eventually(lambda: service.events("website"))[0]["url"]
        with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
            yield Website(service, url, client)


def add_club(install, patch):
    """Add a second league, which has two modes and two racers called Sam."""
    rows = ["race,started_at,mode,racer_id,racer,seconds"]
    for night, (number, name) in itertools.product(range(1, 7), enumerate(["Ann", "Sam", "Sam", "Zoë"])):
        mode, seconds = ("Keys", 5000 - 200 * number) if night % 2 else ("Open", 3600 + 300 * number)
        rows.append(f"Night {night},2024-01-0{night},{mode},{number},{name},{seconds + 70 * (night * number % 4)}")
    Path("club.csv").write_text("\n".join(rows), encoding="utf-8")
    for command in (["import", "club.csv"], ["refit"]):
        app([*command, "--league", "club"], standalone_mode=False)


@pytest.fixture(scope="session")
def website_template(cluster, fitted_template):
    return cluster.prepare(fitted_template, add_club)


@pytest.fixture(scope="package")
def _shared(cluster, website_template, tmp_path_factory):
    name, sites, folder = cluster.create(website_template), Sites(COMMUNITY), tmp_path_factory.mktemp("website")
    for user in (entrant["user"] for room in sites.rooms.values() for entrant in room["entrants"]):
        user["name"] = ODD_NAMES.get(user["id"], user["name"])
    with closing(Install(cluster.url(name), None)) as install:
        install.rows("UPDATE store.crawls SET last_attempt_at = NULL")
    with ExitStack() as stack:
        url = stack.enter_context(serving(sites.reply))
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            point_at(patch, url)
            patch.setenv("SEEDRANK_DATABASE_URL", cluster.url(name))
            web = stack.enter_context(website(report_dir=folder / "site"))
        eventually(lambda: web.service.events("sync"))
        web.once("/")
        yield web, sites, url, name, folder / "site"
    cluster.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def web(_shared):
    _shared[0].client.headers.update(new_visitor())
    return _shared[0]


@pytest.fixture
def followed_sites(_shared):
    sites, before = _shared[1], set(_shared[1].rooms)
    yield sites
    sites.interfere = lambda request: False
    for name in set(sites.rooms) - before:
        del sites.rooms[name]


@pytest.fixture
def install(_shared, cluster, monkeypatch, capsys):
    """The commands, on the website's database."""
    _, _, sites_url, name, _ = _shared
    point_at(monkeypatch, sites_url)
    monkeypatch.setenv("SEEDRANK_DATABASE_URL", cluster.url(name))
    install = Install(cluster.url(name), capsys)
    yield install
    install.close()


@pytest.fixture
def season(install):
    """Give `main` a points table and a bracket, for the length of one test."""
    rule = TypeAdapter(Points).validate_python({"kind": "par"}).model_dump(mode="json")
    define = "UPDATE store.leagues SET definition = {} WHERE name = 'main'"
    install.rows(define.format("definition || %s::jsonb"), json.dumps({"points": rule}))
    install.run("event", "bracket", "--name", "Spring Cup", "--best-of", 3, *ENTRANTS)
    time.sleep(TRUSTED_SECONDS)
    yield
    install.rows(define.format("definition - 'points'"))
    install.rows("DELETE FROM store.events WHERE league = 'main'")


@pytest.fixture
def report_folder(_shared):
    return _shared[4]


@pytest.fixture
def page():
    """Yield a page that fails its test on a script error or a breach of the content security policy."""
    with chromium() as browser, watched_page(browser) as page:
        yield page


@contextmanager
def watched_page(browser):
    page, faults = browser.new_page(), []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda fault: faults.append(str(fault)))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    yield page
    page.close()
    assert faults == []
