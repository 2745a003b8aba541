"""The shared fit with everything that can be stored about it, and beside it a sparse league with awkward names."""

import csv
from pathlib import Path

import pytest

from seedrank.cli.main import app
from seedrank.studies.careers import jobs as careers
from seedrank.studies.careers.chains import Effort
from tests.conftest import Install
from tests.site.browsing import chromium
from tests.site.report.reading import NAMES, ODD_LEAGUE, ODD_RACES

QUICK_CAREERS = careers.Plan(None, "complete", Effort(components=3, warmup=20, max_sweeps=100, held_out_draws=10))


def run(*arguments):
    app(list(map(str, arguments)), standalone_mode=False)


def import_rows(league, rows):
    with Path("rows.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["race", "started_at", "racer", "status", "seconds"], *rows])
    run("import", "rows.csv", "--league", league)


def add_odd_league():
    """It has no versions, no forfeit model, no backtest and nobody ranked."""
    rows = []
    for day, race in enumerate(ODD_RACES):
        for place, name in enumerate(NAMES):
            seconds = 3600 + 200 * place + 300 * day + 170 * (place * day % 3)
            rows.append([race, f"2024-01-0{day + 1}", name, *(["dnf", ""] if place == day + 2 else ["done", seconds])])
    import_rows(ODD_LEAGUE, rows)
    run("refit", "--league", ODD_LEAGUE, "--model", "inverse-gamma")
    run("event", "standings", "--league", ODD_LEAGUE)
    for part in ("odds", "pairings", "pods"):
        run("event", part, "--league", ODD_LEAGUE, *NAMES)
    run("event", "bracket", "--league", ODD_LEAGUE, "--name", "index.html", "--format", "double", *NAMES)
    run("gauntlet", "--league", ODD_LEAGUE, "--racer", NAMES[2], "--start", 2, "--rounds", 5, "--resamples", 100)


def fill_main(install):
    run("backtest", "--model", "inverse-gamma", "--updates", 1)
    run(
        "audit",
        "--racer",
        install.value("SELECT racer_id FROM dashboard.leaderboard ORDER BY forfeit_count DESC LIMIT 1"),
    )
    careers.of_leagues(install.context, ["main"], QUICK_CAREERS)
    # Races that follow a publish are scored, and wait for the next fit.
    install.rows("UPDATE store.fits SET ended_at = '2024-01-15'")
    later = [(day, number) for day in (1, 2, 3) for number in (1, 2, 3)]
    import_rows(
        "main",
        [[f"late {day}", f"2024-02-0{day}", f"demo000{n}", "done", 4000 + 99 * (n * day % 4)] for day, n in later],
    )


def with_report(cluster, template, tmp_path_factory, work=lambda install, patch: None):
    """Return a copy of a template on which `work` has run, with its report in `folder`."""
    folder = tmp_path_factory.mktemp("report") / "site"
    name = cluster.prepare(template, lambda install, patch: (work(install, patch), run("report", "--out", folder)))
    install = Install(cluster.url(name), None)
    install.folder = folder
    return install


@pytest.fixture(scope="session")
def shown_template(cluster, fitted_template):
    return cluster.prepare(fitted_template, lambda install, patch: (fill_main(install), add_odd_league()))


@pytest.fixture
def shown(clone, shown_template):
    return clone(shown_template)


@pytest.fixture(scope="session")
def reported(cluster, shown_template, tmp_path_factory):
    """Return one copy of `shown` with its report in `folder`, for tests that only read them."""
    return with_report(cluster, shown_template, tmp_path_factory)


@pytest.fixture(scope="session")
def site(reported):
    return reported.folder


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails its test on any console message, script error, dialog or request that is not for a file."""
    page, faults = browser.new_page(offline=True), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda fault: faults.append(str(fault)))
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
    # Leaving a page cancels the request for its icon.
    page.on("requestfailed", lambda request: request.failure == "net::ERR_ABORTED" or faults.append(request.url))
    yield page
    page.close()
    assert faults == []
