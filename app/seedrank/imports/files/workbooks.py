"""Turns the sheets of an .xlsx or .ods workbook into CSV. No other module imports calamine.

calamine lays a sheet out as a full rectangle, so two far cells of a tiny file can ask for gigabytes, and a failed
allocation ends the process. It therefore runs in a child with a limit on its memory.
"""

import csv
import io
import json
import resource
import subprocess
import sys
import zipfile
from contextlib import suppress
from datetime import datetime, time, timedelta

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from seedrank.core.processes import stopping
from seedrank.core.records import fold
from seedrank.imports.files.cells import MAX_FILE_MEBIBYTES, Grid, Merge
from seedrank.imports.files.faults import FileError

MAX_UNPACKED_MEBIBYTES = 256
_MEMORY_MEBIBYTES, _PATIENCE_SECONDS = 768, 120
# A duration of over a day in a cell formatted as a time of day is read as a date in January 1900.
_DAY_ZERO = datetime(1899, 12, 31)  # noqa: DTZ001


def sheets_as_grids(file: str, content: bytes, wanted: str | None) -> list[Grid]:
    """Return the sheet that is wanted, or else all that are not hidden."""
    unreadable = FileError.plain(f"{file} cannot be read as an .xlsx or .ods workbook. Save it as 'CSV UTF-8'.")
    try:
        unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise unreadable from None
    if unpacked > MAX_UNPACKED_MEBIBYTES * 2**20:
        raise FileError.plain(f"{file} is over the limit of {MAX_UNPACKED_MEBIBYTES} MiB when unpacked. Split it.")
    command = [sys.executable, "-P", "-m", __name__, json.dumps(wanted)]
    try:
        child = subprocess.run(command, input=content, capture_output=True, timeout=_PATIENCE_SECONDS, check=True)
    except subprocess.SubprocessError as error:
        stopping.check_child(getattr(error, "returncode", 0))
        raise FileError.plain(
            f"{file} has too many cells to read. Delete stray cells far from the table, or save it as 'CSV UTF-8'."
        ) from None
    if not child.stdout:
        raise unreadable
    names, sheets = json.loads(child.stdout)
    if wanted and not sheets:
        raise FileError(
            f"{file} has no sheet {wanted!r}. It has {', '.join(map(repr, names))}.", f"{file} has no such tab."
        )
    return [
        Grid(file, text.encode(), sheet=name, merges=[Merge(*each) for each in merges])
        for name, (text, merges) in sheets.items()
    ]


def _convert(content: bytes, wanted: str | None) -> tuple[list[str], dict[str, tuple[str, list[Merge]]]]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets, room = {}, MAX_FILE_MEBIBYTES * 2**20
    for sheet in workbook.sheets_metadata:
        chosen = fold(sheet.name) == fold(wanted) if wanted else sheet.visible == SheetVisibleEnum.Visible
        if not chosen or sheet.typ != SheetTypeEnum.WorkSheet:
            continue
        writer = csv.writer(text := io.StringIO())
        cells, merges = _load(workbook, sheet.name)
        for row in cells.iter_rows(preserve_errors=True):
            # A long text that many cells share takes no room in the file.
            if (room := room - writer.writerow(map(_as_text, row))) < 0:
                raise MemoryError
        sheets[sheet.name] = text.getvalue(), merges
    return workbook.sheet_names, sheets


def _load(workbook: CalamineWorkbook, name: str) -> tuple[CalamineSheet, list[Merge]]:
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        # calamine does not give the merges of an .ods, which is therefore read as its CSV would be.
        return workbook.get_sheet_by_name(name, load_merged_cells=False), []
    # Rows come from the top of the sheet, but without the empty columns on their left.
    _, margin = sheet.start or (0, 0)
    ranges = sheet.merged_cell_ranges
    return sheet, [Merge(top + 1, bottom + 1, left - margin) for (top, left), (bottom, _) in ranges if bottom > top]


def _as_text(value: object) -> str:
    """Write a cell's value on one line, so that lines are numbered as the sheet's rows are."""
    match value:
        case str():
            return " ".join(value.split())
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.year == 1900:
            return _as_text(value - _DAY_ZERO)
        case time():
            return _as_text(datetime.combine(_DAY_ZERO, value) - _DAY_ZERO)
        case timedelta():
            minutes, milliseconds = divmod(round(value.total_seconds() * 1000), 60_000)
            return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}".removesuffix(".000")
        case CellError():
            return value.value
    return str(value)


if __name__ == "__main__":
    # macOS refuses this limit.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_MEBIBYTES * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(CalamineError):
        print(json.dumps(_convert(sys.stdin.buffer.read(), json.loads(sys.argv[1]))))
