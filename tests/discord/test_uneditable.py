"""`status` names the messages that a hidden racer's name cannot be taken out of."""

import pytest

from seedrank.db import schema
from seedrank.discord.queries import webhooks
from seedrank.people.queries.erasure import erase
from tests.discord.cup import load, set_listed
from tests.people.scene import correct

RACE = "import/cup/tonight"


def hide(cup):
    correct(cup, "hide", "--racer", "Ann")


def erase_account(cup):
    with cup.context.database.changing() as connection:
        erase(connection, cup.values("SELECT id FROM store.racers WHERE name = 'Ann'"))


def listed(cup):
    return [(each["race"], each["cause"]) for each in cup.json("status")["uneditable_messages"]]


def replace_webhook(channel, monkeypatch):
    monkeypatch.setenv("SEEDRANK_RESULTS_WEBHOOK_URL", channel.url.replace("/1/", "/2/"))


@pytest.mark.parametrize("withhold", [hide, erase_account])
def test_an_unconfirmed_post_is_listed_once_one_of_its_racers_is_withheld(cup, channel, withhold):
    load(cup, "tonight")
    load(cup, "without", {"Bob": 3000, "Cyd": 3100})
    channel.faults = [502, 502]
    assert (cup.post(), cup.post(), listed(cup)) == (["POST"], ["POST"], [])
    withhold(cup)
    assert listed(cup) == [(RACE, "unconfirmed")]
    said = cup.run("status")
    assert f"  {RACE}: Discord never confirmed the post." in said and "Ann" not in said


@pytest.mark.parametrize(
    ("fault", "cause"),
    [((404, {"code": 10015}), "webhook_deleted"), ((400, {"code": 50083}), "refused"), ((403, {}), "webhook_failing")],
)
def test_a_message_is_listed_when_its_edit_fails_and_not_while_it_waits(cup, channel, fault, cause):
    load(cup, "tonight")
    cup.post()
    hide(cup)
    assert listed(cup) == []
    channel.faults = [fault]
    assert (cup.post(), listed(cup)) == (["PATCH"], [(RACE, cause)])
    cup.rows("UPDATE store.result_messages SET retry_at = now(); DELETE FROM store.webhook_failures")
    assert (cup.post(), listed(cup)) == (["PATCH"], [])


def test_a_replaced_webhooks_message_is_listed_even_if_its_race_has_changed(cup, channel, monkeypatch):
    load(cup, "tonight")
    cup.post()
    replace_webhook(channel, monkeypatch)
    load(cup, "tonight", {"Bob": 3000, "Cyd": 3100})
    hide(cup)
    assert listed(cup) == [(RACE, "other_webhook")]
    cup.run("drop", "--league", "cup", "--race", "tonight", "--yes")
    assert "A race that was dropped" in cup.run("status")


def test_no_message_is_listed_that_does_not_name_the_racer(cup, channel, monkeypatch):
    load(cup, "invalid")
    channel.faults = [(400, {"code": 200000})]
    cup.post()
    load(cup, "moderated,excluded,tonight,edited")
    cup.post()
    [moderated] = [key for key, (_, text) in channel.messages.items() if "moderated" in text]
    del channel.messages[moderated]
    correct(cup, "exclude", "--race", "excluded")
    set_listed(cup, False)
    hide(cup)
    # With the same results it would be taken for the vanished race under a new name.
    load(cup, "afterwards", {"Ann": 3000, "Eve": 3100})
    cup.post()
    replace_webhook(channel, monkeypatch)
    assert len(channel.texts) == 3 and "Ann" not in str(channel.texts)
    assert listed(cup) == [] and "Discord" not in cup.run("status")


def test_an_upgrade_keeps_messages_and_their_names_and_ends_a_wait_that_was_misread(cup, channel, monkeypatch):
    load(cup, "edited", {"Bob": 3000, "Cyd": 3100})
    load(cup, "tonight", {"Ann": 3000, "Bob": 3100})
    correct(cup, "hide", "--racer", "Cyd")
    cup.post()
    hide(cup)
    with cup.context.database.transaction() as connection:
        misread = "discord.com asked for no requests until 2999-01-01 00:00 UTC."
        webhooks.save_failure(connection, channel.url, webhooks.Failure(misread, 1, "2999-01-01"))
        webhooks.save_failure(connection, "deleted", webhooks.Failure("It no longer exists.", 1, None))
        schema.migrate(connection, "0022", down=True)
    with monkeypatch.context() as patch:
        replace_webhook(channel, patch)
        assert listed(cup) == [(RACE, "other_webhook")]
    assert cup.post() == ["PATCH"] and "Ann" not in str(channel.texts)
    assert cup.values("SELECT error FROM store.webhook_failures") == ["It no longer exists."]
