"""Brings the results webhook's messages into line with the races. What is due is read from the database."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from sqlalchemy import Connection

from seedrank.core import text
from seedrank.core.clock import now
from seedrank.core.errors import FitError, SiteError
from seedrank.core.processes import stopping
from seedrank.core.progress import log
from seedrank.db.database import as_public
from seedrank.db.queries import movement, reads
from seedrank.discord import deciding, wording
from seedrank.discord.jobs.delivering import deliver
from seedrank.discord.queries import messages
from seedrank.discord.queries.messages import Message, State, Subject
from seedrank.discord.webhook import RefusedError, UnconfirmedError, Webhook
from seedrank.leagues.config import Config
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.selecting import refresh_selections, served_leagues
from seedrank.leagues.league import MAIN
from seedrank.public import addresses

# After this many it looks again, so that a new race need not wait for a long run of edits.
_STEPS_AT_ONCE = 10
_WAIT_AFTER_A_REFUSAL = timedelta(hours=1)


def post_results(context: Context, preferred: str | None = None, config: Config | None = None) -> None:
    """Post, edit and delete the messages that are due. Whatever cannot be delivered waits for next time.

    A race of several leagues is told as the `preferred` one's. A service gives its last good `config`, which holds
    while the file is broken.
    """
    if not (url := context.settings.results_webhook_url):
        return
    channel = _Channel(context, Webhook(str(url)), preferred, config)
    with context.database.lock("posting of results"):
        while (steps := channel.next_steps()) and deliver(context, str(url), lambda _: [step() for step in steps]):
            pass


@contextmanager
def posting_afterwards(context: Context, league: str | None) -> Iterator[None]:
    """Post results after a command that syncs or fits, even if the site or the fit fails."""
    if not (url := context.settings.results_webhook_url):
        yield
        return
    with context.database.changing() as connection:
        # This comes first, so that the first command with a new webhook posts the races that it brings.
        refresh_selections(connection)
        _Channel(context, Webhook(str(url))).audience(connection)
    failure = None
    try:
        yield
    except (FitError, SiteError) as error:
        failure = error
    with context.reading(league) as (_, chosen):
        name = chosen.name
    post_results(context, name)
    if failure:
        raise failure


@dataclass(frozen=True)
class _Draft:
    """A draft is a race's message as it should read, with the racers whom it names."""

    subject: Subject
    league: str
    content: str
    named: list[str]


