"""Gives pages their addresses. Names are users' text, so only their plain letters and a digest reach a file name."""

import re
from functools import cache
from urllib.parse import quote

from seedrank.core.racer_keys import is_imported, key, namesake_tag
from seedrank.core.records import short_digest

__all__ = ["is_imported", "key", "namesake_tag"]

_LONGEST_SLUG = 40


def league_folder(league: str) -> str:
    return f"leagues/{_slug(league)}/"


@cache
def racer_page(racer_id: str) -> str:
    return f"racers/{key(racer_id)}.html"


@cache
def race_page(race: str) -> str:
    return f"races/{_slug(race)}.html"


def event_page(event: str) -> str:
    return f"events/{_slug(event)}.html"


@cache
def mode_page(mode: str | None) -> str:
    return f"modes/{_slug(mode) if mode else '_'}.html"


def seed_page(seed: str) -> str:
    return f"https://maprando.com/seed/{quote(seed, safe='')}/"


def _slug(name: str) -> str:
    """Return a file name that differs for different names, even on a disk that ignores letter case."""
    plain = "-".join(re.findall("[a-z0-9]+", name.lower()))[-_LONGEST_SLUG:].strip("-")
    return plain if plain == name else f"{plain}_{short_digest(name)}"
