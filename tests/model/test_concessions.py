from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.ladders import ladder, skill_error
from seedrank.core.records import Entry
from seedrank.model.dataset import Dataset
from seedrank.model.forecasting.forecast import KEPT_DRAWS, Forecast, forecast
from seedrank.model.forecasting.live import Progress, runners_forecast
from seedrank.model.forfeits import best_of_others
from seedrank.model.interface import Lineup
from seedrank.model.models.form import FORM
from tests.factories import counted_race, fitted


def with_entries(*entries):
    return replace(counted_race(0, {}), entries=entries)


@given(st.lists(st.lists(st.sampled_from([1.0, 2.0, 3.0, np.inf]), min_size=1, max_size=5), min_size=1, max_size=4))
def test_the_time_to_beat_is_the_best_of_the_others(races):
    race = np.repeat(np.arange(len(races)), list(map(len, races)))
    plain = [min([*times[:n], *times[n + 1 :], np.inf]) for times in races for n in range(len(times))]
    assert best_of_others(np.concatenate(races)[None], race)[0].tolist() == plain


def test_a_forfeits_time_tells_a_quit_from_a_concession_unless_it_is_absurdly_late():
    times = {"early": 900, "late": 3100, "untimed": None, "next day": 80_000}
    forfeits = [Entry(name, "dnf", forfeit_seconds=seconds) for name, seconds in times.items()]
    race = with_entries(Entry("winner", "done", 3000), Entry("second", "done", 3300), Entry("cheat", "dq"), *forfeits)
    unfinished = replace(with_entries(*forfeits[1:3]), name="later")
    found = Dataset.of([race, replace(unfinished, started_at=race.started_at.replace(year=2040))]).forfeits
    kinds = [[kind for kind in ("behind", "quit", "conceded", "unknown") if getattr(found, kind)[n]] for n in range(9)]
    assert kinds == [[], ["behind"], ["quit"], ["quit"], ["conceded"], ["unknown"], ["unknown"], ["quit"], ["quit"]]
    assert np.exp(found.at[3:8]) == pytest.approx([900, 3100, np.nan, np.nan, 3100], nan_ok=True)


@pytest.fixture(scope="module")
def league():
    return ladder(racers=16, duels=240, rng_seed=5)


@pytest.fixture(scope="module")
def posterior(league):
    return fitted(FORM, league.conceded)


@pytest.mark.slow
def test_conceding_costs_little_accuracy(league, posterior):
    assert not posterior.diagnostics.failures
    assert skill_error(posterior, league.skill) < 1.25 * skill_error(fitted(FORM, league.played_out), league.skill)


@pytest.mark.slow
def test_a_ready_conceder_forfeits_more_against_a_stronger_rival_and_wins_as_often(league, posterior):
    conceder = max(league.concedes, key=league.concedes.get)
    weakest, *_, strongest = sorted(set(league.skill) - {conceder}, key=league.skill.get)
    draws, at = posterior.draws.thinned(KEPT_DRAWS), posterior.dataset.as_of
    easy, hard = (
        forecast(FORM, draws, Lineup.of_race([conceder, rival], "", at, field_size=2)) for rival in (weakest, strongest)
    )
    assert hard.p_forfeit[0] > 2 * easy.p_forfeit[0]
    assert hard.p_win == pytest.approx(Forecast(replace(hard.outcomes, p_concede=0)).p_win)


@pytest.mark.slow
def test_conceding_duels_costs_at_least_as_much_as_finishing_a_minute_behind(league):
    racer, *rivals = sorted(league.skill, key=league.skill.get)[-2:-5:-1]

    def skill_after(loss):
        start = league.conceded[-1].started_at
        duels = [
            replace(
                with_entries(Entry(rivals[n % 2], "done", 3000), loss),
                name=f"x{n}",
                seed=f"x{n}",
                version="",
                started_at=start,
            )
            for n in range(6)
        ]
        after = fitted(FORM, [*league.conceded, *duels])
        return after.published["skill"][:, after.dataset.racers.index(racer)].mean()

    behind = skill_after(Entry(racer, "done", 3060))
    for forfeit_seconds in (None, 3001):
        assert skill_after(Entry(racer, "dnf", forfeit_seconds=forfeit_seconds)) < behind


@pytest.mark.slow
def test_live_odds_with_thirty_finishers_in_agree_with_a_refit(league, posterior):
    rng, last = np.random.default_rng(0), league.conceded[-1]
    runners = sorted(league.skill, key=league.skill.get)[:2]
    done = {
        racer: 5200 * np.exp(0.1 * rng.normal() - skill)
        for racer, skill in league.skill.items()
        if racer not in runners
    }
    done |= {f"newcomer{n}": 5200 * np.exp(0.17 * rng.normal()) for n in range(30 - len(done))}
    lineup = Lineup.of_race([*done, *runners], "", last.started_at.timestamp(), seed="live", field_size=32)
    progress = Progress(np.array([*done.values(), np.nan, np.nan]), np.zeros(32, dtype=bool), 0)
    live, effective_draws = runners_forecast(FORM, posterior.draws.thinned(KEPT_DRAWS), lineup, progress)

    # A forfeit at a known time tells the refit that they were still out by then.
    entries = [Entry(racer, "done", seconds) for racer, seconds in done.items()]
    entries += [Entry(racer, "dnf", forfeit_seconds=progress.clock) for racer in runners]
    refit = fitted(FORM, [*league.conceded, replace(last, name="live", seed="live", entries=tuple(entries))])
    times = FORM.outcomes(refit.draws, lineup, rng).times
    share = times.cdf(np.log([[progress.clock]]))
    later = np.exp(times.quantile(share + (1 - share) * rng.random(share.shape)))[:, -2:]
    assert effective_draws > 200
    for level in (0.25, 0.5, 0.75):
        assert live.seconds_at(level) == pytest.approx(np.quantile(later, level, axis=0), rel=0.015)
    played_out = Forecast(replace(live.outcomes, p_quit=None))
    assert played_out.p_beats[0, 1] == pytest.approx((later[:, 0] < later[:, 1]).mean(), abs=0.04)
