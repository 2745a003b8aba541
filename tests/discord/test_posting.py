"""With a scheduled league, whose races are posted without waiting for a fit."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

from seedrank.discord import deciding
from seedrank.discord import webhook as discord
from seedrank.discord.jobs.posting import post_results
from seedrank.discord.queries import messages as result_messages
from tests.conftest import NOWHERE
from tests.discord.channel import TOKEN
from tests.discord.cup import FIELD, SCHEDULED, load
from tests.people.scene import correct


def test_a_new_race_is_posted_once_and_an_old_one_never(cup, channel):
    load(cup, "last-year", hours_ago=9000)
    load(cup, "last-week", hours_ago=50)
    load(cup, "tonight")
    with ThreadPoolExecutor() as pool:
        list(pool.map(post_results, [cup.context, cup.context]))
    assert (channel.take(), cup.post()) == (["POST"], [])
    head, *lines = channel.texts[0].splitlines()
    assert head.startswith("**tonight** · cup · <t:")
    assert lines == [
        "**1.** Ann · 0:58:20",
        "**2.** Bob · 1:00:00",
        "**2.** Cyd · 1:00:00",
        "**\N{EN DASH}** Dot · forfeit",
        "-# Rating changes follow with the next update.",
    ]


def test_edits_and_exclusions_reach_the_message(cup, channel):
    load(cup, "tonight")
    cup.post()
    load(cup, "tonight", dict(reversed(FIELD.items())))
    assert cup.post() == []
    load(cup, "tonight", FIELD | {"Cyd": 3000})
    assert cup.post() == ["PATCH"] and "**1.** Cyd · 0:50:00" in channel.texts[0]
    correct(cup, "exclude", "--race", "tonight", "--racer", "Cyd")
    assert cup.post() == ["PATCH"] and "**1.** Ann" in channel.texts[0] and "Cyd" not in channel.texts[0]
    correct(cup, "exclude", "--race", "tonight")
    assert cup.post() == ["DELETE"] and channel.texts == []
    cup.run("correct", "undo", "2")
    assert cup.post() == ["POST"]
    cup.run("drop", "--league", "cup", "--race", "tonight", "--yes")
    assert (cup.post(), cup.post(), channel.texts) == (["DELETE"], [], [])


def test_a_racer_hidden_later_leaves_every_message_however_old(cup, channel, monkeypatch):
    load(cup, "Ann vs Bob", {"Ann": 3500, "Bob": 3600})
    load(cup, "without", {"Cyd": 3500, "Bob": 3700})
    cup.post()
    monkeypatch.setattr(deciding, "RECENT", timedelta(0))
    correct(cup, "hide", "--racer", "Ann")
    assert cup.post() == ["PATCH"]
    assert "Ann" not in str(channel.texts) and "**1.** Anonymous · 0:58:20" in channel.texts[0]
    assert "Ann" not in str(cup.rows("TABLE store.result_messages"))


def test_a_rule_that_moves_on_leaves_old_messages_until_they_are_untrue(cup, channel, monkeypatch):
    load(cup, "tonight")
    cup.post()
    monkeypatch.setattr(deciding, "RECENT", timedelta(0))
    Path("seedrank.toml").write_text("[leagues.cup]\nsince = 2999-01-01")
    load(cup, "another")
    assert cup.post() == []
    correct(cup, "hide", "--racer", "Ann")
    assert cup.post() == ["DELETE"]


def test_a_held_race_is_posted_at_its_reveal_and_withdrawn_if_held_again(cup, channel):
    load(cup, "async", hours_ago=200, reveal_at="2999-01-01")
    assert cup.post() == []
    cup.rows("UPDATE store.races SET reveal_at = now(), held_until = now() WHERE held_until IS NOT NULL")
    assert cup.post() == ["POST"]
    load(cup, "async", hours_ago=200, reveal_at="2998-01-01")
    assert cup.post() == ["DELETE"]


def test_a_race_of_two_leagues_has_one_message_and_a_new_league_repeats_nothing(cup, channel):
    load(cup, "first")
    cup.post()
    season = f'[leagues.season]\nhistory_from = "cup"\nsince = 2020-01-01\n{SCHEDULED}'
    Path("seedrank.toml").write_text(f"[leagues.cup]\n{SCHEDULED}{season}")
    load(cup, "second")
    assert cup.post() == ["POST"] and "· cup ·" in channel.texts[1]
    correct(cup, "exclude", "--race", "second", "--league", "season")
    assert cup.post() == []
    load(cup, "third")
    post_results(cup.context, "season")
    assert channel.take() == ["POST"] and "· season ·" in channel.texts[2]
    correct(cup, "exclude", "--race", "third", "--league", "season")
    assert cup.post() == ["PATCH"] and "· cup ·" in channel.texts[2]


def test_a_message_that_a_moderator_deleted_stays_deleted(cup, channel):
    load(cup, "tonight")
    cup.post()
    channel.messages.clear()
    load(cup, "tonight", FIELD | {"Ann": 3400})
    assert cup.post() == ["PATCH"]
    load(cup, "tonight", FIELD | {"Ann": 3300})
    assert cup.post() == []


def test_another_webhook_starts_afresh_and_another_spelling_of_one_goes_on(cup, channel, monkeypatch):
    load(cup, "first")
    cup.post()
    load(cup, "first", FIELD | {"Ann": 3400})
    monkeypatch.setenv("SEEDRANK_RESULTS_WEBHOOK_URL", channel.url.replace("/api/", "/api/v10/"))
    assert cup.post() == ["PATCH"]
    monkeypatch.setenv("SEEDRANK_RESULTS_WEBHOOK_URL", channel.url.replace("/1/", "/2/"))
    assert cup.post() == []
    load(cup, "second")
    assert cup.post() == ["POST"] and [webhook for webhook, _ in channel.messages.values()] == ["1", "2"]


def test_a_restored_backup_repeats_nothing(cup):
    cup.run("db", "backup", "file")
    load(cup, "tonight")
    assert cup.post() == ["POST"]
    cup.run("db", "restore", "file", "--overwrite")
    load(cup, "tonight")
    assert cup.post() == []
    cup.rows("UPDATE store.restores SET restored_at = restored_at - interval '5 hours'")
    assert cup.post() == ["POST"]


def test_a_crash_after_posting_repeats_nothing(cup, channel, monkeypatch):
    load(cup, "tonight")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(result_messages, "record_shown", lambda *arguments: 1 / 0)
        cup.post()
    assert (cup.post(), len(channel.texts)) == (["POST"], 1)


@pytest.mark.parametrize(
    ("fault", "then", "posted"),
    [
        ((429, {"retry_after": 5001}), [], 0),
        ((409, {}), ["POST"] * 2, 2),
        ((400, {"code": 200000}), ["POST"], 1),
        *((kept, ["POST"], 2) for kept in (None, 408, 500, 502, 503, 504, 520)),
    ],
)
def test_only_a_post_that_surely_failed_and_may_yet_pass_is_made_again(cup, channel, capsys, fault, then, posted):
    load(cup, "one,two")
    channel.faults = [fault]
    assert cup.post() == ["POST"]
    said = capsys.readouterr().err + cup.call("status").out
    assert "Results are not reaching" in said and TOKEN not in said
    assert (cup.post(), len(channel.texts)) == (then, posted)


def test_a_post_that_never_connected_is_made_again(cup, channel, monkeypatch):
    load(cup, "tonight")
    with monkeypatch.context() as patch:
        patch.setenv("SEEDRANK_RESULTS_WEBHOOK_URL", f"{NOWHERE}/api/webhooks/1/{TOKEN}")
        assert cup.post() == []
    assert cup.post() == ["POST"]


def test_an_edit_that_is_refused_holds_up_no_other(cup, channel):
    load(cup, "one,two")
    cup.post()
    correct(cup, "hide", "--racer", "Ann")
    channel.faults = [(400, {"code": 50083})]
    assert (cup.post(), cup.post()) == (["PATCH"] * 2, [])
    cup.rows("UPDATE store.result_messages SET retry_at = now()")
    assert cup.post() == ["PATCH"] and "Ann" not in str(channel.texts)


def test_after_an_outage_the_latest_races_are_posted_in_order_within_the_rate_limit(cup, channel, monkeypatch):
    names = [f"race{number:02}" for number in range(deciding.LONGEST_BACKLOG + 3)]
    load(cup, ",".join(names))
    # The channel and its client share a clock that moves only when the client waits.
    waits = []
    clock = SimpleNamespace(monotonic=lambda: sum(waits))
    monkeypatch.setattr("tests.discord.channel.time", clock)
    monkeypatch.setattr(discord, "time", clock)
    monkeypatch.setattr(discord, "stopping", SimpleNamespace(requested=SimpleNamespace(wait=waits.append)))
    channel.bucket_size, channel.bucket_seconds = 5, 1
    cup.post()
    assert [text.split("**")[1] for text in channel.texts] == names[3:] and cup.post() == []
    assert sum(waits) > 1


def test_the_thirty_first_request_of_a_minute_waits(channel, monkeypatch):
    waits = []
    channel.bucket_size = 100
    # Other threads wait on the real event, such as the one that compiles the programs.
    monkeypatch.setattr(discord, "stopping", SimpleNamespace(requested=SimpleNamespace(wait=waits.append)))
    for _ in range(31):
        discord.Webhook(channel.url).post("Hello")
    assert not any(waits[:30]) and 30 < waits[30] <= 60
