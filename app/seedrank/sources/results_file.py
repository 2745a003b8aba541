"""One results file, read with no options."""

from datetime import datetime
from pathlib import Path

from seedrank.sources.files.results import races
from seedrank.sources.files.results.races import FileEntry, FileRace

__all__ = ["FileEntry", "FileRace", "read_results"]


def read_results(path: Path, now: datetime) -> list[FileRace]:
    return races.read_results([path], now)
