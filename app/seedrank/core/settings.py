"""Reads the SEEDRANK_* environment variables."""

import os
import re
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import Field, HttpUrl, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from seedrank.core.errors import InputError


# Root's home is closed to the unprivileged user that Postgres runs as.
def _default_home() -> Path:
    return Path("/var/lib/seedrank") if os.geteuid() == 0 else platformdirs.user_data_path("seedrank")


def _default_cache() -> Path:
    return Path("/var/cache/seedrank") if os.geteuid() == 0 else platformdirs.user_cache_path("seedrank")


def host_and_port(address: str) -> tuple[str, int]:
    parts = re.fullmatch(r"(?:\[([0-9A-Fa-f:.]+)\]|([A-Za-z0-9._-]+)):([0-9]{1,5})", address)
    if not parts or int(parts[3]) > 65535:
        raise InputError(f"{address[:80]!r} is not an address to listen on. Give HOST:PORT, such as 127.0.0.1:8000.")
    return parts[1] or parts[2], int(parts[3])


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SEEDRANK_", env_ignore_empty=True, frozen=True, allow_inf_nan=False)

    home: Path = Field(default_factory=_default_home)
    cache: Path = Field(default_factory=_default_cache)
    database_url: SecretStr | None = None
    config: Path | None = None
    racetime_url: HttpUrl = HttpUrl("https://racetime.gg")
    maprando_url: HttpUrl = HttpUrl("https://maprando.com")
    requests_per_second: float = Field(default=1, ge=0)
    sync_interval_seconds: float = Field(default=120, gt=0)
    refit_interval_seconds: float = Field(default=60, gt=0)
    live_interval_seconds: float = Field(default=5, gt=0)
    backtest_interval_days: float = Field(default=30, ge=0)
    fit_deadline_seconds: float = Field(default=3600, gt=0)
    webhook_url: HttpUrl | None = Field(default=None, repr=False)
    results_webhook_url: HttpUrl | None = Field(default=None, repr=False)
    http_address: str | None = None
    public_url: HttpUrl | None = None
    dashboard_password: SecretStr | None = None
    report_dir: Path | None = None
    stan_cpu: Literal["native", "portable"] = "native"


def load_settings() -> Settings:
    try:
        settings = Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"SEEDRANK_{str(problem['loc'][0]).upper()}: {problem['msg']}.") from None
    folders = {"home": settings.home, "cache": settings.cache}
    return settings.model_copy(update={name: folder.expanduser().resolve() for name, folder in folders.items()})
