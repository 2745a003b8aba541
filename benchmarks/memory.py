"""The memory of a whole host at real size, in three modes: Postgres, `serve --http`, a refit and a backtest at once.

It sums the proportional set size of every process, which counts a shared page once. It needs Linux, and sets no cap.
"""

import argparse
import tempfile
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.datasets import in_modes, real_size
from benchmarks.measuring import report
from benchmarks.rooms import serving_website
from benchmarks.speed.installs import scratch_install
from seedrank.core.processes import programs
from seedrank.core.settings import load_settings

API = "/api/v1/leagues/bench"
FIRST_RACES = 100
RUNS = "SELECT status FROM dashboard.job_runs WHERE job = %s ORDER BY run_id"


def megabytes(process):
    with suppress(psutil.Error):
        return process.memory_full_info().pss / 1e6
    return 0


def family(process):
    with suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []


@contextmanager
def peaks(sample):
    """Yield the highest value that each figure of `sample` has had, and that their sum has had, as `together`."""
    highest, done = Counter(), threading.Event()

    def watch():
        nonlocal highest
        while not done.wait(0.25):
            with suppress(psutil.Error):
                figures = sample()
                highest |= figures + Counter(together=figures.total())

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield highest
    finally:
        done.set()
        watcher.join()


def by_part(service, postgres):
    parts = Counter(postgres=sum(map(megabytes, family(postgres))), service=megabytes(service))
    for child in service.children():
        part = "website" if "seedrank.site.web" in child.cmdline() else "fits"
        parts[part] += sum(map(megabytes, family(child)))
    return parts


def visit(client):
    racers = [row["racer_id"] for row in client.get(f"{API}/leaderboard").raise_for_status().json()]
    client.get(f"{API}/predict", params={"racer": racers[:8]}).raise_for_status()
    client.get("/")


def host(backtest_seconds):
    races = in_modes(real_size(), 3)
    with scratch_install() as install:
        # With a fit of the first races in place, the service starts its refit and its backtest together.
        install.load(races[:FIRST_RACES])
        install.run("refit")
        install.load(races)
        install.environment["SEEDRANK_REFIT_INTERVAL_SECONDS"] = "5"
        (install.home / "seedrank.toml").write_text("[leagues.bench]")
        postgres = psutil.Process(
            install.rows("SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'")[0][0]
        )
        with serving_website(install) as (service, client):
            watched = psutil.Process(service.pid), postgres.parent()
            with peaks(lambda: by_part(*watched)) as highest:
                while len(refits := install.rows(RUNS, "refit")) < 2 or refits[1] == ("running",):
                    visit(client)
                    time.sleep(2)
                assert install.rows(RUNS, "backtest") == [("running",)], "the backtest did not run beside the refit"
                # The next backup is of the fit at real size.
                for file in (install.home / "backups").iterdir():
                    file.unlink()
                deadline = time.monotonic() + backtest_seconds
                while time.monotonic() < deadline and install.rows(RUNS, "backtest") == [("running",)]:
                    visit(client)
                    time.sleep(2)
            assert refits[1] == ("ok",) and install.rows(RUNS, "backup")[-1] == ("ok",)
            parts = {name: round(value) for name, value in highest.items() if name != "together"}
            report("peak MB", **parts)
            report("peak MB", together=round(highest["together"]), if_all_peaks_met=sum(parts.values()))
            [(size,)], [backup] = install.rows("SELECT pg_database_size('seedrank')"), install.home.glob("backups/*")
            report("MB on disk", database=size / 1e6, backup=backup.stat().st_size / 1e6)


def compiling():
    """Compile the default model as the image's build does, in a cache that shares only the toolchain."""
    settings, own = load_settings(), psutil.Process()
    programs.executable("ladder", settings)
    with tempfile.TemporaryDirectory() as cache:
        toolchain = f"cmdstan-{programs.CMDSTAN_VERSION}"
        (Path(cache) / toolchain).symlink_to(settings.cache / toolchain)
        with peaks(lambda: Counter(compiler=sum(map(megabytes, family(own)[1:])))) as highest:
            programs.executable("form", settings.model_copy(update={"cache": Path(cache), "stan_cpu": "portable"}))
    report("peak MB", compiler=round(highest["compiler"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backtest-seconds", type=float, default=3600, help="How long to watch it after the refit.")
    parser.add_argument("--compile", action="store_true", help="Measure the compiler instead.")
    options = parser.parse_args()
    compiling() if options.compile else host(options.backtest_seconds)
