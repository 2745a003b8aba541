from pathlib import Path

import pytest

from seedrank.leagues.league import BUILT_IN
from seedrank.model import fingerprint
from seedrank.ratings.jobs.refit import fingerprint_of


@pytest.fixture
def fingerprint_after(monkeypatch):
    """Gives the fingerprint of a fit as it would be after an edit to one file."""
    read_text = Path.read_text

    def edited(name, old, new):
        def read(path, **options):
            text = read_text(path, **options)
            assert path.name != name or old in text
            return text.replace(old, new) if path.name == name else text

        monkeypatch.setattr(Path, "read_text", read)
        fingerprint._package_code.cache_clear()
        return fingerprint_of(BUILT_IN, "races", "form")

    yield edited
    fingerprint._package_code.cache_clear()


@pytest.mark.parametrize(
    ("name", "old", "new", "refits"),
    [
        ("priors.py", "Prior(0.15", "Prior(0.16", True),
        ("dataset.py", "MOST_MODES = 300", "MOST_MODES = 30", True),
        ("priors.stan", "talent ~ normal(0,", "talent ~ normal(1,", True),
        ("priors.py", '"""States the priors', '"""Gives the priors', False),
        ("dataset.py", "MOST_MODES = 300", "# A comment.\nMOST_MODES = (\n    300\n)", False),
        ("priors.stan", "// Seeds", "/* The\n   seeds. */", False),
    ],
)
def test_only_an_edit_that_can_change_a_figure_calls_for_a_refit(fingerprint_after, name, old, new, refits):
    assert (fingerprint_after(None, "", "") != fingerprint_after(name, old, new)) == refits
