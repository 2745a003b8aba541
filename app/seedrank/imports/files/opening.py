"""Opens a user's file or standard input, within a limit of size, as text or as grids of cells."""

import io
import sys
from pathlib import Path, PosixPath
from typing import TypeVar

from seedrank.core.errors import InputError
from seedrank.imports.files.cells import MAX_FILE_MEBIBYTES, Grid
from seedrank.imports.files.faults import FileError

_SEPARATORS = ",;\t|"
_ZIP = b"PK\x03\x04"
P = TypeVar("P", Path, Path | None)


class _Piped(PosixPath):
    """Stands for standard input wherever a path is taken. It keeps the content, which some jobs read twice."""

    content: bytes


def or_piped(*paths: P) -> list[P]:
    """Return the paths with standard input in place of `-`. It is read now, so that no lock waits for a slow pipe."""
    if (asking := paths.count(Path("-"))) > 1:
        raise InputError("Only one file can be -, which is standard input. Give the other by name, or in a second run.")
    piped = _Piped("standard input")
    piped.content = sys.stdin.buffer.read(MAX_FILE_MEBIBYTES * 2**20 + 1) if asking and sys.stdin else b""
    if asking and not piped.content:
        raise InputError("Standard input is empty. Send it the file, as in: - < results.csv")
    return [piped if path == Path("-") else path for path in paths]


def open_grids(path: Path, sheet: str | None = None) -> list[Grid]:
    return grids_of(path.name, _read_bytes(path), sheet)


def grids_of(file: str, content: bytes, sheet: str | None = None) -> list[Grid]:
    """Return a grid for each separator, or for each shown sheet of a workbook. A header decides among them."""
    if content.startswith(_ZIP):
        from seedrank.imports.files.workbooks import sheets_as_grids

        return sheets_as_grids(file, content, sheet)
    _decoded(file, content)
    if sheet:
        raise FileError.plain(f"{file} is not a workbook, so it has no sheet to choose.")
    return [Grid(file, content, separator) for separator in _SEPARATORS]


def read_text(path: Path) -> str:
    return _decoded(str(path), _read_bytes(path))


def _read_bytes(path: Path) -> bytes:
    try:
        with io.BytesIO(path.content) if isinstance(path, _Piped) else path.open("rb") as file:
            content = file.read(MAX_FILE_MEBIBYTES * 2**20 + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MAX_FILE_MEBIBYTES * 2**20:
        raise InputError(f"{path} is over the limit of {MAX_FILE_MEBIBYTES} MiB. Split it.")
    return content


def _decoded(file: str, content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise FileError.plain(f"{file} is not UTF-8 text. In a spreadsheet, save it as 'CSV UTF-8'.")
    return text
