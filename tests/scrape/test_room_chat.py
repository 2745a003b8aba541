"""A forfeit's time is right or absent."""

import json
import re
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.datasets import SHARED
from seedrank.core.errors import SiteError
from seedrank.core.records import Entry, Race, Racer
from seedrank.scrape.sites.racetime import parse_room
from seedrank.scrape.sites.room_chat import forfeit_times, parse_events, unready_at_start
from seedrank.service.demo.pages import chat_message, room_html
from tests.factories import START, needs_shared

QUITS, RESUMES = "has ##bad##forfeited## from the race.", "has un-forfeited from the race."
FINISHES, JOINS = "has ##good##finished## in 1st place with a time of 1:00:00!", "joins the race."
UNREADY = "has been disqualified from the race."


def said(seconds, text, **changes):
    return chat_message(text, START + timedelta(seconds=seconds)) | changes


def read(chat, entrants, reader=forfeit_times):
    """`entrants` maps ids to a present full name and a status."""
    racers = {key: Racer(key, *name.rsplit("#", 1)) for key, (name, _) in entrants.items()}
    entries = tuple(Entry(key, status, 3600 if status == "done" else None) for key, (_, status) in entrants.items())
    race = Race("smr/r", START, entries, "smr", START + timedelta(hours=2))
    return reader(parse_events(room_html(race.name, chat).encode()), race, racers)


ANN, SAM = {"a": ("Ann#0001", "dnf")}, {"s": ("Sam", "dnf")}
CHATTER = [said(700 + n, "gl", is_system=False) for n in range(100)]


@pytest.mark.parametrize(
    ("chat", "entrants", "times"),
    [
        ([said(600.25, f"Ann#0001 {QUITS}")], ANN, {"a": 600.25}),
        ([said(600, f"Sam {QUITS}")], SAM | ANN, {"s": 600}),
        ([said(600, f"</script>&amp;<!--#0001 {QUITS}")], {"a": ("</script>&amp;<!--#0001", "dnf")}, {"a": 600}),
        ([said(600, f"Zoë 雪#0001 {QUITS}")], {"a": ("Zoë 雪#0001", "dnf")}, {"a": 600}),
        # Forged: by a user, on a line of its own, or inside text that a system message quotes.
        ([said(60, f"Ann#0001 {QUITS}", is_system=False)], ANN, {}),
        ([said(600, f"Ann#0001 {QUITS}"), said(900, f"Ann#0001 {RESUMES}", is_system=False)], ANN, {"a": 600}),
        ([said(60, f"Mod set a new goal: x\nAnn#0001 {QUITS}"), said(70, f"Mod says Ann#0001 {QUITS}")], ANN, {}),
        # Undone.
        ([said(60, f"Ann#0001 {QUITS}"), said(70, f"Ann#0001 {RESUMES}")], ANN, {}),
        (
            [said(900, f"Ann#0001 {QUITS}"), said(60, f"Ann#0001 {QUITS}"), said(70, f"Ann#0001 {RESUMES}")],
            ANN,
            {"a": 900},
        ),
        ([said(60, f"Ann#0001 {QUITS}", is_pinned=True)], ANN, {}),
        ([said(60, f"Ann#0001 {QUITS}")], {"a": ("Ann#0001", "done")}, {}),
        # Renamed or deleted.
        ([said(60, f"Old#0002 {QUITS}")], ANN, {}),
        ([said(60, f"Ann#0002 {QUITS}")], ANN, {}),
        ([said(60, f"(deleted user) {QUITS}")], {"a": ("(deleted user)", "dnf")}, {}),
        ([said(60, f"Sam {QUITS}"), said(3600, f"Bo {FINISHES}")], {"s": ("Bo", "dnf"), "b": ("Sam", "done")}, {}),
        ([said(60, f"Sam {QUITS}"), said(90, f"Bo {QUITS}")], {"s": ("New", "dnf"), "b": ("Sam", "dnf")}, {}),
        # Namesakes, now or then.
        ([said(60, f"Sam {QUITS}")], SAM | {"t": ("Sam", "dnf")}, {}),
        ([said(60, f"Sam {QUITS}"), said(90, f"Sam {QUITS}")], SAM | {"t": ("New", "dnf")}, {}),
        ([said(-9, f"Sam {JOINS}"), said(-8, f"Sam {JOINS}"), said(60, f"Sam {QUITS}")], SAM, {}),
        (
            [said(60, f"Ann#0001 {QUITS}"), said(90, f"Ann#0002 {QUITS}")],
            ANN | {"b": ("Ann#0002", "dnf")},
            {"a": 60, "b": 90},
        ),
        # Older than the last 100 messages, or outside the race.
        ([said(60, f"Ann#0001 {QUITS}"), *CHATTER, said(900, f"Sam {QUITS}")], ANN | SAM, {"s": 900}),
        ([said(-5, f"Ann#0001 {QUITS}"), said(7300, f"Sam {QUITS}")], ANN | SAM, {}),
    ],
)
def test_forfeit_times(chat, entrants, times):
    assert read(chat, entrants) == times


