"""Gives every job its settings, configuration and database."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from sqlalchemy import Connection

from seedrank.core.errors import InputError, UnknownError
from seedrank.core.records import fold
from seedrank.core.settings import Settings
from seedrank.db import schema
from seedrank.db.database import Database
from seedrank.db.embedded import EmbeddedPostgres
from seedrank.db.hooks import Hooks
from seedrank.db.queries import reads
from seedrank.leagues.config import Config, parse_config
from seedrank.leagues.league import BUILT_IN, MAIN, League
from seedrank.leagues.queries import leagues

CONFIG_FILE = Path("seedrank.toml")
DEMO_CONFIG = """
[leagues.main.modes]
Standard = 'mode: standard'
Sprint = 'mode: sprint'
Marathon = 'mode: marathon'
"""


class Context:
    """A context is what a job runs in. The demo's has its own database, and no configuration file, webhook or site."""

    def __init__(
        self, settings: Settings, hooks: Hooks, demo_sites: Callable[[], AbstractContextManager[str]] | None = None
    ) -> None:
        self.hooks, self.demo = hooks, demo_sites is not None
        # In the demo, this keeps both simulated sites up and yields their address.
        self.demo_sites = demo_sites
        apart = {
            "database_url": None,
            "webhook_url": None,
            "results_webhook_url": None,
            "report_dir": None,
            "requests_per_second": 0,
        }
        self.settings = settings.model_copy(update=apart) if self.demo else settings
        self.embedded = None
        if not self.settings.database_url:
            self.embedded = EmbeddedPostgres(settings.home, settings.cache, "demo" if self.demo else "postgres")
        self.unmigrated = Database(self.database_url, hooks)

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

    @property
    def has_config_file(self) -> bool:
        return self.demo or bool(self.settings.config) or CONFIG_FILE.exists()

    def config(self, connection: Connection) -> Config:
        """Read the configuration file afresh, or with no file return what is stored. A mistake raises InputError."""
        stored = stored_leagues(connection)
        if not self.has_config_file:
            return _stored_config(connection, stored)
        if self.demo:
            return parse_config(DEMO_CONFIG, "The demo's configuration", stored)
        try:
            text = self.config_file.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise InputError(f"Cannot read {self.config_file}: {error.strerror}.") from None
        except UnicodeDecodeError:
            raise InputError(f"{self.config_file} is not UTF-8 text. Save it as UTF-8.") from None
        return replace(parse_config(text, str(self.config_file), stored), built_in=_built_in(stored))

    def last_good_config(self, connection: Connection) -> Config:
        """Return the configuration, or while its file cannot be used, the one that was last stored."""
        try:
            return self.config(connection)
        except (InputError, OSError):
            return _stored_config(connection, stored_leagues(connection))

    def league(self, connection: Connection, name: str | None) -> League:
        """Return a stored league. With no name it is the configuration's default, else `main`, else the only one."""
        stored = stored_leagues(connection)
        name = name or self.last_good_config(connection).default_league
        name = name or (next(iter(stored)) if len(stored) == 1 else MAIN)
        if league := _named(stored, name):
            return league
        if not stored:
            raise InputError("No races are stored yet. Run `seedrank run`, or `seedrank import FILE --league NAME`.")
        raise InputError(f"There is no league {name!r}. Choose one with --league: {', '.join(stored)}.")

    @contextmanager
    def reading(self, league: str | None) -> Iterator[tuple[Connection, League]]:
        with self.database.snapshot() as connection:
            yield connection, self.league(connection, league)


class PublicReader:
    """Reads through the public layer alone, as the website does."""

    def __init__(self, database: Database) -> None:
        self.database = database

    @contextmanager
    def reading(self, league: str | None) -> Iterator[tuple[Connection, League]]:
        with self.database.public_snapshot() as connection:
            stored = stored_leagues(connection)
            if not (found := _named(stored, league or "")):
                raise UnknownError(f"There is no league {league!r}.", tuple(stored))
            yield connection, found


# A job that takes either gives a trusted answer to a command, and a public one to the website.
Reader = Context | PublicReader


def stored_leagues(connection: Connection) -> dict[str, League]:
    return {name: League.model_validate(definition) for name, definition in reads.definitions(connection).items()}


def _named(stored: Mapping[str, League], name: str) -> League | None:
    return stored.get(name) or next((each for each in stored.values() if fold(each.name) == fold(name)), None)


def _stored_config(connection: Connection, stored: Mapping[str, League]) -> Config:
    names, default = leagues.load_configuration(connection)
    named = tuple(stored[name] for name in names if name in stored)
    return Config(named, default if default in stored else None, _built_in(stored))


def _built_in(stored: Mapping[str, League]) -> League:
    """Return the built-in league. It keeps a stored `reveal_at`, so that a file that is emptied reveals no race."""
    return BUILT_IN.model_copy(update={"reveal_at": stored[MAIN].reveal_at}) if MAIN in stored else BUILT_IN
