"""A league's latest standings, pods, pairings and odds are stored as events with no name."""

import pytest

from seedrank.db import schema
from seedrank.events.jobs import pods
from seedrank.events.jobs.forecasting import forecast_events
from tests.events.commands import CLUB, CUP, everything_stored, leaders, race, race_file, write

UNNAMED = ("event_standings", "event_games", "event_pairings", "event_odds")
NAMED = ("events", "event_entrants", "event_matches", "event_rounds")


def shown(install, views):
    return {view: sorted(install.values(f"SELECT v::text FROM dashboard.{view} v")) for view in views}


def answer_everything(install):
    """Pods have a win, a loss, a level game and games to play, among a newcomer and a hidden racer."""
    a, b, c = leaders(install, 3)
    games = [f"1,{a},1", f"1,{b},2", f"2,{a},2", f"2,{c},1", f"3,{b},1", f"3,{c},1"]
    field = [a, b, c, "Zed", "--allow-new", "--results", write("games.csv", "race,racer,place", *games)]
    for command in (["standings"], ["pods", *field], ["pairings", *field], ["odds", *field, "--simulations", 20]):
        install.run("event", *command)
    install.run("correct", "hide", "--racer", b, "--reason", "asked")


@pytest.mark.slow
def test_unnamed_events_stay_out_of_the_named_ones_views_and_follow_no_fit(fitted):
    answer_everything(fitted)
    before = shown(fitted, UNNAMED)
    assert not forecast_events(fitted.context)
    assert not any(shown(fitted, NAMED).values())
    assert "It has" not in fitted.call(*CUP).message
    fitted.run("event", "pods", "--name", "Pods", *leaders(fitted, 2), "--rounds", 1)
    assert shown(fitted, UNNAMED) == before
    assert set(fitted.values("SELECT result FROM dashboard.event_games")) == {"win", "loss", "level", None}


@pytest.mark.slow
def test_every_answer_survives_the_migration_down_and_up_and_is_still_hidden_with_its_racer(fitted):
    fitted.run(*CUP, *leaders(fitted, 2))
    answer_everything(fitted)
    before = shown(fitted, UNNAMED + NAMED)
    with fitted.context.database.transaction() as connection:
        schema.migrate(connection, "0026", down=True)
    assert fitted.value("SELECT count(*) FROM store.event_games WHERE opponent_newcomer = 'Zed'") == 3
    fitted.run("db", "upgrade")
    assert shown(fitted, UNNAMED + NAMED) == before and all(before.values())
    fitted.run("import", race_file("debut", 1, "Zed", "Yan"), "--league", "main", "--new", "Zed", "--new", "Yan")
    assert "Zed" not in fitted.values("SELECT newcomer FROM store.event_entrants")
    fitted.run("correct", "hide", "--racer", "Zed", "--reason", "asked")
    assert "Zed" not in str(shown(fitted, UNNAMED))


def test_standings_keep_no_name_of_a_racer_who_is_dropped(club):
    race(club, "second", 2, "Zed", "Ann")
    club.run("event", "standings")
    club.run("drop", "--league", "club", "--race", "second", "--yes")
    assert "Zed" not in everything_stored(club)
    assert club.values("SELECT name FROM dashboard.event_standings ORDER BY rank") == CLUB


def test_a_racer_who_is_deleted_while_an_answer_is_worked_out_is_left_out(club, monkeypatch):
    real = pods.standings

    def standings(*given):
        club.rows("DELETE FROM store.racers WHERE name = 'Bo'")
        return real(*given)

    monkeypatch.setattr(pods, "standings", standings)
    club.run("event", "standings")
    assert club.values("SELECT name FROM dashboard.event_standings ORDER BY rank") == ["Ann", "Cy", "Di"]
