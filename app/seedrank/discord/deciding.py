"""Decides which races get a message, and which messages are edited, replaced by a placeholder or deleted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from seedrank.discord.queries.messages import State, Subject

# A race is news for this long after its end, or after a reveal that came within LONGEST_HOLD of its start.
RECENT = timedelta(hours=48)
LONGEST_HOLD = timedelta(days=30)
LONGEST_WAIT_FOR_A_FIT = timedelta(minutes=10)
LONGEST_BACKLOG = 25
# The race itself was ruled out, as against a league's rule moving away from it.
_WITHDRAWN = {"excluded", "unlisted", "no_entries"}


@dataclass(frozen=True)
class Audience:
    """An audience lists the followed `leagues` in order of preference. The `unhurried` ones expect no fit soon."""

    leagues: Sequence[str]
    unhurried: frozenset[str] = frozenset()


@dataclass
class Plan:
    posts: list[tuple[Subject, str]] = field(default_factory=list)
    edits: list[tuple[Subject, str]] = field(default_factory=list)
    placeholders: list[Subject] = field(default_factory=list)
    deletions: list[Subject] = field(default_factory=list)
    passed_over: list[Subject] = field(default_factory=list)


def counting(subject: Subject, leagues: Sequence[str]) -> list[str]:
    return [name for name in leagues if name in subject.verdicts and not subject.verdicts[name].reason_code]


def plan(subjects: Sequence[Subject], audience: Audience, at: datetime) -> Plan:
    steps = Plan()
    for subject in subjects:
        if subject.message and subject.message.state is not State.DELETED:
            _revise(subject, audience, steps)
        elif league := _league_to_post(subject, audience, at):
            steps.posts.append((subject, league))
    # A race that comes back is owed its message, however long the backlog.
    steps.passed_over = [subject for subject, _ in steps.posts if not subject.message][:-LONGEST_BACKLOG]
    skipped = {subject.race for subject in steps.passed_over}
    steps.posts = [(subject, league) for subject, league in steps.posts if subject.race not in skipped]
    return steps


def _league_to_post(subject: Subject, audience: Audience, at: datetime) -> str | None:
    """Return the league to post the race in, or None if it counts nowhere or a fit is worth waiting for."""
    leagues = counting(subject, audience.leagues)
    if subject.message and not subject.recent:
        # An old race comes back only to the league that had it, or a new league would post races of long ago.
        leagues = [name for name in leagues if name == subject.message.league]
    if not leagues:
        return None
    first = subject.verdicts[leagues[0]]
    if first.rated or leagues[0] in audience.unhurried or at - first.changed_at > LONGEST_WAIT_FOR_A_FIT:
        return next((name for name in leagues if subject.verdicts[name].rated), leagues[0])
    return None


def _revise(subject: Subject, audience: Audience, steps: Plan) -> None:
    """Plan any change to a message. An old one whose league has only moved on stays while its results are true."""
    message = subject.message
    assert message
    changed = message.state is not State.SHOWN or subject.results != message.results
    withdrawn = {name for name, verdict in subject.verdicts.items() if verdict.reason_code in _WITHDRAWN}
    if subject.gone_from_sheet:
        # This is often a slip, and a placeholder keeps the message's place in the channel.
        if message.state is not State.PLACEHOLDER:
            steps.placeholders.append(subject)
    elif leagues := counting(subject, [message.league or "", *audience.leagues]):
        verdict = subject.verdicts[leagues[0]]
        if (
            changed
            or message.league in withdrawn
            or verdict.left_out != message.left_out
            or verdict.rated > message.rated
        ):
            steps.edits.append((subject, leagues[0]))
    elif changed or withdrawn or (subject.recent and message.league):
        steps.deletions.append(subject)
