"""Reads a results file for an analysis, which takes the layouts of `import` but has none of its options."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from seedrank.core.errors import InputError
from seedrank.imports.files.cells import Grid
from seedrank.imports.files.faults import name_rows
from seedrank.imports.files.results.columns import PLAIN
from seedrank.imports.files.results.layouts import Hints
from seedrank.imports.files.results.oddities import slow_times
from seedrank.imports.files.results.races import FileRace, races_in
from seedrank.imports.files.tables import Columns, MissingColumnError


def read_checked_results(path: Path, grids: Sequence[Grid], now: datetime, *other_layouts: Columns) -> list[FileRace]:
    """Return a file's races, refusing odd times. The error for a wrong header lists `other_layouts` too."""
    try:
        races = races_in([(path.name, grids)], now, Hints(has_options=False), None)
    except MissingColumnError:
        headers = " or ".join(map(",".join, [*other_layouts, PLAIN]))
        raise InputError(f"{path.name} needs a header that names {headers}.") from None
    if odd := next(slow_times(races, None), None):
        raise InputError(f"{name_rows(odd.places)}: {odd.problem}, or import the file with --force and use its league.")
    return races
