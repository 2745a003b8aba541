"""Compiles Stan programs, and caches them by everything that shapes the executable."""

import hashlib
import math
import os
import platform
import re
import shutil
import subprocess
import tempfile
from importlib import resources
from pathlib import Path

from seedrank.core.errors import SetupError
from seedrank.core.processes.packages import activated_environment, ensure_installed, locked
from seedrank.core.processes.stopping import wait_then_kill_group
from seedrank.core.progress import task
from seedrank.core.settings import Settings

CMDSTAN_VERSION = "2.39"
_TUNED = ["STANCFLAGS=--O1", "CXXFLAGS_PROGRAM=-fno-math-errno -DNDEBUG -DSTAN_NO_RANGE_CHECKS"]
_INCLUDE = re.compile(r"^\s*#include\s+(\S+)\s*$", re.MULTILINE)


def program_names() -> list[str]:
    files = resources.files("seedrank.stan").iterdir()
    return sorted(file.name.removesuffix(".stan") for file in files if file.name.endswith(".stan"))


def program_source(name: str) -> str:
    """Return the text of `stan/<name>.stan`, with its includes written out."""
    source = resources.files("seedrank.stan").joinpath(f"{name}.stan").read_text(encoding="utf-8")
    return _INCLUDE.sub(lambda match: program_source(match[1].removesuffix(".stan")), source)


def executable(name: str, settings: Settings) -> Path:
    """Return the executable of a Stan program, which is built on first use."""
    source = program_source(name)
    own_cmdstan = os.environ.get("CMDSTAN")
    prefix = None
    if not own_cmdstan:
        specs = [f"cmdstan {CMDSTAN_VERSION}.*", "cxx-compiler"]
        prefix = ensure_installed(settings.cache, f"cmdstan-{CMDSTAN_VERSION}", specs)
    installation = own_cmdstan or str(prefix)
    options = _TUNED
    main_object = None
    if settings.stan_cpu == "native" and _has_avx2():
        # AVX changes how Eigen allocates, so CmdStan's prebuilt main object would crash and we keep one of our own.
        options = [*options, "CXXFLAGS_OPTIM=-mavx2 -mfma"]
        main_object = settings.cache / "programs" / f"main-{_digest(installation, *options)}.o"
    target = settings.cache / "programs" / f"{Path(name).name}-{_digest(source, installation, *options)}"
    if not target.exists():
        with locked(target, f"compile {name}"):
            if not target.exists():
                with task(f"Compiling the Stan program {name}; this takes a minute or two, once"):
                    environment = activated_environment(prefix) if prefix else dict(os.environ)
                    _build(source, target, main_object, options, environment)
    return target


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def _has_avx2() -> bool:
    cpu_info = Path("/proc/cpuinfo")
    return platform.machine() == "x86_64" and cpu_info.exists() and {"avx2", "fma"} <= set(cpu_info.read_text().split())


def _build(
    source: str, target: Path, main_object: Path | None, options: list[str], environment: dict[str, str]
) -> None:
    cmdstan = Path(environment["CMDSTAN"])
    if not (cmdstan / "makefile").exists():
        raise SetupError(f"CMDSTAN={cmdstan} is not a CmdStan installation. Correct it, or unset it to have one made.")
    with tempfile.TemporaryDirectory(prefix="seedrank-build-") as folder:
        program, main = Path(folder) / "program", Path(folder) / "main.o"
        program.with_suffix(".stan").write_text(source, encoding="utf-8")
        if main_object:
            options = [*options, f"CMDSTAN_MAIN_O={main}"]
            if main_object.exists():
                shutil.copyfile(main_object, main)
        command = ["make", "-j2", *options, str(program)]
        build_log = target.with_suffix(".log")
        with (
            build_log.open("w") as output,
            subprocess.Popen(
                command, cwd=cmdstan, env=environment, stdout=output, stderr=output, process_group=0
            ) as make,
        ):
            wait_then_kill_group(make, math.inf)
        if make.returncode:
            raise SetupError(f"A Stan program did not compile. The compiler's output is in {build_log}.")
        build_log.unlink()
        # Each is renamed into place, so that a killed build never looks finished.
        for built, kept in ((main, main_object), (program, target)):
            if kept:
                Path(shutil.copy(built, target.with_suffix(".new"))).replace(kept)
