"""A race that is withdrawn and comes back has its results in the channel again, once."""

from datetime import timedelta
from pathlib import Path

import pytest

from seedrank.discord import deciding, wording
from tests.discord.cup import SCHEDULED, load, set_listed
from tests.people.scene import correct


@pytest.fixture
def posted(cup, channel, monkeypatch):
    """The channel's texts once the race `tonight` has been posted. It is then no longer news."""
    load(cup, "tonight")
    assert cup.post() == ["POST"]
    monkeypatch.setattr(deciding, "RECENT", timedelta(0))
    return channel.texts


def exclude(cup):
    correct(cup, "exclude", "--race", "tonight")


def undo(cup):
    cup.run("correct", "undo", "1")


@pytest.mark.parametrize("keeps_entries", [True, False])
def test_a_race_that_goes_from_its_sheet_keeps_its_place_in_the_channel(cup, channel, posted, keeps_entries):
    before = dict(channel.messages)
    set_listed(cup, False)
    cup.rows("CREATE TABLE public.kept AS TABLE store.entries")
    cup.rows("DELETE FROM store.entries WHERE NOT %s", keeps_entries)
    assert (cup.post(), cup.post(), channel.texts) == (["PATCH"], [], [wording.PLACEHOLDER])
    cup.rows("INSERT INTO store.entries TABLE public.kept ON CONFLICT DO NOTHING")
    set_listed(cup, True)
    assert (cup.post(), cup.post(), channel.messages) == (["PATCH"], [], before)


def test_a_racer_hidden_while_a_race_is_gone_does_not_come_back_with_it(cup, channel, posted):
    set_listed(cup, False)
    cup.post()
    correct(cup, "hide", "--racer", "Ann")
    assert cup.post() == []
    set_listed(cup, True)
    assert cup.post() == ["PATCH"] and channel.texts == [posted[0].replace("Ann", "Anonymous")]


def test_the_placeholder_of_a_race_that_is_then_dropped_is_deleted(cup, channel, posted):
    set_listed(cup, False)
    cup.post()
    cup.rows("DELETE FROM store.races WHERE NOT listed")
    assert (cup.post(), cup.post(), channel.texts) == (["DELETE"], [], [])


def test_an_exclusion_that_is_undone_brings_an_old_message_back(cup, channel, posted):
    exclude(cup)
    assert (cup.post(), cup.post(), channel.texts) == (["DELETE"], [], [])
    undo(cup)
    channel.faults = [(409, {})]
    assert (cup.post(), cup.post(), cup.post(), channel.texts) == (["POST"], ["POST"], [], posted)


def test_an_old_race_that_is_made_secret_comes_back_at_its_reveal(cup, channel, posted):
    load(cup, "tonight", reveal_at="2999-01-01")
    assert (cup.post(), cup.post(), channel.texts) == (["DELETE"], [], [])
    load(cup, "tonight", reveal_at="2020-01-01")
    assert (cup.post(), cup.post(), len(channel.texts)) == (["POST"], [], 1)


def test_no_backlog_passes_over_a_race_that_comes_back(cup, channel, monkeypatch):
    load(cup, "tonight", hours_ago=5)
    cup.post()
    exclude(cup)
    cup.post()
    undo(cup)
    load(cup, "one,two")
    monkeypatch.setattr(deciding, "LONGEST_BACKLOG", 1)
    cup.post()
    assert [text.split("**")[1] for text in channel.texts] == ["tonight", "two"]


def test_a_new_league_does_not_bring_back_an_old_race(cup, posted):
    correct(cup, "exclude", "--race", "tonight", "--league", "cup")
    assert cup.post() == ["DELETE"]
    season = f'[leagues.season]\nhistory_from = "cup"\nsince = 2020-01-01\n{SCHEDULED}'
    Path("seedrank.toml").write_text(f"[leagues.cup]\n{SCHEDULED}{season}")
    load(cup, "another")
    assert cup.post() == []


@pytest.mark.parametrize(
    ("withdraw", "bring_back", "requests"),
    [
        (lambda cup: set_listed(cup, False), lambda cup: set_listed(cup, True), ["PATCH"]),
        (exclude, undo, ["PATCH", "POST"]),
    ],
)
def test_a_withdrawal_whose_answer_was_lost_is_undone_too(cup, channel, posted, withdraw, bring_back, requests):
    withdraw(cup)
    channel.faults = [502]
    cup.post()
    assert channel.texts != posted
    bring_back(cup)
    assert (cup.post(), cup.post(), channel.texts) == (requests, [], posted)


def test_a_message_that_a_moderator_deleted_does_not_come_back(cup, channel, posted):
    channel.messages.clear()
    exclude(cup)
    assert cup.post() == ["DELETE"]
    undo(cup)
    assert cup.post() == []


def test_a_restored_backup_does_not_bring_a_message_back_twice(cup, posted):
    exclude(cup)
    cup.post()
    cup.run("db", "backup", "file")
    undo(cup)
    assert cup.post() == ["POST"]
    cup.run("db", "restore", "file", "--overwrite")
    undo(cup)
    assert cup.post() == []
