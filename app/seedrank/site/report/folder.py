"""Replaces a report's folder in one step, and keeps whatever else was put in it."""

import errno
import fcntl
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from atomicswap import swap

from seedrank.core.errors import InputError, SetupError
from seedrank.core.progress import log

# Its first line is the edition that the report shows. The others name the files that seedrank wrote.
MANIFEST = ".seedrank-report"
LONGEST_WAIT_SECONDS = 600


class Edition(NamedTuple):
    """The version of a report: `state` digests all that it shows, and `withheld` is the checksum of what it omits."""

    state: str
    withheld: str


def written_edition(folder: Path) -> Edition | None:
    lines = _manifest(folder.expanduser())
    return Edition(*lines[0].partition(" ")[::2]) if lines else None


def remove_files(folder: Path) -> None:
    """Delete the report's files, which even a full disk allows."""
    folder = folder.expanduser()
    for name in written_names(folder):
        (folder / name).unlink(missing_ok=True)
    (folder / MANIFEST).write_text("removed", encoding="utf-8")


def written_names(folder: Path) -> list[str]:
    return _manifest(folder.expanduser())[1:]


def replace(folder: Path, files: Iterable[tuple[str, bytes]], edition: Edition) -> list[str]:
    """Write the files and return their names. Readers find one whole report, even if this process is killed."""
    folder = folder.expanduser().resolve()
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()) and not _manifest(folder):
        raise InputError(f"{folder} holds files that are not a seedrank report. Choose a new or empty folder.")
    if folder == Path.cwd() or folder.is_mount():
        raise InputError(f"{folder} is in use, so it cannot be replaced. Choose a folder inside it: {folder / 'site'}.")
    with _draft_beside(folder) as draft:
        names = [_write(draft, name, content) for name, content in files]
        (draft / MANIFEST).write_text("\n".join([" ".join(edition), *names]), encoding="utf-8")
        _carry_over(folder, draft)
        _exchange(folder, draft)
    return names


def _manifest(folder: Path) -> list[str]:
    return (folder / MANIFEST).read_text(encoding="utf-8").splitlines() if (folder / MANIFEST).is_file() else []


@contextmanager
def _draft_beside(folder: Path) -> Iterator[Path]:
    """Yield an empty draft folder. Its name is fixed, so that the next run clears what a killed one left."""
    draft, parent = folder.with_name(f".{folder.name}.seedrank-draft"), os.open(folder.parent, os.O_RDONLY)
    try:
        _take_turn(parent, folder.parent)
        try:
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            shutil.copymode(folder, draft)
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    finally:
        os.close(parent)


def _take_turn(descriptor: int, folder: Path) -> None:
    for waited in range(LONGEST_WAIT_SECONDS):
        with suppress(BlockingIOError):
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not waited:
            log(f"Waiting for another process to finish writing in {folder}")
        time.sleep(1)
    raise SetupError(f"Gave up waiting for another process to finish writing in {folder}.")


def _write(draft: Path, name: str, content: bytes) -> str:
    path = draft / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return name


def _carry_over(folder: Path, draft: Path) -> None:
    """Hard-link other people's files into the draft, so that a host's CNAME or .git is never missing."""
    ours = {MANIFEST, *written_names(folder)}
    ours |= {str(parent) for name in ours for parent in Path(name).parents}
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        if str(name) in ours:
            continue
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir() and not path.is_symlink():
            (draft / name).mkdir(exist_ok=True)
            shutil.copymode(path, draft / name)
        elif (draft / name).exists():
            raise InputError(f"{path} is not seedrank's, and the report needs its name. Move it away.")
        else:
            os.link(path, draft / name, follow_symlinks=False)


def _exchange(folder: Path, draft: Path) -> None:
    try:
        swap(folder, draft)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.EBUSY):
            raise
        raise InputError(
            f"{folder} cannot be replaced in one step ({error.strerror}). Write to a local disk, and copy from there."
        ) from None
