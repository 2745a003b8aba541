"""What every job needs: settings, configuration and the database."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from sqlalchemy import Connection

from seedrank.errors import InputError
from seedrank.leagues.config import Config, parse_config
from seedrank.leagues.league import MAIN, League
from seedrank.runtime.postgres import EmbeddedPostgres
from seedrank.settings import Settings
from seedrank.sources.files.cells import read_text
from seedrank.store import schema
from seedrank.store.database import Database
from seedrank.store.leagues import load_leagues

CONFIG_FILE = Path("seedrank.toml")
DEMO_CONFIG = """
[leagues.main.modes]
Standard = 'mode: standard'
Sprint = 'mode: sprint'
Marathon = 'mode: marathon'
"""


class Context:
    """The demo has a home and a database of its own, and no configuration file, webhook or live site."""

    def __init__(self, settings: Settings, *, demo: bool = False) -> None:
        self.demo = demo
        apart = {
            "database_url": None,
            "webhook_url": None,
            "results_webhook_url": None,
            "report_dir": None,
            "requests_per_second": 0,
        }
        self.settings = settings.model_copy(update=apart) if demo else settings
        # Where both of the demo's sites are, while something keeps them up.
        self.demo_sites_url: str | None = None
        self.embedded = None
        if not self.settings.database_url:
            self.embedded = EmbeddedPostgres(settings.home, settings.cache, "demo" if demo else "postgres")
        self.unmigrated = Database(self.database_url)

    def database_url(self) -> str:
        if self.embedded:
            return self.embedded.url()
        assert self.settings.database_url
        return self.settings.database_url.get_secret_value()

    @cached_property
    def database(self) -> Database:
        schema.ensure_current(self.unmigrated)
        return self.unmigrated

    @property
    def config_file(self) -> Path:
        return self.settings.config or CONFIG_FILE

    def config(self, stored: Collection[str] = ()) -> Config:
        """Read afresh each time, so that a running service sees edits. Names are spelt as the `stored` leagues' are."""
        if self.demo:
            return parse_config(DEMO_CONFIG, "The demo's configuration", stored)
        if not (self.settings.config or CONFIG_FILE.exists()):
            return Config()
        return parse_config(read_text(self.config_file), str(self.config_file), stored)

    def league(self, connection: Connection, name: str | None) -> League:
        """A stored league. With no name: the configuration's default, else `main`, else the only one."""
        stored = load_leagues(connection)
        name = name or self.config(stored).default_league or (next(iter(stored)) if len(stored) == 1 else MAIN)
        matches = [name] if name in stored else [each for each in stored if each.casefold() == name.casefold()]
        if matches:
            return League.model_validate(stored[matches[0]].definition)
        if not stored:
            raise InputError("No races are stored yet. Run `seedrank run`, or `seedrank import FILE --league NAME`.")
        raise InputError(f"There is no league {name!r}. Choose one with --league: {', '.join(stored)}.")

    @contextmanager
    def reading(self, league: str | None) -> Iterator[tuple[Connection, League]]:
        with self.database.snapshot() as connection:
            yield connection, self.league(connection, league)
