"""Reads what the report's folder says of itself, again only when it has been replaced."""

import json
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from seedrank.site.report.folder import MANIFEST, Edition, written_edition, written_names
from seedrank.site.report.frames import MENUS_FILE, Menu


class Written(NamedTuple):
    edition: Edition | None = None
    names: frozenset[str] = frozenset()
    menus: tuple[Menu, ...] = ()


def written(folder: Path) -> Written:
    try:
        manifest = (folder / MANIFEST).stat()
        return _read(folder, (manifest.st_ino, manifest.st_mtime_ns))
    except FileNotFoundError:
        return Written()


@lru_cache(1)
def _read(folder: Path, version: object) -> Written:
    names = frozenset(written_names(folder))
    menus = json.loads((folder / MENUS_FILE).read_bytes()) if MENUS_FILE in names else []
    return Written(written_edition(folder), names, tuple(Menu(league, tuple(pages)) for league, pages in menus))
