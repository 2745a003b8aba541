"""Writes records as the two sites write them."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from html import escape
from typing import Any

from seedrank.core.records import HEADLINE, Entry, Race, Racer, Seed, full_name

_MESSAGES_SHOWN = 100


def room_json(race: Race, racers: Mapping[str, Racer]) -> dict[str, Any]:
    info = [f"Mode: {race.mode}"] * bool(race.mode) + [f"Seed: https://maprando.com/seed/{s}/" for s in race.seeds]
    return {
        "name": race.name,
        "status": {"value": "finished"},
        "url": f"/{race.name}",
        "goal": {"name": race.goal, "custom": race.custom_goal},
        "info": "\n".join(info),
        "started_at": _moment(race.started_at),
        "ended_at": _moment(race.ended_at or race.started_at),
        "recorded": race.recorded,
        "unlisted": not race.listed,
        "entrants": [_entrant(entry, racers.get(entry.racer_id or ""), race.team_race) for entry in race.entries],
    }


def chat_of(race: Race, racers: Mapping[str, Racer]) -> list[dict[str, Any]]:
    """Return the system messages that announce a race's results, oldest first."""
    lines = [(0.0, "The race has begun! Good luck and have fun.")]
    for entry in race.entries:
        racer = racers.get(entry.racer_id or "")
        name = full_name(racer) if racer else "(deleted user)"
        if entry.seconds:
            result = f"in place {entry.place} with a time of {timedelta(seconds=int(entry.seconds))}!"
            lines.append((entry.seconds, f"{name} has ##good##finished## {result}"))
        elif entry.forfeit_seconds:
            lines.append((entry.forfeit_seconds, f"{name} has ##bad##forfeited## from the race."))
    return [chat_message(text, race.started_at + timedelta(seconds=seconds)) for seconds, text in sorted(lines)]


def chat_message(text: str, at: datetime, *, system: bool = True) -> dict[str, Any]:
    plain = re.sub(r"##(?:good|bad)##(.*?)##", r"\1", text)
    return {"message": text, "message_plain": plain, "is_system": system, "posted_at": at.isoformat()}


def room_html(name: str, chat: Sequence[Mapping[str, Any]]) -> str:
    history = {f"m{number}": message for number, message in list(enumerate(chat))[-_MESSAGES_SHOWN:]}
    variables = json.dumps({"chat_history": history, "room": name}).replace("<", "\\u003C")
    script = f'<script id="race-vars" type="application/json">{variables}</script>'
    return f"<!DOCTYPE html><html><head><title>A simulated room</title></head><body>{script}</body></html>"


def seed_html(seed: Seed) -> str:
    sections = dict.fromkeys(section for section, _ in seed.settings if section != HEADLINE)
    details = "".join(_card(seed, section) for section in sections)
    card = _card(seed, HEADLINE, f'<div class="accordion"><div id="collapseDetails">{details}</div></div>')
    return f"<!DOCTYPE html><html><head><title>A simulated seed</title></head><body>{card}</body></html>"


def _card(seed: Seed, section: str, after: str = "") -> str:
    left, right = ("col-5", "col-7") if section == HEADLINE else ("col-6", "col-6")
    rows = "".join(
        f'<div class="row"><div class="{left}">{escape(label)}:</div><div class="{right}">{escape(value)}</div></div>'
        for (within, label), value in seed.settings.items()
        if within == section
    )
    header = f'<div class="card-header">{escape(section)}</div>'
    return f'<div class="card">{header}<div class="card-body">{rows}</div>{after}</div>'


def _entrant(entry: Entry, racer: Racer | None, in_team: bool) -> dict[str, Any]:
    user = racer and {"id": racer.id, "name": racer.name, "discriminator": racer.discriminator, "url": racer.url}
    return {
        "user": user,
        "team": {"name": "A team"} if in_team else None,
        "status": {"value": entry.status},
        "finish_time": _duration(entry.seconds) if entry.seconds else None,
        "place": entry.place,
        "score": entry.site_score,
        "score_change": entry.site_score_change,
    }


def _duration(seconds: float) -> str:
    whole, microseconds = divmod(round(seconds * 1e6), 10**6)
    fraction = f".{microseconds:06}" if microseconds else ""
    return f"P{whole // 86400}DT{whole // 3600 % 24:02}H{whole // 60 % 60:02}M{whole % 60:02}{fraction}S"


def _moment(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
