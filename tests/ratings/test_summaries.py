"""Who is active, and what a fit is held to."""

from dataclasses import asdict, replace

import pytest

from seedrank.core.records import Eligibility
from seedrank.model.dataset import Dataset
from seedrank.model.sampling import gates
from seedrank.model.summaries.racers import skill_rows
from seedrank.ratings.jobs import sampling
from tests.factories import counted_race
from tests.model.drifting import synthetic_posterior

REGULAR = [counted_race(0, {"gone": 4000, "ann": 4100}), counted_race(200, {"ann": 4000, "bob": 4100})]


@pytest.mark.parametrize(
    ("later_days", "active"),
    [
        ([], {"ann", "bob", "gone"}),
        ([201], {"ann", "bob", "late"}),
        ([201, 201 + 170], {"ann", "bob", "late"}),
        ([201, 201 + 365], {"ann", "bob", "late"}),
        ([201, 201 + 365, 201 + 366], {"late"}),
    ],
)
def test_one_race_alone_does_not_decide_who_is_active(later_days, active):
    races = [*REGULAR, *(counted_race(day, {"late": 4000}) for day in later_days)]
    rows = skill_rows(synthetic_posterior(Dataset.of(races)), Eligibility())
    assert {row["racer_id"] for row in rows if row["active"]} == active


def test_a_fit_notes_the_times_that_it_left_out():
    rows = sampling._entry_rows(replace(synthetic_posterior(Dataset.of(REGULAR)), untimed=[3]))
    assert [(row["race"], row["racer_id"]) for row in rows if row["untimed"]] == [("race-200", "bob")]


@pytest.mark.slow
def test_the_view_shows_the_limits_that_a_fit_was_held_to(fitted, monkeypatch):
    shown = "SELECT diagnostic, gate, passed FROM dashboard.diagnostics WHERE gate IS NOT NULL"
    assert {row["diagnostic"]: row["gate"] for row in fitted.rows(shown)} == {
        "rhat": gates.MAX_RHAT,
        "ess_bulk": gates.MIN_ESS,
        "ess_tail": gates.MIN_ESS,
        "divergences": gates.MAX_DIVERGENT_SHARE * fitted.value("SELECT draws FROM dashboard.fits"),
        "efmi": gates.MIN_EFMI,
    }
    monkeypatch.setattr(gates, "MIN_EFMI", 99)
    stored = asdict(gates.Diagnostics(4000, 1, 4000, 4000, 0, 1, 0, 1))
    fitted.rows("UPDATE store.fits SET efmi_gate = %s", stored["efmi_gate"])
    assert [(row["diagnostic"], row["gate"]) for row in fitted.rows(shown) if not row["passed"]] == [("efmi", 99)]
