"""One Postgres for the session. Each test gets a clone of an empty database, or of one that holds a shared fit."""

import gc
import itertools
import json
import os
import pickle
import shutil
import signal
import sys
import tempfile
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import psycopg
import pytest
import typer
from filelock import FileLock
from hypothesis import settings as hypothesis_settings
from sqlalchemy import create_engine

from seedrank.cli.main import main
from seedrank.core import http
from seedrank.core.digests import digest
from seedrank.core.processes import programs, stopping
from seedrank.core.processes.isolation import FOR_SPEED
from seedrank.core.settings import load_settings
from seedrank.db.bulk import driver
from seedrank.db.database import Database
from seedrank.db.embedded import EmbeddedPostgres
from seedrank.leagues.jobs.selecting import served_leagues

# Commands import these late, and would keep whatever a test had patched into `refit` at that moment.
from seedrank.ratings.jobs import backtesting, judging, refit  # noqa: F401
from seedrank.ratings.jobs.sampling import fit_and_summarise
from seedrank.service.demo.community import simulate
from seedrank.service.demo.server import serving
from seedrank.service.jobs import pipeline
from seedrank.service.wiring import HOOKS, context_for
from seedrank.site.jobs import keep_current
from tests.factories import START
from tests.people.scene import SmallSite
from tests.processes import QUICK_MODEL
from tests.sites import Sites

# Workers fit in their own process, and take these with them as they start.
os.environ |= FOR_SPEED
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis_settings.load_profile("seeded")

# Nothing listens there, so a test that forgets its site fails instead of reaching a live one.
NOWHERE = "http://127.0.0.1:9"
LONGEST = ("site", "service", "model")
# The tests in each of these folders share costly fixtures, so one worker takes them all. Elsewhere it takes a file.
SHARING = ("report", "web")
COMMUNITY = simulate(START, race_count=120, racer_count=36)


def group(item):
    folder = item.path.parent.name
    return folder if folder in SHARING else f"{folder}.{item.path.stem}"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))
        if not (item.get_closest_marker("slow") or {"cluster", "browser"} & set(item.fixturenames)):
            item.add_marker("quick")
    # Groups without a fit run while the programs compile. The longest come next, so that the workers end together.
    fitting = {
        group(item) for item in items if item.get_closest_marker("slow") or "fitted_template" in item.fixturenames
    }
    items.sort(key=lambda item: (group(item) in fitting, [folder not in item.path.parts for folder in LONGEST]))
    # What has been imported and collected stays to the end, so the garbage collector need not keep looking at it.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _isolated_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("SEEDRANK_") and name != "SEEDRANK_CACHE"]:
            patch.delenv(name)
        point_at(patch, NOWHERE)
        patch.setenv("SEEDRANK_REQUESTS_PER_SECOND", "0")
        patch.setenv("SEEDRANK_BACKTEST_INTERVAL_DAYS", "0")
        patch.setattr(http, "FIRST_WAIT_SECONDS", 0.002)
        yield


@pytest.fixture(scope="session", autouse=True)
def _compile_while_other_tests_run(request, _isolated_environment):
    if sum(not item.get_closest_marker("quick") for item in request.session.items) > 100:
        settings = load_settings()
        names = ["form", "ladder", *programs.program_names(), "form/plain"]
        threading.Thread(target=lambda: [programs.executable(name, settings) for name in names], daemon=True).start()


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    stopping.requested.clear()


@pytest.fixture(scope="session", autouse=True)
def _shared_fits(tmp_path_factory, worker_id):
    """Fits in this process, and lends a test the findings of the same fit in an earlier one, of either worker.

    Tests of the child process itself run `seedrank` as a process too.
    """
    own = tmp_path_factory.getbasetemp()
    folder = own if worker_id == "master" else own.parent

    def run(work, timeout_seconds, niceness):
        work = pickle.loads(pickle.dumps(work))
        if work.func is not fit_and_summarise:
            return pickle.loads(pickle.dumps(work()))
        file = folder / f"fit-{digest(work.args)}"
        with FileLock(f"{file}.lock"):
            if not file.exists():
                file.write_bytes(pickle.dumps(work()))
        return pickle.loads(file.read_bytes())

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(refit, "run_isolated", run)
        # Typer would otherwise build every command again for each call.
        patch.setattr(typer.main, "get_command", cache(typer.main.get_command))
        yield


@pytest.fixture
def quick_model():
    """Compiled beforehand, so that no test's patience is spent on that."""
    programs.executable("ladder", load_settings())
    Path("seedrank.toml").write_text(QUICK_MODEL)


def point_at(patch, url):
    patch.setenv("SEEDRANK_RACETIME_URL", url)
    patch.setenv("SEEDRANK_MAPRANDO_URL", url)


def open_folder():
    """Under root, pytest's own temporary folders are closed to the user that Postgres runs as."""
    return Path(tempfile.mkdtemp(prefix="seedrank-test-"))


@pytest.fixture
def home(monkeypatch):
    """A SEEDRANK_HOME of the test's own, whose servers are stopped afterwards."""
    folder = open_folder()
    monkeypatch.setenv("SEEDRANK_HOME", str(folder))
    yield folder
    for name in ("postgres", "demo"):
        EmbeddedPostgres(folder, load_settings().cache, name).stop()
    shutil.rmtree(folder)