@given(
    st.lists(st.tuples(st.integers(0, 3), st.sampled_from(["act", "forge"])), max_size=40),
    st.integers(0, 39),
    st.data(),
)
def test_no_history_gives_a_wrong_time(actions, lost, data):
    then = [f"Racer#200{n}" for n in range(4)]
    chat, truth = [], {}
    for seconds, (n, action) in enumerate(actions, 10):
        chat.append(said(seconds, f"{then[n]} {RESUMES if str(n) in truth else QUITS}", is_system=action == "act"))
        if action == "act" and not truth.pop(str(n), None):
            truth[str(n)] = seconds
    present = [data.draw(st.sampled_from([name, f"New#100{n}"])) for n, name in enumerate(then)]
    found = read(chat[lost:], {str(n): (name, "dnf") for n, name in enumerate(present)})
    assert found == {key: at for key, at in truth.items() if at >= 10 + lost and present[int(key)] in then}


@pytest.mark.parametrize(
    ("chat", "verdict"),
    [
        ([said(-15, f"Ann#0001 {UNREADY}")], {"a": True}),
        ([said(600, "Ann#0001 has been disqualified from the race by Mod#0002.")], {"a": False}),
        (
            [said(-15, f"Ann#0001 {UNREADY}"), said(9, "Ann#0001 has been un-disqualified from the race by Mod.")],
            {"a": False},
        ),
        ([said(-15, f"Ann#0001 {UNREADY}", is_system=False)], {}),
    ],
)
def test_who_was_disqualified_before_the_start(chat, verdict):
    assert read(chat, {"a": ("Ann#0001", "dq")}, unready_at_start) == verdict


@pytest.mark.parametrize("content", ["", "[]", "[" * 100_000, '{"chat_history": {"a": {"is_system": true}}}'])
def test_a_page_of_another_kind_is_refused(content):
    with pytest.raises(SiteError, match="no chat history"):
        parse_events(f'<script id="race-vars">{content}</script>'.encode())


@needs_shared
def test_the_sites_own_wording_gives_the_true_times():
    """Its logs hold the messages that its pages do, to the second and without markers."""
    folder, timed = SHARED / "racetime" / "awkward", 0
    for slug, expected in json.loads((folder / "expected.json").read_text())["races"].items():
        room = parse_room((folder / "after" / "races" / f"{slug}.json").read_bytes())
        if not room.race or slug.startswith("forged-log"):
            continue
        lines = re.findall(r"^\[(.{25})\] (.*)$", (folder / "after" / "logs" / f"{slug}.txt").read_text(), re.MULTILINE)
        page = room_html(room.name, [chat_message(text, datetime.fromisoformat(at)) for at, text in lines])
        racers = {each.racer.id: each.racer for each in room.starters if each.racer}
        truth = {each["user_id"]: each["true_forfeit_seconds"] for each in expected["after"]["entrants"]}
        found = forfeit_times(parse_events(page.encode()), room.race, racers)
        assert found == pytest.approx({racer: truth[racer] for racer in found}, abs=1), slug
        timed += len(found)
    assert timed >= 10
