"""Installs programs from conda-forge into the cache. No other module imports py-rattler."""

import asyncio
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from seedrank.core.errors import SetupError
from seedrank.core.progress import log, task

_COMPLETE = ".seedrank-installed"
_LONGEST_WAIT_SECONDS = 3600


@contextmanager
def locked(path: Path, waiting_for: str) -> Iterator[None]:
    """Hold a file lock beside `path`, and say so if another process has to be waited for."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path.with_name(f"{path.name}.lock"))
    try:
        lock.acquire(timeout=2)
    except Timeout:
        log(f"Waiting for another seedrank to {waiting_for}")
        try:
            lock.acquire(timeout=_LONGEST_WAIT_SECONDS)
        except Timeout:
            raise SetupError(f"Gave up waiting for another seedrank to {waiting_for}.") from None
    try:
        yield
    finally:
        lock.release()


def ensure_installed(cache: Path, name: str, specs: Sequence[str]) -> Path:
    """Return the prefix that holds `specs`, after installing them if it is missing or was left unfinished."""
    prefix = cache / name
    if not (prefix / _COMPLETE).exists():
        with readable_by_all(), locked(prefix, f"install {name}"):
            if not (prefix / _COMPLETE).exists():
                shutil.rmtree(prefix, ignore_errors=True)
                asyncio.run(_install(cache, prefix, specs))
                (prefix / _COMPLETE).touch()
    return prefix


@contextmanager
def readable_by_all() -> Iterator[None]:
    """Let everyone read the files that are made meanwhile, since under root Postgres runs as another user."""
    previous = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(previous)


async def _install(cache: Path, prefix: Path, specs: Sequence[str]) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    wanted = ", ".join(specs)
    downloads = prefix.with_name(f"{prefix.name}.downloads")
    log(f"Looking up {wanted} on conda-forge")
    try:
        gateway = Gateway(cache_dir=downloads / "index")
        records = await solve(["conda-forge"], specs, gateway=gateway, virtual_packages=VirtualPackage.detect())
        mebibytes = sum(record.size or 0 for record in records) / 2**20
        log(f"Downloading {len(records)} packages ({mebibytes:.0f} MiB) into {prefix}; this happens once")
        with task(f"Installing {prefix.name}"):
            await install(records, target_prefix=prefix, cache_dir=downloads / "packages", show_progress=False)
    except Exception as error:  # The errors of rattler share no base class.
        cause = " ".join(str(error).split())[:200]
        raise SetupError(f"Could not install {wanted} into {cache}: {cause}. Check the network and retry.") from error
    shutil.rmtree(downloads, ignore_errors=True)


def activated_environment(prefix: Path) -> dict[str, str]:
    """Return this process's environment with the prefix's compilers switched on. It may hold secrets: never log it."""
    from rattler.shell import ActivationVariables, Shell, activate

    script = activate(prefix, ActivationVariables(), Shell.bash).script
    dump = subprocess.check_output(["bash", "-c", f"{{ {script}\n}} >/dev/null; env -0"], text=True)
    return dict(item.split("=", 1) for item in dump.split("\0") if "=" in item)
