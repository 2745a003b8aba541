"""Which races get a message, and which messages are edited or deleted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from seedrank.store.result_messages import Subject

# A race is news for this long after its end, or after a reveal that came within LONGEST_HOLD of its start.
RECENT = timedelta(hours=48)
LONGEST_HOLD = timedelta(days=30)
LONGEST_WAIT_FOR_A_FIT = timedelta(minutes=10)
LONGEST_BACKLOG = 25
# The race itself was ruled out, as against a league's rule moving away from it.
_WITHDRAWN = {"excluded", "unlisted", "no_entries"}


@dataclass(frozen=True)
class Audience:
    """`leagues` are the followed ones, in order of preference. No fit is to be expected soon of those `unhurried`."""

    leagues: Sequence[str]
    unhurried: frozenset[str] = frozenset()


@dataclass
class Plan:
    posts: list[tuple[Subject, str]] = field(default_factory=list)
    edits: list[tuple[Subject, str]] = field(default_factory=list)
    deletions: list[Subject] = field(default_factory=list)
    passed_over: list[Subject] = field(default_factory=list)


def counting(subject: Subject, leagues: Sequence[str]) -> list[str]:
    return [name for name in leagues if name in subject.verdicts and not subject.verdicts[name].reason_code]


def plan(subjects: Sequence[Subject], audience: Audience, at: datetime) -> Plan:
    steps = Plan()
    for subject in subjects:
        if subject.message:
            _revise(subject, audience, steps)
        elif league := _league_to_post(subject, audience, at):
            steps.posts.append((subject, league))
    steps.passed_over = [subject for subject, _ in steps.posts[:-LONGEST_BACKLOG]]
    del steps.posts[:-LONGEST_BACKLOG]
    return steps


def _league_to_post(subject: Subject, audience: Audience, at: datetime) -> str | None:
    """None while the preferred league's fit is worth waiting for."""
    if not (leagues := counting(subject, audience.leagues)):
        return None
    first = subject.verdicts[leagues[0]]
    if first.rated or leagues[0] in audience.unhurried or at - first.changed_at > LONGEST_WAIT_FOR_A_FIT:
        return next((name for name in leagues if subject.verdicts[name].rated), leagues[0])
    return None


def _revise(subject: Subject, audience: Audience, steps: Plan) -> None:
    """An old message whose league has only moved on stays as it is, for as long as its results are true."""
    message = subject.message
    assert message
    changed = subject.results != message.results
    withdrawn = {name for name, verdict in subject.verdicts.items() if verdict.reason_code in _WITHDRAWN}
    if leagues := counting(subject, [message.league or "", *audience.leagues]):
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