class _Channel:
    def __init__(
        self, context: Context, webhook: Webhook, preferred: str | None = None, config: Config | None = None
    ) -> None:
        self._context, self._webhook, self._preferred, self._config = context, webhook, preferred, config

    def next_steps(self) -> list[Callable[[], None]]:
        with self._context.database.changing() as connection:
            refresh_selections(connection)
            audience = self.audience(connection)
            plan = deciding.plan(self._subjects(connection), audience, now())
            messages.pass_over(connection, self._webhook.key, [subject.race for subject in plan.passed_over])
            steps: list[Callable[[], None]] = [
                partial(self._post, self._draft(connection, subject, league))
                for subject, league in plan.posts[:_STEPS_AT_ONCE]
            ]
            steps += [partial(self._delete, subject.message) for subject in plan.deletions if subject.message]
            steps += [partial(self._show_placeholder, each.message) for each in plan.placeholders if each.message]
            steps += [
                partial(self._edit, self._draft(connection, subject, league))
                for subject, league in plan.edits[:_STEPS_AT_ONCE]
            ]
        return steps[:_STEPS_AT_ONCE]

    def _subjects(self, connection: Connection) -> list[Subject]:
        return messages.load_subjects(connection, self._webhook.key, deciding.RECENT, deciding.LONGEST_HOLD)

    def audience(self, connection: Connection) -> deciding.Audience:
        """Return the leagues to post. Each joins after its first sync, and the races that it has then are no news."""
        served = served_leagues(self._context, connection, self._config)
        followed = messages.followed(connection, self._webhook.key)
        freshness = {row["league"]: row for row in reads.view_rows(connection, "freshness", "1")}
        ready = [
            name
            for name, each in served.items()
            if freshness[name]["last_sync_at"] or not (each.category or each.sheet)
        ]
        if joining := [name for name in ready if name not in followed]:
            old = [
                subject.race
                for subject in self._subjects(connection)
                if not subject.message
                and deciding.counting(subject, joining)
                and not deciding.counting(subject, [name for name in served if name in followed])
            ]
            messages.pass_over(connection, self._webhook.key, old)
            messages.follow(connection, self._webhook.key, joining)
        leagues = sorted(ready, key=lambda name: (name != self._preferred, name != MAIN, name))
        unhurried = (name for name in ready if served[name].schedule or freshness[name]["last_error"])
        return deciding.Audience(leagues, frozenset(unhurried))

    def _draft(self, connection: Connection, subject: Subject, league: str) -> _Draft:
        named = messages.load_named(connection, subject.race)
        with as_public(connection):
            return _Draft(subject, league, self._content(connection, subject, league), named)

    def _content(self, connection: Connection, subject: Subject, league: str) -> str:
        assert subject.race
        race = reads.race(connection, league, subject.race)
        placings = messages.load_placings(connection, league, subject.race)
        racers = reads.names(connection, (placing.racer_id for placing in placings))
        names = text.labels(racers, addresses.namesake_tag)
        changes = movement.changes_of_race(connection, league, subject.race)
        rated, site, link = subject.verdicts[league].rated, self._context.settings.public_url, race["url"]
        if site and rated:
            link = f"{str(site).rstrip('/')}/{addresses.league_folder(league)}{addresses.race_page(subject.race)}"
        return wording.message(
            wording.Story(subject.race, league, race["started_at"], placings, names, changes, rated, link)
        )

    def _post(self, draft: _Draft) -> None:
        """Reserve a message and then post it. A webhook cannot list its messages, so a crash must not repeat one."""
        self._webhook.wait_for_turn()
        with self._context.database.changing() as connection:
            row_id = messages.reserve(connection, self._webhook.key, draft.subject, draft.named)
        try:
            message_id = self._webhook.post(draft.content)
        except UnconfirmedError:
            raise
        except RefusedError:
            self._record_not_shown(row_id, State.PASSED_OVER)
            raise
        except (SiteError, stopping.Stopped):
            if draft.subject.message:
                self._record_not_shown(row_id, State.DELETED)
            else:
                with self._context.database.transaction() as connection:
                    messages.forget(connection, row_id)
            raise
        if message_id:
            self._record_shown(row_id, message_id, draft)

    def _edit(self, draft: _Draft) -> None:
        message = draft.subject.message
        assert message
        if self._change(message, State.EDITING, partial(self._webhook.edit, message.message_id, draft.content)):
            self._record_shown(message.row_id, message.message_id, draft)

    def _show_placeholder(self, message: Message) -> None:
        if self._change(message, State.EDITING, partial(self._webhook.edit, message.message_id, wording.PLACEHOLDER)):
            self._record_not_shown(message.row_id, State.PLACEHOLDER)

    def _delete(self, message: Message) -> None:
        if self._change(message, State.DELETING, partial(self._webhook.delete, message.message_id)):
            self._record_not_shown(message.row_id, State.DELETED)

    def _change(self, message: Message, during: State, request: Callable[[], bool]) -> bool:
        """Make a request about a message, and return whether it was carried out.

        The message is first marked as in doubt. If the answer is lost and the race then goes back to how it was, the
        message is still put right.
        """
        maybe_deleted = message.state is State.DELETING
        self._set_state(message, State.DELETING if maybe_deleted else during)
        try:
            found = request()
        except UnconfirmedError:
            raise
        except RefusedError as error:
            self._postpone(message, error)
            return False
        except (SiteError, stopping.Stopped):
            self._set_state(message, message.state)
            raise
        if not found:
            self._record_not_shown(message.row_id, State.DELETED if maybe_deleted else State.DELETED_BY_MODERATOR)
        return found

    def _postpone(self, message: Message, error: RefusedError) -> None:
        """Put off a message that Discord refuses to change, as in an archived thread, so that it holds up no other."""
        log("webhook", status="failed", detail=f"Message {message.message_id} could not be changed: {error}")
        with self._context.database.transaction() as connection:
            messages.postpone(connection, message, _WAIT_AFTER_A_REFUSAL)

    def _set_state(self, message: Message, state: State) -> None:
        with self._context.database.transaction() as connection:
            messages.update(connection, message.row_id, state=state)

    def _record_shown(self, row_id: int, message_id: str, draft: _Draft) -> None:
        # It refers to racers, and so takes its turn with an erasure.
        with self._context.database.changing() as connection:
            messages.record_shown(connection, row_id, message_id, draft.subject, draft.league, draft.named)

    def _record_not_shown(self, row_id: int, state: State) -> None:
        with self._context.database.changing() as connection:
            messages.record_not_shown(connection, row_id, state)
