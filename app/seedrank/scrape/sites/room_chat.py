"""Reads what the system messages on a room's page say of those who did not finish.

A message names an entrant as they were called then, with no id. Wherever it could mean someone else, it is not used.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from pydantic import AwareDatetime, BaseModel, StrictBool

from seedrank.core.errors import SiteError
from seedrank.core.http import SiteClient
from seedrank.core.records import Race, Racer, full_name
from seedrank.scrape.sites.markup import parse_html
from seedrank.scrape.sites.racetime import Text

_DELETED = "(deleted user)"
# A race ends just after its last forfeit, and its end is cut to the millisecond.
_SLACK = timedelta(seconds=2)
_WORDINGS = {
    "join": r"joins the race\.",
    "leave": r"quits the race\.",
    "ready": r"is ready! \(\d+ remaining\)",
    "forfeit": r"has (?:##bad##forfeited##|forfeited) from the race\.",
    "unforfeit": r"has un-forfeited from the race\.",
    "finish": r"has (?:##good##finished##|finished) in .{1,40} with a time of [\d:.]+!",
    "unfinish": r"is no longer done\.",
    "unready": r"has been disqualified from the race\.",
    "disqualify": r"has been disqualified from the race by .+\.",
    "reinstate": r"has been un-disqualified from the race by .+\.",
}
_LINE = re.compile(f"(?P<name>.{{1,100}}?) (?:{'|'.join(f'(?P<{kind}>{text})' for kind, text in _WORDINGS.items())})")
# One entrant's results alternate with taking them back. The messages kept may begin anywhere in that.
_ONE_ENTRANT = re.compile(r"(?:un\w+ )?(?:forfeit unforfeit |finish unfinish )*(?:forfeit |finish )?")


class _Message(BaseModel):
    message: Text
    posted_at: AwareDatetime
    is_system: StrictBool


class _Variables(BaseModel):
    chat_history: dict[str, Any]


@dataclass(frozen=True)
class Event:
    """A system message about one entrant. `kind` is a key of `_WORDINGS`."""

    name: str
    kind: str
    at: datetime


def fetch_events(site: SiteClient, room: str) -> list[Event]:
    return site.get(f"/{room}", parse_events)


def parse_events(body: bytes) -> list[Event]:
    """Return the events on a room's page, oldest first. What users and bots wrote is dropped unread."""
    script = parse_html(body).css_first("script#race-vars")
    try:
        history = _Variables.model_validate(json.loads(script.text() if script else "")).chat_history.values()
        # A pinned message outlives those after it, which may have taken it back.
        system = [m for m in history if isinstance(m, dict) and m.get("is_system") and not m.get("is_pinned")]
        messages = sorted(map(_Message.model_validate, system), key=lambda message: message.posted_at)
    except (ValueError, RecursionError):
        raise SiteError("Its page has no chat history that can be read.") from None
    lines = [(_LINE.fullmatch(message.message), message.posted_at) for message in messages]
    return [Event(line["name"], str(line.lastgroup), at) for line, at in lines if line]


def forfeit_times(events: Sequence[Event], race: Race, racers: Mapping[str, Racer]) -> dict[str, float]:
    """Return the seconds from the start to the forfeit, by racer id, for each `dnf` whose last event was a forfeit."""
    times = {}
    for racer_id, own in _own_events(events, race, racers, "dnf").items():
        last = next(reversed(_results(own)), None)
        if last and last.kind == "forfeit" and race.started_at < last.at <= (race.ended_at or last.at) + _SLACK:
            times[racer_id] = round((last.at - race.started_at).total_seconds(), 3)
    return times


def unready_at_start(events: Sequence[Event], race: Race, racers: Mapping[str, Racer]) -> dict[str, bool]:
    """Return whether each `dq` of whom the messages tell was disqualified before the start, by racer id."""
    verdicts = {}
    for racer_id, own in _own_events(events, race, racers, "dq").items():
        if rulings := [event for event in own if event.kind in ("unready", "disqualify", "reinstate")]:
            verdicts[racer_id] = rulings[-1].kind != "reinstate" and rulings[-1].at <= race.started_at
    return verdicts


def _own_events(
    events: Sequence[Event], race: Race, racers: Mapping[str, Racer], status: str
) -> dict[str, list[Event]]:
    """Return the events of each entrant with this status whose name can only mean them, by racer id."""
    by_name = defaultdict(list)
    for event in events:
        by_name[event.name].append(event)
    entrants = [(racer, entry.status) for entry in race.entries if (racer := racers.get(entry.racer_id or ""))]
    names = Counter(_full_name(racer) for racer, _ in entrants)
    strangers = {event.name for event in events if event.kind not in ("join", "leave")} - {*names, _DELETED}
    unmentioned = any(result != "done" and _full_name(racer) not in by_name for racer, result in entrants)
    return {
        racer.id: by_name[name]
        for racer, result in entrants
        if result == status and (name := _full_name(racer)) in by_name
        if name != _DELETED and names[name] == 1 and _is_one_entrant(by_name[name])
        # After a rename, a name with no digits to tell it apart may have passed from one entrant to another.
        if racer.discriminator or not (strangers and unmentioned)
    }


def _is_one_entrant(events: Sequence[Event]) -> bool:
    kinds = Counter(event.kind for event in events)
    results = "".join(f"{event.kind} " for event in _results(events))
    return kinds["join"] <= kinds["leave"] + 1 and bool(_ONE_ENTRANT.fullmatch(results))


def _results(events: Sequence[Event]) -> list[Event]:
    return [event for event in events if event.kind in ("forfeit", "unforfeit", "finish", "unfinish")]


def _full_name(racer: Racer) -> str:
    return racer.name if racer.discriminator == "0000" else full_name(racer)