class Cluster:
    def __init__(self, url):
        self._url, self._numbers = url, itertools.count()

    def url(self, name):
        return f"{self._url.rpartition('/')[0]}/{name}"

    def execute(self, statement):
        with psycopg.connect(self._url, autocommit=True) as connection:
            connection.execute(statement)

    def create(self, template="template0"):
        name = f"test_{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
        return name

    def prepare(self, template, work):
        """A database on which `work(context, patch)` has run, to serve as a template."""
        name = self.create(template)
        with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as folder:
            patch.chdir(folder)
            patch.delenv("SEEDRANK_CONFIG", raising=False)
            patch.setenv("SEEDRANK_DATABASE_URL", self.url(name))
            install = Install(self.url(name), None)
            work(install, patch)
            install.close()
        return name


@pytest.fixture(scope="session")
def cluster(_isolated_environment):
    home = open_folder()
    server = EmbeddedPostgres(home, load_settings().cache)
    cluster = Cluster(server.url())
    # No database here need survive a crash, or lives long enough to need vacuuming.
    for setting in ("fsync", "full_page_writes", "synchronous_commit", "autovacuum"):
        cluster.execute(f"ALTER SYSTEM SET {setting} = off")
    cluster.execute("SELECT pg_reload_conf()")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEEDRANK_HOME", str(home / "unused"))
        yield cluster
    server.stop()
    shutil.rmtree(home)


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def message(self):
        """The one line of a failure."""
        assert self.code != 0, self.out
        assert "Traceback" not in self.err
        return self.err.strip().splitlines()[-1]


class _KeptOpen(Database):
    """Lasts from one command to the next, since connecting and warming up would take most of a short command's time."""

    def close(self):
        pass


class Install:
    """A database, and the `seedrank` command pointed at it."""

    def __init__(self, url, capsys):
        self.url, self._capsys, self._contexts = url, capsys, []
        self._database = _KeptOpen(lambda: url, HOOKS)
        connect = partial(psycopg.connect, url, prepare_threshold=None)
        self._sessions = create_engine("postgresql+psycopg://", creator=connect, pool_pre_ping=True)

    @property
    def context(self):
        """A fresh one, which sees the environment as it is now."""
        self._contexts.append(context_for(load_settings()))
        return self._contexts[-1]

    def close(self):
        Database.close(self._database)
        self._sessions.dispose()
        for context in self._contexts:
            context.unmigrated.close()

    def call(self, *arguments):
        self._capsys.readouterr()
        handler = signal.getsignal(signal.SIGTERM)
        with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as ended:
            if os.environ.get("SEEDRANK_DATABASE_URL", "") == self.url and not {"demo", "--demo"} & set(
                map(str, arguments)
            ):
                patch.setattr("seedrank.leagues.context.Database", lambda url, hooks: self._database)
            patch.setattr(sys, "argv", ["seedrank", *map(str, arguments)])
            main()
        signal.signal(signal.SIGTERM, handler)
        out, err = self._capsys.readouterr()
        code = ended.value.code
        return Result(1, out, err + code) if isinstance(code, str) else Result(code or 0, out, err)

    def run(self, *arguments):
        """The output of a command that must succeed."""
        result = self.call(*arguments)
        assert result.code == 0, result.err
        return result.out

    def keep_report_current(self):
        """Does what a service does to SEEDRANK_REPORT_DIR on each turn."""
        context = self.context
        with context.database.snapshot() as connection:
            served = list(served_leagues(context, connection).values())
        keep_current(context, served)

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))

    def rows(self, statement, *parameters):
        with self._sessions.begin() as connection:
            cursor = driver(connection).cursor(row_factory=psycopg.rows.dict_row).execute(statement, parameters or None)
            return [] if cursor.description is None else cursor.fetchall()

    def values(self, statement, *parameters):
        return [next(iter(row.values())) for row in self.rows(statement, *parameters)]

    def value(self, statement, *parameters):
        [only] = self.values(statement, *parameters)
        return only


@pytest.fixture
def clone(cluster, monkeypatch, capsys):
    """Clones a template, and points the environment at the clone."""
    made = {}

    def clone(template):
        name = cluster.create(template)
        monkeypatch.setenv("SEEDRANK_DATABASE_URL", cluster.url(name))
        made[name] = Install(cluster.url(name), capsys)
        return made[name]

    yield clone
    for name, install in made.items():
        install.close()
        cluster.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def empty_template(cluster):
    return cluster.prepare("template0", lambda install, patch: install.context.database)


@contextmanager
def on_loopback(patch, community):
    """Serves a community as both sites, and points the environment at them."""
    simulated = Sites(community)
    with serving(simulated.reply) as url:
        point_at(patch, url)
        yield simulated


def template_with_a_fit(cluster, empty_template, community):
    """A template that has synced a community and published its fit."""

    def run(install, patch):
        with on_loopback(patch, community):
            pipeline.run(install.context)

    return cluster.prepare(empty_template, run)


@pytest.fixture(scope="session")
def fitted_template(cluster, empty_template):
    return template_with_a_fit(cluster, empty_template, COMMUNITY)


@pytest.fixture
def empty(clone, empty_template):
    """An install with the schema and nothing in it."""
    return clone(empty_template)


@pytest.fixture
def fitted(clone, fitted_template):
    """An install that has synced COMMUNITY and published a fit of `main` with the default model."""
    return clone(fitted_template)


@pytest.fixture
def sites(monkeypatch):
    """COMMUNITY on loopback, as both sites."""
    with on_loopback(monkeypatch, COMMUNITY) as simulated:
        yield simulated


@pytest.fixture
def small_site(monkeypatch):
    site = SmallSite()
    with serving(site.reply) as url:
        point_at(monkeypatch, url)
        yield site
