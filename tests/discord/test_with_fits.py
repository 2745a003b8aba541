from datetime import timedelta
from pathlib import Path

import pytest

from seedrank.core import explaining
from seedrank.core.clock import now
from seedrank.discord.jobs.posting import post_results
from tests.people import small_league
from tests.processes import QUICK_MODEL, eventually, serving

fitted_template, sites = small_league.FIXTURES

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quick_model")]


def race_just_ended(sites, slug):
    room = sites.add_race(slug, {"demo0001": 4000, "demo0002": 4400})
    room |= {"started_at": (now() - timedelta(hours=2)).isoformat(), "ended_at": now().isoformat()}
    return room


def test_a_service_posts_nothing_of_its_first_crawl_and_then_each_race_after_its_fit(empty, sites, channel):
    race_just_ended(sites, "before")
    # Only a wake can be in time.
    with serving(refit_interval_seconds=3600) as service:
        eventually(lambda: empty.values("SELECT 1 FROM dashboard.fits WHERE is_current AND race_count = 19"))
        room = race_just_ended(sites, "next")
        [text] = eventually(lambda: channel.texts)
        changes = empty.rows("SELECT * FROM dashboard.rating_changes WHERE race = 'smr/next'")
        assert len(changes) == 2 and all(explaining.skill_move(change) in text for change in changes)
        assert text.endswith("<https://racetime.gg/smr/next>")
        room["entrants"][0]["user"] = None
        del sites.rooms["smr/before"]
        eventually(lambda: "**1.** Anonymous" in channel.texts[0])
    assert channel.take() == ["POST", "PATCH"] and "s3cret" not in service.output


def test_run_posts_though_its_fit_fails_and_adds_the_ratings_once(fitted, sites, channel, monkeypatch):
    monkeypatch.setenv("SEEDRANK_PUBLIC_URL", "https://example.org/ratings")
    race_just_ended(sites, "next")
    with monkeypatch.context() as patch:
        patch.setenv("SEEDRANK_FIT_DEADLINE_SECONDS", "0.001")
        assert fitted.call("run").code
    assert channel.take() == ["POST"] and "Rating changes follow" in channel.texts[0]
    fitted.run("refit")
    assert channel.take() == ["PATCH"] and "changes in skill" in channel.texts[0]
    fitted.run("report", "--out", "site")
    assert Path("site", channel.texts[0].rpartition("<https://example.org/ratings/")[2].removesuffix(">")).exists()

    race_just_ended(sites, "later")
    fitted.run("sync")
    post_results(fitted.context)
    assert channel.take() == []
    Path("seedrank.toml").write_text(QUICK_MODEL + "min_finishes = 1")
    fitted.run("run")
    assert channel.take() == ["POST"]
