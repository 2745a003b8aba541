"""The README and the walkthroughs work as they are written."""

import shlex
from pathlib import Path

import pytest

from tests.docs.walkthrough import follow

pytestmark = pytest.mark.slow
# The tests run in an environment that is installed already, and each in a folder of its own.
SETTING_UP = dict.fromkeys(["python3 -m venv", ". .venv/bin/activate", "pip install .", "mkdir", "cd"])


def test_the_demo_does_what_it_and_the_docs_say_and_leaves_real_data_alone(home, empty):
    output = empty.run("demo")
    assert "Rank" in output and "--demo db stop" in output and "postgresql://" in output
    suggested = [
        line.partition(" --demo ")[2] for line in output.splitlines() if line.startswith("  ") and " --demo " in line
    ]
    assert len(suggested) == 5 and suggested.pop().startswith("serve ")
    forecasts = Path(output.partition("Report: ")[2].splitlines()[0]).parent / "leagues/main/forecasts.html"
    assert "racetime.gg, over 85 races in a backtest" in forecasts.read_text().replace(" forecasts clearly better", "")
    for command in suggested:
        assert empty.run("--demo", *shlex.split(command))

    with_demo = SETTING_UP | {"make demo": lambda words: output}
    # Without --demo, `run` and `serve` are for the live sites.
    follow("README.md", empty, with_demo | dict.fromkeys(["make test", "seedrank run", "seedrank serve"]))
    follow("docs/racer.md", empty, with_demo)
    assert empty.rows("SELECT * FROM dashboard.leagues") == []


def test_an_organiser_runs_a_cup_from_its_qualifiers_to_its_champion(home, empty):
    follow("docs/organiser.md", empty, SETTING_UP)
    assert empty.values("SELECT finished FROM dashboard.events") == [True]
